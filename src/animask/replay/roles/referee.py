"""The referee closes a round. It sees all that was said and done, no thought, and nobody sees its verdict."""

from collections.abc import Mapping
from dataclasses import dataclass

from animask.core.records import Unmeasured
from animask.models.model import Model
from animask.models.prompting import Prompt, prompt_file
from animask.models.structured.asking import Task
from animask.models.structured.choosing import Choice, Question, choose_one
from animask.models.structured.shapes import ONE_SENTENCE, Limits, Shape, between, count, one_of
from animask.replay.events import Acted, Commitment, Event, Missed, Outcome, RoundClosed, Settled, Witnessed
from animask.replay.lines import line, recent
from animask.replay.roles.confirming import confirmed
from animask.replay.state import State
from animask.worlds.schema import MOST_HOURS

_LONGEST_SCENE = 12 * 60
"""Minutes. More time than this passes only by a skip, which the cast can veto."""
_MAY_BE_AN_EVENT = 1 / 3
"""Missing an event can end the story, where seeing one too many costs a round."""


class _Settled(Shape):
    entry: str
    outcome: Outcome
    turn: int


class _Made(Shape):
    turn: int
    due_hours: float


class _Met(Shape):
    commitment: str


class _Verdict(Shape):
    summary: str
    material: bool = False
    minutes: int
    settled: tuple[_Settled, ...]
    made: tuple[_Made, ...]
    met: tuple[_Met, ...] = ()
    pressing: str = ""


_VERDICT = Task("referee", _Verdict, room=600, urgent=True)


@dataclass(frozen=True)
class Referee:
    model: Model
    seed: int

    async def close(self, state: State) -> list[Event]:
        """The verdict on the round that `state` ends in, after any call that was missed."""
        language = state.world.language
        words = prompt_file("replay", "referee", language)
        events = state.this_round()
        turns = {event.number: event for event in events if isinstance(event, Acted)}
        if not turns:
            return [RoundClosed(round=state.round, material=None)]
        entries = _open_entries(state)
        prompt = self._prompt(state)
        question = words("close", entries=entries, commitments=state.queue.commitments, groups=_groups(state))
        limits = {**_limits(state, turns, entries), "material": None if self.model.traits.small else {}}
        verdict = await _VERDICT.ask(self.model, prompt.then(question), limits, seed=self.seed)
        if isinstance(verdict, Unmeasured):
            return [Missed(round=state.round, why=verdict), RoundClosed(round=state.round, material=None)]

        proposed = list({one.entry: one for one in reversed(verdict.settled)}.values())
        claims = {
            number: words(
                "settled", owner=entries[one.entry][0], text=entries[one.entry][1], outcome=one.outcome
            )
            for number, one in enumerate(proposed)
        }
        sure = await confirmed(self.model, prompt, claims, language, seed=self.seed)
        missed: list[Event] = [Missed(round=state.round, why=sure)] if isinstance(sure, Unmeasured) else []
        settled = tuple(
            Settled(who=entries[one.entry][0], outcome=one.outcome, evidence=line(language, turns[one.turn]))
            for number, one in enumerate(proposed)
            if not isinstance(sure, Unmeasured) and number in sure
        )
        material = verdict.material or bool(settled)
        if not material and "material" not in verdict.model_fields_set:
            kind = await self._kind(state, verdict.summary)
            if isinstance(kind, Unmeasured):
                missed.append(Missed(round=state.round, why=kind))
            else:
                material = kind.odds("event") >= _MAY_BE_AN_EVENT
        gaps = any(isinstance(event, Missed) for event in (*events, *missed))
        hours = verdict.minutes / 60
        closed = RoundClosed(
            round=state.round,
            material=None if gaps and not material else material,
            summary=verdict.summary,
            hours=hours,
            settled=settled,
            made=_commitments(verdict, turns, state.clock + hours),
            met=tuple(int(one.commitment) for one in verdict.met),
            pressing=verdict.pressing or None,
        )
        return [*missed, closed]

    async def _kind(self, state: State, summary: str) -> Choice | Unmeasured:
        """Among other fields, a small model calls nearly every scene no change. Asked alone, it errs less."""
        language = state.world.language
        words = prompt_file("replay", "referee", language)
        earlier = [event.summary for event in state.events if isinstance(event, RoundClosed)]
        prompt = Prompt((words("kinds"),), (words("latest", before="".join(earlier[-1:]), summary=summary),))
        question = Question("kind", words("kind"), ("talk", "event"), begun=True)
        return await choose_one(
            self.model, "material", prompt, question, language, seed=self.seed, urgent=True
        )

    def _prompt(self, state: State) -> Prompt:
        world = state.world
        words = prompt_file("replay", "referee", world.language)
        start = len(state.events) - len(state.this_round())
        small = self.model.traits.small
        history = [
            words("earlier", event=event) if isinstance(event, RoundClosed) else line(world.language, event)
            for event in state.events[:start]
            if (not small and isinstance(event, RoundClosed) and event.summary)
            or event.kind in ("happened", "skipped")
            if isinstance(event, RoundClosed | Witnessed)
        ]
        lines = [
            (f"[{event.number}] " if isinstance(event, Acted) else "") + line(world.language, event)
            for event in state.events[start:]
            if isinstance(event, Witnessed)
        ]
        return Prompt(
            (words("instructions", material=not small), words("story", world=world)),
            (*recent(history, self.model.traits.context // 4), words("scene", lines=lines)),
        )


def _open_entries(state: State) -> dict[str, tuple[str | None, str]]:
    """The owner and the text of each open ledger entry, by the label that the referee picks it by."""
    ledger = state.world.ledger
    tension = prompt_file("replay", "referee", state.world.language)("tension")
    entries: dict[str, tuple[str | None, str]] = {tension: (None, ledger.tension)}
    entries.update((aim.who, (aim.who, aim.text)) for aim in ledger.aims)
    return {label: entry for label, entry in entries.items() if entry[0] not in state.settled}


def _groups(state: State) -> dict[str, tuple[str, ...]]:
    return {place: state.awake(place) for place in map(state.place_of, state.awake())}


def _limits(state: State, turns: Mapping[int, Acted], entries: Mapping[str, object]) -> Limits:
    commitments = [str(entry.number) for entry in state.queue.commitments]
    groups = _groups(state)
    return {
        "summary": ONE_SENTENCE,
        "minutes": between(0, _LONGEST_SCENE),
        "settled": count(len(entries)),
        "entry": one_of(entries),
        "turn": between(min(turns), max(turns)),
        "made": count(2),
        "due_hours": between(0, MOST_HOURS),
        "met": count(len(commitments)),
        "commitment": one_of(commitments),
        "pressing": one_of(groups) if len(groups) > 1 else None,
    }


def _commitments(verdict: _Verdict, turns: Mapping[int, Acted], now: float) -> tuple[Commitment, ...]:
    """In the character's own words, because they will be reminded of it, and the referee has seen the ledger."""
    made = {one.turn: one.due_hours for one in verdict.made if one.due_hours > 0}
    return tuple(
        Commitment(who=turns[number].who, text=turns[number].turn.speech, due=now + hours)
        for number, hours in made.items()
        if turns[number].turn.speech
    )
