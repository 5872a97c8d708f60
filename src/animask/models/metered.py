"""The innermost layer: a deadline for each attempt, and its time and cost on the reply."""

import asyncio
import time

from animask.language import estimate_tokens
from animask.models.faults import TimedOut
from animask.models.model import Model, Reply, Request, Usage
from animask.models.prices import Tariff
from animask.models.wrapper import Wrapper, prompt_tokens


class Metered(Wrapper):
    """The deadline covers the whole answer, since a server may keep a call alive with blank lines."""

    def __init__(self, model: Model, tariff: Tariff | None, timeout: float | None = None) -> None:
        super().__init__(model)
        self._tariff = tariff
        self._timeout = timeout

    async def complete(self, request: Request) -> Reply:
        start = time.monotonic()
        try:
            async with asyncio.timeout(self._timeout):
                reply = await self.inner.complete(request)
        except TimeoutError:
            seconds = self._timeout or time.monotonic() - start
            raise TimedOut(f"{self.name} gave no answer in {seconds:g} s.", seconds) from None
        seconds = reply.seconds or round(time.monotonic() - start, 4)
        return reply.model_copy(update={"seconds": seconds, "cost": self._cost(request, reply)})

    def _cost(self, request: Request, reply: Reply) -> float | None:
        if reply.cost is not None or self._tariff is None:
            return reply.cost
        if reply.usage.prompt or reply.usage.completion or (reply.finish == "filtered" and not reply.text):
            return self._tariff.cost(reply.usage)
        # A server that counts no tokens is not free. The estimate gives the cost, never the usage.
        return self._tariff.cost(Usage(prompt=prompt_tokens(request), completion=estimate_tokens(reply.text)))
