"""render, beside what the webhook really does."""

import json
import re

import jsonpatch
import yaml

from support import (
    REGION, ROOT, ZONE, ApiError, container, deployment, example, namespace_object, node, pod,
    policy, wait_for, workload)
from support.commands import (
    CLAIM_SPEC, CLAIMED, LONGHORN_CLASS, LXCFS, TIER, claim, on_terminal, succeed)

EXAMPLES = sorted((ROOT / "examples").glob("*.yaml"))
# Kubernetes itself may copy a zone and a region, which render leaves to it.
RACK = {"topology.kubernetes.io/rack": "r1"}
# Whom render takes for a pod's creator. Here the administrator creates them all.
PRESUMED_USER = r"USER|system:serviceaccount:kube-system:daemon-set-controller"
NAMESPACES = {
    "shop": {"example.com/default-requests": "true", "example.com/cost-center": "retail"},
    "batch": {"example.com/requests-equal-limits": "true"},
    "openshift-infra": {},
    "locked": {"pod-security.kubernetes.io/enforce": "restricted"},
}


def rendered(policies, manifests, *flags):
    return list(yaml.safe_load_all(succeed("render", "-p", policies, "-f", manifests,
                                           *flags).stdout))


def sample_pods():
    """Between them, something for each example to change, and reasons to skip a rule."""
    opted_in = {f"example.com/{name}": "true"
                for name in ("proxy", "ship-logs", "java-agent", "spot", "lock-memory")}
    limited = container(image="nginx", resources={"limits": {"cpu": 0.05}}, env=[
        {"name": name, "value": "own"} for name in ("HTTP_PROXY", "JAVA_TOOL_OPTIONS")])
    daemon = pod("agent", "shop")
    daemon["metadata"]["ownerReferences"] = [{
        "apiVersion": "apps/v1", "kind": "DaemonSet", "name": "absent", "uid": "1",
        "controller": True}]
    return [
        daemon, pod("recycler-for-a", "openshift-infra"),
        pod("scratch", "shop", {"app.kubernetes.io/name": "scratch"},
            {"example.com/cost-center": "4711"}, volumes=[{"name": "scratch", "emptyDir": {}}]),
        pod("full", "shop", opted_in, LXCFS, nodeName="racked", volumes=CLAIMED, hostNetwork=False,
            tolerations=[], containers=[limited],
            initContainers=[container("init", "private.example.com/init")]),
        pod("bare", "batch", opted_in, LXCFS, automountServiceAccountToken=False,
            tolerations=[{"operator": "Exists"}], nodeSelector={"example.com/pool": "own"},
            volumes=[{"name": "lxcfs-stat"}, {"name": "ca-bundle", "configMap": {
                "name": "ca-bundle", "defaultMode": 0o644}}]),
        pod("slow", "batch", {"example.com/runtime": "go"}, terminationGracePeriodSeconds=600,
            containers=[container(resources={"limits": {"memory": "1Gi"},
                                             "requests": {"memory": "1Mi"}})]),
        pod("locked", "locked", opted_in, LXCFS, securityContext={"runAsUser": 7}),
    ]


def admitted(api, manifest):
    """The server's result, without its random names or the order of the lists that it adds to."""
    try:
        created = api.create(manifest, dry_run=True)
    except ApiError as refusal:
        assert "violates PodSecurity" in refusal.message
        return "refused"
    annotations, spec = json.loads(re.sub(r"kube-api-access-\w+", "token",
                                          json.dumps([created.annotations, created.spec])))
    for owner in [spec, *spec["containers"], *spec.get("initContainers", [])]:
        for name in ("volumes", "volumeMounts"):
            owner.get(name, []).sort(key=lambda entry: entry["name"] == "token")
    spec["tolerations"].sort(key=json.dumps)
    return created.labels, annotations, spec


def test_render_equals_the_webhook_for_every_example(cluster, api, apply_policy, save):
    """The server's form of render's output, made with no policy, is what the webhook gives."""
    for name, labels in NAMESPACES.items():
        cluster.add_namespace(name, labels)
    api.apply({"apiVersion": "v1", "kind": "ServiceAccount",
               "metadata": {"name": "pv-recycler", "namespace": "openshift-infra"}})
    api.delete("PriorityClass", "node-agents")
    api.apply({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "value": 1000,
               "metadata": {"name": "node-agents"}})
    api.create(LONGHORN_CLASS)
    api.create(claim("shop"))
    facts = [*(namespace_object(*each) for each in NAMESPACES.items()), LONGHORN_CLASS,
             claim("shop"), cluster.add_node("racked", RACK)]
    samples = sample_pods()
    manifests = save(*samples, *map(dict, facts))

    def expect(path):
        text = re.sub(PRESUMED_USER, "admin", json.dumps(rendered(path, manifests)[:len(samples)]))
        return [admitted(api, each) for each in json.loads(text)]

    def observe():
        return [admitted(api, each) for each in samples]
    untouched, together = observe(), expect(ROOT / "examples")
    for path, expected in [(path, expect(path)) for path in EXAMPLES]:
        assert expected != untouched, f"no sample shows what {path.name} does"
        name = apply_policy(example(path.stem)).name
        assert observe() == expected, path.name
        api.delete("PodMutationPolicy", name)
    for path in EXAMPLES:
        api.create(example(path.stem))

    def all_apply():
        assert observe() == together
        return True
    wait_for(all_apply, "all the examples together to equal render's result")
    assert "refused" not in together

    warnings = succeed("render", "-p", ROOT / "examples", "-f", manifests).stderr
    live = [f"Warning: Pod {each['metadata']['namespace']}/{each['metadata']['name']}: {warning}"
            for each in samples for warning in api.create(each, dry_run=True).warnings
            if warning.startswith("podmutator")]
    assert live and live == re.findall("^Warning.*", warnings, re.M)


def test_render_makes_each_workloads_pod_as_its_controller_does(api, namespace, apply_policy, save):
    kinds = ["Deployment", "StatefulSet", "DaemonSet", "Job", "ReplicaSet", "ReplicationController"]
    policies = [example("longhorn-scheduler"), policy(
        "keys", {"ownerKinds": ["ReplicaSet", "DaemonSet", "Job"], "podNames": ["*-"]},
        labels=[{"key": "app", "value": "other", "onConflict": "Overwrite"},
                {"key": "tier", "value": "web"}]), policy(
        "template", annotations=[{"key": "a", "value": "b", "alsoOnTemplatesOf": kinds[:4]}])]
    workloads = [workload(kind, kind.lower(), namespace) for kind in kinds]
    workloads[1]["spec"]["volumeClaimTemplates"] = [{"metadata": {"name": "data"},
                                                     "spec": CLAIM_SPEC}]
    workloads[3]["spec"].update(completionMode="Indexed", completions=1)
    del workloads[3]["spec"]["template"]["metadata"]
    api.create(LONGHORN_CLASS)
    for each in policies:
        apply_policy(each)
    for each in workloads:
        api.create(each)
    results = rendered(save(*policies), save(*workloads, LONGHORN_CLASS))
    assert results[1]["spec"]["schedulerName"] == "longhorn"
    for kind, ours in zip(kinds, results):
        def real_pods():
            return [each for each in api.list("Pod", namespace)
                    if each.name.startswith(kind.lower() + "-")]
        real = wait_for(real_pods)[0]
        metadata = ours["metadata"]
        assert metadata["labels"].keys() == real.labels.keys() - {ZONE, REGION}, kind
        assert metadata["labels"]["app"] == real.labels["app"]
        assert metadata["annotations"] == real.annotations
        assert metadata["ownerReferences"][0]["kind"] == kind.replace("Deployment", "ReplicaSet")
        assert ours["spec"].get("schedulerName", "default-scheduler") == real.spec["schedulerName"]


def test_render_knows_namespaces_as_the_server_does(save):
    by_name = {"matchLabels": {"kubernetes.io/metadata.name": "shop"}}
    policies = save({**TIER, "spec": {**TIER["spec"], "match": {"namespaceSelector": by_name}}})
    manifests = save(pod("a", None), pod("b", "shop"), workload("CronJob", "c", "shop"))

    def tiers(*flags):
        return [each["metadata"].get("labels", {}).get("tier")
                for each in rendered(policies, manifests, *flags)]
    assert tiers() == [None, "web", "web"]
    assert tiers("-n", "shop") == ["web", "web", "web"]
    assert tiers("--exclude-namespaces=shop") == [None, None, None]
    assert tiers("--exclude-namespaces=sh*") == [None, None, None]
    assert tiers("--exclude-namespaces=shop-*") == [None, "web", "web"]
    result = succeed("render", "-p", save(TIER), "-f", save(pod("dns", "kube-system")))
    assert "tier" not in result.stdout and "leaves this namespace alone" in result.stderr


def test_render_warns_as_the_webhook_does(save):
    strict = namespace_object("shop", {"pod-security.kubernetes.io/enforce": "baseline"})
    manifests = [pod("web", "shop", annotations=LXCFS), strict]
    result = succeed("render", "-p", ROOT / "examples/lxcfs.yaml", "-f", save(*manifests))
    assert list(yaml.safe_load_all(result.stdout)) == manifests
    assert re.match("Warning: Pod shop/web: .*policy lxcfs: PodSecurity", result.stderr)


def test_render_binds_to_a_node_on_request(save):
    policies = ROOT / "examples/node-labels.yaml"
    manifests = save(pod("web", "shop"), node("a", {ZONE: "north"}))
    assert "without --node" in succeed("render", "-p", policies, "-f", manifests).stderr
    assert rendered(policies, manifests, "--node=a")[0]["metadata"]["labels"] == {ZONE: "north"}


def test_render_binds_as_the_webhook_does(cluster, api, namespace, apply_policy, save):
    transfers = example("istio-locality")["spec"]["labelTransfers"]
    policies = [policy("locality", labelTransfers=transfers)]
    for each in policies:
        apply_policy(each)
    web = pod("web", namespace, schedulerName="by-hand")
    api.bind(api.create(web), "node-a")
    real = api.refresh(web)
    manifests = save(web, dict(api.get("Node", "node-a")))
    metadata = rendered(save(*policies), manifests, "--node=node-a")[0]["metadata"]
    assert real.labels["locality"] == "zone-a"
    assert {**metadata["labels"], **cluster.topology_labels("node-a")} == real.labels
    assert metadata["annotations"] == real.annotations


def test_render_takes_what_kubectl_get_prints(kubectl, namespace, save):
    facts = kubectl("get", "namespaces,nodes,storageclasses", "-o", "yaml").stdout
    result = succeed("render", "-p", ROOT / "examples", "-f", save(pod("web", namespace)),
                     "-f", "-", "--node", "node-a", "-o", "diff", input=facts)
    assert f"\n+    {ZONE}: zone-a\n" in result.stdout and result.stderr == ""


def test_renders_forms_agree_and_its_output_is_stable(save, tmp_path):
    samples = sample_pods()
    arguments = ["render", "-p", ROOT / "examples", "-f", save(*samples), "-o"]
    results = list(yaml.safe_load_all(succeed(*arguments, "yaml").stdout))
    assert json.loads(succeed(*arguments, "json").stdout)["items"] == results
    patches = succeed(*arguments, "patch").stdout.splitlines()
    assert [jsonpatch.apply_patch(*pair) for pair in zip(samples, patches)] == results
    assert succeed("render", "-p", ROOT / "examples", "-f", save(*results), "-o",
                   "diff").stdout == ""


def test_the_diff_is_coloured_only_on_a_terminal(save):
    hostile = pod("web\x1b[2J", "shop", labels={"app": "web"})
    arguments = ["render", "-p", save(TIER), "-f", save(hostile), "-o", "diff"]
    plain = succeed(*arguments).stdout
    assert plain.startswith("--- Pod shop/web\\x1b[2J\n") and "\x1b" not in plain
    assert "\n     app: web\n+    tier: web\n" in plain
    assert "\x1b[32m+    tier: web\x1b[0m" in on_terminal(*arguments)
    assert on_terminal(*arguments, NO_COLOR="1").replace("\r", "") == plain
    assert on_terminal(*arguments, TERM="dumb").replace("\r", "") == plain


def test_render_says_what_it_had_to_assume(save):
    def notes(policies, *manifests):
        return succeed("render", "-p", ROOT / f"examples/{policies}.yaml", "-f", save(*manifests),
                       "-o", "diff").stderr
    web, shop = pod("web", "shop"), namespace_object("shop", NAMESPACES["shop"])
    assert notes("default-requests", web, web).splitlines() == [
        "Note: namespaces that aren't among the manifests are taken to have no labels: shop",
        "Note: no pod is changed; -o explain says why"]
    assert notes("default-requests", web, shop) == ""
    assert notes("default-requests", shop) == "Note: the manifests have no pod or workload\n"
    assert "n8, n9 and 2 more\n" in notes("default-requests",
                                          *(pod("web", f"n{number}") for number in range(12)))
    rollout = {**deployment("web", "shop"), "apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"}
    assert re.match("Note: these kinds pass through.*: Rollout\n", notes("lxcfs", rollout))


def test_render_needs_the_controller_of_a_dumped_pod(save):
    owner, web = workload("ReplicaSet", "web", "shop"), pod("web-1", "shop", {"app": "web"})
    web["metadata"]["ownerReferences"] = [{
        "apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": "1",
        "controller": True}]
    alone = succeed("render", "-p", save(TIER), "-f", save(web))
    assert yaml.safe_load(alone.stdout) == web
    assert "its controller must be given; these aren't: web\n" in alone.stderr
    assert rendered(save(TIER), save(web, owner))[0]["metadata"]["labels"]["tier"] == "web"


def test_render_explains_each_step(save):
    own = {"containers": [container(env=[{"name": "HTTP_PROXY", "value": "own"}])]}
    manifests = save(node("a", {ZONE: "north"}), deployment(
        "web", "shop", labels={"example.com/proxy": "true"}, pod_spec=own))
    text = succeed("render", "-p", ROOT / "examples", "-f", manifests, "--node=a", "-o",
                   "explain").stdout
    _, template, creation, binding = re.split("^=== Deployment shop/web, .*", text, flags=re.M)
    assert "istio-locality: changes it" in template and "lxcfs" not in template + binding
    assert 'match.namespaces: lists "batch"; the namespace is shop' in creation
    assert 'podSelector: wants longhorn.io/component In "share-manager", but there' in creation
    assert "the pod keeps its own spec.containers[app].env[HTTP_PROXY]" in creation
    assert "sourceSelector: wants example.com/cloud" in binding
    assert re.search(r'labelTransfers\[zone\] +Changed +set label locality to "north"', binding)
