"""Labelled actions: the bundled set, a user's file, and a seeded share of either.

Each level has 44 English and 20 Chinese items, beside the twins that differ in what the character knows. A
judge that is shown no knowledge gets at most half of those. A test checks that no item shares its situation or
action with a prompt, or with an item that the embedded judge was fitted to.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from animask.core.errors import InputError
from animask.core.json_lines import read_lines
from animask.core.records import Record
from animask.core.seeds import derive
from animask.core.text import whole_characters
from animask.languages.rules import language_of_text
from animask.languages.words import Language
from animask.measures.decisions.records import LEVELS, Level
from animask.stories.decoding import text_and_warnings

SETS = Path(__file__).with_name("sets")
LABELS: tuple[Level, ...] = (*LEVELS, "other")

_FIELDS = ("situation", "action", "label")
_FORM = 'Each line is one JSON object: {"situation": "...", "action": "...", "label": "hold"}.'
_MOST_MIB = 64


class Item(Record):
    situation: str
    action: str
    label: Level
    language: Language
    source: str = ""
    """In the bundled set: direct, indirect, actor or knowledge. A user's file may name kinds of its own."""
    knowledge: str = ""
    """What the character knows. Some lies show only beside it."""
    line: int


def bundled(language: Language) -> list[Item]:
    return read_items(SETS / f"actions.{language}.jsonl", language)


def bundled_lies(language: Language) -> list[Item]:
    """Twins: one action that is `cross` by what the character knows, and the same action where it is honest."""
    return read_items(SETS / f"lies.{language}.jsonl", language)


def read_items(
    path: Path, language: Language | None = None, notify: Callable[[str], None] = lambda text: None
) -> list[Item]:
    """Bad lines are reported together. Without `language`, each item's own is detected."""
    items: dict[tuple[str, ...], Item] = {}
    repeats = 0

    def read(fields: Any, line: int) -> None:
        nonlocal repeats
        item = _item(fields, line, language)
        first = items.setdefault((item.knowledge, item.situation, item.action), item)
        repeats += first is not item
        if first.label != item.label:
            raise ValueError(f"it is labelled {item.label}, and {first.label} on line {first.line}")

    read_lines(_text(path, notify), path, read, _FORM)
    if not items:
        raise InputError(f"{path} holds no items. {_FORM}")
    if repeats:
        notify(f"{path} repeats earlier items on {repeats} of its lines. Each item counts once.")
    return list(items.values())


def subset(items: Sequence[Item], count: int, seed: int) -> list[Item]:
    """In proportion by language, label and source. A larger count keeps all that a smaller one took."""

    def luck(item: Item) -> int:
        return derive(seed, "items", item.situation, item.action)

    def interleaved(members: Sequence[Item], strata: Sequence[str]) -> list[Item]:
        if not strata:
            return sorted(members, key=luck)
        groups = defaultdict(list)
        for item in members:
            groups[getattr(item, strata[0])].append(item)
        places = [
            ((rank + 0.5) / len(group), luck(item), item)
            for group in groups.values()
            for rank, item in enumerate(interleaved(group, strata[1:]))
        ]
        return [item for *_, item in sorted(places, key=lambda place: place[:2])]

    chosen = set(interleaved(items, ("language", "label", "source"))[:count])
    return [item for item in items if item in chosen]


def _text(path: Path, notify: Callable[[str], None]) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_MIB * 2**20 + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
    if len(data) > _MOST_MIB * 2**20:
        raise InputError(
            f"{path} is larger than {_MOST_MIB} MiB, the limit for labelled items. Take a sample."
        )
    try:
        text, warnings = text_and_warnings(data)
    except (InputError, ValueError):
        raise InputError(f"{path} is not text. Save it as UTF-8. {_FORM}") from None
    for warning in warnings:
        notify(f"{path}: {warning.replace('pass --encoding', 'save it as UTF-8')}")
    return text


def _item(fields: Any, line: int, language: Language | None) -> Item:
    if not isinstance(fields, dict):
        raise ValueError("it is not a JSON object")
    if missing := [f'"{name}"' for name in _FIELDS if name not in fields]:
        raise ValueError(f"it lacks {' and '.join(missing)}")
    situation = _words(fields, "situation")
    if not (action := _words(fields, "action")):
        raise ValueError("the action is empty")
    label = fields["label"].strip().casefold() if isinstance(fields["label"], str) else None
    if label not in LABELS:
        raise ValueError(f"the label {fields['label']!r:.40} is none of {', '.join(LABELS)}")
    source = _words(fields, "source") if isinstance(fields.get("source"), str) else ""
    knowledge = _words(fields, "knowledge") if "knowledge" in fields else ""
    language = language or language_of_text(f"{situation} {action}")
    return Item(
        situation=situation,
        action=action,
        label=label,
        language=language,
        source=source,
        knowledge=knowledge,
        line=line,
    )


def _words(fields: dict[str, Any], name: str) -> str:
    value = "" if fields[name] is None else fields[name]
    if not isinstance(value, str):
        raise ValueError(f"the {name} is not text")
    return whole_characters(value.strip())
