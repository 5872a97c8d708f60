"""Keeping a log bounded. Its older part becomes notes, in large blocks, so that a prompt's opening seldom changes."""

from animask.language import estimate_tokens
from animask.models.asking import Task
from animask.models.model import Model
from animask.models.prompting import Prompt, wording
from animask.models.shapes import Shape
from animask.records import Unmeasured
from animask.replay.events import Event, Folded, Missed
from animask.replay.state import State
from animask.together import gather
from animask.worlds.passages import last_that_fit

_LONGEST_LOG = 4000
"""Tokens."""


class _Notes(Shape):
    notes: str


_NOTES = Task("fold", _Notes, room=600, urgent=True)


async def fold_logs(state: State, world_model: Model, context: int, *, seed: int) -> list[Event]:
    """Notes for each character whose log has outgrown its share of `context` tokens."""
    limit = min(_LONGEST_LOG, context // 5)
    long = [
        name
        for name, memory in state.memories.items()
        if state.conditions[name] != "dead"
        and len(memory.log) > 1
        and sum(estimate_tokens(entry.text + entry.thought) for entry in memory.log) > limit
    ]
    return await gather(*(_fold(state, name, world_model, limit // 4, seed) for name in long))


async def _fold(state: State, name: str, model: Model, kept: int, seed: int) -> Event:
    """From witnessed events alone: the notes are read by both arms, so no thought may enter them."""
    memory = state.memories[name]
    start = max(1, last_that_fit([entry.text for entry in memory.log], kept))
    words = wording("replay", "fold", state.world.language)
    lines = [entry.text for entry in memory.log[:start]]
    prompt = Prompt((words("instructions"),), (words("fold", name=name, notes=memory.notes, lines=lines),))
    found = await _NOTES.ask(model, prompt, seed=seed)
    if isinstance(found, Unmeasured) or not found.notes:
        why = found if isinstance(found, Unmeasured) else Unmeasured(reason="unreadable", task=_NOTES.name)
        return Missed(round=state.round, who=name, why=why)
    return Folded(who=name, notes=found.notes, upto=memory.log[start].index)
