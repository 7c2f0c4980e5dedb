"""The only file of this folder that knows of ascrig. test_torch_npu.py runs the folder."""

from pathlib import Path

import ascrig
from ascrig import torch_npu

project = Path(__file__).parents[2] / "projects/project"
torch_npu.bind("mine::npu_affine", ascrig.Operator("affine", project))
torch_npu.bind("mine::npu_sum_of_ranks", ascrig.Operator("sum_of_ranks", project))
