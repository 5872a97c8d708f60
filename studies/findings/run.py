"""Run the study story by story, and write each story's bundle as soon as it is finished.

A second run, a second actor or a remedy plays the same worlds, and gets bundles of its own.
"""

import argparse
from pathlib import Path

import animask
from animask.core.file_names import safe_name

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m studies.findings.run", description=__doc__)
    parser.add_argument("texts", type=Path, help="the folder that holds the stories of study.toml")
    parser.add_argument("--study", type=Path, default=HERE / "study.toml", help="another study file")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="some of the stories")
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("animask-findings"),
        help="for journals, reports and bundles with text",
    )
    parser.add_argument("--bundles", type=Path, help="for the bundles; by default beside the study file")
    parser.add_argument("--model", help="another model, such as mock:any")
    parser.add_argument("--runs", type=int, help="replays of each story")
    added = parser.add_mutually_exclusive_group()
    added.add_argument("--actor", help="a second actor, with the study's own world model and judge")
    added.add_argument("--remedy", help="a remedy for the study's own actor")
    asked = parser.parse_args()
    try:
        study = animask.Study.from_file(asked.study)
    except animask.AnimaskError as error:
        parser.error(str(error))
    sources, model = {source.name: source for source in study.sources}, asked.model or study.model
    if unknown := [name for name in asked.only if name not in sources]:
        parser.error(f"{asked.study} has no story {unknown[0]!r}. It has {', '.join(map(str, sources))}")
    bundles = asked.bundles or asked.study.parent
    foreign = model != study.model or str(asked.actor).startswith("mock:")
    if foreign and bundles.resolve() == asked.study.parent.resolve():
        parser.error("another --model, or a mock, needs --bundles of its own, or it would spoil the study's")

    given = {"model": model, "runs": asked.runs, "actors": asked.actor, "remedies": asked.remedy}
    changed = {setting: value for setting, value in given.items() if value is not None}
    addition = safe_name(named) if (named := asked.actor or asked.remedy) else ""
    runs = f"-{asked.runs}-runs" if asked.runs else ""
    for name in asked.only or sources:
        source = sources[name].model_copy(update={"path": asked.texts / Path(sources[name].path).name})
        folder = asked.out / str(name)
        try:
            results = animask.run(study.overridden({**changed, "stories": [source], "out": folder}))
        except animask.AnimaskError as error:
            parser.exit(3 if isinstance(error, animask.Stopped) else 2, f"{name}: {error}\n")
        if failed := [replay.error for replay in results.replays if replay.status != "done"]:
            parser.exit(2, f"{name}: {failed[0]}\n")
        # The folder shows only what was last asked of it, and the second labeller needs the text of all.
        file = f"{name}{runs}.zip"
        animask.export(folder, format="bundle", out=asked.out / (f"{addition}--{file}" if addition else file))
        animask.export(folder, format="bundle-no-text", out=bundles / addition / file)


if __name__ == "__main__":
    main()
