"""Presence against efficacy: does a character who interviews well also decide in character?"""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from animask.probes.measurements import FACETS
from animask.stats.figure import Figure
from animask.stats.findings import Presence
from animask.stats.intervals import Floats, Ints, Quantity, Resampling, across_stories
from animask.stats.points import Columns, Point
from animask.stats.presence import Casts, facet_mean
from animask.stats.tally import grouped
from animask.stats.terms import played_terms

FEWEST_PAIRS = 10
CORRELATION = Quantity(-1, 1, "t")


def presence_against_efficacy(casts: Casts, points: Sequence[Point]) -> Presence:
    """Each character in each replay is one pair. The gate would cut off low scores, so it is not applied."""
    terms = zip(points, played_terms(Columns.of(points))["efficacy"].tolist(), strict=True)
    own = grouped((t for t in terms if not math.isnan(t[1])), lambda t: (t[0].story, t[0].run, t[0].who))
    efficacy = {key: fmean(term for _, term in theirs) for key, theirs in own.items()}
    figures = {
        facet: rank_correlation(
            [
                (story, score, efficacy[story, run, character.who])
                for (story, run), cast in casts.items()
                for character in cast
                if (story, run, character.who) in efficacy
                and (score := facet_mean(character, facet)) is not None
            ]
        )
        for facet in FACETS
    }
    return Presence.model_validate(figures)


def rank_correlation(pairs: Sequence[tuple[str, float, float]]) -> Figure:
    """Spearman's, of pairs that each come with their story. Undefined where either side never varies."""
    stories = sorted({story for story, _, _ in pairs})
    if len(pairs) < FEWEST_PAIRS:
        return Figure(n=len(pairs), stories=len(stories))

    from scipy.stats import spearmanr

    ordered = sorted(pairs)
    story = np.searchsorted(stories, [pair[0] for pair in ordered])
    table = np.array([pair[1:] for pair in ordered])

    def of_rows(rows: Floats) -> float:
        return float(spearmanr(rows[:, 0], rows[:, 1]).statistic) if np.ptp(rows, axis=0).all() else math.nan

    def statistic(picks: Ints) -> Floats:
        return np.array([of_rows(table[np.isin(story, chosen)]) for chosen in picks])

    # No bootstrap: the statistic takes each story at most once.
    return across_stories(statistic, CORRELATION, Resampling(), stories=len(stories), n=len(pairs))
