"""Disk space set aside beside a journal, for replies that arrive when the disk is full.

It holds up to 2 MB of them. They enter the journal on the next run, without their prompts.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

_SIZE = 2 * 1024 * 1024


class ReserveFile:
    """A file of blanks that is overwritten in place, which takes no new space. One JSON value a line."""

    def __init__(self, journal: Path) -> None:
        self._path = journal.with_name(f".{journal.name}.spare")
        self._used = 0
        self._ours = False

    def rescued(self) -> list[Any]:
        """What an earlier run left here."""
        entries = []
        with suppress(FileNotFoundError):
            for line in self._path.read_bytes().rstrip().splitlines():
                with suppress(ValueError):  # The last line may have been cut short.
                    entries.append(json.loads(line))
        return entries

    def reserve(self) -> None:
        """Start afresh, with as much of the space as can be had."""
        self._ours = True
        with suppress(OSError):
            self._path.write_bytes(b" " * _SIZE)

    def keep(self, entry: object) -> bool:
        line = json.dumps(entry, ensure_ascii=False).encode(errors="replace") + b"\n"
        try:
            with self._path.open("r+b") as file:
                file.seek(self._used)
                file.write(line)
        except OSError:
            return False
        self._used += len(line)
        return True

    def release(self) -> None:
        """Give the space back, unless it holds replies."""
        if self._ours and not self._used:
            with suppress(OSError):
                self._path.unlink()
        self._ours = False
