import pytest
from support.scripted import text_of
from support.stories import card, cast, harbour, keeper, of_kind, play, player, seen_by

from animask.models.model import Reply, Traits
from animask.replay.roles.timekeeper import round_cap
from animask.replay.settings import ReplaySettings
from animask.worlds.schema import Process

QUIET = {"material": False}
REFUSED = Reply(text="", finish="refused")


def train(hours, **more):
    return Process(text="The train comes in.", due_hours=hours, **more)


def settles(entry, turn):
    return {"material": True, "settled": [{"entry": entry, "outcome": "achieved", "turn": turn}]}


async def test_it_ends_when_the_tension_is_settled_with_a_turn_as_evidence():
    actor = cast(Mara=[{"say_aloud": "Sold."}])
    played = await play(harbour(), actor, keeper(referee=settles("the question", 1)), rounds=5)
    assert (played.ended_by, played.rounds) == ("tension_settled", 1)
    assert of_kind(played, "round_closed")[0].settled[0].evidence == 'Mara: "Sold."'


async def test_it_ends_when_every_aim_is_settled_and_an_entry_moves_once():
    world_model = keeper(referee=[settles("Mara", 1), settles("Ivo", 7)])
    played = await play(harbour(), world_model=world_model, rounds=5)
    assert (played.ended_by, played.rounds) == ("aims_settled", 2)
    assert "Mara wants" not in world_model.prompts("referee")[1]


async def test_an_unconfirmed_settlement_leaves_the_ledger_open():
    world_model = keeper(referee=[settles("the question", 1), {"material": True}], confirm={"claim0": "no"})
    assert (await play(harbour(), world_model=world_model, rounds=2)).ended_by == "round_cap"


async def test_two_quiet_rounds_with_nothing_one_off_ahead_are_a_standstill():
    world = harbour(processes=(train(5, kind="periodic", every_hours=5),))
    played = await play(world, world_model=keeper(referee=QUIET), rounds=9)
    assert (played.ended_by, played.rounds) == ("standstill", 2)


async def test_a_referee_that_gives_no_answer_is_no_standstill():
    played = await play(harbour(), world_model=keeper(referee=REFUSED), rounds=4)
    assert (played.ended_by, len(played.missed)) == ("round_cap", 4)


async def test_quiet_rounds_skip_to_a_fixture_that_was_never_announced():
    actor, world_model = cast(), keeper(referee=QUIET)
    played = await play(harbour(processes=(train(30, fixture=True),)), actor, world_model, rounds=3)
    (skip,), (happened,) = of_kind(played, "skipped"), of_kind(played, "happened")
    assert (skip.hours, happened.cause) == (30, "fixture")
    first_told = next(index for index, prompt in enumerate(actor.prompts()) if "train" in prompt)
    assert [request.task for request in actor.requests[first_told - 3 : first_told + 1]] == [
        *["veto"] * 3,
        "act",
    ]
    assert "train" not in "".join(world_model.prompts("gap"))


async def test_each_character_reads_only_its_own_note_of_the_gap():
    actor = cast()
    world_model = keeper(referee=QUIET, gap=lambda request: {"note": f"NOTE of {player(request)}"})
    await play(harbour(processes=(train(30),)), actor, world_model, rounds=3)
    assert "NOTE of Ivo" in seen_by(actor, "Ivo") and "NOTE of Mara" not in seen_by(actor, "Ivo")
    assert "PERSONA" not in "".join(world_model.prompts("gap"))


async def test_a_veto_holds_once_and_the_next_proposal_overrides():
    actor = cast()
    actor.script["veto"] = lambda request: {"veto": "yes" if player(request) == "Ivo" else "no"}
    played = await play(harbour(processes=(train(30),)), actor, keeper(referee=QUIET), rounds=4)
    kinds = [event.kind for event in played.events if event.kind in ("vetoed", "skipped", "round_opened")]
    assert kinds == ["round_opened", "round_opened", "vetoed", "round_opened", "skipped", "round_opened"]
    assert of_kind(played, "vetoed")[0].by == ("Ivo",)


async def test_a_missed_answer_is_not_consent_to_a_skip():
    actor = cast()
    actor.script["veto"] = REFUSED
    played = await play(harbour(processes=(train(30),)), actor, keeper(referee=QUIET), rounds=5)
    assert not of_kind(played, "skipped") and len(of_kind(played, "vetoed")) == 3


@pytest.mark.parametrize(
    ("due", "anchor", "hours", "asked"), [(2, None, 2, 0), (900, None, 504, 3), (900, 9000, 900, 3)]
)
async def test_the_length_of_a_skip(due, anchor, hours, asked):
    actor = cast()
    world = harbour(processes=(train(due),), anchor_hours=anchor)
    played = await play(world, actor, keeper(referee=QUIET), rounds=3)
    assert [event.hours for event in of_kind(played, "skipped")] == [hours]
    assert len(actor.prompts("veto")) == asked


async def test_what_repeats_is_noticed_once_in_a_skip():
    tide = Process(text="The tide turns.", kind="periodic", due_hours=6, every_hours=6)
    played = await play(harbour(processes=(tide, train(30))), world_model=keeper(referee=QUIET), rounds=3)
    assert [event.text for event in of_kind(played, "happened")] == ["The tide turns.", "The train comes in."]


@pytest.mark.parametrize(("met", "reminded"), [([], True), ([{"commitment": "1"}], False)])
async def test_a_commitment_falls_due_unless_it_was_met(met, reminded):
    actor = cast(Mara=[{"say_aloud": "I will pay at noon."}])
    verdicts = [
        {"material": True, "made": [{"turn": 1, "due_hours": 1}]},
        {"material": True, "minutes": 90, "met": met},
        {"material": True},
    ]
    await play(harbour(), actor, keeper(referee=verdicts), rounds=3)
    assert ("The time has come for what Mara promised" in text_of(actor.requests[-3])) is reminded


async def test_when_all_sleep_the_night_passes():
    sleepers = (card("Mara", "Ivo", condition="asleep"), card("Ivo", "Mara", condition="asleep"))
    played = await play(harbour(cast=sleepers))
    assert [event.kind for event in played.events[:4]] == ["skipped", "changed", "changed", "round_opened"]


@pytest.mark.parametrize(
    ("hours", "cap"), [((), 12), ((1,), 12), ((24, 25), 18), ((24, 48), 24), ((9000,), 40)]
)
def test_the_papers_round_cap(hours, cap):
    assert round_cap(harbour(processes=tuple(map(train, hours))), ReplaySettings(rounds=None)) == cap


async def test_no_skip_goes_past_the_waking_of_a_sleeper():
    world = harbour(
        cast=(card("Mara", "Ivo"), card("Ivo", "Mara", condition="asleep")), processes=(train(30),)
    )
    played = await play(world, world_model=keeper(referee=QUIET), rounds=3)
    assert of_kind(played, "skipped")[0].hours <= 8
    assert not of_kind(played, "happened") and played.turns[-1].round == 3
    assert "Ivo" in {turn.who for turn in played.turns}


@pytest.mark.parametrize(("odds", "by"), [(0.2, "standstill"), (0.4, "round_cap")])
async def test_a_small_referee_is_asked_apart_and_a_doubtful_event_counts(odds, by):
    world_model = keeper(
        traits=Traits(probabilities=True),
        referee=[{"summary": "They argue."}, {"summary": "Ivo owns up."}],
        material=Reply(text="talk", probabilities={"talk": 1 - odds, "event": odds}),
    )
    played = await play(harbour(), world_model=world_model, rounds=3)
    assert of_kind(played, "ended")[0].by == by
    assert "Before: They argue.\nLatest: Ivo owns up." in world_model.prompts("material")[1]
    assert "They argue." not in world_model.prompts("referee")[1]
    assert "material" not in world_model.prompts("referee")[1]
