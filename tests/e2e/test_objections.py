"""What validate and render say against a pod without a server, beside what the server says."""

import copy
import json
import re

import pytest
import yaml

from support import ROOT, ApiError, container, pod, podmutator, policy, workload
from support.commands import TIER, succeed

ABSENT = object()
WRONG = {str: ["../Not Valid=", ""], int: [-1, 0, 70000], dict: [], list: [[]]}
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


def valid_spec(cluster):
    """Without what this server lacks, which it would drop unseen or refuse."""
    spec = yaml.safe_load((ROOT / "tests/e2e/valid_pod.yaml").read_text())
    app = spec["containers"][0]
    if not cluster.has_gate("ContainerRestartRules"):
        del app["restartPolicy"], app["restartPolicyRules"]
    if not cluster.has_gate("ProcMountType"):
        del app["securityContext"]["procMount"]
    if not cluster.has_gate("EnvFiles"):
        app["env"].pop()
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


def test_what_is_refused_offline_is_refused_by_the_server(cluster, api, save):
    spec = valid_spec(cluster)
    cases = list(mistakes(spec))
    specs = [with_mistake(spec, *case) for case in cases]
    refused = sorted(refused_by_render(save(TIER), specs))
    assert len(refused) > len(cases) / 2
    assert [cases[number] for number in refused if stored(api, specs[number])] == []


def overlay(**parts):
    return policy("a", overlays=[{"name": "a", **parts}])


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
    ({"pod": {"turbo": True}}, "pod.turbo", "only a newer API server may know it"),
    ({"container": {"image": "a"}}, "container.image", "use Overwrite"),
    ({"container": {"tty": False}}, "container.tty", "the same as no value"),
    ({"onConflict": "Overwrite", "pod": {"hostname": "a", "tolerations": []}}, "pod.tolerations",
     "an overlay removes nothing"),
    ({"pod": {"volumes": [{"name": "v", "emptyDir": {"sizeLimit": "Gi"}}]}},
     "pod.volumes[0].emptyDir.sizeLimit", "reads it as 0"),
    ({}, "", "gives a pod nothing"),
    ({"container": {"tty": True}, "containerSelector": {"names": ["a*b"], "excludeNames": ["a*"]}},
     "containerSelector", "rules out every container"),
])
def test_a_warning_leaves_a_policy_valid(save, parts, field, cause):
    status, [said] = said_by_validate(save, overlay(**parts))
    assert (status, said[1]) == (0, field) and said[2].startswith("warning: ") and cause in said[2]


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
