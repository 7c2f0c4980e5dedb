"""How a call ended."""

from __future__ import annotations

import functools
import json
import re
import warnings
from collections.abc import Callable
from typing import Any

from ascrig._findings import Finding, FindingWarning, read_finding

_MOST_SHOWN = 20

# The worker shares its messages with the command line, and so names that one's options.
_IN_PYTHON = (
    (r"give a tensor with --in or --out, a value with --arg .*", "give each a tensor, an Out, a value or None"),
    (r"give it with --arg (\w+)=VALUE", r"give \1 a value"),
    (r"give it a tensor with --in or --out", "give it a tensor, an Out or None"),
    (r"--out '(\w+)=[^']*'", r"\1=ascrig.Out(shape, dtype)"),
    (r"--tiling STRUCT:field=value", 'ascrig.Tiling({...}, struct="STRUCT")'),
    (r"--kernel '([^']*)'", r'name="\1"'),
    (r"with --kernel", "with name="),
    (r"^--(?:in|out|arg|attr|value) ", ""),
)


class Result:
    """A call's outputs, verdict and findings."""

    def __init__(self, reply: dict[str, list[str]], outputs: dict[str, Any]) -> None:
        self._verdict = reply["verdict"][0]
        self._report = reply["report"][0]
        self._stderr = reply["stderr"][0]
        self._was_examined = False
        #: By name. Empty if the kernel was stopped.
        self.outputs = outputs

    @functools.cached_property
    def report(self) -> dict[str, Any]:
        """The JSON report, as `--report` writes it."""
        self._was_examined = True
        report: dict[str, Any] = json.loads(self._report)
        return report

    @property
    def verdict(self) -> str:
        """One of clean, failed, invalid, findings, unsupported and timeout."""
        self._was_examined = True
        return self._verdict

    @functools.cached_property
    def findings(self) -> tuple[Finding, ...]:
        """Errors and warnings, without those that were suppressed."""
        return tuple(read_finding(fields) for fields in self.report["findings"])

    @property
    def value(self) -> Any:
        """What a plain call returns: None, the one output, or a tuple of them."""
        values = tuple(self.outputs.values())
        return values if len(values) > 1 else values[0] if values else None

    def check(self) -> Result:
        """Raises the `Error` of the verdict, unless that is clean."""
        __tracebackhide__ = True
        if self.verdict != "clean":
            raise _ERRORS[self._verdict](self._describe(), self)
        return self

    def _describe(self) -> str:
        message: str = self.report.get("message", "")
        for option, python in _IN_PYTHON:
            message = re.sub(option, python, message)
        # An operator's host code logs why it refuses, and returns only a status.
        reasons = [line for line in self._stderr.splitlines() if not line.startswith("ascrig: note:")]
        if self._verdict in ("failed", "invalid"):
            message = "\n".join([message, *reasons])
        errors = [str(finding) for finding in self.findings if finding.severity == "error"]
        rest = [f"and {len(errors) - _MOST_SHOWN} more errors"] if len(errors) > _MOST_SHOWN else []
        is_said = errors and self._verdict == "unsupported"
        return "\n".join(([message] if message and not is_said else []) + errors[:_MOST_SHOWN] + rest)

    def _warn(self) -> None:
        for finding in self.findings:
            if finding.severity == "warning":
                file, line = (finding.locations[0].file, finding.locations[0].line) if finding.locations else ("", 0)
                message = f"{finding.message} [{finding.rule}]"
                warnings.warn_explicit(message, FindingWarning, file or finding.kernel, line, registry=_warned)

    def __repr__(self) -> str:
        return f"<ascrig.Result {self._verdict}, outputs {list(self.outputs)}>"


class Error(Exception):
    """A call whose verdict is not clean. `result` has whatever came of it."""

    def __init__(self, message: str, result: Result | None = None) -> None:
        super().__init__(message)
        self.result = result

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.result.findings if self.result else ()


class FailedError(Error):
    """The operator's host code refused the call, threw or crashed; or the worker was killed."""


class InvalidError(Error, ValueError):
    """Bad arguments, or a compile error."""


class FindingsError(Error):
    """The kernel has errors, of which a crash is one."""


class UnsupportedError(Error, NotImplementedError):
    """The feature that the message names is not modelled."""


class TimedOutError(Error):
    """The option `timeout` ran out."""


_ERRORS = {
    "failed": FailedError,
    "invalid": InvalidError,
    "findings": FindingsError,
    "unsupported": UnsupportedError,
    "timeout": TimedOutError,
}
_warned: dict[Any, Any] = {}

#: Each is told of every result that is returned although it is not clean.
listeners: list[Callable[[Result], None]] = []
