"""The stage at the freeze: the setting, its places, who is on it, and what advances without them."""

from dataclasses import dataclass

from animask.models.asking import Task
from animask.models.shapes import Shape, between, count, one_of, some_of
from animask.worlds.cast import Cast
from animask.worlds.digest import Digest
from animask.worlds.names import key
from animask.worlds.world import Place, Process, ProcessKind

MOST_HOURS = 24 * 365 * 50


class _Place(Shape):
    name: str
    description: str


class _Setting(Shape):
    setting: str
    here: _Place
    present: tuple[str, ...]
    situation: str
    other_places: tuple[_Place, ...]
    facts: tuple[str, ...] = ()


class _Process(Shape):
    text: str
    kind: ProcessKind
    due_hours: float
    every_hours: float
    place: str


class _Processes(Shape):
    processes: tuple[_Process, ...]


_SETTING = Task("setting", _Setting, room=900, urgent=True)
_PROCESSES = Task("processes", _Processes, room=500, urgent=True)


@dataclass(frozen=True)
class Stage:
    description: str
    situation: str
    places: tuple[Place, ...]
    """The first is where the text stops."""
    present: tuple[str, ...]
    facts: tuple[str, ...]


async def set_stage(digest: Digest, cast: Cast, *, brief: bool) -> Stage:
    words = digest.words("stage")
    limits = {
        "present": some_of(person.name for person in (*cast.played, *cast.minors)),
        "other_places": count(1 if brief else 5),
        "facts": count(0 if brief else 5),
    }
    found = await digest.ask(_SETTING, words("setting", brief=brief), limits)
    here = Place(name=found.here.name or words("here"), description=found.here.description)
    others = {
        key(place.name): place for place in found.other_places if key(place.name) not in ((), key(here.name))
    }
    places = [here, *(Place(name=place.name, description=place.description) for place in others.values())]
    present = found.present if set(found.present) & set(cast.names) else (*found.present, *cast.names)
    if len(places) == 1 and not set(cast.names) <= set(present):
        places.append(Place(name=words("elsewhere")))
    return Stage(found.setting, found.situation, tuple(places), present, tuple(filter(None, found.facts)))


async def find_processes(digest: Digest, stage: Stage, *, brief: bool) -> tuple[Process, ...]:
    words = digest.words("stage")
    places = [place.name for place in stage.places]
    limits = {
        "processes": count(1 if brief else 5),
        "place": one_of([words("everywhere"), *places]),
        "due_hours": between(0, MOST_HOURS),
        "every_hours": between(0, MOST_HOURS),
    }
    found = await digest.ask(_PROCESSES, words("processes"), limits)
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
