"""Building the Dockerfile with buildah, which needs no container engine and no registry."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .plan import Plan
from .tools import BUILD, run, say

BASE_NAME = "docker.io/library/debian:bookworm-slim"
# It may be old: the Dockerfile upgrades its packages.
BASE_ARCHIVE = BUILD / "images/bookworm.tar"
APT_SOURCES = Path("/etc/apt/sources.list.d/debian.sources")


@dataclass(frozen=True)
class Build:
    architecture: str
    # An OCI layout with one image.
    layout: Path
    # What hack/lib/image/export-for-release wrote.
    exported: Path


def _make_base() -> None:
    """Makes the Dockerfile's base from Debian's packages, by this machine's mirror if it can."""
    if BASE_ARCHIVE.exists():
        return
    say("Making the base image")
    has_mirror = APT_SOURCES.exists() and "bookworm" in APT_SOURCES.read_text().split()
    partial = BASE_ARCHIVE.with_suffix(f".{os.getpid()}")
    partial.parent.mkdir(parents=True, exist_ok=True)
    run("mmdebstrap", "--variant=apt", "--format=tar", "bookworm", partial,
        *([APT_SOURCES] if has_mirror else []))
    partial.rename(BASE_ARCHIVE)


def _build(source: Path, folder: Path, version: str, time: int) -> Build:
    """Its storage is private, so the machine's own images are neither used nor changed."""
    def buildah(*arguments: str | Path) -> str:
        return run("buildah", "--root", folder / "storage", "--runroot", folder / "run",
                   "--storage-driver=vfs", *arguments).decode(errors="replace").strip()

    build = Build(folder.name, folder / "layout", folder / "exported")
    build.exported.mkdir(parents=True)
    try:
        base = buildah("from", "scratch")
        buildah("add", base, BASE_ARCHIVE, "/")
        buildah("config", "--env=PATH=/usr/sbin:/usr/bin", base)
        native = buildah("inspect", "--format={{.OCIv1.Architecture}}", base)
        buildah("commit", "--rm", base, BASE_NAME)
        buildah("build", "--isolation=chroot", "--pull-never", "--layers=false", "--format=oci",
                f"--platform=linux/{build.architecture}",
                f"--build-arg=BUILDPLATFORM=linux/{native}", f"--volume={build.exported}:/release",
                f"--timestamp={time}", "--identity-label=false",
                f"--label=org.opencontainers.image.version={version}", "--tag=podmutator", source)
        buildah("push", "podmutator", f"oci:{build.layout}")
    finally:
        # Without root, only buildah may remove these files.
        buildah("rmi", "--all", "--force")
    return build


def build_all(plan: Plan, source: Path, scratch: Path, time: int) -> list[Build]:
    _make_base()
    say(f"Building for {' and '.join(plan.architectures)}, which takes some minutes")
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda name: _build(source, scratch / name, plan.version, time),
                             plan.architectures))
