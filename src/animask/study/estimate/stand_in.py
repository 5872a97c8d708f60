"""The mock in a model's place: it has the model's traits, so it gets that model's prompts, and it counts them."""

import asyncio
from collections import Counter

from animask.core.seeds import derive
from animask.mock.model import Mock
from animask.models.harness import as_set, traits_of
from animask.models.local.embedded import Embedded
from animask.models.model import Reply, Request, Traits
from animask.study.config.roles import Roles
from animask.study.estimate.prompt_cache import PromptCache, cache_rules
from animask.study.estimate.tally import Kind, Load, Tally
from animask.study.run.progress import Job, stage_of

_ANSWERED_YES = ("stretch", "leads", "aim_check", "hides", "takes_part")


def traits_in(roles: Roles, title: str) -> Traits:
    """With no key, network or download."""
    spec = roles.specs[title]
    if spec.provider == "local":
        return as_set(Embedded(spec.name, context=spec.context).traits, spec)
    if spec.provider == "function":
        return as_set(roles.functions[title].traits, spec)
    return traits_of(spec)


class StandIn:
    """For one job. A request that is repeated is counted once, as the journal would make it once."""

    def __init__(self, roles: Roles, title: str, job: Job, tally: Tally) -> None:
        self.name = title
        self.traits = traits_in(roles, title)
        self._job, self._tally = job, tally
        self._cache = PromptCache(cache_rules(roles.specs[title]))
        self._mock = Mock(title)
        self._replies: dict[int, Reply] = {}
        self._asked: Counter[int] = Counter()

    async def complete(self, request: Request) -> Reply:
        await asyncio.sleep(0)  # A running study shares the loop.
        key = hash((request.task, request.messages, request.seed, request.draw))
        if key not in self._replies:
            reply = self._choose(request) if request.options else await self._mock.complete(request)
            self._replies[key] = reply
            self._count(request, reply)
        return self._replies[key]

    def _count(self, request: Request, reply: Reply) -> None:
        kind = Kind(stage_of(self._job, request), self.name, request.task)
        load = self._cache.send(request) + Load(completion=reply.usage.completion)
        self._tally[kind] = self._tally.get(kind, Load()) + load

    def _choose(self, request: Request) -> Reply:
        """As the mock answers such questions when they come together: all is well, and the story goes on."""
        *before, last = request.messages
        series = hash((request.task, *before, last.parts[:-1]))
        place = self._asked[series]
        self._asked[series] += 1
        options = request.options
        if "no" in options:
            yes = request.task in _ANSWERED_YES or (request.task == "freeze_check" and place == 1)
            chosen = "yes" if yes else "no"
        elif request.task in ("roles", "present"):
            chosen = options[place >= 4]  # Four people are on stage.
        elif request.task == "direction":
            chosen = "other"  # Nobody leaves.
        elif request.task in ("audit", "verdict", "witness", "thought", "is_story"):
            chosen = "fits" if "fits" in options else options[0]
        else:
            chosen = options[derive(request.seed, last.text) % len(options)]
        odds = {option: float(option == chosen) for option in options}
        return Reply(text=chosen, probabilities=odds, logprobs={0: 0.0} if request.logprobs else {})
