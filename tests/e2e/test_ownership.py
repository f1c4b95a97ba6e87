"""The Role owns what the operator keeps in its namespace, so an uninstall leaves none of it."""

import pytest

import support
from support import OPERATOR_NAMESPACE, OPERATOR_USER, pod, policy, stays, tenant_policy, wait_for
from support.authority import Identity
from support.installation import (CRD, POLICY_CRD, TENANT_CRD, operator_may, operator_state,
                                  user_may)
from support.operators import SHORT_LEASE
from support.status import wait_for_rest
from support.tenants import TENANT_FLAG

ROLE = ("Role", "podmutator", OPERATOR_NAMESPACE)
SECRET = ("Secret", "podmutator-tls", OPERATOR_NAMESPACE)
LEASE = ("Lease", "podmutator", OPERATOR_NAMESPACE)
OWNED = ("ControllerRevision", "Lease", "Secret")
LOADED = "serving a certificate"
# The Lease gets its owner after a renewal. With a short term, a slow machine would lose the lead.
FREQUENT_RENEWALS = "--leader-elect-retry-period=250ms"


def tier(value):
    return [{"key": "tier", "value": value}]


INVALID_EDIT = policy("tier", labels=tier("new"), overlays=[{"name": "a", "pod": {"typo": 1}}])


def owners(api):
    """For each kind of object in the namespace, the uids of the owners."""
    return sorted((each["kind"], [owner["uid"]
                                  for owner in each["metadata"].get("ownerReferences", [])])
                  for each in operator_state(api) if each.namespace)


def wait_until_the_role_owns(api, *kinds):
    uid = api.get(*ROLE)["metadata"]["uid"]
    wait_for(lambda: owners(api) == [(kind, [uid]) for kind in kinds])


def withhold(api, *verbs, of):
    role = api.get(*ROLE)
    rules = [rule for rule in role["rules"] if rule["resources"][0] in of]
    for rule in rules:
        rule["verbs"] = [each for each in rule["verbs"] if each not in verbs]
    api.replace({**role, "rules": [rule for rule in role["rules"] if rule["verbs"]]})
    last = rules[-1]
    wait_for(lambda: not user_may(api, OPERATOR_USER, verbs[0], last["apiGroups"][0],
                                  last["resources"][0], OPERATOR_NAMESPACE,
                                  last["resourceNames"][0]))


def disown(api, *keys):
    for each in keys:
        api.patch(*each, body={"metadata": {"ownerReferences": None}})


def test_what_has_no_owner_gets_one_once_that_is_allowed(cluster, api, start_operator,
                                                         apply_policy):
    withhold(api, "list", "watch", of=["roles"])
    operator = start_operator(FREQUENT_RENEWALS)
    apply_policy(policy("tier", labels=tier("web")))
    wait_for(lambda: owners(api) == [(kind, []) for kind in OWNED])
    certificate = api.get(*SECRET)["data"]
    operator.stop()
    operator.start()
    assert "owner" not in operator.log and "roles" not in operator.log

    support.install(cluster)

    wait_until_the_role_owns(api, *OWNED)
    assert api.get(*SECRET)["data"] == certificate
    assert "lost the lead" not in operator.log


def test_the_role_is_read_again_after_a_brief_denial(api, proxy, start_proxied):
    start_proxied(FREQUENT_RENEWALS)
    wait_until_the_role_owns(api, "Lease", "Secret")
    watch = proxy.watch("roles")
    with proxy.fault(lambda call: call.refuse(403), resource="roles"):
        watch.cut()
        wait_for(lambda: proxy.calls(resource="roles", status=403))
    proxy.watch("roles")
    disown(api, SECRET, LEASE)
    wait_until_the_role_owns(api, "Lease", "Secret")


def test_an_edit_that_overtakes_the_adoption_only_delays_it(api, proxy, start_proxied):
    operator = start_proxied()
    wait_until_the_role_owns(api, "Lease", "Secret")
    adoptions = {"resource": "secrets", "verb": "patch"}
    earlier = len(proxy.calls(**adoptions))
    with proxy.hold(**adoptions):
        disown(api, SECRET)
        wait_for(lambda: proxy.calls(**adoptions)[earlier:])
        # A new certificate shows that the operator has seen the edit, and is the last change.
        loads = operator.log.count(LOADED)
        api.patch(*SECRET, body={"data": {"tls.key": "anVuaw=="}})
        wait_for(lambda: operator.log.count(LOADED) > loads)
    wait_until_the_role_owns(api, "Lease", "Secret")


def test_it_works_on_where_an_owner_is_refused(api, start_operator, apply_policy):
    operator = start_operator(FREQUENT_RENEWALS)
    wait_until_the_role_owns(api, "Lease", "Secret")
    withhold(api, "delete", of=["leases", "secrets"])
    disown(api, SECRET, LEASE)
    wait_for(lambda: "cannot give an object its owner" in operator.log)
    apply_policy(policy("tier", labels=tier("web")))
    assert "lost the lead" not in operator.log


def test_anothers_owner_stays(api, start_operator):
    start_operator(FREQUENT_RENEWALS)
    wait_until_the_role_owns(api, "Lease", "Secret")
    theirs = [{"apiVersion": "v1", "kind": "Namespace", "name": "default",
               "uid": api.get("Namespace", "default")["metadata"]["uid"]}]
    api.patch(*SECRET, body={"metadata": {"ownerReferences": theirs}})
    disown(api, LEASE)
    stays(lambda: api.get(*SECRET)["metadata"]["ownerReferences"] == theirs,
          after=lambda: api.get(*LEASE)["metadata"].get("ownerReferences"), seconds=1)


def test_a_secret_that_the_user_made_gets_no_owner(api, start_operator):
    """It holds their CA, under which the operator issues its certificate."""
    authority = Identity()
    entries = {"ca.crt": authority.certificate.decode(), "ca.key": authority.key.decode()}
    api.create({"apiVersion": "v1", "kind": "Secret", "stringData": entries, "metadata": {
        "name": SECRET[1], "namespace": OPERATOR_NAMESPACE,
        "labels": {"app.kubernetes.io/name": "podmutator"}}})
    start_operator(FREQUENT_RENEWALS)
    assert "tls.crt" in api.label(*SECRET, labels={"edited": "since"})["data"]
    disown(api, LEASE)
    stays(lambda: ("Secret", []) in owners(api), seconds=1,
          after=lambda: api.get(*LEASE)["metadata"].get("ownerReferences"))


def test_running_replicas_lose_nothing_when_the_role_is_made_anew(
        cluster, api, namespace, start_operator, apply_policy, apply_invalid):
    operator = start_operator(*SHORT_LEASE, replicas=2)
    apply_policy(policy("tier", labels=tier("web")))
    apply_invalid(INVALID_EDIT)
    wait_until_the_role_owns(api, *OWNED)
    certificate = api.get(*SECRET)["data"]

    api.delete(*ROLE)
    wait_for(lambda: not owners(api))
    support.install(cluster)

    wait_until_the_role_owns(api, *OWNED)
    wait_for(lambda: operator.metrics().total("podmutator_leader") == 1)
    operator.stop()
    operator.start()
    assert api.get(*SECRET)["data"] == certificate
    wait_for(lambda: api.create(pod("web", namespace), dry_run=True).labels == {"tier": "web"})


def test_what_outlasts_a_role_that_is_made_anew_while_no_replica_runs(
        cluster, api, kubectl, namespace, start_operator, apply_policy, apply_invalid):
    operator = start_operator(FREQUENT_RENEWALS)
    apply_policy(policy("team", labels=[{"key": "team", "value": "a"}]))
    apply_policy(policy("tier", labels=tier("web")))
    apply_invalid(INVALID_EDIT)
    wait_until_the_role_owns(api, "ControllerRevision", *OWNED)

    for cascade, kept, labels in (("orphan", 4, {"team": "a", "tier": "web"}),
                                  ("background", 0, {"team": "a"})):
        operator.stop()
        kubectl("delete", "role", "podmutator", "-n", OPERATOR_NAMESPACE, f"--cascade={cascade}")
        wait_for(lambda: len(owners(api)) == kept)
        support.install(cluster)
        operator.start()
        wait_until_the_role_owns(api, *["ControllerRevision"] * len(labels), "Lease", "Secret")
        wait_for(lambda: api.create(pod("web", namespace), dry_run=True).labels == labels)


@pytest.mark.parametrize("first", [POLICY_CRD, TENANT_CRD])
def test_an_uninstall_that_takes_the_rights_last_changes_no_pod(cluster, api, namespace, audit,
                                                                start_operator, apply_policy,
                                                                first):
    """Helm takes them first, and kubectl the CRDs. Here the operator has time to notice each."""
    operator = start_operator(TENANT_FLAG, *SHORT_LEASE)
    apply_policy(policy("tier", labels=tier("web")))
    apply_policy(tenant_policy("team", namespace, labels=[*tier("own"), {"key": "team"}]))
    web = api.create(pod("web", namespace))
    assert web.labels == {"tier": "web", "team": ""}

    api.delete(CRD, first)
    wait_for(lambda: "reverting nothing" in operator.log)
    api.delete(CRD, TENANT_CRD if first == POLICY_CRD else POLICY_CRD)
    wait_for_rest(audit)
    api.delete("ClusterRole", "podmutator")
    api.delete(*ROLE)

    stays(lambda: not operator_state(api), seconds=1,
          after=lambda: "lost the lead" in operator.log and not operator_state(api))
    assert not operator_may(api, "patch", "", "pods")
    assert cluster.labels_of(web) == web.labels
