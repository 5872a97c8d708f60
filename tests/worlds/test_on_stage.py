"""A small model reads a script's directions for who comes and goes."""

import pytest
from support.scripted import Scripted

from animask.models.model import Reply, Traits
from animask.worlds.build.on_stage import on_stage
from animask.worlds.build.person import Person
from animask.worlds.build.story_context import StoryContext

OPENING = ("IVO. Very well, madam.", "[He takes up the case, and goes.]")
TALK = ("MARA. Now we are alone.",) * 10


@pytest.mark.parametrize(
    ("odds", "rest", "stays"),
    [
        (0.3, TALK, False),
        (0.1, TALK, True),
        (0.3, (*TALK[:3], "IVO. I am still here.", *TALK), True),
        (0.3, TALK[:3], True),
        (0.6, TALK[:3], False),
    ],
)
async def test_a_doubtful_exit_counts_if_a_long_silence_follows(odds, rest, stays):
    answer = Reply(text="yes" if odds > 0.5 else "no", probabilities={"yes": odds, "no": 1 - odds})
    model = Scripted(traits=Traits(probabilities=True), direction=answer)
    witnessed = await on_stage(StoryContext(model, "en", 0, (*OPENING, *rest)), Person("Ivo", (), "", True))
    assert (3 in witnessed) == stays
