"""ASCRIG_SIMD caps the target, and the targets' results differ no more than docs/portability.md says."""

import os
import platform
import subprocess
from pathlib import Path

import comparison
import numpy as np
import pytest

BUILD = Path(os.environ["ASCRIG_BUILD_DIR"])
RESULTS = BUILD / "tests/portability_results"
ON_X86 = platform.machine() == "x86_64"


def run(target, *command):
    return subprocess.run(command, env=os.environ | {"ASCRIG_SIMD": target}, capture_output=True, check=False)


def targets_under(cap):
    return run(cap, RESULTS, "--targets").stdout.decode().split()


def results_on(target):
    done = run(target, RESULTS)
    assert done.returncode == 0, done.stderr.decode()
    return comparison.read(done.stdout)


TARGETS = targets_under("")


@pytest.fixture(scope="module")
def best():
    return results_on("")


@pytest.mark.parametrize("target", TARGETS[1:])
def test_a_lesser_target_gives_the_same_bits_or_stays_within_the_bounds(best, target):
    found = comparison.differences(best, results_on(target))
    assert {family for family, _, _ in best} >= {"arithmetic", "conversion", "reduction", "maths", "registers", "cube"}
    assert comparison.beyond_bounds(found, comparison.BOUNDS) == {}
    # The cap reaches SLEEF and the GEMM kernel: both differ exactly where it takes fused multiply-adds away.
    loses_fma = "avx2" in TARGETS and target != "avx2"
    fuses_in_sleef = os.environ.get("BUILT_BY") != "Clang"  # whose build calls the plain forms on wide targets
    assert (("arithmetic", "Exp", "float") in found) == (loses_fma and fuses_in_sleef)
    assert (("cube", "Mmad of float", "float") in found) == loses_fma


def test_the_targets_are_the_processors_up_to_the_cap():
    if ON_X86:
        flags = Path("/proc/cpuinfo").read_text().split()
        needs = {"avx512": "avx512bw", "avx2": "avx2", "sse4": "aes", "portable": "sse2"}
        assert [target for target, flag in needs.items() if flag in flags] == TARGETS
    for place, cap in enumerate(TARGETS):
        assert targets_under(cap) == TARGETS[place:]


@pytest.mark.parametrize(
    ("value", "cause"), [("avx3", "is not a SIMD target"), ("neon" if ON_X86 else "avx2", "is not available")]
)
def test_a_useless_value_is_refused(value, cause):
    done = run(value, BUILD / "bin/ascrig", "op", "add", "--in", "x=f32[8]", "--in", "y=f32[8]")
    assert done.returncode == 2
    assert f'ASCRIG_SIMD: "{value}" {cause}' in done.stderr.decode()
    assert "use " + ", ".join(TARGETS) in done.stderr.decode()


def test_distances_count_the_floats_between_and_tell_nan_from_numbers():
    pairs = [(1, 1 + 2**-22), (0.0, -0.0), (np.nan, -np.nan), (np.nan, np.inf), (-(2**-149), 2**-149)]
    first, second = (np.array(values, np.float32).tobytes() for values in zip(*pairs))
    assert list(comparison.distances(first, second, "float")) == [2, 1, 0, np.inf, 3]
    assert list(comparison.distances(b"\0\1", b"\0\2", "int8_t")) == [0, np.inf]
