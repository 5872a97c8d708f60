"""The rows for hosted models. docs/contributing/performance.md has their results.

The `animask` command runs as a child process, on the bundled story with four characters in one scene. Its
actor, world model and judge are three `compat:` models on the loopback server.

`turn` is the whole command at 12 rounds, less that at 2, for each added turn, behind 200 ms. A turn waits for
its actor, about one in four for a ruling too, and one in eight for the referee.

`cache` takes, for each request of the 12-round study, the longest opening that it shares with one sent earlier
to the same model. It counts characters, and knows nothing of a real cache's minimum length or lifetime.

`misses` is the text that no answered request had, over all the calls of a replay without probes, as the mean of
three replays of 12 rounds. Each turn's line is read anew by every character, the worldkeeper, the referee and
the fold, since each may see only its own log. The mock's replies hardly recall a passage, where a real turn
adds up to three.

`growth` is the characters in the actor's prompt, in one replay of 52 rounds. A prompt shrinks at each fold, so
the longest is given too.

`together` is the whole command on 40 marked copies of the world, with all probes, against the copy that had the
most rulings, run alone. They share one core, and interviews begin only when a replay ends.

`cpu` is the process's user and system time at 12 rounds, less that at 2, for each added call. `help` is the
median of nine runs.
"""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median

import animask
from animask.api.stories import DEMO
from benchmarks.speed.children import ANIMASK, REPLAY_ALONE, Bench, Failed, Run, child
from benchmarks.speed.counting import Rule, cached, waits_in_series
from benchmarks.speed.figures import Figure
from benchmarks.speed.server import Logged

_LATENCY, _LONG_LATENCY = 0.2, 2.0
_CAPS = (2, 12)
_LOOP_TURNS = (16, 96)
"""As many as those caps allow four characters."""
_REPLAYS = 40


async def _studies(bench: Bench) -> list[Run]:
    return [await bench.study(DEMO, "--rounds", cap, latency=_LATENCY) for cap in _CAPS]


async def _replay(bench: Bench, rounds: int, latency: float = _LATENCY) -> Run:
    return await bench.study(await bench.world(), "--rounds", rounds, *REPLAY_ALONE, latency=latency)


async def _loop(bench: Bench, turns: int, latency: float = _LATENCY) -> Run:
    return await bench.baseline("loop", turns, 1, latency=latency)


def _missed(log: Sequence[Logged], rule: Rule) -> int:
    return sum(len(entry.text) for entry in log) - sum(cached(log, rule))


def _repeated(log: Sequence[Logged], rule: Rule) -> float:
    return 1 - _missed(log, rule) / sum(len(entry.text) for entry in log)


async def turn(bench: Bench) -> list[Figure]:
    few, many = [await _loop(bench, turns) for turns in _LOOP_TURNS]
    loop = (many.seconds - few.seconds) / (len(many.log) - len(few.log)) / _LATENCY
    figures = []
    for name, goal, (short, long) in (
        ("with all probes", 1.7, await _studies(bench)),
        ("the replay alone", 1.5, [await _replay(bench, cap) for cap in _CAPS]),
    ):
        turns = long.turns - short.turns
        added = (long.seconds - short.seconds) / turns / _LATENCY
        waits = (waits_in_series(long.log) - waits_in_series(short.log)) / turns
        name = f"Added wall time for each added turn, in server latencies: {name}"
        figures += [
            Figure(name, added, at_most=goal, baseline=f"plain loop: {loop:.2f}"),
            Figure("… of which waits in series, from the server's log", waits),
        ]
    return figures


async def cache(bench: Bench) -> list[Figure]:
    log = (await bench.study(DEMO, "--rounds", _CAPS[-1], latency=_LATENCY)).log
    loop = _repeated((await _loop(bench, _LOOP_TURNS[-1])).log, "sent")
    name = "Prompt text of a whole study that repeats an earlier prompt's opening to the same model"
    return [
        Figure(name, _repeated(log, "sent"), "{:.1%}", at_least=0.85, baseline=f"plain loop: {loop:.1%}"),
        Figure("… where the earlier prompt had been answered", _repeated(log, "answered"), "{:.1%}"),
        Figure("… and had the same schema", _repeated(log, "answered, same schema"), "{:.1%}"),
    ]


async def misses(bench: Bench) -> list[Figure]:
    # The number of rulings, and where the folds fall, differ from one replay to the next.
    world, loop = await bench.world(), await _loop(bench, _LOOP_TURNS[-1])
    runs = [await bench.study(world, "--seed", seed, *REPLAY_ALONE, latency=0.01) for seed in range(3)]
    missed = [_missed(run.log, "answered") / run.turns for run in runs]
    name = "Prompt characters that miss the cache, for each turn of the replay"
    baseline = f"plain loop: {_missed(loop.log, 'answered') / len(loop.log):,.0f}"
    return [
        Figure(name, fmean(missed), "{:,.0f}", at_most=3500, baseline=baseline),
        Figure(f"… the worst of those {len(runs)} replays", max(missed), "{:,.0f}"),
    ]


async def growth(bench: Bench) -> list[Figure]:
    run, loop = await _replay(bench, 52, latency=0), (await _loop(bench, 400, latency=0)).log
    sizes = [len(entry.text) for entry in run.log if entry.task == "act"]
    if not len(sizes) == run.turns >= 400:
        raise Failed(f"52 rounds were to give 400 turns, and gave {run.turns} in {len(sizes)} calls.")
    baseline = f"plain loop: {len(loop[399].text) / len(loop[39].text):.2f}"
    missed = _missed(run.log, "answered") / run.turns
    name = "An actor's prompt at turn 400 against turn 40"
    return [
        Figure(name, sizes[399] / sizes[39], at_most=1.5, baseline=baseline),
        Figure("… the longest of all 400 against turn 40", max(sizes[:400]) / sizes[39]),
        Figure("… characters that miss the cache, for each of those turns", missed, "{:,.0f}"),
    ]


async def together(bench: Bench) -> list[Figure]:
    copies = _copies(await bench.world(), bench.folder / "copies")
    settings = {"latency": _LONG_LATENCY, "keeps": 2000}
    crowd = await bench.study(bench.folder / "copies", "--rounds", bench.rounds_together, **settings)
    story = (entry.text for entry in crowd.log if entry.task == "ruling")
    rulings = Counter(mark for text in story for mark in copies if mark in text)
    # All play the same number of turns, so the slowest is the one that waited for the most rulings.
    alone = await bench.study(
        copies[max(rulings, key=rulings.get)], "--rounds", bench.rounds_together, **settings
    )
    one, many = [await bench.baseline("loop", 3, loops, latency=_LONG_LATENCY) for loops in (1, _REPLAYS)]
    name = (
        f"{_REPLAYS} replays of {bench.rounds_together} rounds together against the slowest alone, behind 2 s"
    )
    baseline = f"plain loops: {many.seconds / one.seconds:.2f}"
    return [
        Figure(name, crowd.seconds / alone.seconds, at_most=1.5, baseline=baseline),
        Figure("… from the first request to the last answer", _span(crowd) / _span(alone)),
        Figure(f"… wall time of all {_REPLAYS}, with {len(crowd.log):,} calls", crowd.seconds, "{:.0f} s"),
        Figure("… their processor time", crowd.cpu, "{:.0f} s"),
    ]


def _copies(path: Path, folder: Path) -> dict[str, Path]:
    """By a mark that is in the prompts of each, so that the journal cannot answer one from another's calls."""
    frozen = animask.read_world(path)
    folder.mkdir()
    copies = {f"Copy {number}.": folder / f"copy-{number}.yaml" for number in range(_REPLAYS)}
    for mark, copy in copies.items():
        marked = {name: f"{mark} {getattr(frozen.world, name)}" for name in ("description", "situation")}
        animask.write_world(frozen.model_copy(update={"world": frozen.world.model_copy(update=marked)}), copy)
    return copies


def _span(run: Run) -> float:
    return max(entry.answered for entry in run.log) - run.log[0].sent


async def cpu(bench: Bench) -> list[Figure]:
    studies = await _studies(bench)
    bare = []
    for study in studies:
        path = bench.folder / f"requests-{len(study.log)}.jsonl"
        path.write_text("".join(f"{json.dumps(entry.body)}\n" for entry in study.log), "ascii")
        bare.append(await bench.baseline("bare", path, latency=_LATENCY))
    as_openai = [
        await bench.study(DEMO, "--rounds", cap, latency=0.02, model="openai:gpt-5.5") for cap in _CAPS
    ]
    ours, theirs = _cpu_of_a_call(*studies), _cpu_of_a_call(*bare)
    name = "CPU for each call, journal and report included, against the bare client's"
    return [
        Figure(name, ours / theirs, at_most=3),
        Figure("… in milliseconds", ours * 1000, "{:.1f}", baseline=f"bare client: {theirs * 1000:.1f}"),
        Figure("… with `openai:`", _cpu_of_a_call(*as_openai) / theirs, at_most=3),
    ]


def _cpu_of_a_call(short: Run, long: Run) -> float:
    return (long.cpu - short.cpu) / (len(long.log) - len(short.log))


async def help_(bench: Bench) -> list[Figure]:
    seconds = [(await child([ANIMASK, "--help"], bench.folder)).seconds for _ in range(9)]
    return [Figure("`animask --help`", median(seconds), "{:.2f} s", at_most=0.3)]


ROWS = {row.__name__.rstrip("_"): row for row in (turn, cache, misses, growth, together, cpu, help_)}
