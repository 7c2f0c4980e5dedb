"""`ascrig op` as a user meets it, and an operator of a user's own."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from reference import ASCRIG, ROOT, Workbench, ascrig

SMALL = ("--in", "x=f32[4,8]", "--in", "y=f32[8]")


@pytest.mark.parametrize(
    ("name", "x", "y", "options", "reason"),
    [
        ("add", "f32[4,5]", "f32[4]", [], "axis -1 has sizes 5 and 4"),
        ("pow", "f32[4]", "f32[4]", [], "use one of add, sub, mul, div, maximum, minimum"),
        ("div", "i32[4]", "i32[4]", [], "div does not support the type i32: use one of f32, f16, bf16"),
        ("add", "f64[4]", "f64[4]", [], "does not support the type f64"),
        ("add", "f32[4294967296,1]", "f32[4294967296]", [], "overflows"),
        ("add", "f32[200000,1]", "f32[200000]", [], "exceeds the 64.0 GiB of GM"),
        ("add", "f32[2,2,2,2,2,2,2,2,2]", "f32[2,1,2,1,2,1,2,1,2]", [], "rank 9 after merging"),
        ("add", "f32[4,8]", "f32[8]", ["--path", "nddma"], "no NDDMA"),
        ("add", "f32[4,8]", "f32[8]", ["--path", "onedim"], "as large as the output, or one value"),
        ("add", "f32[4,8]", "f32[4,1]", ["--path", "datacopypad"], "the last axis is broadcast"),
        ("add", "f32[4,8]", "f32[8]", ["--path", "fast"], "use one of auto, onedim, nddma, datacopypad, ub"),
        ("add", "f32[4]", "f32[4]", ["--in", "w=f32[4]"], "--in w: the operator has no such tensor, only x and y"),
        ("add", "f32[4]", "f32[4]", ["--in", "x=f32[4]"], "--in x is given twice"),
        ("add", "missing.npy", "f32[4]", [], "missing.npy"),
    ],
)
def test_refusals_give_the_reason_and_a_report(tmp_path, name, x, y, options, reason):
    report = tmp_path / "report.json"
    assert reason in Workbench(tmp_path).refusal(x, y, *options, "--report", report, name=name)
    outcome = json.loads(report.read_text())
    assert outcome["verdict"] == "invalid"
    assert reason in outcome["message"]


def test_a_missing_input_is_named():
    result = ascrig("op", "add", "--in", "x=f32[4]")
    assert (result.returncode, "the input y is missing" in result.stderr) == (2, True)


def test_a_cut_input_leaves_an_earlier_output_alone(tmp_path):
    command = Workbench(tmp_path).command("add", np.ones(1000, np.float32), np.ones(1, np.float32), "f32")
    os.truncate(tmp_path / "x.npy", 2000)
    (tmp_path / "z.npy").write_text("earlier")
    result = ascrig(*command)
    assert (result.returncode, "x.npy" in result.stderr) == (2, True)
    assert (tmp_path / "z.npy").read_text() == "earlier"


def test_a_full_disk_is_named():
    result = ascrig("op", "add", *SMALL, "--out", "z=/dev/full")
    assert (result.returncode, "No space left" in result.stderr) == (2, True)


def test_an_output_declared_otherwise_is_refused(tmp_path):
    result = ascrig("op", "add", *SMALL, "--out", f"z={tmp_path}/z.npy:f32[8,4]")
    assert (result.returncode, "[4,8]" in result.stderr) == (2, True)


def test_without_an_output_it_prints_a_summary(tmp_path):
    x, y = np.float32([[1, 2, 3, 4], [5, 6, 7, 8]]), np.float32([1, 2, 0, -4])
    result = ascrig(*Workbench(tmp_path).command("div", x, y, "f32")[:-2])
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines() == [
        "z: f32[2,4]",
        "  values: 1 1 inf -1 5 3 ...",
        "  min -2, max 5, mean 1.166667",
        "  NaN or infinite: 2 of 8",
    ]


def test_it_needs_no_compiler():
    assert ascrig("op", "add", *SMALL, env={"PATH": "/nonexistent"}).returncode == 0


def test_a_timeout_leaves_no_output(tmp_path):
    tiny_tiles = ("--in", "x=f32[20000000,2]", "--in", "y=f32[2]", "--path", "datacopypad")
    assert ascrig("op", "add", *tiny_tiles, "--out", f"z={tmp_path}/z.npy", "--timeout", 0.05).returncode == 5
    assert list(tmp_path.iterdir()) == []


@pytest.mark.unsanitized
def test_memory_is_the_tensors_and_little_more(tmp_path):
    np.save(tmp_path / "x.npy", np.ones((8192, 4096), np.float32))
    command = [ASCRIG, "op", "add", "--in", "x=x.npy", "--in", "y=f32[8192,1]", "--out", "z=/dev/null"]
    # From a small process, since a child's peak starts at its parent's.
    measure = "import resource as r, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    measure += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    peak = int(subprocess.check_output([sys.executable, "-c", measure, *command], cwd=tmp_path)) * 1024
    assert peak < 2 * 4 * 8192 * 4096 + 100 * 10**6


@pytest.mark.parametrize(("chip", "path"), [("910b", "ub"), ("950", "nddma")])
def test_a_user_writes_only_the_compute_step(chip, path):
    example = ROOT / "examples/user_operator/hypot.asc"
    result = ascrig("run", example, "-I", ROOT / "ops", "--chip", chip, "--cce-auto-sync=off")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith(f"path: {path}\n")
    assert result.stdout.endswith("0 of 120300 results are wrong\n")
