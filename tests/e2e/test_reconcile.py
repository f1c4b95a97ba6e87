"""The reconciler keeps running pods' labels and annotations in line."""

import json

from support import REGION, ZONE, condition, example, pod, policy, wait_for, wait_for_condition
from support.installation import operator_may
from support.other_webhook import other_webhook
from support.status import (RECORD, events, record, wait_for_counts, wait_for_finding,
                            wait_for_rest)

TIER = [{"key": "tier", "value": "web"}]
RACK = "example.com/rack"
EVALUATIONS = "podmutator_reconciler_evaluations_total"


def test_a_backfill_writes_each_pod_once(api, namespace, operator, apply_policy, audit):
    # More than are ever in flight at once. No scheduler takes them, so nobody else writes them.
    pods = [api.create(pod(f"web-{n}", namespace, schedulerName="none")) for n in range(40)]
    apply_policy(policy("backfill", labels=TIER, annotations=[{"key": "team", "value": "shop"}]))

    wait_for_counts(api, "backfill", upToDate=len(pods))
    for each in api.list("Pod", namespace):
        assert each.labels == {"tier": "web"} and each.annotations["team"] == "shop"
    wait_for(lambda: len(audit.writes(resource="pods")) >= len(pods))
    writes = audit.writes(resource="pods")
    assert (sorted((write.name, write.body["metadata"]["uid"]) for write in writes)
            == sorted((each.name, each["metadata"]["uid"]) for each in pods))
    wait_for(lambda: operator.metrics().total("podmutator_changes_total", policy="backfill",
                                              moment="reconcile") == 40)
    metrics = operator.metrics()
    assert metrics.total("podmutator_pods", policy="backfill", coverage="upToDate") == 40
    assert [value for name, _, value in metrics.samples
            if name == "podmutator_queue_depth"] == [0, 0]


def test_the_node_labels_example_follows_a_relabelled_node(api, namespace, apply_policy):
    old = api.create(pod("old", namespace, nodeName="node-a"))
    elsewhere = api.create(pod("elsewhere", namespace, nodeName="node-b"))
    apply_policy(example("node-labels"))
    new = api.create(pod("new", namespace, nodeSelector={"kubernetes.io/hostname": "node-a"}))
    for each in (old, new):
        wait_for(lambda: api.refresh(each).labels == {ZONE: "zone-a", REGION: "north"})

    api.label("Node", "node-a", labels={ZONE: "zone-c", REGION: None})
    for each in (old, new):
        wait_for(lambda: api.refresh(each).labels.get(ZONE) == "zone-c")
    assert api.refresh(old).labels == api.refresh(new).labels == {ZONE: "zone-c"}
    assert api.refresh(elsewhere).labels == {ZONE: "zone-b", REGION: "north"}


def test_a_node_that_gets_the_label_later_queues_only_its_pods(cluster, api, namespace, operator,
                                                               apply_policy, audit):
    web = api.create(pod("web", namespace, nodeName="node-a"))
    for number in range(5):
        api.create(pod(f"other-{number}", namespace, nodeName="node-b"))
    apply_policy(policy("rack", labelTransfers=[{"name": "rack", "sourceKey": RACK}]))
    wait_for_counts(api, "rack", upToDate=6)
    assert not audit.writes(resource="pods")
    before = operator.metrics().total(EVALUATIONS)

    # One watch brings all of these, so the heartbeats have been seen when the label has.
    for second in range(5):
        api.patch("Node", "node-b", subresource="status", body={"status": {"conditions": [
            {"type": "Ready", "status": "True",
             "lastHeartbeatTime": f"2030-01-01T00:00:0{second}Z"}]}})
    api.label("Node", "node-a", labels={RACK: "r1"})
    wait_for(lambda: cluster.labels_of(web) == {RACK: "r1"})
    # For the node's change, for the reply to the patch, and for the patched pod.
    assert 1 <= operator.metrics().total(EVALUATIONS) - before <= 3


def test_pods_follow_a_relabelled_namespace(api, namespace, apply_policy):
    web = api.create(pod("web", namespace))
    apply_policy(policy("team", {"namespaceSelector": {"matchLabels": {"billed": "yes"}}},
                        labelTransfers=[{"name": "team", "source": "Namespace",
                                         "sourceKey": "team", "targetType": "Annotation"}]))
    for labels, team in [({"billed": "yes", "team": "shop"}, "shop"), ({"team": "bank"}, "bank"),
                         ({"billed": None}, None)]:
        api.label("Namespace", namespace, labels=labels)
        wait_for(lambda: api.refresh(web).annotations.get("team") == team)
    assert api.refresh(web).annotations == {}


def test_report_leaves_running_pods_alone(api, namespace, apply_policy, audit):
    old = api.create(pod("old", namespace))
    apply_policy(policy("tier", labels=TIER, reconcile={"pods": "Report"}))
    assert api.create(pod("new", namespace)).labels == {"tier": "web"}

    wait_for_counts(api, "tier", upToDate=1, pending=1)
    assert wait_for_finding(api, "tier", "Pending", old) == 'labels[tier]: set label tier to "web"'
    assert not audit.writes(resource="pods")


def test_a_writer_that_keeps_undoing_a_change_is_reported(api, namespace, apply_policy, audit):
    tier = apply_policy(policy("tier", labels=TIER))
    web = api.create(pod("web", namespace, schedulerName="none"))

    def undo_until_reported():
        if api.refresh(web).labels:
            api.label("Pod", "web", namespace, labels={"tier": None})
        findings = api.refresh(tier).status.get("findings", [])
        return any(line.startswith(f"Fight: Pod {namespace}/web: ") for line in findings)
    wait_for(undo_until_reported)
    # The first three are prompt, and the next waits long enough to be reported.
    assert 3 <= len(audit.writes(resource="pods", code=200)) <= 6
    wait_for(lambda: events(api, tier, "Fight"))

    wait_for(lambda: api.refresh(web).labels == {"tier": "web"})
    assert "findings" not in wait_for_counts(api, "tier", upToDate=1).status


def mirror(seen):
    """Keeps the label `has-tier` in step with `tier`."""
    has_tier = "tier" in seen["metadata"]["labels"]
    return [{"op": "add", "path": "/metadata/labels/has-tier", "value": str(has_tier)}]


def test_a_webhook_that_mirrors_our_label_into_the_match_is_a_fight(cluster, api, namespace,
                                                                    apply_policy, audit):
    web = api.create(pod("web", namespace, {"has-tier": "False"}, schedulerName="none"))
    with other_webhook(cluster, "mirror", "UPDATE", mirror):
        wait_for(lambda: api.patch("Pod", "web", namespace, dry_run=True, body={
            "metadata": {"labels": {"tier": "tried"}}}).labels["has-tier"] == "True")
        apply_policy(policy("tier", {"podSelector": {"matchLabels": {"has-tier": "False"}}},
                            labels=TIER))

        assert "matches on" in wait_for_finding(api, "tier", "Fight", web)
        assert len(audit.writes(resource="pods", code=200)) <= 15

        apply_policy(policy("tier", labels=TIER))
        assert "findings" not in wait_for_counts(api, "tier", upToDate=1).status


def test_a_node_that_is_relabelled_again_and_again_is_no_fight(cluster, api, namespace,
                                                               apply_policy):
    web = api.create(pod("web", namespace, nodeName="node-a"))
    rack = apply_policy(policy("rack", labelTransfers=[{"name": "rack", "sourceKey": RACK}]))
    for value in "ab" * 8:
        api.label("Node", "node-a", labels={RACK: value})
        wait_for(lambda: cluster.labels_of(web) == {RACK: value})
    assert not events(api, rack, "Fight")


def test_a_forged_binding_review_is_corrected(api, namespace, operator, apply_policy):
    apply_policy(policy("zone", labelTransfers=[
        {"name": "zone", "sourceKey": ZONE, "targetKey": "locality"}]))
    unbound, bound = (api.create(pod(name, namespace, schedulerName="none"))
                      for name in ("unbound", "bound"))
    for each in (unbound, bound):
        operator.replica.post(json={
            "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
            "request": {"uid": "forged", "kind": {"version": "v1", "kind": "Binding"},
                        "operation": "CREATE", "subResource": "binding", "namespace": namespace,
                        "object": {"metadata": {"name": each.name},
                                   "target": {"kind": "Node", "name": "node-b"}}}})
        assert api.refresh(each).labels == {"locality": "zone-b"}

    api.bind(bound, "node-a")
    assert api.refresh(bound).labels["locality"] == "zone-a"
    wait_for(lambda: api.refresh(unbound).labels == {})
    assert api.refresh(unbound).annotations == {}


def test_a_garbled_or_forged_record_does_no_harm(api, namespace, apply_policy, audit):
    def claim(**sections):
        return json.dumps({"v": 1, "policies": {"tier": sections}})
    later = '{"v":2,"policies":7}'
    records = [
        later, "", "{", "null", "[" * 100_000, '{"v":1,"policies":{"tier":[]}}',
        '{"v":1,"policies":{"\\u0000":{"labels":{"a":"b"}}}}',
        '{"v":1,"rollouts":{"tier":{"state":"Requested","restart":true}}}',
        claim(labels={"tier": 7}), claim(items={"a": "b"}), claim(rules={"\n": "\x1b"}),
        claim(labels={"tier": "forged", "admin": "true"}),
        claim(labels={"own": "mine"}, replacedLabels={"own": "forged"}),
        claim(annotations={RECORD: "x"}), claim(items={"list": ["forged"]}),
        claim(labels={f"key-{number}": "forged" for number in range(5000)}),
    ]

    def create_pods(prefix):
        for number, text in enumerate(records):
            api.create(pod(f"{prefix}-{number}", namespace, {"own": "mine"}, {RECORD: text},
                           schedulerName="none"))
    create_pods("running")
    apply_policy(policy("tier", labels=TIER))
    create_pods("admitted")

    wait_for_counts(api, "tier", upToDate=2 * len(records))
    wait_for_rest(audit)
    for each in api.list("Pod", namespace):
        assert each.labels == {"own": "mine", "tier": "web"}, each.name
        assert list(each.annotations) == [RECORD], each.name
        if each.name.endswith("-0"):
            assert each.annotations[RECORD] == later
        else:
            assert record(each)["policies"]["tier"]["labels"] == {"tier": "web"}, each.name


def test_a_patch_for_a_pod_that_has_been_recreated_is_dropped(cluster, api, namespace,
                                                              start_proxied, proxy, audit):
    first = api.create(pod("web-0", namespace, nodeName="node-a"))
    api.create(policy("zone", labelTransfers=[
        {"name": "zone", "sourceKey": ZONE, "targetKey": "locality"}]))
    with proxy.hold(verb="patch", resource="pods"):
        operator = start_proxied("--controllers=*,-webhook-config")
        wait_for(lambda: proxy.calls(verb="patch", resource="pods"))
        api.delete("Pod", "web-0", namespace)
        second = api.create(pod("web-0", namespace, nodeName="node-b"))

    wait_for(lambda: cluster.labels_of(second) == {"locality": "zone-b"})
    wait_for(lambda: len(audit.writes(resource="pods", name="web-0")) == 2)
    assert ({(write.body["metadata"]["uid"], write.code == 200)
             for write in audit.writes(resource="pods", name="web-0")}
            == {(first["metadata"]["uid"], False), (second["metadata"]["uid"], True)})
    assert "cannot patch" not in operator.log


def test_a_missing_permission_to_patch_pods_is_named(api, namespace, operator, apply_policy):
    role = api.get("ClusterRole", "podmutator")

    def set_rules(rules):
        api.patch("ClusterRole", "podmutator", body={"rules": rules})
    set_rules([{**rule, "verbs": ["get", "list", "watch"]} if rule["resources"] == ["pods"]
               else rule for rule in role["rules"]])
    wait_for(lambda: not operator_may(api, "patch", "", "pods"))
    web = api.create(pod("web", namespace))
    apply_policy(policy("tier", labels=TIER))

    cause = wait_for_finding(api, "tier", "WriteFailed", web)
    assert "permission to patch pods" in cause
    assert cause in condition(wait_for_condition(api, "tier", "Synced", "False"),
                              "Synced")["message"]
    assert cause in operator.log

    set_rules(role["rules"])
    assert "findings" not in wait_for_counts(api, "tier", upToDate=1).status
