import pytest
from support.scripted import Scripted, text_of
from support.stories import story_of

from animask.errors import StoryFailed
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
EVENTS = [
    {"event": "Mara said that the password is marlinspike.", "at": 3},
    {"event": "Tomas went to the nets.", "at": 2},
    {"event": "After the nets Tomas marries and lives at Pemberley.", "at": 2},
]


async def world_of(paragraphs=EVENING, **script):
    story = story_of(*(text + PADDING for text in paragraphs), "At last it ended.")
    listed = {"people": [{"name": name} for name in ("Mara", "Ivo", "Tomas")]}
    model = Scripted(otherwise=Mock(), **{"cast": listed, "chronicle": {"events": EVENTS}} | script)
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
    secret = {"fact": "The password is marlinspike.", "at": 3, "who": "Mara", "hidden_from": "Ivo"}
    process = {"text": "The password marlinspike expires.", "due_hours": 1}
    world = await world_of(
        chronicle={"events": EVENTS, "secrets": [secret]}, processes={"processes": [process]}
    )
    assert world.card("Mara").knowledge.secrets[0].shared_with == ("Ivo",)
    assert not world.processes


async def test_a_lead_left_off_the_list_is_cast_and_someone_only_talked_of_is_not():
    def roles(request):
        lines = [line for line in text_of(request).splitlines() if line.startswith('"person')]
        return {line.split('"')[1]: "B" if "Ivo" in line else "A" for line in lines}

    world = await world_of(cast={"people": [{"name": "Mara"}, {"name": "Ivo"}]}, roles=roles)
    assert (world.names, [(minor.name, minor.place) for minor in world.minors]) == (
        ("Mara", "Tomas"),
        [("Ivo", None)],
    )


async def test_a_blank_card_fails_the_story():
    with pytest.raises(StoryFailed, match="no persona for Mara"):
        await world_of(brief_card={})


async def test_a_long_opening_is_summed_up_by_quarters_and_an_invented_one_is_dropped():
    told = {"beginning": "Tomas went out to the nets.", "end": "Pirates burned every warehouse."}
    world = await world_of(EVENING * 3, chronicle=told)
    assert [claim.text for claim in world.card("Mara").knowledge.memories] == ["Tomas went out to the nets."]
