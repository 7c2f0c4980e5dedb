"""Bare kernels, as `ascrig launch` runs them."""

from __future__ import annotations

import operator
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ascrig._arguments import Out, Tiling, Workspace, by_name, spell_fields, spell_value
from ascrig._call import Call
from ascrig._options import Options, Path, absolute_paths, build_fields
from ascrig._result import InvalidError
from ascrig._runnable import Configurable, Runnable, Sources
from ascrig._tensors import is_tensor

if TYPE_CHECKING:
    from typing_extensions import Unpack

_MOST_BLOCKS = 65535


class _Files(Sources):
    """The files as they were at one time, and what the kernel's parameters were then."""

    def __init__(self, stamps: list[int] | None = None) -> None:
        super().__init__()
        self.stamps = stamps
        self.parameters: list[str] | None = None


class Kernel(Configurable):
    """A `__global__` function of a source. `kernel[blocks](...)` launches it.

    The first file defines the kernel. `name` chooses among several, and gives a template its arguments.
    """

    def __init__(
        self,
        files: Path | Iterable[Path],
        name: str = "",
        *,
        defines: Mapping[str, object] = {},
        include: Path | Iterable[Path] = (),
        flags: Iterable[str] = (),
        **options: Unpack[Options],
    ) -> None:
        super().__init__(options, None)
        self.files = absolute_paths(files)
        self.name = name
        if not self.files:
            raise InvalidError("a kernel needs a source file")
        self._fields = [*(f"file={file}" for file in self.files), f"name={name}"]
        self._fields += build_fields(defines, include, flags)
        self._latest = _Files()
        self._current_files()

    def _current_files(self) -> _Files:
        try:
            stamps = [part for status in map(os.stat, self.files) for part in (status.st_ctime_ns, status.st_size)]
        except OSError as problem:
            raise InvalidError(f"cannot read {problem.filename}: {problem.strerror}") from None
        if stamps != self._latest.stamps:
            self._sources = self._latest = _Files(stamps)
        return self._latest

    @property
    def parameters(self) -> list[str]:
        """Their names, in order."""
        files = self._current_files()
        if files.parameters is None:
            files.parameters = self._describe(["do=describe kernel", *self._fields]).get("parameter", [])
        return files.parameters

    def __getitem__(self, blocks: int) -> Launch:
        return Launch(self, blocks)

    def __repr__(self) -> str:
        return f"ascrig.Kernel({self.files[0]!r}" + (f", {self.name!r})" if self.name else ")")


class Launch(Runnable):
    """A kernel and its number of blocks. A call takes the kernel's parameters, in order or by name."""

    def __init__(self, kernel: Kernel, blocks: int) -> None:
        self.kernel = kernel
        self.blocks = operator.index(blocks)
        if not 1 <= self.blocks <= _MOST_BLOCKS:
            raise InvalidError(f"a launch has 1 to {_MOST_BLOCKS} blocks, not {blocks}")
        self._options = kernel._options

    def _prepare(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> Call:
        __tracebackhide__ = True
        kernel = self.kernel
        self._sources = files = kernel._current_files()
        if arguments:
            named = by_name("the kernel", files.parameters or kernel.parameters, arguments, named)
        call = Call(["do=kernel", f"blocks={self.blocks}", *kernel._fields], may_write_inputs=True)
        for name, value in named.items():
            if name and not name.replace("$", "_").isidentifier():
                raise TypeError(f"{name!r} is not the name of a parameter")
            if name:  # one with no name is not used
                _bind(call, name, value)
        return call

    def __repr__(self) -> str:
        return f"{self.kernel!r}[{self.blocks}]"


def _bind(call: Call, name: str, value: Any) -> None:
    if is_tensor(value):
        call.add_input(name, value)
    elif isinstance(value, Out):
        if value.shape is None or value.dtype is None:
            raise InvalidError(f"{name}: a bare kernel's Out needs a shape and a type")
        call.add_output(name, value)
    elif isinstance(value, Workspace):
        call.fields.append(f"workspace={operator.index(value.bytes)}")
    elif isinstance(value, Tiling):
        _bind_tiling(call, value)
    elif isinstance(value, Mapping | bytes) and "tiling" in name.lower():
        _bind_tiling(call, Tiling(value))
    elif isinstance(value, Mapping):
        call.fields += (f"argument={field}" for field in spell_fields(f"{name}.", value))
    else:
        call.fields.append(f"argument={name}={0 if value is None else spell_value(name, value)}")


def _bind_tiling(call: Call, tiling: Tiling) -> None:
    call.fields.append(f"tiling_key={operator.index(tiling.key)}")
    if isinstance(tiling.data, Mapping):
        call.fields.append(f"tiling={tiling.struct}:{','.join(spell_fields('', tiling.data))}")
    else:
        call.fields += [f"tiling={tiling.struct}:", f"tiling_bytes={bytes(tiling.data).hex()}"]
