"""A replay or a fork retold as prose, in the manuscript's voice. No draft is kept unless it passes its checks.

The model reads the last pages before the freeze, its own last lines and what was played, and never the canon.
Code turns down a draft that lacks a speech, quotes words that nobody said, or is far too long. The model, asked
apart, finds an event that was added, lost or given to the wrong person. The next draft is told the fault.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise

from animask.core.records import Record, Unmeasured
from animask.core.seeds import derive, digest
from animask.languages.words import estimate_tokens, units
from animask.models.middleware.wrapper import Wrapper
from animask.models.model import MOCK_FINGERPRINT, Model, Reply, Request
from animask.models.prompting import Prompt, prompt_file
from animask.models.structured.asking import Unusable, obtain_text
from animask.models.structured.choosing import Question, choose
from animask.outputs.story.steps import Step
from animask.outputs.text import line
from animask.worlds.passages import last_that_fit, pieces
from animask.worlds.schema import World

_DRAFTS = 3
_TEMPERATURE = 0.5
_STRETCH, _VOICE, _SO_FAR = 900, 1500, 400
"""Tokens of the record that one call retells, and of the manuscript and the prose that it is shown."""
_SMALL = 5
"""A small model gets this many times less of each."""
_GROWTH = 1.6
"""How much longer than its record a retelling is asked to stay. One twice that long is turned down."""
_SHARED = 0.6
"""The share of a speech's word pairs that a text must hold to count as having it. Tags split a speech."""
_QUOTED = re.compile(r'[“"「]([^“”"「」]+)[”"」]')
_SHORTEST_SPEECH = 4


class Passage(Record):
    """The prose for one stretch of turns."""

    place: str
    first: int
    last: int
    paragraphs: tuple[str, ...]
    doubt: str = ""
    """Why no draft was kept. The paragraphs are then the record itself, in plain sentences."""


class Retelling(Record):
    of: str
    """A digest of what was retold, since a fork may be played on."""
    model: str
    thoughts: bool
    passages: tuple[Passage, ...]
    rehearsal: bool = False


def digest_of(steps: Sequence[Step]) -> str:
    return digest(*map(repr, steps))


async def retell(
    world: World,
    steps: Sequence[Step],
    model: Model,
    *,
    seed: int,
    thoughts: bool,
    on_progress: Callable[[int, int], None],
) -> Retelling:
    """Stretch by stretch, so a fork reuses the calls of the rounds that it shares with its replay."""
    noted = _Noted(model)
    teller = _Teller(world, noted)
    stretches, passages = list(teller.stretches(steps)), list[Passage]()
    for number, stretch in enumerate(stretches):
        on_progress(number, len(stretches))
        so_far = [paragraph for one in passages if not one.doubt for paragraph in one.paragraphs]
        follows = bool(passages) and not passages[-1].doubt
        passages.append(await teller.tell(stretch, so_far * follows, derive(seed, "prose", number)))
    return Retelling(
        of=digest_of(steps),
        model=model.name,
        thoughts=thoughts,
        passages=tuple(passages),
        rehearsal=noted.rehearsal,
    )


class _Teller:
    def __init__(self, world: World, model: Model) -> None:
        self._world, self._model = world, model
        self._words = prompt_file("play", "retell", world.language)
        self._story = prompt_file("play", "story", world.language)

    def stretches(self, steps: Sequence[Step]) -> Iterator[tuple[Step, ...]]:
        for _, group in groupby(steps, lambda step: (step.round, step.place)):
            scene = tuple(group)
            for span in pieces(self._plainly(scene), self._room(_STRETCH)):
                yield scene[span.start : span.stop]

    async def tell(self, steps: tuple[Step, ...], so_far: Sequence[str], seed: int) -> Passage:
        plain = self._plainly(steps)
        most = 20 + int(_GROWTH * len(units(" ".join(plain))))
        room = 200 + int(2 * _GROWTH * sum(map(estimate_tokens, plain)))
        opening, fault, doubt = self._opening(steps, so_far), "", ""
        for number in range(_DRAFTS):
            prompt = opening.then(self._words("ask", words=most, fault=fault))
            request = Request(
                "prose", prompt.messages, None, _TEMPERATURE, room, derive(seed, number), urgent=True
            )
            draft, _ = await obtain_text(self._model, request, _paragraphs)
            if isinstance(draft, Unmeasured):
                doubt = f"the model's reply was {draft.reason}"
                break
            if not (found := self._misquoted(steps, draft, most) or await self._mistold(steps, draft, seed)):
                return _passage(steps, draft)
            doubt, fault = found
        return _passage(steps, plain, doubt)

    def _opening(self, steps: tuple[Step, ...], so_far: Sequence[str]) -> Prompt:
        world, words = self._world, self._words
        text = world.passages or (world.description, world.situation)
        voice = text[last_that_fit(text, max(self._room(_VOICE), _SO_FAR)) :]
        latest = tuple(so_far[last_that_fit(so_far, self._room(_SO_FAR)) :])
        return Prompt(
            (words("instructions"),),
            (
                words("manuscript", passages=voice),
                words("so_far", paragraphs=latest) if latest else "",
                words("record", steps=steps),
            ),
        )

    def _misquoted(self, steps: Sequence[Step], draft: Sequence[str], most: int) -> tuple[str, str] | None:
        """What a count of words can show. Each fault comes as it is told to the user, and to the model."""
        prose, record = " ".join(draft), " ".join(self._plainly(steps))
        for step in steps:
            if step.speech and not _holds(prose, step.speech):
                return "the drafts lost a speech", self._words("speech_lost", speech=step.speech)
        for quoted in (found for paragraph in draft for found in _QUOTED.findall(paragraph)):
            if len(units(quoted)) >= _SHORTEST_SPEECH and not _holds(record, quoted):
                return "the drafts added a speech", self._words("speech_added", speech=quoted)
        return ("the drafts were too long", self._words("too_long")) if len(units(prose)) > 2 * most else None

    async def _mistold(
        self, steps: tuple[Step, ...], draft: tuple[str, ...], seed: int
    ) -> tuple[str, str] | None:
        words = self._words
        shown = (words("record", steps=steps), words("retelling", paragraphs=draft))
        questions = [Question("adds", words("adds")), Question("keeps", words("keeps"))]
        prompt, language = Prompt((words("checker"),), shown), self._world.language
        found = await choose(self._model, "prose_check", prompt, questions, language, seed=seed, urgent=True)
        if isinstance(found, Unmeasured):
            return "the drafts could not be checked", ""
        if found["adds"].option == "yes":
            return "the drafts added an event", words("event_added", reason=found["adds"].reason)
        if found["keeps"].option == "no":
            return "the drafts lost or changed an event", words("event_lost", reason=found["keeps"].reason)
        return None

    def _plainly(self, steps: Sequence[Step]) -> tuple[str, ...]:
        return tuple(self._story("plain", step=step) for step in steps)

    def _room(self, tokens: int) -> int:
        traits = self._model.traits
        return min(tokens // (_SMALL if traits.small else 1), traits.context // 12)


def _passage(steps: Sequence[Step], paragraphs: tuple[str, ...], doubt: str = "") -> Passage:
    first, last = (max(step.turn, 1) for step in (steps[0], steps[-1]))
    return Passage(place=steps[0].place, first=first, last=last, paragraphs=paragraphs, doubt=doubt)


def _paragraphs(reply: str) -> tuple[str, ...]:
    """Without the fences and tags that a model may put round its prose."""
    lines = map(
        line, re.sub(r"(?m)^```\w*$|</?(?:written|retelling|prose|manuscript)>", "", reply).split("\n")
    )
    if not (found := tuple(filter(None, lines))):
        raise Unusable("unreadable")
    return found


def _holds(text: str, speech: str) -> bool:
    said, whole = units(speech), units(text)
    if len(said) <= _SHORTEST_SPEECH:
        return set(said) <= set(whole)
    pairs = set(pairwise(whole))
    return sum(pair in pairs for pair in pairwise(said)) >= _SHARED * (len(said) - 1)


class _Noted(Wrapper):
    """Notes whether the mock answered, which it may do under any name."""

    rehearsal = False

    async def complete(self, request: Request) -> Reply:
        reply = await self.inner.complete(request)
        self.rehearsal |= reply.fingerprint == MOCK_FINGERPRINT
        return reply
