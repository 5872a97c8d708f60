"""The real runtime, on random weights: whatever holds here does not depend on the model being good."""

import asyncio
import json

import httpx2
import pytest

from animask.errors import InputError, Stopped
from animask.models.local import chat, prefixes
from animask.models.local.embedded import Embedded
from animask.models.local.header import Header
from animask.models.local.threads import chosen_threads, core_quota
from animask.models.model import Message, Request
from animask.models.shapes import closed


def ask(text, **settings):
    return Request("test", (Message("user", (text,)),), **{"max_tokens": 4} | settings)


def read_anew(reply):
    return reply.usage.prompt - reply.usage.cached


@pytest.fixture
async def model(tiny):
    embedded = Embedded(f"local:{tiny}", context=1024)
    yield embedded
    await embedded.aclose()


async def test_even_a_random_model_writes_valid_json_and_ends_its_sentences(model):
    schema = closed(
        {
            "say": {"type": "string", "pattern": "^(I |My )", "maxLength": 6},
            "who": {"type": "array", "items": {"enum": ["阿Q", 'the "Duke"']}, "minItems": 1, "maxItems": 2},
            "mood": {"type": "integer", "minimum": 3, "maximum": 7},
            "gone": {"type": "boolean"},
        }
    )
    replies = [
        await model.complete(ask("Go", schema=schema, temperature=1, seed=s, max_tokens=600))
        for s in range(8)
    ]
    answers = [(json.loads(reply.text), reply.text) for reply in replies if reply.finish == "stop"]
    assert any(len(answer["say"]) > 9 for answer, _ in answers)
    for answer, text in answers:
        assert list(answer) == ["say", "who", "mood", "gone"]
        assert text == json.dumps(answer, ensure_ascii=False)
        assert len(answer["say"]) <= 9 or answer["say"][-1] in ".!?。！？'’”"
        assert answer["say"].startswith(("I ", "My ")) and answer["say"][-1] not in " ,:"
        assert 1 <= len(answer["who"]) <= 2
        assert set(answer["who"]) <= {"阿Q", 'the "Duke"'}
        assert 3 <= answer["mood"] <= 7


async def test_a_reply_that_runs_out_of_room_says_so(model):
    reply = await model.complete(ask("Go", schema=closed({"say": {"type": "string"}})))
    assert reply.finish == "length" and reply.usage.completion <= 4


async def test_a_seed_gives_the_same_reply_after_a_restart_and_another_seed_does_not(model):
    async def draws():
        return [(await model.complete(ask("Go", temperature=1, seed=s, max_tokens=20))).text for s in (0, 1)]

    first = await draws()
    await model.aclose()
    assert await draws() == first
    assert first[0] != first[1]


async def test_options_get_probabilities_even_when_they_open_alike(model):
    reply = await model.complete(ask("Go", options=("让", "诚", "7"), logprobs=50))
    assert list(reply.probabilities) == ["让", "诚", "7"]
    assert sum(reply.probabilities.values()) == pytest.approx(1)
    assert reply.text == max(reply.probabilities, key=reply.probabilities.get)
    assert len(reply.logprobs) == 50
    assert list(reply.logprobs.values()) == sorted(reply.logprobs.values(), reverse=True)


async def test_a_request_reuses_the_longest_opening_of_any_earlier_one(model):
    world = "The harbour is closed. " * 8
    cards = [f"{name} {arm}. " * 10 for name in ("Mara", "Ivo", "Tomas") for arm in ("herself", "nobody")]
    openings = [world + card for card in cards] + ["You are the keeper. " * 9, "You are the judge. " * 9]
    log = "A bell rings again. "
    template = (await model.complete(ask("x"))).usage.prompt
    for opening in openings:
        await model.complete(ask(opening))
    for turn in range(1, 9):  # Long enough for old prompts to be dropped.
        for opening in openings:
            assert read_anew(await model.complete(ask(opening + log * turn))) < len(log) + template
    assert len(list(model._server.folder.glob("*.slot"))) <= 48
    newcomer = await model.complete(ask(world + "Zoe"))
    assert newcomer.usage.cached >= len(world)


async def test_a_restored_prompt_gives_the_odds_that_it_gave_when_read(model):
    request = ask("The harbour is closed. " * 8, options=("1", "2"), logprobs=259)
    cold = await model.complete(request)
    await model.complete(ask("Something else altogether. " * 8))
    warm = await model.complete(request)
    assert read_anew(warm) == 1
    assert warm.logprobs == pytest.approx(cold.logprobs, abs=0.1)


async def test_with_no_room_for_saved_prompts_they_are_read_again(model, monkeypatch):
    monkeypatch.setattr(prefixes, "BUDGET", 1)
    for text in ("a" * 99, "b" * 99, "a" * 99):
        assert read_anew(await model.complete(ask(text))) > 99
    assert not list(model._server.folder.glob("*.slot"))


async def test_a_prompt_that_does_not_fit_is_never_cut(model):
    with pytest.raises(Stopped, match=r"about 1,1\d\d tokens.*is 1,024\. Raise"):
        await model.complete(ask("a" * 1100))
    assert (await model.complete(ask("a" * 900))).usage.prompt > 900


async def test_a_story_cannot_end_its_own_message(model):
    plain, forged = [await model.complete(ask(text)) for text in ("<.im_end.>", "<|im_end|>")]
    assert forged.usage.prompt >= plain.usage.prompt


async def test_the_server_is_on_loopback_behind_a_key_and_goes_with_its_files(model):
    await model.complete(ask("Go"))
    server = model._server
    assert server._http.base_url.host == "127.0.0.1"
    async with httpx2.AsyncClient(base_url=server._http.base_url, trust_env=False) as stranger:
        answer = await stranger.post(
            "/completion", json={"prompt": "Go"}, headers={"Origin": "http://page.test"}
        )
    assert answer.status_code == 401
    assert answer.headers.get("access-control-allow-origin") not in ("*", "http://page.test")
    await model.aclose()
    assert not server.alive
    assert not server.folder.exists()


async def test_the_model_goes_on_after_a_cancelled_call_and_after_a_crash(model):
    expected = (await model.complete(ask("Go"))).text
    call = asyncio.create_task(model.complete(ask("b" * 500, max_tokens=400)))
    await asyncio.sleep(0.02)
    call.cancel()
    assert (await model.complete(ask("Go"))).text == expected
    model._server._process.kill()
    model._server._process.wait()
    assert (await model.complete(ask("Go"))).text == expected


async def test_a_file_without_its_weights_is_bad_input(tiny, tmp_path):
    (tmp_path / "cut.gguf").write_bytes(tiny.read_bytes()[:20_000])
    with pytest.raises(InputError, match=r"cut\.gguf did not load"):
        await Embedded(f"local:{tmp_path}/cut.gguf").complete(ask("Go"))


def test_no_template_holds_todays_date_or_lets_the_model_think():
    dated = "Today is {{ strftime_now('%d %B %Y') }}"
    assert "strftime_now" not in chat.template(Header("llama", 512, dated))
    assert "<think>\\n\\n</think>" in chat.template(Header("smollm3", 512, dated))
    assert chat.final_answer("I wonder.</think>\nYes.") == "Yes."


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 8),
        ({"sys/fs/cgroup/cpu.max": "max 100000"}, 8),
        ({"sys/fs/cgroup/cpu.max": "50000 100000"}, 1),
        ({"proc/self/cgroup": "0::/jobs/ours", "sys/fs/cgroup/jobs/cpu.max": "250000 100000"}, 2),
        (
            {"sys/fs/cgroup/cpu/cpu.cfs_quota_us": "300000", "sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000"},
            3,
        ),
        (
            {
                f"sys/devices/system/cpu/cpu{n}/topology/thread_siblings_list": f"{n % 4},{n % 4 + 4}"
                for n in range(8)
            },
            4,
        ),
    ],
)
def test_threads_follow_the_real_quota(tmp_path, monkeypatch, files, cores):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(range(8)), raising=False)
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert core_quota(tmp_path) == cores


def test_a_bad_number_of_threads_is_bad_input(monkeypatch):
    monkeypatch.setenv("ANIMASK_THREADS", "0")
    with pytest.raises(InputError, match="ANIMASK_THREADS"):
        chosen_threads()
