"""The names that one person of a story goes by: short ones, nicknames and descriptions."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations

from animask.models.structured.choosing import Choice, Question
from animask.worlds.build.person import Person
from animask.worlds.build.story_context import StoryContext
from animask.worlds.names import (
    descriptions,
    is_narrator,
    kept_apart,
    key,
    may_be_one,
    mentions,
    own_words,
    tidy,
)

OFTEN = 3
"""Mentions."""
_MOST_PAIRS = 12
_MOST_TAGS = 4
_SURE = 0.8


async def merged(people: Sequence[Person], context: StoryContext) -> list[Person]:
    """Similar names are only candidates for one person. The model decides, one pair at a time."""
    pairs = [(a, b) for a, b in combinations(range(len(people)), 2) if _alike(people[a], people[b])]
    equal = [(a, b) for a, b in pairs if key(people[a].name) == key(people[b].name)]
    doubtful = {f"pair{a}_{b}": (a, b) for a, b in pairs if (a, b) not in equal}
    words = context.words("cast")
    questions = [
        Question(name, words("same", first=people[a].name, second=people[b].name))
        for name, (a, b) in list(doubtful.items())[:_MOST_PAIRS]
    ]
    answers = await context.check("same_person", questions)
    kept = dict(enumerate(people))
    for a, b in [*equal, *(doubtful[name] for name, answer in answers.items() if answer.option == "yes")]:
        if a in kept and b in kept:
            twin = kept.pop(b)
            kept[a] = replace(
                kept[a], aliases=(*kept[a].aliases, *twin.names), main=kept[a].main or twin.main
            )
    return list(kept.values())


def _alike(one: Person, other: Person) -> bool:
    if kept_apart(one.name, other.name):
        return False
    named = key(one.name) in map(key, other.names) or key(other.name) in map(key, one.names)
    return named or may_be_one(one.name, other.name)


def with_short_names(person: Person, text: str) -> Person:
    """The text may call Mara Venn just Mara. A word that two people share is taken away again later."""
    words = [
        word
        for word in person.name.split()
        if word.casefold() in own_words(person.name) and word[0].isupper()
    ]
    alone = [word for word in words if re.search(rf"\b{re.escape(word)}\b", text.replace(person.name, ""))]
    short = [word for word in alone if not re.search(rf"\b{re.escape(word.lower())}\b", text)]
    return replace(person, aliases=(*person.aliases, *short))


async def with_other_names(people: Sequence[Person], context: StoryContext, shown: str) -> list[Person]:
    """The narration may call Mara "the niece" throughout, and it alone shows what she witnesses."""
    unseen = [one for one in people if mentions(one.names, shown) < OFTEN and not is_narrator(one.name)]
    known = [key(name) for person in people for name in person.names]
    tags = [tag for tag in descriptions("\n".join(context.passages)) if key(tag) not in known][:_MOST_TAGS]
    if not (unseen and tags):
        return list(people)
    # "The man" needs no question where someone is listed as "Man in the doorway".
    meant = {tag: one.name for tag in tags for one in unseen if key(tag)[-1] == key(one.name)[0]}
    answers = await _who_is_meant([tag for tag in tags if tag not in meant], people, context)
    meant |= {tag: answer.option for tag, answer in answers.items()}
    return [
        replace(one, aliases=(*one.aliases, *(tag for tag in meant if meant[tag] == one.name)))
        if one in unseen
        else one
        for one in people
    ]


async def with_nicknames(
    people: Sequence[Person], unlisted: Collection[str], context: StoryContext, shown: str
) -> list[Person]:
    """A name that the model left off its list may be a nickname of someone on it.

    Not of someone who is only talked about: a model that knows the book would unmask them.
    """
    listed = [
        one for one in people if one.name not in unlisted and one.appears and mentions(one.names, shown)
    ]
    others = [one.name for one in people if listed and one.name in unlisted]
    answers = await _who_is_meant(others, listed, context)
    meant = {name: one.name for name in answers for one in listed if answers[name].odds(one.name) >= _SURE}
    return [
        replace(one, aliases=(*one.aliases, *nicknames))
        if (nicknames := [name for name in meant if meant[name] == one.name])
        else one
        for one in people
        if one.name not in meant
    ]


async def _who_is_meant(
    tags: Sequence[str], people: Sequence[Person], context: StoryContext
) -> dict[str, Choice]:
    words = context.words("cast")
    names = (*(person.name for person in people), words("somebody_else"))
    questions = [
        Question(f"tag{at}", words("tag", tag=tag), names, begun=True) for at, tag in enumerate(tags)
    ]
    answers = await context.check("tags", questions, words("tags", names=names))
    return dict(zip(tags, answers.values(), strict=False))


def own_aliases(people: Sequence[Person]) -> list[Person]:
    """An alias that is in another's name, or that two people claim, points to nobody."""
    claims = Counter(
        name
        for person in people
        for name in {*map(key, person.names), *((word,) for word in key(person.name))}
    )
    return [
        replace(
            person,
            aliases=tuple(
                alias
                for name, alias in {key(alias): alias for alias in person.aliases}.items()
                if claims[name] == 1 and name != key(person.name)
            ),
        )
        for person in people
    ]


def by_usual_name(person: Person, text: str, shown: str) -> Person:
    """Not by a name that the text never uses, nor by a formal one that it hardly uses."""
    if is_narrator(person.name):
        return person
    # "The stranger" stays one until the narration names him.
    if re.search(rf"\bthe {' '.join(key(person.name))}\b", shown):
        person = replace(person, aliases=tuple(one for one in person.aliases if mentions([one], shown)))
    uses = {name: mentions([name], text) for name in person.names}
    name = person.name
    if not uses[name]:
        name = next((alias for alias in person.aliases if uses[alias]), name)
    elif len(key(name)) > 3:
        name = max(uses, key=uses.__getitem__)
    return replace(person, name=tidy(name), aliases=tuple(one for one in uses if one != name and uses[one]))
