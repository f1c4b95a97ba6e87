"""The zone and the region, which Kubernetes itself may copy from a node to its pods."""

import pytest

import support
from support import (NO_TOPOLOGY_LABELS, REGION, TOPOLOGY_GATE, ZONE, ControlPlane, Operator,
                     example, install, pod, policy, wait_for)
from support.status import wait_for_counts

AT_FIRST = {ZONE: "zone-a", REGION: "north"}


def by_both_routes(api, namespace, name, labels=None):
    """A pod that names its node, and one that is bound to it."""
    named = api.create(pod(f"{name}-named", namespace, labels, nodeName="node-a"))
    bound = api.create(pod(f"{name}-bound", namespace, labels, schedulerName="nobody"))
    api.bind(bound, "node-a")
    return [named, bound]


def wait_for_labels(api, pods, expected):
    def reached():
        assert {each.name: api.refresh(each).labels for each in pods} == {
            each.name: expected for each in pods}
        return True
    wait_for(reached)


def delete_and_wait(api, name, pods):
    api.delete("PodMutationPolicy", name)
    wait_for(lambda: not any(api.refresh(each).annotations for each in pods), "the records to go")


@pytest.fixture
def kubernetes_copies(cluster):
    if not cluster.has_gate(TOPOLOGY_GATE):
        pytest.skip("this API server copies no labels")


@pytest.mark.usefixtures("kubernetes_copies")
def test_kubernetes_copies_follow_the_node_and_outlast_the_policy(api, namespace, operator,
                                                                  apply_policy):
    def create(name):
        return by_both_routes(api, namespace, name) + by_both_routes(
            api, namespace, f"{name}-authors", {ZONE: "mine"})

    pods = create("before")
    apply_policy(example("node-labels"))
    pods += create("after")
    operator.stop()
    pods += create("unseen")
    operator.start()
    wait_for_counts(api, "node-labels", upToDate=len(pods))
    wait_for(lambda: all(api.refresh(each).annotations for each in pods))
    wait_for_labels(api, pods, AT_FIRST)

    for change, expected in [({ZONE: "zone-c"}, {ZONE: "zone-c", REGION: "north"}),
                             ({ZONE: None, REGION: None}, {}),
                             ({ZONE: "zone-d", REGION: "south"},) * 2]:
        api.label("Node", "node-a", labels=change)
        wait_for_labels(api, pods, expected)
    delete_and_wait(api, "node-labels", pods)
    wait_for_labels(api, pods, {ZONE: "zone-d", REGION: "south"})


@pytest.mark.usefixtures("kubernetes_copies")
def test_overwrite_and_other_keys_and_a_node_that_was_relabelled_earlier(api, namespace,
                                                                         apply_policy):
    pods = by_both_routes(api, namespace, "before")
    api.label("Node", "node-a", labels={ZONE: "zone-c", REGION: "south"})
    apply_policy(policy("p", labelTransfers=[
        {"name": "zone", "sourceKey": ZONE, "onConflict": "Overwrite"},
        {"name": "region", "sourceKey": REGION},
        {"name": "locality", "sourceKey": ZONE, "targetKey": "locality"}]))
    pods += by_both_routes(api, namespace, "after", {ZONE: "mine"})
    wait_for_labels(api, pods, {ZONE: "zone-c", REGION: "south", "locality": "zone-c"})

    api.label("Node", "node-a", labels={ZONE: "zone-d"})
    wait_for_labels(api, pods, {ZONE: "zone-d", REGION: "south", "locality": "zone-d"})
    delete_and_wait(api, "p", pods)
    wait_for_labels(api, pods, {ZONE: "zone-d", REGION: "south"})


@pytest.mark.usefixtures("kubernetes_copies")
def test_what_a_deleted_policy_updated_follows_again_with_overwrite(api, namespace, apply_policy):
    def transfer(on_conflict):
        apply_policy(policy("p", labelTransfers=[
            {"name": "zone", "sourceKey": ZONE, "onConflict": on_conflict}]))

    api.label("Node", "node-a", labels={REGION: None})
    transfer("Keep")
    pods = by_both_routes(api, namespace, "web")
    wait_for(lambda: all(api.refresh(each).annotations for each in pods))
    api.label("Node", "node-a", labels={ZONE: "zone-c"})
    wait_for_labels(api, pods, {ZONE: "zone-c"})
    delete_and_wait(api, "p", pods)

    # Without the gate, Retain or Overwrite would have left the very same pod.
    transfer("Keep")
    api.label("Node", "node-a", labels={ZONE: "zone-d"})
    wait_for_counts(api, "p", skipped=len(pods))
    transfer("Overwrite")
    wait_for_labels(api, pods, {ZONE: "zone-d"})
    delete_and_wait(api, "p", pods)
    wait_for_labels(api, pods, {ZONE: "zone-d"})


@pytest.fixture
def api_without_the_gate():
    with ControlPlane(gates=NO_TOPOLOGY_LABELS) as cluster:
        if cluster.has_gate(TOPOLOGY_GATE):
            pytest.skip("this release has locked the gate")
        install(cluster)
        with Operator(cluster):
            yield cluster.api


def test_without_the_gate_the_labels_go_with_the_policy_and_an_authors_stay(api_without_the_gate):
    api = api_without_the_gate
    plain = by_both_routes(api, "default", "before")
    support.apply_policy(api, example("node-labels"))
    plain += by_both_routes(api, "default", "after")
    authors = {zone: by_both_routes(api, "default", zone, {ZONE: zone})
               for zone in ("mine", "zone-a")}
    wait_for_labels(api, plain, AT_FIRST)

    api.label("Node", "node-a", labels={ZONE: "zone-c", REGION: "south"})
    wait_for_labels(api, plain, {ZONE: "zone-c", REGION: "south"})
    for zone, pods in authors.items():
        wait_for_labels(api, pods, {ZONE: zone, REGION: "south"})
    api.delete("PodMutationPolicy", "node-labels")
    wait_for_labels(api, plain, {})
    for zone, pods in authors.items():
        wait_for_labels(api, pods, {ZONE: zone})
