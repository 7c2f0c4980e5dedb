"""An operator that is written as those of the large trees are, on a library that -I names."""

import os
import subprocess
from pathlib import Path

import numpy as np

BUILD = Path(os.environ.get("ASCRIG_BUILD_DIR", Path(__file__).parents[2] / "build"))
HERE = Path(__file__).parent


def run(tmp_path, axes, *more):
    command = [BUILD / "bin/ascrig", "op", "facts", "--project", HERE / "facts", "-I", HERE / "library/include"]
    command += ["--in", "x=f32[2,3,4]", "--value", f"axes={axes}", "--out", "y=y.npy", *more]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)


def test_the_helpers_serve_a_whole_operator(tmp_path):
    result = run(tmp_path, "[-1,0]")
    assert result.returncode == 0, result.stderr
    twice_the_size, first_axis, number_of_uint1 = np.load(tmp_path / "y.npy")
    assert (twice_the_size, first_axis, number_of_uint1) == (48, -1, 30)


def test_unwritten_bytes_in_the_workspace_are_a_warning(tmp_path):
    result = run(tmp_path, "[-1,0]")
    assert result.returncode == 0, result.stderr
    assert "warning: DataCopy stores 32 unwritten bytes" in result.stderr


def test_an_input_that_the_kernel_writes_can_be_saved(tmp_path):
    assert run(tmp_path, "[-1,0]", "--out", "x=x.npy").returncode == 0
    x = np.load(tmp_path / "x.npy")
    assert (x.shape, x[0, 0, 0]) == ((2, 3, 4), 7)
    for more in (["--out", "x=a.npy", "--out", "x=b.npy"], ["--out", "axes=a.npy"]):
        result = run(tmp_path, "[-1,0]", *more)
        assert result.returncode == 2 and "each --out of it needs an --in" in result.stderr


def test_undeclared_attributes_follow_the_declared_ones(tmp_path):
    assert run(tmp_path, "[-1,0]", "--attr", "z:float=0.5", "--attr", "a:int=40").returncode == 0
    assert np.load(tmp_path / "y.npy")[1] == 40.5


def test_a_refusal_shows_the_log(tmp_path):
    result = run(tmp_path, "[5]")
    assert result.returncode == 1
    assert "[2, 3, 4] has no axis 5" in result.stderr
