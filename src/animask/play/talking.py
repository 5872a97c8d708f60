"""A conversation with a character. It continues from their context in the story, and never changes the story."""

from collections.abc import Sequence
from dataclasses import replace

from animask.core.records import Unmeasured
from animask.core.seeds import derive
from animask.languages.words import estimate_tokens
from animask.measures.decisions.records import Arm
from animask.models.model import Model
from animask.models.prompting import Prompt, prompt_file
from animask.models.structured.asking import Task, obtain
from animask.models.structured.shapes import Shape, about
from animask.play.records import Conversation
from animask.replay.lines import recent
from animask.replay.retrieval import known_passages, recall
from animask.replay.roles.acting import context
from animask.replay.roles.refusing import declines_to_play
from animask.replay.settings import ReplaySettings
from animask.replay.state import State
from animask.replay.view import view_of

_WORDS = 50
_PASSAGES = 3
_PASSAGES_FOR_A_SMALL_MODEL = 2


class _Answer(Shape):
    answer: str


_TALK = Task("talk", _Answer, room=80 + 5 * _WORDS, urgent=True)


async def answer(
    actor: Model,
    state: State,
    settings: ReplaySettings,
    talk: Conversation,
    arm: Arm,
    question: str,
    seed: int,
) -> str | Unmeasured:
    """Both arms draw under one seed and recall the same passages, so only the persona sets them apart."""
    request = _TALK.request(
        _prompt(actor, state, settings, talk, arm, question),
        {"answer": about(3 * _WORDS)},
        seed=derive(seed, "talk", len(talk.exchanges)),
        temperature=settings.temperature,
    )
    found, call = await obtain(actor, request, _Answer.model_validate)
    if isinstance(found, Unmeasured):
        return found
    if not found.answer or await declines_to_play(
        actor, state.world.language, talk.who, question, found.answer
    ):
        return Unmeasured(reason="refused" if found.answer else "unreadable", task=_TALK.name, call=call)
    return found.answer


def too_long(actor: Model, question: str) -> bool:
    return estimate_tokens(question) > actor.traits.context // 8


def _prompt(
    actor: Model, state: State, settings: ReplaySettings, talk: Conversation, arm: Arm, question: str
) -> Prompt:
    world, who = state.world.within(actor.traits.context), talk.who
    words = prompt_file("play", "talk", world.language)
    view = view_of(replace(state, world=world), who, settings)
    earlier, _ = known_passages(world, who, settings.passages)
    most = _PASSAGES_FOR_A_SMALL_MODEL if actor.traits.small else _PASSAGES
    view = replace(view, recalled=tuple(map(view.as_known, recall(earlier, question, most))))
    history: Sequence[str] = [
        words("exchange", name=who, question=one.question, answer=said)
        for one in talk.exchanges
        if isinstance(said := one.answers[arm], str)
    ]
    persona = world.card(who).persona if arm == "persona" else None
    goal = view.memory.goal if persona else ""
    return context(view, persona, actor.traits.acting).then(
        words("aside", name=who, goal=view.as_known(goal)),
        *recent(history, actor.traits.context // 4),
        words("ask", view=view, question=question, words=_WORDS),
    )
