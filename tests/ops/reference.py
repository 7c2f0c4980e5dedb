"""Runs `ascrig op` on NumPy arrays, and says what NumPy makes of the same."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
ASCRIG = Path(os.environ["ASCRIG_BUILD_DIR"]) / "bin/ascrig"
OPERATORS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "maximum": np.maximum,
    "minimum": np.minimum,
}
# NumPy has no bfloat16, so such a tensor is kept as its bits.
STORAGE = {"f32": np.float32, "f16": np.float16, "bf16": np.uint16, "i32": np.int32}
SPECIAL = np.array([0.0, -0.0, np.inf, -np.inf, np.nan, 65504, 6e-8, 1e-40, 3.4e38], np.float32)


def ascrig(*arguments, **options):
    return subprocess.run([ASCRIG, *map(str, arguments)], capture_output=True, text=True, check=False, **options)


def from_float32(values, dtype):
    if dtype != "bf16":
        return values.astype(STORAGE[dtype])
    bits = np.where(np.isnan(values), np.float32("nan"), values).view(np.uint32).ravel()
    to_nearest_even = bits + 0x7FFF + ((bits >> 16) & 1)
    return (to_nearest_even >> 16).astype(np.uint16).reshape(values.shape)


def to_values(tensor, dtype):
    return np.asarray(tensor.astype(np.uint32) << np.uint32(16)).view(np.float32) if dtype == "bf16" else tensor


def random_tensor(rng, shape, dtype):
    """Integers of the whole range, or floats of which one in 16 is a zero, huge, tiny or no number."""
    count = int(np.prod(shape))
    if dtype == "i32":
        return rng.integers(-(2**31), 2**31, count, np.int32).reshape(shape)
    values = rng.standard_normal(count, np.float32) * 100
    odd = rng.integers(0, max(count, 1), rng.binomial(count, 1 / 16))
    values[odd] = rng.choice(SPECIAL, odd.size)
    with np.errstate(all="ignore"):
        return from_float32(values, dtype).reshape(shape)


def assert_equals_numpy(z, name, x, y, dtype, context=""):
    """Bit for bit, but for what NumPy's own builds disagree on: a NaN's bits, and which zero is the greater."""
    x, y = to_values(x, dtype), to_values(y, dtype)
    with np.errstate(all="ignore"):
        expected = np.asarray(OPERATORS[name](x, y))
        expected = from_float32(expected, dtype) if dtype == "bf16" else expected
    assert (z.shape, z.itemsize) == (expected.shape, expected.itemsize), context
    bits = f"u{z.itemsize}"
    same = z.view(bits) == expected.view(bits)
    if dtype != "i32" and not same.all():
        values = to_values(z.view(STORAGE[dtype]), dtype)
        same |= np.isnan(values) & np.isnan(to_values(expected, dtype))
        if name in ("maximum", "minimum"):
            same |= (x == 0) & (y == 0) & (values == 0)
    assert same.all(), f"{context}: differs first at {np.argwhere(~same)[0]}"


@dataclass
class Workbench:
    folder: Path

    def command(self, name, x, y, dtype):
        suffix = ":bf16" if dtype == "bf16" else ""
        np.save(self.folder / "x.npy", x)
        np.save(self.folder / "y.npy", y)
        inputs = [word for tensor in "xy" for word in ("--in", f"{tensor}={self.folder}/{tensor}.npy{suffix}")]
        return ["op", name, *inputs, "--out", f"z={self.folder}/z.npy"]

    def check_tensors(self, name, x, y, dtype, *options):
        """Runs the operator, compares it with NumPy, and returns its explanation as a dictionary."""
        report = self.folder / "report.json"
        result = ascrig(*self.command(name, x, y, dtype), "--explain", "--report", report, *options)
        context = f"{name} {dtype} {x.shape} {y.shape} {options}\n{result.stderr}"
        assert result.returncode == 0, context
        outcome = json.loads(report.read_text())
        assert outcome["findings"] == [], context
        assert_equals_numpy(np.load(self.folder / "z.npy"), name, x, y, dtype, context)
        explanation = dict(line.split(": ", 1) for line in result.stderr.splitlines())
        return {**explanation, "blocks": sum(launch["blocks"] for launch in outcome["launches"])}

    def check(self, x_shape, y_shape, *options, name="sub", dtype="f32", seed=0):
        rng = np.random.default_rng(seed)
        x, y = (random_tensor(rng, shape, dtype) for shape in (x_shape, y_shape))
        return self.check_tensors(name, x, y, dtype, *options)

    def refusal(self, x, y, *options, name="add"):
        """The message with which the operator refuses two tensor specifications."""
        output = self.folder / "refused.npy"
        result = ascrig("op", name, "--in", f"x={x}", "--in", f"y={y}", "--out", f"z={output}", *options)
        assert result.returncode == 2, result.stderr
        assert not output.exists()
        return result.stderr
