"""The rows for the embedded model: each runs the default model on OpenVINO, and then on llama.cpp.

Reading is the median of three prompts of about 400 tokens that no cache holds, and writing is 32 tokens after a
cached prompt. The limit times the model's own matrix shapes in int8, with no attention or sampling.

`demo` and `stories` time whole commands, and weigh all their processes. Their goals are half of llama.cpp's
time for the demo, a third for four stories together, and under 8 GB.
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from statistics import median

from animask.api.stories import DEMO
from animask.models.local import runtimes
from animask.models.local.embedded import DEFAULT, Embedded
from animask.models.local.runtime import Runtime
from animask.models.model import Message, Request
from benchmarks.speed.children import ANIMASK, Bench, Failed, Run, child
from benchmarks.speed.figures import Figure

NEW, OLD = runtimes.OPENVINO, runtimes.LLAMA_CPP
_ROUNDS = 3
_PROMPT = 1600
"""Characters, which make about 400 tokens."""
_NAMES = ("Nessa", "Quill", "Wick", "Garrow", "Pell")
_RENAMED = (
    _NAMES,
    ("Marta", "Voss", "Tam", "Hale", "Orrin"),
    ("Edith", "Crane", "Joss", "Marlow", "Dunn"),
    ("Hanna", "Brook", "Ned", "Stroud", "Finch"),
)


async def tokens(bench: Bench) -> list[Figure]:
    """Turn about, since a shared machine's own speed varies from one minute to the next."""
    async with _models() as models:
        from benchmarks.speed.limit import Limit

        limit, prompts = Limit(), _prompts()
        rates: dict[tuple[str, Runtime | None], list[float]] = defaultdict(list)
        for model in models:
            await _reads(model, "Hello")
        for _ in range(_ROUNDS):
            rates["limit", None].append(limit.tokens_a_second())
            for model in models:
                rates["reads", model.runtime].append(await _reads(model, next(prompts)))
        for model in models:
            rates["alone", model.runtime].append(await _writes(model, 1))
            rates["twelve", model.runtime].append(await _writes(model, 12))
            with _busy_process():
                rates["busy reads", model.runtime].append(await _reads(model, next(prompts)))
                rates["busy writes", model.runtime].append(await _writes(model, 1))
    rate = {key: median(values) for key, values in rates.items()}
    most = rate["limit", None]

    def beside(name: str, kind: str) -> Figure:
        return Figure(name, rate[kind, NEW], "{:.1f}", baseline=f"{OLD.name}: {rate[kind, OLD]:.1f}")

    def kept(name: str, busy: str, idle: str) -> Figure:
        new, old = (rate[busy, runtime] / rate[idle, runtime] for runtime in (NEW, OLD))
        return Figure(name, new, "{:.0%}", at_least=1 / 3, baseline=f"{OLD.name}: {old:.0%}")

    return [
        beside("Prompt tokens read a second", "reads"),
        Figure(f"… against {OLD.name}", rate["reads", NEW] / rate["reads", OLD], at_least=3),
        Figure(
            "… against int8 matrix products alone",
            rate["reads", NEW] / most,
            "{:.0%}",
            at_least=0.65,
            baseline=f"the limit: {most:.1f} a second",
        ),
        beside("Tokens written a second, by one call", "alone"),
        beside("… by twelve at once", "twelve"),
        kept("Speed that is left beside a busy process: reading", "busy reads", "reads"),
        kept("… writing", "busy writes", "alone"),
    ]


async def demo(bench: Bench) -> list[Figure]:
    return await _compared(bench, "The demo", ("demo",), at_most=1 / 2)


async def stories(bench: Bench) -> list[Figure]:
    """The bundled story under other names. It opens with one, so the copies share no text in the cache."""
    folder = bench.folder / "four"
    folder.mkdir()
    for names in _RENAMED:
        new = dict(zip(_NAMES, names, strict=True))
        text = re.sub("|".join(new), lambda found, new=new: new[found[0]], DEMO.read_text("utf-8"))
        (folder / f"{names[0]}.txt").write_text(text, "utf-8")
    command = ("run", folder, "--rounds", 1, "--cast", 2)
    return await _compared(bench, "Four stories together", command, at_most=1 / 3)


async def _compared(bench: Bench, what: str, command: tuple[object, ...], at_most: float) -> list[Figure]:
    async with _models():
        pass  # Downloading and converting are no part of the time.
    runs: list[Run] = []
    for runtime in (NEW, OLD):
        out = bench.folder / f"{command[0]}-{runtime.suffix}"
        setting = {runtimes.SETTING: runtime.name}
        runs.append(
            await child([ANIMASK, *command, "--out", out, "--json"], bench.folder, setting, weighed=True)
        )
        if any(replay["status"] != "done" for replay in json.loads(runs[-1].output)["replays"]):
            raise Failed(f"A replay on {runtime.name} did not finish. See {out}.")
    new, old = runs

    def beside(name: str, one: float, other: float, form: str, at_most: float | None = None) -> Figure:
        return Figure(name, one, form, at_most, baseline=f"{OLD.name}: {form.format(other)}")

    return [
        Figure(f"{what}: wall time against {OLD.name}", new.seconds / old.seconds, at_most=at_most),
        beside("… that wall time", new.seconds / 60, old.seconds / 60, "{:.1f} min"),
        beside("… calls", *(json.loads(run.output)["usage"]["journaled"] for run in runs), "{:,}"),
        beside("… peak memory of all its processes", new.memory / 1e9, old.memory / 1e9, "{:.1f} GB", 8),
    ]


@asynccontextmanager
async def _models() -> AsyncIterator[list[Embedded]]:
    if not runtimes.is_installed(NEW):
        raise Failed(f"These rows need {NEW.package}, which is installed only on x86 processors.")
    async with AsyncExitStack() as stack:
        models = []
        for runtime in (NEW, OLD):
            models.append(model := Embedded(DEFAULT, notify=lambda text: print(text, file=sys.stderr)))
            model.use(runtime)
            stack.push_async_callback(model.aclose)
            await model.prepare()
        yield models


def _prompts() -> Iterator[str]:
    """Each begins elsewhere in the bundled story, so that no cache holds it."""
    text = DEMO.read_text("utf-8")
    return (text[start : start + _PROMPT] for start in range(0, len(text) - _PROMPT, 97))


async def _reads(model: Embedded, prompt: str) -> float:
    started = time.perf_counter()
    reply = await model.complete(Request("bench", (Message("user", (prompt,)),), options=("yes", "no")))
    return (reply.usage.prompt - reply.usage.cached) / (time.perf_counter() - started)


async def _writes(model: Embedded, calls: int) -> float:
    """The draws of one prompt, which has been read."""
    messages = (Message("user", ("Tell a long story about a ferry.",)),)
    await model.complete(Request("bench", messages, max_tokens=1))
    started = time.perf_counter()
    replies = await asyncio.gather(
        *(model.complete(Request("bench", messages, None, 0.7, 32, seed)) for seed in range(calls))
    )
    return sum(reply.usage.completion for reply in replies) / (time.perf_counter() - started)


@contextmanager
def _busy_process() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            yield
        finally:
            process.kill()


ROWS = {row.__name__: row for row in (tokens, demo, stories)}
