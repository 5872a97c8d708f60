"""Hands each job to the least busy worker, and to another if that one dies.

A worker that is silent for 90 seconds counts as dead. Its calls in flight are made again, and the budget counts
them at their most. With no worker left, the study waits five minutes for one and then stops. Workers drop a
study whose coordinator has been silent for 90 seconds.
"""

import asyncio
import time
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from functools import partial
from typing import Any

from distributed import Client

from animask.core.concurrency import gather
from animask.core.errors import InputError, Stopped
from animask.models.middleware.relay import CallRelay
from animask.study.cluster.checks import LOCAL
from animask.study.cluster.link import Call, Link, Lost
from animask.study.cluster.local import LocalCluster
from animask.study.cluster.messages import POLL_SECONDS, Hello, installed_method
from animask.study.run.jobs import JobOutcome, Work
from animask.study.run.progress import Job, Notice, Watcher

_TRIES = 4
"""A job that has seen this many workers die may be what kills them."""
_SECONDS_TO_CONNECT = 15
_SECONDS_FOR_A_WORKER = 300


class Coordinator:
    """It connects for its first job, so a finished study needs no cluster."""

    def __init__(self, address: str, relays: Mapping[str, CallRelay], watch: Watcher) -> None:
        self._address, self._relays, self._watch = address, relays, watch
        self._stack = AsyncExitStack()
        self._local: LocalCluster | None = None
        self._client: Any = None
        self._links: dict[str, Link] = {}
        self._looked = 0.0
        self._looking = asyncio.Lock()

    async def attempt(self, job: Job, work: Work) -> JobOutcome:
        for _ in range(_TRIES):
            with suppress(Lost):
                ending = await (await self._least_busy()).play(job, work)
                break
        else:
            raise Stopped(f"{_TRIES} workers were lost while they worked on {job.story}. See their logs.")
        if ending.refused is not None:
            raise InputError(ending.refused)
        if ending.receipt is None:
            raise Stopped(ending.stopped or "A worker called off its job.")
        product = work.makes.model_validate_json(ending.product) if ending.product else None
        return JobOutcome(ending.receipt, product, ending.trace)

    async def quiet(self) -> None:
        for link in list(self._links.values()):
            await link.quiet()

    async def aclose(self) -> None:
        async with self._stack:
            await asyncio.gather(*(link.close() for link in self._links.values()))

    async def _least_busy(self) -> Link:
        async with self._looking:
            if self._client is None:
                self._client = await self._connect()
            if time.monotonic() - self._looked > POLL_SECONDS or not self._live():
                await self._look()
            if not self._live():
                await self._wait_for_a_worker()
            return min(self._live(), key=lambda link: link.load)

    def _live(self) -> list[Link]:
        return [link for link in self._links.values() if link.alive]

    async def _connect(self) -> Any:
        address = self._address
        if address == LOCAL:
            self._local = await self._stack.enter_async_context(LocalCluster())
            address = self._local.address
        try:
            client: Any = Client(  # type: ignore[no-untyped-call]
                address, asynchronous=True, set_as_default=False, timeout=_SECONDS_TO_CONNECT
            )
            self._stack.push_async_callback(client.close)
            return await client
        except OSError:
            raise Stopped(
                f"No Dask scheduler answers at {address}. Start it, or correct --cluster."
            ) from None
        except (ValueError, TypeError) as error:
            raise InputError(f"--cluster cannot use {address}: {error}") from None

    async def _look(self) -> None:
        """Workers may join at any time."""
        try:
            addresses = await asyncio.wait_for(self._client.nthreads(), _SECONDS_TO_CONNECT)
        except Exception:  # Dask raises a bare Exception once its client has given up.
            raise Stopped("The cluster's scheduler no longer answers. Start it again, and resume.") from None
        known = {address for address, link in self._links.items() if link.alive}
        await gather(*(self._engage(address) for address in addresses if address not in known))
        self._looked = time.monotonic()

    async def _engage(self, address: str) -> None:
        models = {title: relay.model for title, relay in self._relays.items()}
        greeting = Hello(
            method=installed_method(),
            specs={title: model.spec for title, model in models.items()},
            traits={title: model.traits for title, model in models.items()},
        )
        link = self._links[address] = Link(address, partial(self._run, address), self._relays, self._watch)
        with suppress(Lost):
            await link.open(greeting)

    async def _run(self, address: str, function: Call, *texts: str) -> Any:
        return (await self._client.run(function, *texts, workers=[address]))[address]

    async def _wait_for_a_worker(self) -> None:
        if self._local is None:
            self._watch(Notice(text="The cluster has no worker. Waiting for one."))
        deadline = time.monotonic() + _SECONDS_FOR_A_WORKER
        while not self._live():
            if time.monotonic() > deadline or (self._local and not self._local.running):
                raise Stopped("The cluster has no worker left.")
            await asyncio.sleep(1)
            await self._look()
