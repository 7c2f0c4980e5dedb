"""--sarif, --suppressions, --stop-on-error and the printed text, as a user meets them."""

import json
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ASCRIG = Path(os.environ["ASCRIG_BUILD_DIR"]) / "bin/ascrig"
SOURCE = "my kernels/故障 #1.asc"
SOURCE_URI = "my%20kernels/%E6%95%85%E9%9A%9C%20%231.asc"
TEXT = (Path(__file__).parent / "faults.asc").read_text()
LAUNCH = ["launch", SOURCE, "--kernel", "race", "--blocks", "1", "--in", "z=f32[64]"]
needs_gdb = pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")


def line_of(mark):
    return next(number for number, line in enumerate(TEXT.splitlines(), 1) if line.endswith(f"// at: {mark}"))


class Project:
    def __init__(self, root):
        self.root = root
        self.environment = {name: value for name, value in os.environ.items() if "COLOR" not in name}
        for folder in (".git", "build", "my kernels"):
            (root / folder).mkdir()
        (root / SOURCE).write_text(TEXT)
        self.ascrig("cc", "--npu-arch=dav-2201", "-O0", "-g", SOURCE, "-o", "faults", code=0)

    def start(self, *command, code, folder=".", typed="", stderr=subprocess.PIPE, **environment):
        done = subprocess.run(
            command,
            cwd=self.root / folder,
            env=self.environment | environment,
            input=typed,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            timeout=300,
        )
        assert done.returncode == code, done.stderr
        return done

    def ascrig(self, *arguments, **settings):
        return self.start(ASCRIG, *arguments, **settings)

    def faults(self, kernels, options="", **settings):
        return self.start(self.root / "faults", *kernels.split(), ASCRIG_OPTIONS=options, **settings)

    def take(self, name):
        contents = json.loads((self.root / name).read_text())
        (self.root / name).unlink()
        return contents


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("report"))


def place_of(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def test_sarif_has_every_line_relative_to_the_repository(project):
    project.faults("race misprint collide", "--sarif ../out.sarif", folder="build", code=3)
    log = project.take("out.sarif")
    (run,) = log["runs"]
    race, misprint, collision = run["results"]
    compute, store, call = ((SOURCE_URI, line_of(mark)) for mark in ("compute", "store", "call"))
    assert log["version"] == "2.1.0"
    assert run["originalUriBaseIds"]["%SRCROOT%"]["uri"] == project.root.resolve().as_uri() + "/"
    assert run["tool"]["driver"]["rules"][misprint["ruleIndex"]]["id"] == misprint["ruleId"] == "misprint"
    assert (race["level"], race["occurrenceCount"], misprint["level"]) == ("error", 4, "warning")
    assert [place_of(location) for location in race["locations"]] == [compute]
    assert [place_of(location) for location in race["relatedLocations"][:2]] == [compute, store]
    assert "[read](2)" in race["message"]["text"]
    assert [place_of(frame["location"]) for frame in race["stacks"][0]["frames"]] == [store, call]
    assert [place_of(step["location"]) for step in race["codeFlows"][0]["threadFlows"][0]["locations"]] == [call, store]
    assert len(collision["stacks"]) == 1


def test_fingerprints_differ_and_outlast_an_edit_above(project):
    def fingerprints(program):
        project.ascrig("run", program, "--sarif", "out.sarif", "--", "race", "collide", code=3)
        results = project.take("out.sarif")["runs"][0]["results"]
        return {result["partialFingerprints"]["primaryLocationLineHash"] for result in results}

    moved = project.root / "build" / Path(SOURCE).name
    moved.write_text("\n\n" + TEXT)
    assert len(fingerprints("faults")) == 2
    assert fingerprints(moved) == fingerprints("faults")


@pytest.mark.parametrize(
    ("arguments", "code", "results", "cause"),
    [
        (["run", "faults"], 0, 0, None),
        (["run", "/bin/false"], 1, 0, "exited"),
        (["run", "--bogus{0}", "faults"], 2, 0, "--bogus{{0}}"),
        (["run", "faults", "--suppressions", "absent.txt"], 2, 0, "absent.txt"),
        pytest.param(["run", "faults", "--timeout", "0.5", "--", "spin"], 5, 1, None, marks=pytest.mark.no_tsan),
        (LAUNCH, 3, 1, None),
        (["op", "add", "--in", "x=f32[8]", "--in", "y=f32[8]"], 0, 0, None),
        (["op", "add", "--suppressions", "absent.txt"], 2, 0, "absent.txt"),
    ],
)
def test_sarif_is_written_for_every_verdict(project, arguments, code, results, cause):
    project.ascrig(arguments[0], "--sarif", "out.sarif", *arguments[1:], code=code)
    (run,) = project.take("out.sarif")["runs"]
    (invocation,) = run["invocations"]
    assert (invocation["exitCode"], invocation["executionSuccessful"]) == (code, code in (0, 1, 3))
    assert len(run["results"]) == results
    assert cause is None or cause in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_the_offered_suppressions_make_a_run_clean(project):
    done = project.ascrig("run", "faults", "--report", "report.json", "--", "race", "misprint", code=3)
    offered = [finding["suppression"] for finding in project.take("report.json")["findings"]]
    assert offered == re.findall(r"suppression: (.*)", done.stderr)
    assert done.stderr.endswith("\nascrig: 1 error, 1 warning\n")
    (project.root / "known races.txt").write_text(offered[0])
    (project.root / "other.txt").write_text(offered[1])

    script = project.root / "twice.sh"
    script.write_text("#!/bin/sh\ncd build && ../faults race misprint && ../faults race\n")
    script.chmod(0o755)
    options = ["--suppressions", "known races.txt", "--suppressions", "other.txt", "--report", "report.json"]
    assert project.ascrig("run", script, *options, code=0).stderr == "ascrig: no errors, 3 suppressed\n"
    assert project.take("report.json")["suppressed"] == 3
    assert project.ascrig(*LAUNCH, *options, code=0).stderr == "ascrig: no errors, 1 suppressed\n"
    done = project.faults("race collide", "--suppressions 'known races.txt'", code=3)
    assert done.stderr.endswith("\nascrig: 1 error, 1 suppressed\n")


def test_what_stops_a_core_cannot_be_suppressed(project):
    (project.root / "all.txt").write_text("* *\n")
    done = project.faults("race stray", "--suppressions all.txt", code=3)
    assert re.findall(r"\[(.*)\]$", done.stderr, re.MULTILINE) == ["out-of-bounds"]
    assert "cannot be suppressed" in done.stderr


def test_a_bad_suppression_is_refused_before_the_program_runs(project):
    (project.root / "bad.txt").write_text("# known\npipe-races a.asc\n")
    done = project.faults("race", "--suppressions bad.txt --report report.json", code=2)
    assert done.stdout == ""
    assert project.take("report.json")["message"].startswith('bad.txt:2: "pipe-races" is not a rule')


def test_only_so_many_findings_of_a_severity_are_printed(project):
    done = project.faults("race collide misprint stray", "--max-printed 1 --report report.json", code=3)
    assert re.findall(r"\[(.*)\]$", done.stderr, re.MULTILINE) == ["pipe-race", "misprint", "out-of-bounds"]
    assert "further errors are only counted" in done.stderr
    assert done.stderr.endswith("\nascrig: 3 errors, 1 warning\n")
    assert len(project.take("report.json")["findings"]) == 4


@pytest.mark.parametrize(
    ("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_colour_on_a_terminal(project, environment, coloured):
    screen, terminal = pty.openpty()
    project.ascrig("run", "faults", "--", "misprint", code=0, stderr=terminal, **{"TERM": "xterm"} | environment)
    shown = os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert b"warning" in shown
    assert (b"\x1b[" in shown) == coloured


@pytest.mark.parametrize("threads", [1, 4])
def test_with_no_debugger_the_first_launch_with_an_error_is_the_last(project, threads):
    options = f"--stop-on-error --threads {threads} --report report.json"
    done = project.faults("misprint race collide", options, code=3)
    report = project.take("report.json")
    assert [(finding["rule"], finding["count"]) for finding in report["findings"]] == [
        ("misprint", 1),
        ("pipe-race", 4),
    ]
    assert [launch["kernel"] for launch in report["launches"]] == ["misprint", "race"]
    assert "the end" not in done.stdout


@needs_gdb
@pytest.mark.unsanitized
def test_gdb_stops_once_in_the_kernel_and_can_go_on(project):
    commands = ["run", "backtrace", "frame function store_tile", "print offset", "continue"]
    arguments = [word for command in commands for word in ("-ex", command)]
    gdb = ["gdb", "-nx", "-batch", *arguments, "--args", "faults", "misprint", "race"]
    done = project.start(*gdb, code=0, ASCRIG_OPTIONS="--stop-on-error --threads 1")
    assert re.search(rf"in store_tile .*asc:{line_of('store')}\n.* in race .*asc:{line_of('call')}\n", done.stdout)
    assert "$1 = 0" in done.stdout
    assert "the end" in done.stdout
    assert "exited with code 03" in done.stdout
    assert done.stderr.count("[pipe-race]") == 1


@needs_gdb
@pytest.mark.unsanitized
def test_the_gdb_option_selects_the_users_frame(project):
    done = project.ascrig(*LAUNCH, "--gdb", "--stop-on-error", typed="run\nprint offset\nquit\n", code=3)
    assert "// at: store" in done.stdout
    assert "$1 = 0" in done.stdout
