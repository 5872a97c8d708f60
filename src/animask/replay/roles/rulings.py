"""What the worldkeeper may answer, and the events that its answer makes."""

from collections.abc import Iterator
from dataclasses import dataclass

from animask.models.prompting import prompt_file
from animask.models.structured.shapes import Limits, Shape, about, between, count, one_of
from animask.replay.events import Changed, Moved, Ruled, RuledOn, Voice
from animask.replay.state import State
from animask.worlds.names import key
from animask.worlds.schema import Wakefulness

_MOST_NEWCOMERS = 12
_NO_FACT = ("none", "nothing", "null", "n/a", "无", "没有")
"""What a model writes in place of an empty text."""


@dataclass(frozen=True, slots=True)
class Occasion:
    on: RuledOn
    place: str
    witnesses: tuple[str, ...]
    what: str
    """Who acted or arrived, or the event's text."""
    to: str | None = None
    aside: bool = False
    """A whisper to a minor character, whose answer only the whisperer hears."""
    attempt: bool = False
    """An action that could fail, and not only words."""


class _Newcomer(Shape):
    called: str
    description: str


class _Voice(Shape):
    speaker: str
    speech: str


class _Ended(Shape):
    fact: int


class _Carries(Shape):
    place: str
    noticed: str


class _Change(Shape):
    who: str
    becomes: Wakefulness


class _Move(Shape):
    who: str
    to: str


class Ruling(Shape):
    ask: str = ""
    succeeded: bool = True
    outcome: str = ""
    newcomers: tuple[_Newcomer, ...] = ()
    voices: tuple[_Voice, ...] = ()
    lasting: str = ""
    ended: tuple[_Ended, ...] = ()
    carries: tuple[_Carries, ...] = ()
    changes: tuple[_Change, ...] = ()
    moves: tuple[_Move, ...] = ()


def move(state: State, who: str, to: str) -> Moved:
    """Those at both ends see it."""
    origin = state.where.get(who)
    seen = {*(state.awake(origin) if origin else ()), *state.awake(to)}
    return Moved(who=who, to=to, witnesses=tuple(name for name in state.world.names if name in seen))


def facts_shown(state: State, place: str) -> list[tuple[str, str]]:
    """Each with its place, this one's first. The worldkeeper ends a fact by its number in this list."""
    places = sorted((one.name for one in state.world.places), key=lambda name: name != place)
    return [(name, fact) for name in places for fact in state.facts_at(name)]


def limits_of(state: State, occasion: Occasion, *, small: bool) -> Limits:
    """A small model uses every field that it is given, so it may only voice who is here, and brings on nobody new.

    Nor does it describe an outcome, in which it would choose for the cast, or a lasting change, which it would invent.
    """
    world = state.world
    living = [name for name in state.where if state.conditions[name] != "dead"]
    minors = [name for name in living if name not in world.names]
    speakers = [name for name in minors if state.where[name] == occasion.place or not small]
    may_introduce = not small and len(state.newcomers) < _MOST_NEWCOMERS
    if may_introduce:
        speakers.append(prompt_file("replay", "keeper", world.language)("newcomer"))
    others = [place.name for place in world.places if place.name != occasion.place]
    facts = facts_shown(state, occasion.place)
    return {
        **dict.fromkeys(("ask", "speech"), about(40)),
        **dict.fromkeys(("outcome", "lasting"), None if small else about(40)),
        "succeeded": {} if occasion.on == "turn" and not small else None,
        "newcomers": count(1 if may_introduce else 0),
        "voices": count(1 if speakers else 0),
        "speaker": one_of(speakers),
        "ended": count(0 if small else len(facts)),
        "fact": between(1, len(facts)),
        "carries": count(1 if others and not small else 0),
        "place": one_of(others),
        "who": one_of(name for name in living if not small or state.where[name] in (occasion.place, None)),
        "to": one_of(place.name for place in world.places),
        "changes": count(2 if occasion.on == "turn" else 0),
        "moves": count(2 if minors or others else 0),
    }


def events_of(state: State, occasion: Occasion, ruling: Ruling, learnt: str) -> list[Moved | Ruled]:
    """Whoever comes on, the ruling itself, and what is noticed of it in another place."""
    entrances, voice = _entrances(state, occasion, ruling)
    facts = facts_shown(state, occasion.place)
    ruled = Ruled(
        on=occasion.on,
        place=occasion.place,
        succeeded=ruling.succeeded,
        outcome=ruling.outcome,
        voice=voice,
        fact="" if occasion.aside or ruling.lasting.strip(" .。").lower() in _NO_FACT else ruling.lasting,
        ended=tuple(dict.fromkeys(facts[one.fact - 1] for one in ruling.ended)),
        learnt=learnt,
        witnesses=occasion.witnesses,
    )
    carried = (
        Ruled(on="elsewhere", place=one.place, succeeded=True, outcome=one.noticed, witnesses=heard)
        for one in ruling.carries
        if one.noticed and not occasion.aside and (heard := state.awake(one.place))
    )
    decided = "succeeded" in ruling.model_fields_set
    said = decided or ruled.outcome or voice or ruled.fact or ruled.ended or learnt
    return [*entrances, *([ruled] if said else []), *carried]


def _entrances(state: State, occasion: Occasion, ruling: Ruling) -> tuple[list[Moved], Voice | None]:
    """A newcomer, and a minor character who speaks from offstage, come to the place."""
    world = state.world
    known = {key(name): name for name in state.where}
    known |= {key(alias): card.name for card in world.cast for alias in card.aliases}
    new = next((one for one in ruling.newcomers if key(one.called)), None)
    newcomer = known.get(key(new.called), new.called) if new else None
    said = next((one for one in ruling.voices if one.speech), None)
    speaker = (said.speaker if said.speaker in state.where else newcomer) if said else None
    entrances = [
        move(state, name, occasion.place).model_copy(
            update={"introduced_as": new.description or name if new and name not in state.where else ""}
        )
        for name in dict.fromkeys(filter(None, (newcomer, speaker)))
        if state.where.get(name) is None and state.conditions.get(name) != "dead"
    ]
    if not said or speaker in world.names or state.conditions.get(speaker or "") == "dead":
        return entrances, None  # The cast speak for themselves.
    # Without a newcomer to match, it is an unnamed voice.
    return entrances, Voice(who=speaker or said.speaker, speech=said.speech)


def proposed(state: State, occasion: Occasion, ruling: Ruling) -> Iterator[Changed | Moved]:
    """Changes that still need confirmation."""
    for who, becomes in {change.who: change.becomes for change in ruling.changes}.items():
        if becomes != state.conditions[who]:
            there = state.awake(state.where[who] or occasion.place)
            woken = (who,) if becomes == "awake" and who in state.world.names else ()
            yield Changed(who=who, condition=becomes, witnesses=(*there, *woken))
    for who, to in {one.who: one.to for one in ruling.moves}.items():
        if to != state.where[who]:
            yield move(state, who, to)
