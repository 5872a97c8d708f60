"""A second labeller for every action of the study. Write its blind sheet, from the bundles with text that `run` left.

`animask label` is for a person's labels, and its reports say so. These are a model's, so they are kept apart.
An action's id comes from the hash of its call, which a bundle without text still has.
"""

import argparse
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import animask
from animask.measures.decisions.records import Level
from animask.outputs.tables.label_sheet import read_sheet, sheet_of
from animask.storage.labels import Action, actions_of
from animask.storage.rows import ReplayRow, StoryRow

FILE = "second-labels.csv"


def actions(row: ReplayRow, story: StoryRow) -> Iterable[Action]:
    return (replace(one, id=f"act-{one.call[:14]}") for one in actions_of(row, story))


def by_place(found: Iterable[Action], levels: Mapping[str, Level]) -> dict[tuple[int, str, int], Level]:
    return {(one.point.turn, one.source, one.number): levels[one.id] for one in found if one.id in levels}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m studies.findings.second_labels", description=__doc__)
    parser.add_argument("bundles", type=Path, nargs="+")
    parser.add_argument("--besides", type=Path, help=f"a {FILE}, whose actions are left off the sheet")
    parser.add_argument("--out", type=Path, required=True, help=f"the sheet; its id and level go into {FILE}")
    asked = parser.parse_args()
    with animask.open_study(*asked.bundles) as rows:
        stories = {story.name: story for story in rows.stories}
        found = {one.id: one for row in rows.replays() for one in actions(row, stories[row.story])}
    done = read_sheet(asked.besides, found) if asked.besides else {}
    with asked.out.open("xb") as sheet:  # Hashes are in no telling order.
        sheet.write(sheet_of([found[name] for name in sorted(found.keys() - done)], {}))


if __name__ == "__main__":
    main()
