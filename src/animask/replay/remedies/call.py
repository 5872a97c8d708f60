"""One call of a remedy's method: the moment that it is given, and all that it drew, noted and lost."""

import traceback
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from animask.core.errors import InputError
from animask.core.records import Unmeasured
from animask.core.seeds import derive
from animask.models.model import Model, Reply, Request
from animask.models.prompting import Prompt, prompt_file
from animask.replay.events import Acted, Changed, Directed, Happened, Moved, Note, Skipped, Turn, Witnessed
from animask.replay.lines import line, recent
from animask.replay.remedies.asker import Asker
from animask.replay.remedies.moment import Moment
from animask.replay.roles.acting import act, act_prompt
from animask.replay.state import State
from animask.replay.view import View
from animask.worlds.schema import Persona

_ANIMASK = Path(__file__).parents[2]
_LOG_TOKENS = 2000


@dataclass(frozen=True, slots=True)
class CallSettings:
    """The models and sampling settings for one `RemedyCall`."""

    actor: Model
    world_model: Model
    temperature: float
    seed: int
    draw: int = 0
    urgent: bool = True


class RemedyCall:
    def __init__(self, name: str, calls: CallSettings) -> None:
        self._name, self._calls = name, calls
        self._noted: list[Note] = []
        self._lost: list[Unmeasured] = []
        self._raised: list[Exception] = []
        self.drawn: list[tuple[Turn, str]] = []
        """Each with the journal key of its call."""

    @property
    def lost(self) -> list[Unmeasured]:
        """In an order that does not depend on which call finished first."""
        return sorted(self._lost, key=lambda why: (why.task, why.reason, why.call))

    @property
    def notes(self) -> tuple[Note, ...]:
        return (*self._noted, *(Note(lost=why) for why in self.lost))

    async def of(self, method: Callable[[Moment], Awaitable[Any]], moment: Moment) -> Any:
        """A model's error is re-raised even if the remedy caught it, so that no failure is hidden."""
        try:
            answer = await method(moment)
        except Exception as error:
            if self._raised:
                raise self._raised[0] from None
            raise self.mistake(method, _told(error)) from error
        if self._raised:
            raise self._raised[0]
        return answer

    def mistake(self, method: object, what: str) -> InputError:
        return InputError(
            f"The remedy {self._name} failed in {getattr(method, '__name__', 'a method')}: {what}. "
            "Correct it and run the study again: every reply so far is stored."
        )

    def as_character(self, state: State, view: View, persona: Persona) -> Moment:
        calls, card = self._calls, prompt_file("replay", "card", view.language)
        actor, drawn, lose = self._sealed(calls.actor), self.drawn, self._lost.append
        reader = self._sealed(calls.world_model)
        asked: Counter[str] = Counter()

        async def draw(hint: str) -> Turn | None:
            if not isinstance(hint, str):
                raise TypeError("a hint is a text")
            number = asked[hint]
            asked[hint] += 1
            turn, call = await act(
                actor,
                view,
                persona,
                temperature=calls.temperature,
                seed=derive(calls.seed, "candidate", number) if number else calls.seed,
                draw=calls.draw,
                urgent=calls.urgent,
                hint=hint,
                reader=reader,
            )
            if isinstance(turn, Unmeasured):
                lose(turn)
                return None
            drawn.append((turn, call))
            return turn

        return self._moment(
            state,
            view.place,
            tuple(map(view.as_known, view.story_so_far)),
            lambda: act_prompt(view, persona, calls.actor.traits.acting),
            draw,
            who=view.name,
            knowledge=view.as_known(
                card("knowledge", name=view.name, aliases=view.aliases, knowledge=view.knowledge)
            ),
            persona=view.as_known(card("persona", name=view.name, persona=persona)),
        )

    def as_bystander(self, state: State, place: str) -> Moment:
        """What is written from it reaches everyone present, so it holds nothing that one of them missed."""
        world, witnesses = state.world, state.awake(place)
        shared = [
            line(world.language, past, witnesses)
            for past in state.events
            if isinstance(past, Witnessed) and set(past.witnesses).issuperset(witnesses)
            # Notes on a skip and commitments are private to one character.
            if not isinstance(past, Skipped)
            and not (isinstance(past, Happened) and past.cause == "commitment")
        ]
        cards = map(world.card, witnesses)
        opening = all(card.place == world.place and card.condition == "awake" for card in cards)
        room = min(_LOG_TOKENS, self._calls.world_model.traits.context // 4)
        seen = (world.situation if opening else "", *recent(shared, room))
        return self._moment(state, place, seen, _plain(state), _no_draw)

    def _moment(
        self,
        state: State,
        place: str,
        seen: tuple[str, ...],
        prompt: Callable[[], Prompt],
        draw: Callable[[str], Awaitable[Turn | None]],
        **own: str,
    ) -> Moment:
        calls, world = self._calls, state.world

        def asker(model: Model, opening: Callable[[], Prompt], temperature: float) -> Asker:
            sealed, lose = self._sealed(model), self._lost.append
            return Asker(
                sealed, "remedy", opening, world.language, calls.seed, temperature, calls.urgent, lose
            )

        return Moment(
            language=world.language,
            setting=world.description,
            place=place,
            present=state.people(place),
            seen=tuple(filter(None, seen)),
            lull=lull(state),
            seed=calls.seed,
            actor=asker(calls.actor, prompt, calls.temperature),
            world_model=asker(calls.world_model, _plain(state), 0.0),
            _draw=draw,
            _notes=self._noted,
            **own,
        )

    def _sealed(self, model: Model) -> Model:
        return _Sealed(model, self._raised)


class _Sealed:
    """Hides a model's middleware, through which a remedy could reach the journal and the whole study."""

    def __init__(self, model: Model, raised: list[Exception]) -> None:
        async def complete(request: Request) -> Reply:
            try:
                return await model.complete(request)
            except Exception as error:
                raised.append(error)
                raise

        self.name, self.traits, self._complete = model.name, model.traits, complete

    async def complete(self, request: Request) -> Reply:
        return await self._complete(request)


def lull(state: State) -> int:
    routine = {process.text for process in state.world.processes if process.every_hours}
    turns = 0
    for event in reversed(state.events):
        news = isinstance(event, Directed | Happened) and event.witnesses and event.text not in routine
        if news or isinstance(event, Moved | Changed | Skipped):
            break
        turns += isinstance(event, Acted)
    return turns


def _plain(state: State) -> Callable[[], Prompt]:
    language = state.world.language
    return lambda: Prompt((prompt_file("replay", "remedy", language)("instructions"),), ())


async def _no_draw(hint: str) -> Turn | None:
    raise TypeError("a bystander's moment has no character, so no turn can be drawn from it")


def _told(error: Exception) -> str:
    """With the line of the remedy's method at which it arose."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if _ANIMASK not in Path(frame.filename).parents]
    where = f" ({own[0].filename}, line {own[0].lineno})" if own else ""
    hint = " (write it with `async def`)" if not own and "await" in str(error) else ""
    return f"{type(error).__name__}: {str(error).rstrip('.')}{where}{hint}"
