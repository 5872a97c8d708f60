"""`animask studio`. It imports what it needs when it runs, so that the help is quick."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from animask.core.errors import InputError


def studio(
    place: str | None = None,
    /,
    *,
    port: int = 0,
    no_open: bool = False,
    model: str | None = None,
    actor: list[str] | None = None,
    world_model: str | None = None,
    judge: str | None = None,
    preset: Literal["quick", "standard", "paper"] | None = None,
    budget: float | None = None,
) -> None:
    """Open the studio in a browser: freeze a story, watch it played, question its characters and fork it.

    Parameters
    ----------
    place
        A study or an audition to open, a folder for the studio's files, or a story. By default animask-studio.
    port
        The port on 127.0.0.1. By default a free one.
    no_open
        Only print the address.
    model
        Takes each role left unnamed. In a study that is opened, it plays in place of the study's models.
    actor
        The model under study. Repeat it to compare several.
    world_model
        Builds and runs the world.
    judge
        Does all the measuring.
    preset
        By default quick with a local model, else standard.
    budget
        A hard cap in US dollars, for each of a story's freeze, run, play and reading, and for an audition.
    """
    if not 0 <= port <= 65_535:
        raise InputError(f"--port takes a number up to 65535, not {port}.")
    if budget is not None and not 0 <= budget < float("inf"):
        raise InputError(f"--budget takes a number of US dollars, 0 or more, not {budget}.")
    import threading
    import webbrowser

    from animask.cli.terminal import complain, say
    from animask.studio.server import StudioServer
    from animask.studio.studio import Studio

    rest = model or (actor[0] if actor and len(actor) == 1 else None)
    flags = {
        "actors": tuple(actor or ()) or (model and (model,)),
        "world_model": world_model or rest,
        "judge": judge or rest,
        "preset": preset,
        "budget": budget,
    }
    given = {name: value for name, value in flags.items() if value is not None}
    with StudioServer(Studio.on(Path(place).expanduser() if place else None, given, model), port) as server:
        say(f"The studio is at {server.address}")
        complain(
            f"It keeps everything in {server.studio.projects.home}. Ctrl-C closes it, and loses nothing."
        )
        if not no_open:  # Beside the server, since some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(server.address_for_once,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.wait()
        complain("Closing. Calls in flight are stored first, and Ctrl-C gives them up.")
