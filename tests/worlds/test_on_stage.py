"""A small model reads a script's directions for who comes and goes."""

import pytest
from support.scripted import Scripted

from animask.models.model import Reply, Traits
from animask.worlds.build.on_stage import on_stage
from animask.worlds.build.person import Person
from animask.worlds.build.story_context import StoryContext

PEOPLE = [Person(name, (), "", True) for name in ("Mara", "Ivo", "Tomas")]
OPENING = "MARA. Sit.\nTOMAS. Thank you.\nIVO. Very well, madam."
ALONE = "MARA. Now we can talk."


def direction(request):
    text = request.messages[1].text
    kind = "entrance" if "Enter" in text else "exit" if "go" in text or "Exit" in text else "other"
    return Reply(text=kind, probabilities={kind: 1.0})


async def witnesses(*passages, leaver="Ivo"):
    """Of each passage after the opening, by their initials."""
    answer = Reply(text=leaver, probabilities={leaver: 1.0})
    model = Scripted(traits=Traits(probabilities=True), direction=direction, leaver=answer)
    found = await on_stage(StoryContext(model, "en", 0, (OPENING, *passages)), PEOPLE)
    return [
        "".join(initial for initial, own in zip("MIT", found, strict=True) if number in own)
        for number in range(2, len(passages) + 2)
    ]


async def test_nobody_hears_what_is_said_between_their_exit_and_their_entrance():
    assert await witnesses("[He goes.]", ALONE, "[Enter IVO.]", ALONE) == ["MIT", "MT", "MIT", "MIT"]


async def test_comings_and_goings_within_a_speech_are_taken_in_order():
    speech = "MARA. Water! [Exit IVO.] The fool suspects nothing. [Enter IVO.]"
    assert await witnesses(speech, "MARA. Thank you. [Exit IVO.]", ALONE) == ["MT", "MIT", "MT"]


async def test_a_speaker_who_speaks_on_has_not_left():
    long = "IVO. It is cold.", "Very cold. [He goes to the fire.] That is better.", ALONE
    assert await witnesses(*long) == ["MIT"] * 3


async def test_a_line_without_a_cue_does_not_bring_back_whoever_has_left():
    assert await witnesses("IVO. Good night. [Exit.]", "A VOICE. Psst!", ALONE) == ["MIT", "MT", "MT"]


@pytest.mark.parametrize(
    ("rest", "hearers"),
    [
        ((ALONE,) * 9, "M"),
        ((ALONE,) * 3, "MT"),
        ((ALONE, ALONE, "TOMAS. I am still here.", *(ALONE,) * 9), "MT"),
    ],
)
async def test_a_second_person_goes_too_if_a_long_silence_follows(rest, hearers):
    assert (await witnesses("[They go out.]", *rest))[1] == hearers


@pytest.mark.parametrize("leaving", [("TOMAS. No more. [Exit.]",), ("TOMAS. No more.", "[He goes.]")])
async def test_an_exit_that_names_nobody_is_the_last_speakers(leaving):
    assert (await witnesses(*leaving, ALONE, leaver="Ivo"))[-1] == "MI"


@pytest.mark.parametrize(("leaver", "hearers"), [("Ivo", "MT"), ("Tomas", "MI")])
async def test_the_model_says_whether_the_speaker_or_the_one_named_has_left(leaver, hearers):
    assert (await witnesses("TOMAS. No more. [Nods to IVO, who goes.]", ALONE, leaver=leaver))[-1] == hearers
