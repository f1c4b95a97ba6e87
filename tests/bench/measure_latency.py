"""How long reviews take while a replica that has just become the leader lists every pod.

Latency counts from when a request was due, so a stall shows in every request that it holds up. The
load generator is on the operator's core, and the API server is busy on the other. The operator
reads a list in turns of 0.5 ms.
"""

import math
import time

from lab import Lab, review_load
from load import Call
from results import Figure, Result
from support import Operator, wait_for
from usage import LONG_WAIT, apart

RATE = 500
CONNECTIONS = 16
HANDSHAKE_SECONDS = 0.2


def _p99(calls: list[Call], start: float, end: float) -> float:
    times = sorted(call.seconds for call in calls if start <= call.due <= end)
    return times[math.ceil(len(times) * 0.99) - 1] * 1000


def _wait_for_leadership(operator: Operator) -> float:
    """Returns the last time that it was seen not to lead, so that none of the list is missed."""
    looks = [time.monotonic()]

    def leads() -> float:
        looks.append(time.monotonic())
        return operator.metrics().total("podmutator_leader")
    wait_for(leads)
    return looks[-2]


def _take_over(lab: Lab, leader: Operator, standby: Operator) -> tuple[float, float, float]:
    """Returns the p99 during the list and at rest, and the seconds that the list took."""
    replica = standby.replica
    run = review_load(leader, replica, lab.reviews[0]).start(RATE * LONG_WAIT, CONNECTIONS, RATE)
    with apart([replica.process, run.process], list(lab.cluster.processes.values())):
        time.sleep(HANDSHAKE_SECONDS)
        leader.stop()
        began = _wait_for_leadership(standby)
        wait_for(lambda: _caught_up(lab, standby), timeout=LONG_WAIT)
        ended = time.monotonic()
        time.sleep(lab.sizes.sample_seconds)
        calls = run.stop()
    return _p99(calls, began, ended), _p99(calls, ended, math.inf), ended - began


def _caught_up(lab: Lab, operator: Operator) -> bool:
    metrics = operator.metrics()
    return (metrics.total("podmutator_cache_objects", resource="pods") == lab.sizes.usual.pods
            and not metrics.total("podmutator_queue_depth"))


def latency(lab: Lab) -> Result:
    """The 99th percentile of a review while a new leader lists the pods, and at rest"""
    lab.populate(lab.sizes.usual)
    figures = [Figure("p99 while listing and assessing", [], "ms", at_most=5),
               Figure("p99 at rest", [], "ms"), Figure("Time to list and assess", [], "s")]
    for _ in range(lab.sizes.long_rounds):
        with lab.operator() as leader, Operator(lab.cluster) as standby:
            for figure, value in zip(figures, _take_over(lab, leader, standby)):
                figure.rounds.append(value)
    return Result(f"{RATE} reviews a second, {lab.sizes.usual.pods:,} pods", figures)
