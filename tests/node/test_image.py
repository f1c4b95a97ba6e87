"""What the Dockerfile builds, for each architecture of the release."""

import email
import re
import subprocess

import pytest

from support import ROOT
from support.release import run_under

SIZE_LIMIT = 15_000_000
PROGRAM = "usr/bin/podmutator"
PACKAGES = {"libc6-dev", "libcurl4", "libevent-dev", "libjson-c-dev", "libpcre2-dev", "libssl-dev",
            "libyaml-dev"}


@pytest.fixture
def root(release, architecture, tmp_path):
    return release.unpack_image(architecture, tmp_path / "root")


def files_in(root):
    return [str(path.relative_to(root)) for path in root.rglob("*") if not path.is_dir()]


def records_in(root):
    return {path.name: email.message_from_string(path.read_text())
            for path in (root / "var/lib/dpkg/status.d").iterdir()}


def test_it_is_small(root):
    assert sum((root / name).stat().st_size for name in files_in(root)) <= SIZE_LIMIT


def test_it_holds_no_shell_or_other_program(root):
    assert [name for name in files_in(root) if "bin/" in name] == [PROGRAM]


def test_it_runs_as_a_numeric_user_other_than_root(release, architecture):
    assert int(release.settings(architecture)["config"]["User"].split(":")[0]) > 0


def test_it_tells_its_architecture_and_version(release, architecture, root):
    settings = release.settings(architecture)
    assert (settings["os"], settings["architecture"]) == ("linux", architecture)
    assert settings["config"]["Labels"]["org.opencontainers.image.version"] == release.version
    assert run_under(root, architecture, PROGRAM, "--version") == f"podmutator {release.version}\n"


def test_each_library_has_a_record_for_scanners_and_a_licence(architecture, root):
    assert "ID=debian" in (root / "etc/os-release").read_text()
    records = records_in(root)
    assert {name for name in records if not name.startswith("libgcc-")} == PACKAGES
    for name, record in records.items():
        assert record["Package"] == name
        # A cross-compiler's libgcc is a package for any architecture.
        assert record["Architecture"] == architecture or name.endswith("-cross")
        notice = (root / f"usr/share/doc/{name}/copyright").read_text()
        for licence in re.findall(r"usr/share/common-licenses/[\w.-]*\w", notice):
            assert (root / licence).exists()
    openssl = records["libssl-dev"]["Version"].partition("-")[0]
    assert f"OpenSSL {openssl} ".encode() in (root / PROGRAM).read_bytes()


def test_libcurl_is_known_as_debians_and_speaks_only_http(root):
    record = records_in(root)["libcurl4"]
    content = (root / PROGRAM).read_bytes()
    assert record["Source"] == "curl" and "deb12" in record["Version"]
    # Each protocol's handler has its scheme in capitals.
    schemes = set(re.findall(rb"\0(HTTPS|FTPS?|LDAPS?|SFTP|SCP|SMTPS?|IMAPS?|TELNET|MQTT)(?=\0)",
                             content))
    assert schemes == {b"HTTPS"}


def test_the_bill_of_materials_lists_its_packages(release, architecture, root):
    image, packages = release.listed_packages(f"image-{architecture}")
    assert f"sha256:{image['hashes'][0]['content']}" == release.manifests[architecture]["digest"]
    assert {each["name"]: each["version"] for each in packages} == {
        name: record["Version"] for name, record in records_in(root).items()}


def test_the_program_is_static_and_hardened(root):
    """The build itself checks for the stack protector and _FORTIFY_SOURCE."""
    facts = subprocess.check_output(
        ["readelf", "--wide", "--dynamic", "--segments", root / PROGRAM], text=True)
    for sign in ("PIE", "GNU_RELRO", "BIND_NOW"):
        assert sign in facts
    assert "NEEDED" not in facts and "INTERP" not in facts


def test_the_program_reads_utf16_with_only_the_images_files(architecture, root):
    """The C library's own decoder is a module, which the image lacks."""
    policy = (ROOT / "examples/lxcfs.yaml").read_text().encode("utf-16")
    assert run_under(root, architecture, PROGRAM, "validate", "-p", "-",
                     input=policy) == "1 policy is valid\n"
