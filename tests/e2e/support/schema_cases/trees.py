"""Paths into JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

Json = dict[str, Any]
Path = tuple[str | int, ...]
CONTAINER_LISTS = ("initContainers", "containers")
# A step of a written path: a subscript, or else a field's name.
STEP = re.compile(r"\[([^\]]*)\]|([^.\[]+)")


def clone(value: Any) -> Any:
    return json.loads(json.dumps(value))


def one_line(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def at(value: Any, path: Path) -> Any:
    """None if the path leads nowhere."""
    for step in path:
        try:
            value = value[step]
        except (KeyError, IndexError, TypeError):
            return None
    return value


def remove(value: Any, path: Path) -> None:
    del at(value, path[:-1])[path[-1]]


def remove_all(value: Any, paths: Iterable[Path]) -> None:
    """The last go first, so that the positions of the others hold."""
    for path in sorted(set(paths), reverse=True):
        if at(value, path) is not None:
            remove(value, path)


def steps(value: Any) -> list[str | int]:
    """A list's come last first, so that removing one entry doesn't move those still to come."""
    if isinstance(value, list):
        return list(reversed(range(len(value))))
    return list(value) if isinstance(value, dict) else []


def containers(spec: Json) -> Iterator[Json]:
    for name in CONTAINER_LISTS:
        yield from spec.get(name, [])


def differences(a: Any, b: Any, path: Path = ()) -> Iterator[Path]:
    if isinstance(a, dict) and isinstance(b, dict):
        for key in {**a, **b}:
            yield from differences(a.get(key), b.get(key), (*path, key))
    elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        for index, pair in enumerate(zip(a, b)):
            yield from differences(*pair, (*path, index))
    elif a != b:
        yield path


def dotted(path: Path) -> str:
    """Without the positions in lists."""
    return ".".join(step for step in path if isinstance(step, str))
