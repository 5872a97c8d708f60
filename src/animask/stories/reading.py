"""Reading a file as a Story."""

import re
from collections import Counter
from pathlib import Path

from animask.errors import InputError
from animask.language import HAN, units
from animask.stories.story import Part, Story

SUFFIXES = frozenset({".txt", ".md"})

_CUE = re.compile(rf"([A-Z][A-Z ]+?) ?[.:\[(]|([{HAN}]{{1,5}})——")


def read_story(path: Path, *, part: str | None = None, encoding: str | None = None) -> Story:
    """Read a text file whose first line is its title."""
    try:
        text = path.read_text(encoding=encoding or "utf-8-sig")
    except (OSError, UnicodeError, LookupError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error
    blocks = [" ".join(block.split()) for block in re.split(r"\n\s*\n", text) if block.strip()]
    if len(blocks) < 2:
        raise InputError(f"{path} holds no story.")
    title, *paragraphs = blocks
    cues = Counter(cue[1] or cue[2] for cue in map(_CUE.match, paragraphs) if cue)
    script = cues.total() > len(paragraphs) / 2
    return Story(
        title=title,
        language="zh" if len(re.findall(f"[{HAN}]", text)) > len(text) / 4 else "en",
        kind="script" if script else "prose",
        parts=(Part(title=title, paragraphs=tuple(paragraphs)),),
        speakers=tuple(cues) if script else (),
    )


def split_collection(story: Story) -> tuple[Story, ...]:
    """Each story of a collection."""
    return (story,)


def require_playable(story: Story) -> None:
    """Refuse a text that is too short to freeze."""
    if sum(len(units(paragraph)) for paragraph in story.paragraphs) < 150:
        raise InputError(f'"{story.title}" is too short to freeze.')
