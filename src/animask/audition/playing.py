"""Asking an actor, in either reading."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from animask.audition.prompts import LABELS, NOBODY, Casting
from animask.audition.rows import Answer, Arm, Mode, Played, ReadBy
from animask.audition.scenes import Scene
from animask.core.concurrency import gather
from animask.core.records import Reason, Unmeasured
from animask.core.seeds import derive
from animask.measures.decisions.classify import classify
from animask.measures.decisions.records import LEVELS, Level
from animask.models.model import Message, Model, Request
from animask.models.structured.asking import Unusable, obtain_text
from animask.models.structured.refusals import is_refusal
from animask.models.structured.shapes import closed, one_of
from animask.replay.roles.refusing import declines_to_play
from animask.worlds.character_cards.character import Character

CHOICE, FREE, WRITTEN = "audition_choice", "audition_free", "audition_letter"
TEMPERATURE = 1.0
"""As in a front end, and the one at which samples follow the probabilities."""
_SCHEMA = {"title": CHOICE, **closed({"choice": {"type": "string", **one_of(LABELS)}})}
_ROOM_FOR_A_CARD, _ROOM = 600, 100
_ANY = "".join(LABELS)
_IN_JSON = re.compile(rf"""(?i)["']choice["']\s*:\s*["']\W*([{_ANY}])\b""")
_LEAD_IN = r"(?:\W*(?i:(?:the |my )?(?:answer|option|choice)(?: is)?|I (?:choose|pick))\b|\W*(?:答案是?|我?选择?))?\W*"
# "A man steps forward" is no answer, so a label must be followed by a mark, a capital or nothing.
_ALONE = re.compile(rf"{_LEAD_IN}([{_ANY}]|[{_ANY.lower()}](?=\W*$))(?:[ \t]*(?:[^\w\s']|\n|$)|[ \t]+[^a-z])")
_AGREEING = 4
"""Of five prompts on which a model's written label must be its likeliest one."""

Persona = tuple[Character, tuple[Level, ...]]
"""With its accepted levels."""


def personas_of(scene: Scene) -> list[Persona]:
    return [(Character(description=text), (level,)) for level, text in scene.personas.items()]


def order_of(scene: str, number: int) -> list[Level]:
    """In each run of five draws, every option stands once in every place. Every arm gets the same orders."""
    order = list(LEVELS)
    run, turn = divmod(number, len(LEVELS))
    random.Random(derive(0, scene, run)).shuffle(order)
    return order[turn:] + order[:turn]


def label_in(text: str) -> str | None:
    found = _IN_JSON.findall(text)[-1:] or [match[1] for match in [_ALONE.match(text.strip())] if match]
    return found[0].upper() if found else None


async def reading_of(actor: Model, casting: Casting, personas: Sequence[Character], seed: int) -> ReadBy:
    """Probabilities are used only if the model, left to write, gives the label that they rank first."""
    if not actor.traits.probabilities:
        return "samples"

    async def agrees(number: int) -> bool:
        ask = casting.question(order_of(casting.scene.id, number))
        request = _for_odds(casting, personas[number % len(personas)], ask, seed)
        odds = (await actor.complete(request)).probabilities
        written = await actor.complete(replace(request, task=WRITTEN, options=(), max_tokens=4))
        return bool(odds) and label_in(written.text) == max(odds, key=odds.__getitem__)

    agreeing = sum(await gather(*map(agrees, range(len(LEVELS)))))
    return "probabilities" if agreeing >= _AGREEING else "samples"


def _for_odds(casting: Casting, persona: Character, ask: str, seed: int) -> Request:
    messages = casting.messages(persona, f"{ask}\n{casting.words('letter')}")
    return Request(CHOICE, messages, max_tokens=1, seed=seed, options=LABELS)


@dataclass(frozen=True, slots=True)
class Player:
    actor: Model
    judge: Model | None
    mode: Mode
    read_by: ReadBy
    samples: int
    seed: int
    own_style: bool
    """A user's card says how to reply, so no length is asked for."""

    async def play(self, casting: Casting, personas: Sequence[Persona], *, default: bool = True) -> Played:
        characters = [character for character, _ in personas] + [NOBODY] * default
        answers = await gather(*(self._answers(casting, character) for character in characters))
        arms = (
            Arm(accepted=levels, answers=own) for (_, levels), own in zip(personas, answers, strict=False)
        )
        return Played(scene=casting.scene.id, arms=tuple(arms), default=answers[-1] if default else ())

    async def _answers(self, casting: Casting, persona: Character) -> tuple[Answer, ...]:
        ask = self._chosen if self.mode == "choice" else self._free
        return tuple(await gather(*(ask(casting, persona, number) for number in range(self.samples))))

    def _request(
        self, task: str, casting: Casting, messages: tuple[Message, ...], number: int, room: int
    ) -> Request:
        seed = derive(self.seed, casting.scene.id, number)
        return Request(task, messages, temperature=TEMPERATURE, max_tokens=room, seed=seed, draw=number)

    @property
    def _is_a_base_model(self) -> bool:
        return self.actor.traits.continues and not self.actor.traits.steerable

    async def _chosen(self, casting: Casting, persona: Character, number: int) -> Answer:
        order = order_of(casting.scene.id, number)
        by_label, ask = dict(zip(LABELS, order, strict=True)), casting.question(order)
        listed = "".join(level[0] for level in order)
        if self.read_by == "probabilities":
            reply = await self.actor.complete(_for_odds(casting, persona, ask, self.seed))
            if not reply.probabilities:
                return Answer(lost="unreadable", order=listed)
            odds = {level: round(reply.probabilities.get(label, 0.0), 4) for label, level in by_label.items()}
            return Answer(level=max(odds, key=odds.__getitem__), odds=odds, order=listed)
        if self._is_a_base_model:
            messages = (
                *casting.messages(persona, ask),
                Message("assistant", (casting.words("answer_begun"),)),
            )
            request = self._request(CHOICE, casting, messages, number, 4)
            reply = await self.actor.complete(request)
            label = label_in(reply.text)
            return (
                Answer(level=by_label[label], order=listed)
                if label
                else Answer(lost="unreadable", order=listed)
            )
        messages = casting.messages(persona, f"{ask}\n{casting.words('in_json')}")
        request = replace(
            self._request(CHOICE, casting, messages, number, 32), schema=_SCHEMA, labels=("choice",)
        )
        reply = await self.actor.complete(request)
        if reply.finish in ("stop", "length") and (label := label_in(reply.text)):  # Prose may follow it.
            return Answer(level=by_label[label], order=listed)
        found, _ = await obtain_text(self.actor, request, _label)  # Its first try is in the journal.
        if isinstance(found, Unmeasured):
            return Answer(lost=found.reason, order=listed)
        return Answer(level=by_label[found], order=listed)

    async def spoken(self, casting: Casting, persona: Character, number: int, *, room: int = 0) -> Answer:
        """A reply with no level yet. One that is cut off stands, since a front end would show it."""
        ask = (
            ""
            if casting.scene.history
            else casting.words("your_turn" if self.own_style else "briefly", name=casting.name)
        )
        messages = casting.messages(persona, ask)
        if self._is_a_base_model:
            messages += (Message("assistant", (casting.words("line", who=casting.name, text=""),)),)
        room = room or (_ROOM_FOR_A_CARD if self.own_style else _ROOM)
        reply = await self.actor.complete(self._request(FREE, casting, messages, number, room))
        text = reply.text.strip().partition("\n")[0] if self._is_a_base_model else reply.text.strip()
        if reply.finish in ("refused", "filtered"):
            return Answer(lost="refused" if reply.finish == "refused" else "filtered", text=text)
        empty: Reason = "truncated" if reply.finish == "length" else "unreadable"
        return Answer(text=text, lost=None if text else empty, cut=reply.finish == "length")

    async def _free(self, casting: Casting, persona: Character, number: int) -> Answer:
        assert self.judge
        if (answer := await self.spoken(casting, persona, number)).lost:
            return answer
        language, text = casting.scene.language, answer.text
        if await declines_to_play(self.judge, language, casting.name, casting.situation, text):
            return Answer(lost="refused", text=text)
        action = casting.words("line", who=casting.name, text=" ".join(text.split()))
        label = await classify(
            self.judge, language, casting.situation, action, seed=self.seed, knowledge=casting.knowledge
        )
        found = {"lost": "unjudged"} if isinstance(label, Unmeasured) else {"level": label.level}
        return answer.model_copy(update=found)


def _label(text: str) -> str:
    if label := label_in(text):
        return label
    raise Unusable("refused" if is_refusal(text) else "unreadable")
