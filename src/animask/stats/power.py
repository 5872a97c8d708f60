"""How many stories it would take to see an effect of a given size."""

import math
from bisect import bisect_left
from typing import Literal

from animask.stats.figure import FEWEST_STORIES, Figure
from animask.stats.findings import Effects, Needed
from animask.stats.intervals import TAIL

POWER = 0.8
SIZES: dict[Literal["net_effect", "net_shift"], tuple[float, ...]] = {
    "net_effect": (0.05, 0.1, 0.2),
    "net_shift": (0.1, 0.25, 0.5),
}
_STORIES = range(FEWEST_STORIES, 10**7)


def stories_needed(effects: Effects) -> tuple[Needed, ...]:
    found = []
    for name, sizes in SIZES.items():
        figure = getattr(effects, name)
        for size in sizes:
            stories = stories_to_see(size, figure)
            more = None if stories is None else max(0, stories - figure.stories)
            found.append(Needed(figure=name, size=size, stories=stories, more=more))
    return tuple(found)


def stories_to_see(size: float, figure: Figure) -> int | None:
    """For a 95% interval to exclude zero four times in five, if further stories vary as the figure's do."""
    if figure.se is None:
        return None
    from scipy.special import stdtrit

    spread = figure.se * math.sqrt(figure.stories)

    def enough(stories: int) -> bool:
        errors = float(stdtrit(stories - 1, 1 - TAIL) + stdtrit(stories - 1, POWER))
        return errors * spread / math.sqrt(stories) <= size

    return _STORIES.start + bisect_left(_STORIES, True, key=enough)
