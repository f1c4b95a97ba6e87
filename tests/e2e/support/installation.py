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
POLICY_CRD = "podmutationpolicies.podmutator.dev"
POLICIES_PATH = "/apis/podmutator.dev/v1alpha1/podmutationpolicies"
VERSION = re.search(r"AC_INIT\(\[podmutator\], \[(.+?)\]", (ROOT / "configure.ac").read_text())[1]


def write_overlay(directory, components=(), root=ROOT, **fields):
    """Makes `directory` a kustomize overlay of config/default with the named components."""
    def relative(path):
        return os.path.relpath(root / "config" / path, Path(directory).resolve())
    Path(directory, "kustomization.yaml").write_text(yaml.safe_dump({
        "resources": [relative("default")],
        "components": [relative(f"components/{name}") for name in components], **fields}))


@functools.cache
def manifests(*components, root=ROOT):
    """Returns the objects of config/default with the named components. Don't change them."""
    with tempfile.TemporaryDirectory() as directory:
        write_overlay(directory, components, root)
        text = subprocess.check_output([find_program("kubectl"), "kustomize", directory],
                                       env={"HOME": directory})
    return list(yaml.safe_load_all(text))


def operator_may(api, verb, group, resource, namespace=""):
    """Whether the API server's authorizer allows the operator this, right now."""
    attributes = {"verb": verb, "group": group, "resource": resource, "namespace": namespace}
    return api.create({"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview",
                       "metadata": {},
                       "spec": {"user": OPERATOR_USER, "resourceAttributes": attributes}}
                      ).status["allowed"]


def _crd_is_intact(api):
    crd = api.find("CustomResourceDefinition", POLICY_CRD)
    if crd and "deletionTimestamp" in crd["metadata"]:
        wait_for(lambda: not api.find("CustomResourceDefinition", POLICY_CRD))
        return False
    return bool(crd) and crd["metadata"]["generation"] == 1


def _restore(cluster, manifest):
    """Applies it unless the object is as this left it. Looking is cheaper than applying."""
    key = manifest["kind"], manifest["metadata"]["name"], manifest["metadata"].get("namespace")
    if cluster.installed.get(key) != (manifest, cluster.api.find(*key)):
        cluster.installed[key] = manifest, cluster.api.apply(manifest)


def install(cluster, workload_changes=True, root=ROOT):
    """Applies, or restores, everything in `root`'s config/default except the Deployment."""
    api = cluster.api
    # Applying the CRD compiles its rules, which is too slow to repeat after every test.
    skipped = ["Deployment", "CustomResourceDefinition"] if _crd_is_intact(api) else ["Deployment"]
    for manifest in manifests("workload-changes", root=root):
        if manifest["kind"] not in skipped:
            _restore(cluster, manifest)
    if not workload_changes:
        api.delete("ClusterRoleBinding", "podmutator-workload-changes")
    wait_for(lambda: api.send("GET", POLICIES_PATH) and api.path("PodMutationPolicy"),
             ignore=(ApiError, KeyError))
    wait_for(lambda: operator_may(api, "patch", "", "pods")
             and operator_may(api, "create", "", "podtemplates", OPERATOR_NAMESPACE)
             and (root != ROOT or operator_may(api, "create", "apps", "controllerrevisions",
                                               OPERATOR_NAMESPACE))
             and operator_may(api, "patch", "apps", "deployments") == workload_changes)


def remove_operator_state(api):
    """Deletes what an operator made for itself, so that the next starts as on a new cluster."""
    api.delete("MutatingWebhookConfiguration", "podmutator")
    api.delete("ValidatingWebhookConfiguration", "podmutator")
    api.delete("ControllerRevision", None, OPERATOR_NAMESPACE)
    api.delete("Lease", "podmutator", OPERATOR_NAMESPACE)
    api.delete("Secret", "podmutator-tls", OPERATOR_NAMESPACE)
