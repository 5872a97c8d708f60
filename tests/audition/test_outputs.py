import csv
import json
import re
import zipfile

import pytest
from support import manual
from support.auditions import audition, card_file, follower, scene_file, tame

import animask
from animask.audition.outputs.terminal import summary
from animask.cli.main import status_of
from studies.audition import page

HOSTILE = "=<script>alert(1)</script>\x1b[2J"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audition")
    card = card_file(folder, "Vex is <cross>.", HOSTILE)
    scenes = scene_file(folder, 5, knowledge=HOSTILE)
    return folder / "out", audition(
        folder, actors=follower(), cards=card, scenes=scenes, mode="both", lines=True
    )


def test_a_users_text_stays_text(finished):
    folder, found = finished
    page = (folder / "report.html").read_text()
    assert "<svg" in page
    assert "&lt;script&gt;alert" in page
    assert "<script>alert" not in page
    assert "\x1b" not in page + summary(found)


@pytest.mark.parametrize("format", ["bundle", "bundle-no-text"])
def test_the_figures_come_back_from_a_bundle(finished, tmp_path, format):
    folder, found = finished
    (bundle,) = animask.export(folder, format=format, out=tmp_path)
    assert animask.open_audition(bundle).auditions == found.auditions
    stored = zipfile.ZipFile(bundle).read("audition.json").decode()
    assert {words in stored for words in ("alert", "Guard", "I cross!", "Vex is")} == {format == "bundle"}


def test_tables_and_figures(finished, tmp_path):
    folder, found = finished
    standings, answers = (
        list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))
        for path in animask.export(folder, format="csv", out=tmp_path)
    )
    assert [float(row["net_effect"]) for row in standings] == [1, 1]
    assert len(answers) == sum(one.answers for one in found.auditions)
    assert "function:follower with vex" in animask.export(folder, format="latex", out=tmp_path)[0].read_text()
    assert [path.name for path in animask.export(folder, format="figures", out=tmp_path)][:2] == [
        "choice.svg",
        "choice.pdf",
    ]
    with pytest.raises(animask.InputError, match="no cards export"):
        animask.export(folder, format="cards")


def test_report_merges_auditions_into_one_ranking(tmp_path, capsys):
    folders = [tmp_path / "tame", tmp_path / "follower"]
    for folder, model in zip(folders, (tame(), follower()), strict=True):
        audition(tmp_path, actors=model, scenes=scene_file(tmp_path), out=folder)
    assert status_of(["report", *map(str, folders), "--out", str(tmp_path / "both"), "--json"]) == 0
    merged = json.loads(capsys.readouterr().out)
    assert [one["actor"] for one in merged["auditions"]] == ["function:follower", "function:tame"]
    assert status_of(["report", *map(str, folders), "--out", str(folders[0])]) == 2


def test_estimate_takes_an_audition_and_writes_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert status_of(["estimate", "audition", "--actor", "openai:gpt-5-mini", "--sample", "2"]) == 0
    assert "An audition on 2 scenes" in capsys.readouterr().out
    assert not list(tmp_path.iterdir())


def test_a_newer_format_is_refused(finished, tmp_path):
    results = json.loads((finished[0] / "results.json").read_text())
    results["rows"]["format"] = 2
    (tmp_path / "results.json").write_text(json.dumps(results))
    with pytest.raises(animask.InputError, match="Upgrade animask"):
        animask.open_audition(tmp_path)


def test_the_manuals_leaderboard_comes_back_from_the_committed_bundles():
    found, written = page.leaderboard(), manual.text("audition.md")
    assert not found.rehearsal and len(found.auditions) == 6
    emptied = re.sub(r"(?s)(<!-- table: \w+ -->\n).*?(<!-- end -->)", r"\1\2", written)
    assert emptied != written == page.with_tables(emptied, found), (
        "Run `make findings`, and read the text again."
    )
    assert "on {} of {}".format(*page.agreement(found)) in written


@pytest.mark.parametrize(("small", "mode"), [(True, "free"), (True, "choice"), (False, "free")])
def test_free_play_under_a_small_judge_is_warned_of(tmp_path, small, mode):
    judge = animask.ModelSpec(name="mock:judge", prompts="brief" if small else "full")
    found = audition(tmp_path, actors=follower(), judge=judge, scenes=scene_file(tmp_path, 1), mode=mode)
    assert any("small judge" in text for text in found.warnings) == (small and mode == "free")
