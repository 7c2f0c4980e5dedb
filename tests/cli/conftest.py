"""Runs the built `ascrig` as a user would, in a folder whose name has a space."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("ASCRIG_BUILD_DIR", Path(__file__).parents[2] / "build"))


class User:
    def __init__(self, folder):
        self.build = BUILD
        self.program = BUILD / "bin" / "ascrig"
        self.folder = folder / "my work"
        shutil.copytree(Path(__file__).parent / "sources", self.folder)
        self.environment = {name: value for name, value in os.environ.items() if name != "CXX"}
        self.environment["ASCRIG_CACHE_DIR"] = str(folder / "the cache")

    def start(self, *arguments, **environment):
        return subprocess.Popen(
            [self.program, *arguments],
            cwd=self.folder,
            env=self.environment | environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, command, *arguments, code=0, typed="", **environment):
        """Checks the exit code and the report's verdict, and returns the outputs and the report."""
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        process = self.start(command, "--report", report, *arguments, **environment)
        stdout, stderr = process.communicate(typed, timeout=300)
        assert process.returncode == code, stderr
        result = subprocess.CompletedProcess(arguments, code, stdout, stderr)
        result.report = json.loads(report.read_text())
        assert result.report["verdict"] == ["clean", "failed", "invalid", "findings", "unsupported", "timeout"][code]
        return result

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        return name

    def products(self):
        return set(Path(self.environment["ASCRIG_CACHE_DIR"]).glob("*/*"))


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    """One for a module, so that its tests share what is compiled."""
    return User(tmp_path_factory.mktemp("cli"))
