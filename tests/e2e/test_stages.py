"""hack/test counts a stage as passed only if it has passed something."""

import shlex
import shutil
import subprocess

import pytest

from support import ROOT

SAMPLE_TESTS = """
import pytest
def test_plain(): pass
def test_skipped(): pytest.skip()
"""


@pytest.fixture
def run(tmp_path):
    """run(arguments, stage=command) runs a copy of hack/test with other stages, and no set-up."""
    shutil.copytree(ROOT / "hack", tmp_path / "hack")
    (tmp_path / "test_sample.py").write_text(SAMPLE_TESTS)

    def run(arguments, **stages):
        script = [". hack/test", "prepare() { find_obstacles; }",
                  'sample() { "$PYTHON" -m pytest test_sample.py "$@" "${pytest_arguments[@]}"; }',
                  *(f"stage_{name}() {{ {command}; }}" for name, command in stages.items()),
                  f"main {shlex.join(arguments.split())}"]
        result = subprocess.run(["bash", "-c", "\n".join(script)], cwd=tmp_path, text=True,
                                capture_output=True, env={"PATH": "/usr/bin:/bin"})
        return result.returncode, result.stdout.splitlines()
    return run


@pytest.mark.parametrize("stage, command", [
    *((stage, "true") for stage in ("lint", "unit", "e2e", "fuzz", "bench", "dist", "demo")),
    ("unit", "echo '100%: Checks: 0, Failures: 0, Errors: 0'"),
    ("fuzz", "echo 'ok      slice       0 runs, 0 edges'"),
    ("fuzz", "echo 'ok      slice       9 runs, 9 edges'; false"),
    ("e2e", "sample -k skipped"), ("e2e", "sample -k absent"), ("e2e", "sample --collect-only")])
def test_a_stage_that_passes_nothing_fails(run, stage, command):
    status, lines = run(stage, **{stage: command})
    assert (status, lines[-1]) == (1, "0 passed, 1 failed")


def test_cases_and_stages_without_any_are_added_up(run):
    status, lines = run("unit e2e fuzz", unit="echo '100%: Checks: 3, Failures: 0, Errors: 0'",
                        e2e="sample -q", fuzz="echo 'ok      slice       9 runs, 9 edges'")
    assert (status, lines[-1]) == (0, "5 passed, 0 failed")


def test_a_filter_may_leave_one_stage_empty_but_not_all(run):
    stages = {"e2e": "sample", "oldest": "sample --deselect test_sample.py::test_plain",
              "unit": "echo '100%: Checks: 3, Failures: 0, Errors: 0'"}
    status, lines = run("e2e oldest -- -k plain", **stages)
    assert (status, lines[-1]) == (0, "1 passed, 0 failed")
    assert "skipped oldest: '-k plain' selects none of its tests" in lines
    status, lines = run("unit e2e oldest -- -k absent", **stages)
    assert (status, lines[-1]) == (1, "3 passed, 1 failed")


def test_without_history_the_upgrade_is_skipped_and_not_passed(run):
    status, lines = run("upgrade")
    assert lines[0].startswith("skipped upgrade: this isn't a git clone")
    assert (status, lines[-1]) == (1, "0 passed, 0 failed")


def test_the_release_stage_runs_only_when_named():
    def stages(*arguments):
        return subprocess.check_output(
            ["bash", "-c", '. hack/test; parse_arguments "$@"; echo "${stages[@]}"', "-",
             *arguments], cwd=ROOT, text=True).split()
    assert "node" in stages() and "release" not in stages()
    assert stages("release") == ["release"]
