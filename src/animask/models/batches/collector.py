"""Stores the replies of one model's batches as they end, and settles what became of the other calls.

A batch whose sending was cut off is looked for in the provider's list, and is sent again only if it is not
there. Anthropic's have no names, so the results of recent batches of the same size are read for the calls' ids.

A batch that the provider cannot find stops the study, since another key may find it. So does one whose results
cannot be read in ten tries. A run without `--batch` then gives it up, as does any run after 29 days, and it
counts as all the money that was held for it.
"""

import re
import time
from collections import Counter

from animask.core.errors import AnimaskError, Stopped
from animask.core.text import counted
from animask.models.batches.account import Account, Ending, call_id
from animask.models.batches.ledger import Batch, BatchCall
from animask.models.batches.patience import Patience
from animask.models.batches.queue import TRIES
from animask.models.batches.sender import Sender
from animask.models.failures import NotFound, Notify, Rejected, TransientError
from animask.models.middleware.metered import cost_of, cost_of_failure, uncounted_cost
from animask.models.providers.batch_apis.base import BatchApi, EndedBatch, Outcome
from animask.models.providers.hosted import Hosted
from animask.models.providers.prices import Tariff

SECONDS_TO_APPEAR = 10.0
"""A batch that is not in the provider's list after this long did not arrive."""
_DAY = 86_400
_DAYS_KEPT = 29
_READS = 10
"""Of the results of an ended batch, before a stop."""
_QUEUE_IS_FULL = re.compile(r"token_limit_exceeded|enqueued", re.IGNORECASE)
_STATED_LIMIT = re.compile(r"limit: (\d[\d,]{0,14})", re.IGNORECASE)


class Collector:
    def __init__(
        self,
        model: Hosted,
        api: BatchApi,
        account: Account,
        tariff: Tariff | None,
        sender: Sender,
        notify: Notify,
        warn: Notify,
    ) -> None:
        self._model, self._api, self._account, self._tariff = model, api, account, tariff
        self._queue = account.queue
        self._sender = sender
        self._notify, self._warn = notify, warn
        self._patience = Patience(notify)
        self._strangers: set[tuple[str, str]] = set()
        """The name of a batch of ours, and the id of one that only looked like it."""
        self._maybe_running: set[str] = set()
        self._failed_reads: Counter[str] = Counter()

    @property
    def at_rest(self) -> bool:
        """Every open batch is with the provider, and has been seen to be running."""
        found = all(batch.remote or batch.name in self._maybe_running for batch in self._queue.batches)
        return found and not self._patience.failures

    async def collect(self) -> bool:
        """Looks once at each open batch. Whether any has ended."""
        before = len(self._queue.batches)
        if before and self._patience.due:
            fault = None
            for batch in tuple(self._queue.batches):
                try:
                    await self._look_at(batch)
                except NotFound as missing:
                    self._give_up(batch, missing)
                except TransientError as error:
                    fault = error
                    if error.wait:
                        break
            if fault:
                self._patience.failed(fault)
            else:
                self._patience.answered()
        return len(self._queue.batches) < before

    async def _look_at(self, batch: Batch) -> None:
        if batch.remote is None:
            await self._trace(batch)
        if batch.remote and (ended := await self._api.collect(batch.remote)):
            self._take_in(batch, ended)

    async def _trace(self, batch: Batch) -> None:
        """Of a batch whose sending was cut off. A day's margin allows for a clock that is wrong."""
        late = abs(time.time() - batch.time) >= SECONDS_TO_APPEAR
        known = self._account.ledger.remotes()
        running = unread = False
        for remote in await self._api.find(batch.name, len(batch.keys), batch.time - _DAY):
            if remote in known or (batch.name, remote) in self._strangers:
                continue
            if not self._api.keeps_names:
                if (ended := await self._api.collect(remote)) is None:
                    running = True
                    continue
                if not ended.whole:
                    unread = True
                    continue
                if not any(call.startswith(batch.name) for call in ended.outcomes):
                    self._strangers.add((batch.name, remote))
                    continue
            batch.remote = remote
            self._account.ledger.update(batch)
            return
        self._maybe_running.discard(batch.name)
        if running:
            self._maybe_running.add(batch.name)
        elif unread:
            self._read_again_or_give_up(batch)
            self._account.end(batch, Ending(lost=batch.held))
        elif late:
            self._account.end(batch, Ending())

    def _give_up(self, batch: Batch, missing: NotFound) -> None:
        """Under another key it may still be there."""
        name = self._title(batch)
        self._stop_unless_written_off(
            batch,
            f"Cannot find the batch {name}. {missing} Resume with the key and the address that sent it.",
        )
        self._warn(f"The batch {name} cannot be found, and counts as paid. Its calls are made again.")
        self._account.end(batch, Ending(lost=batch.held))

    def _read_again_or_give_up(self, batch: Batch) -> None:
        """Returns only once the results that cannot be read are written off. Until then the batch stays open."""
        fault = f"Cannot read the results of the batch {self._title(batch)}."
        self._failed_reads[batch.name] += 1
        if self._failed_reads[batch.name] < _READS and not _is_past_keeping(batch):
            raise TransientError(fault)
        self._stop_unless_written_off(
            batch, f"{fault} Look at it in the provider's console, check any proxy, and resume."
        )
        self._warn(f"{fault} The calls that lack an answer count as paid, and are made again.")

    def _stop_unless_written_off(self, batch: Batch, why: str) -> None:
        """Only its age or the user's word writes a batch off."""
        if not _is_past_keeping(batch) and (self._queue.sends or not batch.missed):
            batch.missed = True
            self._account.ledger.update(batch)
            raise Stopped(f"{why} To give it up and pay for its calls again, resume without --batch.")

    def _title(self, batch: Batch) -> str:
        return f"{self._model.quote(batch.remote or batch.name)} of {self._model.name}"

    def _take_in(self, batch: Batch, ended: EndedBatch) -> None:
        if ended.failure and not any(ended.outcomes.values()) and self._was_refused(batch, ended.failure):
            return
        if unread := _is_unread(batch, ended):
            self._read_again_or_give_up(batch)
        ending, journal = Ending(), self._account.ledger.journal
        rejected: dict[str, str] = {}
        for key in batch.keys:
            if journal.reply(key):
                continue
            call, ours = self._account.ledger.call(batch, key), call_id(batch.name, key)
            if (outcome := ended.outcomes.get(ours)) is None:
                ending.failed.add(key)
                if ours not in ended.outcomes and (unread or not ended.cut_short):
                    ending.lost += call.held
            elif isinstance(self._store(key, call, outcome, ending), Rejected) and key in self._queue.waiters:
                rejected.setdefault(call.request.task, key)
        self._account.end(batch, ending)
        if len(ending.failed) < len(batch.keys):
            self._sender.was_answered()
        self._tell(batch, ending)
        # One call of each task is made the ordinary way, which finds the settings that the server takes.
        self._queue.failures.update(dict.fromkeys(rejected.values(), TRIES))

    def _was_refused(self, batch: Batch, failure: Outcome) -> bool:
        """A failure that another try of the same batch would repeat. Nothing was run, or billed."""
        if _QUEUE_IS_FULL.search(words := str(failure.body)):
            found = _STATED_LIMIT.search(words)
            ending = Ending()
            try:
                stated = int(found[1].replace(",", "")) if found else None
                ending.queue_limit = self._sender.queue_is_full(batch, stated)
            finally:
                self._account.end(batch, ending)
            self._notify(f"The batch queue of {self._model.name} is full, so less is sent at a time.")
            return True
        error = self._model.batch_error(*failure)
        if isinstance(error, TransientError):
            return False
        self._account.end(batch, Ending())
        if self._queue.sends:
            raise Stopped(f"{error} Resume without --batch to make its calls at full price.")
        return True

    def _store(self, key: str, call: BatchCall, outcome: Outcome, ending: Ending) -> AnimaskError | None:
        """Gives the error of a call that has no reply."""
        request, tariff = call.request, self._tariff
        try:
            reply = self._model.decode(request, call.note, *outcome)
        except AnimaskError as error:
            ending.lost += cost_of_failure(error, call.held, tariff) if tariff else 0.0
            if isinstance(error, TransientError | Rejected):
                ending.failed.add(key)
            else:
                ending.errors[key] = error
            return error
        reply = reply.model_copy(update={"key": key, "cost": cost_of(request, reply, tariff)})
        ending.lost += uncounted_cost(request, reply, tariff) if tariff else 0.0
        self._account.store(request, reply)
        return None

    def _tell(self, batch: Batch, ending: Ending) -> None:
        calls, name = len(batch.keys), self._model.name
        answered = calls - len(ending.failed) - len(ending.errors)
        again = " The others are sent again." if ending.failed else ""
        self._notify(
            f"Collected the batch {self._model.quote(batch.remote or '')} of {name}: {answered:,} of "
            f"{counted(calls, 'call')} answered.{again}"
        )
        if spent := sum(self._queue.failures[key] >= TRIES for key in ending.failed):
            self._warn(
                f"{TRIES} batches gave no answer to {counted(spent, 'call')} of {name}, so those are made the "
                "ordinary way, at full price."
            )


def _is_past_keeping(batch: Batch) -> bool:
    return time.time() - batch.time > _DAYS_KEPT * _DAY


def _is_unread(batch: Batch, ended: EndedBatch) -> bool:
    """The provider may hold answers that we have not seen. Only a batch that was cut short can have none."""
    found = [call_id(batch.name, key) in ended.outcomes for key in batch.keys]
    if not ended.whole:
        return not all(found)
    return not any(found) and (bool(ended.outcomes) or not ended.cut_short)
