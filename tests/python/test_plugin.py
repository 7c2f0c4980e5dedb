"""The pytest plug-in, as a user's suite meets it."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest
from conftest import KERNELS, RACE, WARN, line_of

SUITE = f"""
import ascrig, numpy as np, pytest

add = ascrig.Kernel({str(KERNELS)!r})[1]
x = np.ones(8, np.float32)
racing = dict(x=x, y=x, z=ascrig.Out.like(x), bytes=32, job={RACE})

def test_raises():
    add(**racing)

def test_ignores():
    assert add.run(**racing).value[0] == 2

def test_is_wrong_too():
    assert add.run(**racing).value[0] == 3

def test_examines():
    assert add.run(**racing).findings[0].rule == "pipe-race"

def test_expects():
    with pytest.raises(ascrig.FindingsError):
        add(**racing)

@pytest.mark.ascrig(check=False)
def test_marked():
    add(**racing)

def test_warns():
    add(**racing | dict(job={WARN}))
"""


def run_suite(folder, *options):
    (folder / "test_mine.py").write_text(SUITE)
    command = [sys.executable, "-m", "pytest", "-p", "ascrig.pytest_plugin", "--junitxml=out.xml", *options]
    printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300).stdout
    cases = list(ElementTree.parse(folder / "out.xml").iter("testcase"))
    assert len(cases) == 7, printed
    return {case.get("name"): failure for case in cases for failure in case.iter("failure")}, printed


def test_findings_fail_a_test_at_the_line_of_the_kernel(tmp_path):
    failures, printed = run_suite(tmp_path)
    assert set(failures) == {"test_raises", "test_ignores", "test_is_wrong_too"}
    for name in ("test_raises", "test_ignores"):
        assert failures[name].get("message").startswith(f"kernels.asc:{line_of('adds')}: error: ")
        assert f"{KERNELS}:{line_of('stores')}: read" in failures[name].text
        assert "| Add(left, left, right, count);" in failures[name].text
    assert "_runnable.py" not in printed
    assert "Findings of ascrig" in printed
    assert f"{KERNELS}:{line_of('warns')}: FindingWarning" in printed


@pytest.mark.parametrize("option", ["--ascrig-no-check", "--override-ini=ascrig_suppressions=known.txt"])
def test_options_reach_every_call(tmp_path, option):
    (tmp_path / "known.txt").write_text("pipe-race kernels.asc\n")
    (tmp_path / "pytest.ini").touch()
    assert set(run_suite(tmp_path, option)[0]) == {"test_is_wrong_too", "test_examines", "test_expects"}
