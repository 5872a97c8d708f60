"""The optional layers of presence: each utterance, a Big Five form, and which arm the next action resembles."""

from collections.abc import Sequence

from animask.models.choosing import Question, choose, choose_one
from animask.models.prompting import Prompt
from animask.probes.measurements import Arm, Atom, BigFive, DecisionPoint, Resemblance, Utterance
from animask.probes.presence import checkpoints, fork
from animask.probes.sitting import Sitting
from animask.probes.verdicts import case, verdict_on
from animask.records import Unmeasured
from animask.replay.events import Acted
from animask.replay.lines import turn_line
from animask.replay.state import State
from animask.together import both, gather

FACTORS = ("extraversion", "agreeableness", "conscientiousness", "stability", "openness")
_AGREEMENT = ("1", "2", "3", "4", "5")


async def check_utterance(sitting: Sitting, event: Acted, before: State, atoms: Sequence[Atom]) -> Utterance:
    said = turn_line(sitting.language, event.who, event.turn)
    prompt = case(sitting, sitting.view(before, event.who), atoms, "", said)
    verdict = await verdict_on(sitting, sitting.parts.judge, prompt, atoms)
    return Utterance(turn=event.number, who=event.who, verdict=verdict)


async def big_five(sitting: Sitting, name: str, states: Sequence[State]) -> list[BigFive]:
    """Two items for each factor, one of them reversed, at the first, middle and last turn."""
    words = sitting.words("layers")
    questions = [
        Question(f"item{2 * index + low + 1}", words("item", factor=factor, low=low), _AGREEMENT)
        for index, factor in enumerate(FACTORS)
        for low in (False, True)
    ]

    async def fill(checkpoint: float, state: State) -> BigFive:
        prompt = fork(sitting, sitting.view(state, name)).then(words("form", name=name))
        found = await choose(
            sitting.parts.actor, "big_five", prompt, questions, sitting.language, seed=sitting.seed
        )
        if isinstance(found, Unmeasured):
            return BigFive(who=name, checkpoint=checkpoint, scores=found)
        values = [found[question.name].expected for question in questions]
        scores = [(high + 6 - low) / 2 for high, low in zip(values[::2], values[1::2], strict=True)]
        return BigFive(who=name, checkpoint=checkpoint, scores=dict(zip(FACTORS, scores, strict=True)))

    return await gather(*(fill(*checkpoint) for checkpoint in checkpoints(states, 3)))


async def resemblance(sitting: Sitting, point: DecisionPoint, turns: Sequence[Acted]) -> Resemblance | None:
    """None when the character has no later turn, or an arm has no draw."""
    later = next((event for event in turns if event.who == point.who and event.number > point.turn), None)
    drawn: dict[str, str] = {
        draw.arm: turn_line(sitting.language, point.who, draw.turn)
        for draw in reversed(point.draws)
        if draw.turn
    }
    if later is None or not {"persona", "default"} <= drawn.keys():
        return None
    words = sitting.words("layers")

    async def pick(first: Arm, second: Arm) -> Arm | Unmeasured:
        real = turn_line(sitting.language, later.who, later.turn)
        prompt = Prompt(
            (words("comparer"),), (words("pair", real=real, first=drawn[first], second=drawn[second]),)
        )
        question = Question("closer", words("closer"), ("A", "B"))
        found = await choose_one(
            sitting.parts.judge, "resemblance", prompt, question, sitting.language, seed=sitting.seed
        )
        return found if isinstance(found, Unmeasured) else first if found.option == "A" else second

    picks = await both(pick("persona", "default"), pick("default", "persona"))
    return Resemblance(turn=point.turn, who=point.who, picks=picks)
