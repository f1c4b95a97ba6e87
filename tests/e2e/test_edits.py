"""An edit of a policy has the reconciler evaluate only the objects that it may concern."""

from support import deployment, pod, policy, wait_for
from support.status import record, wait_for_counts, wait_for_rest

EVALUATIONS = "podmutator_reconciler_evaluations_total"
SHARDS = 12
AUDITED = {"mode": "Audit", "labels": [{"key": "tier", "value": "web"}]}


def shard(number):
    return {"podSelector": {"matchLabels": {"shard": str(number)}}}


def test_only_the_pods_that_matched_or_may_match_are_evaluated(api, namespace, operator, audit,
                                                               apply_policy):
    def evaluations_for(match, pending):
        before = operator.metrics().total(EVALUATIONS, resource="pods")
        apply_policy(policy("tier", match, **AUDITED))
        wait_for_counts(api, "tier", pending=pending)
        return operator.metrics().total(EVALUATIONS, resource="pods") - before

    for number in range(SHARDS):
        api.create(pod(f"web-{number}", namespace, labels={"shard": str(number)},
                       schedulerName="none"))
    # This one has the operator cache namespaces.
    apply_policy(policy("all", {"namespaceSelector": {"matchExpressions": [
        {"key": "exempt", "operator": "DoesNotExist"}]}}, **AUDITED))
    wait_for_counts(api, "all", pending=SHARDS)

    assert evaluations_for(shard(1), 1) == 1
    assert evaluations_for(shard(2), 1) == 2
    assert evaluations_for({"podNames": ["web-1*"]}, 3) == 4
    assert evaluations_for({"namespaces": ["elsewhere"]}, 0) == 3
    assert evaluations_for({"namespaceSelector": {"matchLabels": {"billed": "yes"}}}, 0) == 0

    # The pods that were passed over still follow what the new `match` reads.
    api.label("Namespace", namespace, labels={"billed": "yes"})
    wait_for_counts(api, "tier", pending=SHARDS)
    assert evaluations_for({"when": "object.metadata.name == 'web-3'"}, 1) >= SHARDS


def test_a_workload_that_was_passed_over_is_rolled_for_its_pods(api, namespace, operator, kubelet,
                                                                apply_policy, audit):
    def restarting(match):
        return policy("tz", match, reconcile={"stalePods": "Restart"}, overlays=[
            {"name": "tz", "container": {"env": [{"name": "TZ", "value": "UTC"}]}}])

    apply_policy(restarting({"podNames": ["none"]}))
    web = api.create(deployment("web", namespace, replicas=1))
    wait_for(lambda: api.refresh(web).status.get("availableReplicas") == 1)
    wait_for_rest(audit)

    # The pods have this label, and the template doesn't.
    apply_policy(restarting({"podSelector": {"matchExpressions": [
        {"key": "pod-template-hash", "operator": "Exists"}]}}))
    wait_for(lambda: record(api.refresh(web)).get("rollouts", {}).get("tz", {}).get("state")
             == "Done")
    wait_for_counts(api, "tz", upToDate=1)
