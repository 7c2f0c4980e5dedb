"""Follows a page of the manual as its reader would, in one shell. docs/README.md says what each block does."""

import json
import os
import re
import select
import shlex
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

PATIENCE_SECONDS = 300
INTERPRETER = Path(__file__).with_name("interpreter.py")
FILE_NAME = re.compile(r"(?://|#) ([\w/-]+\.\w+)\n")
SHOW_STATUS = "echo $?"


class Drift(AssertionError):
    """The page says something that is not so."""


@dataclass
class Block:
    line: int
    language: str
    text: str


def blocks_of(markdown):
    """The fenced blocks, but for those that follow a comment `<!-- not run: why -->`."""
    tokens = MarkdownIt().parse(markdown)
    return [
        Block(token.map[0] + 1, token.info, token.content)
        for before, token in zip([None, *tokens], tokens)
        if token.type == "fence" and not (before and before.content.startswith("<!-- not run: "))
    ]


def commands_of(block):
    """Pairs of a command and the output that is shown for it, which is None in an `sh` block."""
    text = block.text.replace("\\\n", "")
    if block.language == "sh":
        return [(line, None) for line in text.splitlines() if line]
    before, *commands = re.split(r"^\$ ", text, flags=re.MULTILINE)
    if before:
        raise Drift("a console block starts with a command")
    return [tuple(command.split("\n", 1)) for command in commands]


def shows(shown, output):
    """Spaces and line breaks count alike, and the word `...` stands for any words."""
    pattern = "".join(r"(?:\S+ )*?" if word == "..." else re.escape(word + " ") for word in shown.split())
    return re.fullmatch(pattern, "".join(word + " " for word in output.split())) is not None


def ask(process, line, what):
    print(line, file=process.stdin, flush=True)
    if not select.select([process.stdout], [], [], PATIENCE_SECONDS)[0]:
        raise Drift(f"{what} does not end")
    if not (answer := process.stdout.readline()):
        raise Drift(f"{what} ends {process.args[0]}")
    return answer


class Reader:
    def __init__(self, folder, environment):
        self.log = folder.with_name("output")
        self.environment = environment
        self.shell = self.start(["bash", "-o", "pipefail"], folder)
        self.python = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in filter(None, [self.shell, self.python]):
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()

    def start(self, command, folder):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=folder, env=self.environment, start_new_session=True, **pipes)

    def type(self, command):
        """Returns the exit code, and both outputs as a terminal would mix them."""
        line = f"eval {shlex.quote(command)} </dev/null &>{shlex.quote(str(self.log))}; echo $?"
        return int(ask(self.shell, line, f"`{command}`")), self.log.read_text()

    def path(self, name):
        return Path(self.type("pwd")[1].strip()) / name

    def run(self, block):
        commands = commands_of(block)
        for (command, shown), (following, status) in zip(commands, [*commands[1:], ("", "")]):
            if command == SHOW_STATUS:
                continue
            code, output = self.type(command)
            if code != (int(status) if following == SHOW_STATUS else 0):
                raise Drift(f"`{command}` exits {code}:\n{output}")
            if shown is not None and not shows(shown, output):
                raise Drift(f"`{command}` prints:\n{output}")

    def edit(self, block):
        before, *parts = re.split(r"^--- (\S+)\n", block.text, flags=re.MULTILINE)
        if before:
            raise Drift("a diff starts with `--- FILE`")
        for name, change in zip(parts[::2], parts[1::2]):
            lines = [line or " " for line in change.splitlines()]
            old, new = ("".join(line[1:] + "\n" for line in lines if line[0] in (" ", sign)) for sign in "-+")
            text = (path := self.path(name)).read_text()
            if text.count(old) != 1:
                raise Drift(f"{name} has {text.count(old)} of:\n{old}")
            path.write_text(text.replace(old, new))

    def save(self, block):
        name = FILE_NAME.match(block.text)
        if not name:
            raise Drift("the block is no command, no diff and no file that its first line names")
        path = self.path(name[1])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(block.text)

    def interpret(self, block):
        """The interpreter starts at the first block, in the shell's folder, and keeps its names for the later ones."""
        self.python = self.python or self.start(["python3", "-B", INTERPRETER], self.path("."))
        # The blank lines give a traceback the page's line numbers.
        if traceback := json.loads(ask(self.python, json.dumps("\n" * block.line + block.text), "the block")):
            raise Drift(traceback)

    def carry_out(self, block):
        if block.language == "python" and not FILE_NAME.match(block.text):
            self.interpret(block)
        else:
            {"sh": self.run, "console": self.run, "diff": self.edit}.get(block.language, self.save)(block)

    def follow(self, markdown):
        for block in blocks_of(markdown):
            try:
                self.carry_out(block)
            except Drift as drift:
                raise Drift(f"line {block.line}: {drift}") from None
