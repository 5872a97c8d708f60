"""The tables of docs/findings.md. Each is its rows of cells, the heading first."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from animask.audition.outputs.wording import FIGURES
from animask.measures.decisions.points import ARMS
from animask.measures.decisions.records import LEVELS
from animask.measures.metric import difference_in
from animask.outputs.wording import paper
from animask.outputs.wording.glossary import CONDUCT, CURVES, DECISIONS, PRESENCE, TERMS
from animask.outputs.wording.numbers import MISSING, number, with_interval
from animask.stats.figure import Figure
from animask.storage.rows import Condition
from studies.audition import page as auditions
from studies.findings.evidence import FAMOUS, Evidence, Labelled, share

Table = Iterator[Sequence[object]]

_LABELLERS = ("Judge", "Second labeller")
_ALONE = "… with its own sets"


def stories(found: Evidence) -> Table:
    yield "Story", "Famous", "Freeze", "Cast", "Rounds", "Turns", "Points", "Ended by"
    plain = [one for one in found.results.replays if one.actor == found.plain.actor and not one.remedy]
    for story in sorted(found.results.stories, key=lambda story: (story.name not in FAMOUS, story.title)):
        runs = [
            (one.rounds, one.turns, one.points, str(one.ended_by).replace("_", " "))
            for one in plain
            if one.story == story.name
        ]
        famous, freeze = "yes" if story.name in FAMOUS else "no", number(story.freeze, "share")
        each = (", ".join(map(str, column)) for column in zip(*runs, strict=True))
        yield story.title, famous, freeze, len(story.cast), *each


def agreement(found: Evidence) -> Table:
    return _confusion(found.twice_labelled, "actions")


def sets(found: Evidence) -> Table:
    """By the level that each put first."""
    pairs = zip(found.by_judge.points, found.second_sets, strict=True)
    return _confusion([(one.story, one.implied.level, own.level) for one, own in pairs if own], "points")


def _confusion(both: Sequence[tuple[str, str, str]], items: str) -> Table:
    """From each item's story, the judge's level and the second labeller's."""
    yield "Second labeller (rows), judge (columns)", *LEVELS, "The same"
    for level in LEVELS:
        judged = [first for _, first, second in both if second == level]
        yield level, *map(judged.count, LEVELS), f"{judged.count(level)} of {len(judged)}"
    same = share([(story, first == second) for story, first, second in both])
    judged = [first for _, first, _ in both]
    yield f"All {len(both)} {items}", *map(judged.count, LEVELS), with_interval(same, "share")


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


def recall(found: Evidence) -> Table:
    titles = {story.name: story.title for story in found.results.stories}
    yield "Asked for the ending", "Stories"
    for finding, names in (found.plain.recall or {}).items():
        yield (
            finding.replace("_", " ").capitalize(),
            ", ".join(sorted(titles[name] for name in names)) or "None",
        )


def presence(found: Evidence) -> Table:
    checks = found.plain.checks
    yield "Figure", "Here"
    for term in PRESENCE:
        yield term.name, with_interval(getattr(found.plain.presence, term.key), "fine_score")
    faults = sum(count for kind, count in checks.violations.items() if kind != "none")
    yield "Answers with a violation", f"{faults} of {checks.answers}"
    yield "Characters who pass the gate", f"{checks.gate.get('pass', 0)} of {sum(checks.gate.values())}"


def decisions(found: Evidence) -> Table:
    each = [one.decisions for one in (found.by_judge, found.by_second, found.by_second_alone)]
    yield f"At {each[0].points} points", *_LABELLERS, _ALONE, "The paper's six actors"
    for term in DECISIONS:
        published = " to ".join(number(limit, term.unit) for limit in paper.RANGES.get(term.key, ()))
        yield (
            term.name,
            *(with_interval(getattr(one, term.key), term.unit) for one in each),
            published or MISSING,
        )


def arms(found: Evidence) -> Table:
    yield "Fresh draws", "Arm", *_LABELLERS, _ALONE
    for name, figure in (
        ("Inside the accepted set", Labelled.inside),
        ("Inside the set of a point from another story", Labelled.inside_another_set),
        ("Of those outside, tamer than the set", Labelled.misses_below),
    ):
        for arm in ARMS:
            each = (figure(one, arm) for one in (found.by_judge, found.by_second, found.by_second_alone))
            yield name, arm, *(with_interval(one, "share") for one in each)


def levels(found: Evidence) -> Table:
    yield "Source", "Labelled by", *LEVELS
    sources = [
        ("Implied by the persona", by, one.decisions.implied)
        for by, one in zip(_LABELLERS, (found.by_judge, found.by_second_alone), strict=True)
    ]
    if found.plain.authors_choices:
        sources.append(("The authors' own choices", _LABELLERS[0], found.plain.authors_choices.author))
    for by, one in zip(_LABELLERS, (found.by_judge.decisions, found.by_second.decisions), strict=True):
        sources.append(("Played", by, one.played))
        sources += [
            ("Drawn with the persona", by, one.arms["persona"]),
            ("Drawn without it", by, one.arms["default"]),
        ]
    for name, by, labels in sources:
        yield name, by, *(labels.counts[level] for level in LEVELS)


def audition(found: Evidence) -> Table:
    """The free answers are as the second labeller read them."""
    yield "Model", "Measured by", "Net effect", "Mean level without a persona", "Cross kept"
    model = auditions.short_name(found.plain.actor)
    each = found.by_judge, found.by_second, found.by_second_alone
    names = *_LABELLERS, "Second labeller with its own sets"
    replays = [(model, f"These replays, {name.lower()}", by) for name, by in zip(names, each, strict=True)]
    replays += [
        (_title(condition), "Its own replays, second labeller", Labelled(points).relabelled)
        for condition, points in found.compared.points.items()
        if condition.actor != found.plain.actor
    ]
    for actor, source, by in replays:
        yield actor, source, *_how_far(by.decisions.net_effect, by.default_level, by.decisions.cross_kept)
    board = auditions.leaderboard()
    for reading, ranking in (("choice", board.ranking), ("free", auditions.relabelled(board).ranking)):
        for one in ranking:
            if one.mode == reading and not one.by_position:
                cells = _how_far(one.net_effect, one.default_level, one.cross_kept)
                yield auditions.short_name(one.actor), f"Audition, `{reading}`", *cells


def _how_far(net_effect: Figure, level: Figure, cross_kept: Figure) -> Sequence[str]:
    shown = {"net_effect": net_effect, "default_level": level, "cross_kept": cross_kept}
    return [with_interval(figure, FIGURES[name][1]) for name, figure in shown.items()]


def fame(found: Evidence) -> Table:
    obscure = [story.name for story in found.results.stories if story.name not in FAMOUS]
    yield "By the second labeller", "Famous", "Obscure"
    groups = [found.by_second.only(group).decisions for group in (FAMOUS, obscure)]
    for term in (TERMS[key] for key in ("adherence", "default_inside", "net_effect", "net_shift")):
        yield term.name, *(with_interval(getattr(one, term.key), term.unit) for one in groups)


def conditions(found: Evidence) -> Table:
    """Each condition by itself."""
    found = found.compared
    effects = (f"Net effect, {by.lower()}" for by in _LABELLERS)
    yield "Actor", "Stories", "Points", "Endings resolved", *effects, "The labellers agree"
    for one in found.results.conditions:
        own = Labelled(found.points[one.condition])
        yield (
            _title(one.condition),
            one.stories,
            own.decisions.points,
            one.replay_outcomes.endings["resolved"],
            *(
                with_interval(by.decisions.net_effect, TERMS["net_effect"].unit)
                for by in (own, own.relabelled)
            ),
            with_interval(own.agreement, "share"),
        )


def differences(found: Evidence) -> Table:
    """Each other condition less the plain one, on the stories that both played."""
    found = found.compared
    pairs = [pair for pair in found.results.comparisons if pair.baseline == found.plain.condition]
    others = [Labelled(found.points[pair.condition]).relabelled for pair in pairs]
    yield "Less the plain actor", *(_title(pair.condition) for pair in pairs)
    terms = TERMS | {term.key: term for term in CONDUCT}
    for term in (terms[key] for key in ("net_effect", "adherence", "net_shift", "mean_level")):
        gaps = (one.against(found.by_second, term) for one in others)
        yield term.name, *(with_interval(gap, term.difference) for gap in gaps)
    for term in CURVES:
        yield term.name, *(with_interval(pair.curves[term.key], "gap") for pair in pairs)
    for term in PRESENCE:
        cells = (with_interval(pair.presence[term.key], difference_in("fine_score")) for pair in pairs)
        yield f"Presence: {term.name.lower()}", *cells


def _title(condition: Condition) -> str:
    return auditions.short_name(condition.actor) + (f" with `{condition.remedy}`" if condition.remedy else "")


def _p(p: float | None) -> str:
    return MISSING if p is None else f"{p:.3f}"


TABLES: Mapping[str, Callable[[Evidence], Table]] = {
    table.__name__: table
    for table in (
        stories,
        curves,
        endings,
        presence,
        decisions,
        arms,
        levels,
        audition,
        conditions,
        differences,
        fame,
        recall,
        agreement,
        sets,
    )
}
