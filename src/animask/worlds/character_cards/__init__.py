"""Characters in and out: Character Card V2 and V3, and plain system prompts."""

from animask.worlds.character_cards.casting import recast
from animask.worlds.character_cards.character import Character
from animask.worlds.character_cards.reading import read_character
from animask.worlds.character_cards.writing import write_character

__all__ = ["Character", "read_character", "recast", "write_character"]
