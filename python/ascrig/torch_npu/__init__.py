"""A stand-in for torch_npu, so that tests which were written for a device run unedited."""

from __future__ import annotations

import contextlib
import importlib.util
import multiprocessing
import pickle
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ascrig import _options

__all__ = ["bind", "install"]

# It holds the module `torch_npu`, and goes last on the path. Spawned processes are given their parent's path.
_FOLDER = str(Path(__file__).parent / "_importable")

_is_installed = False
_bindings: dict[str, tuple[Callable[..., Any], str | None]] = {}


def _has_real_one() -> bool:
    loaded = sys.modules.get("torch_npu")
    if loaded is not None:
        return not getattr(loaded, "__file__", "").startswith(_FOLDER)
    found = importlib.util.find_spec("torch_npu")
    # A mere folder of that name is no package.
    return found is not None and found.origin is not None and not found.origin.startswith(_FOLDER)


def install() -> bool:
    """Makes `import torch_npu`, `.npu()` and the rest work, here and in processes that multiprocessing starts.

    If a real torch_npu can be imported, this changes nothing, warns, and returns False.
    """
    global _is_installed
    if _is_installed:
        return True
    if _has_real_one():
        warnings.warn("a real torch_npu is installed, so ascrig does not stand in for it", stacklevel=2)
        return False
    from ascrig.torch_npu import _hccl, _placement

    _placement.install()
    _hccl.install()
    _is_installed = True
    if _FOLDER not in sys.path:
        sys.path.append(_FOLDER)
    # A new process's settings are copied from its parent's, and unpickled before its target is.
    vars(multiprocessing.current_process())["_config"]["ascrig"] = _Inheritance()
    return True


def bind(name: str, target: Callable[..., Any], schema: str | None = None) -> bool:
    """Installs the stand-in, and does what `ascrig.torch.custom_op` does. Beside a real torch_npu it does neither."""
    if not install():
        return False
    from ascrig.torch import custom_op

    custom_op(name, target, schema)
    _bindings[name] = (target, schema)
    return True


class _Inheritance:
    def __reduce__(self) -> tuple[Callable[..., _Inheritance], tuple[Any, ...]]:
        bindings = {}
        for name, binding in _bindings.items():
            with contextlib.suppress(pickle.PicklingError, AttributeError):  # a lambda cannot be sent
                bindings[name] = pickle.dumps(binding)
        return _inherit, (_options.defaults(), bindings)


def _inherit(defaults: _options.Spelled, bindings: dict[str, bytes]) -> _Inheritance:
    install()
    for name, binding in bindings.items():
        target, schema = pickle.loads(binding)
        if name not in _bindings:
            bind(name, target, schema)
    _options.restore_defaults(defaults)
    return _Inheritance()
