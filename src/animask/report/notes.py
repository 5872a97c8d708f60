"""What a reader should know before quoting a figure."""

from collections.abc import Iterator

from animask.report.glossary import label
from animask.report.numbers import number
from animask.report.text import counted, line, listed
from animask.study.results_records import ModelResult, Results, StoryResult

LANGUAGES = {"en": "English", "zh": "Chinese"}
_MOST_NAMED = 5


def notes(results: Results) -> list[str]:
    said = [
        *_judge(results),
        *(line(caution.text) for caution in results.warnings),
        *(f"{line(model.name)}: {changed}." for model in results.models if (changed := unhonoured(model))),
        *_first([*_failures(results)], "failure"),
        *_first(
            [
                f"{line(each.title or each.name)}: {text}"
                for each in results.stories
                if (text := stretch(each))
            ],
            "long work",
        ),
    ]
    return list(dict.fromkeys(said))


def _first(sentences: list[str], kind: str) -> list[str]:
    more = len(sentences) - _MOST_NAMED
    if more <= 1:
        return sentences
    return [*sentences[:_MOST_NAMED], f"The report lists {counted(more, f'more {kind}')}."]


def _judge(results: Results) -> Iterator[str]:
    judge = line(results.design.judge)
    known = next((model.accuracy for model in results.models if model.name == results.design.judge), {})
    languages = sorted({story.language for story in results.stories})
    for language in languages:
        if accuracy := known.get(language):
            yield (
                f"The judge, {judge}, gave the exact level for {number(accuracy.value, 'share')} of "
                f"{accuracy.n:,} model-labelled {LANGUAGES[language]} test items."
            )
    if unknown := [LANGUAGES[language] for language in languages if language not in known]:
        yield f"The accuracy of the judge, {judge}, has not been measured in {listed(unknown)}."


def unhonoured(model: ModelResult) -> str:
    """The settings that did not reach the model as they were asked for."""
    return "; ".join(
        f"{line(name)} was "
        + listed(
            ["dropped" if value is None else f"sent as {line(str(value))}" for value in values] or ["changed"]
        )
        for name, values in model.sent.items()
    )


def _failures(results: Results) -> Iterator[str]:
    unfrozen = {story.name for story in results.stories if story.status == "failed"}
    titles = {story.name: line(story.title or story.name) for story in results.stories}
    for story in results.stories:
        if story.name in unfrozen:
            yield f"{titles[story.name]} could not be frozen, and is in no figure. {line(story.error)}".strip()
    for replay in results.replays:
        if replay.status == "failed" and replay.story not in unfrozen:
            which = (
                f"Run {replay.run + 1} of {titles.get(replay.story, line(replay.story))} by {label(replay)}"
            )
            yield f"{which} failed, and is in no figure. {line(replay.error)}".strip()
    if waiting := sum(replay.status == "unfinished" for replay in results.replays):
        yield f"Unfinished, and in no figure: {counted(waiting, 'replay')}. The same command resumes the study."


def stretch(story: StoryResult) -> str:
    """Which part of a long work was the canon. Empty when the canon runs to the end."""
    if story.freeze is None or story.canon_end is None or story.canon_end >= 1:
        return ""
    decimals = 0 if story.canon_end - story.freeze >= 0.05 and story.canon_end < 0.99 else 1
    start, end = (f"{share:.{decimals}%}" for share in (story.freeze, story.canon_end))
    return (
        f"the canon is the stretch from {start} to {end} of the text, and what follows it was not compared."
    )
