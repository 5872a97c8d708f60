"""The characters of a book at a reader's place. The text is cut first, so no step here has the rest.

A freeze would also draw up a ledger, processes and every card. A talk needs the cast, and then one card.
"""

from animask.core.errors import InputError, StoryFailed
from animask.core.records import Record
from animask.core.seeds import digest
from animask.languages.words import Language, units
from animask.models.model import Model
from animask.play.places import Place, read_until
from animask.play.records import Bookmark
from animask.stories.story import Story
from animask.worlds.build.builders import BUILDERS
from animask.worlds.build.cast import Cast, find_cast
from animask.worlds.build.freezing import card_writer
from animask.worlds.build.later_names import without_later_names
from animask.worlds.build.person import Person
from animask.worlds.build.review import review
from animask.worlds.build.stage import set_stage
from animask.worlds.build.story_context import StoryContext, digest_of
from animask.worlds.build.strangers import with_unknown_names
from animask.worlds.build.witnessing import find_witnesses
from animask.worlds.files.fields import suggestion
from animask.worlds.names import key, mentions
from animask.worlds.passages import passages_of
from animask.worlds.schema import Ledger, World

SEED = 0
"""The same at every place, so that the notes on a long book's earlier pages come from the journal."""
_SHORTEST = 50
_LAST_WORDS = 160


class Pages(Record):
    """What has been read."""

    title: str
    language: Language
    script: bool
    speakers: tuple[str, ...]
    passages: tuple[str, ...]
    model: str
    people: tuple[Person, ...] = ()


def pages_of(story: Story, until: Place, model: str) -> tuple[Pages, Bookmark]:
    """The pages read and their bookmark. Neither has a cast yet."""
    paragraphs, share = read_until(story, until)
    text = "\n".join(paragraphs)
    if len(units(text)) < _SHORTEST:
        raise InputError(f'That is too little of "{story.title}" to know anyone by. Read on a little.')
    pages = Pages(
        title=story.title,
        language=story.language,
        script=story.kind == "script",
        speakers=tuple(name for name in story.speakers if mentions([name], text) or name in text),
        passages=passages_of(paragraphs, story.language, script=story.kind == "script"),
        model=model,
    )
    last = paragraphs[-1]
    return pages, Bookmark(
        id=f"p{digest(pages.model_dump_json())[:7]}",
        title=story.title,
        language=story.language,
        share=share,
        paragraph=len(paragraphs),
        last_words=last if len(last) <= _LAST_WORDS else f"…{last[-_LAST_WORDS:].split(' ', 1)[-1]}",
        cast=(),
    )


async def with_people(pages: Pages, model: Model) -> Pages:
    builder = BUILDERS[model.traits.prompts]
    try:
        cast = await find_cast(
            await _context(pages, model), builder.people_in_a_book, pages.speakers, builder
        )
    except StoryFailed as failure:
        raise _in_a_readers_terms(failure) from None
    # Someone who has only been spoken of has witnessed nothing, and would have nothing to go on.
    people = (*cast.played, *(person for person in cast.minors if person.appears))
    return pages.model_copy(update={"people": people})


def person_in(pages: Pages, name: str) -> Person:
    named = [one for one in pages.people if key(name) == key(one.name)]
    meant = named or [one for one in pages.people if key(name) in map(key, one.aliases)]
    if len(meant) == 1:
        return meant[0]
    # The same words whether or not they appear later, which would be a spoiler.
    hint = suggestion(name, [one.name for one in meant or pages.people])
    raise InputError(f"{name!r} is not among those whom you have met by this place. {hint}")


async def world_of(pages: Pages, person: Person, model: Model) -> World:
    """A world with this one card. All but the card is the same for everyone, and so is asked for once."""
    builder, cast = BUILDERS[model.traits.prompts], Cast(pages.people, ())
    try:
        opening = await _context(pages, model)
        witnesses = await find_witnesses(opening, cast.played, script=pages.script)
        stage = await set_stage(witnesses, cast, builder)
        writer = await card_writer(witnesses, cast, stage, builder)
        card = await writer.write(person)
    except StoryFailed as failure:
        raise _in_a_readers_terms(failure) from None
    world = World(
        title=pages.title,
        language=pages.language,
        description=stage.description,
        situation=stage.situation,
        place=stage.places[0].name,
        places=stage.places,
        cast=(card,),
        ledger=Ledger(tension=""),
        facts=stage.facts,
        passages=witnesses.context.passages,
        thoughts=tuple(
            one if one.who == card.name else one.model_copy(update={"who": None})
            for one in witnesses.thoughts
            if one.source in card.knowledge.witnessed
        ),
        word_for_word=builder.word_for_word,
    )
    # What these checks drop is not shown, since it may be what the model remembers of later pages.
    world, _ = without_later_names((await review(world, witnesses.context)).world, ())
    return (await with_unknown_names(world, witnesses.context, [one.names for one in pages.people]))[0]


async def _context(pages: Pages, model: Model) -> StoryContext:
    return await digest_of(pages.passages, pages.language, model, SEED)


def _in_a_readers_terms(failure: StoryFailed) -> StoryFailed:
    cause = str(failure).partition(" Try ")[0].replace("the freeze", "this place")
    return StoryFailed(f"{cause} Try another place, or another --model.")
