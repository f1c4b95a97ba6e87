"""Checks that includes run one way between layers and modules, and that the engine stays pure."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each folder may include itself, these, and whatever these may.
BELOW = {
    "base": [],
    "base/compat/sys": [],
    "json": ["base"],
    "yaml": ["json"],
    "pod": ["json"],
    "cel": ["pod"],
    "policy": ["cel"],
    "policy/validity": ["policy"],
    "policy/compile": ["policy/validity"],
    "policy/critique": ["policy/compile"],
    "policy/dry_run": ["policy/compile"],
    "policy/history": ["policy/compile"],
    "engine": ["policy/history"],
    "net": ["base"],
    "kube": ["net", "yaml"],
    "cache/policies": ["engine", "policy/dry_run", "kube"],
    "cache": ["cache/policies"],
    "webhook": ["cache", "policy/critique"],
    "controller": ["cache"],
    "controller/certificates": ["controller"],
    "controller/reconciler": ["controller"],
    "controller/webhook_config": ["controller"],
    "operator": ["webhook", "controller/certificates", "controller/reconciler",
                 "controller/webhook_config"],
    "cli/options": ["operator"],
    "cli/terminal": ["yaml"],
    "cli/input": ["cli/options", "cli/terminal"],
    "cli/preview": ["cli/input"],
    "cli/reports": ["cli/preview"],
    "cli/testing": ["cli/preview"],
    "cli/templates": ["cli/preview"],
    "cli": ["cli/reports", "cli/templates", "cli/testing"],
}

# Their subfolders only gather files of that one layer.
WITH_SUBFOLDERS = ("cel", "engine", "controller/reconciler")
# Modules that are a layer by themselves, without a folder.
LONE_MODULES = (Path("policy/history"),)

# The engine's folders that work on a pod's spec. None may include one that is named before it.
SPEC_FOLDERS = ("engine/rounds", "engine/spec", "engine/differences", "engine/merge",
                "engine/replay", "engine/checks")

# What these layers may include from outside. Nothing there does I/O or reads a clock.
PURE_LAYERS = ("cel", "engine")
PURE_HEADERS = re.compile(
    r"(assert|ctype|errno|float|fnmatch|inttypes|limits|math|stdarg|stdbool|stddef|stdint|stdlib"
    r"|pcre2|string|strings|json-c/\w+)\.h")
IMPURE_OWN_HEADERS = re.compile(r"base/(clock|file|log|metrics|random|time)\w*\.h")
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])(.+?)[>"]')


def layer_of(file: Path) -> str:
    """`file` is a path from src/."""
    own = file.with_suffix("") if file.with_suffix("") in LONE_MODULES else file.parent
    return next((layer for layer in WITH_SUBFOLDERS if file.is_relative_to(layer)), str(own))


def reachable(layer: str) -> set[str]:
    return {layer}.union(*map(reachable, BELOW[layer]))


def fault(file: Path, is_own: bool, header: str) -> str | None:
    """Returns why `file`, a path from src/, may not include `header`, or None."""
    layer, folder, other = layer_of(file), str(file.parent), str(Path(header).parent)
    if folder in SPEC_FOLDERS and other in SPEC_FOLDERS[:SPEC_FOLDERS.index(folder)]:
        return f"{folder} may not use {other}"
    if is_own:
        target = layer_of(Path(header))
        if target not in BELOW or ".." in header:
            return "write the path from src/"
        if target not in reachable(layer):
            return f"{layer} may not use {target}"
    impure = IMPURE_OWN_HEADERS.fullmatch(header) if is_own else not PURE_HEADERS.fullmatch(header)
    if layer in PURE_LAYERS and impure:
        return f"{layer} does no I/O and reads no clock"
    return None


def faults(root: Path) -> Iterator[str]:
    for path in sorted(root.rglob("*.[ch]")):
        file = path.relative_to(root)
        if layer_of(file) not in BELOW:
            yield f"{path}: not in a known layer"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            match = INCLUDE.match(line)
            reason = match and fault(file, match[1] == '"', match[2])
            if reason:
                yield f"{path}:{number}: {match[2]}: {reason}"


def module_of(file: str) -> str:
    """x.c, x.h and x_private.h are one module."""
    return re.sub(r"(_private)?\.[ch]$", "", file)


def cycles(root: Path) -> Iterator[str]:
    """Names a circle of modules, if there is any."""
    uses: dict[str, set[str]] = {}
    for path in sorted(root.rglob("*.[ch]")):
        module = module_of(str(path.relative_to(root)))
        includes = filter(None, map(INCLUDE.match, path.read_text().splitlines()))
        used = {module_of(match[2]) for match in includes if match[1] == '"'}
        uses.setdefault(module, set()).update(used - {module})
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield "modules include each other: " + " -> ".join(reversed(error.args[1]))


if __name__ == "__main__":
    source = Path(sys.argv[1])
    sys.exit("\n".join([*faults(source), *cycles(source)]) or None)
