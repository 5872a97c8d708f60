"""A plan's jobs, played by the real code on the real prompts, with stand-ins for the models. Nothing is stored."""

from dataclasses import dataclass
from typing import NamedTuple

from animask.core.errors import StoryFailed
from animask.replay.roles.timekeeper import round_cap
from animask.storage.rows import Condition, ReplayRow
from animask.study.config.inputs import Input
from animask.study.config.plan import Plan
from animask.study.config.scales import ScaleRef
from animask.study.estimate.prompt_cache import cache_rules
from animask.study.estimate.stand_in import StandIn
from animask.study.estimate.tally import Kind, Tally
from animask.study.run.jobs import CanonJob, FreezeJob, ReplayJob, ScaleJob, Work
from animask.study.run.progress import Job
from animask.worlds.canon import Frozen
from animask.worlds.schema import Aim, World

_FOR_EACH_CARD = ("knowledge", "persona", "witnessed", "witness", "review", "names")


@dataclass(frozen=True, slots=True)
class Sketch:
    """One story, with its cast where that is known, and else the largest that it may have."""

    frozen: Frozen
    freeze: Tally


class _Played(NamedTuple):
    calls: Tally
    scales: dict[str, Tally]
    points: int


class DryRun:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._replays: dict[object, _Played] = {}

    async def freeze(self, one: Input) -> Sketch:
        if isinstance(one.content, Frozen):
            return Sketch(one.content, {})
        tally: Tally = {}
        work = FreezeJob(story=one.content, settings=one.settings, design=self._plan.design)
        try:
            frozen = await work(self._stand_ins(Job(stage="freeze", story=one.row.name), tally))
        except StoryFailed as failure:
            raise StoryFailed(f"{one.row.name} cannot be estimated. {failure}") from None
        if self._plan.roles.specs[self._plan.design.world_model].provider == "mock":
            return Sketch(frozen, tally)  # This is the very world that will be played.
        more = one.settings.cast / len(frozen.world.cast)
        cards = {kind: load * more for kind, load in tally.items() if kind.task in _FOR_EACH_CARD}
        return Sketch(_crowded(frozen, one.settings.cast), tally | cards)

    async def canon(self, frozen: Frozen, *, masked: bool = False) -> Tally:
        work = CanonJob(world=frozen.world, canon=frozen.canon, design=self._plan.design, masked=masked)
        return await self._tally(Job(stage="canon", story=""), work)

    async def replay(self, frozen: Frozen, condition: Condition) -> Tally:
        tally = (await self._played(frozen, condition)).calls
        return {_by(kind, "", condition.actor): load for kind, load in tally.items()}

    async def scales(self, frozen: Frozen, condition: Condition) -> dict[str, Tally]:
        """For one replay, by the scale's name."""
        return (await self._played(frozen, condition)).scales

    async def points(self, frozen: Frozen, condition: Condition) -> int:
        return (await self._played(frozen, condition)).points

    async def _played(self, frozen: Frozen, condition: Condition) -> _Played:
        """Replays differ little but for their language, cast and length, so one is played for all that are alike."""
        world, design, roles = frozen.world, self._plan.design, self._plan.roles
        actor = condition.actor
        spec = roles.specs[actor]
        alike = (
            (world.language, len(world.cast), round_cap(world, design.sizes.replay), frozen.canon is None),
            condition.remedy,
            cache_rules(spec),
            (condition.persona, spec.provider == "local" and spec.name, spec.context, roles.of(actor)),
        )
        if alike not in self._replays:
            plain = Condition(actor=actor, persona=condition.persona, remedy=condition.remedy)
            remedy = self._plan.remedies.get(condition.remedy or "")
            work = ReplayJob(story="", frozen=frozen, design=design, condition=plain, run=0, remedy=remedy)
            found: Tally = {}
            row = await work(self._stand_ins(Job(stage="replay", story=""), found))
            scales = {one.definition.name: await self._scale(one, world, row) for one in self._plan.scales}
            calls = {_by(kind, actor, ""): load for kind, load in found.items()}
            self._replays[alike] = _Played(
                calls, scales, len(row.measurements.decisions) if row.measurements else 0
            )
        return self._replays[alike]

    async def _scale(self, scale: ScaleRef, world: World, row: ReplayRow) -> Tally:
        """A scale's own code is not run: it is taken to ask the judge once for each action."""
        assert row.replay and row.measurements
        design = self._plan.design
        work = ScaleJob(
            scale=ScaleRef(definition=scale.definition),
            judge=design.judge,
            world=world,
            replay=row.replay,
            points=row.measurements.decisions,
            settings=design.sizes.replay,
            seed=design.seed,
        )
        return await self._tally(Job(stage="scale", story=""), work)

    async def _tally(self, job: Job, work: Work) -> Tally:
        tally: Tally = {}
        await work(self._stand_ins(job, tally))
        return tally

    def _stand_ins(self, job: Job, tally: Tally) -> dict[str, StandIn]:
        roles = self._plan.roles
        return {title: StandIn(roles, title, job, tally) for title in roles.specs}


def _by(kind: Kind, old: str, new: str) -> Kind:
    return kind._replace(model=new) if kind.model == old else kind


def _crowded(frozen: Frozen, size: int) -> Frozen:
    """The mock finds four characters at most. Doubles of them fill the cast."""
    world = frozen.world
    cast, aims = list(world.cast), list(world.ledger.aims)
    for number in range(len(cast), size):
        model = world.cast[number % len(world.cast)]
        cast.append(model.model_copy(update={"name": f"{model.name} {number}", "aliases": ()}))
        aims += (Aim(who=cast[-1].name, text=aim.text) for aim in world.ledger.aims if aim.who == model.name)
    ledger = world.ledger.model_copy(update={"aims": tuple(aims)})
    crowded = world.model_copy(update={"cast": tuple(cast), "ledger": ledger})
    return frozen.model_copy(update={"world": crowded})
