"""The process in which kernels run, so that none can harm the interpreter. src/jobs/serve is its other side."""

from __future__ import annotations

import codecs
import contextlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import time
import weakref

from ascrig._core import Arena
from ascrig._prefix import executable
from ascrig._result import InvalidError

_LENGTH_BYTES = 8
_CHUNK_BYTES = 1 << 16
_SECONDS_TO_END = 2
_SPIN_SECONDS = 300e-6
_KEPT_CHARACTERS = 4000

#: By key, the values of a reply's fields.
Reply = dict[str, list[str]]

_living: weakref.WeakSet[Worker] = weakref.WeakSet()


class Worker:
    def __init__(self, options: str) -> None:
        self.options = options
        self.arena = Arena()
        self._socket, theirs = socket.socketpair()
        shared = (theirs.fileno(), self.arena.descriptor)
        with theirs:
            # In a session of its own, the terminal's Ctrl-C is only Python's.
            self._process = subprocess.Popen(
                [executable(), "serve-python", *map(str, shared)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=shared,
                start_new_session=True,
                env={**os.environ, "ASCRIG_OPTIONS": options},
            )
        assert self._process.stdout and self._process.stderr
        self._pipes = {"stdout": self._process.stdout, "stderr": self._process.stderr}
        decoder = codecs.getincrementaldecoder("utf-8")
        self._outputs = {pipe.fileno(): (name, decoder("replace")) for name, pipe in self._pipes.items()}
        self._events = select.poll()
        for descriptor in (self._socket.fileno(), *self._outputs):
            self._events.register(descriptor, select.POLLIN)
        self._complaints = ""
        self._is_open = True
        self._has_said_last = False
        _living.add(self)

    @property
    def is_usable(self) -> bool:
        return self._is_open and not self._has_said_last and self._process.poll() is None

    def ask(self, fields: list[str]) -> Reply:
        """A worker that dies gives a reply too. One that is interrupted, as by Ctrl-C, is ended."""
        request = os.fsencode("\0".join(fields) + "\0")
        if request.count(0) != len(fields):
            raise InvalidError("a name, a path or a value holds a NUL character")
        self._complaints = ""
        try:
            with contextlib.suppress(ConnectionError):  # it may have said why
                self._socket.sendall(len(request).to_bytes(_LENGTH_BYTES, sys.byteorder) + request, socket.MSG_NOSIGNAL)
            reply = self._receive()
        except BaseException:
            self._signal(signal.SIGTERM)
            self.close()
            raise
        self._has_said_last = "last" in reply
        reply["stderr"] = [self._complaints]
        return reply

    def _receive(self) -> Reply:
        data = bytearray()
        channel = self._socket.fileno()
        is_whole = has_ended = False
        # A processor that has gone idle takes longer to wake than a small call takes to run.
        patience = time.perf_counter() + _SPIN_SECONDS
        while not self._events.poll(0) and time.perf_counter() < patience:
            os.sched_yield()
        # What was printed before the reply comes out before the call returns.
        while events := self._events.poll(0 if is_whole or has_ended else None):
            if has_ended and events == [event for event in events if event[0] == channel]:
                break
            for descriptor, _ in events:
                if descriptor != channel:
                    self._forward(descriptor)
                    continue
                try:
                    chunk = self._socket.recv(_CHUNK_BYTES)
                except ConnectionError:
                    chunk = b""
                data += chunk
                has_ended = not chunk
                is_whole = len(data) == _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES], sys.byteorder)
        if not is_whole:
            return self._obituary()
        reply: Reply = {}
        for field in data[_LENGTH_BYTES:-1].decode(errors="replace").split("\0"):
            key, _, value = field.partition("=")
            reply.setdefault(key, []).append(value)
        return reply

    # Through sys, since a notebook or a test runner does not see the process's own files.
    def _forward(self, descriptor: int) -> None:
        chunk = os.read(descriptor, _CHUNK_BYTES)
        if not chunk:
            return self._events.unregister(descriptor)
        name, decoder = self._outputs[descriptor]
        text = decoder.decode(chunk)
        if name == "stderr":
            self._complaints = (self._complaints + text)[-_KEPT_CHARACTERS:]
        print(text, end="", file=getattr(sys, name), flush=True)

    def _obituary(self) -> Reply:
        self.close()
        code = self._process.returncode
        end = f"exited with code {code}" if code >= 0 else f"was killed by signal {-code} ({signal.strsignal(-code)})"
        report = {"schema": 1, "verdict": "failed", "message": f"the worker {end}", "findings": [], "launches": []}
        return {"verdict": ["failed"], "report": [json.dumps(report)], "stopped": [], "last": []}

    def _signal(self, number: int) -> None:
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, number)

    def _close_files(self) -> None:
        self._is_open = False
        self._socket.close()
        for pipe in self._pipes.values():
            pipe.close()

    def close(self) -> None:
        if not self._is_open:
            return
        self._close_files()
        try:
            self._process.wait(_SECONDS_TO_END)
        except subprocess.TimeoutExpired:
            self._signal(signal.SIGKILL)
            self._process.wait()

    def disown(self) -> None:
        """For a forked process, which must leave its parent's workers alone."""
        self._close_files()
        self._process.returncode = 0


def _disown_all() -> None:
    for worker in _living:
        worker.disown()


os.register_at_fork(after_in_child=_disown_all)
