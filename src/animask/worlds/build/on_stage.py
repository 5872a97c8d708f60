"""Who witnesses what in a script. Its cues say who speaks, and a model reads its directions for who comes and goes."""

import re
from collections.abc import Sequence

from animask.models.structured.choosing import Question
from animask.worlds.build.person import Person
from animask.worlds.build.story_context import StoryContext
from animask.worlds.names import key, mentions
from animask.worlds.passages import DIRECTION
from animask.worlds.schema import Thought

_ASIDE = re.compile(r"[(（\[]\W*(?:aside\b|旁白)", re.IGNORECASE)
LONG_SILENCE = 9
"""Passages. In a dialogue, a speaker can go unnamed for eight."""
_LIKELY, _POSSIBLE = 0.5, 0.2


async def on_stage(context: StoryContext, person: Person) -> set[int]:
    """Someone is there from their first line or entrance until their exit, and hears no aside but their own."""
    witnessed: set[int] = set()
    there = False
    lines = {
        number
        for number in context.shown
        if any(_is_their_line(person, line) for line in context.passages[number - 1].splitlines())
    }
    for number in context.shown:
        text = context.passages[number - 1]
        speaks = number in lines
        named = mentions(person.names, " ".join(DIRECTION.findall(text)))
        there = there or speaks or bool(named and await _odds(context, number, "enters", person) > _LIKELY)
        may_leave = there and DIRECTION.search(text) and (speaks or named or DIRECTION.match(text))
        # A small model doubts who is meant by "He goes". The silence that follows a last line settles it.
        enough = _POSSIBLE if _falls_silent(context, number, lines) else _LIKELY
        leaves = bool(may_leave and await _odds(context, number, "leaves", person) > enough)
        # In another's line, what follows the exit may be meant for other ears.
        if speaks or (there and not _ASIDE.search(text) and not (leaves and not DIRECTION.fullmatch(text))):
            witnessed.add(number)
        there = there and not leaves
    return witnessed


def asides(context: StoryContext, people: Sequence[Person]) -> tuple[Thought, ...]:
    """Each is a passage of its own, since it holds a direction."""
    return tuple(
        Thought(text=text, source=number, who=person.name)
        for number, text in enumerate(context.passages, 1)
        if _ASIDE.search(text)
        for person in people
        if _is_their_line(person, text)
    )


def _is_their_line(person: Person, line: str) -> bool:
    opening = key(line[:80])
    return not DIRECTION.match(line) and any(
        name and opening[: len(name)] == name for name in map(key, person.names)
    )


def _falls_silent(context: StoryContext, number: int, lines: set[int]) -> bool:
    """They speak in this passage or the one before, and then not for a long time."""
    ahead = range(number + 1, number + 1 + LONG_SILENCE)
    return (
        ahead[-1] in context.shown and lines.isdisjoint(ahead) and not lines.isdisjoint((number - 1, number))
    )


async def _odds(context: StoryContext, number: int, what: str, person: Person) -> float:
    question = Question(what, context.words("witnessing")(what, name=person.name))
    return (await context.up_to(number).insist("direction", [question]))[what].odds("yes")
