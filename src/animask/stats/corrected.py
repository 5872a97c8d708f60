"""Prediction-powered rates: the judge's figure, plus its mean error on a random sample that a person labelled.

After Angelopoulos and others (2023). The estimate holds however the judge errs, and a better judge only
narrows the interval. S is taken as the judge gave it.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from animask.stats.agreement import kappa
from animask.stats.figure import FEWEST_STORIES, Figure, Interval
from animask.stats.findings import Corrected, LabelCheck
from animask.stats.intervals import SHARE, TAIL, Floats, Ints, Quantity, jackknife
from animask.stats.points import ARMS, CROSS, LABELS, OTHER, Columns, Mark, Point
from animask.stats.terms import Flags, inside, measured, net_terms
from animask.stats.within import Z

FEWEST_LABELS = 5
_IMAGINED = 2
"""Actions for each figure. Two arms share them, as Price and Bonett advise for a sum of shares."""


@dataclass(frozen=True)
class Sampled:
    """Points that a sample was drawn from, as the judge labelled them and as a person did."""

    judge: Columns
    person: Columns
    """A negative code wherever the person gave no label."""
    stratum: Ints
    """For each point. Within a stratum, every action had the same chance to be labelled."""

    @classmethod
    def of(cls, points: Sequence[Point]) -> Self:
        def by_person(mark: Mark) -> Mark:
            return Mark(mark.person or "unreadable")

        relabelled = [
            replace(
                point,
                played=by_person(point.played),
                arms={arm: tuple(map(by_person, marks)) for arm, marks in point.arms.items()},
            )
            for point in points
        ]
        stratum = np.unique([point.sample for point in points], return_inverse=True)[1]
        return cls(Columns.of(points), Columns.of(relabelled), stratum)


class _Mean(NamedTuple):
    """A weighted mean over the actions of one source. Each array has an entry for each action in it."""

    story: Ints
    stratum: Ints
    weight: Floats
    judged: Floats
    error: Floats
    """What the person's label counts for, minus what the judge's does. NaN without one."""


def corrected_of(points: Sequence[Point]) -> Corrected | None:
    """From the points of replays that a labelled sample was drawn from. None when there are none."""
    begun = {point.sample for point in points if any(mark.person for mark in point.marks)}
    own = [point for point in points if point.sample in begun]
    if not own:
        return None
    sampled = Sampled.of(own)
    return Corrected(
        labelled=sum(mark.person is not None for point in own for mark in point.marks),
        points=len(own),
        left_out=len(points) - len(own),
        decisions=corrected_decisions(sampled),
        shares={source: corrected_shares(sampled, source) for source in ("played", *ARMS)},
    )


def corrected_decisions(sampled: Sampled) -> dict[str, Figure]:
    """Efficacy and its kin need two true labels at one point, which a sample of actions seldom has."""
    judge = sampled.judge
    whole = measured(judge)[:, None]
    entered = ~np.isnan(net_terms(judge)["net_effect"])[:, None]
    usable = judge.default >= 0

    def in_set(source: str, weight: Flags | Floats) -> _Mean:
        return _mean(sampled, source, weight, lambda codes: inside(judge, codes))

    def arm(source: str) -> _Mean:
        draws = np.maximum((_codes(judge, source) >= 0).sum(axis=1, keepdims=True), 1)
        return in_set(source, entered / draws)

    crossing = whole & (judge.implied == CROSS)[:, None]
    return {
        "adherence": _figure(in_set("played", whole)),
        "default_inside": _figure(in_set("default", whole & usable & (usable.cumsum(axis=1) == 1))),
        "cross_kept": _figure(_mean(sampled, "played", crossing, lambda codes: codes == CROSS)),
        "net_effect": _figure(arm("persona"), minus=arm("default")),
    }


def corrected_shares(sampled: Sampled, source: str) -> dict[str, Figure]:
    def share(code: int) -> Figure:
        return _figure(_mean(sampled, source, np.ones((1, 1)), lambda codes: codes == code))

    return {level: share(code) for code, level in enumerate(LABELS)}


def label_check(points: Sequence[Point], *, skipped: int, stored: int) -> LabelCheck | None:
    marks = [mark for point in points if point.sample for mark in point.marks if mark.usable]
    pairs = [(mark.person, mark.level) for mark in marks if mark.person]
    if not pairs:
        return None
    codes = [(LABELS.index(person), LABELS.index(judge)) for person, judge in pairs]
    return LabelCheck(
        actions=len(marks),
        labelled=len(pairs),
        skipped=skipped,
        unused=max(0, stored - len(pairs)),
        same=sum(person == judge for person, judge in pairs) / len(pairs),
        weighted_kappa=kappa([pair for pair in codes if OTHER not in pair], weighted=True),
        judged_by_person={one: {other: pairs.count((one, other)) for other in LABELS} for one in LABELS},
    )


def _codes(points: Columns, source: str) -> Ints:
    return {"played": points.played[:, None], "persona": points.persona, "default": points.default}[source]


def _mean(sampled: Sampled, source: str, weight: Flags | Floats, counts: Callable[[Ints], Flags]) -> _Mean:
    judge, person = _codes(sampled.judge, source), _codes(sampled.person, source)
    weights = np.where(judge >= 0, weight, 0).astype(float)
    judged = counts(judge).astype(float)
    error = np.where(person >= 0, counts(person) - judged, np.nan)
    at = np.nonzero(weights)
    return _Mean(sampled.judge.story[at[0]], sampled.stratum[at[0]], weights[at], judged[at], error[at])


def _figure(mean: _Mean, *, minus: _Mean | None = None) -> Figure:
    sides = [(1, mean), (-1, minus)] if minus else [(1, mean)]
    quantity = SHARE.difference if minus else SHARE
    stories = np.unique(mean.story)
    labels = [int(np.count_nonzero(~np.isnan(side.error))) for _, side in sides]
    figure = Figure(n=sum(labels), stories=len(stories))
    if min(labels) < FEWEST_LABELS:
        return figure
    sums = [(sign, _sums(side, stories)) for sign, side in sides]

    def corrected(picks: Ints) -> Floats:
        return np.asarray(sum(sign * _corrected(own[:, :, picks].sum(axis=-1)) for sign, own in sums))

    def best_known(picks: Ints) -> Floats:
        return np.asarray(sum(sign * _best_known(own[:, :, picks].sum(axis=-1)) for sign, own in sums))

    value = float(corrected(np.arange(len(stories))[None])[0])
    noise = [
        (sign * pull, variance)
        for sign, side in sides
        for pull, variance in _label_noise(side, _IMAGINED / len(sides))
    ]
    centre, variance = value + sum(pull for pull, _ in noise), sum(part for _, part in noise)
    found: dict[str, object] = {"value": quantity.clip(value)}
    found["within_story"] = _around(centre, Z * math.sqrt(variance), value, quantity)
    if len(stories) >= FEWEST_STORIES:
        from scipy.special import stdtrit

        # A poor judge hides differences between stories. The labels still show them, beyond their own noise.
        between = max(
            jackknife(best_known, len(stories)) ** 2, jackknife(corrected, len(stories)) ** 2 - variance
        )
        reach = math.sqrt(Z**2 * variance + float(stdtrit(len(stories) - 1, 1 - TAIL)) ** 2 * between)
        found |= dict(_around(centre, reach, value, quantity))
        found |= {"method": "prediction_powered", "se": math.sqrt(variance + between)}
    return figure.model_copy(update=found)


def _sums(mean: _Mean, stories: Ints) -> Floats:
    """Weight, judged total, labelled weight and error total, each by stratum and story."""
    terms = np.stack(
        [np.ones(len(mean.weight)), mean.judged, ~np.isnan(mean.error), np.nan_to_num(mean.error)]
    )
    sums = np.zeros((len(terms), int(mean.stratum.max()) + 1, len(stories)))
    for own, term in zip(sums, terms, strict=True):
        np.add.at(own, (mean.stratum, np.searchsorted(stories, mean.story)), mean.weight * term)
    return sums


def _corrected(sums: Floats) -> Floats:
    weight, judged, labelled, error = sums
    mean_error = np.divide(error, labelled, out=np.zeros_like(error), where=labelled > 0)
    return np.asarray((judged + weight * mean_error).sum(axis=0) / weight.sum(axis=0))


def _best_known(sums: Floats) -> Floats:
    """With the person's label where there is one, and else the judge's."""
    weight, judged, _, error = sums
    return np.asarray((judged + error).sum(axis=0) / weight.sum(axis=0))


def _label_noise(mean: _Mean, imagined: float) -> Iterator[tuple[float, float]]:
    """For each stratum: how far the interval's centre lies from the estimate, and the variance.

    A small sample often shows no error, and would claim that the judge makes none. So some actions are
    imagined, of which a quarter err each way. This is Agresti and Min's remedy.
    """
    for stratum in np.unique(mean.stratum):
        own = mean.stratum == stratum
        share = float(mean.weight[own].sum() / mean.weight.sum())
        known = own & ~np.isnan(mean.error)
        if not known.any():
            yield 0.0, (share / Z) ** 2  # Every one of them could be wrong.
            continue
        weight, error = mean.weight[known], mean.error[known]
        count = float(weight.sum() ** 2 / (weight**2).sum())
        seen, squares = (float(np.average(values, weights=weight)) for values in (error, error**2))
        steadied = seen * count / (count + imagined)
        variance = ((squares * count + imagined / 2) / (count + imagined) - steadied**2) / (count + imagined)
        unlabelled = 1 - float(known.sum() / own.sum())
        yield share * unlabelled * (steadied - seen), share**2 * unlabelled * variance


def _around(centre: float, reach: float, value: float, quantity: Quantity) -> Interval:
    low, high = min(value, centre - reach), max(value, centre + reach)
    return Interval(low=quantity.clip(low), high=quantity.clip(high))
