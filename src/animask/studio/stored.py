"""The studio's own small JSON files. Each carries its format."""

import json
from pathlib import Path
from typing import TypeVar

from animask.errors import InputError
from animask.records import Record
from animask.worlds.files.disk import decode, read_bytes, save

FORMAT = 1


class Stored(Record):
    format: int = FORMAT


S = TypeVar("S", bound=Stored)


def load(path: Path, kind: type[S]) -> S | None:
    """None when there is no such file."""
    if not path.exists():
        return None
    try:
        fields = json.loads(decode(read_bytes(path, 64, "studio file"), path))
        version = fields.get("format") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > FORMAT:
            raise InputError(
                f"{path} has format {version}, and this animask reads format {FORMAT}. Upgrade animask."
            )
        return kind.model_validate(fields)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged. Restore it from a copy, or move it away.") from error


def store(path: Path, record: Stored) -> None:
    save(path, (record.model_dump_json(indent=1) + "\n").encode())
