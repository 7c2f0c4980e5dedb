"""Faults found in published broadcast kernels. Traps 2, 13 and 14, of the tiling alone, are in tiling_test.cpp."""

import json
from pathlib import Path

import numpy as np
import pytest
from reference import Workbench, ascrig, random_tensor

ON_950 = ("--chip", "950")
both_chips = pytest.mark.parametrize("chip", [("--chip", "910b"), ON_950], ids=["910b", "950"])


@pytest.fixture
def bench(tmp_path):
    return Workbench(tmp_path)


def test_01_sixty_five_tiles_on_sixty_four_cores(bench):
    count = 65 * 10496 - 3
    explanation = bench.check((count,), (count,), *ON_950)
    assert (explanation["tiles"], explanation["blocks"]) == ("65", 33)


@pytest.mark.parametrize("count", [687_440, 2**20, 1_322_001])
def test_01_lengths_at_which_the_sample_overruns(bench, count):
    bench.check((count,), (count,), *ON_950)


def test_01_a_kernel_with_the_fault_is_stopped_at_its_line(tmp_path):
    source = Path(__file__).with_name("overrun.asc")
    line = 1 + next(number for number, text in enumerate(source.read_text().splitlines()) if "stray read" in text)
    report, output = tmp_path / "report.json", tmp_path / "z.npy"
    launch = ["launch", source, *ON_950, "--in", "x=f32[16640]", "--out", f"z={output}:f32[16640]", "--report", report]

    result = ascrig(*launch, "--blocks", 64)
    assert result.returncode == 3
    assert f"overrun.asc:{line}" in result.stderr
    finding = json.loads(report.read_text())["findings"][0]
    assert (finding["rule"], finding["locations"][0]["line"]) == ("out-of-bounds", line)
    assert not output.exists()

    assert ascrig(*launch, "--blocks", 33).returncode == 0


@both_chips
def test_03_the_ub_path_needs_no_automatic_synchronisation(bench, chip):
    explanation = bench.check((200, 7, 4096), (200, 1, 4096), *chip, "--cce-auto-sync=off", dtype="f16")
    assert explanation["path"] == "ub"
    assert int(explanation["tiles"]) > 3 * explanation["blocks"]


@both_chips
def test_04_a_tail_of_one_row_is_not_broadcast_to_its_own_shape(bench, chip):
    explanation = bench.check((13, 4096), (1, 4096), *chip, dtype="f16")
    assert explanation["path"] == "ub"
    assert not explanation["tile"].startswith("[1,")
    assert explanation["split"].endswith("the last of size 1")


@both_chips
@pytest.mark.parametrize("shape", [(8, 0), (0, 8), (0, 100_000)])
def test_05_empty_tensors_launch_nothing(bench, chip, shape):
    assert bench.check(shape, shape[1:], *chip)["blocks"] == 0


def test_06_mixed_types_are_refused(bench):
    assert "x is f16 and y is f32" in bench.refusal("f16[64]", "f32[64]")


@pytest.mark.parametrize("path", ["nddma", "ub"])
def test_07_buffers_are_reused_across_full_tiles_and_tails(bench, path):
    explanation = bench.check((100, 25, 768), (100, 1, 768), *ON_950, "--path", path)
    assert explanation["split"].startswith("axis 1 into")
    assert int(explanation["tiles"]) > 3 * explanation["blocks"]


def test_07_plain_copies_are_reused_by_slot(bench):
    assert bench.check((24, 100_000), (1, 100_000), *ON_950)["path"] == "datacopypad"


@both_chips
@pytest.mark.parametrize("small", [(1, 768), (1, 1)])
def test_08_either_input_may_be_the_broadcast_one(bench, chip, small):
    bench.check(small, (256, 768), *chip)
    bench.check((256, 768), small, *chip)


def test_09_a_tensor_in_another_order_is_permuted(bench):
    rng = np.random.default_rng(9)
    x = np.asfortranarray(random_tensor(rng, (2, 4, 8), "f32"))
    bench.check_tensors("sub", x, random_tensor(rng, (2, 4, 8), "f32"), "f32", *ON_950)


def test_10_nddma_keeps_every_axis_above_rank_five(bench):
    explanation = bench.check((2, 3, 4, 5, 6, 7), (2, 1, 4, 1, 6, 1), *ON_950, "--path", "nddma")
    assert explanation["load y"] == "NDDMA in an outer loop, since the tile has rank 6"


def test_11_equal_counts_are_not_equal_shapes(bench):
    assert "[2,3] and [3,2] do not broadcast" in bench.refusal("f32[2,3]", "f32[3,2]")


def test_12_the_910b_broadcasts_rows_that_are_not_whole_blocks(bench):
    explanation = bench.check((10, 100), (1, 100), "--chip", "910b")
    assert explanation["load y"] == "DataCopyPad, then Broadcast in UB"
    assert explanation["padding"].startswith("lines of 100 elements")
