"""What the Dockerfile builds."""

import json
import subprocess
import tarfile

import pytest

from support import ROOT

SIZE_LIMIT = 25_000_000
PROGRAM = "usr/bin/podmutator"


@pytest.fixture(scope="module")
def image(images):
    """The image's settings, and its one layer, uncompressed."""
    with tarfile.open(images / "podmutator.tar") as archive:
        [manifest] = json.load(archive.extractfile("manifest.json"))
        [layer] = manifest["Layers"]
        yield (json.load(archive.extractfile(manifest["Config"]))["config"],
               tarfile.open(fileobj=archive.extractfile(layer), mode="r:"))


def test_it_is_small(image):
    _, layer = image
    last = layer.getmembers()[-1]
    assert last.offset_data + last.size <= SIZE_LIMIT


def test_it_holds_no_shell_or_other_program(image):
    _, layer = image
    assert [entry.name for entry in layer if "bin/" in entry.name] == [PROGRAM]


def test_it_runs_as_a_numeric_user_other_than_root(image):
    settings, _ = image
    assert int(settings["User"].split(":")[0]) > 0


def test_scanners_can_see_its_libraries(image):
    _, layer = image
    assert b"ID=debian" in layer.extractfile("etc/os-release").read()
    for package in ("libc6", "libcurl4", "libevent-core-2.1-7", "libjson-c5", "libpcre2-8-0",
                    "libssl3", "libyaml-0-2"):
        record = layer.extractfile(f"var/lib/dpkg/status.d/{package}").read().decode()
        assert f"Package: {package}\n" in record and "\nVersion: " in record


def test_the_program_is_hardened(image, tmp_path):
    _, layer = image
    program = tmp_path / "podmutator"
    program.write_bytes(layer.extractfile(PROGRAM).read())
    facts = subprocess.check_output(
        ["readelf", "--wide", "--dynamic", "--segments", "--dyn-syms", program], text=True)
    for sign in ("PIE", "GNU_RELRO", "BIND_NOW", "__stack_chk_fail", "printf_chk"):
        assert sign in facts


def test_the_program_reads_utf16_with_only_the_images_files(image, tmp_path):
    """The C library loads that decoder at run time, so nothing else shows that it is missing."""
    _, layer = image
    layer.extractall(tmp_path)
    policy = (ROOT / "examples/lxcfs.yaml").read_text().encode("utf-16")
    result = subprocess.run(["chroot", tmp_path, f"/{PROGRAM}", "validate", "-p", "-"],
                            input=policy, capture_output=True, check=False)
    assert (result.stdout, result.stderr) == (b"1 policy is valid\n", b"")
