"""Which sentences tell what someone thinks, asked of a small model one sentence at a time."""

from collections.abc import Mapping, Sequence

from animask.core.concurrency import gather
from animask.models.prompting import Prompt
from animask.models.structured.choosing import Question
from animask.worlds.build.story_context import StoryContext
from animask.worlds.names import is_narrator, narrations
from animask.worlds.passages import sentences
from animask.worlds.schema import Thought

_PROBABLY_PRIVATE = 0.35
"""Just below it are sentences that mix a deed and a feeling, but more that tell only a deed."""


def sentences_shown(context: StoryContext) -> list[tuple[int, str]]:
    """Each with the number of its passage, and with the space that follows it."""
    found: list[tuple[int, str]] = []
    for number in context.shown:
        for line in context.passages[number - 1].splitlines(keepends=True):
            for text in sentences(line, context.language):
                if text.strip() or not found:
                    found.append((number, text))
                else:
                    found[-1] = found[-1][0], found[-1][1] + text
    return found


async def find_thoughts(context: StoryContext, witnessed: Mapping[str, Sequence[int]]) -> tuple[Thought, ...]:
    """A sentence that holds speech, or lies within it, is no thought."""
    told = narrations(context.passages)
    narrated = [
        Thought(text=text.strip(), source=number)
        for number, text in sentences_shown(context)
        if text.strip() in told[number - 1]
    ]
    return tuple(filter(None, await gather(*(_if_private(context, one, witnessed) for one in narrated))))


async def _if_private(
    context: StoryContext, sentence: Thought, witnessed: Mapping[str, Sequence[int]]
) -> Thought | None:
    there = [name for name, numbers in witnessed.items() if sentence.source in numbers]
    if not there:
        return None
    words = context.words("witnessing")
    question = Question("kind", words("kind"), ("visible", "mental"), begun=True)
    kind = await context.choose("thought", Prompt((words("kinds"),), (sentence.text,)), question)
    if kind.odds("mental") < _PROBABLY_PRIVATE:
        return None
    return sentence.model_copy(update={"who": await _owner(context, sentence, there)})


async def _owner(context: StoryContext, sentence: Thought, there: Sequence[str]) -> str:
    """The sentence is shown in its place. Quoted apart, it loses what its pronouns point to."""
    if only := next(filter(is_narrator, there), there[0] if len(there) == 1 else None):
        return only
    words, at = context.words("witnessing"), (sentence.source or 1) - 1
    before = "\n".join((*context.passages[:at][-1:], context.passages[at].partition(sentence.text)[0]))
    prompt = Prompt((words("owners"),), (words("bracketed", names=there, before=before, text=sentence.text),))
    question = Question("whose", words("whose"), tuple(there), begun=True)
    return (await context.choose("thinker", prompt, question)).option
