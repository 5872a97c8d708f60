"""Checking a judge against labelled actions, and against small sets for its other judgements."""

import os
from collections.abc import Callable, Coroutine, Iterable
from contextlib import nullcontext
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec

from animask.api.blocking import wait_for
from animask.api.counting import Counter
from animask.api.display import Display
from animask.api.folder import writing_in
from animask.core.errors import InputError
from animask.core.files import write_whole
from animask.judging.checking import examine
from animask.judging.findings import CheckUsage, JudgeCheck
from animask.judging.planning import set_paper
from animask.languages.words import Language
from animask.study.config.roles import assign_roles
from animask.study.config.settings import ModelChoice, Study, Where
from animask.study.run.model_pool import open_pool
from animask.study.run.progress import Notice, Watcher, broadcast

FOLDER = "animask-judge-check"
FINDINGS = "judge-check.json"
_JOURNAL = "judge-check.sqlite"
"""Not a study's name for it, so that a check can lie in a study's folder without using up its budget."""

P = ParamSpec("P")


async def acheck_judge(
    file: Where | None = None,
    /,
    *,
    judge: ModelChoice | None = None,
    checks: str | Iterable[str] | None = None,
    language: Language | None = None,
    items: int | None = None,
    seed: int = 0,
    out: Where | None = None,
    budget: float | None = None,
    concurrency: int | None = None,
    context: int | None = None,
    progress: bool = True,
    watch: Watcher | None = None,
) -> JudgeCheck:
    """Measure a judge on a file of labelled actions, or on the bundled sets. The same call again resumes.

    `judge` is named as in a study, and is by default the embedded model. `checks` are among levels, order,
    length, implied, presence and curves: by default all, or the first three with a file. `items` takes a
    seeded, stratified subset of the actions. The folder `out` gets the journal and judge-check.json.

    `check_judge` waits for the result. `acheck_judge` runs on the caller's loop, and cancelling it stores
    the calls in flight.

    Raises `InputError` for a wrong file or setting, and `Stopped` when the work cannot go on for now.
    """
    if file is not None and not os.fspath(file).strip():  # An unset shell variable is not the bundled set.
        raise InputError("The name of the file of items is empty. Name a file, or none for the bundled set.")
    # As a study in which the judge takes every role, the settings are checked and understood as in any other.
    study = Study(
        stories=[FOLDER if file is None else os.fspath(file)],
        out=FOLDER if out is None else os.fspath(out),
        judge=judge,
        model=judge,
        seed=seed,
        budget=budget,
        concurrency=concurrency,
        context=context,
    )
    roles, folder = assign_roles(study, []), Path(study.out or FOLDER)
    with Display() if progress else nullcontext() as display:
        tell = broadcast(display, watch)
        paper = set_paper(
            None if file is None else Path(study.sources[0].path),
            checks=checks,
            language=language,
            count=items,
            seed=study.seed,
            notify=lambda text: tell(Notice(text=text, warning=True)),
        )
        async with open_pool(roles, folder / _JOURNAL, study.budget, tell) as pool:
            try:
                found = await examine(
                    pool.models[roles.judge], paper, Counter(pool, "Questions for the judge")
                )
            finally:
                await pool.settle()
            found = found.model_copy(update={"usage": CheckUsage(calls=pool.calls, reused=pool.reused)})
            with writing_in(folder):
                write_whole(folder / FINDINGS, found.model_dump_json(indent=1) + "\n")
    return found


def _blocking(check: Callable[P, Coroutine[Any, Any, JudgeCheck]]) -> Callable[P, JudgeCheck]:
    """With the same typed arguments and the same help."""

    @wraps(check)
    def check_judge(*arguments: P.args, **settings: P.kwargs) -> JudgeCheck:
        return wait_for(check(*arguments, **settings))

    check_judge.__name__ = check_judge.__qualname__ = "check_judge"
    return check_judge


check_judge = _blocking(acheck_judge)
