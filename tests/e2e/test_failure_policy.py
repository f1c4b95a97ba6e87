"""A policy's own failurePolicy: whose pods are refused while the webhook is down."""

import base64
import contextlib
import http.server
import json

from support import (OPERATOR_NAMESPACE, ZONE, ApiError, condition, container, deployment, pod,
                     policy, wait_for, wait_for_webhooks)
from support.commands import CACHE
from support.loopback import LoopbackServer, new_tls

LABELS = [{"key": "tier", "value": "web"}]
RESTRICTED = {"securityContext": {"runAsNonRoot": True,
                                  "seccompProfile": {"type": "RuntimeDefault"}},
              "containers": [{"name": "app", "image": "example.com/app:1", "securityContext": {
                  "allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}}]}


def closed(name, namespaces, mode="Enforce", **match):
    return policy(name, {"namespaces": namespaces, **match}, failurePolicy="Fail", mode=mode,
                  labels=[{"key": name, "value": "yes"}])


def is_refused(api, manifest):
    try:
        api.create(manifest, dry_run=True)
    except ApiError as error:
        assert "failed calling webhook" in error.message
        return True
    return False


def refusing(api, namespaces):
    return {name for name in namespaces if is_refused(api, pod("new", name, **RESTRICTED))}


def reviews_of(api, operator, manifest):
    before = operator.metrics().total("podmutator_reviews_total", kind="pod")
    api.create(manifest)
    return operator.metrics().total("podmutator_reviews_total", kind="pod") - before


class Injector(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        patch = [{"op": "add", "path": "/spec/containers/-", "value": container("late")}]
        review["response"] = {"uid": review.pop("request")["uid"], "allowed": True,
                              "patchType": "JSONPatch",
                              "patch": base64.b64encode(json.dumps(patch).encode()).decode()}
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(review).encode())


@contextlib.contextmanager
def later_injector(cluster):
    """Somebody else's webhook, which runs after ours and adds a container."""
    tls, ca_file = new_tls(cluster.directory)
    with LoopbackServer(Injector, tls) as server:
        cluster.api.create({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration",
            "metadata": {"name": "sidecars"},
            "webhooks": [{
                "name": "sidecars.example.com", "sideEffects": "None", "failurePolicy": "Ignore",
                "admissionReviewVersions": ["v1"],
                "clientConfig": {"url": f"https://{server.address}",
                                 "caBundle": base64.b64encode(ca_file.read_bytes()).decode()},
                "rules": [{"operations": ["CREATE"], "apiGroups": [""], "apiVersions": ["v1"],
                           "resources": ["pods"]}]}]})
        wait_for_webhooks(cluster.api)
        yield


def test_only_the_policys_namespaces_fail_closed(cluster, api, start_operator, apply_policy):
    names = [cluster.add_namespace(f"fp-{name}") for name in (
        "pay", "payroll", "team-a", "team-a-dev", "team-b-dev", "team-off", "audited")]
    operator = start_operator("--exclude-namespaces=fp-team-off,kube-system")
    for each in (
            closed("pay", ["fp-pay", "fp-team-b-dev", "fp-payroll", "kube-*", "podmutator-*"],
                   excludeNamespaces=["*roll"], podSelector={"matchLabels": {"no": "pod"}},
                   namespaceSelector={"matchLabels": {"no": "namespace"}}),
            closed("teams", ["fp-team-*"], excludeNamespaces=["*-dev"]),
            closed("audited", ["fp-audited"], mode="Audit"),
            policy("everywhere", failurePolicy="Ignore", volumeInjections=[CACHE],
                   annotations=[{"key": "a", "value": "b", "alsoOnTemplatesOf": ["Deployment"]}])):
        apply_policy(each)

    assert [reviews_of(api, operator, pod("web", name)) for name in names] == [1, 1, 1, 1, 1, 0, 1]
    skipped = api.create(pod("own", "fp-team-a", volumes=[{"name": "cache", "configMap": {
        "name": "own"}}]), dry_run=True)
    assert skipped.labels == {"teams": "yes"} and skipped.warnings
    with later_injector(cluster):
        late = api.create(pod("late", "fp-team-a"), dry_run=True).spec["containers"][1]
    assert "/cache" in [each["mountPath"] for each in late["volumeMounts"]]
    unbound = api.create(pod("unbound", "fp-pay", schedulerName="none"))

    operator.stop()
    assert refusing(api, [*names, "default", "kube-system", "kube-public", OPERATOR_NAMESPACE]) == {
        "fp-pay", "fp-team-a", "fp-team-b-dev", "kube-public"}
    assert not is_refused(api, pod("mirror", "fp-pay", nodeName="node-a",
                                   annotations={"kubernetes.io/config.mirror": "a"}))
    assert not is_refused(api, deployment("web", "fp-pay"))
    api.bind(unbound, "node-a")


def test_the_flag_wins_over_ignore_within_the_watched_namespaces(api, namespace, start_operator,
                                                                 apply_policy):
    operator = start_operator("--failure-policy=Fail", f"--watch-namespaces={namespace},default")
    apply_policy(policy("open", {"namespaces": [namespace]}, failurePolicy="Ignore", labels=LABELS))
    apply_policy(closed("closed", ["default", "kube-public"]))
    operator.stop()
    assert refusing(api, [namespace, "default", "kube-public"]) == {namespace, "default"}


def test_namespaces_that_a_glob_excludes_are_neither_changed_nor_refused(
        cluster, api, start_operator, apply_policy):
    excluded = [cluster.add_namespace(name) for name in ("openshift-dns", "glob-db-system")]
    covered = [cluster.add_namespace(name) for name in ("openshift", "my-openshift-app")]
    running = {name: api.create(pod("old", name)) for name in excluded + covered}
    operator = start_operator("--failure-policy=Fail",
                              "--exclude-namespaces=kube-system,openshift-*,glob-*-system")
    apply_policy(closed("closed", ["*open*"]))
    apply_policy(policy(
        "everywhere", labels=LABELS, labelTransfers=[{"name": "zone", "sourceKey": ZONE}],
        annotations=[{"key": "a", "value": "b", "alsoOnTemplatesOf": ["Deployment"]}]))

    assert [reviews_of(api, operator, pod("web", name)) for name in running] == [0, 0, 1, 1]
    wait_for(lambda: all("tier" in api.refresh(running[name]).labels for name in covered))
    assert ["tier" in api.refresh(running[name]).labels for name in excluded] == [False, False]
    pointless = policy("pointless", {"namespaces": ["openshift-d*"]}, labels=LABELS)
    [warning] = wait_for(lambda: api.create(pointless, dry_run=True).warnings)
    assert '"openshift-d*" is in the operator\'s --exclude-namespaces' in warning

    operator.stop()
    assert refusing(api, running) == set(covered)
    for name in excluded:
        assert not is_refused(api, deployment("web", name))
        api.bind(api.create(pod("unbound", name, schedulerName="none")), "node-a")


def test_a_webhook_that_fails_open_is_called_for_excluded_pods_and_leaves_them_alone(
        cluster, api, namespace, start_operator, apply_policy):
    excluded, bank = cluster.add_namespace("openshift-api"), cluster.add_namespace("open-bank")
    operator = start_operator("--exclude-namespaces=openshift-*")
    apply_policy(policy("everywhere", labels=LABELS))
    apply_policy(closed("closed", [bank, "no-name-"]))
    pods = [pod("web", excluded), pod("web", namespace), pod("web", bank),
            pod("static", namespace, nodeName="node-a",
                annotations={"kubernetes.io/config.mirror": "a"})]
    assert ["tier" in api.create(each, dry_run=True).labels for each in pods] == [
        False, True, True, False]
    assert [reviews_of(api, operator, each) for each in pods] == [1, 1, 1, 1]
    operator.stop()
    assert refusing(api, [excluded, namespace, bank]) == {bank}


def test_more_namespaces_than_one_expression_holds(cluster, api, start_operator):
    """Each policy takes 16,000 characters, so six fit in an expression and 18 in all three."""
    def ready():
        found = {each.name: condition(each, "Ready") for each in api.list("PodMutationPolicy")}
        assert all(each.get("status") == "True" for each in found.values()), found
        return found

    for number in range(19):
        unused = [f"{number:02}-{each:03}-{'x' * 54}" for each in range(254)]
        api.create(closed(f"p{number:02}", [f"many-{number}", "many-shared*", *unused]))
    api.create(policy("everywhere", labels=LABELS))
    names = [cluster.add_namespace(f"many-{name}") for name in (0, 7, 17, "shared-a", 18, "none")]
    operator = start_operator()
    found = wait_for(ready)
    assert [name for name in found if "Fail has no effect" in found[name]["message"]] == ["p18"]
    wait_for_webhooks(api)
    assert [reviews_of(api, operator, pod("web", name)) for name in names] == [1] * len(names)
    operator.stop()
    assert refusing(api, names) == set(names[:4])
