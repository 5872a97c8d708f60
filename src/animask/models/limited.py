"""Keeps one model's calls within its limits, with the story's own calls first."""

import asyncio
import heapq
import itertools
from collections import OrderedDict

from animask.errors import InputError, Stopped
from animask.models.faults import Overflowed, Passing, Throttled
from animask.models.flight import waiting
from animask.models.model import Model, Reply, Request
from animask.models.wrapper import Wrapper, prompt_tokens

_RECOVERY = 0.25
"""Calls in flight regained with each answer."""
_THROTTLES_BEFORE_PAUSE = 3
_CACHE_SECONDS = 240.0
"""A little under the shortest time for which providers keep a prompt."""


class Limited(Wrapper):
    """Calls in flight halve when the server throttles, and grow back to `concurrency` as it answers.

    Requests and tokens are spread evenly over the minute, since providers also count them by the second.
    Of several draws of a prompt of `warm_from` tokens or more, one goes first and fills the provider's cache.
    """

    def __init__(
        self,
        model: Model,
        concurrency: int,
        *,
        requests_per_minute: float | None = None,
        tokens_per_minute: float | None = None,
        warm_from: int | None = None,
    ) -> None:
        super().__init__(model)
        self._ceiling = concurrency
        self._limit = float(concurrency)
        self._request_gap = 60 / requests_per_minute if requests_per_minute else 0.0
        self._token_gap = 60 / tokens_per_minute if tokens_per_minute else 0.0
        self._warm_from = warm_from
        self._in_flight = 0
        self._queue: list[tuple[bool, int, int, asyncio.Future[None]]] = []
        self._arrivals = itertools.count()
        self._next_request = self._next_tokens = float("-inf")
        self._timer: asyncio.TimerHandle | None = None
        self._halvings = self._throttles_in_a_row = 0
        self._warming: dict[int, asyncio.Event] = {}
        self._warm: OrderedDict[int, float] = OrderedDict()
        self._stop: Stopped | InputError | None = None

    @property
    def limit(self) -> int:
        """How many calls may be in flight just now."""
        return int(self._limit)

    async def complete(self, request: Request) -> Reply:
        # Taken now, so that a draw which waits for its sibling follows it closely, while the cache is warm.
        place = next(self._arrivals)
        if self._warm_from is None or request.urgent or prompt_tokens(request) < self._warm_from:
            return await self._send(request, place)
        prompt = hash(request.messages)
        while sibling := self._warming.get(prompt):
            with waiting():
                await sibling.wait()
        if self._is_warm(prompt):
            return await self._send(request, place)
        self._warming[prompt] = asyncio.Event()
        try:
            reply = await self._send(request, place)
            self._warm[prompt] = _now() + _CACHE_SECONDS
            return reply
        finally:
            self._warming.pop(prompt).set()

    def _is_warm(self, prompt: int) -> bool:
        while self._warm and next(iter(self._warm.values())) < _now():
            self._warm.popitem(last=False)
        return prompt in self._warm

    async def _send(self, request: Request, place: int) -> Reply:
        tokens = prompt_tokens(request) + request.max_tokens if self._token_gap else 0
        await self._enter(request.urgent, place, tokens)
        halvings = self._halvings
        try:
            if self._stop:
                raise self._stop.with_traceback(None)
            reply = await self.inner.complete(request)
        except Passing as fault:
            if isinstance(fault, Throttled):
                self._back_off(fault, halvings)
            raise
        except Overflowed:
            raise
        except (Stopped, InputError) as error:
            self._stop = self._stop or error
            raise
        else:
            self._throttles_in_a_row = 0
            self._limit = min(self._ceiling, self._limit + _RECOVERY)
            if reply.usage.prompt:
                self._next_tokens += (reply.usage.prompt + reply.usage.completion - tokens) * self._token_gap
            return reply
        finally:
            self._leave()

    def _back_off(self, fault: Throttled, halvings: int) -> None:
        # Calls that were sent together are refused together, and count as one sign.
        if halvings == self._halvings:
            self._halvings += 1
            self._limit = max(1.0, self._limit / 2)
        self._throttles_in_a_row += 1
        if fault.wait and self._throttles_in_a_row >= _THROTTLES_BEFORE_PAUSE:
            self._next_request = max(self._next_request, _now() + fault.wait)

    async def _enter(self, urgent: bool, place: int, tokens: int) -> None:
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        with waiting():
            heapq.heappush(self._queue, (not urgent, place, tokens, turn))
            self._admit()
            try:
                await turn
            except asyncio.CancelledError:
                if not turn.cancelled():
                    self._leave()
                raise

    def _leave(self) -> None:
        self._in_flight -= 1
        self._admit()

    def _admit(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        # After a stop all are let through at once, to raise it.
        while self._queue and (self._stop or self._in_flight < self.limit):
            *_, tokens, turn = self._queue[0]
            if not turn.cancelled():
                now, due = _now(), max(self._next_request, self._next_tokens)
                if due > now and not self._stop:
                    self._timer = asyncio.get_running_loop().call_at(due, self._admit)
                    return
                self._next_request = now + self._request_gap
                self._next_tokens = now + tokens * self._token_gap
                self._in_flight += 1
                turn.set_result(None)
            heapq.heappop(self._queue)


def _now() -> float:
    return asyncio.get_running_loop().time()
