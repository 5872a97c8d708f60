"""Checking a claim against the passage that it cites."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from animask.language import terms


class Support:
    """The passages of the opening, as sets of words."""

    def __init__(self, passages: Sequence[str], names: Iterable[str]) -> None:
        self._passages = passages
        self._names = {term for name in names for term in terms(name)}

    @cached_property
    def _words(self) -> list[frozenset[str]]:
        return [frozenset(terms(passage)) for passage in self._passages]

    def words(self, text: str) -> set[str]:
        """What a text says, apart from whom it names."""
        return set(terms(text)) - self._names

    def source(self, claim: str, cited: int) -> int:
        """The cited passage, unless another shares clearly more of the claim's words."""
        words = self.words(claim)
        shared = [len(words & passage) for passage in self._words]
        best = max(range(len(shared)), key=lambda index: (shared[index], -abs(index + 1 - cited)))
        return best + 1 if shared[best] >= max(2, 2 * shared[cited - 1]) else cited

    def bears_out(self, claim: str, source: int) -> bool:
        """A statement of fact that shares no word with its passage or those beside it is invented."""
        words = self.words(claim)
        return any(words & passage for passage in self._words[max(0, source - 2) : source + 1])

    def repeats(self, text: str, other: str) -> bool:
        """Whether `text` says most of what `other` says."""
        words = self.words(other)
        return bool(words) and len(words & self.words(text)) >= max(min(2, len(words)), len(words) / 2)
