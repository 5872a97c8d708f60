"""Who is in the story: the played cast and the minor characters, each person once."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from animask.errors import StoryFailed
from animask.models.asking import Task
from animask.models.choosing import Question
from animask.models.shapes import Shape, count
from animask.worlds.digest import Digest
from animask.worlds.names import kept_apart, key, may_be_one, mentions, own_words, tidy

_MOST_MINORS = 4
_MOST_PAIRS = 12
_NARRATORS = {("narrator",), key("叙述者")}
_FIRST_PERSON = re.compile(r"\bI\b|[我余吾]")
_QUOTED = re.compile(r'"[^"\n]*"|“[^”]*”|「[^」]*」')
_PRONOUNS = {
    (word,) for word in ("i", "he", "she", "you", "him", "her", "they", "sir", "我", "你", "他", "她")
}


class _Listed(Shape):
    name: str
    aliases: tuple[str, ...]
    description: str
    part: Literal["main", "minor", "dead"]


class _Cast(Shape):
    people: tuple[_Listed, ...]


_CAST = Task("cast", _Cast, room=700, urgent=True)


@dataclass(frozen=True)
class Person:
    name: str
    aliases: tuple[str, ...]
    description: str
    part: str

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


async def find_cast(digest: Digest, size: int) -> Cast:
    text = "\n".join(digest.passages)
    often = [name for name, _ in Counter(person.name for person in digest.seen).most_common(20)]
    limits = {"people": count(size + 2, least=1), "aliases": count(2 if size <= 4 else 4)}
    listed = await digest.ask(_CAST, digest.words("cast")("cast", size=size, seen=often), limits)
    people = [person for entry in listed.people if (person := _grounded(entry, digest, text))]
    people = _own_aliases(await _merged(people, digest))
    living = sorted(
        (person for person in people if person.part != "dead"), key=lambda one: one.part != "main"
    )
    if not living:
        raise StoryFailed("The world model found nobody to play before the freeze. Try a later --freeze-at.")
    leads = max(2, sum(person.part == "main" for person in living))
    # A model may call a servant minor who is on every page.
    often_enough = max(mentions(person.names, text) for person in living) / 4
    played = [
        person
        for rank, person in enumerate(living)
        if rank < leads or mentions(person.names, text) >= max(3, often_enough)
    ][:size]
    return Cast(tuple(played), tuple(person for person in living if person not in played)[:_MOST_MINORS])


def _grounded(entry: _Listed, digest: Digest, text: str) -> Person | None:
    """Only names that the opening uses. A model that knows the book may supply ones from after the freeze."""
    name = tidy(entry.name)
    earlier = [seen for seen in digest.seen if key(name) in map(key, (seen.name, *seen.aliases))]
    offered = [*entry.aliases, *(alias for seen in earlier for alias in (seen.name, *seen.aliases))]
    spellings = {key(alias): alias for alias in offered if key(alias) not in _PRONOUNS}
    aliases = [
        alias for alias in spellings.values() if mentions([alias], text) and not kept_apart(name, alias)
    ]
    narrator = key(name) in _NARRATORS and _FIRST_PERSON.search(_QUOTED.sub("", text))
    if not narrator and not mentions([name], text):
        known = [word for word in name.split() if mentions([word], text)]
        if own_words(" ".join(known)):
            name = " ".join(known)
        elif aliases:
            name = tidy(aliases[0])
        else:
            return None
    return Person(name, tuple(aliases), entry.description, entry.part)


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
            part = "main" if twin.part == "main" else kept[a].part
            kept[a] = replace(kept[a], aliases=(*kept[a].aliases, *twin.names), part=part)
    return list(kept.values())


def _alike(one: Person, other: Person) -> bool:
    if kept_apart(one.name, other.name):
        return False
    named = key(one.name) in map(key, other.names) or key(other.name) in map(key, one.names)
    return named or may_be_one(one.name, other.name)


def _own_aliases(people: Sequence[Person]) -> list[Person]:
    """An alias that is somebody's name, or that two people claim, points to nobody."""
    claims = Counter(name for person in people for name in set(map(key, person.names)))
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
