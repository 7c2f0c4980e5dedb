#!/usr/bin/python3
"""Fits the default NDDMA model to measurements, and prints its errors and the values for src/chip/nddma.h."""

import argparse
import csv
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
RATES = {
    name: float(value)
    for name, value in re.findall(r"double (\w+) = ([\d.]+);", (ROOT / "src/chip/nddma.h").read_text())
}
# The search starts from round guesses, so that a held-out group has no way into its own fit.
GUESSES = {"latency": 400.0, "gathered_line": 4.0, "far_element": 0.25, "near_element": 1.0}
STEPS = 200

Numbers = NDArray[np.float64]


@dataclass
class Measurements:
    groups: NDArray[np.str_]
    cycles: Numbers
    cores: Numbers
    elements: Numbers
    lines: Numbers
    distance: Numbers  # between the sources of neighbours, in lines
    element_bytes: Numbers
    modelled: Numbers  # by ascrig as it was built

    def predict(self, fitted: Numbers) -> Numbers:
        """The model for calls that transpose, which is all that the measurements hold."""
        latency, gathered_line, far_element, near_element = fitted
        shared_line = RATES["line_bytes"] * self.cores / RATES["chip_bytes_per_cycle"]
        element = np.where(self.distance < 1, near_element * self.distance**2, far_element)
        placing = self.elements * np.maximum(element, self.element_bytes / RATES["core_bytes_per_cycle"])
        fetching = self.lines * np.maximum(shared_line, gathered_line)
        return np.asarray(RATES["start"] + np.sqrt(latency**2 + fetching**2 + placing**2))

    def errors(self, fitted: Numbers) -> Numbers:
        return self.predict(fitted) / self.cycles - 1

    def fit(self, used: NDArray[np.bool_]) -> Numbers:
        """Gauss-Newton on the logarithms of the values, weighted so that it minimises the mean relative error."""
        logarithms = np.log(list(GUESSES.values()))
        for _ in range(STEPS):
            errors = self.errors(np.exp(logarithms))[used]
            moved = [self.errors(np.exp(logarithms + step))[used] for step in 1e-6 * np.eye(len(logarithms))]
            slopes = (np.transpose(moved) - errors[:, None]) / 1e-6
            weights = (errors**2 + 0.02**2) ** -0.25
            change = np.linalg.lstsq(slopes * weights[:, None], errors * weights, rcond=1e-6)[0]
            logarithms -= 0.3 * np.clip(change, -1, 1)
        return np.asarray(np.exp(logarithms))


def read(table: Path, ascrig: Path) -> Measurements:
    lines = [line for line in table.read_text(encoding="utf-8-sig").splitlines() if not line.startswith("#")]
    rows = list(csv.DictReader(lines, delimiter="\t"))
    options = {
        "dtype": "dtype",
        "dims": "dims",
        "src-strides": "input_strides",
        "dst-strides": "output_strides",
        "cores": "block_dim",
    }
    facts = []
    for row in rows:
        words = [f"--{option}={row[column]}" for option, column in options.items()]
        answer = json.loads(subprocess.check_output([ascrig, "cost", "nddma", "--json", *words]))
        work = answer["work"]
        element_bytes = np.dtype(row["dtype"]).itemsize
        distance = work["source_step"] / RATES["line_bytes"]
        facts.append(
            (
                row["measured_cycles"],
                row["block_dim"],
                work["elements"],
                work["lines"],
                distance,
                element_bytes,
                answer["cycles"],
            )
        )
    return Measurements(np.array([row["group"] for row in rows]), *np.array(facts, dtype=np.float64).T)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ascrig", type=Path, default=ROOT / "build/bin/ascrig")
    data = read(ROOT / "data/nddma-measured.tsv", parser.parse_args().ascrig)
    fitted = data.fit(np.full(len(data.cycles), True))
    built = np.abs(data.modelled / data.cycles - 1)
    held_out = np.zeros_like(built)
    groups = {group: data.groups == group for group in sorted(set(data.groups))}
    for rows in groups.values():
        held_out[rows] = np.abs(data.errors(data.fit(~rows)))[rows]
    print(f"{'MAPE':<16}{'rows':>6}{'as built':>10}{'refitted':>10}{'held out':>10}")
    for name, rows in {**groups, "all": np.full(len(built), True)}.items():
        figures = "".join(f"{errors[rows].mean():>10.1%}" for errors in (built, np.abs(data.errors(fitted)), held_out))
        print(f"{name:<16}{rows.sum():>6}{figures}")
    for name, value in zip(GUESSES, fitted):
        print(f"double {name} = {value:.3g};")


if __name__ == "__main__":
    main()
