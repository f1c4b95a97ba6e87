"""What validate and render say against a pod without a server, beside what the server says.

What the tables of src/policy/validity/ refuse in valid_pod.yaml or rare_fields.yaml, after one
mistake, the server must refuse too. What refused_values.yaml lists, both must refuse. Add a line
there for each new rule.
"""

import copy
import json
import re

import pytest
import yaml

from support import ROOT, ApiError, ControlPlane, container, pod, podmutator, policy, workload
from support.commands import TIER, succeed

SCHEMA_RELEASE = re.search(r"Kubernetes 1\.\d+", (ROOT / "src/pod/schema_table.h").read_text())[0]
ABSENT = object()
WRONG = {str: ["../Not Valid=", ""], int: [-1, 0, 70000], bool: [False], dict: [], list: [[]]}
SPECS = ["valid_pod", "rare_fields"]
MAPS = {"nodeSelector", "matchLabels", "labels", "annotations", "limits"}


def stored(api, spec):
    """The server's form of a template's spec, or None if it refuses it."""
    template = {"apiVersion": "v1", "kind": "PodTemplate", "template": {"spec": spec},
                "metadata": {"name": "a", "namespace": "default"}}
    try:
        return api.create(template, dry_run=True)["template"]["spec"]
    except ApiError as refusal:
        assert refusal.code in (400, 422), refusal
        return None


def valid_spec(cluster, name):
    """Without what this server lacks, which it would drop unseen or refuse."""
    spec = yaml.safe_load((ROOT / f"tests/e2e/{name}.yaml").read_text())
    app = spec["containers"][0]
    if not cluster.has_gate("ContainerRestartRules"):
        app.pop("restartPolicy", None)
        app.pop("restartPolicyRules", None)
    if not cluster.has_gate("ProcMountType"):
        app["securityContext"].pop("procMount", None)
    if not cluster.has_gate("EnvFiles"):
        app["env"] = [each for each in app["env"] if "fileKeyRef" not in str(each)]
    if not cluster.has_gate("ImageVolume"):
        spec["volumes"] = [each for each in spec["volumes"] if "image" not in each]
    return common_part(spec, stored(cluster.api, spec))


def common_part(written, kept):
    if isinstance(written, dict):
        return {key: common_part(value, kept[key]) for key, value in written.items()
                if key in kept}
    return list(map(common_part, written, kept)) if isinstance(written, list) else written


def mistakes(value, path=()):
    """Yields (path, what to put there)."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        wrong = WRONG[type(item)] + [ABSENT] * isinstance(value, dict)
        if key in MAPS:
            wrong.append({"Not Valid": "1"})
        yield from (((*path, key), each) for each in wrong)
        if isinstance(item, (dict, list)):
            yield from mistakes(item, (*path, key))


def with_mistake(spec, path, wrong):
    holder = spec = copy.deepcopy(spec)
    for key in path[:-1]:
        holder = holder[key]
    if wrong is ABSENT:
        del holder[path[-1]]
    else:
        holder[path[-1]] = wrong
    return spec


def refused_by_render(policies, specs):
    """Which of them. What can't be decoded ends a run, so the rest get another."""
    refused = set()
    for _ in ("decoding", "validation"):
        lines = [json.dumps(workload("Job", "a", "shop", template={"spec": spec}))
                 if number not in refused else "" for number, spec in enumerate(specs)]
        result = podmutator("render", "-p", policies, "-f", "-", input="\n".join(lines))
        refused |= {int(line) - 1 for line, problem in
                    re.findall(r"^<stdin>:(\d+):\d+: (.*)", result.stderr, re.M)
                    if ": warning: " not in problem}
    return refused


@pytest.mark.parametrize("name", SPECS)
def test_what_is_refused_offline_is_refused_by_the_server(cluster, api, save, name):
    spec = valid_spec(cluster, name)
    cases = list(mistakes(spec))
    specs = [with_mistake(spec, *case) for case in cases]
    refused = sorted(refused_by_render(save(TIER), specs))
    assert len(refused) > len(cases) / 2
    assert [cases[number] for number in refused if stored(api, specs[number])] == []


def overlay(**parts):
    return policy("a", overlays=[{"name": "a", **parts}])


REFUSED_VALUES = yaml.safe_load((ROOT / "tests/e2e/refused_values.yaml").read_text())


def computed(part):
    return {name: {"$cel": f"dyn({json.dumps(value)})"} for name, value in part.items()}


@pytest.mark.parametrize("part", REFUSED_VALUES)
def test_a_value_that_the_server_refuses_is_refused_as_a_result(api, save, part):
    """A server that lacks a field drops it, and then has no say."""
    def holds(kept, given):
        if isinstance(given, dict):
            return all(key in kept and holds(kept[key], each) for key, each in given.items())
        return not isinstance(given, list) or all(map(holds, kept, given))

    given = REFUSED_VALUES[part]
    specs = [{"containers": [container(**each)]} if part == "container"
             else {"containers": [container()], **each} for each in given]
    assert [spec for spec in specs if (kept := stored(api, spec)) and holds(kept, spec)] == []
    for start in range(0, len(given), 20):
        rules = [{"name": f"r{number}", part: computed(each)}
                 for number, each in enumerate(given[start:start + 20], start)]
        said = succeed("render", "-p", save(policy("a", overlays=rules)), "-o", "explain",
                       "-f", save(pod("web", "shop"))).stdout
        assert said.count("bad result") == len(rules), said


def said_by_validate(save, manifest, *flags):
    """The exit status, and each message as (the text at its position, its field, its cause)."""
    path = save(manifest)
    result = podmutator("validate", "-p", path, *flags)
    lines = path.read_text().splitlines()
    found = re.findall(rf"^{path}:(\d+):(\d+): spec\.\w+\[0\]\.?(.*?): (.*)", result.stderr, re.M)
    assert len(found) == len(result.stderr.splitlines())
    return result.returncode, [(lines[int(line) - 1][int(column) - 1:], field, cause)
                               for line, column, field, cause in found]


def test_one_run_gives_errors_and_warnings_with_their_places(save):
    status, said = said_by_validate(save, overlay(
        pod={"affinity": {"nodeAfinity": {}},
             "volumes": [{"name": "v", "emptyDir": {"sizeLimit": "1e3Mi"}}]},
        container={"stdin": "true", "image": "a", "ports": [{"containerPort": 2**31}]}))
    assert status == 1 and [(text, field) for text, field, _ in said] == [
        ("nodeAfinity: {}", "pod.affinity.nodeAfinity"),
        ("sizeLimit: 1e3Mi", "pod.volumes[0].emptyDir.sizeLimit"),
        ("stdin: 'true'", "container.stdin"), ("image: a", "container.image"),
        ("containerPort: 2147483648", "container.ports[0].containerPort")]
    assert [cause.startswith("warning") for *_, cause in said] == [True, False, False, True, False]


@pytest.mark.parametrize("parts, field, cause", [
    ({"pod": {"affinity": {"nodeAfinity": {}}}}, "pod.affinity.nodeAfinity", '"nodeAffinity"?'),
    ({"pod": {"volumes": [{"name": "v", "emptyDir": {"Medium": "Memory"}}]}},
     "pod.volumes[0].emptyDir.Medium", 'did you mean "medium"?'),
    ({"pod": {"turbo": True}}, "pod.turbo", f"unknown field in {SCHEMA_RELEASE};"),
    ({"container": {"image": "a"}}, "container.image", "use Overwrite"),
    ({"container": {"tty": False}}, "container.tty", "treats this value as unset"),
    ({"onConflict": "Overwrite", "pod": {"hostname": "a", "tolerations": []}}, "pod.tolerations",
     "an overlay removes nothing"),
    ({"pod": {"volumes": [{"name": "v", "emptyDir": {"sizeLimit": "Gi"}}]}},
     "pod.volumes[0].emptyDir.sizeLimit", "reads it as 0"),
    ({"onConflict": "Overwrite", "container": {"args": []}}, "container.args", "adds nothing"),
    ({}, "", "gives a pod nothing"),
    ({"container": {"tty": True}, "containerSelector": {"names": ["a*b"], "excludeNames": ["a*"]}},
     "containerSelector", "rules out every container"),
])
def test_a_warning_leaves_a_policy_valid(save, parts, field, cause):
    status, [said] = said_by_validate(save, overlay(**parts))
    assert (status, said[1]) == (0, field) and said[2].startswith("warning: ") and cause in said[2]


@pytest.mark.parametrize("parts, field, cause", [
    ({"container": {"livenessProbe": {"tcpSocket": {"port": True}}}},
     "container.livenessProbe.tcpSocket.port", "must be a number or a port's name"),
    ({"pod": {"nodeSelector": {"a": None}}}, 'pod.nodeSelector["a"]', "null is reserved"),
])
def test_an_error_names_its_field_and_what_is_wanted(save, parts, field, cause):
    status, [said] = said_by_validate(save, overlay(**parts))
    assert (status, said[1]) == (1, field) and said[2].startswith(cause)


def overlays_in(name):
    """Those of a file in tests/policies, in one policy."""
    rules = yaml.safe_load((ROOT / f"tests/policies/{name}.yaml").read_text())
    return policy("a", overlays=[{"name": key, **rule} for key, rule in rules.items()])


def rules_named(manifest, result, warned):
    """The names of the overlays that got a warning, or else an error, once for each."""
    return [manifest["spec"]["overlays"][int(number)]["name"] for number, rest in
            re.findall(r": spec\.overlays\[(\d+)\](.*)", result.stderr)
            if (": warning: " in rest) == warned]


def test_validate_and_the_server_refuse_the_same_overlays(control_plane, save):
    manifest = overlays_in("foreseen")
    bad = [each["name"] for each in manifest["spec"]["overlays"] if each["name"].startswith("bad")]
    assert rules_named(manifest, podmutator("validate", "-p", save(manifest)), False) == bad
    judged = podmutator("validate", "-p", save(manifest), "--server",
                        f"--kubeconfig={control_plane.kubeconfig}")
    assert set(rules_named(manifest, judged, False)) == set(bad)


@pytest.fixture(scope="module")
def plain_server():
    """With its release's own gates, which the usual cluster adds to."""
    with ControlPlane(gates={}) as server:
        yield server


def test_a_named_release_is_warned_of_what_its_server_lacks(plain_server, save):
    manifest = overlays_in("gated")
    path, server = save(manifest), f"--kubeconfig={plain_server.kubeconfig}"
    named = succeed("validate", "-p", path, f"--kubernetes-version=1.{plain_server.minor_version}")
    lacking = set(rules_named(manifest, podmutator("validate", "-p", path, "--server", server),
                              False))
    assert lacking and sorted(rules_named(manifest, named, True)) == sorted(lacking)
    assert named.stderr in succeed("plan", "-p", path, server).stderr
    assert succeed("validate", "-p", path).stderr == ""
    assert succeed("validate", "-p", path, "--kubernetes-version=1.99").stderr == ""


@pytest.mark.parametrize("spec", [
    {"containers": [container(securityContext={"procMount": "default"})]},
    {"containers": [container(resizePolicy=[{"resourceName": "CPU"}])]},
    {"securityContext": {"supplementalGroupsPolicy": "strict"}},
    {"resources": {"requests": {"cpu": "2"}, "limits": {"cpu": "1"}}},
    {"resourceClaims": [{"name": "A_b"}]},
    {"volumes": [{"name": "v", "emptyDir": {}, "image": {"reference": "a"}}]},
])
def test_a_bad_value_behind_a_gate_fails_only_where_the_gate_is_on(plain_server, save, spec):
    web = pod("web", "shop", **spec)
    command = ("render", "-p", save(TIER), "-f", save(web))
    assert ": warning: " in succeed(*command).stderr
    named = podmutator(*command, f"--kubernetes-version=1.{plain_server.minor_version}")
    assert named.returncode == (0 if stored(plain_server.api, web["spec"]) else 2)


def claim_template(storage):
    return {"metadata": {"name": "data"}, "spec": {
        "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": storage}}}}


def limit_range(namespace, **limit):
    return {"apiVersion": "v1", "kind": "LimitRange",
            "metadata": {"name": "a", "namespace": namespace},
            "spec": {"limits": [{"type": "Container", **limit}]}}


def test_render_takes_what_the_server_takes(api, namespace, save):
    replaced = {"hostname": "A_b", "subdomain": "a.b",
                "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": ""}}]}
    for each in (limit_range(namespace, min={"cpu": "-1"}),
                 workload("StatefulSet", "db", namespace, pod_spec=replaced,
                          volumeClaimTemplates=[claim_template("1Gi")])):
        api.create(each, dry_run=True)
        succeed("render", "-p", save(TIER), "-f", save(each))


def test_a_limit_range_can_give_a_pod_the_limit_that_it_needs(api, namespace, save):
    gpu = {"example.com/gpu": "1"}
    limits = limit_range(namespace, default=gpu)
    web = pod("web", namespace, containers=[container(resources={"requests": gpu})])
    assert podmutator("render", "-p", save(TIER), "-f", save(web)).returncode == 2
    succeed("render", "-p", save(TIER), "-f", save(web), "-f", save(limits))
    api.create(limits)
    api.create(web, dry_run=True)


def test_a_stateful_set_is_refused_only_for_what_stays_in_its_pod(save):
    giving = overlay(onConflict="Overwrite", container={"image": "a"})
    db = workload("StatefulSet", "db", "shop", pod_spec={
        "containers": [{"name": "a"}], "hostname": "A_b", "dnsPolicy": "default"})
    result = podmutator("render", "-p", save(giving), "-f", save(db))
    [problem] = result.stderr.splitlines()
    assert result.returncode == 2 and ": spec.template.spec.dnsPolicy: " in problem


@pytest.mark.parametrize("manifest, status, said", [
    (workload("Deployment", "a", "default", replicas="two"), 2, "spec.replicas: must be a number"),
    (workload("StatefulSet", "a", "default", volumeClaimTemplates=[claim_template("1GB")]), 2,
     'volumeClaimTemplates[0].spec.resources.requests["storage"]: must be a quantity'),
    (limit_range("default", default=[1]), 2, "spec.limits[0].default: must be a mapping"),
    ({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "a"},
      "handler": "a", "scheduling": {"nodeSelector": ["a"]}}, 2,
     "scheduling.nodeSelector: must be a mapping"),
    (workload("Job", "a", "default", template={"spce": {}}), 2,
     'spec.template.spce: warning: unknown field; did you mean "spec"?'),
    (limit_range("default", defualt={"cpu": 1}), 0,
     'spec.limits[0].defualt: warning: unknown field; did you mean "default"?'),
], ids=["replicas", "storage", "default", "node-selector", "spce", "defualt"])
def test_render_finds_mistakes_outside_the_pod(api, save, manifest, status, said):
    result = podmutator("render", "-p", save(TIER), "-f", save(manifest))
    assert result.returncode == status and said in result.stderr
    with pytest.raises(ApiError) as refusal:
        api.create(manifest, dry_run=True, fieldValidation="Strict")
    assert refusal.value.code == 400


def test_a_release_that_we_do_not_know_may_take_more_values(save):
    manifest = overlay(container={"ports": [{"containerPort": 80, "protocol": "QUIC"}]})
    assert said_by_validate(save, manifest)[0] == 1
    status, [(*_, cause)] = said_by_validate(save, manifest, "--kubernetes-version=1.99")
    assert status == 0 and cause.startswith('warning: unsupported value "QUIC"')


def test_with_a_server_a_bad_quantity_still_has_its_place(control_plane, save):
    manifest = overlay(pod={"volumes": [{"name": "v", "emptyDir": {"sizeLimit": "1e3Mi"}}]})
    status, said = said_by_validate(save, manifest, "--server",
                                    f"--kubeconfig={control_plane.kubeconfig}")
    assert status == 1 and [field for _, field, _ in said] == [
        "", "pod.volumes[0].emptyDir.sizeLimit"]


def test_quantities_are_read_as_the_server_reads_them(api, save):
    spellings = ["1e3Mi", "1e3m", "1e3", "1E", "1Ei", "1e", "1K", "1ki", "1 Gi", " 1Gi ", "1.", ".",
                 "+1", "-1", "+", "Ti", "Pi", "m", "e3", "", "0x1", "1_0", "1,5", 1.5, True]
    specs = [pod("a", "b", volumes=[{"name": "v", "emptyDir": {"sizeLimit": each}}])["spec"]
             for each in spellings]
    assert [spellings[number] for number in sorted(refused_by_render(save(TIER), specs))] == [
        each for each, spec in zip(spellings, specs) if stored(api, spec) is None]


def test_render_warns_of_an_unknown_field_and_keeps_it(save):
    path = save(pod("web", "shop", affinity={"nodeAfinity": {}}))
    result = succeed("render", "-p", save(TIER), "-f", path)
    assert yaml.safe_load(result.stdout)["spec"]["affinity"] == {"nodeAfinity": {}}
    assert result.stderr == (f"{path}:11:5: spec.affinity.nodeAfinity: warning: unknown field; "
                             'did you mean "nodeAffinity"?\n')


def test_a_rule_can_mend_a_pod_but_not_a_template(api, namespace, apply_policy, save):
    mending = overlay(onConflict="Overwrite", container={"imagePullPolicy": "Always"})
    spec = {"containers": [container(imagePullPolicy="always")]}
    bare, job = pod("web", namespace, **spec), workload("Job", "web", namespace, pod_spec=spec)
    apply_policy(mending)
    api.create(bare, dry_run=True)
    succeed("render", "-p", save(mending), "-f", save(bare))
    with pytest.raises(ApiError):
        api.create(job, dry_run=True)
    result = podmutator("render", "-p", save(mending), "-f", save(job))
    assert result.returncode == 2 and 'did you mean "Always"?' in result.stderr


RESTART_RULES = [{"action": "Restart", "exitCodes": {"operator": "In", "values": [42]}}]
FROM_FILE = [{"name": "A", "valueFrom": {
    "fileKeyRef": {"volumeName": "env", "path": "a.env", "key": "A", "optional": True}}}]


@pytest.mark.parametrize("gate, given, own", [
    ("ContainerRestartRules", {"restartPolicy": "Never", "restartPolicyRules": RESTART_RULES}, {}),
    ("ContainerRestartRules", {"restartPolicyRules": RESTART_RULES},
     {"containers": [container(restartPolicy="Never")]}),
    ("EnvFiles", {"env": FROM_FILE}, {"volumes": [{"name": "env", "emptyDir": {}}]}),
    ("ContainerStopSignals", {"lifecycle": {"stopSignal": "SIGINT"}}, {"os": {"name": "linux"}}),
    (None, {"securityContext": {"windowsOptions": {"hostProcess": True}}}, {"hostNetwork": True}),
], ids=["restart-rules", "restart-rules-alone", "env-file", "stop-signal", "host-process"])
def test_a_rule_may_presume_what_the_pod_has(cluster, api, namespace, apply_policy, save, gate,
                                             given, own):
    """`render` needs no gate, so it is tried on every release."""
    manifest, web = overlay(container=given), pod("web", namespace, **own)
    result = succeed("render", "-p", save(manifest), "-f", save(web))
    results = [yaml.safe_load(result.stdout)]
    assert "warning" not in result.stderr
    if not gate or cluster.has_gate(gate):
        apply_policy(manifest)
        results.append(api.create(web, dry_run=True))
    for each in results:
        assert given.items() <= each["spec"]["containers"][0].items()


@pytest.mark.parametrize("parts", [
    {"pod": {"hostUsers": {"$cel": "false"}}},
    {"container": {"envFrom": [{"configMapRef": {"$cel": '{"name": "a"}'}}]}},
    {"pod": {"volumes": [{"name": "v", "gcePersistentDisk": {"pdName": {"$cel": '"a"'}}}]}},
    {"pod": {"initContainers": [container("proxy", restartPolicy={"$cel": '"Always"'},
                                          startupProbe={"tcpSocket": {"port": 80}})]}},
    {"pod": {"volumes": [{"name": "v", "persistentVolumeClaim": {"$cel": '{"claimName": "a"}'}}]},
     "container": {"volumeDevices": [{"name": "v", "devicePath": "/dev/a"}]}},
    {"pod": {"topologySpreadConstraints": [{
        "maxSkew": 1, "topologyKey": "a", "whenUnsatisfiable": "DoNotSchedule",
        "labelSelector": {"$cel": "{}"}, "matchLabelKeys": ["a"]}]}},
], ids=["gate", "no-index", "other-name", "sidecar", "device", "label-keys"])
def test_the_server_is_not_heard_on_what_only_a_hole_causes(control_plane, save, parts):
    succeed("validate", "-p", save(overlay(**parts)), "--server",
            f"--kubeconfig={control_plane.kubeconfig}")


@pytest.mark.parametrize("given", [
    {"env": [{"name": {"$cel": '"A"'}, "valueFrom": FROM_FILE[0]["valueFrom"]}]},
    {"env": [{"name": {"$cel": '"A"'}, "valueFrom": {}}]},
], ids=["gate", "relation"])
def test_a_constant_beside_a_hole_is_judged(plain_server, save, given):
    result = podmutator("validate", "-p", save(overlay(container=given)), "--server",
                        f"--kubeconfig={plain_server.kubeconfig}")
    assert result.returncode == 1 and "container.env[0].valueFrom" in result.stderr
