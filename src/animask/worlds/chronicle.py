"""What the cast knows, for brief cards: one list of events, shared out by who was there.

Asked to remember as a character, a small model invents. It can say what the text tells, so it is asked that
once, and the text itself shows who was present.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from animask.models.asking import Task
from animask.models.shapes import ONE_SENTENCE, Shape, count, one_of
from animask.worlds.cast import Cast, Person
from animask.worlds.digest import Digest
from animask.worlds.names import is_narrator, mentions, narration
from animask.worlds.support import Support
from animask.worlds.world import Claim, Knowledge, Secret

_CUE = re.compile(r"^[^.:：\n—(（\[]{1,30}|[(（\[][^)）\]]*", re.MULTILINE)
_QUARTERS = ("beginning", "next", "later", "end")
_SENTENCE = re.compile(r"[^.!?。！？]+")
_LEAVES = re.compile(
    r"(?i)\b(?:left(?! (?:hand|side|arm|eye))|leaves|exit|exeunt|(?:went|goes|walked|ran) (?:out|off|away))\b"
    "|出去|离开|走了|告辞"
)
_ARRIVES = re.compile(r"(?i)\b(?:returned|arrived|enter(?:s|ed)?|(?:came|comes) (?:in|back))\b|进来|回来")
_MUSING = re.compile(
    r"(?:\b(?:thought (?:of|about)|remembered|dreamt of|wondered)\b|想起|想到|梦见)[^.!?。！？]*"
)
_GAP_IN_A_SCRIPT, _GAP_IN_PROSE = 4, 12
"""Passages for which someone may go unnamed and still be there. A script names whoever speaks."""


class _Event(Shape):
    event: str
    at: int


class _Secret(Shape):
    fact: str
    at: int
    who: str
    hidden_from: str


class _Chronicle(Shape):
    events: tuple[_Event, ...] = ()
    beginning: str = ""
    next: str = ""
    later: str = ""
    end: str = ""
    secrets: tuple[_Secret, ...]


_CHRONICLE = Task("chronicle", _Chronicle, room=600, urgent=True)


@dataclass(frozen=True)
class Chronicle:
    events: tuple[Claim, ...]
    secrets: dict[str, Secret]
    witnessed: dict[str, tuple[int, ...]]

    def known_to(self, name: str, body: tuple[Claim, ...]) -> Knowledge:
        witnessed = self.witnessed[name]
        events = [event for event in self.events if event.source in witnessed]
        told = {event.source for event in events}
        shared = (one for one in self.secrets.values() if name in one.shared_with and one.source not in told)
        return Knowledge(
            memories=(*events, *(Claim(text=one.text, source=one.source) for one in shared)),
            secrets=(self.secrets[name],) if name in self.secrets else (),
            body=body,
            witnessed=witnessed,
        )


async def chronicle_of(
    digest: Digest, cast: Cast, present: Sequence[str], support: Support, *, script: bool
) -> Chronicle:
    words = digest.words("knowledge")
    outsiders = words("outsiders")
    cuts = [len(digest.passages) * quarter // 4 for quarter in range(5)]
    quarters = {
        field: (start + 1, end) for field, (start, end) in zip(_QUARTERS, pairwise(cuts), strict=True)
    }
    limits = {
        # Asked for the events of a long text, a small model copies its first sentences. It gets a quarter at a time.
        "events": None if digest.long else count(4, least=3),
        **dict.fromkeys(_QUARTERS, ONE_SENTENCE if digest.long else None),
        "secrets": count(1),
        **dict.fromkeys(("event", "fact"), ONE_SENTENCE),
        "who": one_of(cast.names),
        "hidden_from": one_of([*cast.names, outsiders]),
    }
    found = await digest.ask(
        _CHRONICLE,
        words("chronicle", outsiders=outsiders, quarters=quarters if digest.long else {}),
        limits,
    )
    on_stage = [" ".join(_CUE.findall(text)) if script else narration(text) for text in digest.passages]
    witnessed = {
        person.name: _witnessed(
            person, on_stage, person.name in present, _GAP_IN_A_SCRIPT if script else _GAP_IN_PROSE
        )
        for person in cast.played
    }

    def borne_out(text: str, at: int) -> int | None:
        source = support.source(text, at)
        return source if support.bears_out(text, source) else None

    events = [
        Claim(text=one.event, source=at) for one in found.events if (at := borne_out(one.event, one.at))
    ]
    for field, (first, _) in quarters.items() if digest.long else ():
        if source := borne_out(text := getattr(found, field), first):
            events.append(Claim(text=text, source=source))
    secrets = {}
    for one in found.secrets:
        if (at := borne_out(one.fact, one.at)) and at in witnessed[one.who]:
            there = [name for name in cast.names if at in witnessed[name]]
            # It is kept from whoever was not there. Only if all were does the model's word count.
            kept_from = one.hidden_from if there == cast.names else None
            sharers = tuple(name for name in there if name not in (one.who, kept_from))
            secrets[one.who] = Secret(text=one.fact, source=at, shared_with=sharers)
    return Chronicle(tuple(events), secrets, witnessed)


def _witnessed(person: Person, on_stage: Sequence[str], present: bool, gap: int) -> tuple[int, ...]:
    """Passages that show the person, not those in which others speak of them, and short gaps between those."""
    last = len(on_stage)
    if is_narrator(person.name):
        return tuple(range(1, last + 1))
    shown = [
        number for number, text in enumerate(on_stage, 1) if person.appears and mentions(person.names, text)
    ]

    def cued(number: int, cue: re.Pattern[str]) -> bool:
        sentences = _SENTENCE.findall(on_stage[number - 1])
        return any(cue.search(sentence) and mentions(person.names, sentence) for sentence in sentences)

    marks = [*shown, last] if present else shown
    stayed = (
        range(start, end)
        for start, end in pairwise(marks)
        if end - start <= gap and not cued(start, _LEAVES) and not cued(end, _ARRIVES)
    )
    witnessed = {*marks, *(number for run in stayed for number in run)}
    return tuple(sorted(number for number in witnessed if not _thought_of(person, on_stage[number - 1])))


def _thought_of(person: Person, text: str) -> bool:
    """The person is named only as the object of another's thoughts."""
    musings = "".join(_MUSING.findall(text))
    return 0 < mentions(person.names, text) == mentions(person.names, musings)
