"""hack/lint's check of includes finds what it is there to find."""

import check_includes
import pytest

NO_IO = "engine does no I/O and reads no clock"


@pytest.fixture
def check(tmp_path):
    """check({file: header}) gives the complaints about files that each include one header."""
    def check(files):
        for name, header in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"#include {header}\n")
        return [*check_includes.faults(tmp_path), *check_includes.cycles(tmp_path)]
    return check


def test_the_engines_subfolders_are_one_layer(check):
    assert check({"engine/run.c": '"engine/spec/a.h"', "engine/spec/a.c": '"engine/checks/b.h"',
                  "engine/checks/b.c": '"policy/c.h"', "engine/metadata/d.c": "<math.h>",
                  "cache/e.c": '"engine/spec/a.h"'}) == []


@pytest.mark.parametrize("file, header, complaint", [
    ("engine/a.c", "<stdio.h>", NO_IO),
    ("engine/spec/a.c", "<unistd.h>", NO_IO),
    ("engine/checks/a.c", '"base/clock.h"', NO_IO),
    ("engine/metadata/a.c", '"kube/client.h"', "engine may not use kube"),
    ("policy/a.c", '"engine/spec/b.h"', "policy may not use engine"),
    ("policy/a.c", '"policy/compile/b.h"', "policy may not use policy/compile"),
    ("policy/compile/a.c", '"policy/history.h"', "policy/compile may not use policy/history"),
    ("engine/replay/a.c", '"engine/merge/b.h"', "engine/replay may not use engine/merge"),
    ("engine/spec/a.c", '"b.h"', "write the path from src/"),
    ("kube/more/a.c", "<math.h>", "not in a known layer"),
])
def test_an_include_is_refused(check, file, header, complaint):
    [found] = check({file: header})
    assert found.endswith(complaint)


def test_a_circle_is_found_across_subfolders(check):
    [found] = check({"engine/run.c": '"engine/spec/a.h"', "engine/spec/a.c": '"engine/run.h"'})
    assert found.startswith("modules include each other") and "engine/spec/a" in found
