"""Prompts are files: one for each task and language, beside the code that uses them.

A file is a set of Jinja macros, one for each named part. Stories, names and replies are passed in as values,
so whatever they hold stays text.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import jinja2

from animask.language import Language, estimate_tokens
from animask.models.model import Message

_ROOT = Path(__file__).parents[1]
_FILES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_ROOT),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


@dataclass(frozen=True, slots=True)
class Prompt:
    """Parts in order, the stable ones first. Empty parts are dropped."""

    system: tuple[str, ...]
    user: tuple[str, ...]

    def then(self, *parts: str) -> "Prompt":
        """The same opening, with more parts at the end."""
        return Prompt(self.system, (*self.user, *parts))

    @property
    def messages(self) -> tuple[Message, ...]:
        return (
            Message("system", tuple(filter(None, self.system))),
            Message("user", tuple(filter(None, self.user))),
        )

    @property
    def tokens(self) -> int:
        return sum(map(estimate_tokens, (*self.system, *self.user)))


class Wording:
    """The parts of one prompt file."""

    def __init__(self, package: str, task: str, language: Language) -> None:
        self._macros = _FILES.get_template(f"{package}/prompts/{task}.{language}.j2").module
        # The same instructions and log lines go into thousands of prompts.
        self._remembered: Callable[..., str] = lru_cache(maxsize=2048)(self._render)

    def __call__(self, part: str, /, **values: object) -> str:
        if all(type(value) is str for value in values.values()):
            return self._remembered(part, **values)
        return self._render(part, **values)

    def _render(self, part: str, /, **values: object) -> str:
        return str(getattr(self._macros, part)(**values)).strip()


@cache
def wording(package: str, task: str, language: Language) -> Wording:
    """The file `<package>/prompts/<task>.<language>.j2`."""
    return Wording(package, task, language)


@cache
def prompt_hashes() -> dict[str, str]:
    """A short hash of each prompt file, by `<package>/<task>.<language>`, for a study to record."""
    return {
        f"{path.parents[1].name}/{path.stem}": hashlib.sha256(path.read_text("utf-8").encode()).hexdigest()[
            :12
        ]
        for path in sorted(_ROOT.glob("*/prompts/*.j2"))
    }
