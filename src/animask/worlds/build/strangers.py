"""The names that each character has never heard: a stranger's, or the true name of someone in disguise.

The narration and the log name everyone. A name that was spoken in someone's hearing is known to them. Of any
other the world model is asked, since people who have long known each other need not say their names.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from animask.models.structured.choosing import Question
from animask.worlds.build.story_context import StoryContext
from animask.worlds.names import is_narrator, may_be_one, mentions, own_words, speech_in
from animask.worlds.schema import Card, UnknownName, World

_SURELY_NOT = 0.7
"""A friend who is shown as a stranger does more harm than a stranger who is shown by name."""
_MOST_ASKED = 30


@dataclass(frozen=True)
class _Doubt:
    listener: str
    person: tuple[str, ...]
    """All their names, the usual one first."""
    forms: tuple[str, ...]
    """Of one name, the fullest first."""


async def with_unknown_names(world: World, context: StoryContext) -> World:
    words = context.words("cast")
    doubts = [doubt for card in world.cast for doubt in _doubts(world, card)][:_MOST_ASKED]
    asked = {f"name{at}": doubt for at, doubt in enumerate(doubts)}
    questions = [
        Question(label, words("knows_name", listener=doubt.listener, name=doubt.forms[0]))
        for label, doubt in asked.items()
    ]
    answers = await context.check("names", questions)
    unknown = [asked[label] for label, answer in answers.items() if answer.odds("no") >= _SURELY_NOT]
    for card in world.cast:
        strangers = (words("stranger", number=number) for number in count(1))
        names = tuple(_replaced([one for one in unknown if one.listener == card.name], strangers))
        knowledge = card.knowledge.model_copy(update={"unknown_names": names})
        world = world.with_card(card.model_copy(update={"knowledge": knowledge}))
    return world


def _doubts(world: World, card: Card) -> Iterator[_Doubt]:
    if is_narrator(card.name):  # It is they who name everyone.
        return
    opening = "\n".join(world.passages)
    pages = "\n".join(world.passages[number - 1] for number in card.knowledge.witnessed)
    heard = "\n".join((speech_in(pages, script=world.kind == "script"), card.name, *card.aliases))
    people = [(one.name, *one.aliases) for one in world.cast if one is not card]
    people += [(one.name,) for one in world.minors if one.place or mentions([one.name], pages)]
    for person in people:
        left = [name for name in person if _is_proper(name, opening) and not mentions(own_words(name), heard)]
        left.sort(key=len, reverse=True)
        while left:
            forms = tuple(name for name in left if name == left[0] or may_be_one(name, left[0]))
            left = [name for name in left if name not in forms]
            if person[0] in forms or mentions(forms, pages):
                yield _Doubt(card.name, person, forms)


def _is_proper(name: str, opening: str) -> bool:
    """Anyone can see that someone is "the policeman". Chinese has no case, so there the model decides."""
    return not is_narrator(name) and any(
        not (word.islower() and re.search(rf"\b{re.escape(word)}\b", opening)) for word in own_words(name)
    )


def _replaced(unknown: Sequence[_Doubt], strangers: Iterator[str]) -> Iterator[UnknownName]:
    """By another name of theirs, or else as a stranger."""
    for person in dict.fromkeys(doubt.person for doubt in unknown):
        hidden = [name for doubt in unknown if doubt.person == person for name in doubt.forms]
        others = [name for name in person if name not in hidden]
        instead = min(others, key=str.islower) if others else next(strangers)
        yield from (UnknownName(name=name, instead=instead) for name in hidden)
