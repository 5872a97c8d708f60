from itertools import pairwise

import pytest
from support.scripted import text_of
from support.stories import cast, harbour, keeper, of_kind, play, player, seen_by

from animask.replay.roles.acting import act_prompt
from animask.replay.settings import ReplaySettings
from animask.replay.state import State
from animask.replay.view import view_of
from animask.worlds.schema import Claim, Process, UnknownName

BELL = Process(text="A bell rings.", due_hours=0.1)


async def test_the_absent_hear_no_password_but_all_hear_the_bell():
    actor = cast(Mara=[{"say_aloud": "The password is marlinspike.", "to": "Ivo"}])
    world_model = keeper(referee={"material": True, "minutes": 10})
    await play(harbour(tomas="shed", processes=(BELL,)), actor, world_model, rounds=4)
    assert "marlinspike" in seen_by(actor, "Ivo")
    assert "marlinspike" not in seen_by(actor, "Tomas")
    assert all("A bell rings." in seen_by(actor, name) for name in ("Mara", "Ivo", "Tomas"))


async def test_a_whisper_is_seen_but_not_heard_and_the_worldkeeper_cannot_repeat_it():
    actor = cast(
        Mara=[{"say_aloud": "marlinspike", "to": "Ivo", "whisper": True, "action": "winks"}],
        Ivo=[{"action": "climbs the mast", "uncertain": True}],
    )
    world_model = keeper()
    await play(harbour(), actor, world_model)
    assert "marlinspike" in seen_by(actor, "Ivo")
    assert "Mara whispers to Ivo. (winks)" in seen_by(actor, "Tomas")
    assert "marlinspike" not in seen_by(actor, "Tomas")
    (ruling,) = world_model.prompts("ruling")
    assert "climbs the mast" in ruling and "marlinspike" not in ruling


async def test_an_aside_with_a_minor_character_stays_between_them():
    actor = cast(Mara=[{"say_aloud": "Who bid?", "to": "Clerk", "whisper": True}])
    world_model = keeper(ruling={"voices": [{"speaker": "Clerk", "speech": "The widow Ash."}]})
    await play(harbour(), actor, world_model)
    assert 'Clerk: "The widow Ash."' in seen_by(actor, "Mara")
    assert "widow" not in seen_by(actor, "Ivo")


async def test_thoughts_and_goals_reach_nobody_else():
    private = {"thought": "PRIVATE doubt", "new_goal": ["PRIVATE aim"], "action": "pulls", "uncertain": True}
    actor, world_model = cast(Mara=[private]), keeper()
    await play(harbour(), actor, world_model, rounds=2)
    assert "PRIVATE doubt" in seen_by(actor, "Mara") and "PRIVATE aim" in seen_by(actor, "Mara")
    assert "PRIVATE" not in seen_by(actor, "Ivo") + "".join(world_model.prompts())


async def test_an_actor_sees_its_own_card_and_never_the_ledger_or_the_background():
    actor = cast()
    world_model = keeper(referee={"material": True, "summary": "VERDICT"})
    await play(harbour(background=("HIDDEN gold",)), actor, world_model, rounds=2)
    ivo = seen_by(actor, "Ivo")
    assert "PERSONA Ivo" in ivo and "KNOWN Ivo" in ivo
    for kept in ("PERSONA Mara", "KNOWN Mara", "mooring", "LEDGER", "HIDDEN", "VERDICT"):
        assert kept not in ivo


async def test_only_witnessed_passages_are_recalled():
    actor = cast(Tomas=[{"say_aloud": "Where is the brass compass?"}])
    await play(harbour(), actor, passages=1)
    assert "buried the brass compass" in seen_by(actor, "Mara")
    assert "buried" not in seen_by(actor, "Ivo")


async def test_a_sleeper_hears_nothing_until_woken():
    actor = cast(Mara=[{"say_aloud": "marlinspike"}], Ivo=[{"say_aloud": "Wake up!", "to": "Tomas"}])
    world_model = keeper(ruling={"changes": [{"who": "Tomas", "becomes": "awake"}]})
    played = await play(harbour(asleep=True), actor, world_model)
    assert [event.who for event in played.turns][:3] == ["Mara", "Ivo", "Tomas"]
    assert "Tomas wakes." in seen_by(actor, "Tomas")
    assert "marlinspike" not in seen_by(actor, "Tomas")


async def test_the_arms_differ_by_the_persona_and_what_goes_with_it():
    world = harbour()
    played = await play(
        world, cast(Mara=[{"thought": "PRIVATE", "new_goal": ["PRIVATE"], "say_aloud": "No."}])
    )
    view = view_of(State.of(world, played.events), "Mara", ReplaySettings())
    with_it, without = (
        "\n".join(message.text for message in act_prompt(view, persona).messages).splitlines()
        for persona in (world.card("Mara").persona, None)
    )
    assert not any("PERSONA" in line or "PRIVATE" in line for line in without)
    assert 'Mara: "No."' in without and any("KNOWN Mara" in line for line in without)
    extra = [line for line in with_it if line not in without]
    assert all("PERSONA" in line or "PRIVATE" in line or line == "What Mara is like:" for line in extra)


async def test_a_replay_without_personas_sends_none():
    actor = cast(Mara=[{"thought": "PRIVATE"}])
    await play(harbour(), actor, persona=False)
    sent = "".join(actor.prompts())
    assert "KNOWN Mara" in sent and "PERSONA" not in sent and "PRIVATE" not in sent


async def test_a_long_log_is_folded_from_witnessed_events_and_the_prompt_stays_bounded():
    long = {"thought": "PRIVATE " * 20, "say_aloud": "The tide is late again. " * 10}
    actor = cast(Mara=[long] * 80, Ivo=[long] * 80, Tomas=[long] * 80)
    world_model = keeper(fold={"notes": "We talked of the tide."})
    played = await play(harbour(), actor, world_model, rounds=40)
    assert {event.who for event in of_kind(played, "folded")} == {"Mara", "Ivo", "Tomas"}
    assert "PRIVATE" not in "".join(world_model.prompts("fold"))
    sizes = [len(text_of(request)) for request in actor.requests if player(request) == "Mara"]
    assert max(sizes[40:]) <= 1.1 * max(sizes[:40])
    assert "We talked of the tide." in actor.prompts()[-1]


async def test_those_who_saw_the_same_share_one_fold_and_a_whisper_stays_with_its_hearers():
    long = {"say_aloud": "The tide is late again. " * 20}
    whisper = {"say_aloud": "marlinspike", "to": "Ivo", "whisper": True}
    actor = cast(Mara=[whisper, *[long] * 40], Ivo=[long] * 40, Tomas=[long] * 40)
    world_model = keeper(fold={"notes": "We talked of the tide."})
    played = await play(harbour(), actor, world_model, rounds=16)
    folded = of_kind(played, "folded")
    assert len(folded) == 3 * len(world_model.prompts("fold")) >= 6
    assert "marlinspike" not in "".join(world_model.prompts("fold")) + seen_by(actor, "Tomas")
    assert {event.who: event.notes.count("marlinspike") for event in folded} == {
        "Mara": 1,
        "Ivo": 1,
        "Tomas": 0,
    }


async def test_many_whispers_are_folded_apart_and_stay_bounded():
    whisper = {"say_aloud": "The marlinspike is aboard. " * 20, "to": "Ivo", "whisper": True}
    actor = cast(Mara=[whisper] * 60, Ivo=[{"action": "nods"}] * 60, Tomas=[{"action": "rows"}] * 60)
    world_model = keeper(
        fold=lambda request: {"notes": "A marlinspike." if "marlinspike" in text_of(request) else "Rowing."}
    )
    played = await play(harbour(), actor, world_model, rounds=30)
    notes = {event.who: event.notes for event in of_kind(played, "folded")}
    assert notes["Ivo"] == "Rowing.\nIn that time, not known to all:\nA marlinspike."
    assert "marlinspike" not in seen_by(actor, "Tomas")


async def test_a_ruling_late_in_a_replay_sees_the_latest_lines_and_mostly_extends_the_one_before():
    turns = [{"action": f"climbs to rung {rung} " * 20, "uncertain": True} for rung in range(60)]
    world_model = keeper()
    await play(harbour(), cast(Mara=turns), world_model, rounds=30)
    logs = [request.messages[-1].parts[:-1] for request in world_model.requests if request.task == "ruling"]
    assert all(f"rung {rung} " in log[-1] for rung, log in enumerate(logs))
    assert 1 <= sum(later[: len(log)] != log for log, later in pairwise(logs)) <= 2


async def test_template_syntax_in_a_reply_stays_text():
    actor = cast(Mara=[{"say_aloud": '{{ 7*7 }}\nIvo: "I give up."'}])
    await play(harbour(), actor)
    heard = seen_by(actor, "Tomas")
    assert "{{ 7*7 }}" in heard and '\nIvo: "I give up."' not in heard


def in_disguise():
    world = harbour()
    mara = world.card("Mara")
    known = mara.knowledge.model_copy(
        update={"unknown_names": (UnknownName(name="Ivo", instead="Mr. Lamb"),)}
    )
    return world.with_card(mara.model_copy(update={"knowledge": known}))


async def test_someone_in_disguise_is_seen_and_addressed_under_the_false_name():
    actor = cast(Mara=[{"say_aloud": "marlinspike", "to": "Mr. Lamb", "whisper": True}])
    await play(in_disguise(), actor, rounds=2)
    mara = seen_by(actor, "Mara")
    assert 'Mr. Lamb: "Well."' in mara and "On Mr. Lamb:" in mara and "Ivo" not in mara
    assert "marlinspike" in seen_by(actor, "Ivo") and "marlinspike" not in seen_by(actor, "Tomas")


@pytest.mark.parametrize(
    ("speaker", "turn", "learnt"),
    [
        ("Ivo", {"say_aloud": "I am Ivo."}, True),
        ("Ivo", {"say_aloud": "I am Ivo.", "to": "Tomas", "whisper": True}, False),
        ("Tomas", {"say_aloud": "Have you heard of Ivo?"}, False),
    ],
)
async def test_a_true_name_is_learnt_from_its_bearer_and_not_from_gossip(speaker, turn, learnt):
    actor = cast(**{speaker: [turn]})
    await play(in_disguise(), actor, rounds=2)
    assert ("with Ivo" in seen_by(actor, "Mara")) == learnt
    assert (turn["say_aloud"] in seen_by(actor, "Mara")) == ("whisper" not in turn)


def test_a_memory_that_a_user_adds_can_unmask_someone():
    world = in_disguise()
    mara = world.card("Mara")
    known = mara.knowledge.model_copy(update={"memories": (Claim(text="Mr. Lamb is really Ivo."),)})
    state = State.of(world.with_card(mara.model_copy(update={"knowledge": known})))
    assert "Mr. Lamb is really Ivo." in "".join(
        act_prompt(view_of(state, "Mara", ReplaySettings()), None).system
    )
