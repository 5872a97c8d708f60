"""What the cast knows, for brief cards: one list of events, shared out by who was there.

Asked to remember as a character, a small model invents. It can say what the text tells, so it is asked
that, and the text itself shows who was present.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from animask.language import estimate_tokens
from animask.models.asking import Task
from animask.models.shapes import ONE_SENTENCE, Shape, clause, count, one_of
from animask.together import both, gather
from animask.worlds.cast import Cast
from animask.worlds.digest import Digest
from animask.worlds.support import Support
from animask.worlds.witnessing import witnessed_by
from animask.worlds.world import Claim, Knowledge, Secret

_STRETCH_TOKENS = 400
_FEWEST_STRETCHES, _MOST_STRETCHES = 4, 6
_HIDING = re.compile(
    r"(?i)\b(?:secre(?:ts?|tly|cy)\b|hid(?:e|den|ing)?\b|conceal|not a word|"
    r"(?:n[o'’]t|never) (?:tell|know of|find out)|tell \w+ nothing|(?:nobody|no one)(?: \w+){0,3} kn[eo]w)"
    "|秘密|保密|瞒|[别不]要?告诉"
)
_CITING = re.compile(r"(?i)^(?:(?:at|in|from) )?(?:passages? |\[)[\d-]+\]?[,:]? ")


class _Event(Shape):
    main_point: str
    at: int


class _Secret(Shape):
    fact: str
    at: int
    who: str
    hidden_from: str


class _Secrets(Shape):
    secrets: tuple[_Secret, ...]


_EVENT = Task("event", _Event, room=200, urgent=True)
_SECRETS = Task("secrets", _Secrets, room=250, urgent=True)


@dataclass(frozen=True)
class Chronicle:
    events: tuple[Claim, ...]
    secrets: dict[str, Secret]
    witnessed: dict[str, tuple[int, ...]]

    def known_to(self, name: str, body: tuple[Claim, ...]) -> Knowledge:
        witnessed = self.witnessed[name]
        events = [event for event in self.events if event.source in witnessed]
        told = {event.source for event in events}
        shared = (one for one in self.secrets.values() if name in one.shared_with and one.source not in told)
        return Knowledge(
            memories=(*events, *(Claim(text=one.text, source=one.source) for one in shared)),
            secrets=(self.secrets[name],) if name in self.secrets else (),
            body=body,
            witnessed=witnessed,
        )


async def chronicle_of(
    digest: Digest, cast: Cast, present: Sequence[str], support: Support, *, script: bool
) -> Chronicle:
    told, hidden = await both(_events(digest), _secrets(digest, cast))
    witnessed = {
        person.name: witnessed_by(person, digest.passages, present=person.name in present, script=script)
        for person in cast.played
    }

    def borne_out(text: str, at: int) -> int | None:
        source = support.source(text, at)
        return source if support.bears_out(text, source) else None

    events = {_sentence(one.main_point): at for one in told if (at := borne_out(one.main_point, one.at))}
    secrets = {}
    for one in hidden:
        if (at := borne_out(one.fact, one.at)) and at in witnessed[one.who]:
            there = [name for name in cast.names if at in witnessed[name]]
            # It is kept from whoever was not there. Only if all were does the model's word count.
            kept_from = one.hidden_from if there == cast.names else None
            sharers = tuple(name for name in there if name not in (one.who, kept_from))
            secrets[one.who] = Secret(text=one.fact, source=at, shared_with=sharers)
    return Chronicle(tuple(Claim(text=text, source=at) for text, at in events.items()), secrets, witnessed)


def _sentence(text: str) -> str:
    """A card runs its memories together, so each needs its full stop."""
    return re.sub(r"(?<=[A-Za-z])$", ".", _CITING.sub("", text))


def _stretches(digest: Digest) -> list[range]:
    """The numbers of the passages that the model is shown, in a few runs."""
    start, end = digest.verbatim_from, len(digest.passages)
    tokens = sum(map(estimate_tokens, digest.passages[start:]))
    runs = min(end - start, max(_FEWEST_STRETCHES, min(_MOST_STRETCHES, tokens // _STRETCH_TOKENS)))
    cuts = [start + 1 + (end - start) * at // runs for at in range(runs + 1)]
    return [range(*ends) for ends in pairwise(cuts)]


async def _events(digest: Digest) -> list[_Event]:
    """One for each stretch, asked where that stretch ends. Asked for them all, a small model tells the first."""
    stretches = _stretches(digest)
    words, limits = digest.words("knowledge"), {"main_point": clause(90)}
    told = await gather(
        *(digest.up_to(one[-1]).ask(_EVENT, words("event", first=one[0]), limits) for one in stretches)
    )
    earlier = [_Event(main_point=note.text, at=note.at) for note in digest.notes if note.at < stretches[0][0]]
    return [*earlier[:: len(earlier) // _MOST_STRETCHES + 1], *told]


async def _secrets(digest: Digest, cast: Cast) -> list[_Secret]:
    """Asked for a secret, a small model always finds one. It is believed only where the text speaks of hiding."""
    numbers = range(1, len(digest.passages) + 1)
    cued = [at for at in numbers if not digest.model.traits.small or _HIDING.search(digest.passages[at - 1])]
    if not cued:
        return []
    words = digest.words("knowledge")
    outsiders = words("outsiders")
    limits = {
        "secrets": count(1),
        "fact": ONE_SENTENCE,
        "who": one_of(cast.names),
        "hidden_from": one_of([*cast.names, outsiders]),
    }
    found = await digest.ask(_SECRETS, words("secrets", outsiders=outsiders), limits)
    return [one for one in found.secrets if any(abs(one.at - at) <= 1 for at in cued)]
