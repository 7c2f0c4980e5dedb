"""HCCL groups whose ranks are Python processes. A process has one worker for all the groups that it has joined."""

from __future__ import annotations

import atexit
import os
import threading

from ascrig import _options
from ascrig._result import FailedError, InvalidError, Result
from ascrig._worker import Reply, Worker

lock = threading.RLock()  # held while the worker serves a call
_worker: Worker | None = None
_options_at_start: _options.Spelled = {}
_names: set[str] = set()


def _ask(fields: list[str]) -> Reply:
    global _worker, _options_at_start
    with lock:
        if _worker is None or not _worker.is_usable:
            leave_all()
            _options_at_start = _options.defaults()
            _worker = Worker(_options.environment_value({}))
        reply = _worker.ask(fields)
    Result(reply, {}).check()
    return reply


def make_root() -> str:
    """One rank calls this, and hands the result to all."""
    return _ask(["do=make root"])["root"][0]


def join(root: str, ranks: int, rank: int) -> str:
    """Waits for all ranks, and returns the group's name."""
    name = _ask(["do=join", f"root={root}", f"ranks={ranks}", f"rank={rank}"])["group"][0]
    _names.add(name)
    return name


def worker_of(groups: list[str], options: _options.Spelled) -> Worker:
    for name in groups:
        if _worker is None or name not in _names:
            raise InvalidError(f"this process has joined no group {name!r}: get_hccl_comm_name gives one")
    assert _worker
    if not _worker.is_usable:
        raise FailedError(f"the group {groups[0]} was lost when an earlier call in it stopped")
    if any(_options_at_start.get(name) != words for name, words in options.items()):
        raise InvalidError("a group has the options that ascrig.configure had set when it was joined, and no others")
    return _worker


def leave_all() -> None:
    global _worker
    if _worker:
        _worker.close()
    _worker = None
    _names.clear()


def _start_afresh() -> None:
    global lock, _worker
    lock, _worker = threading.RLock(), None
    _names.clear()


atexit.register(leave_all)
os.register_at_fork(after_in_child=_start_afresh)
