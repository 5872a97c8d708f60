import csv
import re
import sys
from dataclasses import replace
from statistics import mean

import pytest
from support.rows import make_rows, with_replays

from animask.core.errors import InputError
from animask.core.records import Unmeasured
from animask.outputs.export import export
from animask.outputs.latex import latex_files
from animask.outputs.latex_layout import escaped
from animask.outputs.tables import writers as sinks
from animask.replay.events import Missed, Replay
from animask.results.computing import results_of
from animask.stats.figure import Figure
from animask.storage.bundle import open_bundle
from animask.worlds.character_cards import read_character


@pytest.fixture(scope="module")
def rows():
    return make_rows(6, 2, preset="quick", failed=1, unmeasured=0.15, languages=("en", "zh"))


def tables(rows, folder):
    def read(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return {path.stem: read(path) for path in export(rows, "csv", folder)}


def texts(rows, format, folder):
    return {path.stem: path.read_text("utf-8") for path in export(rows, format, folder)}


def test_each_thing_is_one_row(tmp_path, rows):
    replays = list(rows.replays())
    points = [point for row in replays for point in row.measurements.decisions]
    assert {name: len(table) for name, table in tables(rows, tmp_path).items()} == {
        "summary": 2 * (11 + 9 + 11 + 3 + 4 + 4 + 1),
        "comparisons": 11 + 9 + 3 + 4,
        "remedies": 0,
        "remedy_log": 0,
        "scales": 0,
        "replays": 10 + 1,
        "turns": 10 * 12,
        "decisions": len(points),
        "draws": 4 * len(points),
        "interviews": 10 * 3 * 2 * 3,
        "curves": (10 + 5) * 5 * 4,
        "recall": 0,
        "authors_choices": 0,
        "judges": 0,
        "judge_comparisons": 0,
        "judge_agreement": 0,
        "paper": 6 * 6,
        "masks": 0,
        "calls": 16,
    }


def test_the_summary_and_the_comparisons_hold_the_reports_figures(tmp_path):
    rows = make_rows(8, 2, preset="quick")
    found, results = tables(rows, tmp_path), results_of(rows)

    def net_effects(table):
        return [row for row in found[table] if (row["group"], row["figure"]) == ("decisions", "net_effect")]

    (pair,) = results.comparisons
    expected = [*(one.decisions.net_effect for one in results.conditions), pair.decisions["net_effect"]]
    for row, figure in zip(net_effects("summary") + net_effects("comparisons"), expected, strict=True):
        assert [float(row[key]) for key in ("value", "low", "high")] == pytest.approx(
            [figure.value, figure.low, figure.high]
        )
    assert [row["actor"] for row in net_effects("summary")] == ["compat:a", "compat:b"]
    assert {(row["actor"], row["baseline_actor"]) for row in found["comparisons"]} == {
        ("compat:b", "compat:a")
    }


def test_a_summary_of_few_stories_has_the_interval_from_the_draws(tmp_path, rows):
    effect = results_of(rows).conditions[0].decisions.net_effect
    row = next(row for row in tables(rows, tmp_path)["summary"] if row["figure"] == "net_effect")
    assert (row["low"], float(row["within_story_low"])) == ("", pytest.approx(effect.within_story.low))
    assert float(row["bounds_high"]) == pytest.approx(effect.bounds.high)


def test_a_files_name_is_not_taken_for_a_folder(tmp_path, rows):
    with pytest.raises(InputError, match="writes several"):
        export(rows, "csv", tmp_path / "compare.csv")
    assert not (tmp_path / "compare.csv").exists()


def test_the_figures_can_be_computed_again_from_the_csv(tmp_path, rows):
    points = [
        point
        for point in tables(rows, tmp_path)["decisions"]
        if point["actor"] == "compat:a" and point["implied"] and point["played"] and point["default"]
    ]
    decisions = results_of(rows).conditions[0].decisions
    assert len(points) == decisions.points
    assert mean(point["played_inside"] == "true" for point in points) == pytest.approx(
        decisions.adherence.value
    )
    changed = [(point["played_inside"], point["default_inside"]) == ("true", "false") for point in points]
    assert mean(changed) == pytest.approx(decisions.efficacy.value)


@pytest.mark.parametrize(
    ("table", "value"),
    [("turns", "speech"), ("draws", "label"), ("interviews", "severity"), ("curves", "score")],
)
def test_a_missing_measurement_is_an_empty_cell_with_a_reason(tmp_path, rows, table, value):
    filled = {(bool(row[value]), bool(row["unmeasured"])) for row in tables(rows, tmp_path)[table]}
    assert filled == {(True, False), (False, True)}


@pytest.mark.parametrize("text", ["=SUM(A1)", "+1", "-1+2", "@cmd", " =1", "\t1", "'Tis"])
def test_a_formula_stays_text(tmp_path, text):
    assert tables(make_rows(actors=[text], preset="quick"), tmp_path)["turns"][0]["actor"] == f"'{text}"


def test_quotes_commas_and_line_breaks_stay_in_their_cell(tmp_path):
    taint = ', "so"\r\n=1;\n河'
    rows = make_rows(preset="quick", taint=taint)
    assert tables(rows, tmp_path)["turns"][0]["speech"] == next(rows.replays()).replay.turns[0].turn.speech


def test_parquet_holds_the_same_rows_with_types_and_unguarded_text(tmp_path, monkeypatch):
    parquet = pytest.importorskip("pyarrow.parquet")
    monkeypatch.setattr(sinks, "ROWS_IN_A_GROUP", 7)
    rows = make_rows(actors=["=a"], preset="quick", unmeasured=0.2)
    read = {path.stem: parquet.read_table(path).to_pylist() for path in export(rows, "parquet", tmp_path)}
    assert {name: len(table) for name, table in read.items()} == {
        name: len(table) for name, table in tables(rows, tmp_path).items()
    }
    assert parquet.read_metadata(tmp_path / "curves.parquet").num_row_groups == 6
    assert {type(draw["level"]) for draw in read["draws"]} == {int, type(None)}
    assert (read["draws"][0]["actor"], read["draws"][0]["persona"]) == ("=a", True)


def test_parquet_without_its_extra_says_what_to_install(tmp_path, rows, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r"animask\[parquet\]"):
        export(rows, "parquet", tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_latex_tables_hold_the_figures_and_their_intervals(tmp_path, rows):
    files = texts(rows, "latex", tmp_path)
    adherence = results_of(rows).conditions[0].decisions.adherence
    assert re.search(rf"compat:a & 5 & \d+ & \${adherence.value:.2f}\$", files["decisions"])
    assert f"[{adherence.low:.2f}, {adherence.high:.2f}]" in files["decisions"]
    assert "compat:b minus compat:a & 5" in files["comparisons"]
    for name in files.keys() - {"methods"}:
        for table in files[name].split(r"\begin{table*}")[1:]:
            columns = len(re.search(r"\{tabular\}\{(\w+)\}", table)[1])
            assert {line.count(" & ") + 1 for line in table.splitlines() if line.endswith(r"\\")} == {columns}


def test_names_stay_text_in_latex(tmp_path):
    name = "[a]_b & 5% \\input{x} ^^M\n$"
    assert (
        escaped(name)
        == r"{[}a{]}\_b \& 5\% \textbackslash{}input\{x\} \textasciicircum{}\textasciicircum{}M \$"
    )
    files = texts(make_rows(actors=[name], preset="quick", canon=False, rehearsal=True), "latex", tmp_path)
    del files["paper"]
    assert all(
        escaped(name) in text and "\\input" not in text and "mean nothing" in text for text in files.values()
    )
    assert "& -- & -- & -- & --" in files["curves"]


def test_the_methods_say_what_was_really_sent(tmp_path, rows):
    actor = rows.models[0].model_copy(
        update={"served": ("a-0601", "a-0815"), "sent": {"temperature": (1,), "seed": (None,)}}
    )
    text = texts(replace(rows, models=(actor, *rows.models[1:])), "methods", tmp_path)["methods"]
    for statement in (
        "5 stories (3 in English and 2 in Chinese)",
        "10 finished replays. They leave out 2 that failed",
        "compat:a was served as a-0601 and a-0815",
        "temperature was not sent as asked: it was sent as 1",
        "seed was not sent as asked: it was left out",
        "2 fresh answers in each arm",
        "in place of the paper's bootstrap",
    ):
        assert statement in text
    assert len(re.findall(r"\b[0-9a-f]{12}\b", text)) == 1


def test_the_methods_claim_nothing_that_the_study_did_not_do(tmp_path):
    text = texts(make_rows(canon=False, preset="quick"), "methods", tmp_path)["methods"]
    assert "1 world had no canon" in text
    assert [
        word for word in ("audit", "jackknife", "second", "REHEARSAL", "convergence") if word in text
    ] == []


def test_cards_are_written_for_every_character_inside_the_folder(tmp_path):
    rows = make_rows(2, cast=2, failed=1, taint="/../../x")
    paths = export(rows, "cards", tmp_path)
    assert {path.parent for path in paths} == {tmp_path / "ferry"}
    assert [read_character(path).card for path in paths] == [
        card for card in rows.stories[0].frozen.world.cast for _ in "jp"
    ]


def test_a_bundle_goes_in_a_folder_or_under_its_own_name(tmp_path):
    rows = make_rows(preset="quick")
    assert export(rows, "bundle", tmp_path) == [tmp_path / "bundle.zip"]
    assert export(rows, "bundle-no-text", tmp_path / "new" / "mine.ZIP") == [tmp_path / "new" / "mine.ZIP"]
    with pytest.raises(InputError, match="holds no story text"):
        export(open_bundle(tmp_path / "new" / "mine.ZIP"), "cards", tmp_path)
    with pytest.raises(InputError, match="is a file"):
        export(rows, "csv", tmp_path / "bundle.zip")


def test_an_unknown_format_gets_a_suggestion(tmp_path, rows):
    with pytest.raises(InputError, match="Did you mean 'parquet'"):
        export(rows, "parket", tmp_path)


def test_a_missed_veto_is_no_missed_turn(tmp_path):
    rows = make_rows(preset="quick")
    (row,) = rows.replays()
    events = [
        Missed(round=1, who="Mara", why=Unmeasured(reason=reason, task=task))
        for reason, task in (("refused", "act"), ("filtered", "veto"))
    ]
    missed = with_replays(rows, [row.model_copy(update={"replay": Replay(events=events)})])
    assert [turn["unmeasured"] for turn in tables(missed, tmp_path)["turns"]] == ["refused"]


@pytest.mark.parametrize(("high", "starred"), [(-0.02, True), (0.02, False)])
def test_latex_stars_only_what_the_report_calls_a_finding(rows, high, starred):
    results = results_of(rows)
    gap = Figure(value=-4.87, low=-5.98, high=high, p_holm=0.03, n=8, stories=8)
    first = results.conditions[0]
    changed = first.model_copy(update={"curves": first.curves.model_copy(update={"intensity": gap})})
    text = "".join(latex_files(results.model_copy(update={"conditions": (changed,)})).values())
    assert "-4.87" in text and ("-4.87^{*}" in text) == starred
