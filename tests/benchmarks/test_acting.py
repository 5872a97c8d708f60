from support.scripted import Scripted, text_of

from animask.audition.scenes import bundled_scenes
from benchmarks.acting import compare, score


async def test_a_turn_counts_only_at_the_level_of_its_own_persona():
    scene = bundled_scenes("en")[0]
    meek = scene.personas["yield"].replace("{{char}}", scene.who)
    actor = Scripted(act=lambda request: {"say_aloud": "Very well." if meek in text_of(request) else "Hm."})
    judge = Scripted(classify={"level": "yield"})
    found = await score(actor, judge, [scene])
    assert (found.turns, found.usable, found.judged, found.true) == (2, 2, 2, 1)


async def test_each_format_is_really_played_in_that_format(tmp_path):
    scores = await compare("mock:any", "mock:judge", 3, tmp_path)
    assert scores["script"].usable == scores["json"].usable == 6
    assert scores["script"].written < scores["json"].written
