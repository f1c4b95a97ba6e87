"""Cuts a case down to what its verdict needs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .holes import HOLE
from .installer import Installer, PolicySet
from .oracle import Oracle, Verdict
from .pods import Pod
from .server import Server
from .trees import Json, Path, at, clone, remove, steps

# Without these, a case is malformed and not smaller.
ESSENTIAL = {"name", "image", "key", "sourceKey", "targetKey", "source", "from", "to",
             "metadata", "spec", HOLE, "expression"}


@dataclass(frozen=True)
class Case:
    round: int
    pod: Pod
    specs: list[Json]


def _smallest(value: Any, still_shows: Callable[[Any], bool], path: Path = ()) -> Any:
    for step in steps(at(value, path)):
        smaller = clone(value)
        remove(smaller, (*path, step))
        is_needed = step in ESSENTIAL and path[-1:] != ("container",)
        if not is_needed and at(smaller, path) != [] and still_shows(smaller):
            value = smaller
        else:
            value = _smallest(value, still_shows, (*path, step))
    return value


class Shrinker:
    def __init__(self, server: Server, installer: Installer, oracle: Oracle):
        self._server = server
        self._installer = installer
        self._oracle = oracle

    def _admitted(self, manifest: Json, like: Pod) -> Pod | None:
        reply = self._server.pod(manifest, like.namespace.twin)
        return Pod(manifest, like.namespace, reply.body) if reply.admitted else None

    def _smallest_pod(self, pod: Pod, policies: PolicySet, shows: Callable[[Verdict], bool]) -> Pod:
        def still_shows(manifest: Json) -> bool:
            smaller = self._admitted(manifest, pod)
            return bool(smaller) and shows(self._oracle.judge(smaller, policies))
        return self._admitted(_smallest(pod.manifest, still_shows), pod) or pod

    def shrink(self, case: Case, shows: Callable[[Verdict], bool]) -> tuple[Case, Verdict]:
        def install(specs: list[Json]) -> PolicySet:
            return self._installer.install([specs])[0]

        def still_shows(specs: list[Json]) -> bool:
            return shows(self._oracle.judge(case.pod, install(specs)))

        specs = _smallest(case.specs, still_shows)
        policies = install(specs)
        pod = self._smallest_pod(case.pod, policies, shows)
        return Case(case.round, pod, specs), self._oracle.judge(pod, policies)
