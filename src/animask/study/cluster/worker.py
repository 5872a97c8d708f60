"""A worker's side: it plays jobs against its own servers with its own keys, and stores nothing.

The coordinator calls `greet`, `deliver`, `collect` and `dismiss` through Dask's scheduler, so a worker needs no
route back to it.
"""

import asyncio
import itertools
import json
from contextlib import suppress
from functools import partial
from typing import Any

from pydantic import TypeAdapter

from animask.errors import AnimaskError, InputError, Stopped
from animask.models.model import Model
from animask.models.relay import Relayed
from animask.replay.events import Event
from animask.study.cluster.letters import POLL_SECONDS, SILENCE_SECONDS, Ending, Greeting, Letter, Post
from animask.study.company import bare_model
from animask.study.jobs import Work, attempt
from animask.study.keys import method_hash
from animask.study.progress import Notice, StudyEvent

_WORK: TypeAdapter[Work] = TypeAdapter(Work)
_SHIFTS: dict[str, "_Shift"] = {}
"""By the name that each coordinator gave. One worker may serve several studies."""


async def greet(shift: str, text: str) -> str:
    """Returns what keeps this worker from the study, or nothing."""
    if json.loads(text).get("method") != method_hash():
        return "It runs another version of animask. Install the same one on every node."
    try:
        _SHIFTS[shift] = _Shift(shift, Greeting.model_validate_json(text))
    except InputError as error:
        return str(error)
    return ""


async def deliver(shift: str, text: str) -> None:
    for letter in Post.model_validate_json(text).letters:
        _SHIFTS[shift].take(letter)


async def collect(shift: str) -> str:
    return Post(letters=await _SHIFTS[shift].outgoing()).model_dump_json()


async def dismiss(shift: str) -> None:
    if found := _SHIFTS.pop(shift, None):
        await found.close()


class _Shift:
    def __init__(self, name: str, greeting: Greeting) -> None:
        self._traits = greeting.traits
        self._outbox: list[Letter] = []
        self._posted = asyncio.Event()
        self._bare: dict[str, Model] = {
            title: bare_model(spec, {}, self._tell) for title, spec in greeting.specs.items()
        }
        self._jobs: dict[int, asyncio.Task[None]] = {}
        self._answers: dict[int, asyncio.Future[str]] = {}
        self._numbers = itertools.count()
        self._heard = asyncio.Event()
        self._closed = False
        self._watchdog = asyncio.create_task(self._leave_when_forsaken(name))

    def take(self, letter: Letter) -> None:
        if letter.kind == "start":
            task = self._jobs[letter.job] = asyncio.create_task(self._play(letter.job, letter.text))
            task.add_done_callback(partial(self._ended, letter.job))
        elif letter.kind == "cancel" and letter.job in self._jobs:
            self._jobs[letter.job].cancel()
        elif letter.kind == "answer":
            self._answers.pop(letter.number).set_result(letter.text)

    async def outgoing(self) -> tuple[Letter, ...]:
        self._heard.set()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._posted.wait(), POLL_SECONDS)
        letters, self._outbox = tuple(self._outbox), []
        self._posted.clear()
        return letters

    async def close(self) -> None:
        self._closed = True
        self._posted.set()
        self._heard.set()
        waiters: list[asyncio.Future[Any]] = [*self._jobs.values(), *self._answers.values()]
        for waiter in waiters:
            waiter.cancel()
        for model in self._bare.values():
            if close := getattr(model, "aclose", None):
                await close()

    async def _play(self, job: int, text: str) -> None:
        def show(event: Event) -> None:
            self._post(Letter(kind="event", job=job, text=event.model_dump_json()))

        models = {
            title: Relayed(bare, partial(self._ask, job, title), name=title, traits=self._traits[title])
            for title, bare in self._bare.items()
        }
        try:
            outcome = await attempt(_WORK.validate_json(text), models, show)
            product = outcome.product.model_dump_json() if outcome.product else None
            ending = Ending(receipt=outcome.receipt, product=product, trace=outcome.trace)
        except Stopped as stop:
            ending = Ending(stopped=str(stop))
        except AnimaskError as error:
            ending = Ending(refused=str(error))
        self._post(Letter(kind="ending", job=job, text=ending.model_dump_json()))

    def _ended(self, job: int, task: asyncio.Task[None]) -> None:
        del self._jobs[job]
        if task.cancelled() or task.exception():
            stopped = None if task.cancelled() else f"A worker could not go on: {task.exception()!r}."
            self._post(Letter(kind="ending", job=job, text=Ending(stopped=stopped).model_dump_json()))

    async def _ask(self, job: int, model: str, text: str) -> str:
        if self._closed:
            raise Stopped("The coordinator has gone.")
        number = next(self._numbers)
        self._answers[number] = asyncio.get_running_loop().create_future()
        self._post(Letter(kind="note", job=job, model=model, number=number, text=text))
        return await self._answers[number]

    def _tell(self, event: StudyEvent) -> None:
        if isinstance(event, Notice):
            self._post(Letter(kind="notice", text=event.text))

    def _post(self, letter: Letter) -> None:
        self._outbox.append(letter)
        self._posted.set()

    async def _leave_when_forsaken(self, name: str) -> None:
        """A coordinator that is killed says no goodbye."""
        with suppress(TimeoutError):
            while not self._closed:
                self._heard.clear()
                await asyncio.wait_for(self._heard.wait(), SILENCE_SECONDS)
        await dismiss(name)
