"""Runs AllGatherMatmul under ascrig, and compares every rank's result with NumPy's."""

import sys
import unittest
from collections.abc import Sequence
from pathlib import Path

import numpy as np

PROJECT = Path(__file__).resolve().parents[1]
sys.path += [str(PROJECT), str(PROJECT.parent)]  # one of them holds mc2/
sys.dont_write_bytecode = True

from mc2 import testing  # noqa: E402

OPERATOR = ("all_gather_matmul", "--project", str(PROJECT))
TYPES = ("f16", "bf16")


def check(case: testing.Case, operator: Sequence[str] = OPERATOR) -> testing.Run:
    run = testing.run(operator, case, ("y", "gather_out"))
    gathered = np.concatenate(run.x1)
    for rank in range(case.ranks):
        np.testing.assert_array_equal(run.outputs["gather_out"][rank], gathered)
        testing.assert_elements_agree(run.outputs["y"][rank], gathered @ run.x2[rank] + run.bias[rank], case)
    return run


class TestAllGatherMatmul(unittest.TestCase):
    def test_one_tile(self) -> None:
        for dtype in TYPES:
            check(testing.Case(4, (40, 300), 100, dtype, transposed=True))

    def test_tiles_with_a_tail(self) -> None:
        for dtype in TYPES:
            check(testing.Case(2, (300, 512), 330, dtype, options=("--attr", "tile_count=3")))

    def test_no_bias(self) -> None:
        check(testing.Case(8, (16, 256), 64, bias=False))


if __name__ == "__main__":
    unittest.main()
