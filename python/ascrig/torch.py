"""Operators as PyTorch custom ops. It needs PyTorch 2.4 or later."""

from __future__ import annotations

import string
from collections.abc import Callable
from typing import Any

import torch

from ascrig._operator import Operator, Parameter
from ascrig._runnable import Runnable

__all__ = ["custom_op"]


def _schema_of(op: Operator) -> str:
    updated = [output.name for output in op.outputs if any(output.name == one.name for one in op.inputs)]

    def declare(parameter: Parameter) -> str:
        kind = "str" if parameter.kind == "group" else parameter.kind
        if parameter.name in updated:
            kind += f"({string.ascii_lowercase[updated.index(parameter.name)]}!)"
        return kind + {"required": "", "optional": "?", "list": "[]"}[parameter.presence] + f" {parameter.name}"

    parameters = [*op.inputs, *op.attributes]
    # Only those that no required one follows can have a default.
    needed = max((at + 1 for at, one in enumerate(parameters) if one.presence != "optional"), default=0)
    arguments = [declare(one) + "=None" * (at >= needed) for at, one in enumerate(parameters)]
    results = ["Tensor[]" if one.presence == "list" else "Tensor" for one in _fresh_outputs(op)]
    return f"({', '.join(arguments)}) -> " + (results[0] if len(results) == 1 else f"({', '.join(results)})")


def _fresh_outputs(op: Operator) -> list[Parameter]:
    inputs = {parameter.name for parameter in op.inputs}
    return [output for output in op.outputs if output.name not in inputs and output.presence != "optional"]


def _called_by_name(runnable: Runnable, schema: Any) -> Callable[..., Any]:
    names = [argument.name for argument in schema.arguments]
    defaults = {argument.name: argument.default_value for argument in schema.arguments if argument.has_default_value()}

    def call(*arguments: Any, **named: Any) -> Any:
        __tracebackhide__ = True
        value = runnable(**{**defaults, **dict(zip(names, arguments)), **named})
        if not isinstance(runnable, Operator):
            return value
        outputs = dict(zip((one.name for one in runnable.outputs), value if isinstance(value, tuple) else (value,)))
        fresh = tuple(outputs[one.name] for one in _fresh_outputs(runnable))
        return fresh if len(fresh) > 1 else fresh[0] if fresh else None

    return call


def custom_op(name: str, target: Callable[..., Any], schema: str | None = None) -> Any:
    """Registers `target` as `torch.ops.<namespace>.<name>`, for a `name` such as "my::add", and returns the op.

    An `Operator` brings its schema. A `Fusion` or a `Launch` needs one, whose argument names are its own. A function
    that calls any of them may have type annotations instead. On meta and fake tensors they only plan, so the op also
    serves torch.compile.
    """
    if schema is None and isinstance(target, Operator):
        if target._has_lists:
            raise ValueError("a custom op is one rank's: give the operator no ranks=, and call it with a group's name")
        schema = _schema_of(target)
    if schema is None and isinstance(target, Runnable):
        raise TypeError(f'{target!r} needs a schema, such as "(Tensor x, Tensor b) -> Tensor"')
    function, mutated = target, []
    if schema is not None:
        schema = schema[max(schema.find("("), 0) :]  # a C++ binding's has the name in front
        parsed = torch._C.parse_schema(name + schema)
        mutated = [one.name for one in parsed.arguments if one.alias_info and one.alias_info.is_write]
        function = _called_by_name(target, parsed) if isinstance(target, Runnable) else target
    op = torch.library.custom_op(name, function, mutates_args=mutated, schema=schema)
    op.register_fake(function)
    return op
