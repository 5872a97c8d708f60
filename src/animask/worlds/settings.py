"""How a story is frozen."""

from typing import Literal

from pydantic import Field

from animask.core.records import Record
from animask.worlds.canon import CanonMode

VERSION = 9
"""Of the world builder. Raise it when the same replies would give another world."""


class FreezeSettings(Record):
    freeze_at: float | str | None = None
    """A fraction of the text, or a quotation that begins the canon. None lets the world model pick."""
    canon_until: float | str | None = None
    """A fraction of the text, or a quotation that ends the canon."""
    canon: CanonMode = "audited"
    cast: int = Field(default=6, ge=1, le=12)
    cards: Literal["brief", "full"] = "full"
    disclosures: int = Field(default=8, ge=0)
    """How many the archivist may offer while the world is built, beside the anchor."""


WORD_FOR_WORD = 4000
"""Tokens."""
