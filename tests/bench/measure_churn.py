"""Memory while workloads come and go, each with names that the operator has never seen."""

import itertools
import time
from statistics import median

from lab import Lab
from manifests import Json, application
from measure_memory import FLAT
from population import app_name, node_name, start_pod
from results import MEGABYTE, RATIO, Figure, Result
from support import Api, Object
from usage import memory

PODS_A_SECOND = 40
# The first tenth of the time is left out of the comparison, for buffers to reach their size.
PARTS = 10


def _owned_by(owner: Object, template: Json) -> Json:
    reference = {"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": owner.name,
                 "uid": owner["metadata"]["uid"], "controller": True, "blockOwnerDeletion": True}
    return {**template["metadata"], "namespace": owner.namespace, "generateName": f"{owner.name}-",
            "ownerReferences": [reference]}


def _start_workload(api: Api, name: str, namespace: str, nodes: list[int]) -> None:
    """Does the controller manager's part too, since that would cache the whole cluster."""
    deployment = api.create(application(name, namespace, len(nodes)))
    template = deployment.spec["template"]
    replica_set = api.create({
        "apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": _owned_by(deployment, template),
        "spec": {key: deployment.spec[key] for key in ("replicas", "selector", "template")}})
    for node in nodes:
        pod = api.create({"apiVersion": "v1", "kind": "Pod", "spec": template["spec"],
                          "metadata": _owned_by(replica_set, template)})
        assert "locality" in start_pod(api, pod, node_name(node)).labels


def _delete_workload(api: Api, name: str, namespace: str) -> None:
    api.delete("Deployment", name, namespace)
    for kind in ("ReplicaSet", "Pod"):
        api.delete(kind, namespace=namespace, labelSelector=f"app={name}")


def churn(lab: Lab) -> Result:
    """Memory while pods are replaced, through the API server and the webhooks"""
    shape, seconds = lab.sizes.usual, lab.sizes.churn_seconds
    lab.populate(shape)
    lab.spoil()
    series: list[tuple[float, float]] = []
    with lab.operator() as operator:
        started = time.monotonic()
        for old in itertools.count():
            elapsed = time.monotonic() - started
            series.append((elapsed, memory(operator.replica.process) / MEGABYTE))
            if elapsed > seconds and old:
                break
            new = old + shape.workloads
            _start_workload(lab.api, app_name(new), shape.namespace_of(new), shape.nodes_of(new))
            _delete_workload(lab.api, app_name(old), shape.namespace_of(old))
            time.sleep(max(0, started + (old + 1) * shape.replicas / PODS_A_SECOND
                           - time.monotonic()))
        lab.wait_for_rest(operator.replica)
    part = max(len(series) // PARTS, 1)
    early, late = (median(size for _, size in samples)
                   for samples in (series[part:2 * part], series[-part:]))
    return Result(f"Churn among {shape.pods:,} pods", [
        Figure("Pods replaced", [old * shape.replicas], ""),
        Figure("In the second tenth of the time", [early], "MB"),
        Figure("In the last tenth", [late], "MB"),
        Figure("Last ÷ second", [late / early], RATIO, at_most=FLAT)], series)
