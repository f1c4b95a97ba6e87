"""The shipped manifests, for an operator that runs outside the cluster."""

import functools
import os
import re
import subprocess
import tempfile
from pathlib import Path

import yaml

from .api import ApiError
from .process import ROOT, find_program
from .waiting import wait_for

OPERATOR_NAMESPACE = "podmutator-system"
OPERATOR_USER = f"system:serviceaccount:{OPERATOR_NAMESPACE}:podmutator"
CRD = "CustomResourceDefinition"
POLICY_CRD = "podmutationpolicies.podmutator.dev"
TENANT_CRD = "namespacedpodmutationpolicies.podmutator.dev"
VERSION = re.search(r"AC_INIT\(\[podmutator\], \[(.+?)\]", (ROOT / "configure.ac").read_text())[1]
COMPONENTS = ("cert-manager", "network-policy", "prometheus", "tenants", "viewers",
              "workload-changes")


def write_overlay(directory, components=(), root=ROOT, base="default", **fields):
    """Makes `directory` a kustomize overlay of config/BASE with the named components."""
    def relative(path):
        return os.path.relpath(root / "config" / path, Path(directory).resolve())
    Path(directory, "kustomization.yaml").write_text(yaml.safe_dump({
        "resources": [relative(base)],
        "components": [relative(f"components/{name}") for name in components], **fields}))


@functools.cache
def manifests(*components, root=ROOT, **overlay):
    """Returns the objects of an overlay that `write_overlay` describes. Don't change them."""
    with tempfile.TemporaryDirectory() as directory:
        write_overlay(directory, components, root, **overlay)
        text = subprocess.check_output([find_program("kubectl"), "kustomize", directory],
                                       env={"HOME": directory})
    return list(yaml.load_all(text, yaml.CSafeLoader))


def user_may(api, user, verb, group, resource, namespace="", name=""):
    """Whether the API server's authorizer allows this, right now. `resource` may be "pods/log"."""
    resource, _, subresource = resource.partition("/")
    attributes = {"verb": verb, "group": group, "resource": resource, "subresource": subresource,
                  "namespace": namespace, "name": name}
    return api.create({"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview",
                       "metadata": {}, "spec": {"user": user, "resourceAttributes": attributes}}
                      ).status["allowed"]


def operator_may(api, verb, group, resource, namespace=""):
    return user_may(api, OPERATOR_USER, verb, group, resource, namespace)


def _intact_crds(api):
    """The names of those that nothing has edited. It waits for any that is being deleted to go."""
    def settled():
        found = [each["metadata"] for each in api.list_metadata(CRD)
                 if each.name in (POLICY_CRD, TENANT_CRD)]
        assert not any("deletionTimestamp" in each for each in found), found
        return [found]
    [found] = wait_for(settled, "a deleted CRD to go")
    return {each["name"] for each in found if each["generation"] == 1}


def _restore(cluster, manifest):
    """Applies it unless the object is as this left it. Looking is cheaper than applying."""
    key = manifest["kind"], manifest["metadata"]["name"], manifest["metadata"].get("namespace")
    if cluster.installed.get(key) != (manifest, cluster.api.find(*key)):
        cluster.installed[key] = manifest, cluster.api.apply(manifest)


def wait_until_served(api, crd):
    wait_for(lambda: api.send("GET", api.path(crd["spec"]["names"]["kind"])),
             ignore=(ApiError, KeyError))


def install(cluster, workload_changes=True, root=ROOT):
    """Applies, or restores, everything in `root`'s config/default except the Deployment."""
    api = cluster.api
    # Applying a CRD compiles its rules, which is too slow to repeat after every test.
    intact = _intact_crds(api)
    wanted = [each for each in manifests("workload-changes", root=root)
              if each["kind"] != "Deployment" and each["metadata"]["name"] not in intact]
    for manifest in wanted:
        _restore(cluster, manifest)
    if not workload_changes:
        api.delete("ClusterRoleBinding", "podmutator-workload-changes")
    for crd in (each for each in wanted if each["kind"] == CRD):
        wait_until_served(api, crd)
    wait_for(lambda: operator_may(api, "patch", "", "pods")
             and operator_may(api, "create", "", "podtemplates", OPERATOR_NAMESPACE)
             and (root != ROOT or operator_may(api, "create", "apps", "controllerrevisions",
                                               OPERATOR_NAMESPACE))
             and operator_may(api, "patch", "apps", "deployments") == workload_changes)


def operator_state(api, namespace=OPERATOR_NAMESPACE):
    """What an operator has made for itself, as far as it is still there."""
    return [each for kind, scope in (("MutatingWebhookConfiguration", None),
                                     ("ValidatingWebhookConfiguration", None),
                                     ("ControllerRevision", namespace), ("Lease", namespace),
                                     ("Secret", namespace))
            for each in api.list(kind, scope) if each.name.startswith("podmutator")]


def remove_operator_state(api):
    """Deletes what an operator made for itself, so that the next starts as on a new cluster."""
    api.delete("MutatingWebhookConfiguration", "podmutator")
    api.delete("ValidatingWebhookConfiguration", "podmutator")
    api.delete("ControllerRevision", None, OPERATOR_NAMESPACE)
    api.delete("Lease", "podmutator", OPERATOR_NAMESPACE)
    api.delete("Secret", "podmutator-tls", OPERATOR_NAMESPACE)
