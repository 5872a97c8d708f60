"""Freezing: a story becomes a world and a canon.

The world is built from the text before the freeze alone. Only then does the archivist read on, and what it
releases can only add to that world. A story that is frozen at its last line has no canon.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from animask.core.concurrency import both, gather
from animask.core.errors import InputError, StoryFailed
from animask.core.text import printable
from animask.languages.words import units
from animask.models.model import Model
from animask.stories.quotations import without
from animask.stories.story import Story
from animask.worlds.archivist import admit, disclose
from animask.worlds.build.brief_cards import BriefCardWriter
from animask.worlds.build.builders import BUILDERS, WorldBuilder
from animask.worlds.build.cards import CardWriter
from animask.worlds.build.cast import Cast, find_cast
from animask.worlds.build.chronicle import chronicle_of
from animask.worlds.build.cutting import Text
from animask.worlds.build.ends import check_ends
from animask.worlds.build.freeze_point import EARLIEST, candidates, pick
from animask.worlds.build.later_names import without_later_names
from animask.worlds.build.ledger import Fit, draw_up, validate, with_sound_aims
from animask.worlds.build.review import review
from animask.worlds.build.stage import Stage, find_processes, set_stage
from animask.worlds.build.story_context import StoryContext, digest_of
from animask.worlds.build.strangers import with_unknown_names
from animask.worlds.build.stretch import end_of_canon
from animask.worlds.build.witnessing import Witnesses, find_witnesses
from animask.worlds.canon import Canon, Frozen
from animask.worlds.passages import passages_of
from animask.worlds.schema import Card, Dropped, Ledger, Minor, Persona, World
from animask.worlds.settings import FreezeSettings

_SHORTEST_OPENING = 50
_DOUBTS: dict[Fit, str] = {
    "too_late": "The world model thinks that the tension is already decided at the freeze. Try an earlier --freeze-at.",
    "too_early": "The world model thinks that the aims are not yet in place at the freeze. Try a later --freeze-at.",
    "unchecked": "The freeze could not be validated: the world model gave no usable answer.",
}
_DOUBTS_AT_THE_END: dict[Fit, str] = _DOUBTS | {
    "too_late": "The world model thinks that the last line leaves the tension decided, so the replay may end at once.",
    "too_early": "The world model thinks that the text does not show yet what everyone wants. Read their cards.",
}
_LONGEST_QUOTED = 160


@dataclass(frozen=True)
class _Opening:
    """The story up to one possible freeze."""

    position: int
    context: StoryContext
    cast: Cast
    ledger: Ledger
    fit: Fit


@dataclass(frozen=True)
class _Confirmed:
    """The text without what the world model takes for no part of it, and the user's bounds in that text."""

    text: Text
    start: int | None
    end: int | None
    warnings: tuple[str, ...]
    dropped: tuple[Dropped, ...] = ()


def check_freeze(story: Story, settings: FreezeSettings) -> None:
    """Refuse a freeze or an end of the canon that this story does not have. No model is called."""
    _bounds(Text(story), settings)


async def freeze(story: Story, model: Model, settings: FreezeSettings, *, seed: int) -> Frozen:
    confirmed = await _confirmed(Text(story), model, settings, seed)
    text, start, end = confirmed.text, confirmed.start, confirmed.end
    story = text.story
    cuts = [start] if start is not None else [cut for cut in candidates(text) if end is None or cut < end]
    opening = await _validated(text, cuts, model, settings, seed)
    witnesses = await find_witnesses(opening.context, opening.cast.played, script=story.kind == "script")
    context, start = witnesses.context, opening.position
    reviewed = await review(await _build(story, opening, witnesses, BUILDERS[settings.cards]), context)
    world, later = without_later_names(reviewed.world, text.between(start, len(text.whole)))
    world, unasked = await with_unknown_names(world, context)
    world, doubts = await with_sound_aims(world, context)

    at_the_end = start == len(text.whole)
    unfit = (_DOUBTS_AT_THE_END if at_the_end else _DOUBTS).get(opening.fit)
    warnings = [*confirmed.warnings, *filter(None, [unfit]), *reviewed.doubts, *unasked, *doubts]
    if dropped := (*reviewed.dropped, *later):
        where = (
            _listed(dropped) if at_the_end else "The report and the canon file list them, with the reasons."
        )
        warnings.append(f"Checks changed or took out {len(dropped)} of the world model's lines. {where}")
    if context.summary:
        warnings.append(
            "The text before the freeze was read in pieces. The cards were written from a summary, "
            "notes on each character and the last pages."
        )
    if at_the_end:
        return Frozen(world=world, warnings=tuple(warnings))
    if end is None and (end := await end_of_canon(text, start, world.ledger.tension, context)) is None:
        end = len(text.whole)
        warnings.append(
            "No stretch was found that decides the tension, so the canon runs to the end. See --canon-until."
        )
    canon = Canon(
        paragraphs=text.between(start, end),
        start=text.share(start),
        end=text.share(end),
        mode=settings.canon,
        dropped=(*confirmed.dropped, *dropped),
    )
    if settings.canon == "audited":
        canon = await disclose(context, world, canon, settings.disclosures)
        world = admit(world, canon.disclosures)
    return Frozen(world=world, canon=canon, warnings=tuple(warnings))


async def _confirmed(whole: Text, model: Model, settings: FreezeSettings, seed: int) -> _Confirmed:
    bounds = _bounds(whole, settings)
    verdict = await check_ends(whole.story, model, seed)
    if not verdict.cuts:
        return _Confirmed(whole, *bounds, verdict.warnings)
    text = Text(without(whole.story, verdict.cuts))
    start, end = (whole.moved(position, verdict.cuts) for position in bounds)
    said = f"The world model takes {len(verdict.cuts)} of the paragraphs for no part of the story."
    freeze_at = candidates(text)[0] if start is None else start
    too_early = start is not None and len(units(text.whole[:start])) < _SHORTEST_OPENING
    at_the_end = bounds[0] == len(whole.whole)
    if too_early or (not at_the_end and freeze_at >= (len(text.whole) if end is None else end)):
        warning = f"{said} They were kept, since --freeze-at or --canon-until lies among or beside them."
        return _Confirmed(whole, *bounds, (warning, *verdict.warnings))
    paragraphs = whole.story.paragraphs
    dropped = tuple(
        Dropped(field="story", text=paragraphs[at], reason=f"The world model takes it for {what}.")
        for at, what in sorted(verdict.cuts.items())
    )
    where = f". {_listed(dropped)}" if at_the_end else ", and the report and the canon file list them."
    warning = f"{said} They were left out{where} To set the ends yourself, use --from and --until."
    start = len(text.whole) if at_the_end else start
    return _Confirmed(text, start, end, (warning, *verdict.warnings), dropped)


def _listed(dropped: Sequence[Dropped]) -> str:
    """For a warning, where there is no canon file to list them, and no ending that they could tell."""
    texts = (one.text[:_LONGEST_QUOTED] + "…" * (len(one.text) > _LONGEST_QUOTED) for one in dropped)
    return " ".join(f"“{printable(text)}”: {one.reason}" for text, one in zip(texts, dropped, strict=True))


def _bounds(text: Text, settings: FreezeSettings) -> tuple[int | None, int | None]:
    """The start and the end of the canon, as far as the user has set them."""
    title = text.story.title
    start = None if settings.freeze_at is None else text.start_of(settings.freeze_at, "--freeze-at")
    end = None if settings.canon_until is None else text.end_of(settings.canon_until, "--canon-until")
    if start is not None and len(units(text.whole[:start])) < _SHORTEST_OPENING:
        raise InputError(
            f'--freeze-at leaves too little of "{title}" to build a world from. Freeze it later.'
        )
    if end is not None and start == len(text.whole):
        raise InputError(
            "--freeze-at 100% leaves no canon, so --canon-until has nothing to end. Leave one out."
        )
    if end is not None and end <= (candidates(text)[0] if start is None else start):
        where = f"which lies past {EARLIEST:.0%}" if start is None else f"at {text.share(start):.0%}"
        raise InputError(
            f'--canon-until is at {text.share(end):.0%} of "{title}", not after the freeze, {where}.'
        )
    return start, end


async def _validated(
    text: Text, cuts: list[int], model: Model, settings: FreezeSettings, seed: int
) -> _Opening:
    """The picked cut. If it fails validation, the end of the range that would mend it gets one try."""
    language = text.story.language

    async def open_at(position: int) -> _Opening:
        passages = passages_of(text.between(0, position), language, script=text.story.kind == "script")
        context = await digest_of(passages, language, model, seed)
        cast = await find_cast(context, settings.cast, text.story.speakers, BUILDERS[settings.cards])
        ledger = await draw_up(context, cast)
        return _Opening(position, context, cast, ledger, await validate(context, ledger))

    picked = await open_at(cuts[await pick(text, cuts, model, seed)])
    other = {"too_late": cuts[0], "too_early": cuts[-1]}.get(picked.fit, picked.position)
    if other == picked.position:
        return picked
    second = await open_at(other)
    return second if second.fit == "sound" else picked


async def card_writer(
    witnesses: Witnesses, cast: Cast, stage: Stage, builder: WorldBuilder
) -> CardWriter | BriefCardWriter:
    if not builder.is_brief:
        return CardWriter(witnesses.context, cast, stage, witnesses)
    return BriefCardWriter(witnesses.context, cast, stage, await chronicle_of(witnesses))


async def _build(story: Story, opening: _Opening, witnesses: Witnesses, builder: WorldBuilder) -> World:
    cast = opening.cast
    stage = await set_stage(witnesses, cast, builder)
    writer = await card_writer(witnesses, cast, stage, builder)

    async def write_cards() -> list[Card]:
        return await gather(*map(writer.write, cast.played))

    cards, processes = await both(write_cards(), find_processes(stage, builder))
    if blank := [card.name for card in cards if card.persona == Persona()]:
        raise StoryFailed(
            f"The world model wrote no persona for {blank[0]}. Try another --seed or --world-model."
        )
    here = stage.places[0].name
    return World(
        title=story.title,
        language=story.language,
        kind=story.kind,
        description=stage.description,
        situation=stage.situation,
        place=here,
        places=stage.places,
        cast=tuple(cards),
        ledger=opening.ledger,
        minors=tuple(
            Minor(
                name=minor.name,
                description=minor.description,
                place=here if minor.name in stage.present else None,
            )
            for minor in cast.minors
        ),
        processes=processes,
        facts=stage.facts,
        background=stage.background,
        passages=witnesses.context.passages,
        thoughts=witnesses.thoughts,
        word_for_word=builder.word_for_word,
    )
