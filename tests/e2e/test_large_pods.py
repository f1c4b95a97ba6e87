"""The leader sheds the text of large pods that are unlike all others, and reads them again."""

import itertools
import random
import threading

import pytest

from support import ZONE, condition, container, heavy, pod, policy, wait_for
from support.status import current_policy, wait_for_counts

# The leader keeps about 50 of these whole, and the rest fill more than a page of a list.
PODS, BYTES = 160, 20_000
ON_NODE_A = 5


def timezone(value):
    return policy("tz", mode="Audit", overlays=[{
        "name": "tz", "onConflict": "Overwrite",
        "container": {"env": [{"name": "TZ", "value": value}]}}])


def name_of(number):
    return f"large-{number:03}"


@pytest.fixture
def large_pods(api, namespace):
    """A quarter are in UTC and the rest in CET. The last by name, which are shed, are on node-a."""
    def large(number):
        env = [{"name": "OWN", "value": random.randbytes(BYTES // 2).hex()},
               {"name": "TZ", "value": "CET" if number % 4 else "UTC"}]
        return pod(name_of(number), namespace, containers=[container(env=env)],
                   nodeName="node-a" if number >= PODS - ON_NODE_A else "node-b")
    heavy.create_all(api, map(large, range(PODS)))


def wait_until_counted(api, value):
    same = PODS // 4 if value == "UTC" else PODS - PODS // 4
    wait_for_counts(api, "tz", upToDate=same, needsRecreation=PODS - same)


def rereads(proxy, namespace, verb):
    return [call for call in proxy.calls(resource="pods", verb=verb) if namespace in call.path]


def evaluations(operator):
    return operator.metrics().total("podmutator_reconciler_evaluations_total", resource="pods")


def test_they_are_counted_and_patched_as_any_other(cluster, api, namespace, large_pods, proxy,
                                                   start_proxied, audit):
    api.apply(timezone("UTC"))
    start_proxied()
    wait_until_counted(api, "UTC")
    assert len(rereads(proxy, namespace, "list")) == 2 and not rereads(proxy, namespace, "get")

    api.apply(timezone("CET"))
    wait_until_counted(api, "CET")

    api.apply(policy("zone", labelTransfers=[{"name": "zone", "sourceKey": ZONE}]))
    wait_for_counts(api, "zone", upToDate=PODS)
    assert all(ZONE in each.labels for each in api.list("Pod", namespace))
    wait_for(lambda: len(audit.writes(resource="pods", code=200)) == PODS)
    assert len(rereads(proxy, namespace, "get")) <= 2 * PODS

    # Neither an edit that is for other pods, nor a heartbeat, reads any. Those on a node that
    # changes are read one by one, unless the patches left room to keep them.
    proxy.history.clear()
    api.apply(policy("other", {"podNames": ["other"]}, labels=[{"key": "a", "value": "b"}]))
    wait_for_counts(api, "other")
    api.patch("Pod", name_of(PODS - ON_NODE_A - 1), namespace, subresource="status",
              body={"status": {"phase": "Running"}})
    api.label("Node", "node-a", labels={ZONE: "moved"})
    wait_for(lambda: len(api.list("Pod", namespace, labelSelector=f"{ZONE}=moved")) == ON_NODE_A)
    assert not rereads(proxy, namespace, "list")
    read = {call.path.split("/")[-1] for call in rereads(proxy, namespace, "get")}
    assert read <= {name_of(number) for number in range(PODS - ON_NODE_A, PODS)}


def test_one_whose_node_changes_is_read_on_its_own(api, namespace, large_pods, proxy,
                                                   start_proxied):
    name = name_of(PODS - 1)
    api.apply(timezone("UTC"))
    start_proxied()
    wait_until_counted(api, "UTC")
    api.apply(policy("zone", {"podNames": [name]},
                     labelTransfers=[{"name": "zone", "sourceKey": ZONE}]))
    wait_for_counts(api, "zone", upToDate=1)

    proxy.history.clear()
    api.label("Node", "node-a", labels={ZONE: "elsewhere"})
    wait_for(lambda: api.get("Pod", name, namespace).labels[ZONE] == "elsewhere")
    assert not rereads(proxy, namespace, "list")
    assert {call.path.split("/")[-1] for call in rereads(proxy, namespace, "get")} == {name}


def test_one_whose_patch_the_watch_shows_first_is_not_read_again(api, namespace, large_pods, proxy,
                                                                 start_proxied):
    counted = threading.Event()

    def reply_when_counted(call):
        call.relay = lambda data: counted.wait() and call.send(data)
        call.forward()

    api.apply(timezone("UTC"))
    operator = start_proxied()
    wait_until_counted(api, "UTC")

    with proxy.fault(reply_when_counted, resource="pods", verb="patch"):
        try:
            proxy.history.clear()
            api.apply(policy("team", {"podNames": [name_of(PODS - 1)]},
                             labels=[{"key": "team", "value": "a"}]))
            wait_for_counts(api, "team", upToDate=1)
            assert rereads(proxy, namespace, "get") and not rereads(proxy, namespace, "list")
            proxy.history.clear()
            before = evaluations(operator)
        finally:
            counted.set()
    wait_for(lambda: evaluations(operator) > before)
    assert not rereads(proxy, namespace, "get")


def test_no_count_is_given_until_they_can_be_read(api, namespace, large_pods, proxy, start_proxied):
    api.apply(timezone("UTC"))
    start_proxied()
    wait_until_counted(api, "UTC")

    with proxy.fault(lambda call: call.refuse(500), resource="pods", verb="list"):
        api.apply(timezone("CET"))
        wait_for(lambda: condition(current_policy(api, "tz"), "Ready")["reason"] == "CannotRead")
        status = current_policy(api, "tz").status
        assert "pods" not in status
        assert "injected 500" in condition(current_policy(api, "tz"), "Ready")["message"]
    wait_until_counted(api, "CET")
    assert condition(current_policy(api, "tz"), "Ready")["status"] == "True"

    # One pod goes and another changes while their list is under way.
    with proxy.hold(resource="pods", verb="list"):
        proxy.history.clear()
        api.apply(timezone("UTC"))
        wait_for(lambda: rereads(proxy, namespace, "list"))
        api.delete("Pod", name_of(PODS - 1), namespace)
        api.label("Pod", name_of(PODS - 2), namespace, labels={"changed": "yes"})
    wait_for_counts(api, "tz", upToDate=PODS // 4, needsRecreation=PODS - PODS // 4 - 1)

    # As after an upgrade of the API server, the same versions come with a new default.
    def with_new_default(call):
        call.relay = lambda data: call.send(data.replace(b'"dnsPolicy"', b'"new":1,"dnsPolicy"'))
        call.forward()
    with proxy.fault(with_new_default, resource="pods", verb="list"):
        api.apply(timezone("CET"))
        wait_for_counts(api, "tz", upToDate=PODS - PODS // 4 - 1, needsRecreation=PODS // 4)


def test_one_that_waited_for_a_list_is_read_again(api, namespace, large_pods, proxy, start_proxied):
    api.apply(timezone("UTC"))
    operator = start_proxied()
    wait_until_counted(api, "UTC")

    with proxy.hold(resource="nodes", verb="list"):
        api.apply(policy("zone", {"podNames": [name_of(PODS - 1)]},
                         labelTransfers=[{"name": "zone", "sourceKey": ZONE}]))
        wait_for(lambda: proxy.calls(resource="nodes", verb="list"))
        before = evaluations(operator)
        api.label("Pod", name_of(PODS - 1), namespace, labels={"changed": "yes"})
        wait_for(lambda: evaluations(operator) > before)
    wait_for_counts(api, "zone", upToDate=1)
    api.apply(timezone("CET"))
    wait_until_counted(api, "CET")


def test_no_status_waits_for_patches_that_are_refused(api, namespace, large_pods, proxy,
                                                      start_proxied):
    def refused():
        return len(proxy.calls(resource="pods", verb="patch"))

    api.apply(timezone("UTC"))
    start_proxied()
    wait_until_counted(api, "UTC")

    with proxy.fault(lambda call: call.refuse(403), resource="pods", verb="patch"):
        api.apply(policy("team", labels=[{"key": "team", "value": "a"}]))
        wait_for(lambda: refused() >= 2 * PODS)
        proxy.history.clear()
        wait_for(lambda: refused() >= PODS)
        assert not rereads(proxy, namespace, "list")
        api.apply(timezone("CET"))
        wait_until_counted(api, "CET")
        api.delete("PodMutationPolicy", "team")


def test_no_status_waits_for_a_limit_range_that_keeps_changing(api, namespace, large_pods, proxy,
                                                               start_proxied):
    amounts = itertools.count(1)

    def change_limit_range():
        api.apply({"apiVersion": "v1", "kind": "LimitRange",
                   "metadata": {"name": "restless", "namespace": namespace},
                   "spec": {"limits": [{"type": "Pod", "min": {"memory": next(amounts)}}]}})

    def change_it_first(call):
        change_limit_range()
        call.forward()

    api.apply(timezone("UTC"))
    api.apply(policy("requests", {"podNames": ["other"]}, overlays=[{
        "name": "cpu", "container": {"resources": {"requests": {"cpu": "1m"}}}}]))
    start_proxied()
    wait_until_counted(api, "UTC")

    # Each page that is read has all the pods queued again.
    with proxy.fault(change_it_first, resource="pods", verb="list"):
        proxy.history.clear()
        change_limit_range()
        wait_for(lambda: len(rereads(proxy, namespace, "list")) > 2)
        api.apply(policy("other", {"podNames": ["other"]}, labels=[{"key": "a", "value": "b"}]))
        wait_for_counts(api, "other")
    wait_until_counted(api, "UTC")
