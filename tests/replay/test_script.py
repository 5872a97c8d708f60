"""Turns that are given as a line of script."""

import pytest
from support.scripted import Scripted, text_of
from support.stories import harbour, keeper, of_kind, play, player, seen_by
from support.wire import Response, served

import animask
from animask.models.journal import Journal
from animask.models.model import Reply, Traits
from animask.replay.roles.acting import act
from animask.replay.roles.script import read_line
from animask.replay.settings import ReplaySettings
from animask.replay.state import State
from animask.replay.view import view_of


def speakers(**lines):
    left = {name: [line] for name, line in lines.items()}

    def answer(request):
        own = left.get(player(request))
        return own.pop() if own else '"Well."'

    return Scripted(name="mock:actor", traits=Traits(acting="script"), act=answer)


@pytest.mark.parametrize(
    ("text", "speech", "action"),
    [
        (' "Stay here." (bars the door)', "Stay here.", "bars the door"),
        ('Mara: (turns to Mr. Venn) "Go, Mr. Venn."', "Go, Mr. Venn.", "turns to Mr. Venn"),
        ("**Mara** (quietly): I know.", "I know.", "quietly"),
        ("Mara, to Ivo: “No.” *sits*", "No.", "sits"),
        ('She sits. "No."', "No.", "She sits."),
        ("Mara：「不卖。」（转过身去）", "不卖。", "转过身去"),
        ('Mara: "No."\nIvo: "Then I shall." (leaves)', "No.", ""),
        ('"Help!"\n**Sergeant** (running): "What is it?"', "Help!", ""),
        ('"Ivo: that is a name I hate."', "Ivo: that is a name I hate.", ""),
        ("(waits)", "", "waits"),
        ('"It was (I think) Ivo', "It was (I think) Ivo", ""),
    ],
)
def test_a_line_is_parted_into_speech_and_action(text, speech, action):
    turn = read_line(text, "Mara", ["Ivo"])
    assert (turn.speech, turn.action) == (speech, action)


@pytest.mark.parametrize(
    ("reply", "speaker", "stands"),
    [("{}", "assistant", False), ("{}", "character", True), ('Mara: "{}"', "assistant", True)],
)
async def test_a_refusal_in_plain_prose_is_put_to_a_reader(reply, speaker, stands):
    words = "I won't open the gate, Captain."
    actor = Scripted(traits=Traits(acting="script"), act=Reply(text=reply.format(words)))
    view = view_of(State.of(harbour()), "Mara", ReplaySettings())
    turn, _ = await act(
        actor, view, None, temperature=0, seed=0, reader=Scripted(refusal={"speaker": speaker})
    )
    assert turn.speech == words if stands else turn.reason == "refused"


async def test_a_whisper_in_a_line_reaches_only_the_one_it_is_for():
    actor = speakers(Mara='"The rope was MINE." (whispers to Tomas)')

    def staging(request):
        secret = "MINE" in text_of(request).partition("Last line")[2]
        return _plainly(request) | ({"to": "Tomas", "whisper": "yes"} if secret else {})

    stage = keeper(staging=staging)
    await play(harbour(), actor, stage)
    assert "MINE" in seen_by(actor, "Tomas") and "MINE" not in seen_by(actor, "Ivo")


def _plainly(request):
    asked = request.schema["properties"]
    return {name: "everyone" if name == "to" else "no" for name in asked if name != "reason"}


async def test_a_line_can_take_its_speaker_elsewhere():
    def staging(request):
        return _plainly(request) | ({"leaves": "yes"} if "leaves" in request.schema["properties"] else {})

    played = await play(harbour(), speakers(Mara='"Enough." (walks to the shed)'), keeper(staging=staging))
    assert [(event.who, event.to) for event in of_kind(played, "moved")] == [("Mara", "shed")]


async def test_a_line_that_could_not_be_staged_is_missed_and_nobody_hears_it():
    actor = speakers(Mara='"The rope was MINE." (whispers to Tomas)')
    stage = keeper(staging=lambda request: "no answer" if "MINE" in text_of(request) else _plainly(request))
    played = await play(harbour(), actor, stage)
    assert [(event.who, event.why.task) for event in of_kind(played, "missed")] == [("Mara", "staging")]
    assert "MINE" not in seen_by(actor, "Ivo")


async def test_a_base_model_goes_on_from_its_cue_and_is_stopped_at_the_end_of_the_line():
    choice = {"index": 0, "text": ' "Not for sale." (folds her arms)', "finish_reason": "stop"}
    usage = {"prompt_tokens": 5000, "completion_tokens": 9}
    world = harbour()
    view = view_of(State.of(world), "Mara", ReplaySettings())
    async with served("completions:base", Response({"choices": [choice], "usage": usage})) as (model, server):
        turn, _ = await act(model, view, world.card("Mara").persona, temperature=0.7, seed=1)
    assert (turn.speech, turn.action) == ("Not for sale.", "folds her arms")
    assert server.seen[0].path == "/completions" and "messages" not in server.body
    assert server.body["prompt"].endswith("\nMara:") and server.body["stop"] == ["\n"]
    assert "PERSONA Mara is stubborn." in server.body["prompt"]


def test_a_base_model_can_only_act(tmp_path):
    with pytest.raises(animask.InputError, match="can only be an actor"):
        animask.run("examples/night-kitchen.yaml", model="completions:base", out=tmp_path)


@pytest.mark.parametrize(("acting", "has_schema"), [(None, True), ("script", False)])
def test_one_format_serves_both_arms_and_is_recorded(tmp_path, acting, has_schema):
    actor = {"name": "mock:a"} | ({"acting": acting} if acting else {})
    results = animask.run(
        "examples/night-kitchen.yaml", actors=[actor], model="mock:w", preset="quick", rounds=1, out=tmp_path
    )
    assert {one.name: one.acting for one in results.models} == {"mock:a": acting or "json", "mock:w": None}
    with animask.open_study(tmp_path) as rows:
        (row,) = rows.replays()
    draws = [draw for point in row.measurements.decisions for draw in point.draws]
    assert {draw.arm for draw in draws} == {"persona", "default"}
    assert {bool(draw.turn.thought) for draw in draws} == {has_schema}


def test_a_fork_keeps_the_studys_format_and_stages_a_stored_draw(tmp_path):
    actor = {"name": "mock:a", "acting": "script"}
    settings = {"model": "mock:w", "preset": "quick", "rounds": 1, "out": tmp_path}
    animask.run("examples/night-kitchen.yaml", actors=[actor], **settings)
    with animask.Playroom(tmp_path) as room:
        (replay,) = room.replays()
        point = room.decisions(replay)[0]
        draw = next(one for one in point.draws if one.arm == "default")
        branch = room.play(room.fork(replay, at=point.turn, draw="default", number=draw.number), turns=2)
    swapped, following = (event.turn for event in branch.turns[point.turn - 1 :][:2])
    assert swapped.speech == draw.turn.speech and not following.thought
    with Journal(tmp_path / "play.sqlite", read_only=True) as journal:
        asked = [text_of(journal.request(call.key)) for call in journal.calls() if call.task == "staging"]
    assert any(draw.turn.speech in text.partition("Last line")[2] for text in asked)
