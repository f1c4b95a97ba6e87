"""The containers and volumes that a rule's selectors choose."""

from fnmatch import fnmatchcase

from .trees import Json


def _fits(selector: Json, test: str, value: str) -> bool:
    return any(fnmatchcase(value, glob) for glob in selector.get(test, ["*"]))


def selected_containers(spec: Json, selector: Json) -> list[tuple[str, Json]]:
    """Each with its type."""
    typed = [*(("Regular", each) for each in spec["containers"]),
             *(("Sidecar" if each.get("restartPolicy") == "Always" else "Init", each)
               for each in spec.get("initContainers", []))]
    chosen = [(kind, each) for kind, each in typed
              if _fits(selector, "types", kind) and _fits(selector, "names", each["name"])
              and _fits(selector, "images", each["image"])
              and not any(fnmatchcase(each["name"], glob)
                          for glob in selector.get("excludeNames", []))]
    return chosen[:1] if selector.get("first") else chosen


def source_of(volume: Json) -> str:
    return next((name for name in volume if name != "name"), "emptyDir")


def selected_volumes(spec: Json, selector: Json) -> list[Json]:
    return [each for each in spec.get("volumes", [])
            if _fits(selector, "names", each["name"]) and _fits(selector, "types", source_of(each))]
