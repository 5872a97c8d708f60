"""A trained head: logistic regression from a judge's next-token log probabilities to a label.

A small model's own choice of label is biased, but the odds that it gives a few hundred tokens say much more.
A head belongs to one set of weights and one prompt. The scripts in training/ fit it.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from animask.core.errors import InputError
from animask.core.records import Record
from animask.core.seeds import digest

FORMAT = 2
FOLDER = Path(__file__).with_name("heads")
LOGPROBS = 1000
"""How many of the likeliest next tokens a head needs to see."""


class Readout(Record):
    """One question's regression: for each label, a weight for each feature, and a bias."""

    weights: dict[str, tuple[float, ...]]
    biases: dict[str, float]

    def probabilities(self, features: Sequence[float]) -> dict[str, float]:
        scores = {
            label: self.biases[label]
            + sum(weight * value for weight, value in zip(row, features, strict=True))
            for label, row in self.weights.items()
        }
        best = max(scores.values())
        odds = {label: math.exp(score - best) for label, score in scores.items()}
        total = sum(odds.values())
        return {label: value / total for label, value in odds.items()}


class HeldOutScore(Record):
    """Exact agreement on items that had no part in fitting."""

    right: int
    items: int


class Head(Record):
    format: int = FORMAT
    weights: str
    """The judge's `Traits.weights`."""
    prompt: str
    """The hash of the prompt that the log probabilities came from."""
    tokens: tuple[int, ...]
    level: Readout
    stance: Readout
    trained_on: int
    held_out: HeldOutScore | None = None
    """Of the level, on real actor output alone, since that is what a study judges. None until it has been measured."""


def features(logprobs: Mapping[int, float], tokens: Sequence[int]) -> list[float]:
    """A token that is not listed is at most as likely as the last one that is."""
    floor = min(logprobs.values())
    values = [logprobs.get(token, floor) for token in tokens]
    mean = sum(values) / len(values)
    return [value - mean for value in values]


def read_head(path: Path) -> Head:
    fields = json.loads(path.read_text("utf-8"))
    if fields["format"] > FORMAT:
        raise InputError(
            f"{path} was written by a newer animask (format {fields['format']}). Upgrade animask."
        )
    return Head.model_validate(fields)


@cache
def shipped() -> tuple[Head, ...]:
    return tuple(read_head(path) for path in sorted(FOLDER.glob("*.json")))


def identities(weights: str) -> list[str]:
    """Of this model's heads, for the keys of what they labelled."""
    own = (head for head in (shipped() if weights else ()) if head.weights == weights)
    return [digest(head.model_dump_json(include={"tokens", "level", "stance"})) for head in own]


def find_head(weights: str, prompt: str) -> Head | None:
    if not weights:
        return None
    return next((head for head in shipped() if (head.weights, head.prompt) == (weights, prompt)), None)
