"""SHA256SUMS, as `sha256sum --check` reads it."""

from pathlib import Path

from .archives import files_under, sha256
from .tools import ReleaseError

NAME = "SHA256SUMS"


def _line(name: str, path: Path) -> str:
    return f"{sha256(path)}  {name}\n"


def write_checksums(folder: Path) -> None:
    (folder / NAME).write_text(
        "".join(_line(name, path) for name, path in sorted(files_under(folder).items())))


def require_intact(folder: Path, name: str) -> None:
    for wanted in (name, NAME):
        if not (folder / wanted).is_file():
            raise ReleaseError(f"{folder} has no {wanted}")
    if _line(name, folder / name) not in (folder / NAME).read_text().splitlines(keepends=True):
        raise ReleaseError(f"{folder / name} doesn't match {NAME}")
