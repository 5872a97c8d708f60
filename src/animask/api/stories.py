"""Reading a story, and freezing it into a world that a person can correct."""

from pathlib import Path
from typing import Any

from animask.api.blocking import wait_for
from animask.core.errors import InputError
from animask.stories.story import Story
from animask.study.config.settings import Where
from animask.study.run.progress import Watcher
from animask.worlds.canon import Frozen

DEMO = Path(__file__).parents[1] / "demo" / "the-ferry.txt"


def read(
    path: Where,
    /,
    *,
    part: str | None = None,
    encoding: str | None = None,
    start: str | None = None,
    until: str | None = None,
) -> Story:
    """What a study would read from this file, and what it would leave out. No model is called.

    `start` and `until` quote the story's first and last paragraphs, as `--from` and `--until` do.
    """
    from animask.stories.reading import read_story

    return read_story(Path(path), part=part, encoding=encoding, start=start, until=until)


def freeze(
    story: Where,
    /,
    out: Where,
    *,
    force: bool = False,
    progress: bool = True,
    watch: Watcher | None = None,
    **settings: Any,
) -> Frozen:
    """Freeze one story, and write its world to the YAML file `out`, with the canon and a journal beside it.

    `settings` are fields of `Study`, such as `model` and `freeze_at`. A world that has been edited is
    written over only with `force`. Raises `StoryFailed` when the model's answers give no world.
    """
    return wait_for(afreeze(story, out, force=force, progress=progress, watch=watch, **settings))


async def afreeze(
    story: Where,
    /,
    out: Where,
    *,
    force: bool = False,
    progress: bool = True,
    watch: Watcher | None = None,
    **settings: Any,
) -> Frozen:
    """`freeze` on the caller's loop."""
    from animask.api.folder import writing_in
    from animask.api.studies import study_of, watching
    from animask.api.world_files import WorldFiles
    from animask.study.config.plan import plan_study
    from animask.study.run.model_pool import open_pool
    from animask.study.run.runner import Runner

    path = Path(out)
    worlds = WorldFiles(path.parent)
    with writing_in(path):
        _check_name(path)
        if worlds.edited(path) and not force:
            raise InputError(f"{path} holds edits that would be lost. Name another file, or give --force.")
    study = study_of(story, settings)
    if study.rehearse:
        raise InputError(
            "`rehearse` is for whole runs. To try a freeze, give --world-model mock:any in its place."
        )
    # The world model takes every role, so that no other model's key is needed, and presets follow it.
    builder = study.world_model or study.model
    alone = {
        "model": builder,
        "actors": (),
        **dict.fromkeys(("world_model", "judge", "second_judge", "cluster")),
    }
    plan = plan_study(study.overridden(alone))
    if len(plan.inputs) > 1 or isinstance(plan.inputs[0].content, Frozen):
        raise InputError(
            f"Freezing takes one story, and {story} is not one. Name a text, or one --part of it."
        )
    with watching(plan, progress, watch) as tell:
        async with open_pool(plan.roles, journal_beside(path), plan.budget, tell) as pool:
            frozen = await Runner(plan, pool).freeze()
            with writing_in(path):
                worlds.write(frozen, path)
    return frozen


def journal_beside(world: Path) -> Path:
    return world.with_name(f"{world.stem}.journal.sqlite")


def _check_name(path: Path) -> None:
    from animask.worlds.files import SUFFIXES, is_canon_file

    if path.suffix.lower() not in SUFFIXES or is_canon_file(path) or path.is_dir():
        raise InputError(f"A world cannot be written to {path}. Name a file such as world.yaml.")
