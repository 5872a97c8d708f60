"""Which passages a person witnessed, told from the text by rule. A small model has everyone see everything."""

import re
from collections.abc import Sequence
from itertools import pairwise

from animask.worlds.cast import Person
from animask.worlds.exits import behind_their_back
from animask.worlds.names import acts, is_narrator, mentions, shown_in

_SENTENCE = re.compile(r"[^.!?。！？]+")
_LEAVES = re.compile(
    r"(?i)\b(?:left(?! (?:hand|side|arm|eye|alone))|leaves|exit|exeunt|(?:went|goes|walked|ran) (?:out|off|away))\b"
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


def witnessed_by(person: Person, passages: Sequence[str], *, present: bool, script: bool) -> tuple[int, ...]:
    """Passages that show the person, not those in which others speak of them, and short gaps between those."""
    last = len(passages)
    if is_narrator(person.name):
        return tuple(range(1, last + 1))
    on_stage = [shown_in(text, script=script) for text in passages]
    shown = [at for at, text in enumerate(on_stage, 1) if person.appears and mentions(person.names, text)]

    def cued(number: int, cue: re.Pattern[str]) -> bool:
        sentences = _SENTENCE.findall(on_stage[number - 1])
        return any(cue.search(sentence) and mentions(person.names, sentence) for sentence in sentences)

    if script:
        away = {at: behind_their_back(person.names, passages[at - 1]) for at in shown}
        gap, left = _GAP_IN_A_SCRIPT, {at for at in shown if away[at] is not None}
        # A passage is known whole or not at all, and what follows an exit may be meant for other ears.
        missed = {at for at in left if away[at]}
    else:
        shown = _from_first_entry(person, on_stage, shown)
        gap, left, missed = _GAP_IN_PROSE, {at for at in shown if cued(at, _LEAVES)}, set()
    marks = [*shown, last] if present else shown
    stayed = (
        range(start, end)
        for start, end in pairwise(marks)
        if end - start <= gap and start not in left and not cued(end, _ARRIVES)
    )
    witnessed = {*marks, *(number for run in stayed for number in run)} - missed
    return tuple(sorted(number for number in witnessed if not _thought_of(person, on_stage[number - 1])))


def _from_first_entry(person: Person, on_stage: Sequence[str], shown: list[int]) -> list[int]:
    """Prose may tell of a husband for pages before he comes home.

    Nobody is there long before their first deed, nor before coming in unless they had spoken, left or done much.
    """
    first_deed = next((at for at, text in enumerate(on_stage, 1) if acts(person.names, text)), 1)
    shown = [at for at in shown if at >= first_deed - _BEFORE_ACTING]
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
