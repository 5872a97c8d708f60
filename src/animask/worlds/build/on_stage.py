"""Who witnesses what in a script. Its cues say who speaks, and a model reads its directions for who comes and goes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from animask.core.concurrency import gather
from animask.models.prompting import Prompt
from animask.models.structured.choosing import Choice, Question
from animask.worlds.build.person import Person
from animask.worlds.build.story_context import StoryContext
from animask.worlds.names import key, mentions
from animask.worlds.passages import DIRECTION
from animask.worlds.schema import Thought

_ASIDE = re.compile(r"[(（\[]\W*(?:aside\b|旁白)", re.IGNORECASE)
_PIECES = re.compile(f"({DIRECTION.pattern})")
"""Splits a line into speech and directions, by turns."""
LONG_SILENCE = 9
"""Passages. In a dialogue, a speaker can go unnamed for eight."""
_LIKELY = 0.4
"""Under a half, since someone who wrongly leaves is back with their next line, and who wrongly stays hears secrets."""
_JUST_NOW = 3
"""Passages."""


async def on_stage(context: StoryContext, people: Sequence[Person]) -> list[set[int]]:
    """Someone is there from their first line or entrance until their exit, and hears no aside but their own."""
    lines = (line for number in context.shown for line in context.passages[number - 1].splitlines())
    directions = list(dict.fromkeys(one for line in lines for one in DIRECTION.findall(line)))
    kinds = await gather(*(_kind_of(context, one) for one in directions))
    stage = _Stage(context, people, dict(zip(directions, kinds, strict=True)))
    witnesses = {number: await stage.play(number) for number in context.shown}
    return [{number for number, there in witnesses.items() if person in there} for person in people]


async def _kind_of(context: StoryContext, direction: str) -> Choice:
    """It is classed alone: with the play in view, a small model misses even "Exit"."""
    words = context.words("witnessing")
    question = Question("kind", words("kind"), ("exit", "entrance", "other"), begun=True)
    return await context.choose("direction", Prompt((words("directions"),), (direction,)), question)


@dataclass
class _Stage:
    context: StoryContext
    people: Sequence[Person]
    kinds: Mapping[str, Choice]
    there: set[Person] = field(default_factory=set)
    speaker: Person | None = None
    """A long speech runs on through passages that have no cue."""
    last_line: str = ""

    async def play(self, number: int) -> set[Person]:
        """Who speaks in the passage, or hears all of it. Whoever comes or goes witnesses a bare direction."""
        text, before = self.context.passages[number - 1], set(self.there)
        speakers: set[Person] = set()
        audiences = []
        for line in text.splitlines():
            self.speaker = next((one for one in self.people if _is_their_line(one, line)), self.speaker)
            pieces = _PIECES.split(line)
            for at, piece in enumerate(pieces):
                if at % 2:
                    await self._direct(number, pieces[: at + 1], speaks_on=any(map(key, pieces[at + 1 :: 2])))
                elif key(piece):
                    speakers.update(filter(None, [self.speaker]))
                    self.there.update(filter(None, [self.speaker]))
                    audiences.append(set(self.there))
            self.last_line = line
        if _ASIDE.search(text):
            return {one for one in speakers if _is_their_line(one, text)}
        return speakers | (set.intersection(*audiences) if audiences else before | self.there)

    async def _direct(self, number: int, line: Sequence[str], *, speaks_on: bool) -> None:
        """`line` ends with the direction."""
        kind = self.kinds[line[-1]]
        named = {one for one in self.people if mentions(one.names, line[-1])}
        if kind.odds("entrance") > _LIKELY:
            self.there |= named
        # With nobody named it tells of the last speaker, who has not left if the speech goes on.
        if kind.odds("exit") > _LIKELY and (named or not speaks_on):
            also = {one for one in self.there if self._falls_silent(one, number, named=one in named)}
            meant = [one for one in self.people if one in named or one == self.speaker]
            self.there -= {*await self._who_leaves(meant, "".join(line)), *also}
            self.speaker = self.speaker if self.speaker in self.there else None

    async def _who_leaves(self, meant: Sequence[Person], line: str) -> Sequence[Person]:
        """Asked only if a name leaves a doubt. Of "He goes", a small model picks whoever did not just speak."""
        if len(meant) < 2:
            return meant
        names = [one.name for one in meant]
        words = self.context.words("witnessing")
        ending = words("ending", names=names, text=f"{self.last_line}\n{line}".lstrip())
        question = Question("who", words("who_leaves"), tuple(names), begun=True)
        answer = await self.context.choose("leaver", Prompt((words("leavers"),), (ending,)), question)
        return [meant[names.index(answer.option)]]

    def _falls_silent(self, person: Person, number: int, *, named: bool) -> bool:
        """Several may go together. They were named or spoke just now, and then say nothing for a long time."""

        def speaks(start: int, stop: int) -> bool:
            lines = "\n".join(self.context.passages[max(start, 0) : stop]).splitlines()
            return any(_is_their_line(person, line) for line in lines)

        end = number + LONG_SILENCE
        return (
            end in self.context.shown
            and not speaks(number, end)
            and (named or speaks(number - _JUST_NOW, number))
        )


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
