"""Calls a user's references and generators for `ascrig sweep`, which holds the other end of a socket.

A message is a count of fields, then each field's length and bytes; the numbers have 8 bytes. A request is a file, a
function's name, and three fields for each argument: its name, its kind and its bytes. The kind is "text", or a tensor's
type and shape. A reply is "error" and a cause, or "ok" and three such fields for each result.
"""

import ast
import functools
import importlib.machinery
import importlib.util
import inspect
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

try:
    import numpy as np
except ImportError:
    sys.exit(f"ascrig: error: {sys.executable} has no NumPy: install it, or name another Python with --python")

CHANNEL = socket.socket(fileno=int(sys.argv[1])).makefile("rwb")


class Misuse(Exception):
    """It needs no traceback."""


def read_number() -> int:
    return int.from_bytes(CHANNEL.read(8), "little")


def send(fields: list[bytes]) -> None:
    CHANNEL.write(len(fields).to_bytes(8, "little"))
    for field in fields:
        CHANNEL.write(len(field).to_bytes(8, "little"))
        CHANNEL.write(field)
    CHANNEL.flush()


@functools.cache
def load(path: str) -> ModuleType:
    name = "ascrig_sweep_" + os.path.splitext(os.path.basename(path))[0]
    loader = importlib.machinery.SourceFileLoader(name, path)
    spec = importlib.machinery.ModuleSpec(name, loader, origin=path)
    spec.has_location = True
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    loader.exec_module(module)
    return module


def decode(kind: str, data: bytes) -> Any:
    if kind == "text":
        text = os.fsdecode(data)
        try:
            return {"true": True, "false": False}[text] if text in ("true", "false") else ast.literal_eval(text)
        except (SyntaxError, ValueError):
            return text
    element, _, extents = kind.partition("[")
    if element == "bf16":
        flat = (np.frombuffer(data, np.uint16).astype(np.uint32) << np.uint32(16)).view(np.float32)
    else:
        flat = np.frombuffer(data, "?" if element == "bool" else f"{element[0]}{int(element[1:]) // 8}")
        flat = flat.astype(np.float32 if element == "f16" else flat.dtype)
    return flat.reshape(ast.literal_eval("[" + extents))


def encode(name: str, value: Any) -> list[bytes]:
    if hasattr(value, "detach"):  # PyTorch's
        value = (value.double() if value.is_floating_point() else value).detach().numpy()
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" and array.dtype.name != "bfloat16":
        raise Misuse(f"returned a {type(value).__name__} that is no array of real numbers")
    if array.dtype.kind not in "biu" and array.dtype != np.float32:
        array = array.astype(np.float64)
    element = "bool" if array.dtype.kind == "b" else f"{array.dtype.kind}{array.dtype.itemsize * 8}"
    data = array.astype(array.dtype.newbyteorder("="), copy=False).tobytes()
    return [name.encode(), f"{element}{list(array.shape)}".encode(), data]


def arguments_for(function: Callable[..., Any], offered: dict[str, Any]) -> dict[str, Any]:
    parameters = inspect.signature(function).parameters.values()
    for one in parameters:
        if one.name not in offered and one.default is one.empty and one.kind is not one.VAR_KEYWORD:
            raise Misuse(f"has the parameter {one.name}, and can be given only {', '.join(offered)}")
    if any(one.kind is one.VAR_KEYWORD for one in parameters):
        return offered
    return {one.name: offered[one.name] for one in parameters if one.name in offered}


def call(path: str, name: str, fields: list[bytes]) -> Iterator[bytes]:
    function = getattr(load(path), name, None)
    if not callable(function):
        raise Misuse("is not a function of that file")
    offered = {fields[at].decode(): decode(fields[at + 1].decode(), fields[at + 2]) for at in range(0, len(fields), 3)}
    if "rng" in offered and isinstance(offered["rng"], int):
        offered["rng"] = np.random.default_rng(offered["rng"])
    with np.errstate(all="ignore"):
        result = function(**arguments_for(function, offered))
    if inspect.isgenerator(result):
        raise Misuse("yields, and should return: it is called once for each case")
    if isinstance(result, dict):
        for key, value in result.items():
            yield from encode(str(key), value)
    elif result is not None:
        for value in result if isinstance(result, tuple) else [result]:
            yield from encode("", value)


def describe(problem: BaseException) -> str:
    if isinstance(problem, Misuse):
        return str(problem)
    frames = [one for one in traceback.extract_tb(problem.__traceback__) if one.filename != __file__]
    lines = traceback.format_list([one for one in frames if not one.filename.startswith("<frozen")])
    return "raised an exception:\n" + "".join(lines + traceback.format_exception_only(type(problem), problem)).rstrip()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for ascrig, which then ends this process
    while count := read_number():
        path, name, *fields = [CHANNEL.read(read_number()) for _ in range(count)]
        try:
            reply = [b"ok", *call(os.fsdecode(path), name.decode(), fields)]
        except (Exception, SystemExit) as problem:
            reply = [b"error", describe(problem).encode(errors="backslashreplace")]
        sys.stdout.flush()
        send(reply)


if __name__ == "__main__":
    main()
