"""Reading a folder that hack/release has made, and a registry to push it to."""

import contextlib
import hashlib
import io
import json
import os
import socket
import subprocess
import tarfile
from pathlib import Path

import yaml

from .process import ROOT, Process, find_program
from .waiting import wait_for

MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}


def run_release(*arguments, root=ROOT, **options):
    return subprocess.run([root / "hack/release", *map(str, arguments)], text=True,
                          capture_output=True, check=False, **options)


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def unpack(archive, folder):
    with tarfile.open(archive) as opened:
        opened.extractall(folder)
    return folder


def is_native(architecture):
    return MACHINES[architecture] == os.uname().machine


def run_under(root, architecture, program, *arguments, input=b""):
    """Runs a program that is in `root`, with `root`'s libraries and /etc. Returns its output."""
    start = (["chroot", root, f"/{program}"] if is_native(architecture)
             else [f"qemu-{MACHINES[architecture]}", "-L", root, root / program])
    result = subprocess.run([*start, *arguments], input=input, capture_output=True, check=False,
                            cwd=root)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


class Release:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.objects = list(yaml.safe_load_all((self.folder / "install.yaml").read_text()))
        [deployment] = [each for each in self.objects if each["kind"] == "Deployment"]
        self.image = deployment["spec"]["template"]["spec"]["containers"][0]["image"]
        self.registry, _, self.version = self.image.partition("/podmutator:")
        with tarfile.open(self.file("-image.oci.tar")) as archive:
            self._members = {each.name: archive.extractfile(each).read() for each in archive}
        [top] = json.loads(self._members["index.json"])["manifests"]
        self.digest = top["digest"]
        self.manifests = {each["platform"]["architecture"]: each
                          for each in json.loads(self.blob(top))["manifests"]}

    def file(self, ending):
        return self.folder / f"podmutator-{self.version}{ending}"

    def command(self, architecture):
        return self.file(f"-linux-{architecture}.tar.gz")

    def blob(self, descriptor):
        content = self._members[f"blobs/{descriptor['digest'].replace(':', '/')}"]
        assert (f"sha256:{sha256(content)}", len(content)) == (descriptor["digest"],
                                                               descriptor["size"])
        return content

    def settings(self, architecture):
        return json.loads(self.blob(json.loads(self.blob(self.manifests[architecture]))["config"]))

    def unpack_image(self, architecture, folder):
        [layer] = json.loads(self.blob(self.manifests[architecture]))["layers"]
        with tarfile.open(fileobj=io.BytesIO(self.blob(layer))) as archive:
            archive.extractall(folder)
        return folder

    def listed_packages(self, product):
        """The SBOM's components for `product`, such as "image-amd64"."""
        sbom = json.loads(self.file("-sbom.cdx.json").read_text())
        components = {each["bom-ref"]: each for each in sbom["components"]}
        [parts] = [each["dependsOn"] for each in sbom["dependencies"] if each["ref"] == product]
        return components[product], [components[part] for part in parts]


@contextlib.contextmanager
def registry_at(port, folder):
    """An empty registry on loopback, without TLS."""
    settings = folder / "registry.yaml"
    settings.write_text(yaml.safe_dump({
        "version": "0.1", "http": {"addr": f"127.0.0.1:{port}"}, "storage": {"inmemory": {}}}))
    server = Process([find_program("docker-registry"), "serve", settings], folder / "registry.log")
    try:
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() is None,
                 "the registry to listen", ignore=(OSError,))
        yield f"http://127.0.0.1:{port}/v2"
    finally:
        server.kill()
