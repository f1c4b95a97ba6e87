"""Two replicas: both answer reviews, and one at a time reconciles."""

import collections
import signal

import pytest

from support import OPERATOR_NAMESPACE, install, pod, policy, stays, wait_for
from support.clients import LABELLER, connect, review, was_patched
from support.operators import SHORT_LEASE

LEASE = ("Lease", "podmutator", OPERATOR_NAMESPACE)
SLOW_WRITES = ("--kube-api-qps=10", "--kube-api-burst=1")
BACKLOG = 40


def leads(replica):
    return replica.metrics().total("podmutator_leader") == 1


def roles(operator):
    """Waits for a leader, and returns it and the follower."""
    leader, = wait_for(lambda: [each for each in operator.replicas if leads(each)])
    follower, = (each for each in operator.replicas if each is not leader)
    return leader, follower


def create_backlog(api, namespace):
    """No scheduler touches these pods, so every write to them is the operator's."""
    for number in range(BACKLOG):
        api.create(pod(f"web-{number}", namespace, schedulerName="nobody"))


def labelled(api, namespace):
    return len(api.list("Pod", namespace, labelSelector="tier=web"))


def pod_patches(replica):
    return replica.metrics().total("podmutator_api_requests_total", resource="pods", code="200",
                                   verb="patch")


def test_a_clean_stop_hands_over_without_waiting_for_the_lease(api, namespace, start_operator,
                                                               apply_policy):
    operator = start_operator("--leader-elect-lease-duration=1h", "--shutdown-delay=1h",
                              "--leader-elect-retry-period=250ms", replicas=2)
    apply_policy(LABELLER)
    leader, follower = roles(operator)
    for replica in operator.replicas:
        with connect(operator, replica) as connection:
            wait_for(lambda: was_patched(connection.post(review(namespace))))

    leader.process.signal(signal.SIGTERM)
    wait_for(lambda: leads(follower))
    assert leader.running and not leads(leader)
    leader.stop()
    apply_policy(policy("owner", labels=[{"key": "owner", "value": "shop"}]))
    assert api.create(pod("web", namespace)).labels == {"tier": "web", "owner": "shop"}
    follower.process.signal(signal.SIGTERM)
    wait_for(lambda: not api.get(*LEASE).spec.get("holderIdentity"))


@pytest.mark.parametrize("fault", ["kill", "pause"])
def test_the_follower_finishes_a_backfill(api, namespace, start_operator, audit, fault):
    create_backlog(api, namespace)
    operator = start_operator(*SHORT_LEASE, *SLOW_WRITES, replicas=2)
    leader, follower = roles(operator)
    api.create(LABELLER)
    wait_for(lambda: labelled(api, namespace))
    getattr(leader, fault)()
    assert labelled(api, namespace) < BACKLOG and not pod_patches(follower)

    wait_for(lambda: pod_patches(follower))
    if fault == "pause":
        leader.resume()
        wait_for(lambda: not leads(leader))
    wait_for(lambda: api.get("PodMutationPolicy", "tier").status.get("pods", {}).get("upToDate")
             == BACKLOG)
    # A write whose sender was killed may take effect, and yet be logged as failed.
    wait_for(lambda: len({each.name for each in audit.writes(resource="pods")}) == BACKLOG)
    writes = collections.Counter(each.name for each in audit.writes(resource="pods", code=200))
    assert labelled(api, namespace) == BACKLOG and set(writes.values()) == {1}
    wait_for(lambda: leads(follower))
    # The pause may have come between the decision to write and the write, which is then refused.
    assert fault == "kill" or len(audit.writes(resource="pods")) <= BACKLOG + 1


def test_a_leader_that_cannot_renew_stops_writing(cluster, api, namespace, start_operator,
                                                  apply_policy, audit):
    operator = start_operator(*SHORT_LEASE)
    apply_policy(LABELLER)
    web = api.create(pod("web", namespace))
    role = api.get("Role", "podmutator", OPERATOR_NAMESPACE)
    role["rules"] = [rule for rule in role["rules"] if rule["resources"] != ["leases"]]
    api.replace(role)
    wait_for(lambda: not leads(operator.replica))

    audit.reset()
    api.label("Pod", "web", namespace, labels={"tier": None})
    assert api.create(pod("new", namespace)).labels["tier"] == "web"
    with connect(operator) as connection:
        api.delete("MutatingWebhookConfiguration", "podmutator")
        # A follower shows nothing of pods or the registration, so the sign is a later change.
        tiered = review(namespace, object=pod("tiered", namespace, {"tier": "web"}))
        assert not was_patched(connection.post(tiered))
        api.patch("PodMutationPolicy", "tier",
                  body={"spec": {"annotations": [{"key": "seen", "value": "yes"}]}})
        stays(lambda: not audit.writes() and operator.replica.ready,
              after=lambda: was_patched(connection.post(tiered)), seconds=1)

    install(cluster)
    wait_for(lambda: "tier" in api.refresh(web).labels)
    wait_for(lambda: api.find("MutatingWebhookConfiguration", "podmutator"))
