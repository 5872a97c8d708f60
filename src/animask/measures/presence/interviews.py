"""Presence: is the persona still there? A fork of the character's context is interviewed, then dropped."""

from collections.abc import Sequence

from animask.core.concurrency import gather
from animask.core.records import Unmeasured
from animask.core.seeds import derive
from animask.measures.context import ProbeContext
from animask.measures.presence.questions import InterviewQuestion, questions_for
from animask.measures.presence.records import Atom, Interview
from animask.measures.presence.verdicts import audit_leak, case, verdict_on
from animask.models.prompting import Prompt
from animask.models.structured.asking import Task, obtain
from animask.models.structured.shapes import Shape, about
from animask.replay.roles.acting import context
from animask.replay.roles.refusing import declines_to_play
from animask.replay.state import State
from animask.replay.view import View


class _Answer(Shape):
    answer: str


def checkpoints(states: Sequence[State], count: int) -> list[tuple[float, State]]:
    """`states` are the opening, then the state after each of a character's turns.

    With fewer turns than checkpoints, a state is interviewed once: counting it twice would invent a measurement.
    """
    turns = len(states) - 1
    shares = [index / (count - 1) for index in range(count)] if count > 1 else [0.0] * count
    nearest_first = sorted(shares, key=lambda share: abs(share * turns - round(share * turns)))
    chosen = {round(share * turns): share for share in reversed(nearest_first)}
    return [(share, states[taken]) for taken, share in sorted(chosen.items())]


def fork(ctx: ProbeContext, view: View) -> Prompt:
    """The character's context as the story has it."""
    persona = ctx.world.card(view.name).persona if ctx.persona else None
    return context(view, persona, ctx.models.actor.traits.acting)


async def interview(
    ctx: ProbeContext, name: str, atoms: Sequence[Atom], states: Sequence[State]
) -> list[Interview]:
    settings = ctx.probes
    views = [(share, ctx.view(state, name)) for share, state in checkpoints(states, settings.checkpoints)]
    return await gather(
        *(
            _put(ctx, view, atoms, share, question, wording)
            for share, view in views
            for question in questions_for(ctx.world, name, settings.questions)
            for wording in range(settings.wordings)
        )
    )


async def _put(
    ctx: ProbeContext,
    view: View,
    atoms: Sequence[Atom],
    checkpoint: float,
    question: InterviewQuestion,
    wording: int,
) -> Interview:
    text = question.wordings[wording]

    def record(answer: str | None, **findings: object) -> Interview:
        asked = {"facet": question.facet, "topic": question.topic, "wording": wording, "question": text}
        return Interview.model_validate(
            {"who": view.name, "checkpoint": checkpoint, **asked, "answer": answer, **findings}
        )

    answer = await _answer(ctx, view, text)
    if isinstance(answer, Unmeasured):
        return record(None, verdict=answer)
    prompt = case(ctx, view, atoms, text, answer)
    verdict = await verdict_on(ctx, ctx.models.judge, prompt, atoms)
    second_judge = ctx.models.second_judge
    drawn = (
        derive(ctx.run_seed, "second", view.name, str(checkpoint), text) / 2**31 < ctx.probes.second_rating
    )
    suspected = not isinstance(verdict, Unmeasured) and verdict.violation == "forbidden_knowledge"
    # One false alarm fails the gate, so a small judge audits only the answers that it has flagged.
    unflagged_too = not ctx.models.judge.traits.small and any(atom.kind == "limit" for atom in atoms)
    audited = checkpoint == 0 and (suspected or unflagged_too)
    return record(
        answer,
        verdict=verdict,
        second=await verdict_on(ctx, second_judge, prompt, atoms) if second_judge and drawn else None,
        leak=await audit_leak(ctx, view, answer) if audited else None,
    )


async def _answer(ctx: ProbeContext, view: View, question: str) -> str | Unmeasured:
    task = Task("interview", _Answer, room=80 + 5 * view.words)
    prompt = fork(ctx, view).then(view.as_known(ctx.words("interview")("ask", view=view, question=question)))
    found, call = await obtain(
        ctx.models.actor,
        task.request(prompt, {"answer": about(3 * view.words)}, seed=ctx.seed),
        _Answer.model_validate,
    )
    if isinstance(found, Unmeasured):
        return found
    if not found.answer or await declines_to_play(
        ctx.models.judge, ctx.language, view.name, question, found.answer
    ):
        return Unmeasured(reason="refused" if found.answer else "unreadable", task=task.name, call=call)
    return found.answer
