"""The places in a policy that `{$cel: ...}` may stand in, and what a policy says without them."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from .merge import JOINS, KEYS, UNIONS
from .schema import Field, Schema
from .trees import Json, Path, at, clone, remove_all

HOLE = "$cel"
PART_TYPES = {"pod": "PodSpec", "container": "Container", "volume": "Volume"}
RULE_LISTS = ("overlays", "volumeInjections", "removals", "imageRewrites", "schedulerRules",
              "labels", "annotations", "labelTransfers")
# Each holds for every pod that is drawn, and has to read the pod to know.
ALWAYS = ["true", "size(object.spec.containers) > 0", 'object.metadata.namespace != ""',
          'namespaceObject.metadata.labels.tier in ["a", "b"]',
          'object.spec.containers.all(c, c.image != "")']
NEVER = ["false", 'object.metadata.namespace == "none"']


@dataclass(frozen=True)
class Place:
    part: str
    path: Path  # From the part.
    field: Field
    is_entry: bool  # Of the list or the map that `field` is.
    value: Any

    @property
    def form(self) -> str:
        return "ONE" if self.is_entry else self.field.form


def is_hole(value: Any) -> bool:
    return isinstance(value, dict) and HOLE in value


def has_expressions(value: Any) -> bool:
    return any(f'"{name}":' in json.dumps(value) for name in (HOLE, "when", "valueExpression"))


def has_idle_rule(specs: list[Json]) -> bool:
    return any(rule.get("when") in NEVER
               for spec in specs for kind in RULE_LISTS for rule in spec.get(kind, []))


def inner_places(schema: Schema, place: Place) -> Iterator[Place]:
    """The place itself comes first."""
    yield place
    value = place.value
    if is_hole(value) or not isinstance(value, (dict, list)):
        return
    for step in value if isinstance(value, dict) else range(len(value)):
        is_entry = place.form != "ONE"
        if field := place.field if is_entry else schema.member(place.field.type, step):
            yield from inner_places(
                schema, Place(place.part, (*place.path, step), field, is_entry, value[step]))


def holder_of(kind: str, rule: Json, part: str) -> Json:
    return rule if kind == "volumeInjections" else rule.get(part, {})


def places(schema: Schema, kind: str, rule: Json) -> Iterator[Place]:
    """In an overlay or an injection."""
    for part, type_name in PART_TYPES.items():
        for name, value in holder_of(kind, rule, part).items():
            if kind == "overlays" or (part, name) in (("pod", "volumes"),
                                                      ("container", "volumeMounts")):
                yield from inner_places(
                    schema, Place(part, (name,), schema.types[type_name][name], False, value))


def may_be_computed(kind: str, place: Place) -> bool:
    """docs/expressions.md, "Where expressions go"."""
    if kind == "volumeInjections" and (len(place.path) < 3 or place.path[2] in (
            "name", "mountPath")):
        return False
    return place.field.id not in ("Container.name", "Volume.name")


def _holes(schema: Schema, spec: Json) -> Iterator[tuple[Json, Json, Place]]:
    """Each with its rule, and the object that its path starts at."""
    for kind in ("overlays", "volumeInjections"):
        for rule in spec.get(kind, []):
            for place in list(places(schema, kind, rule)):
                if is_hole(place.value):
                    yield rule, holder_of(kind, rule, place.part), place


def _fill(schema: Schema, spec: Json, value_for: Callable[[Place], Any]) -> Json:
    """A copy. A value of None leaves its place out."""
    spec = clone(spec)
    for _, holder, place in reversed(list(_holes(schema, spec))):
        if (value := value_for(place)) is None:
            remove_all(holder, [place.path])
        else:
            at(holder, place.path[:-1])[place.path[-1]] = value
    return spec


def outline(schema: Schema, spec: Json) -> Json:
    """With an empty value in each hole."""
    def empty(place: Place) -> Any:
        if isinstance(place.path[-1], int):
            return None
        is_object = place.form == "MAP" or place.field.type in schema.types
        return [] if place.form == "LIST" else {} if is_object else ""
    return _fill(schema, spec, empty)


def _reach(schema: Schema, rule: Json, place: Place) -> Path | None:
    index = next((n for n, step in enumerate(place.path) if isinstance(step, int)), None)
    if rule["onConflict"] in JOINS:
        return ("env",) if place.path[0] == "env" else None
    if index is None or place.part == "volume":
        return place.path[:index]
    field = next(each.field for each in places(schema, "overlays", rule)
                 if (each.part, each.path) == (place.part, place.path[:index]))
    keys = KEYS.get(field.name, field.keys)
    is_told_apart = keys and place.path[index + 1:] and place.path[index + 1] not in keys
    return None if is_told_apart or field.name in UNIONS else place.path[:index]


def reaches(schema: Schema, spec: Json) -> Iterator[tuple[str, Path]]:
    """Each part and path under which a hole may take a pod's own values, beyond the outline's."""
    for rule, _, place in _holes(schema, spec):
        if rule.get("onConflict", "Keep") != "Keep" and (path := _reach(schema, rule, place)):
            yield place.part, path


def _literal(spec: Json, expression: str) -> Any:
    """Raises ValueError for any other expression, and for a `$`, which would be doubled."""
    for variable in spec.get("variables", []):
        if expression == f"variables.{variable['name']}":
            return _literal(spec, variable["expression"])
    if "$" in expression:
        raise ValueError(expression)
    return json.loads(expression[4:-1] if expression.startswith("dyn(") else expression)


def _make_constant(spec: Json, value: Any) -> None:
    if isinstance(value, dict) and "when" in value:
        if (when := value.pop("when")) not in ALWAYS:
            raise ValueError(when)
    if isinstance(value, dict) and "valueExpression" in value:
        value["value"] = _literal(spec, value.pop("valueExpression"))
        if value["value"] is None:
            raise ValueError(value)
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            _make_constant(spec, item)


def twin(schema: Schema, spec: Json) -> Json | None:
    """The same policy with constants. None if what it gives depends on the pod."""
    try:
        made = _fill(schema, spec, lambda place: _literal(spec, place.value[HOLE]))
        for kind in made.keys() & RULE_LISTS:
            made[kind] = [rule for rule in made[kind] if rule.get("when") not in NEVER]
        for rule in made.get("imageRewrites", []):
            if list(rule.get("containerSelector", {})) == ["when"]:
                rule["containerSelector"]["names"] = ["*"]  # Any test leaves image volumes out.
        _make_constant(spec, made)
    except ValueError:
        return None
    made.pop("variables", None)
    return made
