"""Waiting for a coroutine from ordinary code, also where a loop is running already, as in a notebook."""

import asyncio
import contextvars
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

_PATIENCE = 2
"""Interrupts that are passed on: one stops the work, and one gives up the calls in flight."""


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """The work gets a thread and a loop of its own.

    Ctrl-C then lands here and reaches the work as a cancellation, never in the middle of storing a reply.
    """
    loop = asyncio.new_event_loop()
    task = loop.create_task(work, context=contextvars.copy_context())
    over = threading.Event()

    def drive() -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: loop) as runner, suppress(BaseException):
                runner.run(asyncio.wait([task]))
        finally:
            over.set()

    threading.Thread(target=drive, name="animask", daemon=True).start()
    interrupts = 0
    while not over.is_set():
        try:
            # With no timeout, Windows would not deliver the interrupt.
            while not over.wait(0.5):
                pass
        except KeyboardInterrupt:
            interrupts += 1
            if interrupts > _PATIENCE:
                raise
            with suppress(RuntimeError):  # The loop has just closed.
                loop.call_soon_threadsafe(task.cancel)
    if interrupts and task.cancelled():
        raise KeyboardInterrupt
    return task.result()
