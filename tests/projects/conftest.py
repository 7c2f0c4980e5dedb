"""A copy of the project in a folder whose name has a space, and ways to run things on it as a user would."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("ASCRIG_BUILD_DIR", Path(__file__).parents[2] / "build"))


class Desk:
    def __init__(self, folder):
        self.folder = folder / "my work"
        self.project = self.folder / "project"
        shutil.copytree(Path(__file__).parent / "project", self.project)
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("ASCEND")}
        self.environment |= {"ASCRIG_CACHE_DIR": str(folder / "the cache"), "ASCRIG": str(BUILD / "bin" / "ascrig")}

    def start(self, command, code, **environment):
        result = subprocess.run(
            command, cwd=self.folder, env=self.environment | environment, capture_output=True, text=True, timeout=600
        )
        assert result.returncode == code, result.stdout + result.stderr
        return result

    def shell(self, script, code=0, **environment):
        return self.start(["bash", "-ec", 'eval "$("$ASCRIG" env)"\n' + script], code, **environment)

    def op(self, words, code=0, project="project"):
        """Checks the exit code and the report's verdict, and returns the outputs and the report."""
        report = self.folder / "report.json"
        report.unlink(missing_ok=True)
        command = [self.environment["ASCRIG"], "op", "--project", project, "--report", report, *words.split()]
        result = self.start(command, code)
        result.report = json.loads(report.read_text())
        assert result.report["verdict"] == ["clean", "failed", "invalid", "findings", "unsupported"][code]
        return result

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """One for a module, so that its tests share what is compiled."""
    return Desk(tmp_path_factory.mktemp("projects"))
