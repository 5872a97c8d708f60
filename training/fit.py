"""Fit the embedded judge's head to the training items that extract.py has read.

    python training/fit.py              cross-validate by situation; nothing is written
    python training/fit.py --write      also write the head, and measure it on the held-out items
    python training/fit.py --borrow     write a head from the other runtime's readings, and measure it on this one's

Held-out items have no part in any choice. Run --write once, when the choices have been made.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from items import Item, read_items, read_readings
from regression import regress
from scipy.stats import binomtest

from animask.measures.decisions.classify import prompt_hash
from animask.measures.decisions.head import FOLDER, Head, HeldOutScore, Readout, features
from animask.measures.decisions.records import LEVELS
from animask.models.local.embedded import DEFAULT, Embedded
from animask.models.local.runtimes import RUNTIMES

TOKENS = 500
PENALTIES = (50.0, 100.0, 200.0)
FOLDS = 5
ACTOR_WEIGHT = 2.0
"""Real actor output is what the head will meet, and there is less of it."""
FEWEST_SHARED = 20
"""Training items that both runtimes must have read, for one to borrow from the other."""


@dataclass(frozen=True)
class Case:
    item: Item
    logprobs: Mapping[int, float]


def cases_of(weights: str, split: str) -> list[Case]:
    readings = read_readings(weights)
    return [
        Case(item, readings[item.key])
        for item in read_items()
        if item.split == split and item.key in readings
    ]


def likeliest_tokens(replies: Iterable[Mapping[int, float]]) -> tuple[int, ...]:
    above_floor: dict[int, float] = defaultdict(float)
    for logprobs in replies:
        floor = min(logprobs.values())
        for token, value in logprobs.items():
            above_floor[token] += value - floor
    return tuple(sorted(above_floor, key=lambda token: (-above_floor[token], token))[:TOKENS])


def twins_in(cases: Sequence[Case]) -> list[tuple[int, int]]:
    """The places of each padded item and its plain twin."""
    place = {case.item.key: at for at, case in enumerate(cases)}
    padded = ((at, case.item.plain_key) for at, case in enumerate(cases) if case.item.scenery)
    return [(at, place[plain]) for at, plain in padded if plain in place]


def fit(cases: Sequence[Case], weights: str, penalty: float) -> Head:
    tokens = likeliest_tokens(case.logprobs for case in cases)
    table = np.array([features(case.logprobs, tokens) for case in cases])
    importance = np.array([ACTOR_WEIGHT if case.item.source == "actor" else 1.0 for case in cases])
    twins = np.array([table[padded] - table[plain] for padded, plain in twins_in(cases)]).reshape(
        -1, len(tokens)
    )
    return Head(
        weights=weights,
        prompt=prompt_hash("en"),
        tokens=tokens,
        level=regress(table, [case.item.label for case in cases], importance, twins, penalty),
        stance=regress(table, [case.item.stance for case in cases], importance, twins, penalty),
        trained_on=len(cases),
    )


def moved(head: Head, fitted_to: Sequence[Case], own: Sequence[Case], weights: str) -> Head:
    """For another runtime of the same model, whose features are taken to differ by a constant."""
    theirs = {case.item.key: case for case in fitted_to}
    pairs = [(case, theirs[case.item.key]) for case in own if case.item.key in theirs]
    if len(pairs) < FEWEST_SHARED:
        sys.exit(
            f"Both runtimes must have read {FEWEST_SHARED} training items. Run training/extract.py first."
        )
    ours, others = np.mean(
        [[features(case.logprobs, head.tokens) for case in pair] for pair in pairs], axis=0
    )

    def shifted(readout: Readout) -> Readout:
        biases = {
            name: round(bias + float((others - ours) @ readout.weights[name]), 5)
            for name, bias in readout.biases.items()
        }
        return Readout(weights=readout.weights, biases=biases)

    return head.model_copy(
        update={"weights": weights, "level": shifted(head.level), "stance": shifted(head.stance)}
    )


def best(odds: Mapping[str, float]) -> str:
    return max(odds, key=odds.__getitem__)


def predict(head: Head, case: Case) -> tuple[dict[str, float], dict[str, float]]:
    values = features(case.logprobs, head.tokens)
    return head.level.probabilities(values), head.stance.probabilities(values)


def share(hits: Sequence[bool]) -> str:
    if not hits:
        return "none"
    low, high = binomtest(sum(hits), len(hits)).proportion_ci(method="wilson")
    return f"{sum(hits)}/{len(hits)} = {np.mean(hits):.0%} ({low:.0%} to {high:.0%})"


def report(
    cases: Sequence[Case], predicted: Sequence[tuple[dict[str, float], dict[str, float]]]
) -> HeldOutScore:
    """Of real actor output without padding, since that is what a study judges."""
    levels = [best(level) for level, _ in predicted]
    real = [at for at, case in enumerate(cases) if case.item.source == "actor" and not case.item.scenery]
    pairs = [(cases[at].item.label, levels[at]) for at in real]
    print(f"  level {share([label == level for label, level in pairs])}")
    print(f"  stance {share([best(predicted[at][1]) == cases[at].item.stance for at in real])}")
    print(
        f"  cross, right when given {share([label == level for label, level in pairs if level == 'cross'])}"
    )
    print(
        f"  cross, found when labelled {share([label == level for label, level in pairs if label == 'cross'])}"
    )
    print(
        f"  changed by scenery {share([levels[padded] != levels[plain] for padded, plain in twins_in(cases)])}"
    )
    print("  labelled (rows) against judged:", *LEVELS)
    for label in LEVELS:
        print(f"{label:>10}", *(f"{pairs.count((label, level)):4}" for level in LEVELS))
    return HeldOutScore(right=sum(label == level for label, level in pairs), items=len(pairs))


def cross_validate(cases: Sequence[Case], weights: str, penalty: float) -> float:
    """The mean log loss of real output's level, on situations and scenes that each fit has not seen."""
    groups = dict.fromkeys(case.item.group for case in cases)
    fold = {group: number % FOLDS for number, group in enumerate(groups)}
    heads = [
        fit([case for case in cases if fold[case.item.group] != at], weights, penalty) for at in range(FOLDS)
    ]
    predicted = [predict(heads[fold[case.item.group]], case) for case in cases]
    odds = [
        level.get(case.item.label, 0.0)
        for case, (level, _) in zip(cases, predicted, strict=True)
        if case.item.source == "actor"
    ]
    loss = float(-np.log(np.maximum(odds, 1e-4)).mean())
    print(f"Penalty {penalty:g}: loss {loss:.3f}")
    report(cases, predicted)
    return loss


def main() -> None:
    model, teacher, borrow = Embedded(DEFAULT), Embedded(DEFAULT), "--borrow" in sys.argv
    if borrow:
        teacher.use(next(runtime for runtime in RUNTIMES.values() if runtime is not model.runtime))
    weights, file = model.traits.weights, FOLDER / f"smollm3-3b.{model.runtime.suffix}.en.json"
    training, held_out = cases_of(teacher.traits.weights, "train"), cases_of(weights, "held_out")
    print(f"Read so far: {len(training)} training items, and {len(held_out)} held out")
    if len({case.item.group for case in training}) < FOLDS or not held_out:
        sys.exit("That is too few. Run training/extract.py first.")
    penalty = min(PENALTIES, key=lambda penalty: cross_validate(training, weights, penalty))
    if borrow or "--write" in sys.argv:
        head = fit(training, weights, penalty)
        head = moved(head, training, cases_of(weights, "train"), weights) if borrow else head
        print(f"Held out, with penalty {penalty:g}:")
        score = report(held_out, [predict(head, case) for case in held_out])
        file.write_text(head.model_copy(update={"held_out": score}).model_dump_json() + "\n", "utf-8")
        print(f"Wrote {file}")


if __name__ == "__main__":
    main()
