"""Times PyTorch and NumPy on request, in a process of its own so that its memory is counted against nothing.

It first prints its versions. Then each line of JSON on stdin, [runs, type, x shape, y shape], is answered by the best
seconds of each peer for z = x + y with z allocated beforehand.
"""

import json
import sys
import timeit

import numpy as np
import torch


def time_torch(runs: int, dtype: str, x_shape: list[int], y_shape: list[int]) -> float:
    x, y, z = (torch.full(shape, 1.5, dtype=getattr(torch, dtype)) for shape in (x_shape, y_shape, x_shape))
    return min(timeit.repeat(lambda: torch.add(x, y, out=z), number=1, repeat=runs))


def time_numpy(dtype: str, x_shape: list[int], y_shape: list[int]) -> float | None:
    if dtype == "bfloat16":
        return None
    x, y, z = (np.full(shape, 1.5, dtype=dtype) for shape in (x_shape, y_shape, x_shape))
    return timeit.timeit(lambda: np.add(x, y, out=z), number=1)


def main() -> None:
    torch.set_num_threads(int(sys.argv[1]))
    print(f"PyTorch {torch.__version__}, NumPy {np.__version__}", flush=True)
    for line in sys.stdin:
        runs, *case = json.loads(line)
        print(json.dumps([time_torch(runs, *case), time_numpy(*case)]), flush=True)


if __name__ == "__main__":
    main()
