"""Programs that Debian lacks, which hack/test can fetch only with micromamba."""

import os
import shutil

import pytest


def optional_program(name):
    """Returns its path. Without it the test is skipped, or in CI it fails."""
    path = shutil.which(name)
    if not path:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"{name} isn't on the PATH")
    return path
