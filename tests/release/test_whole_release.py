"""Two whole releases, for both architectures. `hack/test release` runs this.

The first stays in NODE_RELEASE, where the node's tests then find it.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import requests
import yaml

from support import ROOT, free_port
from support.release import MACHINES, Release, registry_at, run_release, sha256, unpack

# Not the checkout's own.
VERSION = "9.8.7-rc.1"
DOWNLOADS = "https://downloads.example.com/podmutator"
TYPES = "application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json"


@pytest.fixture(scope="module")
def port():
    return free_port()


@pytest.fixture(scope="module")
def registry(port, tmp_path_factory):
    with registry_at(port, tmp_path_factory.mktemp("registry")) as url:
        yield url


@pytest.fixture(scope="module")
def arguments(port):
    return [VERSION, "--registry", f"127.0.0.1:{port}/team", "--download-url", f"{DOWNLOADS}/"]


@pytest.fixture(scope="module")
def first(arguments, registry):
    folder = Path(os.environ["NODE_RELEASE"])
    shutil.rmtree(folder, ignore_errors=True)
    before = (ROOT / "configure.ac").read_bytes()
    result = run_release(*arguments, "--allow-dirty", "--output", folder)
    assert result.returncode == 0, result.stderr
    assert (ROOT / "configure.ac").read_bytes() == before
    assert requests.get(f"{registry}/_catalog").json() == {"repositories": []}
    return Release(folder)


@pytest.fixture(scope="module")
def second(first, arguments, tmp_path_factory):
    """Later, from the first one's tarball, with another umask, time zone and base image."""
    folder = tmp_path_factory.mktemp("another place")
    [source] = unpack(first.file(".tar.gz"), folder).iterdir()
    result = run_release(*arguments, "--push", "--output=made: again", root=source, cwd=folder,
                         umask=0o077, env={**os.environ, "TZ": "Asia/Tokyo", "LC_ALL": "C"})
    assert result.returncode == 0, result.stderr
    return Release(folder / "made: again")


def syft(*arguments):
    return json.loads(subprocess.check_output(
        ["syft", *arguments, "--quiet", "--output=syft-json"],
        env={**os.environ, "SYFT_CHECK_FOR_APP_UPDATE": "false"}))


def test_it_has_these_files(first):
    assert set(first.manifests) == set(MACHINES)
    assert {path.name.replace(VERSION, "V") for path in first.folder.iterdir()} == {
        "SHA256SUMS", "install.yaml", "podmutator.yaml", "schemas", "podmutator-V.tar.gz",
        "podmutator-V.tgz", "podmutator-V-image.oci.tar", "podmutator-V-linux-amd64.tar.gz",
        "podmutator-V-linux-arm64.tar.gz", "podmutator-V-sbom.cdx.json"}


def test_krew_is_given_the_archives_addresses(first):
    platforms = yaml.safe_load((first.folder / "podmutator.yaml").read_text())["spec"]["platforms"]
    assert [each["uri"] for each in platforms] == [
        f"{DOWNLOADS}/{first.command(architecture).name}" for architecture in MACHINES]


def test_a_second_run_gives_the_same_checksums(first, second):
    assert (first.folder / "SHA256SUMS").read_text() == (second.folder / "SHA256SUMS").read_text()


def test_what_was_pushed_is_what_the_folder_holds(second, registry):
    def served(path):
        return requests.get(f"{registry}/team/podmutator/{path}", headers={"Accept": TYPES}).content
    assert f"sha256:{sha256(served(f'manifests/{VERSION}'))}" == second.digest
    for entry in second.manifests.values():
        manifest = served(f"manifests/{entry['digest']}")
        assert manifest == second.blob(entry)
        for blob in (json.loads(manifest)["config"], *json.loads(manifest)["layers"]):
            assert served(f"blobs/{blob['digest']}") == second.blob(blob)


@pytest.mark.parametrize("architecture", MACHINES)
def test_a_scanner_sees_every_library_as_the_bill_of_materials_has_it(first, second, architecture):
    found = syft("scan", f"--platform=linux/{architecture}", f"registry:{second.image}")
    packages = [each for each in found["artifacts"] if each["type"] == "deb"]
    _, listed = first.listed_packages(f"image-{architecture}")
    assert listed
    assert sorted(each["purl"] for each in packages) == sorted(each["purl"] for each in listed)


def test_a_scanner_reads_the_bill_of_materials(first):
    read = syft("convert", first.file("-sbom.cdx.json"))
    assert (read["distro"]["id"], read["distro"]["versionID"]) == ("debian", "12")
    assert {each["purl"] for each in read["artifacts"] if each["type"] == "deb"} == {
        package["purl"] for kind in ("image", "command") for architecture in MACHINES
        for package in first.listed_packages(f"{kind}-{architecture}")[1]}
