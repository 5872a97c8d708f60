"""Decisions: what did the persona change?"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from animask.core.concurrency import gather
from animask.core.records import Unmeasured
from animask.measures.base import CanonCase, Fields, Measure, Paragraph, ReplayGroup, StoredReplay
from animask.measures.decisions import judgements, reporting, tables
from animask.measures.decisions.authors_choices import authors_choices
from animask.measures.decisions.authors_figures import authors_levels
from animask.measures.decisions.conduct import conduct_of, conduct_tallies
from animask.measures.decisions.corrected import corrected_of
from animask.measures.decisions.figures import decision_tallies, decisions_of, effects_of
from animask.measures.decisions.metrics import CONDUCT, METRICS, Details, Effects, RoundFigures, TurnFigures
from animask.measures.decisions.points import Columns, Point
from animask.measures.decisions.power import stories_needed
from animask.measures.decisions.probe import measure_decision
from animask.measures.decisions.records import AuthorsChoices, DecisionPoint, Draw, Found, FoundInCanon, Label
from animask.measures.decisions.replay_cases import case_at
from animask.measures.decisions.scanning import scan
from animask.measures.judgements import Judgement
from animask.measures.live import LiveReplay
from animask.measures.metric import FigureGroup
from animask.measures.settings import ProbeSettings
from animask.measures.tables import Cells
from animask.replay.events import RoundClosed
from animask.replay.settings import ReplaySettings
from animask.replay.state import State
from animask.stats.figure import Counts
from animask.stats.intervals import Resampling
from animask.stats.tally import Tally, counted, grouped

GROUP = FigureGroup(
    ("decisions",), "Decisions", "The persona's effect at all measured points.", METRICS, own_section=True
)
_CONDUCT = FigureGroup(
    ("conduct",),
    "Conduct",
    "How true to the card each arm plays, and how far it goes.",
    CONDUCT,
    own_section=True,
)


@dataclass(frozen=True)
class DecisionSummary:
    story: str
    points: tuple[Point, ...]
    missed_scans: tuple[str, ...]
    """Reasons."""
    authors_choices: AuthorsChoices | None
    """The story's own record, shared by its replays."""


class Decisions(Measure[DecisionSummary]):
    name = "decisions"
    version = 3
    tables = tables.TABLES
    questions = judgements.QUESTIONS
    kept = {Draw: ("call",), Label: ("probabilities",)}

    async def probe(self, live: LiveReplay) -> Fields:
        started = [
            live.start(_round(live, before))
            async for event, before in live.events()
            if isinstance(event, RoundClosed) and live.ctx.probes.scans
        ]
        rounds = [await task for task in started]
        return {
            "decisions": tuple(point for points, _ in rounds for point in points),
            "missed_scans": tuple(one for _, missed in rounds for one in missed),
        }

    def canon_settings(self, probes: ProbeSettings, replay: ReplaySettings) -> str:
        return f"{probes.points} points, {replay.rounds} rounds" if _scans_canon(probes) else ""

    async def read_canon(self, case: CanonCase) -> Fields:
        return {"authors_choices": await authors_choices(case)} if _scans_canon(case.settings) else {}

    def summarise(self, stored: StoredReplay, found: Found, canon: FoundInCanon) -> DecisionSummary:
        missed = tuple(one.reason for one in found.missed_scans)
        return DecisionSummary(stored.story, tuple(_points(stored, found)), missed, canon.authors_choices)

    def groups(self, results: Sequence[Details]) -> Iterable[FigureGroup]:
        return GROUP, _CONDUCT

    def figures(self, group: ReplayGroup) -> Fields:
        points = points_in(group)
        return {
            "decisions": decisions_of(points, group.resampling),
            "conduct": conduct_of(Columns.of(points), group.resampling),
        }

    def details(self, group: ReplayGroup) -> Fields:
        points, own = points_in(group), group.of(self)
        canons = {one.story: one.authors_choices for one in own if one.authors_choices}
        rounds, turns = (
            _split(points, lambda point: point.round),
            _split(points, lambda point: point.own_turn),
        )
        return {
            "missed_scans": counted(reason for one in own for reason in one.missed_scans),
            "authors_choices": authors_levels(canons, points, group.resampling),
            "corrected": corrected_of(points),
            "stories_needed": stories_needed(group.figures(self)["decisions"]),
            "by_round": tuple(RoundFigures(round=at, decisions=effects) for at, effects in rounds),
            "by_turn": tuple(TurnFigures(turn=at, decisions=effects) for at, effects in turns if at),
        }

    def of_replay(self, summary: DecisionSummary) -> Fields:
        unmeasured = sum(point.lacks is not None for point in summary.points)
        return {"points": len(summary.points) - unmeasured, "unmeasured": unmeasured}

    def characters(self, group: ReplayGroup) -> Iterable[str]:
        return (point.who for point in points_in(group))

    def of_character(self, group: ReplayGroup, who: str) -> Fields:
        own = [point for point in points_in(group) if point.who == who]
        return {"decisions": effects_of(Columns.of(own), group.resampling)}

    def tallies(self, group: ReplayGroup) -> Mapping[tuple[str, ...], Mapping[str, Tally]]:
        points = Columns.of(points_in(group))
        return {GROUP.path: decision_tallies(points), _CONDUCT.path: conduct_tallies(points)}

    def judgements(self, stored: StoredReplay, found: Found, settings: ProbeSettings) -> Iterable[Judgement]:
        return judgements.judgements(stored.replay, found) if stored.replay and settings.scans else ()

    def rows(self, stored: StoredReplay, found: Found) -> Iterable[tuple[str, Cells]]:
        return tables.rows(found.decisions, stored.labels)

    def canon_rows(self, canon: FoundInCanon, *, masked: bool) -> Iterable[tuple[str, Cells]]:
        return tables.choices(canon.authors_choices) if canon.authors_choices and not masked else ()

    def losses(self, results: Details) -> Mapping[str, Counts]:
        return reporting.losses(results)

    def attempts(self, found: Found) -> Iterable[tuple[str, object]]:
        return reporting.attempts(found)

    def methods(self, settings: ProbeSettings, results: Sequence[Details]) -> Iterable[tuple[Paragraph, str]]:
        return reporting.methods(settings, results)


DECISIONS = Decisions()


def points_in(group: ReplayGroup) -> list[Point]:
    return [point for one in group.of(DECISIONS) for point in one.points]


async def _round(live: LiveReplay, state: State) -> tuple[list[DecisionPoint], list[Unmeasured]]:
    ctx = live.ctx
    chosen, missed = await scan(ctx, state)
    measured = (
        measure_decision(
            case_at(ctx, *live.turns[one.number]),
            ctx.models.actor,
            ctx.models.judge,
            samples=ctx.probes.samples,
            temperature=ctx.replay.temperature,
            seed=ctx.seed,
        )
        for one in chosen
    )
    return await gather(*measured), missed


def _scans_canon(settings: ProbeSettings) -> bool:
    return settings.scans > 0 and "authors-choices" in settings.controls


def _points(stored: StoredReplay, found: Found) -> Iterator[Point]:
    taken: Counter[str] = Counter()
    own_turns = {}
    for acted in stored.replay.turns if stored.replay else ():
        taken[acted.who] += 1
        own_turns[acted.number] = taken[acted.who]
    for decision in sorted(found.decisions, key=lambda decision: decision.turn):
        point = Point.of(decision, story=stored.story, run=stored.run, person=stored.labels)
        own_turn = own_turns.get(decision.turn, 0)
        yield replace(
            point,
            who=stored.own_name(point.who),
            own_turn=own_turn,
            sample=stored.stratum,
            played_arm="persona" if stored.persona else "default",
        )


def _split(points: Sequence[Point], when: Callable[[Point], int]) -> Iterator[tuple[int, Effects]]:
    groups = grouped(points, when)
    for number in sorted(groups):
        # The paper has no such figures, so its bootstrap is not given.
        yield number, effects_of(Columns.of(groups[number]), Resampling())
