"""Puts a model together with all its layers. This is the way in for a study.

From the outside in: `Journaled` reuses and stores replies, `Batched` holds calls for a batch, `Retrying` tries
again, `Limited` keeps to concurrency and rates, `Budgeted` holds back money, `SilenceWatch` warns of a silent
server, and `Metered` times and prices one attempt.
"""

from dataclasses import replace
from functools import cached_property, partial

from animask.core.errors import InputError
from animask.models.batches.ledger import Ledger
from animask.models.batches.queue import Batched, BatchQueue
from animask.models.failures import Notify, silent
from animask.models.journal import Journal
from animask.models.middleware.budget import Budget, Budgeted
from animask.models.middleware.concurrency_limit import ConcurrencyLimit
from animask.models.middleware.journaled import Journaled, Observer
from animask.models.middleware.limited import Limited
from animask.models.middleware.metered import Metered
from animask.models.middleware.retrying import Retrying
from animask.models.middleware.silence import SilenceWatch
from animask.models.model import MOCK_FINGERPRINT, Acting, Message, Model, Prompts, Reply, Request, Traits
from animask.models.providers.access import access_to
from animask.models.providers.prices import listing, tariff_of
from animask.models.providers.profiles import retirement_of
from animask.models.providers.table import provider_of
from animask.models.size import is_small
from animask.models.spec import ModelSpec

_CONCURRENCY = {"local": 512, "mock": 64, "function": 8}
"""The embedded model orders its own queue, and can do so only for the calls that it sees."""
_GREETING = Request("check_model", (Message("user", ("Say OK.",)),), max_tokens=16, urgent=True)


def traits_of(spec: ModelSpec) -> Traits:
    """What is known of a model with no key and no network. The embedded model knows its own."""
    provider = provider_of(spec)
    if provider is None:
        local = spec.provider == "local"
        prompts = _prompts(local and is_small(spec.model, local=True))
        return as_set(Traits(acting="script" if local else "json", prompts=prompts), spec)
    listed = None if spec.context else listing(spec.provider, spec.model)
    context = (listed and listed.context_window) or provider.context
    acting: Acting = "json" if provider.chat else "script"
    prompts = _prompts(provider.self_hosted and is_small(spec.model, local=False))
    return as_set(Traits(context=context, acting=acting, continues=not provider.chat, prompts=prompts), spec)


def _prompts(small: bool) -> Prompts:
    return "brief" if small else "full"


def as_set(traits: Traits, spec: ModelSpec) -> Traits:
    """With the user's settings. The embedded model's window stays the one that it was loaded with."""
    settings = {
        "context": None if spec.provider == "local" else spec.context,
        "acting": spec.acting,
        "prompts": spec.prompts,
        "probabilities": spec.judging and spec.judging == "probabilities",
    }
    changes = {name: value for name, value in settings.items() if value not in (None, getattr(traits, name))}
    return traits.model_copy(update=changes) if changes else traits


def concurrency_of(spec: ModelSpec) -> int:
    """The calls that this model may have in flight at first."""
    provider = provider_of(spec)
    return spec.concurrency or (provider.concurrency if provider else _CONCURRENCY[spec.provider])


def _window_of(spec: ModelSpec) -> ConcurrencyLimit:
    """The user's own number is a hard limit."""
    provider = provider_of(spec)
    if spec.concurrency or provider is None:
        return ConcurrencyLimit(concurrency_of(spec))
    return ConcurrencyLimit(
        provider.concurrency,
        provider.widest,
        slow=(spec.timeout or provider.timeout) / 5,
        slow_start=provider.slow_start,
    )


def timeout_of(spec: ModelSpec) -> float | None:
    """The seconds that one attempt may take. A model in this process has no deadline unless given one."""
    provider = provider_of(spec)
    return spec.timeout or (provider.timeout if provider else None)


def connect(spec: ModelSpec, *, notify: Notify = silent, warn: Notify | None = None) -> Model:
    """A bare hosted model. A missing key or address is an `InputError`; nothing is sent yet."""
    provider = provider_of(spec)
    if provider is None:
        raise InputError(f"{spec.name} is not reached over HTTP, so there is nothing to connect to.")
    access = access_to(spec, provider)
    from animask.models.providers.hosted import Hosted

    model = Hosted(spec, provider, access, traits_of(spec), notify)
    if retirement := retirement_of(spec):
        (warn or notify)(retirement)
    return model


class Harness(Journaled):
    """A model with all its layers. Make one for each identity in a run, so that its limits are shared.

    Await `verify()` on every model of a study before its first call, and `aclose()` however it ends.
    """

    def __init__(
        self, bare: Model, layers: Model, spec: ModelSpec, journal: Journal, observer: Observer | None
    ) -> None:
        weights = bare.traits.weights
        super().__init__(
            layers, f"{spec.identity} {weights}" if weights else spec.identity, journal, observer
        )
        self.bare = bare
        self.spec = spec
        self.batches: BatchQueue | None = None
        self._is_hosted = provider_of(spec) is not None

    def use_batches(self, *, sends: bool) -> None:
        """Before its first call. A `Dispatcher` must then run beside it."""
        self.batches = BatchQueue(Ledger(self._journal), self.identity, sends=sends)
        self.inner = Batched(self.inner, self.batches)

    @property
    def name(self) -> str:
        return self.spec.title

    @property
    def traits(self) -> Traits:
        return as_set(self.bare.traits, self.spec)

    async def complete(self, request: Request) -> Reply:
        self._refuse_a_mixture()
        reply = await super().complete(self.adjusted(request))
        if self._is_hosted:
            self._fingerprints.add(reply.fingerprint)
        self._refuse_a_mixture()
        return reply

    @property
    def only_rehearsed(self) -> bool:
        """It is named as a real model, and all its stored replies came from `animask mock`."""
        return self._fingerprints == {MOCK_FINGERPRINT}

    @cached_property
    def _fingerprints(self) -> set[str]:
        """Only behind an address, which is no part of an identity, can the mock stand in unseen."""
        return self._journal.fingerprints(self.identity) if self._is_hosted else set()

    def _refuse_a_mixture(self) -> None:
        if MOCK_FINGERPRINT in self._fingerprints and not self.only_rehearsed:
            raise InputError(
                f"{self._journal.path} holds replies of {self.name} both from `animask mock` and from a real "
                "server, and figures must not mix them. Every reply is stored. Use another --out."
            )

    def adjusted(self, request: Request) -> Request:
        """The request as the layers and the bare model see it."""
        if self.spec.temperature is not None and request.temperature > 0:
            return replace(request, temperature=self.spec.temperature)
        return request

    async def verify(self) -> None:
        """Raise now for a name or a key that the server does not know, before other models are paid for.

        The server's list of models is free. Lists omit aliases and some keys may not read them, so a doubt is
        settled by one tiny call. A model that has answered in this journal is not asked again.
        """
        in_doubt = getattr(self.bare, "in_doubt", None)
        if in_doubt and not self._journal.knows(self.identity) and await in_doubt():
            await self.complete(_GREETING)

    async def aclose(self) -> None:
        """Store the calls in flight, then close the bare model if it has an `aclose`."""
        try:
            await self.drain()
        finally:
            if close := getattr(self.bare, "aclose", None):
                await close()


def harness(
    bare: Model,
    spec: ModelSpec,
    journal: Journal,
    budget: Budget | None = None,
    *,
    notify: Notify = silent,
    warn: Notify | None = None,
    observer: Observer | None = None,
) -> Harness:
    """Wrap any bare model: hosted, embedded, a function or the mock. `warn` is for what the user must act on."""
    provider = provider_of(spec)
    tariff = tariff_of(spec)
    model: Model = Metered(bare, tariff, timeout_of(spec), partial(journal.lose, spec.title))
    if provider is not None:
        model = SilenceWatch(model, spec.timeout or provider.timeout, warn or notify)
    if budget is not None:
        # Inside the queue, so that only calls about to be sent hold any money.
        model = Budgeted(model, budget, tariff, hosted=provider is not None)
    model = Limited(
        model,
        _window_of(spec),
        requests_per_minute=spec.requests_per_minute,
        tokens_per_minute=spec.tokens_per_minute,
        warm_from=provider.warm_from if provider else None,
        give_way=provider is not None,
    )
    # Outside the queue, so that a call gives up its place while it waits to try again.
    return Harness(bare, Retrying(model, notify), spec, journal, observer)
