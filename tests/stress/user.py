"""Runs the built `ascrig` under hard conditions. With ASCRIG_STRESS=full, the tests take their full sizes."""

import json
import os
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ.get("ASCRIG_BUILD_DIR", ROOT / "build"))
FULL = os.environ.get("ASCRIG_STRESS") == "full"
LOADS = HERE / "loads.asc"
MIB = 1 << 20

Words = Sequence[str | Path | int]

X = np.arange(512 * 64, dtype=np.float32).reshape(512, 64)
REPORTS = ("--report", "out/report.json", "--sarif", "out/findings.sarif", "--html", "out/page.html")
SUM = ("--in", "x=x.npy", "--in", "y=x.npy", "--out", "z=out/z.npy", *REPORTS)
INCREMENT = ("--kernel", "increment", "--blocks", 512, "--arg", "first=0", "--in", "rows=x.npy")

# Each writes into out/, and what out/z.npy must then hold.
JOBS: dict[str, tuple[Words, np.ndarray | None]] = {
    "run": (("run", LOADS, *REPORTS, "--trace", "out/trace.json", "--", "launches", 20), None),
    "launch": (("launch", LOADS, *INCREMENT, "--out", "rows=out/z.npy", *REPORTS), X + 1),
    "op": (("op", "add", *SUM), X + X),
    "project": (("op", "add_custom", "--project", ROOT / "ops/add_custom", *SUM), X + X),
    "fuse": (("fuse", "z = x * 2 + y", "--emit", "out/my_op", *SUM), X * 3),
    "new": (("new", "out/my_op"), None),
}


def sized(small: int, full: int) -> int:
    return full if FULL else small


@dataclass
class Ending:
    code: int
    stdout: str
    stderr: str
    cpu_seconds: float
    peak_bytes: int
    read_bytes: int
    written_bytes: int


class Run:
    def __init__(self, command: Words, **options) -> None:
        self.outputs = [tempfile.TemporaryFile(), tempfile.TemporaryFile()]  # noqa: SIM115
        options = {"stdin": subprocess.DEVNULL, "stdout": self.outputs[0], "stderr": self.outputs[1]} | options
        self.process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)

    def finish(self) -> Ending:
        """The costs include those of the processes that it waited for."""
        os.waitid(os.P_PID, self.process.pid, os.WEXITED | os.WNOWAIT)
        try:
            counts = Path(f"/proc/{self.process.pid}/io").read_text().split()
        except OSError:  # not every kernel shows them
            counts = ["rchar:", "0", "wchar:", "0"]
        _, status, usage = os.wait4(self.process.pid, 0)
        self.process.returncode = os.waitstatus_to_exitcode(status)
        texts = []
        for output in self.outputs:
            with output:
                output.seek(0)
                texts.append(output.read().decode(errors="replace"))
        costs = usage.ru_utime + usage.ru_stime, usage.ru_maxrss << 10, int(counts[1]), int(counts[3])
        return Ending(self.process.returncode, *texts, *costs)

    def survivors(self) -> list[str]:
        names = []
        for path in Path("/proc").glob("[0-9]*/stat"):
            try:
                name, _, rest = path.read_text().rpartition(")")
            except OSError:
                continue
            state, _, _, session = rest.split()[:4]
            if int(session) == self.process.pid and state != "Z":
                names.append(name)
        return names


class User:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.out = folder / "out"
        for name in ("out", "tmp"):
            (folder / name).mkdir(parents=True)
        np.save(folder / "x.npy", X)
        self.environment = {name: value for name, value in os.environ.items() if name != "CXX"}
        self.environment["TMPDIR"] = str(folder / "tmp")

    def use_cache(self, folder: Path) -> None:
        self.environment["ASCRIG_CACHE_DIR"] = str(folder)

    def start(self, *arguments, caps: Mapping[int, int] | None = None, through: Words = (), **options) -> Run:
        def set_caps() -> None:
            for kind, most in {resource.RLIMIT_CORE: 0, **(caps or {})}.items():
                resource.setrlimit(kind, (most, most))

        command = [*through, BUILD / "bin/ascrig", *arguments]
        return Run(command, cwd=self.folder, env=self.environment, preexec_fn=set_caps, **options)

    def run(self, *arguments, code: int | None = 0, **options) -> Ending:
        ending = self.start(*arguments, **options).finish()
        assert code in (None, ending.code), ending.stderr
        return ending

    def write(self, name: str, text: str) -> str:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)
        return name

    def clear_outputs(self) -> None:
        shutil.rmtree(self.out)
        self.out.mkdir()

    def outputs(self) -> dict[str, bytes]:
        """All but the hidden drafts."""
        paths = [path.relative_to(self.out) for path in self.out.rglob("*") if path.is_file()]
        return {str(path): (self.out / path).read_bytes() for path in paths if not str(path).startswith(".ascrig-")}

    def check_outputs(self, job: str, whole: Mapping[str, bytes] | None = None) -> None:
        """Whatever is there is whole and right. `whole` is what an undisturbed run wrote."""
        found = self.outputs()
        for name, data in found.items():
            if name == "z.npy":
                np.testing.assert_array_equal(np.load(self.out / name), JOBS[job][1])
            elif name == "page.html":
                assert data.rstrip().endswith(b"</html>")
            elif not name.startswith("my_op/"):
                assert not json.loads(data).get("findings")
        if whole is not None and (self.out / "my_op").exists():
            project = [name for name in whole if name.startswith("my_op/")]
            assert {name: found.get(name) for name in project} == {name: whole[name] for name in project}

    def run_undisturbed(self, job: str) -> dict[str, bytes]:
        self.clear_outputs()
        self.run(*JOBS[job][0])
        self.check_outputs(job)
        whole = self.outputs()
        assert whole and ("z.npy" in whole) == (JOBS[job][1] is not None)
        return whole
