"""Decisions: what did the persona change? The same turn is drawn afresh with the persona and without it."""

from animask.probes.classify import classify
from animask.probes.implied import implied_level
from animask.probes.measurements import Arm, DecisionPoint, Draw, Label
from animask.probes.sitting import Sitting
from animask.records import Unmeasured
from animask.replay.acting import act
from animask.replay.events import Acted, Turn
from animask.replay.lines import turn_line
from animask.replay.state import State
from animask.replay.view import View
from animask.seeds import derive
from animask.together import both, gather
from animask.worlds.passages import last_that_fit

_ARMS: tuple[Arm, ...] = ("persona", "default")


async def measure_point(sitting: Sitting, event: Acted, before: State) -> DecisionPoint:
    view = sitting.view(before, event.who)
    situation = _situation(sitting, view)

    async def label(turn: Turn) -> Label | Unmeasured:
        action = turn_line(sitting.language, event.who, turn)
        return await classify(sitting.parts.judge, sitting.language, situation, action, seed=sitting.seed)

    async def draw(arm: Arm, number: int) -> Draw:
        turn, call = await act(
            sitting.parts.actor,
            view,
            sitting.world.card(event.who).persona if arm == "persona" else None,
            temperature=sitting.replay.temperature,
            seed=derive(sitting.run_seed, "draw", event.number, arm, number),
            draw=number + 1,  # The played turn is draw 0 of its prompt.
        )
        if isinstance(turn, Unmeasured):
            return Draw(arm=arm, number=number, turn=None, label=turn, call=call)
        return Draw(arm=arm, number=number, turn=turn, label=await label(turn), call=call)

    draws, (implied, played) = await both(
        gather(*(draw(arm, number) for arm in _ARMS for number in range(sitting.probes.samples))),
        both(implied_level(sitting, view), label(event.turn)),
    )
    return DecisionPoint(
        turn=event.number,
        round=event.round,
        who=event.who,
        situation=situation,
        implied=implied,
        played=played,
        draws=tuple(draws),
    )


def _situation(sitting: Sitting, view: View) -> str:
    """The last things that the character witnessed. A small judge labels the context if there is much of it."""
    lines = view.witnessed or [claim.text for claim in filter(None, (view.knowledge.state,))]
    budget = 90 if sitting.parts.judge.traits.probabilities else 500
    return "\n".join(lines[last_that_fit(lines, budget) :])
