"""The manual's Python runs on the mock, its sample files load, and its links and tables are true."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import manual
from support.studies import SMALL

import animask
from animask.cli.main import status_of
from animask.mock.model import rehearse
from animask.storage.design import PRESETS
from animask.study.config.roles import assign_roles
from animask.study.config.sizes import STAGE_OF, resized


async def respond(messages, schema, seed):
    return rehearse((message["content"] for message in messages), schema["title"], schema, seed)[0]


SHOWS = {
    "audition.md": lambda names, printed: printed.startswith("1 mock:a "),
    "formats.md": lambda names, printed: "brief_card" in printed,
    "python.md": lambda names, printed: (
        [(replay.actor, replay.status, replay.missed) for replay in names["results"].replays]
        == [("function:my_actor", "done", 0)]
        and names["mine"].ended_by
        and names["mine"].hands
        and names["talk"].exchanges
    ),
    "reading.md": lambda names, printed: printed.startswith("The Ferry prose"),
    "remedies.md": lambda names, printed: '"bolder"' in Path("animask-story/results.json").read_text("utf-8"),
    "results.md": lambda names, printed: printed.startswith("mock:m "),
    "scales.md": lambda names, printed: names["results"].conditions[0].scales["volume"].replays == 1,
    "worlds.md": lambda names, printed: names["changed"] != names["world"] and Path("odile.png").exists(),
}


@pytest.mark.parametrize("page", manual.pages_with("python"))
def test_the_python_of_a_page(page, desk, capsys):
    names = {"my_agent": SimpleNamespace(respond=respond), "__name__": __name__}
    if page == "scales.md":
        animask.run("the-ferry.txt", model="mock:any", out="ferry", **SMALL)
    for block in manual.blocks(page, "python"):
        exec(block, names)
    assert SHOWS[page](names, capsys.readouterr().out)


def test_the_study_file_is_valid(tmp_path):
    (block,) = manual.blocks("settings.md", "toml")
    (tmp_path / "study.toml").write_text(block, "utf-8")
    assert assign_roles(animask.Study.from_file(tmp_path / "study.toml"), []).actors == ("small", "large")


def test_the_papers_study_file_is_priced_for_six_actors(desk, capsys):
    Path("paper.toml").write_text(Path("examples/paper.toml").read_text("utf-8"), "utf-8")
    assert status_of(["estimate", "paper.toml", "--rounds", "1", "--json"]) == 0
    estimate = json.loads(capsys.readouterr().out)
    assert estimate["total"]["cost"]["low"] > 0 and not estimate["unpriced"]
    assert len(animask.Study.from_file("paper.toml").actors) == 6


def test_the_written_world_plays(desk):
    Path("boat.yaml").write_text(manual.blocks("worlds.md", "yaml")[1], "utf-8")
    (replay,) = animask.run("boat.yaml", model="mock:any", **SMALL).replays
    assert (replay.status, replay.cast) == ("done", ("Mara", "Ivo"))


def test_the_written_scene_plays(desk):
    Path("scenes.jsonl").write_text(manual.blocks("audition.md", "json")[0], "utf-8")
    (one,) = animask.run_audition(actors=["mock:a"], scenes="scenes.jsonl").auditions
    assert (one.scenes, one.unmeasured) == (1, 0)


def test_the_json_of_a_story_has_the_keys_that_are_shown(desk, capsys):
    status_of(["read", "story.txt", "--json"])
    assert (
        json.loads(capsys.readouterr().out).keys()
        == json.loads(manual.blocks("results.md", "json")[0]).keys()
    )


def test_every_public_name_exists_and_is_documented():
    for name in animask.__all__:
        assert getattr(animask, name).__name__ == name
        assert re.search(rf"`{name}[`(]", manual.text("python.md"))


def test_the_table_of_sizes_is_true():
    table = manual.text("settings.md").partition("| Size |")[2].partition("\n\n")[0]
    rows = [[cell.strip(" `") for cell in row.split("|")[1:5]] for row in table.splitlines()[2:]]
    assert {row[0] for row in rows} == STAGE_OF.keys() - {"freeze_at", "canon_until", "canon"}
    for size, *values in rows:
        for preset, value in zip(PRESETS.values(), values, strict=True):
            assert resized(preset, {size: "" if value == "none" else value}) == preset


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.+)", path.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", manual.PAGES)
def test_the_links_of_a_page_lead_somewhere(page):
    home = manual.PAGES[page]
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", manual.text(page)):
        target = home.parent / file if file else home
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"


def test_the_pages_that_other_files_name_exist():
    folders = (manual.ROOT / name for name in ("src", "benchmarks", "studies", "examples", "training"))
    files = [
        path for folder in folders for path in folder.rglob("*") if path.suffix in (".py", ".toml", ".md")
    ]
    named = {
        page
        for path in (*files, manual.ROOT / "Makefile")
        for page in re.findall(r"docs/[\w/-]+\.md", path.read_text("utf-8"))
    }
    assert named and not {page for page in named if not (manual.ROOT / page).exists()}


def test_the_readme_lists_every_page():
    assert len(manual.PAGES) == len(manual.FILES), "Two pages have one name."
    paths = (path.relative_to(manual.ROOT).as_posix() for path in manual.FILES)
    assert [path for path in paths if f"({path})" not in manual.text("README.md")] == ["README.md"]
