"""The settings to drop, one at a time, when a server rejects a request.

What is dropped stays dropped for the rest of the run and in every arm, and is recorded. A reasoning effort or a
sampling setting that the user asked for is never dropped.
"""

import re
from collections.abc import Iterator
from enum import Enum

from animask.models.providers.table import Format, Provider


class RequestFallback(Enum):
    """Each value is the text of the user's notice."""

    NO_SCHEMA = "the schema goes in the prompt"
    NO_JSON_MODE = "JSON mode is off"
    OTHER_CAP = "the output limit goes by its other name"
    NO_TEMPERATURE = "no temperature is sent"
    NO_SEED = "no seed is sent"
    NO_SYSTEM = "the system prompt joins the user's message"
    NO_SWITCH = "the usual switch for reasoning is not sent"
    NO_TEMPLATE_SWITCH = "the chat template's switch for reasoning is not sent"


Fallbacks = frozenset[RequestFallback]

FORMATS = frozenset({RequestFallback.NO_SCHEMA, RequestFallback.NO_JSON_MODE})

_SIGNS = (
    (r"max_(completion_)?tokens", (RequestFallback.OTHER_CAP,)),
    (r"temperature", (RequestFallback.NO_TEMPERATURE,)),
    (r"seed\b", (RequestFallback.NO_SEED,)),
    (r"chat_template_kwargs|enable_thinking", (RequestFallback.NO_TEMPLATE_SWITCH,)),
    (r"reasoning|think", (RequestFallback.NO_SWITCH, RequestFallback.NO_TEMPLATE_SWITCH)),
    (
        r"schema|response_?format|json[_ ](object|mode)|output_config|grammar|structured|guided|mime",
        (RequestFallback.NO_SCHEMA, RequestFallback.NO_JSON_MODE),
    ),
    (r"\bsystem|\broles?\b|developer instruction|chat template", (RequestFallback.NO_SYSTEM,)),
)
# Under its other name, a limit that is merely too high might be ignored, and the reply unbounded.
_TOO_HIGH = re.compile(r"too (large|high|big)|at most|less than|range|exceed|maximum|<=")


def format_of(provider: Provider, fallbacks: Fallbacks) -> Format:
    if RequestFallback.NO_JSON_MODE in fallbacks or provider.format == "plain":
        return "plain"
    if provider.format == "json_schema" and RequestFallback.NO_SCHEMA not in fallbacks:
        return "json_schema"
    return "json_object" if provider.wire == "openai" else "plain"


def named_in(words: str, fallbacks: Fallbacks) -> Iterator[Fallbacks]:
    """The fallbacks for the settings that a rejection names, the smallest change first."""
    for sign, steps in _SIGNS:
        if re.search(sign, words) and not (RequestFallback.OTHER_CAP in steps and _TOO_HIGH.search(words)):
            for count in range(1, len(steps) + 1):
                yield fallbacks | frozenset(steps[:count])


def names_nothing(words: str) -> bool:
    return not any(re.search(sign, words) for sign, _ in _SIGNS)


def guesses(fallbacks: Fallbacks) -> Iterator[Fallbacks]:
    """For a rejection that names no setting: each fallback alone, then all that a minimal server needs."""
    ladders = [steps for _, steps in reversed(_SIGNS)]
    for steps in ladders:
        for count in range(1, len(steps) + 1):
            yield fallbacks | frozenset(steps[:count])
    extras = frozenset(
        {RequestFallback.NO_SEED, RequestFallback.NO_SWITCH, RequestFallback.NO_TEMPLATE_SWITCH}
    )
    yield fallbacks | extras
    yield fallbacks | extras | FORMATS
