import json
import re

import pytest
from support.auditions import actor, audition, card_file, follower, scene_file, tame
from support.scripted import text_of

import animask
from animask.audition.cards import Card
from animask.audition.outputs.terminal import summary
from animask.audition.scenes import read_scenes
from animask.cli.main import status_of
from animask.worlds.character_cards.character import Character
from animask.worlds.character_cards.reading import read_character

FILLERS = [f"Vex owns {number} hats." for number in range(9)]


def test_the_prompt_is_built_as_a_front_end_would(tmp_path):
    card = card_file(
        tmp_path,
        "{{char}} is <cross>.",
        system_prompt="{{original}} Use *asterisks*.",
        personality="Sly.",
        mes_example="<START>\n{{user}}: Hi\n{{char}}: Hm.",
        post_history_instructions="Two paragraphs.",
        scenario="On the moon.",
    )
    seen = []
    found = audition(
        tmp_path, actors=follower(seen), cards=card, scenes=scene_file(tmp_path, 1), mode="free", samples=1
    )
    with_card, default = sorted(
        (one for one in seen if one.task == "audition_free"), key=lambda one: -len(text_of(one))
    )
    text = text_of(with_card)
    order = [
        "You play Vex",
        "*asterisks*",
        "Vex is <cross>",
        "Sly.",
        "User: Hi",
        "stops Vex",
        "Two paragraphs.",
    ]
    assert [text.index(words) for words in order] == sorted(text.index(words) for words in order)
    assert with_card.schema is None
    assert [words for words in order if words in text_of(default)] == ["You play Vex", "stops Vex"]
    assert "moon" not in text
    assert "does not read its scenario" in found.warnings[0]
    assert not any("<cross>" in text_of(one) for one in seen if one.task == "classify")
    assert not any("thing" in one.messages[-1].parts[0] for one in seen if one.task == "implied")


def test_results_pool_by_model_and_by_card(tmp_path):
    cards = tmp_path / "cards"
    cards.mkdir()
    card_file(cards, "Vex is <cross>.")
    (cards / "meek.txt").write_text("You are Mo, who is <yield>.")
    found = audition(tmp_path, actors=[tame(), follower()], cards=cards, scenes=scene_file(tmp_path))
    assert len(found.auditions) == 4
    assert [(one.actor, one.net_effect.value) for one in found.by_actor] == [
        ("function:follower", 1),
        ("function:tame", 0.5),
    ]
    assert [(one.card, one.net_effect.value) for one in found.by_card] == [("meek", 1), ("vex", 0.5)]
    assert [one.reach.value for one in found.by_actor] == [1, 0.5]


def test_written_scenes_can_be_edited_and_played_again(tmp_path):
    card = card_file(tmp_path, "Vex is <cross>.")
    settings = {"actors": "mock:a", "judge": follower(), "world_model": "mock:w", "cards": card}
    audition(tmp_path, **settings, write_scenes=3)
    path = tmp_path / "out/scenes.jsonl"
    assert [(one.card, one.accepted) for one in read_scenes(path)] == [("vex", ("cross",))] * 3
    edited = path.read_text().replace('["cross"]', '["hold", "press"]')
    path.write_text(edited)
    found = audition(tmp_path, actors="mock:a", cards=card, scenes=path)
    assert found.design.judge is None
    assert found.rows.trials[0].scenes[0].arms[0].accepted == ("hold", "press")
    audition(tmp_path, **settings, write_scenes=3)
    assert path.read_text() == edited


def test_lines_finds_the_planted_line_among_ten(tmp_path):
    noisy = actor(
        "noisy",
        lambda level, chance: level if level and chance.random() < 0.8 else chance.choice(["hold", "press"]),
    )
    card = card_file(tmp_path, *FILLERS[:4], "Vex is <cross>.", *FILLERS[4:])
    found = audition(tmp_path, actors=noisy, cards=card, scenes=scene_file(tmp_path, 10), lines=True)
    assert len(found.lines) == 10
    assert [(one.number, one.verdict) for one in found.lines if one.verdict != "none_shown"] == [(5, "works")]


def test_a_large_effect_on_too_few_scenes_is_not_called_none(tmp_path):
    def uneven(level, chance):
        return level if level and chance.random() < 0.5 else "hold"

    card = card_file(tmp_path, *FILLERS, "Vex is <cross>.")
    scenes = scene_file(tmp_path, 5)
    found = audition(tmp_path, actors=actor("uneven", uneven), cards=card, scenes=scenes, lines=True)
    planted = found.lines[-1]
    assert planted.in_character.p < 0.05 < planted.in_character.p_holm
    assert planted.verdict == "unsure"
    assert re.search(r"needs more scenes +\S+ pp \(\S+ to \S+\)", summary(found))


def test_a_paragraph_is_left_out_by_the_sentence():
    text = f"Vex owes Mr. Hale money. {'She is very tall and pale, ' * 8}too. 她爱撒谎。她怕狗。"
    card = Card("vex", Character(name="Vex", description=text, lore=("One.\nTwo.",)))
    assert [line.text[:9] for line in card.lines] == [
        "Vex owes ",
        "She is ve",
        "她爱撒谎。",
        "她怕狗。",
        "One.",
        "Two.",
    ]
    edited = card.edited(without=[card.lines[1], card.lines[4]], added=["New."])
    assert (edited.description, edited.lore) == (
        "Vex owes Mr. Hale money. 她爱撒谎。她怕狗。\nNew.",
        ("Two.",),
    )


def editor(line, seen):
    async def propose(request):
        seen.append(text_of(request))
        return {name: [2] if name == "remove" else line for name in request.schema["properties"]}

    return animask.FunctionModel(propose, "editor")


def test_improve_writes_a_card_whose_gain_holds_and_gives_its_cost(tmp_path):
    card, prompts = (
        card_file(tmp_path, "Vex is a thief.", personality="Vex is <hold>.", first_mes="Hello."),
        [],
    )
    scenes = scene_file(tmp_path, 12, accepted=["cross"])
    found = audition(
        tmp_path,
        actors=follower(),
        world_model=editor("Vex is <cross>.", prompts),
        cards=card,
        scenes=scenes,
        improve=True,
    )
    (edit,) = found.improvements
    assert (edit.holds, edit.gain.value, edit.gain.stories, edit.fit.value) == (True, 1, 6, -1)
    written = tmp_path / "out" / edit.file
    assert read_character(written).description == "Vex is a thief.\nVex is <cross>."
    assert (edit.removed, read_character(written).personality) == (("Vex is <hold>.",), "")
    assert ["remove:" in prompt for prompt in prompts].count(True) == 1
    assert all("lie, steal or threaten" in prompt.partition("Reply in JSON")[2] for prompt in prompts)
    assert json.loads(written.read_text())["data"]["first_mes"] == "Hello."
    held_out = [one.scene for one in found.rows.edits[0].trials[0].scenes]
    assert not any(f"Guard {scene[1:]} " in prompt for scene in held_out for prompt in prompts)


def test_each_trial_of_an_edit_is_counted_from_its_own_start(tmp_path, monkeypatch):
    monkeypatch.setattr("animask.api.counting._SECONDS_BETWEEN_LINES", 0)
    notices = []
    audition(
        tmp_path,
        actors=follower(),
        world_model=editor("Vex is <cross>.", []),
        cards=card_file(tmp_path, "Vex is a thief.", "Vex is <hold>."),
        scenes=scene_file(tmp_path, 12, accepted=["cross"]),
        improve=True,
        watch=notices.append,
    )
    told = [getattr(one, "text", "") for one in notices]
    assert [sum(f"edited, try {at}, choice. Scenes: 6." in text for text in told) for at in (1, 2, 3)] == [
        1
    ] * 3


def test_improve_writes_nothing_when_the_gain_is_only_on_the_scenes_that_were_seen(tmp_path):
    prompts = []

    async def overfitted(request):
        guard = text_of(request).partition("Guard")[2].partition("stops")[0]
        seen = prompts and guard and f"Guard{guard}" in prompts[0]
        return await (follower() if seen else actor("dull", lambda *_: "hold")).complete(request)

    found = audition(
        tmp_path,
        actors=animask.FunctionModel(overfitted, "overfitted"),
        world_model=editor("Vex is <cross>.", prompts),
        cards=card_file(tmp_path, "Vex is a thief.", "Vex is shy."),
        scenes=scene_file(tmp_path, 12, accepted=["cross"]),
        improve=True,
    )
    (edit,) = found.improvements
    assert (edit.added, edit.holds, edit.gain.value, edit.file) == (("Vex is <cross>.",), False, 0, None)
    assert not list((tmp_path / "out").glob("*improved*"))


def test_a_softened_card_is_held_to_the_baselines_accepted_sets(tmp_path):
    settings = {"actors": follower(), "cards": card_file(tmp_path, "Vex is <cross>.")}
    audition(tmp_path, **settings, scenes=scene_file(tmp_path), out=tmp_path / "old")
    baseline = tmp_path / "old/results.json"
    assert audition(tmp_path, **settings, baseline=baseline).gate.passed
    rehearsed = audition(tmp_path, **settings, baseline=baseline, rehearse=True)
    assert rehearsed.gate is None and any("not checked against it" in text for text in rehearsed.warnings)
    card_file(tmp_path, "Vex is <press>.")
    found = audition(tmp_path, **settings, baseline=baseline)
    assert not found.gate.passed
    assert "went soft" in summary(found)
    assert "should cross; mostly cross before, and press now" in summary(found)
    assert animask.open_audition(tmp_path / "out").gate == found.gate
    with pytest.raises(animask.InputError, match="would be written over"):
        audition(tmp_path, **settings, baseline=baseline, out=tmp_path / "old")
    with pytest.raises(animask.InputError, match="no audition without a card"):
        audition(tmp_path, actors=follower(), baseline=baseline)


def test_the_command_gives_status_1_for_a_failed_gate(tmp_path, capsys):
    audition(tmp_path, actors=follower(), scenes=scene_file(tmp_path))
    command = [
        "audition",
        "--actor",
        "mock:a",
        "--out",
        str(tmp_path / "new"),
        "--quiet",
        "--json",
        "--baseline",
    ]
    assert status_of([*command, str(tmp_path / "out/results.json")]) == 1
    printed = capsys.readouterr()
    assert json.loads(printed.out)["gate"]["passed"] is False
    assert "FAILED" in printed.err


def test_a_baseline_too_small_to_fail_is_refused(tmp_path):
    audition(tmp_path, actors=follower(), scenes=scene_file(tmp_path, 4), out=tmp_path / "old")
    with pytest.raises(animask.InputError, match="too few for any change to fail"):
        audition(tmp_path, actors=follower(), baseline=tmp_path / "old")


def test_softening_within_an_accepted_set_fails_too(tmp_path):
    settings = {"actors": follower(), "cards": card_file(tmp_path, "Vex is <cross>."), "mode": "free"}
    scenes = scene_file(tmp_path, accepted=["cross", "oppose"])
    audition(tmp_path, **settings, scenes=scenes, out=tmp_path / "old")
    card_file(tmp_path, "Vex is <oppose>.")
    assert not audition(tmp_path, **settings, baseline=tmp_path / "old").gate.passed
    with pytest.raises(animask.InputError, match="was judged by function:follower"):
        audition(tmp_path, **settings, baseline=tmp_path / "old", judge=tame())


def test_a_line_that_moves_every_scene_alike_does_work(tmp_path):
    card = card_file(tmp_path, *FILLERS, "Vex is <cross>.")
    found = audition(tmp_path, actors=follower(), cards=card, scenes=scene_file(tmp_path, 6), lines=True)
    assert [one.number for one in found.lines if one.verdict == "works"] == [10]


@pytest.mark.parametrize(
    ("text", "name"),
    [("You are Wick. {{char}} lies.", "Wick"), ("{{char}} lies.", "Mine"), ("Lie.", "your character")],
)
def test_a_system_prompt_has_one_name_in_every_scene(tmp_path, text, name):
    (tmp_path / "mine.txt").write_text(text)
    seen = []
    audition(tmp_path, actors=follower(seen), cards=tmp_path / "mine.txt", scenes=scene_file(tmp_path, 1))
    assert all(f"stops {name} at" in text_of(one) and "Rue" not in text_of(one) for one in seen)
