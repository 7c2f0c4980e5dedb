"""One call: its request, and its tensors on their way to a worker and back."""

from __future__ import annotations

import mmap
from typing import Any

import numpy as np

from ascrig._arguments import Out
from ascrig._core import Arena
from ascrig._result import InvalidError
from ascrig._tensors import Tensor, is_torch_type, new_tensor, short_name, spell_shape
from ascrig._worker import Reply, Worker

_DEVICE_ALIGNMENT = 512

#: By rank and name, the tensors that came of a call, in order.
Outputs = dict[tuple[int, str], list[Any]]


def _round_up(value: int, step: int) -> int:
    return -(-value // step) * step


def _bytes_of(shape: tuple[int, ...], dtype: str) -> int:
    bits = 8 if dtype == "bool" or dtype.startswith("f8") else int(dtype.lstrip("bcfiu"))
    return int(np.prod(shape, dtype=object)) * bits // 8


def _place_of(tensor: Tensor) -> tuple[object, ...]:
    """It is equal for two tensors that are the same elements of the caller's memory."""
    view = tensor.view
    return (tensor.dtype, tensor.shape, *((view.address, view.strides) if view else (id(tensor.original),)))


class Call:
    def __init__(self, fields: list[str], may_write_inputs: bool) -> None:
        self.fields = fields
        #: Those that this process has joined, and that the call communicates in.
        self.groups: list[str] = []
        self._may_write_inputs = may_write_inputs
        self._inputs: dict[int, tuple[str, Tensor]] = {}  # by offset
        self._offsets: dict[tuple[object, ...], int] = {}
        self._destinations: dict[tuple[int, str], list[Tensor | None]] = {}
        self._end = 0
        self._torch_model: Any = None
        self._only_plans = False

    def _open(self, name: str, value: Any) -> Tensor:
        try:
            tensor = Tensor(value)
        except InvalidError as problem:
            raise InvalidError(f"{name}: {problem}") from None
        if tensor.is_torch and not self._only_plans:
            self._torch_model = value
        self._only_plans |= tensor.view is None
        return tensor

    def add_input(self, name: str, value: Any, rank: int = 0) -> Tensor:
        tensor = self._open(name, value)
        view = tensor.view
        # One tensor that is passed twice is one allocation, as it would be on a device.
        identity = (rank, *_place_of(tensor))
        offset = self._offsets.get(identity)
        if offset is None:
            # As the worker places an allocation: its end is next to a guard page.
            padded = _round_up((view.bytes if view else _bytes_of(tensor.shape, tensor.dtype)) or 1, _DEVICE_ALIGNMENT)
            self._end += _round_up(padded, mmap.PAGESIZE)
            offset = self._offsets[identity] = self._end - padded
            self._inputs[offset] = (name, tensor)
        self.fields.append(f"in={rank} {offset} {name} {tensor.dtype} {spell_shape(tensor.shape)}")
        return tensor

    def add_output(self, name: str, value: Any, rank: int = 0) -> None:
        """`value` is an Out, or a tensor to write into."""
        tensor = None if isinstance(value, Out) else self._open(name, value)
        self._destinations.setdefault((rank, name), []).append(tensor)
        if tensor:
            self.fields.append(f"out={rank} - {name} {tensor.dtype} {spell_shape(tensor.shape)}")
            return
        if self._torch_model is None and is_torch_type(value.dtype):
            self._torch_model = value.dtype
        dtype = "-" if value.dtype is None else short_name(value.dtype)
        self.fields.append(f"out={rank} - {name} {dtype} {'-' if value.shape is None else spell_shape(value.shape)}")

    def make(self, worker: Worker) -> tuple[Reply, Outputs]:
        arena = worker.arena
        arena.reserve(self._end)
        for offset, (_, tensor) in self._inputs.items():
            if tensor.view:
                arena.put(offset, tensor.view)
        reply = worker.ask([*self.fields, f"inputs_end={self._end}", *["only_plan="] * self._only_plans])
        outputs: Outputs = {}
        if "stopped" not in reply:
            if self._may_write_inputs and not self._only_plans:
                self._update_inputs(arena)
            for field in reply.get("output", ()):
                self._fetch_output(arena, field, outputs)
        arena.trim(int(reply["end"][0]) if "end" in reply else 0)
        return reply, outputs

    def _update_inputs(self, arena: Arena) -> None:
        # All are compared before any is written, since they may overlap.
        changed = [
            (offset, name, tensor)
            for offset, (name, tensor) in self._inputs.items()
            if tensor.view and not arena.holds(offset, tensor.view)
        ]
        places = set()
        for _, name, tensor in changed:
            if (place := _place_of(tensor)) in places:
                raise InvalidError(f"several ranks wrote to {name}, so each needs a tensor of its own: give a list")
            places.add(place)
        for offset, name, tensor in changed:
            _write(arena, offset, name, tensor.exchanged)

    def _fetch_output(self, arena: Arena, field: str, outputs: Outputs) -> None:
        rank, place, name, dtype, extents = field.split(" ")
        offset = int(place)
        fetched = outputs.setdefault((int(rank), name), [])
        if offset in self._inputs:
            return fetched.append(self._inputs[offset][1].original)
        shape = tuple(map(int, extents[1:-1].split(","))) if len(extents) > 2 else ()
        destinations = self._destinations.get((int(rank), name), ())
        given = destinations[len(fetched)] if len(fetched) < len(destinations) else None
        if given and given.shape != shape:
            raise InvalidError(f"the kernel gives {name} the shape {shape}, so it must be an Out and not a tensor")
        result, exchanged = (given.original, None) if given else new_tensor(shape, dtype, self._torch_model)
        if not self._only_plans:
            _write(arena, offset, name, given.exchanged if given else exchanged)
        fetched.append(result)


def _write(arena: Arena, offset: int, name: str, exchanged: Any) -> None:
    if exchanged is None or not arena.get(offset, exchanged):
        raise InvalidError(f"the kernel wrote to {name}, which is read-only or a broadcast view")
