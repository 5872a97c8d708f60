"""A study's figures as LaTeX tables. They need the booktabs package and no other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from animask.stats.figure import Figure
from animask.study.export.methods import condition_name, methods_text
from animask.study.results_records import ConditionResult, Results

_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        # At the start of a row, these would be read as part of the line break before it.
        **{character: f"{{{character}}}" for character in "[]*"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
    }
)
_SIGNED = ("shift", "net_effect", "net_shift", "distance", "mood", "intensity", "tension", "warmth")
_PLAYED = ("adherence", "default_inside", "efficacy", "persona_wins", "overridden", "shift", "cross_kept")
_FRESH = ("net_effect", "net_shift", "distance", "noise_floor")
_FACETS = ("traits", "relations", "knowledge")
_SCALES = ("mood", "intensity", "tension", "warmth")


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
    _Table("presence", "presence", _FACETS, "Presence of the persona in interviews, from 0 to 100."),
    _Table("curves", "curves", _SCALES, "Story curves: replay minus canon, on scales from 1 to 7."),
    _Table("convergence", "convergence", _SCALES, "Spread across stories: canon minus replay."),
)
_COMPARED = (
    ("decisions", "net_effect"),
    ("decisions", "net_shift"),
    ("decisions", "adherence"),
    ("decisions", "efficacy"),
)


def escaped(text: str) -> str:
    """Text that LaTeX prints as it is, on one line."""
    printable = "".join(character if character.isprintable() else " " for character in text)
    return re.sub(r"-(?=-)", "-{}", " ".join(printable.split()).translate(_ESCAPES))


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
        names = [name for _, name in _COMPARED]
        files["comparisons.tex"] = _table(results, "comparisons", caption, ["Stories"], names, rows)
    files["methods.tex"] = "\n\n".join(map(escaped, methods_text(results).split("\n\n"))) + "\n"
    return files


def _row(condition: ConditionResult, table: _Table) -> tuple[list[str], list[Figure]]:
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
    rows: Sequence[tuple[list[str], list[Figure]]],
) -> str:
    shown = [figure for _, row in rows for figure in row]
    notes = ["Rehearsal on the mock: these figures mean nothing." if results.rehearsal else "", caption]
    if any(figure.low is not None for figure in shown):
        notes.append(r"Brackets hold 95\% intervals across stories.")
    else:
        notes.append("There are too few stories for intervals across stories.")
    if any(map(_starred, shown)):
        notes.append(r"$^{*}$: $p<0.05$ after Holm's correction.")
    heads = [*counted, *(figure.replace("_", " ").capitalize() for figure in figures)]
    lines = [
        r"% Written by animask. It needs \usepackage{booktabs}.",
        r"\begin{table*}",
        r"\centering\footnotesize\setlength{\tabcolsep}{3pt}",
        rf"\caption{{{' '.join(filter(None, notes))}}}",
        rf"\label{{tab:animask-{name}}}",
        rf"\begin{{tabular}}{{l{'c' * len(heads)}}}",
        r"\toprule",
        _line(["Condition", *heads]),
        r"\midrule",
        *(line for lead, row in rows for line in _lines(lead, row, figures, name == "comparisons")),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table*}",
    ]
    return "\n".join([*lines, ""])


def _lines(lead: list[str], row: list[Figure], names: Sequence[str], differences: bool) -> Iterator[str]:
    """The values, and under them the intervals, which would make one line too wide for a page."""
    values, intervals = [], []
    for name, figure in zip(names, row, strict=True):
        form = f"{'+' if differences or name in _SIGNED else ''}z.{1 if name in _FACETS else 2}f"
        star = "^{*}" if _starred(figure) else ""
        values.append("--" if figure.value is None else f"${figure.value:{form}}{star}$")
        known = figure.low is not None and figure.high is not None
        intervals.append(rf"{{\scriptsize $[{figure.low:{form}}, {figure.high:{form}}]$}}" if known else "")
    yield _line([*map(escaped, lead), *values])
    if any(intervals):
        yield _line([*[""] * len(lead), *intervals])


def _starred(figure: Figure) -> bool:
    return figure.p_holm is not None and figure.p_holm < 0.05


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
