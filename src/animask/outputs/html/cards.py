"""A card as headed lists of claims, each with the passage that supports it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from animask.languages.words import Language
from animask.models.prompting import prompt_file, prompt_hashes
from animask.storage.design import Design
from animask.worlds.schema import Card, Claim, Relation, Rule, Secret, World
from animask.worlds.transforms.renaming import renamed


@dataclass(frozen=True)
class CardEntry:
    text: str
    lead: str = ""
    """What the text is about: a rule's situation, or the other person in a relation."""
    after: str = ""
    source: int | None = None
    disclosed: bool = False


Sections = dict[str, list[CardEntry]]


def persona_of(card: Card) -> Sections:
    persona = card.persona
    own = [Claim(text=persona.instructions)] if persona.instructions else []
    return _sections(
        {
            "Instructions": own,
            "Traits": persona.traits,
            "Values": persona.values,
            "Self-view": persona.self_view,
            "Speech": persona.speech,
            "Sore points": persona.sore_points,
            "Habits": persona.rules,
            "Relations": persona.relations,
            "Motivation": [persona.motivation],
            "Goal": [persona.goal],
        }
    )


def cast_as_played(world: World, masks: Mapping[str, str], recast: Card | None = None) -> dict[str, Card]:
    """The cards by name, as a replay with masked names or a recast role had them."""
    own = (*world.cast, recast) if recast else world.cast
    cards = (renamed(card, masks) if masks else card for card in own)
    return {card.name: card for card in cards}


def persona_block(card: Card, language: Language, design: Design) -> str:
    """The persona as the actor read it. Empty if the study used another wording than today's."""
    name = f"replay/card.{language}"
    if design.prompts.get(name) != prompt_hashes()[name]:
        return ""
    return prompt_file("replay", "card", language)("persona", name=card.name, persona=card.persona)


def knowledge_of(card: Card) -> Sections:
    known = card.knowledge
    return _sections(
        {
            "Body": known.body,
            "Memories": known.memories,
            "Turning points": known.turning_points,
            "Secrets": known.secrets,
            "At the freeze": [known.state],
            "Names never heard": [
                Claim(text=f"{one.name}, known as {one.instead}") for one in known.unknown_names
            ],
        }
    )


def thoughts_of(world: World, card: Card) -> Sections:
    return _sections({"Unspoken thoughts": [one for one in world.thoughts if one.who == card.name]})


def pages_of(world: World, card: Card) -> Sections:
    """For a brief card, whose actor reads these in place of memories."""
    if not world.word_for_word:
        return {}
    count = len(card.knowledge.witnessed)
    return {"Witnessed": [CardEntry(f"{count} of the {len(world.passages)} passages before the freeze")]}


def _sections(groups: dict[str, Iterable[Claim | Rule | None]]) -> Sections:
    entries = {name: [_entry(claim) for claim in claims if claim] for name, claims in groups.items()}
    return {name: found for name, found in entries.items() if found}


def _entry(claim: Claim | Rule) -> CardEntry:
    if isinstance(claim, Rule):
        return CardEntry(
            claim.then, claim.when.rstrip(".,。，"), source=claim.source, disclosed=claim.disclosed
        )
    lead = claim.to if isinstance(claim, Relation) else ""
    shared = (
        f"shared with {', '.join(claim.shared_with)}"
        if isinstance(claim, Secret) and claim.shared_with
        else ""
    )
    return CardEntry(claim.text, lead, shared, claim.source, claim.disclosed)


def cited(world: World) -> dict[int, str]:
    """The passages that the cards point to. A novel's other passages would outweigh the whole report."""
    numbers = {
        entry.source
        for card in world.cast
        for entries in (persona_of(card) | knowledge_of(card)).values()
        for entry in entries
        if entry.source and 1 <= entry.source <= len(world.passages)
    }
    return {number: world.passages[number - 1] for number in sorted(numbers) if world.passages[number - 1]}
