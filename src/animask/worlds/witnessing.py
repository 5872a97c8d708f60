"""Which passages a person witnessed, told from the text by rule. A small model has everyone see everything."""

import re
from collections.abc import Sequence
from itertools import pairwise

from animask.worlds.cast import Person
from animask.worlds.names import acts, is_narrator, mentions

_SENTENCE = re.compile(r"[^.!?。！？]+")
_LEAVES = re.compile(
    r"(?i)\b(?:left(?! (?:hand|side|arm|eye))|leaves|exit|exeunt|(?:went|goes|walked|ran) (?:out|off|away))\b"
    "|出去|离开|走了|告辞"
)
_ARRIVES = re.compile(
    r"(?i)\b(?:returned|arrived|enter(?:s|ed)?|(?:came|comes) (?:in|back)|stepped in)\b|进来|回来"
)
_MUSING = re.compile(
    r"(?:\b(?:thought (?:of|about)|remembered|dreamt of|wondered)\b|想起|想到|梦见)[^.!?。！？]*"
)
_GAP_IN_A_SCRIPT, _GAP_IN_PROSE = 4, 12
"""Passages for which someone may go unnamed and still be there. A script names whoever speaks."""
_BEFORE_ACTING = 2
_DEEDS_OF_ONE_WHO_IS_THERE = 3


def witnessed_by(person: Person, on_stage: Sequence[str], *, present: bool, script: bool) -> tuple[int, ...]:
    """Passages that show the person, not those in which others speak of them, and short gaps between those."""
    last = len(on_stage)
    if is_narrator(person.name):
        return tuple(range(1, last + 1))
    gap = _GAP_IN_A_SCRIPT if script else _GAP_IN_PROSE
    # Prose may tell of a husband for pages before he comes home.
    doing = () if script else (at for at, text in enumerate(on_stage, 1) if acts(person.names, text))
    first = min(doing, default=1) - _BEFORE_ACTING
    shown = [
        number
        for number, text in enumerate(on_stage, 1)
        if person.appears and number >= first and mentions(person.names, text)
    ]

    def cued(number: int, cue: re.Pattern[str]) -> bool:
        sentences = _SENTENCE.findall(on_stage[number - 1])
        return any(cue.search(sentence) and mentions(person.names, sentence) for sentence in sentences)

    if not script:
        shown = _from_first_entry(person, on_stage, shown)
    marks = [*shown, last] if present else shown
    stayed = (
        range(start, end)
        for start, end in pairwise(marks)
        if end - start <= gap and not cued(start, _LEAVES) and not cued(end, _ARRIVES)
    )
    witnessed = {*marks, *(number for run in stayed for number in run)}
    return tuple(sorted(number for number in witnessed if not _thought_of(person, on_stage[number - 1])))


def _from_first_entry(person: Person, on_stage: Sequence[str], shown: list[int]) -> list[int]:
    """Whoever comes in, without having spoken, left or done much, was not there before."""
    name = "|".join(map(re.escape, person.names))
    done = 0
    for place, number in enumerate(shown):
        text = on_stage[number - 1]
        deeds = " ".join(re.findall(rf"(?i)\b(?:{name})((?: \w+){{1,2}})", text))
        if _ARRIVES.search(deeds.replace("returned", "")):
            return shown[place:]
        done += acts(person.names, text)
        spoke = re.search(rf'(?i)"" +(?:\w+ (?:{name})|(?:{name}) \w+)|(?:{name}) \w+, +""', text)
        if spoke or _LEAVES.search(deeds) or done >= _DEEDS_OF_ONE_WHO_IS_THERE:
            break
    return shown


def _thought_of(person: Person, text: str) -> bool:
    """The person is named only as the object of another's thoughts."""
    musings = "".join(_MUSING.findall(text))
    return 0 < mentions(person.names, text) == mentions(person.names, musings)
