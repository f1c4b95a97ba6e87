"""The operator's CPU for an edit of a policy, from its apply until its status is written.

Each policy wants a label that the pods have already, and the edit changes its priority. So all of
the work is assessing pods, and none is writing them.
"""

import dataclasses

from lab import Lab
from population import Shape, app_name
from results import Figure, Result, ratio
from support import Operator, policy, wait_for_condition
from usage import cpu_seconds

# "About 1%": every pod is still visited, and the edit is checked and stored.
MOST_PERCENT = 1.5


def _matches(shape: Shape) -> dict[str, dict[str, object]]:
    some = [app_name(number) for number in range(0, shape.workloads, 100)]
    return {"all": {}, "some": {"podSelector": {"matchExpressions": [
        {"key": "app", "operator": "In", "values": some}]}}}


def _seconds_for_edit(lab: Lab, operator: Operator, name: str, priority: int) -> float:
    assert lab.shape
    before = cpu_seconds(operator.replica.process)
    lab.api.apply(policy(name, _matches(lab.shape)[name], priority=priority,
                         labels=[{"key": "app.kubernetes.io/version", "value": "1.42.7"}]))
    lab.wait_for_rest(operator.replica)
    return cpu_seconds(operator.replica.process) - before


def _figures(lab: Lab, operator: Operator) -> list[Figure]:
    everything = Figure("An edit that matches every pod", [], "s", peer=True)
    some = Figure("One that matches 1%", [], "s")
    for priority in range(lab.sizes.long_rounds + 1):
        for name, figure in [("all", everything), ("some", some)]:
            seconds = _seconds_for_edit(lab, operator, name, priority)
            figure.rounds += [seconds] if priority else []
    matched = {name: wait_for_condition(lab.api, name, "Ready").status["pods"]["matched"]
               for name in ("all", "some")}
    assert lab.shape and matched["all"] == lab.shape.pods and matched["some"], matched
    share = ratio("", some, everything)
    return [everything, some,
            Figure("Its share of the pods", [100 * matched["some"] / matched["all"]], "%"),
            Figure("Its share of the CPU", [100 * each for each in share.rounds], "%",
                   at_most=MOST_PERCENT)]


def _edit(lab: Lab, shape: Shape) -> Result:
    lab.populate(dataclasses.replace(shape, stock="every kind"))
    with lab.operator() as operator:
        return Result(f"CPU for an edit, with {shape.pods:,} pods", _figures(lab, operator))


def edit(lab: Lab) -> Result:
    """CPU for an edit of a policy that matches 1% of the pods, beside one that matches all"""
    return _edit(lab, lab.sizes.usual)


def largest_edit(lab: Lab) -> Result:
    """The same at the largest size that Kubernetes supports"""
    return _edit(lab, lab.sizes.largest)
