"""A call's modelled times."""

from __future__ import annotations

import html
import os
from dataclasses import dataclass
from pathlib import Path

from ascrig._result import InvalidError, Result

_FRAME_PIXELS = 900


@dataclass(frozen=True, repr=False)
class Profile:
    """It prints as the table of `--profile`, and a notebook shows it as the page of `--html`."""

    result: Result
    text: str
    html: str
    trace: str

    @property
    def task_us(self) -> float:
        """The modelled time of the slowest rank's launches."""
        by_rank: dict[int, float] = {}
        for launch in self.result.report["launches"]:
            by_rank[launch["rank"]] = by_rank.get(launch["rank"], 0.0) + launch.get("task_us", 0.0)
        return max(by_rank.values(), default=0.0)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page (.html), the Perfetto trace (.json) or the table (.txt), whole or not at all."""
        target = Path(path)
        forms = {".html": self.html, ".json": self.trace, ".txt": self.text}
        if target.suffix not in forms:
            raise InvalidError(f"cannot tell what {target} should hold: end it in {', '.join(forms)}")
        draft = target.with_name(f".{target.name}.{os.getpid()}")
        try:
            draft.write_text(forms[target.suffix], encoding="utf-8")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script apart from the notebook's.
        return (
            f'<iframe title="ascrig profile" sandbox="allow-scripts" srcdoc="{html.escape(self.html)}" '
            f'style="width:100%;height:{_FRAME_PIXELS}px;border:0"></iframe>'
        )
