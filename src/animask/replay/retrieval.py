"""Retrieval from the text before the freeze. A character's index holds only passages that they could know."""

import logging
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any

from animask.languages.words import terms
from animask.models.prompting import prompt_file
from animask.worlds.passages import last_that_fit
from animask.worlds.schema import World, without_thoughts

_OPENING_TOKENS = 340
"""The least that a log opens with. It grows with the passages that a turn may retrieve."""


def known_passages(world: World, name: str, most: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The earlier passages that a character witnessed, and the last ones, with which their log begins."""
    texts = without_thoughts(world.passages, world.thoughts)
    numbers = [number for number in world.card(name).knowledge.witnessed if texts[number - 1]]
    known = tuple(texts[number - 1] for number in numbers)
    start = last_that_fit(known, max(world.word_for_word, _OPENING_TOKENS + 60 * most))
    if not world.word_for_word:
        return known[:start], known[start:]
    return known[:start], tuple(_with_absences(world, name, numbers[start:], known[start:]))


def unshared_passages(world: World, name: str, others: Collection[str]) -> tuple[str, ...]:
    """Those that a character witnessed and one of these others did not. A full card has secrets instead."""
    if not world.word_for_word:
        return ()
    own = set(world.card(name).knowledge.witnessed)
    shared = own.intersection(*(card.knowledge.witnessed for card in world.cast if card.name in others))
    texts = without_thoughts(world.passages, world.thoughts)
    return tuple(texts[number - 1] for number in sorted(own - shared))


def own_thoughts(world: World, name: str) -> tuple[str, ...]:
    """The latest that the story has told."""
    texts = tuple(thought.text for thought in world.thoughts if thought.who == name)
    return texts[last_that_fit(texts, max(_OPENING_TOKENS, world.word_for_word // 3)) :]


def _with_absences(world: World, name: str, numbers: Sequence[int], texts: Sequence[str]) -> Iterator[str]:
    """A note says which of those present missed a passage, since a brief card does not."""
    words = prompt_file("replay", "act", world.language)
    place = world.card(name).place
    present = {card.name: set(card.knowledge.witnessed) for card in world.cast if card.place == place}
    before: tuple[str, ...] = ()
    for number, text in zip(numbers, texts, strict=True):
        absent = tuple(other for other, witnessed in present.items() if number not in witnessed)
        yield text if absent == before else f"{words('absent', names=absent)}\n{text}"
        before = absent


def recall(passages: tuple[str, ...], cue: str, most: int) -> list[str]:
    """The passages nearest the cue by BM25, in the story's order. One that shares no word is never recalled."""
    if not most or not (words := terms(cue)) or (index := _index(passages)) is None:
        return []
    scores: Sequence[float] = index.get_scores(words).tolist()
    best = sorted((at for at, score in enumerate(scores) if score > 0), key=lambda at: -scores[at])[:most]
    return [passages[at] for at in sorted(best)]


@lru_cache(maxsize=256)
def _index(passages: tuple[str, ...]) -> Any:
    import bm25s

    logging.getLogger("bm25s").setLevel(logging.WARNING)  # It sets itself to DEBUG on import.

    documents = [terms(passage) for passage in passages]
    if not any(documents):
        return None
    index = bm25s.BM25()
    index.index(documents, show_progress=False)
    return index
