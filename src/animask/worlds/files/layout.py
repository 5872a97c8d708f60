"""A world and a canon as YAML for people: prose wrapped, fields explained, and each claim beside its passage.

The lines are laid out here because a YAML library can neither place comments like these nor be told to wrap
only where reading gives the same text back.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from animask.core.records import Record
from animask.core.text import printable
from animask.languages.words import terms
from animask.worlds.canon import Canon, Disclosure
from animask.worlds.schema import (
    Aim,
    Card,
    Claim,
    Knowledge,
    Ledger,
    Minor,
    Process,
    Rule,
    Secret,
    Sourced,
    Thought,
    World,
)

FORMAT = 2
WIDTH = 100
LONGEST_QUOTE = 260

_WORLD_HEADER = """\
# A world for animask. Correct anything, then play it with `animask run` and this file's name.
#
# A claim is a line of text. `source` is the number of the passage that supports it (see `passages`,
# at the end), and the comment below it quotes that passage. `disclosed` marks lasting background that
# the archivist released from later in the story. Your own claims need neither."""
_CANON_HEADER = """\
# SPOILERS. This is the canon: the author's text after the freeze. No actor ever reads it.
# Keep it beside its world file, which is the one to give to `animask run`."""

_NOTES: dict[tuple[type, str], str] = {
    (World, "description"): "The setting, free of plot. Every actor reads it.",
    (World, "situation"): "How things stand at the freeze. Only those who are in the opening place read it.",
    (World, "place"): "Where the first round is played.",
    (World, "cast"): "The characters whom the actor plays. `condition` is awake, asleep or dead.",
    (World, "ledger"): "What must be settled for the story to end. Actors never see it.",
    (World, "minors"): "Characters whom the worldkeeper voices. One with no place is offstage.",
    (World, "processes"): "What advances without the cast: periodic, scheduled or ongoing. Hours count from "
    "the freeze. One with no place is noticed everywhere.",
    (World, "facts"): "Standing facts that everybody knows.",
    (World, "background"): "Facts that only the worldkeeper knows.",
    (World, "anchor_hours"): "Story time from the freeze to the author's ending.",
    (
        World,
        "thoughts",
    ): "Sentences of the passages that nobody could overhear. Each is cut from its passage, and "
    "shown only to its owner, with the persona.",
    (
        World,
        "word_for_word",
    ): "Tokens of the passages that a character witnessed which their actor always reads.",
    (Canon, "surprises"): "What the story keeps back. A disclosure that hints at one is blocked.",
    (Canon, "dropped"): "Lines of the world model's that a check changed or took out of the world.",
    (World, "kind"): "Whether the story was prose or a script. Results are split by it.",
    (Card, "persona"): "Who they are and what they want. The default arm plays without all of this.",
    (Card, "knowledge"): "What they know at the freeze. It stays in every arm.",
    (Knowledge, "witnessed"): "The passages that they could know. No other is ever shown to them.",
    (Knowledge, "unknown_names"): "Names of others that they have never heard, and what they read instead.",
    (Canon, "start"): "The freeze, as a share of the story.",
    (Canon, "disclosures"): "What the archivist offered to release. Those that passed are in the world file.",
}
_ALWAYS = {(Ledger, "aims"), (Process, "kind"), (Card, "condition"), (Canon, "mode")}
"""Written even at their defaults: left out, they would be filled in another way, or never be found."""
_FIRST = ("name", "who", "to", "kind", "topic", "when", "then", "text", "shared_with")
_LAST = ("disclosed", "source", "paragraphs")
_ENTRIES = (Aim, Card, Disclosure, Minor, Process, Sourced)

_RESERVED = re.compile(r"(?i)y|n|yes|no|on|off|true|false|null")
_LIKE_A_FIELD = re.compile(r"[a-z_]+[:：]")
_PLAIN = re.compile(r"(?:[^\W\d_]|[“‘「（])(?!.*(?:: | #|:$| $)).*")


def world_text(world: World, canon_name: str | None, warnings: Sequence[str]) -> str:
    layout = _Layout(world.passages)
    lines = [_WORLD_HEADER, "", f"format: {FORMAT}"]
    if canon_name:
        lines += [
            "",
            "# The file that holds the ending. Without this line, nothing is compared with the author's.",
        ]
        lines += _text("canon:", canon_name, 0)
    lines += layout.fields(world, 0)
    lines += _warnings(warnings)
    if world.passages:
        lines += ["", "# The text before the freeze.", "passages:"]
        for number, passage in enumerate(world.passages, 1):
            lines += _text(f"{number}:", passage, 2)
    return "\n".join([*lines, ""])


def canon_text(canon: Canon, title: str, warnings: Sequence[str]) -> str:
    lines = [_CANON_HEADER, "", f"format: {FORMAT}", *_text("canon_of:", title, 0), *_warnings(warnings)]
    return "\n".join([*lines, *_Layout(()).fields(canon, 0), ""])


def _warnings(warnings: Sequence[str]) -> Iterator[str]:
    if warnings:
        yield from ("", "# About how this world was built. The report repeats these.", "warnings:")
        for warning in warnings:
            yield from _text("-", warning, 2)


class _Layout:
    def __init__(self, passages: Sequence[str]) -> None:
        self._passages = passages

    def fields(self, record: Record, indent: int) -> Iterator[str]:
        kind = type(record)
        names = list(kind.model_fields)
        first = [name for name in _FIRST if name in names and isinstance(record, _ENTRIES)]
        last = [name for name in _LAST if name in names]
        for name in (*first, *(name for name in names if name not in (*first, *last, "passages")), *last):
            value = getattr(record, name)
            if value == kind.model_fields[name].default and (kind, name) not in _ALWAYS:
                continue
            if indent == 0 and name != "language":
                yield ""
            yield from _comment(_NOTES.get((kind, name), ""), indent)
            if name == "witnessed":
                yield f"{' ' * indent}witnessed: {_runs(value)}"
            else:
                yield from self._entry(f"{name}:", value, indent)
        if isinstance(record, Sourced) and not isinstance(record, Thought):
            yield from _comment(self._quote(record), indent)

    def _entry(self, lead: str, value: Any, indent: int) -> Iterator[str]:
        margin = " " * indent
        if type(value) in (Claim, Secret) and value == type(value)(text=value.text):
            value = value if _LIKE_A_FIELD.match(value.text) else value.text
        if isinstance(value, str):
            yield from _text(lead, value, indent)
        elif isinstance(value, tuple):
            yield f"{margin}{lead}" if value else f"{margin}{lead} []"
            for number, item in enumerate(value):
                if number and isinstance(item, Card):
                    yield ""
                yield from self._entry("-", item, indent + 2)
        elif isinstance(value, Record):
            lines = self.fields(value, indent + 2)
            yield f"{margin}- {next(lines).lstrip()}" if lead == "-" else f"{margin}{lead}"
            yield from lines
        else:
            yield f"{margin}{lead} {repr(value).lower().removesuffix('.0')}"

    def _quote(self, claim: Sourced) -> str:
        """The stretch of the source that shares most words with the claim."""
        if claim.source is None or not 1 <= claim.source <= len(self._passages):
            return ""
        passage = " ".join(self._passages[claim.source - 1].split())
        if len(passage) <= LONGEST_QUOTE:
            return f"> {passage}"
        said = f"{claim.when} {claim.then}" if isinstance(claim, Rule) else getattr(claim, "text", "")
        wanted = set(terms(said))
        sentences = re.finditer(r"\S.*?(?:[.!?][\"'”’]?(?= )|[。！？][”」]?|$)", passage)
        start = max(sentences, key=lambda found: len(wanted.intersection(terms(found[0])))).start()
        quote = passage[start : start + LONGEST_QUOTE]
        if start + len(quote) < len(passage):
            whole_words = quote.rpartition(" ")[0]
            quote = f"{whole_words if len(whole_words) > LONGEST_QUOTE - 30 else quote} …"
        return f"> {'… ' if start else ''}{quote}"


def _runs(numbers: Sequence[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _comment(text: str, indent: int) -> list[str]:
    # Every kind of line break is unprintable, so nothing can leave the comment.
    lead = " " * indent + "# "
    later = lead + ("> " if text.startswith("> ") else "")
    return textwrap.wrap(printable(text), WIDTH, initial_indent=lead, subsequent_indent=later)


def _text(lead: str, text: str, indent: int) -> list[str]:
    """The plainest form that any YAML reader gives back unchanged."""
    start, margin = f"{' ' * indent}{lead}", " " * (indent + 2)
    lines = text.split("\n")
    if text and text == text.strip() and all(line.isprintable() and line == line.rstrip() for line in lines):
        if len(lines) > 1:
            return [f"{start} |-", *(margin + line if line else "" for line in lines)]
        plain = _PLAIN.fullmatch(text) and not _RESERVED.fullmatch(text)
        if plain and (len(start) + len(text) < WIDTH or " " not in text):
            return [f"{start} {text}"]
        folded = textwrap.wrap(text, WIDTH - len(margin), break_long_words=False, break_on_hyphens=False)
        if " ".join(folded) == text and (len(start) + len(text) >= WIDTH or '"' in text):
            return [f"{start} >-", *(margin + line for line in folded)]
    return [f'{start} "{"".join(map(_escaped, text))}"']


def _escaped(character: str) -> str:
    if character == '"':
        return '\\"'
    return character if character.isprintable() and character != "\\" else ascii(character)[1:-1]
