"""The manual's pages, and the code blocks in them."""

import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
TUTORIAL = ROOT / "docs" / "tutorial.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]


@dataclass(frozen=True)
class Block:
    """`lead` is the paragraph before the block."""

    page: Path
    line: int
    heading: str
    lead: str
    language: str
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    @property
    def kind(self):
        """`sh`, `python`, the `output` of the example before, or a `sample`."""
        if self.language in ("sh", "python"):
            return self.language
        if re.search(r"\b(prints|output( begins| is)?):$", self.lead):
            return "output"
        return "diagram" if self.language == "mermaid" else "sample"


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(*pages):
    for page in pages:
        heading = lead = ""
        parsed = tokens(page)
        for before, token in zip([None, *parsed], parsed, strict=False):
            if token.type == "inline":
                lead = token.content
                heading = lead if before.type == "heading_open" else heading
            elif token.type in ("fence", "code_block"):
                yield Block(page, token.map[0] + 1, heading, lead, token.info, token.content)
