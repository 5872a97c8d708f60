"""Run the study story by story, and write each story's bundle as soon as it is finished."""

import argparse
from pathlib import Path

import animask

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m studies.findings.run", description=__doc__)
    parser.add_argument("texts", type=Path, help="the folder that holds the stories of study.toml")
    parser.add_argument("--study", type=Path, default=HERE / "study.toml", help="another study file")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME", help="some of the stories")
    parser.add_argument(
        "--out", type=Path, default=Path("animask-findings"), help="for the journals and reports"
    )
    parser.add_argument("--bundles", type=Path, help="for the bundles; by default beside the study file")
    parser.add_argument("--model", help="another model, such as mock:any")
    asked = parser.parse_args()
    try:
        study = animask.Study.from_file(asked.study)
    except animask.AnimaskError as error:
        parser.error(str(error))
    sources, model = {source.name: source for source in study.sources}, asked.model or study.model
    if unknown := [name for name in asked.only if name not in sources]:
        parser.error(f"{asked.study} has no story {unknown[0]!r}. It has {', '.join(map(str, sources))}")
    bundles = asked.bundles or asked.study.parent
    if model != study.model and bundles.resolve() == asked.study.parent.resolve():
        parser.error("another --model needs --bundles of its own, or it would write over the study's")

    for name in asked.only or sources:
        source = sources[name].model_copy(update={"path": asked.texts / Path(sources[name].path).name})
        folder = asked.out / str(name)
        try:
            results = animask.run(study.overridden({"stories": [source], "model": model, "out": folder}))
        except animask.AnimaskError as error:
            parser.exit(3 if isinstance(error, animask.Stopped) else 2, f"{name}: {error}\n")
        if failed := [replay.error for replay in results.replays if replay.status != "done"]:
            parser.exit(2, f"{name}: {failed[0]}\n")
        animask.export(folder, format="bundle-no-text", out=bundles / f"{name}.zip")


if __name__ == "__main__":
    main()
