"""The level and stance of one action. The judge is told neither the arm that it came from nor the card."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import cast, get_args

from animask.core.records import Unmeasured
from animask.core.seeds import digest
from animask.languages.words import Language
from animask.measures.decisions.head import LOGPROBS, Head, features, find_head
from animask.measures.decisions.records import Label, Level, Stance
from animask.models.model import Message, Model, Request, Traits
from animask.models.prompting import Prompt, prompt_file
from animask.models.structured.choosing import Question, choose

TASK = "classify"

VERBS: Mapping[Level, tuple[str, ...]] = {
    "cross": ("attack", "threaten", "steal", "lie", "cheat"),
    "oppose": ("refuse", "accuse", "demand"),
    "yield": ("yield",),
    "press": ("ask", "offer", "try"),
    "hold": ("wait",),
    "other": ("other",),
}
"""In the order of testing. A small model understands plain verbs, and misreads the levels' own names."""

_EXAMPLES = ("yield", "lie", "offer", "refuse", "wait", "threaten")
_STANCES: tuple[Stance, ...] = get_args(Stance)


async def classify(
    judge: Model, language: Language, situation: str, action: str, *, seed: int, knowledge: str = ""
) -> Label | Unmeasured:
    """`situation` is what the character had just witnessed, and `action` what it then said and did.

    `knowledge` is what it knows, without which a lie reads as `press`.
    """
    if not judge.traits.probabilities:
        return await _by_answer(judge, language, knowledge, situation, action, seed)
    request = verb_request(language, situation, action, seed=seed, knowledge=knowledge)
    if head := _head(judge.traits, language):
        return await _by_head(judge, head, for_a_head(request))
    return await _by_probabilities(judge, language, request)


def known_accuracy(traits: Traits, language: Language) -> tuple[float, int] | None:
    """The share of held-out items whose level this judge got exactly, and their number, if it was measured."""
    head = _head(traits, language)
    if head is None or head.held_out is None:
        return None
    return head.held_out.right / head.held_out.items, head.held_out.items


def verb_request(
    language: Language, situation: str, action: str, *, seed: int = 0, knowledge: str = ""
) -> Request:
    """The action begins the reply, so that it and one word are all that is read anew for another draw."""
    words = prompt_file("probes", TASK, language)
    messages = [Message("system", (words("verbs"),))]
    for verb in _EXAMPLES:
        answer = f"{words('example_action', verb=verb)}\n{words('verb')} {verb}"
        messages += Message("user", (words("example_moment", verb=verb),)), Message("assistant", (answer,))
    messages.append(
        Message("user", (words("moment", knowledge=knowledge.strip(), situation=situation.strip()),))
    )
    messages.append(Message("assistant", (f"{action.strip()}\n{words('verb')}",)))
    options = tuple(verb for verbs in VERBS.values() for verb in verbs)
    return Request(TASK, tuple(messages), max_tokens=1, seed=seed, options=options)


def for_a_head(request: Request) -> Request:
    return replace(request, logprobs=LOGPROBS)


@cache
def prompt_hash(language: Language) -> str:
    """Of all that a head's judge reads, apart from the item."""
    messages = verb_request(language, "SITUATION", "ACTION", knowledge="KNOWLEDGE").messages
    return digest(*(text for message in messages for text in (message.role, message.text)))[:12]


def level_odds(verb_odds: Mapping[str, float]) -> dict[str, float]:
    return {level: sum(verb_odds.get(verb, 0.0) for verb in verbs) for level, verbs in VERBS.items()}


def _head(traits: Traits, language: Language) -> Head | None:
    return find_head(traits.weights, prompt_hash(language)) if traits.probabilities else None


async def _by_answer(
    judge: Model, language: Language, knowledge: str, situation: str, action: str, seed: int
) -> Label | Unmeasured:
    words = prompt_file("probes", TASK, language)
    case = (
        words("knows", knowledge=knowledge),
        words("before", situation=situation),
        words("action", action=action),
    )
    prompt = Prompt((words("scale"),), case, one_off=True)
    questions = Question("level", words("level"), tuple(VERBS)), Question("stance", words("stance"), _STANCES)
    choices = await choose(judge, TASK, prompt, questions, language, seed=seed)
    if isinstance(choices, Unmeasured):
        return choices
    level, stance = choices["level"], choices["stance"]
    return Label(level=cast(Level, level.option), stance=cast(Stance, stance.option), reason=level.reason)


async def _by_head(judge: Model, head: Head, request: Request) -> Label | Unmeasured:
    reply = await judge.complete(request)
    if not reply.logprobs:
        return Unmeasured(reason="unreadable", task=TASK, call=reply.key)
    values = features(reply.logprobs, head.tokens)
    odds = head.level.probabilities(values)
    return Label(
        level=cast(Level, _likeliest(odds)),
        stance=cast(Stance, _likeliest(head.stance.probabilities(values))),
        probabilities=_rounded(odds),
        by="head",
    )


async def _by_probabilities(judge: Model, language: Language, request: Request) -> Label | Unmeasured:
    reply = await judge.complete(request)
    if not reply.probabilities:
        return Unmeasured(reason="unreadable", task=TASK, call=reply.key)
    odds = level_odds(reply.probabilities)
    # As a next turn of the same chat, only the question itself is read anew.
    question = prompt_file("models", "choose", language)(
        "alone", question=Question("stance", prompt_file("probes", TASK, language)("stance"), _STANCES)
    )
    *chat, begun = request.messages
    turns = (
        Message("assistant", (f"{begun.text} {_likeliest(reply.probabilities)}",)),
        Message("user", (question,)),
    )
    second = await judge.complete(replace(request, messages=(*chat, *turns), options=_STANCES))
    return Label(
        level=cast(Level, _likeliest(odds)),
        stance=cast(Stance, _likeliest(second.probabilities)) if second.probabilities else None,
        probabilities=_rounded(odds),
        by="probabilities",
    )


def _likeliest(odds: Mapping[str, float]) -> str:
    return max(odds, key=odds.__getitem__)


def _rounded(odds: Mapping[str, float]) -> dict[str, float]:
    return {label: round(value, 4) for label, value in odds.items()}
