import json
import shlex
import shutil
from pathlib import Path

import pytest
from support.studies import SMALL_FLAGS, figures, run, story

from animask import read_world

MOCK = ("--model", "mock:m", *SMALL_FLAGS)


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    home = tmp_path_factory.mktemp("studies")
    for name in ("spring", "autumn"):
        run(story(home, name, f"It was {name}."), home / name)
    return home


@pytest.fixture
def done(studies, tmp_path):
    shutil.copytree(studies, tmp_path, dirs_exist_ok=True)


def test_the_demo_shows_the_story_and_ends_with_its_answer(animask):
    ran = animask("demo", *MOCK)
    cast = figures("animask-demo")["replays"][0]["cast"]
    assert ran.status == 0
    assert ran.err.index("Freezing") < ran.err.index("Round 1") < ran.err.index(f"  {cast[0]}")
    assert "rehearsal" in ran.out and "animask-demo/report.html" in ran.out
    assert "\x1b" not in ran.out + ran.err


def test_json_is_alone_on_standard_output_and_flags_reach_the_design(animask):
    flags = "--samples 3 --size checkpoints=0 --freeze-at 60% --canon sealed --no-persona --runs 2 --seed 7"
    ran = animask("run", story("."), *MOCK, "--json", *flags.split())
    results = json.loads(ran.out)
    assert ran.out == Path("animask-ferry/results.json").read_text("utf-8")
    sizes = results["design"]["sizes"]
    assert (sizes["probes"]["samples"], sizes["probes"]["checkpoints"], results["design"]["seed"]) == (
        3,
        0,
        7,
    )
    assert (sizes["freeze"]["freeze_at"], results["stories"][0]["canon"]) == (0.6, "sealed")
    assert [(one["persona"], one["run"]) for one in results["replays"]] == [
        (True, 0),
        (True, 1),
        (False, 0),
        (False, 1),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run", "Name a story"),
        ("run missing.txt", "missing.txt"),
        ("run empty.txt", "empty.txt"),
        ("run short.txt", "short"),
        ("run ferry.txt --freeze-at 'Call me Ishmael'", "Ishmael"),
        ("run ferry.txt --freeze-at 1.5", "between 0 and 1"),
        ("run ferry.txt --model gpt-5.5", "openai:gpt-5.5"),
        ("run ferry.txt --judge openai:gpt-5.5", "OPENAI_API_KEY"),
        ("run ferry.txt --model ''", "a model's name"),
        ("run ferry.txt --model compat:a", "COMPAT_BASE_URL"),
        ("run ferry.txt --model local:missing.gguf", "missing.gguf"),
        ("run ferry.txt --out ferry.txt/study", "Cannot write"),
        ("run ferry.txt --actor mock:a --actor mock:b", "--judge"),
        ("run ferry.txt --rounds 0", "rounds"),
        ("run ferry.txt --samples many", "--samples"),
        ("run ferry.txt --size chekpoints=2", "Did you mean 'checkpoints'"),
        ("run ferry.txt --card Mara", "NAME=FILE"),
        ("run ferry.txt --card Mara=missing.png", "missing.png"),
        ("run ferry.txt --budget -1", "budget"),
        ("run ferry.txt --judeg mock:a", "--judeg"),
        ("run ferry.txt study.toml", "whole study"),
        ("freeze ferry.txt --out world.txt", "world.yaml"),
        ("report .", "no journal"),
        ("report ferry.txt", "ferry.txt"),
        ("export nowhere --format csv", "nowhere"),
        ("mock --port 70000", "--port"),
        ("rnu", "rnu"),
    ],
)
def test_bad_input_gets_one_message_and_status_2_before_anything_is_made(animask, line, message, monkeypatch):
    # Most of these name no model, so getting past the checks would reach the embedded one.
    monkeypatch.setattr("animask.models.local.embedded.Embedded._file", lambda _: pytest.fail("A download."))
    story(".")
    Path("empty.txt").touch()
    Path("short.txt").write_text("A Title\n\nIt was over at once.")
    before = set(Path().iterdir())
    ran = animask(*shlex.split(line))
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.startswith("Error: ") and ran.err.count("Error: ") == 1
    assert message in ran.err
    assert set(Path().iterdir()) == before


def test_a_frozen_world_can_be_corrected_and_played(animask):
    freeze = ("freeze", story("."), "--out", "world.yaml", "--model", "mock:m", "--preset", "quick")
    assert animask(*freeze).status == animask(*freeze).status == 0
    world = Path("world.yaml")
    world.write_text(world.read_text("utf-8").replace("title: The Ferry", "title: The Crossing"), "utf-8")
    refused = animask(*freeze)
    assert refused.status == 2 and "--force" in refused.err
    ran = animask("run", world, *MOCK, "--json")
    results = json.loads(ran.out)
    assert "Freezing" not in ran.err
    assert (results["stories"][0]["title"], results["replays"][0]["status"]) == ("The Crossing", "done")
    assert results["conditions"][0]["curves"]["mood"]["value"] is not None
    assert animask(*freeze, "--force").status == 0
    assert read_world(world).world.title == "The Ferry"


def test_a_world_written_from_scratch_runs_without_a_canon(animask):
    ran = animask("run", Path(__file__).parents[2] / "examples/night-kitchen.yaml", *MOCK, "--json")
    results = json.loads(ran.out)
    assert (results["replays"][0]["status"], results["replays"][0]["freeze"]) == ("done", None)
    assert results["conditions"][0]["curves"]["mood"]["value"] is None


def test_read_shows_the_story(animask):
    path = story(".")
    read = json.loads(animask("read", path, "--json").out)
    assert read.keys() >= {"title", "language", "kind", "parts", "speakers", "left_out"}
    assert read["parts"][-1]["paragraphs"][-1][-20:] in animask("read", path).out


def test_report_makes_the_same_figures_again_and_merges_a_bundle(animask, done):
    before = figures("spring")
    Path("spring/results.json").unlink()
    assert animask("report", "spring").status == 0
    assert figures("spring") == before
    bundle = animask("export", "autumn", "--format", "bundle-no-text").out.strip()
    merged = json.loads(animask("report", "spring", bundle, "--out", "both", "--json").out)
    assert sorted(one["story"] for one in merged["replays"]) == ["autumn", "spring"]
    assert Path("both/report.html").is_file()
    assert animask("report", "spring", bundle, "--out", "autumn").status == 2


@pytest.mark.parametrize(
    ("format", "suffix"), [("csv", ".csv"), ("latex", ".tex"), ("cards", ".png"), ("figures", ".svg")]
)
def test_export_names_the_files_that_it_wrote(animask, done, format, suffix):
    paths = [Path(line) for line in animask("export", "spring", "--format", format).out.splitlines()]
    assert suffix in {path.suffix for path in paths}
    assert all(path.is_relative_to("spring/exports") and path.stat().st_size for path in paths)


def test_every_text_of_the_corpus_runs_to_the_end(animask, corpus):
    ran = animask("run", corpus / "stories", "--model", "mock:m", "--preset", "quick", "--json", "--quiet")
    assert (ran.status, ran.err) == (0, "")
    replays = json.loads(ran.out)["replays"]
    assert len(replays) == len(list(corpus.glob("stories/*/*.txt")))
    assert [
        (one["story"], one["error"]) for one in replays if one["status"] != "done" or not one["turns"]
    ] == []
