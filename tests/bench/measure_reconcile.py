"""The reconciler in a full cluster: at rest, following a node, and backfilling a label."""

import time
from datetime import datetime

from lab import JOBS, Lab
from manifests import INSTANCE_TYPE, PLACES
from population import namespace_name, node_name
from results import Figure, Result, ratio
from support import OPERATOR_NAMESPACE, Audit, example, policy, wait_for
from support.api import PATCH_TYPES
from support.audit import Request
from support.operators import NO_RATE_LIMIT
from usage import LONG_WAIT, cpu_seconds, wait_until_idle

# The default rate limit allows a burst of 200 writes, and takes this long to allow another.
REFILL_SECONDS = 2
PLAIN_CONNECTIONS = (8, 32)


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
    waiting = {pod["metadata"]["name"] for pod in listed["items"]}
    assert len(waiting) == lab.sizes.usual.crowd
    started = time.monotonic()
    lab.api.label("Node", node_name(0), labels={INSTANCE_TYPE: value})
    for _, pod in lab.api.watch("Pod", resourceVersion=listed["metadata"]["resourceVersion"],
                                **on_node):
        if pod.labels[INSTANCE_TYPE] == value:
            waiting.discard(pod.name)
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
        self._paths = [lab.api.path("Pod", pod.name, namespace)
                       for namespace in self._namespaces for pod in lab.api.list("Pod", namespace)]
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
