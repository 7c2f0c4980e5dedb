"""The sweep finds each fault of project/, and shrinks it to the least shape that its source says must fail."""

import shlex
from pathlib import Path

import pytest

PROJECT = f"faulty_add --project {shlex.quote(str(Path(__file__).resolve().parent / 'project'))}"
FLAT = "--in 'x=f16[n]' --in 'y=f16[n]' --ref 'z = x + y'"
TILE = 1488
UNCUT = 2512

# The fault, its inputs, the exit code, the least sizes, and what the sweep must say.
FAULTS = [
    ("core_split", FLAT, 3, {"n": 64 * TILE + 1}, "[out-of-bounds]"),
    ("threshold", FLAT, 3, {"n": UNCUT + 1}, "[tensor-overrun]"),
    ("whole_tail", FLAT, 1, {"n": 2 * TILE}, f"z[{TILE}] is"),
    ("padded_tail", FLAT, 3, {"n": UNCUT + 1}, "[out-of-bounds]"),
    ("element_size", FLAT.replace("f16", "f16|f32"), 3, {"n": UNCUT // 2 + 1}, "x=f32["),
    ("four_bit_rows", FLAT.replace("x=f16[n]", "x=f16[m,n]"), 1, {"m": 16, "n": 1}, "z[0,0] is"),
    ("eight_bit_tiles", FLAT, 1, {"n": 255 * TILE + 1}, "z[1] is"),
    ("empty", FLAT, 1, {"n": 0}, "asks for 0 blocks"),
    ("zero_divisor", FLAT, 1, {"n": 127 * TILE + 1}, "SIGFPE"),
    ("stuck", FLAT + " --timeout 0.5 --threads 1", 5, {"n": 128 * TILE + 1}, "[timeout]"),
]


@pytest.mark.parametrize(
    ("fault", "inputs", "code", "sizes", "words"),
    [pytest.param(*row, id=row[0], marks=[pytest.mark.no_tsan] if row[0] == "stuck" else []) for row in FAULTS],
)
def test_a_fault_is_found_shrunk_and_repeated(desk, fault, inputs, code, sizes, words):
    # The default number of cases, and no clock: the machine may be busy. Smaller tensors only save time.
    limit = "" if fault == "core_split" else "--max-elements 400000"
    found = desk.sweep(f"{PROJECT} --attr fault={fault} {inputs} --cases 2000 {limit}", code)
    failure = found.sweep["failure"]
    assert (failure["sizes"], failure["shrunk"]) == (sizes, True)
    assert len(found.sweep["cases"]) < 300
    assert words in found.stdout + found.stderr
    assert found.stdout.endswith(f"repeat it with:\n  {failure['command']}\n")

    again = desk.run(failure["command"], code)
    assert [case["inputs"] for case in again.sweep["cases"]] == [failure["inputs"]]
    assert again.report.get("message") == found.report.get("message")


def test_the_twin_passes_and_what_it_refuses_is_counted(desk):
    done = desk.sweep(f"{PROJECT} --in 'x=f16|i32[m,n]' --in 'y=f16|i32[n]' --ref 'z = x + y' --cases 40")
    for case in done.sweep["cases"]:
        is_taken = case["inputs"]["x"].startswith("f16") and case["sizes"]["n"] <= 1000
        assert case["status"] == ("passed" if is_taken else "refused"), case
    assert done.sweep["passed"] > 0
    assert "no kernel ran for x=i32 y=i32" in done.stdout


def test_a_sweep_in_which_nothing_ran_does_not_pass(desk):
    done = desk.sweep(f"{PROJECT} --in 'x=f16[n]' --in 'y=f16[n+1]' --cases 3", 2)
    assert "no case ran" in done.stderr
    assert "the tiling of FaultyAdd refused the call: y must be as x is" in done.stderr


def test_attributes_take_sizes_and_kept_inputs_run_under_op(desk):
    words = f"{PROJECT} --attr fault=whole_tail --attr 'tile={{16*t}}' {FLAT} --size t=90..100 --size n=3008"
    done = desk.sweep(words + " --keep 'the case'", 1)
    assert done.sweep["failure"]["sizes"] == {"n": 3008, "t": 94}
    command = done.stdout.splitlines()[-1]
    assert "tile=1504" in command
    assert desk.run(command).report["launches"][0]["blocks"] == 2
    assert (desk.folder / "the case/z.out.npy").exists()
