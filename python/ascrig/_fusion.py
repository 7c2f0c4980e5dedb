"""Expressions that the fusion compiler makes into one kernel, as `ascrig fuse` runs them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ascrig._call import Call
from ascrig._options import Options
from ascrig._result import InvalidError
from ascrig._runnable import Runnable
from ascrig._tensors import is_tensor

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Fusion(Runnable):
    """What `fuse` returns. A call takes the inputs by name."""

    def __init__(
        self, expression: str, shapes: Mapping[str, Sequence[int | str]], outputs: Iterable[str], options: Options
    ) -> None:
        super().__init__(options, None)
        self.expression = expression
        self._shapes = {name: tuple(axes) for name, axes in shapes.items()}
        self._fields = [
            "do=fusion",
            *(f"wanted={name}" for name in ([outputs] if isinstance(outputs, str) else outputs)),
        ]

    def _prepare(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> Call:
        __tracebackhide__ = True
        if arguments:
            raise TypeError("a fused expression takes its inputs by name, as in x=x")
        call = Call(self._fields.copy(), may_write_inputs=False)
        constants = ""
        sizes: dict[str, int] = {}
        for name, value in named.items():
            if not (name.isidentifier() and name.isascii()):
                raise TypeError(f"{name!r} cannot be the name of an input")
            if is_tensor(value) or isinstance(value, np.generic):
                call.fields.append(f"axes={self._axes(name, call.add_input(name, value).shape, sizes)}")
            elif isinstance(value, int | float):
                constants += f"{name} = {value!r}; "
            else:
                raise TypeError(f"{name} is a {type(value).__name__}, and must be a tensor or a number")
        for name in self._shapes.keys() - named.keys():
            raise InvalidError(f"shapes= names {name}, which is not among the inputs: {', '.join(named)}")
        call.fields.append(f"expression={constants}{self.expression}")
        return call

    def _axes(self, name: str, shape: tuple[int, ...], sizes: dict[str, int]) -> str:
        declared = self._shapes.get(name, shape)
        wanted = [
            sizes.setdefault(axis, extent) if isinstance(axis, str) and axis.isidentifier() else axis
            for axis, extent in zip(declared, shape)
        ]
        if len(declared) != len(shape) or tuple(wanted) != shape:
            known = "".join(f", with {size} = {extent}" for size, extent in sizes.items() if size in declared)
            raise InvalidError(f"{name} has the shape {shape}, which is not {declared}{known}")
        return ",".join(map(str, declared))

    def __repr__(self) -> str:
        return f"ascrig.fuse({self.expression!r})"


def fuse(
    expression: str,
    *,
    shapes: Mapping[str, Sequence[int | str]] = {},
    outputs: Iterable[str] = (),
    **options: Unpack[Options],
) -> Fusion:
    """Assignments in NumPy's spelling, compiled at the first call with each set of types and shapes.

    With `shapes={"x": ("S", 768)}`, one kernel serves every S. `outputs` names results that are also read further on.
    """
    return Fusion(expression, shapes, outputs, options)
