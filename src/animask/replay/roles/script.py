"""The script format: an actor answers with one line, as in `Mara: "Stay here." (bars the door)`."""

import re
from collections.abc import Collection

from animask.replay.events import Turn

_PART = re.compile(
    r'"(?P<straight>[^"]*)"?|“(?P<curly>[^”]*)”?|「(?P<corner>[^」]*)」?'
    r"|[(（\[［](?P<bracketed>[^)）\]］]*)[)）\]］]?|\*(?P<starred>[^*]+)\*"
    r'|(?P<bare>[^"“「(（\[［*]+)'
)
_ANY_CUE = re.compile(r'\n\s*[^\s"“「(（\[:：][^\n"“「(（\[:：]{0,40}([(（][^)）\n]*[)）])?\**[:：]')
_SPEECH = ("straight", "curly", "corner")


def read_line(text: str, who: str, others: Collection[str]) -> Turn:
    """The speech and the action. A line that the actor writes for someone else is no part of the turn."""
    cued = _cue([who]).match(text)
    own = text[cued.end() :] if cued else text
    if usurped := (others and _cue(others).match(own)) or _ANY_CUE.search(own):
        own = own[: usurped.start()]
    parts = [
        (found.lastgroup, " ".join(found[found.lastgroup or 0].split()))
        for found in _PART.finditer(f"{cued['direction'] or ''} {own}" if cued else own)
    ]
    parts = [(kind, words) for kind, words in parts if re.search(r"\w|…|\.\.\.", words)]
    # Beside a quotation, bare words are narration.
    spoken = _SPEECH if any(kind in _SPEECH for kind, _ in parts) else ("bare",)
    return Turn(
        speech=" ".join(words for kind, words in parts if kind in spoken),
        action=" ".join(words for kind, words in parts if kind not in spoken),
    )


def is_plain_prose(text: str, who: str) -> bool:
    """With no cue, quotation or direction, so that it may be the model's own voice."""
    return not _cue([who]).match(text) and all(found.lastgroup == "bare" for found in _PART.finditer(text))


def _cue(names: Collection[str]) -> re.Pattern[str]:
    """A name that opens a line, perhaps in bold, with an addressee or a direction before its colon."""
    either = "|".join(map(re.escape, names))
    return re.compile(
        rf"^\s*\**(?:{either})\**(?:[,，对][^:：\n\"“(（]{{0,60}})?\s*(?P<direction>[(（][^)）\n]*[)）])?\**[:：]\**",
        re.IGNORECASE | re.MULTILINE,
    )
