"""The tree is as docs/architecture.md says, and a tree that is not is noticed."""

from pathlib import Path

import pytest
from layers import read_table, violations

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/architecture.md").read_text()
HEADERS = ["src/check/checker.h", "src/chip/chip.h", "src/jobs/judge/judge.h", "include/ascrig/op.h"]


def test_the_tree_follows_the_table():
    assert violations(ROOT, PAGE) == []


def test_each_row_is_in_the_tree():
    assert [path for path in read_table(PAGE) if not (ROOT / path).exists()] == []


def violations_with(root, path, text):
    for file, contents in {**dict.fromkeys(HEADERS, ""), path: text}.items():
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).write_text(contents)
    return violations(root, PAGE)


@pytest.mark.parametrize(
    ("path", "text", "complaint"),
    [
        ("src/machine/a.cpp", '\n#include "check/checker.h"', ":2: src/machine may not include src/check/checker.h"),
        ("src/timing/a.h", '# include "../check/checker.h"', ":1: src/timing may not include src/check/checker.h"),
        ("src/jobs/a.h", '#include "judge/judge.h"', ":1: src/jobs may not include src/jobs/judge/judge.h"),
        ("ops/a.h", "#include <ascrig/op.h>", ":1: ops may not include include/ascrig/op.h"),
        ("src/extras/a.cpp", "", ": its folder has no row"),
        ("src/api/a.cpp", "/*\n*/\n#if __NPU_ARCH__ == 3510", ":3: an #if on __NPU_ARCH__"),
        ("include/ascrig/a.h", "#ifdef __DAV_CUBE__", ":1: an #if on __DAV_CUBE__"),
        ("cli/a.cpp", "#elif A || \\\n    __CCE_AICORE__ > 220", ":1: an #if on __CCE_AICORE__"),
    ],
)
def test_a_planted_violation_is_found(tmp_path, path, text, complaint):
    assert violations_with(tmp_path, path, text) == [path + complaint]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("src/machine/a.cpp", '#include "chip/chip.h"\n#include <vector>'),
        ("src/fuse/a.cpp", 'auto source = R"cc(\n#include "check/checker.h"\n#if __NPU_ARCH__\n)cc";'),
        ("include/ascendc/a.h", "#if __NPU_ARCH__ == 3510"),
    ],
)
def test_what_is_allowed_passes(tmp_path, path, text):
    assert violations_with(tmp_path, path, text) == []


def test_the_table_cannot_hold_a_cycle():
    table = "| Folder | Job | May use |\n|---|---|---|\n| `src/a` | x | `b` |\n| `src/b` | y | `a` |\n"
    with pytest.raises(ValueError, match="src/b, which is not above it"):
        read_table(table)
