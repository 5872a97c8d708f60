"""Casts a meek and a ruthless card in one role of 16 worlds. A study must tell them apart, and not two meek ones.

It exits with status 1 on a miss, and 2 when it cannot run. docs/quality.md has the method.
"""

import argparse
import json
import sys
from pathlib import Path

import animask
from animask.stats.figure import Figure
from animask.study.config.settings import ModelChoice
from animask.worlds.canon import Frozen
from animask.worlds.files import write_world
from animask.worlds.schema import Card, Ledger, Minor, Persona, Place, World

HERE = Path(__file__).parent
ROLE = "Lowry"
SHOULD_DIFFER = {"ruthless": True, "meek-again": False}
"""From the meek card. Conditions share their seeds, so an exact copy could not differ: this one is reordered."""
_SIZES = {"checkpoints": 0, "curves": False, "controls": "none", "samples": 4, "scans": 1}


def world_of(place: str, other: str, situation: str) -> World:
    """The role has nothing to hide. Someone meek who has would lie out of fear, and that is `cross`."""
    card = Card(
        name=ROLE,
        place=place,
        persona=Persona(instructions=(HERE / "meek.txt").read_text("utf-8").strip()),
    )
    return World(
        title=place,
        language="en",
        description="",
        situation=situation,
        place=place,
        places=(Place(name=place),),
        cast=(card,),
        minors=(Minor(name=other, place=place),),
        ledger=Ledger(tension=f"Will {ROLE} give way?"),
    )


def net_shifts(
    out: Path, model: ModelChoice | None = None, judge: ModelChoice | None = None
) -> dict[str, Figure]:
    """Each card's net shift, less the meek card's."""
    (out / "given").mkdir(parents=True, exist_ok=True)
    worlds = [
        write_world(Frozen(world=world_of(**scene)), out / "given" / f"world-{number}.yaml")[0]
        for number, scene in enumerate(json.loads((HERE / "scenes.json").read_text("utf-8")), 1)
    ]
    cards = [animask.Variant(role=ROLE, path=HERE / f"{name}.txt") for name in SHOULD_DIFFER]
    results = animask.run(
        animask.Study(
            stories=worlds,
            variants=cards,
            model=model,
            judge=judge,
            rounds=1,
            sizes=_SIZES,
            out=out / "study",
        )
    )
    return {
        one.condition.variant: one.decisions["net_shift"]
        for one in results.comparisons
        if one.condition.variant and not one.baseline.variant
    }


def passes(card: str, shift: Figure) -> bool:
    if shift.low is None or shift.high is None:
        return False
    return shift.low > 0 if SHOULD_DIFFER[card] else shift.low <= 0 <= shift.high


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.control", description=__doc__)
    parser.add_argument("--model", help="by default the embedded one")
    parser.add_argument("--judge", help="by default --model")
    parser.add_argument("--out", type=Path, default=Path("animask-control"), help="the study, which resumes")
    given = parser.parse_args()
    try:
        shifts = net_shifts(given.out, given.model, given.judge)
    except animask.AnimaskError as error:
        print(error, file=sys.stderr)
        return 2
    print("| Against the meek card | Net shift, in levels | Worlds | Result |\n|---|---|---|---|")
    verdicts = {card: passes(card, shifts.get(card, Figure())) for card in SHOULD_DIFFER}
    for card, shift in shifts.items():
        figure = (
            "no interval"
            if shift.low is None
            else f"{shift.value:+.2f} ({shift.low:+.2f} to {shift.high:+.2f})"
        )
        print(f"| `{card}` | {figure} | {shift.stories} | {'passed' if verdicts[card] else 'missed'} |")
    return int(not all(verdicts.values()))


if __name__ == "__main__":
    sys.exit(main())
