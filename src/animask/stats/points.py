"""Decision points without their text: as rows to count, and as columns to compute with."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, get_args

import numpy as np

from animask.probes.measurements import LEVELS, Arm, DecisionPoint, Label, Level, Stance
from animask.records import Reason, Unmeasured
from animask.stats.findings import Counts, Labels
from animask.stats.intervals import Ints

ARMS: tuple[Arm, ...] = get_args(Arm)
LABELS: tuple[Level, ...] = (*LEVELS, "other")
CROSS = LEVELS.index("cross")
OTHER = LABELS.index("other")
LOST = -1
"""The code of a label that is unmeasured. A usable label's code is its place in `LABELS`."""
UNASKED = -2
"""Fills the row of a point that has fewer draws than another."""

_CODES: dict[str, int] = {level: code for code, level in enumerate(LABELS)}


class Mark(NamedTuple):
    """How one action was labelled, or why it was not."""

    level: Level | Reason
    stance: Stance | None = None

    @classmethod
    def of(cls, label: Label | Unmeasured) -> Self:
        return cls(label.reason) if isinstance(label, Unmeasured) else cls(label.level, label.stance)

    @property
    def usable(self) -> bool:
        return self.level in _CODES


@dataclass(frozen=True, slots=True)
class Point:
    story: str
    run: int
    round: int
    who: str
    passed: bool
    """The character passed the gate in this replay."""
    implied: Mark
    also: Level | None
    played: Mark
    arms: dict[Arm, tuple[Mark, ...]]
    """The fresh draws, in the order of their numbers."""

    @classmethod
    def of(cls, point: DecisionPoint, *, story: str, run: int = 0, passed: bool = False) -> Self:
        implied = point.implied
        draws = sorted(point.draws, key=lambda draw: draw.number)
        return cls(
            story=story,
            run=run,
            round=point.round,
            who=point.who,
            passed=passed,
            implied=Mark(implied.reason if isinstance(implied, Unmeasured) else implied.level),
            also=None if isinstance(implied, Unmeasured) else implied.also,
            played=Mark.of(point.played),
            arms={arm: tuple(Mark.of(draw.label) for draw in draws if draw.arm == arm) for arm in ARMS},
        )

    @property
    def lacks(self) -> str | None:
        """The first thing that keeps this point from being measured."""
        if self.implied.level not in LEVELS:
            return "implied"
        if not self.played.usable:
            return "played"
        return None if any(mark.usable for mark in self.arms["default"]) else "default"


@dataclass(frozen=True)
class Columns:
    """One row of codes for each point."""

    stories: tuple[str, ...]
    """Sorted."""
    story: Ints
    """Places in `stories`."""
    implied: Ints
    also: Ints
    """With `implied`, the accepted set. The two are equal where it has one level."""
    played: Ints
    persona: Ints
    """One column for each draw, as in `default`."""
    default: Ints

    @classmethod
    def of(cls, points: Sequence[Point]) -> Self:
        stories = tuple(sorted({point.story for point in points}))
        places = {story: place for place, story in enumerate(stories)}
        width = max([1, *(len(draws) for point in points for draws in point.arms.values())])

        def codes(levels: Iterable[str]) -> Ints:
            return np.array([_CODES.get(level, LOST) for level in levels], dtype=np.intp)

        def draws(arm: Arm) -> Ints:
            rows = [[_CODES.get(mark.level, LOST) for mark in point.arms[arm]] for point in points]
            filled = [row + [UNASKED] * (width - len(row)) for row in rows]
            return np.array(filled, dtype=np.intp).reshape(len(points), width)

        return cls(
            stories=stories,
            story=np.array([places[point.story] for point in points], dtype=np.intp),
            implied=codes(point.implied.level for point in points),
            also=codes(point.also or point.implied.level for point in points),
            played=codes(point.played.level for point in points),
            persona=draws("persona"),
            default=draws("default"),
        )


def counted(things: Iterable[str]) -> Counts:
    """How often each occurs, in an order that does not depend on theirs."""
    return dict(sorted(Counter(things).items()))


def labels_of(marks: Sequence[Mark], *, stances: bool = True) -> Labels:
    usable = [mark for mark in marks if mark.usable]
    levels = Counter[str](mark.level for mark in usable)
    sides = Counter[str](mark.stance or "unmeasured" for mark in usable)
    return Labels(
        n=len(usable),
        counts={level: levels[level] for level in LABELS},
        shares={level: levels[level] / len(usable) if usable else None for level in LABELS},
        stances={side: sides[side] for side in (*get_args(Stance), "unmeasured")} if stances else {},
        lost=counted(mark.level for mark in marks if not mark.usable),
    )
