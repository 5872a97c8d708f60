"""A figure beside its goal, and the table of them."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    form: str = "{:.2f}"
    at_most: float | None = None
    at_least: float | None = None
    baseline: str = ""

    @property
    def met(self) -> bool | None:
        """None for a figure that has no goal, and only explains another."""
        if self.at_most is not None:
            return self.value <= self.at_most
        return None if self.at_least is None else self.value >= self.at_least

    @property
    def cells(self) -> tuple[str, ...]:
        limits = (("at most", self.at_most), ("at least", self.at_least))
        goal = "".join(f"{words} {self.form.format(limit)}" for words, limit in limits if limit is not None)
        value = self.form.format(self.value)
        return self.name, goal, f"**{value}, missed**" if self.met is False else value, self.baseline


def markdown(head: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (head, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(head), *lines[1:]])
