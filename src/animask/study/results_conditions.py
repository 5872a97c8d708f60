"""The figures of one condition: as a whole, and by story, character, round, language and kind."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal

from animask.stats.checks import checks_of, gates_of
from animask.stats.correlation import presence_against_efficacy
from animask.stats.curves import convergence_of, deviation_of, mean_curves, outcomes_of
from animask.stats.decisions import decisions_of, effects_of
from animask.stats.intervals import Resampling
from animask.stats.points import Columns, counted
from animask.stats.presence import presence_of
from animask.stats.tally import grouped
from animask.study.results_records import (
    CharacterFigures,
    ConditionResult,
    Figures,
    RoundFigures,
    Split,
    StoryFigures,
    StoryResult,
)
from animask.study.results_tables import ReplayTable, casts_in, finished, points_in, rated_in
from animask.study.rows import Condition

SPLITS: tuple[Literal["language", "kind"], ...] = ("language", "kind")


def condition_result(
    condition: Condition,
    tables: Sequence[ReplayTable],
    stories: Mapping[str, StoryResult],
    resampling: Resampling,
) -> ConditionResult:
    done = finished(tables)
    played = grouped(done, lambda table: table.result.story)
    in_order = [story for story in stories.values() if story.name in played]
    rated = rated_in(done)
    return ConditionResult(
        **dict(condition),
        **dict(_figures(done, resampling)),
        stories=len(played),
        replays=len(done),
        failed=sum(table.result.status == "failed" for table in tables),
        missed_scans=counted(reason for table in done for reason in table.missed_scans),
        missed_turns=counted(reason for table in done for reason in table.missed_turns),
        missed_calls=counted(reason for table in done for reason in table.missed_calls),
        ended_by=counted(table.result.ended_by for table in done if table.result.ended_by),
        checks=checks_of([table.presence for table in done], resampling),
        convergence=convergence_of(rated, resampling),
        mean_curves=mean_curves(rated),
        replay_outcomes=outcomes_of([one.replay for one in rated if one.replay]),
        canon_outcomes=outcomes_of(list({one.story: one.canon for one in rated if one.canon}.values())),
        presence_against_efficacy=presence_against_efficacy(casts_in(done), points_in(done)),
        by_story=tuple(
            StoryFigures(story=s.name, **dict(_figures(played[s.name], resampling))) for s in in_order
        ),
        by_character=tuple(one for s in in_order for one in _by_character(s, played[s.name], resampling)),
        by_round=tuple(_by_round(done, resampling)),
        splits=tuple(_splits(done, stories, resampling)),
    )


def _figures(tables: Sequence[ReplayTable], resampling: Resampling) -> Figures:
    points = points_in(tables)
    gated = [point for point in points if point.passed]
    decisions = decisions_of(points, resampling)
    return Figures(
        decisions=decisions,
        decisions_gated=decisions if len(gated) == len(points) else decisions_of(gated, resampling),
        presence=presence_of(casts_in(tables), resampling),
        curves=deviation_of(rated_in(tables), resampling),
    )


def _by_character(
    story: StoryResult, tables: Sequence[ReplayTable], resampling: Resampling
) -> Iterator[CharacterFigures]:
    points = grouped(points_in(tables), lambda point: point.who)
    casts = casts_in(tables)
    seen = {*points, *(character.who for cast in casts.values() for character in cast)}
    # A variant may bring a character whom the story's own world does not name.
    for who in [name for name in story.cast if name in seen] + sorted(seen - set(story.cast)):
        own = {replay: [one for one in cast if one.who == who] for replay, cast in casts.items()}
        yield CharacterFigures(
            story=story.name,
            who=who,
            decisions=effects_of(Columns.of(points.get(who, [])), resampling),
            presence=presence_of(own, resampling),
            gate=gates_of(one for cast in own.values() for one in cast),
        )


def _by_round(tables: Sequence[ReplayTable], resampling: Resampling) -> Iterator[RoundFigures]:
    rounds = grouped(points_in(tables), lambda point: point.round)
    # The paper has no figures by round, so there is no bootstrap of its to give.
    resampling = replace(resampling, bootstrap=False)
    for number in sorted(rounds):
        yield RoundFigures(round=number, decisions=effects_of(Columns.of(rounds[number]), resampling))


def _splits(
    tables: Sequence[ReplayTable], stories: Mapping[str, StoryResult], resampling: Resampling
) -> Iterator[Split]:
    for by in SPLITS:
        group_of = {name: getattr(story, by) for name, story in stories.items() if story.status == "done"}
        groups = sorted(set(group_of.values()))
        for group in groups if len(groups) > 1 else ():
            if own := [table for table in tables if group_of.get(table.result.story) == group]:
                names = tuple(sorted({table.result.story for table in own}))
                yield Split(by=by, group=group, stories=names, **dict(_figures(own, resampling)))
