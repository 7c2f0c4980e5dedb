"""The arguments that are no tensors."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascrig._result import InvalidError
from ascrig._tensors import is_tensor, short_name


class Out:
    """An output for the call to make and return. An operator infers what is left out."""

    def __init__(self, shape: int | Iterable[int] | None = None, dtype: Any = None) -> None:
        extents = shape if shape is None or isinstance(shape, Iterable) else (shape,)
        self.shape = None if extents is None else tuple(map(operator.index, extents))
        self.dtype = dtype
        if self.shape and min(self.shape) < 0:
            raise InvalidError(f"the shape {self.shape} has a negative extent")
        if dtype is not None:
            short_name(dtype)

    @staticmethod
    def like(tensor: Any) -> Out:
        return Out(tensor.shape, tensor.dtype)

    def __repr__(self) -> str:
        return f"ascrig.Out({self.shape}, {self.dtype})"


@dataclass(frozen=True)
class Tiling:
    """A bare kernel's tiling data: its fields, of which the others are zero, or its bytes.

    `struct` is needed where the source does not say what GET_TILING_DATA yields. `key` is what TILING_KEY_IS sees.
    """

    data: Mapping[str, Any] | bytes
    struct: str = ""
    key: int = 0


@dataclass(frozen=True)
class Workspace:
    """A bare kernel's own workspace."""

    bytes: int


def spell_value(name: str, value: Any) -> str:
    """A number or nested lists of numbers, as the command line has them."""
    if isinstance(value, bool | np.bool_):
        return "1" if value else "0"
    if isinstance(value, int | np.integer):
        return str(int(value))
    if isinstance(value, float | np.floating):
        return repr(float(value))
    if isinstance(value, list | tuple | range):
        return f"[{','.join(spell_value(name, item) for item in value)}]"
    if is_tensor(value):
        return spell_value(name, value.tolist())
    raise TypeError(f"{name} cannot be a {type(value).__name__}")


def spell_fields(prefix: str, fields: Mapping[str, Any]) -> Iterator[str]:
    """PATH=VALUE for each field of a struct. A mapping is a struct within it, and a list of those an array."""
    for name, value in fields.items():
        if isinstance(value, Mapping):
            yield from spell_fields(f"{prefix}{name}.", value)
        elif isinstance(value, list | tuple) and value and isinstance(value[0], Mapping):
            for index, item in enumerate(value):
                yield from spell_fields(f"{prefix}{name}[{index}].", item)
        else:
            yield f"{prefix}{name}={spell_value(prefix + name, value)}"


def by_name(what: str, names: list[str], arguments: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
    if len(arguments) > len(names):
        raise TypeError(f"{what} takes {len(names)} arguments ({', '.join(names)}), and was given {len(arguments)}")
    given = dict(zip(names, arguments))
    for name in given.keys() & named.keys():
        raise TypeError(f"{what} was given {name} twice")
    return given | named
