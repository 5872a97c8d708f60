"""The files that describe a study, all made from its rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from animask.api.world_files import WorldFiles
from animask.core.errors import InputError, Stopped
from animask.core.file_names import UniqueNames
from animask.core.files import write_whole
from animask.results.records import Results
from animask.storage.rows import Rows
from animask.study.run.progress import Notice, Watcher

RESULTS = "results.json"


def write_folder(rows: Rows, folder: Path, watch: Watcher, *, calls: int = 0, reused: int = 0) -> Results:
    # SciPy and Altair take seconds to load, and a study should not wait for them before its first call.
    from animask.outputs.transcripts import write_readable
    from animask.results.computing import results_of

    with writing_in(folder):
        _write_worlds(rows, folder / "worlds", watch)
        write_readable(rows, folder)
        results = results_of(rows, calls=calls, reused=reused)
        write_whole(folder / RESULTS, as_json(results))

        from animask.outputs.html.page import write_report

        write_report(rows, results, folder)
    return results


def as_json(results: Results) -> str:
    return results.model_dump_json(indent=1) + "\n"


@contextmanager
def writing_in(place: Path) -> Iterator[None]:
    """Gives the system's errors in the user's terms."""
    try:
        yield
    except (PermissionError, FileExistsError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(
            f"Cannot write {error.filename2 or error.filename or place}: {error.strerror}."
        ) from None
    except OSError as error:
        raise Stopped(f"Cannot write in {place}: {error.strerror}. No reply is lost.") from None


def _write_worlds(rows: Rows, folder: Path, watch: Watcher) -> None:
    files, names = WorldFiles(folder), UniqueNames()
    # The rows may come from a stranger's bundle, so a name is not trusted to be safe.
    worlds = {
        folder / f"{names.take(story.name)}.yaml": story.frozen for story in rows.stories if story.frozen
    }
    for path, frozen in worlds.items():
        if files.edited(path):
            how = "To play it, name it as the story, without the flags that cut a text, such as --freeze-at."
            watch(Notice(text=f"{path} was edited, so it is left as it is. {how}", warning=True))
        else:
            files.write(frozen, path)
    files.remove_all_but(worlds)
