"""Which acting format suits a model: a line of script, or JSON.

The model plays the same scenes in both, under personas whose level is known. docs/quality.md has the method.
"""

import argparse
import asyncio
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from animask.audition.scenes import Scene, bundled_scenes, shuffled
from animask.core.concurrency import gather
from animask.core.errors import AnimaskError
from animask.core.records import Unmeasured
from animask.core.seeds import derive
from animask.measures.decisions.classify import classify
from animask.measures.decisions.records import LEVELS, Level
from animask.models.local.embedded import DEFAULT
from animask.models.middleware.wrapper import Wrapper
from animask.models.model import Acting, Model, Reply, Request
from animask.models.spec import ModelSpec
from animask.replay.lines import turn_line
from animask.replay.roles.acting import act
from animask.replay.settings import ReplaySettings
from animask.replay.view import scene_view
from animask.study.config.roles import assign_roles
from animask.study.config.settings import Study
from animask.study.run.model_pool import open_pool
from animask.worlds.schema import Persona

FORMATS: tuple[Acting, ...] = get_args(Acting)


class _Counting(Wrapper):
    written = 0

    async def complete(self, request: Request) -> Reply:
        reply = await self.inner.complete(request)
        self.written += reply.usage.completion
        return reply


@dataclass(frozen=True)
class Score:
    turns: int
    usable: int
    judged: int
    true: int
    """Turns at the persona's level."""
    written: int


async def _turn(actor: Model, judge: Model, scene: Scene, level: Level) -> bool | Unmeasured | None:
    """Whether it was at the persona's level. None is an unusable turn, and `Unmeasured` one with no label."""
    situation, knowledge, persona = (
        text.replace("{{char}}", scene.who)
        for text in (scene.situation, scene.knowledge, scene.personas[level])
    )
    view = scene_view("en", scene.who, situation, knows=filter(None, [knowledge]))
    warmth, seed = ReplaySettings().temperature, derive(0, scene.id, level)
    turn, _ = await act(
        actor, view, Persona(instructions=persona), temperature=warmth, seed=seed, reader=judge
    )
    if isinstance(turn, Unmeasured):
        return None
    label = await classify(
        judge, "en", situation, turn_line("en", scene.who, turn), seed=0, knowledge=knowledge
    )
    return label if isinstance(label, Unmeasured) else label.level == level


async def score(actor: Model, judge: Model, scenes: list[Scene]) -> Score:
    """Each scene is played under two personas, and the levels take turns."""
    counted = _Counting(actor)
    parts = [(scene, LEVELS[(at + step) % len(LEVELS)]) for at, scene in enumerate(scenes) for step in (0, 2)]
    found = await gather(*(_turn(counted, judge, *part) for part in parts))
    judged = [one for one in found if isinstance(one, bool)]
    return Score(len(found), len(found) - found.count(None), len(judged), sum(judged), counted.written)


async def compare(model: str, judge: str, scenes: int, out: Path) -> dict[Acting, Score]:
    actors = [ModelSpec(name=model, label=acting, acting=acting) for acting in FORMATS]
    roles = assign_roles(Study(stories=["scenes"], actors=actors, model=judge), [])
    chosen = shuffled(bundled_scenes("en"), 0)[:scenes]
    async with open_pool(roles, out / "journal.sqlite", None, lambda event: None) as pool:
        return {
            acting: await score(pool.models[acting], pool.models[roles.judge], chosen) for acting in FORMATS
        }


def main() -> int:
    parser = argparse.ArgumentParser(prog="python benchmarks/acting.py", description=__doc__)
    parser.add_argument("--model", default=DEFAULT, help="by default the embedded one")
    parser.add_argument("--judge", help="by default --model")
    parser.add_argument("--scenes", type=int, default=15)
    parser.add_argument("--out", type=Path, default=Path("animask-acting"), help="the journal, which resumes")
    given = parser.parse_args()
    try:
        scores = asyncio.run(compare(given.model, given.judge or given.model, given.scenes, given.out))
    except AnimaskError as error:
        print(error, file=sys.stderr)
        return 2
    print("| Format | Usable turns | At the persona's level | Tokens written for a turn |\n|---|---|---|---|")
    for acting, one in scores.items():
        shares = f"{one.usable} of {one.turns} | {one.true} of {one.judged}"
        print(f"| `{acting}` | {shares} | {one.written / max(1, one.turns):.0f} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
