"""The references of the built-in fused operators. The first axis of each tensor is the rank."""

import numpy as np


def products(x1: np.ndarray, x2: np.ndarray, bias: np.ndarray | None, is_trans_b: bool) -> np.ndarray:
    terms = np.stack([left @ (right.T if is_trans_b else right) for left, right in zip(x1, x2)])
    return terms if bias is None else np.stack([term + row for term, row in zip(terms, bias)])


def all_gather_matmul(
    x1: np.ndarray, x2: np.ndarray, bias: np.ndarray | None = None, is_trans_b: bool = False, is_gather_out: bool = True
) -> dict[str, np.ndarray]:
    gathered = np.stack([np.concatenate(list(x1))] * len(x1))
    return {"y": products(gathered, x2, bias, is_trans_b)} | ({"gather_out": gathered} if is_gather_out else {})


def matmul_reduce_scatter(
    x1: np.ndarray, x2: np.ndarray, bias: np.ndarray | None = None, is_trans_b: bool = False
) -> np.ndarray:
    return np.stack(np.split(products(x1, x2, bias, is_trans_b).sum(axis=0), len(x1)))


def matmul_all_reduce(
    x1: np.ndarray, x2: np.ndarray, bias: np.ndarray | None = None, is_trans_b: bool = False
) -> np.ndarray:
    return np.stack([products(x1, x2, bias, is_trans_b).sum(axis=0)] * len(x1))
