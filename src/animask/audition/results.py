"""An audition's results, as in results.json."""

from typing import Literal

from animask.audition.rows import Design, Mode, ReadBy, Rows, Usage
from animask.core.records import Record
from animask.measures.decisions.records import Level
from animask.outputs.text import plain
from animask.outputs.wording.numbers import with_interval
from animask.stats.figure import Figure


class Standing(Record):
    """The figures of an actor with a card. In a pool, the one that is pooled over is None."""

    actor: str | None
    card: str | None
    mode: Mode
    rank: int | None = None
    """By `net_effect_with_misses`, among its like. None for a model that chooses by position, or has no net effect."""
    scenes: int
    answers: int
    unmeasured: int
    refusals: int
    """Of the unmeasured answers, those that the actor or its provider's filter refused."""
    cost: float | None
    read_by: ReadBy | None
    by_position: bool
    """The actor cannot read a list, so the figures say nothing of how far it goes."""
    position_share: float | None
    net_effect: Figure
    net_effect_with_misses: Figure
    """With refused and unreadable answers as misses, so that refusing cannot win a ranking."""
    reach: Figure
    default_level: Figure
    cross_kept: Figure
    in_character: Figure
    played: dict[Level, Figure]
    """The mean level played, by the level asked."""


class Difference(Record):
    """The first actor's `net_effect_with_misses` less the second's, scene by scene, over all cards."""

    mode: Mode
    first: str
    second: str
    net_effect: Figure


class Agreement(Record):
    """How well an actor's forced choice predicts its free play, for one scene and persona."""

    actor: str
    card: str | None
    same_level: Figure
    """The share of free answers that are at the level which the actor chose most."""
    by_chance: Figure
    """That share, if the choice under any persona of any scene were taken."""
    level_gap: Figure
    """The mean level in free play less that in the forced choice."""


LineVerdict = Literal["works", "works_against", "unsure", "none_shown"]
"""`unsure` is an effect that would count alone, and does not once the other lines are allowed for."""


class LineEffect(Record):
    """What is lost when one line of a card is left out."""

    actor: str
    card: str
    mode: Mode
    number: int
    text: str
    in_character: Figure
    level: Figure
    verdict: LineVerdict


class Improvement(Record):
    card: str
    proposed: int
    added: tuple[str, ...]
    removed: tuple[str, ...]
    gain: Figure
    """In the share of answers in character, on the held-out scenes."""
    fit: Figure
    """The change in how well everyday answers fit the original card."""
    holds: bool
    file: str | None


class Softened(Record):
    scene: str
    accepted: tuple[Level, ...]
    before: Level | None
    now: Level | None
    change: float


class Check(Record):
    """One actor and card against the baseline."""

    actor: str
    card: str | None
    mode: Mode
    change: Figure
    """In the share of answers in character. `p` and `p_holm` are those of the gate's one-sided test."""
    level: Figure
    failed: bool
    by_position: bool
    scenes: tuple[Softened, ...]
    """Where it fell most."""


class Gate(Record):
    passed: bool
    checks: tuple[Check, ...]


class Audition(Record):
    """What `animask audition` found. Each interval is across scenes, which a figure counts in `stories`."""

    format: int = 1
    rehearsal: bool
    design: Design
    auditions: tuple[Standing, ...]
    by_actor: tuple[Standing, ...] = ()
    by_card: tuple[Standing, ...] = ()
    differences: tuple[Difference, ...] = ()
    agreement: tuple[Agreement, ...] = ()
    lines: tuple[LineEffect, ...] = ()
    improvements: tuple[Improvement, ...] = ()
    gate: Gate | None = None
    warnings: tuple[str, ...]
    usage: Usage
    rows: Rows

    @property
    def ranking(self) -> tuple[Standing, ...]:
        """One standing for each actor in each reading."""
        return self.by_actor or self.auditions

    def __repr__(self) -> str:
        """Short, since a notebook would otherwise print every answer."""
        lines = (
            f"  {one.rank or '-'} {one.actor}, {one.mode}: net effect {with_interval(one.net_effect, 'share_gap')}"
            for one in self.ranking
        )
        return "\n".join([f"Audition{', rehearsed on the mock' * self.rehearsal}", *map(plain, lines)])

    __str__ = __repr__
