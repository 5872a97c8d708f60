"""Retrieval from the text before the freeze. A character's index holds only passages that they could know."""

import logging
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from animask.language import terms
from animask.worlds.passages import last_that_fit
from animask.worlds.world import World

_OPENING_TOKENS = 340
"""The least that a log opens with. It grows with the passages that a turn may retrieve."""


def known_passages(world: World, name: str, most: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The earlier passages that a character witnessed, and the last ones, with which their log begins."""
    known = tuple(world.passages[number - 1] for number in world.card(name).knowledge.witnessed)
    start = last_that_fit(known, _OPENING_TOKENS + 60 * most)
    return known[:start], known[start:]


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
