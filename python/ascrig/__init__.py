"""Runs, checks and times Ascend C kernels on NumPy arrays and PyTorch tensors."""
