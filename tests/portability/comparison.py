"""Compares what two runs of portability_results printed: comparison.py FIRST SECOND lists the differences."""

import io
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

# The unsigned type that holds a float's bits, and the bits of its infinity.
FLOATS = {"half": (np.uint16, 0x7C00), "bfloat16_t": (np.uint16, 0x7F80), "float": (np.uint32, 0x7F800000)}

# The largest differences in ULP that docs/portability.md allows, for float. All else must have the same bits.
FUNCTIONS = "Acos Asin Atan Atanh Cos Erf Exp Log Log10 Log2 Power Sin Tan Tanh"
ACTIVATIONS = "FasterGelu GeGLU Gelu Sigmoid Silu SwiGLU Swish"
BOUNDS = {
    **{(family, name): 1 for family in ("arithmetic", "registers") for name in ("Exp", "ExpSub", "Ln")},
    **{("maths", name): 1 for name in FUNCTIONS.split()},
    **{("maths", name): 4 for name in ACTIVATIONS.split()},
    ("cube", "Mmad of float"): 4,
}
# These are the C library's, whose code depends on the architecture.
BOUNDS_BETWEEN_HOSTS = BOUNDS | {("maths", name): 2 for name in ("Asinh", "Cosh", "Erfc", "Sinh")}


def read(output):
    """The bytes of each family, name and type."""
    stream, parts = io.BytesIO(output), defaultdict(list)
    while line := stream.readline():
        *key, size = line.decode().split("\t")
        parts[tuple(key)].append(stream.read(int(size)))
    return {key: b"".join(chunks) for key, chunks in parts.items()}


def distances(first, second, type_name):
    """In ULP. Any two NaN are alike; a NaN and a number, or unequal integers, are infinitely far apart."""
    if type_name not in FLOATS:
        return np.where(np.frombuffer(first, np.uint8) == np.frombuffer(second, np.uint8), 0, np.inf)
    word, infinity = FLOATS[type_name]
    sign = 1 << (np.iinfo(word).bits - 1)

    def ranks(data):
        bits = np.frombuffer(data, word).astype(np.int64)
        magnitudes = bits & (sign - 1)
        return np.where(magnitudes > infinity, np.nan, np.where(bits < sign, magnitudes, -1 - magnitudes))

    ours, theirs = ranks(first), ranks(second)
    return np.where(np.isnan(ours) != np.isnan(theirs), np.inf, np.nan_to_num(np.abs(ours - theirs)))


def differences(first, second):
    """The largest distance and the share of elements that differ, for each result that has any."""
    assert first and first.keys() == second.keys(), "a run ended early"
    unlike = {key: distances(first[key], second[key], key[2]) for key in first if first[key] != second[key]}
    return {key: (apart.max(), np.mean(apart != 0)) for key, apart in unlike.items() if apart.any()}


def beyond_bounds(found, bounds):
    def allowed(family, name, type_name):
        most = bounds.get((family, name), 0)
        return most if type_name == "float" else min(most, 1)

    return {key: largest for key, (largest, _) in found.items() if largest > allowed(*key)}


if __name__ == "__main__":
    results = [read(Path(path).read_bytes()) for path in sys.argv[1:3]]
    found = differences(*results)
    too_far = beyond_bounds(found, BOUNDS_BETWEEN_HOSTS)
    for key, (largest, share) in found.items():
        print(f"{' '.join(key):40} {largest:4g} ULP, in {share:.3%}{'  TOO FAR' if key in too_far else ''}")
    print(f"{len(results[0]) - len(found)} of {len(results[0])} results have the same bits, but for those of a NaN")
    sys.exit(1 if too_far else 0)
