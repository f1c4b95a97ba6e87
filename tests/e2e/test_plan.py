"""plan and explain, as a user who may only read, beside what the operator really does."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

from support import (
    ROOT, container, deployment, example, free_port, pod, podmutator, policy, wait_for, workload)
from support.commands import (
    CACHE, CLAIMED, LONGHORN_CLASS, TIER, claim, on_terminal, report_of, succeed, user_with,
    wait_for_running)
from support.installation import CRD, POLICY_CRD, TENANT_CRD


def plan(reader, *arguments):
    """The changes as {(name, policy, action): pods}, and the whole report."""
    report = report_of("plan", reader, *arguments)
    return {(each["name"], each["policy"], each["action"]): each["pods"]
            for each in report["changes"]}, report


def counts_agree(api, report):
    for planned in report["policies"]:
        assert api.get("PodMutationPolicy", planned["name"]).status.get("pods") == planned["pods"]
    return True


def snapshot(api, namespace):
    """Each pod's and each template's labels and annotations, by the name of its workload."""
    pods = {each["metadata"]["uid"]: (each.labels.get("app", each.name), set(each.labels.items()))
            for each in api.list("Pod", namespace)}
    templates = {each.name: each.spec["template"] for kind in ("Deployment", "StatefulSet")
                 for each in api.list(kind, namespace)}
    return pods, templates


def changes_between(before, after):
    """What was done, as {(name, action): pods}."""
    seen = {(name, "roll"): 0 for name in before[1] if before[1][name] != after[1][name]}
    for uid in before[0].keys() & after[0].keys():
        (name, old), (_, new) = before[0][uid], after[0][uid]
        for action in ["patch"] * bool(new - old) + ["revert"] * bool(old - new):
            seen[name, action] = seen.get((name, action), 0) + 1
    return seen


def test_plan_foretells_what_the_operator_does(api, namespace, reader, apply_policy, kubelet, save):
    def apps(*names):
        return {"podSelector": {"matchExpressions": [
            {"key": "app", "operator": "In", "values": list(names)}]}}
    apply_policy(policy("old", apps("api", "db"), labels=[{"key": "old", "value": "yes"}]))
    for name in ("api", "web", "mesh", "paused"):
        api.create(deployment(name, namespace, replicas=2))
    api.create(workload("StatefulSet", "db", namespace, updateStrategy={"type": "OnDelete"}))
    api.create(pod("own", namespace, labels={"app": "own", "tier": "own"}))
    wait_for_running(api, namespace, 10)
    api.patch("Deployment", "paused", namespace, body={"spec": {"paused": True}})
    planned = [
        policy("tier", apps("api", "own"), labels=TIER["spec"]["labels"]),
        policy("cache", apps("web", "db", "paused"), volumeInjections=[CACHE],
               reconcile={"stalePods": "Restart"}),
        policy("mesh", apps("mesh"), reconcile={"pods": "Report", "templates": "Patch"},
               annotations=[{"key": "a", "value": "b", "alsoOnTemplatesOf": ["Deployment"]}])]
    arguments = ["-p", save(*planned), "--remove=old"]
    before = snapshot(api, namespace)

    changes, report = plan(reader, *arguments)
    left = {("db", "cache", "recreate"): 1, ("db", "cache", "skip"): 0, ("own", "tier", "skip"): 1,
            ("paused", "cache", "recreate"): 2, ("paused", "cache", "skip"): 0}
    assert changes == {
        ("api", "tier", "patch"): 2, ("api", "old", "revert"): 2, ("db", "old", "revert"): 1,
        ("web", "cache", "recreate"): 2, ("web", "cache", "roll"): 0,
        ("mesh", "mesh", "report"): 2, ("mesh", "mesh", "roll"): 0, **left}
    table = succeed("plan", reader, *arguments).stdout
    for row in ('Deployment/api +tier +patch +2 +set label tier to "web"',
                r"Deployment/web +cache +roll +template +volumeInjections\[cache\]: created before",
                "StatefulSet/db +cache +skip +template +not rolled: .*OnDelete"):
        assert re.search(rf"^{namespace} +{row}", table, re.M)
    assert '\n    metadata.labels[tier]: (none) -> "web"\n' in table
    assert '\n    metadata.labels[old]: "yes" -> (none)\n' in table
    assert '\n    spec.template.metadata.annotations[a]: (none) -> "b"\n' in table
    assert "\n    spec.volumes[cache]: (none) -> {" in table
    assert table.endswith("Of 10 pods, 2 to patch, 3 to revert, 5 in need of recreation, "
                          "2 only reported, 1 skipped by a rule. 2 workloads to roll.\n")
    assert snapshot(api, namespace) == before

    api.delete("PodMutationPolicy", "old")
    for each in planned:
        api.apply({**each, "spec": {**each["spec"], "mode": "Audit"}})
    wait_for(lambda: counts_agree(api, report))
    for each in planned:
        api.apply({**each, "spec": {**each["spec"], "mode": "Enforce"}})
    foretold = {(name, action): pods for (name, _, action), pods in changes.items()
                if action in ("patch", "revert", "roll")}
    wait_for(lambda: plan(reader, *arguments[:2])[0] == left)
    wait_for(lambda: changes_between(before, snapshot(api, namespace)) == foretold)
    wait_for(lambda: counts_agree(api, plan(reader, *arguments[:2])[1]))


def test_plan_takes_installed_policies_into_account(api, namespace, reader, apply_policy, save):
    apply_policy(TIER)
    api.create(pod("web", namespace))
    api.create(deployment("idle", namespace, replicas=0))
    rival = [{"key": "tier", "value": "db"}]
    on_template = [{"key": "a", "value": "b", "alsoOnTemplatesOf": ["Deployment"]}]

    def changes(manifest):
        return {key[1:] for key in plan(reader, "-p", save(manifest))[0]}
    assert changes(TIER) == set()
    assert changes(policy("weak", priority=-1, labels=rival)) == {("weak", "skip")}
    assert changes(policy("strong", priority=1, labels=rival)) == {
        ("strong", "patch"), ("tier", "skip")}
    assert changes(policy("tier", {"namespaces": ["other"]}, labels=rival)) == {("tier", "revert")}
    assert changes(policy("a", annotations=on_template, reconcile={"pods": "Report"})) == {
        ("a", "report")}
    assert changes(policy("a", annotations=on_template, reconcile={"templates": "Patch"})) == {
        ("a", "patch"), ("a", "roll")}
    assert plan(reader, "--remove=tier")[0] == {("web", "tier", "revert"): 1}
    assert plan(reader, "--remove=tier", "-n", "default")[0] == {}
    for flags, message in [(["--remove=tire"], "no policy named tire"),
                           (["--remove=tier", "-n", "shpo"], "there is no namespace shpo"),
                           (["--remove=tier", "-n", "kube-system"], "leaves the namespace")]:
        result = podmutator("plan", reader, *flags)
        assert result.returncode == 2 and message in result.stderr


def test_plan_pages_and_shows_progress_only_on_a_terminal(api, namespace, reader, save):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(api.create, [pod("web-", namespace, nodeName="node-a")] * 110))
    arguments = ["plan", reader, "-p", save(TIER)]
    result = succeed(*arguments)
    assert result.stderr == "" and "Of 110 pods, 110 to patch." in result.stdout
    assert on_terminal(*arguments).startswith("Reading pods: 100 of 110\r\x1b[K\x1b[1mNAMESPACE")


def test_plan_reads_pods_that_are_too_large_for_a_full_page(api, namespace, reader, save):
    large = pod("web-", namespace, nodeName="node-a", containers=[container(args=["a"] * 50000)])
    for _ in range(11):
        api.create(large)
    assert "Of 11 pods, 11 to patch." in succeed("plan", reader, "-p", save(TIER)).stdout


def test_plan_and_explain_say_what_they_cannot_read(cluster, api, namespace):
    api.create(pod("web", namespace, nodeName="node-a"))
    limited = user_with(cluster, "pod-reader", [{
        "apiGroups": ["*"], "resources": ["pods", "podmutationpolicies"],
        "verbs": ["get", "list"]}])
    result = podmutator("plan", limited, "-p", ROOT / "examples/node-labels.yaml")
    assert (result.returncode, result.stdout) == (2, "")
    assert 'cannot get resource "nodes"' in result.stderr
    api.create(example("default-requests"))
    result = succeed("explain", "web", "-n", namespace, limited, "-o", "json")
    [verdict] = json.loads(result.stdout)["policies"]
    assert (verdict["result"], verdict["notes"][0]["reason"]) == ("undecided", "LookupFailed")
    assert 'cannot get resource "namespaces"' in verdict["notes"][0]["detail"]
    down = cluster.write_kubeconfig("down", {"token": "a"}, f"https://127.0.0.1:{free_port()}")
    result = podmutator("explain", "web", "--kubeconfig", down)
    assert result.returncode == 2 and "connect" in result.stderr


def test_plan_works_before_the_crd_is_installed(api, namespace, reader, operators, save):
    operators.retire_shared()
    api.create(pod("web", namespace))
    for name in (POLICY_CRD, TENANT_CRD):
        api.delete(CRD, name)
    wait_for(lambda: not api.find(CRD, POLICY_CRD) and not api.find(CRD, TENANT_CRD))
    assert plan(reader, "-p", save(TIER))[0] == {("web", "tier", "patch"): 1}


def test_explain_gives_the_test_the_winner_and_the_path(api, namespace, reader, apply_policy,
                                                        apply_invalid):
    api.create(LONGHORN_CLASS)
    api.create(claim(namespace))
    volume = {"name": "cache", "hostPath": {"path": "/cache", "type": "Folder"}}
    apply_invalid(policy("broken", volumeInjections=[{**CACHE, "volumes": [volume]}]))
    for each in (example("lxcfs"), example("longhorn-scheduler"), TIER,
                 policy("weak", priority=-1, labels=[{"key": "tier", "value": "db"}])):
        apply_policy(each)
    api.create(pod("web", namespace, volumes=CLAIMED,
                   annotations={"initializer.kubernetes.io/lxcfs": "\x1b[2J"}))

    report = json.loads(succeed("explain", "web", "-n", namespace, reader, "-o", "json").stdout)
    found = {each["name"]: each for each in report["policies"]}
    assert {name: each["result"] for name, each in found.items()} == {
        "lxcfs": "noMatch", "longhorn-scheduler": "upToDate", "tier": "upToDate",
        "weak": "skipped", "broken": "invalid"}
    assert found["lxcfs"]["notes"][0]["detail"].startswith("match.annotationSelector")
    assert found["weak"]["notes"][0]["winner"] == "tier"
    assert ("volume data -> PersistentVolumeClaim data -> StorageClass replicated -> "
            in found["longhorn-scheduler"]["notes"][0]["detail"])

    text = succeed("explain", "pod/web", "-n", namespace, reader).stdout
    assert re.search(r"^weak: skipped\n  labels\[tier\]  Outranked  .*tier", text, re.M)
    assert "\\x1b[2J" in text and "\x1b" not in text and "Folder" in text
    result = podmutator("explain", "absent", reader)
    assert result.returncode == 2 and '"absent" not found' in result.stderr


def test_explain_says_when_the_operator_leaves_a_pod_alone(api, namespace, reader):
    def remark(*flags):
        result = succeed("explain", "web", "-n", namespace, reader, "-o", "json", *flags)
        return json.loads(result.stdout)["remark"]
    api.create(pod("web", namespace))
    assert remark() == "No policy is installed."
    api.create(TIER)
    assert "leaves this namespace alone" in remark("--watch-namespaces=other")
    api.patch("Pod", "web", namespace, body={"status": {"phase": "Failed"}}, subresource="status")
    assert "has finished" in remark()


def test_explain_takes_each_kind_of_workload(api, namespace, reader, apply_policy):
    spellings = {
        "Deployment": ["deploy", "deployment.apps", "Deployment", "deployments.v1.apps"],
        "StatefulSet": ["sts"], "DaemonSet": ["ds"], "ReplicaSet": ["rs", "replicasets.apps"],
        "ReplicationController": ["rc"], "Job": ["job.batch"], "CronJob": ["cj", "CRONJOB"]}
    for kind in spellings:
        api.create(workload(kind, kind.lower(), namespace))
    api.create(deployment("idle", namespace, replicas=0))
    wait_for(lambda: len(api.list("Pod", namespace)) == 8)
    variable = {"name": "o", "container": {"env": [{"name": "TZ", "value": "UTC"}]}}
    apply_policy(policy("zone", overlays=[variable], annotations=[
        {"key": "a", "value": "b", "alsoOnTemplatesOf": ["Deployment"]}]))
    api.patch("Deployment", "deployment", namespace, body={"spec": {"replicas": 3}})

    def explain(target):
        return report_of("explain", target, "-n", namespace, reader)

    def groups(report):
        return sorted((each["policies"][0]["result"], len(each["names"]))
                      for each in report["pods"])
    wait_for(lambda: groups(explain("deploy/deployment"))
             == [("needsRecreation", 1), ("upToDate", 2)])
    for kind, names in spellings.items():
        for name in names:
            report = explain(f"{name}/{kind.lower()}")
            assert (report["kind"], report["newPod"]["policies"][0]["result"]) == (kind, "changed")
            assert sum(len(each["names"]) for each in report["pods"]) == {
                "Deployment": 3, "DaemonSet": 3, "CronJob": 0}.get(kind, 1)
    idle = explain("deploy/idle")
    assert idle["pods"] == []
    assert idle["template"]["policies"][0]["notes"][0]["differences"] == [
        {"path": "spec.template.metadata.annotations[a]", "after": "b"}]
    text = succeed("explain", "deploy/deployment", "-n", namespace, reader).stdout
    assert sorted(re.findall("^=== ([^:\n]*)", text, re.M)) == [
        "1 running pod", "2 running pods", "A new pod", "Its template"]
    assert re.search(r"^      spec.containers\[app\].env\S*: \(none\) -> .*UTC", text, re.M)
    result = podmutator("explain", "deploy/absent", "-n", namespace, reader)
    assert result.returncode == 2 and '"absent" not found' in result.stderr


def test_a_reader_recognises_what_the_server_has_normalised(api, namespace, reader, tmp_path):
    """The pod is made from the rules' own text, so it lacks nothing."""
    amounts = ["0.5", 0.25, "1000m", 2000, "0.0001", "1.5Gi", "1024Mi", "0.5Ki", "1.1Ki", "12e2",
               "1e+6", "5e-1", "1048576", "0Gi", "100u"]
    pod_name = {"fieldRef": {"fieldPath": "metadata.name"}}
    sources = [
        {}, {"configMap": {"name": "a", "optional": False}}, {"secret": {"secretName": "a"}},
        {"hostPath": {"path": "/a"}}, {"emptyDir": {"medium": "", "sizeLimit": "0.5Gi"}},
        {"downwardAPI": {"items": [{"path": "a", **pod_name}]}},
        {"projected": {"sources": [{"serviceAccountToken": {"path": "a"}},
                                   {"configMap": {"name": "a"}}]}},
        {"persistentVolumeClaim": {"claimName": "a", "readOnly": False}},
        {"csi": {"driver": "a", "readOnly": False, "volumeAttributes": {"a": ""}}},
        {"ephemeral": {"volumeClaimTemplate": {"spec": {
            "accessModes": ["ReadWriteOnce"], "storageClassName": "",
            "resources": {"requests": {"storage": "0.5Gi"}}}}}},
        {"iscsi": {"targetPortal": "a", "iqn": "iqn.2025-01.com.example:a", "lun": 0}},
        {"rbd": {"monitors": ["a"], "image": "a"}},
        {"azureDisk": {"diskName": "a", "diskURI": "https://example.com/a"}}]
    app = {
        "env": [{"name": "A", "value": ""}, {"name": "B", "valueFrom": pod_name},
                {"name": "C", "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu"}}}],
        "ports": [{"containerPort": 80, "hostPort": 0}], "tty": False,
        "volumeMounts": [{"name": "v0", "mountPath": "/a", "readOnly": False, "subPath": ""}],
        "livenessProbe": {"httpGet": {"port": 80, "httpHeaders": [{"name": "A"}]}},
        "readinessProbe": {"grpc": {"port": 80}, "initialDelaySeconds": 0},
        "lifecycle": {"preStop": {"httpGet": {"port": 80}}},
        "securityContext": {"privileged": False, "runAsUser": 0}}
    volumes = [{"name": f"v{n}", **source} for n, source in enumerate(sources)]
    shared = {"hostNetwork": False, "nodeSelector": {"a": ""},
              "tolerations": [{"key": "a", "operator": "Exists", "value": ""}],
              "dnsConfig": {"options": [{"name": "a", "value": ""}]}}
    sized = {f"c{n}": {"resources": {"requests": {"memory": amount}}}
             for n, amount in enumerate(amounts)}
    extra = container("extra", "extra", startupProbe={"exec": {"command": ["a", ""]}})
    api.create(pod("web", namespace, volumes=volumes, **shared, containers=[
        container(**app), extra, *(container(name, **each) for name, each in sized.items())]))

    def forced(name, **parts):
        return {"name": name, "onConflict": "Overwrite", **parts}
    overlays = [
        forced("pod", pod={**shared, "volumes": volumes, "containers": [extra]}),
        *(forced(name, container=each, containerSelector={"names": [name]})
          for name, each in {"app": app, **sized}.items())]
    # As JSON, since PyYAML leaves "1e+6" unquoted, which makes it a number.
    path = tmp_path / "policy.json"
    path.write_text(json.dumps(policy("same", overlays=overlays)))
    changes, report = plan(reader, "-p", path)
    assert not changes, json.dumps(report["changes"][0]["notes"])
    overlays[-1]["container"] = {"resources": {"requests": {"memory": "2m"}}}
    path.write_text(json.dumps(policy("other", overlays=overlays)))
    assert plan(reader, "-p", path)[0] == {("web", "other", "recreate"): 1}
