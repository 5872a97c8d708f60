"""The stage at the freeze: the setting, its places, who is on it, and what advances without them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from animask.core.errors import StoryFailed
from animask.languages.words import estimate_tokens, terms
from animask.models.prompting import Prompt
from animask.models.structured.asking import Task
from animask.models.structured.choosing import Question
from animask.models.structured.shapes import ONE_SENTENCE, Shape, between, clause, count, one_of
from animask.worlds.build.builders import WorldBuilder
from animask.worlds.build.cast import Cast
from animask.worlds.build.story_context import StoryContext
from animask.worlds.build.witnessing import Witnesses
from animask.worlds.names import key
from animask.worlds.passages import last_that_fit, sentences
from animask.worlds.schema import MOST_HOURS, Place, Process, ProcessKind

_LAST_PAGE_TOKENS, _FEW_PAGES_TOKENS = 350, 1500
_SITUATION_TOKENS, _PLACE_NAME_TOKENS = 60, 12
_LAST_PASSAGES = 3
_SURELY_THERE, _STILL_THERE = 0.7, 0.4
"""A small model leans to "present" for anyone who has been named, but doubts a silent listener.

So less is asked of a witness of the last passage. That bar rests on two cases: a listener who got 0.48, and
a man left behind who got 0.34.
"""


class _Place(Shape):
    name: str
    description: str
    state: tuple[str, ...] = ()


class _Setting(Shape):
    setting: str
    place: str
    looks: str
    state: tuple[str, ...] = ()
    situation: str
    other_places: tuple[_Place, ...]
    facts: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()


class _Where(Shape):
    place: str


class _Process(Shape):
    text: str
    kind: ProcessKind
    due_hours: float
    every_hours: float
    place: str


class _Processes(Shape):
    processes: tuple[_Process, ...]


_SETTING = Task("setting", _Setting, room=900, urgent=True)
_WHERE = Task("where", _Where, room=60, urgent=True)
_PROCESSES = Task("processes", _Processes, room=500, urgent=True)


@dataclass(frozen=True)
class Stage:
    description: str
    situation: str
    places: tuple[Place, ...]
    """The first is where the text stops."""
    present: tuple[str, ...]
    facts: tuple[str, ...]
    background: tuple[str, ...]
    common: StoryContext
    """What a text for all who are present may be written from. For a small model, only its last page."""


async def set_stage(witnesses: Witnesses, cast: Cast, builder: WorldBuilder) -> Stage:
    context = witnesses.context
    present = await _present(witnesses, cast)
    played = [name for name in cast.names if name in present]
    common, small = _common(witnesses, played), context.model.traits.small
    words = context.words("stage")
    if small:
        # Shown many pages, a small model describes the first.
        shown = common.last(_LAST_PAGE_TOKENS) if common.prompt().tokens > _FEW_PAGES_TOKENS else common
        place = await _place_in(shown) or await _place_in(_common(witnesses, played, scenery=True))
        found = _quoted(witnesses.shared_by(played, thoughts=False), place, present)
    else:
        shown = common
        question = words("setting", brief=builder.is_brief, names=cast.names)
        found = await shown.ask(_SETTING, question, builder.setting)
    name = found.place.rstrip(".。")
    here = Place(name=name or words("here"), description=found.looks, state=_texts(found.state))
    others = {
        key(place.name): place for place in found.other_places if key(place.name) not in ((), key(here.name))
    }
    places = [
        here,
        *(
            Place(name=place.name.rstrip(".。"), description=place.description, state=_texts(place.state))
            for place in others.values()
        ),
    ]
    if len(places) == 1 and (small or not set(cast.names) <= set(present)):
        places.append(Place(name=words("elsewhere")))
    return Stage(
        found.setting,
        found.situation,
        tuple(places),
        present,
        _texts(found.facts),
        _texts(found.hidden),
        shown,
    )


def _quoted(witnessed: StoryContext, place: str, present: Sequence[str]) -> _Setting:
    """In the text's own words. A small model's summary is often wrong, and actors trust it over the pages."""
    last = "\n".join([passage for passage in witnessed.passages if passage][-2:])
    told = [one for line in last.splitlines(keepends=True) for one in sentences(line, witnessed.language)]
    situation = "".join(told[last_that_fit(told, _SITUATION_TOKENS) :]).strip() or ", ".join(present)
    return _Setting(setting="", place=place, looks="", situation=situation, other_places=())


async def _place_in(context: StoryContext) -> str:
    """Empty unless it is a short name in the text's own words: where there is none, a small model invents one."""
    words = context.words("stage")
    found = await context.ask(_WHERE, words("where"), {"place": clause(25)})
    name = found.place.partition(" with ")[0]  # It runs on into how the place looks.
    quoted = set(terms(name)) <= set(terms("\n".join(context.passages)))
    if not (name and quoted and estimate_tokens(name) <= _PLACE_NAME_TOKENS):
        return ""
    # It may copy any words, and the actors would then play to them.
    question = Question("kind", words("kind"), ("place", "other"), begun=True)
    kind = await context.choose("is_place", Prompt((words("kinds"),), (name.rstrip(".。"),)), question)
    return name if kind.option == "place" else ""


def _texts(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(None, texts))


def _common(witnesses: Witnesses, present: list[str], *, scenery: bool = False) -> StoryContext:
    """A large model is shown all, and its text is reviewed afterwards.

    `scenery` adds the passages that nobody witnessed, such as a play's first direction.
    """
    context = witnesses.context
    if not context.model.traits.small:
        return context
    unwitnessed = set(context.shown).difference(*witnesses.passages.values()) if scenery else ()
    there = {name: (*witnesses.passages[name], *unwitnessed, len(context.passages)) for name in present}
    return replace(witnesses, passages=there).shared_by(present, thoughts=False)


async def _present(witnesses: Witnesses, cast: Cast) -> tuple[str, ...]:
    """Asked of each in turn: told to list them, a small model names only one."""
    context = witnesses.context
    names = [person.name for person in (*cast.played, *cast.minors) if person.appears]
    if context.model.traits.small:
        # It calls anyone present who is often mentioned, even after they have gone.
        end = set(context.shown[-_LAST_PASSAGES:])
        names = [name for name in names if end.intersection(witnesses.passages.get(name, end))]
    words = context.words("stage")
    questions = [
        Question(f"person{at}", words("present", name=name), ("present", "absent"), begun=True)
        for at, name in enumerate(names)
    ]
    answers = await context.check("present", questions, words("whereabouts"))
    if questions and not answers:
        raise StoryFailed("The world model did not say who is present at the freeze. Try another --seed.")
    odds = {name: answer.odds("present") for name, answer in zip(names, answers.values(), strict=True)}
    last = [name for name, numbers in witnesses.passages.items() if len(context.passages) in numbers]
    there = tuple(name for name in odds if odds[name] >= (_STILL_THERE if name in last else _SURELY_THERE))
    # The first round needs somebody to play it.
    return (
        there
        if set(there) & set(cast.names)
        else (*there, max(cast.names, key=lambda name: odds.get(name, 0)))
    )


async def find_processes(stage: Stage, builder: WorldBuilder) -> tuple[Process, ...]:
    context = stage.common
    words = context.words("stage")
    places = [place.name for place in stage.places]
    limits = {
        "processes": count(builder.processes),
        "place": one_of([words("everywhere"), *places]),
        "text": ONE_SENTENCE,
        "due_hours": between(0, MOST_HOURS),
        "every_hours": between(0, MOST_HOURS),
    }
    found = await context.ask(_PROCESSES, words("processes"), limits)
    return tuple(
        Process(
            text=process.text,
            kind=process.kind,
            due_hours=process.due_hours,
            every_hours=0 if process.kind == "scheduled" else process.every_hours,
            place=process.place if process.place in places else None,
        )
        for process in found.processes
        if process.text
    )
