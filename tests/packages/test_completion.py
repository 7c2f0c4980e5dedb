"""Tab in real shells, and the command's answers against its own --help."""

import os
import pty
import re
import select
import shutil
import signal

import pytest

STARTS = {
    "bash": (["bash", "--norc"], 'eval "$(ascrig completion bash)"'),
    "zsh": (["zsh", "-f"], 'autoload -U compinit; compinit -uD; eval "$(ascrig completion zsh)"'),
    "fish": (["fish", "--no-config"], "ascrig completion fish | source"),
}
# What is typed, and the words that it becomes.
LINES = {
    "lau\t": "launch",
    "cost nd\t--verb\t": "cost|nddma|--verbose",
    "op all_g\t--chip 95\t": "op|all_gather_matmul|--chip|950",
    "run --transport=m\t": "run|--transport=mpi",
    "run my\t": "run|my kernel.asc",
    "launch --in x=inp\t": "launch|--in|x=input.npy",
    "op --project op\t": "op|--project|operator",
}


def offered(run, ascrig, *words):
    kind, *lines = run(ascrig, "completion", "--next", "--", *words).splitlines()
    return {line.split("\t")[0] for line in lines} if kind == "words" else kind


def test_every_command_and_option_of_the_help_is_offered(run, ascrig):
    def compare(*command):
        page = run(ascrig, *command, "--help")
        options = {name for line in re.findall(r"^  (-[-\w,]+)", page, re.MULTILINE) for name in line.split(",")}
        assert offered(run, ascrig, *command, "-") == options
        commands = set(re.findall(r"^  (\w+)", page.partition("Subcommands:")[2], re.MULTILINE))
        if commands:
            assert offered(run, ascrig, *command, "") == commands
        return 1 + sum(compare(*command, name) for name in commands - {"cc"})

    assert compare() > 10


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["run", "--npu-arch", ""], {"dav-2201", "dav-3510"}),
        (["run", "--chip", ""], {"910b", "910_93", "950"}),
        (["run", "--threads", ""], set()),
        (["run", "--profile", ""], "files"),
        (["run", "a.asc", "--", "--ch"], "files"),
        (["run", "-I", ""], "folders"),
        (["op", "add", "--expl"], {"--explain"}),
        (["completion", ""], {"bash", "zsh", "fish"}),
        (["no", "such", "--thing=", "--x"], set()),
    ],
)
def test_values(run, ascrig, words, expected):
    assert offered(run, ascrig, *words) == expected


def test_another_shell_is_refused(run, ascrig):
    assert "zsh or fish" in run(ascrig, "completion", "csh", code=2)


@pytest.mark.parametrize("shell", STARTS)
def test_tab_in_a_terminal(run, ascrig, shell):
    if not shutil.which(shell):
        pytest.skip(f"there is no {shell}")
    for name in ["my kernel.asc", "input.npy", "options.txt"]:
        (run.folder / name).touch()
    (run.folder / "operator").mkdir()
    command, setup = STARTS[shell]
    process, terminal = pty.fork()
    if process == 0:
        os.chdir(run.folder)
        path = f"{ascrig.parent}:{os.environ['PATH']}"
        os.execvpe(shell, command, {"PATH": path, "TERM": "dumb", "HOME": str(run.folder.parent)})

    def enter(line):
        os.write(terminal, f"{line} end\r".encode())
        printed = ""
        while "<end>" not in printed:
            assert select.select([terminal], [], [], 60)[0], printed
            printed += os.read(terminal, 4096).decode(errors="replace")
        return re.findall(r"<([^%<>]+)>", printed)[:-1]

    def words_of(typed):
        """Ctrl-A leads to the start of the line, where a command is put that prints the rest."""
        return "|".join(word.rstrip("/") for word in enter(f"{typed}\x01printf '<%s>' \x05")[1:])

    try:
        enter(f"{setup}; printf '<%s>'")
        assert {typed: words_of(f"ascrig {typed}") for typed in LINES} == LINES
    finally:
        os.kill(process, signal.SIGKILL)
        os.waitpid(process, 0)
        os.close(terminal)
