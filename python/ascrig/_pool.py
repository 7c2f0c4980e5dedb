"""Keeps workers between calls. A worker is out of the pool while it serves one, so threads never share it."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Callable

from ascrig._worker import Worker

_MOST_IDLE = 8

#: Whose sources a worker has loaded. 0 stands for ascrig's own.
Owner = int

_idle: list[tuple[Owner, Worker]] = []  # the latest used last
_lock = threading.RLock()  # the garbage collector may call `retire` under it


def take(owner: Owner, options: str) -> Worker:
    with _lock:
        for entry in _idle[::-1]:
            if entry[0] == owner and entry[1].options == options and entry in _idle:
                _idle.remove(entry)
                if entry[1].is_usable:
                    return entry[1]
                entry[1].close()
    return Worker(options)


def give_back(owner: Owner, worker: Worker) -> None:
    if not worker.is_usable:
        return worker.close()
    with _lock:
        _idle.append((owner, worker))
        spare = _idle.pop(0)[1] if len(_idle) > _MOST_IDLE else None
    if spare:
        spare.close()


def _stop(is_chosen: Callable[[Owner], bool]) -> None:
    with _lock:
        chosen = [entry for entry in _idle[:] if is_chosen(entry[0])]
        _idle[:] = [entry for entry in _idle[:] if entry not in chosen]
    for _, worker in chosen:
        worker.close()


def retire(owner: Owner) -> None:
    _stop(lambda other: other == owner)


def stop_workers() -> None:
    """Ends the idle workers and frees their memory. The next call reads the sources and the environment again."""
    _stop(lambda _: True)


def _start_afresh() -> None:
    global _lock
    _lock = threading.RLock()
    _idle.clear()


atexit.register(stop_workers)
os.register_at_fork(after_in_child=_start_afresh)
