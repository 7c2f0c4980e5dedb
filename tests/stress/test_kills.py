"""Runs that are killed, or that share a cache, spoil nothing for others."""

import os
import random
import signal
import time
from pathlib import Path

import pytest
from user import FULL, JOBS, User, sized

BUILD_KERNEL = "build-kernel"


def timed(action):
    start = time.monotonic()
    return action(), time.monotonic() - start


def kill_after(user, job, seconds, signal_number, whole):
    user.clear_outputs()
    run = user.start(*JOBS[job][0])
    time.sleep(seconds)
    os.kill(run.process.pid, signal_number)
    ending = run.finish()
    assert ending.code in (0, -signal_number), ending.stderr
    while run.survivors():  # a pass of the compiler may finish its work
        time.sleep(0.05)
    user.check_outputs(job, whole)
    assert ending.code != 0 or user.outputs().keys() == whole.keys()


@pytest.mark.parametrize("job", JOBS)
def test_a_killed_run_leaves_whole_files_or_none(user, job):
    dice = random.Random(job)
    user.run_undisturbed(job)
    whole, seconds = timed(lambda: user.run_undisturbed(job))
    for _ in range(sized(6, 60)):
        signal_number = dice.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
        kill_after(user, job, dice.uniform(0, seconds), signal_number, whole)
    assert user.run_undisturbed(job).keys() == whole.keys()


@pytest.mark.parametrize("job", ["run", "launch", "project", "fuse"] if FULL else ["launch"])
def test_a_killed_build_leaves_a_cache_that_works(user, job):
    dice = random.Random(job)
    user.use_cache(user.folder / "first cache")
    whole, seconds = timed(lambda: user.run_undisturbed(job))
    user.use_cache(user.folder / "second cache")
    kills = sized(1, 4)
    for moment in range(kills):
        kill_after(user, job, seconds * dice.uniform(moment, moment + 1) / kills, signal.SIGKILL, whole)
    assert user.run_undisturbed(job).keys() == whole.keys()


def test_a_builder_ends_with_the_program_that_it_works_for(user):
    """It waits for an order that never comes, from a shell that is then killed."""
    reader, writer = os.pipe()
    run = user.start(BUILD_KERNEL, through=("sh", "-c", '"$@"; :', "sh"), stdin=reader)
    children = Path(f"/proc/{run.process.pid}/task/{run.process.pid}/children")
    # It opens its input once more after it has tied itself to its parent.
    while not any(Path(f"/proc/{child}/fd/3").is_fifo() for child in children.read_text().split()):
        time.sleep(0.01)
    os.kill(run.process.pid, signal.SIGKILL)
    assert run.finish().code == -signal.SIGKILL
    while run.survivors():
        time.sleep(0.01)
    os.close(reader)
    with pytest.raises(BrokenPipeError):
        os.write(writer, b"an order")
    os.close(writer)


@pytest.mark.parametrize("job", ["run", "launch", "project", "fuse"] if FULL else ["launch"])
def test_runs_share_a_cold_cache(tmp_path, job):
    users = [User(tmp_path / str(number)) for number in range(sized(4, 8))]
    for user in users:
        user.use_cache(tmp_path / "cache")
    endings = [run.finish() for run in [user.start(*JOBS[job][0]) for user in users]]
    assert [ending.code for ending in endings] == [0] * len(users), [ending.stderr for ending in endings]
    for user in users:
        user.check_outputs(job)
    written = [user.outputs().keys() for user in users]
    assert written == [users[0].run_undisturbed(job).keys()] * len(users)
    assert not list(tmp_path.glob("cache/*/ascrig-*")) and not list(tmp_path.glob("*/tmp/*"))
