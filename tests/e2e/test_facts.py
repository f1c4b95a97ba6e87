"""The server's release, LimitRanges and RuntimeClasses, as the operator comes to know them."""

import copy

from support import container, pod, policy, stays, wait_for
from support.installation import install, manifests, operator_may
from support.status import wait_for_counts

OPTIONAL = ("limitranges", "runtimeclasses")
SIDECAR = {"name": "sidecar", "pod": {"containers": [
    container("sidecar", resources={"requests": {"memory": "256Mi"}})]}}
POOL = {"name": "pool", "pod": {"runtimeClassName": "pooled"}}
POOLED_CLASS = {"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass",
                "metadata": {"name": "pooled"}, "handler": "runc",
                "scheduling": {"nodeSelector": {"pool": "a"}}}


def limit_range(namespace, name="defaults", memory="128Mi"):
    """By default, its limit is below the sidecar's request."""
    return {"apiVersion": "v1", "kind": "LimitRange",
            "metadata": {"name": name, "namespace": namespace},
            "spec": {"limits": [{"type": "Container", "default": {"memory": memory}}]}}


def gets_sidecar(api, namespace):
    return len(api.create(pod("web-", namespace), dry_run=True).spec["containers"]) == 2


def cached(operator, resource):
    return operator.metrics().total("podmutator_cache_objects", resource=resource)


def test_facts_are_cached_while_needed_and_followed(cluster, api, namespace, audit, start_operator,
                                                    apply_policy):
    free, unwatched = (cluster.add_namespace(f"{namespace}-{each}") for each in ("free", "other"))
    operator = start_operator(f"--watch-namespaces={namespace},{free}")
    api.create(limit_range(unwatched))
    api.create(limit_range(namespace))
    api.create(POOLED_CLASS)
    api.create(pod("old", namespace, nodeSelector={"pool": "b"}))
    apply_policy(policy("tier", labels=[{"key": "tier", "value": "web"}]))
    wait_for_counts(api, "tier", upToDate=1)
    assert not [each for each in audit.requests() if each.resource in OPTIONAL]

    apply_policy(policy("sidecar", overlays=[SIDECAR]))
    apply_policy(policy("pool", {"podNames": ["old"]}, overlays=[POOL]))
    wait_for_counts(api, "sidecar", skipped=1)
    wait_for_counts(api, "pool", skipped=1)
    assert [cached(operator, each) for each in OPTIONAL] == [1, 1]
    assert {each.namespace for each in audit.requests(resource="limitranges")} == {namespace, free}
    audit.reset()
    assert gets_sidecar(api, free) and not gets_sidecar(api, namespace)

    api.apply(limit_range(namespace, memory="1Gi"))
    wait_for(lambda: gets_sidecar(api, namespace))
    api.delete("LimitRange", "defaults", namespace)
    wait_for_counts(api, "sidecar", needsRecreation=1)
    api.create(limit_range(namespace, "another"))
    wait_for_counts(api, "sidecar", skipped=1)
    api.patch("RuntimeClass", "pooled", body={"scheduling": {"nodeSelector": {"pool": "b"}}})
    wait_for_counts(api, "pool", needsRecreation=1)
    assert not [each for each in audit.requests()
                if each.resource in OPTIONAL and each.verb != "watch"]

    for name in ("sidecar", "pool"):
        api.delete("PodMutationPolicy", name)
    wait_for(lambda: not any(cached(operator, each) for each in OPTIONAL))


def test_without_the_permissions_all_goes_on(cluster, api, namespace, audit, start_operator,
                                             apply_policy):
    role = copy.deepcopy(next(each for each in manifests() if each["kind"] == "ClusterRole"))
    role["rules"] = [each for each in role["rules"] if each["resources"][0] not in OPTIONAL]
    api.apply(role)
    wait_for(lambda: not operator_may(api, "list", "", "limitranges"))
    operator = start_operator()
    api.create(limit_range(namespace))
    api.create(POOLED_CLASS)
    api.create(pod("old", namespace))
    free = cluster.add_namespace(f"{namespace}-free")

    # Between the two, the stores stop.
    for _ in range(2):
        api.delete("PodMutationPolicy", "both")
        wait_for(lambda: not operator.metrics().total("podmutator_pods"))
        apply_policy(policy("both", overlays=[SIDECAR, POOL]))
    found = wait_for_counts(api, "both", needsRecreation=1)
    assert {line.partition(":")[0] for line in found.status["findings"]} == {"NeedsRecreation"}
    given = pod("web-", free, runtimeClassName="pooled")
    for _ in range(10):
        created = api.create(given, dry_run=True)
        assert len(created.spec["containers"]) == 2 and not created.warnings
    # A look-up would name the namespace, or the class.
    assert not [each for each in audit.requests()
                if each.resource in OPTIONAL and (each.namespace or each.name)]

    def said_once():
        warnings = [line for line in operator.log.splitlines() if "level=warn" in line]
        return sorted(name for line in warnings for name in OPTIONAL
                      if f"get, list and watch {name}" in line) == list(OPTIONAL) and len(
                          warnings) == 2
    stays(said_once, seconds=0,
          after=lambda: len(audit.requests(resource="limitranges", code=403)) > 3)
    assert operator.metrics().total("podmutator_cache_age_seconds", resource="limitranges") < 0.1

    install(cluster)
    wait_for(lambda: any("LimitRange" in line
                         for line in api.get("PodMutationPolicy", "both").status["findings"]))


def test_the_release_is_learnt_again_only_after_an_interruption(cluster, audit, start_operator):
    def times_asked():
        return len(audit.requests(uri="/version", code=200))

    operator = start_operator("--kube-api-timeout=2s")
    assert f"kubernetes=1.{cluster.minor_version}" in operator.log
    wait_for(lambda: len(audit.requests(verb="watch", resource="podmutationpolicies")) > 1)
    assert times_asked() == 1

    cluster.kill_apiserver()
    cluster.start_apiserver()
    wait_for(lambda: times_asked() > 1)
    assert operator.log.count("following the API server's release") == 1
