"""A frozen character as a Character Card.

Only a `World` comes in, so the canon cannot. Of the world, a card holds what its owner may see: not the
ledger, the worldkeeper's background, coming events or another character's secrets.

The persona goes in `description` and `personality`, and the setting and knowledge in `scenario`. The frozen
card travels whole in `extensions.animask`, which is used on import unless the text has been edited.
"""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from animask.core.errors import InputError
from animask.core.files import save
from animask.languages.rules import rules_of
from animask.worlds.character_cards import png
from animask.worlds.character_cards.casting import role_in
from animask.worlds.character_cards.character import EXTENSION, FORMAT, seal
from animask.worlds.schema import Card, Claim, Relation, Rule, World
from animask.worlds.transforms.unknown_names import as_known, spellings_for

_PERSONA = ("values", "self_view", "speech", "sore_points", "rules", "relations", "motivation", "goal")
_KNOWLEDGE = ("body", "memories", "turning_points", "secrets", "state")


def write_character(
    world: World, name: str, path: str | os.PathLike[str], *, version: Literal[2, 3] = 3
) -> Path:
    """Write one of the cast as `.json` or `.png`. A V3 picture carries a V2 card too, for older programs."""
    path = Path(path)
    card = role_in(world, name)
    if version not in (2, 3):
        raise InputError(f"There is no Character Card V{version} to write. Choose 2 or 3.")
    if path.suffix.casefold() == ".json":
        return save(path, _json(world, card, version))
    if path.suffix.casefold() != ".png":
        raise InputError(f"A character card is written as JSON or PNG. End {path.name!r} in .json or .png.")
    cards = {"chara": _json(world, card, 2)} | ({"ccv3": _json(world, card, 3)} if version == 3 else {})
    return save(path, png.picture(card.name, cards))


def _json(world: World, card: Card, version: int) -> bytes:
    words = rules_of(world.language).card_wording
    # Knowledge goes in the scenario, which is never read back as persona.
    scenario = [world.description, _listed("facts", world.facts, words)]
    scenario += [_listed(name, getattr(card.knowledge, name), words) for name in _KNOWLEDGE]
    description = [card.persona.instructions]
    description += [_listed(name, getattr(card.persona, name), words) for name in _PERSONA]
    spellings = tuple(spellings_for(card.knowledge.unknown_names, world.people).items())
    state = card.knowledge.state.text if card.knowledge.state else ""
    data: dict[str, Any] = {
        "name": card.name,
        "description": "\n\n".join(filter(None, description)),
        "personality": "\n".join(trait.text for trait in card.persona.traits),
        "scenario": "\n\n".join(filter(None, scenario)),
        "first_mes": as_known(world.situation, spellings) if card.place == world.place else state,
        "mes_example": "",
        "creator_notes": f"{card.name}, from “{world.title}”, as frozen by animask.",
        "system_prompt": "",
        "post_history_instructions": "",
        "alternate_greetings": [],
        "tags": ["animask"],
        "creator": "",
        "character_version": "",
    }
    whole_card = card.model_dump(mode="json", exclude_defaults=True, exclude={"knowledge": {"unknown_names"}})
    ours = {"format": FORMAT, "seal": seal(data), "card": whole_card}
    data["extensions"] = {EXTENSION: ours}
    if version == 3:
        data["group_only_greetings"] = []
    whole = {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", "data": data}
    return (json.dumps(whole, ensure_ascii=False, indent=2) + "\n").encode()


def _listed(name: str, entries: Iterable[Claim | Rule | str] | Claim | None, words: Mapping[str, str]) -> str:
    lines = [
        f"- {_line(entry, words)}" for entry in ([entries] if isinstance(entries, Claim) else entries or ())
    ]
    return "\n".join([words["heading"].format(name=words[name]), *lines]) if lines else ""


def _line(entry: Claim | Rule | str, words: Mapping[str, str]) -> str:
    if isinstance(entry, Rule):
        return words["rule"].format(when=entry.when, then=entry.then)
    if isinstance(entry, Relation):
        return words["relation"].format(to=entry.to, text=entry.text)
    return entry if isinstance(entry, str) else entry.text
