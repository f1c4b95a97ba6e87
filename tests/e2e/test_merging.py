"""How lists and variables merge, in pods that the API server stores."""

import pytest
import schema_table

from support import container, pod, policy, wait_for
from support.commands import succeed

MODES = ("Keep", "Overwrite")
NOT_READY = {"key": "node.kubernetes.io/not-ready", "effect": "NoExecute"}


def toleration(value):
    return {"key": "arch", "value": value, "effect": "NoSchedule"}


def entries(name, address):
    """For each list that merges by key, an entry that no other name gives."""
    of_pod = {
        "schedulingGates": {"name": name},
        "readinessGates": {"conditionType": name},
        "hostAliases": {"ip": address, "hostnames": [name]},
        "imagePullSecrets": {"name": name},
        "tolerations": toleration(name),
        "volumes": {"name": name, "persistentVolumeClaim": {"claimName": name}},
        "resourceClaims": {"name": name, "resourceClaimName": name}}
    of_container = {"volumeDevices": {"name": name, "devicePath": f"/dev/{name}"},
                    "env": {"name": name}}
    return ({key: [entry] for key, entry in of_pod.items()},
            {key: [entry] for key, entry in of_container.items()})


def variables(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def overlay(name, mode="Keep", **parts):
    return policy(name, {"podSelector": {"matchLabels": {"overlay": name}}},
                  overlays=[{"name": "rule", "onConflict": mode, **parts}])


def admit(api, namespace, name, **spec):
    """The stored pod, whose spec a second admission leaves as it is."""
    first = api.create(pod(f"{name}-", namespace, {"overlay": name},
                           automountServiceAccountToken=False, **spec))
    again = api.create(pod("again", namespace, first.labels, first.annotations, **first.spec),
                       dry_run=True)
    assert (again.spec, again.annotations) == (first.spec, first.annotations)
    return first


def wait_until_up_to_date(api, name, pods):
    def counts():
        found = api.get("PodMutationPolicy", name).status.get("pods", {})
        return found.get("matched") == pods and found
    assert wait_for(counts)["upToDate"] == pods


@pytest.mark.parametrize("mode", MODES)
def test_an_entry_never_costs_the_pod_its_own(control_plane, api, namespace, apply_policy, mode):
    (own, own_app), (new, new_app) = entries("own", "192.0.2.1"), entries("new", "192.0.2.2")
    has_claims = control_plane.minor_version >= 34
    for name, spec, app in (("own", own, own_app), ("new", new, new_app)):
        if has_claims:
            app["resources"] = {"claims": [{"name": name}]}
        else:
            del spec["resourceClaims"]
    apply_policy(overlay("lists", mode, pod=new, container=new_app))
    stored = admit(api, namespace, "lists", containers=[container(**own_app)], **own)

    assert not stored.warnings
    [app] = stored.spec["containers"]
    stored.spec["tolerations"] = [each for each in stored.spec["tolerations"]
                                  if each["key"] == "arch"]
    assert {key: stored.spec[key] for key in own} == {key: own[key] + new[key] for key in own}
    for key in ("volumeDevices", "env"):
        assert app[key] == own_app[key] + new_app[key]
    if has_claims:
        assert app["resources"]["claims"] == [{"name": "own"}, {"name": "new"}]
    wait_until_up_to_date(api, "lists", 1)


def test_no_set_lies_where_an_overlay_merges(api):
    """A set would need to merge as a union, but inside a list's entry it is part of one value."""
    schemas = api.request("GET", "/openapi/v3/api/v1")["components"]["schemas"]
    types = schema_table.fields_by_type(schemas, "io.k8s.api.core.v1.PodSpec", {})

    def list_types(holder):
        for field in types.get(holder, {}).values():
            if "items" in field:
                yield field.get("x-kubernetes-list-type", "atomic")
            else:
                yield from list_types(schema_table.type_of(schema_table.element_of(field)))
    assert {*list_types("PodSpec"), *list_types("Container")} == {"atomic", "map"}


def test_hostnames_join_and_a_default_toleration_is_shortened(api, namespace, apply_policy):
    short = {**NOT_READY, "tolerationSeconds": 10}
    aliases = [{"ip": "192.0.2.1", "hostnames": [name]} for name in ("db", "cache")]
    apply_policy(overlay("same", "Overwrite", pod={"hostAliases": aliases, "tolerations": [short]}))
    stored = admit(api, namespace, "same", hostAliases=[{"ip": "192.0.2.1", "hostnames": ["own"]}])
    assert stored.spec["hostAliases"] == [{"ip": "192.0.2.1", "hostnames": ["own", "db", "cache"]}]
    assert [each for each in stored.spec["tolerations"] if each["key"] == short["key"]] == [short]
    wait_until_up_to_date(api, "same", 1)


def test_variables_are_ordered_so_that_references_resolve(api, namespace, apply_policy):
    apply_policy(overlay("env", "Overwrite", container={
        "env": variables(AGENT="$(SCHEME)://$(HOST)", SCHEME="http")}))
    orders = [
        (variables(HOST="h", URL="$(AGENT):1"), "HOST SCHEME AGENT URL"),
        (variables(URL="$$(AGENT)", OPEN="$(AGENT"), "URL OPEN SCHEME AGENT"),
        (variables(URL="$(AGENT):1", HOST="h"), "URL HOST SCHEME AGENT"),
        (variables(AGENT="own", TZ="UTC", HOST="h"), "TZ HOST SCHEME AGENT"),
        (variables(AGENT="own", URL="$(AGENT):1", HOST="h"), "HOST SCHEME AGENT URL")]
    for own, order in orders:
        [app] = admit(api, namespace, "env", containers=[container(env=own)]).spec["containers"]
        assert [each["name"] for each in app["env"]] == order.split()
    wait_until_up_to_date(api, "env", len(orders))


def test_keep_says_that_it_may_hide_env_from(api, namespace, reader, apply_policy, save):
    rule = overlay("zone", container={"env": variables(TZ="UTC", LANG="C")})
    apply_policy(rule)
    spec = {"containers": [container(name, envFrom=[{"configMapRef": {"name": "settings"}}])
                           for name in ("app", "web")]}
    stored = admit(api, namespace, "zone", **spec)
    detail = 'TZ may hide a variable that container "app" has from envFrom'
    assert stored.warnings == [f"podmutator: policy zone: MayHideEnvFrom: overlays[rule]: {detail}"]
    assert all(len(each["env"]) == 2 for each in stored.spec["containers"])

    assert detail in succeed("explain", stored.name, "-n", namespace, reader).stdout
    manifest = save(pod("web", namespace, {"overlay": "zone"}, **spec))
    assert detail in succeed("render", "-p", save(rule), "-f", manifest, "-o", "explain").stdout
    wait_until_up_to_date(api, "zone", 1)
    assert not api.get("PodMutationPolicy", "zone").status.get("findings")
    assert "MayHideEnvFrom" not in [each["reason"] for each in api.list("Event")]


def test_a_container_gets_only_what_its_kind_can_have(control_plane, api, namespace, apply_policy):
    if control_plane.minor_version < 34:
        pytest.skip("containers have no restart rules before Kubernetes 1.34")
    resize = {"resizePolicy": [{"resourceName": "memory", "restartPolicy": "RestartContainer"}]}
    rules = {"restartPolicyRules": [
        {"action": "Restart", "exitCodes": {"operator": "In", "values": [42]}}]}
    own = {"initContainers": [container("setup"), container("proxy", restartPolicy="Always")]}

    def given(name, **fields):
        apply_policy(overlay(name, "Overwrite", container={**fields, "tty": True}))
        stored = admit(api, namespace, name, **own)
        everyone = stored.spec["initContainers"] + stored.spec["containers"]
        assert not stored.warnings and all(each["tty"] for each in everyone)
        return [(each.get("restartPolicy"), each.keys() & {*resize, *rules}) for each in everyone]
    assert given("never", restartPolicy="Never", **rules, **resize) == [
        ("Never", {*rules}), ("Always", {*resize}), ("Never", {*rules, *resize})]
    assert given("always", restartPolicy="Always", **rules) == [
        (None, set()), ("Always", set()), ("Always", {*rules})]
