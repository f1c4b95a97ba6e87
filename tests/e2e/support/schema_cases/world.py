"""The namespaces that pods are sent to, and the objects that they name."""

import itertools
from dataclasses import dataclass
from random import Random

from ..builders import namespace_object
from ..control_plane import ControlPlane
from ..waiting import wait_for
from . import pools
from .trees import Json

ENFORCE = "pod-security.kubernetes.io/enforce"
LEVELS = ("privileged", "baseline", "restricted")
VERSIONS = [None, None, None, "latest", "v1.7", "v1.18", "v1.21", "v1.22", "v1.24", "v1.25",
            "v1.27", "v1.29", "v1.31", "v1.32", "v1.33", "v1.34", "v1.37"]
# A district has a namespace for each level and each number of LimitRanges.
LOTS = list(itertools.product(LEVELS, (0, 1, 2)))
DISTRICTS = 16

# A namespace's LimitRanges bound different resources. The server takes them in any order, so with
# two defaults for one resource it wouldn't agree with itself. Any choice of these is valid.
BOUNDS = {
    "cpu": {"min": ["50m", "200m"], "defaultRequest": ["200m", "250m"], "default": ["250m", "500m"],
            "max": ["500m", "1", "2"], "maxLimitRequestRatio": ["2", "2500m"]},
    "memory": {"min": ["32Mi", "100Mi"], "defaultRequest": ["128Mi"], "default": ["128Mi", "256Mi"],
               "max": ["256Mi", "1Gi"], "maxLimitRequestRatio": ["1", "2"]}}
POD_BOUNDS = {
    "cpu": {"min": ["100m"], "max": ["1", "2", "4"], "maxLimitRequestRatio": ["4"]},
    "memory": {"min": ["64Mi"], "max": ["512Mi", "2Gi"], "maxLimitRequestRatio": ["4"]}}
ACCOUNTS = {"plain": {}, "with-secrets": {"imagePullSecrets": [{"name": "a"}]},
            "tokenless": {"automountServiceAccountToken": False}}


def _pool(name: str) -> Json:
    return {"nodeSelector": {"pool": name},
            "tolerations": [{"key": "pool", "value": name, "effect": "NoSchedule"}]}


def _classes() -> list[Json]:
    runtimes = [{}, {"overhead": {"podFixed": {"cpu": "250m", "memory": "64Mi"}}},
                {"scheduling": _pool("a")},
                {"scheduling": _pool("b"), "overhead": {"podFixed": {"cpu": "100m"}}}]
    priorities = [{"value": 10, "preemptionPolicy": "Never"}, {"value": 1000}]
    return [*({"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": name},
               "handler": "runc", **rest} for name, rest in zip(pools.RUNTIME_CLASSES, runtimes)),
            *({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass",
               "metadata": {"name": name}, **rest}
              for name, rest in zip(pools.PRIORITY_CLASSES, priorities))]


@dataclass(frozen=True)
class Namespace:
    """It has a twin that the operator leaves out, where a pod is admitted without us."""

    name: str
    labels: dict[str, str]
    limit_ranges: list[list[Json]]

    @property
    def twin(self) -> str:
        return f"{self.name}-twin"

    @property
    def level(self) -> str:
        return self.labels[ENFORCE]


def _limits(random: Random, resources: list[str]) -> list[Json]:
    items = []
    for kind, bounds, share in (("Container", BOUNDS, 0.45), ("Pod", POD_BOUNDS, 0.2)):
        item: Json = {"type": kind}
        for resource in resources:
            for bound, amounts in bounds[resource].items():
                # A ratio is drawn seldom: it refuses every pod that lacks a request or a limit.
                if random.random() < share / (2 if bound == "maxLimitRequestRatio" else 1):
                    item.setdefault(bound, {})[resource] = random.choice(amounts)
        items.append(item)
    container = items[0]
    for resource in container.get("maxLimitRequestRatio", {}):
        for bound in ("default", "defaultRequest"):
            container.setdefault(bound, {})[resource] = BOUNDS[resource]["default"][0]
    return [item for item in items if len(item) > 1] or _limits(random, resources)


def _district(seed: int, number: int) -> list[Namespace]:
    random = Random(f"{seed}/district/{number}")
    namespaces = []
    for level, count in LOTS:
        labels = {ENFORCE: level, "tier": random.choice(pools.WORDS)}
        if version := random.choice(VERSIONS):
            labels[f"{ENFORCE}-version"] = version
        shares = [[], [list(BOUNDS)], [[resource] for resource in BOUNDS]][count]
        namespaces.append(Namespace(f"property-{seed}-{number}-{level}-{count}", labels,
                                    [_limits(random, resources) for resources in shares]))
    return namespaces


class World:
    """As a context manager, it removes what would disturb other tests."""

    def __init__(self, cluster: ControlPlane, seed: int):
        self._cluster = cluster
        self._districts = [_district(seed, number) for number in range(DISTRICTS)]
        self._built: set[int] = set()
        self._made: list[Json] = []

    def __enter__(self) -> "World":
        for each in _classes():
            self._made.append(self._cluster.api.create(each))
        return self

    def __exit__(self, *_: object) -> None:
        for each in self._made:
            self._cluster.api.delete(each["kind"], each["metadata"]["name"],
                                     each["metadata"].get("namespace"))

    @property
    def twins(self) -> list[str]:
        return [each.twin for district in self._districts for each in district]

    def district(self, number: int) -> list[Namespace]:
        """Its first namespace forbids nothing."""
        number %= DISTRICTS
        if number not in self._built:
            self._built.add(number)
            for namespace in self._districts[number]:
                self._build(namespace.name, namespace)
                self._build(namespace.twin, namespace)
            last = self._districts[number][-1].twin
            wait_for(lambda: self._cluster.api.find("ServiceAccount", "default", last))
        return self._districts[number]

    def _build(self, name: str, namespace: Namespace) -> None:
        api = self._cluster.api
        api.create(namespace_object(name, namespace.labels))
        for number, limits in enumerate(namespace.limit_ranges):
            self._made.append(api.create({
                "apiVersion": "v1", "kind": "LimitRange", "spec": {"limits": limits},
                "metadata": {"name": f"limits-{number}", "namespace": name}}))
        for account, members in ACCOUNTS.items():
            api.create({"apiVersion": "v1", "kind": "ServiceAccount",
                        "metadata": {"name": account, "namespace": name}, **members})
