"""The estimated price of the paper's study, for each of its actors, as a Markdown table.

    python benchmarks/price.py FOLDER

It estimates examples/paper.toml on the stories in FOLDER, and scales the result to 40 stories. It calls no model.
"""

import argparse
import sys
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import animask
from animask.study.estimate.records import Estimate

DESIGN = Path(__file__).parents[1] / "examples" / "paper.toml"
STORIES = 40


def estimated(study: animask.Study, actors: list[str], free: set[str]) -> Estimate:
    """With the `free` models left out of the price."""
    models = {name: {"price": {"input": 0, "output": 0}} for name in free}
    found = animask.estimate(study, actors=actors, models=models)
    if found.unpriced:
        raise animask.InputError(f"No price is known for {', '.join(found.unpriced)}.")
    return found


def row(name: str, *parts: Estimate) -> str:
    def dollars(kind: str, end: str) -> str:
        each = (getattr(getattr(part.total, kind), end) * STORIES / part.stories for part in parts)
        return f"${sum(each):,.0f}"

    return name + "".join(
        f" | {dollars(kind, 'low')}–{dollars(kind, 'high')}" for kind in ("cost_with_cache", "cost")
    )


def report(folder: Path) -> None:
    study = animask.Study.from_file(DESIGN, stories=[folder])
    actors, fixed = list(study.actors), {study.world_model, study.judge, study.second_judge}
    shared = estimated(study, actors[:1], free=set(actors[:1]))
    print("| Actor | Its calls, cached | Not cached | With the world model and judges, cached | Not cached |")
    print("|---|---|---|---|---|")
    for actor in actors:
        own = estimated(study, [actor], free=fixed)
        print(f"| {row(f'`{actor}`', own)}{row('', own, shared)} |", flush=True)
    print(f"| {row('All six, on the same worlds | |', estimated(study, actors, free=set()))} |")
    print(
        f"\nAn estimate, from {shared.stories} stories scaled to {STORIES}, at the prices in genai-prices "
        f"{version('genai-prices')} for {datetime.now(UTC):%Y-%m-%d %H:%M} UTC."
    )


def main() -> int:
    parser = argparse.ArgumentParser(description="Estimate the price of the paper's study.")
    parser.add_argument("folder", type=Path, help="of stories; a handful is enough")
    try:
        report(parser.parse_args().folder.absolute())
    except animask.AnimaskError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
