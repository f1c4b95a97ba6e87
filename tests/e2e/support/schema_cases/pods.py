"""Random pods that the server admits without us."""

from dataclasses import dataclass

from . import pools
from .drawing import Drawing
from .focus import Focus
from .repair import repair
from .server import Server
from .trees import Json, clone
from .world import Namespace

MOST_DRAWS = 4
NAMESPACES_TRIED = 3


@dataclass(frozen=True)
class Pod:
    manifest: Json
    namespace: Namespace
    without_us: Json


def _manifest(drawing: Drawing, focus: Focus) -> Json:
    others = drawing.random.sample(pools.CONTAINER_NAMES[1:4], drawing.pick([0, 0, 1, 1, 2]))
    manifest = drawing.template(focus, [pools.CONTAINER_NAMES[0], *others])
    if drawing.chance(0.6):
        manifest["metadata"]["labels"] = drawing.entries(pools.LABELS)
    return manifest


def _settle(drawing: Drawing, server: Server, pod: Pod, district: list[Namespace]) -> Pod:
    """Moves a pod to a namespace that has demands, if one of a few takes it."""
    for namespace in drawing.random.sample(district + district[:1] * 2, NAMESPACES_TRIED):
        if namespace is pod.namespace:
            break
        manifest = clone(pod.manifest)
        if namespace.level == "restricted":
            drawing.harden(manifest["spec"], whole_pod=True)
        reply = server.pod(manifest, namespace.twin)
        if reply.admitted:
            return Pod(manifest, namespace, reply.body)
    return pod


def draw_pod(drawing: Drawing, server: Server, focus: Focus,
             district: list[Namespace]) -> Pod | None:
    lenient = district[0]
    for _ in range(MOST_DRAWS):
        manifest = _manifest(drawing, focus)
        if reply := repair(drawing, manifest, lambda each: server.pod(each, lenient.twin)):
            return _settle(drawing, server, Pod(manifest, lenient, reply.body), district)
    return None
