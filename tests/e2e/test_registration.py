"""The MutatingWebhookConfiguration follows the policies, and is repaired."""

import base64

import pytest
from cryptography import x509

from support import (OPERATOR_NAMESPACE, ZONE, condition, deployment, install, pod, policy, stays,
                     wait_for)

CONFIGURATION = ("MutatingWebhookConfiguration", "podmutator")
RESOURCE = "mutatingwebhookconfigurations"
LABELS = [{"key": "tier", "value": "web"}]
NAME = "kubernetes.io/metadata.name"


def webhooks(api):
    """By the first part of their names; None if there is no configuration."""
    found = api.find(*CONFIGURATION)
    return found and {each["name"].split(".")[0]: each for each in found.get("webhooks", [])}


def calls(webhook):
    return {rule["resources"][0]: rule["operations"] for rule in webhook["rules"]}


def namespace_tests(webhook):
    return [(each["key"], each["operator"], each.get("values"))
            for each in webhook["namespaceSelector"]["matchExpressions"]]


def on_templates(*kinds):
    return [{"key": "example.com/note", "value": "yes", "alsoOnTemplatesOf": list(kinds)}]


def test_only_what_the_policies_need_is_registered(api, operator, apply_policy):
    wait_for(lambda: webhooks(api) == {})
    apply_policy(policy("tier", labels=LABELS))
    [pods] = webhooks(api).values()
    assert calls(pods) == {"pods": ["CREATE"]}
    assert (pods["failurePolicy"], pods["reinvocationPolicy"]) == ("Ignore", "IfNeeded")
    assert namespace_tests(pods) == [(NAME, "NotIn", [OPERATOR_NAMESPACE, "kube-system"])]

    apply_policy(policy("more", labelTransfers=[{"name": "zone", "sourceKey": ZONE}],
                        annotations=on_templates("Deployment", "Job")))
    found = webhooks(api)
    assert calls(found["bindings"]) == {"pods/binding": ["CREATE"], "bindings": ["CREATE"]}
    assert found["bindings"]["sideEffects"] == "NoneOnDryRun"
    assert calls(found["workloads"]) == {"deployments": ["CREATE", "UPDATE"], "jobs": ["CREATE"]}
    assert calls(found["jobs"]) == {"jobs": ["UPDATE"]}

    api.delete("PodMutationPolicy", "more")
    wait_for(lambda: webhooks(api).keys() == {"pods"})
    api.delete("PodMutationPolicy", "tier")
    wait_for(lambda: webhooks(api) == {})


def test_selectors_narrow_and_widen(cluster, api, namespace, apply_policy):
    selected = {"namespaces": [namespace], "podSelector": {"matchLabels": {"app": "web"}},
                "namespaceSelector": {"matchExpressions": [{"key": NAME, "operator": "Exists"}]}}
    apply_policy(policy("narrow", selected, labels=LABELS))
    assert namespace_tests(webhooks(api)["pods"])[1:] == [(NAME, "In", [namespace]),
                                                          (NAME, "Exists", None)]
    assert webhooks(api)["pods"]["objectSelector"] == {}
    assert api.create(pod("web", namespace, {"app": "web"})).labels["tier"] == "web"

    apply_policy(policy("wide", {"namespaces": ["def*"]}, labels=LABELS))
    assert api.create(pod("web", "default")).labels["tier"] == "web"


def test_damage_is_repaired_and_nothing_else_is_written(api, operator, apply_policy, audit):
    apply_policy(policy("tier", labels=LABELS))
    right = webhooks(api)
    extra = {**right["pods"], "name": "extra.example.com"}
    service = {"service": {"namespace": "default", "name": "other"}}
    for operation, path, value in [
            ("remove", "/0/clientConfig/caBundle", None), ("replace", "/0/failurePolicy", "Fail"),
            ("add", "/0/matchConditions/-", {"name": "never", "expression": "false"}),
            ("add", "/-", extra), ("replace", "/0/clientConfig", service), ("remove", "", None)]:
        api.patch(*CONFIGURATION, style="json",
                  body=[{"op": operation, "path": f"/webhooks{path}", "value": value}])
        wait_for(lambda: webhooks(api) == right, f"the repair of {path}")
    api.delete(*CONFIGURATION)
    wait_for(lambda: webhooks(api) == right)
    wait_for(lambda: audit.writes(resource=RESOURCE, code=201))

    audit.reset()
    api.label(*CONFIGURATION, labels={"somebody": "else"})
    operator.stop()
    operator.start()
    apply_policy(policy("another", labels=[{"key": "owner", "value": "shop"}]))
    assert not audit.writes(resource=RESOURCE) and not audit.writes(resource="secrets")


def test_by_default_the_service_is_registered(api, start_operator, apply_policy):
    start_operator("--webhook-url=")
    apply_policy(policy("tier", labels=LABELS))
    assert webhooks(api)["pods"]["clientConfig"]["service"] == {
        "namespace": OPERATOR_NAMESPACE, "name": "podmutator", "port": 443, "path": "/mutate"}
    secret = api.get("Secret", "podmutator-tls", OPERATOR_NAMESPACE)
    pem = base64.b64decode(secret["data"]["tls.crt"])
    names = x509.load_pem_x509_certificate(pem).extensions.get_extension_for_class(
        x509.SubjectAlternativeName).value
    assert names.get_values_for_type(x509.DNSName) == [f"podmutator.{OPERATOR_NAMESPACE}.svc"]


def test_namespace_flags_and_workloads_without_their_controller(cluster, api, namespace,
                                                                start_operator, apply_policy):
    start_operator(f"--watch-namespaces={namespace},kube-system", "--exclude-namespaces=",
                   "--controllers=*,-workloads")
    apply_policy(policy("tier", labels=LABELS, annotations=on_templates("Deployment")))
    assert namespace_tests(webhooks(api)["pods"]) == [
        (NAME, "NotIn", [OPERATOR_NAMESPACE]), (NAME, "In", [namespace, "kube-system"])]
    assert ["tier" in api.create(pod("web", each)).labels
            for each in (namespace, "kube-system", "default")] == [True, True, False]
    template = api.create(deployment("web", namespace, replicas=0)).spec["template"]
    assert template["metadata"]["annotations"] == {"example.com/note": "yes"}


@pytest.fixture
def extra_permissions(api):
    """Lets the operator outlive its ClusterRole, as it does while the authorizer's cache lags."""
    binding = api.get("ClusterRoleBinding", "podmutator")
    api.create({**binding, "metadata": {"name": "podmutator-extra"},
                "roleRef": {**binding["roleRef"], "name": "cluster-admin"}})
    yield
    api.delete("ClusterRoleBinding", "podmutator-extra")


def test_the_registration_goes_with_the_cluster_role(cluster, api, extra_permissions,
                                                     start_operator, apply_policy):
    def owned():
        [owner] = api.get(*CONFIGURATION)["metadata"]["ownerReferences"]
        return owner["uid"] == api.get("ClusterRole", "podmutator")["metadata"]["uid"]

    start_operator()
    apply_policy(policy("tier", labels=LABELS))
    assert owned()
    api.delete("ClusterRole", "podmutator")
    stays(lambda: not api.find(*CONFIGURATION), seconds=1,
          after=lambda: "ClusterRole" in condition(api.get("PodMutationPolicy", "tier"),
                                                   "Ready")["message"])
    install(cluster)
    wait_for(lambda: api.find(*CONFIGURATION) and owned())
