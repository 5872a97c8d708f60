"""Running, estimating and reporting auditions."""

from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import Any

from animask.api.blocking import wait_for
from animask.api.counting import Counter
from animask.api.display import Display
from animask.api.folder import writing_in
from animask.audition.computing import results_of
from animask.audition.estimate import AuditionEstimate, estimate_of
from animask.audition.improving import as_file, improvement_of
from animask.audition.plan import AuditionSettings, Plan, plan_of
from animask.audition.results import Audition
from animask.audition.rows import Edit, Rows
from animask.audition.running import Auditioner
from animask.audition.scenes import as_lines
from animask.audition.stored import JOURNAL, PAGE, RESULTS, check_folder, merged, read_rows
from animask.core.concurrency import gather
from animask.core.errors import InputError
from animask.core.file_names import safe_name
from animask.core.files import write_whole
from animask.study.config.settings import Where
from animask.study.run.model_pool import open_pool
from animask.study.run.progress import FilesWritten, Notice, Watcher, broadcast


async def arun_audition(*, progress: bool = True, watch: Watcher | None = None, **settings: Any) -> Audition:
    """As `run_audition`, on the caller's loop. Cancelling it stores the calls in flight."""
    plan = plan_of(AuditionSettings(**settings))
    with Display() if progress else nullcontext() as display:
        tell = broadcast(display, watch)
        async with open_pool(plan.roles, plan.folder / JOURNAL, plan.settings.budget, tell) as pool:
            counters: dict[str, Counter] = {}

            def advance(step: str, done: int, total: int) -> None:
                if done or step not in counters:
                    counters.setdefault(step, Counter(pool, f"{step}. Scenes"))(done, total)

            try:
                await gather(*(model.verify() for model in pool.models.values()))
                auditioner = Auditioner(plan, pool.models, advance)
                if written := await auditioner.write_scenes():
                    path = _write_new(plan.folder, "scenes", ".jsonl", as_lines(written))
                    tell(
                        Notice(
                            text=f"The scenes are in {path}. To edit them, change it and give it as --scenes."
                        )
                    )
                rows = await auditioner.run(written)
            finally:
                await pool.settle()
            usage = rows.usage.model_copy(update={"calls": pool.calls, "reused": pool.reused})
            edits = tuple(_kept(plan, rows, edit, auditioner) for edit in rows.edits)
            _keep_earlier(rows, plan.folder, tell)
            found = _write(rows.model_copy(update={"usage": usage, "edits": edits}), plan.folder)
            tell(FilesWritten(folder=plan.folder))
    return found


def run_audition(*, progress: bool = True, watch: Watcher | None = None, **settings: Any) -> Audition:
    """Measure how far models go for a persona, on fixed scenes. The same call again resumes.

    The settings are the flags of `animask audition`, with `actors` and `cards` as lists. The folder `out`
    gets the journal, results.json and report.html. With a `baseline`, see `gate.passed` of the result.

    Raises `InputError` for a wrong file or setting, before any call, and `Stopped` when the work cannot go on
    for now.
    """
    return wait_for(arun_audition(progress=progress, watch=watch, **settings))


def estimate_audition(**settings: Any) -> AuditionEstimate:
    """The calls, tokens, price and time that `run_audition` would need. It calls no model and needs no key."""
    return wait_for(estimate_of(plan_of(AuditionSettings(**settings))))


def open_audition(*auditions: Where) -> Audition:
    """The figures, made again from an audition's folder, results.json or bundle. Several are merged."""
    if not auditions:
        raise InputError("Name the folder, the results.json or the bundle of an audition.")
    return results_of(merged([read_rows(Path(one)) for one in auditions]))


def write_audition_report(auditions: tuple[Where, ...], folder: Path) -> Audition:
    rows = merged([read_rows(Path(one)) for one in auditions])
    check_folder(folder)
    own = len(auditions) == 1 and Path(auditions[0]).resolve() in (
        folder.resolve(),
        (folder / RESULTS).resolve(),
    )
    if (folder / JOURNAL).exists() and not own:
        raise InputError(
            f"{folder} holds an audition, whose figures would be written over. Name another --out."
        )
    return _write(rows, folder)


def _write(rows: Rows, folder: Path) -> Audition:
    from animask.audition.outputs.page import page_of  # Altair is slow to load.

    found = results_of(rows)
    with writing_in(folder):
        write_whole(folder / RESULTS, found.model_dump_json(indent=1) + "\n")
        write_whole(folder / PAGE, page_of(found))
    return found


def _keep_earlier(rows: Rows, folder: Path, tell: Watcher) -> None:
    """Results that this run would not give again."""
    try:
        earlier = read_rows(folder)
    except InputError:  # There are none, or none that could be used.
        return
    if any(trial not in rows.trials for trial in earlier.trials) or (earlier.left_out and not rows.left_out):
        path = _write_new(folder, "earlier-results", ".json", (folder / RESULTS).read_text("utf-8"))
        tell(Notice(text=f"{folder} held another audition. Its results are kept in {path}.", warning=True))


def _kept(plan: Plan, rows: Rows, edit: Edit, auditioner: Auditioner) -> Edit:
    if not improvement_of(edit, rows.trials).holds:
        return edit
    card = next(card for card in plan.cards if card.name == edit.card)
    path = _write_new(
        plan.folder, f"{safe_name(card.name)}-improved", *as_file(card, auditioner.edited[card.name])
    )
    return edit.model_copy(update={"file": path.name})


def _write_new(folder: Path, stem: str, suffix: str, text: str) -> Path:
    """The user may have edited an earlier file, so one that differs is never written over."""
    paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    with writing_in(folder):
        return write_whole(
            next(path for path in paths if not path.exists() or path.read_bytes() == text.encode()), text
        )
