"""Exits in a script's stage directions, and what goes on behind the back of whoever left."""

import re
from collections.abc import Sequence
from itertools import takewhile

from animask.worlds.names import mentions, shown_in

_DIRECTION = re.compile(r"[(（\[]([^)）\]]*)")
_SENTENCE = re.compile(r"(?:\b(?:Mrs?|Dr)\.|[^.!?。！？])+", re.IGNORECASE)
_PLACE = r"(?:the|his|her) (?:room|house|stage|office|shop|hall|kitchen|garden)\b"
_EXIT = re.compile(
    rf"(?i)\b(?:exits?|exeunt)\b|\b(?:leaves|left)(?= {_PLACE}| \w+ly\b| by\b|\W*$)|\bgoes\W*$"
    r"|\b(?:goes|went|walks|runs) (?:out|off|away(?! from)|into (?:the|his|her)|\w+stairs)\b"
    r"|出去|离开|走了|下场|(?<![坐放跪躺蹲倒停一])下\W*$"
)
_UNNAMED = re.compile(r"\W*(?:(?i:s?he|goes)\b|[Ee]xits?\b(?! [A-Z]\w)|[他她](?![让叫])|下)")
_ALL_BUT = re.compile(r"(?i)\b(?:but|except)\b.*")


def behind_their_back(names: Sequence[str], passage: str) -> list[str] | None:
    """The lines from the person's exit to their next speech. None if they do not leave in this passage."""
    lines, speaking = passage.splitlines(), False
    for number, line in enumerate(lines, 1):
        if not _DIRECTION.match(line):
            speaking = _speaks(names, line)
        sentences = (one for direction in _DIRECTION.findall(line) for one in _SENTENCE.findall(direction))
        if any(_is_their_exit(names, sentence, speaking=speaking) for sentence in sentences):
            away = list(takewhile(lambda later: not _speaks(names, later), lines[number:]))
            # Whoever speaks next has not gone, or has come back.
            if number + len(away) == len(lines) or not all(map(_DIRECTION.match, away)):
                return away
    return None


def _speaks(names: Sequence[str], line: str) -> bool:
    return not _DIRECTION.match(line) and bool(
        mentions(names, shown_in(_DIRECTION.sub("", line), script=True))
    )


def _is_their_exit(names: Sequence[str], sentence: str, *, speaking: bool) -> bool:
    """An unnamed exit is the last speaker's."""
    if not (verb := _EXIT.search(sentence)):
        return False
    if _UNNAMED.match(sentence):
        return speaking
    subject = sentence[: verb.start()].strip() or _ALL_BUT.sub("", sentence)
    return bool(mentions(names, subject))
