"""A study's models, from checking their names and keys to storing their last replies."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from animask.models.budget import Budget
from animask.models.harness import Harness, connect, harness
from animask.models.journal import Journal
from animask.models.local import embedded
from animask.models.model import Model, Reply, Request
from animask.models.spec import ModelSpec
from animask.rehearsal.mock import Mock
from animask.study.progress import CallDone, Downloading, Job, Notice, Stage, Watcher
from animask.study.roles import Roles
from animask.study.store import Store

JOB: ContextVar[Job] = ContextVar("job")
"""The job on whose behalf a call is made. It is only ever shown, and changes no request."""


@dataclass(slots=True)
class Company:
    store: Store
    watch: Watcher
    models: dict[str, Harness] = field(default_factory=dict)
    calls: int = 0
    reused: int = 0

    def observe(self, model: str, request: Request, reply: Reply, reused: bool) -> None:
        self.calls += not reused
        self.reused += reused
        if job := JOB.get(None):
            stage: Stage = "measure" if job.stage == "replay" and not request.urgent else job.stage
            self.watch(
                CallDone(
                    job=job,
                    stage=stage,
                    model=model,
                    task=request.task,
                    usage=reply.usage,
                    seconds=reply.seconds,
                    cost=reply.cost,
                    reused=reused,
                )
            )

    async def settle(self) -> None:
        """Store the calls that are being paid for. Cancelling this gives them up."""
        local = [model for model in self.models.values() if model.spec.provider == "local"]
        paid = [model for model in self.models.values() if model not in local]
        if flying := sum(model.in_flight for model in paid):
            calls = "1 call" if flying == 1 else f"{flying} calls"
            self.watch(Notice(text=f"Waiting to store {calls} in flight. Ctrl-C gives them up."))
        drains = {model: asyncio.create_task(model.drain()) for model in (*local, *paid)}
        try:
            await asyncio.sleep(0)
            # A local call costs nothing, and may be waiting for a whole download.
            for model in local:
                drains[model].cancel()
            await asyncio.wait(drains.values())
        finally:
            for drain in drains.values():
                drain.cancel()


@asynccontextmanager
async def assemble(roles: Roles, path: Path, budget: float | None, watch: Watcher) -> AsyncIterator[Company]:
    """Names and keys are checked before the folder is made, and the folder before anything is downloaded."""

    def notify(text: str) -> None:
        watch(Notice(text=text))

    bare = {name: _bare(spec, roles.functions, watch) for name, spec in roles.specs.items()}
    async with AsyncExitStack() as stack:
        journal = stack.enter_context(Journal(path))
        company = Company(Store(journal), watch)
        cap = None if budget is None else Budget(budget, journal.spent())
        for name, model in bare.items():
            observer = partial(company.observe, name)
            company.models[name] = harness(
                model, roles.specs[name], journal, cap, notify=notify, observer=observer
            )
            stack.push_async_callback(company.models[name].aclose)
        for model in bare.values():
            # Keys hold a model's traits, and those of unfamiliar weights are known only from the file.
            if isinstance(model, embedded.Embedded) and not model.traits.weights:
                await model.prepare()
        yield company


def _bare(spec: ModelSpec, functions: Mapping[str, Model], watch: Watcher) -> Model:
    def notify(text: str) -> None:
        watch(Notice(text=text))

    def progress(what: str, done: int, total: int) -> None:
        watch(Downloading(what=what, done=done, total=total))

    match spec.provider:
        case "function":
            return functions[spec.title]
        case "mock":
            return Mock(spec.name)
        case "local":
            embedded.check(spec.name)
            return embedded.Embedded(spec.name, context=spec.context, notify=notify, progress=progress)
    return connect(spec, notify=notify)
