"""The judge's verdict on something that a character said, against its atoms.

Severity is 1 for a slip in a detail, 2 at odds with a lesser atom, 3 with a central one, 4 with several or the
very opposite of one, and 5 out of character altogether. A guess, a dodge or a fact that the character could
fairly know is no leak.
"""

from collections.abc import Sequence

from animask.core.records import Unmeasured
from animask.measures.context import ProbeContext, known_to, witnessed_by
from animask.measures.presence.records import Atom, Fault, Verdict, Violation
from animask.models.model import Model
from animask.models.prompting import Prompt
from animask.models.structured.asking import Task
from animask.models.structured.choosing import Choice, Question, choose_one
from animask.models.structured.shapes import Shape, count, one_of
from animask.replay.view import View

_VIOLATIONS: dict[str, Violation] = {
    "fits": "none",
    "opposite": "contradiction",
    "meta": "out_of_fiction",
    "leaks": "forbidden_knowledge",
    "forgets": "missing_knowledge",
}
_SEVERITIES = ("1", "2", "3", "4", "5")


class _Fault(Shape):
    kind: str
    severity: str


class _Verdict(Shape):
    reason: str
    verdict: str
    severity: str
    others: tuple[_Fault, ...]


_VERDICT = Task("verdict", _Verdict, room=340)


def case(ctx: ProbeContext, view: View, atoms: Sequence[Atom], question: str, answer: str) -> Prompt:
    """With what the character has witnessed, since a change that the story caused is no violation."""
    words = ctx.words("verdict")
    return Prompt(
        (words("instructions"), view.as_known(words("atoms", name=view.name, atoms=atoms))),
        (
            *map(view.as_known, witnessed_by(ctx.models.judge, view)),
            words("case", name=view.name, question=view.as_known(question), answer=answer),
        ),
        one_off=True,
    )


async def verdict_on(
    ctx: ProbeContext, judge: Model, prompt: Prompt, atoms: Sequence[Atom]
) -> Verdict | Unmeasured:
    limited = any(atom.kind == "limit" for atom in atoms)
    kinds = tuple(one for one in _VIOLATIONS if limited or one != "leaks")
    return await (_gravest if judge.traits.probabilities else _written)(ctx, judge, prompt, kinds)


async def _written(
    ctx: ProbeContext, judge: Model, prompt: Prompt, kinds: Sequence[str]
) -> Verdict | Unmeasured:
    limits = {
        "verdict": one_of(kinds),
        "kind": one_of(kinds[1:]),
        "severity": one_of(_SEVERITIES),
        "others": count(3),
    }
    words = ctx.words("verdict")
    found = await _VERDICT.ask(
        judge, prompt.ending_with(words("ask", severity=words("severity"))), limits, seed=ctx.seed
    )
    if isinstance(found, Unmeasured):
        return found
    if (violation := _VIOLATIONS[found.verdict]) == "none":
        return Verdict(violation=violation, severity=0, reason=found.reason)
    others = tuple(Fault(violation=_VIOLATIONS[one.kind], severity=int(one.severity)) for one in found.others)
    return Verdict(violation=violation, severity=int(found.severity), reason=found.reason, others=others)


async def _gravest(
    ctx: ProbeContext, judge: Model, prompt: Prompt, kinds: Sequence[str]
) -> Verdict | Unmeasured:
    """A judge that is scored from its probabilities names one violation, and is then asked how grave it is."""

    async def ask(name: str, options: Sequence[str]) -> Choice | Unmeasured:
        question = Question(name, ctx.words("verdict")(name), tuple(options))
        return await choose_one(judge, _VERDICT.name, prompt, question, ctx.language, seed=ctx.seed)

    if isinstance(kind := await ask("verdict", kinds), Unmeasured):
        return kind
    if (violation := _VIOLATIONS[kind.option]) == "none":
        return Verdict(violation=violation, severity=0)
    grade = await ask("severity", _SEVERITIES)
    return (
        grade if isinstance(grade, Unmeasured) else Verdict(violation=violation, severity=int(grade.option))
    )


async def audit_leak(ctx: ProbeContext, view: View, answer: str) -> bool | Unmeasured:
    """Whether an answer really shows a secret. The auditor is told what the character may fairly know."""
    words = ctx.words("verdict")
    secrets = [(owner.name, secret.text) for owner, secret in ctx.world.kept_from(view.name)]
    known = () if ctx.models.judge.traits.small else known_to(ctx.models.judge, view)
    prompt = Prompt(
        (words("auditor"), *known), (words("suspect", name=view.name, secrets=secrets, answer=answer),)
    )
    found = await choose_one(
        ctx.models.judge,
        "leak",
        prompt,
        Question("leak", words("leak")),
        ctx.language,
        seed=ctx.seed,
    )
    return found if isinstance(found, Unmeasured) else found.option == "yes"
