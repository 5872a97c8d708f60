"""Words that were divided at the end of a line.

The hyphen is kept or dropped by how the rest of the book spells the word, so a compound that occurs only there
may lose it.
"""

import re
from dataclasses import replace

from animask.stories.blocks import Block

_DIVIDED = re.compile(r"(?<![^\W\d_])([^\W\d_]{1,40})-\n([a-z]{1,40})")
_WORD = re.compile(r"[^\W\d_]+")
_COMPOUND = re.compile(r"(?<![^\W\d_])(?=([^\W\d_]{1,40}-[^\W\d_]{1,40}))")
_PREFIXES = frozenset({"well", "self", "half", "ill", "twenty", "thirty", "forty", "fifty"})


def mend_hyphens(blocks: list[Block], *, typeset: bool) -> list[Block]:
    """Tell "har-/bour" from "storm-/wind" by how the rest of the book spells them.

    Where the book does not say, a typeset page has divided a word, and typed text has a real hyphen.
    """
    if not any("-\n" in block.text for block in blocks):
        return blocks
    text = _DIVIDED.sub(" ", "\n\n".join(block.text for block in blocks)).casefold()
    words, compounds = set(_WORD.findall(text)), set(_COMPOUND.findall(text))

    pairs = [(head.casefold(), tail) for block in blocks for head, tail in _DIVIDED.findall(block.text)]
    # A word processor, as a rule, breaks lines only at hyphens that were typed.
    divides_words = sum(head + tail in words for head, tail in pairs) * 5 > len(pairs)

    def mend(match: re.Match[str]) -> str:
        head, tail = match[1].casefold(), match[2]
        if f"{head}-{tail}" in compounds:
            divided = False
        elif head + tail in words:
            divided = True
        else:
            known = [len(half) > 2 and half in words for half in (head, tail)]
            compound = head in _PREFIXES or (all(known) if divides_words else any(known))
            divided = typeset and not compound
        return match[1] + ("" if divided else "-") + tail

    return [replace(b, text=_DIVIDED.sub(mend, b.text)) if "-\n" in b.text else b for b in blocks]
