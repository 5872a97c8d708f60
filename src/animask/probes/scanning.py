"""Finding a round's decision points. A scan gives only turn numbers, so its words cannot reveal a choice."""

from dataclasses import replace

from animask.models.asking import Task, obtain
from animask.models.prompting import Prompt
from animask.models.shapes import Shape, between, count
from animask.probes.sitting import Sitting
from animask.records import Unmeasured
from animask.replay.events import Acted, Witnessed
from animask.replay.lines import line
from animask.replay.state import State
from animask.seeds import derive
from animask.together import gather
from animask.worlds.passages import last_that_fit

_LEAD_IN_TOKENS = 150
_SECOND_LOOK = 0.7
"""The temperature of every scan after the first, which would otherwise only repeat it."""


class _Choice(Shape):
    turn: int


class _Scan(Shape):
    choices: tuple[_Choice, ...]


_SCAN = Task("scan", _Scan, room=150)


async def scan(sitting: Sitting, state: State) -> tuple[list[Acted], list[Unmeasured]]:
    """The union of the scans of the round that `state` ends in, and the scans that gave no answer."""
    words, settings = sitting.words("scan"), sitting.probes
    events = [event for event in state.this_round() if isinstance(event, Witnessed)]
    turns = {event.number: event for event in events if isinstance(event, Acted)}
    before = state.events[: len(state.events) - len(state.this_round())]
    earlier = [line(sitting.language, event) for event in before[-8:] if isinstance(event, Witnessed)]
    lines = [
        (f"[{event.number}] " if isinstance(event, Acted) else "") + line(sitting.language, event)
        for event in events
    ]
    most = min(settings.points, len({event.who for event in turns.values()}))
    prompt = Prompt(
        (words("instructions"), words("story", world=sitting.world)),
        (
            words("scene", earlier=earlier[last_that_fit(earlier, _LEAD_IN_TOKENS) :], lines=lines),
            words("ask", most=most),
        ),
    )
    first = _SCAN.request(
        prompt, {"choices": count(most), "turn": between(min(turns), max(turns))}, seed=sitting.seed
    )
    requests = [
        replace(
            first,
            seed=derive(sitting.seed, "scan", look),
            draw=look,
            temperature=_SECOND_LOOK if look else 0.0,
        )
        for look in range(settings.scans)
    ]
    answers = await gather(
        *(obtain(sitting.parts.judge, request, _Scan.model_validate) for request in requests)
    )
    picked: set[int] = set()
    for answer, _ in answers:
        if isinstance(answer, _Scan):
            picked.update(
                {turns[choice.turn].who: choice.turn for choice in reversed(answer.choices)}.values()
            )
    return [turns[number] for number in sorted(picked)], [
        one for one, _ in answers if isinstance(one, Unmeasured)
    ]
