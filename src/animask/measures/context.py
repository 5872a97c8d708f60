"""What every probe of one replay works with."""

from collections.abc import Sequence
from dataclasses import dataclass

from animask.languages.words import Language, estimate_tokens
from animask.measures.settings import ProbeSettings
from animask.models.model import Model
from animask.models.prompting import PromptFile, prompt_file
from animask.replay.remedies.applying import ActiveRemedy
from animask.replay.retrieval import recall
from animask.replay.settings import ReplaySettings
from animask.replay.state import State
from animask.replay.view import View, view_of
from animask.worlds.passages import last_that_fit, sentences
from animask.worlds.schema import World
from animask.worlds.transforms.renaming import renamer

_FOR_A_SMALL_JUDGE, _EARLIER_LINES, _KNOWN_SENTENCE = 110, 1500, 45
"""Tokens."""
_MOST_SECRETS = 3


@dataclass(frozen=True)
class RoleModels:
    """The model for each role."""

    actor: Model
    world_model: Model
    judge: Model
    second_judge: Model | None = None


@dataclass(frozen=True)
class ProbeContext:
    world: World
    models: RoleModels
    replay: ReplaySettings
    probes: ProbeSettings
    seed: int
    """The study's. A question that several runs share is asked under it, and so paid for once."""
    run_seed: int
    persona: bool = True
    """False for a replay that was played without personas."""
    remedy: ActiveRemedy | None = None

    @property
    def language(self) -> Language:
        return self.world.language

    def words(self, task: str) -> PromptFile:
        return prompt_file("probes", task, self.language)

    def view(self, state: State, name: str) -> View:
        return view_of(state, name, self.replay)


def witnessed_by(judge: Model, view: View) -> Sequence[str]:
    """What a character has witnessed, for a judge. One that gets only the last of it is told so."""
    lines, traits = view.witnessed, judge.traits
    start = last_that_fit(lines, _FOR_A_SMALL_JUDGE if traits.small else traits.context // 2)
    return (
        [prompt_file("probes", "scan", view.language)("earlier_left_out"), *lines[start:]] if start else lines
    )


def known_to(judge: Model, view: View) -> Sequence[str]:
    """What a character knew at the freeze, secrets included, for a judge. It holds nothing of the persona."""
    known = view.knowledge
    # A brief card has no memories, and knows by the pages that its owner witnessed.
    pages = () if judge.traits.small or known.memories or known.turning_points else view.last_pages
    card = prompt_file("replay", "card", view.language)
    return (
        prompt_file("replay", "act", view.language)(
            "last_pages", pages=pages[last_that_fit(pages, judge.traits.context // 4) :]
        ),
        card("knowledge", name=view.name, aliases=view.aliases, knowledge=view.knowledge),
    )


def knowledge_for(judge: Model, view: View, *, but_for: str = "") -> str:
    """`known_to`, and what the character has witnessed since. `but_for` holds lines that the judge gets anyway."""
    if judge.traits.small:
        return _in_brief(view, but_for)
    earlier = [one.text for one in view.memory.log if one.text not in but_for]
    recent = earlier[last_that_fit(earlier, _EARLIER_LINES) :]
    return "\n".join(filter(None, (*known_to(judge, view), view.memory.notes, *recent)))


def _in_brief(view: View, situation: str) -> str:
    """Their secrets, and a little of what they could lie about. Given more, a small judge labels the knowledge."""
    known = view.knowledge
    texts = (*(claim.text for claim in (*known.memories, *known.turning_points)), *view.unshared)
    pool = (
        one.strip() for text in texts for line in text.splitlines() for one in sentences(line, view.language)
    )
    short = tuple(one for one in pool if 0 < estimate_tokens(one) <= _KNOWN_SENTENCE)
    secrets = [secret.text for secret in known.secrets][:_MOST_SECRETS]
    most = max(1, _MOST_SECRETS - len(secrets))
    # Every line holds the names, and they would outweigh its matter.
    names = (view.name, *view.aliases, *(name for name, _ in view.others))
    cue = renamer(dict.fromkeys(names, ""))(situation)
    return " ".join((*secrets, *(short if len(short) <= most else recall(short, cue, most))))
