"""Presence: facet scores, the gate, and their means over stories.

A checkpoint's score is the mean of its readable verdicts. The gate does not use that mean, but the two ends at
which each lost verdict scores 0 or 100. It skips a facet that was never asked about.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from statistics import fmean

from animask.core.records import Unmeasured
from animask.measures.presence.metrics import (
    FULL,
    SCORE,
    CharacterPresence,
    FacetScore,
    Gate,
    PresenceFigures,
)
from animask.measures.presence.records import FACETS, Facet, Interview, Verdict
from animask.stats.drift import drift_of
from animask.stats.figure import Interval
from animask.stats.intervals import Resampling
from animask.stats.tally import Tally, by_story, estimate, grouped

Casts = Mapping[tuple[str, int], Sequence[CharacterPresence]]
"""The interviewed characters of each replay, by story and run."""

PENALTY = 5
GATE_FACETS: tuple[Facet, ...] = ("traits", "relations")
GATE_SCORE = 80
GATE_SHARE = Fraction(4, 5)


def severity(verdict: Verdict) -> int:
    return 0 if verdict.violation == "none" else verdict.severity


def characters_of(interviews: Sequence[Interview]) -> tuple[CharacterPresence, ...]:
    """Everyone who was interviewed in one replay, by name."""
    by_name = grouped(interviews, lambda interview: interview.who)
    return tuple(_character(who, by_name[who]) for who in sorted(by_name))


def _character(who: str, interviews: Sequence[Interview]) -> CharacterPresence:
    asked = grouped(interviews, lambda interview: (interview.checkpoint, FACETS.index(interview.facet)))
    scores = tuple(_score(asked[key]) for key in sorted(asked))
    return CharacterPresence(
        who=who,
        scores=scores,
        gate=_gate(scores, interviews),
        leaks=sum(interview.leak is True for interview in interviews),
        drift={
            facet: drift_of(
                {s.checkpoint: s.value for s in scores if s.facet == facet and s.value is not None}
            )
            for facet in FACETS
        },
    )


def _score(answers: Sequence[Interview]) -> FacetScore:
    """The mean of the answers' own scores."""
    verdicts = [answer.verdict for answer in answers if isinstance(answer.verdict, Verdict)]
    totals = (severity(one) + sum(fault.severity for fault in one.others) for one in verdicts)
    scores = [max(0, FULL - PENALTY * total) for total in totals]
    lost = len(answers) - len(scores)
    return FacetScore(
        checkpoint=answers[0].checkpoint,
        facet=answers[0].facet,
        value=fmean(scores) if len(scores) >= lost else None,
        best=(sum(scores) + FULL * lost) / len(answers),
        worst=sum(scores) / len(answers),
        answers=len(scores),
        unmeasured=lost,
    )


def _best(score: FacetScore) -> float:
    return score.best


def _gate(scores: Sequence[FacetScore], interviews: Sequence[Interview]) -> Gate:
    """A pass must hold whatever the missing verdicts were, and so must a failure."""
    # A character who has no relations is asked about none, and is judged on traits alone.
    facets = [own for facet in GATE_FACETS if (own := [score for score in scores if score.facet == facet])]

    def holds(read: Callable[[FacetScore], float]) -> bool:
        return all(sum(read(score) >= GATE_SCORE for score in own) >= GATE_SHARE * len(own) for own in facets)

    if any(interview.leak is True for interview in interviews) or not holds(_best):
        return "fail"
    first = scores[0].checkpoint
    doubt = any(_may_hide_a_leak(interview) for interview in interviews if interview.checkpoint == first)
    return "pass" if facets and not doubt and holds(lambda score: score.worst) else "unknown"


def _may_hide_a_leak(interview: Interview) -> bool:
    unjudged = interview.answer is not None and isinstance(interview.verdict, Unmeasured)
    return isinstance(interview.leak, Unmeasured) or (unjudged and interview.facet == "knowledge")


def facet_mean(
    character: CharacterPresence,
    facet: Facet,
    read: Callable[[FacetScore], float | None] = lambda score: score.value,
) -> float | None:
    """Over the checkpoints that have a score."""
    values = [
        value for score in character.scores if score.facet == facet and (value := read(score)) is not None
    ]
    return fmean(values) if values else None


def facet_tally(
    casts: Casts, facet: Facet, read: Callable[[FacetScore], float | None] = lambda score: score.value
) -> Tally:
    """Averaged over checkpoints, characters and runs in turn, so that every story counts alike."""
    replays = []
    counts: Counter[str] = Counter()
    for (story, _), cast in casts.items():
        if means := [mean for character in cast if (mean := facet_mean(character, facet, read)) is not None]:
            replays.append((story, fmean(means)))
        counts[story] += sum(s.facet == facet and s.value is not None for one in cast for s in one.scores)
    return Tally.averaged(by_story(replays), counts)


def presence_of(casts: Casts, resampling: Resampling) -> PresenceFigures:
    incomplete = {s.facet for cast in casts.values() for one in cast for s in one.scores if s.unmeasured}
    figures = {}
    for facet in FACETS:
        figure = estimate(facet_tally(casts, facet), SCORE, resampling)
        if facet in incomplete:
            least, most = facet_tally(casts, facet, lambda s: s.worst), facet_tally(casts, facet, _best)
            if least.value is not None and most.value is not None:
                figure = figure.model_copy(update={"bounds": Interval(low=least.value, high=most.value)})
        figures[facet] = figure
    return PresenceFigures.model_validate(figures)
