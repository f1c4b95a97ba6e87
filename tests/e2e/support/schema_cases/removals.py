"""The paths of removals: drawing them, and finding what they name."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from . import pools
from .drawing import Drawing
from .focus import Focus
from .schema import Field, Schema
from .selection import selected_containers, selected_volumes
from .trees import CONTAINER_LISTS, STEP, Json, Path, at

# Lists that the table gives no key.
FIRST_KEYS = {"tolerations": "key", "sysctls": "name", "options": "name",
              "readinessGates": "conditionType"}
SETS = {"add", "drop", "supplementalGroups"}
# A policy that named one would be refused.
NEVER_REMOVED = {"PodSpec.containers", "PodSpec.priority", "PodSpec.preemptionPolicy",
                 "PodSpec.overhead", "PodSpec.serviceAccount", "PodSpec.serviceAccountName",
                 "PodSpec.automountServiceAccountToken", "Container.image"}
DEEPER_SHARE = 0.7
STANDARD_RESOURCES = {"cpu", "memory", "ephemeral-storage"}


def _first_key(field: Field) -> str | None:
    return FIRST_KEYS.get(field.name) or next(iter(field.keys), None)


def _subscripts(field: Field, value: Any) -> list[tuple[str, str | int]]:
    """What a path may say in brackets after this field, each with the step that it stands for."""
    if field.form == "MAP":
        return [(key, key) for key in value]
    if field.name in SETS:
        return [(str(entry), index) for index, entry in enumerate(value)]
    if key := _first_key(field):
        return [(str(entry.get(key, "")), index) for index, entry in enumerate(value)]
    return []


def _is_removable(field: Field, holder: Field | None) -> bool:
    is_key = holder and field.name in (*holder.keys, _first_key(holder))
    return not (field.required or is_key or field.id in NEVER_REMOVED)


def draw_path(drawing: Drawing, type_name: str, value: Json, focus: Focus,
              holder: Field | None = None) -> str | None:
    """A path to something in `value`, mostly within the focus. None if it has nothing to remove."""
    members = drawing.schema.types[type_name]
    fields = [members[name] for name in value if _is_removable(members[name], holder)]
    focused = [each for each in fields if each.name in focus]
    if not fields:
        return None
    field = drawing.pick(focused if focused and drawing.chance(0.8) else fields)
    path, inner = field.name, value[field.name]
    if field.form != "ONE":
        if not (subscripts := _subscripts(field, inner)) or not drawing.chance(DEEPER_SHARE):
            return path
        key, step = drawing.pick(subscripts)
        path += f"[{drawing.pick([key, key, key, '*', key[:1] + '*']) or '*'}]"
        inner = inner[step]
    if field.type in drawing.schema.types and field.type != "Container" and drawing.chance(
            DEEPER_SHARE if field.form == "ONE" else 1 - DEEPER_SHARE):
        if rest := draw_path(drawing, field.type, inner, focus.get(field.name, {}), field):
            return f"{path}.{rest}"
    return None if field.holder == "Volume" else path


def _named(schema: Schema, field: Field | None, type_name: str, value: Any,
           steps: list[tuple[str, str]]) -> Iterator[Path]:
    if not steps:
        yield ()
        return
    (glob, name), *rest = steps
    if name:
        field = schema.types[type_name][name]
        found = [name] if name in value else []
    else:
        found = [step for key, step in _subscripts(field, value)
                 if fnmatchcase(key, glob) or key.rstrip("/") == glob.rstrip("/")]
    for step in found:
        for path in _named(schema, field, field.type, value[step], rest):
            yield (step, *path)


def _place_of(spec: Json, container: Json) -> Path:
    return next((name, index) for name in CONTAINER_LISTS
                for index, each in enumerate(spec.get(name, [])) if each is container)


def _mounts(spec: Json) -> Iterator[tuple[Path, Json]]:
    """And devices."""
    for _, container in selected_containers(spec, {}):
        for name in ("volumeMounts", "volumeDevices"):
            for index, mount in enumerate(container.get(name, [])):
                yield (*_place_of(spec, container), name, index), mount


def _with_mounts(spec: Json, names: set[str]) -> Iterator[Path]:
    yield from (("volumes", index) for index, each in enumerate(spec.get("volumes", []))
                if each["name"] in names)
    yield from (path for path, mount in _mounts(spec) if mount["name"] in names)


def _with_requests(container: Json, path: Path) -> Iterator[Path]:
    """The request of an extended resource can't stay without its limit."""
    yield path
    if path[:2] == ("resources", "limits"):
        for name in path[2:] or at(container, path):
            if name not in STANDARD_RESOURCES and at(container, ("resources", "requests", name)):
                yield ("resources", "requests", name)


def taken(schema: Schema, spec: Json, rule: Json) -> Iterator[Path]:
    """All that a removal names in this spec, and what goes with it."""
    for written in rule.get("podFields", []):
        yield from _named(schema, None, "PodSpec", spec, STEP.findall(written))
    for _, container in selected_containers(spec, rule.get("containerSelector", {})):
        for written in rule.get("containerFields", []):
            for path in _named(schema, None, "Container", container, STEP.findall(written)):
                yield from ((*_place_of(spec, container), *each)
                            for each in _with_requests(container, path))
    if "volumeSelector" in rule:
        yield from _with_mounts(
            spec, {each["name"] for each in selected_volumes(spec, rule["volumeSelector"])})
    if rule.get("serviceAccountToken"):
        yield ("automountServiceAccountToken",)
        yield from _with_mounts(spec, {pools.TOKEN_VOLUME})
