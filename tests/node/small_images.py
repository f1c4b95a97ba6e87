"""Images made of this machine's programs, in place of those that only a registry could give."""

import hashlib
import io
import json
import platform
import re
import subprocess
import tarfile
from pathlib import Path

import yaml

from support import find_program
from support.release import MACHINES

ARCHITECTURES = {machine: name for name, machine in MACHINES.items()}


def _libraries(program):
    # A program with no libraries may still need the loader, which ldd names only for the shell.
    listing = subprocess.run(["ldd", program, "/bin/sh"], capture_output=True, text=True).stdout
    return re.findall(r"(/\S+) \(0x", listing)


def _archive(contents):
    """A tar file of these names and bytes."""
    result = io.BytesIO()
    with tarfile.open(fileobj=result, mode="w") as archive:
        for name, data in contents.items():
            entry = tarfile.TarInfo(name.lstrip("/"))
            entry.size, entry.mode = len(data), 0o755
            archive.addfile(entry, io.BytesIO(data))
    return result.getvalue()


def _layer(programs, plugins):
    sources = {f"/usr/bin/{name}": find_program(name) for name in programs}
    sources |= {str(path): path for path in plugins}
    sources |= {library: library for path in sources.values() for library in _libraries(path)}
    return _archive({name: Path(source).read_bytes() for name, source in sources.items()})


def image_named_in(folder):
    """The one image that a folder's kustomization.yaml sets."""
    [image] = yaml.safe_load((folder / "kustomization.yaml").read_text())["images"]
    return f"{image.get('newName', image['name'])}:{image['newTag']}"


def load_archive(archive):
    """Gives the node the images in these bytes, which are as `docker save` writes them."""
    subprocess.run(["ctr", "--namespace=k8s.io", "images", "import", "-"], input=archive,
                   stdout=subprocess.DEVNULL, check=True)


def load_image(name, programs, plugins=(), **config):
    """Gives the node an image with these programs on its PATH, and the libraries that they need.

    `plugins` are the paths of libraries that are loaded later. `config` is the image's: User="1".
    """
    layer = _layer(programs, plugins)
    description = {
        "architecture": ARCHITECTURES[platform.machine()], "os": "linux",
        "config": {"Env": ["PATH=/usr/bin"], **config},
        "rootfs": {"type": "layers", "diff_ids": [f"sha256:{hashlib.sha256(layer).hexdigest()}"]}}
    manifest = [{"Config": "config.json", "RepoTags": [name], "Layers": ["layer.tar"]}]
    load_archive(_archive({"layer.tar": layer, "config.json": json.dumps(description).encode(),
                           "manifest.json": json.dumps(manifest).encode()}))
