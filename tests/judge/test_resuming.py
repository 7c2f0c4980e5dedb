"""A judge that is stopped leaves no process, and the next call does only what is left."""

import contextlib
import os
import pty
import signal
import time
from pathlib import Path

import pytest

RESULTS = "-o", "results.jsonl"
# One child leaves the session, and is orphaned.
STRAYS = "(setsid sleep 600 & echo $! >> pids); sleep 600 & echo $! >> pids; echo $$ >> pids"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def survivors(desk):
    pids = desk.read("pids").split()
    assert len(pids) == 3
    return [pid for pid in pids if Path("/proc", pid).exists()]


def logging_scripts(desk, *names):
    return [desk.script(name, f"echo {name} >> log") for name in names]


def test_cases_run_at_the_same_time(desk):
    desk.script("a.sh", "touch a; until [ -e b ]; do sleep 0.01; done")
    desk.script("b.sh", "touch b; until [ -e a ]; do sleep 0.01; done")
    assert len(desk.judge("a.sh", "b.sh", "-j", "2", "--timeout", "30", code=0)) == 2


def test_what_a_case_leaves_running_is_ended(desk):
    desk.judge(desk.script("leaves.sh", STRAYS), code=0)
    assert survivors(desk) == []


def test_a_case_that_signals_its_group_ends_only_itself(desk):
    names = desk.script("tidies.sh", "kill 0; sleep 600"), *logging_scripts(desk, "next.sh")
    records = desk.judge(*names, "-j", "1", code=1)
    assert [record["verdict"] for record in records.values()] == ["failed", "clean"]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_judge_leaves_nothing_and_loses_nothing(desk, stop):
    first, last = logging_scripts(desk, "first.sh", "last.sh")
    command = "judge", first, desk.script("waits.sh", f"[ -e go ] && exit; {STRAYS}; wait"), last, "-j", "1", *RESULTS
    judge = desk.start(
        *command, start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_until(lambda: len(desk.read("pids").split()) == 3)
    assert "in use by another" in desk.run(*command, code=2).stderr
    os.killpg(judge.pid, stop)
    judge.communicate(timeout=60)  # the pipes close when the last warden has gone
    assert judge.returncode == -stop
    assert survivors(desk) == []
    assert list(desk.scratch.iterdir()) == []
    (kept,) = desk.results()

    desk.write("go", "")
    assert "1 of them by an earlier call: 3 clean" in desk.run(*command, code=0).stderr
    assert desk.results()[0] == kept
    assert [record["case"] for record in desk.results()] == [first, "waits.sh", last]
    assert desk.read("log").split() == [first, last]


@pytest.mark.parametrize(("kept", "zeros", "runs"), [(1, 0, 3), (40, 0, 3), (40, 9, 3), (0, 9, 3), (-1, 0, 2)])
def test_a_line_that_was_cut_short_does_no_harm(desk, kept, zeros, runs):
    names = logging_scripts(desk, "a.sh", "b.sh")
    desk.run("judge", *names, *RESULTS, code=0)
    first, second = desk.read("results.jsonl").splitlines(keepends=True)
    desk.write("results.jsonl", first + second[:kept] + "\0" * zeros)
    desk.run("judge", *names, *logging_scripts(desk, "c.sh"), *RESULTS, code=0)
    assert [record["case"] for record in desk.results()] == [*names, "c.sh"]
    assert len(desk.read("log").split()) == runs + 1


def test_what_changed_is_judged_again(desk):
    def judged(*arguments):
        desk.write("log", "")
        desk.run("judge", *RESULTS, *arguments, code=0)
        return sorted(desk.read("log").split())

    a, b = logging_scripts(desk, "a.sh", "b.sh")
    assert judged(a, b) == [a, b]
    assert judged(b, "./a.sh", "-j", "1", "--junit", "junit.xml") == []
    assert 'tests="2"' in desk.read("junit.xml")
    desk.script(b, "echo b.sh >> log # edited")
    assert judged(a, b) == [b]
    assert judged(a, "--chip", "950") == [a]
    assert judged(a, "--", desk.write("input", "1")) == [a]
    assert judged(a, "--", desk.write("input", "1")) == []
    assert judged(a, "--", desk.write("input", "2")) == [a]
    assert [record["case"] for record in desk.results()] == [b, a]


def test_a_header_or_a_tensor_that_changes_counts(desk):
    command = "judge", desk.write("a.cpp", '#include "code.h"\nint main() { return kCode; }'), "-Iinclude", *RESULTS
    desk.run(*command, code=1)
    desk.write("include/code.h", "constexpr int kCode = 0;")
    desk.run(*command, code=0)

    keys = set()
    for x, z in (("1", "1"), ("2", "1"), ("2", "2")):
        tensors = "--in", f"x={desk.write('x.npy', x)}", "--expect", f"z={desk.write('z.npy', z)}"
        keys.add(desk.judge("a.cpp", "--blocks", "1", *tensors, code=1)["a.cpp"]["key"])
    assert len(keys) == 3


@pytest.mark.parametrize("contents", ["int main() {}", '{"schema":2,"case":"a.sh"}\n', '{"loss": 1}\n'])
def test_another_kind_of_file_is_left_alone(desk, contents):
    desk.write("results.jsonl", contents)
    assert "is not a result" in desk.run("judge", desk.script("a.sh", ""), *RESULTS, code=2).stderr
    assert desk.read("results.jsonl") == contents


def test_progress_is_a_bar_only_on_a_terminal(desk):
    command = "judge", desk.script("good.sh", ""), desk.script("bad.sh", "exit 1"), "-j", "1"
    complaint = "bad.sh: the program exited with code 1"
    plain = desk.run(*command, code=1).stderr.splitlines()
    assert plain[:2] == ["[1/2] clean       good.sh", f"[2/2] failed      {complaint}"]
    assert plain[2].endswith(": 1 clean, 1 failed")

    screen, terminal = pty.openpty()
    desk.run(*command, code=1, stderr=terminal)
    os.close(terminal)
    shown = ""
    with contextlib.suppress(OSError):
        while more := os.read(screen, 4096):
            shown += more.decode()
    os.close(screen)
    assert "\r[##########----------] 1/2" in shown
    assert complaint in shown and "good.sh" not in shown
