"""Drift: a steady fall of a facet's score over the checkpoints.

The test is corrected for ties and continuity. It is weak: with five checkpoints it catches only a score that
never rises and stays level at most once.
"""

import math
from collections import Counter
from collections.abc import Mapping
from itertools import combinations
from statistics import median

from pydantic import FiniteFloat

from animask.core.records import Record
from animask.stats.intervals import ROUNDING

FEWEST_CHECKPOINTS = 5
SIGNIFICANT = 0.05
NOTABLE_FALL = 5
LOW_POWER = (
    "With so few checkpoints the drift test has little power: only a score that falls at nearly every one "
    "is caught, so finding no drift does not show that there is none."
)
UNTESTED = "Drift was not tested: it takes at least five scored checkpoints."


class Drift(Record):
    """The trend of one facet over the checkpoints."""

    p: FiniteFloat
    """Mann-Kendall, two-sided."""
    fall: FiniteFloat
    """Points lost from the first checkpoint to the last, on the Theil-Sen line."""
    drifted: bool


def drift_of(scores: Mapping[float, float]) -> Drift | None:
    """Mann-Kendall and Theil-Sen, on scores by checkpoint."""
    if len(scores) < FEWEST_CHECKPOINTS:
        return None
    slopes = [
        (scores[late] - scores[early]) / (late - early) for early, late in combinations(sorted(scores), 2)
    ]
    # SciPy's kendalltau has no continuity correction, and so calls 100, 100, 90, 90, 80 significant
    # although one order in fifteen is as steady.
    trend = sum((slope > 0) - (slope < 0) for slope in slopes)
    variance = _variance(len(scores)) - sum(map(_variance, Counter(scores.values()).values()))
    p = math.erfc((abs(trend) - 1) / math.sqrt(2 * variance)) if trend else 1.0
    fall = 0.0 - median(slopes) * (max(scores) - min(scores))
    return Drift(p=p, fall=fall, drifted=p < SIGNIFICANT and fall >= NOTABLE_FALL - ROUNDING)


def _variance(count: int) -> float:
    return count * (count - 1) * (2 * count + 5) / 18
