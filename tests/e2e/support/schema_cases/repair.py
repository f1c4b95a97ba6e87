"""Mends a drawn pod, led by the causes that the server gives for refusing it."""

from collections.abc import Callable

from . import pools
from .drawing import Drawing
from .schema import POD, Field, Schema
from .server import Reply
from .trees import STEP, Json, Path, at, remove

MOST_TRIES = 6
NEVER_REMOVED = {(), ("spec",), ("metadata",), ("spec", "containers"), ("spec", "containers", 0)}


def _named(schema: Schema, type_name: str, name: str) -> Field | None:
    """The server's messages spell some fields with other capitals."""
    return next((field for field in schema.types.get(type_name, {}).values()
                 if field.name.lower() == name.lower()), None)


def _locate(schema: Schema, pod: Json, where: str) -> tuple[Path, Path, Field | None]:
    """How far `where` leads into the pod, the last optional part on the way, and what is absent."""
    path: Path = ()
    optional: Path = ()
    type_name = POD
    for subscript, name in STEP.findall(where.removeprefix("template.")):
        here = at(pod, path)
        if isinstance(here, list) and not subscript.isdigit():
            path = optional = (*path, len(here) - 1)
            here = at(pod, path)
        field = _named(schema, type_name, name)
        step = field.name if field else int(subscript) if subscript.isdigit() else subscript
        if at(here, (step,)) is None:
            return path, optional, field if isinstance(here, dict) else None
        path = (*path, step)
        type_name = field.type if field else type_name
        if not (field and (field.required or field.id == "Container.image")):
            optional = path
    return path, optional, None


def _mend(drawing: Drawing, pod: Json, causes: list[Json]) -> bool:
    """Returns whether it changed anything."""
    unwanted = set()
    supplied = False
    for cause in causes:
        path, optional, absent = _locate(drawing.schema, pod, cause.get("field", ""))
        is_demanded = cause.get("reason") == "FieldValueRequired"
        if absent and is_demanded and not pools.is_alternative(absent):
            at(pod, path)[absent.name] = drawing.value(absent, {})
            supplied = True
        elif optional not in NEVER_REMOVED:
            unwanted.add(optional)
    # A mount is "not found" when its volume is invalid, so the volume is dealt with first.
    unwanted = {path for path in unwanted if path[1] == "volumes"} or unwanted
    for path in sorted(unwanted, reverse=True, key=lambda path: [str(step) for step in path]):
        if at(pod, path) is not None:
            remove(pod, path)
        if at(pod, path[:-1]) == [] and path[:-1] not in NEVER_REMOVED:
            remove(pod, path[:-1])
    return supplied or bool(unwanted)


def repair(drawing: Drawing, pod: Json, send: Callable[[Json], Reply]) -> Reply | None:
    """Edits the pod until it is admitted, and returns that reply. None if it can't be mended."""
    for _ in range(MOST_TRIES):
        reply = send(pod)
        if reply.admitted:
            return reply
        if not _mend(drawing, pod, reply.causes):
            break
    return None
