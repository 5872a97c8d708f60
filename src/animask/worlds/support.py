"""Checking a claim against the passage that it cites."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from animask.language import terms
from animask.worlds.names import mentions

_SHARE_OF_A_FACT = 0.3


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

    def nearest(self, claim: str, names: Collection[str]) -> int | None:
        """The passage that shares most of the claim's words; of equals, the one that most names its owner."""
        words = self.words(claim)
        shared = [len(words & passage) for passage in self._words]
        if not (most := max(shared)):
            return None
        equals = (index for index, count in enumerate(shared) if count == most)
        return max(equals, key=lambda index: mentions(names, self._passages[index])) + 1

    def bears_out(self, claim: str, source: int) -> bool:
        """A statement of fact that shares few words with its passage and those beside it is invented."""
        words = self.words(claim)
        shared = words & frozenset().union(*self._words[max(0, source - 2) : source + 1])
        return len(shared) >= max(1, _SHARE_OF_A_FACT * len(words)) and not self.names_a_stranger(claim)

    def names_a_stranger(self, claim: str) -> bool:
        """A name that the opening never uses comes from the model's memory of the book."""
        names = self.words(" ".join(re.findall(r"(?<=[a-z,] )[A-Z][a-z]{2,}", claim)))
        return any(not any(name in passage for passage in self._words) for name in names)

    def repeats(self, text: str, other: str) -> bool:
        """Whether `text` says most of what `other` says."""
        words = self.words(other)
        return bool(words) and len(words & self.words(text)) >= max(min(2, len(words)), len(words) / 2)
