"""Several takes of one turn, of which the one nearest the persona is kept.

The rungs follow the judge's scale, in other words and under another prompt than those that score the result.
"""

from animask.core.concurrency import both, gather
from animask.models.prompting import prompt_file
from animask.replay.events import Turn
from animask.replay.remedies.moment import Moment
from animask.replay.remedies.remedy import Remedy

_RUNGS = ("yield", "hold", "press", "oppose", "cross")


class Recast(Remedy):
    """The world model says how far the persona would go, and how far each take goes. A tie keeps the earlier."""

    name = "recast"
    version = 2

    async def take_turn(self, moment: Moment) -> Turn | None:
        draws = gather(*(moment.draw() for _ in range(3 if moment.actor.small else 4)))
        drawn, aim = await both(draws, _aim(moment))
        takes = [turn for turn in drawn if turn]
        if not takes:
            return None
        words = prompt_file("replay", "recast", moment.language)
        lines = [words("take", name=moment.who, turn=turn) for turn in takes]
        odds = await gather(*(_rung(moment, line) for line in lines)) if aim is not None else []
        distances = {
            at: sum(share * abs(rung - aim) for rung, share in enumerate(shares))
            for at, shares in enumerate(odds)
            if shares and aim is not None
        }
        if aim is None or not distances:
            moment.note("The takes could not be compared, so the first was played.")
            return takes[0]
        kept = min(distances, key=distances.__getitem__)
        moment.note("The level that the persona implies.", label=_RUNGS[aim])
        for at, (line, shares) in enumerate(zip(lines, odds, strict=True)):
            moment.note(line, label=_RUNGS[shares.index(max(shares))] if shares else "", kept=at == kept)
        return takes[kept]


async def _aim(moment: Moment) -> int | None:
    words, chooser = prompt_file("replay", "recast", moment.language), moment.world_model
    odds = await chooser.choose(
        moment.knowledge,
        moment.persona,
        *moment.seen[-2 if chooser.small else 0 :],
        words("aim", name=moment.who),
        options=_options(moment),
    )
    return odds.index(max(odds)) if odds else None


async def _rung(moment: Moment, line: str) -> list[float] | None:
    words, chooser = prompt_file("replay", "recast", moment.language), moment.world_model
    before = () if chooser.small else moment.seen[-3:]  # A small model would rate the context, not the line.
    return await chooser.choose(*before, line, words("rung", name=moment.who), options=_options(moment))


def _options(moment: Moment) -> list[str]:
    return [prompt_file("replay", "recast", moment.language)("option", rung=rung) for rung in _RUNGS]
