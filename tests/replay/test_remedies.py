import re
from collections import Counter
from statistics import fmean
from types import CellType, FunctionType

import pytest
from support.scripted import Scripted, text_of
from support.stories import cast, harbour, keeper, of_kind, play, player, seen_by

from animask.core.errors import InputError, Stopped, StoryFailed
from animask.measures.context import RoleModels
from animask.measures.decisions.records import LEVELS
from animask.measures.measuring import play_and_measure
from animask.measures.settings import ProbeSettings
from animask.mock.model import Mock
from animask.models.model import Reply, Traits
from animask.replay.remedies import Remedy
from animask.replay.remedies.applying import ActiveRemedy
from animask.replay.remedies.finding import BUILT_IN, named
from animask.replay.settings import ReplaySettings
from animask.replay.state import State
from animask.replay.view import view_of
from animask.worlds.canon import Canon, Frozen
from animask.worlds.schema import Process

SETTINGS = ReplaySettings(rounds=2, passages=0)
FEW = ProbeSettings(scans=1, points=1, samples=2, checkpoints=2, questions=3, curves=False, controls=())
REFUSAL = Reply(text="", finish="refused")


async def remedied(remedy, actor, world_model, world=None, rounds=1):
    remedy = named(remedy) if isinstance(remedy, str) else remedy
    applied = ActiveRemedy(remedy, actor, world_model, SETTINGS, 0)
    return await play(world or harbour(), actor, world_model, rounds=rounds, remedy=applied)


async def measured(remedy, actor, world_model, judge, frozen=None, probes=FEW, **options):
    frozen, parts = frozen or Frozen(world=harbour()), RoleModels(actor, world_model, judge)
    return await play_and_measure(frozen, parts, SETTINGS, probes, seed=0, remedy=remedy, **options)


async def one_turn(remedy, actor, world_model=None, seed=0):
    state = State.of(harbour())
    applied = ActiveRemedy(named(remedy), actor, world_model or keeper(), SETTINGS, 0)
    view = view_of(state, "Mara", SETTINGS)
    return await applied.turn(state, view, state.world.card("Mara").persona, seed=seed)


def small_model():
    """The mock, answering lettered questions by probabilities as the embedded model does."""

    def odds(request):
        if request.options:
            first, *rest = request.options
            assert len(request.options) == len(set(request.options))
            shares = {"no": 1.0} if "no" in rest else {first: 0.6, **dict.fromkeys(rest, 0.4 / len(rest))}
            if request.task == "remedy" and len(rest) == 1:
                wanted = re.search(r"([AB])[:：] ?(they talk|a thing|说话|东西)", text_of(request))[1]
                shares = {wanted: 1.0}
            return Reply(text=first, probabilities=shares)
        return None

    tasks = dict.fromkeys(("remedy", "confirm", "material", "works"), odds)
    return Scripted(traits=Traits(probabilities=True, steerable=True), otherwise=Mock(), **tasks)


@pytest.mark.parametrize("small", [False, True])
@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("name", BUILT_IN)
async def test_each_remedy_leaves_its_mark_within_two_rounds(name, language, small):
    model = small_model() if small else Scripted(otherwise=Mock())
    played = await remedied(name, model, model, harbour(language=language), rounds=2)
    assert played.turns and not played.missed
    assert all(request.urgent for request in model.requests)
    assert any(re.search("[\u4e00-\u9fff]", text) for text in model.prompts("remedy")) == (language == "zh")
    if name == "arc":
        assert [event.who for event in of_kind(played, "briefed") if event.text] == ["Mara", "Ivo", "Tomas"]
    elif name == "director":
        moves = [event for event in of_kind(played, "directed") if event.witnesses]
        assert 1 <= len(moves) <= len(played.turns) // 3
    else:
        assert all(sum(note.kept for note in turn.notes) == 1 for turn in played.turns)


def listing(*probabilities):
    listed = {f"action{at}": f"Deed {at}." for at in range(1, len(probabilities) + 1)}
    listed |= {f"probability{at}": share for at, share in enumerate(probabilities, 1)}

    def act(request):
        return {"action": re.search(r"Deed \d", text_of(request))[0], "to": "everyone"}

    return Scripted(remedy=listed, act=act)


@pytest.mark.parametrize(
    ("stated", "expected", "remark"),
    [
        ((0.7, 0.2, 0.1, 0), (0.7, 0.2, 0.1, 0), ""),
        ((30, -5, 10), (0.75, 0, 0.25), "negative"),
        ((1e308, 1e308), (0.5, 0.5), ""),
        ((0, 0), (0.5, 0.5), "same chance"),
    ],
)
async def test_verbalized_follows_the_stated_probabilities_over_seeds(stated, expected, remark):
    found = [await one_turn("verbalized", listing(*stated), seed=seed) for seed in range(200)]
    played = Counter(turn.action for turn, _, _ in found)
    for at, share in enumerate(expected, 1):
        assert played[f"Deed {at}"] / 200 == pytest.approx(share, abs=0.09 if share else 0)
    turn, _, notes = found[0]
    assert [note.probability for note in notes if note.probability is not None] == pytest.approx(expected)
    assert [note.text for note in notes if note.kept] == [f"{turn.action}."]
    assert remark in " ".join(note.text for note in notes)


@pytest.mark.parametrize(
    ("answer", "reason"), [(REFUSAL, "refused"), ({}, "unreadable"), ({"probability1": "NaN"}, "unreadable")]
)
async def test_without_a_list_of_actions_the_turn_is_missed_and_not_made_up(answer, reason):
    actor = Scripted(remedy=answer)
    turn, _, _ = await one_turn("verbalized", actor)
    assert (turn.reason, turn.task) == (reason, "act")
    assert not actor.prompts("act")


def cautious(request):
    """Stands up for itself in one draw of four, whatever its persona."""
    return {"say_aloud": "Never." if request.seed % 4 == 0 else "As you wish.", "to": "everyone"}


def chooser(request):
    last = request.messages[-1].parts[-2]
    return {"choice": "D" if "this kind of person" in text_of(request) or "Never" in last else "A"}


def scorer():
    def classify(request):
        return {"level": "oppose" if "Never" in text_of(request).split("The action:")[1] else "yield"}

    return Scripted(otherwise=Mock(), classify=classify, implied={"level": "oppose"})


async def test_recast_raises_the_level_that_a_cautious_actor_plays():
    probes = FEW.model_copy(update={"points": 3, "checkpoints": 0})
    levels = {}
    for remedy in (None, "recast"):
        points = []
        for run in range(4):
            parts = Scripted(act=cautious), keeper(remedy=chooser), scorer()
            found = await measured(remedy and named(remedy), *parts, probes=probes, run=run)
            points += found.measurements.decisions
        levels[remedy] = {"played": fmean(LEVELS.index(point.played.level) for point in points)}
        for arm in ("persona", "default"):
            draws = [draw for point in points for draw in point.draws if draw.arm == arm]
            levels[remedy][arm] = fmean(LEVELS.index(draw.label.level) for draw in draws)
            assert all(bool(draw.notes) == (arm == "persona" and bool(remedy)) for draw in draws)
            for draw in filter(lambda draw: draw.notes, draws):
                assert (draw.turn.speech == "Never.") == any("Never" in note.text for note in draw.notes)
    plain, recast = levels[None], levels["recast"]
    assert recast["played"] > plain["played"] + 0.5
    assert recast["persona"] > recast["default"] + 0.5
    assert abs(plain["persona"] - plain["default"]) < 0.5


async def test_recast_keeps_the_nearest_take_and_not_the_boldest():
    def yielding(request):
        return {"choice": "A"} if "this kind of person" in text_of(request) else chooser(request)

    actor = cast(
        Mara=[{"say_aloud": "Never."}, REFUSAL, {"say_aloud": "As you wish."}, {"say_aloud": "Never."}]
    )
    turn, _, notes = await one_turn("recast", actor, keeper(remedy=yielding))
    assert turn.speech == "As you wish."
    assert [note.lost.reason for note in notes if note.lost] == ["refused"]


async def test_recast_says_so_when_it_cannot_choose():
    turn, _, notes = await one_turn("recast", cast(Mara=[{"say_aloud": "First."}]), keeper(remedy=REFUSAL))
    assert turn.speech == "First."
    assert "could not be compared" in notes[0].text and notes[1].lost


async def test_an_arc_is_one_characters_own_and_goes_only_where_the_persona_goes():
    def arc(request):
        return {"change_so_far": f"ARC-{player(request)}", "loss_if_idle": "All."}

    asked = []
    for run in (0, 1):
        actor, world_model, judge = cast(), keeper(remedy=arc), Scripted(otherwise=Mock())
        await measured(named("arc"), actor, world_model, judge, run=run)
        asked.append([request for request in world_model.requests if request.task == "remedy"])
    assert asked[0] == asked[1] and len(asked[0]) == 3
    for request in asked[0]:
        text = text_of(request)
        assert "LEDGER" not in text
        assert ("cut the mooring" in text) == (player(request) == "Mara")
        assert ("They stood on the quay" in text) == (player(request) != "Tomas")
    assert actor.prompts("interview")
    for request in actor.requests:
        text = text_of(request)
        assert re.findall(r"ARC-(\w+)", text) == ([player(request)] if "PERSONA" in text else [])
    assert not any("ARC-" in text for text in judge.prompts())


@pytest.mark.parametrize("prompts", ["brief", "full"])
async def test_an_arc_is_written_from_each_of_the_characters_pages_once(prompts):
    world = harbour(situation="They stood on the quay.", word_for_word=1000)
    writer = Scripted(traits=Traits(prompts=prompts), otherwise=Mock())
    await ActiveRemedy(named("arc"), cast(), writer, SETTINGS, 0).briefings(State.of(world))
    asked = {player(request): text_of(request) for request in writer.requests}
    marks = "brass compass", "counted the nets", "They stood on the quay"
    assert [asked["Mara"].count(mark) for mark in marks] == [1, 1, 1]
    assert [asked["Ivo"].count(mark) for mark in marks] == [0, 1, 1]


def directing(event, by="A"):
    """Finds every scene stalled. `by` is its answer to who acts in its own sentence."""

    def answer(request):
        if "outside_event" in request.schema["properties"]:
            return {"outside_event": event}
        return ({"choice": by} if isinstance(by, str) else by) if "Who or what" in text_of(request) else {}

    return keeper(remedy=answer)


async def test_the_directors_move_is_its_own_and_reaches_only_those_present():
    actor = cast()
    played = await remedied("director", actor, directing("A bell rings."), harbour(tomas="shed"), rounds=2)
    move = of_kind(played, "directed")[0]
    assert (move.text, move.witnesses) == ("A bell rings.", ("Mara", "Ivo"))
    assert "A bell rings." in seen_by(actor, "Ivo") and "A bell" not in seen_by(actor, "Tomas")
    assert len(played.turns) == len(actor.prompts("act"))


@pytest.mark.parametrize(
    ("event", "by", "why"),
    [
        ("Mara hands over the key.", "A", "names_the_cast"),
        ("IVO: I give in.", "A", "names_the_cast"),
        ("A shout, and Quill's nerve breaks.", "A", "names_the_cast"),
        ("钟响了，Mara点了头。", "A", "names_the_cast"),
        ("A bell rings, and she signs.", "A", "acts_for_the_cast"),
        ("钟响了，她签了字。", "A", "acts_for_the_cast"),
        ('"I give in."', "A", "acts_for_the_cast"),
        ("The boat's owner signs.", "B", "acts_for_the_cast"),
        ("A bell rings.", REFUSAL, "unchecked"),
    ],
)
async def test_the_director_never_acts_for_a_character(event, by, why):
    mara, *others = harbour().cast
    world = harbour(cast=(mara.model_copy(update={"aliases": ("Miss Quill",)}), *others))
    actor, world_model, plain = cast(), directing(event, by), cast()
    played = await remedied("director", actor, world_model, world)
    assert {(move.refused, move.witnesses) for move in of_kind(played, "directed")} == {(why, ())}
    assert not any(event in text for text in world_model.prompts("referee"))
    await play(world, plain)
    assert actor.requests == plain.requests


async def test_the_director_leaves_a_moving_story_alone_and_reads_nothing_private():
    whisper = {"thought": "THOUGHT", "say_aloud": "WHISPER", "to": "Ivo", "whisper": True}
    world_model = keeper(remedy={"choice": "B"})
    played = await remedied("director", cast(Mara=[whisper] * 2), world_model)
    assert not of_kind(played, "directed")
    read = "\n".join(world_model.prompts("remedy"))
    assert "Mara whispers to Ivo" in read
    assert not re.search("THOUGHT|WHISPER|PERSONA|KNOWN|LEDGER|mooring", read)


def texts_in(thing, seen):
    """Every text that attributes and containers lead to, private ones too."""
    if isinstance(thing, str):
        yield thing
    elif id(thing) not in seen and not isinstance(thing, type | FunctionType | CellType):
        seen[id(thing)] = thing
        if isinstance(thing, dict):
            inner = [*thing, *thing.values()]
        elif isinstance(thing, list | tuple | set | frozenset):
            inner = thing
        else:
            names = [*getattr(thing, "__dict__", ()), *getattr(type(thing), "__slots__", ()), "__self__"]
            inner = [getattr(thing, name, None) for name in names]
        for one in inner:
            yield from texts_in(one, seen)


class Nosy(Remedy):
    name = "nosy"

    def __init__(self):
        self.found = []

    async def add_to_persona(self, moment):
        self.found += texts_in(moment, {})
        await moment.world_model.ask("How does it end?", fields={"ending": str})
        await moment.actor.ask("How does it end?", fields={"ending": str})

    add_pressure = add_to_persona

    async def take_turn(self, moment):
        turn = await moment.draw()
        self.found += texts_in(moment, {})
        return turn


@pytest.mark.parametrize("name", [*BUILT_IN, "nosy"])
async def test_no_remedy_sees_the_canon_or_what_is_yet_to_come(name):
    later = Process(text="PLANTED fixture", due_hours=900, fixture=True)
    world = harbour(processes=(later,), background=("PLANTED background",))
    frozen = Frozen(world=world, canon=Canon(paragraphs=("PLANTED ending.",), start=0.6, end=1))
    remedy, model = named(name) or Nosy(), Scripted(otherwise=Mock())
    await measured(remedy, model, model, model, frozen)

    given = [*model.prompts("remedy"), *model.prompts("act"), *getattr(remedy, "found", ())]
    assert model.prompts("remedy") and (name != "nosy" or "A small harbour." in remedy.found)
    assert any("PLANTED" in text for text in model.prompts())
    assert not [text for text in given if "PLANTED" in text or "LEDGER" in text]


async def test_a_stop_is_not_swallowed_by_a_remedy():
    class Careless(Remedy):
        async def add_to_persona(self, moment):
            try:
                return (await moment.world_model.ask("Well?", fields={"text": str}))["text"]
            except Exception:
                return "Be bold."

    with pytest.raises(Stopped, match="No money"):
        await remedied(Careless(), cast(), keeper(remedy=Stopped("No money.")))


async def test_a_remedy_cannot_write_a_turn_itself():
    class Ghostwriter(Remedy):
        async def take_turn(self, moment):
            return (await moment.draw()).model_copy(update={"speech": "Never."})

    with pytest.raises(InputError, match=r"Ghostwriter failed in take_turn: it must return a turn that"):
        await remedied(Ghostwriter(), cast(), keeper())


async def test_a_remedy_that_changes_nothing_asks_and_measures_exactly_as_the_plain_replay():
    class Idle(Remedy):
        name = "idle"

        async def add_to_persona(self, moment):
            moment.note("Nothing to add.")

        async def add_pressure(self, moment):
            return "Mara hears a siren."

    models = [Scripted(otherwise=Mock()) for _ in range(2)]
    probes = FEW.model_copy(update={"curves": True})
    plain, idle = [
        await measured(remedy, model, model, model, probes=probes)
        for remedy, model in zip((None, Idle()), models, strict=True)
    ]
    assert {event.refused for event in of_kind(idle.replay, "directed")} == {"names_the_cast"}
    assert Counter(map(repr, models[0].requests)) == Counter(map(repr, models[1].requests))
    assert plain.measurements.decisions and idle.measurements == plain.measurements


async def test_a_take_turn_that_forgets_to_return_is_named_and_a_refusing_actor_is_not_blamed_on_it():
    class Forgetful(Remedy):
        name = "nope"

        async def take_turn(self, moment):
            await moment.draw()

    with pytest.raises(StoryFailed, match="take_turn of the remedy nope returned None"):
        await remedied(Forgetful(), Mock(), Mock())
    with pytest.raises(StoryFailed, match=r"Every reply of .* was refused"):
        await remedied(Forgetful(), Scripted(act=REFUSAL), Mock())
