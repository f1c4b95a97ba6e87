"""Puts a shared cluster back as it was, between tests."""

from .api import ApiError
from .builders import node
from .installation import install
from .waiting import wait_for

# Owners come before what they would recreate.
DISPOSABLE_KINDS = (
    "PodMutationPolicy", "NamespacedPodMutationPolicy", "CronJob", "Job", "Deployment",
    "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Pod",
    "PersistentVolumeClaim", "PersistentVolume", "StorageClass", "LimitRange", "RuntimeClass")


def _sweep(api):
    """Deletes what tests make. Returns whether there was nothing left."""
    clean = True
    for kind in DISPOSABLE_KINDS:
        found = api.list(kind)
        for namespace in {each.namespace for each in found}:
            clean = False
            api.delete(kind, None, namespace)
        for each in found:
            if "deletionTimestamp" in each["metadata"]:
                api.patch(kind, each.name, each.namespace, body={"metadata": {"finalizers": None}})
    return clean


def _reset_nodes(cluster):
    present = {each.name: each for each in cluster.api.list("Node")}
    for name in present.keys() - cluster.nodes.keys():
        cluster.api.delete("Node", name)
    for name, labels in cluster.nodes.items():
        found = present.get(name)
        if not found or found.spec or found.labels != node(name, labels)["metadata"]["labels"]:
            cluster.add_node(name, labels)


def reset(cluster):
    """Namespaces stay, emptied of pods and workloads, since deleting one takes seconds."""
    api = cluster.api
    for kind in ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"):
        api.delete(kind, fieldSelector="metadata.name!=podmutator")
    install(cluster)
    wait_for(lambda: _sweep(api), "the test's objects to go", ignore=(ApiError,))
    _reset_nodes(cluster)
