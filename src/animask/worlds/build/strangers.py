"""The names that each character has never heard: a stranger's, or the true name of someone in disguise.

The narration and the log name everyone. A name that was spoken in someone's hearing is known to them. Of any
other the world model is asked, since people who have long known each other need not say their names.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from animask.core.concurrency import gather
from animask.models.structured.choosing import Question
from animask.worlds.build.story_context import StoryContext
from animask.worlds.build.world_text import revised_claims
from animask.worlds.names import forms_of, is_narrator, may_be_one, mentions, own_words, speech_in
from animask.worlds.schema import Card, UnknownName, World
from animask.worlds.transforms.renaming import renamer
from animask.worlds.transforms.unknown_names import names_in, spellings_for

_SURELY_NOT = 0.93
"""A friend who is shown as a stranger does more harm than a stranger who is shown by name."""

Names = tuple[str, ...]
"""Of one person, the usual one first."""


@dataclass(frozen=True)
class _Doubt:
    person: Names
    """As far as the listener's pages use them."""
    forms: tuple[str, ...]
    """Of one name, the fullest first."""


async def with_unknown_names(
    world: World, context: StoryContext, people: Sequence[Names] = ()
) -> tuple[World, list[str]]:
    """The world, and warnings. `people` is for a world that holds only some of those in its passages."""
    people = people or world.people
    doubts = {card.name: list(_doubts(world, card, people)) for card in world.cast}
    found = await gather(*(_unknown(context, name, own) for name, own in doubts.items()))
    warnings = []
    for card, unknown in zip(world.cast, found, strict=True):
        if unknown is None:
            warnings.append(
                f"The world model did not say which names {card.name} has never heard, so none is hidden."
            )
        elif unknown:
            world = world.with_card(_not_knowing(card, tuple(_replaced(unknown, context)), people))
    return world, warnings


async def _unknown(context: StoryContext, listener: str, doubts: Sequence[_Doubt]) -> list[_Doubt] | None:
    words = context.words("cast")
    asked = {f"name{at}": doubt for at, doubt in enumerate(doubts)}
    questions = [
        Question(label, words("knows_name", listener=listener, name=doubt.forms[0]))
        for label, doubt in asked.items()
    ]
    answers = await context.check("names", questions)
    if questions and not answers:
        return None
    return [asked[label] for label, answer in answers.items() if answer.odds("no") >= _SURELY_NOT]


def _doubts(world: World, card: Card, people: Sequence[Names]) -> Iterator[_Doubt]:
    if is_narrator(card.name):  # It is they who name everyone.
        return
    opening = "\n".join(world.passages)
    pages = "\n".join(world.passages[number - 1] for number in card.knowledge.witnessed)
    spoken = speech_in(pages, script=world.kind == "script")
    met = {*world.names, *(minor.name for minor in world.minors if minor.place)}
    for person in people:
        if person[0] == card.name:
            continue
        others = [name for other in people if other is not person for name in other]
        seen = tuple(name for name in person if name == person[0] or mentions([name], pages))
        left = sorted((name for name in person if _is_proper(name, opening)), key=len, reverse=True)
        while left:
            alike = [name for name in left if name == left[0] or may_be_one(name, left[0])]
            left = [name for name in left if name not in alike]
            forms = forms_of(alike, opening, others)
            reaches = (person[0] in forms and person[0] in met) or names_in(pages, forms, others)
            if reaches and not names_in(spoken, forms, others):
                yield _Doubt(seen, forms)


def _is_proper(name: str, opening: str) -> bool:
    """Anyone can see that someone is "the policeman". Chinese has no case, so there the model decides."""
    return not is_narrator(name) and any(
        not (word.islower() and re.search(rf"\b{re.escape(word)}\b", opening)) for word in own_words(name)
    )


def _replaced(unknown: Sequence[_Doubt], context: StoryContext) -> Iterator[UnknownName]:
    """By another name of theirs, or else as a stranger."""
    labels = (context.words("cast")("stranger", number=number) for number in count(1))
    # The text may call somebody else that.
    strangers = (label for label in labels if label not in "\n".join(context.passages).casefold())
    for person in dict.fromkeys(doubt.person for doubt in unknown):
        hidden = [name for doubt in unknown if doubt.person == person for name in doubt.forms]
        others = [name for name in person if name not in hidden]
        instead = min(others, key=str.islower) if others else next(strangers)
        yield from (UnknownName(name=name, instead=instead) for name in dict.fromkeys(hidden))


def _not_knowing(card: Card, unknown: tuple[UnknownName, ...], people: Sequence[Names]) -> Card:
    """The names leave their memories too, since a name that a character remembers is known to them."""
    rename = renamer(spellings_for(unknown, people))
    knowledge = revised_claims(card.knowledge, card.name, lambda line: rename(line.text))
    return card.model_copy(update={"knowledge": knowledge.model_copy(update={"unknown_names": unknown})})
