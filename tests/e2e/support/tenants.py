"""Tenants' policies, the components for them, and users whose rights end at a namespace."""

import collections
import itertools

from .api import ApiError
from .builders import policy
from .installation import manifests, user_may
from .policies import TENANT_KIND
from .waiting import wait_for

TENANT_FLAG = "--tenant-policies"
COMPONENTS = ("tenants", "viewers")
GROUP = "podmutator.dev"
TENANT_POLICIES = "namespacedpodmutationpolicies"
RIGHTS_POLICY = "podmutator-tenant-rights"
RBAC = "rbac.authorization.k8s.io/v1"

Member = collections.namedtuple("Member", "api kubeconfig user")
Member.__doc__ = """An Api, a --kubeconfig flag whose context has the namespace, and the name."""

_numbers = itertools.count(1)


def tenant_policy(name, namespace, match=None, **spec):
    """A NamespacedPodMutationPolicy. Without `match` it matches every pod of the namespace."""
    return {**policy(name, match, **spec), "kind": TENANT_KIND,
            "metadata": {"name": name, "namespace": namespace}}


def _bound_account(cluster, namespace, name, role, right, everywhere=False):
    """A new ServiceAccount, once the binding of `role` gives it `right`."""
    api, metadata = cluster.api, {"name": name, "namespace": namespace}
    api.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata})
    api.create({"apiVersion": RBAC, "kind": "ClusterRoleBinding" if everywhere else "RoleBinding",
                "metadata": {"name": name} if everywhere else metadata, "roleRef": role,
                "subjects": [{"kind": "ServiceAccount", **metadata}]})
    user = f"system:serviceaccount:{namespace}:{name}"
    wait_for(lambda: user_may(api, user, *right, namespace))
    token = cluster.token(name, namespace)
    kubeconfig = cluster.write_kubeconfig(name, {"token": token}, namespace=namespace)
    return Member(api.with_token(token), f"--kubeconfig={kubeconfig}", user)


def member(cluster, namespace, role, everywhere=False):
    """A new Member who holds only the built-in role admin, edit or view, in this namespace.

    With `everywhere`, it holds the role through a ClusterRoleBinding.
    """
    return _bound_account(cluster, namespace, f"{role}-{next(_numbers)}",
                          {"kind": "ClusterRole", "name": role}, ("get", "", "pods"), everywhere)


def member_with(cluster, namespace, rights):
    """A new Member who has only these rights in the namespace, each (verb, group, resource)."""
    name = f"member-{next(_numbers)}"
    cluster.api.create({
        "apiVersion": RBAC, "kind": "Role", "metadata": {"name": name, "namespace": namespace},
        "rules": [{"verbs": [verb], "apiGroups": [group], "resources": [resource]}
                  for verb, group, resource in rights]})
    return _bound_account(cluster, namespace, name, {"kind": "Role", "name": name}, rights[0])


def _objects_of(components):
    """What they add to config/default. The Deployment, which one patches, is not among those."""
    return [each for each in manifests(*components)
            if each["kind"] != "Deployment" and each not in manifests()]


def _wait_for_effect(cluster, components):
    """Waits until the API server acts as it does with just these of COMPONENTS."""
    tenants, viewers = (name in components for name in COMPONENTS)
    # Each role is aggregated from the one before, so they don't all change at once.
    for role in ("view", "edit", "admin"):
        user = member(cluster, "default", role).user
        wanted = {("get", "podmutationpolicies"): viewers,
                  ("get", TENANT_POLICIES): tenants or viewers,
                  ("create", TENANT_POLICIES): tenants and role == "admin"}
        wait_for(lambda: all(user_may(cluster.api, user, verb, GROUP, resource, "default") == may
                             for (verb, resource), may in wanted.items()),
                 f"the role {role} to be aggregated")
    author = member_with(cluster, "default", [("create", GROUP, TENANT_POLICIES)])

    def is_refused():
        try:
            author.api.create(tenant_policy("probe", "default"), dry_run=True)
        except ApiError as error:
            return RIGHTS_POLICY in error.message
        return False
    wait_for(lambda: is_refused() == tenants, "the API server to load its admission policies")


def install_components(cluster, components=COMPONENTS):
    """Applies the objects of these components, deletes the other's, and waits for the effect.

    It doesn't give an operator the flag. Clean-up between tests leaves these objects alone.
    """
    wanted = _objects_of(components)
    for each in _objects_of(COMPONENTS):
        if each in wanted:
            cluster.api.apply(each)
        else:
            cluster.api.delete(each["kind"], each["metadata"]["name"])
    _wait_for_effect(cluster, components)


def remove_components(cluster):
    install_components(cluster, ())
