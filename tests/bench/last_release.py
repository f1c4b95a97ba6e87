"""The last release's binary, to measure beside this commit's."""

import os
import subprocess

from support import ROOT

SCRIPT = ROOT / "hack" / "last-release"


class Unavailable(Exception):
    """Says why there is no last release to measure."""


def last_release() -> str:
    """From the folder $LAST_RELEASE, or else built from git history."""
    folder = os.environ.get("LAST_RELEASE")
    if not folder:
        check = subprocess.run([SCRIPT, "--check"], stdout=subprocess.PIPE, text=True)
        if check.returncode:
            raise Unavailable(check.stdout.strip())
        folder = subprocess.check_output([SCRIPT], text=True).strip()
    return os.path.abspath(f"{folder}/podmutator")
