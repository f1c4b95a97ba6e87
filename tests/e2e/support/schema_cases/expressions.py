"""Puts conditions and computed values into policies that were drawn with constants."""

import json
from typing import Any

from .drawing import Drawing
from .holes import ALWAYS, HOLE, NEVER, RULE_LISTS, Place, holder_of, may_be_computed, places
from .hostile import NAMING_AN_OBJECT, SECRET, TEXTS, spoiled
from .trees import Json, at, clone

# Most test something that rules change, and the last of each list fails for some.
OF_THE_POD = [
    "object.spec.terminationGracePeriodSeconds > 20", "!has(object.spec.nodeSelector)",
    "size(object.spec.containers) == 1", "object.spec.?volumes.orValue([]).size() > 1",
    "!has(object.spec.initContainers)", 'object.spec.containers[0].image.startsWith("example")',
    "object.spec.containers.exists(c, !has(c.env))", "!object.spec.?hostNetwork.orValue(false)",
    "object.spec.containers.all(c, !c.resources.?limits.cpu.hasValue())",
    "object.spec.?tolerations.orValue([]).size() < 3", "!has(object.spec.affinity)",
    'object.metadata.?labels.app.orValue("") != "b"', 'namespaceObject.metadata.labels.tier == "a"',
    'workload.kind == "Pod"', 'object.metadata.labels.tier == "a"']
OF_A_CONTAINER = [
    'container.name != "proxy"', "!has(container.env)", "has(container.volumeMounts)",
    "container.resources.?limits.memory.hasValue()", "!has(container.securityContext)",
    'container.image.startsWith("example")', "size(container.args) > 0"]
OF_A_VOLUME = ['volume.name != "data"', "has(volume.emptyDir)", "!has(volume.projected)",
               "!volume.?emptyDir.sizeLimit.hasValue()", 'volume.configMap.name == "a"']
OF_THE_REQUEST = ['request.userInfo.username == "admin"', '"none" in request.userInfo.groups']
ERRORS = [f'dyn({{"a": 1}})["{SECRET}" + workload.kind]',
          f'dyn(int("{SECRET}" + object.metadata.namespace))',
          f'dyn(quantity("{SECRET}" + workload.kind))', "dyn(object.spec.containers[9])",
          f'dyn(object.metadata.namespace.matches("({SECRET}" + workload.kind))']
NOTHING = ["null", "optional.none()"]
KEY_VALUES = ['object.metadata.?labels.app.orValue("none") + "x"', "object.metadata.?labels.tier",
              "namespaceObject.metadata.labels.tier", "object.spec.containers[0].image",
              "string(size(object.spec.containers))", "object.spec.?nodeSelector.pool",
              'object.metadata.?annotations.note.orValue("") + "x"', "request.userInfo.username",
              "string(object.spec.terminationGracePeriodSeconds)"]
OWNERS = {"pod": ["object.spec"], "volume": ["volume"],
          "container": ["container", "container", "object.spec.containers[0]"]}
NAMES = {"pod": "object.spec.containers[0].name", "container": "container.name",
         "volume": "volume.name"}
# From OWN, an optional of the value that the pod has in that place, and OURS, the drawn one.
BUILDING = {
    "LIST": ["dyn(OWN.orValue([])) + OURS", "OURS + dyn(OWN.orValue([]))",
             "OWN.optMap(all, all.reverse())", "OWN.optMap(all, all.slice(1, size(all)))"],
    "MAP": ["OWN.optMap(all, all.transformMap(key, value, value + value))"],
    "String": ['OWN.orValue(OURS) + "x"'], "Boolean": ["!OWN.orValue(false)"],
    "Int32": ["OWN.orValue(OURS) * 2"], "Int64": ["OWN.orValue(OURS) * 2", "OWN.orValue(1) - 1"],
    "Quantity": ["quantity(OWN.orValue(OURS)).add(quantity(OWN.orValue(OURS)))"]}
BY_FIELD = {
    "ResourceRequirements.requests": "OWNER.?resources.limits",
    "ResourceRequirements.limits": "OWNER.?resources.requests",
    "PodSpec.containers": 'object.spec.containers.map(c, {"name": c.name + "-2", "image": c.image,'
                          ' ?"ports": c.?ports, ?"volumeMounts": c.?volumeMounts})',
    "PodSpec.initContainers": "object.spec.containers",
    "Container.env": 'OWNER.?env.orValue([]).map(e, {"name": e.name + "_2", ?"value": e.?value})'}


def _optional(owner: str, place: Place) -> str:
    steps = (f".?{step}" if str(step).isalpha() else f"[?{json.dumps(step)}]"
             for step in place.path)
    return owner + "".join(steps)


class Expressions:
    """If `is_literal`, each policy keeps its meaning, and so has a twin with constants."""

    def __init__(self, drawing: Drawing, is_literal: bool):
        self._drawing = drawing
        self._is_literal = is_literal
        self._variables: list[Json] = []

    def _maybe_named(self, expression: str) -> str:
        if not self._drawing.chance(0.15):
            return expression
        self._variables.append({"name": f"v{len(self._variables)}", "expression": expression})
        return f"variables.{self._variables[-1]['name']}"

    def _add_condition(self, holder: Json, share: float, choices: list[str]) -> None:
        drawing = self._drawing
        if drawing.chance(share):
            holder["when"] = drawing.pick(ALWAYS) if self._is_literal else self._maybe_named(
                drawing.pick(ERRORS if drawing.chance(0.05) else choices))

    def _reading(self, place: Place) -> str:
        drawing = self._drawing
        owner = drawing.pick(OWNERS[place.part])
        choices = ["OWN", "OWN.hasValue() ? dyn(OWN.value()) : dyn(OURS)"]
        if place.field.id not in NAMING_AN_OBJECT:
            kind = place.field.type if place.form == "ONE" else place.form
            choices += BUILDING.get(kind, []) * 3 + [NAMES[place.part]] * (kind == "String")
        if place.field.id in BY_FIELD and not place.is_entry:
            choices += [BY_FIELD[place.field.id].replace("OWNER", owner)] * 3
        chosen = drawing.pick(choices).replace("OWN", _optional(owner, place))
        return chosen.replace("OURS", json.dumps(place.value))

    def _value(self, place: Place) -> str:
        drawing = self._drawing
        way = drawing.pick(["literal"] if self._is_literal else
                           ["literal", "nothing", "error", *["bad", "reading"] * 5])
        if way == "literal":
            return json.dumps(place.value)
        if way == "bad":
            return f"dyn({json.dumps(spoiled(drawing, place))})"
        return self._reading(place) if way == "reading" else drawing.pick(
            NOTHING if way == "nothing" else ERRORS)

    def _add_holes(self, kind: str, rule: Json) -> None:
        """Each depth is as likely as any other, though most places are deep."""
        drawing = self._drawing
        free = [place for place in places(drawing.schema, kind, rule)
                if may_be_computed(kind, place)]
        for _ in range(drawing.pick([1, 2, 4] if self._is_literal else [0, 1, 1, 1, 1, 2])):
            if not free:
                return
            depth = drawing.pick(sorted({len(place.path) for place in free}))
            hole = drawing.pick(place for place in free if len(place.path) == depth)
            at(holder_of(kind, rule, hole.part), hole.path[:-1])[hole.path[-1]] = {
                HOLE: self._maybe_named(self._value(hole))}
            free = [place for place in free if place.part != hole.part
                    or place.path[:depth] != hole.path[:len(place.path)]]

    def _key_value(self, value: Any) -> str:
        drawing = self._drawing
        return self._maybe_named(json.dumps(value) if self._is_literal else drawing.pick(
            drawing.pick([KEY_VALUES, KEY_VALUES, NOTHING + ERRORS,
                          [f"dyn({json.dumps(each)})" for each in TEXTS]])))

    def _change_rule(self, kind: str, rule: Json) -> None:
        drawing = self._drawing
        if kind in ("overlays", "volumeInjections"):
            self._add_holes(kind, rule)
        elif "value" in rule and drawing.chance(0.7):
            rule["valueExpression"] = self._key_value(rule.pop("value"))
        self._add_condition(rule, 0.25, OF_THE_POD + OF_THE_REQUEST)
        if drawing.chance(0.03):
            rule["when"] = drawing.pick(NEVER)
        if (kind in ("overlays", "volumeInjections", "imageRewrites")
                or "containerFields" in rule) and drawing.chance(0.2):
            self._add_condition(rule.setdefault("containerSelector", {}), 1, OF_A_CONTAINER)
        if rule.keys() & {"volume", "volumeSelector"} and drawing.chance(0.4):
            self._add_condition(rule.setdefault("volumeSelector", {}), 1, OF_A_VOLUME)

    def policy(self, constant: Json) -> Json:
        spec = clone(constant)
        self._variables = []
        for kind in RULE_LISTS:
            for rule in spec.get(kind, []):
                self._change_rule(kind, rule)
        match = spec.setdefault("match", {})
        self._add_condition(match, 0.15, OF_THE_POD)
        for entry in match.get("anyOf", []) + match.get("exclude", []):
            self._add_condition(entry, 0.4, OF_THE_POD)
        return {**spec, "variables": self._variables} if self._variables else spec
