"""Archives whose bytes depend only on the files' names, contents and right to execute."""

import contextlib
import gzip
import hashlib
import tarfile
from pathlib import Path


def sha256(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def files_under(folder: Path, prefix: str = "") -> dict[str, Path]:
    """Each file by its name in an archive. Links are followed, as `make dist` does."""
    files = {}
    for path in folder.iterdir():
        name = prefix + path.name
        files.update(files_under(path, f"{name}/") if path.is_dir() else {name: path})
    return files


def write_archive(target: Path, files: dict[str, Path], time: int) -> None:
    """It is compressed unless its name ends in .tar. It has no links, which krew refuses."""
    with contextlib.ExitStack() as stack:
        stream = stack.enter_context(target.open("wb"))
        if target.suffix != ".tar":
            stream = stack.enter_context(gzip.GzipFile("", "wb", fileobj=stream, mtime=0))
        archive = stack.enter_context(tarfile.open(fileobj=stream, mode="w"))
        for name, path in sorted(files.items()):
            status = path.stat()
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime = status.st_size, time
            entry.mode = 0o755 if status.st_mode & 0o100 else 0o644
            with path.open("rb") as content:
                archive.addfile(entry, content)
