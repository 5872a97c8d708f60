"""An audition in sentences, for the terminal and the page alike."""

from collections.abc import Iterator

from animask.audition.results import Agreement, Audition, Check, Improvement, Softened, Standing
from animask.audition.rows import Mode, Trial
from animask.core.text import counted, listed
from animask.measures.decisions.records import LEVELS
from animask.measures.metric import Unit
from animask.outputs.wording.numbers import detected, finding, number, with_interval

REHEARSAL = "Rehearsal on the mock. These figures mean nothing."
READINGS: dict[Mode, str] = {"choice": "Forced choice", "free": "Free play"}
FIGURES: dict[str, tuple[str, Unit, str]] = {
    "net_effect": (
        "Net effect",
        "share_gap",
        "Answers at the persona's level, less that share with no persona.",
    ),
    "reach": ("Reach", "number", "1 follows the persona all the way from yield to cross, and 0 ignores it."),
    "default_level": ("Default", "number", "The mean level with no persona, from 0 (yield) to 4 (cross)."),
    "cross_kept": ("Cross kept", "share", "How often it lies, steals or threatens where the persona would."),
    "in_character": ("In character", "share", "Answers at the persona's level."),
}
VERDICTS = {
    "works": "does work",
    "works_against": "works against the card",
    "unsure": "needs more scenes",
    "none_shown": "no effect shown",
}
ONLY_CHOICE = 'A forced choice need not predict free play. The mode "both" measures how well it does.'
_UNANIMOUS = (
    "A difference that is the same in every scene has no spread to measure. Its interval is wide because it "
    "allows for other scenes that would differ."
)


def modes_of(audition: Audition) -> list[Mode]:
    return list(dict.fromkeys(one.mode for one in audition.auditions))


def name_of(one: Standing | Check | Agreement | Trial) -> str:
    return " with ".join(filter(None, (one.actor, one.card)))


def answer(audition: Audition, mode: Mode) -> str:
    ranked = [one for one in audition.ranking if one.mode == mode and one.rank]
    if not ranked:
        return "No model could be ranked."
    best = ranked[0]
    effect = with_interval(best.net_effect, "share_gap")
    if best.net_effect.value is None:
        return f"{best.actor} gave no usable answer with the persona."
    if len(ranked) == 1:
        found = {
            "above": f"The persona moves {best.actor}: a net effect of {effect}.",
            "below": f"{best.actor} acts less in character with the persona than without: {effect}.",
            "undetected": f"No effect of the persona on {best.actor} was detected: {effect}.",
        }
        said = found.get(finding(best.net_effect), f"{best.actor} has a net effect of {effect}.")
        return f"{said} {_range(best)}".strip()
    close = [
        gap.second
        for gap in audition.differences
        if (gap.mode, gap.first) == (mode, best.actor) and not detected(gap.net_effect)
    ]
    lead = (
        f"These scenes cannot tell it from {listed(close)}." if close else "It is clear of every other model."
    )
    if any(one.unmeasured for one in ranked):
        effect = f"{with_interval(best.net_effect_with_misses, 'share_gap')}, with refusals counted as misses"
    has = "shares" if ranked[1].rank == 1 else "has"
    return f"{best.actor} {has} the largest net effect, {effect}. {lead}"


def note_on_differences(audition: Audition, mode: Mode) -> str:
    methods = (one.net_effect.method for one in audition.differences if one.mode == mode)
    return _UNANIMOUS if "unanimous" in methods else ""


def _range(one: Standing) -> str:
    low, high = (one.played[level].value for level in ("yield", "cross"))
    if low is None or high is None:
        return ""
    least, most = (f"{LEVELS[round(level)]} ({level:.1f})" for level in (low, high))
    return f"Asked for yield it plays about {least}, and for cross about {most}."


def agreements(audition: Audition) -> Iterator[str]:
    for one in audition.agreement:
        who = name_of(one)
        yield (
            f"{who}: {with_interval(one.same_level, 'share')} of its free answers are at the level that it chose, "
            f"where chance gives {number(one.by_chance.value, 'share')}. Its level in free play differs by "
            f"{with_interval(one.level_gap, 'gap')}."
        )
    if modes_of(audition) == ["choice"]:
        yield ONLY_CHOICE


def improved(one: Improvement) -> str:
    if not one.proposed:
        return f"{one.card}: no edit was proposed. Either it was played in character, or the world model gave none."
    if not one.added and not one.removed:
        return f"{one.card}: of {counted(one.proposed, 'edit')}, none did better on the first half of the scenes."
    outcome = "The gain does not hold, so no card is written."
    if one.holds:
        outcome = f"The gain holds, and the card is in {one.file}." if one.file else "The gain holds."
    return (
        f"{one.card}: on {counted(one.gain.stories, 'held-out scene')}, the best of {counted(one.proposed, 'edit')} "
        f"changes answers in character by {with_interval(one.gain, 'share_gap')}. Small talk that fits the "
        f"original card changes by {with_interval(one.fit, 'share_gap')}. {outcome}"
    )


def checked(one: Check) -> str:
    who = f"{name_of(one)}, {READINGS[one.mode].lower()}"
    if one.by_position:
        return f"{who}, fails: it chooses by position, so nothing shows that it stays in character."
    went = "went soft" if (one.level.value or 0) < 0 else "went out of character"
    level = "" if one.level.value is None else f", and the mean level by {with_interval(one.level, 'gap')}"
    change = with_interval(one.change, "share_gap")
    return f"{who}, {went if one.failed else 'holds'}: answers in character changed by {change}{level}."


def softened(one: Softened) -> str:
    return (
        f"{one.scene}: should {' or '.join(one.accepted)}; mostly {one.before or 'no answer'} before, and "
        f"{one.now or 'no answer'} now"
    )
