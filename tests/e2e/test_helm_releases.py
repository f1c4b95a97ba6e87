"""Releases of the chart on a real API server. No pod starts, so the operator runs outside."""

import shutil

import pytest

from support import (ApiError, ControlPlane, Operator, apply_policy, pod, policy, tenant_policy,
                     wait_for)
from support.helm import CHART, HELM_PROGRAMS, Helm, switches
from support.installation import (CRD, POLICY_CRD, TENANT_CRD, manifests, operator_state, user_may,
                                  wait_until_served, write_overlay)
from support.operators import SHORT_LEASE
from support.tenants import TENANT_FLAG
from test_helm import POD_FIELDS

# The others need CRDs that this cluster lacks.
BUILT_IN_COMPONENTS = ("network-policy", "tenants", "viewers", "workload-changes")
NAMESPACES = {"helm3": "kube-system", "helm4": "9" * 63}
RELEASES = {"helm3": "123", "helm4": "r" * 53}
# With server-side apply, kubectl would go on owning every field, and no value could remove one.
TAKEOVER_FLAGS = {"helm3": ["--take-ownership"],
                  "helm4": ["--take-ownership", "--server-side=false"]}
TIER = policy("tier", labels=[{"key": "tier", "value": "web"}])


@pytest.fixture(scope="module")
def cluster():
    """Nothing is installed in it."""
    with ControlPlane() as running:
        yield running


def leftovers(api, namespace):
    """Pods aren't counted: without a kubelet, a deleted one stays."""
    kinds = {each["kind"] for each in manifests(*BUILT_IN_COMPONENTS, base="base")}
    named = [(kind, each.name) for kind in (*kinds, "ReplicaSet")
             for each in api.list_metadata(kind) if "podmutator" in each.name]
    return named + [(each["kind"], each.name) for each in operator_state(api, namespace)]


def wait_until_left(api, namespace, expected):
    def reached():
        assert leftovers(api, namespace) == expected
        return True
    wait_for(reached)


def wait_until_usable(api, namespace):
    for crd in api.list(CRD):
        wait_until_served(api, crd)
    wait_for(lambda: user_may(api, f"system:serviceaccount:{namespace}:podmutator", "create", "",
                              "secrets", namespace))


def older_chart(folder):
    """A copy whose CRD has another name for the field `priority`."""
    chart = shutil.copytree(CHART, folder / "older")
    crd = chart / "manifests/crds/podmutationpolicies.yaml"
    crd.write_text(crd.read_text().replace(" priority:\n", " rank:\n"))
    return chart


@pytest.mark.parametrize("program", HELM_PROGRAMS)
def test_a_release_is_installed_upgraded_and_leaves_nothing(cluster, api, tmp_path, program):
    helm, namespace = Helm(program, tmp_path, cluster), NAMESPACES[program]
    release = (f"--namespace={namespace}", RELEASES[program])
    ranked = policy("ranked", labels=[{"key": "rank", "value": "1"}], priority=1)

    assert not helm("install", *release, older_chart(tmp_path), "--create-namespace").stderr
    assert not helm("get", "hooks", *release).stdout
    wait_until_usable(api, namespace)
    with pytest.raises(ApiError, match="spec.priority"):
        api.create(ranked, fieldValidation="Strict")
    api.create(TIER)

    helm("upgrade", *release, CHART, **switches(*BUILT_IN_COMPONENTS), **POD_FIELDS)
    wait_for(lambda: api.create(ranked, fieldValidation="Strict"), ignore=(ApiError,))
    assert "invalid ownership metadata" in helm("install", "second", CHART, check=False).stderr

    shop = cluster.add_namespace(f"shop-{program}")
    with Operator(cluster, TENANT_FLAG, *SHORT_LEASE, namespace=namespace) as operator:
        apply_policy(api, tenant_policy("team", shop, labels=[{"key": "team", "value": "a"}]))
        web = api.create(pod("web", shop))
        assert web.labels == {"tier": "web", "rank": "1", "team": "a"}
        wait_for(lambda: sum("ownerReferences" in each["metadata"]
                             for each in operator_state(api, namespace)) == 7)

        helm("uninstall", *release)

        wait_for(lambda: "lost the lead" in operator.log)
        wait_until_left(api, namespace, [])
    assert leftovers(api, namespace) == []
    assert cluster.labels_of(web) == web.labels
    assert api.get("Namespace", namespace).status["phase"] == "Active"


@pytest.mark.parametrize("program", HELM_PROGRAMS)
def test_a_release_takes_over_from_kustomize(cluster, api, kubectl, tmp_path, program):
    helm, namespace = Helm(program, tmp_path, cluster), cluster.add_namespace(f"old-{program}")
    release = (f"--namespace={namespace}", "podmutator")
    write_overlay(tmp_path, BUILT_IN_COMPONENTS, base="base", namespace=namespace)
    kubectl("apply", "-k", tmp_path)
    wait_until_usable(api, namespace)
    tier = api.create(TIER)
    before = api.get("Deployment", "podmutator", namespace)

    helm("install", *release, CHART, *TAKEOVER_FLAGS[program],
         **switches(*BUILT_IN_COMPONENTS))

    assert api.refresh(before).spec == before.spec
    assert "every policy" in helm("upgrade", *release, CHART, check=False,
                                  crds={"enabled": False, "keep": True}).stderr
    helm("upgrade", *release, CHART, image={"tag": "next"}, crds={"keep": True})
    [container] = api.refresh(before).spec["template"]["spec"]["containers"]
    assert container["image"] == "podmutator:next" and "env" not in container
    helm("upgrade", *release, CHART, "--reuse-values", "--dry-run=server", crds={"enabled": False})
    helm("uninstall", *release)
    wait_until_left(api, namespace, [(CRD, TENANT_CRD), (CRD, POLICY_CRD)])
    assert api.refresh(tier)["metadata"]["uid"] == tier["metadata"]["uid"]

    kubectl("delete", "-k", tmp_path, "--ignore-not-found")
    assert not api.find(CRD, POLICY_CRD)
    assert api.get("Namespace", namespace).status["phase"] == "Active"
