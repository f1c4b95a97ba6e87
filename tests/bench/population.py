"""Fills a cluster with nodes, workloads and running pods, thousands a second.

A few specimens go the whole way: through the controller manager, the operator's webhooks, binding
and a kubelet's status. What the API server stored for them is then copied within etcd, each copy
with names and identifiers of its own. The server serves the copies as it does any other object.

There is a claim for every tenth workload. The copies have managedFields and status. No scheduler,
controller manager or kubelet runs while a filled cluster is measured.
"""

import random
import uuid
from collections.abc import Iterator
from dataclasses import dataclass

from cluster import Cluster
from manifests import OWN_VALUE, PLACES, machine, running, storage
from stocks import STOCKS
from support import Api, Object, wait_for
from usage import LONG_WAIT

FOLDERS = {"Pod": "pods", "Deployment": "deployments", "ReplicaSet": "replicasets",
           "Node": "minions", "PersistentVolume": "persistentvolumes",
           "PersistentVolumeClaim": "persistentvolumeclaims"}
# In the specimens, these stand where each copy has a text of its own, which is just as long.
NAMESPACE, APP, NODE = "team-zz", "service-zzzzz", "worker-zzz"
ADDRESS, CONTAINER_ID = "10.255.255.255", "f" * 64
# The letters of generated names.
LETTERS = "bcdfghjklmnpqrstvwxz2456789"
WORKLOADS_PER_CLAIM = 10

Stored = tuple[str, bytes]


def namespace_name(number: int) -> str:
    return f"team-{number:02}"


def node_name(number: int) -> str:
    return f"worker-{number:04}"


def app_name(number: int) -> str:
    return f"service-{number:06}"


def _letters(count: int) -> str:
    return "".join(random.choices(LETTERS, k=count))


def _uid(specimen: Object) -> str:
    return specimen["metadata"]["uid"]


def start_pod(api: Api, pod: Object, node: str) -> Object:
    """Does for a new pod what the scheduler and a kubelet would."""
    api.bind(pod, node)
    return api.patch("Pod", pod.name, pod.namespace, body=running(pod, ADDRESS, CONTAINER_ID),
                     style="strategic", subresource="status", fieldManager="kubelet")


class Mould:
    """A specimen as etcd holds it. That is protobuf, so a text can't change its length."""

    def __init__(self, cluster: Cluster, specimen: Object) -> None:
        self.specimen = specimen
        self._key = "/".join(filter(None, [FOLDERS[specimen["kind"]], specimen.namespace,
                                           specimen.name]))
        self._stored = cluster.read_stored(self._key).decode("latin-1")

    def cast(self, changes: dict[str, str]) -> Stored:
        """Makes the changes in order, and draws each of a bulky pod's own values at random."""
        key, stored = self._key, self._stored
        for old, new in {_uid(self.specimen): str(uuid.uuid4()), **changes}.items():
            assert len(old) == len(new), (old, new)
            key, stored = key.replace(old, new), stored.replace(old, new)
        first, *others = stored.split(OWN_VALUE)
        stored = first + "".join(random.randbytes(len(OWN_VALUE) // 2).hex() + rest
                                 for rest in others)
        return key, stored.encode("latin-1")


class WorkloadMould:
    """A Deployment, what belongs to it, and a pod for each of PLACES."""

    def __init__(self, cluster: Cluster, stock: str, claim: bool) -> None:
        api = cluster.api
        self.name = f"{APP}{2 * list(STOCKS).index(stock) + claim}"
        made = [api.create(each) for each in (storage(self.name, NAMESPACE) if claim else [])]
        wait_for(lambda: all(api.refresh(each).status["phase"] == "Bound" for each in made))
        manifest = STOCKS[stock].workload(self.name, NAMESPACE, len(PLACES), claim=claim)
        deployment = api.apply(manifest, "helm")
        selected = {"namespace": NAMESPACE, "labelSelector": f"app={self.name}"}
        wait_for(lambda: len(api.list("Pod", **selected)) == len(PLACES))
        pods = [start_pod(api, pod, f"{NODE}{place}")
                for place, pod in enumerate(api.list("Pod", **selected))]
        wait_for(lambda: api.refresh(deployment).status.get("availableReplicas") == len(PLACES))
        self.shared = [Mould(cluster, each)
                       for each in [*made, deployment, *api.list("ReplicaSet", **selected)]]
        self.pods = [Mould(cluster, pod) for pod in pods]

    def cast(self, name: str, namespace: str, nodes: list[int]) -> Iterator[Stored]:
        """Yields a workload with a pod on each of these nodes."""
        template_hash = self.pods[0].specimen.labels["pod-template-hash"]
        changes = {self.name: name, NAMESPACE: namespace,
                   template_hash: _letters(len(template_hash)),
                   **{_uid(each.specimen): str(uuid.uuid4()) for each in self.shared}}
        yield from (mould.cast(changes) for mould in self.shared)
        for index, node in enumerate(nodes):
            place = node % len(PLACES)
            pod = self.pods[place].specimen
            [token] = [each["name"] for each in pod.spec["volumes"] if "projected" in each]
            yield self.pods[place].cast({
                pod.name: f"{pod.name[:-5]}{_letters(4)}{LETTERS[index]}",
                token: token[:-5] + _letters(5), f"{NODE}{place}": node_name(node),
                ADDRESS: "10.{}.{}.{}".format(*random.choices(range(100, 255), k=3)),
                CONTAINER_ID: random.randbytes(32).hex(), **changes})


@dataclass(frozen=True)
class Shape:
    pods: int
    nodes: int
    namespaces: int
    replicas: int = 10
    crowd: int = 100  # pods on the first node; the rest are spread over the others
    stock: str = "jobs"

    @property
    def workloads(self) -> int:
        return self.pods // self.replicas

    def namespace_of(self, workload: int) -> str:
        return namespace_name(workload * self.namespaces // self.workloads % self.namespaces)

    def nodes_of(self, workload: int) -> list[int]:
        pods = range(workload * self.replicas, (workload + 1) * self.replicas)
        return [0 if pod < self.crowd else 1 + pod % (self.nodes - 1) for pod in pods]


class Population:
    """Making one needs the controller manager."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        cluster.add_namespace(NAMESPACE)
        self._nodes = [Mould(cluster, cluster.api.create(machine(f"{NODE}{index}", place),
                                                         fieldManager="kubelet"))
                       for index, place in enumerate(PLACES)]
        self._workloads: dict[tuple[str, bool], WorkloadMould] = {}

    def add_stock(self, stock: str) -> None:
        """The operator must be running, with that stock's policies."""
        for claim in (False, True):
            self._workloads[stock, claim] = WorkloadMould(self._cluster, stock, claim)
        for kind in ("Deployment", "ReplicaSet"):
            self._cluster.api.delete(kind, namespace=NAMESPACE)
        self._cluster.erase(f"pods/{NAMESPACE}/")

    def _objects(self, shape: Shape) -> Iterator[Stored]:
        for number in range(shape.nodes):
            mould = self._nodes[number % len(PLACES)]
            yield mould.cast({mould.specimen.name: node_name(number)})
        for number in range(shape.workloads):
            mould = self._workloads[shape.stock, number % WORKLOADS_PER_CLAIM == 0]
            yield from mould.cast(app_name(number), shape.namespace_of(number),
                                  shape.nodes_of(number))

    def _is_served(self, kind: str, key: str) -> bool:
        """Whether the API server's watch cache has come as far as this object."""
        api = self._cluster.api
        *namespace, name = key.split("/")[1:]
        version = api.get(kind, name, *namespace)["metadata"]["resourceVersion"]
        cached = api.request("GET", api.path(kind, None, *namespace), resourceVersion=0,
                             fieldSelector=f"metadata.name={name}")
        return int(cached["metadata"]["resourceVersion"]) >= int(version)

    def fill(self, shape: Shape) -> None:
        """Replaces all that the cluster has of these kinds. No controller may be running."""
        last_keys: dict[str, str] = {}

        def noted(stored: Stored) -> Stored:
            last_keys[stored[0].split("/")[0]] = stored[0]
            return stored
        for folder in FOLDERS.values():
            self._cluster.erase(f"{folder}/")
        self._cluster.store(map(noted, self._objects(shape)))
        wait_for(lambda: all(self._is_served(kind, last_keys[folder])
                             for kind, folder in FOLDERS.items()), "the watch cache", LONG_WAIT)
