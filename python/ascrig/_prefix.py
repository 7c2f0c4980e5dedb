"""Finds the command that was built or installed together with this package."""

import functools
import os
from pathlib import Path

# From the folder that holds this package to the one that holds bin/ascrig.
_PREFIXES = (
    "ascrig_native",  # a wheel
    "..",  # a build tree, where the package is in python/
    "../../..",  # the .deb and `cmake --install`, where it is in lib/python3/dist-packages/
)


@functools.cache
def executable() -> Path:
    """The native `ascrig`. One on the PATH is never taken, since it may be of another release."""
    # A build tree links to this file and a user may link to its folder, so only the folder is resolved.
    holder = Path(__file__).parent.resolve().parent
    for prefix in _PREFIXES:
        command = Path(os.path.normpath(holder / prefix), "bin", "ascrig").resolve()
        if command.is_file() and (command.parents[1] / "lib/ascrig/cann/lib64/libascrig.so").is_file():
            return command
    raise FileNotFoundError(
        f"the Python package in {holder} has no `ascrig` command beside it: install it again, "
        "or in a checkout build it and put build/python on PYTHONPATH"
    )
