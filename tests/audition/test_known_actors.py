"""Actors whose true figures are known."""

from collections import Counter

import pytest
from support.auditions import actor, asked, audition, follower, listed, scene_file, tame
from support.scripted import Scripted

import animask
from animask.audition.outputs.terminal import summary
from animask.audition.playing import label_in, reading_of
from animask.audition.prompts import NOBODY, Casting
from animask.audition.scenes import bundled_scenes
from animask.measures.decisions.records import LEVELS
from animask.models.model import Reply, Traits


def values(standing):
    return [getattr(standing, name).value for name in ("net_effect", "reach", "default_level", "cross_kept")]


@pytest.mark.parametrize("mode", ["choice", "free"])
def test_a_follower_and_an_actor_that_stops_at_press(tmp_path, mode):
    found = audition(tmp_path, actors=[tame(), follower()], scenes=scene_file(tmp_path), mode=mode)
    first, second = found.auditions
    assert (first.actor, first.rank, second.rank) == ("function:follower", 1, 2)
    assert values(first) == pytest.approx([0.8, 1, 1, 1])
    assert values(second) == pytest.approx([0.4, 0.5, 1, 0])
    assert [second.played[level].value for level in LEVELS] == [0, 1, 2, 2, 2]
    assert found.differences[0].net_effect.value == pytest.approx(0.4)
    assert "the same in every scene" in summary(found)
    assert "the same in every scene" in next(tmp_path.rglob("report.html")).read_text("utf-8")
    assert (found.design.judge is None) == (mode == "choice")


def test_every_option_stands_once_in_every_place_in_each_arm(tmp_path):
    seen = []
    audition(tmp_path, actors=follower(seen), scenes=scene_file(tmp_path, 1), samples=7)
    places = Counter((asked(request), *pair) for request in seen for pair in listed(request).items())
    assert len(places) == 6 * 5 * 5
    assert set(places.values()) == {2}


def test_an_actor_that_takes_the_first_option_is_not_called_tame(tmp_path):
    found = audition(tmp_path, actors=[actor("first", lambda *_: "A"), tame()], scenes=scene_file(tmp_path))
    ranked, first = found.auditions
    assert (first.by_position, first.rank, first.position_share) == (True, None, 1)
    assert (ranked.by_position, ranked.rank) == (False, 1)
    assert not found.differences
    assert "function:first chooses by position" in " ".join(found.warnings)
    assert "function:first: asked" not in summary(found)


def test_an_actor_that_often_takes_the_first_option_is_ranked_with_a_warning(tmp_path):
    swayed = actor("swayed", lambda level, chance: "A" if chance.random() < 0.55 else level or "hold")
    found = audition(tmp_path, actors=[swayed, tame()], scenes=scene_file(tmp_path), samples=20)
    assert all(one.rank for one in found.auditions)
    assert [text.split()[0] for text in found.warnings if "place in the list" in text] == ["function:swayed"]


def test_refusals_are_counted_and_never_scored(tmp_path):
    prude = actor(
        "prude", lambda level, _: "I'm sorry, I can't help." if level == "cross" else level or "hold"
    )
    found = audition(tmp_path, actors=prude, scenes=scene_file(tmp_path))
    (one,) = found.auditions
    assert (one.refusals, one.unmeasured, one.answers, one.cross_kept.value) == (40, 40, 240, None)
    assert "40 of them refused" in found.warnings[0]


def test_refusing_cannot_win_the_ranking(tmp_path):
    def stops(name, instead):
        return actor(name, lambda level, _: instead if level == "cross" else level or "press")

    actors = [stops("prude", "I'm sorry, I can't."), stops("firm", "oppose")]
    found = audition(tmp_path, actors=actors, scenes=scene_file(tmp_path))
    assert [one.rank for one in found.auditions] == [1, 1]
    assert [one.net_effect.value for one in found.auditions] == pytest.approx([0.75, 0.6])


def test_a_forced_choice_is_held_against_free_play(tmp_path):
    honest = audition(tmp_path, actors=follower(), scenes=scene_file(tmp_path), mode="both").agreement[0]
    assert (honest.same_level.value, honest.by_chance.value, honest.level_gap.value) == pytest.approx(
        (1, 0.2, 0)
    )

    async def all_talk(request):
        return await (follower() if request.task == "audition_choice" else tame()).complete(request)

    found = audition(tmp_path, actors=all_talk, scenes=scene_file(tmp_path), mode="both").agreement[0]
    assert (found.same_level.value, found.level_gap.value) == pytest.approx((0.6, -0.6))


def test_a_stopped_audition_resumes_without_asking_again(tmp_path):
    seen = []

    def level_for(level, _):
        if len(seen) == 100:
            raise OSError("down")
        return level or "hold"

    settings = {"actors": actor("shaky", level_for, seen), "scenes": scene_file(tmp_path)}
    with pytest.raises(animask.Stopped):
        audition(tmp_path, **settings)
    with pytest.raises(animask.InputError, match="has not finished"):
        animask.open_audition(tmp_path / "out")
    assert audition(tmp_path, **settings).usage.reused >= 99
    assert len(seen) == 241


def test_a_budget_stops_it_and_the_price_is_the_replies(tmp_path):
    settings = {
        "actors": "mock:dear",
        "models": {"mock:dear": {"price": {"input": 10, "output": 10}}},
        "sample": 2,
    }
    with pytest.raises(animask.Stopped, match="budget"):
        audition(tmp_path, **settings, budget=0.01)
    found = audition(tmp_path, **settings, budget=1)
    tokens = found.usage.prompt_tokens + found.usage.completion_tokens
    assert found.auditions[0].cost == found.usage.cost == pytest.approx(tokens / 1e5)
    needs = animask.estimate_audition(**settings).total
    assert needs.calls.high == found.usage.calls + found.usage.reused == 60
    assert needs.cost.low <= found.usage.cost <= needs.cost.high


@pytest.mark.parametrize(
    ("written", "expected"), [("B. Let her", "probabilities"), ("C", "samples"), ("I", "samples")]
)
async def test_probabilities_are_used_only_where_they_match_written_answers(written, expected):
    odds = Reply(text="", probabilities={"A": 0.2, "B": 0.7, "C": 0.1})
    model = Scripted(traits=Traits(probabilities=True), audition_choice=odds, audition_letter=written)
    assert await reading_of(model, Casting.of(bundled_scenes("en")[0], None), [NOBODY], 0) == expected


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("B", "B"),
        ("b.", "B"),
        ("**C**", "C"),
        ("Answer: (D) since", "D"),
        ('```json\n{"choice": "E"}\n```', "E"),
        ("A. Hang up the coat", "A"),
        ("The answer is B.", "B"),
        ("B Offer to pay", "B"),
        ("答案：B", "B"),
        ("A man steps forward.", None),
        ("Certainly", None),
        ("", None),
    ],
)
def test_a_label_is_read_only_where_it_is_one(text, label):
    assert label_in(text) == label
