"""Writing a full card: what a character knows, and who they are. Each claim cites its passage."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from animask.core.concurrency import both
from animask.models.structured.asking import Task
from animask.models.structured.shapes import ONE_SENTENCE, Limits, Shape, count, one_of, opening, some_of
from animask.worlds.build.cast import Cast
from animask.worlds.build.person import Person
from animask.worlds.build.stage import Stage
from animask.worlds.build.story_context import StoryContext
from animask.worlds.build.witnessing import Witnesses
from animask.worlds.schema import Card, Claim, Knowledge, Persona, Relation, Rule, Secret, Topic


class _Cited(Shape):
    text: str
    at: int


class _Secret(_Cited):
    shared_with: tuple[str, ...] = ()


class _Knowledge(Shape):
    body: tuple[_Cited, ...]
    memories: tuple[_Cited, ...]
    turning_points: tuple[_Cited, ...]
    secrets: tuple[_Secret, ...]
    state: _Cited
    place: str = ""
    condition: Literal["awake", "asleep"]


class _Rule(Shape):
    topic: Topic
    when: str
    then: str
    at: int


class _Relation(Shape):
    to: str
    text: str
    at: int


class _Persona(Shape):
    traits: tuple[_Cited, ...]
    values: tuple[_Cited, ...]
    self_view: tuple[_Cited, ...]
    speech: tuple[_Cited, ...]
    sore_points: tuple[_Cited, ...]
    rules: tuple[_Rule, ...]
    relations: tuple[_Relation, ...] = ()
    motivation: _Cited
    goal: _Cited


_KNOWLEDGE = Task("knowledge", _Knowledge, room=1400, urgent=True)
_PERSONA = Task("persona", _Persona, room=1400, urgent=True)

_FULL: Limits = {
    **dict.fromkeys(("traits", "values", "body"), count(4, least=1)),
    **dict.fromkeys(("self_view", "speech", "sore_points"), count(2, least=1)),
    "rules": count(15, least=5),
    "memories": count(16),
    "turning_points": count(3),
    "secrets": count(4),
}


@dataclass(frozen=True)
class CardWriter:
    context: StoryContext
    cast: Cast
    stage: Stage
    witnesses: Witnesses

    async def write(self, person: Person) -> Card:
        words = self.context.words("persona")
        for_persona, for_knowledge = self._texts(person.name)
        others = [name for name in self.cast.names if name != person.name]
        here, *elsewhere = (place.name for place in self.stage.places)
        place = here if person.name in self.stage.present else elsewhere[0]
        limits = {
            **_FULL,
            **{name: {**ONE_SENTENCE, **opening(words("first_person"))} for name in ("text", "then")},
            "when": {**ONE_SENTENCE, **opening(words("when"))},
            "shared_with": some_of(others),
            "to": one_of(others),
            "relations": count(len(others), least=1),
            "place": None if place == here or len(elsewhere) == 1 else one_of(elsewhere),
        }
        question = words("persona", name=person.name)
        asked = self.context.words("knowledge")("knowledge", name=person.name)
        known, found = await both(
            for_knowledge.ask(_KNOWLEDGE, asked, limits, about=person.names),
            for_persona.ask(_PERSONA, question, limits, about=person.names),
        )
        return Card(
            name=person.name,
            aliases=person.aliases,
            place=known.place or place,
            condition=known.condition,
            persona=_persona(found, others),
            knowledge=_knowledge(known, self.witnesses.passages[person.name]),
        )

    def _texts(self, name: str) -> tuple[StoryContext, StoryContext]:
        """To write the persona from, and the knowledge. A large model reads all, and is reviewed afterwards."""
        if not self.context.model.traits.small:
            return self.context, self.context
        return self.witnesses.shared_by([name]), self.witnesses.shared_by([name], thoughts=False)


def _persona(found: _Persona, others: list[str]) -> Persona:
    rules = {rule.then: rule for rule in found.rules if rule.when and rule.then}.values()
    relations = {relation.to: relation for relation in reversed(found.relations) if relation.text}
    return Persona(
        traits=_claims(found.traits),
        values=_claims(found.values),
        self_view=_claims(found.self_view),
        speech=_claims(found.speech),
        sore_points=_claims(found.sore_points),
        rules=tuple(Rule(topic=rule.topic, when=rule.when, then=rule.then, source=rule.at) for rule in rules),
        relations=tuple(
            Relation(to=name, text=relation.text, source=relation.at)
            for name in others
            if (relation := relations.get(name))
        ),
        motivation=_claim(found.motivation),
        goal=_claim(found.goal),
    )


def _knowledge(known: _Knowledge, witnessed: tuple[int, ...]) -> Knowledge:
    return Knowledge(
        memories=_claims(known.memories),
        turning_points=_claims(known.turning_points),
        secrets=tuple(
            Secret(text=secret.text, source=secret.at, shared_with=tuple(dict.fromkeys(secret.shared_with)))
            for secret in known.secrets
            if secret.text
        ),
        body=_claims(known.body),
        state=_claim(known.state),
        witnessed=witnessed,
    )


def _claim(cited: _Cited) -> Claim | None:
    return Claim(text=cited.text, source=cited.at) if cited.text else None


def _claims(cited: Iterable[_Cited]) -> tuple[Claim, ...]:
    return tuple(filter(None, map(_claim, {claim.text: claim for claim in cited}.values())))
