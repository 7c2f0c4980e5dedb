"""The links and the anchors of a Markdown page."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[2]


def name_of(page):
    return str(page.relative_to(ROOT))


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def anchors_of(page):
    """As GitHub makes them from the headings."""
    tokens, seen = tokens_of(page), Counter()
    for opening, heading in zip(tokens, tokens[1:]):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children)
            anchor = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
            yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
            seen[anchor] += 1


def links_of(page):
    """Pairs of a file and an anchor, which may be empty."""
    for token in tokens_of(page):
        for part in token.children or []:
            address = urlsplit(part.attrs.get("href") or part.attrs.get("src") or "none:")
            if not address.scheme:
                yield (page.parent / unquote(address.path or page.name)).resolve(), unquote(address.fragment)
