"""Finding the paragraphs of plain text, however it is laid out.

In wrapped text with neither indents nor blank lines, a paragraph whose last line is full cannot be told from
one that goes on, and may be joined to the next.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from animask.stories.blocks import Block, Document, ends_sentence, is_break, is_title_like, visible, width
from animask.stories.cleanup.cues import cue_alone, cue_of
from animask.stories.cleanup.labels import matter_of
from animask.stories.cleanup.numbers import numbered
from animask.stories.formats.hyphens import mend_hyphens

_ITALICS = re.compile(r"(?<![\w_])_(?=[^\s_])([^_]{1,2000})(?<=\S)_(?![\w_])")
_INNER_STOP = re.compile(r"""[a-z]{3}[.!?][”’"']? +[“‘"']?[A-Z]|[。！？][^”」]""")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_WIDEST_WRAP = 170


@dataclass(frozen=True, slots=True)
class _Line:
    text: str
    indent: int
    end: int
    """The column at which it ends."""
    gap: int
    """Blank lines above it."""


_Starts = Callable[[_Line, _Line], bool]
"""Given two lines with no blank between them, whether the second starts a paragraph."""


def read_plain(text: str) -> Document:
    lines = _single_spaced(_lines(visible(text)))
    starts = _layout(lines)
    groups: list[list[_Line]] = []
    for line in lines:
        if not groups or line.gap or starts(groups[-1][-1], line) or _stands_alone(groups[-1], line):
            groups.append([])
        groups[-1].append(line)
    gaps = Counter(group[0].gap for group in groups[1:])
    usual = gaps.most_common(1)[0][0] if gaps else 0
    blocks = [_block(group, max(0, group[0].gap - usual)) for group in groups]
    return Document(mend_hyphens(blocks, typeset=False))


def _block(group: list[_Line], apart: int) -> Block:
    if len(group) == 2 and _UNDERLINE.fullmatch(group[1].text) and is_title_like(group[0].text):
        return Block(group[0].text, "heading", apart=apart)
    text = _ITALICS.sub(r"\1", "\n".join(line.text for line in group))
    return Block(text, "break" if is_break(text) else "text", apart=apart, indent=group[0].indent)


def _lines(text: str) -> list[_Line]:
    lines, gap = [], 0
    for raw in text.replace("\f", "").split("\n"):
        if body := raw.strip():
            indent = width(raw[: len(raw) - len(raw.lstrip())].replace("\u3000", "  ").expandtabs(4))
            lines.append(_Line(body, indent, indent + width(body), gap))
            gap = 0
        else:
            gap += 1
    return lines


def _single_spaced(lines: list[_Line]) -> list[_Line]:
    """Close up a typescript that has a blank line after every line, in mid-sentence too."""
    spaced = sum(line.gap > 0 for line in lines[1:])
    if spaced < len(lines) - 1 or not _is_wrapped(lines, list(pairwise(lines))):
        return lines
    least = min(line.gap for line in lines[1:])
    return [_Line(line.text, line.indent, line.end, max(0, line.gap - least)) for line in lines]


def _margin(lines: list[_Line]) -> int:
    return sorted(line.end for line in lines)[len(lines) * 9 // 10] if lines else 0


def _is_wrapped(lines: list[_Line], pairs: list[tuple[_Line, _Line]]) -> bool:
    """Wrapped lines are nearly full, and stop in mid-sentence."""
    margin = _margin(lines)
    cut = sum(above.end > margin * 0.7 and not ends_sentence(above.text) for above, _ in pairs)
    full = sum(line.end > margin * 0.7 for line in lines)
    return margin <= _WIDEST_WRAP and cut >= 2 and cut * 5 > full * 2


def _layout(lines: list[_Line]) -> _Starts:
    pairs = [(above, line) for above, line in pairwise(lines) if not line.gap]
    blanks = len(lines) - len(pairs)
    if not _is_wrapped(lines, pairs):
        return _unwrapped(lines, pairs)
    ended = [(above, line) for above, line in pairs if ends_sentence(above.text)]
    running = Counter(line.indent for above, line in pairs if not ends_sentence(above.text))
    body = running.most_common(1)[0][0]
    margin = _margin(lines)

    def indents(above: _Line, line: _Line) -> bool:
        titled = ends_sentence(above.text) and line.end < margin * 0.6 and not ends_sentence(line.text)
        return (line.indent != body and not _in_cued_speech(above, line)) or (
            titled and is_title_like(line.text)
        )

    # The first line may be indented or, as in many plays, hang to the left of the rest.
    if sum(line.indent != body for _, line in ended) > blanks / 2:
        return indents

    def stops_short(above: _Line, line: _Line) -> bool:
        word = line.text.split()[0] if line.text[0] < "\u2e80" else line.text[0]
        room = above.end + 1 + width(word[:30]) < margin
        if ends_sentence(above.text):
            return room or bool(cue_of(line.text)) or (above.text[-1] in '”"' and line.text[0] in '“"')
        return above.end < margin * 0.6 and is_title_like(above.text)

    if sum(above.end < margin * 0.7 for above, _ in ended) > blanks:
        return stops_short
    return lambda above, line: False


def _in_cued_speech(above: _Line, line: _Line) -> bool:
    """A screenplay indents a cue, its parentheticals and its dialogue each to a depth of their own."""
    return line.indent > 8 and above.indent > 8


def _unwrapped(lines: list[_Line], pairs: list[tuple[_Line, _Line]]) -> _Starts:
    """Each line is a paragraph, unless blank lines do that job and line ends mark verse or sentences."""
    followed = [above for above, line in pairs if ends_sentence(above.text) and not cue_alone(above.text)]
    blanks = len(lines) - len(pairs)
    openers = Counter(cue[0] for line in lines if line.gap and (cue := cue_alone(line.text)))
    cued = sum(count for count in openers.values() if count > 1)  # A cue comes again, as no heading does.
    sentence_a_line = (
        blanks >= 6
        and len(lines) < blanks * 8
        and not any(line.indent or cue_of(line.text) for _, line in pairs)
        and sum(bool(_INNER_STOP.search(line.text)) for line in lines) * 10 < len(lines)
    )
    if sentence_a_line or cued * 3 > blanks or (len(followed) * 3 < blanks and blanks > 3):
        return lambda above, line: False
    return lambda above, line: ends_sentence(above.text) or not line.text[0].islower()


def _stands_alone(group: list[_Line], line: _Line) -> bool:
    """A heading, a scene break or a marker needs no blank line to set it off."""
    above = group[-1].text
    if len(group) == 1 and _UNDERLINE.fullmatch(line.text) and is_title_like(above):
        return False
    if is_break(line.text) or is_break(above) or line.text.startswith(("*** START", "*** END")):
        return True
    if len(group) == 1 and (matter_of(above) or _is_numbered(above)):
        return True
    # "Two." may be the last word of a wrapped paragraph.
    closed = ends_sentence(above) or (len(group) == 1 and is_title_like(above))
    return closed and _is_numbered(line.text) and not re.fullmatch(r"(?:\w[a-z]+|I|\d+)\.", line.text)


def _is_numbered(line: str) -> bool:
    number = numbered(line) if len(line) <= 40 else None
    return number is not None and bool(number.unit or not (number.name or number.word))
