"""Writing a brief card: one sentence for each of a few plain questions, which is what a small model does well.

Asked to cite a passage, such a model retells it instead of drawing a trait from it, so sources are found by wording.
"""

import re
from dataclasses import dataclass

from animask.models.asking import obtain
from animask.models.model import Request
from animask.models.shapes import clause, closed
from animask.worlds.cast import Cast, Person
from animask.worlds.chronicle import Chronicle
from animask.worlds.digest import Digest, required
from animask.worlds.stage import Stage
from animask.worlds.support import Support
from animask.worlds.world import Card, Claim, Persona, Relation, Rule

_TASK = "brief_card"
_BEFORE_RELATIONS = ("identity", "strength", "flaw", "values", "way_of_talking", "under_pressure")


@dataclass(frozen=True)
class BriefCardWriter:
    digest: Digest
    cast: Cast
    stage: Stage
    support: Support
    chronicle: Chronicle

    async def write(self, person: Person) -> Card:
        others = [name for name in self.cast.names if name != person.name]
        feelings = {_field(number, name): name for number, name in enumerate(others, 1)}
        found = await self._answers(person, feelings)

        def claims(*fields: str) -> tuple[Claim, ...]:
            texts = dict.fromkeys(
                found[field]
                for field in fields
                if found[field] and not self.support.names_a_stranger(found[field])
            )
            return tuple(Claim(text=text, source=self.support.nearest(text, person.names)) for text in texts)

        pressed = self.digest.words("persona")("pressed")
        persona = Persona(
            traits=claims("strength", "flaw"),
            values=claims("values"),
            speech=claims("way_of_talking"),
            rules=tuple(
                Rule(topic="conflict", when=pressed, then=one.text, source=one.source)
                for one in claims("under_pressure")
            ),
            relations=tuple(
                Relation(to=name, text=one.text, source=one.source)
                for field, name in feelings.items()
                for one in claims(field)
            ),
            motivation=next(iter(claims("motive")), None),
            goal=next(iter(claims("wants_now")), None),
        )
        return Card(
            name=person.name,
            aliases=person.aliases,
            place=self.stage.places[0 if person.name in self.stage.present else 1].name,
            persona=persona,
            knowledge=self.chronicle.known_to(person.name, claims("identity")),
        )

    async def _answers(self, person: Person, feelings: dict[str, str]) -> dict[str, str]:
        digest, words = self.digest, self.digest.words("persona")
        sentence = {"type": "string", **clause(50)}
        fields = dict.fromkeys((*_BEFORE_RELATIONS, *feelings, "motive", "wants_now"), sentence)
        prompt = digest.prompt(person.names).then(
            words("brief"), words("brief_of", name=person.name, feelings=feelings)
        )
        request = Request(
            _TASK,
            prompt.messages,
            {"title": _TASK, **closed(fields)},
            max_tokens=600,
            seed=digest.seed,
            urgent=True,
        )
        answers, _ = await obtain(digest.model, request, dict[str, str])
        return required(answers)


def _field(number: int, name: str) -> str:
    """With the name in it, so that the answer is about that person. Some providers take only plain keys."""
    return "_".join((f"feeling{number}_about", *re.findall("[A-Za-z]+", name)))[:60]
