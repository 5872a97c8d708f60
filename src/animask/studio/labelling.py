"""Blind labelling. An action leaves here as its id and what the judge saw, and nothing more."""

import asyncio
from collections.abc import Iterator
from typing import Any

from animask.api.labels import open_sample
from animask.api.reports import write_report
from animask.replay.lines import turn_line
from animask.report.answer import REHEARSAL
from animask.report.glossary import label, terms
from animask.report.notes import notes
from animask.report.numbers import with_interval
from animask.stats.corrected import FEWEST_LABELS
from animask.studio.shelf import Project
from animask.studio.work import Order, Work
from animask.study.labels_sheet import MEANINGS
from animask.study.results_records import ConditionResult

_RATES = terms(("net_effect", "adherence", "default_inside", "cross_kept"))


def sample(project: Project, size: int) -> dict[str, Any]:
    actions, levels = open_sample(project.study, size)
    project.change(sample=size)
    return {
        "meanings": MEANINGS,
        "whole": len(actions) < size,
        "actions": [
            {
                "id": action.id,
                "before": action.point.situation,
                "action": turn_line(action.language, action.point.who, action.turn),
                "level": levels.get(action.id),
            }
            for action in actions
        ],
    }


def correcting(project: Project) -> Order:
    async def correct(work: Work) -> Any:
        results = await asyncio.to_thread(write_report, project.study)
        check = results.labels
        return {
            "labelled": check.labelled if check else 0,
            "same": check.same if check else None,
            "rows": [row for condition in results.conditions for row in _rows(condition)],
            "warnings": [*([REHEARSAL] if results.rehearsal else []), *notes(results)],
            "fewest": FEWEST_LABELS,
        }

    return Order("Correcting the figures", frozenset({str(project.study)}), correct)


def _rows(condition: ConditionResult) -> Iterator[dict[str, str | None]]:
    for term in _RATES:
        judged = getattr(condition.decisions, term.key)
        ours = condition.corrected.decisions.get(term.key) if condition.corrected else None
        if judged.value is not None:
            yield {
                "of": label(condition),
                "name": term.name,
                "meaning": term.meaning,
                "judged": with_interval(judged, term.unit),
                "corrected": with_interval(ours, term.unit) if ours and ours.value is not None else None,
            }
