"""The audit that every disclosure must pass: a check for the canon's wording, then a second opinion.

A disclosure is blocked if it shares a run of words with the canon that the opening lacks, or if the auditor
thinks that it tells a later choice or outcome, hints at a surprise to someone who did not know it, or gives no
answer.
"""

from collections.abc import Sequence

from animask.core.records import Unmeasured
from animask.languages.rules import rules_of
from animask.languages.words import terms, units
from animask.models.model import Model
from animask.models.prompting import Prompt, prompt_file
from animask.models.structured.choosing import Question, choose
from animask.worlds.canon import Canon, Disclosure
from animask.worlds.schema import World

_SURE = 0.9
"""The probability needed to pass. It is high: a false block loses a detail, but a false pass leaks the canon."""

_EXTRA_UNITS_FOR_A_SECRET = 2


class Auditor:
    """Its model sees none of the story's text, only a list of what the story keeps back."""

    def __init__(self, world: World, canon: Canon, model: Model, seed: int) -> None:
        self._world, self._model, self._seed = world, model, seed
        self._surprises = canon.surprises
        self._before = _spaced(units(" ".join(world.passages)))
        self._after = _spaced(units(" ".join(canon.paragraphs)))

    async def audited(self, offer: Disclosure) -> Disclosure:
        objection = self._quotes(offer) or await self._objection(offer)
        reason = (
            objection
            or "It shares no wording with the canon, and the auditor found no later choice or outcome."
        )
        return offer.model_copy(update={"passed": not objection, "reason": reason})

    def _quotes(self, offer: Disclosure) -> str:
        rules = rules_of(self._world.language)
        words, runs = units(offer.text), rules.quoted_runs
        if offer.kind == "secret":  # Its owner knew it all along, and must be able to name the things in it.
            runs = ((max(length for length, _ in runs) + _EXTRA_UNITS_FOR_A_SECRET, 0),)
        for length, content_words in ((len(words), 0), *runs):
            for start in range(len(words) - length + 1):
                run = words[start : start + length]
                only_after = _spaced(run) in self._after and _spaced(run) not in self._before
                if only_after and len(terms(rules.space.join(run))) >= content_words:
                    return f"It shares wording with the canon: “{rules.space.join(run)}”."
        return ""

    async def _objection(self, offer: Disclosure) -> str:
        world = self._world
        words = prompt_file("worlds", "audit", world.language)
        # A character may be told what they already know.
        kept_back = [one.text for one in self._surprises if offer.who not in one.known_to]
        prompt = Prompt(
            (words("auditor"),),
            (
                words("story", names=world.names, tension=world.ledger.tension),
                words("surprises", surprises=kept_back) if kept_back else "",
                words("statement", offer=offer),
            ),
        )
        questions = [
            Question("tells", words("tells"), ("A", "B", "C", "D")),
            Question("spoils", words("spoils")),
            *([Question("reveals", words("reveals"))] if kept_back else []),
        ]
        found = await choose(
            self._model, "audit", prompt, questions, world.language, seed=self._seed, urgent=True
        )
        if isinstance(found, Unmeasured):
            return f"The audit's reply was {found.reason}."
        allowed = "AB" if offer.kind == "fixture" else "A"
        if sum(map(found["tells"].odds, allowed)) < _SURE:
            return f"It may tell of something after the freeze. {found['tells'].reason}".strip()
        if found["spoils"].odds("no") < _SURE:
            return f"It may give the outcome away. {found['spoils'].reason}".strip()
        if kept_back and found["reveals"].odds("no") < _SURE:
            return f"It may give away what the story keeps back. {found['reveals'].reason}".strip()
        return ""


def _spaced(words: Sequence[str]) -> str:
    return f" {' '.join(words)} "
