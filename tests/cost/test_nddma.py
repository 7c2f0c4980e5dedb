"""`ascrig cost nddma` against the vendor's own values and published measurements."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ASCRIG = Path(os.environ["ASCRIG_BUILD_DIR"]) / "bin/ascrig"
GOLDEN = list(csv.DictReader((ROOT / "tests/cost/nddma-golden.tsv").read_text().splitlines()[1:], delimiter="\t"))
HERTZ = 1.65e9


def run(dtype, dims, source, destination, cores, *more):
    words = [f"--dtype={dtype}", f"--dims={dims}", f"--src-strides={source}", f"--dst-strides={destination}"]
    return subprocess.run([ASCRIG, "cost", "nddma", *words, f"--cores={cores}", *more], capture_output=True, text=True)


def price(*words):
    done = run(*words, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("row", GOLDEN, ids=range(len(GOLDEN)))
def test_the_vendors_values_hold(row):
    ids = ["--axis-ids=0,0"] if "axis ids 0,0" in row["origin"] else []
    descriptor = [row[column] for column in ("dtype", "dims", "input_strides", "output_strides", "block_dim")]
    answer = price(*descriptor, f"--model={row['model']}", *ids)
    if row["expected"][0].isdigit():
        assert answer["fallback"] is None
        assert answer["cycles"] == pytest.approx(float(row["expected"]), abs=float(row["abs_tolerance"]), rel=0)
    else:
        assert answer["fallback"] == row["expected"]


def test_the_default_model_meets_its_goals_and_is_the_scripts_fit():
    printed = subprocess.check_output([sys.executable, ROOT / "scripts/fit_nddma.py", "--ascrig", ASCRIG], text=True)
    built, refitted, held_out = map(float, re.search(r"all +98 +(\S+)% +(\S+)% +(\S+)%", printed).groups())
    assert built <= 12
    assert held_out <= 25
    assert built == pytest.approx(refitted, abs=0.15)
    assert all(line in (ROOT / "src/chip/nddma.h").read_text() for line in printed.splitlines()[-4:])


@pytest.mark.parametrize(
    ("descriptor", "cores", "bytes_per_second"),
    [
        (("4096", "1", "1"), 1, 35e9),  # one core's cold loads of 8 KiB, in the vendor's add_high_performance
        (("16384", "1", "1"), 1, 93.6 * 2**30),  # 32 KiB, on the curve of Ascend/mskpp
        (("64,1024", "12288,1", "1024,1"), 64, 1.6e12 / 64),  # all cores, in the vendor's data_copy
        (("16,1024", "0,1", "1024,1"), 1, 93.6 * 2**30),  # a broadcast fills UB no faster than a load
    ],
)
def test_plain_copies_agree_with_published_rates(descriptor, cores, bytes_per_second):
    answer = price("float16", *descriptor, cores)
    assert 2 * answer["work"]["elements"] / answer["cycles"] * HERTZ == pytest.approx(bytes_per_second, rel=0.1)
    assert "it does not transpose" in answer["outside_measurements"][0]


def test_merging_prices_the_effective_view_with_its_tails():
    whole = run("f32", "4,64", "128,2", "64,1", 8, "--model=base", "--merge", "--verbose")
    assert "repeats=[256], gm_strides=[2], ub_strides=[1], axes=[1]" in whole.stderr
    assert "selected: node=nddma, model=NDDMA_1D_MULTICORE_V2, raw_rank=2, effective_rank=1" in whole.stderr
    for more, same in [
        (["--actual-dims=3,64"], ("192", "2", "1")),
        (["--actual-dims=4,50", "--tile-inner=0,1"], ("4,50", "128,2", "64,1")),
    ]:
        merged = price("f32", "4,64", "128,2", "64,1", 8, "--model=base", "--merge", *more)
        assert merged["cycles"] == price("f32", *same, 8, "--model=base")["cycles"]


@pytest.mark.parametrize("model", ["base", "later", "legacy"])
def test_names_give_a_formula(model):
    answer = price("f16", "S,8,D", "8*D,D,1", "8*D,D,1", "k", f"--model={model}", "--merge")
    assert (answer["cycles"], answer["effective_rank"]) == (None, 1)
    assert answer["formula"].count("k <= 2 ?") == (model != "legacy")
    formula = re.sub(r"^\((k <= 2) \? (.*) : (.*)\)$", r"(\2) if \1 else (\3)", answer["formula"])
    for cores in (2, 40):
        value = eval(formula, {"S": 5, "D": 96, "k": cores, "fmin": min, "fmax": max, "fabs": abs})
        assert value == pytest.approx(price("f16", 5 * 8 * 96, 1, 1, cores, f"--model={model}")["cycles"])


def test_a_fallback_is_logged_and_priced():
    six_axes = ("f32", "2,3,4,5,6,7", "24,0,6,0,1,0", "2520,840,210,42,7,1", 56)
    assert "fallback: node=nddma, raw_rank=6, effective_rank=6, dtype=f32" in run(*six_axes).stderr
    assert price(*six_axes, "--model=base")["cycles"] == price(*six_axes, "--model=legacy")["cycles"]
    assert price(*six_axes)["cycles"] == 2 * price("f32", "3,4,5,6,7", "0,6,0,1,0", "840,210,42,7,1", 56)["cycles"]
    assert price("f32", "-", "-", "-", 1, "--merge")["fallback"] == "no_descriptor"


@pytest.mark.parametrize(
    ("dims", "more", "cause"),
    [
        ("4,,2", [], "no whole number"),
        ("1e9", [], "no whole number"),
        ('a"b', [], "no whole number"),
        ("S", [], "needs a number for S"),
        (",".join(["2"] * 17), [], "more than 16 axes"),
        ("4", ["--model=best"], "none of mechanism"),
        ("4", ["--actual-dims=3"], "requires --merge"),
    ],
)
def test_bad_input_is_named(dims, more, cause):
    done = run("f32", dims, "1", "1", 1, *more)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
