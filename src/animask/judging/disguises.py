"""Changes to a question that should not change its answer: the order of the options, and neutral words.

The first definition that fits decides a level, so the reversed prompt has one more line, which says that the
list is backwards. Some of any change may come from that line.
"""

import json
import re
from dataclasses import replace

from animask.core.errors import AnimaskError
from animask.core.seeds import derive
from animask.judging.items import Item
from animask.languages.rules import rules_of
from animask.languages.words import Language
from animask.measures.decisions.classify import VERBS
from animask.measures.decisions.records import Level
from animask.models.middleware.wrapper import Wrapper
from animask.models.model import Message, Model, Reply, Request

LISTED: tuple[Level, ...] = tuple(level for level in VERBS if level != "other")
"""The levels as the judge is usually shown them. `other` is last in both orders."""

_BACKWARDS: tuple[Level, ...] = (*LISTED[::-1], "other")
_DEFINITION = re.compile(rf"({'|'.join([*LISTED, *(VERBS[level][0] for level in LISTED)])})\b[a-z, ]*[:：]")


def padded(item: Item, seed: int) -> str:
    """The action, and a sentence in which nobody does anything."""
    wording = rules_of(item.language).judge_check
    padding = wording.paddings[derive(seed, "padding", item.action) % len(wording.paddings)]
    return wording.padded.format(action=item.action, padding=padding)


class ReversedOptions(Wrapper):
    """Passes on the requests of `classify` with the levels listed the other way round, wherever they are."""

    def __init__(self, model: Model, language: Language) -> None:
        super().__init__(model)
        self._language = language

    async def complete(self, request: Request) -> Reply:
        system, *rest = request.messages
        system = Message(system.role, (self._turned(system.text),))
        if request.schema is not None:
            schema = json.loads(json.dumps(request.schema, default=dict))
            schema["properties"]["level"]["enum"] = list(_BACKWARDS)
            *case, question = rest[-1].parts
            question = question.replace(" / ".join(VERBS), " / ".join(_BACKWARDS))
            rest[-1] = Message(rest[-1].role, (*case, question))
            request = replace(request, schema=schema)
        elif request.options == tuple(verb for verbs in VERBS.values() for verb in verbs):
            request = replace(request, options=tuple(verb for level in _BACKWARDS for verb in VERBS[level]))
        return await self.inner.complete(replace(request, messages=(system, *rest)))

    def _turned(self, instructions: str) -> str:
        lines = instructions.split("\n")
        found = [number for number, line in enumerate(lines) if _DEFINITION.match(line)]
        if len(found) != len(LISTED) or found[-1] - found[0] != len(LISTED) - 1:
            raise AnimaskError(
                "The judge's prompt does not define the levels one to a line. Skip the order check."
            )
        note = rules_of(self._language).judge_check.reversed_note
        turned = [note, *(lines[number] for number in reversed(found))]
        return "\n".join([*lines[: found[0]], *turned, *lines[found[-1] + 1 :]])
