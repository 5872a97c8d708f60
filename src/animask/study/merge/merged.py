"""Choosing the replays that count, and naming the stories that they belong to.

Figures pair and cluster by a story's name. So one name stands for one freeze of one text, and each
condition keeps its replays of only one freeze of a text.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from animask.errors import InputError
from animask.study.bundle.withholding import is_withheld, world_digest
from animask.study.merge.designs import shared_design
from animask.study.merge.spool import Spool, Ticket
from animask.study.merge.usage import Usage
from animask.study.names import Names
from animask.study.rows import CallRow, Condition, ReplayRow, Rows, Status, StoryRow

_WORTH: dict[Status, int] = {"done": 2, "failed": 1, "unfinished": 0}


def merge(several: Iterable[Rows]) -> Rows:
    """Studies or bundles of one design, as one. `InputError` names the difference between two designs."""
    sources = list(several)
    if not sources:
        raise InputError("There is nothing to merge. Name at least one study or bundle.")
    return sources[0] if len(sources) == 1 else Merged(sources)


@dataclass(eq=False)
class _Freeze:
    """One world of one story, with the best copy of each of its replays."""

    row: StoryRow
    digest: str
    replays: dict[Condition, dict[int, tuple[Status, Ticket]]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def done(self, condition: Condition) -> int:
        return sum(status == "done" for status, _ in self.replays.get(condition, {}).values())


class Merged:
    """`Rows` of several studies. They are read once, here, and may be closed afterwards."""

    def __init__(self, several: Sequence[Rows]) -> None:
        self.design = shared_design([rows.design for rows in several])
        conditions = dict.fromkeys(condition for rows in several for condition in rows.conditions)
        self.conditions = tuple(sorted(conditions, key=lambda one: one != Condition(actor=one.actor)))
        self._usage = Usage(several)
        self.models = self._usage.models
        self._spool = Spool(ReplayRow)
        texts = _freezes([story for rows in several for story in rows.stories])
        for rows in several:
            self._take(rows, texts)
        self._freezes = [
            freeze for freezes in texts.values() for freeze in _once_each(list(freezes.values()))
        ]
        self.stories = tuple(_named(self._freezes))

    def replays(self) -> Iterator[ReplayRow]:
        for story, freeze in zip(self.stories, self._freezes, strict=True):
            for condition in self.conditions:
                for _, (_, ticket) in sorted(freeze.replays.get(condition, {}).items()):
                    yield next(self._spool.get(ticket)).model_copy(update={"story": story.name})

    def calls(self) -> Iterator[CallRow]:
        return self._usage.calls()

    def _take(self, rows: Rows, texts: dict[str, dict[str, _Freeze]]) -> None:
        homes = {}
        for story in rows.stories:
            freezes = texts[story.fingerprint]
            homes[story.name] = (
                freezes[world_digest(story.frozen)] if story.frozen else next(iter(freezes.values()))
            )
        for row in rows.replays():
            self._keep(row, homes[row.story])
        # Another study may have frozen a story that failed in this one. It still failed for these actors.
        for story in rows.stories:
            if story.frozen is None and homes[story.name].row.frozen is not None:
                for condition in rows.conditions:
                    lost = ReplayRow(
                        story=story.name, condition=condition, status=story.status, error=story.error
                    )
                    self._keep(lost, homes[story.name])

    def _keep(self, row: ReplayRow, freeze: _Freeze) -> None:
        # One design has one seed, so a run's number means the same replay in every study.
        runs = freeze.replays.setdefault(row.condition, {})
        if row.run not in runs or _WORTH[row.status] > _WORTH[runs[row.run][0]]:
            runs[row.run] = row.status, self._spool.put([row])


def _freezes(stories: Sequence[StoryRow]) -> dict[str, dict[str, _Freeze]]:
    """By fingerprint, then by world. A story without a world stays only if no study gave it one."""
    texts: dict[str, dict[str, _Freeze]] = defaultdict(dict)
    frozen = {story.fingerprint for story in stories if story.frozen}
    for story in stories:
        freezes = texts[story.fingerprint]
        if story.frozen or story.fingerprint not in frozen:
            digest = world_digest(story.frozen) if story.frozen else ""
            freeze = freezes.setdefault(digest, _Freeze(story, digest))
            if _fullness(story) > _fullness(freeze.row):
                freeze.row = story.model_copy(update={"name": freeze.row.name})
    return texts


def _fullness(story: StoryRow) -> tuple[int, bool, bool]:
    return (
        _WORTH[story.status],
        story.canon_curves is not None,
        not (story.frozen and is_withheld(story.frozen)),
    )


def _once_each(freezes: list[_Freeze]) -> list[_Freeze]:
    """Of one text's freezes, each condition keeps the one on which it can be paired with most others."""
    if len(freezes) == 1:
        return freezes
    shared = {freeze: sum(freeze.done(condition) > 0 for condition in freeze.replays) for freeze in freezes}
    for condition in dict.fromkeys(condition for freeze in freezes for condition in freeze.replays):
        played = [freeze for freeze in freezes if condition in freeze.replays]
        worth = [(freeze.done(condition) > 0, shared[freeze], freeze.done(condition)) for freeze in played]
        best = played.pop(worth.index(max(worth)))
        if any(freeze.done(condition) for freeze in played):
            best.warnings.append(
                f"Replays by {condition.actor} on another freeze of this story were left out of the merge, "
                "so that the story counts once."
            )
        for freeze in played:
            del freeze.replays[condition]
    kept = [freeze for freeze in freezes if freeze.replays] or freezes[:1]
    for freeze in kept if len(kept) > 1 else ():
        freeze.warnings.append(
            "The merged studies froze this story in different ways. Actors are compared only on the same "
            "world."
        )
    return kept


def _named(freezes: Sequence[_Freeze]) -> Iterator[StoryRow]:
    uses = Counter(freeze.row.name.casefold() for freeze in freezes)
    worlds = Counter(freeze.row.fingerprint for freeze in freezes)
    names = Names()
    for freeze in freezes:
        row, name = freeze.row, freeze.row.name
        if uses[name.casefold()] > 1:
            name += f"-{row.fingerprint[:6]}" + (
                f"-{freeze.digest[:6]}" if worlds[row.fingerprint] > 1 else ""
            )
        if row.frozen and freeze.warnings:
            warnings = tuple(dict.fromkeys([*row.frozen.warnings, *freeze.warnings]))
            row = row.model_copy(update={"frozen": row.frozen.model_copy(update={"warnings": warnings})})
        yield row.model_copy(update={"name": names.take(name)})
