"""What a rewrite makes of an image, for the few that the pools have."""

import re

from .trees import Json

HUB = "docker.io"


def _has_registry(first: str) -> bool:
    return "." in first or ":" in first or first == "localhost"


def _in_full(image: str) -> str:
    first, slash, rest = image.partition("/")
    registry, path = (first, rest) if slash and _has_registry(first) else (HUB, image)
    if registry.removeprefix("index.") != HUB:
        return image
    return f"{HUB}/{path}" if "/" in path else f"{HUB}/library/{path}"


def rewritten(image: str, rule: Json) -> str | None:
    """None if the rule's `from` doesn't fit."""
    full, start = _in_full(image), rule["from"]
    if start == "*":
        return f"{rule['to']}/{full}"
    whole = re.escape(_in_full(start))
    prefix = re.escape(start) if _has_registry(start.partition("/")[0]) else whole
    fits = re.fullmatch(f"{prefix}(/.*)", full) or re.fullmatch(f"{whole}([:@][^/]*|)", full)
    return rule["to"] + fits[1] if fits else None
