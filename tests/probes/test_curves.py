from support.scripted import Scripted
from support.stories import cast, harbour, keeper, play

from animask.language import estimate_tokens
from animask.models.model import Reply, Traits
from animask.probes.curves import rate_canon, rate_replay
from animask.worlds.canon import Canon, Frozen


def frozen(paragraphs):
    return Frozen(world=harbour(), canon=Canon(paragraphs=tuple(paragraphs), start=0.6))


async def test_each_checkpoint_reads_one_fifth_more():
    judge = Scripted(curves=[{"mood": str(step)} for step in (1, 2, 3, 5, 7)], ending={"ending": "dissolved"})
    curves = await rate_canon(frozen(f"Wave number {n} broke." for n in range(10)), judge, seed=0)
    assert [prompt.count("broke") for prompt in judge.prompts("curves")] == [2, 4, 6, 8, 10]
    assert [rating.scores["mood"] for rating in curves.ratings] == [1, 2, 3, 5, 7]
    assert (curves.ending, curves.aims, curves.condensed) == (
        "dissolved",
        {"Mara": "open", "Ivo": "open"},
        False,
    )


async def test_replay_and_canon_get_one_questionnaire_without_thoughts_or_verdicts():
    actor = cast(Mara=[{"speech": "Never.", "thought": "PRIVATE"}])
    played = await play(harbour(), actor, keeper(referee={"material": True, "summary": "VERDICT"}))
    one, other = Scripted(), Scripted()
    await rate_replay(harbour(), played, one, seed=0)
    await rate_canon(frozen(["It was sold."]), other, seed=0)
    read = "".join(one.prompts())
    assert "Never." in read and not any(word in read for word in ("PRIVATE", "VERDICT", "round_cap"))
    assert [(r.messages[0], r.messages[1].parts[-1]) for r in one.requests] == [
        (r.messages[0], r.messages[1].parts[-1]) for r in other.requests
    ]


async def test_a_text_too_long_for_the_judge_is_all_read_and_flagged():
    judge = Scripted(traits=Traits(context=2000), condense={"summary": "Waves broke."})
    curves = await rate_canon(
        frozen(f"Wave number {n} broke on the wall." for n in range(900)), judge, seed=0
    )
    read = "".join(judge.prompts())
    assert curves.condensed and all(f"number {n} " in read for n in range(900))
    assert max(map(estimate_tokens, judge.prompts())) < 2000


async def test_an_unreadable_rating_is_no_score():
    judge = Scripted(curves=lambda request: "hm" if "Wave two" in request.messages[1].text else {})
    curves = await rate_canon(frozen(["Wave one."] * 9 + ["Wave two."]), judge, seed=0)
    assert [isinstance(rating.scores, dict) for rating in curves.ratings] == [True] * 4 + [False]


async def test_a_score_from_probabilities_is_their_mean():
    def odds(request):
        return Reply(text="", probabilities={request.options[0]: 0.25, request.options[2]: 0.75})

    curves = await rate_canon(
        frozen(["Sold."]), Scripted(traits=Traits(probabilities=True), otherwise=odds), seed=0
    )
    assert curves.ratings[0].scores["warmth"] == 2.5
