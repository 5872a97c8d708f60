"""The embedded model: nothing is downloaded or loaded until a call needs it."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING

from animask.errors import InputError
from animask.models.local import chat
from animask.models.local.header import read_header
from animask.models.local.native import find_native
from animask.models.local.queueing import Queue
from animask.models.local.source import Repository, parse
from animask.models.local.threads import chosen_threads
from animask.models.model import Reply, Request, Traits

if TYPE_CHECKING:
    from animask.models.local.engine import Engine
    from animask.models.local.server import Server

DEFAULT = "local:HuggingFaceTB/SmolLM3-3B"
CONTEXT = 16_384


def check(name: str) -> None:
    """Raise `InputError` for whatever is wrong with a `local:` name that needs no network to see."""
    chosen_threads()
    find_native()
    if isinstance(source := parse(name), Path):
        read_header(source)


def _ignore(*_: object) -> None:
    pass


class _Abandoned(Exception):
    """Unwinds the thread that downloads, once nobody waits for it."""


class Embedded:
    """A `Model` that runs on this machine. `notify` and `progress` are called on the event loop."""

    def __init__(
        self,
        name: str,
        *,
        context: int | None = None,
        notify: Callable[[str], None] = _ignore,
        progress: Callable[[str, int, int], None] = _ignore,
    ) -> None:
        if context is not None and context < 256:
            raise InputError(f"A context of {context} tokens is too small for {name}. Give it 4096 or more.")
        self._name, self._source = name, parse(name)
        self._context = context or CONTEXT
        self._notify, self._progress = notify, progress
        self._traits: Traits | None = None
        self._preparing, self._queue = asyncio.Lock(), Queue()
        self._server: Server | None = None
        self._engine: Engine | None = None

    @property
    def name(self) -> str:
        return self._name

    @property
    def traits(self) -> Traits:
        """The context of a repository that we do not know is capped only once it has been prepared."""
        if self._traits is None:
            source = self._source
            if isinstance(source, Repository) and source.known:
                limit, weights = source.known.context, source.weights
            else:
                file = source if isinstance(source, Path) else source.ready()
                limit, weights = read_header(file).context if file else self._context, ""
            self._traits = Traits(
                context=min(self._context, limit), probabilities=True, steerable=True, weights=weights
            )
        return self._traits

    async def prepare(self) -> None:
        """Download and convert the weights, unless that has been done. It does not load them."""
        await self._file()

    async def complete(self, request: Request) -> Reply:
        async with self._queue.turn(request) as turn:
            if not (self._engine and self._server and self._server.alive):
                self._engine = await self._start()
                self._queue.restart_clock()
            return await self._engine.complete(request, turn)

    async def aclose(self) -> None:
        """Stop the model at once, even in the middle of a call. A later call starts it again."""
        server, self._server, self._engine = self._server, None, None
        if server:
            await server.aclose()

    async def _start(self) -> "Engine":
        from animask.models.local.engine import Engine
        from animask.models.local.runtimes import start

        await self.aclose()
        file = await self._file()
        header = read_header(file)
        context = min(self._context, header.context)

        def launch(program: Path | None) -> "Server":
            from animask.models.local.server import Server

            # Kept at once, so that `aclose` can stop it while it loads.
            self._server = Server(file, context, chat.template(header), program)
            return self._server

        try:
            server = await start(launch, file, self._notify)
        except BaseException:
            await self.aclose()
            raise
        return Engine(server, self._name.removeprefix("local:"), context, header.context)

    async def _file(self) -> Path:
        if isinstance(self._source, Path):
            return self._source
        async with self._preparing:
            if (file := self._source.ready()) is None:
                file = await self._fetch(self._source)
                self._traits = None
            return file

    async def _fetch(self, repository: Repository) -> Path:
        from animask.models.local.hub import fetch

        loop = asyncio.get_running_loop()
        abandoned = threading.Event()
        result: Future[Path | Exception] = Future()
        result.set_running_or_notify_cancel()

        def relay(callback: Callable[..., None]) -> Callable[..., None]:
            def call(*values: object) -> None:
                if abandoned.is_set():
                    raise _Abandoned
                loop.call_soon_threadsafe(callback, *values)

            return call

        def work() -> None:
            try:
                result.set_result(fetch(repository, relay(self._notify), relay(self._progress)))
            except Exception as error:
                result.set_result(error)

        # A daemon rather than the loop's executor, whose threads hold up an exit while the network stalls.
        thread = threading.Thread(target=work, name="animask-fetch", daemon=True)
        thread.start()
        try:
            outcome = await asyncio.wrap_future(result)
        except asyncio.CancelledError:
            abandoned.set()
            await asyncio.to_thread(thread.join, 1.0)  # Time to remove its partial file.
            raise
        if isinstance(outcome, Exception):
            raise outcome
        return outcome
