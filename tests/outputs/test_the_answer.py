"""The opening answers the reader's question, and a lost call never reads as a finding."""

from dataclasses import replace

import pytest
from support.rows import curve, decision, make_rows

from animask.core.records import Unmeasured
from animask.measures.registry import Measurements
from animask.outputs.terminal.summary import sentences
from animask.outputs.wording.conclusion import answer
from animask.outputs.wording.divergence import divergence
from animask.results.computing import results_of
from animask.results.records import ReplayResult
from animask.storage.rows import Spent

TRUE, WILD = "compat:a", "compat:b"


def study(measured, stories=6, actors=2):
    rows = make_rows(stories=stories, actors=actors)
    replays = [
        row.model_copy(
            update={
                "measurements": measured(row, at),
                "playing": Spent(cost=0.1 if row.condition.actor == TRUE else 0.5),
            }
        )
        for at, row in enumerate(rows.replays())
    ]
    return results_of(replace(rows, read_replays=lambda: iter(replays)))


def true_and_wild(row, at):
    """The wild actor gains more from the persona, and is still in character less often."""
    slip = "hold" if at % 4 in (0, 3) else "press"
    true = decision("press", "press", "press press press press", f"press press press {slip}")
    wild = decision("press", "press", "hold hold hold hold", f"press {slip} cross cross")
    return Measurements(decisions=(true if row.condition.actor == TRUE else wild,))


def test_it_names_the_truest_and_the_boldest_with_their_figures_and_prices():
    said = answer(study(true_and_wild))
    assert said.headline == f"{TRUE} plays truest, and {WILD} goes furthest."
    shares, levels, effects, prices = said.effect[: said.leading]
    assert f"{TRUE} 88% and {WILD} 38%" in shares and "+50 percentage points" in shares
    assert f"{WILD} 2.88 and {TRUE} 1.88" in levels
    assert f"{WILD} +38 pp" in effects
    assert f"{TRUE} $0.10 and {WILD} $0.50" in prices


def test_with_few_stories_it_gives_the_order_and_says_that_it_may_not_hold():
    said = answer(study(true_and_wild, stories=2))
    assert "too few stories" in said.headline and "may not hold" in said.effect[0]


def test_actors_are_compared_on_each_levels_share():
    [pair] = study(true_and_wild).comparisons
    assert (pair.conduct["share_cross"].value, pair.conduct["mean_level"].value) == (0.5, 1)


def test_lost_scans_are_not_an_absence_of_points():
    lost = Measurements(missed_scans=(Unmeasured(reason="unreadable", task="scan"),))
    results = study(lambda row, at: lost, actors=1)
    assert "scans_lost" in {warning.code for warning in results.warnings}
    text = " ".join(sentences(results))
    assert "gave no usable answer" in text and "no decision point was found" not in text


def test_an_effect_says_where_it_is_stated_that_it_rests_on_few_of_the_points():
    whole, thin = (
        decision("press", "press", "hold hold", "press press"),
        decision("press", "press", "hold", "press"),
    )
    results = study(lambda row, at: Measurements(decisions=(whole, thin, thin, thin)), stories=2, actors=1)
    effect = answer(results).effect
    assert len(effect) > 1 and all("only 2 of 8 decision points" in sentence for sentence in effect)


def test_a_study_of_an_older_method_says_so():
    rows = make_rows()
    assert "older_method" not in {warning.code for warning in results_of(rows).warnings}
    old = results_of(replace(rows, design=rows.design.model_copy(update={"versions": {}})))
    assert "decisions 1 (now" in next(one.text for one in old.warnings if one.code == "older_method")


@pytest.mark.parametrize(
    ("ended_by", "stop"), [("round_cap", "the cap of 2 rounds"), ("standstill", "a standstill")]
)
def test_a_replay_is_set_against_the_authors_in_two_sentences(ended_by, stop):
    result = ReplayResult(story="a", actor=TRUE, status="done", rounds=2, ended_by=ended_by)
    ours, theirs = curve(3, ending="unresolved", aims={"Mara": "open"}), curve(6, aims={"Mara": "achieved"})
    first, second = divergence(result, ours, theirs)
    assert stop in first and "question open, where the author settles" in first
    assert "Mara is still open here and is achieved there" in second and "lower in mood (−3.0)" in second
    assert len(divergence(result, ours, None)) == 1
