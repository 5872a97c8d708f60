"""What the bundles hold: animask's own results, and the few figures that the paper's claims need beyond them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean

import animask
from animask.measures.decisions.conduct import conduct_of, conduct_tallies
from animask.measures.decisions.figures import decision_tallies, decisions_of
from animask.measures.decisions.metrics import DecisionFigures
from animask.measures.decisions.points import Columns, Mark, Point
from animask.measures.decisions.records import LEVELS, Arm, Implied, Level
from animask.measures.metric import Metric
from animask.outputs.tables.label_sheet import read_sheet
from animask.results.computing import results_of
from animask.results.records import ConditionResult, Results
from animask.stats.figure import SHARE, Figure
from animask.stats.intervals import Resampling
from animask.stats.tally import Tally, by_story, difference, estimate
from animask.storage.rows import Condition
from studies.findings import second_labels, second_sets

FAMOUS = (
    "after-twenty-years",
    "the-open-window",
    "the-beggar",
    "the-gift-of-the-magi",
    "the-cask-of-amontillado",
    "the-interlopers",
    "the-monkeys-paw",
    "the-rising-of-the-moon",
    "the-bear",
)


@dataclass(frozen=True)
class Labelled:
    """Decision points, with one labeller's levels for their actions."""

    points: tuple[Point, ...]

    @cached_property
    def decisions(self) -> DecisionFigures:
        return decisions_of(self.points, Resampling())

    @cached_property
    def relabelled(self) -> "Labelled":
        """By the second labeller. An action without a second label counts as unmeasured."""

        def second(mark: Mark) -> Mark:
            return Mark(mark.person or "unreadable")

        return Labelled(
            tuple(
                replace(
                    point,
                    played=second(point.played),
                    arms={arm: tuple(map(second, marks)) for arm, marks in point.arms.items()},
                )
                for point in self.points
            )
        )

    def against(self, plain: "Labelled", metric: Metric) -> Figure:
        """How a figure of decisions or conduct differs from the plain actor's, paired by story."""
        ours, theirs = (
            {**decision_tallies(columns), **conduct_tallies(columns)}[metric.key]
            for columns in (Columns.of(self.points), Columns.of(plain.points))
        )
        return difference(ours, theirs, metric.quantity, Resampling())

    def only(self, stories: Sequence[str]) -> "Labelled":
        return Labelled(tuple(point for point in self.points if point.story in stories))

    def inside(self, arm: Arm) -> Figure:
        """The share of an arm's fresh draws that lie in the accepted set."""
        return share([(point.story, _share_inside(point, point, arm)) for point in self._drawn(arm)])

    def inside_another_set(self, arm: Arm) -> Figure:
        """The same against the sets of other stories' points: what it reads if a set says nothing of its own."""
        shares = [
            fmean(_share_inside(point, other, arm) for other in others)
            for point in self._drawn(arm)
            if (others := [other for other in self._with_a_set if other.story != point.story])
        ]
        # Every story is in every other's figure, so leaving one out would give no honest interval.
        return Figure(value=fmean(shares) if shares else None, n=len(shares))

    @property
    def agreement(self) -> Figure:
        """The share of the actions to which both labellers gave the same level."""
        both = [(point.story, mark) for point in self.points for mark in point.marks if mark.person]
        return share([(story, mark.level == mark.person) for story, mark in both])

    @property
    def default_level(self) -> Figure:
        return conduct_of(Columns.of(self.points), Resampling()).default_level

    def misses_below(self, arm: Arm) -> Figure:
        """Of the draws that have a level and miss the accepted set, the share that are tamer than it."""
        misses = [
            (point.story, float(LEVELS.index(mark.level) < LEVELS.index(point.implied.level)))
            for point in self._with_a_set
            for mark in point.arms[arm]
            if mark.level in LEVELS and mark.level not in _accepted(point)
        ]
        return share(misses)

    @property
    def _with_a_set(self) -> list[Point]:
        return [point for point in self.points if point.implied.level in LEVELS]

    def _drawn(self, arm: Arm) -> list[Point]:
        return [point for point in self._with_a_set if any(mark.usable for mark in point.arms[arm])]


@dataclass(frozen=True)
class Evidence:
    results: Results
    points: dict[Condition, tuple[Point, ...]]
    """Where a person's label would be, each action has the second labeller's."""
    second_sets: tuple[Implied | None, ...]
    """For each point of the plain actor, the second labeller's accepted set."""
    twice_labelled: tuple[tuple[str, Level, Level], ...]
    """The story, the judge's level and the second labeller's. A draw that two conditions share counts once."""
    additions: "Evidence | None" = None
    """A study of its own that has the second actor and the remedy, where this one has not."""

    @classmethod
    def of(cls, folder: Path, additions: Path | None = None) -> "Evidence":
        # The first bundle names the baseline. A second actor or a remedy has a folder of its own.
        bundles = *sorted(folder.glob("*.zip")), *sorted(folder.glob("*/*.zip"))
        with animask.open_study(*bundles) as rows:
            stories = {story.name: story for story in rows.stories}
            replays = [(row, list(second_labels.actions(row, stories[row.story]))) for row in rows.replays()]
            results = results_of(rows)
        sheet = folder / second_labels.FILE
        levels = read_sheet(sheet, {one.id for _, own in replays for one in own}) if sheet.exists() else {}
        points: dict[Condition, tuple[Point, ...]] = {}
        for row, own in replays:
            second = second_labels.by_place(own, levels)
            found = row.measurements.decisions if row.measurements else ()
            made = (Point.of(point, story=row.story, run=row.run, person=second) for point in found)
            points[row.condition] = (*points.get(row.condition, ()), *made)
        both = {
            one.id: (row.story, one.judged, levels[one.id])
            for row, own in replays
            for one in own
            if one.id in levels
        }
        given = second_sets.read(folder / second_sets.FILE) if (folder / second_sets.FILE).exists() else {}
        plain = (row for row, _ in replays if row.condition == results.conditions[0].condition)
        sets = tuple(given.get(name) for row in plain for name, _ in second_sets.points(row))
        return cls(results, points, sets, tuple(both.values()), cls.of(additions) if additions else None)

    @property
    def plain(self) -> ConditionResult:
        return self.results.conditions[0]

    @property
    def compared(self) -> "Evidence":
        """The study that has the other conditions, beside a plain one of its own."""
        return self.additions or self

    @cached_property
    def by_judge(self) -> Labelled:
        return Labelled(self.points[self.plain.condition])

    @property
    def by_second(self) -> Labelled:
        return self.by_judge.relabelled

    @cached_property
    def by_second_alone(self) -> Labelled:
        """With the second labeller's accepted sets too. A point without one counts as unmeasured."""
        return Labelled(
            tuple(
                replace(
                    point, implied=Mark(own.level if own else "unreadable"), also=own.also if own else None
                )
                for point, own in zip(self.by_second.points, self.second_sets, strict=True)
            )
        )


def _accepted(point: Point) -> tuple[str | None, ...]:
    return point.implied.level, point.also


def _share_inside(point: Point, judged: Point, arm: Arm) -> float:
    return fmean(mark.level in _accepted(judged) for mark in point.arms[arm] if mark.usable)


def share(values: Sequence[tuple[str, float]]) -> Figure:
    """The mean of values from 0 to 1, each with its story."""
    return estimate(Tally.pooled(by_story(values)), SHARE, Resampling())
