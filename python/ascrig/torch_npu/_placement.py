"""Tensors "on an NPU": they stay in the host's memory, and their storage is marked with the device's index."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.utils._device
from torch.overrides import TorchFunctionMode

from ascrig.torch_npu import _npu

_MARK = "_ascrig_npu"
_HOST = -1


def _storages(value: Any) -> Iterator[Any]:
    if isinstance(value, torch.Tensor):
        if value.layout == torch.strided and torch._C._has_storage(value):
            yield value.untyped_storage()
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _storages(item)


def _place_of(value: Any) -> int:
    return max((getattr(storage, _MARK, _HOST) for storage in _storages(value)), default=_HOST)


def _place_named(device: Any) -> int | None:
    """None for a device of another kind, such as meta."""
    if isinstance(device, int) or torch.device(device).type == "npu":
        return _npu._index(device)
    return _HOST if torch.device(device).type == "cpu" else None


def _placed(result: Any, place: int, sources: Any) -> Any:
    """A view of one of the sources, or one that was changed in place, stays where it is."""
    if place != _HOST:
        old = list(_storages(sources))
        for storage in _storages(result):
            if not any(storage is other for other in old):
                setattr(storage, _MARK, place)
    return result


def _moved(tensor: torch.Tensor, place: int, **conversion: Any) -> torch.Tensor:
    """As between real devices, a move is a copy."""
    conversion["copy"] = conversion.get("copy", False) or place != _place_of(tensor)
    result: torch.Tensor = _placed(tensor.to("cpu", **conversion), place, tensor)
    return result


def _to(tensor: torch.Tensor, *arguments: Any, copy: bool = False, **named: Any) -> torch.Tensor:
    device, dtype, _, layout = torch._C._nn._parse_to(*arguments, **named)
    other = arguments[0] if arguments else named.get("other")
    is_own = isinstance(other, torch.Tensor) and other.is_cpu
    place = _place_of(other) if is_own else _place_of(tensor) if device is None else _place_named(device)
    if place is None or (device is None and not tensor.is_cpu):
        return tensor.to(*arguments, copy=copy, **named)
    return _moved(tensor, place, dtype=dtype, copy=copy, memory_format=layout or torch.preserve_format)


#: What these give for a tensor that is on an NPU, from it and that device's index.
_ON_NPU: dict[Any, Callable[..., Any]] = {
    torch.Tensor.device.__get__: lambda tensor, place: torch.device("npu", place),
    torch.Tensor.is_cpu.__get__: lambda tensor, place: False,
    torch.Tensor.get_device: lambda tensor, place: place,
    torch.Tensor.cpu: lambda tensor, place, **named: _moved(tensor, _HOST, **named),
}


class _Placement(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: tuple[Any, ...] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        __tracebackhide__ = True
        kwargs = kwargs or {}
        if func is torch.Tensor.to:
            return _to(*args, **kwargs)
        sources = (args, tuple(kwargs.values()))
        place = _place_of(sources)
        if place != _HOST and func in _ON_NPU:
            return _ON_NPU[func](args[0], place, **kwargs)
        device = kwargs.get("device")
        if device is None and func in torch.utils._device._device_constructors():
            device = torch.utils._device.CURRENT_DEVICE
        asked = None if device is None or func in _ONLY_NAME_DEVICES else _place_named(device)
        if asked is None:
            return _placed(func(*args, **kwargs), place, sources)
        result = func(*args, **{**kwargs, "device": "cpu"})
        if func in _MAY_SHARE_MEMORY and asked != _place_of(result):
            return _moved(result, asked)
        return _placed(result, asked, sources)


_ONLY_NAME_DEVICES = (torch.device, torch._C._nn._parse_to)
_MAY_SHARE_MEMORY = (torch.as_tensor, torch.asarray)


def _npu_method(tensor: torch.Tensor, device: Any = None, non_blocking: bool = False, **named: Any) -> torch.Tensor:
    with torch._C.DisableTorchFunction():
        return _moved(tensor, _npu._index(device), **named)


def _is_npu(tensor: torch.Tensor) -> bool:
    return _place_of(tensor) != _HOST


def install() -> None:
    torch.utils.rename_privateuse1_backend("npu")
    torch._register_device_module("npu", _npu)
    # Once a backend has a name, autograd asks it for streams.
    backend = torch.utils.backend_registration
    if hasattr(backend, "_DummyPrivateUse1Hook"):
        torch._C._acc.register_python_privateuseone_hook(backend._DummyPrivateUse1Hook())
        torch._C._acc.register_python_privateuseone_device_guard(backend._DummyDeviceGuard())
    torch.Tensor.npu = _npu_method
    torch.Tensor.is_npu = property(_is_npu)
    torch.nn.Module.npu = lambda module, device=None: module._apply(lambda tensor: tensor.npu(device))
    _Placement().__enter__()
