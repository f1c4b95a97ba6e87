"""Policies and pods that ask for more than a review may cost, and a namespace that insists.

While that one floods the webhook, another's pods must still be changed, and the Lease kept.
"""

import contextlib
import json
from functools import partial

import pytest

from support import (OPERATOR_NAMESPACE, heavy, pod, policy, wait_for, wait_for_count,
                     wait_for_webhooks)
from support.clients import LABELLER, Flood, Traffic, connect, insist, request_head, was_patched
from support.operators import NO_RATE_LIMIT
from support.policies import condition
from support.reviews import admit, review_of
from support.status import record, wait_for_counts, wait_for_finding

LEASE = ("Lease", "podmutator", OPERATOR_NAMESPACE)
# At the default period of 2 s, these outlast the time within which a leader must renew.
RENEWALS = 7
# Few, as the test ends by waiting for their last reviews.
FLOOD_CONNECTIONS = 16


@pytest.fixture
def start_with(api, start_operator):
    """Returns an operator that applies these policies. Hundreds are quickest loaded at a start."""
    def start(policies):
        heavy.create_all(api, policies)
        operator = start_operator(*NO_RATE_LIMIT)
        operator.ca_file()
        # A replica is ready before it has had all its verdicts, if those take long.
        wait_for_count(lambda: operator.log.count("policy loaded"), len(policies), "policies")
        wait_for_webhooks(api)
        return operator
    return start


def admit_repeatably(api, operator, manifest):
    admitted = api.create(manifest, dry_run=True)
    assert admit(operator, manifest) == admit(operator, manifest)
    assert "patch" not in admit(operator, admitted)
    return admitted


def labels_of(policies):
    return {rule["key"]: rule["value"] for each in policies for rule in each["spec"]["labels"]}


def names(manifests):
    return [each["metadata"]["name"] for each in manifests]


def variables_of(container):
    return [each["name"] for each in container["env"]]


def assert_warned_of(admitted, first_skipped):
    assert admitted.warnings and all("TooLarge" in each for each in admitted.warnings)
    assert first_skipped["metadata"]["name"] in admitted.warnings[0]


def check_labelled(api, namespace):
    assert api.create(pod("web", namespace), dry_run=True).labels.get("tier") == "web"


def test_more_labels_than_can_be_ours(api, namespace, start_with):
    policies = heavy.policies(21, heavy.most_labels, [namespace])
    fitting = heavy.MOST_RECORD_ENTRIES // heavy.MOST_LABELS_IN_A_POLICY
    admitted = admit_repeatably(api, start_with(policies), pod("web", namespace))
    assert admitted.labels == labels_of(policies[:fitting])
    assert_warned_of(admitted, policies[fitting])


def test_a_record_that_is_already_full(api, namespace, start_with):
    policies = heavy.policies(1, heavy.most_labels, [namespace])
    manifest = heavy.pod_with_full_record(namespace)
    admitted = admit_repeatably(api, start_with(policies), manifest)
    assert admitted.labels == manifest["metadata"]["labels"]
    assert_warned_of(admitted, policies[0])


def test_annotations_that_leave_little_room_for_the_record(api, namespace, start_with):
    policies = heavy.policies(500, heavy.label, [namespace])
    operator = start_with(policies)
    full = admit_repeatably(api, operator, heavy.annotated_pod(namespace))
    assert not full.labels
    assert_warned_of(full, policies[0])

    roomier = admit_repeatably(api, operator, heavy.annotated_pod(namespace, room=2000))
    fitting = len(roomier.labels)
    assert fitting > 30 and roomier.labels == labels_of(policies[:fitting])
    assert_warned_of(roomier, policies[fitting])


def test_audit_policies_beside_as_many_enforced_ones(api, namespace, start_with):
    def both(name):
        return {**heavy.label(name), **heavy.variable(name)}
    enforced = heavy.policies(200, both, [namespace])
    audited = heavy.policies(200, both, [namespace], prefix="audited", mode="Audit")
    admitted = admit_repeatably(api, start_with(enforced + audited), pod("web", namespace))
    assert admitted.labels == labels_of(enforced)
    assert variables_of(admitted.spec["containers"][0]) == names(enforced)
    assert names(audited)[0] in admitted.warnings[0]
    assert not any("TooLarge" in warning for warning in admitted.warnings)


def test_more_policies_than_the_record_can_list(api, namespace, start_with):
    policies = heavy.policies(1100, heavy.variable, [namespace])
    fitting = heavy.MOST_RECORD_ENTRIES
    admitted = admit_repeatably(api, start_with(policies), pod("web", namespace))
    assert variables_of(admitted.spec["containers"][0]) == names(policies[:fitting])
    assert set(record(admitted)["policies"]) == set(names(policies[:fitting]))
    assert_warned_of(admitted, policies[fitting])


def test_a_rule_reaches_every_container_of_a_wide_pod_or_none(api, namespace, start_with):
    policies = heavy.policies(200, heavy.variable, [namespace])
    operator = start_with(policies)
    own = variables_of(heavy.wide_pod(namespace, 1, 100)["spec"]["containers"][0])

    def assert_applied(admitted, applied):
        assert set(record(admitted)["policies"]) == set(names(applied))
        for each in admitted.spec["containers"]:
            assert variables_of(each) == own + names(applied)

    tenth = admit_repeatably(api, operator, heavy.wide_pod(namespace, 20, 100))
    assert_applied(tenth, policies)
    assert not tenth.warnings

    wide = heavy.wide_pod(namespace, 200, 100)
    admitted = api.create(wide, dry_run=True)
    fitting = len(record(admitted).get("policies", ()))
    assert 0 < fitting < len(policies)
    assert_applied(admitted, policies[:fitting])
    assert_warned_of(admitted, policies[fitting])
    assert admit(operator, wide) == admit(operator, wide)


@pytest.mark.parametrize("rules, all_fit", [(heavy.variable, True), (heavy.ten_variables, False)],
                         ids=["fitting", "overflowing"])
def test_a_wide_stored_pod_is_assessed_while_admission_goes_on(api, cluster, namespace, start_with,
                                                               rules, all_fit):
    other = cluster.add_namespace(f"{namespace}-other")
    policies = heavy.policies(30, rules, [namespace])
    first, *_, last = names(policies)
    stored = api.create(heavy.stored_pod(namespace))
    small = api.create(pod("small", other))

    def unrelated(value):
        return policy("unrelated", {"namespaces": [other]},
                      labels=[{"key": "tier", "value": "web"}, {"key": "edit", "value": value}])
    operator = start_with([*policies, unrelated("first")])
    with Traffic(lambda: check_labelled(api, other)):
        wait_for_counts(api, first, needsRecreation=1)
        api.apply(unrelated("second"))
        wait_for(lambda: api.refresh(small).labels.get("edit") == "second")
        wait_for_counts(api, "unrelated", upToDate=1)
        wait_for(lambda: not operator.metrics().total("podmutator_queue_depth"))
    wait_for_counts(api, first, needsRecreation=1)
    if all_fit:
        wait_for_counts(api, last, needsRecreation=1)
    else:
        wait_for_counts(api, last, skipped=1)
        wait_for_finding(api, last, "TooLarge", stored)


def test_a_rule_that_loses_in_every_container_is_reported_for_twenty(api, namespace, start_with):
    winner, loser = policies = heavy.policies(2, heavy.contested_variable, [namespace])
    start_with(policies)
    api.create(heavy.wide_pod(namespace, 200, 1))
    reported = wait_for_counts(api, loser["metadata"]["name"], skipped=1)
    *shown, rest = condition(reported, "Conflict")["message"].split("; ")
    assert all(winner["metadata"]["name"] in each for each in shown)
    assert rest == f"and {20 - len(shown)} more"


def test_a_waiting_review_is_dropped_only_once_its_caller_has_hung_up(api, namespace, start_with):
    operator = start_with([heavy.repeating_policies(namespace)[0], LABELLER])
    costly = heavy.wide_pod(namespace, 240, 0)
    body = json.dumps(review_of(costly)).encode()
    replies = []

    def time_out_behind_late_but_patient_callers():
        with contextlib.ExitStack() as stack:
            patient = [stack.enter_context(connect(operator)) for _ in range(5)]
            # After this, those handshakes are over, and the API server has a connection too.
            check_labelled(api, namespace)
            operator.replica.pause()
            for each in patient:
                each.socket.sendall(request_head(len(body), target="/mutate?timeout=1ms") + body)
            api.delete("Pod", api.create(costly).name, namespace)
            operator.replica.resume()
            replies.extend(each.reply() for each in patient)
        check_labelled(api, namespace)  # Its turn comes after theirs.
        return operator.metrics().total("podmutator_reviews_total", result="unavailable")
    wait_for(time_out_behind_late_but_patient_callers)
    assert all(map(was_patched, replies))


def test_a_flood_holds_up_neither_another_namespace_nor_the_lease(api, cluster, namespace,
                                                                  start_with):
    other = cluster.add_namespace(f"{namespace}-other")
    operator = start_with([*heavy.costly_policies(namespace), LABELLER])
    before = wait_for(lambda: api.find(*LEASE)).spec
    worst, renewals = heavy.worst_pod(namespace), set()
    send = partial(insist, operator.replica.webhook_port, operator.ca_file(),
                   json.dumps(review_of(worst)).encode())
    with Flood(send, FLOOD_CONNECTIONS) as flood, Traffic(lambda: check_labelled(api, other)):
        def outlasted():
            renewals.add(api.get(*LEASE).spec["renewTime"])
            assert len(renewals) >= RENEWALS and flood.results[200] > 1, (renewals, flood.results)
            return True
        wait_for(outlasted, "the Lease to be renewed during the flood")
    assert {**api.get(*LEASE).spec, "renewTime": None} == {**before, "renewTime": None}
    assert operator.metrics().total("podmutator_skips_total", reason="TooLarge")
