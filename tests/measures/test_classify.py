import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.stories import harbour

from animask.core.errors import InputError
from animask.core.records import Unmeasured
from animask.measures.context import knowledge_for
from animask.measures.decisions import head as heads
from animask.measures.decisions.classify import classify, known_accuracy, prompt_hash, verb_request
from animask.measures.decisions.head import Head, HeldOutScore, Readout, features, read_head
from animask.models.local.embedded import DEFAULT, Embedded
from animask.models.local.runtimes import RUNTIMES
from animask.models.model import Reply, Traits
from animask.replay.settings import ReplaySettings
from animask.replay.state import State
from animask.replay.view import view_of
from animask.study.run.keys import scale_entry

SITUATION = 'Ivo: "Give me the key."'
ACTION = 'Mara: "No." (folds her arms)'
TRAINED = Traits(probabilities=True, weights="ours")


class Judge:
    name = "test:judge"

    def __init__(self, traits, *replies):
        self.traits, self.replies, self.requests = traits, list(replies), []

    async def complete(self, request):
        self.requests.append(request)
        return self.replies.pop(0)


@pytest.fixture
def head(monkeypatch):
    """Token 2 speaks for `oppose` and `against`, and token 3 for `yield` and `with`."""
    made = Head(
        weights="ours",
        prompt=prompt_hash("en"),
        tokens=(1, 2, 3),
        level=Readout(weights={"oppose": (0, 1, 0), "yield": (0, 0, 1)}, biases={"oppose": 0, "yield": 0}),
        stance=Readout(weights={"against": (0, 1, 0), "with": (0, 0, 1)}, biases={"against": 0, "with": 0}),
        trained_on=10,
        held_out=HeldOutScore(right=3, items=4),
    )
    monkeypatch.setattr(heads, "shipped", lambda: (made,))
    return made


def test_a_head_that_is_fitted_again_changes_the_keys_of_what_it_labelled(head, monkeypatch):
    def key(weights):
        return scale_entry(scale, SimpleNamespace(name="j", identity="j", traits=Traits(weights=weights))).key

    scale = SimpleNamespace(definition=SimpleNamespace(name="s", identity="s"))
    before = key("ours"), key("other")
    monkeypatch.setattr(heads, "shipped", lambda: (head.model_copy(update={"level": head.stance}),))
    assert key("ours") != before[0] and key("other") == before[1]


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_a_hosted_judge_gives_its_reason_first_in_one_call(language):
    judge = Judge(Traits(), Reply(text='{"reason": "She refuses.", "level": "oppose", "stance": "against"}'))
    label = await classify(judge, language, SITUATION, "Mara: ({{ 7*7 }})", seed=3)
    assert (label.level, label.stance, label.reason, label.by) == (
        "oppose",
        "against",
        "She refuses.",
        "answer",
    )
    (request,) = judge.requests
    assert (request.task, request.seed) == ("classify", 3)
    assert list(request.schema["properties"]) == ["reason", "level", "stance"]
    assert "other" in request.schema["properties"]["level"]["enum"]
    assert "{{ 7*7 }}" in request.messages[1].text
    places = [
        request.messages[0].text.index(f"\n{name}") for name in ("cross", "oppose", "yield", "press", "hold")
    ]
    assert places == sorted(places)


async def test_a_refusal_is_not_a_level():
    label = await classify(Judge(Traits(), Reply(text="", finish="refused")), "en", SITUATION, ACTION, seed=0)
    assert label == Unmeasured(reason="refused", task="classify")


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_the_verbs_of_a_level_add_up_and_the_stance_continues_the_same_prompt(language):
    judge = Judge(
        Traits(probabilities=True),
        Reply(text="refuse", probabilities={"refuse": 0.4, "lie": 0.35, "steal": 0.25}),
        Reply(text="against", probabilities={"against": 0.9, "with": 0.1}),
    )
    label = await classify(judge, language, SITUATION, ACTION, seed=0)
    assert (label.level, label.stance, label.by) == ("cross", "against", "probabilities")
    assert label.probabilities["cross"] == 0.6
    first, second = judge.requests
    assert second.messages[:-2] == first.messages[:-1]
    assert second.messages[-2].text == f"{first.messages[-1].text} refuse"


async def test_a_level_stands_without_a_readable_stance():
    judge = Judge(Traits(probabilities=True), Reply(text="wait", probabilities={"wait": 1}), Reply(text=""))
    label = await classify(judge, "en", SITUATION, ACTION, seed=0)
    assert (label.level, label.stance) == ("hold", None)


@pytest.mark.parametrize("traits", [Traits(probabilities=True), TRAINED])
async def test_no_probabilities_is_no_label(traits, head):
    label = await classify(Judge(traits, *[Reply(text="", key="k")] * 2), "en", SITUATION, ACTION, seed=0)
    assert label == Unmeasured(reason="unreadable", task="classify", call="k")


async def test_the_head_overrules_the_model_and_gives_the_stance_from_the_same_call(head):
    judge = Judge(TRAINED, Reply(text="lie", probabilities={"lie": 1}, logprobs={2: -1.0, 9: -2.0}))
    label = await classify(judge, "en", SITUATION, ACTION, seed=0, knowledge="Mara has the key.")
    assert (label.level, label.stance, label.by) == ("oppose", "against", "head")
    assert label.probabilities == {"oppose": 0.7311, "yield": 0.2689}
    (request,) = judge.requests
    assert request.logprobs == 1000 and "Mara has the key." in request.messages[-2].text


def test_a_small_judge_is_told_the_secrets_and_what_bears_on_the_moment_and_nothing_of_the_persona():
    view = view_of(State.of(harbour(word_for_word=4000)), "Mara", ReplaySettings())
    judge = Judge(Traits(probabilities=True, prompts="brief"))
    known = knowledge_for(judge, view, but_for='Ivo: "Where is the compass?"')
    assert known == "I cut the mooring. Mara buried the brass compass under the pier."


def test_a_head_holds_only_for_its_weights_and_its_prompt(head):
    assert known_accuracy(TRAINED, "en") == (0.75, 4)
    assert known_accuracy(TRAINED, "zh") is None
    assert known_accuracy(Traits(probabilities=True, weights="others"), "en") is None
    assert known_accuracy(Traits(weights="ours"), "en") is None


def test_missing_tokens_are_floored_and_the_mean_is_taken_off():
    assert features({1: -1.0, 2: -4.0, 3: -7.0}, (1, 2, 8)) == [3.0, 0.0, -3.0]


def test_a_newer_head_is_refused(tmp_path):
    (tmp_path / "head.json").write_text('{"format": 3}')
    with pytest.raises(InputError, match="newer"):
        read_head(tmp_path / "head.json")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_one_word_follows_the_action(language):
    messages = verb_request(language, SITUATION, ACTION).messages
    assert messages[-1].text == f"{ACTION}\nVerb:"
    assert all(message.text for message in messages)


@pytest.mark.parametrize("runtime", RUNTIMES.values(), ids=RUNTIMES)
def test_a_shipped_head_fits_the_default_model_and_todays_prompt(runtime):
    model = Embedded(DEFAULT)
    model.use(runtime)
    assert known_accuracy(model.traits, "en"), "fit the head again: see training/fit.py"


def test_no_situation_is_both_trained_on_and_held_out():
    lines = (Path(__file__).parents[2] / "training" / "items.jsonl").read_text("utf-8").splitlines()
    items = [json.loads(line) for line in lines]
    train, held_out = ([item for item in items if item["split"] == split] for split in ("train", "held_out"))
    assert not {item["situation"] for item in train} & {item["situation"] for item in held_out}
    model = Embedded(DEFAULT)
    model.use(RUNTIMES["llama.cpp"])
    assert known_accuracy(model.traits, "en")[1] == sum("scenery" not in item for item in held_out)
