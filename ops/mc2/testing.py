"""Runs a fused operator under ascrig on seeded inputs, and holds each rank's result to a float32 reference."""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

# NumPy has no bfloat16, so such a tensor is stored as its bits.
STORAGE = {"f16": np.float16, "bf16": np.uint16, "f32": np.float32}
ELEMENT_TOLERANCE = {"f16": 5e-3, "bf16": 1e-2, "f32": 1e-4}
# Of float32 sums, whose order the reference does not share, far more than the last bit is uncertain.
EPSILON = {"f16": 2.0**-11, "bf16": 2.0**-8, "f32": 2.0**-20}


@dataclass(frozen=True)
class Case:
    ranks: int
    x1: tuple[int, ...]  # its shape on each rank
    n: int
    dtype: str = "f16"
    bias: bool = True
    transposed: bool = False
    options: tuple[str, ...] = ()  # of `ascrig op`
    seed: int = 42


@dataclass(frozen=True)
class Run:
    """Each tensor as float32, for each rank. x2 is [k, n] however it was stored, and an absent bias is zeros."""

    x1: list[np.ndarray]
    x2: list[np.ndarray]
    bias: list[np.ndarray]
    outputs: dict[str, list[np.ndarray]]
    explanation: str


def stored(values: np.ndarray, dtype: str) -> np.ndarray:
    if dtype == "bf16":
        return (values.view(np.uint32) >> np.uint32(16)).astype(np.uint16)
    return values.astype(STORAGE[dtype])


def widened(tensor: np.ndarray, dtype: str) -> np.ndarray:
    if dtype == "bf16":
        return (tensor.view(np.uint16).astype(np.uint32) << np.uint32(16)).view(np.float32)
    return tensor.astype(np.float32)


def run(operator: Sequence[str], case: Case, outputs: Sequence[str] = ("y",)) -> Run:
    """`operator` is what follows `ascrig op`. Any finding fails, a warning too. ASCRIG names the program."""
    random = np.random.default_rng(case.seed)
    k = case.x1[-1]
    shapes = {"x1": case.x1, "x2": (case.n, k) if case.transposed else (k, case.n), "bias": (case.n,)}
    # The bias is as large as a sum of k products, or nothing would show that it was added.
    scales = {"x1": 1.0, "x2": 1.0, "bias": k**0.5 / 3}
    command = [os.environ.get("ASCRIG", "ascrig"), "op", *operator, "--ranks", str(case.ranks), "--explain"]
    command += [*case.options, *(["--attr", "is_trans_b=true"] if case.transposed else [])]
    inputs: dict[str, list[np.ndarray]] = {name: [] for name in shapes}
    with tempfile.TemporaryDirectory() as folder:
        for name, shape in shapes.items():
            if name == "bias" and not case.bias:
                inputs[name] = [np.zeros(shape, np.float32)] * case.ranks
                continue
            for rank in range(case.ranks):
                tensor = stored((random.random(shape, np.float32) * 2 - 1) * np.float32(scales[name]), case.dtype)
                np.save(f"{folder}/{name}{rank}.npy", tensor)
                values = widened(tensor, case.dtype)
                inputs[name].append(values.T if name == "x2" and case.transposed else values)
            command += ["--in", f"{name}={folder}/{name}{{rank}}.npy:{case.dtype}"]
        for name in outputs:
            command += ["--out", f"{name}={folder}/{name}{{rank}}.npy"]
        report = Path(folder, "report.json")
        done = subprocess.run([*command, "--report", str(report)], capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"{case}: exit {done.returncode}\n{done.stderr}"
        assert not json.loads(report.read_text())["findings"], f"{case}\n{done.stderr}"
        results = {
            name: [widened(np.load(f"{folder}/{name}{rank}.npy"), case.dtype) for rank in range(case.ranks)]
            for name in outputs
        }
    return Run(inputs["x1"], inputs["x2"], inputs["bias"], results, done.stderr)


def assert_elements_agree(y: np.ndarray, reference: np.ndarray, case: Case) -> None:
    """For a result that is rounded once: under 1% of its elements may be off."""
    assert y.shape == reference.shape, f"{case}: the shape is {y.shape}, not {reference.shape}"
    tolerance = ELEMENT_TOLERANCE[case.dtype]
    wrong = np.count_nonzero(~(np.abs(y - reference) <= tolerance + tolerance * np.abs(reference)))
    assert wrong == 0 or wrong < y.size / 100, f"{case}: {wrong} of {y.size} elements are off"


def assert_norms_agree(y: np.ndarray, reference: np.ndarray, case: Case) -> None:
    """For a sum of rounded terms, which may cancel in any one element."""
    assert y.shape == reference.shape, f"{case}: the shape is {y.shape}, not {reference.shape}"
    error, size = np.linalg.norm(y - reference), np.linalg.norm(reference)
    assert error <= 4 * EPSILON[case.dtype] * size, f"{case}: the error's norm is {error}, of {size}"
