"""What removals, rewrites, joins and overlays on volumes may do to a pod's own values."""

from collections.abc import Iterator

from . import removals
from .images import rewritten
from .merge import JOINS
from .schema import Schema
from .selection import selected_containers, selected_volumes, source_of
from .trees import Json, Path, at, clone, containers

# Stands in the place of a value that may go, so that the positions in lists stay.
RELEASED = None


def _rules(specs: list[Json], kind: str) -> list[Json]:
    return [rule for spec in specs if spec.get("mode") != "Audit" for rule in spec.get(kind, [])]


def _widened(rule: Json, specs: list[Json]) -> Json:
    """Without the tests of containers whose outcome another rule may change."""
    unsure = set()
    if any("image" in each.get("container", {}) for each in _rules(specs, "overlays")):
        unsure = {"images", "first"}
    if any(path.startswith("initContainers") for each in _rules(specs, "removals")
           for path in each.get("podFields", [])):
        unsure.add("first")
    selector = rule.get("containerSelector", {})
    if "when" in selector:
        unsure.add("first")
    return {**rule,
            "containerSelector": {test: selector[test] for test in selector.keys() - unsure}}


def _namesake(entries: list[Json], own: Json) -> Json:
    return next((each for each in entries if each["name"] == own["name"]), {})


def _is_joined(own: str, result: str, joins: list[tuple[Json, str]]) -> bool:
    """Whether some of these rules, each with its value and each at most once, give `result`."""
    for position, (rule, ours) in enumerate(joins):
        parts = [own, ours] if rule["onConflict"] == "Append" else [ours, own]
        joined = rule.get("separator", " ").join(filter(None, parts))
        if joined in result and _is_joined(joined, result, joins[:position] + joins[position + 1:]):
            return True
    return own == result


def _accept_joins(own: Json, result: Json, rules: list[Json]) -> None:
    for variable in own.get("env", []):
        joins = [(rule, each.get("value", "")) for rule in rules
                 for each in rule.get("container", {}).get("env", [])
                 if each["name"] == variable["name"]]
        found = _namesake(result.get("env", []), variable).get("value", "")
        if "value" in variable and _is_joined(variable["value"], found, joins):
            variable["value"] = found


def _accept_rewrite(own: Json, result: Json, image: str, pull_policy: str,
                    rules: list[Json]) -> None:
    if result.get(pull_policy) != "Never" and result.get(image) and any(
            rewritten(own[image], rule) == result[image] for rule in rules):
        own[image] = result[image]


def _leaves(value: Json) -> Iterator[Path]:
    for name, member in value.items():
        for path in _leaves(member) if isinstance(member, dict) else [()]:
            yield (name, *path)


def _given_to_volumes(spec: Json, rule: Json) -> Iterator[Path]:
    for volume in selected_volumes(spec, rule.get("volumeSelector", {})):
        if source_of(volume) in rule.get("volume", {}):
            for path in _leaves(rule["volume"]):
                yield ("volumes", spec["volumes"].index(volume), *path)


def _released(schema: Schema, spec: Json, specs: list[Json]) -> Iterator[Path]:
    for rule in _rules(specs, "removals"):
        yield from removals.taken(schema, spec, _widened(rule, specs))
    for rule in _rules(specs, "overlays"):
        # The server stores `readOnly: false` as no field, so Keep can't see it.
        yield from (path for path in _given_to_volumes(spec, rule)
                    if rule.get("onConflict") == "Overwrite"
                    or path[-1] != "optional" and not at(spec, path))


def allowed(schema: Schema, manifest: Json, result: Json, specs: list[Json]) -> Json:
    """The manifest with those of the result's changes that a rule calls for, and `RELEASED`."""
    rewrites = _rules(specs, "imageRewrites")
    joins = [rule for rule in _rules(specs, "overlays") if rule.get("onConflict") in JOINS]

    def selecting(rules: list[Json], container: Json) -> list[Json]:
        return [rule for rule in rules if any(
            each["name"] == container["name"] for _, each in selected_containers(
                manifest["spec"], _widened(rule, specs)["containerSelector"]))]

    copy = clone(manifest)
    spec = copy["spec"]
    for own in containers(spec):
        found = _namesake(list(containers(result["spec"])), own)
        _accept_joins(own, found, selecting(joins, own))
        _accept_rewrite(own, found, "image", "imagePullPolicy", selecting(rewrites, own))
    for own in spec.get("volumes", []):
        if "image" in own:
            found = _namesake(result["spec"].get("volumes", []), own).get("image", {})
            _accept_rewrite(own["image"], found, "reference", "pullPolicy", rewrites)
    for path in _released(schema, manifest["spec"], specs):
        if at(spec, path) is not None:
            at(spec, path[:-1])[path[-1]] = RELEASED
    return copy
