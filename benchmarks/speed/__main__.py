"""Measures animask from outside, and prints each figure beside its goal as Markdown.

It exits with status 1 on a miss, and 2 when something cannot be measured. The results are in
docs/contributing/performance.md.
"""

import argparse
import asyncio
import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from animask.core.errors import AnimaskError
from benchmarks.speed import embedded, hosted, journal
from benchmarks.speed.children import ANIMASK, Bench, Failed, child
from benchmarks.speed.figures import Figure, markdown

ROWS = hosted.ROWS | embedded.ROWS
GROUPS = {"hosted": hosted.ROWS, "embedded": embedded.ROWS}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument(
        "rows", nargs="*", metavar="ROW", help=f"any of {', '.join([*ROWS, *GROUPS])}; by default all"
    )
    parser.add_argument(
        "--keep", type=Path, metavar="FOLDER", help="a new folder in which the studies are kept"
    )
    parser.add_argument("--rounds", type=int, default=4, help="of each replay in the row `together`")
    local = parser.add_mutually_exclusive_group()
    local.add_argument("--journal", type=Path, metavar="STUDY", help="tokens and time by stage, from a study")
    local.add_argument(
        "--demo", type=Path, metavar="OUT", help="the same, by running the demo into a new folder"
    )
    parser.add_argument("--json", action="store_true")
    given = parser.parse_args()
    given.rows = [row for name in given.rows for row in GROUPS.get(name, (name,))]
    if unknown := [row for row in given.rows if row not in ROWS]:
        parser.error(f"There is no row {unknown[0]!r}. The rows are {', '.join(ROWS)}.")
    if given.rounds < 1:
        parser.error("--rounds takes 1 or more.")
    if given.demo and given.demo.exists():
        parser.error(f"{given.demo} exists, and the demo would only resume there. Name a new folder.")
    if given.keep and given.keep.exists():
        parser.error(f"{given.keep} exists, and its studies would only resume. Name a new folder.")
    return given


async def measure(given: argparse.Namespace) -> tuple[dict[str, list[Figure]], list[dict[str, str | int]]]:
    study = given.journal or given.demo
    rows, stages = {}, []
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench((given.keep or Path(folder)).absolute(), given.rounds)
        bench.folder.mkdir(parents=True, exist_ok=True)
        for name in given.rows or (() if study else ROWS):
            print(f"Measuring {name}", file=sys.stderr, flush=True)
            try:
                rows[name] = await ROWS[name](bench)
            except Failed as error:  # The other rows have taken minutes, and still stand.
                print(f"Error in {name}: {error}", file=sys.stderr)
                rows[name] = []
    if study:
        demo = given.demo and await child([ANIMASK, "demo", "--out", study], Path.cwd(), shown=True)
        calls = journal.calls_in(study)
        rows["embedded"], stages = journal.figures(calls, demo and demo.seconds), journal.by_stage(calls)
    return rows, stages


def main() -> int:
    given = arguments()
    with suppress(ImportError, ValueError, OSError):  # The server holds a connection for each call in flight.
        import resource

        resource.setrlimit(resource.RLIMIT_NOFILE, (8192, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    try:
        rows, stages = asyncio.run(measure(given))
    except (Failed, AnimaskError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    figures = [(row, figure) for row, own in rows.items() for figure in own]
    if given.json:
        shown = ("name", "value", "at_most", "at_least", "met", "baseline")
        listed = [{"row": row, **{name: getattr(figure, name) for name in shown}} for row, figure in figures]
        print(json.dumps({"format": 1, "figures": listed, "stages": stages}, indent=1))
    else:
        print(markdown(("Figure", "Goal", "Measured", "Baseline"), [figure.cells for _, figure in figures]))
        if stages:
            cells = [[one if isinstance(one, str) else f"{one:,}" for one in row.values()] for row in stages]
            print(f"\n{markdown([name.title() for name in stages[0]], cells)}")
    if not all(rows.values()):
        return 2
    return int(any(figure.met is False for _, figure in figures))


if __name__ == "__main__":
    sys.exit(main())
