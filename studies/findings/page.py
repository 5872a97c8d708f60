"""Make the tables and figures of docs/findings.md again from the bundles. No model is called."""

import argparse
from functools import partial
from pathlib import Path

import animask
from animask.outputs.charts import drawing
from animask.outputs.charts import kinds as charts
from animask.outputs.charts.plots import plots
from animask.outputs.wording import paper
from studies.audition.page import short_name
from studies.findings.evidence import Evidence
from studies.findings.tables import TABLES
from studies.slots import fill_slots

HERE = Path(__file__).parent
ADDITIONS = HERE.parent / "additions"
PAGE = HERE.parents[1] / "docs" / "findings.md"


def with_tables(page: str, found: Evidence) -> str:
    return fill_slots(page, lambda name: TABLES[name](found))


def _bare_page() -> str:
    return "".join(f"## {name.capitalize()}\n\n<!-- table: {name} -->\n<!-- end -->\n\n" for name in TABLES)


def figures(found: Evidence) -> dict[str, str]:
    """SVG, by file name."""
    labelled = {
        "By the judge": found.by_judge.decisions,
        "By the second labeller": found.by_second.decisions,
        "… with its own sets": found.by_second_alone.decisions,
    }
    rows = [charts.ChartRow(by, one.efficacy, one.noise_floor) for by, one in labelled.items()]
    efficacy = partial(
        charts.forest,
        rows,
        "share",
        "Per cent of decision points",
        band=paper.RANGES["efficacy"],
        beside="by chance",
    )
    key = (
        "Filled: efficacy. Hollow: its noise floor. Lines: 95% intervals.",
        "Shaded: the paper's six actors.",
    )
    curves = next(plot for plot in plots(found.results, short_name) if plot.name == "curves")
    return {
        "findings-curves.svg": drawing.svg(curves.build, title=curves.title, subtitle=curves.notes),
        "findings-efficacy.svg": drawing.svg(efficacy, title="Efficacy against chance", subtitle=key),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m studies.findings.page", description=__doc__)
    parser.add_argument(
        "--bundles", type=Path, default=HERE, help="other bundles; their page goes beside them"
    )
    asked = parser.parse_args()
    ours = asked.bundles.resolve() == HERE.resolve()
    try:
        found = Evidence.of(asked.bundles, ADDITIONS if ours else None)
    except animask.AnimaskError as error:
        parser.exit(2, f"{asked.bundles}: {error}\n")
    if ours:
        page, words = PAGE, PAGE.read_text("utf-8")
    else:  # The manual's words are about its own bundles.
        page, words = asked.bundles / PAGE.name, _bare_page()
    page.write_text(with_tables(words, found), "utf-8")
    (images := page.parent / "images").mkdir(exist_ok=True)
    for name, drawn in figures(found).items():
        (images / name).write_text(drawn, "utf-8")
    print(f"Wrote {page} and its figures, from {len(found.results.stories)} stories.")


if __name__ == "__main__":
    main()
