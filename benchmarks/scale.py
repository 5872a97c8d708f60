"""The paper's scale on the mock: 240 replays in one command, and a tenth of them.

    python benchmarks/scale.py [FOLDER] [--stories 40] [--actors 6]

The stories are the .txt files of FOLDER, or else the bundled one. Copies with another opening make up the number.
Exits with status 1 if a replay is not done, if the memory passes 1 GiB, or if ten times the replays take more
than 11 times the processor's time. It needs a POSIX system.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from animask.api.stories import DEMO

MOST_BYTES = 2**30
MOST_GROWTH = 11


@dataclass(frozen=True)
class Measured:
    replays: int
    done: int
    calls: int
    prompt_tokens: int
    wall: float
    processor: float
    memory: int
    journal: int

    def __str__(self) -> str:
        return (
            f"{self.done} of {self.replays} replays, {self.calls:,} calls: {self.wall:.0f} s on the clock, "
            f"{self.processor:.0f} s of processor, {self.memory / 2**20:.0f} MiB at most. The journal takes "
            f"{self.journal / 2**20:.1f} MiB for {self.prompt_tokens / 1e6:,.0f} million prompt tokens."
        )


def write_stories(sources: list[Path], number: int, folder: Path) -> list[Path]:
    """A copy's first passage differs, and so do its world and its seeds."""
    paths = []
    for index in range(number):
        copy, which = divmod(index, len(sources))
        text = sources[which].read_text("utf-8")
        if copy:
            title, _, rest = text.partition("\n\n")
            text = f"{title}\n\nIt was the year {1800 + copy}.\n\n{rest}"
        paths.append(folder / f"{index:03}-{sources[which].name}")
        paths[-1].write_text(text, "utf-8")
    return paths


def measure(stories: list[Path], actors: int, preset: str, out: Path) -> Measured:
    command = [sys.executable, "-m", "animask", "run", *map(str, stories), "--out", str(out), "--quiet"]
    command += ["--preset", preset, "--model", "mock:judge", *(f"--actor=mock:a{n}" for n in range(actors))]
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
    wall = time.monotonic() - start
    if status:
        sys.exit(f"The study ended with status {os.waitstatus_to_exitcode(status)}.")
    results = json.loads((out / "results.json").read_bytes())
    return Measured(
        replays=len(results["replays"]),
        done=sum(replay["status"] == "done" for replay in results["replays"]),
        calls=results["usage"]["calls"],
        prompt_tokens=results["usage"]["prompt_tokens"],
        wall=wall,
        processor=used.ru_utime + used.ru_stime,
        memory=used.ru_maxrss * (1 if sys.platform == "darwin" else 1024),
        journal=sum(path.stat().st_size for path in out.glob("journal.sqlite*")),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure a large study on the mock, and a tenth of it.")
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--stories", type=int, default=40, help="A multiple of 10.")
    parser.add_argument("--actors", type=int, default=6)
    parser.add_argument("--preset", default="paper")
    given = parser.parse_args()
    sources = sorted(given.folder.rglob("*.txt")) if given.folder else [DEMO]
    if not sources or given.stories < 10 or given.stories % 10:
        parser.error("it needs a folder with .txt stories, and a multiple of 10 of them")
    with tempfile.TemporaryDirectory() as home:
        stories = write_stories(sources, given.stories, Path(home))
        small = measure(stories[5::10], given.actors, given.preset, Path(home, "small"))
        print(small, flush=True)
        large = measure(stories, given.actors, given.preset, Path(home, "large"))
        print(large)
    growth = large.processor / small.processor
    print(
        f"Ten times the replays: {growth:.1f} times the processor, {large.wall / small.wall:.1f} the clock."
    )
    return 0 if large.done == large.replays and large.memory < MOST_BYTES and growth <= MOST_GROWTH else 1


if __name__ == "__main__":
    sys.exit(main())
