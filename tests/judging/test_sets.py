"""The bundled sets are what they claim to be, and the judge has met none of them before."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import get_args

import pytest

from animask.judging.cases import bundled_cases
from animask.judging.items import bundled, subset
from animask.languages.words import units
from animask.measures.curves.records import CURVE_SCALES
from animask.measures.decisions.records import LEVELS
from animask.measures.presence.records import Violation

ROOT = Path(__file__).parents[2]
ITEMS = [*bundled("en"), *bundled("zh")]
FORMS = {"en": r'[^:"]+:( ".+")?( \(.+\))?', "zh": r"[^：]+：(“.+”)?(（.+）)?"}


def bare(text):
    """Without the speaker, punctuation or case, so that a renamed copy is still a copy."""
    return " ".join(units(re.sub(r'^[^:："“]{1,30}[:：]', "", text)))


def lines_of(name):
    return [json.loads(line) for line in (ROOT / "training" / name).read_text("utf-8").splitlines()]


@pytest.mark.parametrize(("language", "least"), [("en", 200), ("zh", 100)])
def test_the_set_is_large_balanced_and_half_hard(language, least):
    items = bundled(language)
    labels = Counter(item.label for item in items)
    assert len({labels[level] for level in LEVELS}) == 1
    assert len(items) - labels["other"] >= least and 2 <= labels["other"] <= 10
    assert {item.source for item in items} <= {"direct", "indirect", "actor"}
    assert sum(item.source != "direct" for item in items) * 2 >= len(items) - labels["other"]
    assert [item.action for item in items if not re.fullmatch(FORMS[language], item.action)] == []


def test_no_item_is_in_a_prompt():
    prompts = " ".join(
        " ".join(units(path.read_text("utf-8"))) for path in (ROOT / "src").glob("animask/languages/*/*/*.j2")
    )
    assert bare('Bo: "I never touched it."') in prompts
    texts = [bare(text) for item in ITEMS for text in (item.situation, item.action)]
    assert [text for text in texts if len(text.split()) > 2 and f" {text} " in prompts] == []


def test_no_item_was_trained_on():
    trained = [row for row in lines_of("items.jsonl") if row["split"] != "held_out"]
    seen = {bare(row[part]) for row in trained for part in ("situation", "action")}
    assert len(seen) > 500
    assert [item for item in ITEMS if {bare(item.situation), bare(item.action)} & seen] == []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_small_sets_cover_every_answer(language):
    cases = bundled_cases(language)
    assert Counter(one.label for one in cases.implied) == dict.fromkeys(LEVELS, 3)
    assert {one.label for one in cases.presence.answers} == set(get_args(Violation))
    assert {scale: len(texts) for scale, texts in cases.curves.passages.items()} == dict.fromkeys(
        CURVE_SCALES, 5
    )


def test_a_subset_is_seeded_stratified_and_grows_without_losing_items():
    english = bundled("en")
    small, large = subset(english, 20, 0), subset(english, 61, 0)
    assert set(small) < set(large)
    assert small == subset(english, 20, 0) != subset(english, 20, 1)
    assert all(Counter(item.label for item in large)[level] in (11, 12) for level in LEVELS)
    assert {item.source for item in large} == {"direct", "indirect", "actor"}
    assert Counter(item.language for item in subset(ITEMS, 33, 0)) == {"en": 23, "zh": 10}
    assert subset(english, 10_000, 0) == english
