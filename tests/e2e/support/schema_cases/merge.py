"""What a rule would make of a pod, by docs/overlays.md and with none of the operator's checks."""

from typing import Any

from .pools import NOT_READY
from .schema import Field, Schema
from .selection import selected_containers, selected_volumes, source_of
from .trees import CONTAINER_LISTS, Json, clone

WHOLE_TYPES = {"Probe", "LifecycleHandler", "SeccompProfile", "AppArmorProfile", "SELinuxOptions"}
# Lists that merge by other keys than the table's, and what an absent key stands for.
KEYS = {"tolerations": ("key", "operator", "value", "effect"), "sysctls": ("name",),
        "options": ("name",), "readinessGates": ("conditionType",)}
ABSENT_KEYS = {"protocol": "TCP", "operator": "Equal"}
UNIONS = {"add", "drop", "supplementalGroups", "envFrom"}
NOT_FOR_INIT = {"livenessProbe", "readinessProbe", "startupProbe", "lifecycle"}
JOINS = ("Append", "Prepend")
JOINED_LISTS = {"args", "command", "searches", "nameservers", "nodeSelectorTerms",
                "preferredDuringSchedulingIgnoredDuringExecution",
                "requiredDuringSchedulingIgnoredDuringExecution"}


def identity(field: Field, entry: Any) -> Any:
    """What tells a list's entries apart. None if the list is one value."""
    if field.name in UNIONS:
        return repr(entry)
    keys = KEYS.get(field.name, field.keys)
    if field.name == "tolerations" and entry.get("key") == NOT_READY:
        entry = {**entry, "operator": "Exists"}
    return tuple(str(entry.get(key, ABSENT_KEYS.get(key, ""))).rstrip("/") for key in keys) or None


def _joined(field: Field, own: list, ours: list) -> list:
    """Whether ours go first is nothing to the server."""
    if field.name != "nodeSelectorTerms":
        return own + [entry for entry in ours if entry not in own]
    return [{name: mine.get(name, []) + term.get(name, []) for name in {**mine, **term}}
            for mine in own for term in ours]


def _merge_value(schema: Schema, field: Field, own: Any, ours: Any, on_conflict: str) -> Any:
    overwrite = on_conflict == "Overwrite"
    if on_conflict in JOINS and field.form == "LIST" and field.name in JOINED_LISTS:
        return _joined(field, own, ours)
    if field.form == "MAP":
        return {**own, **ours} if overwrite else {**ours, **own}
    if field.form == "LIST" and ours and identity(field, ours[0]):
        new = {identity(field, entry): entry for entry in ours}
        taken = {identity(field, entry) for entry in own}
        return [*(new.get(identity(field, entry), entry) if overwrite else entry for entry in own),
                *(entry for key, entry in new.items() if key not in taken)]
    if field.form == "ONE" and field.type in schema.types and field.type not in WHOLE_TYPES:
        _merge(schema, field.type, own, ours, on_conflict)
        return own
    return ours if overwrite else own


def _merge(schema: Schema, type_name: str, own: Json, ours: Json, on_conflict: str) -> None:
    for name, value in clone(ours).items():
        own[name] = value if name not in own else _merge_value(
            schema, schema.types[type_name][name], own[name], value, on_conflict)


def _part_for(kind: str, part: Json, inherited: Json) -> Json:
    """What a container of this kind gets of an overlay's `container`."""
    part = clone(part)
    if kind == "Init":
        part = {name: value for name, value in part.items() if name not in NOT_FOR_INIT}
        if any(each["restartPolicy"] == "RestartContainer"
               for each in part.get("resizePolicy", [])):
            del part["resizePolicy"]
    if kind == "Sidecar" or kind == "Init" and part.get("restartPolicy") == "Always":
        part.pop("restartPolicy", None)
        part.pop("restartPolicyRules", None)
    for name in inherited:
        part.get("securityContext", {}).pop(name, None)
    return part


def apply_overlay(schema: Schema, spec: Json, rule: Json) -> None:
    on_conflict = rule.get("onConflict", "Keep")
    inherited = {} if on_conflict == "Overwrite" else dict(spec.get("securityContext", {}))
    part = clone(rule.get("pod", {}))
    init, regular = (part.pop(name, []) for name in CONTAINER_LISTS)
    spec["initContainers"] = init + spec.get("initContainers", [])
    spec["containers"] += regular
    _merge(schema, "PodSpec", spec, part, on_conflict)
    for kind, container in selected_containers(spec, rule.get("containerSelector", {})):
        _merge(schema, "Container", container,
               _part_for(kind, rule.get("container", {}), inherited), on_conflict)
    for volume in selected_volumes(spec, rule.get("volumeSelector", {})):
        if source_of(volume) in rule.get("volume", {}):
            _merge(schema, "Volume", volume, rule["volume"], on_conflict)


def apply_injection(spec: Json, rule: Json) -> None:
    spec["volumes"] = spec.get("volumes", []) + rule.get("volumes", [])
    for _, container in selected_containers(spec, rule.get("containerSelector", {})):
        container["volumeMounts"] = container.get("volumeMounts", []) + rule.get("volumeMounts", [])
