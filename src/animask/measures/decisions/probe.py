"""Measuring one case: the same turn is drawn afresh with the persona and without it, and each is classified."""

from collections.abc import Sequence

from animask.core.concurrency import both, gather
from animask.core.records import Unmeasured
from animask.core.seeds import derive
from animask.measures.context import knowledge_for, known_to
from animask.measures.decisions.case import DecisionCase, DrawnTurn
from animask.measures.decisions.classify import classify
from animask.measures.decisions.implied import implied_level
from animask.measures.decisions.records import Arm, ControlArm, DecisionPoint, Draw, Implied, Label
from animask.models.model import Model
from animask.replay.events import Turn
from animask.replay.lines import turn_line
from animask.replay.roles.acting import act
from animask.replay.view import View
from animask.worlds.passages import last_that_fit
from animask.worlds.schema import Persona


async def measure_decision(
    case: DecisionCase, actor: Model, judge: Model, *, samples: int, temperature: float, seed: int
) -> DecisionPoint:
    """`seed` is the judge's, so that an action which several cases share is classified once."""
    view = case.view
    opening = [claim.text for claim in filter(None, (view.knowledge.state,))]
    situation = situation_of(judge, view.witnessed or opening)
    knowledge = knowledge_for(judge, view, but_for=situation)
    arms: dict[Arm | ControlArm, tuple[View, Persona | None]] = {
        "persona": (view, case.persona),
        "default": (view, None),
    }
    arms.update(case.controls.items())

    async def label(turn: Turn | Unmeasured) -> Label | Unmeasured:
        if isinstance(turn, Unmeasured):
            return turn
        action = turn_line(view.language, view.name, turn)
        return await classify(judge, view.language, situation, action, seed=seed, knowledge=knowledge)

    async def answer(arm: Arm | ControlArm, number: int) -> DrawnTurn:
        seen, persona = arms[arm]
        own_seed = derive(case.seed, "draw", case.turn, arm, number)
        nth = number + 1  # The played turn is draw 0 of its prompt.
        if case.with_persona and persona is not None and arm != "paper-default":
            return await case.with_persona(seen, persona, own_seed, nth)
        return *await act(
            actor, seen, persona, temperature=temperature, seed=own_seed, draw=nth, reader=judge
        ), ()

    async def draw(arm: Arm | ControlArm, number: int) -> Draw:
        turn, call, notes = await answer(arm, number)
        given = None if isinstance(turn, Unmeasured) else turn
        return Draw(arm=arm, number=number, turn=given, label=await label(turn), call=call, notes=notes)

    async def accepted() -> Implied | Unmeasured:
        return case.accepted or await implied_level(judge, view, case.persona, seed=seed)

    async def played() -> Label | Unmeasured:
        return await label(case.played or (await answer("persona", -1))[0])

    draws, (implied, as_played) = await both(
        gather(*(draw(arm, number) for arm in arms for number in range(samples))), both(accepted(), played())
    )
    return DecisionPoint(
        turn=case.turn,
        round=case.round,
        who=view.name,
        situation=situation,
        # Whoever labels by hand reads the whole card, of which a small judge gets a few sentences.
        knowledge="\n".join(filter(None, (*known_to(judge, view), knowledge)))
        if judge.traits.small
        else knowledge,
        implied=implied,
        played=as_played,
        draws=tuple(draws),
        placebo_of=case.placebo_of,
    )


def situation_of(judge: Model, lines: Sequence[str]) -> str:
    """The last lines before an action. A small judge labels the context if there is much of it."""
    return "\n".join(lines[last_that_fit(lines, 60 if judge.traits.small else 500) :])
