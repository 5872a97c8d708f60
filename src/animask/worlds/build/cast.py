"""Who is in the story: the played cast and the minor characters, each person once."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from animask.core.errors import StoryFailed
from animask.models.structured.choosing import Question
from animask.worlds.build.aliases import (
    OFTEN,
    by_usual_name,
    merged,
    own_aliases,
    with_nicknames,
    with_other_names,
    with_short_names,
)
from animask.worlds.build.builders import WorldBuilder
from animask.worlds.build.listing import Listed, listed_in_full, named_briefly
from animask.worlds.build.person import Person
from animask.worlds.build.story_context import StoryContext
from animask.worlds.names import (
    acts,
    is_narrator,
    kept_apart,
    key,
    mentions,
    own_words,
    proper_names,
    shown_in,
    speaks,
    tidy,
    told_in_first_person,
)
from animask.worlds.passages import sentences

_LEAD_SPEAKS = 3
"""A speaker with a third as many lines as the busiest is a main character."""
_MOST_MINORS = 4
_SURE, _SURELY_A_MASK = 0.8, 0.7
_PRONOUNS = {
    (word,) for word in ("i", "he", "she", "you", "him", "her", "they", "sir", "我", "你", "他", "她")
}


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
    people = [with_short_names(person, text) for person in await merged([*people, *missed], context)]
    if names_only:
        people = await with_other_names(people, context, shown)
    people = own_aliases(people)
    if names_only:
        people = [by_usual_name(person, text, shown) for person in people]
    unlisted = {person.name for person in missed}
    living = await _living(people, context, shown, unlisted)
    if cues and names_only:
        living = [_by_cues(person, cues) for person in living]
    elif names_only:
        living = await _second_look(await with_nicknames(living, unlisted, context, shown), context, shown)
    if not living:
        raise StoryFailed("The world model found nobody to play before the freeze. Try a later --freeze-at.")

    # A model may overlook someone who is on every page. Frequent names are candidates, which it then confirms.
    enough = max(mentions(person.names, text) for person in living) / 8

    def listed_as_main(person: Person) -> bool:
        named = names_only and person.name not in unlisted
        return person.main or (person.appears and (named or is_narrator(person.name)))

    often = [one for one in living if one.appears and mentions(one.names, text) >= max(OFTEN, enough)]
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
        speaks_lately = speaks(person.names, shown[len(shown) // 2 :])
        dead = answer.option == "C" and (answer.odds("C") >= _SURE or not speaks_lately)
        if dead or (answer.option != "A" and person.name in unlisted):
            continue
        known = _not_unmasked(person, shown, sure=answer.odds("A") >= _SURE)
        described = [alias for alias in person.aliases if alias not in known.aliases]
        if described and _is_shown(described, shown):
            # Whoever "the stranger" may be, he is played under that description, and under no name besides.
            name, *aliases = described
            living.append(Person(tidy(name), tuple(aliases), _introduction(name, context), person.main))
            living.append(replace(known, main=False, appears=False))
        else:
            living.append(replace(known, appears=answer.option == "A" or _is_shown(known.names, shown)))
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
        words = name.split()
        if (
            len(words) > 2
            and not own_words(words[0])
            and mentions([titled := f"{words[0]} {words[-1]}"], text)
        ):
            name = titled  # The narration has Mrs. Venn, and her husband says Lene.
            aliases += (word for word in words[1:-1] if word in known)
        elif own_words(" ".join(known)):
            name = " ".join(known)
        elif aliases:
            name = tidy(aliases[0])
        else:
            return None
    return Person(name, tuple(aliases), entry.description or _introduction(name, context), entry.main)


def _introduction(name: str, context: StoryContext) -> str:
    """The sentence that first names someone."""
    passage = next((passage for passage in context.passages if mentions([name], passage)), "")
    return next((one.strip() for one in sentences(passage, context.language) if mentions([name], one)), "")
