"""The archives of the command, and the manifest by which krew installs them."""

import json
from pathlib import Path

from .archives import files_under, sha256, write_archive
from .build import Build
from .plan import Plan

KREW_MANIFEST = """\
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: podmutator
spec:
  version: v{version}
  shortDescription: Check, preview and test pod mutation policies
  description: |
    Validates and tests PodMutationPolicy resources, previews what they would
    do to a manifest or to a cluster's pods, and explains what they have done.
  caveats: |
    This installs the commands, not the operator.
    For completion, save the output of `kubectl podmutator completion kubectl`
    on your PATH, as an executable file named kubectl_complete-podmutator.
  platforms:
"""
KREW_PLATFORM = """\
  - selector:
      matchLabels: {{os: linux, arch: {architecture}}}
    uri: {uri}
    sha256: "{sha256}"
    bin: podmutator
"""


def write_command(plan: Plan, build: Build, source: Path, folder: Path, time: int) -> None:
    write_archive(folder / plan.command_file(build.architecture), {
        "podmutator": build.exported / "podmutator",
        "LICENSES.txt": build.exported / "LICENSES.txt",
        "podmutator.1": source / "docs/podmutator.1",
        **files_under(source / "src/cli/completion", "completion/")}, time)


def write_krew_manifest(plan: Plan, folder: Path) -> None:
    """Without an address it names the bare files, which suits `krew install --archive`."""
    text = KREW_MANIFEST.format(version=plan.version)
    for architecture in plan.architectures:
        name = plan.command_file(architecture)
        uri = f"{plan.download_url}/{name}" if plan.download_url else name
        text += KREW_PLATFORM.format(architecture=architecture, uri=json.dumps(uri),
                                     sha256=sha256(folder / name))
    # krew's index wants the file named as the plugin is.
    (folder / "podmutator.yaml").write_text(text)
