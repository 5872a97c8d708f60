"""Writing a full card: what a character knows, and who they are. Each claim cites its passage."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from animask.models.asking import Task
from animask.models.shapes import ONE_SENTENCE, Limits, Shape, between, count, one_of, opening, some_of
from animask.together import both
from animask.worlds.cast import Cast, Person
from animask.worlds.digest import Digest
from animask.worlds.names import mentions
from animask.worlds.stage import Stage
from animask.worlds.support import Support
from animask.worlds.world import Card, Claim, Knowledge, Persona, Relation, Rule, Secret, Topic


class _Cited(Shape):
    text: str
    at: int


class _Secret(_Cited):
    shared_with: tuple[str, ...] = ()


class _Span(Shape):
    first: int
    last: int


class _Knowledge(Shape):
    witnessed: tuple[_Span, ...]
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


_KNOWLEDGE = Task("knowledge", _Knowledge, room=1100, urgent=True)
_PERSONA = Task("persona", _Persona, room=1400, urgent=True)

_FULL: Limits = {
    **dict.fromkeys(("traits", "values", "body"), count(4, least=1)),
    **dict.fromkeys(("self_view", "speech", "sore_points"), count(2, least=1)),
    "rules": count(15, least=5),
    "witnessed": count(20),
    "memories": count(10),
    "turning_points": count(3),
    "secrets": count(4),
}


@dataclass(frozen=True)
class CardWriter:
    digest: Digest
    cast: Cast
    stage: Stage
    support: Support

    async def write(self, person: Person) -> Card:
        digest = self.digest
        words = digest.words("persona")
        others = [name for name in self.cast.names if name != person.name]
        here, *elsewhere = (place.name for place in self.stage.places)
        place = here if person.name in self.stage.present else elsewhere[0]
        limits = {
            **_FULL,
            **dict.fromkeys(("first", "last"), between(1, len(digest.passages))),
            **{name: {**ONE_SENTENCE, **opening(words("first_person"))} for name in ("text", "then")},
            "when": {**ONE_SENTENCE, **opening(words("when"))},
            "shared_with": some_of(others),
            "to": one_of(others),
            "relations": count(len(others), least=1),
            "place": None if place == here or len(elsewhere) == 1 else one_of(elsewhere),
        }
        question = words("persona", name=person.name)
        asked = digest.words("knowledge")("knowledge", name=person.name)
        known, found = await both(
            digest.ask(_KNOWLEDGE, asked, limits, about=person.names),
            digest.ask(_PERSONA, question, limits, about=person.names),
        )
        return Card(
            name=person.name,
            aliases=person.aliases,
            place=known.place or place,
            condition=known.condition,
            persona=self._persona(found, others),
            knowledge=self._checked(person, known),
        )

    def _persona(self, found: _Persona, others: list[str]) -> Persona:
        source = self.support.source
        rules = {rule.then: rule for rule in found.rules if rule.when and rule.then}.values()
        relations = {relation.to: relation for relation in reversed(found.relations) if relation.text}
        return Persona(
            traits=self._claims(found.traits),
            values=self._claims(found.values),
            self_view=self._claims(found.self_view),
            speech=self._claims(found.speech),
            sore_points=self._claims(found.sore_points),
            rules=tuple(
                Rule(topic=rule.topic, when=rule.when, then=rule.then, source=source(rule.then, rule.at))
                for rule in rules
            ),
            relations=tuple(
                Relation(to=name, text=relation.text, source=source(relation.text, relation.at))
                for name in others
                if (relation := relations.get(name))
            ),
            motivation=self._claim(found.motivation),
            goal=self._claim(found.goal),
        )

    def _checked(self, person: Person, known: _Knowledge) -> Knowledge:
        """Only facts that the text bears out, from passages that the person witnessed or that tell of them."""
        shown = range(self.digest.verbatim_from + 1, len(self.digest.passages) + 1)
        witnessed = {number for span in known.witnessed for number in range(span.first, span.last + 1)}
        witnessed = witnessed.intersection(shown) | {note.at for note in self.digest.notes_on(person.names)}

        def theirs(claim: Claim) -> bool:
            source = claim.source or 1
            told = source in witnessed or mentions(person.names, self.digest.passages[source - 1]) > 0
            return told and self.support.bears_out(claim.text, source)

        secrets = (
            Secret(text=claim.text, source=claim.source, shared_with=tuple(dict.fromkeys(secret.shared_with)))
            for secret in known.secrets
            if (claim := self._claim(secret)) and self.support.bears_out(claim.text, claim.source or 1)
        )
        return Knowledge(
            memories=tuple(filter(theirs, self._claims(known.memories))),
            turning_points=tuple(filter(theirs, self._claims(known.turning_points))),
            secrets=tuple(secrets),
            body=self._claims(known.body),
            state=self._claim(known.state),
            witnessed=tuple(sorted(witnessed)),
        )

    def _claim(self, cited: _Cited) -> Claim | None:
        if not cited.text or self.support.names_a_stranger(cited.text):
            return None
        return Claim(text=cited.text, source=self.support.source(cited.text, cited.at))

    def _claims(self, cited: Iterable[_Cited]) -> tuple[Claim, ...]:
        return tuple(filter(None, map(self._claim, {claim.text: claim for claim in cited}.values())))
