"""ascrig's stand-in for torch_npu. It can be imported only after ascrig.torch_npu.install()."""

import sys
from typing import Any

from ascrig.torch_npu import _npu as npu
from ascrig.torch_npu import install
from ascrig.torch_npu._fused import npu_all_gather_base_mm, npu_mm_all_reduce_base, npu_mm_reduce_scatter_base

__all__ = ["npu", "npu_all_gather_base_mm", "npu_mm_all_reduce_base", "npu_mm_reduce_scatter_base"]

install()
sys.modules["torch_npu.npu"] = npu


def __getattr__(name: str) -> Any:
    raise AttributeError(f"torch_npu.{name} is not modelled: ascrig's stand-in has only {', '.join(__all__)}")
