"""In a masked replay, a person may use the story's own names. No model reads them."""

from animask.play.originals import Ground
from animask.play.records import Changes
from animask.replay.events import Turn
from animask.worlds.renaming import renamed, renamer


def masked_text(ground: Ground, text: str) -> str:
    return renamer(ground.names)(text)


def masked_name(ground: Ground, name: str) -> str:
    """Also in small letters, in which a name within a text would be another word."""
    return renamer({old.lower(): new for old, new in ground.names.items()} | ground.names)(name)


def masked_turn(ground: Ground, turn: Turn) -> Turn:
    named = {part: masked_name(ground, name) for part in ("to", "go") if (name := getattr(turn, part))}
    return renamed(turn, ground.names).model_copy(update=named)


def masked_changes(ground: Ground, changes: Changes) -> Changes:
    if not ground.names:
        return changes
    rename = renamer(ground.names)
    cards: dict[str, dict[str, str | tuple[str, ...]]] = {}
    for who, fields in changes.cards.items():
        cards.setdefault(masked_name(ground, who), {}).update(
            (field, rename(text) if isinstance(text, str) else tuple(map(rename, text)))
            for field, text in fields.items()
        )
    recast = {masked_name(ground, who): renamed(one, ground.names) for who, one in changes.recast.items()}
    return changes.model_copy(
        update={
            "event": rename(changes.event),
            "turn": changes.turn and masked_turn(ground, changes.turn),
            "play": changes.play and masked_name(ground, changes.play),
            "cards": cards,
            "recast": recast,
        }
    )


def who_is_who(ground: Ground) -> str:
    """Empty unless somebody of the cast is masked."""
    unmask = renamer({new: old for old, new in ground.names.items()})
    pairs = [f"{unmask(name)} is {name}" for name in ground.frozen.world.names if unmask(name) != name]
    return f"Names are masked here: {', '.join(pairs)}. You may type either." if pairs else ""
