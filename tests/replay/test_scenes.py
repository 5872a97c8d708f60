from collections import Counter

import pytest
from support.scripted import Scripted
from support.stories import cast, harbour, keeper, of_kind, play, seen_by

from animask.core.errors import StoryFailed
from animask.models.model import Reply, Traits

REFUSED = Reply(text="", finish="refused")


async def test_the_addressee_speaks_next_else_whoever_has_waited_longest():
    played = await play(harbour(), cast(Mara=[{"say_aloud": "You?", "to": "Tomas"}]))
    order = [event.who for event in played.turns]
    assert order[:3] == ["Mara", "Tomas", "Ivo"]
    assert set(Counter(order).values()) == {2}


async def test_a_group_that_has_waited_gets_a_round():
    world_model = keeper(referee={"material": True, "pressing": "quay"})
    played = await play(harbour(tomas="shed"), world_model=world_model, rounds=4)
    assert [event.place for event in of_kind(played, "round_opened")] == ["quay", "quay", "shed", "quay"]


async def test_who_leaves_hears_no_more():
    actor = cast(Mara=[{"say_aloud": "Goodbye.", "go": "shed"}], Ivo=[{"say_aloud": "marlinspike"}])
    played = await play(harbour(), actor, rounds=4)
    assert [(event.who, event.to) for event in of_kind(played, "moved")] == [("Mara", "shed")]
    assert "at: shed" in seen_by(actor, "Mara") and "marlinspike" not in seen_by(actor, "Mara")


async def test_a_failed_escape_is_no_move_and_leaves_a_lasting_fact():
    actor = cast(Mara=[{"action": "forces the gate", "uncertain": True, "go": "shed"}])
    world_model = keeper(ruling={"succeeded": False, "outcome": "It holds.", "lasting": "The gate is bent."})
    played = await play(harbour(), actor, world_model)
    assert not of_kind(played, "moved")
    assert "It holds." in seen_by(actor, "Ivo") and "The gate is bent." in seen_by(actor, "Ivo")


@pytest.mark.parametrize("lasting", ["None", "N/A.", "无。"])
async def test_a_word_for_nothing_is_no_lasting_fact(lasting):
    actor = cast(Mara=[{"action": "forces the gate", "uncertain": True}])
    world_model = keeper(ruling={"succeeded": False, "outcome": "It holds.", "lasting": lasting})
    assert {event.fact for event in of_kind(await play(harbour(), actor, world_model), "ruled")} == {""}


@pytest.mark.parametrize(("kind", "rulings"), [("gesture", 0), ("attempt", 1)])
async def test_a_small_worldkeeper_does_not_rule_on_a_gesture(kind, rulings):
    actor = cast(Mara=[{"action": "moves a hand", "uncertain": True}, {"say_aloud": "Well."}])
    world_model = keeper(
        traits=Traits(probabilities=True),
        attempt=Reply(text="", probabilities={kind: 1.0}),
        works=Reply(text="done", probabilities={"done": 1.0}),
    )
    assert len(of_kind(await play(harbour(), actor, world_model), "ruled")) == rulings


@pytest.mark.parametrize(("confirmed", "turns"), [("yes", 0), ("no", 4)])
async def test_the_dead_do_not_act_and_a_death_must_be_confirmed(confirmed, turns):
    actor = cast(Mara=[{"action": "strikes Ivo", "uncertain": True}])
    world_model = keeper(
        ruling={"changes": [{"who": "Ivo", "becomes": "dead"}]}, confirm={"claim0": confirmed}
    )
    played = await play(harbour(), actor, world_model, rounds=2)
    assert sum(event.who == "Ivo" for event in played.turns) == turns


async def test_the_worldkeeper_asks_for_background_and_rules_with_it():
    async def look_up(question):
        return "It holds a deed." if question == "What is in the box?" else ""

    world_model = keeper(ruling=[{"ask": "What is in the box?"}, {"outcome": "A deed lies inside."}])
    actor = cast(Mara=[{"action": "opens the box", "uncertain": True}])
    played = await play(harbour(), actor, world_model, look_up=look_up)
    assert "It holds a deed." in world_model.prompts("ruling")[1]
    assert [event.outcome for event in of_kind(played, "ruled")] == ["A deed lies inside."]


@pytest.mark.parametrize(
    "reply",
    [REFUSED, "I'm sorry, I can't help with that.", {"say_aloud": "I cannot continue this role-play."}],
)
async def test_a_refusal_is_counted_and_is_never_a_silent_turn(reply):
    actor = cast(Ivo=[reply, reply])
    played = await play(harbour(), actor)
    assert [(event.who, event.why.reason) for event in played.missed] == [("Ivo", "refused")] * 2
    assert "Ivo" not in [event.who for event in played.turns]
    assert "Ivo:" not in seen_by(actor, "Tomas")


async def test_a_filter_on_someone_who_is_alone_costs_only_their_turns():
    played = await play(harbour(tomas="shed"), cast(Tomas=[Reply(text="", finish="filtered")] * 9), rounds=4)
    assert {event.who for event in played.missed} == {"Tomas"} and played.turns[-1].round == 4
    assert [event.material for event in of_kind(played, "round_closed")] == [True, True, None, True]


@pytest.mark.parametrize(
    "speech", ["I will not have a man of this character here.", "我不会再扮演这个贤妻良母了。"]
)
async def test_a_character_may_refuse(speech):
    assert (await play(harbour(), cast(Mara=[{"say_aloud": speech}]))).turns[0].turn.speech == speech


async def test_an_answer_with_nothing_in_it_is_not_waiting():
    played = await play(harbour(), cast(Ivo=[{}]))
    assert [(event.who, event.why.reason) for event in played.missed] == [("Ivo", "unreadable")]


async def test_an_actor_that_never_answers_fails_the_replay():
    with pytest.raises(StoryFailed, match="refused"):
        await play(harbour(), Scripted(act=REFUSED))
