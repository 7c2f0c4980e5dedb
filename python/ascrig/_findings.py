"""What the checker found, as objects."""

from __future__ import annotations

import codecs
import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any


def _decode(source: bytes) -> str:
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return source.decode("utf-16", "replace")
    source = source.removeprefix(codecs.BOM_UTF8)
    with contextlib.suppress(UnicodeDecodeError):
        return source.decode()
    return source.decode("gb18030", "replace")


@dataclass(frozen=True)
class Line:
    """A line of source. `line` is 0 if there was no debug information."""

    file: str
    line: int
    function: str

    @property
    def text(self) -> str:
        """As the file has it now; empty if that cannot be read."""
        with contextlib.suppress(OSError, IndexError):
            lines = _decode(Path(self.file).read_bytes()).replace("\r\n", "\n").replace("\r", "\n").split("\n")
            return lines[self.line - 1].strip() if self.line else ""
        return ""


@dataclass(frozen=True)
class Location(Line):
    """A line that has a `role` in a finding, such as "write", and the way to it from the kernel, innermost first."""

    role: str
    callers: tuple[Line, ...]

    def __str__(self) -> str:
        lines = [f"{self.file}:{self.line}: {self.role}" if self.line else f"(no source line): {self.role}"]
        lines += [f"    | {text}"] if (text := self.text) else []
        lines += [f"    called from {caller.file}:{caller.line} in {caller.function}" for caller in self.callers]
        return "\n".join(lines)


@dataclass(frozen=True)
class Finding:
    """Its fields are those of the JSON report. `suppression` is None for what cannot be suppressed."""

    rule: str
    severity: str
    message: str
    hint: str
    kernel: str
    cores: str
    count: int
    locations: tuple[Location, ...]
    suppression: str | None

    def __str__(self) -> str:
        details = [line for location in self.locations for line in str(location).split("\n")]
        if self.kernel:
            cores = f", on {self.cores}" if self.cores else ""
            details.append(f"in kernel {self.kernel}{cores}" + (f", {self.count} times" if self.count > 1 else ""))
        details += [f"hint: {self.hint}"] if self.hint else []
        details += [f"suppression: {self.suppression}"] if self.suppression else []
        return "\n  ".join([f"{self.severity}: {self.message} [{self.rule}]", *details])


class FindingWarning(UserWarning):
    """A finding whose severity is "warning". It is raised at the kernel's line."""


def read_finding(fields: dict[str, Any]) -> Finding:
    locations = tuple(
        Location(**{**place, "callers": tuple(Line(**caller) for caller in place["callers"])})
        for place in fields["locations"]
    )
    return Finding(**{**fields, "locations": locations})
