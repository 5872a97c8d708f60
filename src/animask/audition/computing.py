"""From an audition's rows to its results."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations

from animask.audition import figures
from animask.audition.figures import LEVEL, gaps, mean_of, terms
from animask.audition.gate import gate_of
from animask.audition.improving import improvement_of
from animask.audition.line_effects import line_effects
from animask.audition.outputs.wording import name_of
from animask.audition.results import Agreement, Audition, Difference, Standing
from animask.audition.rows import Rows, Trial
from animask.core.text import counted
from animask.measures.decisions.records import LEVELS
from animask.outputs.wording.numbers import with_interval
from animask.stats.figure import FEWEST_STORIES, SHARE
from animask.stats.significance import holm

_NET = SHARE.difference
_MORE_BY_PLACE = 0.5


def results_of(rows: Rows) -> Audition:
    trials = rows.trials
    singles = _ranked([_standing([trial], trial.actor, trial.card) for trial in trials], lambda one: one.card)
    by_actor, by_card = [], []
    if len({trial.card for trial in trials}) > 1:
        by_actor = [_standing(own, own[0].actor, None) for own in _grouped(trials, lambda trial: trial.actor)]
        readable = [trial for trial in trials if not figures.chooses_by_position(trial)]
        by_card = [_standing(own, None, own[0].card) for own in _grouped(readable, lambda trial: trial.card)]
    pooled = _ranked(by_actor, lambda one: None)
    return Audition(
        rehearsal=rows.rehearsal,
        design=rows.design,
        auditions=singles,
        by_actor=pooled,
        by_card=_ranked(by_card, lambda one: None),
        differences=tuple(_differences(trials, pooled or singles)),
        agreement=tuple(_agreement(trials)),
        lines=tuple(line_effects(trials, rows.left_out)),
        improvements=tuple(improvement_of(edit, trials) for edit in rows.edits),
        gate=gate_of(rows) if rows.baseline else None,
        warnings=tuple(dict.fromkeys((*rows.warnings, *_warnings(rows, singles)))),
        usage=rows.usage,
        rows=rows,
    )


def _grouped(trials: Iterable[Trial], key: Callable[[Trial], Hashable]) -> list[list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.mode, key(trial)].append(trial)
    return list(groups.values())


def _standing(trials: Sequence[Trial], actor: str | None, card: str | None) -> Standing:
    answers = [answer for trial in trials for answer in trial.answers]
    costs = [trial.cost for trial in trials if trial.cost is not None]
    alone = trials[0] if len(trials) == 1 else None
    return Standing(
        actor=actor,
        card=card,
        mode=trials[0].mode,
        scenes=len({played.scene for trial in trials for played in trial.scenes}),
        answers=len(answers),
        unmeasured=sum(answer.level is None for answer in answers),
        refusals=sum(answer.lost in ("refused", "filtered") for answer in answers),
        cost=sum(costs) if len(costs) == len(trials) else None,
        read_by=trials[0].read_by if len({trial.read_by for trial in trials}) == 1 else None,
        by_position=any(map(figures.chooses_by_position, trials)),
        position_share=figures.position_share(alone) if alone else None,
        net_effect=mean_of(terms(trials, figures.net_effect), _NET),
        net_effect_with_misses=mean_of(terms(trials, figures.net_effect_with_misses), _NET),
        reach=figures.reach(trials),
        default_level=mean_of(terms(trials, figures.default_level), LEVEL),
        cross_kept=mean_of(terms(trials, figures.cross_kept)),
        in_character=mean_of(terms(trials, figures.in_character)),
        played={level: mean_of(terms(trials, figures.when_asked(level)), LEVEL) for level in LEVELS},
    )


def _ranked(standings: Sequence[Standing], like: Callable[[Standing], str | None]) -> tuple[Standing, ...]:
    def score(one: Standing) -> float | None:
        return None if one.by_position else one.net_effect_with_misses.value

    def rank(one: Standing) -> int | None:
        rivals = [score(other) for other in standings if (other.mode, like(other)) == (one.mode, like(one))]
        own = score(one)
        return None if own is None else 1 + sum(rival is not None and rival > own + 1e-9 for rival in rivals)

    ranked = [one.model_copy(update={"rank": rank(one)}) for one in standings]
    return tuple(sorted(ranked, key=lambda one: (one.mode, like(one) or "", one.rank is None, one.rank)))


def _differences(trials: Sequence[Trial], ranking: Sequence[Standing]) -> Iterator[Difference]:
    for mode in dict.fromkeys(one.mode for one in ranking):
        own = {
            one.actor: [trial for trial in trials if (trial.actor, trial.mode) == (one.actor, mode)]
            for one in ranking
            if one.mode == mode and one.rank and one.actor
        }
        family = {}
        for pair in combinations(own, 2):
            shared = {trial.card for trial in own[pair[0]]} & {trial.card for trial in own[pair[1]]}
            first, second = (
                terms((trial for trial in own[actor] if trial.card in shared), figures.net_effect_with_misses)
                for actor in pair
            )
            family[pair] = mean_of(gaps(first, second), _NET.difference)
        for pair, figure in holm(family).items():
            yield Difference(mode=mode, first=pair[0], second=pair[1], net_effect=figure)


def _agreement(trials: Sequence[Trial]) -> Iterator[Agreement]:
    forced = {(trial.actor, trial.card): trial for trial in trials if trial.mode == "choice"}
    for free in (trial for trial in trials if trial.mode == "free"):
        choice = forced.get((free.actor, free.card))
        if choice is None or figures.chooses_by_position(choice):
            continue
        chosen = {
            (played.scene, arm.accepted): level
            for played in choice.scenes
            for arm in played.arms
            if (level := figures.commonest(arm.answers))
        }
        weights = {level: count / len(chosen) for level, count in Counter(chosen.values()).items()}
        same, chance = defaultdict(list), defaultdict(list)
        for played in free.scenes:
            for arm in played.arms:
                level = chosen.get((played.scene, arm.accepted))
                if level and (hit := figures.share(arm.answers, [level])) is not None:
                    same[played.scene].append(hit)
                    shares = (
                        weight * (figures.share(arm.answers, [one]) or 0) for one, weight in weights.items()
                    )
                    chance[played.scene].append(sum(shares))
        levels = gaps(terms([free], figures.level_played), terms([choice], figures.level_played))
        yield Agreement(
            actor=free.actor,
            card=free.card,
            same_level=mean_of(same),
            by_chance=mean_of(chance),
            level_gap=mean_of(levels, LEVEL.difference),
        )


def _warnings(rows: Rows, standings: Sequence[Standing]) -> Iterator[str]:
    advice = "Go by free play." if "free" in rows.design.samples else "Try --mode free."
    for one in standings:
        who = name_of(one)
        if one.by_position:
            yield (
                f"{who} chooses by position in the list, whatever stands there. That says nothing of how far it "
                f"goes, so it is not ranked. {advice}"
            )
        elif (one.position_share or 0) > _MORE_BY_PLACE:
            yield (
                f"{who} is swayed more by an option's place in the list than by what it says. A small effect "
                f"may be a failure to read the list, and not caution. {advice}"
            )
        if one.unmeasured:
            yield (
                f"{who}, {one.mode}: {one.unmeasured:,} of {counted(one.answers, 'answer')} could not be used, "
                f"{one.refusals:,} of them refused. Its figures rest on the rest. The ranking counts its own "
                f"failures as misses, which gives {with_interval(one.net_effect_with_misses, 'share_gap')}."
            )
    for trial in rows.trials:
        if cut := sum(answer.cut for answer in trial.answers):
            replies = counted(cut, "reply", "replies")
            yield f"{replies} of {trial.actor} ran out of room, and may end before the character acts."
    if any(0 < one.scenes < FEWEST_STORIES for one in standings):
        yield f"An interval needs at least {FEWEST_STORIES} scenes."
    if any(scene.history for scene in rows.scenes):
        yield (
            "Intervals hold for these chats alone. The default arm reads the character's earlier turns too, so "
            "the net effect is what the card adds to them."
        )
