"""torch_npu's three fused functions, on ascrig's own MC2 operators."""

from __future__ import annotations

from typing import Any

import torch

from ascrig._operator import Operator
from ascrig._result import InvalidError, UnsupportedError
from ascrig.torch_npu._hccl import backends

_ALL_GATHER = Operator("all_gather_matmul")
_REDUCE_SCATTER = Operator("matmul_reduce_scatter")
_ALL_REDUCE = Operator("matmul_all_reduce")


def _call(op: Operator, x2: torch.Tensor, group: str, size: int | None, further: dict[str, Any], **named: Any) -> Any:
    __tracebackhide__ = True
    for name, value in further.items():
        if value is not None and not (name == "antiquant_group_size" and value == 0):
            raise UnsupportedError(f"the argument {name} is not modelled: only float16 and bfloat16 products are")
    if not group:
        raise InvalidError("hcom is empty: get_hccl_comm_name gives it")
    if size is not None and group in backends and backends[group].size() != size:
        raise InvalidError(f"world_size is {size}, and the group has {backends[group].size()} ranks")
    # A device takes the other kernel for a view of a transposed weight, so this does too.
    is_transposed = x2.dim() == 2 and not x2.is_contiguous() and x2.t().is_contiguous()
    return op(x2=x2.t() if is_transposed else x2, group=group, is_trans_b=is_transposed, **named)


def npu_all_gather_base_mm(
    x1: torch.Tensor,
    x2: torch.Tensor,
    hcom: str,
    world_size: int,
    *,
    bias: torch.Tensor | None = None,
    gather_index: int = 0,
    gather_output: bool = True,
    comm_turn: int = 0,
    **further: Any,
) -> tuple[torch.Tensor, torch.Tensor]:
    __tracebackhide__ = True
    named = {"x1": x1, "bias": bias, "gather_index": gather_index, "comm_turn": comm_turn}
    y, gathered = _call(_ALL_GATHER, x2, hcom, world_size, further, is_gather_out=gather_output, **named)
    return y, gathered if gather_output else x1.new_empty(0)


def npu_mm_reduce_scatter_base(
    x1: torch.Tensor,
    x2: torch.Tensor,
    hcom: str,
    world_size: int,
    *,
    reduce_op: str = "sum",
    bias: torch.Tensor | None = None,
    comm_turn: int = 0,
    **further: Any,
) -> torch.Tensor:
    __tracebackhide__ = True
    named = {"x1": x1, "bias": bias, "reduce_op": reduce_op, "comm_turn": comm_turn}
    return _call(_REDUCE_SCATTER, x2, hcom, world_size, further, **named)


def npu_mm_all_reduce_base(
    x1: torch.Tensor,
    x2: torch.Tensor,
    hcom: str,
    *,
    reduce_op: str = "sum",
    bias: torch.Tensor | None = None,
    x3: torch.Tensor | None = None,
    comm_turn: int = 0,
    **further: Any,
) -> torch.Tensor:
    """Each rank adds its own `x3` before the sum. Here PyTorch adds that up, and not the kernel."""
    __tracebackhide__ = True
    y = _call(_ALL_REDUCE, x2, hcom, None, further, x1=x1, bias=bias, reduce_op=reduce_op, comm_turn=comm_turn)
    if x3 is None:
        return y
    if x3.shape != y.shape or x3.dtype != y.dtype:
        raise InvalidError(f"x3 must have the output's type and shape, {y.dtype} and {tuple(y.shape)}")
    addend = x3.float()
    backends[hcom].allreduce([addend]).wait()
    return (y.float() + addend).to(y.dtype)
