"""The walks of CONTRIBUTING.md still fit the tree."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "CONTRIBUTING.md").read_text()
EDITS = re.findall(r"^--- (\S+)\n((?:[ +].*\n)+)", PAGE, re.MULTILINE)


@pytest.mark.parametrize(("path", "edit"), EDITS, ids=[path for path, _ in EDITS])
def test_an_edit_has_one_place(path, edit):
    context = "".join(line[1:] for line in edit.splitlines(keepends=True) if line[0] == " ")
    if context:
        assert (ROOT / path).read_text().count(context) == 1
    else:
        assert (ROOT / path).parent.is_dir()


@pytest.mark.parametrize("page", ["CONTRIBUTING.md", "docs/architecture.md"])
def test_the_paths_that_a_page_names_exist(page):
    paths = re.findall(r"`((?:src|include|tests|scripts|cmake)/[\w./-]+)`", (ROOT / page).read_text())
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []
