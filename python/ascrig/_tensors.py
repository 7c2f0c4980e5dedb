"""The tensors of NumPy, PyTorch and whatever else speaks DLPack, seen alike."""

from __future__ import annotations

import functools
import sys
from typing import Any

import numpy as np

from ascrig._core import View
from ascrig._result import InvalidError

#: The worker's name for each type, by NumPy's and PyTorch's.
_SHORT_NAMES = {
    "bool": "bool",
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"u{bits}" for bits in (8, 16, 32, 64)},
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
    "bfloat16": "bf16",
    "float8_e4m3fn": "f8e4m3",
    "float8_e5m2": "f8e5m2",
    "float8_e8m0fnu": "f8e8m0",
    "complex32": "c32",
    "complex64": "c64",
}
_LONG_NAMES = {short: long for long, short in _SHORT_NAMES.items()}
_DLPACK_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
_DLPACK_BOOL = 6
_BITS = {1: np.uint8, 2: np.uint16, 4: np.uint32, 8: np.uint64}


def is_tensor(value: object) -> bool:
    return hasattr(value, "__dlpack__")


def _is_torch(value: object, kind: str = "Tensor") -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, getattr(torch, kind))


@functools.cache
def short_name(dtype: Any) -> str:
    """Of a NumPy or PyTorch type, or of its name."""
    name = str(dtype).removeprefix("torch.")
    if name not in _SHORT_NAMES and name not in _LONG_NAMES and not _is_torch(dtype, "dtype"):
        try:
            name = np.dtype(dtype).name
        except TypeError:
            raise InvalidError(f"{dtype!r} is not a type of element") from None
    if name in _SHORT_NAMES or name in _LONG_NAMES:
        return _SHORT_NAMES.get(name, name)
    raise InvalidError(f"the type {name} is not one that a kernel takes: use one of {', '.join(_SHORT_NAMES)}")


@functools.lru_cache(maxsize=1024)
def spell_shape(shape: tuple[int, ...]) -> str:
    return f"[{','.join(map(str, shape))}]"


def _as_bits(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """DLPack cannot carry the types of ml_dtypes, nor older NumPy's bool."""
    return array.view(_BITS[array.itemsize])


class Tensor:
    """A caller's tensor. `view` is None for PyTorch's meta and fake ones, which have no elements."""

    __slots__ = ("dtype", "exchanged", "is_torch", "original", "shape", "view")

    def __init__(self, value: Any) -> None:
        self.original = value
        self.is_torch = False
        self.view: View | None = None
        if isinstance(value, np.ndarray | np.generic):
            self._take_numpy(np.asarray(value))
        elif _is_torch(value):
            self._take_torch(value)
        else:
            self._take_other(value)
        self.shape: tuple[int, ...] = self.view.shape if self.view else tuple(map(int, value.shape))

    def _open(self, exchanged: Any) -> View:
        #: What the elements are read and written through.
        self.exchanged = exchanged
        try:
            self.view = View(exchanged)
        except TypeError:
            raise InvalidError("a tensor must be dense and in the host's memory") from None
        return self.view

    def _take_numpy(self, array: np.ndarray[Any, Any]) -> None:
        self.dtype = short_name(array.dtype)
        if not array.dtype.isnative or not array.flags.aligned:
            array = array.astype(array.dtype.newbyteorder("="))
            array.flags.writeable = False
        self._open(_as_bits(array))

    def _take_torch(self, tensor: Any) -> None:
        torch = sys.modules["torch"]
        self.is_torch = True
        self.dtype = short_name(tensor.dtype)
        if tensor.is_meta or (type(tensor) is not torch.Tensor and isinstance(tensor, torch._subclasses.FakeTensor)):
            return
        if tensor.requires_grad:
            tensor = tensor.detach()
        if tensor.is_conj() or tensor.is_neg():
            # DLPack would drop the sign. A copy that cannot be written keeps a kernel's stores from being lost.
            array = tensor.resolve_conj().resolve_neg().numpy()
            array.flags.writeable = False
            return self._take_numpy(array)
        self._open(tensor.view(torch.uint8) if self.dtype.startswith("f8") else tensor)

    def _take_other(self, value: Any) -> None:
        kind, bits = self._open(value).element
        self.dtype = short_name("bool" if kind == _DLPACK_BOOL else f"{_DLPACK_KINDS.get(kind, 'unknown')}{bits}")
        self.exchanged = None  # such a library's arrays may be immutable, and DLPack does not always say


@functools.cache
def _numpy_type(dtype: str) -> np.dtype[Any]:
    name = _LONG_NAMES.get(dtype, dtype)
    if hasattr(np, name + "_" * (name == "bool")):
        return np.dtype(name)
    try:
        import ml_dtypes

        return np.dtype(getattr(ml_dtypes, name))
    except (ImportError, AttributeError):
        raise InvalidError(f"NumPy has no {name}: install ml_dtypes, or pass PyTorch tensors") from None


def new_tensor(shape: tuple[int, ...], dtype: str, like: Any) -> tuple[Any, Any]:
    """An unwritten tensor, and what to write it through. It is PyTorch's if `like` is a tensor or type of that."""
    if like is None:
        array = np.empty(shape, _numpy_type(dtype))
        return array, _as_bits(array)
    torch = sys.modules["torch"]
    if not hasattr(torch, name := _LONG_NAMES.get(dtype, dtype)):
        raise InvalidError(f"PyTorch has no type {name}")
    if isinstance(like, torch.dtype):
        tensor = torch.empty(shape, dtype=getattr(torch, name))
    else:
        tensor = like.new_empty(shape, dtype=getattr(torch, name))
    return tensor, tensor.view(torch.uint8) if dtype.startswith("f8") else tensor


def is_torch_type(dtype: object) -> bool:
    return _is_torch(dtype, "dtype")
