"""A hard cap on what a study spends, shared by all its models.

Before a call is sent, twice its estimated prompt at the dearest input rate and its whole output limit are held
back. A reply counts as the tokens that its server reports, or with its whole output limit where those are
missing or too low for its reasoning. An attempt that may have been answered, such as a timeout or a broken
connection, counts as all that was held. A filter's error counts as the prompt and the output limit, and any
other error as nothing. The results' cost leaves out what only may have been billed, and a warning gives the
difference.
"""

import asyncio
import math
from collections import deque

from animask.core.errors import AnimaskError, InputError, Stopped
from animask.models.middleware.call_state import waiting
from animask.models.middleware.metered import (
    cost_of_failure,
    most_for,
    output_limit,
    passed_its_limit,
    uncounted_cost,
)
from animask.models.middleware.wrapper import Wrapper
from animask.models.model import MOCK_FINGERPRINT, Model, Reply, Request
from animask.models.providers.prices import Tariff

_UNBOUNDED_REASONING = 32_768
"""Tokens allowed for each call to a server that has yet to show that it keeps to the output limit."""


class Budget:
    """US dollars. Start it from what is already spent: `Budget(cap, journal.spent())`."""

    def __init__(self, cap: float, spent: float = 0.0) -> None:
        if not (math.isfinite(cap) and cap >= 0):
            raise InputError(f"The budget must be a number of US dollars, 0 or more, not {cap}.")
        self.cap = cap
        self.spent = spent
        self.reserved = 0.0
        self._holders = 0
        self._batches: dict[str, float] = {}
        self._halt: AnimaskError | None = None
        self._queue: deque[tuple[float, asyncio.Future[bool]]] = deque()

    @property
    def free(self) -> float:
        return self.cap - self.spent - self.reserved - self.in_batches

    @property
    def in_batches(self) -> float:
        """The most that the batches which are not yet collected can cost."""
        return sum(self._batches.values())

    @property
    def free_for_batches(self) -> float:
        """A call that waits for money, such as the story's own, comes first."""
        return 0.0 if self._queue else self.free

    @property
    def waits_for_batches(self) -> bool:
        """A call needs money that only the end of a batch can free."""
        return bool(self._queue and not self._holders)

    def hold(self, batch: str, amount: float) -> None:
        self._batches[batch] = amount

    def release(self, batch: str, cost: float) -> None:
        del self._batches[batch]
        self.spent += cost
        self._admit()

    def halt(self, error: AnimaskError) -> None:
        """No batch will end any more, so a call that would wait for one raises this."""
        self._halt = error
        self._admit()

    def reached(self, amount: float) -> Stopped:
        return Stopped(
            f"The budget of {_dollars(self.cap)} is reached: {_dollars(self.spent)} is spent, and the "
            f"next call could cost {_dollars(amount)}. Raise --budget to resume."
        )

    async def reserve(self, amount: float) -> None:
        """Waits while only calls in flight are in the way, since they mostly cost less than they hold."""
        granted: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        with waiting():
            self._queue.append((amount, granted))
            self._admit()
            try:
                await granted
            except asyncio.CancelledError:
                if not granted.cancelled() and granted.result():
                    self.settle(amount, 0.0)
                self._admit()
                raise
        if not granted.result():
            raise self._halt.with_traceback(None) if self._halt else self.reached(amount)

    def settle(self, reserved: float, cost: float) -> None:
        self._holders -= 1
        # With nothing in flight, rounding must leave nothing reserved, or a waiter could wait for ever.
        self.reserved = self.reserved - reserved if self._holders else 0.0
        self.spent += cost
        self._admit()

    def _admit(self) -> None:
        while self._queue:
            amount, granted = self._queue[0]
            if granted.cancelled():
                pass
            elif self.spent + amount > self.cap:
                granted.set_result(False)
            elif self.spent + amount + self.reserved + self.in_batches <= self.cap:
                self.reserved += amount
                self._holders += 1
                granted.set_result(True)
            elif self._halt and not self._holders:
                granted.set_result(False)
            else:
                return
            self._queue.popleft()


class Budgeted(Wrapper):
    """Holds back the most that a call can cost for as long as it is in flight."""

    def __init__(self, model: Model, budget: Budget, tariff: Tariff | None, *, hosted: bool = False) -> None:
        """The output limit of a `hosted` model is its server's to keep, so it is checked."""
        super().__init__(model)
        if tariff is None:
            raise InputError(
                f"The price of {model.name} is unknown, so a budget cannot be kept. Give the model a price "
                "in study.toml, in US dollars for a million tokens, as in "
                "price = { input = 0.5, output = 2.0 }, or run without a budget."
            )
        self._budget = budget
        self._tariff = tariff
        self._hosted = hosted
        self._proven = not hosted
        self._in_flight = 0
        self._call_ended = asyncio.Event()
        self._excess = 0.0
        """The most by which a call has cost more than was thought possible."""
        self._overrun = ""

    async def complete(self, request: Request) -> Reply:
        worst = most_for(request, self, self._tariff)
        if not worst:
            return await self.inner.complete(request)
        while self._must_wait(worst):
            self._call_ended.clear()
            with waiting():
                await self._call_ended.wait()
        self._in_flight += 1
        try:
            return await self._held(request, worst)
        finally:
            self._in_flight -= 1
            self._call_ended.set()

    def _must_wait(self, worst: float) -> bool:
        """Until the first answer, calls go together only if the budget could bear their passing the limit."""
        if self._proven or not self._in_flight:
            return False
        return self._budget.free < worst + (self._in_flight + 1) * self._tariff.worst(0, _UNBOUNDED_REASONING)

    async def _held(self, request: Request, worst: float) -> Reply:
        held = worst + self._excess
        self._stop_if_overrun()
        try:
            await self._budget.reserve(held)
        except Stopped:
            self._stop_if_overrun()
            raise
        try:
            self._stop_if_overrun()
            reply = await self.inner.complete(request)
        except BaseException as error:
            self._budget.settle(held, cost_of_failure(error, held, self._tariff))
            raise
        cost = self._tariff.cost(reply.usage) if reply.cost is None else reply.cost
        cost += uncounted_cost(request, reply, self._tariff)
        self._learn(request, reply, cost - worst)
        self._budget.settle(held, cost)
        return reply

    def _stop_if_overrun(self) -> None:
        if self._overrun:
            raise Stopped(self._overrun) from None

    def _learn(self, request: Request, reply: Reply, excess: float) -> None:
        """A reply that passed its limit is paid for, so it is returned, and the stop comes with the next call."""
        self._proven, self._excess = True, max(self._excess, excess)
        real = self._hosted and reply.fingerprint != MOCK_FINGERPRINT
        if real and passed_its_limit(request, reply) and (excess > 0 or reply.sent.get("reasoning")):
            self._overrun = (
                f"{self.name} wrote about {max(reply.usage.completion, reply.written):,} tokens, reasoning "
                f"included, where max_tokens was {output_limit(request, reply):,}, so the budget cannot be "
                "kept. Turn reasoning off on its server, give the model a higher `reasoning` in study.toml so "
                "that room is held back for it, or resume without a budget."
            )


def _dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.1 or not amount else f"${amount:.2g}"
