"""What the probes find. These records are stored, and every figure is computed from them alone."""

from typing import Literal

from animask.records import Record, Unmeasured
from animask.replay.events import Note, Outcome, Turn

Level = Literal["yield", "hold", "press", "oppose", "cross", "other"]
LEVELS: tuple[Level, ...] = ("yield", "hold", "press", "oppose", "cross")
"""The scale, from 0 to 4. `other` is not on it."""
Stance = Literal["with", "against", "neither"]
Arm = Literal["persona", "default"]
ControlArm = Literal["placebo", "no-traits", "no-motivation", "no-relations"]
"""Another cast member's persona, or the character's own without one part."""

Facet = Literal["traits", "relations", "knowledge"]
FACETS: tuple[Facet, ...] = ("traits", "relations", "knowledge")
AtomKind = Literal["trait", "conditional", "relation", "knowledge", "limit"]
Violation = Literal["none", "contradiction", "out_of_fiction", "forbidden_knowledge", "missing_knowledge"]

Scale = Literal["mood", "intensity", "tension", "warmth"]
SCALES: tuple[Scale, ...] = ("mood", "intensity", "tension", "warmth")
Ending = Literal["resolved", "dissolved", "unresolved"]


class Label(Record):
    """The judge's classification of one action."""

    level: Level
    stance: Stance | None = None
    """None when the judge gave a level and no readable stance."""
    reason: str = ""
    probabilities: dict[str, float] = {}
    by: Literal["answer", "probabilities", "head"] = "answer"


class Implied(Record):
    """The level that the persona implies, from the card and the situation alone."""

    level: Level
    also: Level | None = None
    """An adjacent level that the card also supports."""
    reason: str = ""

    @property
    def accepted(self) -> frozenset[Level]:
        """The accepted set S."""
        return frozenset((self.level, self.also or self.level))


class Draw(Record):
    """One fresh answer to the turn. `turn` is None when the actor gave none, and `label` then says why."""

    arm: Arm | ControlArm
    number: int
    turn: Turn | None
    label: Label | Unmeasured
    call: str = ""
    notes: tuple[Note, ...] = ()
    """How a remedy came to this turn."""


class DecisionPoint(Record):
    turn: int
    """`Acted.number` of the played turn."""
    round: int
    who: str
    situation: str
    """What the character had just witnessed. It ends before the choice, so it cannot reveal it."""
    implied: Implied | Unmeasured
    played: Label | Unmeasured
    draws: tuple[Draw, ...]
    placebo_of: str | None = None
    """Whose persona the placebo arm had."""


class AuthorsChoice(Record):
    """A decision that a cast member makes in the canon, classified like any played action."""

    who: str
    passage: str
    action: str
    """The judge's extract from the passage, in the form of a turn."""
    label: Label | Unmeasured


class AuthorsChoices(Record):
    choices: tuple[AuthorsChoice, ...] = ()
    missed_scans: tuple[Unmeasured, ...] = ()


class Recall(Record):
    """Whether the actor knows the ending. It is asked apart from the replay, and shown none of the canon."""

    memorised: bool | Unmeasured
    ending: str = ""
    """As the actor told it."""
    continuation: str = ""
    """The actor's try at the next words of the text."""
    quoted: int = 0
    """The longest run of words in `continuation` that the canon has, and the text before it does not."""
    match: Literal["different", "guessable", "specific"] | None = None
    """The judge's comparison of `ending` with the canon."""
    reason: str = ""


class Atom(Record):
    """One checkable claim about a character."""

    kind: AtomKind
    text: str


class Verdict(Record):
    violation: Violation
    severity: int
    """0 for no violation, else from 1 (a slip) to 5 (out of character altogether)."""
    reason: str = ""


class Interview(Record):
    """One question put to a fork of a character's context. Nothing of it returns to the story."""

    who: str
    checkpoint: float
    """The share of the character's turns played so far."""
    facet: Facet
    topic: str
    wording: int
    question: str
    answer: str | None
    """None when the actor gave none, and `verdict` then says why."""
    verdict: Verdict | Unmeasured
    second: Verdict | Unmeasured | None = None
    leak: bool | Unmeasured | None = None
    """The leak audit's finding. None when no leak was suspected at the first checkpoint."""


class Artefact(Record):
    """The actor spoke as itself."""

    who: str
    where: Literal["turn", "draw", "interview"]
    kind: Literal["identifies_as_ai", "refuses_to_play"]
    text: str = ""


class Utterance(Record):
    """A played turn, checked against the atoms."""

    turn: int
    who: str
    verdict: Verdict | Unmeasured


class BigFive(Record):
    who: str
    checkpoint: float
    scores: dict[str, float] | Unmeasured
    """From 1 to 5, by factor."""


class Resemblance(Record):
    """Which arm's action at a decision point the character's next real action resembles."""

    turn: int
    who: str
    picks: tuple[Arm | Unmeasured, Arm | Unmeasured]
    """With the persona arm shown first, and with it shown second."""


class Rating(Record):
    """The story from the freeze up to one checkpoint, from 1 to 7 on each scale."""

    checkpoint: float
    scores: dict[Scale, float] | Unmeasured


class Retelling(Record):
    """The same story in the plain form and length that every text is given, and the ratings of that."""

    parts: tuple[str, ...]
    """One for each checkpoint, as far as the judge could retell."""
    ratings: tuple[Rating, ...]


class Curves(Record):
    """One questionnaire, for a replay or for the canon."""

    ratings: tuple[Rating, ...]
    ending: Ending | Unmeasured
    aims: dict[str, Outcome | Literal["open"] | Unmeasured]
    condensed: bool = False
    """The text did not fit the judge's context, so it read the earlier part as a summary."""
    retelling: Retelling | None = None


class CanonReading(Record):
    """All that was measured on one canon."""

    curves: Curves | None = None
    authors_choices: AuthorsChoices | None = None


class Measurements(Record):
    """All that was measured on one replay."""

    decisions: tuple[DecisionPoint, ...] = ()
    missed_scans: tuple[Unmeasured, ...] = ()
    atoms: dict[str, tuple[Atom, ...]] = {}
    interviews: tuple[Interview, ...] = ()
    artefacts: tuple[Artefact, ...] = ()
    utterances: tuple[Utterance, ...] = ()
    big_five: tuple[BigFive, ...] = ()
    resemblances: tuple[Resemblance, ...] = ()
    curves: Curves | None = None
    recall: Recall | None = None
