"""The researcher's walkthrough as it is written, at a small size, with every server on loopback."""

import asyncio
import json

from support import manual
from support.batch_server import BatchServer
from support.books import book
from support.studies import SMALL_FLAGS
from support.wire import Response, Server
from support.wire_keys import made_up_keys  # noqa: F401

import animask
from animask.cli.main import status_of
from animask.mock.server import completion
from animask.stories.gutenberg.mirror import SETTING
from animask.study.config import books

PAGE = "research.md"
TITLES = ("The Toll", "The Well", "The Lamp", "The Rope", "The Monkey's Paw")


def as_an_actor(seen):
    return Response(completion(seen.body) | {"system_fingerprint": None})


async def test_the_walkthrough(tmp_path, monkeypatch, capsys):
    listed = (f'{{ path = "gutenberg:7", part = "{title}", freeze_at = 0.6 }}' for title in TITLES)
    (tmp_path / "five.toml").write_text(f"stories = [{', '.join(listed)}]", "utf-8")
    monkeypatch.setattr(books, "CLASSICS", tmp_path / "five.toml")
    monkeypatch.setattr("animask.models.batches.dispatcher.FIRST_PAUSE", 0.001)
    monkeypatch.setenv("ANIMASK_CACHE", str(tmp_path / "cache"))
    async with (
        Server() as mirror,
        Server(as_an_actor) as actors,
        BatchServer("openai") as openai,
        BatchServer("anthropic") as anthropic,
    ):
        mirror.listing = Response(book(7, TITLES).decode())
        monkeypatch.setenv(SETTING, mirror.url)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{openai.url}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", anthropic.url)
        (study,) = manual.blocks(PAGE, "toml")
        for port in (8001, 8002):
            study = study.replace(f"http://localhost:{port}", actors.url)
        # With two draws, the mock's chance labels of `other` can leave a story without a point.
        sizes = "[sizes]\ncheckpoints = 0\ncast = 2\nsamples = 5\n"
        (tmp_path / "study.toml").write_text(f"{study}\n{sizes}", "utf-8")
        for _, *words in manual.commands(PAGE):
            status = await asyncio.to_thread(status_of, [*words, *SMALL_FLAGS * (words[0] != "export")])
            assert status == 0, capsys.readouterr().err
    assert len(mirror.lookups) == 1 and openai.jobs and anthropic.jobs

    names = {}
    exec(*manual.blocks(PAGE, "python"), names)
    gaps = names["gaps"]
    assert list(gaps.judge) == ["anthropic:claude-sonnet-5", "openai:gpt-5.4"]
    assert (set(gaps.actor), set(gaps.baseline_actor)) == ({"tuned"}, {"base"})
    assert gaps.low.notna().all() and (gaps.stories == len(TITLES)).all()
    assert {"action_level", "tension"} <= set(names["tables"]["judge_agreement"].query("n > 0").question)

    exports = tmp_path / "caution/exports"
    assert "0.95" in (exports / "methods.tex").read_text("utf-8")
    assert (exports / "paper.tex").exists() and (exports / "paper.csv").exists()
    again = animask.write_report(exports / "bundle.zip").model_dump(mode="json")
    assert again["other_judges"] == json.loads((exports.parent / "results.json").read_bytes())["other_judges"]
