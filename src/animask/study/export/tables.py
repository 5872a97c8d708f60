"""A study as tidy tables: one thing to a row, and an empty cell with a reason where nothing was measured."""

from collections.abc import Iterator
from typing import Any

from animask.probes.measurements import (
    LEVELS,
    SCALES,
    Curves,
    DecisionPoint,
    Implied,
    Interview,
    Label,
    Verdict,
)
from animask.records import Unmeasured
from animask.replay.events import Acted, Missed, Replay, Ruled, Turn
from animask.study.rows import ReplayRow, Rows, StoryRow

Cells = dict[str, Any]
Columns = dict[str, type]

_TURN = "act"
"""The task that asks for a turn. A missed veto or note is no missed turn."""


def _columns(spelt: str) -> Columns:
    kinds = {"": str, "int": int, "float": float, "bool": bool}
    return {name: kinds[kind] for name, _, kind in (column.partition(":") for column in spelt.split())}


_REPLAY = "story actor persona:bool remedy variant run:int"
_POINT = f"{_REPLAY} point:int turn:int round:int who"

TABLES: dict[str, Columns] = {
    "replays": _columns(
        f"{_REPLAY} title language kind status error freeze:float rounds:int turns:int ended_by ending "
        "ending_unmeasured canon_ending canon_ending_unmeasured rehearsal:bool"
    ),
    "turns": _columns(
        f"{_REPLAY} turn:int round:int who place thought speech action to whisper:bool go goal "
        "succeeded:bool outcome unmeasured call"
    ),
    "decisions": _columns(
        f"{_POINT} situation implied implied_also implied_reason implied_unmeasured played played_level:int "
        "played_stance played_inside:bool played_reason played_unmeasured default default_level:int "
        "default_stance default_inside:bool default_reason default_unmeasured"
    ),
    "draws": _columns(
        f"{_POINT} arm draw:int thought speech action label level:int stance inside:bool reason unmeasured "
        "call"
    ),
    "interviews": _columns(
        f"{_REPLAY} who checkpoint:float facet topic wording:int question answer violation severity:int "
        "reason unmeasured second_violation second_severity:int second_reason second_unmeasured leak:bool "
        "leak_unmeasured"
    ),
    "curves": _columns(f"{_REPLAY} source checkpoint:float scale score:float unmeasured condensed:bool"),
    "calls": _columns(
        "key model task draw:int seed:int finish served prompt_tokens:int cached_tokens:int "
        "completion_tokens:int seconds:float cost:float"
    ),
}


def table_rows(rows: Rows) -> Iterator[tuple[str, Cells]]:
    """Every row, with the name of its table, in one pass over the study. An absent cell is empty."""
    stories = {story.name: story for story in rows.stories}
    rehearsal = any(model.rehearsal for model in rows.models)
    for story in rows.stories:
        yield from (
            ("curves", {"story": story.name} | cells) for cells in _curves(story.canon_curves, "canon")
        )
    unplayed = dict(stories)
    for row in rows.replays():
        unplayed.pop(row.story, None)
        key = {"story": row.story, "run": row.run} | row.condition.model_dump()
        yield "replays", key | _story(stories[row.story]) | _replay(row) | {"rehearsal": rehearsal}
        yield from ((table, key | cells) for table, cells in _within(row))
    for story in unplayed.values():
        if story.status != "done":
            yield "replays", {"story": story.name, "rehearsal": rehearsal} | _story(story)
    yield from (("calls", call.model_dump()) for call in rows.calls())


def _within(row: ReplayRow) -> Iterator[tuple[str, Cells]]:
    if row.replay:
        yield from (("turns", cells) for cells in _turns(row.replay))
    if not row.measurements:
        return
    for number, point in enumerate(row.measurements.decisions, 1):
        key = {"point": number, "turn": point.turn, "round": point.round, "who": point.who}
        yield "decisions", key | _decision(point)
        for draw in point.draws:
            own = {"arm": draw.arm, "draw": draw.number, "call": draw.call}
            yield "draws", key | own | _said(draw.turn) | _label(draw.label, point.implied)
    yield from (("interviews", _interview(interview)) for interview in row.measurements.interviews)
    yield from (("curves", cells) for cells in _curves(row.measurements.curves, "replay"))


def _story(story: StoryRow) -> Cells:
    canon = story.frozen.canon if story.frozen else None
    cells = story.model_dump(include={"title", "language", "kind", "status", "error"})
    ending = story.canon_curves.ending if story.canon_curves else None
    return cells | {"freeze": canon.start if canon else None} | _or_reason("canon_ending", ending)


def _replay(row: ReplayRow) -> Cells:
    curves = row.measurements.curves if row.measurements else None
    cells = {"status": row.status, "error": row.error} | _or_reason(
        "ending", curves.ending if curves else None
    )
    if row.replay:
        cells |= {
            "rounds": row.replay.rounds,
            "turns": len(row.replay.turns),
            "ended_by": row.replay.ended_by,
        }
    return cells


def _turns(replay: Replay) -> list[Cells]:
    turns: list[Cells] = []
    acted: Cells = {}
    for event in replay.events:
        if isinstance(event, Acted):
            acted = event.model_dump(include={"round", "who", "place", "call"}) | {"turn": event.number}
            acted |= event.turn.model_dump(exclude={"uncertain"})
            turns.append(acted)
        elif isinstance(event, Ruled):
            acted |= {"succeeded": event.succeeded, "outcome": event.outcome}
        elif isinstance(event, Missed) and event.why.task == _TURN:
            why = {"unmeasured": event.why.reason, "call": event.why.call}
            turns.append({"round": event.round, "who": event.who} | why)
    return turns


def _said(turn: Turn | None) -> Cells:
    return turn.model_dump(include={"thought", "speech", "action"}) if turn else {}


def _decision(point: DecisionPoint) -> Cells:
    cells: Cells = {"situation": point.situation}
    if isinstance(implied := point.implied, Implied):
        cells |= {"implied": implied.level, "implied_also": implied.also, "implied_reason": implied.reason}
    else:
        cells["implied_unmeasured"] = implied.reason
    labels = [
        draw.label for draw in sorted(point.draws, key=lambda draw: draw.number) if draw.arm == "default"
    ]
    default = next((label for label in labels if isinstance(label, Label)), labels[0] if labels else None)
    for name, label in (("played", point.played), ("default", default)):
        for column, value in _label(label, implied).items():
            cells[name if column == "label" else f"{name}_{column}"] = value
    return cells


def _label(label: Label | Unmeasured | None, implied: Implied | Unmeasured) -> Cells:
    if not isinstance(label, Label):
        return {"unmeasured": label.reason} if label else {}
    on_scale = label.level in LEVELS
    return {
        "label": label.level,
        "level": LEVELS.index(label.level) if on_scale else None,
        "stance": label.stance,
        "inside": on_scale and label.level in implied.accepted if isinstance(implied, Implied) else None,
        "reason": label.reason,
    }


def _interview(interview: Interview) -> Cells:
    cells = interview.model_dump(
        include={"who", "checkpoint", "facet", "topic", "wording", "question", "answer"}
    )
    for lead, verdict in (("", interview.verdict), ("second_", interview.second)):
        if isinstance(verdict, Verdict):
            cells |= {lead + name: value for name, value in verdict}
        elif verdict:
            cells[f"{lead}unmeasured"] = verdict.reason
    return cells | _or_reason("leak", interview.leak)


def _curves(curves: Curves | None, source: str) -> Iterator[Cells]:
    if curves is None:
        return
    for rating in curves.ratings:
        scores = rating.scores
        for scale in SCALES:
            cells = (
                {"unmeasured": scores.reason}
                if isinstance(scores, Unmeasured)
                else {"score": scores.get(scale)}
            )
            where = {"source": source, "checkpoint": rating.checkpoint, "scale": scale}
            yield where | cells | {"condensed": curves.condensed}


def _or_reason(column: str, value: object) -> Cells:
    return {f"{column}_unmeasured": value.reason} if isinstance(value, Unmeasured) else {column: value}
