"""A world is checked before it is played, and whatever a check changes is listed."""

import re

import pytest
from support.scripted import Scripted, text_of
from support.stories import FERRY, FERRY_CANON

from animask.mock.model import Mock
from animask.models.model import Reply, Traits
from animask.stories.reading import read_story
from animask.worlds.build.freezing import freeze
from animask.worlds.build.ledger import with_sound_aims
from animask.worlds.build.story_context import StoryContext
from animask.worlds.settings import FreezeSettings

MEMORIES = ["I am a thief.", "I won at roulette.", "I lost it, and mean to let him take the blame."]
FAULTS = {
    "I won at roulette.": {"fault": "invented"},
    MEMORIES[2]: {"fault": "intention", "instead": "I lost it."},
    "I want to run.": {"fault": "intention"},
    "Wick stole it.": {"fault": "unknown"},
}


def reviewer(request):
    lines = re.findall(r"^(\d+)\. \(.*?\) (.*)", text_of(request), re.MULTILINE)
    faults = [{"line": int(number), **FAULTS[text]} for number, text in lines if text in FAULTS]
    missing = [{"text": "I told my sister.", "at": 1}] if "play Wick" in text_of(request) else []
    return {"faults": faults, "missing": missing, "stake_is_clear": True}


def for_wick(answer):
    return lambda request: answer if "Write as Wick." in text_of(request) else None


async def frozen(**script):
    plain = {
        "knowledge": for_wick({"memories": [{"text": text, "at": 7} for text in MEMORIES]}),
        "persona": for_wick({"goal": {"text": "I want to run.", "at": 1}}),
        "setting": {"place": "ferry house", "situation": "The box is short. Wick stole it."},
        "review": reviewer,
    }
    model, settings = Scripted(otherwise=Mock(), **plain | script), FreezeSettings(freeze_at=FERRY_CANON)
    return await freeze(read_story(FERRY), model, settings, seed=0)


async def test_a_true_memory_in_other_words_keeps_its_citation_and_a_missing_one_is_added():
    memories = (await frozen()).world.card("Wick").knowledge.memories
    assert [(claim.text, claim.source) for claim in memories] == [
        ("I told my sister.", 1),
        ("I am a thief.", 7),
        ("I lost it.", 7),
    ]


async def test_an_intention_leaves_the_knowledge_for_its_owners_thoughts_and_stays_in_a_persona():
    world = (await frozen()).world
    assert [(thought.who, thought.text) for thought in world.thoughts] == [("Wick", MEMORIES[2])]
    assert world.card("Wick").persona.goal.text == "I want to run."


async def test_every_change_is_listed_and_a_secret_leaves_the_text_that_all_read():
    found = await frozen()
    assert found.world.situation == "The box is short."
    assert {(one.who, one.text, one.instead) for one in found.canon.dropped} == {
        (None, "Wick stole it.", ""),
        ("Wick", "I won at roulette.", ""),
        ("Wick", MEMORIES[2], "I lost it."),
    }
    assert "took out 3 " in found.warnings[0]


async def test_without_a_review_the_text_stays_and_the_user_is_told():
    found = await frozen(review=Reply(text="", finish="refused"))
    assert len(found.world.card("Wick").knowledge.memories) == 3
    assert any("The card of Wick is unchecked" in warning for warning in found.warnings)


async def test_a_card_that_shows_no_stake_is_warned_of():
    found = await frozen(review={"stake_is_clear": False})
    assert sum("stand to gain or lose" in warning for warning in found.warnings) == len(found.world.cast)


async def test_an_aim_that_makes_no_sense_gives_way_to_the_goal_or_is_warned_of():
    def aim_check(request):
        asked = re.findall(r'^"(aim\d+)" .*?: The aim of (\w+): (.*)', text_of(request), re.MULTILINE)
        return {
            name: "no" if who in ("Wick", "Nessa") and "run" not in aim else "yes" for name, who, aim in asked
        }

    found = await frozen(aim_check=aim_check)
    assert {aim.who: aim.text for aim in found.world.ledger.aims}["Wick"] == "I want to run."
    assert [warning.split(". ")[0][-5:] for warning in found.warnings if "the aim of" in warning] == ["Nessa"]


@pytest.mark.parametrize(("odds", "replaced"), [(0.55, False), (0.9, True)])
async def test_a_doubted_aim_gives_way_only_to_a_goal_that_is_clearly_shown(odds, replaced):
    def aim_check(request):
        yes = odds if "I want to run." in text_of(request) else 0.4
        return Reply(text="yes" if yes > 0.5 else "no", probabilities={"yes": yes, "no": 1 - yes})

    model = Scripted(traits=Traits(probabilities=True), aim_check=aim_check)
    world, _ = await with_sound_aims(
        (await frozen(review={"faults": []})).world, StoryContext(model, "en", 0, ("Wick sat.",))
    )
    assert ("I want to run." in [aim.text for aim in world.ledger.aims if aim.who == "Wick"]) == replaced
