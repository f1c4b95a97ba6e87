"""What the chart renders. test_helm_releases.py installs it."""

import copy
import json
import shutil

import pytest
import yaml

from support import OPERATOR_NAMESPACE, manifests
from support.helm import CHART, HELM_PROGRAMS, Helm, switches
from support.installation import COMPONENTS, CRD, VERSION

HELMS_LABELS = ("app.kubernetes.io/instance", "app.kubernetes.io/managed-by",
                "app.kubernetes.io/version", "helm.sh/chart")
DIGEST = "sha256:" + "0123456789abcdef" * 4
SELECTOR = {"app.kubernetes.io/name": "podmutator"}
# Each has the name of a field of the pod's spec.
POD_FIELDS = {
    "imagePullSecrets": [{"name": "registry"}], "priorityClassName": "system-cluster-critical",
    "dnsPolicy": "Default", "nodeSelector": {"kubernetes.io/os": "linux", "pool": "1"},
    "tolerations": [{"key": "dedicated", "operator": "Exists", "effect": "NoExecute",
                     "tolerationSeconds": 86400000}],
    "affinity": {
        "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
            {"matchExpressions": [{"key": "pool", "operator": "In", "values": ["a"]}]}]}},
        "podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [
            {"weight": 1, "podAffinityTerm": {"topologyKey": "rack",
                                              "labelSelector": {"matchLabels": SELECTOR}}}]}},
    "topologySpreadConstraints": [
        {"topologyKey": "rack", "maxSkew": 2, "whenUnsatisfiable": "DoNotSchedule"}]}


@pytest.fixture
def helm(request, tmp_path):
    return Helm(getattr(request, "param", "helm4"), tmp_path)


with_each_helm = pytest.mark.parametrize("helm", HELM_PROGRAMS, indirect=True)


def comparable(objects):
    """By kind and name, without the labels that say that Helm made them."""
    result = {}
    for each in copy.deepcopy(objects):
        metadata = each["metadata"]
        metadata["labels"] = {key: value for key, value in metadata.get("labels", {}).items()
                              if key not in HELMS_LABELS}
        # kustomize takes these for namespaced kinds, and the API server drops the field.
        if each["kind"].startswith("ValidatingAdmissionPolicy"):
            metadata.pop("namespace", None)
        result[each["kind"], metadata["name"]] = each
    assert len(result) == len(objects)
    return result


def only(objects, kind):
    [found] = [each for each in objects if each["kind"] == kind]
    return found


def pod_spec(objects):
    return only(objects, "Deployment")["spec"]["template"]["spec"]


def operator_container(objects):
    [container] = pod_spec(objects)["containers"]
    return container


@pytest.mark.parametrize("helm, components", [
    *((program, components) for program in HELM_PROGRAMS for components in ((), COMPONENTS)),
    *(("helm4", (name,)) for name in COMPONENTS)], indirect=["helm"], ids=str)
def test_it_gives_the_same_objects_as_kustomize(helm, components):
    rendered = helm.render(f"--namespace={OPERATOR_NAMESPACE}", **switches(*components))
    assert comparable(rendered) == comparable(manifests(*components, base="base"))


@with_each_helm
@pytest.mark.parametrize("namespace", ["2024", "podmutator-system-2"])
def test_it_does_so_in_another_namespace(helm, namespace):
    rendered = helm.render(f"--namespace={namespace}", **switches(*COMPONENTS))
    platform = json.dumps(manifests(*COMPONENTS, base="base", namespace="platform"))
    assert comparable(rendered) == comparable(json.loads(platform.replace("platform", namespace)))


@with_each_helm
def test_a_copy_of_its_folder_is_packaged_without_a_warning(helm, tmp_path):
    chart = shutil.copytree(CHART, tmp_path / "copy", symlinks=True)
    assert not helm("lint", "--strict", chart).stderr
    assert not helm("package", chart, "--version=1.2.3+a", "--app-version=1.2.3+a",
                    f"--destination={tmp_path}").stderr
    rendered = helm.render(chart=tmp_path / "podmutator-1.2.3+a.tgz", **switches(*COMPONENTS))
    assert comparable(rendered).keys() == comparable(manifests(*COMPONENTS, base="base")).keys()
    assert operator_container(rendered)["image"] == "podmutator:1.2.3_a"
    assert only(rendered, "Service")["metadata"]["labels"]["helm.sh/chart"] == "podmutator-1.2.3_a"


@with_each_helm
def test_it_can_be_a_dependency(helm, tmp_path):
    shutil.copytree(CHART, tmp_path / "parent/charts/podmutator")
    (tmp_path / "parent/Chart.yaml").write_text(json.dumps({
        "apiVersion": "v2", "name": "parent", "version": "1.0.0", "dependencies": [
            {"name": "podmutator", "version": VERSION, "condition": "podmutator.enabled"}]}))
    rendered = helm.render(f"--namespace={OPERATOR_NAMESPACE}", chart=tmp_path / "parent",
                           **{"global": {"team": "a"}, "podmutator": {"enabled": True}})
    assert comparable(rendered) == comparable(manifests(base="base"))


def test_it_has_the_version_of_the_sources():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    assert (chart["version"], chart["appVersion"]) == (VERSION, VERSION)


@pytest.mark.parametrize("image, reference", [
    ({"repository": "registry.example.com:5000/a/b"}, f"registry.example.com:5000/a/b:{VERSION}"),
    ({"tag": "1.10"}, "podmutator:1.10"),
    ({"digest": DIGEST}, f"podmutator:{VERSION}@{DIGEST}")])
def test_the_image_is_put_together(helm, image, reference):
    assert operator_container(helm.render(image=image))["image"] == reference


def test_values_reach_the_deployment(helm):
    # It takes the place of one of cert-manager's three.
    variable = {"name": "PODMUTATOR_TLS_CA_FILE", "value": "/a/ca.crt"}
    volume, mount = {"name": "a", "configMap": {"name": "a"}}, {"name": "a", "mountPath": "/a"}
    rendered = helm.render(
        **POD_FIELDS, **switches("cert-manager"), replicas=3, strategy={"type": "Recreate"},
        image={"pullPolicy": "Never"}, resources={"limits": {"cpu": 2, "memory": None}},
        extraArgs=["--exclude-namespaces=a,b-*", "--kube-api-qps", "5"], extraEnv=[variable],
        extraVolumes=[volume], extraVolumeMounts=[mount], podSecurityContext={"runAsUser": 1000000},
        securityContext={"readOnlyRootFilesystem": False}, podDisruptionBudget={"enabled": False})
    spec, container = pod_spec(rendered), operator_container(rendered)
    deployment = only(rendered, "Deployment")["spec"]
    assert (deployment["replicas"], deployment["strategy"]) == (3, {"type": "Recreate"})
    assert {field: spec[field] for field in POD_FIELDS} == POD_FIELDS
    assert container["imagePullPolicy"] == "Never"
    assert container["resources"] == {"requests": {"cpu": "20m", "memory": "32Mi"},
                                      "limits": {"cpu": 2}}
    assert container["args"] == ["run", "--exclude-namespaces=a,b-*", "--kube-api-qps", "5"]
    assert (container["env"][2:], container["volumeMounts"][1:], spec["volumes"][1:]) == (
        [variable], [mount], [volume])
    assert spec["securityContext"].items() >= {"runAsUser": 1000000, "runAsNonRoot": True}.items()
    assert container["securityContext"]["readOnlyRootFilesystem"] is False
    assert "PodDisruptionBudget" not in {each["kind"] for each in rendered}


@with_each_helm
def test_a_null_removes_a_default(helm):
    defaults = yaml.safe_load((CHART / "values.yaml").read_text())
    optional = defaults.keys() - json.loads((CHART / "values.schema.json").read_text())["required"]
    rendered = helm.render(**dict.fromkeys(optional))
    assert pod_spec(rendered).keys() == {"serviceAccountName", "enableServiceLinks", "containers"}


def test_labels_and_annotations_go_where_they_belong(helm):
    common = {"team": "true", "empty": ""}
    rendered = helm.render(**{
        **switches(*COMPONENTS), "prometheus": {"enabled": True, "labels": {"release": "a"}},
        "commonLabels": common, "commonAnnotations": {"note": "{{ a }}\n---\n"},
        "podLabels": {"pod": "1"}, "podAnnotations": {"pod": "2"}})
    for each in rendered:
        labels = each["metadata"]["labels"]
        assert labels.items() >= common.items() and "pod" not in labels
        assert ("release" in labels) == each["apiVersion"].startswith("monitoring.")
        assert each["metadata"]["annotations"] == {"note": "{{ a }}\n---\n"}
    deployment = only(rendered, "Deployment")["spec"]
    assert deployment["selector"] == {"matchLabels": SELECTOR}
    assert deployment["template"]["metadata"] == {
        "labels": {**SELECTOR, **common, "pod": "1"},
        "annotations": {"note": "{{ a }}\n---\n", "pod": "2"}}


def test_the_host_network_takes_other_ports_and_a_rollout_without_an_extra_pod(helm):
    rendered = helm.render(hostNetwork=True, ports={"webhook": 10260, "metrics": 10261},
                           strategy={"type": "RollingUpdate"}, **switches("network-policy"))
    spec, container = pod_spec(rendered), operator_container(rendered)
    assert (spec["hostNetwork"], spec["dnsPolicy"]) == (True, "ClusterFirstWithHostNet")
    assert only(rendered, "Deployment")["spec"]["strategy"] == {
        "type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}
    assert [each["containerPort"] for each in container["ports"]] == [10260, 10261]
    assert {each["name"]: each["value"] for each in container["env"]} == {
        "PODMUTATOR_WEBHOOK_LISTEN": ":10260", "PODMUTATOR_METRICS_LISTEN": ":10261"}
    assert [rule["ports"] for rule in only(rendered, "NetworkPolicy")["spec"]["ingress"]] == [
        [{"port": 10260}], [{"port": 10261}]]


def test_the_crds_can_be_left_out_or_kept(helm):
    assert CRD not in {each["kind"] for each in helm.render(crds={"enabled": False})}
    assert [each["kind"] for each in helm.render(crds={"keep": True})
            if each["metadata"].get("annotations") == {"helm.sh/resource-policy": "keep"}] == [
        CRD, CRD]


@with_each_helm
def test_the_schema_names_each_wrong_value(helm):
    wrong = {
        "replicaCount": 1, "image.tga": 1, "tenants.enable": "true", "resources.limts": 1,
        "resources.limits.memroy": "1Gi", "tolerations[0].efect": "NoSchedule",
        "affinity.nodeAfinity": 1, "securityContext.readOnlyRootFileSystem": "true",
        "replicas": "two", "hostNetwork": "yes", "extraArgs": "-v", "image.digest": "abc",
        "image.repository": "podmutator:1", "image.pullPolicy": "always", "ports.webhook": 443,
        "podLabels": "a"}
    result = helm("template", CHART, *(f"--set={key}={value}" for key, value in wrong.items()),
                  check=False)
    assert result.returncode != 0
    assert [key for key in wrong if key.rpartition(".")[2] not in result.stderr] == []


@pytest.mark.parametrize("setting, named", [
    (r"commonLabels.app\.kubernetes\.io/name=a", "commonLabels"),
    ("ports.webhook=8080", "must differ"),
    ("extraArgs={--webhook-listen=:1234}", "set ports.webhook"),
    ("extraArgs={--metrics-listen,off}", "set ports.metrics"),
    ("extraEnv[0].name=PODMUTATOR_NAMESPACE,extraEnv[0].value=a", "the release's namespace")])
def test_values_that_contradict_each_other_are_refused(helm, setting, named):
    result = helm("template", CHART, f"--set={setting}", check=False)
    assert result.returncode != 0 and named in result.stderr


def test_flags_that_agree_with_the_values_are_allowed(helm):
    flags = ["--webhook-listen=0.0.0.0:9443", "--namespace", "platform",
             "--namespace=$(POD_NAMESPACE)", "--metrics-listen=$(POD_IP):$(PORT)"]
    rendered = helm.render("--namespace=platform", extraArgs=flags)
    assert operator_container(rendered)["args"] == ["run", *flags]
