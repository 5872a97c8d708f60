"""Whether a study that is killed again and again loses anything but its calls in flight.

    python benchmarks/kills.py [--kills 20] [--seed 0]

Exits with status 1 if the figures differ from an unbroken study's, if a kill costs more calls than were in
flight, if a stored call is made again, or if the finished study makes a call.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.counting_server import CountingServer
from support.studies import figures, story

from animask.models.journal import Journal

IN_FLIGHT = 4
LATENCY = 0.01


class Study:
    """The real command, against a server that can kill it."""

    def __init__(self, home: Path, name: str) -> None:
        self.server = CountingServer(self._hear)
        self.out = home / name
        self._file = home / f"{name}.toml"
        self._file.write_text(
            f'stories = "{story(home).name}"\nout = "{name}"\npreset = "quick"\nruns = 2\nmodel = "served"\n'
            f'[models.served]\nname = "compat:a"\nbase_url = "{self.server.url}"\nconcurrency = {IN_FLIGHT}\n'
        )

    def run(self, kill_at: int | None = None, delay: float = 0) -> int:
        """`kill_at` counts the different requests that the server has seen."""
        self._kill_at, self._delay = kill_at, delay
        command = [sys.executable, "-m", "animask", "run", str(self._file), "--quiet"]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        return self._process.wait()

    def lost(self) -> int:
        """Requests that reached the server, and whose replies are not in the journal."""
        with Journal(self.out / "journal.sqlite", read_only=True) as journal:
            return self.server.requests.total() - journal.count()

    def _hear(self, number: int) -> None:
        if self._kill_at is not None and len(self.server.requests) >= self._kill_at:
            self._kill_at = None
            threading.Timer(self._delay, self._process.kill).start()
        time.sleep(LATENCY)


def main() -> int:
    parser = argparse.ArgumentParser(description="Kill a study at seeded moments, and resume it each time.")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    chance = random.Random(given.seed)
    with tempfile.TemporaryDirectory() as home:
        whole, broken = Study(Path(home), "whole"), Study(Path(home), "broken")
        with whole.server, broken.server:
            statuses = [whole.run()]
            calls = whole.server.requests.total()
            losses: list[int] = []
            for moment in sorted(chance.sample(range(1, calls - 2 * IN_FLIGHT), given.kills)):
                if broken.run(moment, chance.uniform(0, 3 * LATENCY)) == 0:
                    print("The study ended before it could be killed. Take fewer kills.")
                    return 1
                time.sleep(0.2)  # The server may not yet have read the last requests.
                losses.append(broken.lost() - sum(losses))
            statuses.append(broken.run())
            made = broken.server.requests.total()
            statuses.append(broken.run())
        checks = {
            "Every run that was not killed ends well": statuses == [0, 0, 0],
            "The figures are the unbroken study's": figures(broken.out) == figures(whole.out),
            "The requests are the unbroken study's": broken.server.requests.keys()
            == whole.server.requests.keys(),
            f"No kill loses more than the {IN_FLIGHT} calls in flight": max(losses) <= IN_FLIGHT,
            "Only lost calls are made again": made - calls == sum(losses),
            "The finished study makes no call": broken.server.requests.total() == made,
        }
    print(f"{calls} calls unbroken, and {made} with {given.kills} kills. Lost at each: {losses}")
    for claim, holds in checks.items():
        print(f"{claim}: {'yes' if holds else 'NO'}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
