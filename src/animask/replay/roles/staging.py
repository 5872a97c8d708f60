"""What a line of script leaves unsaid: whom it is for, who hears it, and where it leads. The world model reads it."""

from animask.core.records import Unmeasured
from animask.models.model import Model
from animask.models.prompting import Prompt, prompt_file
from animask.models.structured.choosing import Choice, Question, choose
from animask.replay.events import Turn
from animask.replay.lines import turn_line
from animask.replay.view import View

_SURE = 0.7
"""A wrong whisper or exit takes someone out of the story, so a doubt counts as no."""


async def staged(model: Model, view: View, turn: Turn, *, seed: int) -> Turn | Unmeasured:
    """Only choices come back, so nothing that the speaker alone knows can reach another."""
    words = prompt_file("replay", "staging", view.language)
    questions = _questions(view, turn, small=model.traits.small)
    scene = words(
        "scene", view=view, before=tuple(view.witnessed[-1:]), line=turn_line(view.language, view.name, turn)
    )
    prompt = Prompt((words("instructions"),), (view.as_known(scene),))
    answers: dict[str, Choice] | Unmeasured = {}
    if questions:
        answers = await choose(model, "staging", prompt, questions, view.language, seed=seed, urgent=True)
    if isinstance(answers, Unmeasured):
        return answers

    def said_yes(name: str) -> bool:
        return name in answers and answers[name].odds("yes") >= _SURE

    def picked(name: str, options: list[str]) -> str | None:
        option = answers[name].option if name in answers else next(iter(options), None)
        return next((one for one in options if option in (one, view.as_known(one))), None)

    to = picked("to", view.listeners) if turn.speech else None
    go = picked("go", view.elsewhere) if said_yes("leaves") else None
    whisper = bool(to) and said_yes("whisper")
    uncertain = said_yes("uncertain")
    if model.traits.small:  # A small model is asked separately whether an action needs a ruling.
        uncertain = bool(turn.action and not whisper and (not go or view.facts_here))
    return turn.model_copy(update={"to": to, "whisper": whisper, "go": go, "uncertain": uncertain})


def _questions(view: View, turn: Turn, *, small: bool) -> list[Question]:
    """One that can have only one answer is not asked."""
    words = prompt_file("replay", "staging", view.language)
    several = bool(turn.speech) and len(view.listeners) > 1
    may_leave = bool(turn.action and view.elsewhere)
    wanted = (
        (
            "to",
            several,
            (*map(view.as_known, view.listeners), prompt_file("replay", "act", view.language)("everyone")),
        ),
        ("whisper", several and bool(turn.action), ()),
        ("leaves", may_leave, ()),
        ("go", may_leave and len(view.elsewhere) > 1, tuple(view.elsewhere)),
        ("uncertain", not small, ()),
    )
    return [
        Question(name, view.as_known(words(name, view=view)), options, begun=True)
        if options
        else Question(name, words(name, view=view))
        for name, asked, options in wanted
        if asked
    ]
