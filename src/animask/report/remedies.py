"""What is said of each remedy. Movement never stands without persona fit: a random actor also moves a story."""

from dataclasses import dataclass

from animask.report.glossary import CURVES, PRESENCE, Unit
from animask.report.numbers import MISSING, across, bare, detected, number, span
from animask.report.text import counted, line, listed
from animask.stats.figure import FEWEST_STORIES, Figure
from animask.stats.findings import Change, GapClosed
from animask.study.results_records import RemedyResult, Results

WHAT_IT_DOES = {
    "verbalized": "The actor lists actions with probabilities, and the seed draws one.",
    "arc": "The persona also carries the character's arc, and what doing nothing would cost.",
    "recast": "Of several draws, the one nearest the level that the persona implies is kept.",
    "director": "Outside pressure is added when the story stalls. The judge of the curves reads it too.",
}
_DID = {
    "additions": ("addition to a persona", "additions to personas"),
    "candidates": ("candidate or remark noted", "candidates or remarks noted"),
    "moves": ("move played", "moves played"),
    "moves_refused": ("move refused by the guard", "moves refused by the guard"),
    "lost_calls": ("call without an answer", "calls without an answer"),
}


@dataclass(frozen=True)
class Row:
    name: str
    change: Change
    unit: Unit
    difference: Unit


def title(remedy: RemedyResult, results: Results) -> str:
    several = len({one.actor for one in results.remedies}) > 1
    return line(f"{remedy.remedy} on {remedy.actor}" if several else remedy.remedy)


def movement(remedy: RemedyResult) -> list[Row]:
    return [
        Row("Net shift", remedy.net_shift, "gap", "gap"),
        Row("Endings reached", remedy.endings, "share", "share_gap"),
    ]


def fit(remedy: RemedyResult) -> list[Row]:
    return [
        Row("Adherence", remedy.adherence, "share", "share_gap"),
        Row("Net effect", remedy.net_effect, "share_gap", "share_gap"),
        *(Row(f"Presence: {one.key}", remedy.presence[one.key], "score", "score_gap") for one in PRESENCE),
    ]


def price(remedy: RemedyResult) -> list[Row]:
    return [
        Row("Dollars to play", remedy.cost, "money", "money_gap"),
        Row("Calls to play", remedy.calls, "count", "count_gap"),
        Row("Tokens to play", remedy.tokens, "count", "count_gap"),
        Row("Dollars to measure", remedy.measuring_cost, "money", "money_gap"),
    ]


def why_no_share(gap: GapClosed) -> str:
    return "not rated against a canon" if gap.no_share == "unmeasured" else "plain gap not clear of zero"


def did(remedy: RemedyResult) -> str:
    done = [counted(count, *_DID[what]) for what, count in remedy.did.items() if what in _DID]
    same = f" In {remedy.unchanged:,} of them, every turn is the plain one." if remedy.unchanged else ""
    return f"{counted(remedy.replays, 'replay')}{': ' * bool(done)}{listed(done) if done else ''}.{same}"


def remedy_lines(results: Results) -> list[str]:
    said = [_sentence(one, title(one, results)) for one in results.remedies]
    if any(len(one.stories) < FEWEST_STORIES for one in results.remedies):
        said.append(
            "With fewer than five stories a remedy's figures have no interval, and any of them may be chance."
        )
    return said


def _sentence(remedy: RemedyResult, name: str) -> str:
    shares = [
        f"{_told(gap.share, 'share')} in {term.name.lower()}"
        for term in CURVES
        if (gap := remedy.curves[term.key]).share.value is not None
    ]
    if shares:
        closed = f"Share of the gap to the canon that the remedy {name} closed: {listed(shares)}."
    elif all(gap.no_share == "unmeasured" for gap in remedy.curves.values()):
        closed = f"The remedy {name} has no gap to close: no curve was rated against a canon."
    else:
        closed = (
            f"The remedy {name} has no gap to close: the plain actor's is not clear of zero on any curve."
        )
    facets = {
        facet: one.difference for facet, one in remedy.presence.items() if one.difference.value is not None
    }
    worst = min(facets, key=lambda facet: facets[facet].value or 0, default=None)
    changes = [
        f"net shift {_told(remedy.net_shift.difference, 'gap')}",
        f"endings reached {_told(remedy.endings.difference, 'share_gap')}",
        f"adherence {_told(remedy.adherence.difference, 'share_gap')}",
        f"presence at worst {_told(facets[worst], 'score_gap')}" if worst else "presence unmeasured",
    ]
    return f"{closed} Against the plain actor: {', '.join(changes)}, {_price(remedy)}.{_verdict(remedy)}"


def _told(figure: Figure, unit: Unit) -> str:
    value, limits = number(figure.value, unit), across(figure)
    return "unmeasured" if value == MISSING else value + (f" ({span(limits, unit)})" if limits else "")


def _price(remedy: RemedyResult) -> str:
    for change, what in ((remedy.cost, "cost"), (remedy.tokens, "tokens")):
        if change.plain and change.remedied is not None:
            return f"at {bare(change.remedied / change.plain, 'number')} times the {what} of play"
    return "at an unknown cost"


def _verdict(remedy: RemedyResult) -> str:
    if len(remedy.stories) < FEWEST_STORIES:
        return ""
    figures = {f"the gap in {term.name.lower()}": remedy.curves[term.key].share for term in CURVES}
    figures |= {
        row.name.lower().replace(":", " of"): row.change.difference
        for row in (*movement(remedy), *fit(remedy))
    }
    clear = [name for name, figure in figures.items() if detected(figure)]
    return (
        f" A change was detected in {listed(clear)}." if clear else " No change in story or fit was detected."
    )
