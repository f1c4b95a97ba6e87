"""The Role owns what the operator keeps in its namespace, so an uninstall leaves none of it."""

import pytest

import support
from support import OPERATOR_NAMESPACE, OPERATOR_USER, pod, policy, stays, tenant_policy, wait_for
from support.installation import (CRD, POLICY_CRD, TENANT_CRD, operator_may, operator_state,
                                  user_may)
from support.operators import SHORT_LEASE
from support.status import wait_for_rest
from support.tenants import TENANT_FLAG

ROLE = ("Role", "podmutator", OPERATOR_NAMESPACE)
SECRET = ("Secret", "podmutator-tls", OPERATOR_NAMESPACE)
LEASE = ("Lease", "podmutator", OPERATOR_NAMESPACE)


def tier(value):
    return [{"key": "tier", "value": value}]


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
    for rule in role["rules"]:
        if rule["resources"][0] in of:
            rule["verbs"] = [each for each in rule["verbs"] if each not in verbs]
    api.replace({**role, "rules": [rule for rule in role["rules"] if rule["verbs"]]})


def test_what_has_no_owner_gets_one_once_that_is_allowed(cluster, api, start_operator,
                                                         apply_policy):
    withhold(api, "list", "watch", of=["roles"])
    wait_for(lambda: not user_may(api, OPERATOR_USER, "list", "rbac.authorization.k8s.io", "roles",
                                  OPERATOR_NAMESPACE, "podmutator"))
    operator = start_operator(*SHORT_LEASE)
    apply_policy(policy("tier", labels=tier("web")))
    wait_for(lambda: owners(api) == [("ControllerRevision", []), ("Lease", []), ("Secret", [])])
    certificate = api.get(*SECRET)["data"]

    support.install(cluster)

    wait_until_the_role_owns(api, "ControllerRevision", "Lease", "Secret")
    assert api.get(*SECRET)["data"] == certificate
    assert "lost the lead" not in operator.log


def test_it_works_on_where_an_owner_is_refused(api, start_operator, apply_policy):
    withhold(api, "delete", of=["leases", "secrets"])
    operator = start_operator(*SHORT_LEASE)
    wait_until_the_role_owns(api, "Lease", "Secret")
    for each in (SECRET, LEASE):
        api.patch(*each, body={"metadata": {"ownerReferences": None}})
    wait_for(lambda: "cannot give an object its owner" in operator.log)
    apply_policy(policy("tier", labels=tier("web")))
    assert "lost the lead" not in operator.log


def test_anothers_owner_stays(api, start_operator):
    start_operator(*SHORT_LEASE)
    wait_until_the_role_owns(api, "Lease", "Secret")
    theirs = [{"apiVersion": "v1", "kind": "Namespace", "name": "default",
               "uid": api.get("Namespace", "default")["metadata"]["uid"]}]
    api.patch(*SECRET, body={"metadata": {"ownerReferences": theirs}})
    api.patch(*LEASE, body={"metadata": {"ownerReferences": None}})
    stays(lambda: api.get(*SECRET)["metadata"]["ownerReferences"] == theirs,
          after=lambda: api.get(*LEASE)["metadata"].get("ownerReferences"), seconds=1)


def test_a_role_that_is_made_anew_owns_everything_again(cluster, api, start_operator, apply_policy):
    start_operator(*SHORT_LEASE)
    apply_policy(policy("tier", labels=tier("web")))
    wait_until_the_role_owns(api, "ControllerRevision", "Lease", "Secret")
    certificate = api.get(*SECRET)["data"]

    api.delete(*ROLE)
    wait_for(lambda: not owners(api))
    support.install(cluster)

    wait_until_the_role_owns(api, "ControllerRevision", "Lease", "Secret")
    assert api.get(*SECRET)["data"] == certificate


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
