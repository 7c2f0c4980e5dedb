"""The fit of the timing model, from its committed table."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def constants_in(folder, architecture):
    text = (folder / f"fitted_{architecture}.def").read_text()
    return {name: float(value) for name, value in re.findall(r"\.(\w+) = ([\d.e+-]+)", text)}


def test_the_table_was_taken_with_the_constants_that_are_built():
    lines = [line for line in (ROOT / "data/timing-features.tsv").read_text().splitlines() if line[0] != "#"]
    rows = [row for row in csv.DictReader(lines, delimiter="\t") if row["id"] == "constants"]
    assert len(rows) == 2
    for row in rows:
        built = constants_in(ROOT / "src/chip", row["architecture"])
        assert built == {name: float(row[name]) for name in built}


def test_a_refit_meets_the_goals_and_moves_no_rate_far(tmp_path):
    text = subprocess.check_output([sys.executable, ROOT / "scripts/fit_timing.py", "--write", tmp_path], text=True)
    rows, modelled, _, folded, _, roofline = map(float, re.search(r"^all(.*)", text, re.M)[1].replace("%", "").split())
    assert rows == 66
    assert modelled <= 10
    assert folded <= 15
    assert roofline > 30
    in_order, pairs = map(int, re.search(r"(\d+) of (\d+) in order", text).groups())
    assert in_order >= 0.9 * pairs
    for architecture in (2201, 3510):
        built, refitted = (constants_in(folder, architecture) for folder in (ROOT / "src/chip", tmp_path))
        assert list(refitted) == list(built)
        for name in ("hbm_read_ns_per_kib", "hbm_write_ns_per_kib", "l2_ns_per_kib", "cube_load_per_kib"):
            assert refitted[name] == pytest.approx(built[name], rel=0.05)
