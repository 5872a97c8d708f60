"""The coordinator's line to one worker."""

import asyncio
import itertools
import uuid
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from typing import Any

from pydantic import TypeAdapter

from animask.errors import InputError
from animask.models.relay import Desk
from animask.replay.events import Event
from animask.study.cluster import worker
from animask.study.cluster.letters import POLL_SECONDS, SILENCE_SECONDS, Ending, Greeting, Letter, Post
from animask.study.jobs import Work
from animask.study.progress import JOB, EventPlayed, Job, Notice, Watcher

Call = Callable[..., Awaitable[Any]]
"""Runs a function on the worker, with these arguments."""

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)


class Lost(Exception):
    """The worker has died, or cannot be reached."""


class Link:
    def __init__(self, address: str, call: Call, desks: Mapping[str, Desk], watch: Watcher) -> None:
        self._address, self._call, self._desks, self._watch = address, call, desks, watch
        self._shift = uuid.uuid4().hex
        self._numbers = itertools.count()
        self._jobs: dict[int, Job] = {}
        self._endings: dict[int, asyncio.Future[Ending | None]] = {}
        self._outbox: asyncio.Queue[Letter] = asyncio.Queue()
        self._tasks: set[asyncio.Task[None]] = set()
        self.alive = False

    @property
    def load(self) -> int:
        return len(self._endings)

    async def open(self, greeting: Greeting) -> None:
        try:
            refusal = await self._ask(worker.greet, greeting.model_dump_json())
        except ImportError:
            refusal = "It lacks animask. Install the same version on every node."
        except OSError as error:
            raise Lost from error
        if refusal:
            raise InputError(f"A worker of the cluster, {self._address}, cannot take part. {refusal}")
        self.alive = True
        self._spawn(self._send())
        self._spawn(self._listen())

    async def play(self, job: Job, work: Work) -> Ending:
        number = next(self._numbers)
        self._jobs[number] = job
        self._endings[number] = asyncio.get_running_loop().create_future()
        self._outbox.put_nowait(Letter(kind="start", job=number, text=work.model_dump_json()))
        try:
            ending = await asyncio.shield(self._endings[number])
        except asyncio.CancelledError:
            self._outbox.put_nowait(Letter(kind="cancel", job=number))
            raise
        if ending is None:
            raise Lost
        return ending

    async def quiet(self) -> None:
        """Wait until the worker has called off its cancelled jobs, and so asks for nothing new."""
        if self._endings:
            await asyncio.wait(self._endings.values())

    async def close(self) -> None:
        was_alive = self.alive
        self._cut()
        if was_alive:
            with suppress(Exception):  # A worker that misses this leaves by itself, later.
                await asyncio.wait_for(self._ask(worker.dismiss), POLL_SECONDS)

    async def _ask(self, function: Call, *texts: str) -> Any:
        async with asyncio.timeout(SILENCE_SECONDS):
            return await self._call(function, self._shift, *texts)

    async def _send(self) -> None:
        while True:
            letters = [await self._outbox.get()]
            letters += (self._outbox.get_nowait() for _ in range(self._outbox.qsize()))
            await self._ask(worker.deliver, Post(letters=tuple(letters)).model_dump_json())

    async def _listen(self) -> None:
        while True:
            for letter in Post.model_validate_json(await self._ask(worker.collect)).letters:
                match letter.kind:
                    case "note":
                        self._spawn(self._answer(letter))
                    case "event":
                        event = _EVENT.validate_json(letter.text)
                        self._watch(EventPlayed(job=self._jobs[letter.job], event=event))
                    case "notice":
                        self._watch(Notice(text=letter.text))
                    case "ending":
                        ending = Ending.model_validate_json(letter.text)
                        self._endings.pop(letter.job).set_result(ending)

    async def _answer(self, note: Letter) -> None:
        JOB.set(self._jobs[note.job])
        text = await self._desks[note.model].handle(self._shift, note.text)
        self._outbox.put_nowait(Letter(kind="answer", number=note.number, text=text))

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._done)

    def _done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) and self.alive:
            # A letter may have gone missing, so nothing more that this shift says can be relied on.
            text = f"The worker {self._address} is lost ({type(error).__name__}). Its jobs go to another."
            self._watch(Notice(text=text, warning=True))
            self._cut()

    def _cut(self) -> None:
        self.alive = False
        for task in self._tasks:
            task.cancel()
        for desk in self._desks.values():
            desk.drop(self._shift)
        while self._endings:
            self._endings.popitem()[1].set_result(None)
