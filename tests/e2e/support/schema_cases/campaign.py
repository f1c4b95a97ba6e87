"""Runs rounds of cases. What a round draws depends only on the seed, its number and the server."""

import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ..control_plane import ControlPlane
from .drawing import Drawing
from .focus import THEMES, Foci
from .installer import Installer
from .oracle import Oracle, Verdict
from .pods import Pod, draw_pod
from .report import Group, Report, skip_group
from .rules import Rules
from .schema import Schema
from .server import Server
from .shrink import Case, Shrinker
from .trees import Json, one_line
from .world import World

ROUNDS_IN_A_DISTRICT = 2
THREADS = 4


@dataclass(frozen=True)
class Round:
    """Each set of policies meets each pod of its focus, which spreads the cost of making both."""

    number: int
    foci: range
    policy_sets: int
    pods: int


def _round(number: int) -> Round:
    """The first, which is all of a short run, touches every theme. The others cost less a case."""
    if number == 0:
        return Round(number, range(len(THEMES)), policy_sets=2, pods=6)
    first = len(THEMES) + 4 * (number - 1)
    return Round(number, range(first, first + 4), policy_sets=8, pods=18)


class Campaign:
    """A context manager. The operator must be running, and leave out the world's twins."""

    def __init__(self, cluster: ControlPlane, world: World, seed: int):
        self._world = world
        self._seed = seed
        self._schema = Schema(cluster.api)
        self._foci = Foci(self._schema, seed)
        self._server = Server(cluster)
        self._executor = ThreadPoolExecutor(THREADS)
        self._installer = Installer(cluster.api, self._schema, self._executor)
        self._oracle = Oracle(self._schema, self._server)
        self.report = Report(self._schema)

    def __enter__(self) -> "Campaign":
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown(cancel_futures=True)
        self._server.close()

    def _draw(self, number: int, shape: Round) -> tuple[list[Pod], list[list[Json]]]:
        focus = self._foci.draw(number)
        district = self._world.district(shape.number // ROUNDS_IN_A_DISTRICT)

        def drawing(what: str, index: int) -> Drawing:
            return Drawing(self._schema, f"{self._seed}/{number}/{what}/{index}")

        pods = list(filter(None, self._executor.map(
            lambda index: draw_pod(drawing("pod", index), self._server, focus, district),
            range(shape.pods))))
        sets = self._executor.map(
            lambda index: Rules(drawing("rules", index), self._server, focus, pods).policies(),
            range(shape.policy_sets))
        return pods, list(sets)

    def run_round(self, number: int) -> None:
        shape = _round(number)
        drawn = [self._draw(focus, shape) for focus in shape.foci]
        wanted = [specs for _, sets in drawn for specs in sets]
        installed = zip(wanted, self._installer.install(wanted))
        self.report.totals["policies"] += sum(map(len, wanted))
        self.report.add_refusals(self._installer.refusals)
        self._installer.refusals.clear()
        cases = [(Case(number, pod, specs), policies) for pods, sets in drawn
                 for specs, policies in itertools.islice(installed, len(sets))
                 if policies.specs or policies.wrong_refusal for pod in pods]
        for pods, _ in drawn:
            for pod in pods:
                self.report.add_pod(pod)
        verdicts = self._executor.map(lambda each: self._oracle.judge(each[0].pod, each[1]), cases)
        for (case, _), verdict in zip(cases, verdicts):
            self.report.add(case, verdict)

    def _example(self, name: str, group: Group, shows: Callable[[Verdict], bool] | None) -> str:
        """With `shows`, the case is first cut down as far as that still holds."""
        case, detail = group.example, group.detail
        if shows:
            case, verdict = Shrinker(self._server, self._installer, self._oracle).shrink(
                case, shows)
            detail = verdict.failure.detail if verdict.failure else detail
        namespace = case.pod.namespace
        return "\n".join([
            f"{name} ({group.count} cases)", f"  message:   {detail}",
            f"  replay:    PROPERTY_SEED={self._seed} PROPERTY_ROUND={case.round}",
            f"  namespace: {one_line(namespace.labels)} {one_line(namespace.limit_ranges)}",
            *(f"  policy:    {one_line(spec)}" for spec in case.specs),
            f"  pod:       {one_line(case.pod.manifest)}", ""])

    def save_examples(self, folder: Path, shrink: set[str]) -> str:
        """Writes one case of each group, and returns those of the failures.

        `shrink` says which to cut down: "failures", "needless" or both.
        """
        def fails(name: str) -> Callable[[Verdict], bool]:
            return lambda verdict: bool(verdict.failure) and verdict.failure.group == name

        def skips(name: str) -> Callable[[Verdict], bool]:
            return lambda verdict: any(skip.admitted_anyway and skip_group(skip) == name
                                       for skip in verdict.skips)

        folder.mkdir(parents=True, exist_ok=True)
        (folder / "summary.txt").write_text(self.report.summary() + "\n")
        for kind, groups, test in (("failures", self.report.failures, fails),
                                   ("needless", self.report.needless, skips)):
            (folder / f"{kind}.txt").write_text("\n".join(
                self._example(name, group, test(name) if kind in shrink else None)
                for name, group in sorted(groups.items(), key=lambda each: -each[1].count)))
        return (folder / "failures.txt").read_text()
