"""Keeping many prompts warm in a server that has one slot.

llama.cpp's own prompt cache takes a saved prompt out when a merely similar one arrives, and then overwrites
it, so prompts that share an opening evict each other. Here a saved prompt is a file that restoring leaves
in place. Saving a token takes about a thousandth of the time of reading it again.
"""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from animask.errors import Stopped

if TYPE_CHECKING:
    from animask.models.local.server import Server

BUDGET = 6_000_000_000
"""Bytes of saved prompts: about 80,000 tokens of the default model."""
_MOST = 48
_WORTH_SAVING = 8
_WORTH_RESTORING = 4


@dataclass(slots=True)
class _Saved:
    file: str
    tokens: list[int]
    size: int
    used: int


def shared(one: Sequence[object], other: Sequence[object]) -> int:
    """The length of the opening that two prompts have in common."""
    # Comparing slices is many times quicker than a loop over tokens.
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        if one[low:middle] == other[low:middle]:
            low = middle
        else:
            high = middle - 1
    return low


class Prefixes:
    def __init__(self, server: "Server", budget: int | None = None) -> None:
        self._server = server
        self._budget = min(BUDGET, shutil.disk_usage(server.folder).free // 3) if budget is None else budget
        self._saved: list[_Saved] = []
        self._current: list[int] = []
        self._clock = 0

    async def make_way(self, tokens: list[int]) -> None:
        """Put the longest known opening of `tokens` in the slot. Call `holds` once they have been read."""
        self._clock += 1
        current, self._current = self._current, []
        kept = shared(current, tokens)
        best = max(self._saved, key=lambda saved: shared(saved.tokens, tokens), default=None)
        if len(current) - max(kept, self._covered(current)) >= _WORTH_SAVING:
            await self._save(current)
        if best and (found := shared(best.tokens, tokens)) >= kept:
            best.used = self._clock
            if found - kept >= _WORTH_RESTORING:
                await self._restore(best)
        self._trim()

    def holds(self, tokens: list[int]) -> None:
        self._current = tokens

    def _covered(self, tokens: list[int]) -> int:
        """How much of these tokens some other saved prompt holds."""
        others = (saved.tokens for saved in self._saved if saved.tokens is not tokens)
        return max((shared(other, tokens) for other in others), default=0)

    async def _save(self, tokens: list[int]) -> None:
        saved = _Saved(f"{self._clock}.slot", tokens, 0, self._clock)
        try:
            answer = await self._server.post("/slots/0?action=save", filename=saved.file)
        except Stopped:  # A full disk costs time, and no more.
            (self._server.folder / saved.file).unlink(missing_ok=True)
            return
        saved.size = answer["n_written"]
        self._saved.append(saved)

    async def _restore(self, saved: _Saved) -> None:
        try:
            await self._server.post("/slots/0?action=restore", filename=saved.file)
        except Stopped:  # The server checks the slot against each prompt, so it only reads more.
            self._drop(saved)

    def _trim(self) -> None:
        while sum(saved.size for saved in self._saved) > self._budget or len(self._saved) > _MOST:
            self._drop(min(self._saved, key=self._worth))

    def _worth(self, saved: _Saved) -> float:
        """The share that no other file holds, fading with disuse. Old versions of a prompt go first."""
        own = len(saved.tokens) - self._covered(saved.tokens)
        return own / len(saved.tokens) / (self._clock - saved.used + _MOST)

    def _drop(self, saved: _Saved) -> None:
        self._saved.remove(saved)
        (self._server.folder / saved.file).unlink(missing_ok=True)
