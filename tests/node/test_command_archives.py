"""The release's archives of the command, in a root folder that holds no library."""

import re
import shutil
import socket
import socketserver
import struct
import subprocess
import tarfile
import threading
from urllib.parse import urlsplit

import pytest
import yaml

from support import ROOT
from support.release import run_under, sha256, unpack

DNS_PORT, DNS_HEADER_BYTES, ADDRESS_QUERY = 53, 12, b"\0\1\0\1"
# As on a desktop, it names modules that a static program can't load.
NAME_SERVICES = "hosts: mdns4_minimal [NOTFOUND=return] resolve [UNAVAIL=return] files dns\n"


@pytest.fixture
def root(release, architecture, tmp_path):
    return unpack(release.command(architecture), tmp_path / "root")


@pytest.fixture
def name_server(cluster):
    """On the sandbox's own loopback. Every name has the API server's address."""
    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            query, connection = self.request
            question = query[DNS_HEADER_BYTES:query.index(0, DNS_HEADER_BYTES) + 5]
            answers = [b"\xc0\x0c" + ADDRESS_QUERY + struct.pack("!IH", 0, 4)
                       + socket.inet_aton(cluster.address)] * question.endswith(ADDRESS_QUERY)
            header = query[:2] + struct.pack("!5H", 0x8180, 1, len(answers), 0, 0)
            connection.sendto(b"".join([header, question, *answers]), self.client_address)

    with socketserver.UDPServer(("127.0.0.1", DNS_PORT), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield "127.0.0.1"
        server.shutdown()


def test_it_has_the_program_its_page_and_completion(release, architecture, root):
    assert run_under(root, architecture, "podmutator",
                     "--version") == f"podmutator {release.version}\n"
    assert (root / "podmutator.1").read_text().startswith(".TH PODMUTATOR 1")
    assert sorted(path.name for path in (root / "completion").iterdir()) == sorted(
        path.name for path in (ROOT / "src/cli/completion").iterdir())
    assert (root / "completion/kubectl_complete-podmutator").stat().st_mode & 0o111 == 0o111


def test_the_program_is_static_and_hardened(root):
    facts = subprocess.check_output(["readelf", "--wide", "--dynamic", "--segments",
                                     root / "podmutator"], text=True)
    assert "PIE" in facts and "GNU_RELRO" in facts
    assert "NEEDED" not in facts and "INTERP" not in facts


def test_it_reads_utf16(architecture, root):
    policy = (ROOT / "examples/lxcfs.yaml").read_text().encode("utf-16")
    assert run_under(root, architecture, "podmutator", "validate", "-p", "-",
                     input=policy) == "1 policy is valid\n"


def test_it_passes_the_examples_tests(architecture, root):
    shutil.copytree(ROOT / "examples", root / "examples")
    printed = run_under(root, architecture, "podmutator", "test", "examples/tests")
    assert re.fullmatch(r"[1-9]\d* passed, 0 failed", printed.splitlines()[-1])


def test_it_finds_a_cluster_by_dns(cluster, architecture, root, name_server):
    kubeconfig = yaml.safe_load(cluster.kubectl("config", "view", "--raw", "--flatten").stdout)
    kubeconfig["clusters"][0]["cluster"].update({
        "server": f"https://api.cluster.test:{urlsplit(cluster.url).port}",
        "tls-server-name": cluster.address})
    (root / "kubeconfig").write_text(yaml.safe_dump(kubeconfig))
    (root / "etc").mkdir()
    (root / "etc/resolv.conf").write_text(f"nameserver {name_server}\n")
    (root / "etc/nsswitch.conf").write_text(NAME_SERVICES)
    assert run_under(root, architecture, "podmutator", "validate", "--server", "-p", "-",
                     "--kubeconfig=kubeconfig",
                     input=(ROOT / "examples/lxcfs.yaml").read_bytes()) == "1 policy is valid\n"


def test_what_is_linked_in_is_listed_and_has_its_licence(release, architecture, root):
    archive, packages = release.listed_packages(f"command-{architecture}")
    assert archive["hashes"][0]["content"] == sha256(release.command(architecture).read_bytes())
    versions = {each["name"]: each["version"].partition("-")[0] for each in packages}
    assert {name for name in versions if not name.startswith("libgcc-")} == {
        "libc6-dev", "libcurl4", "libevent-dev", "libjson-c-dev", "libpcre2-dev", "libssl-dev",
        "libyaml-dev"}
    assert f"OpenSSL {versions['libssl-dev']} ".encode() in (root / "podmutator").read_bytes()
    licences = (root / "LICENSES.txt").read_text()
    for name in versions:
        assert f"==> /usr/share/doc/{name}/copyright <==" in licences
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in licences and "Apache License" in licences


def test_the_krew_manifest_meets_krews_rules(release, architecture):
    """They are in krew's internal/index/validation and internal/download."""
    manifest = yaml.safe_load((release.folder / "podmutator.yaml").read_text())
    assert (manifest["apiVersion"], manifest["kind"], manifest["metadata"]) == (
        "krew.googlecontainertools.github.com/v1alpha2", "Plugin", {"name": "podmutator"})
    assert manifest["spec"]["version"] == f"v{release.version}"
    assert len(manifest["spec"]["shortDescription"].splitlines()) == 1
    [platform] = [each for each in manifest["spec"]["platforms"]
                  if each["selector"] == {"matchLabels": {"os": "linux", "arch": architecture}}]
    archive = release.command(architecture)
    assert platform["uri"].rpartition("/")[2] == archive.name
    assert platform["sha256"] == sha256(archive.read_bytes())
    with tarfile.open(archive) as opened:
        assert all(entry.isfile() and ".." not in entry.name for entry in opened)
        assert opened.getmember(platform["bin"]).mode == 0o755
