"""What hack/release refuses before it builds, and which files it takes."""

import shutil
import subprocess

import pytest

from release import source
from release.plan import parse_arguments
from release.tools import ReleaseError
from support import ROOT
from support.release import run_release


def git(folder, *arguments):
    subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments],
                   cwd=folder, check=True, capture_output=True, env={"PATH": "/usr/bin:/bin"})


@pytest.fixture
def clone(tmp_path):
    """It has too few files to build anything."""
    folder = tmp_path / "clone"
    shutil.copytree(ROOT / "hack", folder / "hack")
    (folder / "README.md").write_text("committed")
    (folder / ".gitignore").write_text("/build/\n")
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "--message=first")
    return folder


@pytest.mark.parametrize("arguments, cause", [
    ([], "required: VERSION"),
    *(([version], "isn't a version such as") for version in (
        "", "latest", "1.2", "1.2.3.4", "01.2.3", "1.2.3+build", "1.2.3-", "1.2.3-rc.01",
        "1.2.3-a-", "1.2.3\n", "../1.2.3", "1.2.\u0663")),
    (["1.2.3-" + "a" * 60], "more than 52 characters"),
    *((["1.2.3", f"--registry={name}"], "isn't HOST[:PORT][/PATH]") for name in (
        "", "team", "https://registry.example.com", "registry.example.com/Team",
        "registry.example.com/podmutator:1.2.3", "registry.example.com//team")),
    (["1.2.3", "--download-url=downloads.example.com"], "isn't the http or https address"),
    (["1.2.3", "--architectures=amd64,riscv64"], "isn't a list of amd64 and arm64"),
    (["1.2.3", "--push"], "pushing needs --registry"),
    (["1.2.3", "--push-only"], "pushing needs --registry"),
    (["1.2.3", "--registry=127.0.0.1:1", "--pus"], "unrecognized arguments")])
def test_a_bad_argument_is_named(monkeypatch, capsys, arguments, cause):
    monkeypatch.setattr("sys.argv", ["hack/release", *arguments])
    with pytest.raises(SystemExit, match="2"):
        parse_arguments()
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("output", ["full", "full/notes"])
def test_an_output_folder_with_files_is_left_alone(clone, tmp_path, output):
    (tmp_path / "full").mkdir()
    (tmp_path / "full/notes").write_text("mine")
    result = run_release("1.2.3", "--output", output, root=clone, cwd=tmp_path)
    assert result.returncode == 1 and f"{tmp_path / output} isn't an empty folder" in result.stderr
    assert [path.read_text() for path in (tmp_path / "full").iterdir()] == ["mine"]


def test_uncommitted_changes_are_named(clone):
    (clone / "README.md").write_text("edited")
    result = run_release("1.2.3", root=clone)
    assert result.returncode == 1
    assert "--allow-dirty" in result.stderr and "M README.md" in result.stderr


def test_there_must_be_an_image_to_push(clone):
    result = run_release("v1.2.3-rc.1", "--registry", "127.0.0.1:1/", "--push-only", root=clone)
    assert result.returncode == 1
    assert "build/release/1.2.3-rc.1 has no podmutator-1.2.3-rc.1-image.oci.tar" in result.stderr


@pytest.mark.parametrize("working_tree, expected", [
    (False, {"README.md": "committed"}), (True, {"README.md": "edited", "NEW.md": "new"})])
def test_it_takes_the_commit_or_the_working_tree(clone, tmp_path, monkeypatch, working_tree,
                                                 expected):
    (clone / "build").mkdir()
    for name, text in (("README.md", "edited"), ("NEW.md", "new"), ("build/OLD.md", "ignored")):
        (clone / name).write_text(text)
    monkeypatch.setattr(source, "ROOT", clone)
    source.copy_source(tmp_path / "copy", working_tree)
    assert {path.name: path.read_text() for path in (tmp_path / "copy").rglob("*.md")} == expected


def test_the_version_is_set_in_each_of_its_places(tmp_path):
    for name in source.VERSION_PLACES:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, tmp_path / name)
    source.set_version(tmp_path, "9.8.7-rc.1")
    for name, places in source.VERSION_PLACES.items():
        assert (tmp_path / name).read_text().count("9.8.7-rc.1") == len(places)
    (tmp_path / "configure.ac").write_text("AC_INIT(podmutator, 1.0.0)\n")
    with pytest.raises(ReleaseError, match="configure.ac has 0 lines"):
        source.set_version(tmp_path, "9.8.7")
