"""The README and the pages in docs/ link only to files and headings that exist."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from tests.manual.pages import PAGES, README, tokens


def links(page):
    """The file and the anchor of each link or image that points into the repository."""
    for token in tokens(page):
        for child in token.children or ():
            if address := child.attrGet("href") or child.attrGet("src"):
                url = urlsplit(unquote(address))
                if not url.scheme:
                    yield (page.parent / url.path).resolve() if url.path else page, url.fragment


def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    parsed = tokens(page)
    for index, token in enumerate(parsed):
        if token.type == "heading_open":
            text = "".join(child.content for child in parsed[index + 1].children)
            yield re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert set(PAGES) - {README} <= {file for file, _ in links(README)}
