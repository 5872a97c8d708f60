"""Who was there for each passage of the opening, and which of its sentences nobody could overhear."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from animask.core.concurrency import both, gather
from animask.models.prompting import Prompt
from animask.models.structured.asking import Task
from animask.models.structured.choosing import Question
from animask.models.structured.shapes import Shape, between, count, one_of
from animask.worlds.build.on_stage import LONG_SILENCE, asides, on_stage
from animask.worlds.build.person import Person
from animask.worlds.build.story_context import StoryContext, required
from animask.worlds.build.thoughts import find_thoughts, sentences_shown
from animask.worlds.names import is_narrator, mentions, narration
from animask.worlds.schema import Thought, without_thoughts

_MARKS = ("present", "absent")
_CLEAR, _LIKELY, _SURELY_AWAY = 0.7, 0.5, 0.1
_MOST_RUNS = 80


class _Run(Shape):
    first: int
    last: int
    whose: str = ""


class _Runs(Shape):
    runs: tuple[_Run, ...]


_WITNESSED = Task("witnessed", _Runs, room=1000, urgent=True)
_THOUGHTS = Task("thoughts", _Runs, room=2000, urgent=True)


@dataclass(frozen=True)
class Witnesses:
    context: StoryContext
    """The opening, in passages that each person witnessed whole or not at all."""
    passages: Mapping[str, tuple[int, ...]]
    """For each person, the numbers of those that they witnessed."""
    thoughts: tuple[Thought, ...]

    def shared_by(self, names: Collection[str], *, thoughts: bool = True) -> StoryContext:
        """The opening as all these people know it, with or without their own thoughts."""
        known = set.intersection(*(set(self.passages[name]) for name in names))
        hidden = [one for one in self.thoughts if not (thoughts and one.who in names)]
        return self.context.only(without_thoughts(self.context.passages, hidden), known)


async def find_witnesses(context: StoryContext, people: Sequence[Person], *, script: bool) -> Witnesses:
    if not context.model.traits.small:
        return await _by_sentence(context, people)
    if script:
        found = await on_stage(context, people)
        return Witnesses(context, _with_notes(context, people, found), asides(context, people))
    marked = zip(people, await _by_passage(context, people), strict=True)
    found = await gather(*(_without_long_silences(context, person, numbers) for person, numbers in marked))
    passages = _with_notes(context, people, found)
    return Witnesses(context, passages, await find_thoughts(context, passages))


def _with_notes(
    context: StoryContext, people: Sequence[Person], found: Sequence[set[int]]
) -> dict[str, tuple[int, ...]]:
    """Of a long opening's earlier part, each has the passages in which the notes place them."""
    return {
        person.name: tuple(
            sorted(
                numbers | {note.at for note in context.notes_on(person.names) if note.at not in context.shown}
            )
        )
        for person, numbers in zip(people, found, strict=True)
    }


async def _by_passage(context: StoryContext, people: Sequence[Person]) -> list[set[int]]:
    """The model marks up the text, and reads each passage after its own marks on the one before.

    Given a whole text, a small model marks everyone present throughout. Given one passage, it omits the silent.
    """
    words = context.words("witnessing")
    there: dict[str, set[int]] = {person.name: set(context.shown) for person in people}
    if not (others := [person for person in people if not is_narrator(person.name)]):
        return list(there.values())
    prompt, marked = Prompt((words("marking"),), (words("mark", names=[one.name for one in others]),)), ""
    for number in context.shown:
        marked += f"{context.passages[number - 1]}\n("
        for person in others:
            marked += f"{person.name}:"
            mark = await context.choose("witness", prompt, Question(person.name, marked, _MARKS, begun=True))
            present = await _checked(
                context,
                number,
                person,
                marked=mark.option == "present",
                before=number - 1 in there[person.name],
            )
            marked += f" {_MARKS[not present]}. "
            if not present:
                there[person.name].remove(number)
        marked = f"{marked.rstrip()})\n"
    return list(there.values())


async def _checked(context: StoryContext, number: int, person: Person, *, marked: bool, before: bool) -> bool:
    """Whether they are present. The model copies its earlier marks, so that a wrong one would last to the end.

    A mark that changes is therefore put to it again without the marks, and so is the absence of someone whom
    the narration names. Only a clear answer overrules, since a silent listener does nothing either.
    """
    named = mentions(person.names, narration(context.passages[number - 1]))
    if marked == before and (marked or not named):
        return marked
    question = Question("acts", context.words("witnessing")("acts", name=person.name, number=number))
    acts = (await context.up_to(number).insist("takes_part", [question]))["acts"].odds("yes")
    return acts > 1 - _CLEAR if marked else acts >= _CLEAR


async def _without_long_silences(context: StoryContext, person: Person, marked: set[int]) -> set[int]:
    """The model misses that the story has moved on without someone, and goes on marking them present.

    So a long stretch whose narration never names them is asked about. A short one is not, since the model
    denies a silent listener as firmly. Whoever is named again after it has the benefit of the doubt, and
    whoever is not has none: they would be played in the last scene.
    """
    if is_narrator(person.name):
        return marked

    def unnamed(number: int) -> bool:
        return number in marked and not mentions(person.names, narration(context.passages[number - 1]))

    async def odds_in(number: int) -> float:
        question = Question(
            "there", context.words("witnessing")("in_person", name=person.name, number=number)
        )
        answers = await context.up_to(number).insist("in_person", [question])
        return answers["there"].odds("yes")

    stretches = [list(run) for silent, run in groupby(context.shown, unnamed) if silent]
    for stretch in (one for one in stretches if len(one) >= LONG_SILENCE):
        odds = await gather(*(odds_in(stretch[at]) for at in (len(stretch) // 3, 2 * len(stretch) // 3, -1)))
        if max(odds) <= (_LIKELY if stretch[-1] == context.shown[-1] else _SURELY_AWAY):
            marked = marked - set(stretch)
    return marked


async def _by_sentence(context: StoryContext, people: Sequence[Person]) -> Witnesses:
    """Passages are then cut wherever someone comes or goes."""
    words, names, every = (
        context.words("witnessing"),
        [person.name for person in people],
        sentences_shown(context),
    )
    prompt = Prompt(
        (context.words("story")("reader"),),
        (words("sentences", summary=context.summary, sentences=[text.strip() for _, text in every]),),
    )
    limits = {"runs": count(_MOST_RUNS), **dict.fromkeys(("first", "last"), between(1, len(every)))}

    async def runs(task: Task[_Runs], question: str, whose: Sequence[str] = ()) -> dict[int, str]:
        asked = {**limits, "whose": one_of(whose) if whose else None}
        found = required(await task.ask(context.model, prompt.then(question), asked, seed=context.seed))
        return {at: run.whose for run in found.runs for at in range(run.first - 1, run.last)}

    async def presences() -> list[dict[int, str]]:
        return await gather(*(runs(_WITNESSED, words("runs", name=name)) for name in names))

    present, owners = await both(
        presences(), runs(_THOUGHTS, words("private", other=words("other")), [*names, words("other")])
    )
    passages = list(context.passages[: context.verbatim_from])
    number_of: dict[int, int] = {}
    for _, run in groupby(range(len(every)), lambda at: (every[at][0], [at in there for there in present])):
        members = list(run)
        passages.append("".join(every[at][1] for at in members).strip())
        number_of |= dict.fromkeys(members, len(passages))
    renumbered = {every[at][0]: number_of[at] for at in reversed(number_of)}
    notes = tuple(note.model_copy(update={"at": renumbered.get(note.at, note.at)}) for note in context.notes)
    context = replace(context, passages=tuple(passages), notes=notes)
    thoughts = (
        Thought(
            text=every[at][1].strip(), source=number_of[at], who=owners[at] if owners[at] in names else None
        )
        for at in sorted(owners)
    )
    witnessed = [{number_of[at] for at in there} for there in present]
    return Witnesses(context, _with_notes(context, people, witnessed), tuple(thoughts))
