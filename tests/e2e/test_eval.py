"""podmutator eval. What expressions mean is in tests/unit/cel/."""

import json

import pytest
import yaml

from support import container, deployment, namespace_object, node, pod, podmutator
from support.commands import CLAIMED, TIER, succeed

MANIFESTS = yaml.safe_dump_all([
    node("a", {"zone": "north"}), node("b", {"zone": "south"}),
    namespace_object("shop", {"team": "retail"}),
    deployment("web", None, pod_spec={"volumes": CLAIMED, "containers": [
        container(resources={"limits": {"memory": "1Gi"}}), container("second")]}),
    pod("later", "other")])


def test_a_value_is_one_line_of_json():
    result = succeed("eval", '{"b": [1.5, null, "é\\n"], // a comment\n"a": quantity("1Gi")}')
    assert (result.stdout, result.stderr) == ('{"a":"1Gi","b":[1.5,null,"é\\n"]}\n', "")
    assert succeed("eval", "--", "-1 + 3").stdout == "2\n"


def test_the_variables_come_from_the_first_pod_or_workload(tmp_path):
    expected = {
        "object.metadata.namespace": "shop", "object.spec.dnsPolicy": "ClusterFirst",
        "object.spec.?hostname": None, "namespaceObject.metadata.labels.team": "retail",
        "workload.kind + workload.name": "Deploymentweb", "volume.name": "data",
        "container.resources.requests.memory": "1Gi", "node.labels.zone": "south",
        "request.userInfo.username": "system:serviceaccount:kube-system:replicaset-controller"}
    (tmp_path / "all.yaml").write_text(MANIFESTS)
    for source in ("-", tmp_path / "all.yaml", tmp_path):
        result = succeed("eval", f"[{', '.join(expected)}]", "-f", source, "-n", "shop",
                         "--node", "b", input=MANIFESTS)
        assert json.loads(result.stdout) == list(expected.values())


def test_a_bare_pod_is_its_own_workload(save):
    expression = "[object.metadata.namespace, workload.kind, request.userInfo.username]"
    for own, flags, used in ((None, [], "default"), ("own", ["-n", "shop"], "own")):
        result = succeed("eval", expression, "-f", save(pod("web", own)), *flags)
        assert json.loads(result.stdout) == [used, "Pod", "USER"]


@pytest.mark.parametrize("expression, message, line, caret", [
    ("object.spec.hostnam", 'column 13: no field "hostnam" in PodSpec; did you mean "hostname"?',
     "object.spec.hostnam", 13),
    ('"é" +\n\tint(container.name)', "line 1, column 5: there is no string + int", '"é" +', 5),
    ('1 +\n\tint(container.name)', 'line 2, column 2: "app" can\'t be read as an int',
     " int(container.name)", 2),
])
def test_an_error_is_shown_in_its_line(expression, message, line, caret):
    result = podmutator("eval", expression, "-f", "-", input=MANIFESTS)
    said, *shown = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert said.startswith(f"podmutator: {message}")
    assert shown == ["  " + line, "  " + "^".rjust(caret)]


@pytest.mark.parametrize("arguments, given, status, message", [
    ("1/0", None, 1, "column 2: division by zero"),
    ("lists.range(100000000)", None, 1, "the expression takes more work than it may"),
    ("object.spec", None, 1, "object needs a pod or a workload; give one with -f"),
    ("node.name -f -", pod("a", "b"), 1, "node needs --node"),
    ("volume -f -", pod("a", "b", automountServiceAccountToken=False), 1, "the pod has no volume"),
    ("", None, 2, "eval needs an EXPRESSION"),
    ("1 + 1", None, 2, "unexpected argument '+'"),
    ("1 -f absent.yaml", None, 2, "absent.yaml: No such file"),
    ("1 -f -", TIER, 2, "-f gave no pod or workload"),
    ("1 -f -", pod("a", "b", hostPID="yes"), 2, "spec.hostPID: must be a boolean"),
    ("node.name -f - --node a", pod("a", "b"), 2, "no Node named a"),
])
def test_exit_statuses(arguments, given, status, message):
    result = podmutator("eval", *arguments.split(), input=json.dumps(given))
    assert (result.returncode, result.stdout) == (status, "") and message in result.stderr
