"""Sizes, values, references, accuracy rules and endings, on the built-in operators."""

import os
import re
import signal
import subprocess
import time

import numpy as np
import pytest

VECTORS = "--in 'x=f16[n]' --in 'y=f16[n]'"


def sizes_of(result):
    return [tuple(case["sizes"].values()) for case in result.sweep["cases"]]


def test_the_manuals_commands_pass(desk):
    commands = re.findall(r"^ascrig sweep .*", (desk.root / "docs/sweep.md").read_text(), re.MULTILINE)
    assert len(commands) == 4
    for command in commands:
        assert desk.run(command + " --cases 6 --max-elements 20000", folder=desk.root).sweep["passed"] == 6


@pytest.mark.parametrize("name", ["add", "sub", "div", "maximum", "minimum"])
def test_a_built_in_operator_equals_its_own_reference(desk, name):
    done = desk.sweep(f"{name} --in 'x=f16|bf16|f32[m,1]' --in 'y=f16|bf16|f32[n]' --cases 12 --max-elements 9000")
    assert done.sweep["passed"] == 12


def test_a_small_space_is_run_whole(desk):
    done = desk.sweep("add --in 'x=f16|i32[(m-1)/2,n]' --in 'y=f16|i32[n]' --size m=0,5,2 --size n=9..48:16")
    expected = [
        (f"{element}[{rows},{n}]", "passed") for element in ("f16", "i32") for rows in (0, 2) for n in (16, 32, 48)
    ]
    cases = [(case["inputs"]["x"], case["status"]) for case in done.sweep["cases"] if case["sizes"]["m"] != 0]
    assert cases == expected
    assert done.sweep["skipped"] == 6


def test_different_lists_of_types_are_crossed(desk):
    done = desk.sweep("add --in 'x=f16|f32[3]' --in 'y=f32|f16|i32[3]'")
    assert (done.sweep["passed"], done.sweep["refused"]) == (2, 4)


def test_the_seed_alone_decides_the_cases(desk):
    first, again, other = (desk.sweep(f"add {VECTORS} --cases 15 --max-elements 9000 --seed {n}") for n in (1, 1, 2))
    assert sizes_of(first) == sizes_of(again) != sizes_of(other)
    assert max(sizes_of(first)) <= (9000,)


def test_sizes_that_fail_only_by_their_product_shrink_together(desk):
    desk.write("ref.py", "def f(x, y):\n    return x + y + (x.size >= 101)\n")
    done = desk.sweep("add --in 'x=f32[m,n]' --in 'y=f32[m,n]' --ref ref.py:f --max-elements 9000", 1)
    assert done.sweep["failure"]["sizes"] == {"m": 1, "n": 101}


def test_a_failure_outlives_a_reference_that_raises_for_smaller_cases(desk):
    desk.write("ref.py", "def f(x, y, n):\n    assert n != 2\n    return x + y + (n > 2)\n")
    done = desk.sweep(f"add {VECTORS} --ref ref.py:f --size n=1..5000", 1)
    assert (done.sweep["failure"]["sizes"], done.sweep["skipped"]) == ({"n": 3}, 1)


def test_a_wrong_shape_is_a_failure(desk):
    done = desk.sweep(f"add {VECTORS} --ref 'z = (x + y)[:5]' --max-elements 100", 1)
    assert done.report["message"] == "z has the shape [6], and should have [5]"


def test_python_gets_the_values_that_were_asked_for(desk):
    np.save(desk.folder / "row.npy", np.array([7, 8, 9], np.int32))
    desk.write(
        "my ref.py",
        "\ufeffimport numpy as np  # 参考\r\n"
        "def ranged(x, y, n, types):\r\n"
        "    assert (x.min(), x.max(), y.tolist(), types) == (-2, n - 1, [7, 8, 9], {'x': 'i32'})\r\n"
        "    return {'z': x + y}\r\n"
        "def twice(x, shape, rng):\r\n"
        "    return np.broadcast_to(2 * x, shape)\r\n"
        "def thrice(x, **rest):\r\n"
        "    return 3 * x\r\n",
    )
    desk.sweep("add --in 'x=i32[500*n,1]' --in y=row.npy --range x=-2..n-1 --size n=1,4 --ref 'my ref.py:ranged'")
    words = "--generate 'y=my ref.py:twice' --ref 'my ref.py:thrice' --size n=0,99 --accuracy exact"
    assert desk.sweep(f"add --in 'x=bf16[n]' --in 'y=bf16[n]' {words}").sweep["passed"] == 2


# Both inputs are ones, so each of the 1000 results is 2.
@pytest.mark.parametrize(
    ("element", "reference", "options", "code"),
    [
        ("f16", "2.02", "", 0),
        ("f16", "2.04", "", 1),
        ("f32", "2.001", "", 1),
        ("f32", "2.001", "--rtol 0 --atol 0.002", 0),
        ("f16", "2.002", "--accuracy exact", 1),
        ("f16", "2 + (i < 9)", "--accuracy most", 0),
        ("f16", "2 + (i < 10)", "--accuracy z=most", 1),
        ("f16", "2.014", "--accuracy most", 0),
        ("f16", "2.016", "--accuracy most", 1),
        ("bf16", "2.029", "--accuracy most", 0),
        ("bf16", "2.031", "--accuracy most", 1),
        ("f16", "2 + 0.12 * (i == 0)", "--accuracy norm", 0),  # 4 / 2048 * 2 * 1000 ** 0.5 is 0.1235
        ("f16", "2 + 0.13 * (i == 0)", "--accuracy norm", 1),
        ("bf16", "2 + 0.95 * (i == 0)", "--accuracy norm", 0),
        ("bf16", "2 + 1.05 * (i == 0)", "--accuracy norm", 1),
        ("f16", "where(i == 0, nan, 2)", "--accuracy norm", 1),
        ("f16", "where(i == 0, inf, 2)", "", 1),
        ("i32", "2 + (i == 999)", "", 1),
    ],
)
def test_accuracy_rules(desk, element, reference, options, code):
    desk.write("ref.py", f"from numpy import *\ni = arange(1000)\nf = lambda: 0 * i + {reference}\n")
    inputs = f"--in 'x={element}[1000]' --in 'y={element}[1000]' --range x=1..1 --range y=1..1"
    desk.sweep(f"add {inputs} --ref ref.py:f {options}", code)


def test_small_results_do_not_pass_as_zeros(desk):
    inputs = "--in 'x=f32[99]' --in 'y=f32[99]' --range x=0..0 --range y=1e-6..2e-6"
    desk.sweep(f"mul {inputs} --ref 'z = y'", 1)


def test_one_element_that_cancels_is_judged_with_others(desk):
    """Each sum is off by 1/256. The first is 0, and the later ones are 2 and -2."""
    desk.write(
        "ref.py",
        "signs = [0] + [1, -1] * 8\nx = lambda: [signs.pop(0)]\ny = lambda x: x\nz = lambda x, y: x + y + 1 / 256\n",
    )
    words = "add --in 'x=f16[1]' --in 'y=f16[1]' --generate x=ref.py:x --generate y=ref.py:y --ref ref.py:z"
    desk.sweep(words + " --accuracy norm --rtol 0.0021")
    desk.sweep(words + " --accuracy norm --rtol 0.0019", 1)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (f"plus {VECTORS}", 'there is no operator "plus"'),
        ("add --in 'x=f16[n]' --in 'w=f16[n]'", "--in w: there is no such input, only x, y"),
        ("add --in 'x=f16[n]' --cases 2", "the input y is missing"),
        ("add --in 'x=f17[n]'", "'f17' is not one of the types"),
        ("add --in 'x=f16[n+]'", "'n+' is not a size"),
        ("add --in x=f16", "give types and a shape"),
        (f"add {VECTORS} --in 'x=f16[n]'", "--in x is given twice"),
        (f"add {VECTORS} --size m=1..4", "nothing has that size"),
        (f"add {VECTORS} --size n=9..15:8", "there is no value in that range"),
        (f"add {VECTORS} --size n=1..9999999999", "more than 2^31 elements"),
        (f"add {VECTORS} --size n=100 --max-elements 99", "needs --max-elements 100"),
        (f"add {VECTORS} --range x=0..k", "there is no size k"),
        (f"add {VECTORS} --range x=0..1e9", "f16 cannot hold"),
        (f"add {VECTORS} --accuracy tight", 'there is no rule "tight"'),
        (f"add {VECTORS} --attr k=1", "--attr needs --project"),
        (f"add {VECTORS} --ref 'z = x +'", "--ref"),
        (f"add {VECTORS} --ref 'w = x + y'", "the reference gives w, and the outputs are z"),
        (f"add {VECTORS} --ref lost.py:f", "cannot read lost.py"),
        (f"add {VECTORS} --ref ref.py", "name one of its functions"),
        (f"add {VECTORS} --ref ref.py:lost", "is not a function of that file"),
        (f"add {VECTORS} --ref ref.py:odd", "has the parameter w"),
        (f"add {VECTORS} --ref ref.py:raises", "ZeroDivisionError"),
        (f"add {VECTORS} --ref ref.py:dies", "ended before ref.py:dies had returned"),
        (f"add {VECTORS} --ref ref.py:silent --cases 2", "the reference returned None"),
        (f"add {VECTORS} --ref ref.py:odd --python no-python", "cannot find no-python"),
        (f"add {VECTORS} --generate x=ref.py:pair", "must return one array of the shape [1]"),
    ],
)
def test_bad_input_is_named(desk, words, cause):
    functions = {"odd(w)": "w", "raises()": "1 / 0", "dies()": "os._exit(0)", "silent()": "None", "pair()": "[1, 2]"}
    desk.write("ref.py", "import os\n" + "".join(f"def {head}: return {body}\n" for head, body in functions.items()))
    done = desk.sweep(words, 2)
    assert cause in done.stderr
    assert cause in done.report["message"]


def test_ctrl_c_reports_what_there_is_and_leaves_nothing(desk):
    desk.write(
        "ref.py",
        "import os, time\n"
        "def f(x, y, n):\n"
        "    if n == 0:\n"
        "        os.symlink(str(os.getpid()), 'pid')\n"
        "        time.sleep(100)\n"
        "    return x + y\n",
    )
    line = f"exec ascrig sweep add {VECTORS} --ref ref.py:f --report report.json"
    process = subprocess.Popen(
        ["sh", "-c", line],
        cwd=desk.folder,
        env=desk.environment,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (desk.folder / "pid").is_symlink() and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert "1 passed" in process.communicate(timeout=60)[0]
    assert process.returncode == -signal.SIGINT
    assert "ended by signal 2" in (desk.folder / "report.json").read_text()
    assert not os.path.exists(f"/proc/{os.readlink(desk.folder / 'pid')}")
    assert not list(desk.scratch.iterdir())
