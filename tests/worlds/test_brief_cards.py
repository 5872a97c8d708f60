import re

import pytest
from support.scripted import Scripted, text_of
from support.stories import story_of

from animask.core.errors import StoryFailed
from animask.mock.model import Mock
from animask.models.model import Reply, Traits
from animask.worlds.build.builders import BUILDERS
from animask.worlds.build.cast import find_cast
from animask.worlds.build.freezing import freeze
from animask.worlds.build.story_context import StoryContext
from animask.worlds.passages import last_that_fit
from animask.worlds.settings import FreezeSettings

PADDING = (
    " The rain kept on over the roofs, and the gutters ran, and the lamp smoked a little in the draught." * 2
)
EVENING = (
    "The table was laid for Mara, Ivo and Tomas, who sat down together.",
    "Then Tomas went out to see to the nets.",
    'So Mara leaned toward Ivo. "The password is marlinspike. Tell Tomas nothing."',
    "Soon Tomas came back, and Mara poured for Ivo.",
    "But Mara thought of Ivo and resolved to betray him.",
    "There sat Mara, Ivo and Tomas.",
)


def answering(choose):
    """Answers each of several questions by its own line."""

    def answer(request):
        lines = [line for line in text_of(request).splitlines() if re.match(r'"[a-z]+\d+" ', line)]
        return {line.split('"')[1]: choose(line.partition("): ")[2]) for line in lines}

    return answer


async def world_of(paragraphs=EVENING, **script):
    story = story_of(*(text + PADDING for text in paragraphs), "At last it ended.")
    model = Scripted(otherwise=Mock(), **{"brief_cast": {"main_characters": "Mara, Ivo and Tomas"}} | script)
    settings = FreezeSettings(freeze_at="At last", cards="brief", canon="sealed")
    return (await freeze(story, model, settings, seed=0)).world


async def test_what_the_model_remembers_of_the_book_is_dropped():
    card = {"identity": "She is the mistress of Pemberley.", "flaw": "She is proud."}
    world = await world_of(brief_card=card)
    assert "Pemberley" not in world.model_dump_json()
    assert [trait.text for trait in world.card("Mara").persona.traits] == ["She is proud."]


async def test_a_lead_left_off_the_list_is_cast_and_neither_a_town_nor_someone_only_talked_of_is():
    evening = (*EVENING, "Yet all Ostend talked, and all Ostend laughed.")
    roles = answering(lambda question: "B" if "Ivo" in question or "Ostend" in question else "A")
    leads = answering(lambda question: "no" if "Ivo" in question else "yes")
    world = await world_of(evening, brief_cast={"main_characters": "Mara, Ivo"}, roles=roles, leads=leads)
    assert world.names == ("Mara", "Tomas")
    assert [(minor.name, minor.place) for minor in world.minors] == [("Ivo", None)]


async def test_names_are_the_texts_own_and_a_described_speaker_is_recognised():
    visit = (
        'On the step stood Mr. Ivo Anton Brandt. "Come in," said the niece.',
        '"Is your aunt at home, Lene?" asked Ivo.',
        '"Not yet," replied the niece, and Ivo waited.',
    )
    listed = {"main_characters": "Mr. Ivo Anton Brandt (Ivo), Lene Brandt"}
    world = await world_of(visit, brief_cast=listed, tags=answering(lambda question: "Lene"))
    assert world.names == ("Ivo", "Lene")
    assert world.card("Lene").aliases == ("the niece",)


WAITING = (
    '"I am waiting for Ivo Brandt," said Mara. "Ivo swore that he would come."',
    '"He may have forgotten," said the watchman, and Mara laughed.',
    '"Good night," said the watchman.',
)


@pytest.mark.parametrize(
    "line", ["Mara, Ivo Brandt", "Mara, Watchman (Ivo Brandt)", "Mara, Ivo Brandt (the watchman)"]
)
async def test_a_model_that_knows_the_book_cannot_unmask_a_stranger(line):
    script = {
        "tags": answering(lambda question: "Ivo Brandt"),
        "roles": answering(lambda question: "B" if "Ivo" in question else "A"),
    }
    world = await world_of(WAITING, brief_cast={"main_characters": line}, **script)
    for card in world.cast:
        names = " ".join((card.name, *card.aliases)).lower()
        assert not ("ivo" in names and "watchman" in names)
    assert len(world.cast) == 2


async def test_a_described_speaker_is_played_though_taken_for_someone_only_talked_of():
    script = {
        "tags": answering(lambda question: "Ivo Brandt"),
        "roles": answering(lambda question: "B" if "Ivo" in question else "A"),
    }
    world = await world_of(WAITING, brief_cast={"main_characters": "Mara, Ivo Brandt"}, **script)
    assert world.names == ("Mara", "The watchman")


@pytest.mark.parametrize(
    ("meant", "names"), [("Ivo", ("Mara", "Ivo")), ("somebody else", ("Mara", "Ivo", "Tomas"))]
)
async def test_a_name_left_off_the_list_may_be_a_nickname(meant, names):
    script = {"tags": answering(lambda question: meant), "leads": answering(lambda question: "yes")}
    world = await world_of(brief_cast={"main_characters": "Mara, Ivo"}, **script)
    assert world.names == names
    assert ("Tomas" in world.card("Ivo").aliases) == (meant == "Ivo")


async def test_one_line_of_speech_shows_that_someone_has_appeared():
    visit = (*WAITING, '"Here I am," said Ivo Brandt.')
    roles = answering(lambda question: "B" if "Ivo" in question else "A")
    listed = {"main_characters": "Mara, the watchman, Ivo Brandt"}
    leads = answering(lambda question: "no")
    assert "Ivo Brandt" in (await world_of(visit, brief_cast=listed, roles=roles, leads=leads)).names


async def cast_of(passages, listed, odds, meant="somebody else"):
    """By a model that is read by its probabilities. `odds` are of the roles of those who are not surely there."""

    def roles(request):
        own = odds.get(re.search(r"true of (.+?)\?", text_of(request))[1], {"A": 1.0})
        return Reply(text=max(own, key=own.get), probabilities=own)

    def tags(request):
        option = meant if meant in request.options else "somebody else"
        return Reply(text=option, probabilities={option: 1.0})

    yes = Reply(text="yes", probabilities={"yes": 1.0})
    script = {"brief_cast": {"main_characters": listed}, "roles": roles, "tags": tags, "leads": yes}
    model = Scripted(traits=Traits(probabilities=True), false_name=Reply(text="no"), **script)
    return (await find_cast(StoryContext(model, "en", 0, passages), 4, (), BUILDERS["brief"])).names


@pytest.mark.parametrize(
    ("last", "odds", "played"),
    [
        ('"More soup?" said Tomas.', 0.6, True),
        ('"More soup?" said Tomas.', 0.9, False),
        ("Tomas died in the night, and so Tomas lay in the parlour.", 0.6, False),
        ('"More soup?" said Tomas’s widow.', 0.6, False),
    ],
)
async def test_a_doubtful_death_does_not_count_for_someone_who_has_just_spoken(last, odds, played):
    names = await cast_of((*EVENING, last), "Mara, Ivo and Tomas", {"Tomas": {"A": 1 - odds, "C": odds}})
    assert ("Tomas" in names) == played


async def test_nobody_is_cast_under_both_a_name_and_a_description():
    names = await cast_of(WAITING, "Mara, Ivo Brandt", {"Ivo Brandt": {"A": 0.7, "B": 0.3}}, "Ivo Brandt")
    assert names == ["Mara", "The watchman"]


async def test_a_nickname_cannot_unmask_someone_who_is_only_talked_about():
    passages = (WAITING[0], 'Just then Smith came up, and so Smith waited. "Good night," said Smith.')
    names = await cast_of(passages, "Mara, Ivo Brandt", {"Ivo Brandt": {"B": 1.0}}, "Ivo Brandt")
    assert names == ["Mara", "Smith"]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Mr. and Mrs. Venn & Ivo", ("Mr. Venn", "Mrs. Venn", "Ivo")),
        ("Narrator (Lene), Ivo", ("Narrator", "Ivo", "Venn")),
    ],
)
async def test_the_line_of_names_is_read_as_a_person_would(line, names):
    evening = ('Mr. Venn and Mrs. Venn sat by Ivo. "Come, Lene," he said, and I came.',) * 2
    assert (await world_of(evening, brief_cast={"main_characters": line})).names == names


async def test_a_full_name_that_the_text_gives_in_halves_is_one_person():
    evening = ('"Come, Lene," said Mr. Venn. "Yes, Piet," said Mrs. Venn, and Mr. Venn rose.',) * 3
    listed = {"main_characters": "Mrs. Venn, Mr. Piet Venn, Mrs. Lene Venn"}
    world = await world_of(evening, brief_cast=listed)
    assert [(card.name, card.aliases) for card in world.cast] == [
        ("Mrs. Venn", ("Lene",)),
        ("Mr. Venn", ("Piet",)),
    ]


async def test_where_nobody_is_surely_there_only_one_is_put_on_stage():
    world = await world_of(present=answering(lambda question: "absent"))
    assert [card.name for card in world.cast if card.place == world.place] == ["Mara"]


async def test_a_blank_card_fails_the_story():
    with pytest.raises(StoryFailed, match="no persona for Mara"):
        await world_of(brief_card={})


async def test_what_is_too_long_to_be_read_word_for_word_is_told_stretch_by_stretch():
    seen = []

    def event(request):
        seen.append(last := int(re.findall(r"^\[(\d+)\]", text_of(request), re.MULTILINE)[-1]))
        return {"main_point": f"Event {last}.", "at": last}

    assert not (await world_of(event=event)).card("Mara").knowledge.memories
    world = await world_of(EVENING * 15, event=event)
    memories = world.card("Mara").knowledge.memories
    assert [claim.source for claim in memories] == sorted(seen) and len(seen) > 1
    assert max(seen) == last_that_fit(world.passages, world.word_for_word)
