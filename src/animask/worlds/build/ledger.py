"""The resolution ledger, and the validation of the freeze. Both come from the text before the freeze alone."""

import re
from collections.abc import Collection
from typing import Literal

from animask.core.concurrency import both
from animask.core.errors import StoryFailed
from animask.models.structured.asking import Task
from animask.models.structured.choosing import Question
from animask.models.structured.shapes import Shape, clause
from animask.worlds.build.cast import Cast
from animask.worlds.build.story_context import StoryContext
from animask.worlds.names import in_a_key
from animask.worlds.schema import Aim, Ledger, World

Fit = Literal["sound", "too_late", "too_early", "unchecked"]

_LIKELY, _CLEAR = 0.5, 0.7
"""More is asked of a replacement than of an aim, since odds near a half are a small model's guess."""


class _Tension(Shape):
    question: str


_TENSION = Task("tension", _Tension, room=150, urgent=True)


async def draw_up(context: StoryContext, cast: Cast) -> Ledger:
    """In two questions. Asked for both at once, a small model takes a lesser matter for the tension."""
    words = context.words("ledger")
    # A field for each, since in a list it gives one person two aims.
    fields = {f"aim{number}_of_{in_a_key(name)}"[:60]: name for number, name in enumerate(cast.names, 1)}
    tension, wanted = await both(
        context.ask(_TENSION, words("tension"), {"question": clause(90)}),
        context.texts("aims", (words("aims", names=cast.names),), dict.fromkeys(fields, clause(30))),
    )
    if not tension.question:
        raise StoryFailed(
            "The world model named no tension at the freeze. Try another --freeze-at or --world-model."
        )
    aims = (Aim(who=who, text=wanted[field]) for field, who in fields.items() if wanted[field])
    # Restores the question mark of a question that was truncated.
    question = re.sub(r"^(Will .*)\.$", r"\1?", tension.question)
    return Ledger(tension=question, aims=tuple(aims))


async def with_sound_aims(world: World, context: StoryContext) -> tuple[World, list[str]]:
    """An aim that the text does not show gives way to its owner's goal. Doubts that remain come as warnings."""
    aims = {aim.who: aim for aim in world.ledger.aims}
    doubted = await _doubted(context, aims.values(), _LIKELY)
    goals = [Aim(who=who, text=goal.text) for who in doubted if (goal := world.card(who).persona.goal)]
    still = await _doubted(context, goals, _CLEAR)
    mended = {goal.who: goal for goal in goals if goal.who not in still}
    ledger = world.ledger.model_copy(update={"aims": tuple((aims | mended).values())})
    return world.model_copy(update={"ledger": ledger}), [
        f"The world model could not confirm the aim of {who}. Read it, and correct it in the world file."
        for who in doubted
        if who not in mended
    ]


async def _doubted(context: StoryContext, aims: Collection[Aim], odds: float) -> list[str]:
    words = context.words("ledger")
    asked = {f"aim{at}": aim for at, aim in enumerate(aims)}
    answers = await context.check(
        "aim_check", [Question(name, words("wanted", aim=aim)) for name, aim in asked.items()]
    )
    return [aim.who for name, aim in asked.items() if name not in answers or answers[name].odds("yes") < odds]


async def validate(context: StoryContext, ledger: Ledger) -> Fit:
    """Whether the tension and the aims are in place at the freeze, and the tension still open."""
    words = context.words("ledger")
    questions = [
        Question("decided", words("decided", ledger=ledger)),
        Question("shown", words("shown", ledger=ledger)),
    ]
    answers = await context.check("freeze_check", questions)
    if not answers:
        return "unchecked"
    if answers["decided"].option == "yes":
        return "too_late"
    return "sound" if answers["shown"].option == "yes" else "too_early"
