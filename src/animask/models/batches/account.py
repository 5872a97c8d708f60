"""Opens and ends one model's batches, so that the journal, the budget and the waiting calls agree.

A call that three batches have failed to answer is made at full price, with a warning.
"""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field

from animask.core.errors import AnimaskError
from animask.models.batches.ledger import Batch, BatchCall
from animask.models.batches.queue import BatchQueue
from animask.models.middleware.budget import Budget
from animask.models.model import Reply, Request


@dataclass(slots=True)
class Ending:
    """What became of the calls of a batch that got no reply."""

    failed: set[str] = field(default_factory=set)
    """They are tried again, and this batch counts as one of their tries."""
    errors: dict[str, AnimaskError] = field(default_factory=dict)
    """Raised to their callers."""
    lost: float = 0.0
    """US dollars that may have been billed beyond the replies' costs."""
    queue_limit: int | None = None


def new_name() -> str:
    return f"animask-{secrets.token_hex(8)}"


def call_id(name: str, key: str) -> str:
    """Within Anthropic's 64 characters."""
    return f"{name}-{key}"


class Account:
    def __init__(self, model: str, queue: BatchQueue, budget: Budget | None) -> None:
        self.model = model
        self.queue = queue
        self.budget = budget
        self.ledger = queue.ledger
        for batch in queue.batches:
            self._hold(batch)

    def open(self, name: str, calls: Mapping[str, BatchCall]) -> Batch:
        batch = self.ledger.record(name, self.model, self.queue.identity, calls)
        self.queue.opened(batch)
        self._hold(batch)
        return batch

    def store(self, request: Request, reply: Reply) -> None:
        self.ledger.journal.store(self.model, self.queue.identity, request, reply)
        if self.budget:
            self.budget.spent += reply.cost or 0.0

    def end(self, batch: Batch, ending: Ending) -> None:
        self.ledger.end(batch, ending.failed, ending.lost, ending.queue_limit)
        self.queue.failures.update(ending.failed)
        self.queue.ended(batch, ending.errors)
        if self.budget:
            self.budget.release(batch.name, ending.lost)

    def _hold(self, batch: Batch) -> None:
        if self.budget:
            self.budget.hold(batch.name, batch.held)
