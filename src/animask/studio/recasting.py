"""Correcting who is in a world: new names, new characters and fewer of them."""

from collections.abc import Mapping, Sequence

from animask.worlds.canon import Canon, Frozen
from animask.worlds.names import mentions
from animask.worlds.schema import Aim, Card, World
from animask.worlds.transforms.renaming import renamed


def with_cast(frozen: Frozen, cast: Sequence[Card], former: Sequence[str | None]) -> Frozen:
    """`former` has each card's name in the world so far, and None for a new one. The story's text stays."""
    world = frozen.world
    names = {old: card.name for old, card in zip(former, cast, strict=True) if old in world.names and old}
    now = {card.name for card in cast}
    gone = set(world.names) - set(names)
    ledger = world.ledger.model_copy(
        update={"aims": tuple(one for one in world.ledger.aims if one.who not in gone)}
    )
    # A name that stays stands for itself, or "Quill" would be replaced within "Nessa Quill".
    staying = (*now, *(minor.name for minor in world.minors))
    spellings = {name: name for name in staying} | names if any(a != b for a, b in names.items()) else {}
    cards = tuple(
        _card(card, old, world, spellings, gone - now) for card, old in zip(cast, former, strict=True)
    )
    rest = renamed(world.model_copy(update={"cast": (), "passages": (), "ledger": ledger}), spellings)
    aims = (
        Aim(who=card.name, text=card.persona.goal.text)
        for card, old in zip(cards, former, strict=True)
        if old not in names and card.persona.goal
    )
    changes = {
        "title": world.title,
        "cast": cards,
        "passages": world.passages,
        "thoughts": tuple(one.model_copy(update={"who": names.get(one.who or "")}) for one in world.thoughts),
        "minors": tuple(minor for minor in rest.minors if minor.name not in now),
        "ledger": rest.ledger.model_copy(update={"aims": (*rest.ledger.aims, *aims)}),
    }
    canon = frozen.canon and _canon(frozen.canon, names)
    return frozen.model_copy(update={"world": rest.model_copy(update=changes), "canon": canon})


def _card(card: Card, old: str | None, world: World, spellings: Mapping[str, str], gone: set[str]) -> Card:
    """The old name stays as an alias if the story's text uses it."""
    relations = tuple(one for one in card.persona.relations if one.to not in gone)
    secrets = tuple(
        one.model_copy(update={"shared_with": tuple(name for name in one.shared_with if name not in gone)})
        for one in card.knowledge.secrets
    )
    unheard = card.knowledge.unknown_names
    halves = {
        "persona": card.persona.model_copy(update={"relations": relations}),
        "knowledge": card.knowledge.model_copy(update={"secrets": secrets}),
    }
    in_the_text = old and old != card.name and mentions([old], "\n".join(world.passages))
    reused = set(spellings.values())
    aliases = (*card.aliases, *([old] if old and in_the_text and old not in reused else []))
    names = {"name": card.name, "aliases": tuple(one for one in dict.fromkeys(aliases) if one != card.name)}
    card = renamed(card.model_copy(update=halves), spellings).model_copy(update=names)
    # The story's text keeps the old names, so those stay hidden too.
    unknown = tuple(dict.fromkeys((*card.knowledge.unknown_names, *unheard)))
    return card.model_copy(update={"knowledge": card.knowledge.model_copy(update={"unknown_names": unknown})})


def _canon(canon: Canon, names: Mapping[str, str]) -> Canon:
    """The auditor must still know who already knows each surprise."""
    surprises = (
        one.model_copy(update={"known_to": tuple(names.get(name, name) for name in one.known_to)})
        for one in canon.surprises
    )
    disclosures = (
        one.model_copy(update={"who": one.who and names.get(one.who, one.who)}) for one in canon.disclosures
    )
    return canon.model_copy(update={"surprises": tuple(surprises), "disclosures": tuple(disclosures)})
