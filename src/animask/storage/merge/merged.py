"""Choosing the replays that count, and naming the stories that they belong to.

Figures pair and cluster by a story's name. So one name stands for one freeze of one text, and each
condition keeps its replays of only one freeze of a text.

A condition that played two freezes keeps the one that it shares with more conditions. Two stories under one
name both stay, and each name gets the start of its fingerprint.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from animask.core.errors import InputError
from animask.core.file_names import UniqueNames
from animask.storage.bundle.withholding import is_withheld, world_digest
from animask.storage.merge.designs import shared_design
from animask.storage.merge.spool import Spool, Ticket
from animask.storage.merge.usage import MergedUsage
from animask.storage.rows import (
    CallRow,
    Condition,
    Labelling,
    ReplayRow,
    Rows,
    Status,
    StoryRow,
    StudyWarning,
)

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
    text: str
    """The fingerprint that stands for its story."""
    digest: str
    replays: dict[Condition, dict[int, tuple[Status, Ticket]]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def done(self, condition: Condition) -> int:
        return sum(status == "done" for status, _ in self.replays.get(condition, {}).values())


class Merged:
    """`Rows` of several studies. They are read once, here, and may be closed afterwards."""

    def __init__(self, several: Sequence[Rows]) -> None:
        self.design = shared_design(several)
        conditions = dict.fromkeys(condition for rows in several for condition in rows.conditions)
        self.conditions = tuple(sorted(conditions, key=lambda one: one != Condition(actor=one.actor)))
        self._usage = MergedUsage(several)
        self.models = self._usage.models
        self._spool = Spool(ReplayRow)
        self._remedies: dict[str, str] = {}
        self._cards: dict[str, str] = {}
        self._scales: dict[str, tuple[str, str]] = {}
        freezes = _freezes([story for rows in several for story in rows.stories])
        homes = iter(freezes)
        for rows in several:
            self._take(rows, {story.name: next(homes) for story in rows.stories})
        texts: dict[str, list[_Freeze]] = defaultdict(list)
        for freeze in dict.fromkeys(freezes):
            texts[freeze.text].append(freeze)
        self._freezes = [freeze for of_text in texts.values() for freeze in _once_each(of_text)]
        self.stories = tuple(_named(self._freezes))
        own = (
            StudyWarning(code="merge", text=f"{story.name}: {text}")
            for story, freeze in zip(self.stories, self._freezes, strict=True)
            for text in freeze.warnings
        )
        self.warnings = tuple(dict.fromkeys([*own, *(one for rows in several for one in rows.warnings)]))

    def replays(self) -> Iterator[ReplayRow]:
        for story, freeze in zip(self.stories, self._freezes, strict=True):
            for condition in self.conditions:
                for _, (_, ticket) in sorted(freeze.replays.get(condition, {}).items()):
                    yield next(self._spool.get(ticket)).model_copy(update={"story": story.name})

    def calls(self) -> Iterator[CallRow]:
        return self._usage.calls()

    def _take(self, rows: Rows, homes: dict[str, _Freeze]) -> None:
        for row in rows.replays():
            name, identity = row.condition.remedy, row.remedy_identity
            if name and identity and self._remedies.setdefault(name, identity) != identity:
                raise InputError(
                    f"The studies used different remedies under the name {name}, and their figures would be "
                    "pooled. Run both with the same one, or give each a name of its own."
                )
            name, identity = row.condition.variant, row.variant_identity
            if name and identity and self._cards.setdefault(name, identity) != identity:
                raise _two_cards(name)
            for rated in row.measurements.scales if row.measurements else ():
                meant = (rated.scale.identity, rated.judge)
                if self._scales.setdefault(rated.scale.name, meant) != meant:
                    raise InputError(
                        f"The studies rated {rated.scale.name} with different scales or judges, and their figures "
                        "would be pooled. Score both with the same one, or give each a name of its own."
                    )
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
        kept = runs.get(row.run)
        if kept is None or _WORTH[row.status] > _WORTH[kept[0]]:
            runs[row.run] = row.status, self._spool.put([row])
        elif row.status == "done" and _calls(row) != _calls(next(self._spool.get(kept[1]))):
            first = next(self._spool.get(kept[1]))
            # animask 0.1 stored no identity, but the card as played.
            known = first.variant_identity and row.variant_identity
            if row.condition.variant and not known and first.card != row.card:
                raise _two_cards(row.condition.variant)
            freeze.warnings.append(
                f"The merged studies hold different replays of one run by {_player(row.condition)}. Only the "
                "first study's counts. To keep both, give the actors or the cards different names."
            )
        elif row.labelling or row.other_judges:
            first = next(self._spool.get(kept[1]))
            others = {one.judge: one for one in (*row.other_judges, *first.other_judges)}
            labelling = _joined(first.labelling, row.labelling) if row.labelling else first.labelling
            both = first.model_copy(update={"labelling": labelling, "other_judges": tuple(others.values())})
            runs[row.run] = kept[0], self._spool.put([both])


def _two_cards(name: str) -> InputError:
    return InputError(
        f"The studies played different cards under the name {name}, so one would hide the other. To compare "
        "them, give one card another file name and run its study again, which makes no new call."
    )


def _joined(first: Labelling | None, second: Labelling) -> Labelling:
    """Two copies of a study may have got unequally far down one sample. Of two samples, the first counts."""
    if first is None or first.sample != second.sample:
        return first or second
    given = first.levels
    added = (one for one in second.labels if (one.turn, one.source, one.number) not in given)
    labels = (*first.labels, *added)
    reached = max(len(one.labels) + one.skipped for one in (first, second))
    return first.model_copy(update={"labels": labels, "skipped": max(0, reached - len(labels))})


def _calls(row: ReplayRow) -> list[str]:
    """What tells two replays apart, also where their text is withheld."""
    return [turn.call for turn in row.replay.turns] if row.replay else []


def _player(condition: Condition) -> str:
    if condition.remedy:
        return f"{condition.actor} with the remedy {condition.remedy}"
    return f"{condition.actor} with the card {condition.variant}" if condition.variant else condition.actor


def _freezes(stories: Sequence[StoryRow]) -> list[_Freeze]:
    """The freeze of each story. One without a world joins a freeze of its text, if any study made one."""
    digests = [world_digest(story.frozen) if story.frozen else "" for story in stories]
    # A story and the world file frozen from it have two fingerprints, but one world.
    texts = {story.fingerprint: story.fingerprint for story in stories}
    first: dict[str, str] = {}
    for story, digest in zip(stories, digests, strict=True):
        if digest:
            old, new = texts[story.fingerprint], texts[first.setdefault(digest, story.fingerprint)]
            texts = (
                texts if old == new else {key: new if text == old else text for key, text in texts.items()}
            )
    worlds = {texts[fingerprint]: digest for digest, fingerprint in reversed(first.items())}
    found: dict[tuple[str, str], _Freeze] = {}
    freezes = []
    for story, own in zip(stories, digests, strict=True):
        text = texts[story.fingerprint]
        digest = own or worlds.get(text, "")
        freeze = found.setdefault((text, digest), _Freeze(story, text, digest))
        others = {one.judge: one for one in (*story.other_judges, *freeze.row.other_judges)}
        best = story if _fullness(story) > _fullness(freeze.row) else freeze.row
        freeze.row = best.model_copy(update={"name": freeze.row.name, "other_judges": tuple(others.values())})
        freezes.append(freeze)
    return freezes


def _fullness(story: StoryRow) -> tuple[int, ...]:
    return (
        _WORTH[story.status],
        story.canon_curves is not None,
        story.masked_canon_curves is not None,
        story.authors_choices is not None,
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
                f"Replays by {_player(condition)} on another freeze of this story were left out of the "
                "merge, so that the story counts once."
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
    worlds = Counter(freeze.text for freeze in freezes)
    names = UniqueNames()
    for freeze in freezes:
        row, name = freeze.row, freeze.row.name
        if uses[name.casefold()] > 1:
            name += f"-{row.fingerprint[:6]}" + (f"-{freeze.digest[:6]}" if worlds[freeze.text] > 1 else "")
        if row.frozen and freeze.warnings:
            warnings = tuple(dict.fromkeys([*row.frozen.warnings, *freeze.warnings]))
            row = row.model_copy(update={"frozen": row.frozen.model_copy(update={"warnings": warnings})})
        yield row.model_copy(update={"name": names.take(name)})
