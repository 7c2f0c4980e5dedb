"""The command, libraries and headers of ascrig in a wheel. The command starts here, so that it imports no NumPy."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    command = os.path.join(os.path.dirname(__file__), "bin", "ascrig")
    os.execv(command, [command, *sys.argv[1:]])
