"""Which llama.cpp runs the model: an installed build if it is fit and no slower, or else the wheel's.

A build made for this processor or a GPU is faster than the wheel, and one made for any processor can be
several times slower. Nothing but a trial tells them apart, so each is timed once and the times are kept.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from animask.errors import InputError, Stopped
from animask.models.local.native import SETTING, find_native
from animask.models.local.server import Server
from animask.models.local.source import cache_folder
from animask.models.local.threads import chosen_threads, core_quota
from animask.records import Record
from animask.seeds import digest

Launch = Callable[[Path | None], Server]
"""A server that is yet to be started, of this program or of the wheel."""

_READ, _WRITTEN = 64, 12
"""Tokens of the trial, in about the proportion of a study's."""


class _Trial(Record):
    """Seconds for the same work."""

    version: Literal[1] = 1
    native: float
    wheel: float


async def start(launch: Launch, model: Path, notify: Callable[[str], None]) -> Server:
    if native := find_native():
        try:
            trial = None if native.named else await _trial(launch, native.program, model, notify)
            if trial is None or trial.native <= trial.wheel:
                server = await _started(launch(native.program))
                notify(f"The model runs on {native.program}. Set {SETTING}=off for the bundled llama.cpp.")
                return server
            notify(
                f"{native.program} took {trial.native / trial.wheel:.1f} times as long as the bundled "
                f"llama.cpp, which is used instead. Set {SETTING} to its path to use it anyway, or to off."
            )
        except (InputError, Stopped) as error:
            notify(f"The bundled llama.cpp is used instead of {native.program}. {error}")
    return await _started(launch(None))


async def _started(server: Server) -> Server:
    try:
        await server.start()
    except BaseException:
        await server.aclose()
        raise
    return server


async def _trial(launch: Launch, program: Path, model: Path, notify: Callable[[str], None]) -> _Trial:
    facts = [f"{path.resolve()} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in (program, model)]
    name = digest(*facts, version("xllamacpp"), chosen_threads() or core_quota())
    file = cache_folder() / "runtimes" / f"{name[:16]}.json"
    with suppress(OSError, ValidationError):
        return _Trial.model_validate_json(file.read_bytes())
    native = await _seconds(launch(program))
    notify(f"Timing {program} against the bundled llama.cpp. This is done once.")
    trial = _Trial(native=native, wheel=await _seconds(launch(None)))
    with suppress(OSError):  # Then it is timed again next time.
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(trial.model_dump_json())
    return trial


async def _seconds(server: Server) -> float:
    await _started(server)
    try:
        plain = (await server.tokens("a"))[0]

        async def work(read: int, written: int) -> None:
            await server.post(
                "/completion",
                prompt=[plain] * read,
                id_slot=0,
                cache_prompt=False,
                n_predict=written,
                temperature=0,
                logit_bias=[[plain, 1000]],
            )

        await work(1, 1)  # The first pass brings the weights in from the disk.
        started = time.perf_counter()
        await work(_READ, _WRITTEN)
        return time.perf_counter() - started
    finally:
        await server.aclose()
