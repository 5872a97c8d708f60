"""Which lines of a card do work: the whole card against the card without each."""

from collections.abc import Iterator, Sequence

from animask.audition import figures
from animask.audition.figures import LEVEL, Terms, gaps, mean_of, terms
from animask.audition.results import LineEffect, LineVerdict
from animask.audition.rows import LeftOut, Trial
from animask.stats.figure import SHARE, Figure, Quantity
from animask.stats.significance import holm

_TESTS = {"in_character": (figures.in_character, SHARE, 0.05), "level": (figures.level_played, LEVEL, 0.2)}
"""With the least effect that counts. Any change to a prompt moves a model's probabilities a little."""


def line_effects(trials: Sequence[Trial], left_out: Sequence[LeftOut]) -> Iterator[LineEffect]:
    """Both tests of all the lines of one card are one family, for Holm's correction."""
    for whole in trials:
        own = [line for line in left_out if line.trial.key == whole.key]
        family = holm(
            {
                (line.number, name): _tested(
                    gaps(terms([whole], term), terms([line.trial], term)), quantity.difference
                )
                for line in own
                for name, (term, quantity, _) in _TESTS.items()
            }
        )
        for line in own:
            found = {name: family[line.number, name] for name in _TESTS}
            yield LineEffect(
                actor=whole.actor,
                card=whole.card or "",
                mode=whole.mode,
                number=line.number,
                text=line.text,
                in_character=found["in_character"],
                level=found["level"],
                verdict=_verdict(found),
            )


def _tested(found: Terms, quantity: Quantity) -> Figure:
    """Scenes that all agree have no spread to test. They are tested as if one moved half as far."""
    figure = mean_of(found, quantity)
    if figure.method != "unanimous" or not figure.value:
        return figure
    doubted = mean_of({**found, next(iter(found)): [figure.value / 2]}, quantity)
    return doubted.model_copy(update={"value": figure.value})


def _verdict(found: dict[str, Figure]) -> LineVerdict:
    large = {name: one for name, one in found.items() if abs(one.value or 0) >= _TESTS[name][2]}
    shown = {name: one.value or 0 for name, one in large.items() if _small(one.p_holm)}
    if shown:
        return "works_against" if shown.get("in_character", 0) < 0 else "works"
    return "unsure" if any(_small(one.p) for one in large.values()) else "none_shown"


def _small(p: float | None) -> bool:
    return p is not None and p < 0.05
