"""What a rule would make of a pod, by docs/overlays.md and with none of the operator's checks."""

from fnmatch import fnmatchcase
from typing import Any

from .pools import NOT_READY
from .schema import Field, Schema
from .trees import CONTAINER_LISTS, Json, clone

WHOLE_TYPES = {"Probe", "LifecycleHandler", "SeccompProfile", "AppArmorProfile", "SELinuxOptions"}
# Lists that merge by other keys than the table's, and what an absent key stands for.
KEYS = {"tolerations": ("key", "operator", "value", "effect"), "sysctls": ("name",),
        "options": ("name",), "readinessGates": ("conditionType",)}
ABSENT_KEYS = {"protocol": "TCP", "operator": "Equal"}
UNIONS = {"add", "drop", "supplementalGroups", "envFrom"}
NOT_FOR_INIT = {"livenessProbe", "readinessProbe", "startupProbe", "lifecycle"}


def identity(field: Field, entry: Any) -> Any:
    """What tells a list's entries apart. None if the list is one value."""
    if field.name in UNIONS:
        return repr(entry)
    keys = KEYS.get(field.name, field.keys)
    if field.name == "tolerations" and entry.get("key") == NOT_READY:
        entry = {**entry, "operator": "Exists"}
    return tuple(str(entry.get(key, ABSENT_KEYS.get(key, ""))).rstrip("/") for key in keys) or None


def _merge_value(schema: Schema, field: Field, own: Any, ours: Any, overwrite: bool) -> Any:
    if field.form == "MAP":
        return {**own, **ours} if overwrite else {**ours, **own}
    if field.form == "LIST" and ours and identity(field, ours[0]):
        new = {identity(field, entry): entry for entry in ours}
        taken = {identity(field, entry) for entry in own}
        return [*(new.get(identity(field, entry), entry) if overwrite else entry for entry in own),
                *(entry for key, entry in new.items() if key not in taken)]
    if field.form == "ONE" and field.type in schema.types and field.type not in WHOLE_TYPES:
        _merge(schema, field.type, own, ours, overwrite)
        return own
    return ours if overwrite else own


def _merge(schema: Schema, type_name: str, own: Json, ours: Json, overwrite: bool) -> None:
    for name, value in clone(ours).items():
        own[name] = value if name not in own else _merge_value(
            schema, schema.types[type_name][name], own[name], value, overwrite)


def _selected(spec: Json, selector: Json) -> list[tuple[str, Json]]:
    def fits(test: str, value: str) -> bool:
        return any(fnmatchcase(value, glob) for glob in selector.get(test, ["*"]))

    typed = [*(("Sidecar" if each.get("restartPolicy") == "Always" else "Init", each)
               for each in spec.get("initContainers", [])),
             *(("Regular", each) for each in spec["containers"])]
    return [(kind, each) for kind, each in typed
            if fits("types", kind) and fits("names", each["name"]) and fits("images", each["image"])
            and not ("excludeNames" in selector and fits("excludeNames", each["name"]))]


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
    overwrite = rule.get("onConflict") == "Overwrite"
    inherited = {} if overwrite else dict(spec.get("securityContext", {}))
    part = clone(rule.get("pod", {}))
    init, regular = (part.pop(name, []) for name in CONTAINER_LISTS)
    spec["initContainers"] = init + spec.get("initContainers", [])
    spec["containers"] += regular
    _merge(schema, "PodSpec", spec, part, overwrite)
    for kind, container in _selected(spec, rule.get("containerSelector", {})):
        _merge(schema, "Container", container,
               _part_for(kind, rule.get("container", {}), inherited), overwrite)


def apply_injection(spec: Json, rule: Json) -> None:
    spec["volumes"] = spec.get("volumes", []) + rule.get("volumes", [])
    for _, container in _selected(spec, rule.get("containerSelector", {})):
        container["volumeMounts"] = container.get("volumeMounts", []) + rule.get("volumeMounts", [])
