"""Decides when a study's batches are sent and collected: whenever nothing else in it can move.

Some calls need the answers to others, so a study takes about a dozen batches in a row. The first three hold
nearly all the calls, and the rest are the story curves, which are read a fifth at a time.
"""

import asyncio
from collections.abc import Collection, Mapping
from typing import NamedTuple

from animask.core.errors import AnimaskError, Stopped
from animask.core.text import counted
from animask.models.batches.account import Account
from animask.models.batches.collector import Collector
from animask.models.batches.queue import BatchQueue
from animask.models.batches.sender import Sender
from animask.models.failures import AwaitingBatches, Notify
from animask.models.harness import Harness
from animask.models.middleware.budget import Budget
from animask.models.providers.batch_apis.anthropic import AnthropicBatches
from animask.models.providers.batch_apis.base import BatchApi
from animask.models.providers.batch_apis.google import GoogleBatches
from animask.models.providers.batch_apis.openai import OpenAIBatches
from animask.models.providers.hosted import Hosted
from animask.models.providers.prices import batch_tariff_of

FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 60.0
_STILL_SECONDS = 0.05
_STILL_PASSES = 100
"""Of the event loop, with no call made or answered. An answer leads to the next call in far fewer."""
_APIS: Mapping[str, type[BatchApi]] = {
    "openai": OpenAIBatches,
    "anthropic": AnthropicBatches,
    "google": GoogleBatches,
}
"""By wire format."""


class _Channel(NamedTuple):
    queue: BatchQueue
    sender: Sender
    collector: Collector


class Dispatcher:
    """Runs beside a study until `aclose`. Its errors are raised to the calls that wait for a batch."""

    def __init__(
        self, models: Collection[Harness], budget: Budget | None, notify: Notify, warn: Notify, *, wait: bool
    ) -> None:
        self._models, self._budget, self._wait = models, budget, wait
        self._notify, self._warn = notify, warn
        self._channels: list[_Channel] = []
        for model in models:
            if model.batches and isinstance(bare := model.bare, Hosted):
                api, tariff = _APIS[bare.wire](bare), batch_tariff_of(model.spec)
                account = Account(model.name, model.batches, budget)
                sender = Sender(bare, api, account, tariff, notify)
                collector = Collector(bare, api, account, tariff, sender, notify, warn)
                self._channels.append(_Channel(model.batches, sender, collector))
        self._error: AnimaskError | None = None
        self._task = asyncio.create_task(self._run())

    async def finish(self) -> None:
        """Once no call waits. Batches that the study no longer needs are paid for, so they are stored too."""
        await self._halt()
        try:
            await self._collect()
        except AnimaskError as error:
            self._warn(str(error))

    async def aclose(self) -> None:
        await self._halt()
        if self._open and not isinstance(self._error, AwaitingBatches):
            self._warn(f"Still to be collected, by running this study again: {self._open}.")

    async def _halt(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])
        for channel in self._channels:
            await channel.sender.aclose()

    @property
    def _open(self) -> str:
        batches = [batch for channel in self._channels for batch in channel.queue.batches]
        calls = counted(sum(len(batch.keys) for batch in batches), "call")
        return f"{calls} in {counted(len(batches), 'batch', 'batches')}" if batches else ""

    async def _run(self) -> None:
        try:
            await self._dispatch()
        except Exception as error:  # Otherwise the calls would wait for ever.
            fault = f"A fault in animask itself stopped the batches: {type(error).__name__}: {error}"
            self._error = error if isinstance(error, AnimaskError) else Stopped(fault)
            for channel in self._channels:
                channel.queue.stop(self._error)
            if self._budget:
                self._budget.halt(self._error)

    async def _dispatch(self) -> None:
        pause, told = FIRST_PAUSE, False
        while True:
            await self._until_held_up()
            if await self._collect():
                pause = FIRST_PAUSE
                continue
            if any([await channel.sender.send() for channel in self._channels]):
                pause = FIRST_PAUSE
            if self._open and all(one.sender.at_rest and one.collector.at_rest for one in self._channels):
                waits = f"The study waits for {self._open}, which may take a day."
                if not self._wait:
                    raise AwaitingBatches(f"{waits} Run it again later to collect them.")
                if not told:
                    self._notify(f"{waits} You can stop it now, and run it again later to collect them.")
                told = True
            await asyncio.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE)

    async def _collect(self) -> bool:
        return any([await channel.collector.collect() for channel in self._channels])

    async def _until_held_up(self) -> None:
        while True:
            before = self._activity
            await asyncio.sleep(_STILL_SECONDS)
            for _ in range(_STILL_PASSES):
                if self._activity != before or not self._held_up:
                    break
                await asyncio.sleep(0)
            else:
                return

    @property
    def _activity(self) -> int:
        return sum(model.activity for model in self._models)

    @property
    def _held_up(self) -> bool:
        """Every call waits for a batch, or for money that batches hold."""
        if self._budget and self._budget.waits_for_batches:
            return True
        waiters = sum(len(channel.queue.waiters) for channel in self._channels)
        return 0 < waiters == sum(model.pending for model in self._models)
