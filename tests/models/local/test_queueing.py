import asyncio

from animask.models.flight import FLIGHT, Flight
from animask.models.local.queueing import Queue
from animask.models.model import Message, Request


class Desk:
    """Texts that end in ! are urgent."""

    def __init__(self, grace=0):
        self.queue, self.served = Queue(grace), []

    async def call(self, text):
        async with self.queue.turn(Request("test", (Message("user", (text,)),), urgent=text.endswith("!"))):
            self.served.append(text)
            await asyncio.sleep(0)


async def test_the_story_goes_first_and_then_whatever_is_warmest():
    desk = Desk()
    await asyncio.gather(
        *map(desk.call, ["judge 1", "Ivo 1", "Mara 1", "judge 2", "Mara 2", "Mara!", "Ivo 2"])
    )
    assert desk.served == ["judge 1", "Mara!", "Mara 1", "Mara 2", "Ivo 1", "Ivo 2", "judge 2"]


async def test_no_probe_slips_in_between_two_calls_of_the_story():
    desk = Desk(grace=3600)
    first, probe = asyncio.create_task(desk.call("Mara!")), asyncio.create_task(desk.call("judge"))
    await first
    await desk.call("Ivo!")
    assert desk.served == ["Mara!", "Ivo!"]
    probe.cancel()


async def test_a_waiting_call_may_be_dropped_and_holds_up_nobody():
    desk, flight = Desk(), Flight(waiting=False)

    async def journaled():
        FLIGHT.set(flight)
        await desk.call("b")

    calls = [asyncio.create_task(call) for call in (desk.call("a"), journaled(), desk.call("c"))]
    await asyncio.sleep(0)
    assert flight.waiting
    calls[1].cancel()
    await asyncio.gather(*calls, return_exceptions=True)
    assert desk.served == ["a", "c"]
