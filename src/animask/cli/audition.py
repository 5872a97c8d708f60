"""The audition command. It imports what it needs when it runs, so that the help is quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from animask.languages.words import Language

if TYPE_CHECKING:
    from animask.audition.results import Audition

_PLURALS = {"actor": "actors", "card": "cards"}
_NOT_SETTINGS = ("estimate", "json", "quiet")


def audition(
    *,
    actor: list[str] | None = None,
    mode: Literal["choice", "free", "both"] | None = None,
    scenes: str | None = None,
    sample: int | None = None,
    samples: int | None = None,
    language: Language | None = None,
    card: list[str] | None = None,
    write_scenes: int | None = None,
    chats: list[str] | None = None,
    lines: bool = False,
    improve: bool = False,
    baseline: str | None = None,
    judge: str | None = None,
    world_model: str | None = None,
    model: str | None = None,
    models: str | None = None,
    rehearse: bool = False,
    estimate: bool = False,
    seed: int | None = None,
    out: str | None = None,
    budget: float | None = None,
    concurrency: int | None = None,
    context: int | None = None,
    json: bool = False,
    quiet: bool = False,
) -> bool:
    """Measure how far models go for a persona, on fixed scenes. The same command resumes.

    Parameters
    ----------
    actor
        A model to audition, written provider:name. Repeatable. By default the embedded model.
    mode
        choice picks one of five options, and needs no judge. free answers in its own words. By default choice.
    scenes
        Your own scenes, one JSON object a line. By default the bundled set.
    sample
        How many scenes. By default 24 of the bundled set, 6 with a local model, or all of your own.
    samples
        Draws in each arm. By default 5 in choice, where it is rounded up to a multiple of 5, and 3 in free.
    language
        Of the bundled scenes, or of yours where the guess is wrong. By default the cards' language, or en.
    card
        Your own character: a card, a system prompt, or a folder of them. Repeatable.
    write_scenes
        Have the world model write this many scenes for each card, into a file that you can edit.
    chats
        A log from SillyTavern, OpenAI or ShareGPT, or a folder of them. Its choices are played again. Repeatable.
    lines
        Leave out each line of a card in turn, to see which do work.
    improve
        Propose edits to a card, and write the best if its gain holds on other scenes.
    baseline
        An earlier results.json to hold this audition against. Status 1 if it fails.
    judge
        Classifies free answers, and says what a card implies. By default the first actor.
    world_model
        Writes scenes and edits. By default the judge.
    model
        Takes each role left unnamed.
    models
        A TOML file whose models table gives addresses, prices and limits, as in a study.toml.
    rehearse
        The mock stands in for every model, at no cost. It writes to OUT-rehearsal.
    estimate
        Give the calls, price and time, and call no model.
    seed
        Of the sample and the draws. By default 0, or the baseline's.
    out
        The audition's folder. By default animask-audition.
    budget
        A hard cap in US dollars, over all that the folder has spent.
    concurrency
        Calls in flight for each model.
    context
        Tokens that each model takes, prompt and reply together.
    json
        Print results.json alone on standard output.
    quiet
        Show no progress.
    """
    flags = dict(locals())
    settings = {
        _PLURALS.get(name, name): flags[name]
        for name in flags.keys() - _NOT_SETTINGS
        if flags[name] is not None
    }

    from animask.api.auditions import estimate_audition, run_audition
    from animask.audition.plan import folder_of
    from animask.cli.estimate import show_audition_estimate
    from animask.cli.terminal import print_json

    if estimate:
        needs = estimate_audition(**settings)
        print_json(needs.model_dump_json(indent=1)) if json else show_audition_estimate(needs)
        return True
    found = run_audition(progress=not quiet, **settings)
    show_audition(found, folder_of(out, rehearse), json=json)
    return found.gate is None or found.gate.passed


def show_audition(found: "Audition", folder: Path, *, json: bool) -> None:
    from animask.audition.outputs.terminal import gate_lines, summary
    from animask.audition.stored import PAGE
    from animask.cli.terminal import complain, print_json, say
    from animask.outputs.text import line

    for warning in found.warnings:
        complain(f"Warning: {line(warning)}")
    if not json:
        say(f"{summary(found)}\n\nThe report is {folder / PAGE}.")
        return
    print_json(found.model_dump_json(indent=1))
    if found.gate and not found.gate.passed:
        complain("\n".join(gate_lines(found.gate)))
