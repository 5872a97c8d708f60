"""Finding a build of llama.cpp that the user has installed."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from animask.errors import InputError

SETTING = "ANIMASK_LLAMA_SERVER"


@dataclass(frozen=True, slots=True)
class Native:
    program: Path
    named: bool
    """The user asked for it. One that was merely found on the PATH has to show that it is faster."""


def find_native() -> Native | None:
    name = os.environ.get(SETTING, "").strip()
    if name.lower() == "off":
        return None
    found = shutil.which(os.path.expanduser(name) or "llama-server")  # noqa: PTH111 (a Path drops "./")
    if name and not found:
        raise InputError(
            f"{SETTING} is {name!r}, which is not a program. "
            "Set it to the path of llama.cpp's llama-server, or to off, or unset it."
        )
    return Native(Path(found).absolute(), named=bool(name)) if found else None
