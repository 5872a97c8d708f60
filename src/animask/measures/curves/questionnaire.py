"""The questions of the story curves, for a judge that writes its answers and for one read by its probabilities.

Asked for a digit, a small model gives a dark passage the middle of the scale. It tells plain words apart, so
it gets a word for each step.

The five words stand for 1, 2.5, 4, 5.5 and 7, and the rating is their mean under the judge's odds.
"""

from collections.abc import Mapping
from typing import get_args

from animask.measures.curves.records import CURVE_SCALES, CurveScale, Ending
from animask.models.model import Model
from animask.models.prompting import prompt_file
from animask.models.structured.choosing import Choice, Question
from animask.replay.events import Outcome
from animask.worlds.schema import World

_DIGITS = ("1", "2", "3", "4", "5", "6", "7")
_WORDS: Mapping[CurveScale, tuple[str, ...]] = {
    "mood": ("bleak", "somber", "mixed", "hopeful", "joyful"),
    "intensity": ("uneventful", "quiet", "tense", "dramatic", "violent"),
    "tension": ("untouched", "raised", "pressing", "nearly", "settled"),
    "warmth": ("hostile", "strained", "neutral", "friendly", "loving"),
}
"""Evenly spaced from 1 to 7."""
_ENDINGS = {"answered": "resolved", "open": "unresolved", "moot": "dissolved"}
_OUTCOMES = {
    "unmet": "open",
    "achieved": "achieved",
    "failed": "failed",
    "changed": "transformed",
    "moot": "moot",
}


class InNumbers:
    def __init__(self, world: World) -> None:
        self._world, self._words = world, prompt_file("probes", "curves", world.language)

    def instructions(self) -> str:
        return self._words("instructions")

    def scales(self) -> list[Question]:
        return [Question(scale, self._words("scale", scale=scale), _DIGITS) for scale in CURVE_SCALES]

    def score(self, scale: CurveScale, choice: Choice) -> float:
        return choice.expected

    def at_the_end(self) -> list[Question]:
        """The ending, and then each aim."""
        outcomes = ("open", *get_args(Outcome))
        aims = enumerate(self._world.ledger.aims, 1)
        return [
            Question("ending", self._words("ending"), get_args(Ending)),
            *(Question(f"aim{at}", self._words("aim", aim=aim), outcomes) for at, aim in aims),
        ]

    def meaning(self, question: Question, choice: Choice) -> str:
        return choice.option


class InWords(InNumbers):
    def instructions(self) -> str:
        return self._words("in_words", scales=_WORDS, endings=list(_ENDINGS), outcomes=list(_OUTCOMES))

    def scales(self) -> list[Question]:
        return [
            Question(one, self._words("scale_begun", scale=one), _WORDS[one], begun=True)
            for one in CURVE_SCALES
        ]

    def score(self, scale: CurveScale, choice: Choice) -> float:
        return sum((1 + 1.5 * step) * choice.odds(word) for step, word in enumerate(_WORDS[scale]))

    def at_the_end(self) -> list[Question]:
        words, ledger = self._words, self._world.ledger
        return [
            Question("ending", words("ending_begun", tension=ledger.tension), tuple(_ENDINGS), begun=True),
            *(
                Question(f"aim{at}", words("aim_begun", aim=aim), tuple(_OUTCOMES), begun=True)
                for at, aim in enumerate(ledger.aims, 1)
            ),
        ]

    def meaning(self, question: Question, choice: Choice) -> str:
        return (_ENDINGS if question.name == "ending" else _OUTCOMES)[choice.option]


def questionnaire(world: World, judge: Model) -> InNumbers:
    return InWords(world) if judge.traits.probabilities else InNumbers(world)
