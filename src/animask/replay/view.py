"""What one character can know at one moment. Every prompt that an actor gets is made from a view."""

from collections.abc import Iterable
from dataclasses import dataclass

from animask.languages.words import Language
from animask.replay.events import Acted
from animask.replay.lines import hearers
from animask.replay.retrieval import known_passages, own_thoughts, recall, unshared_passages
from animask.replay.settings import ReplaySettings
from animask.replay.state import Memory, State
from animask.worlds.names import mentions
from animask.worlds.schema import Card, Claim, Knowledge, Place, UnknownName, Wakefulness, World
from animask.worlds.transforms.unknown_names import Spellings, as_known, names_in, spellings_for

_MOST_FACTS = 8


@dataclass(frozen=True, slots=True)
class View:
    """It holds no persona, no ledger, and nothing of another character's card."""

    language: Language
    words: int
    description: str
    public_facts: tuple[str, ...]
    places: tuple[Place, ...]
    name: str
    aliases: tuple[str, ...]
    knowledge: Knowledge
    last_pages: tuple[str, ...]
    situation: str
    memory: Memory
    place: str
    others: tuple[tuple[str, Wakefulness], ...]
    facts_here: tuple[str, ...]
    recalled: tuple[str, ...]
    thoughts: tuple[str, ...] = ()
    """The character's own, from before the freeze. They are shown only with the persona."""
    unshared: tuple[str, ...] = ()
    """Passages that someone here did not witness, for a judge. The actor reads them among the others."""
    spellings: Spellings = ()
    """Empty for a character who knows everyone's name."""

    def as_known(self, text: str) -> str:
        """With each person called what this character would call them."""
        return as_known(text, self.spellings)

    @property
    def has_read_situation(self) -> bool:
        """It only quotes the character's last pages."""
        pages = "\n".join(self.last_pages)
        return all(line in pages for line in self.situation.splitlines())

    @property
    def story_so_far(self) -> tuple[str, ...]:
        """The last pages and then the replay, without a situation that only quotes those pages."""
        repeated = 1 if self.situation and self.has_read_situation else 0
        return (*self.last_pages, *self.witnessed[repeated:])

    @property
    def listeners(self) -> list[str]:
        return [name for name, condition in self.others if condition != "dead"]

    @property
    def elsewhere(self) -> list[str]:
        return [place.name for place in self.places if place.name != self.place]

    @property
    def witnessed(self) -> list[str]:
        """The replay so far, from its opening situation, without the character's thoughts."""
        return list(
            filter(None, (self.situation, self.memory.notes, *(entry.text for entry in self.memory.log)))
        )


def view_of(state: State, name: str, settings: ReplaySettings) -> View:
    world, memory, place = state.world, state.memories[name], state.place_of(name)
    card = world.card(name)
    earlier, last_pages = known_passages(world, name, settings.passages)
    situation = world.situation if card.place == world.place and card.condition == "awake" else ""
    # The cue leaves out thoughts and goals, so that both arms recall the same passages.
    cue = " ".join(entry.text for entry in memory.log[-2:]) or situation
    return View(
        language=world.language,
        words=settings.words,
        description=world.description,
        public_facts=world.facts,
        places=world.places,
        name=name,
        aliases=_known_aliases(world, card, last_pages),
        knowledge=card.knowledge,
        last_pages=last_pages,
        situation=situation,
        memory=memory,
        place=place,
        others=tuple((other, state.conditions[other]) for other in state.people(place) if other != name),
        facts_here=state.facts_at(place)[-_MOST_FACTS:],
        recalled=tuple(recall(earlier, cue, settings.passages)),
        thoughts=own_thoughts(world, name),
        unshared=unshared_passages(world, name, state.people(place)),
        spellings=tuple(spellings_for(_still_unknown(state, card), world.people).items()),
    )


def scene_view(language: Language, name: str, situation: str, *, knows: Iterable[str] = ()) -> View:
    """For a scene that stands alone, with no world or replay behind it."""
    return View(
        language=language,
        words=ReplaySettings().words,
        description="",
        public_facts=(),
        places=(),
        name=name,
        aliases=(),
        knowledge=Knowledge(memories=tuple(Claim(text=fact) for fact in knows)),
        last_pages=(),
        situation=situation,
        memory=Memory(),
        place="",
        others=(),
        facts_here=(),
        recalled=(),
    )


def _known_aliases(world: World, card: Card, pages: tuple[str, ...]) -> tuple[str, ...]:
    """In a frozen story, only those in the pages that they read. Others may use one behind their back."""
    text = "\n".join(pages)
    return tuple(alias for alias in card.aliases if not world.passages or mentions([alias], text))


def _still_unknown(state: State, card: Card) -> list[UnknownName]:
    """A name is learnt from its bearer's lips, or from a memory that a user adds. Gossip unmasks nobody."""
    if not (unknown := card.knowledge.unknown_names):
        return []
    known = card.knowledge
    remembered = "\n".join(claim.text for claim in (*known.memories, *known.turning_points, *known.secrets))
    heard = [one for one in state.events if isinstance(one, Acted) and card.name in hearers(one)]
    everyone = [name for person in state.world.people for name in person]
    learnt = set()
    for instead in {one.instead for one in unknown}:
        forms = [one.name for one in unknown if one.instead == instead]
        own = (one.turn.speech for one in heard if one.who in (instead, *forms))
        if names_in("\n".join((remembered, *own)), forms, everyone):
            learnt.add(instead)
    return [one for one in unknown if one.instead not in learnt]
