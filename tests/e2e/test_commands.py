"""validate, every command's exit statuses, and the ways in which the commands are called."""

import json
import re
import subprocess

import pytest
import yaml

from support import ROOT, find_program, pod, podmutator, policy
from support.commands import CACHE, TIER, succeed
from support.operators import binary


def test_validate_reports_every_problem_of_every_file_in_order(tmp_path):
    (tmp_path / "a.yaml").write_text("""apiVersion: podmutator.dev/v1alpha1
kind: PodMutationPolicy
metadata: {name: a}
spec:
  lables: []
  labels:
  - key: tier
    value: true
  match:
    podSelector:
      matchLabels: {a.b/c: "not valid"}
""")
    (tmp_path / "b.json").write_text(json.dumps(policy("b", mode="audit"), indent=2))
    (tmp_path / "c.yaml").write_text(yaml.safe_dump_all([TIER, pod("web", "shop")]))
    result = podmutator("validate", "-p", ".", cwd=tmp_path)
    lines = result.stderr.splitlines()
    assert [line.split(": ")[:2] for line in lines] == [
        ["./a.yaml:5:3", "spec.lables"], ["./a.yaml:8:5", "spec.labels[0].value"],
        ["./a.yaml:11:21", 'spec.match.podSelector.matchLabels["a.b/c"]'],
        ["./b.json:9:5", "spec.mode"]]
    assert 'did you mean "labels"' in lines[0]
    assert (result.returncode, result.stdout) == (1, "2 of 3 policies are invalid\n")


def test_validate_server_adds_the_servers_verdict(control_plane, reader, save):
    volume = {"name": "cache", "hostPath": {"path": "/cache", "kind": "Folder"}}
    bad = save(policy("cache", volumeInjections=[{**CACHE, "volumes": [volume]}]))
    administrator = f"--kubeconfig={control_plane.kubeconfig}"
    succeed("validate", "-p", bad)
    succeed("validate", "--server", administrator, "-p", ROOT / "examples")
    result = podmutator("validate", "--server", administrator, "-p", bad)
    assert result.returncode == 1
    assert re.match(rf"{bad}:\d+:\d+: spec.volumeInjections\[0\].*unknown field", result.stderr)
    result = podmutator("validate", "--server", reader, "-p", bad)
    assert result.returncode == 2 and "forbidden" in result.stderr


@pytest.mark.parametrize("arguments, status, message", [
    ("validate", 2, "needs -p POLICIES"),
    ("validate -p absent.yaml", 2, "absent.yaml: No such file"),
    ("validate -p pod.yaml", 2, "pod.yaml: no PodMutationPolicy found"),
    ("validate -p absent.yaml -p bad.yaml", 2, "bad.yaml:"),
    ("validate -p good.yaml -p good.yaml", 0, "warning: replaces the policy of the same name"),
    ("validate good.yaml", 2, "usage: podmutator validate -p POLICIES"),
    ("validate --polices=good.yaml", 2, "unknown flag --polices; did you mean --policies?"),
    ("validate --policies=", 2, "--policies: the path is empty"),
    ("validate -p https://127.0.0.1/a.yaml", 2, "a URL isn't fetched"),
    ("render -p good.yaml", 2, "needs -p POLICIES and -f MANIFESTS"),
    ("render -p - -f -", 2, "only one of -p and -f"),
    ("render -p good.yaml -f -", 2, "-f gave no manifests"),
    ("render -p bad.yaml -f pod.yaml", 1, "spec.mode"),
    ("render -p good.yaml -f pod.yaml -o xml", 2, "not one of: yaml, json, diff, patch"),
    ("render -p good.yaml -f pod.yaml --node a", 2, "no Node named a"),
    ("render -p good.yaml -f pod.yaml --kubernetes-version 34", 2, "such as 1.34 or v1.34.3"),
    ("validate -p good.yaml --kubernetes-version 1.34x", 2, "'1.34x' is not a version"),
    ("validate -p good.yaml --kubernetes-version v1.29.1", 2, "v1.29.1 is older than 1.30"),
    ("plan", 2, "needs -p POLICIES"),
    ("plan -p bad.yaml", 1, "spec.mode"),
    ("plan -p good.yaml --kubeconfig absent", 2, "absent: No such file"),
    ("explain", 2, "needs a POD"),
    ("explain web", 2, "found no kubeconfig"),
    ("explain shop/web", 2, "'shop' is no kind of pod or workload"),
    ("explain statefulset.apps.kruise.io/db", 2, "is no kind of pod or workload"),
    ("explain deploy/", 2, "give a pod's NAME, or KIND/NAME"),
    ("status", 2, "found no kubeconfig"),
    ("status a b", 2, "usage: podmutator status [POLICY]"),
])
def test_exit_statuses(tmp_path, arguments, status, message):
    for name, manifest in dict(good=TIER, bad=policy("a", mode="x"), pod=pod("a", "b")).items():
        (tmp_path / f"{name}.yaml").write_text(yaml.safe_dump(manifest))
    result = podmutator(*arguments.split(), cwd=tmp_path)
    assert result.returncode == status and message in result.stderr
    assert not status or not result.stdout


def test_the_commands_work_as_a_kubectl_plugin(tmp_path):
    (tmp_path / "kubectl-podmutator").symlink_to(binary())

    def plugin(*arguments):
        return subprocess.run([find_program("kubectl"), "podmutator", *arguments], text=True,
                              capture_output=True, env={"PATH": tmp_path, "HOME": tmp_path})
    assert "Usage: kubectl podmutator render" in plugin("render", "--help").stdout
    assert plugin("validate", "-p", ROOT / "examples").returncode == 0
    assert plugin("validate").returncode == 2
