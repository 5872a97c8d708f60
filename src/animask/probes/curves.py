"""Story curves: where does the story go? A replay and the canon get the same questionnaire.

The judge reads only what a bystander could: no thought, no verdict of the referee, and not why a replay ended.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import get_args

from animask.language import estimate_tokens
from animask.models.asking import Task
from animask.models.choosing import Question, choose
from animask.models.model import Model
from animask.models.prompting import Prompt, wording
from animask.models.shapes import Shape
from animask.probes.measurements import SCALES, Curves, Ending, Rating
from animask.records import Unmeasured
from animask.replay.events import Outcome, Replay, Witnessed
from animask.replay.lines import line
from animask.worlds.canon import Frozen
from animask.worlds.passages import pieces, sentences, split_long
from animask.worlds.world import World

CHECKPOINTS = (0.2, 0.4, 0.6, 0.8, 1.0)
_STEPS = ("1", "2", "3", "4", "5", "6", "7")
_MOST_READ = 60_000


class _Summary(Shape):
    summary: str


_CONDENSE = Task("condense", _Summary, room=700)


async def rate_canon(frozen: Frozen, judge: Model, *, seed: int) -> Curves:
    if frozen.canon is None:
        raise ValueError("This world has no canon.")
    return await _rate(frozen.world, frozen.canon.paragraphs, judge, seed)


async def rate_replay(world: World, replay: Replay, judge: Model, *, seed: int) -> Curves:
    # An event that nobody witnessed, such as a tide on an empty shore, is no part of the story as played.
    lines = [
        line(world.language, event)
        for event in replay.events
        if isinstance(event, Witnessed) and event.witnesses
    ]
    return await _rate(world, lines, judge, seed)


def stretches(world: World, paragraphs: Sequence[str]) -> list[list[str]]:
    """The text between one checkpoint and the next, cut at the end of the nearest sentence."""
    units = [
        sentence
        for paragraph in paragraphs
        for stretch in split_long(paragraph + "\n", world.language)
        for sentence in sentences(stretch, world.language)
    ]
    ends = list(accumulate(map(len, units)))
    cuts = [0]
    for share in CHECKPOINTS:
        target = share * ends[-1]
        index = bisect_left(ends, target)
        nearer_before = index > 0 and target - ends[index - 1] < ends[index] - target
        cuts.append(max(cuts[-1], index if nearer_before else index + 1))
    return [units[start:end] for start, end in pairwise(cuts)]


@dataclass
class _Reader:
    """The text so far. When it outgrows the judge's context, the earlier part becomes a summary."""

    world: World
    judge: Model
    seed: int
    summary: str = ""
    shown: list[str] = field(default_factory=list)
    lost: Unmeasured | None = None

    @property
    def prompt(self) -> Prompt:
        words = wording("probes", "curves", self.world.language)
        return Prompt(
            (words("instructions"), words("story", world=self.world)),
            (words("opening", summary=self.summary), *self.shown),
        )

    async def read(self, units: Sequence[str]) -> None:
        budget = min(self.judge.traits.context * 3 // 5, _MOST_READ)
        for span in pieces(units, budget // 2):
            text = "".join(units[span.start : span.stop]).strip()
            if not self.lost and sum(map(estimate_tokens, (*self.shown, text))) > budget:
                await self._condense()
            self.shown.append(text)

    async def _condense(self) -> None:
        request = self.prompt.then(wording("probes", "curves", self.world.language)("condense"))
        found = await _CONDENSE.ask(self.judge, request, seed=self.seed)
        if isinstance(found, Unmeasured) or not found.summary:
            self.lost = (
                found if isinstance(found, Unmeasured) else Unmeasured(reason="unreadable", task="condense")
            )
        else:
            self.summary, self.shown = found.summary, []


async def _rate(world: World, paragraphs: Sequence[str], judge: Model, seed: int) -> Curves:
    words = wording("probes", "curves", world.language)
    reader = _Reader(world, judge, seed)
    scales = [Question(scale, words("scale", scale=scale), _STEPS) for scale in SCALES]
    ratings = []
    for checkpoint, units in zip(CHECKPOINTS, stretches(world, paragraphs), strict=True):
        await reader.read(units)
        found = reader.lost or await choose(judge, "curves", reader.prompt, scales, world.language, seed=seed)
        scores = (
            found if isinstance(found, Unmeasured) else {one: round(found[one].expected, 3) for one in SCALES}
        )
        ratings.append(Rating(checkpoint=checkpoint, scores=scores))

    aims = {f"aim{index}": aim for index, aim in enumerate(world.ledger.aims, 1)}
    questions = [
        Question("ending", words("ending"), get_args(Ending)),
        *(Question(name, words("aim", aim=aim), ("open", *get_args(Outcome))) for name, aim in aims.items()),
    ]
    found = reader.lost or await choose(judge, "ending", reader.prompt, questions, world.language, seed=seed)
    answers = {
        one.name: found if isinstance(found, Unmeasured) else found[one.name].option for one in questions
    }
    return Curves.model_validate(
        {
            "ratings": ratings,
            "ending": answers["ending"],
            "aims": {aim.who: answers[name] for name, aim in aims.items()},
            "condensed": bool(reader.summary),
        }
    )
