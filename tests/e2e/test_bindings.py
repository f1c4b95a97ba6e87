"""Node labels at the moment of binding, and labels that a controller selects on."""

import json
from contextlib import ExitStack

import pytest

from support import (REGION, ZONE, ApiError, deployment, example, pod, policy, stays, wait_for,
                     wait_for_condition)
from support.admission import first_bound_states
from support.clients import connect, request_head
from support.reviews import admit, review_of

RECORD = "podmutator.dev/applied"
INSTANCE_TYPE = "node.kubernetes.io/instance-type"
RESIDENT = "process_resident_memory_bytes"


def locality(**transfer):
    return policy("locality", labelTransfers=[
        {"name": "zone", "sourceKey": ZONE, "targetKey": "locality", **transfer}])


def unscheduled(api, namespace, **spec):
    return api.create(pod("web-", namespace, schedulerName="nobody", **spec))


def test_the_schedulers_pods_have_their_labels_when_they_are_bound(api, cluster, namespace,
                                                                   apply_policy):
    # Kubernetes may copy the zone and the region itself, but never this one.
    for name in cluster.nodes:
        api.label("Node", name, labels={INSTANCE_TYPE: f"like-{name}"})
    apply_policy(example("node-labels"))
    since = api.create(deployment("web", namespace, replicas=30))["metadata"]["resourceVersion"]
    for bound in first_bound_states(api, namespace, since, 30):
        node = cluster.nodes[bound.spec["nodeName"]]
        assert (bound.labels[ZONE], bound.labels[REGION]) == (node[ZONE], node[REGION])
        assert bound.labels[INSTANCE_TYPE] == f"like-{bound.spec['nodeName']}"


def test_istio_locality_is_the_zone_or_on_aws_the_region(api, cluster, namespace, apply_policy):
    apply_policy(example("istio-locality"))
    listed = cluster.add_namespace("team-locality")
    for where, node, expected in ((listed, "node-a", "zone-a"), (listed, "node-aws", "us-east-1"),
                                  (namespace, "node-a", None)):
        web = unscheduled(api, where)
        assert "locality" not in web.labels
        api.bind(web, node)
        assert api.refresh(web).labels.get("locality") == expected


def test_a_pod_that_names_its_node_has_the_label_from_the_start(api, namespace, apply_policy):
    apply_policy(locality())
    assert api.create(pod("web", namespace, nodeName="node-b")).labels["locality"] == "zone-b"


def test_the_bindings_resource_works_too(api, namespace, apply_policy):
    apply_policy(locality())
    web = unscheduled(api, namespace)
    api.create({"apiVersion": "v1", "kind": "Binding", "target": {"name": "node-b"},
                "metadata": {"name": web.name, "namespace": namespace}})
    [bound] = first_bound_states(api, namespace, web["metadata"]["resourceVersion"], 1)
    assert bound.labels["locality"] == "zone-b"


def test_a_dry_run_or_a_binding_that_must_fail_writes_nothing(api, namespace, apply_policy):
    apply_policy(locality())
    web = unscheduled(api, namespace)
    gated = unscheduled(api, namespace, schedulingGates=[{"name": "wait"}])
    bound = unscheduled(api, namespace, nodeName="node-b")
    api.bind(web, "node-a", dry_run=True)
    for target, metadata in ((web, {"uid": "of-an-earlier-pod"}), (web, {"resourceVersion": "1"}),
                             (gated, {}), (bound, {})):
        with pytest.raises(ApiError):
            api.bind(target, "node-a", metadata)
    for each in web, gated, bound:
        assert api.refresh(each)["metadata"] == each["metadata"]


def test_our_patch_does_not_fail_a_binding_that_has_a_resource_version(api, namespace,
                                                                       apply_policy):
    apply_policy(locality())
    web = unscheduled(api, namespace)
    api.bind(web, "node-a", {"resourceVersion": web["metadata"]["resourceVersion"]})
    bound = api.refresh(web)
    assert (bound.spec["nodeName"], bound.labels["locality"]) == ("node-a", "zone-a")


def test_a_failed_binding_leaves_nothing_of_its_node(api, operator, namespace, apply_policy):
    api.label("Node", "node-a", labels={"rack": "r1"})
    apply_policy(policy("p", labelTransfers=[
        {"name": "zone", "sourceKey": ZONE, "targetKey": "locality"},
        {"name": "rack", "sourceKey": "rack"}]))
    web = unscheduled(api, namespace)
    # The review of a binding that a later webhook then refuses.
    refused = {"apiVersion": "v1", "kind": "Binding", "target": {"name": "node-a"},
               "metadata": {"name": web.name, "namespace": namespace}}
    wait_for(lambda: admit(operator, refused) and "rack" in api.refresh(web).labels)
    assert api.refresh(web).labels == {"locality": "zone-a", "rack": "r1"}
    since = api.refresh(web)["metadata"]["resourceVersion"]
    api.bind(web, "node-b")
    [bound] = first_bound_states(api, namespace, since, 1)
    assert bound.labels["locality"] == "zone-b" and "rack" not in bound.labels


def test_a_bindings_annotations_displace_neither_a_forced_key_nor_the_record(api, namespace,
                                                                             apply_policy):
    apply_policy(locality(targetType="Annotation", onConflict="Overwrite"))
    web = unscheduled(api, namespace)
    api.bind(web, "node-a", {"annotations": {"locality": "stale", RECORD: "{}", "own": "kept"}})
    [bound] = first_bound_states(api, namespace, web["metadata"]["resourceVersion"], 1)
    assert (bound.annotations["locality"], bound.annotations["own"]) == ("zone-a", "kept")
    assert "zone-a" in bound.annotations[RECORD]


def test_bindings_that_wait_hold_no_more_than_their_text(namespace, proxy, start_proxied,
                                                         apply_policy):
    # Sliced, each of these takes 29 MB.
    body = json.dumps(review_of({
        "apiVersion": "v1", "kind": "Binding", "target": {"name": "node-a"},
        "metadata": {"name": "web", "namespace": namespace}}, padding=[0] * 400000)).encode()
    reads = {"verb": "get", "resource": "pods"}
    with ExitStack() as stack:
        operator = start_proxied(environment={"ASAN_OPTIONS": "quarantine_size_mb=1"})
        apply_policy(locality())
        before = operator.metrics().total(RESIDENT)
        stack.enter_context(proxy.fault(lambda call: call.hang(), **reads))
        for _ in range(6):
            stack.enter_context(connect(operator)).socket.sendall(request_head(len(body)) + body)
        wait_for(lambda: len(proxy.calls(**reads)) >= 6)
        assert operator.metrics().total(RESIDENT) - before < 100e6


def test_a_binding_waits_for_a_node_that_the_cache_lacks(api, namespace, proxy, start_proxied):
    with proxy.fault(lambda call: call.hang(), verb="list", resource="nodes"):
        operator = start_proxied("--controllers=*,-pods")
        api.create(locality())
        web = unscheduled(api, namespace)
        binding = {"apiVersion": "v1", "kind": "Binding", "target": {"name": "node-a"},
                   "metadata": {"name": web.name, "namespace": namespace}}
        wait_for(lambda: admit(operator, binding) and api.refresh(web).labels)
        assert api.refresh(web).labels == {"locality": "zone-a"}
        assert proxy.calls(verb="get", resource="nodes")


def test_a_label_that_the_controller_selects_on_is_left_alone(api, namespace, apply_policy):
    manifest = locality(onConflict="Overwrite")
    manifest["spec"]["labels"] = [{"key": "tier", "value": "web", "onConflict": "Overwrite"},
                                  {"key": "free", "value": "yes"}]
    apply_policy(manifest)
    api.create(deployment("web", namespace, replicas=2, labels={"locality": "x"}, selector={
        "matchLabels": {"app": "web", "locality": "x"},
        "matchExpressions": [{"key": "tier", "operator": "DoesNotExist"}]}))

    def both_skipped():
        status = wait_for_condition(api, "locality", "Synced").status
        assert status["pods"]["skipped"] == 2
        assert all(each.spec.get("nodeName") for each in api.list("Pod", namespace))
        return any("SelectorKey" in finding for finding in status["findings"])
    wait_for(both_skipped)

    # This label comes back by a patch that knows the pod's node.
    for each in api.list("Pod", namespace):
        api.label("Pod", each.name, namespace, labels={"free": None})
    stays(lambda: [(each.labels["locality"], each.labels.get("tier"), each.labels["free"])
                   for each in api.list("Pod", namespace)] == [("x", None, "yes")] * 2, seconds=1,
          after=lambda: all("free" in each.labels for each in api.list("Pod", namespace)))
