"""Who is in the story: the played cast and the minor characters, each person once."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from animask.core.errors import StoryFailed
from animask.models.structured.choosing import Question
from animask.worlds.build.builders import WorldBuilder
from animask.worlds.build.listing import Listed, listed_in_full, named_briefly
from animask.worlds.build.story_context import StoryContext
from animask.worlds.names import (
    acts,
    descriptions,
    is_narrator,
    kept_apart,
    key,
    may_be_one,
    mentions,
    own_words,
    proper_names,
    shown_in,
    speaks,
    tidy,
    told_in_first_person,
)
from animask.worlds.passages import sentences

_OFTEN = 3
_LEAD_SPEAKS = 3
"""A speaker with a third as many lines as the busiest is a main character."""
_MOST_MINORS = 4
_MOST_PAIRS = 12
_MOST_TAGS = 4
_SURE, _SURELY_A_MASK = 0.8, 0.7
_PRONOUNS = {
    (word,) for word in ("i", "he", "she", "you", "him", "her", "they", "sir", "我", "你", "他", "她")
}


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


async def find_cast(context: StoryContext, size: int, speakers: Sequence[str], builder: WorldBuilder) -> Cast:
    text, names_only = "\n".join(context.passages), builder.lists_only_names
    # Of a script's speakers, only those who have spoken by the freeze.
    cues = Counter(
        name
        for name in sorted(speakers)
        for _ in re.finditer(rf"(?im)^{re.escape(name)}\s*(?:[.:：(（\[—]|$)", text)
    )
    likely = [tidy(name) for name, _ in cues.most_common(size + 2)] or proper_names(text)[: size + 1]
    narrated = not cues and told_in_first_person(text)  # In a script, everyone says "I".
    listed = await (
        named_briefly(context, size, narrated=narrated)
        if names_only
        else listed_in_full(context, size, likely, narrated=narrated)
    )
    people = [
        person for entry in listed if (person := _grounded(entry, listed, context, text, narrated=narrated))
    ]
    named = {word for person in people for name in person.names for word in own_words(name)}
    shown = "\n".join(shown_in(passage, script=bool(cues)) for passage in context.passages)
    # A small model can leave a lead off its list. Whoever the text keeps showing is asked about all the same.
    missed = [
        Person(name, (), _introduction(name, context), False)
        for name in likely
        if not own_words(name) <= named and (cues or acts([name], shown) > 1)
    ]
    people = [_with_short_names(person, text) for person in await _merged([*people, *missed], context)]
    if names_only:
        people = await _with_other_names(people, context, shown)
    people = _own_aliases(people)
    if names_only:
        people = [_by_usual_name(person, text, shown) for person in people]
    unlisted = {person.name for person in missed}
    living = await _living(people, context, shown, unlisted)
    if cues and names_only:
        living = [_by_cues(person, cues) for person in living]
    elif names_only:
        living = await _second_look(living, context, shown)
    if not living:
        raise StoryFailed("The world model found nobody to play before the freeze. Try a later --freeze-at.")

    # A model may overlook someone who is on every page. Frequent names are candidates, which it then confirms.
    enough = max(mentions(person.names, text) for person in living) / 8

    def listed_as_main(person: Person) -> bool:
        named = names_only and person.name not in unlisted
        return person.main or (person.appears and (named or is_narrator(person.name)))

    often = [one for one in living if one.appears and mentions(one.names, text) >= max(_OFTEN, enough)]
    promoted = await _leading([one for one in often if not listed_as_main(one)], context)

    def leads(person: Person) -> bool:
        return listed_as_main(person) or person in promoted

    ranked = sorted(living, key=lambda person: (not person.main, not leads(person)))
    played = ranked[: min(size, max(2, sum(map(leads, living))))]
    return Cast(tuple(played), tuple(ranked[len(played) :][:_MOST_MINORS]))


def _by_cues(person: Person, cues: Counter[str]) -> Person:
    """A small model lists a name that a speaker only claims, and leaves out the speaker."""
    own = sum(lines for cue, lines in cues.items() if key(cue) in map(key, person.names))
    return replace(person, main=own >= max(cues.values()) / _LEAD_SPEAKS, appears=own > 0)


async def _second_look(people: Sequence[Person], context: StoryContext, shown: str) -> list[Person]:
    """A small model says "only talked about" of someone whom the narration shows briefly, and of a false name."""
    doubted = [one for one in people[1:] if not one.appears and mentions(one.names, shown) > 1]
    if not doubted:
        return list(people)
    lead, words = people[0], context.words("cast")
    asked = {f"person{at}": person for at, person in enumerate(doubted)}
    questions = [
        Question(label, words("false_name", name=one.name, of=lead.name)) for label, one in asked.items()
    ]
    answers = await context.check("false_name", questions)
    masks = [asked[label] for label, answer in answers.items() if answer.odds("yes") >= _SURELY_A_MASK]
    leading = await _leading([one for one in doubted if one not in masks], context)
    lead = replace(lead, aliases=(*lead.aliases, *(name for one in masks for name in one.names)))
    return [
        lead,
        *(replace(one, appears=True) if one in leading else one for one in people[1:] if one not in masks),
    ]


async def _leading(people: Sequence[Person], context: StoryContext) -> list[Person]:
    words = context.words("cast")
    asked = {f"person{at}": person for at, person in enumerate(people)}
    questions = [Question(name, words("leads", name=person.name)) for name, person in asked.items()]
    answers = await context.check("leads", questions)
    return [asked[name] for name, answer in answers.items() if answer.option == "yes"]


async def _living(
    people: Sequence[Person], context: StoryContext, shown: str, unlisted: Collection[str]
) -> list[Person]:
    """Without the dead, and with who has appeared in person. Of the unlisted, only those who have."""
    words = context.words("cast")
    questions = [
        Question(f"person{at}", words("role", name=person.name), ("A", "B", "C"))
        for at, person in enumerate(people)
    ]
    answers = await context.check("roles", questions)
    if people and not answers:
        raise StoryFailed("The world model did not say who takes part in the story. Try another --seed.")
    living = []
    for person, answer in zip(people, answers.values(), strict=True):
        # In a story about a death, a small model half believes it of the living.
        dead = answer.option == "C" and (answer.odds("C") >= _SURE or not _is_shown(person.names, shown))
        if dead or (answer.option != "A" and person.name in unlisted):
            continue
        known = _not_unmasked(person, shown, sure=answer.odds("A") >= _SURE)
        living.append(replace(known, appears=answer.option == "A" or _is_shown(known.names, shown)))
        # Whoever "the stranger" may be, he is in the story, and is played under that description.
        described = [alias for alias in person.aliases if alias not in known.aliases]
        if described and _is_shown(described, shown):
            name, *aliases = described
            living.append(Person(tidy(name), tuple(aliases), _introduction(name, context), person.main))
    return living


def _is_shown(names: Sequence[str], shown: str) -> bool:
    """One verb may be a report of someone who is away."""
    return acts(names, shown) > 1 or speaks(names, shown)


def _not_unmasked(person: Person, shown: str, *, sure: bool) -> Person:
    """A model that knows the book may take "the stranger" for someone who is only talked about so far."""
    proper = tuple(alias for alias in person.aliases if not alias[0].islower())
    if sure or mentions((person.name, *proper), shown):
        return person
    return replace(person, aliases=proper)


def _grounded(
    entry: Listed, listed: Sequence[Listed], context: StoryContext, text: str, *, narrated: bool
) -> Person | None:
    """Only names that the opening uses. A model that knows the book may supply ones from after the freeze."""
    name = tidy(entry.name)
    earlier = [seen for seen in context.seen if key(name) in map(key, (seen.name, *seen.aliases))]
    offered = [*entry.aliases, *(alias for seen in earlier for alias in (seen.name, *seen.aliases))]
    spellings = {key(alias): alias for alias in offered if key(alias) not in _PRONOUNS}
    aliases = [
        alias for alias in spellings.values() if mentions([alias], text) and not kept_apart(name, alias)
    ]
    narrator = is_narrator(name) and narrated
    if not narrator and not mentions([name], text):
        # A model may lend one person another's surname.
        taken = {word for other in listed if other is not entry for word in own_words(other.name)}
        known = [word for word in name.split() if mentions([word], text) and not own_words(word) & taken]
        if own_words(" ".join(known)):
            name = " ".join(known)
        elif aliases:
            name = tidy(aliases[0])
        else:
            return None
    return Person(name, tuple(aliases), entry.description or _introduction(name, context), entry.main)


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


async def _with_other_names(people: Sequence[Person], context: StoryContext, shown: str) -> list[Person]:
    """The narration may call Mara "the niece" throughout, and it alone shows what she witnesses."""
    unseen = [one for one in people if mentions(one.names, shown) < _OFTEN and not is_narrator(one.name)]
    known = [key(name) for person in people for name in person.names]
    tags = [tag for tag in descriptions("\n".join(context.passages)) if key(tag) not in known][:_MOST_TAGS]
    if not (unseen and tags):
        return list(people)
    # "The man" needs no question where someone is listed as "Man in the doorway".
    meant = {tag: one.name for tag in tags for one in unseen if key(tag)[-1] == key(one.name)[0]}
    words, asked = context.words("cast"), [tag for tag in tags if tag not in meant]
    names = (*(person.name for person in people), words("somebody_else"))
    questions = [
        Question(f"tag{at}", words("tag", tag=tag), names, begun=True) for at, tag in enumerate(asked)
    ]
    answers = await context.check("tags", questions, words("tags", names=names))
    meant |= {tag: answer.option for tag, answer in zip(asked, answers.values(), strict=False)}
    return [
        replace(one, aliases=(*one.aliases, *(tag for tag in meant if meant[tag] == one.name)))
        if one in unseen
        else one
        for one in people
    ]


def _by_usual_name(person: Person, text: str, shown: str) -> Person:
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


def _introduction(name: str, context: StoryContext) -> str:
    """The sentence that first names someone."""
    passage = next((passage for passage in context.passages if mentions([name], passage)), "")
    return next((one.strip() for one in sentences(passage, context.language) if mentions([name], one)), "")


async def _merged(people: Sequence[Person], context: StoryContext) -> list[Person]:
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
