"""The webhook configurations follow the policies, and are repaired."""

import base64
import contextlib
import json
import threading

import pytest
from cryptography import x509

from support import (OPERATOR_NAMESPACE, ZONE, ApiError, condition, deployment, install, pod,
                     policy, stays, wait_for, wait_for_validation, wait_for_webhooks, workload)
from support.commands import CACHE, succeed, user_with
from support.status import RECORD

CONFIGURATION = ("MutatingWebhookConfiguration", "podmutator")
VALIDATING = ("ValidatingWebhookConfiguration", "podmutator")
SECRET = ("Secret", "podmutator-tls", OPERATOR_NAMESPACE)
RESTARTED = "podmutator.dev/restarted"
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
    assert "matchConditions" not in pods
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


def test_debug_containers_are_reviewed_once_and_fail_as_their_policy_does(cluster, api,
                                                                          start_operator,
                                                                          apply_policy):
    def debug(namespace, name):
        return api.patch("Pod", "web", namespace, style="strategic",
                         subresource="ephemeralcontainers",
                         body={"spec": {"ephemeralContainers": [{"name": name, "image": "sh"}]}})

    def reviews_of_debugging(namespace):
        before = operator.metrics().total("podmutator_reviews_total", kind="debug")
        debug(namespace, "first")
        return operator.metrics().total("podmutator_reviews_total", kind="debug") - before

    operator = start_operator()
    names = [cluster.add_namespace(f"debug-{name}") for name in ("open", "closed", "other")]
    mirror = [{"name": "hub", "from": "docker.io", "to": "mirror.example.com"}]
    for name in names:
        api.create(pod("web", name))
    apply_policy(policy("tier", {"namespaces": names}, labels=LABELS, failurePolicy="Fail"))
    assert webhooks(api).keys() == {"fail-closed"}
    apply_policy(policy("open", {"anyOf": [{"namespaces": [name]} for name in names[:2]]},
                        imageRewrites=mirror))
    apply_policy(policy("closed", {"namespaces": [names[1]]}, imageRewrites=mirror,
                        failurePolicy="Fail"))
    assert calls(webhooks(api)["debug"]) == {"pods/ephemeralcontainers": ["UPDATE"]}
    assert [reviews_of_debugging(name) for name in names] == [1, 1, 0]
    assert operator.metrics().total("podmutator_changes_total", moment="debug") == 2

    operator.stop()
    for name in names[0], names[2]:
        debug(name, "second")
    with pytest.raises(ApiError, match="failed calling webhook"):
        debug(names[1], "second")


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
            ("add", "/0/matchConditions", [{"name": "never", "expression": "false"}]),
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
    assert not [each for each in audit.writes()
                if each.resource == "secrets" or each.resource.endswith("webhookconfigurations")]


def test_policies_are_validated_before_there_is_one_and_always_fail_open(api, start_operator):
    operator = start_operator("--failure-policy=Fail")
    right = wait_for(lambda: api.find(*VALIDATING))["webhooks"]
    [webhook] = right
    assert (webhook["name"], webhook["failurePolicy"], webhook["timeoutSeconds"]) == (
        "policies.podmutator.dev", "Ignore", 10)
    assert calls(webhook) == dict.fromkeys(
        ["podmutationpolicies", "namespacedpodmutationpolicies"], ["CREATE", "UPDATE"])
    assert webhook["clientConfig"]["url"] == operator.replica.webhook_url + "/validate"
    wait_for_validation(api)

    api.patch(*VALIDATING, body={"webhooks": [{**webhook, "failurePolicy": "Fail"}]})
    wait_for(lambda: api.get(*VALIDATING)["webhooks"] == right)
    api.delete(*VALIDATING)
    assert wait_for(lambda: api.find(*VALIDATING))["webhooks"] == right


def test_a_workload_that_we_may_roll_is_reviewed_once_wherever_it_is(cluster, api, start_operator,
                                                                     apply_policy):
    def reviews_of_update(manifest, annotations):
        before = operator.metrics().total("podmutator_reviews_total", kind="workload")
        api.patch("StatefulSet", "db", manifest["metadata"]["namespace"],
                  body={"metadata": {"annotations": annotations}})
        return operator.metrics().total("podmutator_reviews_total", kind="workload") - before

    def replacing_keeps_the_mark(manifest):
        replaced = api.replace(manifest).spec["template"]["metadata"]
        return replaced.get("annotations") == {RESTARTED: "earlier"}

    operator = start_operator("--failure-policy=Fail")
    names = [cluster.add_namespace(f"roll-{name}", labels) for name, labels in (
        ("matched", {"roll": "yes"}), ("unlabelled", {}), ("unnamed", {"roll": "yes"}),
        ("excluded", {"roll": "yes"}))] + ["kube-system"]
    manifests = [workload("StatefulSet", "db", name, replicas=0) for name in names]
    for name in names:
        api.create(workload("StatefulSet", "db", name, annotations={RESTARTED: "earlier"},
                            replicas=0))
    apply_policy(policy("cache", {"namespaces": ["roll-matched", "roll-unlabelled"],
                                  "excludeNamespaces": ["roll-excluded"],
                                  "namespaceSelector": {"matchLabels": {"roll": "yes"}}},
                        volumeInjections=[CACHE], reconcile={"stalePods": "Restart"}))
    assert [reviews_of_update(each, {"other": "yes"}) for each in manifests] == [1, 0, 0, 0, 0]
    assert [reviews_of_update(each, {RECORD: "{}"}) for each in manifests] == [1, 1, 1, 1, 0]
    assert all(map(replacing_keeps_the_mark, manifests[:-1]))
    assert {name for name, each in webhooks(api).items() if each["failurePolicy"] == "Fail"} == {
        "pods", "workloads"}

    # With no narrowing there is no webhook for rollouts, and yet the next leader must add one.
    apply_policy(policy("cache", volumeInjections=[CACHE], reconcile={"stalePods": "Restart"}))
    assert webhooks(api).keys() == {"pods", "workloads"}
    operator.stop()
    api.delete("PodMutationPolicy", "cache")
    operator.start()
    wait_for(lambda: webhooks(api).keys() == {"rollouts"})
    wait_for_webhooks(api)
    assert all(map(replacing_keeps_the_mark, manifests[:-1]))
    for name in names[:-1]:
        api.delete("StatefulSet", "db", name)
    wait_for(lambda: webhooks(api) == {})


@contextlib.contextmanager
def another_writer(api, configuration, edit):
    """Edits each webhook again whenever that would change it."""
    def keep_editing():
        while not stopped.wait(0.05):
            stored = api.get(*configuration)
            edited = [edit(each) for each in stored.get("webhooks", [])]
            if edited != stored.get("webhooks", []):
                with contextlib.suppress(ApiError):
                    api.replace({**stored, "webhooks": edited}, fieldManager="enforcer")

    stopped = threading.Event()
    thread = threading.Thread(target=keep_editing)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()


def with_a_term(webhook):
    term = {"key": "control-plane", "operator": "DoesNotExist"}
    terms = webhook["namespaceSelector"].get("matchExpressions", [])
    return webhook if term in terms else {
        **webhook, "namespaceSelector": {"matchExpressions": [*terms, term]}}


def test_a_fight_is_reported_and_holds_up_nothing_else(api, start_operator, apply_policy, audit):
    def ready():
        return condition(api.get("PodMutationPolicy", "tier"), "Ready")

    operator = start_operator()
    apply_policy(policy("tier", labels=LABELS))
    for configuration in CONFIGURATION, VALIDATING:
        stored = wait_for(lambda: api.find(*configuration))
        assert stored.labels["admissions.enforcer/disabled"] == "true"
        assert stored.annotations["admissions.enforcer/disabled"] == "true"

    with another_writer(api, CONFIGURATION, with_a_term), \
            another_writer(api, VALIDATING, with_a_term):
        wait_for(lambda: ready()["message"].count("Fight: enforcer keeps adding terms") == 2)
        assert ready()["status"] == "True"
        assert operator.metrics().total("podmutator_webhook_config_fight") == 2

        apply_policy(policy("zone", labelTransfers=[{"name": "zone", "sourceKey": ZONE}]))
        assert "bindings" in webhooks(api)
        right = webhooks(api)["pods"]["clientConfig"]
        api.patch(*CONFIGURATION, style="json",
                  body=[{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}])
        wait_for(lambda: webhooks(api)["pods"]["clientConfig"] == right)
        # The first, three prompt repairs, the two above, and those after 2, 4, 8, 16 and 32 s.
        assert len(audit.writes(resource=RESOURCE)) <= 11
    assert operator.log.count("another writer fights") == 2

    with another_writer(api, CONFIGURATION, lambda each: {**each, "timeoutSeconds": 1}):
        wait_for(lambda: ready()["reason"] == "NotRegistered")
        assert "Fight: enforcer keeps changing a webhook's settings" in ready()["message"]
    wait_for(lambda: ready()["status"] == "True")


def owners(api, configuration):
    return [each["uid"] for each in api.get(*configuration)["metadata"].get("ownerReferences", [])]


def test_the_owner_is_corrected(api, operator):
    role = api.get("ClusterRole", "podmutator")["metadata"]["uid"]
    other = {"apiVersion": "v1", "kind": "Namespace", "name": "default",
             "uid": api.get("Namespace", "default")["metadata"]["uid"]}
    for configuration in CONFIGURATION, VALIDATING:
        [ours] = wait_for(lambda: api.find(*configuration))["metadata"]["ownerReferences"]
        for wrong in None, [other], [ours, other]:
            api.patch(*configuration, body={"metadata": {"ownerReferences": wrong}})
            wait_for(lambda: owners(api, configuration) == [role])


def test_with_the_first_releases_permissions(cluster, api, start_operator, apply_policy, audit):
    """It had no validating configuration, and could delete neither."""
    def lacks():
        return {labels["what"] for name, labels, value in operator.metrics().samples
                if name == "podmutator_installation_lacks" and value}

    role = api.get("ClusterRole", "podmutator")
    [rule] = [each for each in role["rules"] if RESOURCE in each["resources"]]
    rule.update(resources=[RESOURCE], verbs=["get", "list", "watch", "create", "patch"])
    api.replace(role)
    api.delete(*VALIDATING)
    api.create({"apiVersion": "admissionregistration.k8s.io/v1", "kind": CONFIGURATION[0],
                "metadata": {"name": "podmutator"}})
    operator = start_operator("--cert-lifetime=2s")
    found = apply_policy(policy("tier", labels=LABELS))
    assert condition(found, "Ready")["reason"] == "Enforcing"
    assert lacks() == {"validatingwebhookconfigurations", "ownerreferences"}
    first_key = api.get(*SECRET)["data"]["ca.key"]
    wait_for(lambda: api.get(*SECRET)["data"]["ca.key"] != first_key, "the next CA to take over")
    assert not owners(api, CONFIGURATION)
    assert len(audit.writes(resource=RESOURCE, code=403)) == 1
    assert not audit.writes(resource="validatingwebhookconfigurations")
    assert operator.log.count("the installation is incomplete") == 2

    install(cluster)
    wait_for(lambda: not lacks() and api.find(*VALIDATING)
             and owners(api, CONFIGURATION) == [role["metadata"]["uid"]])


def test_the_commands_take_the_operators_settings(cluster, api, namespace, start_operator, reader,
                                                  save):
    def planned(*flags, user=reader):
        result = succeed("plan", user, "-p", cache, "-o", "json", *flags)
        [counts] = [each["pods"] for each in json.loads(result.stdout)["policies"]
                    if each["name"] == "cache"]
        return counts["matched"], counts["skipped"], result.stderr

    cache = save(policy("cache", volumeInjections=[
        {**CACHE, "volumes": [{"name": "cache", "hostPath": {"path": "/cache"}}]}]))
    for name in namespace, "default", "kube-system", "kube-public":
        api.create(pod("web", name))
    assert planned() == (3, 0, "")

    start_operator(f"--watch-namespaces={namespace},default,kube-system",
                   "--exclude-namespaces=default", "--default-pod-security=baseline")
    wait_for(lambda: api.find(*CONFIGURATION))
    assert planned() == (2, 2, "")
    assert planned("--exclude-namespaces=") == (3, 3, "")
    assert planned("--default-pod-security=privileged", "--operator-namespace", namespace) == (
        1, 0, "")

    outsider = user_with(cluster, "no-webhooks", [{
        "apiGroups": ["", "apps", "batch", "node.k8s.io", "podmutator.dev"], "resources": ["*"],
        "verbs": ["get", "list"]}])
    *counts, note = planned(user=outsider)
    assert counts == [3, 0] and "you may not get the MutatingWebhookConfiguration" in note


def test_by_default_the_service_is_registered(api, start_operator, apply_policy):
    start_operator("--webhook-url=")
    apply_policy(policy("tier", labels=LABELS))
    assert webhooks(api)["pods"]["clientConfig"]["service"] == {
        "namespace": OPERATOR_NAMESPACE, "name": "podmutator", "port": 443, "path": "/mutate"}
    [validating] = wait_for(lambda: api.find(*VALIDATING))["webhooks"]
    assert validating["clientConfig"]["service"]["path"] == "/validate"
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
        role = api.get("ClusterRole", "podmutator")["metadata"]["uid"]
        return all(api.find(*each) and owners(api, each) == [role]
                   for each in (CONFIGURATION, VALIDATING))

    start_operator()
    apply_policy(policy("tier", labels=LABELS))
    wait_for(owned)
    api.delete("ClusterRole", "podmutator")
    wait_for(lambda: not api.find(*VALIDATING))
    stays(lambda: not api.find(*CONFIGURATION) and not api.find(*VALIDATING), seconds=1,
          after=lambda: "ClusterRole" in condition(api.get("PodMutationPolicy", "tier"),
                                                   "Ready")["message"])
    install(cluster)
    wait_for(owned)
