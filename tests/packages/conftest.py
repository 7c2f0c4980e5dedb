import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ASCRIG_BUILD_DIR", ROOT / "build"))


@pytest.fixture(scope="session")
def ascrig():
    return BUILD / "bin" / "ascrig"


@pytest.fixture
def run(tmp_path):
    """Runs a command in a folder whose name has a space, checks its exit code, and returns all that it printed."""

    def run(*command, code=0, **options):
        done = subprocess.run(
            command, cwd=run.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600, **options
        )
        assert code is None or done.returncode == code, done.stdout
        return done.stdout

    run.folder = tmp_path / "my work"
    run.folder.mkdir()
    return run
