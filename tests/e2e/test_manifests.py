"""The shipped manifests, as the API server judges them."""

import copy
import json

import pytest

from support import OPERATOR_NAMESPACE, OPERATOR_USER, ROOT, manifests, wait_for
from support.installation import COMPONENTS, CRD, POLICY_CRD, TENANT_CRD, VERSION
from support.policies import CLUSTER_KIND, TENANT_KIND

CUSTOM_GROUPS = ("cert-manager.io/", "monitoring.coreos.com/")


@pytest.mark.parametrize("components", [(), COMPONENTS], ids=["default", "components"])
def test_the_server_accepts_every_built_in_kind(api, components):
    for manifest in manifests(*components):
        if not manifest["apiVersion"].startswith(CUSTOM_GROUPS):
            assert not api.apply(manifest, dry_run=True, fieldValidation="Strict").warnings


@pytest.mark.parametrize("components", [(), COMPONENTS], ids=["default", "components"])
def test_the_pods_meet_the_restricted_level(api, components):
    level = api.get("Namespace", OPERATOR_NAMESPACE).labels["pod-security.kubernetes.io/enforce"]
    assert level == "restricted"
    [deployment] = [each for each in manifests(*components) if each["kind"] == "Deployment"]
    api.create({"apiVersion": "v1", "kind": "Pod", "spec": deployment["spec"]["template"]["spec"],
                "metadata": {"name": "probe", "namespace": OPERATOR_NAMESPACE}}, dry_run=True)


def test_the_image_has_the_version_of_the_sources():
    [deployment] = [each for each in manifests() if each["kind"] == "Deployment"]
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    assert container["image"] == f"podmutator:{VERSION}"


def test_the_component_tenants_leaves_other_settings_alone():
    [deployment] = [each for each in manifests(*COMPONENTS) if each["kind"] == "Deployment"]
    [container] = deployment["spec"]["template"]["spec"]["containers"]
    variables = {each["name"]: each["value"] for each in container["env"]}
    assert container["args"] == ["run"]
    assert variables["PODMUTATOR_TENANT_POLICIES"] == "true"
    assert "PODMUTATOR_TLS_CERT_FILE" in variables


def test_every_component_is_tested():
    assert sorted(each.name for each in (ROOT / "config/components").iterdir()) == list(COMPONENTS)


def test_the_base_lacks_only_the_namespace():
    [namespace, *others] = manifests()
    assert (namespace["kind"], others) == ("Namespace", manifests(base="base"))


@pytest.mark.parametrize("base", ["default", "base"])
def test_everything_follows_an_overlays_namespace(base):
    moved = manifests(*COMPONENTS, base=base, namespace="platform")
    assert OPERATOR_NAMESPACE not in json.dumps(moved)
    assert [each["spec"]["dnsNames"] for each in moved if "dnsNames" in each.get("spec", {})] == [
        ["podmutator.platform.svc"]]


def test_the_certificate_names_the_service_in_the_default_namespace():
    assert f'"dnsNames": ["podmutator.{OPERATOR_NAMESPACE}.svc"]' in json.dumps(
        manifests(*COMPONENTS))


def test_the_network_policy_has_the_containers_ports_as_numbers():
    specs = {each["kind"]: each.get("spec") for each in manifests(*COMPONENTS)}
    [container] = specs["Deployment"]["template"]["spec"]["containers"]
    assert [rule["ports"] for rule in specs["NetworkPolicy"]["ingress"]] == [
        [{"port": each["containerPort"]}] for each in container["ports"]]


def test_openshift_can_choose_the_user():
    text = json.dumps([each for each in manifests(*COMPONENTS) if each["kind"] == "Deployment"])
    assert "runAsNonRoot" in text
    assert [each for each in ("runAsUser", "runAsGroup", "fsGroup") if each in text] == []


def test_the_two_kinds_differ_only_in_name_and_scope():
    crds = {each["metadata"]["name"]: copy.deepcopy(each["spec"]) for each in manifests()
            if each["kind"] == CRD}
    assert crds.keys() == {POLICY_CRD, TENANT_CRD}
    for name, kind, scope, short in ((POLICY_CRD, CLUSTER_KIND, "Cluster", "pmp"),
                                     (TENANT_CRD, TENANT_KIND, "Namespaced", "npmp")):
        assert crds[name].pop("scope") == scope
        assert crds[name].pop("names") == {
            "kind": kind, "listKind": f"{kind}List", "plural": name.partition(".")[0],
            "singular": kind.lower(), "shortNames": [short]}
        schema = crds[name]["versions"][0]["schema"]["openAPIV3Schema"]
        assert schema.pop("description").startswith(f"A {kind} ")
        assert schema["properties"]["kind"].pop("description") == kind
    assert crds[POLICY_CRD] == crds[TENANT_CRD]


def operator_can(kubectl, request):
    answer = kubectl("auth", "can-i", f"--as={OPERATOR_USER}", *request.split(), check=False)
    assert answer.stdout.startswith(("yes", "no")), answer.stderr
    return answer.stdout.startswith("yes")


def test_permissions_go_no_further_than_needed(kubectl):
    own = f"--namespace={OPERATOR_NAMESPACE}"
    assert operator_can(kubectl, f"get secrets/podmutator-tls {own}")
    assert operator_can(kubectl, "patch mutatingwebhookconfigurations/podmutator")
    assert operator_can(kubectl, "patch validatingwebhookconfigurations/podmutator")
    for request in ("create validatingwebhookconfigurations",
                    "delete validatingwebhookconfigurations/other",
                    "list secrets --all-namespaces", "get secrets/podmutator-tls", "create secrets",
                    f"list secrets {own}", f"get secrets/other {own}", f"update leases/other {own}",
                    f"delete secrets/other {own}", f"delete leases/other {own}",
                    f"list roles {own}", f"patch roles/podmutator {own}",
                    "create mutatingwebhookconfigurations", "create pods", "delete pods",
                    "patch mutatingwebhookconfigurations/other", "patch nodes",
                    "patch replicasets", "patch podmutationpolicies",
                    "patch namespacedpodmutationpolicies"):
        assert not operator_can(kubectl, request), request


def test_changing_workloads_needs_the_component(api, kubectl):
    assert operator_can(kubectl, "patch deployments")
    api.delete("ClusterRoleBinding", "podmutator-workload-changes")
    wait_for(lambda: not operator_can(kubectl, "patch deployments"))
