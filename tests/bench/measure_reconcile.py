"""The reconciler in a full cluster: at rest, following a node, and backfilling a label.

In `backfill`, the plain patches are sent with the operator's account, 8 and 32 at once, and the
faster counts. For the operator's patches the server must also send it every change, in JSON, and
store the record.

In `busy`, one namespace has ten pods created or deleted each second. One label policy matches it,
and then 200, beside the four main examples. The relabelled node's pods are in other namespaces.
"""

import contextlib
import itertools
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

from lab import Lab
from manifests import INSTANCE_TYPE, PLACES
from population import namespace_name, node_name
from results import Figure, Result, ratio
from stocks import JOBS
from support import (OPERATOR_NAMESPACE, Audit, example, heavy, namespace_object, pod, policy,
                     wait_for)
from support.api import PATCH_TYPES
from support.audit import Request
from support.operators import NO_RATE_LIMIT
from usage import LONG_WAIT, cpu_seconds, wait_until_idle

# The default rate limit allows a burst of 200 writes, and takes this long to allow another.
REFILL_SECONDS = 2
PLAIN_CONNECTIONS = (8, 32)
BUSY_POLICIES = 200
BUSY_EVENTS_A_SECOND = 10
BUSY_PODS = 25


def rest(lab: Lab) -> Result:
    """CPU and writes while nothing changes"""
    lab.populate(lab.sizes.usual)
    with lab.operator() as operator:
        audit, before = Audit(lab.cluster), cpu_seconds(operator.replica.process)
        time.sleep(lab.sizes.rest_seconds)
        share = (cpu_seconds(operator.replica.process) - before) / lab.sizes.rest_seconds
        writes = audit.writes()
    return Result(f"At rest with {lab.sizes.usual.pods:,} pods", [
        Figure("Share of a core", [share * 100], "%", at_most=0.2),
        Figure("Writes but the Lease", [len(writes)], "", at_most=0)])


def _seconds_to_follow(lab: Lab, value: str) -> float:
    """From before the node is patched until a watch has shown the new value on all its pods."""
    on_node = {"fieldSelector": f"spec.nodeName={node_name(0)}"}
    listed = lab.api.request("GET", "/api/v1/pods", resourceVersion=0, **on_node)
    waiting = {each["metadata"]["name"] for each in listed["items"]}
    assert len(waiting) == lab.sizes.usual.crowd
    started = time.monotonic()
    lab.api.label("Node", node_name(0), labels={INSTANCE_TYPE: value})
    for _, each in lab.api.watch("Pod", resourceVersion=listed["metadata"]["resourceVersion"],
                                 **on_node):
        if each.labels[INSTANCE_TYPE] == value:
            waiting.discard(each.name)
        if not waiting:
            break
    assert not waiting
    return time.monotonic() - started


def relabel(lab: Lab) -> Result:
    """From a node's new label until its pods have it, at the default rate limit"""
    lab.populate(lab.sizes.usual)
    figure = Figure(f"Until {lab.sizes.usual.crowd} pods follow", [], "s", at_most=1)
    with lab.operator():
        for number in range(lab.sizes.rounds):
            time.sleep(REFILL_SECONDS if number else 0)
            figure.rounds.append(_seconds_to_follow(lab, f"type-{number}"))
        _seconds_to_follow(lab, PLACES[0][INSTANCE_TYPE])
    return Result("Node relabelled", [figure])


@contextlib.contextmanager
def _kept_busy(lab: Lab, namespace: str) -> Iterator[None]:
    """Pods come and then go, so that the counts of a policy that matches them never stand still."""
    ended = threading.Event()

    def come_and_go() -> None:
        started = time.monotonic()
        for step in itertools.count():
            if ended.wait(started + step / BUSY_EVENTS_A_SECOND - time.monotonic()):
                return
            going, number = divmod(step % (2 * BUSY_PODS), BUSY_PODS)
            if going:
                lab.api.delete("Pod", f"task-{number}", namespace)
            else:
                lab.api.create(pod(f"task-{number}", namespace))
    with ThreadPoolExecutor(1) as pool:
        traffic = pool.submit(come_and_go)
        try:
            yield
        finally:
            ended.set()
        traffic.result()
    lab.api.delete("Pod", namespace=namespace)


def _follow_while_busy(lab: Lab, namespace: str, policies: int) -> tuple[Figure, Figure]:
    seconds = Figure(f"Until {lab.sizes.usual.crowd} pods follow, with {policies}", [], "s",
                     peer=policies == 1)
    with _kept_busy(lab, namespace):
        audit, started = Audit(lab.cluster), time.monotonic()
        for number in range(lab.sizes.rounds):
            time.sleep(lab.sizes.sample_seconds)
            seconds.rounds.append(_seconds_to_follow(lab, f"type-{policies}-{number}"))
        writes = len(audit.writes(resource="podmutationpolicies/status"))
        rate = writes / (time.monotonic() - started)
    return seconds, Figure(f"Status writes, with {policies}", [rate], "a second")


def busy(lab: Lab) -> Result:
    """The same while a busy namespace elsewhere is matched by one policy, and by 200"""
    lab.populate(lab.sizes.usual)
    namespace = lab.api.create(namespace_object("busy")).name
    lab.api.create({"apiVersion": "v1", "kind": "ServiceAccount",  # No controller is left to.
                    "metadata": {"name": "default", "namespace": namespace}})
    count = BUSY_POLICIES // lab.sizes.heavy_divisor
    first, *others = heavy.policies(count, heavy.label, [namespace])
    with lab.operator(policies=[*map(example, JOBS), first]) as operator:
        alone, writes_alone = _follow_while_busy(lab, namespace, 1)
        heavy.create_all(lab.api, others)
        lab.wait_for_rest(operator.replica)
        crowded, writes = _follow_while_busy(lab, namespace, count)
        _seconds_to_follow(lab, PLACES[0][INSTANCE_TYPE])
    return Result("Node relabelled, beside policies on a busy namespace", [
        alone, crowded, ratio(f"{count} policies ÷ one", crowded, alone, at_most=2),
        writes_alone, writes])


def _rate(writes: list[Request], pods: int, started: float) -> float:
    """Until the last write reached the API server, by its own clock, which is also ours."""
    assert len({(write.namespace, write.name) for write in writes if write.code == 200}) == pods
    last = max(datetime.fromisoformat(write.time.replace("Z", "+00:00")) for write in writes)
    return pods / (last.timestamp() - started)


class Backfill:
    """Adds a new label to the pods of half the namespaces, in either of two ways."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._namespaces = [namespace_name(each) for each in range(lab.sizes.usual.namespaces // 2)]
        self._policies = [example(name) for name in JOBS]
        self._paths = [lab.api.path("Pod", each.name, namespace) for namespace in self._namespaces
                       for each in lab.api.list("Pod", namespace)]
        self.pods = len(self._paths)

    def _writes(self, audit: Audit) -> list[Request]:
        wait_for(lambda: len(audit.writes(resource="pods")) >= self.pods, timeout=LONG_WAIT)
        return audit.writes(resource="pods")

    def by_plain_patches(self, key: str, connections: int) -> float:
        """As the operator's user, so that the server does the same work. Nobody is watching."""
        load = self._lab.api_load(
            "PATCH", self._paths, {"metadata": {"labels": {key: "retail"}}}, PATCH_TYPES["merge"],
            self._lab.cluster.token("podmutator", OPERATOR_NAMESPACE))
        audit, started = Audit(self._lab.cluster), time.time()
        load.start(self.pods, connections).wait()
        return _rate(self._writes(audit), self.pods, started)

    def by_operator(self, key: str) -> tuple[float, float]:
        """Returns the rate, and the writes for each pod."""
        added = policy(key, {"namespaces": self._namespaces},
                       labels=[{"key": key, "value": "retail"}])
        with self._lab.operator(*NO_RATE_LIMIT, policies=self._policies) as operator:
            audit, started = Audit(self._lab.cluster), time.time()
            self._lab.api.create(added)
            wait_until_idle(operator.replica.process)
            self._writes(audit)
            self._lab.wait_for_rest(operator.replica)
            writes = audit.writes(resource="pods")
        self._policies.append(added)
        return _rate(writes, self.pods, started), len(writes) / self.pods


def backfill(lab: Lab) -> Result:
    """A new label on half the pods without a rate limit, beside plain parallel patches"""
    lab.populate(lab.sizes.usual)
    job = Backfill(lab)
    plain = {count: Figure(f"Plain patches, {count} at once", [], "pods/s", peer=True)
             for count in PLAIN_CONNECTIONS}
    ours, writes = Figure("podmutator", [], "pods/s"), Figure("Writes a pod", [], "", at_most=1)
    for number in range(lab.sizes.long_rounds):
        for count, figure in plain.items():
            figure.rounds.append(job.by_plain_patches(f"plain-{count}-{number}", count))
        rate, writes_for_each = job.by_operator(f"backfill-{number}")
        ours.rounds.append(rate)
        writes.rounds.append(writes_for_each)
    lab.spoil()
    best = max(plain.values(), key=lambda figure: figure.value)
    return Result(f"Backfill of {job.pods:,} pods", [
        *plain.values(), ours, ratio("podmutator ÷ the faster", ours, best, at_least=0.8), writes])
