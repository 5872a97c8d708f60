"""The worldkeeper: says what comes of an action, an arrival or an event, and voices minor characters.

What it writes reaches everyone present, so it is shown no thought and no speech that one of them did not hear.
Of the canon it has only `look_up`, a source of audited background.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from animask.core.records import Unmeasured
from animask.languages.words import estimate_tokens
from animask.models.model import Model
from animask.models.prompting import Prompt, prompt_file
from animask.models.structured.asking import Task
from animask.models.structured.choosing import Question, choose_one
from animask.replay.events import Acted, Event, Happened, Missed, Moved, Witnessed
from animask.replay.lines import line
from animask.replay.roles.confirming import confirmed
from animask.replay.roles.rulings import (
    Occasion,
    Ruling,
    events_of,
    facts_shown,
    limits_of,
    proposed,
)
from animask.replay.state import State
from animask.worlds.passages import last_that_fit

LookUp = Callable[[str], Awaitable[str]]

_LOG_TOKENS = (1000, 4000)
"""The least and the most of a long log that a ruling is shown."""
_MAYBE = 0.4
_LAST_LINES = 2

_RULING = Task("ruling", Ruling, room=600, urgent=True)


@dataclass
class Worldkeeper:
    model: Model
    seed: int
    look_up: LookUp | None = None
    lookups_left: int = 0

    @property
    def _may_ask(self) -> bool:
        """A small one describes no outcome, in which an answer could show."""
        return self.look_up is not None and self.lookups_left > 0 and not self.model.traits.small

    async def must_rule(self, state: State, event: Acted) -> bool:
        """The action could fail, or it is said to people who have no turn of their own to answer in."""
        turn = event.turn
        others = [name for name in state.people(event.place) if name != event.who]
        listeners = {name for name in others if state.conditions[name] == "awake"}
        only_minors = listeners and listeners.isdisjoint(state.world.names)
        if turn.to not in (None, *state.awake()) or (turn.speech and only_minors):
            return True
        if not (turn.uncertain and self.model.traits.small) or turn.go:
            return turn.uncertain
        # A small actor calls a shrug uncertain, and a small worldkeeper then rules that the shrug failed.
        language = state.world.language
        words = prompt_file("replay", "keeper", language)
        question = Question("kind", words("kind"), ("gesture", "attempt"), begun=True)
        prompt = Prompt((words("kinds"),), (turn.action,))
        kind = await choose_one(
            self.model, "attempt", prompt, question, language, seed=self.seed, urgent=True
        )
        return isinstance(kind, Unmeasured) or kind.odds("attempt") >= _MAYBE

    async def rule(self, state: State, event: Acted) -> list[Event]:
        """The ruling on the turn that `state` ends with, and its consequences."""
        turn = event.turn
        aside = turn.whisper and not turn.uncertain and turn.to not in state.world.names
        witnesses = (event.who,) if aside else event.witnesses
        occasion = Occasion("turn", event.place, witnesses, event.who, turn.to, aside, turn.uncertain)
        return await self._answer(state, occasion)

    async def receive(self, state: State, who: str) -> list[Event]:
        """What someone finds who has come to a place where none of the cast is to answer them."""
        place = state.place_of(who)
        if state.awake(place) != (who,) or self.model.traits.small:
            return []
        return await self._answer(state, Occasion("arrival", place, (who,), who))

    async def follow(self, state: State, event: Happened, place: str) -> list[Event]:
        """Whom a one-off event brings to this place, and what they say."""
        witnesses = state.awake(place)
        if not witnesses or not set(witnesses) <= set(event.witnesses) or self.model.traits.small:
            return []
        return await self._answer(state, Occasion("event", place, witnesses, event.text))

    async def _answer(self, state: State, occasion: Occasion) -> list[Event]:
        prompt = self._prompt(state, occasion.witnesses)
        ask = self._brief_ruling if self.model.traits.small and occasion.attempt else self._ruling
        ruling, learnt = await ask(state, occasion, prompt)
        if isinstance(ruling, Unmeasured):
            return [Missed(round=state.round, why=ruling)]
        events = events_of(state, occasion, ruling, learnt)
        for event in events:
            state = state.after(event)
        language = state.world.language
        told = (line(language, event) for event in events if set(event.witnesses) >= set(occasion.witnesses))
        return [*events, *await self._consequences(state, occasion, ruling, prompt.then(*told))]

    def _prompt(self, state: State, witnesses: tuple[str, ...]) -> Prompt:
        world = state.world
        words = prompt_file("replay", "keeper", world.language)
        return Prompt(
            (
                words("brief_instructions" if self.model.traits.small else "instructions"),
                "" if self.model.traits.small else words("more_fields"),
                words("world", world=world),
                words("may_ask") if self._may_ask else "",
            ),
            _seen_by(state, witnesses, self.model.traits.context // 4),
        )

    async def _brief_ruling(
        self, state: State, occasion: Occasion, prompt: Prompt
    ) -> tuple[Ruling | Unmeasured, str]:
        """Shown a whole scene, a small model rules that every attempt fails. So that is asked first, on a few lines."""
        language = state.world.language
        words = prompt_file("replay", "keeper", language)
        situation, *log = prompt.user
        lines = (situation, *state.facts_at(occasion.place), *log[-_LAST_LINES:])
        few = Prompt((words("outcomes"),), ("\n".join(filter(None, lines)),))
        question = Question("outcome", words("outcome"), ("done", "blocked"), begun=True)
        found = await choose_one(self.model, "works", few, question, language, seed=self.seed, urgent=True)
        if isinstance(found, Unmeasured):
            return found, ""
        succeeded = found.option == "done"
        verdict = prompt_file("replay", "lines", language)("worked", succeeded=succeeded)
        ruling, learnt = await self._ruling(state, occasion, prompt.then(verdict))
        if isinstance(ruling, Unmeasured):
            return ruling, ""
        return ruling.model_copy(update={"succeeded": succeeded}), learnt

    async def _ruling(
        self, state: State, occasion: Occasion, prompt: Prompt
    ) -> tuple[Ruling | Unmeasured, str]:
        """The ruling, and any background that was looked up for it."""
        words = prompt_file("replay", "keeper", state.world.language)
        look_up = self.look_up if self._may_ask else None
        scene = words(
            "scene",
            place=occasion.place,
            people=[(name, state.conditions[name]) for name in state.people(occasion.place)],
            facts=list(enumerate(facts_shown(state, occasion.place), 1)),
            elsewhere=[
                (place.name, state.people(place.name))
                for place in state.world.places
                if place.name != occasion.place and not self.model.traits.small
            ],
            newcomers=state.newcomers,
            learnt=state.learnt,
        )
        question = words(f"on_{occasion.on}", what=occasion.what)
        limits = limits_of(state, occasion, small=self.model.traits.small)
        last = {**limits, "ask": None}
        ruling = await _RULING.ask(
            self.model, prompt.then(f"{scene}\n{question}"), limits if look_up else last, seed=self.seed
        )
        if isinstance(ruling, Unmeasured) or not (look_up and ruling.ask):
            return ruling, ""
        self.lookups_left -= 1
        if not (answer := await look_up(ruling.ask)):
            return ruling, ""
        told = words("answered", asked=ruling.ask, answer=answer)
        again = prompt.then(f"{scene}\n{told}\n{question}")
        return await _RULING.ask(self.model, again, last, seed=self.seed), answer

    async def _consequences(
        self, state: State, occasion: Occasion, ruling: Ruling, prompt: Prompt
    ) -> list[Event]:
        language = state.world.language
        words = prompt_file("replay", "keeper", language)
        changes = list(proposed(state, occasion, ruling))
        claims = {
            number: words("moved" if isinstance(change, Moved) else "changed", change=change)
            for number, change in enumerate(changes)
        }
        sure = await confirmed(self.model, prompt, claims, language, seed=self.seed)
        if isinstance(sure, Unmeasured):
            return [Missed(round=state.round, why=sure)]
        return [change for number, change in enumerate(changes) if number in sure]


def _seen_by(state: State, witnesses: tuple[str, ...], room: int) -> tuple[str, ...]:
    """The opening situation and the log, as far as all of them saw it. The facts of a place stand for the rest."""
    world = state.world
    shared = [
        line(world.language, past, witnesses)
        for past in state.events
        if isinstance(past, Witnessed) and set(past.witnesses).issuperset(witnesses)
    ]
    opening = all(world.card(name).place == world.place for name in witnesses)
    return world.situation if opening else "", *_latest(shared, room)


def _latest(lines: list[str], room: int) -> list[str]:
    """The log grows until it is full and is then cut far back, since each cut has the rest read anew."""
    least, most = min(_LOG_TOKENS[0], room // 2), min(_LOG_TOKENS[1], room)
    start = used = 0
    for end, text in enumerate(lines, 1):
        used += estimate_tokens(text) + 3
        if used > most:
            start += last_that_fit(lines[start:end], least)
            used = sum(estimate_tokens(kept) + 3 for kept in lines[start:end])
    return lines[start:]
