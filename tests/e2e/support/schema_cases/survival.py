"""Finds the values of a pod's manifest that the admitted pod lacks."""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from .allowances import RELEASED, allowed
from .holes import HOLE, outline, reaches
from .merge import JOINS, WHOLE_TYPES, identity
from .schema import POD, Field, Schema
from .trees import CONTAINER_LISTS, Json, Path, clone

UNITS = {"": 1, "m": Fraction(1, 1000), "k": 10**3, "M": 10**6, "G": 10**9,
         "Ki": 2**10, "Mi": 2**20, "Gi": 2**30}


def _amount(quantity: str) -> Fraction:
    number, unit = re.fullmatch(r"([\d.]+)(\w*)", quantity).groups()
    return Fraction(number) * UNITS[unit]


class Survival:
    """In these methods, `forced` holds what the rules that overwrite give for the same place."""

    def __init__(self, schema: Schema):
        self._schema = schema

    def _in_object(self, type_name: str, own: Json, result: Json,
                   forced: list[Json]) -> Iterator[Path]:
        for name, value in own.items():
            field = self._schema.types[type_name][name]
            here = [each[name] for each in forced if name in each]
            for path in self._in_field(field, value, result.get(name), here):
                yield (name, *path)

    def _in_single(self, field: Field, own: Any, result: Any, forced: list) -> Iterator[Path]:
        if own is RELEASED:
            return
        if field.type in self._schema.types:
            if not (forced and field.type in WHOLE_TYPES):
                yield from self._in_object(field.type, own, result or {}, forced)
        elif not forced and own != result and (own or result is not None):
            if not (field.type == "Quantity" and result and _amount(own) == _amount(result)):
                yield ()

    def _in_field(self, field: Field, own: Any, result: Any, forced: list) -> Iterator[Path]:
        if field.form == "ONE" or own is RELEASED:
            yield from self._in_single(field, own, result, forced)
        elif field.form == "MAP":
            for key, value in own.items():
                here = [each for each in forced if key in each]
                if list(self._in_single(field, value, (result or {}).get(key), here)):
                    yield (key,)
        elif field.type == "Container":
            by_name = {each["name"]: each for each in result or []}
            for index, each in enumerate(own):
                found = each and by_name.get(each["name"])
                for path in self._in_single(field, each, found, forced):
                    yield (index, *path)
        else:
            yield from self._in_list(field, own, result or [], forced)

    def _in_list(self, field: Field, own: list, result: list, forced: list) -> Iterator[Path]:
        """Entries must keep their order too, but for variables, which move to resolve."""
        replaced = {identity(field, entry) for each in forced for entry in each}
        start = 0
        for index, entry in enumerate(own):
            if entry is RELEASED or identity(field, entry) in replaced:
                continue
            found = next((position for position in range(start, len(result))
                          if not list(self._in_single(field, entry, result[position], []))), None)
            if found is None:
                yield (index,)
            elif field.name != "env":
                start = found + 1

    def lost(self, manifest: Json, result: Json, specs: list[Json]) -> list[Path]:
        """What one of the policies says to overwrite, remove, rewrite or join doesn't count."""
        reached = [each for spec in specs for each in reaches(self._schema, spec)]
        if any(HOLE in repr(rule.get("volume")) for spec in specs
               for rule in spec.get("overlays", [])):
            manifest = _without_false_in_volumes(manifest)
        specs = [outline(self._schema, spec) for spec in specs]
        forced = [part for spec in specs for part in _forced_by(spec)]
        own = allowed(self._schema, manifest, result, specs)
        return [path for path in self._in_object(POD, own, result, forced)
                if not any(_is_within(path, *each) for each in reached)]


def _without_false_in_volumes(manifest: Json) -> Json:
    """The server stores `readOnly: false` as no field, so Keep can't see it."""
    manifest = clone(manifest)
    for volume in manifest["spec"].get("volumes", []):
        for source in filter(lambda each: isinstance(each, dict), volume.values()):
            for name in [name for name in source if source[name] is False and name != "optional"]:
                del source[name]
    return manifest


def _is_within(path: Path, part: str, start: Path) -> bool:
    """A volume is lost as a whole, so its path doesn't say where."""
    if part == "volume":
        return path[:2] == ("spec", "volumes")
    if part == "container":
        return path[1] in CONTAINER_LISTS and path[3:3 + len(start)] == start
    return path[:1 + len(start)] == ("spec", *start)


def _forced_by(spec: Json) -> Iterator[Json]:
    def forcing(kind: str) -> list[Json]:
        return [rule for rule in spec.get(kind, []) if rule.get("onConflict", "Keep") != "Keep"]

    for rule in forcing("overlays"):
        if rule["onConflict"] in JOINS:
            continue
        container = rule.get("container", {})
        pod = {**rule.get("pod", {}), "containers": container, "initContainers": container}
        if "serviceAccountName" in pod:
            pod["serviceAccount"] = pod["serviceAccountName"]
        yield {"spec": pod}
    for kind in ("labels", "annotations"):
        yield {"metadata": {kind: {rule["key"]: "" for rule in forcing(kind)}}}
    yield {"metadata": {"labels": {rule.get("targetKey", rule["sourceKey"]): ""
                                   for rule in forcing("labelTransfers")}}}
    if any(rule.get("safeToEvict") for kind in ("volumeInjections", "overlays")
           for rule in spec.get(kind, [])):
        yield {"metadata": {"annotations": {
            "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes": ""}}}
