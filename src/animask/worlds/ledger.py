"""The resolution ledger, and the validation of the freeze. Both come from the text before the freeze alone."""

from typing import Literal

from animask.errors import StoryFailed
from animask.models.asking import Task
from animask.models.choosing import Question
from animask.models.shapes import Shape, count, one_of
from animask.worlds.cast import Cast
from animask.worlds.digest import Digest
from animask.worlds.world import Aim, Ledger

Fit = Literal["sound", "too_late", "too_early", "unchecked"]


class _Aim(Shape):
    who: str
    text: str


class _Stakes(Shape):
    aims: tuple[_Aim, ...]
    tension: str


_STAKES = Task("ledger", _Stakes, room=500, urgent=True)


async def draw_up(digest: Digest, cast: Cast) -> Ledger:
    names = cast.names
    limits = {"who": one_of(names), "aims": count(len(names), least=len(names))}
    stakes = await digest.ask(
        _STAKES, digest.words("ledger")("ledger", names=names, long=digest.long), limits
    )
    if not stakes.tension:
        raise StoryFailed(
            "The world model named no tension at the freeze. Try another --freeze-at or --world-model."
        )
    aims = {aim.who: aim.text for aim in reversed(stakes.aims) if aim.text}
    return Ledger(
        tension=stakes.tension, aims=tuple(Aim(who=who, text=aims[who]) for who in names if who in aims)
    )


async def validate(digest: Digest, ledger: Ledger) -> Fit:
    """Whether the tension and the aims are in place at the freeze, and the tension still open."""
    words = digest.words("ledger")
    questions = [
        Question("decided", words("decided", ledger=ledger)),
        Question("shown", words("shown", ledger=ledger)),
    ]
    answers = await digest.check("freeze_check", questions)
    if not answers:
        return "unchecked"
    if answers["decided"].option == "yes":
        return "too_late"
    return "sound" if answers["shown"].option == "yes" else "too_early"
