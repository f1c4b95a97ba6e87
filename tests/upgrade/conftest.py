"""The last release beside this commit. `hack/test upgrade` builds both.

After a release, move LAST_RELEASE_COMMIT in hack/last-release to it, and empty the two lists of
intended differences in test_same_pods.py. The next change that corrects a meaning raises
THIS_EDITION in src/policy/edition.h.

Variables, beside those of the package `support`:
    LAST_RELEASE        the folder of its sources, with its binary at the top
"""

import collections
import os
from pathlib import Path

import pytest

from support import NO_TOPOLOGY_LABELS, ROOT, ControlPlane, install
from support.operators import binary

Release = collections.namedtuple("Release", "sources binary")


@pytest.fixture(scope="session")
def last_release():
    if "LAST_RELEASE" not in os.environ:
        raise RuntimeError("set LAST_RELEASE to the last release's folder, or use hack/test")
    sources = Path(os.environ["LAST_RELEASE"]).resolve()
    return Release(sources, sources / "podmutator")


@pytest.fixture(scope="session")
def this_commit():
    return Release(ROOT, binary())


@pytest.fixture
def cluster(last_release):
    """A ControlPlane of the test's own, with the last release's CRD and RBAC."""
    with ControlPlane(gates=NO_TOPOLOGY_LABELS) as running:
        install(running, root=last_release.sources)
        yield running
