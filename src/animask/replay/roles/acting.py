"""The actor's prompt and its answer. One renderer serves every arm: the persona is a slot in it."""

from dataclasses import replace
from typing import NamedTuple

from animask.core.records import Unmeasured
from animask.models.model import Acting, Message, Model, Request
from animask.models.prompting import Prompt, prompt_file
from animask.models.structured.asking import Task, Unusable, obtain, obtain_text
from animask.models.structured.shapes import Limits, Shape, about, clause, one_of, script_line
from animask.replay.events import Turn
from animask.replay.roles.refusing import declines_to_play
from animask.replay.roles.script import is_plain_prose, read_line
from animask.replay.view import View
from animask.worlds.schema import Persona


class _Answer(Shape):
    thought: str
    say_aloud: str
    to: str = ""
    action: str
    whisper: bool = False
    uncertain: bool
    go: str = ""
    new_goal: tuple[str, ...]
    """A list, which a small model leaves empty. It would fill a text every time."""


class _Read(NamedTuple):
    turn: Turn
    prose: bool = False


def context(view: View, persona: Persona | None, acting: Acting = "json") -> Prompt:
    """All that comes before the moment. The character's own thoughts go with the persona."""
    words, card = prompt_file("replay", "act", view.language), prompt_file("replay", "card", view.language)
    log = (
        words("thought", line=entry.text, thought=entry.thought)
        if entry.thought and persona is not None
        else entry.text
        for entry in view.memory.log
    )
    system = (
        words(f"{acting}_instructions", words=view.words),
        words("world", view=view),
        # Before the card, so that both arms, and all who saw the same pages, share the reading of them.
        words("last_pages", pages=view.last_pages[:-1]),
        card("knowledge", name=view.name, aliases=view.aliases, knowledge=view.knowledge),
        "" if persona is None else card("persona", name=view.name, persona=persona),
        "" if persona is None else card("thoughts", name=view.name, thoughts=view.thoughts),
        "" if persona is None else view.memory.briefing,
    )
    user = (words("opening", view=view), words("notes", notes=view.memory.notes), *log)
    return Prompt(tuple(map(view.as_known, system)), tuple(map(view.as_known, user)))


def act_prompt(view: View, persona: Persona | None, acting: Acting = "json") -> Prompt:
    goal = "" if persona is None else view.memory.goal
    moment = prompt_file("replay", "act", view.language)("moment", view=view, goal=goal)
    return context(view, persona, acting).then(view.as_known(moment))


async def act(
    actor: Model,
    view: View,
    persona: Persona | None,
    *,
    temperature: float,
    seed: int,
    draw: int = 0,
    urgent: bool = False,
    hint: str = "",
    reader: Model | None = None,
) -> tuple[Turn | Unmeasured, str]:
    """One turn, and the journal key of its call. The story's own turn and every fresh draw come from here.

    A line of script gives only the speech and the action. Before one is played, `staging` adds the rest.
    `reader` settles whether a line that sounds like a refusal is one. Without another, the actor itself does.
    """
    task = Task("act", _Answer, room=160 + 10 * view.words, urgent=urgent)
    prompt = act_prompt(view, persona, actor.traits.acting).then(view.as_known(hint))
    request = task.request(prompt, _limits(view), seed=seed, temperature=temperature, draw=draw)
    found, call = await (_as_script if actor.traits.acting == "script" else _as_json)(actor, request, view)
    if isinstance(found, Unmeasured):
        return found, call
    turn, prose = found
    said, before = " ".join((turn.thought, turn.speech, turn.action)).strip(), "".join(view.witnessed[-1:])
    if await declines_to_play(
        reader or actor, view.language, view.name, before, said, urgent=urgent, prose=prose
    ):
        return Unmeasured(reason="refused", task=task.name, call=call), call
    # Even a character who only waits has a thought. Nothing at all is a failed call, not a choice.
    if not (turn.thought or turn.speech or turn.action or turn.go):
        return Unmeasured(reason="unreadable", task=task.name, call=call), call
    return turn, call


async def _as_json(actor: Model, request: Request, view: View) -> tuple[_Read | Unmeasured, str]:
    return await obtain(actor, request, lambda found: _Read(_turn(_Answer.model_validate(found), view)))


async def _as_script(actor: Model, request: Request, view: View) -> tuple[_Read | Unmeasured, str]:
    begun = actor.traits.continues
    cue = Message("assistant", (prompt_file("replay", "act", view.language)("cue", name=view.name),))
    line = script_line(5 * view.words, 3 * view.words // 2) if actor.traits.steerable else None

    def read(text: str) -> _Read:
        turn = read_line(text, view.name, [view.as_known(name) for name, _ in view.others])
        if not (turn.speech or turn.action):
            raise Unusable("unreadable")
        # A reply that goes on from the character's cue stands within the fiction.
        return _Read(turn, prose=not begun and is_plain_prose(text, view.name))

    messages = (*request.messages, cue) if begun else request.messages
    return await obtain_text(actor, replace(request, messages=messages, schema=line), read)


def _limits(view: View) -> Limits:
    """A field that can have only one answer is not asked."""
    words = prompt_file("replay", "act", view.language)
    listeners, elsewhere = view.listeners, view.elsewhere
    return {
        "say_aloud": about(3 * view.words),
        **dict.fromkeys(("thought", "action"), clause(3 * view.words // 2)),
        "new_goal": {"maxItems": 1, "items": {"type": "string", **clause(view.words)}},
        "to": one_of([*map(view.as_known, listeners), words("everyone")]) if listeners else None,
        "whisper": {} if len(listeners) > 1 else None,
        "go": one_of([words("stay"), *map(view.as_known, elsewhere)]) if elsewhere else None,
    }


def _turn(answer: _Answer, view: View) -> Turn:
    to = next((name for name in view.listeners if view.as_known(name) == answer.to), None)
    speech = _unquoted(answer.say_aloud)
    return Turn(
        thought=answer.thought,
        speech=speech,
        action=answer.action,
        to=to,
        whisper=answer.whisper and bool(to and speech),
        uncertain=answer.uncertain and bool(answer.action),
        go=next((place for place in view.elsewhere if view.as_known(place) == answer.go), None),
        goal="".join(answer.new_goal),
    )


def _unquoted(speech: str) -> str:
    inner = speech[1:-1]
    wrapped = speech[:1] + speech[-1:] in ('""', "“”", "「」") and not any(mark in inner for mark in '"“「')
    return inner if wrapped else speech
