"""Tensors of more than 2^32 bytes. Those that are filled take 9 GB of memory, and 5 GB of disk."""

import subprocess
import sys

import numpy as np
import pytest
from user import BUILD, FULL, LOADS

COLUMNS = 4096
ROWS = (1 << 32) // (4 * COLUMNS) + 100  # of float32
MARKED = [0, 50, ROWS // 2 + 1, ROWS - 101, ROWS - 100, ROWS - 50, ROWS - 1]

at_full_size = pytest.mark.skipif(not FULL, reason="it takes 9 GB of memory")

LARGE_OUTPUT = f"""
import ascrig, numpy as np
x, y = np.arange({ROWS}, dtype=np.float32)[:, None], np.arange({COLUMNS}, dtype=np.float32) / 4
z = ascrig.Operator("add")(x, y)
assert z.nbytes > 1 << 32 and (z[::97] == x[::97] + y).all() and (z[-200:] == x[-200:] + y).all()
"""
LARGE_INPUT = f"""
import ascrig, numpy as np
rows = np.zeros(({ROWS * COLUMNS // 64}, 64), np.float32)
rows[-2:] = 7
ascrig.Kernel({str(LOADS)!r}, "increment")[1](rows, len(rows) - 1)
assert (rows[-1] == 8).all() and (rows[-2] == 7).all() and not rows[:10000].any()
"""


@pytest.mark.parametrize("options", [(), ("--no-check",)])
def test_a_kernel_reaches_beyond_4_gib(user, options):
    assert user.run("run", LOADS, *options, "--", "far", 0).stdout == "all right\n"


@at_full_size
def test_an_operator_from_and_to_npy_files(user):
    source, result = user.folder / "large.npy", user.out / "z.npy"
    y = np.arange(COLUMNS, dtype=np.float32)
    np.save(user.folder / "y.npy", y)
    try:
        x = np.lib.format.open_memmap(source, "w+", np.float32, (ROWS, COLUMNS))
        x[MARKED] = np.array(MARKED)[:, None] + 1
        x.flush()
        user.run("op", "add", "--in", f"x={source}", "--in", "y=y.npy", "--out", f"z={result}")
        z = np.load(result, mmap_mode="r")
        assert z.shape == x.shape and z.nbytes > 1 << 32
        for rows in (MARKED, slice(None, None, 997), slice(-200, None)):
            np.testing.assert_array_equal(z[rows], x[rows] + y)
    finally:
        source.unlink(missing_ok=True)
        result.unlink(missing_ok=True)


@at_full_size
@pytest.mark.parametrize("script", [LARGE_OUTPUT, LARGE_INPUT], ids=["output", "input"])
def test_through_python(user, script):
    if not list((BUILD / "python/ascrig").glob("_core*.so")):
        pytest.skip("the Python package is not built")
    environment = user.environment | {"PYTHONPATH": str(BUILD / "python")}
    subprocess.run([sys.executable, "-B", "-c", script], env=environment, check=True)
