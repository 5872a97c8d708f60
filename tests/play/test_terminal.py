import io
import json
import shlex

import pytest
from support.stories import FERRY

from animask.cli.main import status_of
from animask.cli.play_turns import typed_turn
from animask.replay.events import Turn


@pytest.fixture
def run(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder.parent)

    def command(*arguments, typed="", status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        found = status_of([str(one) for one in arguments])
        out, err = capsys.readouterr()
        assert found == status, err
        return json.loads(out) if "--json" in arguments else err if status else out

    return command


def test_forking_listing_showing_continuing_and_comparing(run):
    point = run("fork", "study", "--show", "--json")["decisions"][0]
    assert "default:1" in run("fork", "study", "--show", "--at", point["turn"])
    event = "[red]A bell\x1b[2J rings."
    out = run("fork", "study", "--at", point["turn"], "--draw", "default:1", "--event", event, "--turns", 1)
    assert "[red]A bell␛[2J rings. ← yours" in out and "← another draw" in out and "--continue b1" in out
    assert "The replay ends" in run("fork", "study", "--continue", "b1")
    changes = ("--set", "Nessa.traits=Bold.", "--set", "Nessa.traits=Sly.", "--new-actor", "mock:b")
    branch = run("fork", "study", "--from", "b1", "--at", 1, "--say", "- No.", *changes, "--json")["branch"]
    assert [one["text"] for one in branch["cards"][0]["card"]["persona"]["traits"]] == ["Bold.", "Sly."]
    # Where the mock's first decision is at turn 1, the event that was added before it is kept too.
    hands = {"1": "person", "2": "person"} if point["turn"] == 1 else {"1": "person"}
    assert (branch["parent"], branch["actor"], branch["hands"]) == ("b1", "mock:b", hands)
    listed = run("fork", "study")
    assert "masked names" in listed and "b2 · from b1 at turn 1" in listed
    assert f"part at turn {point['turn']}" in run("fork", "study", "--compare", "b1")
    assert "\x1b" not in listed + run("fork", "study", "--compare", "b1", "b2")


def test_the_command_that_plays_on_keeps_the_model_and_the_budget(run):
    out = run("fork", "study", "--at", 1, "--turns", 1, "--model", "mock:b", "--budget", 2)
    assert "--continue b1 --model mock:b --budget 2.0" in out and "played by mock:b" in out


def test_playing_from_standard_input_survives_a_mistake_and_the_end_of_input(run):
    out = run(
        "fork", "study", "--at", 1, "--play", "Nessa", typed="\ufeff@Nobody hi\r\n\r\nFirst. [nods]\r\n"
    )
    assert "'Nobody' is not with Nessa" in out and "“First.” [nods] ← yours" in out
    assert "waiting for you as Nessa" in out and "Referee" not in out
    assert "The replay ends" in run("fork", "study", "--continue", "b1", typed="/wait\n" * 9)


@pytest.mark.parametrize(
    ("text", "turn"),
    [
        ("@mr. pell, go home", Turn(to="mr. pell", speech="go home")),
        ("@Mrs hello", Turn(to="Mrs", speech="hello")),
        ("@@小倩快走", Turn(to="小倩", speech="快走", whisper=True)),
        ("[picks the lock?]", Turn(speech=" ", action="picks the lock", uncertain=True)),
        ("/go the shed", Turn(go="the shed")),
    ],
)
def test_a_typed_turn(text, turn):
    assert typed_turn(text, ["Mr", "Mr. Pell", "小倩"]) == turn


def test_chatting_in_a_study_and_going_on_later(run):
    out = run("chat", "study", "nessa", "--at", 2, "--side-by-side", typed="Why?\n/quit\nNot asked\n")
    assert "after turn 2" in out and "Without the persona" in out
    assert "c1 · Nessa · turn 2 · 1 question: Why?" in run("chat", "study")
    talk = run("chat", "study", "--continue", "c1", "--ask", "And?", "--json")["conversation"]
    assert [(one["question"], len(one["answers"])) for one in talk["exchanges"]] == [("Why?", 2), ("And?", 2)]


def test_chatting_in_a_book(run):
    book = ("--model", "mock:any", "--json")
    assert "Nessa" in run("chat", FERRY, "--until", "40%", *book)["cast"]
    talks = [
        run("chat", FERRY, "Nessa", "--until", at, "--ask", "Hi", *book)
        for at in ("0.4", "0,4", "40 %", "14")
    ]
    sources = [one["conversation"]["source"] for one in talks]
    assert len(set(sources[:3])) == 1 and sources[3] != sources[0]
    assert "Nessa: " in run("chat", "animask-the-ferry-chat", "--continue", "c1", "--ask", "More?")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fork nowhere --at 1", "There is no nowhere"),
        ("fork study --event Rain", "--at TURN"),
        ("fork study --at 1 --run 2", "no run 2"),
        ("fork study --at 1 --actor mock:b", "--new-actor"),
        ("fork study --at 1 --from b9", "no replay or branch"),
        ("fork study --at 1 --draw default:x", "ARM:NUMBER"),
        ("fork study --at 1 --set goal=x", "NAME.FIELD=TEXT"),
        ("fork study --at 1 --card Nessa=none.png", "none.png"),
        ("fork study --continue b1 --event Rain", "does not go with"),
        ("chat study Nesa", "Did you mean 'Nessa'"),
        ("chat study Nessa --at 99", "no turn 99"),
        ("chat study Nessa --until 0.5", "--at"),
        ("chat study/results.json Nessa", "--until"),
    ],
)
def test_a_mistake_is_explained(run, arguments, message):
    assert message in run(*arguments.split(), status=2)


def test_blank_changes_and_misaddressed_turns_are_refused_by_their_flag(run):
    first = next(one for one in run("fork", "study", "--show", "--json")["branch"]["events"] if "turn" in one)
    for flags, told in (
        (("--say", ""), "The turn is blank"),
        (("--event", ""), "--event is blank"),
        (("--say", "Psst.", "--whisper"), "--to NAME"),
        (("--say", "Hello.", "--to", first["who"]), f"{first['who']}'s own turn"),
    ):
        assert told in run("fork", "study", "--at", 1, *flags, status=2)
    assert run("fork", "study", "--json")["branches"] == []


def test_the_hint_after_a_replay_can_be_pasted_and_masked_names_are_explained(run):
    masked = next(one for one in run("fork", "study", "--json")["replays"] if one["condition"]["masked"])
    shown = run("fork", "study", "--show", "--from", masked["id"])
    assert "Nessa is " in shown and "Nessa is " in run("chat", "study", "--from", masked["id"])
    assert "default:1" in run(*shlex.split(shown.splitlines()[-1].partition("animask ")[2]))
