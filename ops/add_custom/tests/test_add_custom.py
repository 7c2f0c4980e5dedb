"""Runs AddCustom under ascrig, and compares its result with NumPy's. ASCRIG names the program."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

PROJECT = Path(__file__).resolve().parents[1]
TYPES = (np.float16, np.float32)


def run(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/x.npy", x)
        np.save(f"{folder}/y.npy", y)
        command = [os.environ.get("ASCRIG", "ascrig"), "op", "add_custom", "--project", str(PROJECT)]
        command += ["--in", f"x={folder}/x.npy", "--in", f"y={folder}/y.npy", "--out", f"z={folder}/z.npy"]
        subprocess.run(command, check=True)
        return np.load(f"{folder}/z.npy")


class TestAddCustom(unittest.TestCase):
    def test_equals_numpy(self) -> None:
        random = np.random.default_rng(42)
        for dtype in TYPES:
            for shape in ((1,), (7, 33), (700, 1001)):
                x, y = ((random.standard_normal(shape) * 100).astype(dtype) for _ in range(2))
                np.testing.assert_array_equal(run(x, y), np.add(x, y))


if __name__ == "__main__":
    unittest.main()
