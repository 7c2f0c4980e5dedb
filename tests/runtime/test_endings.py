"""However a program ends, its exit code, its messages and its report agree."""

import json
import os
import shlex
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent / "programs"
BUILD = Path(os.environ["ASCRIG_BUILD_DIR"])
CRASHES = [
    ("store_through_null", "SIGSEGV", signal.SIGSEGV),
    pytest.param("recurse", "SIGSEGV", signal.SIGSEGV, marks=pytest.mark.no_tsan),
    ("call_abort", "SIGABRT", signal.SIGABRT),
    ("throw_exception", "out of luck", signal.SIGABRT),
]
CRASHES_UNDER_A_LOCK = [
    pytest.param("corrupt_heap", "SIGABRT", signal.SIGABRT, marks=pytest.mark.unsanitized),
    ("print_bad_string", "SIGSEGV", signal.SIGSEGV),
]


@dataclass
class Ended:
    code: int
    stdout: str
    stderr: str
    report: dict | None


@pytest.fixture
def run(tmp_path):
    def run(steps, options=""):
        report = tmp_path / "the report.json"
        environment = {**os.environ, "ASCRIG_OPTIONS": f"--report {shlex.quote(report.name)} {options}"}
        command = [BUILD / "tests/endings", *steps.split()]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=120)
        written = json.loads(report.read_text()) if report.exists() else None
        return Ended(done.returncode, done.stdout, done.stderr, written)

    return run


def place(mark):
    lines = (PROGRAMS / "endings.cpp").read_text().splitlines()
    return next(f"endings.cpp:{number}" for number, line in enumerate(lines, 1) if line.endswith(f"// at: {mark}"))


@pytest.mark.parametrize(
    ("steps", "options", "code", "verdict", "message"),
    [
        ("nothing", "", 0, "clean", ""),
        ("leave_folder kernel:nothing", "", 0, "clean", ""),
        ("fail", "", 7, "failed", ""),
        ("free_null", "", 0, "clean", place("free_null")),
        ("overrun", "", 3, "findings", place("overrun")),
        ("overrun fail", "--no-check", 3, "findings", "out-of-bounds"),
        ("overrun store_through_null", "", 3, "findings", place("store_through_null")),
        ("stale_stream", "", 3, "findings", "stream was never created"),
        ("kernel:not_modelled", "", 4, "unsupported", "Teleport"),
        ("not_modelled", "", 4, "unsupported", "Teleport"),
        ("kernel_api", "", 2, "invalid", "kernel"),
        ("declare_2002", "", 4, "unsupported", "dav-2002"),
        ("declare_2201 declare_3510", "", 2, "invalid", "dav-2201 and for dav-3510"),
        ("declare_3510", "--chip 910b3", 2, "invalid", "--chip 950"),
    ],
)
def test_verdict(run, steps, options, code, verdict, message):
    ended = run(steps, options)
    assert (ended.code, ended.report["verdict"]) == (code, verdict)
    assert ended.stdout.startswith("started\n")
    assert message in ended.stderr if message else ended.stderr == ""


def test_exit_waits_for_launches(run):
    assert run("kernel:nothing").report["launches"] == [{"kernel": "doomed", "rank": 0, "blocks": 4}]


def test_a_fault_is_printed_once_and_returned_once(run):
    ended = run("kernel:not_modelled synchronize synchronize")
    assert ended.stdout.splitlines()[1:] == ["status 507015", "status 0"]
    assert ended.stderr.count("[not-modelled]") == 1


@pytest.mark.parametrize(
    ("steps", "options", "name"),
    [
        ("", "", "Ascend910B1"),
        ("declare_3510", "", "Ascend950PR_9589"),
        ("declare_2201", "--chip 910b4", "Ascend910B4"),
    ],
)
def test_choice_of_chip(run, steps, options, name):
    assert run(f"{steps} print_chip", options).stdout.split()[1] == name


@pytest.mark.parametrize(("step", "cause", "_signal"), CRASHES)
def test_crash_in_a_kernel(run, step, cause, _signal):
    ended = run(f"kernel:{step} synchronize")
    (finding,) = ended.report["findings"]
    assert (ended.code, finding["rule"], finding["kernel"], finding["cores"]) == (3, "crash", "doomed", "AIV 2")
    assert cause in finding["message"]
    assert place(step) in ended.stderr
    assert ended.stdout == "started\n"


@pytest.mark.parametrize(("step", "cause", "number"), CRASHES + CRASHES_UNDER_A_LOCK)
def test_crash_in_host_code(run, step, cause, number):
    ended = run(step)
    assert (ended.code, ended.report["verdict"], ended.stdout) == (-number, "failed", "started\n")
    assert cause in ended.report["message"]
    assert place(step) in ended.report["message"]
    assert len(ended.report["message"]) < 1000


@pytest.mark.no_tsan
@pytest.mark.parametrize(("step", "waits"), [("spin", "synchronize"), ("spin", ""), ("churn_heap", "")])
def test_timeout_in_a_kernel(run, step, waits):
    ended = run(f"kernel:{step} {waits}", "--timeout 0.5")
    (finding,) = ended.report["findings"]
    assert (ended.code, finding["rule"], finding["kernel"], finding["cores"]) == (5, "timeout", "doomed", "AIV 2")
    assert place(step) in ended.stderr


@pytest.mark.no_tsan
@pytest.mark.parametrize("step", ["spin", "churn_heap"])
def test_timeout_in_host_code(run, step):
    ended = run(step, "--timeout 0.2")
    assert (ended.code, ended.report["verdict"], ended.stdout) == (5, "timeout", "started\n")
    assert place(step) in ended.report["message"]


def test_a_forked_child_has_its_own_verdict_and_writes_no_report(run):
    ended = run("child:overrun child:nothing skip_exit_handlers")
    assert (ended.stdout.splitlines()[1:], ended.report) == (["child 3", "child 0"], None)


def test_a_forked_child_cannot_use_its_parents_machine(run):
    ended = run("kernel:nothing synchronize child:overrun")
    assert (ended.code, ended.stdout.splitlines()[-1]) == (0, "child 2")
    assert "fork before" in ended.stderr


def test_static_destructors_run_and_may_call_acl(run):
    ended = run("late_user overrun")
    assert (ended.code, ended.stdout.splitlines()[-1]) == (3, "late 0")


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--bogus", "--bogus"), ("--report no/such/folder.json", "No such file"), ("--report /dev/full", "No space")],
)
def test_bad_options_and_unwritable_reports(run, options, cause):
    ended = run("nothing", options)
    assert ended.code == 2
    assert cause in ended.stderr


def test_acl_from_c(tmp_path):
    include = Path(__file__).parents[2] / "include/ascendc"
    library = BUILD / "lib"
    flags = ["-std=c99", "-pedantic", "-Wall", "-Werror", f"-I{include}", f"-L{library}", f"-Wl,-rpath,{library}"]
    subprocess.run(["cc", PROGRAMS / "plain_c.c", *flags, "-lascrig", "-o", tmp_path / "program"], check=True)
    assert subprocess.run([tmp_path / "program"]).returncode == 0
