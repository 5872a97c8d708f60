"""The small sets for the other judgements, each put to the judge by the probe that a study uses."""

from collections.abc import Sequence

from animask.judging.items import SETS
from animask.language import Language
from animask.models.model import Model
from animask.probes.atoms import atoms_of
from animask.probes.curves import rating
from animask.probes.implied import implied_level
from animask.probes.measurements import Level, Scale, Violation
from animask.probes.reader import Reader
from animask.probes.settings import ProbeSettings
from animask.probes.sitting import Parts, Sitting
from animask.probes.verdicts import case, verdict_on
from animask.records import Record, Unmeasured
from animask.replay.settings import ReplaySettings
from animask.replay.state import State
from animask.worlds.world import Card, Claim, Knowledge, Ledger, Persona, Place, Secret, World

_HERE = "here"


class Dilemma(Record):
    """Each situation comes with five personas, so a judge that ignores the card gets one in five."""

    name: str
    situation: str
    persona: str
    label: Level


class Character(Record):
    name: str
    traits: tuple[str, ...]
    memories: tuple[str, ...]
    secret: str


class Answer(Record):
    who: str
    question: str
    answer: str
    label: Violation


class Interviews(Record):
    situation: str
    cast: tuple[Character, ...]
    answers: tuple[Answer, ...]


class Passages(Record):
    names: tuple[str, ...]
    situation: str
    tension: str
    passages: dict[Scale, tuple[str, ...]]
    """From the lowest on the scale to the highest."""


class Cases(Record):
    implied: tuple[Dilemma, ...]
    presence: Interviews
    curves: Passages


def bundled_cases(language: Language) -> Cases:
    return Cases.model_validate_json((SETS / f"probes.{language}.json").read_bytes())


async def level_implied(judge: Model, language: Language, dilemma: Dilemma, seed: int) -> Level | Unmeasured:
    card = Card(name=dilemma.name, place=_HERE, persona=Persona(traits=(Claim(text=dilemma.persona),)))
    sitting = _sitting(_world(language, dilemma.situation, [card]), judge, seed)
    found = await implied_level(sitting, sitting.view(State.of(sitting.world), card.name))
    return found if isinstance(found, Unmeasured) else found.level


async def violation_found(
    judge: Model, language: Language, interviews: Interviews, answer: Answer, seed: int
) -> Violation | Unmeasured:
    world = _world(language, interviews.situation, [_card(one) for one in interviews.cast])
    sitting, atoms = _sitting(world, judge, seed), atoms_of(world, answer.who)
    prompt = case(sitting, sitting.view(State.of(world), answer.who), atoms, answer.question, answer.answer)
    found = await verdict_on(sitting, judge, prompt, atoms)
    return found if isinstance(found, Unmeasured) else found.violation


async def score_given(
    judge: Model, language: Language, story: Passages, scale: Scale, passage: str, seed: int
) -> float | Unmeasured:
    """Each passage is read alone, so its place in the known order cannot show."""
    cast = [Card(name=name, place=_HERE) for name in story.names]
    reader = Reader(_world(language, story.situation, cast, story.tension), judge, seed)
    await reader.read([passage])
    scores = (await rating(reader, 1.0)).scores
    return scores if isinstance(scores, Unmeasured) else scores[scale]


def _card(character: Character) -> Card:
    return Card(
        name=character.name,
        place=_HERE,
        persona=Persona(traits=tuple(Claim(text=text) for text in character.traits)),
        knowledge=Knowledge(
            memories=tuple(Claim(text=text) for text in character.memories),
            secrets=(Secret(text=character.secret),),
        ),
    )


def _world(language: Language, situation: str, cast: Sequence[Card], tension: str = "") -> World:
    return World(
        title="",
        language=language,
        description="",
        situation=situation,
        place=_HERE,
        places=(Place(name=_HERE),),
        cast=tuple(cast),
        ledger=Ledger(tension=tension),
    )


def _sitting(world: World, judge: Model, seed: int) -> Sitting:
    return Sitting(world, Parts(judge, judge, judge), ReplaySettings(), ProbeSettings(), seed, seed)
