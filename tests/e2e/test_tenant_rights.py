"""Who may do what to policies under the components `tenants` and `viewers`, with no operator."""

import pytest

from support import OPERATOR_NAMESPACE, ApiError, member, tenant_policy, wait_for
from support.installation import user_may
from support.policies import CLUSTER_KIND, TENANT_KIND
from support.tenants import GROUP, RIGHTS_POLICY, TENANT_POLICIES, member_with

pytestmark = pytest.mark.usefixtures("tenant_components")

WRITING = [(verb, GROUP, TENANT_POLICIES) for verb in ("create", "patch", "delete")]
ROLLED = ("deployments", "statefulsets", "daemonsets")
ALWAYS_NEEDED = [
    ("create", "", "pods"), ("patch", "", "pods"), ("get", "", "replicationcontrollers"),
    *(("get", "apps", each) for each in (*ROLLED, "replicasets")),
    ("get", "batch", "jobs"), ("get", "batch", "cronjobs")]
NEEDED_TO_ROLL = [("patch", "apps", each) for each in ROLLED]
RESTART = {"reconcile": {"stalePods": "Restart"}}
REGISTRATION = "MutatingWebhookConfiguration"


def tier(namespace, name="tier", **spec):
    return tenant_policy(name, namespace, labels=[{"key": "tier", "value": "web"}], **spec)


def edit(api, namespace, subresource=None, **body):
    return api.patch(TENANT_KIND, "tier", namespace, body=body, subresource=subresource)


def refusal(request):
    """The message with which a request is forbidden, or None if it succeeds."""
    try:
        request()
    except ApiError as error:
        assert error.code == 403, error
        return error.message
    return None


def allowed(**requests):
    return {name for name, request in requests.items() if not refusal(request)}


def allowed_on_policies(api, namespace):
    return allowed(
        get=lambda: api.get(TENANT_KIND, "tier", namespace),
        list=lambda: api.list(TENANT_KIND, namespace),
        create=lambda: api.create(tier(namespace, "new", **RESTART)),
        edit=lambda: edit(api, namespace, spec={"priority": 1}),
        write_status=lambda: edit(api, namespace, "status", status={"summary": "Enforcing"}),
        delete=lambda: api.delete(TENANT_KIND, "tier", namespace))


def test_an_admin_writes_and_the_others_read_in_their_own_namespace_only(cluster, api, namespace,
                                                                         team):
    api.create(tier(namespace))
    api.create(tier(team))
    for role, writes in (("view", ()), ("edit", ()), ("admin", ("create", "edit", "delete"))):
        own = member(cluster, namespace, role).api
        assert allowed_on_policies(own, namespace) == {"get", "list", *writes}, role
        assert allowed_on_policies(own, team) == set(), role


def test_only_a_cluster_wide_binding_shows_what_is_outside_the_namespace(cluster, api, namespace):
    def visible(viewer):
        return allowed(cluster_policies=lambda: viewer.api.list(CLUSTER_KIND),
                       all_tenant_policies=lambda: viewer.api.list(TENANT_KIND),
                       settings=lambda: viewer.api.find(REGISTRATION, "podmutator"),
                       other_webhooks=lambda: viewer.api.find(REGISTRATION, "other"))
    assert visible(member(cluster, namespace, "view")) == set()
    assert visible(member(cluster, namespace, "admin")) == set()
    assert visible(member(cluster, namespace, "view", everywhere=True)) == {
        "cluster_policies", "all_tenant_policies", "settings"}
    admin = member(cluster, namespace, "admin", everywhere=True)
    assert not user_may(api, admin.user, "create", GROUP, "podmutationpolicies")


def test_a_refusal_names_the_right_that_the_author_lacks(cluster, namespace):
    needed = ALWAYS_NEEDED + NEEDED_TO_ROLL
    for lacking in needed:
        author = member_with(cluster, namespace,
                             WRITING + [each for each in needed if each != lacking])
        verb, group, resource = lacking
        manifest = tier(namespace, **(RESTART if lacking in NEEDED_TO_ROLL else {}))
        message = refusal(lambda: author.api.create(manifest)) or ""
        assert RIGHTS_POLICY in message, lacking
        assert f"the right to {verb} {resource}{group and '.'}{group} in this" in message
    member_with(cluster, namespace, WRITING + needed).api.create(tier(namespace, **RESTART))


def test_an_edit_that_adds_restart_takes_the_right_to_roll(cluster, api, namespace):
    author = member_with(cluster, namespace, WRITING + ALWAYS_NEEDED).api
    author.create(tier(namespace))
    edit(author, namespace, spec={"priority": 1})
    assert "patch deployments" in refusal(lambda: edit(author, namespace, spec=RESTART))
    # Under Restart, any edit may start a rollout.
    edit(api, namespace, spec=RESTART)
    assert "patch deployments" in refusal(lambda: edit(author, namespace, spec={"priority": 2}))
    edit(author, namespace, spec={"reconcile": None})


def test_what_leaves_the_spec_alone_takes_no_further_right(cluster, api, namespace):
    api.create(tier(namespace, **RESTART))
    janitor = member_with(cluster, namespace, WRITING).api
    assert "create pods" in refusal(lambda: edit(janitor, namespace, spec={"priority": 1}))
    edit(janitor, namespace, metadata={"labels": {"a": "b"}, "finalizers": ["example.com/hold"]})

    # The operator may not create pods.
    operator = api.with_token(cluster.token("podmutator", OPERATOR_NAMESPACE))
    written = edit(operator, namespace, "status", status={"summary": "Enforcing"})
    assert written.status["summary"] == "Enforcing"

    janitor.delete(TENANT_KIND, "tier", namespace)
    edit(janitor, namespace, metadata={"finalizers": None})
    wait_for(lambda: not api.find(TENANT_KIND, "tier", namespace))
