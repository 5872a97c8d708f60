"""The `animask` command: its arguments, its errors and its exit status."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

from animask.cli import commands
from animask.errors import AnimaskError, Stopped
from animask.version import VERSION

DONE, BAD_INPUT, STOPPED, INTERRUPTED = 0, 2, 3, 130

_COMMANDS = ("run", "demo", "read", "freeze", "report", "export", "mock")
_RESUMABLE = ("run", "demo", "freeze")


def _app() -> App:
    app = App(
        name="animask",
        help="Freeze a story, let a model play the rest, and measure what the persona changed.",
        version=VERSION,
        help_format="plaintext",
        default_parameter=Parameter(negative=(), show_default=False),
    )
    for place, name in enumerate(_COMMANDS):
        app.command(getattr(commands, name), sort_key=place)
    return app


def status_of(arguments: Sequence[str]) -> int:
    """Run one command line."""
    try:
        command, bound, _ = _app().parse_args(arguments, print_error=False, exit_on_error=False)
        command(*bound.args, **bound.kwargs)
    except CycloptsError as error:
        named = [word for word in arguments[:1] if word in _COMMANDS]
        _complain(f"Error: {error}\nSee `{' '.join(['animask', *named])} --help`.")
        return BAD_INPUT
    except Stopped as stop:
        _complain(f"Stopped: {stop}", resume=arguments)
        return STOPPED
    except AnimaskError as error:
        _complain(f"Error: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        _complain("Interrupted.", resume=arguments)
        return INTERRUPTED
    return DONE


def _complain(message: str, resume: Sequence[str] = ()) -> None:
    from animask.cli.terminal import command, complain

    complain(message)
    if resume and resume[0] in _RESUMABLE:
        complain(f"Every finished call is stored. To resume:\n  {command(resume)}")


def main() -> NoReturn:
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        # Under nohup a hang-up is ignored, and must stay so.
        if number and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        sys.exit(status_of(sys.argv[1:]))
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(DONE)
