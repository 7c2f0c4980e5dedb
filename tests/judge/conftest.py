"""Runs the built `ascrig` in a folder of its own. Most cases are shell scripts, which need no compiler."""

import json
import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("ASCRIG_BUILD_DIR", Path(__file__).parents[2] / "build"))


class Desk:
    def __init__(self, root):
        self.folder = root / "my 算子"
        self.scratch = root / "tmp"
        self.folder.mkdir()
        self.scratch.mkdir()
        self.environment = {name: value for name, value in os.environ.items() if name != "CXX"}
        self.environment |= {"ASCRIG_CACHE_DIR": str(root / "cache"), "TMPDIR": str(self.scratch), "TERM": "xterm"}

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return name

    def script(self, name, body):
        (self.folder / self.write(name, f"#!/bin/sh\n{body}\n")).chmod(0o755)
        return name

    def read(self, name):
        path = self.folder / name
        return path.read_text() if path.exists() else ""

    def start(self, *arguments, **settings):
        settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": self.environment} | settings
        return subprocess.Popen([BUILD / "bin/ascrig", *arguments], cwd=self.folder, encoding="utf-8", **settings)

    def run(self, *arguments, code, **settings):
        process = self.start(*arguments, **settings)
        stdout, stderr = process.communicate(timeout=300)
        assert process.returncode == code, stderr
        return subprocess.CompletedProcess(arguments, code, stdout, stderr)

    def judge(self, *arguments, code):
        """The records on stdout, by case."""
        lines = self.run("judge", *arguments, code=code).stdout.split("\n")[:-1]
        return {record["case"]: record for record in map(json.loads, lines)}

    def results(self):
        return [json.loads(line) for line in self.read("results.jsonl").split("\n")[:-1]]


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


@pytest.fixture(scope="module")
def shared_desk(tmp_path_factory):
    """For tests that share what is compiled."""
    return Desk(tmp_path_factory.mktemp("judge"))
