"""A replay: rounds of turns, from a world to one of four endings. No canon reaches this package."""

from collections.abc import Callable, Iterable

from animask.errors import StoryFailed
from animask.models.model import Model
from animask.records import Unmeasured
from animask.replay.acting import act
from animask.replay.events import Acted, Ended, EndedBy, Event, Missed, Replay, RoundOpened, Ruled
from animask.replay.folding import fold_logs
from animask.replay.order import next_scene, next_speaker
from animask.replay.referee import Referee
from animask.replay.settings import ReplaySettings
from animask.replay.state import State
from animask.replay.timekeeper import QUIET_ROUNDS, Timekeeper, falling_due, round_cap, waking
from animask.replay.view import view_of
from animask.replay.worldkeeper import LookUp, Worldkeeper, move, needs_ruling
from animask.seeds import derive
from animask.together import both
from animask.worlds.world import Persona, World

Observer = Callable[[Event, State], None]
"""Told of each event as it happens, with the state before it."""


async def replay(
    world: World,
    actor: Model,
    world_model: Model,
    settings: ReplaySettings,
    *,
    seed: int,
    persona: bool = True,
    look_up: LookUp | None = None,
    observe: Observer | None = None,
) -> Replay:
    return await _Engine(world, actor, world_model, settings, seed, persona, look_up, observe).run()


def ending(state: State, cap: int) -> EndedBy | None:
    aims = state.world.ledger.aims
    if None in state.settled:
        return "tension_settled"
    if aims and all(aim.who in state.settled for aim in aims):
        return "aims_settled"
    nobody_left = all(state.conditions[name] == "dead" for name in state.world.names)
    if nobody_left or (state.quiet >= QUIET_ROUNDS and not state.queue.one_offs):
        return "standstill"
    return "round_cap" if state.round >= cap else None


class _Engine:
    def __init__(
        self,
        world: World,
        actor: Model,
        world_model: Model,
        settings: ReplaySettings,
        seed: int,
        persona: bool,
        look_up: LookUp | None,
        observe: Observer | None,
    ) -> None:
        self._state = State.of(world)
        self._actor, self._world_model, self._settings = actor, world_model, settings
        self._seed, self._persona, self._observe = seed, persona, observe
        self._keeper = Worldkeeper(world_model, seed, look_up, settings.lookups)
        self._referee = Referee(world_model, seed)
        self._timekeeper = Timekeeper(actor, world_model, self._persona_of, settings, seed)

    async def run(self) -> Replay:
        cap = round_cap(self._state.world, self._settings)
        while not (by := ending(self._state, cap)):
            self._catch_up()
            self._record(await self._timekeeper.propose(self._state))
            self._catch_up()
            await self._play_scene()
            self._require_a_turn(cap)
            await self._close_round(last=self._state.round >= cap)
        self._record([Ended(by=by)])
        return Replay(events=self._state.events)

    def _record(self, events: Iterable[Event]) -> None:
        for event in events:
            before, self._state = self._state, self._state.after(event)
            if self._observe:
                self._observe(event, before)

    def _catch_up(self) -> None:
        self._record(waking(self._state))
        self._record(falling_due(self._state))

    def _persona_of(self, name: str) -> Persona | None:
        return self._state.world.card(name).persona if self._persona else None

    async def _play_scene(self) -> None:
        place = next_scene(self._state)
        self._record(
            [RoundOpened(round=self._state.round + 1, place=place, present=self._state.awake(place))]
        )
        while who := next_speaker(self._state, place):
            await self._take_turn(who, place)
            if not self._state.awake(place):
                place = self._state.place_of(who)  # The scene follows the last to leave.

    def _require_a_turn(self, cap: int) -> None:
        """A filter on one character costs only their turns. An actor that gives none at all has no replay."""
        state = self._state
        if not state.turns and (state.round >= cap or set(state.awake()) <= state.last_turn.keys()):
            reasons = sorted({event.why.reason for event in state.events if isinstance(event, Missed)})
            raise StoryFailed(
                f"Every reply of {self._actor.name} was {' or '.join(reasons)}, so there is no replay. "
                "Try another --seed or --actor."
            )

    async def _take_turn(self, who: str, place: str) -> None:
        state = self._state
        turn, call = await act(
            self._actor,
            view_of(state, who, self._settings),
            self._persona_of(who),
            temperature=self._settings.temperature,
            seed=derive(self._seed, "turn", len(state.events)),
            urgent=True,
        )
        if isinstance(turn, Unmeasured):
            self._record([Missed(round=state.round, who=who, why=turn)])
            return
        acted = Acted(
            number=state.turns + 1,
            round=state.round,
            who=who,
            place=place,
            turn=turn,
            witnesses=state.awake(place),
            call=call,
        )
        self._record([acted])
        ruling = await self._keeper.rule(self._state, acted) if needs_ruling(state, acted) else []
        self._record(ruling)
        # Leaving is part of an uncertain action, and happens only if that was ruled to succeed.
        free = not turn.uncertain or any(isinstance(event, Ruled) and event.succeeded for event in ruling)
        if turn.go and free and who in self._state.awake(place):
            self._record([move(self._state, who, turn.go)])

    async def _close_round(self, *, last: bool) -> None:
        state = self._state
        if last:
            self._record(await self._referee.close(state))
            return
        context = min(self._actor.traits.context, self._world_model.traits.context)
        verdict, notes = await both(
            self._referee.close(state), fold_logs(state, self._world_model, context, seed=self._seed)
        )
        self._record([*verdict, *notes])
