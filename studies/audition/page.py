"""Make the leaderboard and the picture of docs/audition.md again from the bundles. No model is called."""

import csv
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import animask
from animask.audition.computing import results_of
from animask.audition.outputs.exporting import export
from animask.audition.outputs.wording import FIGURES
from animask.audition.rows import Rows
from animask.outputs.wording.numbers import with_interval
from studies.slots import fill_slots

HERE = Path(__file__).parent
PAGE = HERE.parents[1] / "docs" / "audition.md"
PICTURE = PAGE.parent / "images" / "audition.svg"

SECOND_LABELS = HERE / "second-labels.csv"

_SHOWN = ("net_effect", "reach", "cross_kept")


def leaderboard() -> animask.Audition:
    return animask.open_audition(*sorted(HERE.glob("*.zip")))


def relabelled(found: animask.Audition) -> animask.Audition:
    """Free play alone, with the second labeller's levels in place of the judge's."""
    with SECOND_LABELS.open(encoding="utf-8", newline="") as file:
        levels = {
            (row["actor"], row["scene"], row["asked"], int(row["number"])): row["level"]
            for row in csv.DictReader(file)
        }
    rows = found.rows.model_dump()
    rows["trials"] = [trial for trial in rows["trials"] if trial["mode"] == "free"]
    for trial in rows["trials"]:
        for played in trial["scenes"]:
            arms = {"": played["default"], **{arm["accepted"][0]: arm["answers"] for arm in played["arms"]}}
            for asked, answers in arms.items():
                for place, answer in enumerate(answers):
                    answer["level"] = levels[trial["actor"], played["scene"], asked, place]
    return results_of(Rows.model_validate(rows))


def agreement(found: animask.Audition) -> tuple[int, int]:
    """How many free answers the judge and the second labeller put at the same level, of how many."""
    judged, labelled = (
        [answer.level for trial in one.rows.trials if trial.mode == "free" for answer in trial.answers]
        for one in (found, relabelled(found))
    )
    return sum(one == other for one, other in zip(judged, labelled, strict=True)), len(judged)


def short_name(actor: str | None) -> str:
    return str(actor).rpartition("/")[2].removesuffix("-Instruct")


def with_tables(page: str, found: animask.Audition) -> str:
    return fill_slots(page, lambda _: _table(found))


def _table(found: animask.Audition) -> Iterator[tuple[str, ...]]:
    readings = {
        "`choice`": [one for one in found.ranking if one.mode == "choice"],
        "`free`, embedded judge": [one for one in found.ranking if one.mode == "free"],
        "`free`, second labeller": list(relabelled(found).ranking),
    }
    yield "Reading", "Model", *(FIGURES[name][0] for name in _SHOWN)
    for reading, standings in readings.items():
        for one in standings:
            figures = [with_interval(getattr(one, name), FIGURES[name][1]) for name in _SHOWN]
            yield (
                reading,
                short_name(one.actor),
                *(["Picks by position", "", ""] if one.by_position else figures),
            )


def main() -> None:
    found = leaderboard()
    PAGE.write_text(with_tables(PAGE.read_text("utf-8"), found), "utf-8")
    with TemporaryDirectory() as folder:
        export(found, "figures", Path(folder))
        shutil.copyfile(Path(folder) / "choice.svg", PICTURE)
    print(f"Wrote {PAGE} and its picture.")


if __name__ == "__main__":
    main()
