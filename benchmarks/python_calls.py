"""Measures what the Python package adds to a launch. docs/performance.md describes each figure."""

import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
CALLS = 2000
LARGE_BYTES = 64 << 20


def times(action: Callable[[], object], count: int) -> list[float]:
    found = []
    for _ in range(count + 1):
        start = time.perf_counter()
        action()
        found.append(time.perf_counter() - start)
    return found[1:]  # the first may compile


def small_calls(package: Any) -> dict[str, float]:
    """The median seconds of a checked call of one block, on three small tensors."""
    import torch

    idle = package.Kernel(HERE / "idle.asc")[1]
    add = package.Operator("add")
    seconds = {}
    for name, x in (("NumPy", np.ones((8, 32), np.float32)), ("PyTorch", torch.ones(8, 32, dtype=torch.bfloat16))):
        y = x + 1
        for what, call in (
            ("kernel", lambda x=x, y=y: idle(x, y, package.Out.like(x), 256)),
            ("built-in add", lambda x=x, y=y: add(x, y)),
        ):
            seconds[f"{what}, {name}"] = statistics.median(times(call, CALLS))
    return seconds


def large_calls(package: Any, size: int) -> dict[str, tuple[float, float]]:
    """The best seconds of a call with one large tensor, and of NumPy's copies of that there and back."""
    idle = package.Kernel(HERE / "idle.asc")[1]
    small, x, there = np.ones(8, np.uint8), np.ones(size, np.uint8), np.ones(size, np.uint8)

    def round_trip() -> None:
        np.copyto(there, x)
        np.copyto(x, there)

    def trip_to_a_new_array() -> None:
        np.copyto(there, x)
        there.copy()

    pairs = {
        "argument": (lambda: idle(x, small, small, 0), round_trip),
        "new output": (lambda: idle(small, small, package.Out.like(x), 0), trip_to_a_new_array),
    }
    return {name: (min(times(call, 10)), min(times(peer, 10))) for name, (call, peer) in pairs.items()}
