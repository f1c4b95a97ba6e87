"""The release's folder, and the way from it through a registry to the node."""

import http.server
import io
import shutil
import subprocess
import tarfile
import threading
from urllib.parse import urlsplit

import pytest
import requests
import yaml

from conftest import ctr_images
from in_cluster import admit
from support import ROOT, manifests
from support.release import registry_at, run_release, sha256, unpack
from test_containers import BUSYBOX

INDEX_TYPE = "application/vnd.oci.image.index.v1+json"


@pytest.fixture
def registry(release, tmp_path):
    """The address of the repository that install.yaml names, on the sandbox's own loopback."""
    named = urlsplit(f"//{release.registry}")
    assert named.hostname == "127.0.0.1"
    with registry_at(named.port, tmp_path) as url:
        yield f"{url}{named.path}/podmutator"


def push(release, folder=None, registry=None):
    return run_release(release.version, "--push-only", f"--registry={registry or release.registry}",
                       "--output", folder or release.folder)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


def test_the_checksums_cover_every_file(release):
    checked = subprocess.check_output(["sha256sum", "--check", "--strict", "SHA256SUMS"],
                                      cwd=release.folder, text=True).replace(": OK", "").split()
    assert sorted([*checked, "SHA256SUMS"]) == sorted(contents(release.folder))


def test_it_has_the_schemas(release):
    assert contents(release.folder / "schemas") == contents(ROOT / "crds/schemas") != {}


def test_install_yaml_is_the_default_installation_with_the_registrys_image(release):
    def without_image(objects):
        return [line for line in yaml.safe_dump_all(objects).splitlines()
                if not line.lstrip().startswith("image: ") or "podmutator:" not in line]
    assert without_image(release.objects) == without_image(manifests())


def test_the_chart_has_the_version_and_the_registrys_image(release):
    def helm(*arguments):
        return subprocess.check_output(["helm3", *arguments, release.file(".tgz")], text=True)
    chart = yaml.safe_load(helm("show", "chart"))
    assert (chart["version"], chart["appVersion"]) == (release.version, release.version)
    [deployment] = [each for each in yaml.safe_load_all(helm("template", "--kube-version=1.34"))
                    if each and each["kind"] == "Deployment"]
    assert deployment["spec"]["template"]["spec"]["containers"][0]["image"] == release.image


def test_the_source_tarball_is_ready_to_configure(release, tmp_path):
    [source] = unpack(release.file(".tar.gz"), tmp_path).iterdir()
    assert source.name == f"podmutator-{release.version}"
    assert subprocess.check_output([source / "configure", "--version"], text=True).startswith(
        f"podmutator configure {release.version}\n")
    deployment = (source / "config/manager/deployment.yaml").read_text()
    assert f" image: podmutator:{release.version}\n" in deployment
    assert (source / "hack/release").stat().st_mode & 0o111 == 0o111


def test_the_pushed_image_starts_on_the_node(api, kubectl, installation, namespace, release,
                                             registry):
    result = push(release)
    assert result.stdout == f"Pushed {release.image}@{release.digest}\n", result.stderr
    served = requests.get(f"{registry}/manifests/{release.version}", headers={"Accept": INDEX_TYPE})
    assert f"sha256:{sha256(served.content)}" == release.digest
    assert push(release).stdout == result.stdout

    kubectl("apply", "-f", release.folder / "install.yaml")
    installation.wait_for_rollout()
    installation.put_in_force(namespace)
    assert admit(api, namespace).labels == {"tier": "web"}
    # Only a pull gives an image a digest under a repository's name.
    assert {each.status["containerStatuses"][0]["imageID"] for each in installation.replicas()} == {
        f"{release.registry}/podmutator@{release.digest}"}


def test_a_push_replaces_no_other_image(cluster, release, registry):
    assert ctr_images("push", "--plain-http", release.image, BUSYBOX)
    result = push(release)
    assert result.returncode == 1 and "is already another image" in result.stderr
    assert requests.get(f"{registry}/manifests/{release.digest}",
                        headers={"Accept": INDEX_TYPE}).status_code == 404


def test_a_tag_that_cannot_be_read_is_not_taken_for_free(release):
    requests_made = []

    class Overloaded(http.server.BaseHTTPRequestHandler):
        def answer(self):
            requests_made.append(self.path)
            self.send_response_only(200 if self.path == "/v2/" else 503)
            self.end_headers()
        do_GET = do_HEAD = do_POST = do_PUT = answer

    named = urlsplit(f"//{release.registry}")
    with http.server.HTTPServer((named.hostname, named.port), Overloaded) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        result = push(release)
        server.shutdown()
    assert result.returncode == 1 and "503" in result.stderr and "--push-only" in result.stderr
    assert {path.rpartition("/")[2] for path in requests_made} == {"", release.version}


def test_only_the_image_that_the_manifests_name_is_pushed(release, registry, tmp_path):
    result = push(release, registry=f"{release.registry}/other")
    assert result.returncode == 1 and f"name {release.image}, not" in result.stderr
    edited = shutil.copytree(release.folder, tmp_path / "edited")
    with tarfile.open(edited / release.file("-image.oci.tar").name, "a") as archive:
        archive.addfile(tarfile.TarInfo("more"), io.BytesIO())
    result = push(release, edited)
    assert result.returncode == 1 and "doesn't match SHA256SUMS" in result.stderr
    assert requests.get(f"{registry}/tags/list").status_code == 404


def test_a_push_that_fails_says_how_to_go_on(release):
    """No registry runs."""
    result = push(release)
    assert result.returncode == 1
    assert "connection refused" in result.stderr and "--push-only" in result.stderr
