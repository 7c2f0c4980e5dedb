"""Every link within the manual leads somewhere, and the index leads to every page."""

import pytest
from links import ROOT, anchors_of, links_of, name_of

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
INDEX = ROOT / "docs/README.md"


def broken_links_of(page):
    return [
        f"{file.name}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    assert broken_links_of(page) == []


def test_the_index_leads_to_every_page():
    assert set(ROOT.glob("docs/**/*.md")) - {file for file, _ in links_of(INDEX)} <= {INDEX}


def test_broken_links_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# `run`, 运行\n# Twice\n# Twice\n"
        "[a](#run-运行) [b](page.md#twice-1) [c](https://example.com/x) `[d](code.md)` [e](#thrice) ![f](lost.png)\n\n"
        "| g |\n|---|\n| [h](lost.md) |\n"
    )
    assert broken_links_of(page) == ["page.md#thrice", "lost.png#", "lost.md#"]
