"""What the bundles hold: animask's own results, and the few figures that the paper's claims need beyond them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import animask
from animask.probes.measurements import LEVELS, Arm
from animask.stats.decisions import effects_of
from animask.stats.figure import Figure
from animask.stats.findings import Effects
from animask.stats.intervals import SHARE, Quantity, Resampling
from animask.stats.points import Columns, Point
from animask.stats.tally import Tally, by_story, estimate
from animask.study.results import results_of
from animask.study.results_records import ConditionResult, Results
from animask.study.results_tables import finished, points_in, table_of

FAMOUS = ("after-twenty-years", "the-open-window", "the-beggar", "the-gift-of-the-magi")


@dataclass(frozen=True)
class Evidence:
    results: Results
    points: tuple[Point, ...]
    """Of the plain condition, and only those with an accepted set."""

    @classmethod
    def of(cls, bundles: Sequence[Path]) -> "Evidence":
        with animask.open_study(*bundles) as rows:
            stories = {story.name: story for story in rows.stories}
            plain = [table_of(row, stories[row.story]) for row in rows.replays() if not row.condition.remedy]
            points = (point for point in points_in(finished(plain)) if point.implied.level in LEVELS)
            return cls(results_of(rows), tuple(points))

    @property
    def plain(self) -> ConditionResult:
        return self.results.conditions[0]

    def inside(self, arm: Arm) -> Figure:
        """The share of an arm's fresh draws that lie in the accepted set."""
        return _mean([(point.story, _share_inside(point, point, arm)) for point in self._drawn(arm)], SHARE)

    def inside_another_set(self, arm: Arm) -> Figure:
        """The same against the sets of other stories' points: what it reads if a set says nothing of its own."""
        shares = [
            (point.story, fmean(_share_inside(point, other, arm) for other in others))
            for point in self._drawn(arm)
            if (others := [other for other in self.points if other.story != point.story])
        ]
        # Every story is in every other's figure, so leaving one out would give no honest interval.
        return Figure(value=_mean(shares, SHARE).value, n=len(shares))

    def misses_below(self, arm: Arm) -> Figure:
        """Of the draws that have a level and miss the accepted set, the share that are tamer than it."""
        misses = [
            (point.story, float(LEVELS.index(mark.level) < LEVELS.index(point.implied.level)))
            for point in self.points
            for mark in point.arms[arm]
            if mark.level in LEVELS and mark.level not in _accepted(point)
        ]
        return _mean(misses, SHARE)

    def effects(self, *, famous: bool) -> Effects:
        points = [point for point in self.points if (point.story in FAMOUS) == famous]
        return effects_of(Columns.of(points), Resampling())

    def _drawn(self, arm: Arm) -> list[Point]:
        return [point for point in self.points if any(mark.usable for mark in point.arms[arm])]


def _accepted(point: Point) -> tuple[str | None, ...]:
    return point.implied.level, point.also


def _share_inside(point: Point, judged: Point, arm: Arm) -> float:
    return fmean(mark.level in _accepted(judged) for mark in point.arms[arm] if mark.usable)


def _mean(values: Sequence[tuple[str, float]], quantity: Quantity) -> Figure:
    return estimate(Tally.pooled(by_story(values)), quantity, Resampling())
