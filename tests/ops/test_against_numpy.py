"""The operators on 2,000 seeded pairs of shapes, over every path, type and chip."""

import itertools
from collections import Counter

import numpy as np
import pytest
from reference import OPERATORS, SPECIAL, STORAGE, Workbench, from_float32

PAIRS_PER_CHIP = 1000
PATHS = {"910b": ["onedim", "datacopypad", "ub"], "950": ["onedim", "datacopypad", "ub", "nddma"]}
CORES = {"910b": 48, "950": 64}


def draw_output(rng, rank):
    """Mostly a few tiles at most; now and then enough for several on every core."""
    room = rng.choice([300, 30_000, 200_000, 2_000_000], p=[0.3, 0.52, 0.16, 0.02])
    sizes = [int(rng.choice([1, 2, 2, 3, 3, 4, 5] if rank > 4 else [1, 2, 3, 7, 8, 16, 33])) for _ in range(rank)]
    for _ in range(min(rank, 2)):
        sizes[rng.integers(rank)] *= max(1, int((room / np.prod(sizes)) ** rng.uniform(0.6, 1)))
    if rank and rng.random() < 0.03:
        sizes[rng.integers(rank)] = 0
    return sizes


def draw_shapes(rng, path):
    """A pair that `path` can serve. Each axis is broadcast by x, by y or by neither."""
    rank = int(rng.choice(9, p=[0.02, 0.08, 0.22, 0.18, 0.1, 0.08, 0.1, 0.1, 0.12]))
    sizes = draw_output(rng, rank)
    steps = rng.integers(rank > 5, 3, rank)  # at high ranks neighbours differ, so that they do not merge
    owners = (rng.integers(3) + np.cumsum(steps * (path != "onedim"))) % 3
    if path == "datacopypad" and rank:
        owners[-1] = 0
        sizes[-1] = max(sizes[-1], 2)
    shapes = []
    for owner in (1, 2):
        shape = [1 if who == owner else size for size, who in zip(sizes, owners)]
        while shape[:1] == [1] and rng.random() < 0.7:
            shape.pop(0)
        shapes.append(tuple(shape))
    return shapes


def traits(explanation, chip, shapes):
    yield from ["rank 0"] * (() in shapes)
    if explanation["path"] == "none":
        yield "empty"
        return
    loads = explanation["load x"], explanation["load y"]
    yield from loads
    yield from ["outer loop"] * any("outer loop" in load for load in loads)
    yield from ["both broadcast"] * ("DataCopyPad" not in loads)
    yield from ["padded"] * ("padding" in explanation)
    yield from ["many cores"] * (explanation["blocks"] > CORES[chip] // 2)
    yield from ["slots reused"] * (int(explanation["tiles"]) > 2 * explanation["blocks"])
    rows = explanation["tile"][1:].replace("]", ",").split(",")[0]
    yield from ["tail"] * (not explanation["split"].endswith(f" {rows}"))


@pytest.mark.parametrize("chip", PATHS)
def test_operators_equal_numpy(chip, tmp_path):
    bench, seen = Workbench(tmp_path), Counter()
    kinds = [kind for kind in itertools.product(OPERATORS, STORAGE) if kind != ("div", "i32")]
    for case in range(PAIRS_PER_CHIP):
        seed = (CORES[chip], case)
        rng = np.random.default_rng(seed)
        name, dtype = kinds[case % len(kinds)]
        path = str(rng.choice(["auto", "auto", *PATHS[chip]]))
        shapes = draw_shapes(rng, path)
        options = ["--chip", chip, "--path", path, f"--cce-auto-sync={'on' if case % 4 == 0 else 'off'}"]
        explanation = bench.check(*shapes, *options, name=name, dtype=dtype, seed=seed)
        assert path == "auto" or explanation["path"] in (path, "none")
        seen.update([(explanation["path"], dtype), *traits(explanation, chip, shapes)])

    wanted = [*itertools.product(PATHS[chip], STORAGE), "empty", "rank 0", "both broadcast", "padded", "tail"]
    wanted += ["many cores", "slots reused", "Duplicate, once on each core", "DataCopyPad, then Broadcast in UB"]
    wanted += ["NDDMA, one call for each tile", "outer loop"] * (chip == "950")
    assert {trait: seen[trait] for trait in wanted if seen[trait] < 10} == {}


@pytest.mark.parametrize("chip", PATHS)
@pytest.mark.parametrize("dtype", ["f32", "f16", "bf16"])
def test_every_pair_of_special_values(chip, dtype, tmp_path):
    with np.errstate(all="ignore"):
        values = from_float32(np.concatenate([SPECIAL, -SPECIAL, np.float32([1, -3])]), dtype)
    for name in OPERATORS:
        Workbench(tmp_path).check_tensors(name, values[:, None], values, dtype, "--chip", chip)
