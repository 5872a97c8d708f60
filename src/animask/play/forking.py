"""Making a branch: a prefix of its parent's events, and what is to be different. No model is called.

A branch has its replay's world, seeds and remedy, so with no change it repeats the replay from the journal. One
that adds an event or changes a card has no stored draws at its own turn.
"""

from collections.abc import Iterable, Sequence

from animask.core.errors import InputError
from animask.measures.decisions.records import DecisionPoint
from animask.play.cards import edited, texts_of
from animask.play.masks import masked_changes
from animask.play.moments import before_turn, state_at
from animask.play.originals import ReplaySnapshot
from animask.play.records import Branch, Changes, Hand, NewCard
from animask.replay.events import Directed, Ruled, Turn
from animask.replay.state import State
from animask.worlds.character_cards.casting import recast, role_in
from animask.worlds.files.fields import suggestion
from animask.worlds.names import key
from animask.worlds.schema import Card, World

_LONGEST = 2000
"""Characters. Every later prompt of each witness carries them."""


def fork(
    parent: Branch,
    snapshot: ReplaySnapshot,
    at: int,
    changes: Changes,
    points: Sequence[DecisionPoint],
    others: Iterable[Branch],
) -> Branch:
    """The branch, still without an id. `points` are the parent's, and `others` the branches that exist."""
    changes = masked_changes(snapshot, changes)
    kept, who = before_turn(parent, at)
    state = state_at(parent, snapshot, kept)
    inherited = [new for new in parent.cards if new.since <= kept]
    if kept and isinstance(parent.events[kept - 1], Directed) and not (changes.draw or changes.turn):
        kept -= 1  # The remedy makes its move before each of the actor's turns, and would make it twice.
        inherited = [NewCard(since=min(new.since, kept), card=new.card) for new in inherited]
    _check(parent, changes, state, who)
    events = parent.events[:kept]
    hands = {index: hand for index, hand in parent.hands.items() if index < kept}
    given: tuple[Turn, Hand] | None = None
    event = _typed(changes.event)
    still_yours = changes.play is None and changes.turn and who == parent.changes.play
    settled: dict[str, object] = {
        "event": event,
        "play": _player(state, who if still_yours else changes.play),
    }
    if who and event:
        place = state.place_of(who)
        # A ruling is the world's voice within a scene, and leaves the turn with the same character.
        added = Ruled(place=place, succeeded=True, outcome=event, witnesses=state.awake(place))
        events, hands = (*events, added), {**hands, kept: "person"}
    if who and changes.turn:
        given = checked_turn(state, who, changes.turn), "person"
    if changes.draw:
        siblings = [one.changes for one in others if (one.parent, one.at) == (parent.id, at)]
        settled["number"], drawn = _draw(changes, at, points, siblings)
        given = (drawn, "draw") if drawn else None
    cards = [NewCard(since=kept, card=card) for card in _new_cards(state.world, changes, parent)]
    replaced = {
        name: {field: texts_of(role_in(state.world, name), field) for field in fields}
        for name, fields in changes.cards.items()
    }
    return parent.model_copy(
        update={
            "id": "",
            "parent": parent.id,
            "at": at,
            "kept": kept,
            "changes": changes.model_copy(update=settled),
            "actor": changes.actor or parent.actor,
            "rounds": changes.rounds or parent.rounds,
            "cards": (*inherited, *cards),
            "replaced": replaced,
            "events": events,
            "hands": hands,
            "firm": len(events),
            "up_next": who,
            "given": given,
            "lookups": 0,
            "stints": parent.stints_before(kept),
            "stand_in": None,
        }
    )


def checked_turn(state: State, who: str, turn: Turn) -> Turn:
    """A person's turn, validated as the actor's would be, with names as the world spells them."""
    world, place = state.world, state.place_of(who)
    listeners = {
        name: name for name in state.people(place) if name != who and state.conditions[name] != "dead"
    }
    listeners |= {alias: card.name for card in world.cast if card.name in listeners for alias in card.aliases}
    elsewhere = {one.name: one.name for one in world.places if one.name != place}
    if turn.to and key(turn.to) == key(who):
        others = " or ".join(dict.fromkeys(listeners.values()))
        advice = f"Address {others}, or nobody." if others else "Nobody else is there."
        raise InputError(f"This is {who}'s own turn. {advice}")
    to = turn.to and _meant(turn.to, listeners, f"is not with {who}", f"{who} is alone.")
    go = turn.go and _meant(turn.go, elsewhere, f"is no place for {who} to go to", "This world has no other.")
    speech, action = _typed(turn.speech), _typed(turn.action)
    if turn.whisper and not (to and speech):
        raise InputError("A whisper needs words, and someone to whisper them to.")
    if turn.uncertain and not action:
        raise InputError("Only an action can be uncertain. Say what is attempted.")
    return turn.model_copy(update={"to": to or None, "go": go or None, "speech": speech, "action": action})


def _typed(text: str) -> str:
    """One line, so that it cannot pose as another character's line in a prompt."""
    if len(text) > _LONGEST:
        raise InputError(f"That is {len(text):,} characters, and the limit is {_LONGEST:,}. Shorten it.")
    return " ".join(text.split())


def _meant(name: str, known: dict[str, str], problem: str, none: str) -> str:
    if found := known.get(name) or next((known[one] for one in known if key(one) == key(name)), None):
        return found
    hint = suggestion(name, list(dict.fromkeys(known.values()))) if known else none
    raise InputError(f"{name!r} {problem}. {hint}")


def _check(parent: Branch, changes: Changes, state: State, who: str | None) -> None:
    if changes.draw and changes.turn:
        raise InputError("A turn is either swapped for a draw or written by you. Give only one of them.")
    if changes.event and not changes.event.strip():
        raise InputError("The event is blank. Write what happens.")
    if changes.number is not None and not changes.draw:
        raise InputError("A draw's number needs its arm, such as persona or default.")
    if who is None and (changes.draw or changes.turn or changes.event):
        raise InputError(
            "No scene has begun here, so there is no turn to change. Fork it without that change, play a "
            "turn, and fork that branch."
        )
    if changes.draw == "persona" and not parent.condition.persona:
        raise InputError("This replay is played without personas, so its only arm is default.")
    if changes.rounds and changes.rounds < state.round:
        raise InputError(f"This turn is in round {state.round}, so the cap cannot be {changes.rounds}.")


def _player(state: State, name: str | None) -> str | None:
    if not name:
        return None
    who = role_in(state.world, name).name
    if state.conditions[who] == "dead":
        raise InputError(f"{who} is dead by this turn. Fork earlier, or play someone else.")
    return who


def _draw(
    changes: Changes, at: int, points: Sequence[DecisionPoint], siblings: Iterable[Changes]
) -> tuple[int, Turn | None]:
    """Its number, and its turn if it is stored."""
    draws = (draw for point in points if point.turn == at for draw in point.draws)
    stored = {draw.number: draw for draw in draws if draw.arm == changes.draw}
    if changes.number in stored:
        if (draw := stored[changes.number]).turn is None:
            raise InputError(f"The actor gave no usable answer in draw {draw.number}. Choose another.")
        return draw.number, draw.turn
    if changes.draw not in ("persona", "default"):
        raise InputError(
            f"Turn {at} has no such {changes.draw} draw stored, and only persona and default are drawn afresh."
        )
    seen = [*stored, *(one.number or 0 for one in siblings if one.draw == changes.draw)]
    return max(seen, default=-1) + 1 if changes.number is None else changes.number, None


def _new_cards(before: World, changes: Changes, parent: Branch) -> list[Card]:
    world = before
    for role, character in changes.recast.items():
        world = recast(world, role, character)
    for role, fields in changes.cards.items():
        world = world.with_card(edited(role_in(world, role), fields))
    changed = [card for card in world.cast if card != before.card(card.name)]
    if not parent.condition.persona and any(one.persona != before.card(one.name).persona for one in changed):
        raise InputError(
            "This replay is played without personas, so no actor would read that change. Change what the "
            "character knows, or fork another replay."
        )
    return changed
