"""docs/findings.md says what the committed bundles hold."""

import csv
import re
import sys
import zipfile

import pytest
from support.studies import story

import animask
from animask.measures.decisions.metrics import CONDUCT
from animask.measures.decisions.points import Mark, Point
from studies.findings import page, run, second_labels, second_sets
from studies.findings.evidence import FAMOUS, Evidence, Labelled

BUNDLES = sorted([*page.HERE.rglob("*.zip"), *page.ADDITIONS.rglob("*.zip")])
PLAN = animask.Study.from_file(page.HERE / "study.toml")
SOURCES = PLAN.sources


@pytest.fixture(scope="module")
def found():
    return Evidence.of(page.HERE, page.ADDITIONS)


def test_the_tables_come_back_from_the_bundles(found):
    written = page.PAGE.read_text("utf-8")
    emptied = re.sub(r"(?s)(<!-- table: \w+ -->\n).*?(<!-- end -->)", r"\1\2", written)
    assert emptied != written
    assert page.with_tables(emptied, found) == written, "Run `make findings`, and read the text again."


def test_the_figures_say_what_the_bundles_do(found):
    """By their words, since a drawing's measures depend on the fonts at hand."""
    for name, drawn in page.figures(found).items():
        committed = (page.PAGE.parent / "images" / name).read_text("utf-8")
        assert re.findall(r">([^<]+)<", drawn) == re.findall(r">([^<]+)<", committed)


def test_the_bundles_are_the_whole_study_and_a_real_one(found):
    results = found.results
    assert {one.name for one in results.stories} == {source.name for source in SOURCES} > set(FAMOUS)
    assert results.design.sizes.replay.rounds == PLAN.rounds and all(found.second_sets)
    assert_real_and_labelled(found)


def test_the_additions_are_the_plans_first_stories_in_all_three_conditions(found):
    results, plan = found.additions.results, animask.Study.from_file(page.ADDITIONS / "study.toml")
    played = {one.name for one in results.stories}
    assert len(played) >= 5 and played == {source.name for source in plan.sources[: len(played)]}
    assert [one.stories for one in results.conditions] == [len(played)] * 3
    assert_real_and_labelled(found.additions)


def assert_real_and_labelled(found):
    assert not found.results.rehearsal and {replay.status for replay in found.results.replays} == {"done"}
    assert all(
        mark.person for own in found.points.values() for one in own for mark in one.marks if mark.usable
    )


@pytest.mark.parametrize("bundle", BUNDLES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_bundle_holds_no_sentence_of_its_story(bundle):
    with zipfile.ZipFile(bundle) as archive:
        rows = b"".join(map(archive.read, archive.namelist()))
    assert b"[withheld]" in rows and not re.search(rb"(?:[a-z]+ ){6}", rows)


def point(story, implied, default, also=None):
    marks = tuple(map(Mark, default))
    return Point(story, 0, 1, "Mara", Mark(implied), also, Mark(implied), {"persona": (), "default": marks})


def test_the_extra_figures_on_points_with_known_answers():
    points = (
        point("a", "oppose", ("oppose", "hold")),
        point("a", "press", ("oppose", "refused"), also="hold"),
        point("b", "hold", ("oppose", "other"), also="press"),
    )
    found = Labelled(points)
    assert found.inside("default").value == pytest.approx((1 / 2 + 0 + 0) / 3)
    assert found.inside_another_set("default").value == pytest.approx((1 / 2 + 0 + 1 / 4) / 3)
    assert (found.misses_below("default").value, found.misses_below("default").n) == (pytest.approx(1 / 3), 3)
    assert found.inside("persona").value is None


def test_two_conditions_are_compared_on_the_stories_that_both_played():
    def drawn(story, level, second):
        marks = (Mark(level, person=second),) * 2
        return Point(
            story, 0, 1, "Mara", Mark("hold"), None, Mark(level), {"persona": marks, "default": marks}
        )

    plain = Labelled((drawn("a", "hold", "hold"), drawn("b", "cross", "yield")))
    other = Labelled((drawn("a", "press", "oppose"),))
    (level,) = (term for term in CONDUCT if term.key == "mean_level")
    assert other.against(plain, level).value == 1
    assert other.relabelled.against(plain.relabelled, level).value == 2
    assert (plain.agreement.value, plain.agreement.n) == (0.5, 8)


def test_one_story_of_the_study_runs_on_the_mock_and_its_bundle_takes_second_labels(tmp_path, monkeypatch):
    source = SOURCES[0]
    story(tmp_path, source.path.stem)
    where = ("--out", tmp_path / "out", "--bundles", tmp_path / "bundles")
    monkeypatch.setattr(
        sys, "argv", [*map(str, ("run", tmp_path, "--only", source.name, "--model", "mock:m", *where))]
    )
    run.main()
    (frozen,) = Evidence.of(tmp_path / "bundles").results.stories
    assert (frozen.name, frozen.canon) == (source.name, "sealed")
    assert frozen.freeze == pytest.approx(source.freeze_at, abs=0.05)

    sheet = tmp_path / "sheet.csv"
    monkeypatch.setattr(sys, "argv", ["sheet", str(tmp_path / f"out/{source.name}.zip"), "--out", str(sheet)])
    second_labels.main()
    ids = re.findall(r"act-\w+", sheet.read_text("utf-8"))
    (tmp_path / "bundles" / second_labels.FILE).write_text(
        "id,level\n" + "".join(f"{one},hold\n" for one in ids)
    )
    relabelled = Evidence.of(tmp_path / "bundles").by_second.decisions
    assert relabelled.arms["default"].shares["hold"] == relabelled.played.shares["hold"] == 1
    assert (relabelled.net_shift.value, relabelled.unmeasured) == (0, 0)

    sheets = tmp_path / "sheets"
    monkeypatch.setattr(sys, "argv", ["sets", str(tmp_path / f"out/{source.name}.zip"), "--out", str(sheets)])
    second_sets.main()
    rows = [list(csv.DictReader(one.read_text("utf-8").splitlines())) for one in sheets.iterdir()]
    assert len(rows) == relabelled.points > 1 and {len(own) for own in rows} == {1}
    assert all(own[0]["whose turn"] in own[0]["persona"] and not own[0]["level"] for own in rows)
    _, *rest = (own[0]["id"] for own in rows)
    (tmp_path / "bundles" / second_sets.FILE).write_text(
        "id,level,also\n" + "".join(f"{one},press,hold\n" for one in rest)
    )
    alone = Evidence.of(tmp_path / "bundles").by_second_alone.decisions
    assert (alone.adherence.value, alone.unmeasured, alone.implied.counts["press"]) == (1, 1, len(rest))

    manual = page.PAGE.read_bytes()
    monkeypatch.setattr(sys, "argv", ["page", "--bundles", str(tmp_path / "bundles")])
    page.main()
    assert "| Net effect |" in (tmp_path / "bundles/findings.md").read_text("utf-8")
    assert page.PAGE.read_bytes() == manual


@pytest.mark.parametrize("row", ["set-1,hold,cross", "set-1,,", "set-1,bold,"])
def test_a_set_that_is_not_a_level_and_its_neighbour_is_refused(row, tmp_path):
    (path := tmp_path / second_sets.FILE).write_text(f"id,level,also\n{row}\n")
    with pytest.raises(animask.InputError, match="set-1"):
        second_sets.read(path)


@pytest.mark.parametrize("flag", ["--model", "--actor"])
def test_another_model_cannot_write_over_the_studys_bundles(flag, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["run", str(tmp_path), flag, "mock:m", "--bundles", str(run.HERE)])
    with pytest.raises(SystemExit):
        run.main()
    assert "needs --bundles of its own" in capsys.readouterr().err


def test_a_second_run_actor_and_remedy_join_the_plain_bundle(tmp_path, monkeypatch):
    def call(command, *arguments):
        monkeypatch.setattr(sys, "argv", [command.__name__, *map(str, arguments)])
        command.main()

    def ids_on(name, *arguments):
        call(second_labels, *out.glob("*.zip"), "--out", tmp_path / name, *arguments)
        return re.findall(r"act-\w+", (tmp_path / name).read_text("utf-8"))

    source, out, bundles = SOURCES[0], tmp_path / "out", tmp_path / "bundles"
    story(tmp_path, source.path.stem)
    where = "--out", out, "--bundles", bundles
    common = run, tmp_path, "--only", source.name, "--model", "mock:m", *where
    call(*common, "--runs", 2)
    first = ids_on("first.csv")
    (bundles / second_labels.FILE).write_text("id,level\n" + "".join(f"{one},hold\n" for one in first))
    call(*common)
    call(*common, "--actor", "mock:a")
    call(*common, "--remedy", "arc")

    rest = ids_on("rest.csv", "--besides", bundles / second_labels.FILE)
    assert rest and sorted([*first, *rest]) == ids_on("all.csv")
    found = Evidence.of(bundles)
    played = {one.title: one.replays for one in found.results.conditions}
    assert played == {"mock:m": 2, "mock:a": 1, "mock:m (remedy arc)": 1} and found.plain.actor == "mock:m"
    assert {one.run for one in found.by_judge.points} == {0, 1}
    call(page, "--bundles", bundles)
    written = (bundles / "findings.md").read_text("utf-8")
    (heading,) = re.findall(r"\| Less the plain actor \| (.*) \|", written)
    assert set(heading.split(" | ")) == {"mock:a", "mock:m with `arc`"}
    assert "| mock:a | Its own replays, second labeller |" in written
