"""What a cluster can be filled with: a workload, and the policies that admit its pods."""

from collections.abc import Callable
from dataclasses import dataclass

from manifests import Json, application, bulky_application
from support import example, policy

JOBS = ["lxcfs", "longhorn-scheduler", "istio-locality", "node-labels"]
DEFAULTS = {"name": "defaults", "container": {
    "env": [{"name": "TZ", "value": "UTC"}],
    "securityContext": {"allowPrivilegeEscalation": False}}}


@dataclass(frozen=True)
class Stock:
    policies: Callable[[], list[Json]]
    workload: Callable[..., Json] = application


def _jobs() -> list[Json]:
    return [example(name) for name in JOBS]


def _every_kind() -> list[Json]:
    """The jobs have a volume injection, a scheduler rule, a transfer and an annotation."""
    return [
        *_jobs(), policy("defaults", overlays=[DEFAULTS]),
        policy("division", labels=[{"key": "example.com/division", "value": "retail"}]),
        policy("no-limits", removals=[{"name": "memory",
                                       "containerFields": ["resources.limits.memory"]}]),
        policy("mirror", imageRewrites=[{"name": "retail", "from": "registry.example.com",
                                         "to": "mirror.example.com"}])]


STOCKS = {
    "jobs": Stock(_jobs),
    "every kind": Stock(_every_kind),
    "bulky, enforced": Stock(lambda: [policy("defaults", overlays=[DEFAULTS])], bulky_application),
    "bulky, audited": Stock(lambda: [policy("defaults", mode="Audit", overlays=[DEFAULTS])],
                            bulky_application),
}
