"""The fenced examples of the README and the docs."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
FILES = (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
PAGES = {page.name: page for page in FILES}


def text(page):
    return PAGES[page].read_text("utf-8")


def fenced(page):
    """Each block as (language, text)."""
    return re.findall(r"^```(\w*)\n(.*?)^```", text(page), re.DOTALL | re.MULTILINE)


def blocks(page, language):
    return [block for kind, block in fenced(page) if kind == language]


def commands(page):
    """The words of each shell line, without comments and leading variables."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    found = (shlex.split(re.sub(r"^(?:[A-Z_]+=\S+ )+", "", line), comments=True) for line in lines)
    return [words for words in found if words]


def pages_with(language):
    """Without the page that names books to fetch. Its own test gives it a mirror on loopback."""
    return [page for page in PAGES if blocks(page, language) and page != "research.md"]
