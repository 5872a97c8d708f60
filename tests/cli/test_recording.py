import json

import pytest

import animask
from animask.cli.main import status_of


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording") / "opened"
    assert status_of(["demo", "--recording", "--out", str(folder)]) == 0
    return folder


def test_it_is_a_whole_real_run_and_is_marked(recording):
    results = json.loads((recording / "results.json").read_text("utf-8"))
    assert results["recording"] and not results["rehearsal"]
    assert results["usage"]["calls"] == 0
    assert [replay["status"] for replay in results["replays"]] == ["done"]
    assert results["conditions"][0]["decisions"]["points"] > 0
    assert "<title>Recording: " in (recording / "report.html").read_text("utf-8")


def test_the_mark_goes_with_its_bundle(recording, tmp_path):
    (bundle,) = animask.export(recording, format="bundle-no-text", out=tmp_path / "shared.zip")
    assert animask.write_report(bundle, out=tmp_path / "again").recording


def test_it_never_replaces_a_study_and_takes_no_settings(tmp_path, capsys):
    out = ["--out", str(tmp_path)]
    assert status_of(["demo", "--model", "mock:any", "--rounds", "1", "--preset", "quick", *out]) == 0
    before = (tmp_path / "results.json").read_bytes()
    assert status_of(["demo", "--recording", *out]) == 2
    assert "holds a study of your own" in capsys.readouterr().err
    assert (tmp_path / "results.json").read_bytes() == before
    assert status_of(["demo", "--recording", "--seed", "3"]) == 2
    assert "takes only --out" in capsys.readouterr().err
