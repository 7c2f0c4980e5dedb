"""`python -m ascrig` is the command `ascrig`."""

import os
import signal
import sys

from ascrig._prefix import executable

if __name__ == "__main__":
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(executable(), [str(executable()), *sys.argv[1:]])
