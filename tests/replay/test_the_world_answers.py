import pytest
from support.scripted import text_of
from support.stories import cast, harbour, keeper, of_kind, play, player, seen_by

from animask.models.model import Reply, Traits
from animask.replay.state import State
from animask.worlds.schema import Minor, Place, Process

CALL = {"action": "shouts for help", "uncertain": True}
SERGEANT = {
    "newcomers": [{"called": "the sergeant", "description": "On night duty."}],
    "voices": [{"speaker": "newcomer", "speech": "What is all this?"}],
}
WITH_PELL = harbour(minors=(Minor(name="Pell"),))
LOCKED = harbour(
    tomas="shed",
    places=(Place(name="quay", state=("The gate is locked.", "A body lies here.")), Place(name="shed")),
)


def last_prompt(actor, name):
    return [text_of(request) for request in actor.requests if player(request) == name][-1]


async def test_a_minor_character_who_is_called_for_comes_speaks_and_can_be_addressed():
    actor = cast(Mara=[CALL], Ivo=[{"say_aloud": "Evening.", "to": "Pell"}])
    voices = [{"voices": [{"speaker": "Pell", "speech": speech}]} for speech in ("Coming.", "Evening, sir.")]
    played = await play(WITH_PELL, actor, keeper(ruling=voices))
    assert [(event.who, event.to) for event in of_kind(played, "moved")] == [("Pell", "quay")]
    assert 'Pell: "Coming."' in seen_by(actor, "Tomas") and "Evening, sir." in seen_by(actor, "Tomas")


async def test_whoever_goes_where_none_of_the_cast_is_meets_who_would_be_there():
    actor = cast(Mara=[{"say_aloud": "I shall report it.", "go": "shed"}, {"say_aloud": "A theft!"}])
    world_model = keeper(ruling=[SERGEANT, {"voices": [{"speaker": "the sergeant", "speech": "Where?"}]}, {}])
    played = await play(harbour(), actor, world_model, rounds=3)
    assert "with the sergeant" in last_prompt(actor, "Mara")
    assert [event.voice.speech for event in of_kind(played, "ruled")[:2]] == ["What is all this?", "Where?"]
    assert "On night duty." in world_model.prompts("ruling")[1] and "sergeant" not in seen_by(actor, "Ivo")
    assert State.of(harbour(), played.events).where["the sergeant"] == "shed"


async def test_an_event_brings_someone_on():
    knock = Process(text="There is a knock.", due_hours=0, place="quay")
    actor = cast()
    played = await play(harbour(processes=(knock,)), actor, keeper(ruling=SERGEANT))
    assert [event.kind for event in played.events[:3]] == ["happened", "moved", "ruled"]
    assert 'the sergeant: "What is all this?"' in seen_by(actor, "Ivo")


@pytest.mark.parametrize("called", ["Tomas", "TOMAS"])
async def test_the_worldkeeper_cannot_speak_for_the_cast_by_bringing_them_on_anew(called):
    ruling = SERGEANT | {"newcomers": [{"called": called}]}
    played = await play(harbour(tomas="shed"), cast(Mara=[CALL]), keeper(ruling=ruling))
    assert not of_kind(played, "moved") and of_kind(played, "ruled")[0].voice is None


async def test_a_small_worldkeeper_voices_only_who_is_there():
    world_model = keeper(traits=Traits(probabilities=True))
    world = harbour(minors=(Minor(name="Pell"), Minor(name="Cook", place="quay")))
    await play(world, cast(Mara=[{"say_aloud": "Well?", "to": "Cook"}]), world_model)
    asked = next(request for request in world_model.requests if request.task == "ruling").schema["properties"]
    assert asked["voices"]["items"]["properties"]["speaker"]["enum"] == ["Cook"] and "newcomers" not in asked


async def test_the_openings_facts_are_seen_in_their_place_until_they_end():
    actor = cast(Mara=[{"action": "turns the key", "uncertain": True}])
    world_model = keeper(ruling={"succeeded": True, "ended": [{"fact": 1}], "lasting": "The gate is open."})
    await play(LOCKED, actor, world_model, rounds=3)
    assert "(1) The gate is locked. (2) A body lies here." in world_model.prompts("ruling")[0]
    assert "locked" in seen_by(actor, "Mara") and "locked" not in last_prompt(actor, "Mara")
    assert "A body lies here.\nThe gate is open." in last_prompt(actor, "Mara")
    assert "body" not in seen_by(actor, "Tomas")


async def test_a_fact_ends_on_the_other_side_of_the_door_too():
    world = harbour(tomas="shed", places=(Place(name="shed", state=("It is bolted.",)), Place(name="quay")))
    actor, world_model = cast(Mara=[CALL]), keeper(ruling={"ended": [{"fact": 1}]})
    await play(world, actor, world_model, rounds=3)
    assert "Out of sight, at shed: Tomas. (1) It is bolted." in world_model.prompts("ruling")[0]
    assert "bolted" not in last_prompt(actor, "Tomas")


async def test_another_place_gets_only_what_carries_there():
    actor = cast(Mara=[CALL])
    ruling = {"outcome": "Gulls rise.", "carries": [{"place": "shed", "noticed": "A shout outside."}]}
    await play(LOCKED, actor, keeper(ruling=ruling), rounds=3)
    assert "A shout outside." in seen_by(actor, "Tomas") and "Gulls" not in seen_by(actor, "Tomas")


async def test_the_worldkeeper_keeps_what_it_has_looked_up_and_no_actor_reads_it():
    async def look_up(question):
        return "It holds a deed."

    actor = cast(Mara=[CALL], Ivo=[CALL])
    world_model = keeper(ruling=[{"ask": "What is in the box?"}, {"outcome": "Nothing stirs."}])
    await play(harbour(), actor, world_model, look_up=look_up)
    assert "Hidden background: It holds a deed." in world_model.prompts("ruling")[2]
    assert "deed" not in "".join(actor.prompts())


@pytest.mark.parametrize(
    ("turn", "succeeded", "told"),
    [
        (CALL, True, ["It works."]),
        (CALL, False, ["It fails."]),
        ({"say_aloud": "Well?", "to": "Cook"}, False, []),
    ],
)
async def test_a_small_worldkeeper_says_only_whether_an_attempt_works(turn, succeeded, told):
    world_model = keeper(
        traits=Traits(probabilities=True),
        attempt=Reply(text="attempt", probabilities={"attempt": 1.0}),
        works=Reply(text="", probabilities={"done" if succeeded else "blocked": 1.0}),
        ruling={
            "succeeded": not succeeded,
            "outcome": "Ivo gives in.",
            "lasting": "Mara's pride is restored.",
        },
    )
    actor = cast(Mara=[turn, {"say_aloud": "So."}])
    await play(harbour(minors=(Minor(name="Cook", place="quay"),)), actor, world_model)
    read = actor.prompts()[-1]
    assert "gives in" not in read and "pride" not in read
    assert [line for line in ("It works.", "It fails.") if line in read] == told


async def test_a_failure_is_told_although_a_minor_character_speaks():
    world_model = keeper(
        traits=Traits(probabilities=True),
        attempt=Reply(text="attempt", probabilities={"attempt": 1.0}),
        works=Reply(text="blocked", probabilities={"blocked": 1.0}),
        ruling={"voices": [{"speaker": "Cook", "speech": "Mind the soup."}]},
    )
    actor = cast(Mara=[CALL, {"say_aloud": "So."}])
    await play(harbour(minors=(Minor(name="Cook", place="quay"),)), actor, world_model)
    assert 'It fails. Cook: "Mind the soup."' in actor.prompts()[-1]
