"""The worldkeeper: rules on uncertain actions, voices minor characters and applies what follows.

What it writes reaches everyone present, so it is shown no thought and no speech that one of them did not hear.
Of the canon it has only `look_up`, a source of audited background.
"""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass

from animask.language import estimate_tokens
from animask.models.asking import Task
from animask.models.choosing import Question, choose_one
from animask.models.model import Model
from animask.models.prompting import Prompt, wording
from animask.models.shapes import Limits, Shape, about, count, one_of
from animask.records import Unmeasured
from animask.replay.confirming import confirmed
from animask.replay.events import Acted, Changed, Event, Missed, Moved, Ruled, Voice, Witnessed
from animask.replay.lines import line
from animask.replay.state import State
from animask.worlds.passages import last_that_fit
from animask.worlds.world import Condition

LookUp = Callable[[str], Awaitable[str]]

_LOG_TOKENS = (1000, 4000)
"""The least and the most of a long log that a ruling is shown."""
_MAYBE = 0.4
_NO_FACT = ("none", "nothing", "null", "n/a", "无", "没有")
"""What a model writes in place of an empty text."""


class _Voice(Shape):
    speaker: str
    speech: str


class _Change(Shape):
    who: str
    becomes: Condition


class _Move(Shape):
    who: str
    to: str


class _Ruling(Shape):
    ask: str = ""
    succeeded: bool
    outcome: str
    voices: tuple[_Voice, ...] = ()
    lasting: str
    changes: tuple[_Change, ...]
    moves: tuple[_Move, ...] = ()


_RULING = Task("ruling", _Ruling, room=450, urgent=True)


def move(state: State, who: str, to: str) -> Moved:
    """Those at both ends see it."""
    origin = state.where[who]
    seen = {*(state.awake(origin) if origin else ()), *state.awake(to)}
    return Moved(who=who, to=to, witnesses=tuple(name for name in state.world.names if name in seen))


@dataclass
class Worldkeeper:
    model: Model
    seed: int
    look_up: LookUp | None = None
    lookups_left: int = 0

    @property
    def _may_ask(self) -> bool:
        return self.look_up is not None and self.lookups_left > 0

    async def must_rule(self, state: State, event: Acted) -> bool:
        """The action could fail, or it is addressed to someone who has no turn of their own to answer in."""
        turn = event.turn
        if turn.to not in (None, *state.awake()):
            return True
        if not (turn.uncertain and self.model.traits.small) or turn.go:
            return turn.uncertain
        # A small actor calls a shrug uncertain, and a small worldkeeper then rules that the shrug failed.
        language = state.world.language
        words = wording("replay", "keeper", language)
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
        prompt = self._prompt(state, event, witnesses)
        ruling = await self._ruling(state, event, prompt)
        if isinstance(ruling, Unmeasured):
            return [Missed(round=event.round, why=ruling)]
        voice = next((Voice(who=one.speaker, speech=one.speech) for one in ruling.voices if one.speech), None)
        ruled = Ruled(
            place=event.place,
            succeeded=ruling.succeeded,
            outcome=ruling.outcome,
            voice=voice,
            fact="" if aside or ruling.lasting.strip(" .。").lower() in _NO_FACT else ruling.lasting,
            witnesses=witnesses,
        )
        return [
            ruled,
            *await self._consequences(state, event, ruling, prompt.then(line(state.world.language, ruled))),
        ]

    def _prompt(self, state: State, event: Acted, witnesses: tuple[str, ...]) -> Prompt:
        world = state.world
        words = wording("replay", "keeper", world.language)
        # Only what all the witnesses saw: the lasting facts of this place stand for the rest.
        shared = [
            line(world.language, past, witnesses)
            for past in state.events
            if isinstance(past, Witnessed) and set(past.witnesses).issuperset(witnesses)
        ]
        opening = all(world.card(name).place == world.place for name in witnesses)
        return Prompt(
            (words("instructions"), words("world", world=world), words("may_ask") if self._may_ask else ""),
            (
                world.situation if opening else "",
                *_latest(shared, self.model.traits.context // 4),
            ),
        )

    async def _ruling(self, state: State, event: Acted, prompt: Prompt) -> _Ruling | Unmeasured:
        words = wording("replay", "keeper", state.world.language)
        look_up = self.look_up if self._may_ask else None
        scene = {
            "event": event,
            "people": [(name, state.conditions[name]) for name in state.people(event.place)],
            "facts": [fact for at, fact in state.facts if at == event.place][-12:],
        }
        question = words("rule", **scene, asked="", answer="")
        limits = _limits(state, event)
        ruling = await _RULING.ask(
            self.model, prompt.then(question), limits if look_up else {**limits, "ask": None}, seed=self.seed
        )
        if isinstance(ruling, Unmeasured) or not (look_up and ruling.ask):
            return ruling
        self.lookups_left -= 1
        if not (answer := await look_up(ruling.ask)):
            return ruling
        question = words("rule", **scene, asked=ruling.ask, answer=answer)
        return await _RULING.ask(self.model, prompt.then(question), {**limits, "ask": None}, seed=self.seed)

    async def _consequences(self, state: State, event: Acted, ruling: _Ruling, prompt: Prompt) -> list[Event]:
        language = state.world.language
        words = wording("replay", "keeper", language)
        proposed = list(_proposed(state, event, ruling))
        claims = {
            number: words("moved" if isinstance(change, Moved) else "changed", change=change)
            for number, change in enumerate(proposed)
        }
        sure = await confirmed(self.model, prompt, claims, language, seed=self.seed)
        if isinstance(sure, Unmeasured):
            return [Missed(round=event.round, why=sure)]
        return [change for number, change in enumerate(proposed) if number in sure]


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


def _within_reach(state: State, place: str) -> list[str]:
    """The living who are here, and minor characters who are offstage and could come in."""
    return [
        name for name, at in state.where.items() if at in (place, None) and state.conditions[name] != "dead"
    ]


def _limits(state: State, event: Acted) -> Limits:
    people = _within_reach(state, event.place)
    minors = [name for name in people if name not in state.world.names]
    here = [name for name in minors if state.where[name]]  # One who is offstage must be brought in first.
    return {
        **dict.fromkeys(("ask", "outcome", "speech", "lasting"), about(40)),
        "voices": count(1 if here else 0),
        "speaker": one_of(here),
        "who": one_of(people),
        "to": one_of(place.name for place in state.world.places),
        "changes": count(2),
        "moves": count(2 if minors or len(state.world.places) > 1 else 0),
    }


def _proposed(state: State, event: Acted, ruling: _Ruling) -> Iterator[Changed | Moved]:
    for who, becomes in {change.who: change.becomes for change in ruling.changes}.items():
        if becomes != state.conditions[who]:
            woken = (who,) if becomes == "awake" and who in state.world.names else ()
            yield Changed(who=who, condition=becomes, witnesses=(*event.witnesses, *woken))
    for who, to in {one.who: one.to for one in ruling.moves}.items():
        if to != state.where[who]:
            yield move(state, who, to)
