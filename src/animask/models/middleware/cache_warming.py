"""Of calls that begin alike, one goes first and fills the provider's cache. Sent together, all would miss it.

Calls are alike when they share a schema and an opening, as the draws of an arm do. None waits if that opening
was answered in the last four minutes, or is too short to be cached.
"""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from animask.languages.words import estimate_tokens
from animask.models.middleware.call_state import waiting
from animask.models.middleware.wrapper import prompt_tokens, schema_line
from animask.models.model import Request

_CACHE_SECONDS = 240.0
"""A little under the shortest time for which providers keep a prompt."""


class CacheWarmer:
    """It changes only when a call is sent. The story's own calls warm the cache, and never wait for it."""

    def __init__(self, shortest: int) -> None:
        """`shortest` is the fewest tokens that the provider caches."""
        self._shortest = shortest
        self._first: dict[int, asyncio.Event] = {}
        self._warm_until: OrderedDict[int, float] = OrderedDict()

    @asynccontextmanager
    async def turn(self, request: Request) -> AsyncIterator[None]:
        """Make the call inside. If the first of its kind fails, the next takes its place."""
        opening = self._opening(request)
        if opening is None:
            yield
            return
        while not request.urgent and not self._is_warm(opening) and (first := self._first.get(opening)):
            with waiting():
                await first.wait()
        leads = opening not in self._first
        if leads:
            self._first[opening] = asyncio.Event()
        try:
            yield
            self._warm_until[opening] = asyncio.get_running_loop().time() + _CACHE_SECONDS
            self._warm_until.move_to_end(opening)
        finally:
            if leads:
                self._first.pop(opening).set()

    def _opening(self, request: Request) -> int | None:
        """Names what other calls may share: all but the last part, or else the whole. None if it is too short."""
        if (tokens := prompt_tokens(request)) < self._shortest:
            return None
        parts = tuple(part for message in request.messages for part in message.parts)
        if tokens - estimate_tokens(parts[-1]) >= self._shortest:
            parts = parts[:-1]
        # Providers put the schema in front of the messages, so the same text under another one is not cached.
        return hash((schema_line(request), parts))

    def _is_warm(self, opening: int) -> bool:
        now = asyncio.get_running_loop().time()
        while self._warm_until and next(iter(self._warm_until.values())) < now:
            self._warm_until.popitem(last=False)
        return opening in self._warm_until
