"""How much of a running study is left, from the calls expected of each stage and their seconds."""

import time
from collections import Counter
from collections.abc import Callable

from animask.study.design import Sizes
from animask.study.progress import CallDone, Job, JobFinished, Stage, StudyEvent, StudyStarted, WorldFrozen

_STAGES: dict[str, tuple[Stage, ...]] = {
    "freeze": ("freeze",),
    "canon": ("canon",),
    "replay": ("replay", "measure"),
}
_CALLS_BEFORE_A_GUESS = 3


def expected_calls(sizes: Sizes, cast: int, probabilities: bool) -> dict[Stage, float]:
    """The calls of one job in each stage, for a replay that runs to its round cap."""
    probes = sizes.probes
    rounds = sizes.replay.rounds or 12
    turns = 2 * cast * rounds
    # Each further scan finds some points that the first did not.
    points = rounds * min(2 * cast, min(cast, probes.points) * probes.scans**0.7)
    draws = 2 * probes.samples
    answers = cast * probes.checkpoints * probes.questions * probes.wordings
    calls_a_label = 2 if probabilities else 1
    labels = points * (2 + draws) + answers * (1 + probes.second_rating)
    curves = (21 + cast if probabilities else 6) * probes.curves
    return {
        "freeze": 10 + cast * (3 if probabilities else 2),
        "replay": 1.25 * turns + rounds,
        "measure": rounds * probes.scans + points * draws + answers + labels * calls_a_label + curves,
        "canon": curves,
    }


class Pace:
    """A watcher. Once jobs have ended, their real numbers of calls correct what is expected of the rest."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._started: StudyStarted | None = None
        self._casts: dict[str, int] = {}
        self._open: dict[Job, Counter[Stage]] = {}
        self._made: Counter[Stage] = Counter()
        self._seconds: dict[Stage, float] = {}
        self._ended: dict[Stage, tuple[float, float]] = {}
        """Calls that ended jobs made, and that were expected of them."""
        self._first_call = 0.0
        self.calls = 0
        """Made or reused."""

    def __call__(self, event: StudyEvent) -> None:
        match event:
            case CallDone():
                self._count(event)
            case StudyStarted():
                self._started = event
                self._open = {job: Counter() for job in event.jobs}
            case WorldFrozen():
                self._casts[event.story] = len(event.frozen.world.cast)
            case JobFinished():
                if (done := self._open.pop(event.job, None)) and not event.error:
                    for stage, expected in self._expected(event.job).items():
                        real, guessed = self._ended.get(stage, (0, 0))
                        self._ended[stage] = (real + done[stage], guessed + expected)

    def calls_left(self) -> dict[Stage, float]:
        left: dict[Stage, float] = {}
        for job, done in self._open.items():
            for stage, expected in self._expected(job).items():
                real, guessed = self._ended.get(stage, (0, 0))
                # A job that is still open has something left, however far it has overrun.
                rest = max(expected * (real / guessed if guessed else 1) - done[stage], 0.5)
                left[stage] = left.get(stage, 0) + rest
        return left

    def seconds_left(self) -> float | None:
        """None until some calls have been timed. Time passed over seconds in calls allows for overlap."""
        made, busy = self._made.total(), sum(self._seconds.values())
        if made < _CALLS_BEFORE_A_GUESS:
            return None
        passed = self._clock() - self._first_call
        if not busy:
            return passed * sum(self.calls_left().values()) / made
        each = {stage: seconds / self._made[stage] for stage, seconds in self._seconds.items()}
        work = sum(calls * each.get(stage, busy / made) for stage, calls in self.calls_left().items())
        return work * passed / busy

    def _count(self, call: CallDone) -> None:
        self.calls += 1
        if (done := self._open.get(call.job)) is not None:
            done[call.stage] += 1
        if not call.reused:
            if not self._made:
                # Not the start of the command, which may have waited for a download.
                self._first_call = self._clock() - call.seconds
            self._made[call.stage] += 1
            self._seconds[call.stage] = self._seconds.get(call.stage, 0) + call.seconds

    def _expected(self, job: Job) -> dict[Stage, float]:
        if self._started is None:
            return {}
        sizes = self._started.design.sizes
        cast = self._casts.get(job.story, min(sizes.freeze.cast, 4))
        expected = expected_calls(sizes, cast, self._started.probabilities)
        return {stage: expected[stage] for stage in _STAGES[job.stage]}
