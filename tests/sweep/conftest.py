"""Runs `ascrig sweep` as a user would, in a folder whose name needs quoting."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ASCRIG_BUILD_DIR", ROOT / "build")).resolve()
VERDICTS = ["clean", "failed", "invalid", "findings", "unsupported", "timeout"]


class Desk:
    root = ROOT

    def __init__(self, folder):
        self.folder = folder / "it's $mine"
        self.scratch = folder / "scratch"
        self.folder.mkdir()
        self.scratch.mkdir()
        path = os.pathsep.join([str(BUILD / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
        self.environment = os.environ | {"PATH": path, "TMPDIR": str(self.scratch)}

    def shell(self, line, code, folder=None):
        result = subprocess.run(
            ["sh", "-c", line], cwd=folder or self.folder, env=self.environment, capture_output=True, text=True
        )
        assert result.returncode == code, result.stdout + result.stderr
        assert not list(self.scratch.iterdir())
        return result

    def run(self, line, code=0, folder=None):
        """Checks the exit code and the report's verdict. The result has the report, and its member `sweep`."""
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        result = self.shell(f"{line} --report {shlex.quote(str(report))}", code, folder)
        result.report = json.loads(report.read_text())
        result.sweep = result.report.get("sweep")
        assert result.report["verdict"] == VERDICTS[code]
        return result

    def sweep(self, words, code=0):
        return self.run("ascrig sweep " + words, code)

    def write(self, name, text):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
