"""`match` by entries, workload and service account, and transfers from those objects."""

import json

import yaml

from support import deployment, namespace_object, pod, podmutator, policy, stays, wait_for, workload
from support.commands import CACHE, report_of, succeed
from support.status import current_policy, wait_for_counts, wait_for_finding

KINDS = ("Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "Job", "CronJob")
COST = "example.com/cost-center"
INJECT = {"matchLabels": {"inject": "true"}}
TRANSFERS = [
    {"name": "team", "source": "Workload", "sourceKey": "team"},
    {"name": "cost", "source": "Workload", "sourceType": "Annotation", "sourceKey": COST},
    {"name": "site", "source": "Namespace", "sourceType": "Annotation", "sourceKey": "site"},
    {"name": "rack", "sourceType": "Annotation", "sourceKey": "rack", "targetType": "Annotation"}]


def described(manifest, labels=None, annotations=None):
    manifest["metadata"].update(labels=labels or {}, annotations=annotations or {})
    return manifest


def each_workload(namespace):
    return [described(workload(kind, kind.lower(), namespace), {"team": "shop"}, {COST: kind})
            for kind in KINDS]


def annotate(api, kind, name, namespace=None, **annotations):
    api.patch(kind, name, namespace, body={"metadata": {"annotations": annotations}})


def cached(operator, resource):
    return operator.metrics().total("podmutator_cache_objects", resource=resource)


def test_pods_get_and_follow_their_workloads_metadata(api, kubectl, namespace, operator,
                                                      apply_policy, reader):
    def labels(key):
        return {each.labels["app"]: each.labels.get(key) for each in api.list("Pod", namespace)}

    annotate(api, "Namespace", namespace, site="north")
    apply_policy(policy("cost", {"namespaces": [namespace],
                                 "workloadSelector": {"matchLabels": {"team": "shop"}}},
                        labelTransfers=TRANSFERS, volumeInjections=[CACHE]))
    for manifest in each_workload(namespace):
        api.create(manifest)
    kubectl("create", "job", "now", "--from=cronjob/cronjob", f"-n={namespace}")
    api.create(pod("bare", namespace, {"app": "bare", "team": "shop"}, {COST: "own"}))
    costs = {**{kind.lower(): kind for kind in KINDS}, "bare": "own"}
    # No pod needs recreation, so admission found each workload.
    wait_for_counts(api, "cost", upToDate=len(costs))
    assert labels(COST) == costs
    assert set(labels("team").values()) == {"shop"} and set(labels("site").values()) == {"north"}

    for kind in KINDS:
        annotate(api, kind, kind.lower(), namespace, **{COST: "moved"})
    annotate(api, "Namespace", namespace, site="south")
    wait_for(lambda: labels(COST) == {**dict.fromkeys(costs, "moved"), "bare": "own"}
             and set(labels("site").values()) == {"south"})
    node = wait_for(lambda: api.get("Pod", "bare", namespace).spec.get("nodeName"))
    try:
        annotate(api, "Node", node, rack="row 7")
        wait_for(lambda: api.get("Pod", "bare", namespace).annotations.get("rack") == "row 7")
    finally:
        annotate(api, "Node", node, rack=None)

    annotate(api, "StatefulSet", "statefulset", namespace, **{COST: "not a label"})
    message = wait_for_finding(api, "cost", "InvalidValue",
                               workload("StatefulSet", "statefulset", namespace))
    assert COST in message and "not a label" not in message
    api.label("Deployment", "deployment", namespace, labels={"team": "bank"})
    wait_for_finding(api, "cost", "Leftover", deployment("deployment", namespace))
    wait_for(lambda: [app for app, cost in sorted(labels(COST).items()) if not cost]
             == ["deployment", "statefulset"])

    explained = succeed("explain", reader, "deploy/deployment", "-n", namespace).stdout
    assert explained.count('match.workloadSelector: wants team In "shop", but it is "bank"') == 2
    assert "InvalidValue" in json.dumps(report_of("status", reader, "cost"))
    assert cached(operator, "deployments")
    apply_policy(policy("cost", {"exclude": [{"workloadKinds": ["DaemonSet"]}]},
                        volumeInjections=[CACHE]))
    wait_for(lambda: not cached(operator, "deployments") and not cached(operator, "cronjobs"))


def test_entries_and_service_accounts(cluster, api, namespace, apply_policy, reader, save):
    def is_given(manifest):
        return "cache" in [each["name"] for each in api.create(manifest).spec["volumes"]]

    def count(name):
        return current_policy(api, "cache").status["pods"][name]

    chosen = cluster.add_namespace("match-chosen", {"inject": "true"})
    api.create({"apiVersion": "v1", "kind": "ServiceAccount",
                "metadata": {"name": "ci-build", "namespace": chosen}})
    match = {"anyOf": [{"podSelector": INJECT}, {"namespaceSelector": INJECT}],
             "exclude": [{"serviceAccounts": ["ci-*"]}, {"namespaces": ["default"]}]}
    apply_policy(policy("cache", match, volumeInjections=[CACHE]))
    assert [is_given(each) for each in (
        pod("labelled", namespace, {"inject": "true"}), pod("plain", namespace),
        pod("plain", chosen), pod("ci", chosen, serviceAccountName="ci-build"),
        pod("labelled", "default", {"inject": "true"}))] == [True, False, True, False, False]
    api.create(deployment("web", chosen))
    wait_for_counts(api, "cache", upToDate=3)
    assert "match.exclude[0]: takes the pod out by serviceAccounts" in succeed(
        "explain", reader, "ci", "-n", chosen).stdout
    wider = policy("cache", {**match, "exclude": []}, volumeInjections=[CACHE])
    [planned] = report_of("plan", reader, "-p", save(wider))["policies"]
    assert (planned["pods"]["matched"], planned["pods"]["needsRecreation"]) == (5, 2)

    # The Deployment's pod might just have lost its label, but the namespace explains it too.
    api.label("Namespace", chosen, labels={"inject": None})
    wait_for(lambda: (count("matched"), count("leftover")) == (1, 2))


def test_a_template_is_patched_once_its_workload_matches(api, namespace, apply_policy):
    def annotated():
        return {each.name for each in api.list("Deployment", namespace)
                if "note" in each.spec["template"]["metadata"].get("annotations", {})}

    for name, account in ("build", "ci"), ("web", "default"):
        api.create(deployment(name, namespace, replicas=0,
                              pod_spec={"serviceAccountName": account}))
    apply_policy(policy("note", {"workloadSelector": INJECT, "serviceAccounts": ["ci"]},
                        annotations=[{"key": "note", "alsoOnTemplatesOf": ["Deployment"]}],
                        reconcile={"templates": "Patch", "maxConcurrentRollouts": 2}))
    assert not annotated()
    for name in "web", "build":
        api.label("Deployment", name, namespace, labels={"inject": "true"})
    assert wait_for(annotated) == {"build"}


def test_a_policy_that_changes_what_it_matches_on_comes_to_rest(api, namespace, apply_policy,
                                                                audit):
    before = api.create(pod("before", namespace, {"tier": "old"}))
    apply_policy(policy("rename", {"podSelector": {"matchLabels": {"tier": "old"}}},
                        labels=[{"key": "tier", "value": "new", "onConflict": "Overwrite"},
                                {"key": "renamed", "value": "yes"}]))
    after = api.create(pod("after", namespace, {"tier": "old"}))
    assert (after.labels["tier"], after.labels["renamed"]) == ("new", "yes")
    again = api.create(pod("again", namespace, after.labels, after.annotations), dry_run=True)
    assert (again.labels, again.annotations) == (after.labels, after.annotations)
    stays(lambda: len(audit.writes(resource="pods", code=200)) <= 1,
          after=lambda: wait_for_counts(api, "rename", upToDate=2))
    assert api.refresh(before).labels["tier"] == "new"


def test_render_takes_the_manifest_for_the_workload(save):
    def rendered(match, *manifests):
        output = succeed("render", "-p", save(policy("cost", match, labelTransfers=TRANSFERS[:3])),
                         "-f", save(*manifests)).stdout
        return [each["metadata"].get("labels", {}) for each in yaml.safe_load_all(output)
                if each["kind"] == "Pod"]

    manifests = [*each_workload("shop"), pod("bare", "shop", {"team": "shop"}, {COST: "Pod"}),
                 namespace_object("shop", annotations={"site": "north"})]
    manifests[0]["metadata"]["uid"] = "as-kubectl-prints-it"
    assert [(each[COST], each["team"], each["site"]) for each in rendered({}, *manifests)] == [
        (kind, "shop", "north") for kind in (*KINDS, "Pod")]
    assert [each[COST] for each in rendered({"workloadKinds": ["Deployment", "Job", "Pod"]},
                                            *manifests) if COST in each] == [
        "Deployment", "Job", "Pod"]

    # The API server gives these two kinds their template's labels if they have none.
    unlabelled = [workload(kind, "web", "shop") for kind in KINDS]
    assert ["site" in each for each in rendered(
        {"workloadSelector": {"matchLabels": {"app": "web"}}}, *unlabelled, manifests[-1])] == [
            kind in ("ReplicationController", "Job") for kind in KINDS]


def test_validate_finds_entries_that_cannot_be_meant(save):
    lacking = {"matchExpressions": [{"key": "inject", "operator": "DoesNotExist"}]}
    warned = {
        "match.exclude[0]: tests nothing and holds for every pod, so the policy matches no pod":
            {"exclude": [{}]},
        "match.exclude[0]: holds for every pod that passes":
            {"namespaces": ["team-a"], "exclude": [{"namespaces": ["team-*"]}]},
        "match.anyOf[1]: tests nothing": {"anyOf": [{"podSelector": INJECT}, {"images": []}]},
        "match.anyOf: an empty list": {"anyOf": []},
        "match.serviceAccounts: an empty list": {"serviceAccounts": []},
        "match.anyOf[0].podSelector: its tests of \"inject\" contradict those of match.podSelector":
            {"podSelector": INJECT, "anyOf": [{"podSelector": lacking}]},
        "match.anyOf[0].namespaces: namespaces or excludeNamespaces leaves out":
            {"namespaces": ["a"], "anyOf": [{"namespaces": ["b"]}]},
        "are owned by a ReplicaSet, so list it in workloadKinds instead":
            {"exclude": [{"ownerKinds": ["Deployment"]}]},
        "did you mean \"CronJob\"?": {"workloadKinds": ["Cronjobs"]},
        "match.workloadKinds: none of these has pods":
            {"ownerKinds": ["Job"], "workloadKinds": ["Deployment"]},
        "match.workloadSelector: sees no labels":
            {"workloadKinds": ["Rollout"], "workloadSelector": INJECT}}
    sound = {"ownerKinds": ["ReplicaSet"], "workloadKinds": ["Deployment"], "exclude": [
        {"podSelector": INJECT}, {"excludeNamespaces": ["a"]}]}
    result = succeed("validate", "-p", save(*(
        policy(f"p{number}", match, labels=[{"key": "a"}])
        for number, match in enumerate([*warned.values(), sound]))))
    warnings = result.stderr.replace("warning: ", "").splitlines()
    assert len(warnings) == len(warned), result.stderr
    assert [want for want, line in zip(warned, warnings) if want not in line] == []

    refused = podmutator("validate", "-p", save(policy(
        "p", {"anyOf": [{"annotationSelector": INJECT}], "exclude": [{"percent": 5}]},
        annotations=[{"key": "inject", "onConflict": "Overwrite", "alsoOnTemplatesOf": ["Job"]}],
        labelTransfers=[{"name": "t", "sourceType": "Annotation", "targetKey": "a",
                         "sourceKey": "podmutator.dev/applied"}])))
    assert refused.returncode != 0
    for field in "match.exclude[0].percent", "annotations[0].onConflict", "[0].sourceKey":
        assert field in refused.stderr + refused.stdout
