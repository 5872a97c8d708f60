"""Writing a brief card: one sentence for each of a few plain questions, which is what a small model does well.

It is written from the passages that its owner witnessed, so it can hold nothing else. Asked to cite a passage,
such a model retells it instead of drawing a trait from it, so its lines have no source.
"""

import re
from dataclasses import dataclass

from animask.models.structured.shapes import clause
from animask.worlds.build.cast import Cast
from animask.worlds.build.chronicle import Chronicle
from animask.worlds.build.person import Person
from animask.worlds.build.stage import Stage
from animask.worlds.build.story_context import StoryContext
from animask.worlds.names import in_a_key
from animask.worlds.schema import Card, Claim, Persona, Relation, Rule

_STUTTER = re.compile(r"\b(\w+) and \1\b")
_NATURE: tuple[str, ...] = ("identity", "strength", "flaw", "values", "way_of_talking", "under_pressure")


@dataclass(frozen=True)
class BriefCardWriter:
    context: StoryContext
    cast: Cast
    stage: Stage
    chronicle: Chronicle

    async def write(self, person: Person) -> Card:
        others = [name for name in self.cast.names if name != person.name]
        feelings = {
            f"feeling{number}_about_{in_a_key(name)}"[:60]: name for number, name in enumerate(others, 1)
        }
        found = await self._answers(person, feelings)

        def claims(*fields: str) -> tuple[Claim, ...]:
            return tuple(Claim(text=text) for text in dict.fromkeys(map(found.get, fields)) if text)

        pressed = self.context.words("persona")("pressed")
        persona = Persona(
            traits=claims("strength", "flaw"),
            values=claims("values"),
            speech=claims("way_of_talking"),
            rules=tuple(
                Rule(topic="conflict", when=pressed, then=one.text) for one in claims("under_pressure")
            ),
            relations=tuple(
                Relation(to=name, text=one.text) for field, name in feelings.items() for one in claims(field)
            ),
            motivation=next(iter(claims("motive")), None),
            goal=next(iter(claims("wants_now")), None),
        )
        return Card(
            name=person.name,
            aliases=person.aliases,
            place=self.stage.places[0 if person.name in self.stage.present else 1].name,
            persona=persona,
            knowledge=await self.chronicle.known_to(person.name, claims("identity")),
        )

    async def _answers(self, person: Person, feelings: dict[str, str]) -> dict[str, str]:
        words = self.context.words("persona")
        shown, asked = self.chronicle.witnesses.shared_by([person.name]), _NATURE
        if any(shown.passages):
            asked = (*_NATURE, *feelings, "motive", "wants_now")
        else:  # They have only been told of. What they want could come only from what they do not know.
            shown, feelings = self.context, {}
        question = words("brief"), words("brief_of", name=person.name, feelings=feelings)
        answers = await shown.texts("brief_card", question, dict.fromkeys(asked, clause(50)), person.names)
        return {field: _STUTTER.sub(r"\1", text) for field, text in answers.items()}
