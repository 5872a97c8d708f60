"""The order in which waiting calls get the model: the story's own first, then whichever is warmest."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from animask.models.flight import waiting
from animask.models.local.prefixes import shared
from animask.models.model import Request

_GRACE = 0.05
"""Seconds for which the model is kept for the story, whose next call is made once it has read the last."""


@dataclass(frozen=True, slots=True, eq=False)
class _Call:
    urgent: bool
    text: str
    turn: asyncio.Future[None]


class Queue:
    def __init__(self, grace: float = _GRACE) -> None:
        self._grace = grace
        self._calls: list[_Call] = []
        self._busy = False
        self._last = ""
        self._kept: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def turn(self, request: Request) -> AsyncIterator[None]:
        text = "".join(f"{message.role}\0{message.text}\0" for message in request.messages)
        call = _Call(request.urgent, text, asyncio.get_running_loop().create_future())
        with waiting():
            self._calls.append(call)
            self._admit()
            try:
                await call.turn
            except asyncio.CancelledError:
                if not call.turn.cancelled():
                    self._leave(call)
                raise
        try:
            yield
        finally:
            self._leave(call)

    def _leave(self, call: _Call) -> None:
        self._busy = False
        if call.urgent:
            self._kept = asyncio.get_running_loop().call_later(self._grace, self._release)
        self._admit()

    def _release(self) -> None:
        self._kept = None
        self._admit()

    def _admit(self) -> None:
        self._calls = [call for call in self._calls if not call.turn.cancelled()]
        if self._busy or not self._calls:
            return
        # Of equals, max takes the first to have come.
        call = max(self._calls, key=lambda call: (call.urgent, shared(call.text, self._last)))
        if self._kept:
            if not call.urgent:
                return
            self._kept.cancel()
            self._kept = None
        self._calls.remove(call)
        self._busy, self._last = True, call.text
        call.turn.set_result(None)
