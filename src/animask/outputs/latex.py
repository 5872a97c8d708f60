"""A study's figures as LaTeX tables. They need the booktabs package and no other."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from animask.core.file_names import UniqueNames
from animask.measures.decisions.metrics import Labels
from animask.measures.decisions.records import LEVELS
from animask.measures.metric import FigureGroup, Unit
from animask.outputs.latex_layout import NumberCell, TableRow, breakable, escaped, tables
from animask.outputs.methods import methods_text
from animask.outputs.wording import paper
from animask.outputs.wording.glossary import CONDUCT, CURVES, NET, PLAYED, PRESENCE, TERMS
from animask.outputs.wording.groups import plain_groups
from animask.outputs.wording.numbers import detected
from animask.results.records import ConditionResult, Results
from animask.stats.figure import Figure
from animask.storage.rows import condition_name

_PLAYED = tuple(metric.key for metric in PLAYED if metric.key != "noise_floor")
_FRESH = (*(metric.key for metric in NET), "noise_floor")
_FACETS, _SCALES = (tuple(metric.key for metric in metrics) for metrics in (PRESENCE, CURVES))
_LEVELS = (*LEVELS, "other")
_LONGEST_WORD = 20
_REHEARSAL = "Rehearsal on the mock: these figures mean nothing."
_CORRECTED = ("adherence", "default_inside", "cross_kept", "net_effect")

LatexRow = tuple[list[str], list[Figure]]
"""The cells that name and count, then the figures."""


@dataclass(frozen=True)
class _Table:
    name: str
    part: str
    """The field of a condition's results that holds the figures."""
    figures: tuple[str, ...]
    caption: str


_TABLES = (
    _Table("decisions", "decisions", _PLAYED, "Played actions against the default, at all measured points."),
    _Table(
        "decisions-gated", "decisions_gated", _PLAYED, "Played actions of characters who passed the gate."
    ),
    _Table("controls", "decisions", _FRESH, "The persona's effect on fresh draws, and efficacy by chance."),
    _Table(
        "conduct",
        "conduct",
        tuple(metric.key for metric in CONDUCT),
        "Each arm by itself, and the share of each level with the persona.",
    ),
    _Table("presence", "presence", _FACETS, "Presence of the persona in interviews, from 0 to 100."),
    _Table("curves", "curves", _SCALES, "Story curves: replay minus canon, on scales from 1 to 7."),
    _Table("convergence", "convergence", _SCALES, "Spread across stories at the end: canon minus replay."),
)
_COMPARED = (
    ("decisions", "net_effect"),
    ("decisions", "net_shift"),
    ("decisions", "adherence"),
    ("decisions", "efficacy"),
    ("conduct", "in_character"),
    ("conduct", "mean_level"),
)


def _control_arms(condition: ConditionResult) -> Iterator[LatexRow]:
    for arm, one in condition.decisions.control_arms.items():
        counts = (one.points, one.unmeasured, sum(one.persona.lost.values()), sum(one.control.lost.values()))
        yield [arm, *map(str, counts)], [one.net_effect, one.net_shift]


def _recall(condition: ConditionResult) -> Iterator[LatexRow]:
    splits = {split.group: split for split in condition.splits if split.by == "recall"}
    for finding, stories in (condition.recall or {}).items():
        # With one finding for all stories there is no split, and the group is the whole condition.
        if stories and (group := splits.get(finding) or (len(stories) == condition.stories and condition)):
            figures = [group.decisions.net_effect, group.decisions.net_shift]
            figures += (getattr(group.curves, scale) for scale in _SCALES)
            yield [finding.replace("_", " "), str(len(stories))], figures


def _retold(condition: ConditionResult) -> Iterator[LatexRow]:
    if condition.retold and condition.retold_curves:
        for lead, scales in (
            (["deviation", "raw"], condition.curves),
            (["deviation", "retold"], condition.retold_curves),
            (["convergence", "raw"], condition.convergence),
            (["convergence", "retold"], condition.retold.convergence),
        ):
            yield lead, [getattr(scales, scale) for scale in _SCALES]


def _authors_choices(condition: ConditionResult) -> Iterator[LatexRow]:
    if found := condition.authors_choices:
        sources: dict[str, Labels] = {"author": found.author, "played": found.played, **found.arms}
        for source, labels in sources.items():
            shares = [Figure(value=labels.shares[level]) for level in _LEVELS]
            yield [source, str(labels.n)], [*shares, found.level_gap.get(source, Figure())]


def _corrected(condition: ConditionResult) -> Iterator[LatexRow]:
    if found := condition.corrected:
        yield ["judge", ""], [getattr(condition.decisions, name) for name in _CORRECTED]
        yield ["corrected", str(found.labelled)], [found.decisions[name] for name in _CORRECTED]


def _implied(condition: ConditionResult) -> Iterator[LatexRow]:
    for implied, played in condition.decisions.played_by_implied.items():
        if total := sum(played.values()):
            yield [implied, str(total)], [Figure(value=played[level] / total) for level in _LEVELS]


@dataclass(frozen=True)
class _Control:
    """A table that is written only when it has rows. A condition may have several."""

    name: str
    rows: Callable[[ConditionResult], Iterator[LatexRow]]
    lead: tuple[str, ...]
    figures: tuple[str, ...]
    caption: str


_CONTROLS = (
    _Control(
        "control-arms",
        _control_arms,
        ("Arm", "Points", "Unmeasured", "Lost, persona", "Lost, control"),
        ("net_effect", "net_shift"),
        "The persona arm minus each control arm, and the draws that each lost.",
    ),
    _Control(
        "recall",
        _recall,
        ("Ending", "Stories"),
        ("net_effect", "net_shift", *_SCALES),
        "Net figures and curve deviations, by whether the actor knew the ending.",
    ),
    _Control(
        "retold", _retold, ("Figure", "Text"), _SCALES, "Story curves, before and after the common retelling."
    ),
    _Control(
        "authors-choices",
        _authors_choices,
        ("Source", "Actions"),
        (*_LEVELS, "level_gap"),
        "Level shares of the author's choices and the actor's, and the mean level minus the author's.",
    ),
    _Control(
        "corrected",
        _corrected,
        ("Rates", "Labels"),
        _CORRECTED,
        "Rates as judged, and corrected by a person's labels for errors in classifying actions.",
    ),
    _Control(
        "implied",
        _implied,
        ("Implied", "Points"),
        _LEVELS,
        "The levels played, as shares of the points at which the persona implied each level.",
    ),
)


def latex_files(results: Results) -> dict[str, str]:
    """The text of each file, by its name."""
    files = {}
    for table in _TABLES:
        rows = [_row(condition, table) for condition in results.conditions]
        counted = ["Stories", "Points"] if table.part.startswith("decisions") else ["Stories"]
        files[f"{table.name}.tex"] = _table(results, table.name, table.caption, counted, table.figures, rows)
    if results.comparisons:
        rows = [
            (
                [
                    f"{condition_name(one.condition)} minus {condition_name(one.baseline)}",
                    str(len(one.stories)),
                ],
                [getattr(one, part).get(name, Figure()) for part, name in _COMPARED],
            )
            for one in results.comparisons
        ]
        caption = "Differences between conditions, paired on the stories that both played."
        compared = [name for _, name in _COMPARED]
        files["comparisons.tex"] = _table(results, "comparisons", caption, ["Stories"], compared, rows)
    if results.remedies:
        files["remedies.tex"] = _remedies(results)
    for control in _CONTROLS:
        rows = [
            ([condition_name(condition.condition), *map(str, lead)], figures)
            for condition in results.conditions
            for lead, figures in control.rows(condition)
        ]
        if rows:
            name = control.name
            files[f"{name}.tex"] = _table(results, name, control.caption, control.lead, control.figures, rows)
    if results.other_judges:
        files |= {"judges.tex": _judges(results), "judge-agreement.tex": _judge_agreement(results)}
    files["paper.tex"] = _papers_table()
    names = UniqueNames()
    for group in plain_groups(results):
        name = names.take(group.key)
        files[f"{name}.tex"] = _of_group(results, name, group)
    paragraphs = "\n\n".join(breakable(text, _LONGEST_WORD) for text in methods_text(results).split("\n\n"))
    files["methods.tex"] = f"{{\\setlength{{\\emergencystretch}}{{3em}}%\n{paragraphs}\\par}}\n"
    return files


def _of_group(results: Results, name: str, group: FigureGroup) -> str:
    keys = [metric.key for metric in group.metrics]
    rows: list[LatexRow] = []
    for one in results.conditions:
        figures = [group.figures(one).get(key, Figure()) for key in keys]
        rows.append(([one.title, str(max(figure.stories for figure in figures))], figures))
    return _table(results, name, escaped(f"{group.title}. {group.caption}"), ["Stories"], keys, rows)


def _remedies(results: Results) -> str:
    """One file, so that movement is not quoted without persona fit."""
    rows: list[LatexRow] = []
    for one in results.remedies:
        changes = (
            one.net_shift,
            one.endings,
            one.adherence,
            *map(one.presence.__getitem__, _FACETS),
            one.cost,
        )
        figures = [*(one.curves[scale].share for scale in _SCALES), *(each.difference for each in changes)]
        rows.append(([f"{one.actor} (remedy {one.remedy})", str(len(one.stories))], figures))
    caption = (
        "Remedies against the plain actor, paired by story. For each curve, the share of the gap to the canon "
        "that was closed, where that gap is clear of zero. Then differences, the cost in dollars to play a replay."
    )
    names = (*_SCALES, "net_shift", "endings", "adherence", *_FACETS, "cost")
    return _table(results, "remedies", caption, ["Stories"], names, rows)


def _judges(results: Results) -> str:
    judges = [(results.design.judge, results.conditions)]
    judges += (
        (other.judge + " (rehearsal)" * other.rehearsal, other.conditions) for other in results.other_judges
    )
    shown = (*_COMPARED, *(("curves", scale) for scale in _SCALES))
    rows: list[LatexRow] = [
        (
            [f"{one.title}, by {judge}", str(one.replays)],
            [getattr(getattr(one, part), name) for part, name in shown],
        )
        for own in results.conditions
        for judge, conditions in judges
        for one in conditions
        if one.condition == own.condition
    ]
    caption = "The same replays, as each judge rated them. Curves are replay minus canon."
    return _table(results, "judges", caption, ["Replays"], [name for _, name in shown], rows)


def _judge_agreement(results: Results) -> str:
    rows = [
        TableRow(
            [f"{other.judge}: {one.question.replace('_', ' ')}", str(one.n)],
            [
                *(
                    _cell(each, "z.2f")
                    for each in (one.same, Figure(value=one.kappa), Figure(value=one.weighted_kappa))
                ),
                _cell(one.gap or Figure(), "+z.2f"),
            ],
        )
        for other in results.other_judges
        for one in other.agreement
    ]
    rehearsal = results.rehearsal or any(other.rehearsal for other in results.other_judges)
    caption = (
        f"{_REHEARSAL + ' ' if rehearsal else ''}Agreement with the judge "
        f"{breakable(results.design.judge, _LONGEST_WORD)}, on the items that both answered. The gap is the "
        r"other judge minus that one, in steps of the scale. Any brackets hold 95\% intervals across stories."
    )
    heads = ("Same", "Kappa", "Weighted kappa", "Mean gap")
    return tables("judge-agreement", caption, ["Question", "Items"], heads, rows)


def _papers_table() -> str:
    terms = [TERMS[key] for key in paper.KEYS]
    rows = [
        TableRow(
            [actor],
            [
                _cell(Figure(value=value), _form(term.unit, False))
                for term, value in zip(terms, values, strict=True)
            ],
        )
        for actor, values in paper.ACTORS.items()
    ]
    caption = (
        f"The paper's figures, not measured in this study: published by {paper.CITATION}, from the authors' "
        f"{paper.STORIES} stories, prompts and judge."
    )
    return tables("paper", escaped(caption), ["The paper's actor"], [*map(_heading, paper.KEYS)], rows)


def _heading(key: str) -> str:
    return key.replace("_", " ").capitalize()


def _row(condition: ConditionResult, table: _Table) -> LatexRow:
    part = getattr(condition, table.part)
    figures: list[Figure] = [getattr(part, name) for name in table.figures]
    counts = [max(figure.stories for figure in figures), *([part.points] if hasattr(part, "points") else [])]
    return [condition_name(condition.condition), *map(str, counts)], figures


def _table(
    results: Results,
    name: str,
    caption: str,
    counted: Sequence[str],
    figures: Sequence[str],
    rows: Sequence[LatexRow],
) -> str:
    shown = [figure for _, row in rows for figure in row]
    notes = [_REHEARSAL if results.rehearsal else "", caption]
    if any(figure.low is not None for figure in shown):
        notes.append(r"Brackets hold 95\% intervals across stories.")
    elif any(figure.stories for figure in shown):
        notes.append("There are too few stories for intervals across stories.")
    if any(map(_starred, shown)):
        notes.append(r"$^{*}$: $p<0.05$ after Holm's correction, and the interval is clear of zero.")
    heads = [*map(_heading, figures)]
    units = {metric.key: metric.unit for group in results.figure_groups for metric in group.metrics}
    differences = name in ("comparisons", "remedies")
    forms = [_form(units.get(key, "gap" if key == "level_gap" else "number"), differences) for key in figures]
    cells = [TableRow(lead, [*map(_cell, row, forms)]) for lead, row in rows]
    return tables(name, " ".join(filter(None, notes)), ["Condition", *counted], heads, cells)


def _form(unit: Unit, difference: bool) -> str:
    return f"{'+' if difference or unit.endswith('gap') else ''}z.{1 if unit == 'score' else 2}f"


def _cell(figure: Figure, form: str) -> NumberCell:
    value = "" if figure.value is None else f"{figure.value:{form}}{'^{*}' if _starred(figure) else ''}"
    known = figure.low is not None and figure.high is not None
    return NumberCell(value, f"[{figure.low:{form}}, {figure.high:{form}}]" if known else "")


def _starred(figure: Figure) -> bool:
    return figure.p_holm is not None and detected(figure)
