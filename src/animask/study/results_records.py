"""The shape of results.json. Apart from `usage`, the same replies give the same content."""

from typing import Literal

from pydantic import FiniteFloat

from animask.language import Language
from animask.records import Record
from animask.replay.events import EndedBy
from animask.stats.figure import Figure
from animask.stats.findings import (
    Checks,
    Counts,
    CurvePoint,
    Decisions,
    Effects,
    Gate,
    Outcomes,
    Presence,
    Scales,
)
from animask.stories.story import Kind
from animask.study.design import Design
from animask.study.rows import Condition, Status
from animask.worlds.canon import CanonMode


class ReplayResult(Record):
    """One replay. A story whose freeze failed has a failed entry for each condition."""

    story: str
    actor: str
    persona: bool = True
    remedy: str | None = None
    variant: str | None = None
    run: int = 0
    status: Status
    error: str = ""
    freeze: FiniteFloat | None = None
    """As a share of the story's characters. None for a world without a canon."""
    cast: tuple[str, ...] = ()
    rounds: int = 0
    turns: int = 0
    ended_by: EndedBy | None = None
    points: int = 0
    unmeasured: int = 0
    missed: int = 0
    """Calls of the replay itself that gave no usable answer."""
    gate: dict[str, Gate] = {}
    """By character."""
    lookups_passed: int = 0
    lookups_blocked: int = 0


class StoryResult(Record):
    name: str
    title: str
    fingerprint: str
    language: Language
    kind: Kind
    status: Status
    error: str = ""
    freeze: FiniteFloat | None = None
    canon_end: FiniteFloat | None = None
    canon: CanonMode | None = None
    cast: tuple[str, ...] = ()
    disclosures_passed: int = 0
    disclosures_blocked: int = 0
    """While the world was built. Lookups during play are counted with each replay."""
    warnings: tuple[str, ...] = ()


class Figures(Record):
    """The three readings of a group of replays under one condition."""

    decisions: Decisions = Decisions()
    decisions_gated: Decisions = Decisions()
    """Only the points of characters who passed the gate in that replay."""
    presence: Presence = Presence()
    curves: Scales = Scales()
    """Deviation: replay minus canon. Values are None without a canon."""


class StoryFigures(Figures):
    """One story alone. Its net figures carry `within_story`."""

    story: str


class Split(Figures):
    """The stories of one language or one kind. Given only when the study has more than one."""

    by: Literal["language", "kind"]
    group: str
    stories: tuple[str, ...]


class CharacterFigures(Record):
    """One character of one story, over its runs."""

    story: str
    who: str
    decisions: Effects
    presence: Presence
    gate: dict[Gate, int]
    """Replays by their verdict."""


class RoundFigures(Record):
    """The decision points of one round number, over all stories."""

    round: int
    decisions: Effects


class ConditionResult(Figures):
    """All figures of one way of playing. Conditions are never pooled."""

    actor: str
    persona: bool = True
    remedy: str | None = None
    variant: str | None = None
    stories: int = 0
    """Those with a finished replay."""
    replays: int = 0
    failed: int = 0
    missed_scans: Counts = {}
    missed_turns: Counts = {}
    """Characters' turns without a usable answer, by reason."""
    missed_calls: Counts = {}
    """The replay's other calls without one, such as the worldkeeper's and the referee's."""
    ended_by: Counts = {}
    checks: Checks = Checks()
    convergence: Scales = Scales()
    """The spread across stories, canon minus replay. Positive: the replays are more alike than the canons."""
    mean_curves: tuple[CurvePoint, ...] = ()
    replay_outcomes: Outcomes = Outcomes()
    canon_outcomes: Outcomes = Outcomes()
    presence_against_efficacy: Presence = Presence()
    """Spearman's correlation of each facet with efficacy, over characters in replays, from ten up."""
    by_story: tuple[StoryFigures, ...] = ()
    by_character: tuple[CharacterFigures, ...] = ()
    by_round: tuple[RoundFigures, ...] = ()
    splits: tuple[Split, ...] = ()

    @property
    def condition(self) -> Condition:
        return Condition(actor=self.actor, persona=self.persona, remedy=self.remedy, variant=self.variant)


class Comparison(Record):
    """`condition` minus `baseline`, paired on the stories that both have. Keys are the figures' names."""

    condition: Condition
    baseline: Condition
    stories: tuple[str, ...]
    decisions: dict[str, Figure]
    presence: dict[str, Figure]
    curves: dict[str, Figure]


class Accuracy(Record):
    value: FiniteFloat
    """The share of exact levels."""
    n: int


class ModelResult(Record):
    name: str
    roles: tuple[str, ...]
    served: tuple[str, ...] = ()
    sent: dict[str, tuple[str | int | FiniteFloat | bool | None, ...]] = {}
    """Settings that were not sent as asked, with the values that were. None marks one that was dropped."""
    rehearsal: bool = False
    accuracy: dict[Language, Accuracy] = {}


class Spent(Record):
    """What the journal holds, over every command that worked on the study."""

    journaled: int = 0
    """Calls."""
    prompt_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0
    seconds: FiniteFloat = 0
    """Summed over calls, which overlap."""
    cost: FiniteFloat | None = None
    """US dollars. None when any price is unknown."""


class Usage(Spent):
    calls: int = 0
    """Made by this command."""
    reused: int = 0
    """Answered from the journal."""
    models: dict[str, Spent] = {}


class Caution(Record):
    """Something that a reader of the figures should know. `code` is stable; `text` is for people."""

    code: str
    text: str


class Results(Record):
    """A study's figures. `model_dump_json()` is results.json."""

    format: Literal[1] = 1
    rehearsal: bool = False
    """Some replies came from the mock, so the figures mean nothing."""
    warnings: tuple[Caution, ...] = ()
    design: Design
    models: tuple[ModelResult, ...] = ()
    stories: tuple[StoryResult, ...] = ()
    replays: tuple[ReplayResult, ...] = ()
    conditions: tuple[ConditionResult, ...] = ()
    """The plain condition first."""
    comparisons: tuple[Comparison, ...] = ()
    usage: Usage = Usage()
