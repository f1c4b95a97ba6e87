"""What installs the operator: install.yaml and the chart. Both name the registry's image."""

import json
import shutil
import tarfile
from pathlib import Path

from .archives import files_under, write_archive
from .plan import Plan
from .source import replace_value
from .tools import run


def write_install_yaml(plan: Plan, source: Path, scratch: Path, folder: Path) -> None:
    overlay = scratch / "overlay"
    overlay.mkdir()
    (overlay / "kustomization.yaml").write_text(json.dumps({
        "resources": [f"../{source.relative_to(scratch)}/config/default"],
        "images": [{"name": "podmutator", "newName": plan.repository}]}))
    (folder / "install.yaml").write_bytes(run("kustomize", "build", overlay))


def write_chart(plan: Plan, source: Path, scratch: Path, folder: Path, time: int) -> None:
    """Helm's own archive bears the present time, so it is packed again."""
    chart, unpacked = scratch / "chart", scratch / "packaged-chart"
    shutil.copytree(source / "config/helm", chart)
    replace_value(chart / "values.yaml", "  repository: ", plan.repository)
    run("helm4", "package", chart, "--destination", scratch)
    with tarfile.open(scratch / plan.file(".tgz")) as archive:
        archive.extractall(unpacked)
    write_archive(folder / plan.file(".tgz"), files_under(unpacked), time)
