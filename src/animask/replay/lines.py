"""An event as a line of text, as one listener met it. Thoughts are never part of a line."""

from collections.abc import Collection, Sequence

from animask.languages.words import Language
from animask.models.prompting import prompt_file
from animask.replay.events import Acted, Changed, Directed, Happened, Moved, Ruled, Skipped, Turn, Witnessed
from animask.worlds.passages import pieces


def turn_line(language: Language, who: str, turn: Turn) -> str:
    """What was said and done, without the addressee: the form in which the judge classifies it."""
    words = prompt_file("replay", "lines", language)
    if turn.go:  # A draw has no `Moved` event, so the judge is told of the exit in the action.
        turn = turn.model_copy(update={"action": words("leaving", action=turn.action)})
    return words("turn", who=who, turn=turn, to=None, heard=True)


def hearers(event: Acted) -> frozenset[str]:
    """Who heard the speech. The other witnesses of a whisper see only that it was made."""
    witnesses = frozenset(event.witnesses)
    return witnesses & {event.who, event.turn.to} if event.turn.whisper else witnesses


def line(language: Language, event: Witnessed, listeners: Collection[str] = ()) -> str:
    """The event with only the speech that all the listeners heard. With no listener, nothing is hidden."""
    words = prompt_file("replay", "lines", language)
    match event:
        case Acted():
            heard = hearers(event).issuperset(listeners)
            return words("turn", who=event.who, turn=event.turn, to=event.turn.to, heard=heard)
        case Ruled():
            return words("ruled", event=event, heard=set(event.witnesses).issuperset(listeners))
        case Moved():
            return words("moved", event=event)
        case Changed():
            return words("changed", event=event)
        case Happened():
            return words("happened", event=event)
        case Directed():
            return event.text if event.witnesses else ""
        case Skipped():
            own = event.notes.get(next(iter(listeners)), "") if len(listeners) == 1 else ""
            return words("skipped", hours=event.hours, note=own)


def recent(lines: Sequence[str], budget: int) -> Sequence[str]:
    """The last lines, within `budget` tokens. Old ones go in large blocks, so the opening seldom changes."""
    blocks = pieces(lines, budget // 2)
    return lines[blocks[-2].start :] if len(blocks) > 2 else lines
