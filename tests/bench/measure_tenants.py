"""Tenants' policies: what thousands of them cost, and whether one tenant can hold up another.

Each tenant has five policies: labels, a variable, a volume, a sidecar and an image rewrite. The
noisy one edits over four connections.

A cluster policy's status waits until all pods have been evaluated. For a tenant whose policies make
that costly, it waits only 0.25 s and 1 ms for each pod, which is most of the time measured for that
status. That tenant's pods are counted when their turn comes.
"""

import base64
import contextlib
import itertools
import json
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import jsonpatch
from cluster import Cluster
from lab import Lab, review_load
from load import Load
from manifests import Json, application
from measure_review import compare
from population import namespace_name, node_name, start_pod
from results import MEGABYTE, RATIO, Figure, Result, ratio
from support import (Object, Operator, apply_policy, condition, container, heavy, namespace_object,
                     pod, policy, tenant_policy, wait_for, wait_for_condition, wait_for_count,
                     wait_for_webhooks)
from support.api import PATCH_TYPES
from support.operators import NO_RATE_LIMIT
from support.policies import TENANT_KIND, policy_name
from support.tenants import TENANT_FLAG
from usage import memory, wait_until_idle

KILOBYTE = 1000
TRACING = {"name": "OTEL_EXPORTER_OTLP_ENDPOINT", "value": "http://collector:4317"}
PROXY = {"name": "HTTPS_PROXY", "value": "http://proxy.example.com:3128"}
PROXIED = {"example.com/proxy": "true"}
# The reviewed pod is the storefront's.
RULES_BY_APP = {
    "ledger": {"labels": [{"key": "cost-center", "value": "finance"},
                          {"key": "tier", "value": "backend"}]},
    "storefront": {"overlays": [{"name": "tracing", "container": {"env": [TRACING]}}]},
    "search": {"volumeInjections": [{
        "name": "cache", "volumes": [{"name": "cache", "emptyDir": {"sizeLimit": "1Gi"}}],
        "volumeMounts": [{"name": "cache", "mountPath": "/var/cache/app"}]}]},
    "checkout": {"overlays": [{"name": "log-shipper", "pod": {"containers": [container(
        "log-shipper", "registry.example.com/log-shipper:1.0",
        resources={"requests": {"cpu": "50m", "memory": "64Mi"}})]}}]},
    "reports": {"imageRewrites": [{"name": "docker-hub", "from": "docker.io",
                                   "to": "mirror.example.com/hub"}]},
}

QUIET, NOISY = "quiet", "noisy"
QUIET_PODS = 10
NOISY_PODS = 300
MOST_POLICIES_IN_A_NAMESPACE = 32
NOISY_CONNECTIONS = 4
MOST_NOISY_EDITS = 1_000_000
PROBE_PAUSE = 0.005
LONGEST_EDIT = 30
GIVEN_UP = f" (given up at {LONGEST_EDIT} s)"
MOMENTS = ("until a new pod gets it", "until its status shows it",
           f"until {QUIET_PODS} running pods have it")
# Sent again and again, it always makes a real edit: two labels swap values, and the variables turn.
ENDLESS_EDIT = [{"op": "move", "from": f"/spec/{source}", "path": f"/spec/{target}"}
                for source, target in [("labels/0/value", "spare"),
                                       ("labels/1/value", "labels/0/value"),
                                       ("spare", "labels/1/value"),
                                       ("overlays/0/container/env/0",
                                        "overlays/0/container/env/-")]]


def _selecting(labels: dict[str, str]) -> Json:
    return {"podSelector": {"matchLabels": labels}}


def _policies_of(namespace: str) -> list[Json]:
    return [tenant_policy(app, namespace, _selecting({"app": app}), **rules)
            for app, rules in RULES_BY_APP.items()]


def _with_labels(review: str, labels: dict[str, str]) -> str:
    parsed = json.loads(review)
    parsed["request"]["object"]["metadata"]["labels"].update(labels)
    return json.dumps(parsed, separators=(",", ":"))


def _require_variables(load: Load, *variables: Json) -> None:
    """The pod gets these and no other change to its spec, or else the answer proves nothing."""
    before = json.loads(load.body)["request"]["object"]
    patch = json.loads(base64.b64decode(load.once().json()["response"]["patch"]))
    after = jsonpatch.apply_patch(before, patch)
    for each in before["spec"]["containers"]:
        each["env"] += variables
    assert after["spec"] == before["spec"], patch


def _wait_until_ready(lab: Lab, operator: Operator, count: int,
                      namespace: str | None = None) -> None:
    def ready() -> int:
        operator.replica.process.require_running()
        # Listing thousands takes the processor from the operator, so it isn't done meanwhile.
        wait_until_idle(operator.replica.process)
        return sum(condition(each, "Ready").get("status") == "True"
                   for each in lab.api.list(TENANT_KIND, namespace))
    wait_for_count(ready, count, "tenants' policies to be Ready")


def _fill(lab: Lab) -> list[Figure]:
    """Gives more and more namespaces their policies, under one leader."""
    counts = lab.sizes.tenants
    heavy.create_all(lab.api, [namespace_object(namespace_name(number))
                               for number in range(1, counts[-1])])
    sizes, resident = [], []
    with Operator(lab.cluster, TENANT_FLAG, *NO_RATE_LIMIT) as operator:
        for done, count in itertools.pairwise((0, *counts)):
            heavy.create_all(lab.api, [each for number in range(done, count)
                                       for each in _policies_of(namespace_name(number))])
            _wait_until_ready(lab, operator, count * len(RULES_BY_APP))
            webhooks = lab.api.get("MutatingWebhookConfiguration", "podmutator")["webhooks"]
            sizes.append(len(json.dumps(webhooks, separators=(",", ":"))) / KILOBYTE)
            resident.append(memory(operator.replica.process))
    # The first namespace's policies have started the caches, which all the others share.
    added = (counts[-1] - counts[0]) * len(RULES_BY_APP)
    return [
        Figure("The leader's memory", [resident[-1] / MEGABYTE], "MB"),
        Figure("For each policy", [(resident[-1] - resident[0]) / added / KILOBYTE], "KB",
               at_most=10),
        *(Figure(f"Registration, with tenants: {count:,}", [size], "KB")
          for count, size in zip(counts, sizes)),
        Figure("The last ÷ the largest before", [sizes[-1] / max(sizes[:-1])], RATIO, at_most=1)]


def _seconds_to_start(lab: Lab, operator: Operator, review: str) -> float:
    """The only replica, so it has a leader's work to begin as well."""
    operator.stop()
    started = time.monotonic()
    operator.start()
    seconds = time.monotonic() - started
    for number in (lab.sizes.tenants[-1] - 1, 0):
        elsewhere = review.replace(lab.namespace, namespace_name(number))
        _require_variables(review_load(operator, operator.replica, elsewhere), TRACING)
    return seconds


def _review_costs(lab: Lab, crowded: Lab, operator: Operator) -> list[Figure]:
    """`lab` gets the single policy, which is the cluster's, and no flag."""
    review = lab.reviews[0]
    single = policy("storefront", _selecting({"app": "storefront"}), **RULES_BY_APP["storefront"])
    apply_policy(crowded.api, policy("proxy", _selecting(PROXIED),
                                     overlays=[{"name": "proxy", "container": {"env": [PROXY]}}]))
    wait_until_idle(operator.replica.process)
    with lab.operator(policies=[single]) as lone:
        alone = review_load(lone, lone.replica, review)
        among_all, with_both = (review_load(operator, operator.replica, each)
                                for each in (review, _with_labels(review, PROXIED)))
        _require_variables(alone, TRACING)
        _require_variables(among_all, TRACING)
        _require_variables(with_both, PROXY, TRACING)
        count = lab.sizes.tenants[-1] * len(RULES_BY_APP)
        figures = one, many, both = compare(lab, {
            "A review, with a single policy": (lone.replica.process, alone),
            f"With {count:,} of tenants": (operator.replica.process, among_all),
            "If a cluster policy matches too": (operator.replica.process, with_both)})
    one.peer = True
    return [*figures, ratio("The tenants' ÷ a single policy", many, one, at_most=1.2),
            ratio("With the cluster's too ÷ a single policy", both, one)]


class Neighbours:
    """A quiet namespace whose edits are timed, and a noisy one that can edit without a pause."""

    def __init__(self, lab: Lab, operator: Operator) -> None:
        self._lab, self._api = lab, lab.api
        self._edits = itertools.count(1)
        divisor = lab.sizes.heavy_divisor
        self._noisy = [self._costly_policy(f"costly-{number}")
                       for number in range(MOST_POLICIES_IN_A_NAMESPACE // divisor)]
        self.quiet = [self._api.create(each) for each in (
            tenant_policy("release", QUIET, labels=[{"key": "release", "value": "0"}]),
            policy("platform", {"namespaces": [QUIET]}, labels=[{"key": "platform"}]))]
        self._start_pods(QUIET, QUIET_PODS)
        self._start_pods(NOISY, NOISY_PODS // divisor)
        heavy.create_all(self._api, self._noisy)
        _wait_until_ready(lab, operator, len(self._noisy), NOISY)
        for each in self.quiet:
            wait_for_condition(self._api, policy_name(each), "Ready")
        wait_for_webhooks(self._api)

    @staticmethod
    def _costly_policy(name: str) -> Json:
        labels = [{**each, "value": f"value-{number}"}
                  for number, each in enumerate(heavy.most_labels(name)["labels"])]
        return tenant_policy(name, NOISY, labels=labels, **heavy.ten_variables(name))

    def _start_pods(self, namespace: str, count: int) -> None:
        for name in (f"app-{number}" for number in range(count)):
            template = application(name, namespace, 1, containers=3)["spec"]["template"]
            manifest = pod(name, namespace, **template["metadata"], **template["spec"])
            start_pod(self._api, self._api.create(manifest), node_name(0))

    @contextlib.contextmanager
    def noise(self, rates: Figure) -> Iterator[None]:
        """Edits the noisy policies, and adds the edits a second to `rates`."""
        def generations() -> int:
            return sum(each["metadata"]["generation"]
                       for each in self._api.list(TENANT_KIND, NOISY))
        paths = [self._api.path(TENANT_KIND, each["metadata"]["name"], NOISY)
                 for each in self._noisy]
        load = self._lab.api_load("PATCH", paths, ENDLESS_EDIT, PATCH_TYPES["json"])
        before, started = generations(), time.monotonic()
        run = load.start(MOST_NOISY_EDITS, NOISY_CONNECTIONS)
        try:
            wait_for(lambda: generations() > before, "the noisy tenant's first edit")
            yield
        finally:
            run.stop()
        rates.rounds.append((generations() - before) / (time.monotonic() - started))

    def _until_new_pods_have(self, key: str, release: str, deadline: float) -> float:
        while (self._api.create(pod("new", QUIET), dry_run=True).labels.get(key) != release
               and time.monotonic() < deadline):
            time.sleep(PROBE_PAUSE)
        return time.monotonic()

    def _until_all(self, kind: str, namespace: str | None, count: int,
                   shows: Callable[[Object], object], deadline: float) -> float:
        done = set()
        while (left := deadline - time.monotonic()) > 0:
            for _, each in self._api.watch(kind, namespace, timeoutSeconds=math.ceil(left)):
                if shows(each):
                    done.add(each.name)
                if len(done) == count:
                    return time.monotonic()
        return time.monotonic()

    def time_an_edit(self, edited: Object, figures: list[Figure]) -> None:
        """Adds a round to the figure of each of MOMENTS, counted from before the request."""
        release, pause = str(next(self._edits)), self._lab.sizes.sample_seconds
        key, generation = edited.name, self._api.refresh(edited)["metadata"]["generation"] + 1
        deadline = time.monotonic() + pause + LONGEST_EDIT
        with ThreadPoolExecutor() as pool:
            watches = [
                pool.submit(self._until_all, edited["kind"], edited.namespace, 1,
                            lambda each: each.status.get("enforcedGeneration") == generation
                            and each.name == edited.name, deadline),
                pool.submit(self._until_all, "Pod", QUIET, QUIET_PODS,
                            lambda each: each.labels.get(key) == release, deadline)]
            # The watches open, and the pause after the last write of the status runs out.
            time.sleep(pause)
            started = time.monotonic()
            self._api.patch(edited["kind"], edited.name, edited.namespace,
                            body={"spec": {"labels": [{"key": key, "value": release}]}})
            ends = [self._until_new_pods_have(key, release, deadline),
                    *(each.result() for each in watches)]
        for figure, end in zip(figures, ends, strict=True):
            # A ratio to a time that was given up would pass for a met target.
            assert end < deadline or not figure.peer, f"no end in sight: {figure.name}"
            if end >= deadline:
                figure.name = figure.name.removesuffix(GIVEN_UP) + GIVEN_UP
            figure.rounds.append((end - started) * 1000)


def _fairness(lab: Lab, operator: Operator) -> list[Figure]:
    neighbours = Neighbours(lab, operator)
    usual = [[Figure(f"{whose} edit, {moment}", [], "ms", peer=True) for moment in MOMENTS]
             for whose in ("A tenant's", "A cluster policy's")]
    disturbed = [[Figure("Beside the noisy tenant", [], "ms") for _ in MOMENTS] for _ in usual]
    rates = Figure("The noisy tenant's edits", [], "a second")
    for number in range(lab.sizes.heavy_rounds):
        if number:
            wait_until_idle(operator.replica.process)
        for edited, each in zip(neighbours.quiet, usual):
            neighbours.time_an_edit(edited, each)
        with neighbours.noise(rates):
            for edited, each in zip(neighbours.quiet, disturbed):
                neighbours.time_an_edit(edited, each)
    figures = []
    for alone, beside in zip(itertools.chain(*usual), itertools.chain(*disturbed)):
        figures += [alone, beside, ratio("That ÷ alone", beside, alone, at_most=2)]
    return [*figures, rates]


def tenants(lab: Lab) -> Result:
    """Thousands of tenants' policies: a review, memory, a start, and a noisy neighbour"""
    # They get a cluster of their own, so that the single policy can take turns with them.
    with Cluster() as cluster:
        crowded = Lab(cluster, lab.sizes)
        for namespace in (QUIET, NOISY):
            cluster.add_namespace(namespace)
        cluster.end("kube-controller-manager")
        footprint = _fill(crowded)
        review, operator = lab.reviews[0], Operator(cluster, TENANT_FLAG)
        try:
            starts = [_seconds_to_start(crowded, operator, review)
                      for _ in range(lab.sizes.long_rounds)]
            costs = _review_costs(lab, crowded, operator)
            fairness = _fairness(crowded, operator)
        finally:
            operator.stop()
    return Result(f"{lab.sizes.tenants[-1]:,} tenants, with {len(RULES_BY_APP)} policies each", [
        *costs, *footprint, Figure("From a start until /readyz", starts, "s", at_most=10),
        *fairness])
