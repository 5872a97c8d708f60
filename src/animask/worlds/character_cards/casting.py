"""Casting a user's own character in a role of a world.

The persona is the card's system prompt, description, personality, lore that is always on, examples, character's
note and post-history instructions, in that order. `{{user}}` is the other character in a cast of two, and
otherwise "the other person". Macros that are not known stay as typed.
"""

import re
from collections.abc import Mapping

from animask.core.errors import InputError
from animask.languages.rules import rules_of
from animask.worlds.character_cards.character import Character
from animask.worlds.files.fields import suggestion
from animask.worlds.names import key, mentions
from animask.worlds.schema import Card, Persona, Sourced, World

_NAMES = re.compile(r"(?i)\{\{\s*(char|user)\s*\}\}|<(bot|char|user)>")
_NOT_FOR_ACTORS = re.compile(r"(?im)\{\{\s*(?:original\s*|(?://|comment:|hidden_key:)[^{}]*)\}\}|^<start>$")
_CHOICE = re.compile(r"(?i)\{\{\s*(?:random|pick)\s*(::?)([^{}]*)\}\}")


def recast(world: World, role: str, character: Character) -> World:
    """The world with this character's persona in the role.

    The role keeps its name, place and knowledge, and nothing else changes, so two characters cast in one
    role are paired conditions.
    """
    played = role_in(world, role)
    persona = _frozen_persona(world, played, character)
    if persona is None:
        persona = Persona(instructions=_instructions(world, played, character))
        if not persona.instructions:
            raise InputError(
                f"The character cast as {played.name} has no persona to read. Add a description."
            )
    return world.with_card(played.model_copy(update={"persona": persona}))


def role_in(world: World, role: str) -> Card:
    """The one member of the cast who goes by this name or alias."""
    if role in world.names:
        return world.card(role)
    named = [card for card in world.cast if key(role) == key(card.name)]
    meant = named or [card for card in world.cast if key(role) in map(key, card.aliases)]
    if len(meant) == 1:
        return meant[0]
    hint = suggestion(role, [card.name for card in meant or world.cast])
    raise InputError(f"{role!r} is not one of the cast of {world.title!r}. {hint}")


def _frozen_persona(world: World, played: Card, character: Character) -> Persona | None:
    """An exported persona goes back claim by claim, where it is among the people of whom it speaks."""
    if character.card is None or character.card.name != played.name:
        return None
    persona = character.card.persona
    if persona == played.persona:
        return persona
    people = {*world.names, *(minor.name for minor in world.minors)}
    if any(relation.to not in people for relation in persona.relations):
        return None
    # Its passage numbers may count the passages of another freeze.
    return Persona.model_validate({name: _unsourced(value) for name, value in persona})


def _unsourced(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_unsourced, value))
    return value.model_copy(update={"source": None}) if isinstance(value, Sourced) else value


def _instructions(world: World, played: Card, character: Character) -> str:
    words = rules_of(world.language).card_wording
    others = [name for name in world.names if name != played.name]
    names = {
        "char": played.name,
        "bot": played.name,
        "user": others[0] if len(others) == 1 else words["somebody"],
    }

    def headed(field: str) -> str:
        text = with_names(getattr(character, field), names)
        return f"{words['heading'].format(name=words[field])}\n{text}" if text else ""

    parts = [
        with_names(character.system_prompt, names),
        with_names(character.description, names),
        headed("personality"),
        *(with_names(entry, names) for entry in character.lore),
        headed("mes_example"),
        with_names(character.note, names),
        with_names(character.post_history_instructions, names),
    ]
    text = "\n\n".join(filter(None, parts))
    # The card's own name is explained, never replaced: it may be a common word, such as Will.
    known = key(character.name) in map(key, (played.name, *played.aliases))
    if not known and mentions([character.name, *character.name.split()[:1]], text):
        return f"{words['renamed'].format(role=played.name, name=character.name)}\n\n{text}"
    return text


def with_names(text: str, names: Mapping[str, str]) -> str:
    """Macros that are not known stay as they were typed."""

    def name(found: re.Match[str]) -> str:
        # A prompt written in XML uses <user> as a tag, and then closes it.
        return (
            found[0] if found[2] and found[2].casefold() in tags else names[(found[1] or found[2]).casefold()]
        )

    def first(found: re.Match[str]) -> str:
        # Always the first, since every draw of an arm must read the same persona.
        return re.split("::" if "::" in found[2] else r"(?<!\\),", found[2])[0].replace("\\,", ",").strip()

    tags = set(re.findall(r"</(\w+)>", text.casefold()))
    return _NOT_FOR_ACTORS.sub("", _CHOICE.sub(first, _NAMES.sub(name, text))).strip()
