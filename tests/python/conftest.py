import subprocess
import sys
import textwrap
from pathlib import Path

import ascrig
import pytest

HERE = Path(__file__).resolve().parent
KERNELS = HERE / "kernels.asc"
PROJECT = HERE.parent / "projects/project"
ADD, RACE, OVERRUN, CRASH, HANG, EXIT, KILL, PRINT, READ_OUTPUT, WARN = range(10)


def line_of(comment):
    return next(at for at, line in enumerate(KERNELS.read_text().split("\n"), 1) if line.endswith(f"// {comment}"))


def start_python(source, *arguments, **options):
    command = [sys.executable, "-c", textwrap.dedent(source), *map(str, arguments)]
    return subprocess.Popen(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


@pytest.fixture(scope="session")
def add():
    return ascrig.Kernel(KERNELS)[1]
