"""Random values of the schema's types."""

from random import Random
from typing import Any

from . import pools
from .focus import Focus
from .schema import POD, Field, Schema
from .trees import Json, clone, containers

FOCUSED_SHARE = 0.6
RESTRICTED = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
RESTRICTED_AT_EITHER_LEVEL = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}


class Drawing:
    """One stream of random choices."""

    def __init__(self, schema: Schema, seed: str):
        self.schema = schema
        self.random = Random(seed)

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def pick(self, values: Any) -> Any:
        return self.random.choice(list(values))

    def entries(self, pool: dict[str, list[str]]) -> dict[str, str]:
        keys = [key for key in pool if self.chance(0.6 if key in pools.COMMON_KEYS else 0.15)]
        return {key: self.pick(pool[key]) for key in keys or [self.pick(pool)]}

    def value(self, field: Field, focus: Focus) -> Any:
        if field.form == "MAP":
            return self.entries(pools.entries_for(field))
        if field.form == "ONE":
            return self._single(field, focus)
        length = self.random.randint(1, pools.LONGEST_LISTS.get(field.name, 2))
        drawn = [self._single(field, focus) for _ in range(length)]
        return list({repr(each.get(field.keys[0]) if field.keys else each): each
                     for each in drawn}.values())

    def _single(self, field: Field, focus: Focus) -> Any:
        if field.type in self.schema.types:
            return self.object(field.type, focus)
        return clone(self.pick(pools.values_for(field)))

    def _members(self, type_name: str, focus: Focus) -> list[Field]:
        fields = [each for each in self.schema.types[type_name].values()
                  if each.type not in ("Container", "EphemeralContainer")]
        chosen = []
        if choices := list(filter(pools.is_alternative, fields)):
            focused = [each for each in choices if each.name in focus]
            chosen.append(self.pick(focused if focused and self.chance(0.8) else choices))
            fields = [each for each in fields if each not in choices]
        is_large = type_name in ("PodSpec", "Container", "ObjectMeta")
        other_share = min(0.5, (0.5 if focus or is_large else 2) / max(len(fields), 1))
        focused_share = FOCUSED_SHARE if is_large or len(focus) > 1 else 0.9
        return chosen + [each for each in fields if pools.is_required(each)
                         or self.chance(focused_share if each.name in focus else other_share)]

    def object(self, type_name: str, focus: Focus) -> Json:
        return {field.name: self.value(field, focus.get(field.name, {}))
                for field in self._members(type_name, focus)}

    def template(self, focus: Focus, names: list[str]) -> Json:
        """A pod's metadata and spec. The first of the containers that it names is a regular one."""
        made = self.object(POD, focus)
        for name in names:
            container = self.object("Container", focus.get("spec", {}).get("containers", {}))
            is_init = name != names[0] and self.chance(0.65)
            if is_init and self.chance(0.55):
                container["restartPolicy"] = "Always"
            made["spec"].setdefault("initContainers" if is_init else "containers", []).append(
                {**container, "name": name})
        self._supply_references(made["spec"], focus.get("spec", {}).get("volumes", {}))
        return made

    def _supply_references(self, spec: Json, volume_focus: Focus) -> None:
        def supply(list_name: str, name: str, entry: Json) -> None:
            if all(each["name"] != name for each in spec.setdefault(list_name, [])):
                spec[list_name].append({**entry, "name": name})

        for container in containers(spec):
            for device in container.get("volumeDevices", []):
                supply("volumes", device["name"], {"persistentVolumeClaim": {"claimName": "disk"}})
            for variable in container.get("env", []):
                if file := variable.get("valueFrom", {}).get("fileKeyRef"):
                    supply("volumes", file["volumeName"], {"emptyDir": {}})
            for mount in container.get("volumeMounts", []):
                supply("volumes", mount["name"], self.volume(volume_focus))
            for claim in container.get("resources", {}).get("claims", []):
                supply("resourceClaims", claim["name"], {"resourceClaimName": "a"})

    def volume(self, focus: Focus) -> Json:
        usual = {"emptyDir": {}, "configMap": {}, "secret": {}, "persistentVolumeClaim": {}}
        return self.object("Volume", focus or usual)

    def harden(self, spec: Json, whole_pod: bool) -> None:
        """Adds what the level `restricted` demands, where the spec says nothing else."""
        if spec.get("os") == {"name": "windows"}:
            _fill(spec, {"runAsNonRoot": True})
            return
        for name, value in RESTRICTED_AT_EITHER_LEVEL.items():
            for owner in [spec] if whole_pod and self.chance(0.5) else containers(spec):
                _fill(owner, {name: value})
        for container in containers(spec):
            _fill(container, RESTRICTED)
            container["securityContext"]["capabilities"]["drop"] = ["ALL"]


def _fill(owner: Json, settings: Json) -> None:
    owner["securityContext"] = {**clone(settings), **owner.get("securityContext", {})}
