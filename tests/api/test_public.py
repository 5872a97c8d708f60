import re
import shutil
import subprocess
import sys
from pathlib import Path

import animask
from animask.api.stories import DEMO
from animask.study.design import PRESETS
from animask.study.roles import assign_roles
from animask.study.sizes import STAGE_OF, resized

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def test_every_public_name_exists_and_is_documented():
    page = (DOCS / "python.md").read_text("utf-8")
    for name in animask.__all__:
        assert getattr(animask, name).__name__ == name
        assert re.search(rf"`{name}[`(]", page)


def test_the_help_loads_no_library():
    check = (
        "import sys; from animask.cli.main import status_of; status_of(['--help']); "
        "assert 'cyclopts' not in sys.modules; status_of(['run', '--help']); "
        "assert not {'pydantic', 'numpy', 'jinja2'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", check], check=True, capture_output=True)


def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(DEMO, tmp_path)
    names = {}
    for block in blocks("python.md", "python"):
        exec(block, names)
    (replay,) = names["results"].replays
    assert (replay.actor, replay.status, replay.missed) == ("function:patient", "done", 0)


def test_the_example_of_play_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(DEMO, tmp_path)
    names = {}
    exec(blocks("play.md", "python")[0], names)
    assert names["mine"].ended_by and names["mine"].hands and names["talk"].exchanges


def test_the_example_study_file_is_valid(tmp_path):
    (tmp_path / "study.toml").write_text(blocks("studies.md", "toml")[0], "utf-8")
    assert assign_roles(animask.Study.from_file(tmp_path / "study.toml"), []).actors == ("small", "large")


def test_the_table_of_sizes_is_true():
    table = (DOCS / "studies.md").read_text("utf-8").partition("| Size |")[2].partition("\n\n")[0]
    rows = [[cell.strip(" `") for cell in row.split("|")[1:5]] for row in table.splitlines()[2:]]
    assert {row[0] for row in rows} == STAGE_OF.keys() - {"freeze_at", "canon_until", "canon"}
    for size, *values in rows:
        for preset, value in zip(PRESETS.values(), values, strict=True):
            assert resized(preset, {size: "" if value == "none" else value}) == preset
