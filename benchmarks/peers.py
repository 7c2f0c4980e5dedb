"""Times PyTorch and NumPy on request, in a process of its own so that its memory is counted against nothing.

It first prints its versions. Then each line of JSON on stdin is answered by the best seconds of each peer, with the
result allocated beforehand: ["add", runs, type, x shape, y shape] for x + y, ["sgemm", runs, m, k, n], or
["rows", runs, operator, rows, columns] for PyTorch's GELU or softmax.
"""

import json
import sys
import time
import timeit
from collections.abc import Callable

import numpy as np
import torch

SPIN_SECONDS = 0.3  # idle BLAS threads keep a core busy for a while, which would slow the next contender


def time_torch(runs: int, dtype: str, x_shape: list[int], y_shape: list[int]) -> float:
    x, y, z = (torch.full(shape, 1.5, dtype=getattr(torch, dtype)) for shape in (x_shape, y_shape, x_shape))
    return min(timeit.repeat(lambda: torch.add(x, y, out=z), number=1, repeat=runs))


def time_numpy(dtype: str, x_shape: list[int], y_shape: list[int]) -> float | None:
    if dtype == "bfloat16":
        return None
    x, y, z = (np.full(shape, 1.5, dtype=dtype) for shape in (x_shape, y_shape, x_shape))
    return timeit.timeit(lambda: np.add(x, y, out=z), number=1)


def time_add(runs: int, dtype: str, x_shape: list[int], y_shape: list[int]) -> list[float | None]:
    return [time_torch(runs, dtype, x_shape, y_shape), time_numpy(dtype, x_shape, y_shape)]


def time_sgemm(runs: int, m: int, k: int, n: int) -> list[float | None]:
    a, b, c = (np.full(shape, 0.5, dtype=np.float32) for shape in ((m, k), (k, n), (m, n)))
    x, y, z = map(torch.from_numpy, (a, b, c))
    seconds: list[float | None] = []
    for multiply in (lambda: torch.mm(x, y, out=z), lambda: np.matmul(a, b, out=c)):
        seconds.append(min(timeit.repeat(multiply, number=1, repeat=runs)))
        time.sleep(SPIN_SECONDS)
    return seconds


def time_rows(runs: int, name: str, rows: int, columns: int) -> list[float | None]:
    x = torch.linspace(-4, 4, columns).repeat(rows, 1)
    y = torch.zeros_like(x)
    operators = {
        "gelu": lambda: torch.ops.aten.gelu.out(x, approximate="tanh", out=y),
        "exact gelu": lambda: torch.ops.aten.gelu.out(x, out=y),
        "softmax": lambda: torch.softmax(x, -1, out=y),
    }
    return [min(timeit.repeat(operators[name], number=1, repeat=runs)), None]


def main() -> None:
    torch.set_num_threads(int(sys.argv[1]))
    print(f"PyTorch {torch.__version__}, NumPy {np.__version__}", flush=True)
    timers: dict[str, Callable[..., list[float | None]]] = {"add": time_add, "sgemm": time_sgemm, "rows": time_rows}
    for line in sys.stdin:
        kind, *case = json.loads(line)
        print(json.dumps(timers[kind](*case)), flush=True)


if __name__ == "__main__":
    main()
