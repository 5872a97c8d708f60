"""Which models played each part of a branch, so that the mock's words never pass for a real model's.

With a real model, a conversation goes on without the mock's answers, a bookmark's cast and cards are made
again, and playing after the mock's first turn of a branch is refused. Any model may step into a study that the
mock played throughout, since that is a rehearsal as a whole.
"""

from collections.abc import Iterable

from animask.core.errors import InputError
from animask.play.models import PlayModels
from animask.play.originals import ReplaySnapshot
from animask.play.records import Branch, Stint
from animask.replay.events import Acted


def taken_over(branch: Branch, snapshot: ReplaySnapshot, play_models: PlayModels) -> Branch:
    """The branch, about to be played on by this room's models."""
    actor, keeper = play_models.actor_of(branch), play_models.stand_in or snapshot.world_model
    refuse_the_mocks_words(branch, branch.firm, (actor, keeper), play_models)
    guests = {actor, keeper} - {branch.condition.actor, snapshot.world_model}
    mock = min(filter(play_models.is_mock, guests), default="")
    stints = branch.stints_before(len(branch.events))
    if not stints or stints[-1].actor != actor or stints[-1].world_model not in (keeper, ""):
        new = Stint(since=branch.firm, actor=actor, world_model=keeper, mock=mock)
        if stints:  # A turn that other models left unfinished is played anew.
            hands = {index: hand for index, hand in branch.hands.items() if index < branch.firm}
            branch = branch.model_copy(update={"events": branch.events[: branch.firm], "hands": hands})
        stints = (*(one for one in stints if one.since < branch.firm), new)
    return branch.model_copy(update={"stand_in": play_models.stand_in, "stints": stints})


def refuse_the_mocks_words(
    branch: Branch, count: int, readers: Iterable[str], play_models: PlayModels
) -> None:
    """`readers` are about to be given the first `count` events. One that was cast beside the mock may be."""
    real = [title for title in readers if not play_models.is_mock(title)]
    for stint in branch.stints_before(count):
        others = [title for title in real if title not in (stint.actor, stint.world_model)]
        if stint.mock and others:
            first = 1 + sum(isinstance(event, Acted) for event in branch.events[: stint.since])
            raise InputError(
                f"{stint.mock} played this fork from turn {first}, and the mock's words are never given to "
                f"{others[0]}. Fork the replay again, at turn {first} or before."
            )


def actors_of(branch: Branch) -> dict[int, str]:
    """By the number of each turn that a model has played since the study did."""
    found = {}
    for index, event in enumerate(branch.events):
        if (
            isinstance(event, Acted)
            and index not in branch.hands
            and (stints := branch.stints_before(index + 1))
        ):
            found[event.number] = stints[-1].actor
    return found
