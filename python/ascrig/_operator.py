"""Built-in operators and operator projects, as `ascrig op` runs them."""

from __future__ import annotations

import functools
import operator
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ascrig._arguments import Out, by_name, spell_value
from ascrig._call import Call, Outputs
from ascrig._options import Options, Path, build_fields
from ascrig._result import InvalidError
from ascrig._runnable import Runnable, Sources
from ascrig._tensors import is_tensor

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MOST_RANKS = 8
_PARTS = ("input", "result", "attribute")


@dataclass(frozen=True)
class Parameter:
    """An input, output or attribute of an operator's definition."""

    name: str
    presence: str  #: "required", "optional" or "list"
    kind: str = "Tensor"  #: or an attribute's: "int", "float[]", "str", "group" and so on


class Operator(Runnable):
    """A built-in operator, or one of the operator project in the folder `project`, with its own tiling.

    A call takes the inputs and then the attributes, in order or by name, and returns the outputs. If `ranks` is given,
    a list gives each rank its tensor, and each output is such a list.
    """

    def __init__(
        self,
        name: str,
        project: Path | None = None,
        *,
        ranks: int | None = None,
        path: str = "auto",
        formats: Mapping[str, str] = {},
        defines: Mapping[str, object] = {},
        include: Path | Iterable[Path] = (),
        flags: Iterable[str] = (),
        **options: Unpack[Options],
    ) -> None:
        super().__init__(options, None if project is None else Sources())
        self.name = name
        self.project = None if project is None else os.path.abspath(project)
        self.ranks = 1 if ranks is None else operator.index(ranks)
        self._has_lists = ranks is not None
        if not 1 <= self.ranks <= _MOST_RANKS:
            raise InvalidError(f"an operator runs on 1 to {_MOST_RANKS} ranks, not {ranks}")
        self._fields = [f"name={name}", f"project={self.project or ''}", f"ranks={self.ranks}", f"path={path}"]
        self._fields += [f"format={tensor}={layout}" for tensor, layout in formats.items()]
        building = build_fields(defines, include, flags)
        if project is None and (formats or building):
            raise InvalidError("formats, defines, include and flags are for an operator project")
        self._fields += building

    @functools.cached_property
    def _definition(self) -> dict[str, dict[str, Parameter]]:
        __tracebackhide__ = True
        reply = self._describe(["do=describe operator", *self._fields])
        parts = {key: [Parameter(*field.split(" ")) for field in reply.get(key, ())] for key in _PARTS}
        return {key: {parameter.name: parameter for parameter in part} for key, part in parts.items()}

    @property
    def inputs(self) -> list[Parameter]:
        return list(self._definition["input"].values())

    @property
    def outputs(self) -> list[Parameter]:
        return list(self._definition["result"].values())

    @property
    def attributes(self) -> list[Parameter]:
        return list(self._definition["attribute"].values())

    def _prepare(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> Call:
        __tracebackhide__ = True
        inputs, outputs, attributes = self._definition.values()
        given = by_name(self.name, [*inputs, *attributes], arguments, named) if arguments else named
        for parameter in (*inputs.values(), *attributes.values()):
            if parameter.presence == "required" and given.get(parameter.name) is None:
                raise TypeError(f"{self.name} needs {parameter.name}")
        call = Call(["do=operator", *self._fields], may_write_inputs=self.project is not None)
        for name, parameter in inputs.items():
            for rank, value in self._by_rank(parameter, given.get(name)):
                _bind_input(call, parameter, value, rank)
        for name, value in given.items():
            if name in inputs or value is None:
                continue
            if name in outputs:
                self._bind_output(call, outputs[name], value)
            elif name in attributes or ":" in name:
                self._bind_attribute(call, attributes.get(name, Parameter(name, "optional", "")), value)
            else:
                known = ", ".join({**inputs, **attributes, **outputs})
                raise TypeError(f"{self.name} has no parameter {name}, only {known}")
        return call

    def _by_rank(self, parameter: Parameter, value: Any) -> list[tuple[int, Any]]:
        member = value
        for _ in range(2 if parameter.presence == "list" else 1):
            member = member[0] if isinstance(member, list | tuple) and member else None
        if not (is_tensor(member) or isinstance(member, Out)):
            return [] if value is None else [(rank, value) for rank in range(self.ranks)]
        if not self._has_lists:
            raise InvalidError(f"{parameter.name} is a list of tensors, one for each rank: give the operator ranks=")
        if len(value) != self.ranks:
            raise InvalidError(f"{parameter.name} is a list of {len(value)}, and the operator has ranks={self.ranks}")
        return list(enumerate(value))

    def _bind_output(self, call: Call, parameter: Parameter, given: Any) -> None:
        if self.ranks > 1 and is_tensor(given):
            raise InvalidError(f"{parameter.name}: each rank needs a tensor of its own to write into")
        for rank, value in self._by_rank(parameter, given):
            for member in value if isinstance(value, list | tuple) else [value]:
                if not (is_tensor(member) or isinstance(member, Out)):
                    raise TypeError(f"the output {parameter.name} takes a tensor or an Out")
                call.add_output(parameter.name, member, rank)

    def _bind_attribute(self, call: Call, parameter: Parameter, value: Any) -> None:
        text = value if isinstance(value, str) else spell_value(parameter.name, value)
        call.fields.append(f"attribute={parameter.name}={text}")
        if parameter.kind == "group" and text:
            if self.ranks > 1:
                raise InvalidError(f"leave {parameter.name} out: with ranks={self.ranks}, the call makes the group")
            call.groups.append(text)
            call.fields.append("joined=")

    def _arrange(self, outputs: Outputs) -> dict[str, Any]:
        arranged = {}
        for name, parameter in self._definition["result"].items():
            lists = [outputs.get((rank, name), []) for rank in range(self.ranks)]
            values = [found if parameter.presence == "list" else found[0] if found else None for found in lists]
            arranged[name] = values if self._has_lists and values[0] is not None else values[0]
        return arranged

    def __repr__(self) -> str:
        project = f", {self.project!r}" if self.project else ""
        return f"ascrig.Operator({self.name!r}{project}" + (f", ranks={self.ranks})" if self._has_lists else ")")


def _bind_input(call: Call, parameter: Parameter, value: Any, rank: int) -> None:
    members = value if parameter.presence == "list" and isinstance(value, list | tuple) else [value]
    for member in members:
        if is_tensor(member) or isinstance(member, np.generic):
            call.add_input(parameter.name, member, rank)
        else:
            call.fields.append(f"value{rank}={parameter.name}={spell_value(parameter.name, member)}")
