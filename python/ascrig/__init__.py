"""Runs, checks and times Ascend C kernels on NumPy arrays and PyTorch tensors, with no NPU."""

from ascrig._arguments import Out, Tiling, Workspace
from ascrig._findings import Finding, FindingWarning, Line, Location
from ascrig._fusion import Fusion, fuse
from ascrig._kernel import Kernel, Launch
from ascrig._operator import Operator, Parameter
from ascrig._options import Options, configure
from ascrig._pool import stop_workers
from ascrig._profile import Profile
from ascrig._result import Error, FailedError, FindingsError, InvalidError, Result, TimedOutError, UnsupportedError
from ascrig._runnable import Runnable

__all__ = [
    "Error",
    "FailedError",
    "Finding",
    "FindingWarning",
    "FindingsError",
    "Fusion",
    "InvalidError",
    "Kernel",
    "Launch",
    "Line",
    "Location",
    "Operator",
    "Options",
    "Out",
    "Parameter",
    "Profile",
    "Result",
    "Runnable",
    "Tiling",
    "TimedOutError",
    "UnsupportedError",
    "Workspace",
    "configure",
    "fuse",
    "stop_workers",
]

# Tracebacks and pickles then name the package, and not its private modules.
for _name in __all__:
    globals()[_name].__module__ = __name__
