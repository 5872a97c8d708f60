"""The tables of docs/findings.md. Each is its rows of cells, the heading first."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from animask.probes.measurements import LEVELS
from animask.report import paper
from animask.report.glossary import CURVES, DECISIONS, PRESENCE, TERMS, Unit
from animask.report.numbers import MISSING, number, with_interval
from animask.stats.findings import Change
from studies.findings.evidence import FAMOUS, Evidence

Table = Iterator[Sequence[object]]


def stories(found: Evidence) -> Table:
    yield "Story", "Famous", "Freeze", "Cast", "Turns", "Points", "Net effect", "Net shift"
    played = {replay.story: replay for replay in found.results.replays if not replay.remedy}
    effects = {one.story: one.decisions for one in found.plain.by_story}
    for story in sorted(found.results.stories, key=lambda story: (story.name not in FAMOUS, story.title)):
        replay, own = played[story.name], effects[story.name]
        yield (
            story.title,
            "yes" if story.name in FAMOUS else "no",
            number(story.freeze, "share"),
            len(story.cast),
            replay.turns,
            replay.points,
            number(own.net_effect.value, "share_gap"),
            number(own.net_shift.value, "gap"),
        )


def curves(found: Evidence) -> Table:
    plain = found.plain
    columns = {"Replay minus canon": plain.curves, "Spread, canon minus replay": plain.convergence}
    if plain.retold_curves:
        columns["Replay minus canon, both retold"] = plain.retold_curves
    yield "Scale", *(cell for title in columns for cell in (title, "Holm's p"))
    for term in CURVES:
        figures = [getattr(scales, term.key) for scales in columns.values()]
        yield term.name, *(cell for one in figures for cell in (with_interval(one, "gap"), _p(one.p_holm)))


def endings(found: Evidence) -> Table:
    kinds = ("resolved", "dissolved", "unresolved")
    yield "Endings, as the judge classed them", *map(str.capitalize, kinds), "Aims achieved"
    for name, outcomes in (("Canons", found.plain.canon_outcomes), ("Replays", found.plain.replay_outcomes)):
        aims = f"{outcomes.aims['achieved']} of {sum(outcomes.aims.values())}"
        yield name, *(outcomes.endings[kind] for kind in kinds), aims


def presence(found: Evidence) -> Table:
    checks = found.plain.checks
    yield "Figure", "Here"
    for term in PRESENCE:
        yield term.name, with_interval(getattr(found.plain.presence, term.key), "fine_score")
    faults = sum(count for kind, count in checks.violations.items() if kind != "none")
    yield "Answers with a violation", f"{faults} of {checks.answers}"
    yield "Characters who pass the gate", f"{checks.gate.get('pass', 0)} of {sum(checks.gate.values())}"


def decisions(found: Evidence) -> Table:
    plain = found.plain
    yield "Figure", f"All {plain.decisions.points} points", "The paper's six actors"
    for term in DECISIONS:
        limits = paper.RANGES.get(term.key, ())
        published = " to ".join(number(limit, term.unit) for limit in limits) or MISSING
        yield term.name, with_interval(getattr(plain.decisions, term.key), term.unit), published


def arms(found: Evidence) -> Table:
    yield "Fresh draws", "With the persona", "Without it"
    for name, figure in (
        ("Inside the accepted set", found.inside),
        ("Inside the set of a point from another story", found.inside_another_set),
        ("Of those outside, tamer than the set", found.misses_below),
    ):
        yield name, with_interval(figure("persona"), "share"), with_interval(figure("default"), "share")


def levels(found: Evidence) -> Table:
    labels, authors = found.plain.decisions, found.plain.authors_choices
    sources = {
        "Implied by the persona": (labels.implied, None),
        "Played": (labels.played, "played"),
        "Drawn with the persona": (labels.arms["persona"], "persona"),
        "Drawn without it": (labels.arms["default"], "default"),
    }
    if authors:
        sources["The authors' own choices"] = (authors.author, None)
    yield "Source", *LEVELS, "Mean level minus the author's"
    for name, (counted, key) in sources.items():
        gap = with_interval(authors.level_gap[key], "gap") if authors and key else MISSING
        yield name, *(counted.counts[level] for level in LEVELS), gap


def fame(found: Evidence) -> Table:
    """Without intervals, which take five stories a side."""
    groups = found.effects(famous=True), found.effects(famous=False)
    yield (
        "Figure",
        *(f"{name}, {one.points} points" for name, one in zip(("Famous", "Obscure"), groups, strict=True)),
    )
    for term in (TERMS[key] for key in ("adherence", "default_inside", "net_effect", "net_shift")):
        yield term.name, *(number(getattr(one, term.key).value, term.unit) for one in groups)


def remedy(found: Evidence) -> Table:
    for tried in found.results.remedies:
        yield f"On {len(tried.stories)} stories", "Plain", f"With `{tried.remedy}`", "Difference"
        changes: list[tuple[str, Unit, Unit, Change]] = [
            *((f"{term.name}, minus the canon's", "gap", "gap", tried.curves[term.key]) for term in CURVES),
            ("Endings resolved", "share", "share_gap", tried.endings),
            ("Adherence", "share", "share_gap", tried.adherence),
            ("Net effect", "share_gap", "share_gap", tried.net_effect),
            ("Net shift", "gap", "gap", tried.net_shift),
            *((term.name, "fine_score", "score_gap", tried.presence[term.key]) for term in PRESENCE),
            ("Tokens to play a replay", "count", "count_gap", tried.tokens),
        ]
        for name, unit, gap, change in changes:
            yield (
                name,
                number(change.plain, unit),
                number(change.remedied, unit),
                with_interval(change.difference, gap),
            )


def _p(p: float | None) -> str:
    return MISSING if p is None else f"{p:.3f}"


TABLES: Mapping[str, Callable[[Evidence], Table]] = {
    table.__name__: table
    for table in (stories, curves, endings, presence, decisions, arms, levels, fame, remedy)
}
