"""The fused operators against NumPy, on every rank. ASCRIG_ALL_SHAPES=1 runs every shape, which takes some minutes."""

import itertools
import os
import random
import re

import numpy as np
import pytest
import test_all_gather_matmul
import test_matmul_all_reduce
import test_matmul_reduce_scatter
from mc2 import testing
from mc2.testing import Case

GATHER, SCATTER, REDUCE = "all_gather_matmul", "matmul_reduce_scatter", "matmul_all_reduce"
CHECKS = {
    GATHER: test_all_gather_matmul.check,
    SCATTER: test_matmul_reduce_scatter.check,
    REDUCE: test_matmul_all_reduce.check,
}
RANKS = {GATHER: (2, 4, 8), SCATTER: (2, 4, 8), REDUCE: (1, 2, 4, 8)}
RUNS_ALL = os.environ.get("ASCRIG_ALL_SHAPES") == "1"
all_only = pytest.mark.skipif(not RUNS_ALL, reason="ASCRIG_ALL_SHAPES is not 1")


def check(name, case):
    return CHECKS[name](case, (name,))


def tile_count(run):
    return sum(map(int, re.findall(r"(\d+) x \d+", re.search(r"^tiles: .*", run.explanation, re.MULTILINE)[0])))


def has_tail(run):
    return re.search(r"^tiles: .* \+ ", run.explanation, re.MULTILINE) is not None


def forced(tiles, *more):
    return ("--attr", f"tile_count={tiles}", *more)


def seeded(seed):
    """Of five shapes, two are cut by force, two by the models, and one is left whole. Returns which, too."""
    dice = random.Random(seed)
    name = list(CHECKS)[seed % 3]
    kind = ("forced", "whole", "forced", "modelled", "modelled")[seed % 5]
    ranks = dice.choice(RANKS[name])
    m, k, n = dice.randint(1, 64), dice.randint(1 if name == REDUCE else 256, 900), dice.randint(1, 700)
    options = ()
    if kind == "forced":
        tiles = dice.randint(2, 6)
        m = tiles * dice.randint(tiles, 400 // tiles // (4 if ranks == 8 else 1) + tiles) + dice.randint(1, tiles - 1)
        options = forced(tiles, "--attr", "l2_split=" + dice.choice(("auto", "on")))
    elif kind == "modelled" and name == GATHER:
        m, n = dice.randint(257, 380), dice.randint(8, 100)
        k = dice.randint(8192, 8500) if ranks == 2 else k
    elif kind == "modelled" and name == SCATTER:
        m, k, n = dice.randint(257, 300), dice.randint(1024, 1100), dice.randint(4096, 4200)
    elif kind == "modelled":
        m, k, n = dice.randint(2700, 3000), dice.randint(1024, 1100), dice.randint(4096, 4200)
    if dice.random() < 0.6:  # as the conversion to NZ needs
        k, n = -(-k // 16) * 16, -(-n // 16) * 16 if dice.random() < 0.5 else n
    x1 = (m * ranks, k) if name == SCATTER else (m, k)
    dtype, has_bias, is_transposed = dice.choice(("f16", "bf16")), dice.random() < 0.7, dice.random() < 0.4
    return name, kind, Case(ranks, x1, n, dtype, has_bias, is_transposed, options, seed)


def is_quick(seed):
    name, kind, _ = seeded(seed)
    return seed < 30 and (kind != "modelled" or name == GATHER)


@pytest.mark.parametrize("seed", [seed for seed in range(200) if RUNS_ALL or is_quick(seed)])
def test_seeded_shape(seed):
    name, kind, case = seeded(seed)
    run = check(name, case)
    print(case, run.explanation, sep="\n")
    assert (tile_count(run) > 1) == (kind != "whole")
    assert has_tail(run) or kind != "forced"


def listed():
    """Of the vendor's MC2 recipe, samples and tuning guide."""
    for name in CHECKS:
        for ranks in RANKS[name]:
            yield name, Case(ranks, (512, 12288), 3904, "bf16" if ranks == 4 else "f16", bias=ranks != 2)
    dice = random.Random(42)
    for number, (k, n) in enumerate(itertools.product((1024, 2048, 3072, 12288), (1024, 2048, 3072, 3904))):
        for name in CHECKS:
            ranks = RANKS[name][number % len(RANKS[name])]
            m = dice.randint(1, 64) * (ranks if name == SCATTER else 1)
            yield name, Case(ranks, (m, k), n, dice.choice(("f16", "bf16")), bias=dice.random() < 0.5)
    yield GATHER, Case(8, (512, 5120), 640, bias=False)
    yield GATHER, Case(4, (1024, 10240), 5120, bias=False)
    yield SCATTER, Case(8, (16384, 640), 5120, bias=False)
    yield REDUCE, Case(8, (16384, 640), 5120, bias=False)
    yield REDUCE, Case(8, (4096, 3072), 8192, bias=False)


@all_only
@pytest.mark.parametrize(
    ("name", "case"),
    [pytest.param(name, case, id=f"{name}-{case.ranks}-{case.x1}-{case.n}") for name, case in listed()],
)
def test_listed_shape(name, case):
    check(name, case)


@pytest.mark.parametrize("is_transposed", [False, True])
def test_the_vector_cores_convert_x2_and_cast_the_bias(is_transposed):
    case = Case(2, (70, 528), 336 if is_transposed else 331, "bf16", True, is_transposed, forced(4))
    explanation = check(REDUCE, case).explanation
    assert "x2: converted to NZ" in explanation
    assert "bias: cast to float" in explanation


def test_a_short_tile_can_go_first():
    explanation = check(SCATTER, Case(2, (600, 1024), 4096)).explanation
    first, second = map(int, re.search(r"^tiles: 1 x (\d+) \+ \d+ x (\d+) rows", explanation, re.MULTILINE).groups())
    assert first != second


def test_three_axes_and_rows_beyond_65535():
    check(REDUCE, Case(2, (3, 7, 40), 24))
    check(REDUCE, Case(2, (2, 70000), 3, "bf16"))
    check(REDUCE, Case(2, (2, 3), 70000))


@pytest.mark.parametrize("options", [(), forced(3)])
def test_the_gather_may_be_unwanted(options):
    case = Case(4, (50, 256), 48, options=("--attr", "is_gather_out=false", *options))
    run = testing.run((GATHER,), case)
    for y, x2, bias in zip(run.outputs["y"], run.x2, run.bias):
        testing.assert_elements_agree(y, np.concatenate(run.x1) @ x2 + bias, case)


@pytest.mark.parametrize("name", CHECKS)
@pytest.mark.parametrize(("m", "n"), [(0, 32), (4, 0)])
def test_empty_tensors(name, m, n):
    check(name, Case(2, (m, 256), n))


@pytest.mark.parametrize(("chip", "ranks"), [("910_93", 8), ("950", 4), ("Ascend910B3", 2)])
def test_other_chips(chip, ranks):
    check(GATHER, Case(ranks, (37, 256), 272, "bf16", options=forced(2, "--chip", chip)))
