import re
from types import SimpleNamespace

import pytest
from support.scripted import Scripted, text_of
from support.stories import story_of

from animask.errors import StoryFailed
from animask.models.model import Reply, Traits
from animask.rehearsal.mock import Mock
from animask.worlds.freezing import freeze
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
EVENTS = {
    1: ("Tomas went to the nets.", 1),
    2: ("Mara said that the password is marlinspike.", 3),
    4: ("After the nets Tomas marries and lives at Pemberley.", 2),
}
SECRET = {"fact": "The password is marlinspike.", "at": 3, "who": "Mara", "hidden_from": "Ivo"}
SMALL = Traits(probabilities=True)


def told(events):
    """By the passage at which a stretch begins."""

    def answer(request):
        text, at = events.get(int(re.search(r"from passage (\d+)", text_of(request))[1]), ("", 1))
        return {"main_point": text, "at": at}

    return answer


def answering(choose):
    """Answers each of several questions by its own line."""

    def answer(request):
        lines = [line for line in text_of(request).splitlines() if re.match(r'"[a-z]+\d+" ', line)]
        return {line.split('"')[1]: choose(line.partition("): ")[2]) for line in lines}

    return answer


async def small_or_mock(request):
    """Of options it takes the first, but thinks that nothing is decided yet."""
    if not request.options:
        return await Mock().complete(request)
    return Reply(
        text="", probabilities={"no" if "final answer" in text_of(request) else request.options[0]: 1.0}
    )


async def world_of(paragraphs=EVENING, traits=None, **script):
    story = story_of(*(text + PADDING for text in paragraphs), "At last it ended.")
    plain = {"brief_cast": {"main_characters": "Mara, Ivo and Tomas"}, "event": told(EVENTS), "secrets": {}}
    model = Scripted(otherwise=SimpleNamespace(complete=small_or_mock), traits=traits, **plain | script)
    settings = FreezeSettings(freeze_at="At last", cards="brief", canon="sealed")
    return (await freeze(story, model, settings, seed=0)).world


async def test_who_is_out_of_the_room_or_only_thought_of_is_no_witness():
    world = await world_of()
    assert {card.name: card.knowledge.witnessed for card in world.cast} == {
        "Mara": (1, 2, 3, 4, 5, 6),
        "Ivo": (1, 2, 3, 4, 6),
        "Tomas": (1, 2, 4, 5, 6),
    }
    assert "marlinspike" in world.card("Ivo").model_dump_json()
    assert "marlinspike" not in world.card("Tomas").model_dump_json()


async def test_what_the_model_remembers_of_the_book_is_dropped():
    card = {"identity": "She is the mistress of Pemberley.", "flaw": "She is proud."}
    world = await world_of(brief_card=card)
    assert "Pemberley" not in world.model_dump_json()
    assert [trait.text for trait in world.card("Mara").persona.traits] == ["She is proud."]


async def test_a_secret_is_shared_by_those_who_were_there_and_is_in_no_process():
    process = {"text": "The password marlinspike expires.", "due_hours": 1}
    world = await world_of(secrets={"secrets": [SECRET]}, processes={"processes": [process]})
    assert world.card("Mara").knowledge.secrets[0].shared_with == ("Ivo",)
    assert not world.processes


@pytest.mark.parametrize(("at", "believed"), [(3, True), (5, False)])
async def test_a_small_model_is_believed_on_a_secret_only_where_the_text_speaks_of_hiding(at, believed):
    secret = SECRET if believed else SECRET | {"fact": "Mara resolved to betray him.", "at": at}
    world = await world_of(traits=SMALL, secrets={"secrets": [secret]})
    assert bool(world.card("Mara").knowledge.secrets) == believed


async def test_a_lead_left_off_the_list_is_cast_and_neither_a_town_nor_someone_only_talked_of_is():
    evening = (*EVENING, "Yet all Ostend talked, and all Ostend laughed.")
    roles = answering(lambda question: "B" if "Ivo" in question or "Ostend" in question else "A")
    world = await world_of(evening, brief_cast={"main_characters": "Mara, Ivo"}, roles=roles)
    assert world.names == ("Mara", "Tomas")
    assert [(minor.name, minor.place) for minor in world.minors] == [("Ivo", None)]


async def test_names_are_the_texts_own_and_a_described_speaker_is_recognised():
    visit = (
        'On the step stood Mr. Ivo Anton Brandt. "Come in," said the niece.',
        '"Is your aunt at home, Lene?" asked Ivo.',
        '"Not yet," replied the niece, and Ivo waited.',
    )
    listed = {"main_characters": "Mr. Ivo Anton Brandt (Ivo), Lene Brandt"}
    world = await world_of(visit, brief_cast=listed, event={}, tags=answering(lambda question: "Lene"))
    assert world.names == ("Ivo", "Lene")
    assert world.card("Lene").aliases == ("the niece",)
    assert world.card("Lene").knowledge.witnessed == (1, 2, 3)


async def test_someone_who_is_named_but_elsewhere_does_not_remember_it():
    day = (
        "All morning Mara counted coins for a present for Ivo.",
        "At noon Mara pawned her brooch, all for Ivo.",
        *["The shops were full."] * 2,
        "By dusk Mara hurried home to Ivo.",
        "Then Ivo opened the door, and Mara smiled.",
    )
    event = told({2: ("In passage 2, Mara pawned her brooch.", 2)})
    world = await world_of(day, brief_cast={"main_characters": "Mara, Ivo"}, event=event)
    assert [claim.text for claim in world.card("Mara").knowledge.memories] == ["Mara pawned her brooch."]
    assert world.card("Ivo").knowledge.witnessed == (5, 6) and not world.card("Ivo").knowledge.memories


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
    world = await world_of(WAITING, brief_cast={"main_characters": line}, event={}, **script)
    for card in world.cast:
        names = " ".join((card.name, *card.aliases)).lower()
        assert not ("ivo" in names and "watchman" in names)
    assert len(world.cast) == 2


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Mr. and Mrs. Venn & Ivo", ("Mr. Venn", "Mrs. Venn", "Ivo")),
        ("Narrator (Lene), Ivo", ("Narrator", "Ivo", "Venn")),
    ],
)
async def test_the_line_of_names_is_read_as_a_person_would(line, names):
    evening = ('Mr. Venn and Mrs. Venn sat by Ivo. "Come, Lene," he said, and I came.',) * 2
    assert (await world_of(evening, brief_cast={"main_characters": line}, event={})).names == names


async def test_nobody_loses_their_past_by_a_speech_tag_or_by_returning_to_something():
    evening = (
        '"Never," stammered Ivo, and Mara wept.',
        *["The clock ticked by Ivo."] * 3,
        "Mara returned to her sewing, and Ivo yawned.",
    )
    world = await world_of(evening, brief_cast={"main_characters": "Mara, Ivo"}, event={})
    assert [card.knowledge.witnessed[0] for card in world.cast] == [1, 1]


async def test_where_nobody_is_surely_there_only_one_is_put_on_stage():
    world = await world_of(present=answering(lambda question: "absent"))
    assert [card.name for card in world.cast if card.place == world.place] == ["Mara"]


async def test_a_blank_card_fails_the_story():
    with pytest.raises(StoryFailed, match="no persona for Mara"):
        await world_of(brief_card={})


async def test_each_stretch_is_told_with_nothing_after_it_in_sight_and_an_invented_event_is_dropped():
    seen = []

    def event(request):
        seen.append(int(re.findall(r"^\[(\d+)\]", text_of(request), re.MULTILINE)[-1]))
        return told({1: ("Tomas went out to the nets.", 2), 5: ("Pirates burned every warehouse.", 5)})(
            request
        )

    world = await world_of(EVENING * 3, event=event)
    assert sorted(seen) == [4, 9, 13, 18]
    assert [claim.text for claim in world.card("Mara").knowledge.memories] == ["Tomas went out to the nets."]
