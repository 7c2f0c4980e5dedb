#!/usr/bin/python3
"""Fits the timing model's constants to the published task times, and prints its errors.

data/timing-features.tsv has, for each measured kernel, the modelled time and what `--shares` gives: the part of that
time which each constant accounts for. The time is taken as linear in the constants.
"""

import argparse
import csv
import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
# Nominal rates and round guesses. A constant that no row of a fit depends on keeps its value from here.
GUESSES = {
    "hbm_read_ns_per_kib": 0.6,
    "hbm_write_ns_per_kib": 0.6,
    "l2_ns_per_kib": 0.2,
    "uncached_row_ns": 0.01,
    "crowded_ns_per_kib": 0.2,
    "unaligned_share": 1.0,
    "hbm_latency": 500.0,
    "loaded_latency": 500.0,
    "l2_latency": 170.0,
    "copy_issue": 30.0,
    "cube_load_per_kib": 10.0,
    "row_cycles": 2.0,
    "missed_row_cycles": 2.0,
    "scalar_access": 10.0,
    "wide_division": 100.0,
}
PIPES = ("scalar", "vec", "mac", "mte1", "mte2", "mte3", "fixpipe")
PULL = 0.1
STEPS = 300
FOLDS = 5
SHUFFLES = 10

Numbers = NDArray[np.float64]
Choice = NDArray[np.bool_]
Row = dict[str, str]


@dataclass
class Chip:
    architecture: str
    rows: list[Row]
    constants: Numbers  # with which the features were taken
    shares: Numbers
    measured: Numbers
    modelled: Numbers

    def predict(self, constants: Numbers) -> Numbers:
        return np.asarray(self.modelled + self.shares @ (constants / self.constants - 1))

    def fit(self, used: Choice) -> Numbers:
        """Gauss-Newton on the logarithms of the constants, weighted so that it minimises the mean relative error."""
        guesses = np.log(list(GUESSES.values()))
        logarithms = guesses.copy()
        for _ in range(STEPS):
            errors = (self.predict(np.exp(logarithms)) / self.measured - 1)[used]
            slopes = (self.shares * np.exp(logarithms) / self.constants / self.measured[:, None])[used]
            weights = (errors**2 + 0.03**2) ** -0.5
            curvature = slopes.T @ (weights[:, None] * slopes) + PULL * np.eye(len(guesses))
            change = np.linalg.solve(curvature, slopes.T @ (weights * errors) + PULL * (logarithms - guesses))
            logarithms -= 0.3 * np.clip(change, -1, 1)
        return np.asarray(np.exp(logarithms))

    def held_out(self, groups: NDArray[np.generic]) -> Numbers:
        """Each row's time by a fit without its group."""
        times = np.zeros_like(self.measured)
        for group in np.unique(groups):
            times[groups == group] = self.predict(self.fit(groups != group))[groups == group]
        return times


def read_table(name: str) -> list[Row]:
    lines = (ROOT / "data" / name).read_text(encoding="utf-8-sig").splitlines()
    return list(csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t"))


def read_chips() -> list[Chip]:
    published = {row["id"]: row for row in read_table("device-measurements.tsv")}
    features = read_table("timing-features.tsv")
    chips = []
    for start in (row for row in features if row["id"] == "constants"):
        rows = [
            {**published[row["id"]], **row, "example": published[row["id"]]["folder"].split("/")[-1]}
            for row in features
            if row["architecture"] == start["architecture"] and row is not start
        ]
        constants, *shares = ([float(row[name]) for name in GUESSES] for row in (start, *rows))
        times = (np.array([float(row[name]) for row in rows]) for name in ("task_us", "modelled_task_us"))
        chips.append(Chip(start["architecture"], rows, np.array(constants), np.array(shares), *times))
    return chips


def print_task_errors(chips: list[Chip]) -> None:
    generator = np.random.default_rng(0)
    columns: dict[str, list[Numbers]] = {"modelled": [], "refitted": [], "5-fold": [], "held out": [], "roofline": []}
    for chip in chips:
        count = len(chip.rows)
        folded = [chip.held_out(generator.permutation(count) % FOLDS) for _ in range(SHUFFLES)]
        times = (
            [chip.modelled],
            [chip.predict(chip.fit(np.full(count, True)))],
            folded,
            [chip.held_out(np.array([row["example"] for row in chip.rows]))],
            [np.array([float(row["roofline_us"]) for row in chip.rows])],
        )
        for errors, tries in zip(columns.values(), times):
            errors.append(np.abs(np.array(tries) / chip.measured - 1).mean(axis=0))
    rows = [row for chip in chips for row in chip.rows]
    groups = {
        value: np.array([row[key] == value for row in rows])
        for key in ("example", "architecture")
        for value in sorted({row[key] for row in rows})
    }
    print(f"{'MAPE of the task time':<26}{'rows':>5}" + "".join(f"{name:>10}" for name in columns))
    for name, chosen in {**groups, "all": np.full(len(rows), True)}.items():
        figures = "".join(f"{np.concatenate(errors)[chosen].mean():>10.1%}" for errors in columns.values())
        print(f"{name:<26}{chosen.sum():>5}{figures}")


def print_pipe_errors(chips: list[Chip]) -> None:
    print(f"\n{'MAPE of a pipe (rows)':<26}" + "".join(f"{pipe:>11}" for pipe in PIPES))
    for chip in chips:
        cells = []
        for pipe in PIPES:
            # Below a microsecond, the published figures have too few digits.
            rows = [row for row in chip.rows if float(row[f"{pipe}_us"] or 0) >= 1]
            errors = [abs(float(row[f"modelled_{pipe}_us"]) / float(row[f"{pipe}_us"]) - 1) for row in rows]
            cells.append(f"{np.mean(errors):.0%} ({len(rows)})" if rows else "")
        print(f"{chip.architecture:<26}" + "".join(f"{cell:>11}" for cell in cells))


def print_ordering(chips: list[Chip]) -> None:
    verdicts = []
    for chip in chips:
        for first, second in itertools.combinations(range(len(chip.rows)), 2):
            ratio = chip.measured[first] / chip.measured[second]
            if chip.rows[first]["example"] == chip.rows[second]["example"] and max(ratio, 1 / ratio) > 1.1:
                verdicts.append((ratio - 1) * (chip.modelled[first] - chip.modelled[second]) > 0)
    print(f"\nPairs of one example on one chip that differ by over 10%: {sum(verdicts)} of {len(verdicts)} in order")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", type=Path, metavar="FOLDER", help="write the constants there: src/chip")
    folder = parser.parse_args().write
    chips = read_chips()
    print_task_errors(chips)
    print_pipe_errors(chips)
    print_ordering(chips)
    for chip in chips if folder else []:
        fitted = chip.fit(np.full(len(chip.rows), True))
        lines = [f"    .{name} = {float(f'{value:.3g}'):g},\n" for name, value in zip(GUESSES, fitted)]
        text = "// Written by scripts/fit_timing.py.\n{\n" + "".join(lines) + "}\n"
        (folder / f"fitted_{chip.architecture}.def").write_text(text)


if __name__ == "__main__":
    main()
