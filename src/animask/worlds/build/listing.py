"""Asking the world model who is in the story. `cast` checks its answers against the text."""

import re
from collections import Counter
from collections.abc import Sequence

from animask.models.structured.asking import Task
from animask.models.structured.shapes import Shape, clause, count
from animask.worlds.build.story_context import StoryContext
from animask.worlds.names import own_words

_BETWEEN_NAMES = re.compile(r"(?:[,;，、；&]|\band\b)(?![^(（]*[)）])")
_COUPLE = re.compile(r"\bMr\.? (?:and|&) Mrs\.? (\w+)")
_IN_BRACKETS = re.compile(r"[(（]([^)）]+)")


class Listed(Shape):
    name: str
    aliases: tuple[str, ...]
    description: str = ""
    main: bool = False


class _Cast(Shape):
    people: tuple[Listed, ...]


class _Line(Shape):
    main_characters: str


_CAST = Task("cast", _Cast, room=700, urgent=True)
_LINE = Task("brief_cast", _Line, room=200, urgent=True)


async def listed_in_full(
    context: StoryContext, size: int, likely: Sequence[str], *, narrated: bool
) -> Sequence[Listed]:
    question = context.words("cast")("cast", size=size, seen=_noted(context) or likely, narrator=narrated)
    limits = {"people": count(size + 2, least=1), "aliases": count(4)}
    return (await context.ask(_CAST, question, limits)).people


async def named_briefly(context: StoryContext, size: int, *, narrated: bool) -> Sequence[Listed]:
    """On one line. A small model closes a list of records after the first, and takes any hinted word for a name."""
    question = context.words("cast")("brief_cast", seen=_noted(context), narrator=narrated)
    line = (await context.ask(_LINE, question, {"main_characters": clause(18 * size)})).main_characters
    line = _COUPLE.sub(r"Mr. \1, Mrs. \1", line)
    text = "".join(context.passages)
    names = [
        name
        for piece in map(str.strip, _BETWEEN_NAMES.split(line))
        for name in ([piece] if piece in text else re.split("[和与及]", piece))  # 和尚 is one word.
        if own_words(name)
    ]
    return [Listed(name=name, aliases=tuple(_IN_BRACKETS.findall(name))) for name in names[: size + 2]]


def _noted(context: StoryContext) -> list[str]:
    """Those who were met most often in the pieces of a long text."""
    return [name for name, _ in Counter(person.name for person in context.seen).most_common(20)]
