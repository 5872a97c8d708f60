from pathlib import Path

import pytest

from animask.models.model import Usage
from animask.study import pace
from animask.study.design import Design, Sizes
from animask.study.progress import CallDone, Job, JobFinished, StudyStarted

JOBS = (Job(stage="replay", story="a"), Job(stage="replay", story="b"))


class Watch:
    def __init__(self):
        self.now = 500.0
        self.pace = pace.Pace(lambda: self.now)
        design = Design(preset="standard", sizes=Sizes(), world_model="w", judge="j", prompts={}, version="0")
        self.pace(StudyStarted(journal=Path(), design=design, jobs=JOBS, stored=0, probabilities=False))

    def calls(self, number, stage, seconds, *, together=False, reused=False):
        self.now += seconds * together
        for _ in range(number):
            self.now += 0 if together or reused else seconds
            spent = {"usage": Usage(), "seconds": seconds, "cost": 0, "reused": reused}
            self.pace(CallDone(job=JOBS[0], stage=stage, model="m", task="t", **spent))


@pytest.fixture
def watch(monkeypatch):
    monkeypatch.setattr(pace, "expected_calls", lambda *_: {"replay": 10, "measure": 20})
    return Watch()


def test_each_stage_is_timed_by_its_own_calls(watch):
    watch.calls(4, "replay", 10)
    watch.calls(5, "measure", 2)
    assert watch.pace.seconds_left() == pytest.approx(16 * 10 + 35 * 2)


def test_calls_that_overlap_shorten_the_time(watch):
    watch.calls(4, "replay", 10, together=True)
    assert watch.pace.seconds_left() == pytest.approx(56 * 10 / 4)


def test_reused_calls_are_progress_and_say_nothing_of_speed(watch):
    watch.calls(6, "replay", 10, reused=True)
    assert watch.pace.calls_left() == {"replay": 14, "measure": 40}
    assert watch.pace.seconds_left() is None


def test_a_finished_job_corrects_what_is_expected_of_the_next(watch):
    watch.calls(5, "replay", 1)
    watch.calls(30, "measure", 1)
    watch.pace(JobFinished(job=JOBS[0]))
    assert watch.pace.calls_left() == {"replay": 5, "measure": 30}
