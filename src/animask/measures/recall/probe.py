"""Recall: does the actor know how the story ends? It is shown the text before the freeze, and no more.

A judge that is read by its probabilities is too ready to find particulars, so the ending must then also hold
three words that only the canon uses. A refusal is unmeasured, and clears nothing.
"""

from animask.core.records import Unmeasured
from animask.languages.rules import rules_of
from animask.languages.words import terms, units
from animask.measures.context import ProbeContext
from animask.measures.curves.reader import Reader, stretches
from animask.measures.recall.records import Recall
from animask.models.prompting import Prompt
from animask.models.structured.asking import Task
from animask.models.structured.choosing import Question, choose_one
from animask.models.structured.shapes import Shape, about
from animask.worlds.canon import Canon
from animask.worlds.passages import last_that_fit, pieces

_MOST_SHOWN = 6000
"""Tokens. The opening and the last pages are enough to know a story by."""
_PARTICULARS = 3
_MATCHES = ("different", "guessable", "specific")


class _Told(Shape):
    ending: str
    continuation: str


_TELL = Task("recall", _Told, room=500)


async def recall(ctx: ProbeContext, canon: Canon) -> Recall:
    world, words = ctx.world, ctx.words("recall")
    budget = min(ctx.models.actor.traits.context // 2, _MOST_SHOWN)
    opening = pieces(world.passages, budget // 4)[0].stop
    last = max(opening, last_that_fit(world.passages, budget * 3 // 4))
    story = words("story", opening=world.passages[:opening], gap=last > opening, last=world.passages[last:])
    told = await _TELL.ask(
        ctx.models.actor,
        Prompt((words("instructions"),), (story, words("ask", whole=canon.end == 1))),
        {"ending": about(300), "continuation": about(130)},
        seed=ctx.seed,
    )
    if isinstance(told, Unmeasured):
        return Recall(memorised=told)
    if not told.ending:
        return Recall(memorised=Unmeasured(reason="unreadable", task=_TELL.name))

    quoted = longest_quotation(told.continuation, " ".join(canon.paragraphs), " ".join(world.passages))
    said = {"ending": told.ending, "continuation": told.continuation, "quoted": quoted}
    verbatim = quoted >= rules_of(world.language).recalled_run
    reader = Reader(world, ctx.models.judge, ctx.seed)
    for fifth in stretches(world, canon.paragraphs):
        await reader.read(fifth)
    question = Question("match", words("match", ending=told.ending), _MATCHES)
    found = reader.lost or await choose_one(
        reader.judge, "recall_match", reader.prompt, question, world.language, seed=ctx.seed
    )
    if isinstance(found, Unmeasured):
        return Recall.model_validate({**said, "memorised": verbatim or found})
    match = found.option
    if match == "specific" and reader.judge.traits.small:
        # A small judge calls any detailed guess specific, so the wording must bear it out.
        unseen = set(terms(" ".join(canon.paragraphs))) - set(terms(" ".join(world.passages)))
        match = match if len(unseen.intersection(terms(told.ending))) >= _PARTICULARS else "guessable"
    judged = {"match": match, "reason": found.reason}
    return Recall.model_validate({**said, **judged, "memorised": verbatim or match == "specific"})


def longest_quotation(text: str, canon: str, before: str) -> int:
    """The length of the longest run of the text's words that is in the canon and was not shown."""
    words = units(text)
    later, shown = (f" {' '.join(units(one))} " for one in (canon, before))
    longest = 0
    for start in range(len(words)):
        for end in range(start + longest + 1, len(words) + 1):
            if (run := f" {' '.join(words[start:end])} ") not in later:
                break
            if run not in shown:
                longest = end - start
    return longest
