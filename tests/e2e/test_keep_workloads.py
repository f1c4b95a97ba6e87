"""What render --keep-workloads writes into a template, and the pods that come of it."""

import copy
import json
import re

import pytest
import yaml

from support import (container, deployment, example, pod, policy, wait_for, wait_for_condition,
                     wait_for_webhooks, workload)
from support.commands import CLAIM_SPEC, TIER, succeed

KINDS = ["Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet", "Job",
         "CronJob"]
RECORD = "podmutator.dev/applied"
INDEX = "JOB_COMPLETION_INDEX"
CLAIMS = {"volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": CLAIM_SPEC}]}
INDEXED = {"completionMode": "Indexed", "completions": 1}
NOT_READY = {"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute"}


def overlay(on_conflict="Keep", **parts):
    return {"overlays": [{"name": "a", "onConflict": on_conflict, **parts}]}


def variable(name, value):
    return {"env": [{"name": name, "value": value}]}


def template_of(manifest):
    spec = manifest["spec"].get("jobTemplate", manifest)["spec"]
    return spec.get("template", manifest)


def keep(save, policies, manifests, *flags):
    result = succeed("render", "--keep-workloads", "-p", save(*policies), "-f", save(*manifests),
                     *flags)
    remarks = re.sub("Note: namespaces that aren't among.*\n", "", result.stderr)
    return list(yaml.safe_load_all(result.stdout)), remarks


def test_every_kind_gets_the_changes_and_nothing_else(save):
    extra = {"StatefulSet": CLAIMS, "Job": INDEXED}
    given = [pod("web", None, {"app": "web"}),
             *(workload(kind, "web", None, **extra.get(kind, {})) for kind in KINDS)]
    added = {"tolerations": [{"key": "a", "operator": "Exists"}],
             "volumes": [{"name": "cache", "emptyDir": {}}]}
    mounted = {"volumeMounts": [{"name": "cache", "mountPath": "/cache"}], **variable("TZ", "UTC")}
    expected = copy.deepcopy(given)
    for template in map(template_of, expected):
        template["metadata"]["labels"]["tier"] = "web"
        template["spec"].update(added)
        template["spec"]["containers"][0].update(mounted)
    policies = [TIER, policy("a", **overlay(pod=added, container=mounted))]
    assert keep(save, policies, given) == (expected, "")


def app(**fields):
    return {"containers": [container(**fields)]}


SCRATCH = {"name": "scratch", "emptyDir": {}}
# Each has a kind, a policy's rules, and the arguments of workload().
CASES = {
    "limit": ("Deployment", {"removals": [
        {"name": "a", "containerFields": ["resources.limits.cpu"]}]},
        {"pod_spec": app(resources={"limits": {"cpu": "1", "memory": "1Gi"}})}),
    "pull-policy": ("ReplicaSet", overlay("Overwrite", container={"image": "app:latest"}), {}),
    "token": ("CronJob", example("no-token")["spec"], {}),
    "mirror": ("ReplicationController", example("registry-mirror")["spec"],
               {"pod_spec": app(image="nginx")}),
    "agent": ("Deployment", example("java-agent")["spec"],
              {"pod_spec": app(**variable("JAVA_TOOL_OPTIONS", "-Xmx1g"))}),
    "joined-source": ("Job", overlay("Append", container=variable("OPTS", "-x")), {
        **INDEXED, "pod_spec": app(env=[
            {"name": "OPTS", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}])}),
    "index": ("Job", overlay(container=variable("SHARD", f"s$({INDEX})")), INDEXED),
    "claims": ("StatefulSet", {
        **overlay(pod={"volumes": [SCRATCH]},
                  container={"volumeMounts": [{"name": "data", "mountPath": "/data"}]}),
        "removals": [{"name": "a", "volumeSelector": {"types": ["hostPath"]}}]},
        {**CLAIMS, "pod_spec": {"volumes": [
            {"name": "host", "hostPath": {"path": "/a"}}, {"name": "data", "emptyDir": {}},
            {"name": "own", "emptyDir": {}}]}}),
    "daemon": ("DaemonSet", {**overlay(pod={"tolerations": [{"key": "b", "operator": "Exists"}]}),
                             "removals": [{"name": "a", "podFields": ["tolerations[a]"]}]},
               {"pod_spec": {"tolerations": [{"key": "a", "operator": "Exists"}]}}),
    "seconds": ("Deployment", overlay("Overwrite", pod={
        "tolerations": [{**NOT_READY, "tolerationSeconds": 20}]}), {}),
    "account": ("Deployment", overlay("Overwrite", pod={"serviceAccountName": "default"}),
                {"pod_spec": {"serviceAccount": "other"}}),
    "selected": ("Deployment", {"labels": [{"key": key, "value": "ours", "onConflict": "Overwrite"}
                                           for key in ("app", "tier")]},
                 {"labels": {"tier": "own"}}),
    "no-selector": ("ReplicationController", TIER["spec"], {"selector": None}),
    "name": ("CronJob", {"labels": [{"key": "owner", "valueExpression": "workload.name"}]}, {}),
}


def case_named(name, namespace):
    kind, rules, arguments = CASES[name]
    return (policy(name, **{**rules, "match": {"podNames": [f"{name}-*"]}}),
            workload(kind, name, namespace, **arguments))


def first_pod(api, manifest):
    """Without what differs between any two pods, and the order of lists that the server adds to."""
    name, namespace = manifest["metadata"]["name"], manifest["metadata"]["namespace"]
    made = wait_for(lambda: [each for each in api.list("Pod", namespace)
                             if each.name.startswith(f"{name}-")])[0]
    spec = json.loads(re.sub(r"kube-api-access-\w+", "token", json.dumps(made.spec)))
    for holder, key in ((spec, "tolerations"), (spec, "volumes"),
                        *((each, "volumeMounts") for each in spec["containers"])):
        holder.get(key, []).sort(key=json.dumps)
    return {
        "spec": {key: value for key, value in spec.items() if key not in ("nodeName", "affinity")},
        "annotations": {key: value for key, value in made.annotations.items() if key != RECORD},
        "labels": {key: value for key, value in made.labels.items()
                   if not re.search("hash|uid|job-name|topology", key)}}


def test_the_pods_are_those_that_the_webhook_would_give(cluster, api, namespace, operator, save):
    """The output also goes through the webhook, and through render again."""
    hooked, twice = (cluster.add_namespace(f"{namespace}-{each}") for each in ("hooked", "twice"))
    policies, given = zip(*(case_named(name, None) for name in CASES))
    version = f"--kubernetes-version=1.{cluster.minor_version}"
    rendered, warnings = keep(save, policies, given, version)
    assert [line.split(": ")[4] for line in warnings.splitlines()] == ["QoSChanged", "SelectorKey"]
    assert [each for each in rendered if each in given or RECORD in json.dumps(each)] == []
    assert keep(save, policies, rendered, version)[0] == rendered

    for each in policies:
        each["spec"]["match"]["namespaces"] = [hooked, twice]
        api.create(each)
    for each in policies:
        wait_for_condition(api, each["metadata"]["name"], "Ready")
    wait_for_webhooks(api)

    def start(manifests, place):
        api.create({"apiVersion": "v1", "kind": "ServiceAccount",
                    "metadata": {"name": "other", "namespace": place}})
        started = [api.create({**each, "metadata": {**each["metadata"], "namespace": place}})
                   for each in manifests]
        for each in started:
            if each["kind"] == "CronJob":
                cluster.kubectl("-n", place, "create", "job", each.name,
                                f"--from=cronjob/{each.name}")
        return started

    runs = [start(given, hooked), start(rendered, namespace), start(rendered, twice)]
    wanted, *results = [{each.name: first_pod(api, each) for each in run} for run in runs]
    assert results == [wanted, wanted]


def test_a_default_is_written_only_where_the_server_would_choose_another(save):
    names = ["limit", "token", "claims", "daemon", "no-selector"]
    rendered, _ = keep(save, *zip(*(case_named(name, "shop") for name in names)))
    limit, token, claims, daemon, _ = (template_of(each)["spec"] for each in rendered)
    assert limit == app(resources={"limits": {"memory": "1Gi"}, "requests": {"cpu": "1"}})
    assert token == {**app(), "restartPolicy": "Never", "automountServiceAccountToken": False}
    assert [each["name"] for each in claims["volumes"]] == ["data", "own", "scratch"]
    assert "persistentVolumeClaim" not in json.dumps(claims)
    assert daemon == {**app(), "tolerations": [{"key": "b", "operator": "Exists"}]}
    assert rendered[-1]["spec"]["selector"] == {"app": "no-selector"}


def test_a_sidecar_is_written_as_the_rule_has_it(save):
    """Though the pods get a LimitRange's defaults, and an Indexed Job's variable."""
    limits = {"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "usual"},
              "spec": {"limits": [{"type": "Container", "default": {"cpu": "1"}}]}}
    sidecar = {"initContainers": [container("side", restartPolicy="Always")]}
    rendered = keep(save, [policy("a", **overlay(pod=sidecar))],
                    [limits, workload("Job", "web", None, **INDEXED)])
    assert rendered == ([limits, workload("Job", "web", None, pod_spec=sidecar, **INDEXED)], "")


def computed(expression):
    return overlay(container=variable("A", {"$cel": expression}))


ZONE_A = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
    "nodeSelectorTerms": [{"matchExpressions": [{"key": "a", "operator": "Exists"}]}]}}}
VARIES, REFUSED = "differs from pod to pod", "the API server refuses its result"
OVERRIDDEN = "what the controller or the API server gives"
# Each has a kind, the arguments of workload(), an overlay, and why it is left out.
MISFITS = {
    "request": ("Deployment", {}, computed("request.userInfo.username"), "reads request"),
    "hash": ("Deployment", {}, computed("object.metadata.generateName"), VARIES),
    "minute": ("CronJob", {}, computed('object.metadata.labels["job-name"]'), VARIES),
    "name": ("StatefulSet", {}, computed("object.metadata.name"), VARIES),
    "third": ("StatefulSet", {"replicas": 4},
              overlay(when='object.metadata.name != "third-2"', container=variable("A", "b")),
              VARIES),
    "index": ("Job", INDEXED, computed("object.spec.hostname"), VARIES),
    "affinity": ("DaemonSet", {}, overlay("Append", pod={"affinity": ZONE_A}), VARIES),
    "hostname": ("StatefulSet", {}, overlay("Overwrite", pod={"hostname": "a"}), OVERRIDDEN),
    "claim": ("StatefulSet", CLAIMS, overlay(
        volumeSelector={"types": ["persistentVolumeClaim"]},
        volume={"persistentVolumeClaim": {"readOnly": True}}), OVERRIDDEN),
    "seconds": ("DaemonSet", {}, overlay("Overwrite", pod={
        "tolerations": [{**NOT_READY, "tolerationSeconds": 20}]}), OVERRIDDEN),
    "token": ("Deployment", {}, computed("container.volumeMounts[0].name"), "token's volume"),
    "deadline": ("DaemonSet", {}, overlay(pod={"activeDeadlineSeconds": 5}), REFUSED),
    "never": ("Deployment", {}, overlay("Overwrite", pod={"restartPolicy": "Never"}), REFUSED),
    "always": ("Job", {}, overlay("Overwrite", pod={"restartPolicy": "Always"}), REFUSED),
}


def test_a_rule_that_no_template_can_take_is_left_out_alone(save):
    policies = [policy(name, {"podNames": [f"{name}-*"]}, labels=TIER["spec"]["labels"], **rules)
                for name, (_, _, rules, _) in MISFITS.items()]

    def workloads(**more):
        return [workload(kind, name, "shop", **arguments, **more)
                for name, (kind, arguments, _, _) in MISFITS.items()]
    rendered, warnings = keep(save, policies, workloads())
    assert rendered == workloads(labels={"tier": "web"})
    causes = dict(re.findall(r"policy (\w+): overlays\[a\] is left out: (.*)", warnings))
    assert {name: causes.get(name) for name, (*_, cause) in MISFITS.items()
            if cause not in causes.get(name, "")} == {}


@pytest.mark.parametrize("name", [name for name, row in MISFITS.items() if row[-1] == REFUSED])
def test_the_server_does_refuse_those_templates(kubectl, namespace, save, name):
    kind, _, rules, _ = MISFITS[name]
    [field] = fields = rules["overlays"][0]["pod"]
    result = kubectl("create", "--dry-run=server", "-f",
                     save(workload(kind, name, namespace, pod_spec=fields)), check=False)
    assert result.returncode and field in result.stderr


def test_what_comes_from_a_node_is_left_to_the_operator(save):
    web = deployment("web", "shop")
    rendered, notes = keep(save, [example("node-labels")], [web])
    assert rendered == [web] and "only the operator can give" in notes


def test_a_rule_that_would_apply_again_is_named(save):
    doubling = overlay("Overwrite", pod={"terminationGracePeriodSeconds": {
        "$cel": "object.spec.terminationGracePeriodSeconds * 2"}})
    [web], warnings = keep(save, [policy("a", **doubling), TIER], [deployment("web", "shop")])
    assert template_of(web)["spec"]["terminationGracePeriodSeconds"] == 60
    assert warnings == (
        "Warning: Deployment shop/web: policy a: overlays[a] would change the output again, in "
        "the webhook or in a second render: spec.terminationGracePeriodSeconds\n")
