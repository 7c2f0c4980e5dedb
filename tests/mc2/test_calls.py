"""The built-in fused operators as their callers see them: the aclnn pairs, the examples and the command line."""

import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
OPS = HERE.parents[1] / "ops"
BUILT_IN_HEADERS = Path(os.environ["ASCRIG_BUILD_DIR"]).resolve() / "include/ascendc/aclnnop"
NULL, INVALID, TILING = 161001, 161002, 561002


def ascrig(*arguments, code=0, **options):
    command = [os.environ["ASCRIG"], *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def statuses(ranks):
    """Of AllGatherMatmul, MatmulReduceScatter and MatmulAllReduce."""
    lines = ascrig("run", HERE / "aclnn_calls.asc", "-O0", f"-I{OPS}", "--", ranks).stdout.splitlines()
    return {name: tuple(map(int, codes)) for name, *codes in map(str.split, lines)}


def test_the_first_phase_gives_the_vendors_codes():
    invalid = ["int8", "mixed_types", "other_k", "transposed_x1", "strided_x2", "short_bias", "other_output"]
    assert statuses(2) == {
        "plain": (0, 0, 0),
        **dict.fromkeys(["null_x1", "null_x2", "null_output"], (NULL,) * 3),
        **dict.fromkeys([*invalid, "stream_mode"], (INVALID,) * 3),
        **dict.fromkeys(["k_255", "k_65535"], (INVALID, INVALID, 0)),
        **dict.fromkeys(["comm_turn", "no_such_group"], (TILING,) * 3),
        "max": (0, TILING, INVALID),
        "gather_index": (TILING, 0, 0),
    }
    assert statuses(3)["plain"] == (TILING,) * 3
    assert statuses(1)["plain"] == (TILING, TILING, 0)


@pytest.mark.parametrize("name", ["matmul_reduce_scatter", "matmul_all_reduce"])
def test_the_example_is_right_on_eight_ranks(name):
    done = ascrig("run", OPS / name / "examples/main.cpp", "-O0", f"-I{OPS}", f"-I{BUILT_IN_HEADERS}", "--", 8)
    assert "is right on every rank" in done.stdout
    assert done.stderr == ""


@pytest.mark.parametrize(
    ("name", "words", "reason"),
    [
        ("all_gather_matmul", "--ranks 3 --in x1=f16[4,256]", "the number of ranks is 3, and must be 2, 4 or 8"),
        ("all_gather_matmul", "--ranks 2 --in x1=f16[4,300]", "x1's columns are not x2's rows"),
        ("all_gather_matmul", "--ranks 2 --in x1=bf16[4,256]", "x2"),
        ("all_gather_matmul", "--ranks 2", "x1"),
        ("all_gather_matmul", "--ranks 2 --in x1=f16[4,256] --attr rank_size=4", "but the domain has 2"),
        ("all_gather_matmul", "--ranks 2 --in x1=f16[4,256] --path ub", "--path is for"),
        ("matmul_reduce_scatter", "--ranks 4 --in x1=f16[6,256]", "6 rows, which 4 ranks cannot share"),
        ("matmul_reduce_scatter", "--ranks 2 --in x1=f16[2,2,256]", "must be [m,k]"),
        ("matmul_all_reduce", "--in x1=f16[4,256] --in bias=f16[9]", "bias is [9], and must be [8]"),
        ("matmul_all_reduce", "--in x1=f16[4,256] --attr tile_count=-1", "from 1 to 255"),
        ("matmul_all_reduce", "--in x1=f16[4,256] --attr l2_split=yes", "must be auto, on or off"),
    ],
)
def test_bad_input_is_named_and_leaves_no_output(tmp_path, name, words, reason):
    done = ascrig("op", name, *words.split(), "--in", "x2=f16[256,8]", "--out", "y=y{rank}.npy", code=2, cwd=tmp_path)
    assert reason in done.stderr
    assert not list(tmp_path.iterdir())


def test_another_working_folder_needs_no_new_build(tmp_path):
    command = ("op", "matmul_all_reduce", "--in", "x1=f16[4,8]", "--in", "x2=f16[8,8]")
    ascrig(*command)
    spy = tmp_path / "bin/as"  # any compilation would need the assembler
    spy.parent.mkdir()
    spy.write_text("#!/bin/sh\nexit 1\n")
    spy.chmod(0o755)
    done = ascrig(*command, cwd=tmp_path, env=os.environ | {"PATH": f"{spy.parent}:{os.environ['PATH']}"})
    assert done.stderr == ""
