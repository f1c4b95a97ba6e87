"""The copy of the source that a release is made from. The checkout itself is never changed."""

import io
import os
import re
import shutil
import tarfile
from pathlib import Path

from .tools import ROOT, ReleaseError, run

# In each file, what stands before the version.
VERSION_PLACES = {
    "configure.ac": [r"AC_INIT\(\[podmutator\], \["],
    "config/manager/deployment.yaml": [r" +image: podmutator:"],
    "config/helm/Chart.yaml": ["version: ", "appVersion: "],
}


def _is_clone() -> bool:
    return (ROOT / ".git").exists()


def _git(*arguments: str) -> bytes:
    return run("git", "-C", ROOT, *arguments)


def require_committed() -> None:
    changes = _git("status", "--short", "--untracked-files=no").decode() if _is_clone() else ""
    if changes:
        raise ReleaseError("these changes aren't committed; commit them, or pass --allow-dirty:\n"
                           + changes.rstrip())


def source_time() -> int:
    """The time that every file of the release bears. A release's tarball gives its own."""
    given = os.environ.get("SOURCE_DATE_EPOCH")
    if given:
        if not re.fullmatch("[0-9]{1,10}", given):
            raise ReleaseError(f"SOURCE_DATE_EPOCH is {given!r}, not a number of seconds")
        return int(given)
    if _is_clone():
        return int(_git("log", "-1", "--no-show-signature", "--format=%ct"))
    return int((ROOT / "configure.ac").stat().st_mtime)


def _copy_working_tree(target: Path) -> None:
    listed = _git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in set(os.fsdecode(listed).split("\0")):
        if (ROOT / name).is_file() or (ROOT / name).is_symlink():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, target / name, follow_symlinks=False)


def copy_source(target: Path, working_tree: bool) -> None:
    if not _is_clone():
        shutil.copytree(ROOT, target, symlinks=True,
                        ignore=lambda folder, _: ["build"] if Path(folder) == ROOT else [])
    elif working_tree:
        _copy_working_tree(target)
    else:
        commit = _git("-c", "core.autocrlf=false", "archive", "--format=tar", "HEAD")
        with tarfile.open(fileobj=io.BytesIO(commit)) as archive:
            archive.extractall(target)


def replace_value(path: Path, before: str, value: str) -> None:
    """Replaces the word after `before`, a pattern that must start exactly one line."""
    text, count = re.subn(rf"^({before})[^\s\]]+", lambda found: found[1] + value,
                          path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    if count != 1:
        raise ReleaseError(f"{path.name} has {count} lines that start with '{before}', not one")
    path.write_text(text, encoding="utf-8")


def set_version(source: Path, version: str) -> None:
    for name, places in VERSION_PLACES.items():
        for before in places:
            replace_value(source / name, before, version)
