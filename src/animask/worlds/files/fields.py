"""From YAML nodes to the fields of records, taking the short forms that people write."""

import math
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import ValidationError

from animask.core.errors import InputError
from animask.core.records import Record
from animask.worlds.files.nodes import Node
from animask.worlds.schema import (
    Aim,
    Card,
    Claim,
    Knowledge,
    Ledger,
    Minor,
    Persona,
    Place,
    Relation,
    Secret,
    UnknownName,
)

Where = tuple[str | int, ...]
Fields = dict[str, Any]
R = TypeVar("R", bound=Record)

MOST_SHOWN = 20

_AS_TEXT: dict[type, str] = {
    Claim: "text",
    Secret: "text",
    Place: "name",
    Minor: "name",
    Card: "name",
    Persona: "instructions",
    Knowledge: "memories",
    Ledger: "tension",
}
"""The field that is meant when a record is written as plain text."""
_AS_PAIR: dict[type, tuple[str, str]] = {
    Relation: ("to", "text"),
    Aim: ("who", "text"),
    Place: ("name", "description"),
    Minor: ("name", "description"),
    Card: ("name", "persona"),
    UnknownName: ("name", "instead"),
}
"""The fields that are meant by `Name: text`."""
_HOMES = {
    field: home
    for home, kind in (("persona", Persona), ("knowledge", Knowledge), ("ledger", Ledger))
    for field in kind.model_fields
}
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def suggestion(word: str, known: Iterable[str]) -> str:
    choices = {choice.casefold(): choice for choice in known}
    if close := get_close_matches(word[:100].casefold(), choices, n=1):
        return f"Did you mean {choices[close[0]]!r}?"
    return f"Choose from {', '.join(map(repr, choices.values()))}." if choices else ""


def field_name(key: str) -> str:
    return re.sub(r"[ -]", "_", key.strip().casefold())


def fields_of(kind: type[Record]) -> dict[str, Any]:
    return {name: field.annotation for name, field in kind.model_fields.items()}


class Form:
    """One file being read. It gathers every mistake, so that a writer can correct them in one go."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[Where, int] = {}
        self._mistakes: dict[Where, tuple[int, str]] = {}

    def wrong(self, where: Where, problem: str, line: int | None = None) -> None:
        nearest = (where[:length] for length in range(len(where), -1, -1))
        line = line or next((self._lines[part] for part in nearest if part in self._lines), 1)
        self._mistakes.setdefault(where, (line, problem.strip()))

    def check(self) -> None:
        found = sorted(self._mistakes.items(), key=lambda mistake: mistake[1][0])
        lines = [f"{self.path}, line {line}, {_spelt(where)}: {problem}" for where, (line, problem) in found]
        if len(lines) > MOST_SHOWN:
            lines[MOST_SHOWN:] = [f"There are {len(lines) - MOST_SHOWN} more mistakes after these."]
        if lines:
            raise InputError("\n".join(lines))

    def build(self, kind: type[R], fields: Fields) -> R:
        try:
            record = kind.model_validate(fields)
        except ValidationError as error:
            for problem in error.errors():
                where = problem["loc"]
                # Follow-on errors are left out, since they would bury the first.
                missing = problem["type"] == "missing"
                if not any(self._explains(known, where, missing) for known in self._mistakes):
                    said = problem["msg"].replace("Input should", "this should").removeprefix("Value error, ")
                    self.wrong(where, "this is missing. Add it." if missing else f"{said}.")
            self.check()
            raise
        self.check()
        return record

    def _explains(self, known: Where, where: Where, missing: bool) -> bool:
        if missing and known[:-1] == where[:-1] and known not in self._lines:
            return bool(get_close_matches(str(known[-1]), [str(where[-1])]))
        return known[: len(where)] == where or where[: len(known)] == known

    def mapping(self, node: Node, kinds: Mapping[str, Any], where: Where = ()) -> Fields:
        """The fields that could be read. Blank and mistaken ones are left out."""
        self._lines[where] = node.line
        if not isinstance(node.value, dict):
            self.wrong(where, f"this should be fields, written `name: value`: {', '.join(kinds)}.")
            return {}
        fields: Fields = {}
        for key, child in node.value.items():
            name = field_name(key)
            if name not in kinds:
                hint = f"It belongs under `{_HOMES[name]}`." if name in _HOMES else suggestion(name, kinds)
                self.wrong((*where, key), f"there is no such field here. {hint}", child.line)
            elif name in fields:
                self.wrong((*where, name), "this is given twice. Keep one.", child.line)
            elif (value := self.value(child, kinds[name], (*where, name))) is not None:
                fields[name] = value
        return fields

    def value(self, node: Node, kind: Any, where: Where) -> Any:
        self._lines[where] = node.line
        if node.value is None:
            return None
        if isinstance(node.value, str) and _swallows_a_field(node.value, kind):
            self.wrong(where, "a field's name needs a plain colon and a plain space after it: `: `.")
            return {}
        if get_origin(kind) in (Union, UnionType):
            kind = next(member for member in get_args(kind) if member is not NoneType)
        if kind is Node:
            return node
        if kind == tuple[int, ...]:
            return self._ranges(node, where)
        if get_origin(kind) is tuple:
            items = _items(node, get_args(kind)[0])
            return [self.value(item, get_args(kind)[0], (*where, n)) for n, item in enumerate(items)]
        if isinstance(kind, type) and issubclass(kind, Record):
            return self.mapping(_in_full(node, kind), fields_of(kind), where)
        text = _as_sentence(node) if kind is str else node.value
        if not isinstance(text, str):
            self.wrong(where, "one value was expected here. If this is text, put it in quotes.")
            return None
        return text if kind is str else self._scalar(text.strip(), kind, where)

    def _scalar(self, text: str, kind: Any, where: Where) -> Any:
        if get_origin(kind) is Literal:
            choices = {field_name(choice): choice for choice in get_args(kind)}
            if field_name(text) in choices:
                return choices[field_name(text)]
            problem = f"is not allowed here. {suggestion(text, get_args(kind))}"
        elif kind is bool:
            if text.casefold() in _TRUTH:
                return _TRUTH[text.casefold()]
            problem = "should be true or false."
        else:
            number = _number(text)
            if number is not None and (kind is float or number.is_integer()):
                return kind(number)
            problem = f"should be a {'number, such as 12.5' if kind is float else 'whole number'}."
        self.wrong(where, f"{text[:60]!r} {problem}")
        return None

    def _ranges(self, node: Node, where: Where) -> list[tuple[int, int]] | None:
        """Passage numbers, written like `1-4, 7`, as the first and last of each run."""
        parts = [item.value for item in _items(node, int)]
        text = ",".join(part if isinstance(part, str) else "?" for part in parts)
        if text.strip().casefold() in ("all", "none"):
            return [(0, 0)] if text.strip().casefold() == "all" else []
        runs = []
        for part in filter(None, map(str.strip, re.split("[,，;]", text))):
            run = re.fullmatch(r"0*([1-9]\d{0,8})(?:\s*[-–]\s*(\d{1,9}))?", part)
            if not run or int(run[2] or run[1]) < int(run[1]):
                self.wrong(where, f"{part[:60]!r} should be passage numbers such as `1-4, 7`, or `all`.")
                return None
            runs.append((int(run[1]), int(run[2] or run[1])))
        return runs


def _swallows_a_field(text: str, kind: Any) -> bool:
    """To YAML, `name:Mara` and `name：Mara` are text, and a record may be written as text."""
    typed = re.match(r"([a-z_]+)(?::(?! |$)|：)", text)
    fields = getattr(kind, "model_fields", ())
    return typed is not None and typed[1] in fields


def _number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _spelt(where: Where) -> str:
    """Entries are counted from 1, as a writer would count them."""
    steps = (f"[{step + 1}]" if isinstance(step, int) else f".{repr(step[:40])[1:-1]}" for step in where)
    return "".join(steps).removeprefix(".") or "the file"


def _names_no_field(node: Node, kind: type[Record]) -> bool:
    """Its keys are names or words of a sentence, not fields, however misspelt."""
    return isinstance(node.value, dict) and not any(
        field_name(key) in kind.model_fields
        or (key.islower() and get_close_matches(key, kind.model_fields, cutoff=0.7))
        for key in node.value
    )


def _items(node: Node, kind: Any) -> list[Node]:
    if isinstance(node.value, list):
        return [item for item in node.value if item.value is not None]
    if isinstance(node.value, dict) and kind in _AS_PAIR and _names_no_field(node, kind):
        return [Node({name: entry}, entry.line) for name, entry in node.value.items()]
    return [node]


def _as_sentence(node: Node) -> str | None:
    """YAML takes `- Proud: never asks twice` for a field; it is a sentence with a colon."""
    if isinstance(node.value, dict) and len(node.value) == 1:
        ((start, rest),) = node.value.items()
        return f"{start}: {rest.value}" if isinstance(rest.value, str) else None
    return node.value if isinstance(node.value, str) else None


def _in_full(node: Node, kind: type[Record]) -> Node:
    if kind in _AS_TEXT and (isinstance(node.value, str) or (kind is Knowledge and type(node.value) is list)):
        return Node({_AS_TEXT[kind]: node}, node.line)
    if not (isinstance(node.value, dict) and len(node.value) == 1 and _names_no_field(node, kind)):
        return node
    if kind in _AS_PAIR:
        ((name, rest),) = node.value.items()
        first, second = _AS_PAIR[kind]
        more = rest.value if isinstance(rest.value, dict) else {second: rest}
        return Node({first: Node(name, rest.line), **more}, node.line)
    return Node({"text": node}, node.line) if kind in (Claim, Secret) else node
