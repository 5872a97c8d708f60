"""Text as someone reads it who has never heard some of the names in it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache

from animask.worlds.names import outside_speech
from animask.worlds.schema import UnknownName
from animask.worlds.transforms.renaming import renamer

Spellings = tuple[tuple[str, str], ...]
"""Each name, and what is read for it."""


def spellings_for(unknown: Sequence[UnknownName], people: Iterable[Sequence[str]]) -> dict[str, str]:
    """A known name stands for itself, or "Quill" would be replaced within "Nessa Quill"."""
    if not unknown:
        return {}
    return {name: name for person in people for name in person} | {one.name: one.instead for one in unknown}


def as_known(text: str, spellings: Spellings) -> str:
    """What is in quotation marks was heard or read, and stays."""
    return outside_speech(text, _renamer(spellings)) if spellings else text


def names_in(text: str, names: Collection[str], others: Iterable[str]) -> bool:
    """Whether the text uses one of `names` as written, and not as part of one of `others`."""
    return renamer({name: name for name in others} | dict.fromkeys(names, ""))(text) != text


@lru_cache(maxsize=64)
def _renamer(spellings: Spellings) -> Callable[[str], str]:
    return renamer(dict(spellings))
