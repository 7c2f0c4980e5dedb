"""A Chinese page has the commands, the links and the figures of its English one."""

import re

import pytest
from links import ROOT, links_of, name_of, tokens_of

TRANSLATIONS = [ROOT / "README.zh.md", *sorted(ROOT.glob("docs/**/*.zh.md"))]


def english_of(page):
    return page.with_name(page.name.replace(".zh.md", ".md"))


def code_of(page):
    """Without the comments after commands, which are translated."""
    return [re.sub(r"  +# .*", "", token.content) for token in tokens_of(page) if token.type == "fence"]


def targets_of(page):
    return [english_of(file) for file, _ in links_of(page)]


def numbers_of(page):
    """Those of each paragraph and each cell. Only a cell keeps their order: Chinese may turn a sentence round."""
    tokens, found = tokens_of(page), []
    for opening, token in zip(tokens, tokens[1:]):
        text = " ".join(part.content for part in token.children or [])
        if numbers := re.findall(r"\d+(?:[.,]\d+)*%?", text):
            found.append(numbers if opening.type == "td_open" else sorted(numbers))
    return found


@pytest.mark.parametrize("aspect", [code_of, targets_of, numbers_of])
@pytest.mark.parametrize("page", TRANSLATIONS, ids=name_of)
def test_a_translation_agrees(page, aspect):
    assert aspect(page) == aspect(english_of(page)) != []


@pytest.mark.parametrize(
    ("aspect", "old", "new"),
    [
        (code_of, "--blocks 8", "--blocks 4"),
        (targets_of, "timing.md", "rules.md"),
        (numbers_of, "4.3%", "4.4%"),
        (numbers_of, "2 of 8", "8 of 2"),
    ],
)
def test_a_difference_is_noticed(tmp_path, aspect, old, new):
    text = "```sh\nascrig --blocks 8\n```\n[4.3%](timing.md)\n\n| |\n|---|\n| 2 of 8 |\n"
    (tmp_path / "old.md").write_text(text)
    (tmp_path / "new.md").write_text(text.replace(old, new))
    assert aspect(tmp_path / "old.md") != aspect(tmp_path / "new.md")
