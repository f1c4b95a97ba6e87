"""Tenants' policies in force, written and read by users who hold only a namespace's roles."""

import json

import pytest

from support import (OPERATOR_NAMESPACE, ZONE, ApiError, condition, container, deployment, member,
                     pod, policy, tenant_policy, unvalidated, wait_for, wait_for_condition,
                     wait_for_validation, wait_for_webhooks)
from support.admission import admit_twice
from support.kubelet import is_ready
from support.policies import CLUSTER_KIND, TENANT_KIND, get_policy, policy_name
from support.status import events, record, wait_for_counts, wait_for_finding, wait_for_rest
from support.tenants import TENANT_FLAG
from support.waiting import next_second

pytestmark = pytest.mark.usefixtures("tenant_components")

MOST_POLICIES = 32
COMPILER_FINDS = {"securityContext": {"readOnlyRootFileSystem": True}}
DRY_RUN_FINDS = {"turbo": True}
# It refuses pods with the label `banned`, since its condition can't be evaluated.
GUARD_NAME = "guard.example.com"
GUARD = {
    "apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration",
    "metadata": {"name": "guard"},
    "webhooks": [{
        "name": GUARD_NAME, "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "clientConfig": {"url": "https://127.0.0.1:1"},
        "objectSelector": {"matchLabels": {"banned": "yes"}},
        "matchConditions": [{"name": "fails", "expression": "object.data.banned == ''"}],
        "rules": [{"operations": ["UPDATE"], "apiGroups": [""], "apiVersions": ["v1"],
                   "resources": ["pods"]}]}]}


class Team:
    """A namespace, and the user who is its admin."""

    def __init__(self, cluster, name):
        self.cluster, self.name = cluster, name
        self.api = member(cluster, name, "admin").api

    def policy(self, name, match=None, **spec):
        return tenant_policy(name, self.name, match, **spec)

    def apply(self, name, match=None, **spec):
        """Returns the policy once it acts on the very next pod."""
        found = wait_for_condition(
            self.api, policy_name(self.api.apply(self.policy(name, match, **spec))), "Ready")
        wait_for_webhooks(self.cluster.api)
        return found

    def wait_for_reason(self, name, reason):
        def reached():
            found = get_policy(self.api, f"{self.name}/{name}")
            assert condition(found, "Ready").get("reason") == reason, found.status
            return found
        return wait_for(reached)

    def new_pod(self, **spec):
        return self.api.create(pod("new", self.name, **spec), dry_run=True)

    def wait_for_labels(self, running, expected):
        def reached():
            assert self.cluster.labels_of(self.api.refresh(running)) == expected
            return True
        wait_for(reached)


@pytest.fixture
def shop(cluster, namespace):
    return Team(cluster, namespace)


@pytest.fixture
def bank(cluster, namespace):
    return Team(cluster, cluster.add_namespace(f"bank-{namespace.removeprefix('test-')}"))


def labels(**values):
    return {"labels": [{"key": key, "value": value} for key, value in values.items()]}


def hostname(value, mistake=None):
    """Rules that need a dry run."""
    return {"overlays": [{"name": "host", "pod": {"hostname": value},
                          **({"container": mistake} if mistake else {})}]}


def scratch_volume(size):
    return {"volumeInjections": [{
        "name": "scratch", "volumes": [{"name": "scratch", "emptyDir": {"sizeLimit": size}}],
        "volumeMounts": [{"name": "scratch", "mountPath": "/scratch"}]}]}


def sidecar(image):
    return {"overlays": [{"name": "proxy", "pod": {"containers": [container("proxy", image)]}}],
            "reconcile": {"stalePods": "Restart"}}


def refusal(api, manifest):
    with pytest.raises(ApiError) as refused:
        api.apply(manifest, dry_run=True)
    return refused.value.message


def revisions_of(api, found):
    return [each for each in api.list("ControllerRevision", OPERATOR_NAMESPACE)
            if found["metadata"]["uid"] in json.dumps(each)]


def test_it_reaches_only_its_namespace_and_the_clusters_policy_wins(
        cluster, api, shop, bank, tenant_operator, apply_policy):
    apply_policy(policy("platform", priority=-1000, **labels(tier="gold"), **scratch_volume("1Gi")))
    before = bank.new_pod()
    greedy = shop.apply("a", priority=1000, **labels(tier="free", team="shop"),
                        **scratch_volume("9Ti"))
    assert "own namespace" in refusal(shop.api, shop.policy("b", {"namespaces": [bank.name]}))
    assert "forbidden" in refusal(shop.api, bank.policy("b"))

    editor = member(cluster, shop.name, "edit").api
    admitted = admit_twice(editor, pod("web", shop.name))
    assert admitted.labels == {"tier": "gold", "team": "shop"}
    assert [each["emptyDir"] for each in admitted.spec["volumes"] if each["name"] == "scratch"] == [
        {"sizeLimit": "1Gi"}]
    after = bank.new_pod()
    assert (after.labels, after.annotations) == (before.labels, before.annotations)

    editor.create(pod("web", shop.name))
    bank.api.create(pod("vault", bank.name))
    viewer = member(cluster, shop.name, "view").api
    lost = wait_for_condition(viewer, f"{shop.name}/a", "Conflict")
    assert "platform" in condition(lost, "Conflict")["message"]
    assert lost.status["pods"]["matched"] == 1
    told = wait_for(lambda: events(viewer, greedy, "Conflict"))
    assert bank.name not in json.dumps([lost.status, told, admitted.warnings])
    won = wait_for_counts(api, "platform", upToDate=2)
    assert condition(won, "Conflict")["status"] == "False"
    assert f"{shop.name}/a" not in json.dumps(won.status)


def test_of_three_namesakes_only_the_deleted_one_reverts(
        api, shop, bank, tenant_operator, apply_policy):
    ours, theirs = (team.api.create(pod("web", team.name)) for team in (shop, bank))
    apply_policy(policy("defaults", **labels(cluster="yes")))
    gone = shop.apply("defaults", {"allowOptOut": True}, **labels(team="shop"), **hostname("shop"))
    kept = bank.apply("defaults", **labels(team="bank"), **hostname("bank"))
    shop.wait_for_labels(ours, {"cluster": "yes", "team": "shop"})
    bank.wait_for_labels(theirs, {"cluster": "yes", "team": "bank"})
    assert f"{shop.name}/defaults" in json.dumps(record(api.refresh(ours)))
    skipping = shop.new_pod(annotations={"podmutator.dev/skip": f"{shop.name}/defaults"})
    assert skipping.labels == {"cluster": "yes"}
    assert revisions_of(api, gone)

    shop.api.delete(TENANT_KIND, "defaults", shop.name)
    shop.wait_for_labels(ours, {"cluster": "yes"})
    bank.wait_for_labels(theirs, {"cluster": "yes", "team": "bank"})
    wait_for(lambda: not revisions_of(api, gone))
    assert revisions_of(api, kept)

    api.delete(CLUSTER_KIND, "defaults")
    bank.wait_for_labels(theirs, {"team": "bank"})


def test_an_edit_concerns_only_its_namespace_and_metrics_count_tenants_together(
        shop, bank, tenant_operator, audit):
    def evaluations():
        return tenant_operator.metrics().total("podmutator_reconciler_evaluations_total")
    crowd = 20
    ours = shop.api.create(pod("web", shop.name, schedulerName="nobody"))
    for _ in range(crowd):
        bank.api.create(pod("vault-", bank.name, schedulerName="nobody"))
    bank.apply("team", **labels(team="bank"))
    shop.apply("team", **labels(team="shop"))
    wait_for_counts(bank.api, f"{bank.name}/team", upToDate=crowd)
    wait_for_rest(audit)
    audit.reset()
    before = evaluations()

    shop.apply("team", **labels(team="store"))
    shop.wait_for_labels(ours, {"team": "store"})
    wait_for_counts(shop.api, f"{shop.name}/team", upToDate=1)
    assert 0 < evaluations() - before < crowd
    assert not audit.requests(verb="list") and not audit.writes(namespace=bank.name)
    assert not audit.writes(resource="mutatingwebhookconfigurations")
    metrics = tenant_operator.metrics()
    assert metrics.total("podmutator_pods", policy="(tenants)") == crowd + 1
    assert metrics.total("podmutator_tenant_policies", reason="Enforcing") == 2
    assert shop.name not in metrics.text and bank.name not in metrics.text


def test_it_sees_only_the_listed_labels_of_a_node(api, shop, tenant_operator):
    shop.apply("node", labelTransfers=[
        {"name": "zone", "sourceKey": ZONE, "targetKey": "zone"},
        {"name": "cloud", "sourceKey": "example.com/cloud", "targetKey": "cloud"}],
        annotations=[{"key": "seen", "valueExpression": "string(size(node.labels))"}])
    waiting = shop.api.create(pod("web", shop.name, schedulerName="nobody"))
    api.bind(waiting, "node-aws")
    bound = shop.api.refresh(waiting)
    assert bound.labels["zone"] == "us-east-1a"
    wait_for_counts(shop.api, f"{shop.name}/node", upToDate=1)
    bound = shop.api.refresh(waiting)
    assert "cloud" not in bound.labels and bound.annotations["seen"] == "2"


def test_audit_only_reports(shop, tenant_operator):
    running = shop.api.create(pod("web", shop.name))
    shop.apply("team", mode="Audit", **labels(team="shop"))
    wait_for_counts(shop.api, f"{shop.name}/team", pending=1)
    new = shop.new_pod()
    assert "team" not in {*new.labels, *shop.api.refresh(running).labels}
    assert f"{shop.name}/team (Audit)" in new.warnings[0]


def test_it_rolls_its_workloads_and_back_and_reports_what_it_leaves(
        api, shop, tenant_operator, kubelet):
    def sidecars(each):
        return [entry["image"] for entry in each.spec["containers"][1:]]

    def wait_for_pods(*expected):
        def reached():
            pods = api.list("Pod", shop.name)
            assert sorted((sidecars(each), is_ready(each)) for each in pods) == list(expected)
            return True
        wait_for(reached)
    good, bad = "example.com/proxy:1", "example.com/proxy:broken"
    kubelet.keep_unready(lambda each: sidecars(each) == [bad])
    web = shop.api.create(deployment("web", shop.name))
    wait_for_pods(([], True))
    shop.apply("mesh", **sidecar(good))
    wait_for_pods(([good], True))

    shop.apply("mesh", **sidecar(bad))
    wait_for_pods(([good], True), ([bad], False))
    shop.apply("mesh", **sidecar(good))
    wait_for_pods(([good], True))

    shop.apply("mesh")
    assert "proxy" in wait_for_finding(shop.api, f"{shop.name}/mesh", "Leftover", web)
    shop.apply("mesh", reconcile={"stalePods": "Restart"})
    wait_for_pods(([], True))
    wait_for_counts(shop.api, f"{shop.name}/mesh", upToDate=1, leftover=0)


def test_a_refused_label_doesnt_hold_up_the_clusters(api, shop, tenant_operator, apply_policy):
    running = shop.api.create(pod("web", shop.name))
    shop.apply("team", **labels(team="shop", tier="free"))
    shop.wait_for_labels(running, {"team": "shop", "tier": "free"})
    api.create(GUARD)
    wait_for_webhooks(api, GUARD["kind"])
    shop.apply("team", **labels(team="shop", tier="free", banned="yes"))
    assert GUARD_NAME not in wait_for_finding(shop.api, f"{shop.name}/team", "WriteFailed", running)

    for tier in ("silver", "gold"):
        apply_policy(policy("platform", **labels(tier=tier)))
        shop.wait_for_labels(running, {"team": "shop", "tier": tier})
    assert not wait_for_counts(api, "platform", upToDate=1).status.get("findings")


def test_only_the_oldest_are_in_force(api, shop, tenant_operator):
    for number in range(MOST_POLICIES):
        shop.api.create(shop.policy(f"old-{number}", **labels(**{f"old-{number}": "yes"})))
    next_second()
    shop.api.create(shop.policy("a-newer-one", priority=9, **labels(newer="yes")))
    shop.wait_for_reason("a-newer-one", "TooManyPolicies")
    shop.wait_for_reason(f"old-{MOST_POLICIES - 1}", "Enforcing")
    wait_for_webhooks(api)
    assert set(shop.new_pod().labels) == {f"old-{number}" for number in range(MOST_POLICIES)}

    shop.api.delete(TENANT_KIND, "old-0", shop.name)
    shop.wait_for_reason("a-newer-one", "Enforcing")
    assert shop.new_pod().labels["newer"] == "yes"


def test_only_so_many_bytes_are_in_force(shop, tenant_operator):
    fifth = [{"key": f"part-{number}", "value": "x" * 60_000} for number in range(15)]
    for name in "abcde":
        shop.api.create(shop.policy(name, {"podNames": ["none"]}, annotations=fifth))
    shop.wait_for_reason("e", "TooManyPolicies")
    shop.wait_for_reason("d", "Enforcing")


def test_deleting_the_namespace_leaves_nothing(api, shop, tenant_operator, kubelet):
    doomed = shop.apply("mesh", **labels(team="shop"), **sidecar("example.com/proxy:1"))
    shop.api.create(deployment("web", shop.name))
    wait_for_counts(shop.api, f"{shop.name}/mesh", upToDate=1)
    assert revisions_of(api, doomed)

    api.delete("Namespace", shop.name)
    wait_for(lambda: not api.find("Namespace", shop.name))
    wait_for(lambda: not revisions_of(api, doomed))
    wait_for(lambda: shop.name not in json.dumps(
        api.get("MutatingWebhookConfiguration", "podmutator")))
    metrics = tenant_operator.metrics()
    assert not metrics.total("podmutator_pods") and not metrics.total("podmutator_tenant_policies")


def test_a_typo_is_refused_or_else_changes_nothing(api, shop, tenant_operator, apply_invalid):
    shop.apply("host", **hostname("one"))
    wait_for_validation(api)
    for mistake, named in ((COMPILER_FINDS, "readOnlyRootFileSystem"), (DRY_RUN_FINDS, "turbo")):
        message = refusal(shop.api, shop.policy("host", **hostname("two", mistake)))
        assert named in message and OPERATOR_NAMESPACE not in message

    invalid = apply_invalid(shop.policy("host", **hostname("two", DRY_RUN_FINDS)))
    assert invalid.status["enforcedGeneration"] == 1
    assert OPERATOR_NAMESPACE not in json.dumps(invalid.status)
    everywhere = apply_invalid(shop.policy("all", {"namespaces": ["*"]}, **labels(team="shop")))
    assert "match.namespaces" in condition(everywhere, "Ready")["message"]
    tenant_operator.stop()
    tenant_operator.start()
    new = shop.new_pod()
    assert new.spec["hostname"] == "one" and not new.labels


def test_it_gets_no_pod_refused_while_the_webhook_is_down(shop, bank, start_operator, apply_policy):
    operator = start_operator(TENANT_FLAG, "--failure-policy=Fail")
    apply_policy(policy("vault", {"namespaces": [bank.name]}, **labels(tier="gold")))
    shop.apply("team", **labels(team="shop"))
    bank.apply("team", **labels(team="bank"))
    assert shop.new_pod().labels == {"team": "shop"}
    assert bank.new_pod().labels == {"team": "bank", "tier": "gold"}

    operator.stop()
    assert not shop.new_pod().labels
    with pytest.raises(ApiError, match="failed calling webhook"):
        bank.new_pod()


def test_without_the_flag_it_does_nothing_and_can_still_be_undone(api, shop, bank, start_operator):
    operator = start_operator(TENANT_FLAG, f"--exclude-namespaces={bank.name}")
    bank.api.create(bank.policy("team", **labels(team="bank")))
    bank.wait_for_reason("team", "NamespaceExcluded")
    shop.apply("team", **labels(team="shop"))
    shop.apply("owner", **labels(owner="shop"))
    running = shop.api.create(pod("web", shop.name))
    wait_for_counts(shop.api, f"{shop.name}/team", upToDate=1)
    assert not bank.new_pod().labels

    operator.stop()
    operator.flags.remove(TENANT_FLAG)
    operator.start()
    off = shop.wait_for_reason("team", "TenantPoliciesOff")
    assert TENANT_FLAG in condition(off, "Ready")["message"]
    assert not {"pods", "enforcedGeneration"} & off.status.keys()
    wait_for(lambda: not api.get("MutatingWebhookConfiguration", "podmutator").get("webhooks"))
    assert not shop.new_pod().labels
    shop.wait_for_labels(running, {"team": "shop", "owner": "shop"})

    # The edit and the deletion reach the operator together.
    operator.replica.pause()
    with unvalidated(api):
        shop.api.patch(TENANT_KIND, "owner", shop.name,
                       body={"spec": {"reconcile": {"onRemoval": "Retain"}}})
    for name in ("owner", "team"):
        shop.api.delete(TENANT_KIND, name, shop.name)
    operator.replica.resume()
    shop.wait_for_labels(running, {"owner": "shop"})
