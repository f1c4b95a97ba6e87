"""What the webhook does to new pods: the patch itself, volumes, and the lxcfs example."""

import copy

import jsonpatch
import pytest

from support import OPERATOR_NAMESPACE, container, example, pod, policy, wait_for, workload
from support.reviews import admit

OPT_IN = {"initializer.kubernetes.io/lxcfs": "true"}
PROC_FILES = ["cpuinfo", "diskstats", "meminfo", "stat", "swaps", "uptime"]
SAFE_TO_EVICT = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"
RECORD = "podmutator.dev/applied"
UNCHANGED = {"allowed": True, "uid": "a-review"}
RESTRICTED = {"runAsNonRoot": True, "allowPrivilegeEscalation": False,
              "capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"}}


def scratch(path="/scratch", **rule):
    return {"name": "scratch", "volumes": [{"name": "scratch", "emptyDir": {}}],
            "volumeMounts": [{"name": "scratch", "mountPath": path}], **rule}


def volumes(admitted):
    return {volume["name"]: volume for volume in admitted["spec"].get("volumes", [])
            if not volume["name"].startswith("kube-api-access")}


def mount_paths(entry):
    return [mount["mountPath"] for mount in entry.get("volumeMounts", [])
            if not mount["name"].startswith("kube-api-access")]


def test_parents_are_created_and_keys_are_escaped_in_pointers_only(api, namespace, apply_policy):
    apply_policy(policy("p", volumeInjections=[scratch()],
                        labels=[{"key": "example.com/a", "value": "b"}],
                        annotations=[{"key": "example.com/c", "value": '~0 /~1 "é\n'}]))
    bare = pod("bare", namespace, automountServiceAccountToken=False)
    furnished = pod("furnished", namespace, {"own": "x"}, {"own": "x"})
    for manifest in bare, furnished:
        admitted = api.create(manifest)
        assert admitted.labels["example.com/a"] == "b"
        assert admitted.annotations["example.com/c"] == '~0 /~1 "é\n'
        assert list(volumes(admitted)) == ["scratch"]
        assert mount_paths(admitted.spec["containers"][0]) == ["/scratch"]
    assert admitted.labels["own"] == admitted.annotations["own"] == "x"


def test_a_pod_that_no_policy_matches_gets_no_patch(operator, namespace, apply_policy):
    apply_policy(example("lxcfs"))
    assert admit(operator, pod("plain", namespace)) == UNCHANGED


def test_unknown_fields_and_numbers_pass_through(operator, namespace, apply_policy):
    apply_policy(policy("p", volumeInjections=[scratch()]))
    odd = {"name": "odd", "futureSource": {"ratio": 0.1, "big": 2 ** 63 - 1}}
    sent = pod("web", namespace, volumes=[odd], futureField={"a": [1e100, None]})
    patch = admit(operator, sent)["patch"]
    assert {step["op"] for step in patch} == {"add"}
    assert "future" not in str(patch)
    result = jsonpatch.apply_patch(sent, patch)
    assert result["spec"]["volumes"] == [odd, {"name": "scratch", "emptyDir": {}}]


def test_a_short_list_is_set_whole_unless_it_may_hold_a_secret(api, operator, namespace,
                                                               apply_policy):
    names = ["a", "b", "c"]
    apply_policy(policy("p", overlays=[{
        "name": "more", "pod": {"volumes": [{"name": name, "emptyDir": {}} for name in names]},
        "container": {"env": [{"name": name, "value": name} for name in names]}}]))
    own = {"name": "own", "hostPath": {"path": '/<é>&"\\', "type": ""}}
    sent = pod("web", namespace, volumes=[own], automountServiceAccountToken=False,
               containers=[container(env=[{"name": "PASSWORD", "value": "hidden"}])])
    patch = admit(operator, sent)["patch"]
    assert [step["path"] for step in patch if "volumes" in step["path"]] == ["/spec/volumes"]
    assert "hidden" not in str(patch)
    spec = api.create(sent).spec
    assert spec["volumes"] == [own, *({"name": name, "emptyDir": {}} for name in names)]
    assert [each["name"] for each in spec["containers"][0]["env"]] == ["PASSWORD", *names]


def test_the_namespace_comes_from_the_request(api, operator, namespace, apply_policy):
    apply_policy(policy("p", {"namespaces": [namespace], "podNames": ["web-*"]},
                        labels=[{"key": "a", "value": "b"}]))
    nameless = pod("web-", None)
    assert api.request("POST", api.path("Pod", None, namespace), nameless).labels == {"a": "b"}
    assert "patch" in admit(operator, nameless, namespace=namespace)
    assert admit(operator, nameless, namespace="default") == UNCHANGED


def test_a_dry_run_gets_the_patch_and_leaves_no_trace(api, operator, namespace, apply_policy,
                                                      audit):
    apply_policy(policy("dry", labels=[{"key": "a", "value": "b"}],
                        volumeInjections=[scratch()]))
    manifest = pod("web", namespace, volumes=[{"name": "scratch", "secret": {"secretName": "s"}}])

    def counts():
        metrics = operator.metrics()
        return [metrics.total("podmutator_reviews_total", kind="pod"),
                metrics.total("podmutator_changes_total", policy="dry"),
                metrics.total("podmutator_skips_total", policy="dry")]
    before = counts()
    dry = api.create(manifest, dry_run=True)
    assert counts() == before
    real = api.create(manifest)
    assert (dry.labels, dry.annotations, dry.warnings) == (
        real.labels, real.annotations, real.warnings)
    assert all(now > then for now, then in zip(counts(), before))
    # Events go out in order, so one for the dry run would have come by now.
    writes = wait_for(lambda: audit.writes(namespace=namespace))
    assert {write.body["involvedObject"]["uid"] for write in writes} == {real["metadata"]["uid"]}


def test_our_own_namespace_kube_system_and_mirror_pods_are_left_out(cluster, api, namespace,
                                                                    apply_policy):
    apply_policy(policy("p", labels=[{"key": "a", "value": "b"}]))
    secure = [container(securityContext=RESTRICTED)]
    for manifest in (pod("web", OPERATOR_NAMESPACE, containers=secure), pod("web", "kube-system"),
                     pod("web", namespace, annotations={"kubernetes.io/config.mirror": "x"},
                         nodeName="node-a")):
        assert api.create(manifest, dry_run=True).labels == cluster.topology_labels(
            manifest["spec"].get("nodeName"))
    assert api.create(pod("web", namespace), dry_run=True).labels == {"a": "b"}


def test_lxcfs_reaches_every_container_of_a_pod_that_opts_in(api, namespace, apply_policy):
    apply_policy(example("lxcfs"))
    admitted = api.create(pod(
        "web", namespace, annotations={**OPT_IN, SAFE_TO_EVICT: "mine"},
        containers=[container("a"), container("b")],
        initContainers=[container("setup"), container("proxy", restartPolicy="Always")]))
    assert not admitted.warnings
    assert [volume["hostPath"] for volume in volumes(admitted).values()] == [
        {"path": f"/var/lib/lxcfs/proc/{name}", "type": "File"} for name in PROC_FILES]
    for entry in admitted.spec["containers"] + admitted.spec["initContainers"]:
        assert mount_paths(entry) == [f"/proc/{name}" for name in PROC_FILES]
    assert admitted.annotations[SAFE_TO_EVICT].split(",") == ["mine", *volumes(admitted)]


def test_lxcfs_leaves_out_pods_that_say_false_and_its_own_daemon_set(api, namespace, apply_policy):
    apply_policy(example("lxcfs"))
    refusing = pod("web", namespace, annotations=dict.fromkeys(OPT_IN, "false"))
    assert not volumes(api.create(refusing))
    api.create(workload("DaemonSet", "lxcfs", namespace, annotations=OPT_IN))
    for daemon in wait_for(lambda: api.list("Pod", namespace, labelSelector="app=lxcfs")):
        assert not volumes(daemon)


def test_our_output_is_admitted_again_with_no_patch(api, operator, namespace, apply_policy):
    defaulted = {"name": "defaulted", "safeToEvict": True, "volumes": [
        {"name": "host", "hostPath": {"path": "/h"}},
        {"name": "config", "configMap": {"name": "c"}},
        {"name": "small", "emptyDir": {"sizeLimit": "0.5Gi"}}],
        "volumeMounts": [{"name": "host", "mountPath": "/h", "readOnly": False}]}
    apply_policy(policy("p", volumeInjections=[defaulted]))
    admitted = api.create(pod("web", namespace))
    assert volumes(admitted)["config"]["configMap"]["defaultMode"] == 0o644
    assert admit(operator, admitted) == UNCHANGED

    # The server's normal form alone is enough, as in a pod that was copied without the record.
    copied = copy.deepcopy(dict(admitted))
    del copied["metadata"]["annotations"][RECORD]
    assert admit(operator, copied) == UNCHANGED

    admitted.spec["containers"].append(container("added-by-a-later-webhook"))
    assert {step["path"] for step in admit(operator, admitted)["patch"]} == {
        "/spec/containers/1/volumeMounts", "/metadata/annotations/podmutator.dev~1applied"}


def test_two_spellings_of_one_value_are_no_conflict(api, namespace, apply_policy):
    """Each rule of the second policy would be skipped whole, and its own part would be missing."""
    def rules(secret, mount, helper, own_volumes, **own_fields):
        keys = {"name": "keys", "volumes": [{"name": "keys", "secret": secret}, *own_volumes],
                "volumeMounts": [{"name": "keys", "mountPath": "/keys", **mount}]}
        return {"volumeInjections": [keys],
                "overlays": [{"name": "helper", "pod": {"containers": [helper], **own_fields}}]}
    apply_policy(policy("first", **rules({"secretName": "s"}, {"readOnly": False},
                                         container("helper"), [])))
    apply_policy(policy("second", **rules(
        {"secretName": "s", "defaultMode": 420}, {},
        container("helper", terminationMessagePolicy="File"), [{"name": "own"}], hostname="own")))
    # A token for the new container would have the webhook called again, which hides the fault.
    admitted = api.create(pod("web", namespace, automountServiceAccountToken=False), dry_run=True)
    assert list(volumes(admitted)) == ["keys", "own"]
    assert admitted.spec["hostname"] == "own" and len(admitted.spec["containers"]) == 2


def test_a_value_that_the_server_drops_is_in_no_defaults_way(api, namespace, apply_policy):
    apply_policy(policy("p", overlays=[
        {"name": "helper", "pod": {"containers": [container("helper", stdin=False)]}},
        {"name": "input", "container": {"stdin": True}}]))
    admitted = api.create(pod("web", namespace, automountServiceAccountToken=False), dry_run=True)
    assert [each.get("stdin") for each in admitted.spec["containers"]] == [True, True]


def test_a_volume_of_the_same_name_has_the_whole_rule_skipped(api, namespace, apply_policy):
    apply_policy(policy("p", volumeInjections=[scratch(safeToEvict=True)]))
    own = {"name": "scratch", "hostPath": {"path": "/mine", "type": ""}}
    admitted = api.create(pod("web", namespace, volumes=[own]))
    assert volumes(admitted) == {"scratch": own}
    assert mount_paths(admitted.spec["containers"][0]) == []
    assert admitted.annotations == {}
    assert admitted.warnings == ["podmutator: policy p: NameTaken: volumeInjections[scratch]: "
                                 'the pod has another volume named "scratch"']


def test_taken_paths_and_read_only_parents(api, namespace, apply_policy):
    apply_policy(policy("p", volumeInjections=[scratch("/ab/c")]))
    claim = [{"name": "own", "persistentVolumeClaim": {"claimName": "own"}}]

    def reasons(**fields):
        admitted = api.create(pod("web", namespace, volumes=claim,
                                  containers=[container(**fields)]), dry_run=True)
        assert ("scratch" in volumes(admitted)) != bool(admitted.warnings)
        return [warning.split(": ")[2] for warning in admitted.warnings]

    def mounted(path, **fields):
        return reasons(volumeMounts=[{"name": "own", "mountPath": path, **fields}])
    assert mounted("/ab/c") == ["PathTaken"]
    assert reasons(volumeDevices=[{"name": "own", "devicePath": "/ab/c"}]) == ["PathTaken"]
    assert mounted("/ab", readOnly=True) == ["ReadOnlyParent"]
    assert mounted("/ab") == mounted("/a", readOnly=True) == []


@pytest.mark.parametrize("level", ["baseline", "restricted"])
def test_host_paths_are_skipped_under_pod_security(api, cluster, apply_policy, level):
    apply_policy(example("lxcfs"))
    namespace = cluster.add_namespace(f"enforces-{level}",
                                      {"pod-security.kubernetes.io/enforce": level})
    admitted = api.create(pod("web", namespace, annotations=OPT_IN,
                              containers=[container(securityContext=RESTRICTED)]))
    assert not volumes(admitted)
    [warning] = admitted.warnings
    assert "PodSecurity" in warning and level in warning


def test_host_paths_are_skipped_on_windows_and_other_rules_apply(api, namespace, apply_policy):
    apply_policy(example("lxcfs"))
    apply_policy(policy("p", volumeInjections=[scratch()]))
    for spec in {"os": {"name": "windows"}}, {"nodeSelector": {"kubernetes.io/os": "windows"}}:
        admitted = api.create(pod("web-", namespace, annotations=OPT_IN, **spec))
        assert list(volumes(admitted)) == ["scratch"]
        [warning] = admitted.warnings
        assert "policy lxcfs: Windows" in warning


def test_a_rule_is_skipped_at_the_limit_on_annotations(api, namespace, apply_policy):
    apply_policy(policy("p", labels=[{"key": "a", "value": "b"}],
                        annotations=[{"key": "long", "value": "x" * 1000}]))
    room = 256 * 1024 - len("full")
    roomy = api.create(pod("roomy", namespace, annotations={"full": "x" * (room - 500)}))
    assert roomy.labels == {"a": "b"} and "long" not in roomy.annotations
    assert [warning.split(": ")[2:4] for warning in roomy.warnings] == [
        ["TooLarge", "annotations[long]"]]
    full = api.create(pod("full", namespace, annotations={"full": "x" * room}))
    assert full.labels == {} and len(full.warnings) == 2


def test_a_pod_opts_out_only_where_the_policy_allows(api, namespace, apply_policy):
    apply_policy(policy("lenient", {"allowOptOut": True}, labels=[{"key": "a", "value": "b"}]))
    apply_policy(policy("strict", labels=[{"key": "c", "value": "d"}]))
    admitted = api.create(pod("web", namespace, annotations={"podmutator.dev/skip": "*"}))
    assert admitted.labels == {"c": "d"}
