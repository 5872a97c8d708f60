"""Paired differences between conditions, on the stories that both have."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from animask.probes.measurements import FACETS, SCALES
from animask.stats.curves import DEVIATION, deviation_tally, retold
from animask.stats.decisions import QUANTITIES, decision_tallies
from animask.stats.figure import Figure
from animask.stats.intervals import Resampling
from animask.stats.points import Columns
from animask.stats.presence import SCORE, facet_tally
from animask.stats.significance import holm
from animask.stats.tally import Tally, difference, grouped
from animask.study.results_records import Comparison
from animask.study.results_tables import ReplayTable, casts_in, finished, points_in, rated_in
from animask.study.rows import Condition

Pair = tuple[Condition, Condition]
"""The baseline, then the condition that is compared with it."""

_RETOLD = {scale: f"retold {scale}" for scale in SCALES}
_QUANTITIES = (
    QUANTITIES | dict.fromkeys(FACETS, SCORE) | dict.fromkeys((*SCALES, *_RETOLD.values()), DEVIATION)
)


def comparisons_of(
    tables: Mapping[Condition, Sequence[ReplayTable]], resampling: Resampling
) -> tuple[Comparison, ...]:
    """Every two conditions that differ in one thing and share a story. The earlier one is the baseline."""
    done = {condition: finished(own) for condition, own in tables.items()}
    stories = {condition: {table.result.story for table in own} for condition, own in done.items()}
    pairs = [
        (a, b) for a, b in combinations(done, 2) if len(_contrast((a, b))) == 1 and stories[a] & stories[b]
    ]
    tallies = {condition: _tallies(done[condition]) for condition in {one for pair in pairs for one in pair}}
    figures: dict[Pair, dict[str, Figure]] = {pair: {} for pair in pairs}
    # "Which actor?" and "which card?" are separate questions, so each is its own family of tests.
    for family in grouped(pairs, _contrast).values():
        for name, quantity in _QUANTITIES.items():
            gaps = {
                (a, b): difference(tallies[b][name], tallies[a][name], quantity, resampling)
                for a, b in family
            }
            for pair, figure in holm(gaps).items():
                figures[pair][name] = figure
    return tuple(
        Comparison(
            condition=condition,
            baseline=baseline,
            stories=tuple(sorted(stories[baseline] & stories[condition])),
            decisions={name: own[name] for name in QUANTITIES},
            presence={name: own[name] for name in FACETS},
            curves={name: own[name] for name in SCALES},
            retold_curves={scale: own[name] for scale, name in _RETOLD.items() if own[name].stories},
        )
        for (baseline, condition), own in figures.items()
    )


def _contrast(pair: Pair) -> tuple[str, ...]:
    return tuple(field for field, value in pair[0] if value != getattr(pair[1], field))


def _tallies(tables: Sequence[ReplayTable]) -> dict[str, Tally]:
    tallies = decision_tallies(Columns.of(points_in(tables)))
    tallies.update((facet, facet_tally(casts_in(tables), facet)) for facet in FACETS)
    tallies.update((scale, deviation_tally(rated_in(tables), scale)) for scale in SCALES)
    told = retold(rated_in(tables))
    tallies.update((name, deviation_tally(told, scale)) for scale, name in _RETOLD.items())
    return tallies
