"""The one cluster that measures share, and how much of everything they do."""

import contextlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from capture import capture_reviews
from cluster import Cluster
from load import Load
from manifests import Json, application
from population import Population, Shape, namespace_name
from stocks import STOCKS
from support import Operator, Replica, condition, install, wait_for, wait_for_webhooks
from support.heavy import create_all
from support.installation import remove_operator_state
from support.operators import SHORT_LEASE
from usage import LONG_WAIT, memory, wait_until_idle

# With this many, the pod is ten times the size of one with a single container.
LARGE_POD_CONTAINERS = 26
WARM_UP_REVIEWS = 300


@dataclass(frozen=True)
class Sizes:
    usual: Shape
    largest: Shape
    bulky: Shape
    rounds: int  # of a comparison that takes a second or so
    long_rounds: int  # of one that needs a restart of the operator
    reviews: int  # in a round, as are the creates
    creates: int
    other_policies: int
    sample_seconds: float
    rest_seconds: float
    churn_seconds: float
    heavy_divisor: int  # of the policies and containers in the costliest cases
    heavy_rounds: int
    flood_seconds: float
    tenants: tuple[int, ...]  # how many namespaces have policies, as the cluster fills
    election: tuple[str, ...] = ()  # flags, for a change of leader
    builds_last_release: bool = True  # or else this commit stands in for it


FULL = Sizes(usual=Shape(20_000, 5_000, 50), largest=Shape(150_000, 5_000, 50),
             bulky=Shape(5_000, 170, 50, replicas=1, crowd=30), rounds=11,
             long_rounds=3, reviews=20_000, creates=200, other_policies=1_000, sample_seconds=5,
             rest_seconds=120, churn_seconds=600, heavy_divisor=1, heavy_rounds=7, flood_seconds=20,
             tenants=(1, 10, 100, 500, 1_000))
SMOKE = Sizes(usual=Shape(100, 10, 2, crowd=10), largest=Shape(200, 10, 2, crowd=10),
              bulky=Shape(150, 10, 2, replicas=1, crowd=10), rounds=1,
              long_rounds=1, reviews=200, creates=10, other_policies=20, sample_seconds=0.2,
              rest_seconds=0.5, churn_seconds=1, heavy_divisor=20, heavy_rounds=1,
              flood_seconds=0.5, tenants=(1, 3), election=SHORT_LEASE, builds_last_release=False)


def review_load(operator: Operator, replica: Replica, review: str) -> Load:
    return Load(replica.webhook_port, operator.ca_file(), ["/mutate?timeout=10s"], review)


class Lab:
    """The cluster is empty until `populate`, which ends its controller manager for good."""

    def __init__(self, cluster: Cluster, sizes: Sizes) -> None:
        self.cluster, self.api, self.sizes = cluster, cluster.api, sizes
        self.shape: Shape | None = None
        self._spoiled = False
        self.namespace = cluster.add_namespace(namespace_name(0))
        install(cluster)

    @cached_property
    def reviews(self) -> list[str]:
        """Of the usual pod, and of one ten times its size."""
        return capture_reviews(self.cluster, [
            application("storefront", self.namespace, 1),
            application("monolith", self.namespace, 1, LARGE_POD_CONTAINERS)])

    @cached_property
    def empty_memory(self) -> int:
        """The leader's resident bytes, with all four jobs on and some hundred reviews behind it."""
        assert not self.shape
        review = self.reviews[0]
        with self.operator() as operator:
            review_load(operator, operator.replica, review).start(WARM_UP_REVIEWS, 1).wait()
            return memory(operator.replica.process)

    @cached_property
    def _population(self) -> Population:
        assert self.empty_memory  # This is the last chance to measure it.
        for number in range(self.sizes.usual.namespaces):
            self.cluster.add_namespace(namespace_name(number))
        population = Population(self.cluster)
        for name, stock in STOCKS.items():
            with self.operator(policies=stock.policies()):
                population.add_stock(name)
        self.cluster.end("kube-controller-manager")
        return population

    def populate(self, shape: Shape) -> None:
        if self.shape != shape or self._spoiled:
            self._population.fill(shape)
            self.shape, self._spoiled = shape, False

    def spoil(self) -> None:
        """Says that the objects are no longer as `populate` made them."""
        self._spoiled = True

    def api_load(self, method: str, paths: list[str], body: Json, content_type: str,
                 token: str | None = None) -> Load:
        """Requests to the API server: without a `token`, as its administrator."""
        authorization = f"Bearer {token}" if token else self.api.session.headers["Authorization"]
        return Load(self.cluster.port, self.cluster.ca_file, paths, json.dumps(body), method,
                    {"Content-Type": content_type, "Authorization": authorization})

    def set_policies(self, policies: list[Json]) -> None:
        self.api.delete("PodMutationPolicy")
        create_all(self.api, policies)

    def wait_for_rest(self, replica: Replica) -> None:
        """Until the leader has every pod, has counted them, and has nothing left to do."""
        pods = self.shape.pods if self.shape else 0

        def at_rest() -> bool:
            replica.process.require_running()
            wait_until_idle(replica.process)
            assert replica.metrics().total("podmutator_cache_objects", resource="pods") == pods
            for policy in self.api.list("PodMutationPolicy"):
                assert condition(policy, "Ready").get("status") == "True", policy.status
                assert policy.status["observedGeneration"] == policy["metadata"]["generation"]
                if policy.spec["mode"] != "Audit":
                    assert condition(policy, "Synced").get("status") == "True", policy.status
                    counts = policy.status["pods"]
                    assert counts["upToDate"] == counts["matched"], policy.status
            return True
        wait_for(at_rest, "the operator to come to rest", LONG_WAIT)

    @contextlib.contextmanager
    def operator(self, *flags: str, policies: list[Json] | None = None) -> Iterator[Operator]:
        """A new operator, at rest, with just these policies: by default, those of the stock."""
        self.set_policies(policies or STOCKS[self.shape.stock if self.shape else "jobs"].policies())
        with Operator(self.cluster, *flags) as operator:
            self.wait_for_rest(operator.replica)
            wait_for_webhooks(self.api)
            yield operator
        remove_operator_state(self.api)
