"""The interpreter outlives whatever a kernel does, and no worker outlives the interpreter."""

import contextlib
import gc
import os
import signal
import time
from pathlib import Path

import ascrig
import numpy as np
import pytest
from ascrig import Out
from conftest import ADD, CRASH, EXIT, HANG, KERNELS, KILL, OVERRUN, line_of, start_python

X = np.arange(8, dtype=np.float32)


def children_of(process):
    return [
        int(child) for path in Path(f"/proc/{process}/task").glob("*/children") for child in path.read_text().split()
    ]


def is_running(process):
    with contextlib.suppress(OSError):
        has_threads = len(list(Path(f"/proc/{process}/task").iterdir())) > 1  # the first may end before them
        return has_threads or Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def wait_for_end(process):
    deadline = time.monotonic() + 60
    while is_running(process):
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    "job, error, words",
    [
        (OVERRUN, ascrig.FindingsError, rf"4 bytes past the end of output z(?s:.*):{line_of('stores')}"),
        (CRASH, ascrig.FindingsError, rf"segmentation fault(?s:.*):{line_of('crashes')}"),
        pytest.param(
            HANG, ascrig.TimedOutError, rf"still running(?s:.*):{line_of('hangs')}", marks=pytest.mark.no_tsan
        ),
        (EXIT, ascrig.FailedError, "called exit"),
        (KILL, ascrig.FailedError, "killed by signal 9"),
    ],
)
def test_the_next_call_works(add, job, error, words):
    launch = add.with_options(timeout=1) if job == HANG else add
    with pytest.raises(error, match=words) as raised:
        launch(X, X, Out.like(X), 32, job)
    assert raised.value.result.outputs == {}
    np.testing.assert_array_equal(add(X, X, Out.like(X), 32, ADD), 2 * X)


def test_the_time_between_calls_is_not_counted(add):
    launch = add.with_options(timeout=1)
    launch(X, X, Out.like(X), 32, ADD)
    workers = children_of(os.getpid())
    time.sleep(1.3)
    launch(X, X, Out.like(X), 32, ADD)
    assert children_of(os.getpid()) == workers


HANGS = f"""
    import ascrig, numpy as np, signal, sys
    signal.signal(signal.SIGINT, signal.default_int_handler)
    add = ascrig.Kernel(sys.argv[1])[1]
    x = np.ones(8, np.float32)
    try:
        add(x=x, y=x, z=ascrig.Out.like(x), bytes=32, job={HANG})
    except KeyboardInterrupt:
        print(add(x=x, y=x, z=ascrig.Out.like(x), bytes=32, job={ADD}).sum())
"""


@pytest.mark.parametrize("number, last_line", [(signal.SIGINT, ["16.0"]), (signal.SIGKILL, [])])
def test_a_hanging_worker_ends_with_ctrl_c_or_with_python(number, last_line):
    with start_python(HANGS, KERNELS, start_new_session=True) as python:
        assert python.stderr.readline() == "hanging\n"
        (worker,) = children_of(python.pid)
        os.killpg(python.pid, number)  # as a terminal does
        printed = python.communicate(timeout=120)[0].splitlines()
    assert [line for line in printed if "started" not in line] == last_line
    wait_for_end(worker)


def test_a_worker_that_died_while_idle_is_replaced(add):
    add(X, X, Out.like(X), 32, ADD)
    for worker in children_of(os.getpid()):
        os.kill(worker, signal.SIGKILL)
        wait_for_end(worker)
    np.testing.assert_array_equal(add(X, X, Out.like(X), 32, ADD), 2 * X)


def test_a_forked_process_has_workers_of_its_own(add):
    add(X, X, Out.like(X), 32, ADD)
    workers = children_of(os.getpid())
    if (child := os.fork()) == 0:
        os._exit(int(add(X, X, Out.like(X), 32, ADD)[3]) + len(children_of(os.getpid())))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    add(X, X, Out.like(X), 32, ADD)
    assert children_of(os.getpid()) == workers


def test_workers_are_few_and_end_with_their_kernels():
    ascrig.stop_workers()
    launches = [ascrig.Kernel(KERNELS)[1] for _ in range(12)]
    assert all(launch(x=X, y=X, z=Out.like(X), bytes=32, job=ADD)[1] == 2 for launch in launches)
    assert len(children_of(os.getpid())) == 8
    del launches
    gc.collect()
    assert children_of(os.getpid()) == []


@pytest.mark.unsanitized
def test_calls_leak_no_memory_and_a_large_one_gives_its_own_back():
    ascrig.stop_workers()
    subtract = ascrig.Operator("sub")

    def footprint(calls):
        for call in range(calls):
            subtract(np.ones(1 + call % 50, np.float32), X[:1])
        (worker,) = children_of(os.getpid())
        process = Path(f"/proc/{worker}")
        return int((process / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    before = footprint(500)
    assert subtract(np.ones(20_000_000, np.float32), X[3:4])[-1] == -2
    assert footprint(3000) < before + (24 << 20)
