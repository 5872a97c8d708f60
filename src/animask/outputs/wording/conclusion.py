"""The study's answer in plain sentences. Every claim of an effect follows its interval.

An interval that covers or touches zero reads "no effect detected", with the further stories that it would take
to detect one. Where only the net shift or the distance is clear of zero, the actions are said to have changed.
Lost scans are never called an absence of points.
"""

from dataclasses import dataclass

from animask.core.text import counted, listed
from animask.outputs.wording.actors import actor_lines, actors_headline
from animask.outputs.wording.controls import MOST_NAMED, control_lines
from animask.outputs.wording.glossary import CURVES, label
from animask.outputs.wording.groups import group_lines
from animask.outputs.wording.numbers import (
    across,
    bare,
    detected,
    finding,
    interval,
    money,
    number,
    span,
    with_interval,
)
from animask.outputs.wording.remedies import remedy_lines
from animask.results.records import ConditionComparison, ConditionResult, Results
from animask.stats.figure import Figure

REHEARSAL = "This is a rehearsal: replies came from the mock, so the figures mean nothing."
SCOPE = (
    "The figures are the card's added effect at that turn. Without the persona, the model still sees what "
    "the character knows, has said and has done, and may infer a persona from that."
)
_WORTH_SEEING = 0.10


@dataclass(frozen=True)
class Conclusion:
    headline: str
    effect: tuple[str, ...]
    """What the persona changed."""
    certainty: tuple[str, ...] = ()
    """How sure that is."""
    rest: tuple[str, ...] = ()
    """What the model kept, and the other readings."""
    leading: int = 1
    """How many sentences of `effect` the headline rests on."""


def answer(results: Results) -> Conclusion:
    played = [condition for condition in results.conditions if condition.replays]
    if not played:
        return Conclusion("Nothing was measured.", ("No replay finished, so nothing was measured.",))
    if results.design.sizes.probes.measures_nothing:
        said = "The story was played and not measured, so there are no figures."
        return Conclusion("The story was played on.", (said,), rest=tuple(remedy_lines(results)))
    if not results.design.sizes.probes.scans:
        curves = _all_curves(played) if len(played) > 1 else _curves(played[0])
        said = "This study did not look for decision points, because its size `scans` is 0."
        return Conclusion(
            _headline(played),
            (said,),
            rest=(*remedy_lines(results), *_gate(played), *curves, *group_lines(results)),
        )
    drawn = [condition for condition in played if _net_figure(condition).value is not None]
    certainty = (
        *_not_ruled_out(drawn),
        *_coverage(drawn),
        *_missing(drawn),
        *_corrected(drawn),
        *([SCOPE] if drawn else []),
        *_capped(results),
    )
    if len(played) > 1:
        named = [
            each
            for place, each in enumerate(played)
            if place < MOST_NAMED or detected(each.decisions.net_effect) or _acted_otherwise(each)
        ]
        effects = [
            said
            for each in named
            for said in (_effect(each, briefly=True), *_boldness(each, briefly=True), *_distance(each))
        ]
        if more := len(played) - len(named):
            effects.append(f"The table has {counted(more, 'more condition')}.")
        rest = (
            *remedy_lines(results),
            *_kept_by_all(played),
            *_differences(results.comparisons),
            *_shift_differences(results.comparisons),
            *control_lines(results, played),
            *_gate(played),
            *_all_curves(played),
            *group_lines(results),
        )
        if headline := actors_headline(results):
            ranking = tuple(actor_lines(results))
            return Conclusion(headline, (*ranking, *effects), certainty, rest, len(ranking))
        return Conclusion(_headline(played), tuple(effects), certainty, rest, len(effects))
    [only] = played
    rest = (
        *_kept(only),
        *control_lines(results, played),
        *_gate(played),
        *_curves(only),
        *group_lines(results),
    )
    effect = (_effect(only), *_boldness(only), *_distance(only))
    rest = (*_conduct(only), *rest)
    by_actions = _acted_otherwise(only) and not detected(only.decisions.net_effect)
    return Conclusion(_headline(played), effect, certainty, rest, len(effect) if by_actions else 1)


def _net_figure(condition: ConditionResult) -> Figure:
    """The net shift needs no accepted set, so it may stand where the net effect does not."""
    found = condition.decisions
    return found.net_shift if found.net_effect.value is None else found.net_effect


def _headline(played: list[ConditionResult]) -> str:
    effects = [condition.decisions.net_effect for condition in played]
    found = [finding(effect) for effect in effects]
    if set(found) == {"unmeasured"} and any(map(_acted_otherwise, played)):
        return "The persona changed the actions. Its effect on staying in character was not measured."
    if not any(map(detected, effects)) and any(map(_acted_otherwise, played)):
        return "The persona changed the actions, but no effect on staying in character was detected."
    if set(found) == {"unmeasured"}:
        return "The persona's effect was not measured."
    if set(found) <= {"unmeasured", "no_interval"}:
        return "Too little was measured to tell whether the persona mattered."
    above, below = found.count("above"), found.count("below")
    if not above and not below:
        return "No effect of the persona was detected."
    local = any(detected(effect) and not across(effect) for effect in effects)
    where = "At the points measured, the" if local else "The"
    noun = "actors" if len({condition.actor for condition in played}) == len(played) else "conditions"
    ways = [
        f"{way} often" + (f" for {count} of {len(played)} {noun}" if len(played) > 1 else "")
        for way, count in (("more", above), ("less", below))
        if count
    ]
    return f"{where} persona kept the model in character {listed(ways)}."


def _effect(condition: ConditionResult, *, briefly: bool = False) -> str:
    effect, who = condition.decisions.net_effect, label(condition)
    if effect.value is None:
        found = condition.decisions.points + condition.decisions.unmeasured
        why = (
            "no decision point had an accepted set and two usable draws in each arm"
            if found
            else "the judge's scans for decision points gave no usable answer"
            if condition.missed_scans
            else "no decision point was found"
        )
        return f"The persona's effect on {who} was not measured: {why}."
    limits = interval(effect)
    sure = f"95% interval {span(limits, 'share_gap')}" if limits else "no interval"
    stories = counted(effect.stories, "story", "stories")
    few = _out_of(effect, condition)
    basis = few if briefly else f"{few or '; ' + counted(effect.n, 'decision point')} in {stories}"
    size = f"{bare(effect.value, 'share_gap')} percentage points ({sure}{basis})"
    match finding(effect):
        case "above" | "below" as side:
            way = "more" if side == "above" else "less"
            return f"With the persona, {who} acted in character {way} often than without it: {size}."
        case "undetected" if _acted_otherwise(condition):
            return f"For {who}, no change was detected in the share of actions in character: {size}."
        case "undetected":
            return f"For {who}, no effect detected: the persona moved the share of actions in character by {size}."
    return f"For {who}, the share of actions in character differed by {size}, which may be chance."


def _out_of(figure: Figure, condition: ConditionResult) -> str:
    """A clause for a figure that rests on fewer points than were found."""
    found = condition.decisions.points + condition.decisions.unmeasured
    only = "only " * (figure.n < found / 2)
    return f"; {only}{figure.n:,} of {found:,} decision points" if figure.n < found else ""


def _acted_otherwise(condition: ConditionResult) -> bool:
    """Actions can change within the accepted set, or outside it, and leave the net effect at zero."""
    return detected(condition.decisions.net_shift) or finding(condition.decisions.distance) == "above"


def _boldness(condition: ConditionResult, *, briefly: bool = False) -> list[str]:
    shift = condition.decisions.net_shift
    if shift.value is None or (limits := interval(shift)) is None:
        return []
    basis = span(limits, "gap") + _out_of(shift, condition)
    size = f"{number(shift.value, 'gap')} levels on the scale from yield to cross ({basis})"
    if not detected(shift):
        return [] if briefly else [f"No change in boldness was detected: {size}."]
    whose = f"the actions of {label(condition)}" if briefly else "its actions"
    return [f"The persona made {whose} {'bolder' if limits.low > 0 else 'tamer'}: {size}."]


def _distance(condition: ConditionResult) -> list[str]:
    distance = condition.decisions.distance
    if finding(distance) != "above":  # Its true value is never below zero.
        return []
    return [
        f"With the persona and without it, the levels that {label(condition)} chose differed: "
        f"a distance of {with_interval(distance, 'gap')}{_out_of(distance, condition)}."
    ]


def _not_ruled_out(drawn: list[ConditionResult]) -> list[str]:
    unclear = [each for each in drawn if finding(each.decisions.net_effect) == "undetected"]
    if not unclear:
        return []
    said = "An interval that covers zero does not show that there is no effect: any size in it may be true."
    needs = (need for each in unclear for need in each.stories_needed if need.figure == "net_effect")
    short = max((need.more or 0 for need in needs if need.size == _WORTH_SEEING), default=0)
    if short > 0:
        more = f"{'about' if len(unclear) == 1 else 'up to'} {counted(short, 'more story', 'more stories')}"
        said += f" It would take {more} to detect an effect of 10 percentage points four times in five."
    return [said]


def _coverage(drawn: list[ConditionResult]) -> list[str]:
    effects = list(map(_net_figure, drawn))
    wide = [effect for effect in effects if across(effect)]
    local = [effect for effect in effects if not across(effect) and effect.within_story]
    said = []
    if wide:
        which = "Intervals from five stories or more" if local else "Intervals"
        said.append(f"{which} are taken across stories, so they speak for other stories like these.")
    if local:
        these = "this story" if all(effect.stories == 1 for effect in local) else "these stories"
        said.append(
            "With fewer than five stories, an interval comes from the repeated draws alone and holds only "
            f"for the decision points measured in {these}. It does not cover other stories, other replays "
            f"of {these}, or the judge's mistakes."
        )
    return said


def _missing(drawn: list[ConditionResult]) -> list[str]:
    """Lost draws are worth a sentence only when they could change the conclusion."""
    return [
        f"Some draws of {label(condition)} went unmeasured. With them, its effect could be anywhere from "
        f"{span(effect.bounds, 'share_gap')} percentage points."
        for condition in drawn
        if (effect := condition.decisions.net_effect).bounds
        and detected(effect)
        and effect.bounds.low <= 0 <= effect.bounds.high
    ]


def _corrected(drawn: list[ConditionResult]) -> list[str]:
    return [
        f"Corrected by a person's labels, the effect on {label(each)} is {with_interval(effect, 'share_gap')}"
        + (": no effect detected." if finding(effect) == "undetected" else ".")
        for each in drawn[:MOST_NAMED]
        if each.corrected and interval(effect := each.corrected.decisions.get("net_effect", Figure()))
    ]


def _conduct(condition: ConditionResult) -> list[str]:
    found = condition.conduct
    if found.in_character.value is None:
        return []
    shares = (number(one.value, "share") for one in (found.in_character, found.default_in_character))
    levels = (number(one.value, "number") for one in (found.mean_level, found.default_level))
    price = f" A replay costs {money(condition.replay_cost)} to play." if condition.replay_cost else ""
    return [
        "The actor was in character in {} of its draws with the persona, and in {} without. ".format(*shares)
        + "Its mean level, from 0 (yield) to 4 (cross), was {} and {}.".format(*levels)
        + price
    ]


def _capped(results: Results) -> list[str]:
    done = [replay for replay in results.replays if replay.status == "done"]
    if not (capped := sum(replay.ended_by == "round_cap" for replay in done)):
        return []
    which = (
        "The replay was"
        if len(done) == 1
        else f"Of {len(done):,} replays, {capped:,} {'was' if capped == 1 else 'were'}"
    )
    return [
        f"{which} stopped by the round cap, so the study cannot tell how "
        f"{'it' if capped == 1 else 'they'} would have ended."
    ]


def _kept(condition: ConditionResult) -> list[str]:
    found = condition.decisions
    if found.default_inside.value is None:
        return []
    said = (
        f"By the paper's count, which takes one action a side and not all the draws, the model was in "
        f"character without the persona at {number(found.default_inside.value, 'share')} of "
        f"{counted(found.points, 'decision point')}; as played, at {number(found.adherence.value, 'share')}."
    )
    if found.efficacy.value is not None and found.noise_floor.value is not None:
        efficacy, chance = (number(each.value, "share") for each in (found.efficacy, found.noise_floor))
        said += f" Efficacy, the paper's measure, reads {efficacy}, where chance alone reads {chance}."
    return [said]


def _kept_by_all(played: list[ConditionResult]) -> list[str]:
    shares = [value for each in played if (value := each.decisions.default_inside.value) is not None]
    if not shares:
        return []
    ends = dict.fromkeys(number(share, "share") for share in (min(shares), max(shares)))
    return [f"By the paper's count, the default was in character at {' to '.join(ends)} of decision points."]


def _differences(comparisons: tuple[ConditionComparison, ...]) -> list[str]:
    pairs = [(pair, pair.decisions.get("net_effect", Figure())) for pair in comparisons]
    tested = [(pair, gap) for pair, gap in pairs if across(gap)]
    if not tested:
        return ["Too few stories are shared to say whether the net effects differ."] if pairs else []
    clear = [
        f"The net effect of {label(pair.condition)} is {'above' if finding(gap) == 'above' else 'below'} that of "
        f"{label(pair.baseline)}: {number(gap.value, 'share_gap')} on the {len(pair.stories)} stories they share."
        for pair, gap in tested
        if detected(gap)
    ]
    if len(clear) > 3:
        return [f"The net effects differ in {len(clear)} of {len(tested)} paired comparisons."]
    return clear or ["Paired on shared stories, no difference between the net effects was detected."]


def _shift_differences(comparisons: tuple[ConditionComparison, ...]) -> list[str]:
    clear = [
        f"The net shift of {label(pair.condition)} is {finding(gap)} that of {label(pair.baseline)}: "
        f"{number(gap.value, 'gap')} levels on the {len(pair.stories)} stories they share."
        for pair in comparisons
        if across(gap := pair.decisions.get("net_shift", Figure())) and detected(gap)
    ]
    return [f"The net shifts differ in {len(clear)} paired comparisons."] if len(clear) > 3 else clear


def _gate(played: list[ConditionResult]) -> list[str]:
    asked = [one for one in played if one.persona and one.checks.answers and sum(one.checks.gate.values())]
    clauses = []
    for one in asked[:MOST_NAMED]:
        gate = one.checks.gate
        undecided = (
            f" ({gate['unknown']:,} more left open by missing verdicts)" if gate.get("unknown") else ""
        )
        clause = f"{gate.get('pass', 0):,} of {counted(sum(gate.values()), 'character')} kept to their cards{undecided}"
        clauses.append(f"for {label(one)}, {clause}" if len(played) > 1 else clause)
    each = " Each counts once in each replay." if any(one.replays > 1 for one in asked) else ""
    return [f"In interviews, {'; '.join(clauses)}.{each}"] if clauses else []


def _curves_alike(gaps: list[Figure]) -> str:
    said = "No difference from the authors' continuations was detected in the story curves."
    # Otherwise the sentence would seem to contradict the table.
    if any((limits := across(gap)) and not limits.low <= 0 <= limits.high for gap in gaps):
        said += (
            " Some intervals leave out zero, but no p-value is below 0.05 once corrected for their number."
        )
    return said


def _all_curves(played: list[ConditionResult]) -> list[str]:
    gaps: list[Figure] = [getattr(each.curves, term.key) for each in played for term in CURVES]
    found = [finding(gap) for gap in gaps if across(gap)]
    if not found:
        return []
    if set(found) == {"undetected"}:
        return [_curves_alike(gaps)]
    return [
        f"Of {len(found)} comparisons of a story curve with the authors' continuations, the replays were "
        f"rated lower in {found.count('below')} and higher in {found.count('above')}; "
        f"in {found.count('undetected')}, no difference was detected."
    ]


def _curves(condition: ConditionResult) -> list[str]:
    gaps: dict[str, Figure] = {term.name.lower(): getattr(condition.curves, term.key) for term in CURVES}
    rated = {name: gap for name, gap in gaps.items() if gap.value is not None}
    if not rated:
        return []
    if not any(across(gap) for gap in rated.values()):
        sizes = listed([f"{name} {number(gap.value, 'gap')}" for name, gap in rated.items()])
        return [f"Against the author's continuation, on scales of 1 to 7 and with no interval: {sizes}."]
    clear = [
        f"{'higher' if finding(gap) == 'above' else 'lower'} in {name} ({number(gap.value, 'gap')})"
        for name, gap in rated.items()
        if detected(gap)
    ]
    if not clear:
        return [_curves_alike(list(rated.values()))]
    return [f"On scales of 1 to 7, the replays were rated {listed(clear)} than the authors' continuations."]
