"""The tables of a page of the manual that are made from bundles."""

import re
from collections.abc import Callable, Iterable

_SLOT = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def fill_slots(page: str, table: Callable[[str], Iterable[Iterable[object]]]) -> str:
    """The page's own words stay. What stands in each slot is replaced by the table of that name."""

    def filled(slot: re.Match[str]) -> str:
        rows = [f"| {' | '.join(str(cell).replace('|', '/') for cell in row)} |\n" for row in table(slot[2])]
        rule = ["|---" * (heading.count("|") - 1) + "|\n" for heading in rows[:1]]
        return "".join((slot[1], *rows[:1], *rule, *rows[1:], slot[3]))

    return _SLOT.sub(filled, page)
