"""Runs MatmulAllReduce under ascrig, and compares every rank's result with NumPy's."""

import sys
import unittest
from collections.abc import Sequence
from pathlib import Path

import numpy as np

PROJECT = Path(__file__).resolve().parents[1]
sys.path += [str(PROJECT), str(PROJECT.parent)]  # one of them holds mc2/
sys.dont_write_bytecode = True

from mc2 import testing  # noqa: E402

OPERATOR = ("matmul_all_reduce", "--project", str(PROJECT))
TYPES = ("f16", "bf16")


def check(case: testing.Case, operator: Sequence[str] = OPERATOR) -> testing.Run:
    run = testing.run(operator, case)
    products = [x1 @ x2 + bias for x1, x2, bias in zip(run.x1, run.x2, run.bias)]
    expected = np.sum(products, axis=0)
    for y in run.outputs["y"]:
        testing.assert_norms_agree(y, expected, case)
    return run


class TestMatmulAllReduce(unittest.TestCase):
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
