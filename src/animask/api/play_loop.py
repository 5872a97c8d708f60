"""A loop that outlives one blocking call, so that models which were opened on it stay open."""

import asyncio
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

from animask.api.blocking import wait_for

T = TypeVar("T")


class KeptLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._drive, name="animask-play", daemon=True)
        self._thread.start()

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        """Ctrl-C reaches the work as a cancellation, and is raised here once the work has unwound."""
        return wait_for(self._across(work))

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()

    def _drive(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.get_loop().run_forever()

    async def _across(self, work: Coroutine[Any, Any, T]) -> T:
        here, over = asyncio.get_running_loop(), asyncio.Event()
        tasks: list[asyncio.Task[T]] = []

        def start() -> None:
            tasks.append(self._loop.create_task(work))
            tasks[0].add_done_callback(lambda _: here.call_soon_threadsafe(over.set))

        self._loop.call_soon_threadsafe(start)
        while not over.is_set():
            try:
                await over.wait()
            except asyncio.CancelledError:
                self._loop.call_soon_threadsafe(lambda: tasks[0].cancel())
        return tasks[0].result()
