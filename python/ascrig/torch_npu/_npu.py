"""`torch.npu`. Every call has ended when it returns, so all streams and events are always in order."""

from __future__ import annotations

import contextlib
import types
from collections.abc import Iterator
from typing import Any

import torch

from ascrig._result import UnsupportedError

_DEVICES = 8
_current = 0

#: Tensors are always in ND, which is right whatever this allows.
config = types.SimpleNamespace(allow_internal_format=False)


def _index(device: Any) -> int:
    if isinstance(device, str | torch.device):
        if torch.device(device).type != "npu":
            raise ValueError(f"{device} is not an NPU")
        device = torch.device(device).index
    index: int = _current if device is None else device
    if not 0 <= index < _DEVICES:
        raise ValueError(f"there is no device {index}: the stand-in has {_DEVICES}")
    return index


def is_available() -> bool:
    return True


is_initialized = is_available


def is_bf16_supported() -> bool:
    return True


def device_count() -> int:
    return _DEVICES


def current_device() -> int:
    return _current


def set_device(device: Any) -> None:
    global _current
    _current = _index(device)


@contextlib.contextmanager
def device(device: Any) -> Iterator[None]:
    before = _current
    set_device(device)
    try:
        yield
    finally:
        set_device(before)


def synchronize(device: Any = None) -> None:
    _index(device)


def init() -> None:
    """A worker starts at the first call."""


def empty_cache() -> None:
    """No memory is cached."""


def reset_peak_memory_stats(device: Any = None) -> None:
    """No peak is kept, and the calls that would read one say so."""
    _index(device)


reset_max_memory_allocated = reset_peak_memory_stats


def set_compile_mode(jit_compile: bool = False) -> None:
    """It chooses how CANN's own operators are built. PyTorch's CPU kernels take their place."""


def manual_seed(seed: int) -> None:
    """Random tensors come from the CPU's generator."""
    torch.default_generator.manual_seed(seed)


manual_seed_all = manual_seed


def get_rng_state(device: Any = None) -> torch.Tensor:
    return torch.get_rng_state()


def set_rng_state(new_state: torch.Tensor, device: Any = None) -> None:
    torch.set_rng_state(new_state)


def _is_in_bad_fork() -> bool:
    return False


def get_device_name(device: Any = None) -> str:
    from ascrig._operator import Operator

    _index(device)
    return Operator("add")._describe(["do=describe chip"])["chip"][0]


class Event:
    def __init__(self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False) -> None: ...
    def record(self, stream: Stream | None = None) -> None: ...
    def wait(self, stream: Stream | None = None) -> None: ...
    def synchronize(self) -> None: ...

    def query(self) -> bool:
        return True

    def elapsed_time(self, end_event: Event) -> float:
        raise UnsupportedError("the time between events is not modelled: use the operator's profile()")


class Stream:
    def __init__(self, device: Any = None, priority: int = 0) -> None:
        self.device = torch.device("npu", _index(device))

    def wait_event(self, event: Event) -> None: ...
    def wait_stream(self, stream: Stream) -> None: ...
    def synchronize(self) -> None: ...

    def record_event(self, event: Event | None = None) -> Event:
        return event or Event()

    def query(self) -> bool:
        return True


_default_streams: dict[int, Stream] = {}
_current_streams: dict[int, Stream] = {}


def default_stream(device: Any = None) -> Stream:
    return _default_streams.setdefault(_index(device), Stream(device))


def current_stream(device: Any = None) -> Stream:
    return _current_streams.get(_index(device)) or default_stream(device)


def set_stream(stream: Stream) -> None:
    _current_streams[stream.device.index] = stream


@contextlib.contextmanager
def stream(stream: Stream | None) -> Iterator[None]:
    before = current_stream(stream.device if stream else None)
    set_stream(stream or before)
    try:
        yield
    finally:
        set_stream(before)


def __getattr__(name: str) -> Any:
    raise AttributeError(f"torch.npu.{name} is not modelled by ascrig's stand-in for torch_npu")
