"""A card never spells out what its owner does not know.

The world model wrote every card with the whole opening before it, so one character's secret can slip into
another's card, or into text that everybody reads. Shared wording raises the suspicion, and the model is asked
whether the reader knows. Without a clear yes, the line goes.
"""

from collections.abc import Callable, Iterator
from typing import TypeVar

from animask.models.choosing import Question
from animask.records import Record
from animask.worlds.digest import Digest
from animask.worlds.passages import sentences
from animask.worlds.support import Support
from animask.worlds.world import Card, Claim, Persona, Rule, Secret, World

R = TypeVar("R", bound=Record)


async def keep_secrets(world: World, digest: Digest, support: Support) -> World:
    public = [
        sentence
        for text in (
            world.description,
            world.situation,
            *world.facts,
            *(process.text for process in world.processes),
            *(place.description for place in world.places),
        )
        for sentence in sentences(text, world.language)
    ]
    suspects = [
        (card.name, owner.name, secret)
        for card in world.cast
        for owner, secret in world.kept_from(card.name)
        if any(support.repeats(text, secret.text) for text in (*public, *_texts(card)))
    ]
    words = digest.words("knowledge")
    questions = [
        Question(f"knows{index}", words("knows", name=name, owner=owner, secret=secret.text))
        for index, (name, owner, secret) in enumerate(suspects)
    ]
    answers = await digest.check("who_knows", questions)
    known = [
        suspect for suspect, answer in zip(suspects, answers.values(), strict=False) if answer.option == "yes"
    ]
    world = world.model_copy(update={"cast": tuple(_shared(card, known) for card in world.cast)})
    return _screened(world, support)


def _texts(card: Card) -> Iterator[str]:
    for _, value in (*card.persona, *card.knowledge):
        yield from filter(None, map(_text, value if isinstance(value, tuple) else (value,)))


def _text(value: object) -> str:
    if isinstance(value, Rule):
        return f"{value.when} {value.then}"
    return value.text if isinstance(value, Claim) else ""


def _shared(card: Card, known: list[tuple[str, str, Secret]]) -> Card:
    def widened(secret: Secret) -> Secret:
        more = (name for name, owner, held in known if (owner, held) == (card.name, secret))
        return secret.model_copy(update={"shared_with": (*secret.shared_with, *more)})

    knowledge = card.knowledge.model_copy(update={"secrets": tuple(map(widened, card.knowledge.secrets))})
    return card.model_copy(update={"knowledge": knowledge})


def _screened(world: World, support: Support) -> World:
    def safe_for(*names: str) -> Callable[[str], bool]:
        hidden = [secret.text for name in names for _, secret in world.kept_from(name)]
        return lambda text: not any(support.repeats(text, secret) for secret in hidden)

    def public(text: str) -> str:
        return "".join(filter(safe_for(*world.names), sentences(text, world.language))).strip()

    def screened(card: Card) -> Card:
        safe = safe_for(card.name)
        knowledge = _without(card.knowledge, safe)
        told_there = {secret.source for _, secret in world.kept_from(card.name)}
        witnessed = tuple(
            number
            for number in knowledge.witnessed
            if number not in told_there and safe(world.passages[number - 1])
        )
        knowledge = knowledge.model_copy(update={"witnessed": witnessed, "secrets": card.knowledge.secrets})
        return card.model_copy(update={"persona": _without(card.persona, safe), "knowledge": knowledge})

    places = (place.model_copy(update={"description": public(place.description)}) for place in world.places)
    return world.model_copy(
        update={
            "description": public(world.description),
            "situation": public(world.situation),
            "facts": tuple(filter(safe_for(*world.names), world.facts)),
            "places": tuple(places),
            "processes": tuple(one for one in world.processes if safe_for(*world.names)(one.text)),
            "minors": tuple(
                one.model_copy(update={"description": public(one.description)}) for one in world.minors
            ),
            "cast": tuple(map(screened, world.cast)),
        }
    )


def without_secrets(persona: Persona, world: World, reader: str) -> Persona:
    """Another character's persona, fit to be shown to `reader`."""
    support = Support((), (name for card in world.cast for name in (card.name, *card.aliases)))
    hidden = [secret.text for _, secret in world.kept_from(reader)]
    return _without(persona, lambda text: not any(support.repeats(text, secret) for secret in hidden))


def _without(record: R, safe: Callable[[str], bool]) -> R:
    """The record without its unsafe claims."""
    kept: dict[str, object] = {}
    for name, value in record:
        if isinstance(value, tuple):
            kept[name] = tuple(item for item in value if safe(_text(item)))
        elif not safe(_text(value)):
            kept[name] = None
    return record.model_copy(update=kept)
