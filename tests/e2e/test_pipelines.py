"""render --keep-workloads as a step of a pipeline. Helm and kustomize run docs/pipelines.md."""

import json
import os
import re
import subprocess

import jsonpatch
import pytest
import yaml

from support import ROOT, deployment, pod, podmutator, policy
from support.commands import TIER, succeed
from support.operators import binary
from support.tools import optional_program

PAGE = (ROOT / "docs/pipelines.md").read_text()
TIME_ZONE = [{"name": "TZ", "value": "UTC"}]
# Readers of YAML differ on most of these.
SETTINGS = """\
# Source: settings.yaml
apiVersion: example.com/v1
kind: Widget
metadata: {name: settings}   # a comment
spec:
  numbers: [123456789012345678901234567890, 1.0, 010, 1e3, 0x10]
  words: [on, "on", 2020-01-01, "1", ~, &a é, *a]
  script: |+
    one
     two

"""
STRINGS = ["yes", "010", "1e3", "12:30", "2020-01-01", "null", "", " a", "a\n b\n\n", "\tx\n", "é"]


def keep(policies, text, *flags):
    return succeed("render", "--keep-workloads", "-p", policies, *flags, input=text)


def labelled(workload):
    result = json.loads(json.dumps(workload))
    result["spec"]["template"]["metadata"]["labels"]["tier"] = "web"
    return result


def test_other_documents_pass_through_as_written(save):
    web = deployment("web", None, annotations={f"a{n}": each for n, each in enumerate(STRINGS)},
                     pod_spec={"terminationGracePeriodSeconds": 2 ** 63 - 1})
    unmatched = yaml.safe_dump(pod("dns", "kube-system"), default_flow_style=True)
    text = f"{SETTINGS}---\n# nothing\n---\n# Source: web.yaml\n{json.dumps(web)}\n---\n{unmatched}"
    result = keep(save(TIER), text)
    _, first, second, third = re.split(r"^---\n", result.stdout, flags=re.M)
    assert (first, third) == (SETTINGS, unmatched)
    assert second.startswith("# Source: web.yaml\n") and yaml.safe_load(second) == labelled(web)
    assert "Warning: Pod kube-system/dns: the operator leaves this namespace" in result.stderr
    assert keep(save(TIER), result.stdout).stdout == result.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_gives_the_same_bytes(save, tmp_path, encoding):
    text = f"{SETTINGS}---\n# Source: web.yaml\n{yaml.safe_dump(deployment('web', None))}"
    (tmp_path / "saved").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    output = subprocess.check_output(
        [binary(), "render", "--keep-workloads", "-p", save(TIER), "-f", tmp_path / "saved"])
    assert output == keep(save(TIER), text).stdout.encode()


def test_white_space_above_a_document_leaves_it_readable(save):
    heading = "\t\n \t# a\tb\n#\x01\n"
    web = deployment("web", "shop")
    output = keep(save(TIER), f"{heading}{SETTINGS}---\n{heading}{yaml.safe_dump(web)}").stdout
    assert list(yaml.safe_load_all(output)) == [yaml.safe_load(SETTINGS), labelled(web)]
    assert output.count("\n# a\tb\n") == 2


def test_a_list_stays_one_in_each_form_of_output(save):
    web, other = deployment("web", "shop"), {"apiVersion": "v1", "kind": "Secret", "metadata": {}}

    def nested(workload):
        inner = {"apiVersion": "v1", "kind": "List", "items": [workload]}
        return {**inner, "metadata": {"resourceVersion": ""}, "items": [other, inner]}
    text = json.dumps(nested(web))
    assert yaml.safe_load(keep(save(TIER), text).stdout) == nested(labelled(web))
    assert json.loads(keep(save(TIER), text, "-o", "json").stdout) == nested(labelled(web))
    assert json.loads(keep(save(TIER), text + text, "-o", "json").stdout)["items"] == [
        other, labelled(web)] * 2
    patch = json.loads(keep(save(TIER), text, "-o", "patch").stdout)
    assert len(patch) == 1 and jsonpatch.apply_patch(web, patch) == labelled(web)
    diff = keep(save(TIER), text, "-o", "diff").stdout.splitlines()[2:]
    assert [line for line in diff if line[0] in "+-"] == ["+        tier: web"]
    assert "labels[tier]" in keep(save(TIER), text, "-o", "explain").stdout


def test_no_input_is_no_error(save):
    assert list(yaml.safe_load_all(keep(save(TIER), "").stdout)) == []
    assert json.loads(keep(save(TIER), "---\n", "-o", "json").stdout)["items"] == []


def resource_list(config, *items):
    return yaml.safe_dump({"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList",
                           "items": list(items), "functionConfig": config}, sort_keys=False)


def test_a_resource_list_brings_its_policy_or_takes_those_of_the_flag(save):
    web, settings = deployment("web", "shop"), {"apiVersion": "v1", "kind": "ConfigMap"}
    for config, flags in ((TIER, []), (settings, ["-p", save(TIER)]), (None, ["-p", save(TIER)])):
        result = succeed("render", "--keep-workloads", *flags, input=resource_list(config, web))
        assert yaml.safe_load(result.stdout) == yaml.safe_load(resource_list(config, labelled(web)))


def test_after_an_error_nothing_is_printed(save):
    good, tier = yaml.safe_dump(deployment("web", "shop")), ["-p", save(TIER)]
    for flags, text, status, cause in (
            (tier, good + "---\na: [", 2, "<stdin>:"),
            (tier, good + "---\n" + good.replace("containers", "x"), 2, "a pod needs a container"),
            ([], good, 2, "needs -p POLICIES"),
            ([], resource_list({"apiVersion": "v1", "kind": "ConfigMap"}), 2, "needs -p POLICIES"),
            ([], resource_list(policy("a", lables=[])), 1, "<stdin>:11:5: spec.lables: unknown"),
            ([], resource_list(TIER) + "---\n" + good, 2, "must be the only document"),
            (["-p", "-"], good, 2, "only one of -p and -f can read standard input"),
            ([*tier, "--node=a"], good, 2, "--node can't go with --keep-workloads")):
        result = podmutator("render", "--keep-workloads", *flags, input=text)
        assert (result.returncode, result.stdout) == (status, ""), result.stderr
        assert cause in result.stderr


class Project:
    """A user's folder, with the files that the page shows."""

    def __init__(self, folder):
        self.folder = folder
        self.install("podmutator", binary())
        for text, name in re.findall(r"^```yaml\n(# (\S+\.yaml)\n.*?)^```", PAGE, re.M | re.S):
            self.write(name, text)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def install(self, name, program):
        (self.folder / "bin").mkdir(exist_ok=True)
        (self.folder / "bin" / name).symlink_to(os.path.abspath(program))

    def run(self, script):
        return subprocess.run(["bash", "-ec", script], cwd=self.folder, text=True,
                              capture_output=True, stdin=subprocess.DEVNULL,
                              env={"HOME": self.folder, "PATH": f"{self.folder}/bin:{os.defpath}"})

    def render(self, script):
        """The objects that it prints, by name."""
        result = self.run(script)
        assert result.returncode == 0, result.stderr
        return {each["metadata"]["name"]: each for each in yaml.safe_load_all(result.stdout)
                if each and "metadata" in each}


def commands_with(words):
    blocks = re.findall(r"^```sh\n(.*?)^```", PAGE, re.M | re.S)
    [block] = [each for each in blocks if words in each]
    return block


def variables_of(manifest):
    return manifest["spec"].get("template", manifest)["spec"]["containers"][0].get("env")


@pytest.mark.parametrize("helm, words", [("helm3", "args=render"), ("helm4", "plugin install")])
def test_helm(tmp_path, helm, words):
    project = Project(tmp_path)
    project.install("helm", optional_program(helm))
    project.write("policies/time-zone.yaml", (tmp_path / "time-zone.yaml").read_text())
    project.write("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
    installation, start, rest = commands_with(words).partition("helm template")
    template = start + rest
    assert project.run(installation).returncode == 0
    assert project.render(template) == {}

    project.write("chart/templates/settings.yaml", SETTINGS)
    project.write("chart/templates/web.yaml", yaml.safe_dump_all([
        deployment("web", None), pod("hook", None, annotations={"helm.sh/hook": "test"})]))
    expected = project.render("helm template web ./chart --namespace shop")
    expected["web"]["spec"]["template"]["spec"]["containers"][0]["env"] = TIME_ZONE
    if helm == "helm4":
        expected["hook"]["spec"]["containers"][0]["env"] = TIME_ZONE
    assert project.render(template) == expected
    only_web = project.render(template.strip() + " --show-only templates/web.yaml")
    assert only_web["web"] == expected["web"] and "settings" not in only_web

    project.write("policies/typo.yaml", yaml.safe_dump(policy("typo", lables=[])))
    failure = project.run(template)
    assert failure.returncode and not failure.stdout
    assert ("spec.lables: unknown field" in failure.stderr) == (helm == "helm3")


@pytest.fixture
def kustomized(tmp_path):
    project = Project(tmp_path)
    strings = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "strings"},
               "data": {"on": "x", "y": "n", **{f"a{n}": each for n, each in enumerate(STRINGS)}}}
    project.write("app.yaml", json.dumps(
        {"apiVersion": "v1", "kind": "List", "items": [deployment("web", None), strings]}))
    project.write("settings.yaml", SETTINGS)
    project.write("kustomization.yaml", yaml.safe_dump({
        "namespace": "shop", "resources": ["app.yaml", "settings.yaml"],
        "configMapGenerator": [{"name": "generated", "literals": ["a=1"]}],
        "transformers": ["time-zone.yaml"]}))
    return project


def test_kustomize(kustomized):
    kustomized.install("kustomize", optional_program("kustomize"))
    expected = kustomized.render("kustomize build --enable-alpha-plugins .")
    assert len(expected) == 4 and not variables_of(expected["web"])
    expected["web"]["spec"]["template"]["spec"]["containers"][0]["env"] = TIME_ZONE
    assert kustomized.render(commands_with("kustomize build")) == expected

    function = (kustomized.folder / "time-zone.yaml").read_text()
    [more] = re.findall(r"add `(.*?)` to `args`", PAGE)
    kustomized.write("time-zone.yaml", function.replace("workloads]", f"workloads, {more}]"))
    kustomized.write("policies/tier.yaml", yaml.safe_dump(TIER))
    assert kustomized.render(commands_with("kustomize build"))["web"] == labelled(expected["web"])

    kustomized.write("time-zone.yaml", function.replace("overlays", "overlay"))
    failure = kustomized.run(commands_with("kustomize build"))
    assert failure.returncode and "spec.overlay: unknown field" in failure.stderr


def test_kubectl_kustomize(kustomized):
    kustomized.install("kubectl", f"{os.environ['KUBEBUILDER_ASSETS']}/kubectl")
    function = yaml.safe_load((kustomized.folder / "time-zone.yaml").read_text())
    del function["metadata"]["annotations"]
    kustomized.write("time-zone.yaml", yaml.safe_dump(function))
    result = kustomized.render(commands_with("kubectl kustomize"))
    assert variables_of(result["web"]) == TIME_ZONE
    assert [name for name in result if re.fullmatch(r"generated-\w{10}", name)]
    assert [name for name, each in result.items() if "annotations" in each["metadata"]] == []


def test_the_schemas_are_where_the_page_says():
    [for_editors] = re.findall(r"\$schema=\.\./(\S+)", PAGE)
    [template] = re.findall(r"-schema-location '(.*?)'", PAGE)
    assert (ROOT / for_editors).is_file()
    assert for_editors == template.replace("{{.ResourceKind}}", "podmutationpolicy").replace(
        "{{.ResourceAPIVersion}}", "v1alpha1")
