"""A second labeller for the accepted sets. Write its blind sheets, from the bundles with text that `run` left.

A row has a card and what its owner has witnessed, and no label of the judge's. A later point of a replay would show
what was played at an earlier one, so they are on different sheets: give each sheet to a fresh labeller.
"""

import argparse
import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import animask
from animask.measures.decisions.implied import adjacent
from animask.measures.decisions.records import LEVELS, DecisionPoint, Implied
from animask.models.prompting import prompt_file
from animask.outputs.tables.writers import inert
from animask.replay.events import Acted
from animask.replay.settings import ReplaySettings
from animask.replay.state import State
from animask.replay.view import view_of
from animask.storage.rows import ReplayRow
from animask.stories.decoding import text_and_warnings
from animask.worlds.passages import last_that_fit
from animask.worlds.schema import World

FILE = "second-sets.csv"

_TOKENS_OF_STORY = 800
_ANSWERS = ("id", "level", "also")
_SHOWN = ("whose turn", "persona", "what they know", "what has happened since")
_SETS: dict[tuple[str, str], Implied] = {
    (level, also or ""): Implied(level=level, also=also)
    for level in LEVELS
    for also in (None, *adjacent(level))
}


def points(row: ReplayRow) -> Iterator[tuple[str, DecisionPoint]]:
    """Each with an id, from the hash of its played turn's call."""
    if row.replay and row.measurements:
        calls = {turn.number: turn.call for turn in row.replay.turns}
        yield from ((f"set-{calls[point.turn][:14]}", point) for point in row.measurements.decisions)


def read(path: Path) -> dict[str, Implied]:
    text, _ = text_and_warnings(path.read_bytes())
    commas = io.StringIO(re.sub(r"[;\t]", ",", text.lower()), newline="")
    lines = ([cell.strip() for cell in line] for line in csv.reader(commas))
    header, *rest = [line for line in lines if any(line)] or [[]]
    if tuple(header[:3]) != _ANSWERS:
        raise animask.InputError(f"{path} must begin with the headings {', '.join(_ANSWERS)}.")
    rows = [[*line, "", ""][:3] for line in rest]
    if wrong := [row for row in rows if not row[0] or (row[1], row[2]) not in _SETS]:
        raise animask.InputError(
            f"{path} has the row {wrong[0]}. Each needs an id, a level ({', '.join(LEVELS)}), and under "
            "`also` a neighbouring level or nothing."
        )
    return {name: _SETS[level, also] for name, level, also in rows}


def _cells(row: ReplayRow, world: World, point: DecisionPoint) -> Iterator[str]:
    assert row.replay
    earlier = takewhile(
        lambda event: not (isinstance(event, Acted) and event.number == point.turn), row.replay.events
    )
    view = view_of(State.of(world, earlier), point.who, ReplaySettings(passages=0))
    words = prompt_file("replay", "card", view.language)
    persona = words("persona", name=view.name, persona=world.card(view.name).persona)
    thoughts = words("thoughts", name=view.name, thoughts=view.thoughts)
    known = words("knowledge", name=view.name, aliases=view.aliases, knowledge=view.knowledge)
    pages = view.last_pages[last_that_fit(view.last_pages, _TOKENS_OF_STORY) :]
    for texts in ((view.name,), (persona, thoughts), (known, *pages), view.witnessed):
        yield inert(" / ".join(line for text in texts for line in text.splitlines() if line))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m studies.findings.second_sets", description=__doc__)
    parser.add_argument("bundles", type=Path, nargs="+")
    parser.add_argument("--besides", type=Path, help=f"a {FILE}, whose points are left off the sheet")
    parser.add_argument("--out", type=Path, required=True, help="a new folder for the sheets")
    asked = parser.parse_args()
    done = read(asked.besides) if asked.besides else {}
    sheets: dict[int, dict[str, list[str]]] = defaultdict(dict)
    with animask.open_study(*asked.bundles) as rows:
        worlds = {story.name: story.frozen.world for story in rows.stories if story.frozen}
        for row in rows.replays():
            unlabelled = ((name, point) for name, point in points(row) if name not in done)
            for number, (name, point) in enumerate(unlabelled, 1):
                sheets[number][name] = [name, "", "", *_cells(row, worlds[row.story], point)]
    asked.out.mkdir(parents=True)
    for number, sheet in sheets.items():
        with (asked.out / f"{number}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([(*_ANSWERS, *_SHOWN), *map(sheet.__getitem__, sorted(sheet))])


if __name__ == "__main__":
    main()
