"""A world: all that a replay starts from. It holds nothing of the canon but disclosures that passed."""

from collections.abc import Iterable, Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from animask.core.records import Record
from animask.languages.words import Language

Wakefulness = Literal["awake", "asleep", "dead"]
Topic = Literal["relationships", "conflict", "values", "self-concept", "worldview"]
ProcessKind = Literal["periodic", "scheduled", "ongoing"]
MOST_HOURS = 24 * 365 * 50
"""The longest span of story time that a model may name."""


class Sourced(Record):
    source: int | None = None
    """The number of the passage that supports this, counted from 1 in `World.passages`."""
    disclosed: bool = False
    """It came from the archivist, not from the text before the freeze."""


class Claim(Sourced):
    text: str


class Rule(Sourced):
    """How a character tends to behave: when this happens, they do that."""

    topic: Topic
    when: str
    then: str


class Relation(Claim):
    """How the card's owner regards another character."""

    to: str


class Secret(Claim):
    shared_with: tuple[str, ...] = ()
    """Others in the cast who know it too."""


class Thought(Claim):
    """With a `source`, a sentence of that passage which no witness could hear. It is cut from what they read."""

    who: str | None = None
    """Whose it is. It is shown to them alone, and only with the persona."""


def without_thoughts(passages: Sequence[str], thoughts: Iterable[Thought]) -> list[str]:
    texts = list(passages)
    for thought in thoughts:
        if thought.source:
            before, _, after = texts[thought.source - 1].partition(thought.text)
            texts[thought.source - 1] = (before + after.lstrip(" ")).strip()
    return texts


class Dropped(Record):
    """A line that the world model wrote, and that a check took out of the world."""

    who: str | None = None
    """Whose card it was on."""
    field: str
    text: str
    reason: str
    instead: str = ""


class Persona(Record):
    """Who a character is and what they want. The default arm is the same prompt without all of this."""

    traits: tuple[Claim, ...] = ()
    values: tuple[Claim, ...] = ()
    self_view: tuple[Claim, ...] = ()
    speech: tuple[Claim, ...] = ()
    sore_points: tuple[Claim, ...] = ()
    rules: tuple[Rule, ...] = ()
    relations: tuple[Relation, ...] = ()
    motivation: Claim | None = None
    goal: Claim | None = None
    instructions: str = ""
    """A user's own system prompt or character description, given to the actor as it is."""


class UnknownName(Record):
    """Someone else's name that a character has never heard. They read `instead`, until its bearer says it."""

    name: str = Field(min_length=1)
    instead: str = Field(min_length=1)


class Knowledge(Record):
    """What a character knows at the freeze. It stays in every arm."""

    memories: tuple[Claim, ...] = ()
    turning_points: tuple[Claim, ...] = ()
    secrets: tuple[Secret, ...] = ()
    body: tuple[Claim, ...] = ()
    """Age, station, body and abilities."""
    state: Claim | None = None
    """What they are doing at the freeze."""
    witnessed: tuple[int, ...] = ()
    """The passages that they could know. No other is ever retrieved for them."""
    unknown_names: tuple[UnknownName, ...] = Field(default=(), exclude_if=lambda names: not names)


class Card(Record):
    name: str = Field(min_length=1)
    aliases: tuple[str, ...] = ()
    place: str
    condition: Wakefulness = "awake"
    persona: Persona = Persona()
    knowledge: Knowledge = Knowledge()


class Minor(Record):
    """A character whom the worldkeeper voices."""

    name: str = Field(min_length=1)
    description: str = ""
    place: str | None = None
    """None when they are offstage."""


class Place(Record):
    name: str = Field(min_length=1)
    description: str = ""
    state: tuple[str, ...] = ()
    """What anyone there can see at the freeze, and which may change: a locked door, a body."""


class Process(Record):
    """Something that advances without the cast. `text` is what people notice when it falls due."""

    text: str
    kind: ProcessKind = "scheduled"
    due_hours: float = Field(ge=0, allow_inf_nan=False)
    every_hours: float = Field(default=0, ge=0, allow_inf_nan=False)
    place: str | None = None
    """None when it is noticed everywhere."""
    fixture: bool = False
    """A later event of the canon that no cast member causes, released by the archivist."""


class Aim(Record):
    who: str
    text: str


class Ledger(Record):
    """What must be settled for the story to end. Actors never see it."""

    tension: str
    aims: tuple[Aim, ...] = ()


class World(Record):
    title: str
    language: Language
    description: str
    """The setting, free of plot. Every actor reads it."""
    situation: str
    """How things stand in `place` at the freeze. Only those who are there read it."""
    place: str
    """Where the first round is played."""
    places: tuple[Place, ...] = Field(min_length=1)
    cast: tuple[Card, ...] = Field(min_length=1)
    ledger: Ledger
    minors: tuple[Minor, ...] = ()
    processes: tuple[Process, ...] = ()
    facts: tuple[str, ...] = ()
    """Standing facts that everybody knows."""
    background: tuple[str, ...] = ()
    """Facts that only the worldkeeper knows."""
    anchor_hours: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    """Story time from the freeze to the author's ending."""
    passages: tuple[str, ...] = ()
    """The text before the freeze."""
    thoughts: tuple[Thought, ...] = ()
    word_for_word: int = Field(default=0, ge=0)
    """Tokens of the passages that a character witnessed which their actor always reads, beyond the last page."""
    kind: Literal["prose", "script"] = "prose"
    """Of the story that it was frozen from. Results are split by it, and no prompt reads it."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(card.name for card in self.cast)

    @property
    def people(self) -> tuple[tuple[str, ...], ...]:
        """Each one's name and aliases, minor characters too."""
        return (*((card.name, *card.aliases) for card in self.cast), *((one.name,) for one in self.minors))

    def card(self, name: str) -> Card:
        return self.cast[self.names.index(name)]

    def with_card(self, new: Card) -> "World":
        """Under another persona, the role's narrated thoughts would bring the old one back, so nobody reads them."""
        recast = new.persona != self.card(new.name).persona
        thoughts = (
            one.model_copy(update={"who": None}) if recast and one.who == new.name else one
            for one in self.thoughts
        )
        cast = (new if card.name == new.name else card for card in self.cast)
        return self.model_copy(update={"cast": tuple(cast), "thoughts": tuple(thoughts)})

    def within(self, context: int) -> "World":
        """For an actor with this context, which must also hold a card and a log."""
        room = context // 4
        return self if self.word_for_word <= room else self.model_copy(update={"word_for_word": room})

    def kept_from(self, name: str) -> list[tuple[Card, Secret]]:
        """Other characters' secrets that this one does not know, each with its owner."""
        return [
            (owner, secret)
            for owner in self.cast
            for secret in owner.knowledge.secrets
            if name not in (owner.name, *secret.shared_with)
        ]

    @model_validator(mode="after")
    def _refers_to_what_exists(self) -> Self:
        people = [*self.names, *(minor.name for minor in self.minors)]
        places = [place.name for place in self.places]
        for names in (people, places):
            if twice := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"the name {twice[0]!r} is used twice")
        placed: list[World | Card | Minor | Process] = [self, *self.cast, *self.minors, *self.processes]
        for thing in placed:
            if thing.place is not None and thing.place not in places:
                raise ValueError(f"{thing.place!r} is not among the places")
        for aim in self.ledger.aims:
            if aim.who not in self.names:
                raise ValueError(f"an aim belongs to {aim.who!r}, who is not in the cast")
        for thought in self.thoughts:
            if thought.who not in (None, *self.names):
                raise ValueError(f"a thought belongs to {thought.who!r}, who is not in the cast")
            if thought.source is not None and not 1 <= thought.source <= len(self.passages):
                raise ValueError("a thought is from a passage that does not exist")
        for card in self.cast:
            if not all(1 <= number <= len(self.passages) for number in card.knowledge.witnessed):
                raise ValueError(f"{card.name} witnessed a passage that does not exist")
        return self
