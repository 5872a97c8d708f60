"""Who is in the story: the played cast and the minor characters, each person once."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from animask.errors import StoryFailed
from animask.models.asking import Task
from animask.models.choosing import Question
from animask.models.shapes import Shape, count
from animask.worlds.digest import Digest
from animask.worlds.names import (
    is_narrator,
    kept_apart,
    key,
    may_be_one,
    mentions,
    narration,
    own_words,
    proper_names,
    tidy,
)
from animask.worlds.passages import sentences

_MOST_MINORS = 4
_MOST_PAIRS = 12
_FIRST_PERSON = re.compile(r"\bI\b|[我余吾]")
_PRONOUNS = {
    (word,) for word in ("i", "he", "she", "you", "him", "her", "they", "sir", "我", "你", "他", "她")
}


class _Listed(Shape):
    name: str
    aliases: tuple[str, ...]
    description: str = ""
    main: bool = False


class _Cast(Shape):
    people: tuple[_Listed, ...]


_CAST = Task("cast", _Cast, room=700, urgent=True)


@dataclass(frozen=True)
class Person:
    name: str
    aliases: tuple[str, ...]
    description: str
    main: bool
    appears: bool = True
    """In person, before the freeze."""

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)


@dataclass(frozen=True)
class Cast:
    played: tuple[Person, ...]
    minors: tuple[Person, ...]

    @property
    def names(self) -> list[str]:
        return [person.name for person in self.played]


async def find_cast(digest: Digest, size: int, speakers: Sequence[str], *, brief: bool) -> Cast:
    """A brief list holds names alone, since writing is what a small model is slowest at."""
    text = "\n".join(digest.passages)
    often = [name for name, _ in Counter(person.name for person in digest.seen).most_common(20)]
    # Of a script's speakers, only those who have spoken by the freeze.
    cues = Counter(
        name
        for name in sorted(speakers)
        for _ in re.finditer(rf"(?im)^{re.escape(name)}\s*(?:[.:：(（\[—]|$)", text)
    )
    likely = [tidy(name) for name, _ in cues.most_common(size + 2)] or proper_names(text)[: size + 1]
    limits = {
        "people": count(size + 2, least=1),
        "aliases": count(2 if brief else 4),
        **dict.fromkeys(("description", "main") if brief else ()),
    }
    question = digest.words("cast")(
        "cast", size=size, seen=often or likely, narrator=_told_in_first_person(text), brief=brief
    )
    listed = await digest.ask(_CAST, question, limits)
    people = [person for entry in listed.people if (person := _grounded(entry, digest, text))]
    named = {word for person in people for name in person.names for word in own_words(name)}
    # A small model can leave a lead off its list. Whoever the text keeps naming is asked about all the same.
    missed = [
        Person(name, (), _introduction(name, digest), False)
        for name in likely
        if not own_words(name) <= named
    ]
    people = _own_aliases(
        [_with_short_names(person, text) for person in await _merged([*people, *missed], digest)]
    )
    unlisted = {person.name for person in missed}
    living = [
        person for person in await _living(people, digest) if person.appears or person.name not in unlisted
    ]
    if not living:
        raise StoryFailed("The world model found nobody to play before the freeze. Try a later --freeze-at.")

    # A model may call a servant minor who is on every page. One who is only much talked of stays minor.
    enough = max(mentions(person.names, text) for person in living) / 8

    def leads(person: Person) -> bool:
        seen_often = mentions(person.names, text) >= max(1 if brief else 3, enough)
        return person.main or (person.appears and (seen_often or is_narrator(person.name)))

    ranked = sorted(living, key=lambda person: (not person.main, not leads(person)))
    played = ranked[: min(size, max(2, sum(map(leads, living))))]
    return Cast(tuple(played), tuple(ranked[len(played) :][:_MOST_MINORS]))


async def _living(people: Sequence[Person], digest: Digest) -> list[Person]:
    """Without the dead, and with who has appeared in person."""
    words = digest.words("cast")
    questions = [
        Question(f"person{at}", words("role", name=person.name), ("A", "B", "C"))
        for at, person in enumerate(people)
    ]
    answers = await digest.check("roles", questions)
    if people and not answers:
        raise StoryFailed("The world model did not say who takes part in the story. Try another --seed.")
    return [
        replace(person, appears=answer.option == "A")
        for person, answer in zip(people, answers.values(), strict=True)
        if answer.option != "C"
    ]


def _told_in_first_person(text: str) -> bool:
    return bool(_FIRST_PERSON.search(narration(text)))


def _grounded(entry: _Listed, digest: Digest, text: str) -> Person | None:
    """Only names that the opening uses. A model that knows the book may supply ones from after the freeze."""
    name = tidy(entry.name)
    earlier = [seen for seen in digest.seen if key(name) in map(key, (seen.name, *seen.aliases))]
    offered = [*entry.aliases, *(alias for seen in earlier for alias in (seen.name, *seen.aliases))]
    spellings = {key(alias): alias for alias in offered if key(alias) not in _PRONOUNS}
    aliases = [
        alias for alias in spellings.values() if mentions([alias], text) and not kept_apart(name, alias)
    ]
    narrator = is_narrator(name) and _told_in_first_person(text)
    if not narrator and not mentions([name], text):
        known = [word for word in name.split() if mentions([word], text)]
        if own_words(" ".join(known)):
            name = " ".join(known)
        elif aliases:
            name = tidy(aliases[0])
        else:
            return None
    return Person(name, tuple(aliases), entry.description or _introduction(name, digest), entry.main)


def _with_short_names(person: Person, text: str) -> Person:
    """The text may call Mara Venn just Mara. A word that two people share is taken away again later."""
    words = [
        word
        for word in person.name.split()
        if word.casefold() in own_words(person.name) and word[0].isupper()
    ]
    alone = [word for word in words if re.search(rf"\b{re.escape(word)}\b", text.replace(person.name, ""))]
    short = [word for word in alone if not re.search(rf"\b{re.escape(word.lower())}\b", text)]
    return replace(person, aliases=(*person.aliases, *short))


def _introduction(name: str, digest: Digest) -> str:
    """The sentence that first names someone."""
    passage = next((passage for passage in digest.passages if mentions([name], passage)), "")
    return next((one.strip() for one in sentences(passage, digest.language) if mentions([name], one)), "")


async def _merged(people: Sequence[Person], digest: Digest) -> list[Person]:
    """Names that look alike only raise the question. The model answers it, one pair at a time."""
    pairs = [(a, b) for a, b in combinations(range(len(people)), 2) if _alike(people[a], people[b])]
    equal = [(a, b) for a, b in pairs if key(people[a].name) == key(people[b].name)]
    doubtful = {f"pair{a}_{b}": (a, b) for a, b in pairs if (a, b) not in equal}
    words = digest.words("cast")
    questions = [
        Question(name, words("same", first=people[a].name, second=people[b].name))
        for name, (a, b) in list(doubtful.items())[:_MOST_PAIRS]
    ]
    answers = await digest.check("same_person", questions)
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


def _own_aliases(people: Sequence[Person]) -> list[Person]:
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
