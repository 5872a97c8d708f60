"""What every probe of one replay works with."""

from collections.abc import Sequence
from dataclasses import dataclass

from animask.language import Language
from animask.models.model import Model
from animask.models.prompting import Wording, wording
from animask.probes.settings import ProbeSettings
from animask.replay.remedies.applying import Applied
from animask.replay.settings import ReplaySettings
from animask.replay.state import State
from animask.replay.view import View, view_of
from animask.worlds.passages import last_that_fit
from animask.worlds.world import World

_FOR_A_SMALL_JUDGE = 110
"""Tokens."""


@dataclass(frozen=True)
class Parts:
    """The model for each part."""

    actor: Model
    world_model: Model
    judge: Model
    second_judge: Model | None = None


@dataclass(frozen=True)
class Sitting:
    world: World
    parts: Parts
    replay: ReplaySettings
    probes: ProbeSettings
    seed: int
    """The study's. A question that several runs share is asked under it, and so paid for once."""
    run_seed: int
    persona: bool = True
    """False for a replay that was played without personas."""
    remedy: Applied | None = None

    @property
    def language(self) -> Language:
        return self.world.language

    def words(self, task: str) -> Wording:
        return wording("probes", task, self.language)

    def view(self, state: State, name: str) -> View:
        return view_of(state, name, self.replay)

    def witnessed(self, view: View) -> Sequence[str]:
        """What a character has witnessed, for the judge. A small one gets the last of it, and is told so."""
        lines, traits = view.witnessed, self.parts.judge.traits
        start = last_that_fit(lines, _FOR_A_SMALL_JUDGE if traits.small else traits.context // 2)
        return [self.words("scan")("earlier_left_out"), *lines[start:]] if start else lines
