"""Each program in examples/ works as its first comment says."""

import os
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
ASCRIG = Path(os.environ["ASCRIG_BUILD_DIR"]) / "bin/ascrig"


def output_of(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize(("chip", "cores"), [("910b", 48), ("950", 64)])
def test_add(tmp_path, chip, cores):
    printed = output_of([ASCRIG, "run", EXAMPLES / "add/add.asc", "--chip", chip], tmp_path)
    assert printed == f"1000003 of 1000003 sums are right, on {cores} cores\n"


@pytest.mark.parametrize("chip", ["910b", "950"])
def test_matmul(tmp_path, chip):
    printed = output_of([ASCRIG, "run", EXAMPLES / "matmul/matmul.asc", "--chip", chip], tmp_path)
    assert printed == "61103 of 61103 elements are right\n"


def test_softmax(tmp_path):
    x = np.random.default_rng(1).normal(200, 5, (19, 1001)).astype(np.float32)
    np.save(tmp_path / "x.npy", x)
    arguments = "--blocks 8 --in x=x.npy --out z=z.npy:f32[19,1001] --tiling SoftmaxTiling:rows=19,columns=1001"
    output_of([ASCRIG, "launch", EXAMPLES / "softmax/softmax.asc", *arguments.split()], tmp_path)
    powers = np.exp(x.astype(np.float64) - x.max(axis=1, keepdims=True))
    np.testing.assert_allclose(np.load(tmp_path / "z.npy"), powers / powers.sum(axis=1, keepdims=True), rtol=1e-5)


def test_cmake_project(tmp_path):
    ascrig, project = (shlex.quote(str(path)) for path in (ASCRIG, EXAMPLES / "cmake_project"))
    script = f'eval "$({ascrig} env)" && cmake -S {project} -B . && cmake --build . && ./ramp'
    assert output_of(["bash", "-c", script], tmp_path).endswith("the ramp from 0 to 1023 is right\n")
