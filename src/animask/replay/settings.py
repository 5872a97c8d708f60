"""The sizes of a replay."""

from pydantic import Field

from animask.core.records import Record

VERSION = 5
"""Of the replay's rules. Raise it when the same replies would give other events."""


class ReplaySettings(Record):
    rounds: int | None = Field(default=12, ge=1)
    """The round cap. None is the paper's rule: 12, and 6 more for each expected skip, at most 40."""
    words: int = Field(default=40, ge=5)
    """The length asked for in each of a turn's thought, speech and action."""
    passages: int = Field(default=3, ge=0)
    """Passages from before the freeze that are retrieved for each turn."""
    lookups: int = Field(default=8, ge=0)
    """Questions that the worldkeeper may put to the archivist in one replay."""
    temperature: float = Field(default=0.7, ge=0)
