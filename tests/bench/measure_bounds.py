"""What the costliest policies and pods take, and what they leave for everybody else.

The inputs are in tests/e2e/support/heavy.py. Pods have the API server's defaults, except in the 3
MB review. CPU is the whole process's for one review on one connection: TLS, parsing, the engine,
metrics and the reply. A review with no reply after 60 s is given up, and its row shows what it had
used by then. A ratio means less once its larger side has met a limit.

- `limits`: the rules that are repeated are an overlay and two Audit ones that give each container
  1,400 arguments, beside three sidecars that are refused. The stored pod has 160 variables in each
  container, so one more from each policy fits, and ten pass 1.5 MiB. Its CPU runs from an edit of
  an unrelated policy until the process is idle.
- `flood`: there are 200 enforced and 200 Audit policies that each add a variable, 40 whose sidecars
  are refused, and 40 enforced and 40 Audit ones of 64 labels. The pod has 200 containers, and in
  the 3 MB review 800 variables in each. The flood goes straight to the webhook, so that the API
  server's own cost doesn't slow it. Meanwhile another namespace makes dry-run creates through the
  API server, and the Lease is read after each.

tests/unit/engine/budget.c checks `audit` and `growth` in steps, which don't vary as times do.
"""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial

import requests
from lab import Lab, review_load
from manifests import Json
from results import MEGABYTE, Figure, Result, ratio
from support import OPERATOR_NAMESPACE, Operator, Process, heavy, pod, policy, wait_for
from support.api import REQUEST_TIMEOUT
from support.clients import LABELLER, Flood, insist
from support.installation import remove_operator_state
from support.operators import NO_RATE_LIMIT
from support.reviews import review_of
from support.status import wait_for_counts
from usage import cpu_seconds, forget_peak, memory, wait_until_idle

MOST_MILLISECONDS, MOST_MEGABYTES = 250, 100
# "About" ten times, and "about" the sum: a tenth and a quarter more.
TENFOLD, THE_SUM = 11, 1.25
# Policies choose by namespace, so that one operator can show both sides of a ratio.
WHOLE, PART, REST = "whole", "part", "rest"
FLOOD_CONNECTIONS = 64
# By default, a leader that hasn't renewed the Lease for this many seconds gives it up.
RENEW_DEADLINE = 10
PAUSE_BETWEEN_PODS = 0.02

Rules = Callable[[str], Json]


@dataclass
class Costs:
    """The rows of one table: the CPU of each case, then the ratios, then each case's memory."""

    lab: Lab
    times: list[Figure] = field(default_factory=list)
    ratios: list[Figure] = field(default_factory=list)
    peaks: list[Figure] = field(default_factory=list)

    def scaled(self, count: int) -> int:
        return max(count // self.lab.sizes.heavy_divisor, 1)

    def policies(self, count: int, rules: Rules, *namespaces: str, **options: str) -> list[Json]:
        return heavy.policies(self.scaled(count), rules, namespaces or [WHOLE], **options)

    def measure(self, name: str, operator: Operator, action: Callable[[], object]) -> Figure | None:
        """Adds a case's rows. Returns its CPU, or None if the case was given up."""
        process, before = operator.replica.process, _too_large(operator)
        forget_peak(process)
        times, answered = _milliseconds(process, action, self.lab.sizes.heavy_rounds)
        self.peaks.append(Figure(f"Peak: {name}", [_peak(process)], "MB", at_most=MOST_MEGABYTES))
        if not answered:
            name += f" (given up after {REQUEST_TIMEOUT} s)"
            operator.kill()
            operator.start()
        elif skipped := (_too_large(operator) - before) / len(times):
            # Leaving rules out is cheap, so the row says how many.
            name += f" ({skipped:,.0f} TooLarge)"
        self.times.append(Figure(name, times, "ms", at_most=MOST_MILLISECONDS))
        return self.times[-1] if answered else None

    def measure_review(self, name: str, operator: Operator, review: str) -> Figure | None:
        def require_result() -> None:
            assert send().json()["response"].keys() & {"patch", "warnings"}, name
        with review_load(operator, operator.replica, review).connected() as send:
            return self.measure(name, operator, require_result)

    def measure_pods(self, policies: list[Json], pods: dict[str, Json]) -> list[Figure | None]:
        reviews = {name: _review(self.lab, manifest) for name, manifest in pods.items()}
        with self.lab.operator(*NO_RATE_LIMIT, policies=policies) as operator:
            return [self.measure_review(name, operator, review) for name, review in reviews.items()]

    def compare(self, name: str, whole: Figure | None, parts: list[Figure | None],
                at_most: float) -> None:
        """Adds the ratio of `whole` to the sum of `parts`, unless one of them was given up."""
        if whole and all(parts):
            total = Figure("", list(map(sum, zip(*(part.rounds for part in parts)))), "ms")
            self.ratios.append(ratio(name, whole, total, at_most=at_most))

    def result(self, title: str) -> Result:
        return Result(title, self.times + self.ratios + self.peaks)


def _milliseconds(process: Process, action: Callable[[], object],
                  rounds: int) -> tuple[list[float], bool]:
    """The CPU of each round, and whether all were answered. If not, that of the one that wasn't."""
    times = []
    for _ in range(rounds):
        before = cpu_seconds(process)
        try:
            action()
        except requests.ReadTimeout:
            return [(cpu_seconds(process) - before) * 1000], False
        times.append((cpu_seconds(process) - before) * 1000)
    return times, True


def _peak(process: Process) -> float:
    return memory(process, "VmHWM") / MEGABYTE


def _too_large(operator: Operator) -> float:
    return operator.metrics().total("podmutator_skips_total", reason="TooLarge")


def _review(lab: Lab, manifest: Json) -> str:
    """With the server's defaults, but without managedFields, which would leave rules less room."""
    lab.cluster.add_namespace(manifest["metadata"]["namespace"])
    defaulted = lab.api.create(manifest, dry_run=True)
    defaulted["metadata"].pop("managedFields", None)
    return json.dumps(review_of(defaulted), separators=(",", ":"))


def _unrelated_edit(costs: Costs, name: str, rules: Rules) -> None:
    lab = costs.lab
    policies = [*costs.policies(30, rules),
                policy("unrelated", {"namespaces": [REST]}, **heavy.label("unrelated"))]
    stored = lab.api.create(heavy.stored_pod(WHOLE, costs.scaled(200)))
    lab.set_policies(policies)
    with Operator(lab.cluster, *NO_RATE_LIMIT) as operator:
        process = operator.replica.process

        def edit() -> None:
            loaded = operator.log.count("policy loaded")
            lab.api.patch("PodMutationPolicy", "unrelated", body={"spec": {"priority": loaded}})
            wait_for(lambda: operator.log.count("policy loaded") > loaded)
            wait_until_idle(process)
        wait_for_counts(lab.api, policies[0]["metadata"]["name"], needsRecreation=1)
        wait_until_idle(process)
        costs.measure(f"An unrelated edit; a stored pod; 30 policies of {name}", operator, edit)
    remove_operator_state(lab.api)
    lab.api.delete("Pod", stored.name, WHOLE)


def limits(lab: Lab) -> Result:
    """CPU and peak memory where labels or annotations don't fit, and for wide pods"""
    costs = Costs(lab)
    costs.measure_pods(costs.policies(21, heavy.most_labels),
                       {"21 policies of 64 labels": pod("web", WHOLE)})
    costs.measure_pods(heavy.policies(1, heavy.most_labels, [WHOLE]),
                       {"64 labels; a record of 1,024": heavy.pod_with_full_record(WHOLE)})
    costs.measure_pods(costs.policies(500, heavy.label),
                       {"500 policies; 255.99 KiB of annotations": heavy.annotated_pod(WHOLE)})
    wide = heavy.wide_pod(WHOLE, costs.scaled(240), 0)
    costs.measure_pods(
        [*heavy.policies(1, heavy.storage_rule, [WHOLE], "first"),
         *heavy.repeating_policies(WHOLE)],
        {"Rules that are repeated; 240 containers": wide,
         "The same, and a claim to look up": heavy.with_missing_claim(wide)})
    _unrelated_edit(costs, "a variable", heavy.variable)
    _unrelated_edit(costs, "ten variables", heavy.ten_variables)
    return costs.result("At the limits")


def audit(lab: Lab) -> Result:
    """200 enforced and 200 Audit policies that match, beside each half alone"""
    costs = Costs(lab)
    for kind, rules in {"Labels": heavy.label, "Variables": heavy.variable,
                        "Sidecars": heavy.sidecar}.items():
        enforced, audited, both = costs.measure_pods(
            costs.policies(200, rules, WHOLE, PART)
            + costs.policies(200, rules, WHOLE, REST, prefix="audited", mode="Audit"),
            {f"{kind}, 200 enforced": pod("web", PART), f"{kind}, 200 Audit": pod("web", REST),
             f"{kind}, both": pod("web", WHOLE)})
        costs.compare(f"{kind}, both ÷ the sum", both, [enforced, audited], THE_SUM)
    return costs.result("Audit policies")


def growth(lab: Lab) -> Result:
    """1,100 policies that match, and 200 on a wide pod, each beside a tenth of that"""
    costs = Costs(lab)
    for kind, rules in {"labels": heavy.label, "variables": heavy.variable,
                        "volumes and mounts": heavy.mount}.items():
        tenth, whole = costs.measure_pods(
            costs.policies(110, rules, WHOLE, PART) + costs.policies(990, rules, prefix="more"),
            {f"110 policies of {kind}": pod("web", PART),
             f"1,100 policies of {kind}": pod("web", WHOLE)})
        costs.compare(f"1,100 ÷ 110 policies of {kind}", whole, [tenth], TENFOLD)
    for kind, rules in {"add a variable": heavy.variable,
                        "overwrite one variable": heavy.contested_variable}.items():
        tenth, whole = costs.measure_pods(costs.policies(200, rules), {
            f"200 policies {kind}; {containers} containers × 100 variables":
                heavy.wide_pod(WHOLE, costs.scaled(containers), 100) for containers in (20, 200)})
        costs.compare(f"200 ÷ 20 containers; policies {kind}", whole, [tenth], TENFOLD)
    return costs.result("Ten times as much")


def _lease_age(lab: Lab) -> float:
    renewed = lab.api.get("Lease", "podmutator", OPERATOR_NAMESPACE).spec["renewTime"]
    return time.time() - datetime.fromisoformat(renewed.replace("Z", "+00:00")).timestamp()


def _elsewhere(lab: Lab, name: str, seconds: float) -> list[Figure]:
    """What another namespace sees, and the Lease."""
    times, ages, missed, end = [], [], 0, time.monotonic() + seconds
    while (started := time.monotonic()) < end:
        missed += not lab.api.create(pod("web", REST), dry_run=True).labels
        times.append((time.monotonic() - started) * 1000)
        ages.append(_lease_age(lab))
        time.sleep(PAUSE_BETWEEN_PODS)
    return [Figure(f"{name}: a create elsewhere", times, "ms"),
            Figure(f"{name}: of {len(times):,} pods, left unchanged", [missed], "", at_most=0),
            Figure(f"{name}: the Lease's greatest age", [max(ages)], "s", at_most=RENEW_DEADLINE)]


def _during_flood(lab: Lab, operator: Operator, name: str, review: str) -> list[Figure]:
    """Kills the operator, as it may take long over the reviews that are still waiting."""
    process = operator.replica.process
    send = partial(insist, operator.replica.webhook_port, operator.ca_file(), review.encode())
    with Flood(send, FLOOD_CONNECTIONS) as reviews:
        figures = [*_elsewhere(lab, name, lab.sizes.flood_seconds),
                   Figure(f"{name}: peak", [_peak(process)], "MB")]
        operator.kill()
    return [*figures, Figure(f"{name}: its own reviews answered", [reviews.results[200]], "",
                             at_least=1)]


def flood(lab: Lab) -> Result:
    """Another namespace's pods, and the Lease, while one sends its worst on 64 connections"""
    costs = Costs(lab)
    lab.cluster.add_namespace(REST)
    reviews = {"The costliest rules": _review(lab, heavy.worst_pod(WHOLE)),
               "3 MB reviews": heavy.largest_review(WHOLE).decode()}
    policies = [*heavy.worst_policies(WHOLE)[::lab.sizes.heavy_divisor], LABELLER]
    with lab.operator(*NO_RATE_LIMIT, policies=policies) as operator:
        figures = _elsewhere(lab, "No flood", lab.sizes.sample_seconds)
        for name, review in reviews.items():
            costs.measure_review(f"{name}: one review", operator, review)
    for name, review in reviews.items():
        with lab.operator(*NO_RATE_LIMIT, policies=policies) as operator:
            figures += _during_flood(lab, operator, name, review)
    return Result("Beside a flood", figures + costs.times + costs.peaks)
