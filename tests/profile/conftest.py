import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
BUILD = Path(os.environ["ASCRIG_BUILD_DIR"])


class User:
    """Runs `ascrig` in a folder whose name has a space."""

    program = BUILD / "bin/ascrig"
    kernels = HERE / "kernels.asc"

    def __init__(self, folder):
        self.folder = folder / "my work"
        self.folder.mkdir()

    def start(self, *command, code=0, **variables):
        environment = {name: value for name, value in os.environ.items() if "COLOR" not in name} | variables
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=600)
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def ascrig(self, *arguments, **settings):
        return self.start(self.program, *arguments, **settings)

    def run(self, plan, *options, **settings):
        return self.ascrig("run", self.kernels, *options, "--", *plan.split(), **settings)

    def json(self, name):
        return json.loads((self.folder / name).read_text())

    def line_of(self, mark):
        lines = self.kernels.read_text().splitlines()
        return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// at: {mark}"))


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.fixture(scope="session")
def mpirun():
    if not shutil.which("mpirun") or not list(BUILD.glob("lib/**/*mpi*.so")):
        pytest.skip("there is no Open MPI")
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca", "btl", "self,vader"]
