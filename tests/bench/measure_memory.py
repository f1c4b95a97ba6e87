"""Resident memory, under the policies of stocks.py.

The figure for each pod includes its share of the nodes and workloads. Each watch has a TLS
connection of its own, and the leader keeps each pod's creation time and its record of what the
rules gave. A relist is forced by restarting the API server.
"""

import dataclasses
import time

import usage
from lab import Lab
from population import Shape
from results import MEGABYTE, RATIO, Figure, Result
from support import Audit, Operator, namespace_object, wait_for

BYTES_FOR_A_POD, BYTES_FOR_A_BULKY_POD = 1000, 3000
EMPTY_MEGABYTES, LARGEST_MEGABYTES = 12, 120
# The leader must keep its Lease while the API server restarts.
PATIENT_ELECTION = ["--leader-elect-lease-duration=20m", "--leader-elect-renew-deadline=15m"]
FLAT = 1.05


def _megabytes(name: str, size: int, **target: float) -> Figure:
    return Figure(name, [size / MEGABYTE], "MB", **target)


def _relist(lab: Lab, operator: Operator) -> None:
    """A restarted API server can't resume older watches, so the operator lists everything."""
    audit = Audit(lab.cluster)
    lab.api.create(namespace_object(f"newer-than-any-watch-{time.monotonic_ns()}"))
    lab.cluster.kill_apiserver()
    lab.cluster.start_apiserver()

    def watching_again() -> bool:
        requests = audit.requests(resource="pods", code=200)
        return [request.verb for request in requests[-2:]] == ["list", "watch"]
    wait_for(watching_again, "the operator to list the pods again", usage.LONG_WAIT)
    lab.wait_for_rest(operator.replica)


def _footprint(lab: Lab, shape: Shape, at_most: float | None, relists: int) -> list[Figure]:
    lab.populate(shape)
    audit = Audit(lab.cluster)
    with lab.operator(*PATIENT_ELECTION) as operator:
        process = operator.replica.process
        cpu, at_rest = usage.cpu_seconds(process), usage.memory(process)
        relisted = []
        for _ in range(relists):
            _relist(lab, operator)
            relisted.append(usage.memory(process))
        peak = usage.memory(process, "VmHWM")
    assert not audit.writes(resource="pods"), "the copies are not as the operator would leave them"
    return [
        _megabytes(f"{shape.pods:,} pods", at_rest), _megabytes("Peak, relists included", peak),
        _megabytes(f"After {relists} × relisting", relisted[-1]),
        Figure("After relisting ÷ before", [relisted[-1] / at_rest], RATIO, at_most=FLAT),
        Figure("Peak above empty, for each pod", [(peak - lab.empty_memory) / shape.pods], "B",
               at_most=at_most),
        Figure("CPU to list and assess them", [cpu], "s")]


def memory(lab: Lab) -> Result:
    """Memory: empty, for each pod at ten replicas a workload, and after a relist"""
    empty = _megabytes("Empty cluster", lab.empty_memory, at_most=EMPTY_MEGABYTES)
    figures = _footprint(lab, lab.sizes.usual, BYTES_FOR_A_POD, lab.sizes.long_rounds)
    return Result("Memory", [empty, *figures])


def unique(lab: Lab) -> Result:
    """Memory when every pod has a Deployment and a ReplicaSet of its own"""
    shape = dataclasses.replace(lab.sizes.usual, replicas=1)
    return Result("Memory, every pod unique", _footprint(lab, shape, None, 1))


def bulky(lab: Lab) -> Result:
    """Memory for each unique pod of 9 KB, with an overlay enforced and audited"""
    figures = []
    for mode in ("enforced", "audited"):
        shape = dataclasses.replace(lab.sizes.bulky, stock=f"bulky, {mode}")
        figures += [dataclasses.replace(figure, name=f"{figure.name}, {mode}")
                    for figure in _footprint(lab, shape, BYTES_FOR_A_BULKY_POD, 1)]
    return Result("Memory, unique pods of 9 KB", figures)


def every_kind(lab: Lab) -> Result:
    """Memory with one rule of every kind in force"""
    shape = dataclasses.replace(lab.sizes.usual, stock="every kind")
    return Result("Memory, every kind of rule", _footprint(lab, shape, BYTES_FOR_A_POD, 1))


def largest(lab: Lab) -> Result:
    """The same at the largest size that Kubernetes supports"""
    shape = dataclasses.replace(lab.sizes.largest, stock="every kind")
    at_rest, peak, *others = _footprint(lab, shape, BYTES_FOR_A_POD, 1)
    peak.at_most = LARGEST_MEGABYTES
    return Result("Memory, largest cluster", [at_rest, peak, *others])
