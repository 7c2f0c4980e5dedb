"""The options of a run, and their spelling in ASCRIG_OPTIONS."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, TypedDict

if TYPE_CHECKING:
    from typing_extensions import Unpack

Path = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """Each means what the command line's option of that name does, and goes on top of ASCRIG_OPTIONS."""

    chip: str
    check: bool
    auto_sync: bool
    timeout: float  #: in seconds for each call, not counting the compiler's; 0 is none
    threads: int
    suppressions: Path | Iterable[Path]
    chip_file: Path


#: By option, its words.
Spelled = dict[str, str]

_defaults: Spelled = {}

# The word, unless it is part of a quoted one.
_NO_CHECK = re.compile(r"""(?<!\S)(?:--no-check|'--no-check'|"--no-check")(?!\S)|('[^']*'|"(?:\\.|[^"])*"|\\.)""")


def absolute_paths(paths: Path | Iterable[Path]) -> list[str]:
    return [os.path.abspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def _words(name: str, value: Any) -> list[str]:
    if name == "check":
        return [] if value else ["--no-check"]
    if name == "auto_sync":
        return [f"--cce-auto-sync={'on' if value else 'off'}"]
    if name in ("suppressions", "chip_file"):
        return [f"--{name.replace('_', '-')}={path}" for path in absolute_paths(value)]
    if name in Options.__annotations__:
        return [f"--{name}={value}"]
    raise TypeError(f"there is no option {name!r}, only {', '.join(Options.__annotations__)}")


def spell(options: Mapping[str, Any]) -> Spelled:
    return {name: shlex.join(_words(name, value)) for name, value in options.items() if value is not None}


def defaults() -> Spelled:
    return _defaults


def restore_defaults(spelled: Spelled) -> None:
    global _defaults
    _defaults = spelled


def merged(under: Spelled, over: Spelled) -> Spelled:
    """Suppression files add up, as they do on the command line. Any other option is replaced."""
    both = under | over
    if "suppressions" in under and "suppressions" in over:
        both["suppressions"] = f"{under['suppressions']} {over['suppressions']}"
    return both


def environment_value(own: Spelled) -> str:
    inherited, chosen = os.environ.get("ASCRIG_OPTIONS", ""), merged(_defaults, own)
    if "check" in chosen:  # no later word can undo this one
        inherited = _NO_CHECK.sub(r"\1", inherited)
    return " ".join([inherited, *chosen.values()])


class _Configured(AbstractContextManager[None]):
    def __init__(self, before: Spelled) -> None:
        self._before = before

    def __enter__(self) -> None:
        return None

    def __exit__(self, *exception: object) -> None:
        restore_defaults(self._before)


def configure(**options: Unpack[Options]) -> AbstractContextManager[None]:
    """Sets the process's defaults from now on or, in a `with` statement, until that ends."""
    before = _defaults
    restore_defaults(merged(before, spell(options)))
    return _Configured(before)


def build_fields(defines: Mapping[str, object], include: Path | Iterable[Path], flags: Iterable[str]) -> list[str]:
    """What a request says of the compiler's flags."""
    words = [
        f"-D{name}" if value is None else f"-D{name}={int(value) if isinstance(value, bool) else value}"
        for name, value in defines.items()
    ]
    words += [f"-I{folder}" for folder in absolute_paths(include)]
    words += shlex.split(flags) if isinstance(flags, str) else flags
    return [
        f"{'link_flag' if word.startswith(('-l', '-L', '-Wl,')) or before in ('-l', '-L') else 'flag'}={word}"
        for before, word in zip(["", *words], words)
    ]
