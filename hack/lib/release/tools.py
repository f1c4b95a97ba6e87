"""Running other programs, and failing."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / "build"
SHOWN_LINES = 60


class ReleaseError(Exception):
    """Its text is for the user."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run(*command: str | Path) -> bytes:
    """Returns its output. If it fails, the error has the end of all that it wrote."""
    path = os.pathsep.join([*os.get_exec_path(), str(BUILD / "tools"), "/usr/sbin", "/sbin"])
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True,
                                env={**os.environ, "PATH": path}, check=False)
    except FileNotFoundError:
        raise ReleaseError(f"{command[0]} isn't on the PATH") from None
    if result.returncode:
        lines = [line for stream in (result.stdout, result.stderr)
                 for line in stream.decode(errors="replace").splitlines()[-SHOWN_LINES:]]
        raise ReleaseError("\n".join([f"{Path(command[0]).name} failed:", *lines]))
    return result.stdout


def install_tools() -> None:
    if subprocess.call([ROOT / "hack/lib/release/install-tools"]):
        raise ReleaseError("its tools could not be installed")
