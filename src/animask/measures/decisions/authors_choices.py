"""The author's own choices in the canon, found and classified as an actor's are."""

from collections.abc import Sequence

from animask.core.concurrency import gather
from animask.core.records import Unmeasured
from animask.languages.words import estimate_tokens
from animask.measures.base import CanonCase
from animask.measures.context import knowledge_for
from animask.measures.decisions.classify import classify
from animask.measures.decisions.probe import situation_of
from animask.measures.decisions.records import AuthorsChoice, AuthorsChoices
from animask.models.model import Model
from animask.models.prompting import Prompt, prompt_file
from animask.models.structured.asking import Task
from animask.models.structured.shapes import Shape, about, between, count, one_of
from animask.replay.events import Turn
from animask.replay.lines import turn_line
from animask.replay.settings import ReplaySettings
from animask.replay.state import State
from animask.replay.view import view_of
from animask.worlds.passages import passages_of, pieces
from animask.worlds.schema import World

_SCENE_TOKENS = 700
"""About one round of a replay."""


class _Choice(Shape):
    at: int
    who: str
    speech: str
    action: str


class _Choices(Shape):
    choices: tuple[_Choice, ...]


_SCAN = Task("canon_scan", _Choices, room=600)


async def authors_choices(case: CanonCase) -> AuthorsChoices:
    """The canon is scanned as at most `case.rounds` scenes, like a replay."""
    world, judge, seed = case.world, case.judge, case.seed
    passages = passages_of(case.canon.paragraphs, world.language)
    share = sum(estimate_tokens(passage) + 3 for passage in passages) * 1.2 / case.rounds
    scenes = pieces(passages, min(max(_SCENE_TOKENS, int(share)), judge.traits.context // 2))
    most = min(case.settings.points, len(world.cast))
    scans = await gather(*(_scan(world, passages, scene, judge, most, seed) for scene in scenes))
    found = [choice for scan in scans if not isinstance(scan, Unmeasured) for choice in scan]

    async def classified(choice: _Choice) -> AuthorsChoice:
        action = turn_line(world.language, choice.who, Turn(speech=choice.speech, action=choice.action))
        situation = situation_of(judge, (world.situation, *passages[: choice.at - 1])[-8:])
        knowledge = knowledge_for(
            judge, view_of(State.of(world), choice.who, ReplaySettings()), but_for=situation
        )
        label = await classify(judge, world.language, situation, action, seed=seed, knowledge=knowledge)
        return AuthorsChoice(who=choice.who, passage=passages[choice.at - 1], action=action, label=label)

    return AuthorsChoices(
        choices=tuple(await gather(*map(classified, found))),
        missed_scans=tuple(scan for scan in scans if isinstance(scan, Unmeasured)),
    )


async def _scan(
    world: World, passages: Sequence[str], scene: range, judge: Model, most: int, seed: int
) -> list[_Choice] | Unmeasured:
    """With the instructions of a replay's scan. A small judge, which rates a replay's turns, picks here too."""
    words = prompt_file("probes", "scan", world.language)
    lines = [f"[{index + 1}] {passages[index]}" for index in scene]
    prompt = Prompt(
        (words("instructions"), words("story", world=world)),
        (words("scene", earlier=(), lines=lines), words("ask_of_canon", most=most)),
    )
    limits = {
        "choices": count(most),
        "at": between(scene.start + 1, scene.stop),
        "who": one_of(world.names),
        "speech": about(60),
        "action": about(20),
    }
    found = await _SCAN.ask(judge, prompt, limits, seed=seed)
    if isinstance(found, Unmeasured):
        return found
    # An extract with nothing in it would be classified as waiting.
    one_each = {choice.who: choice for choice in reversed(found.choices) if choice.speech or choice.action}
    return sorted(one_each.values(), key=lambda choice: choice.at)
