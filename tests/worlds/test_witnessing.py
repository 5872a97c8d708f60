"""Who knows what is the world model's judgement. These follow its answers into the actors' prompts."""

import re

import pytest
from support.scripted import Scripted, text_of
from support.stories import story_of

from animask.core.errors import StoryFailed
from animask.mock.model import Mock
from animask.models.model import Reply, Traits
from animask.models.prompting import prompt_file
from animask.replay.roles.acting import act_prompt
from animask.replay.settings import ReplaySettings
from animask.replay.state import State
from animask.replay.view import view_of
from animask.worlds.build.freezing import freeze
from animask.worlds.character_cards import recast
from animask.worlds.character_cards.character import Character
from animask.worlds.files import read_world, write_world
from animask.worlds.names import forms_of, narrations, told_in_first_person
from animask.worlds.schema import UnknownName
from animask.worlds.settings import FreezeSettings
from animask.worlds.transforms.unknown_names import as_known, spellings_for

RAIN = (
    " The rain kept on over the roofs, and the gutters ran, and the lamp smoked a little in the draught." * 3
)
EVENING = story_of(
    'Tomas was out at the nets. "The password is marlinspike," said Mara to Ivo.' + RAIN,
    *["The clock ticked beside Mara and Ivo." + RAIN] * 8,
    "Tomas came back. Mara resolved to betray Ivo. She poured the tea." + RAIN,
    "There sat Mara, Ivo and Tomas." + RAIN,
    "At last it ended.",
)
PLAY = story_of(
    "MARA. Pack the bag, for we leave tonight, and see that nobody in the house or the street hears of it.",
    "IVO. Yes, madam. I have sent the trunks on, and paid the porter, and told the cook that you are ill.",
    "MARA [aside]. He shall never see a penny.",
    "[She goes into the next room.]",
    "IVO [at the telephone]. She takes the night train.",
    "[Mara comes back.]",
    "IVO. The cab is here.",
    "At last it ended.",
    kind="script",
)


def last_passage(request):
    return re.findall(r"^\[\d+\] (.*)", text_of(request), re.MULTILINE)[-1]


def says(option):
    return Reply(text=option, probabilities={option: 1.0})


class Small:
    """Takes the first option, except that nothing is decided yet. The mock writes its texts."""

    async def complete(self, request):
        if not request.options:
            return await Mock().complete(request)
        return says("no" if "final answer" in text_of(request) else request.options[0])


def small(names="Mara, Ivo, Tomas", **script):
    def witness(request):
        *_, passage, marks = request.messages[-1].text.splitlines()
        away = marks.endswith("Tomas:") and not re.search("came back|There sat", passage)
        return says("absent" if away else "present")

    def takes_part(request):
        name = re.search(r"Does (.+) say or do", text_of(request))[1]
        return says(
            "yes" if name in last_passage(request).replace("Tomas was out", "").split("They")[0] else "no"
        )

    def direction(request):
        text = request.messages[1].text
        return says("exit" if "goes into" in text else "entrance" if "comes back" in text else "other")

    plain = {
        "brief_cast": {"main_characters": names},
        "witness": witness,
        "direction": direction,
        "takes_part": takes_part,
        "thought": lambda request: says("mental" if "resolved" in text_of(request) else "visible"),
        "secret": {"fact": "Mara gave away the marlinspike."},
    }
    return Scripted(traits=Traits(probabilities=True), otherwise=Small(), **plain | script)


def number_of(sentence, request):
    return int(re.search(rf"\[(\d+)\] {sentence}", text_of(request))[1])


def large():
    def witnessed(request):
        first = number_of("Tomas came back", request) if "is Tomas" in text_of(request) else 1
        return {"runs": [{"first": first, "last": number_of("There sat", request)}]}

    def thoughts(request):
        at = number_of("Mara resolved", request)
        return {"runs": [{"first": at, "last": at, "whose": "Mara"}]}

    listed = {"main_characters": "Mara, Ivo, Tomas"}
    return Scripted(otherwise=Mock(), brief_cast=listed, witnessed=witnessed, thoughts=thoughts)


async def frozen_by(model, story=EVENING):
    return await freeze(
        story, model, FreezeSettings(freeze_at="At last", cards="brief", canon="sealed"), seed=0
    )


def prompt(world, name, *, persona=True):
    view = view_of(State.of(world), name, ReplaySettings(passages=0))
    messages = act_prompt(view, world.card(name).persona if persona else None).messages
    return "\n".join(message.text for message in messages)


def readers(world, words, **arm):
    return [name for name in world.names if words in prompt(world, name, **arm)]


@pytest.mark.parametrize("model", [small, large])
async def test_what_was_said_long_before_reaches_those_who_were_there_in_both_arms(model):
    world = (await frozen_by(model())).world
    assert readers(world, "password is marlinspike") == ["Mara", "Ivo"]
    assert readers(world, "password is marlinspike", persona=False) == ["Mara", "Ivo"]
    assert "[Tomas did not see or hear this:]\nTomas was out" in prompt(world, "Ivo")


@pytest.mark.parametrize("model", [small, large])
async def test_a_narrated_thought_is_its_owners_and_goes_with_the_persona(model, tmp_path):
    frozen = await frozen_by(model())
    world = frozen.world
    assert readers(world, "resolved to betray") == ["Mara"]
    assert readers(world, "resolved to betray", persona=False) == []
    assert readers(world, "Tomas came back. She poured the tea.") == ["Mara", "Ivo", "Tomas"]
    assert (
        readers(recast(world, "Mara", Character(name="Mara", description="Loyal.")), "resolved to betray")
        == []
    )
    assert read_world(write_world(frozen, tmp_path / "world.yaml")[0]) == frozen


async def test_a_passage_is_cut_where_someone_comes_in():
    story = story_of(
        f'"Marlinspike," said Mara to Ivo.{RAIN} Tomas came back. Mara resolved to wait. There sat all three.',
        "At last it ended.",
    )
    world = (await frozen_by(large(), story)).world
    assert " ".join(world.passages) == story.paragraphs[0]
    assert readers(world, "Marlinspike") == ["Mara", "Ivo"]
    assert readers(world, "Tomas came back. There sat") == ["Mara", "Ivo", "Tomas"]


async def test_a_small_model_writes_for_each_reader_from_what_they_know():
    await frozen_by(model := small())
    cards = {re.search(r"The character: (\w+)", text)[1]: text for text in model.prompts("brief_card")}
    assert [name for name, text in cards.items() if "marlinspike" in text] == ["Mara", "Ivo"]
    assert [name for name, text in cards.items() if "betray" in text] == ["Mara"]
    assert not re.search("marlinspike|betray", "".join(model.prompts("setting") + model.prompts("processes")))


@pytest.mark.parametrize(("matters", "holders"), [("yes", ["Mara", "Ivo"]), ("no", [])])
async def test_a_secret_comes_from_a_passage_that_someone_missed(matters, holders):
    world = (await frozen_by(small(hides=says(matters)))).world
    assert readers(world, "gave away the marlinspike") == holders
    assert [secret.shared_with for secret in world.card("Mara").knowledge.secrets] == [("Ivo",)] * bool(
        holders
    )


async def test_in_a_script_nobody_hears_an_aside_or_what_is_said_between_their_exit_and_return():
    world = (await frozen_by(small("Mara, Ivo"), PLAY)).world
    assert readers(world, "never see a penny") == ["Mara"]
    assert readers(world, "night train") == ["Ivo"]
    assert readers(world, "The cab is here") == readers(world, "sent the trunks") == ["Mara", "Ivo"]


async def test_an_actor_with_a_small_context_gets_the_latest_passages():
    world = (await frozen_by(large())).world.within(1600)
    assert readers(world, "password is") == [] and readers(world, "There sat") == ["Mara", "Ivo", "Tomas"]


async def test_nobody_is_made_a_witness_for_want_of_an_answer():
    with pytest.raises(StoryFailed, match='"witness" was unreadable'):
        await frozen_by(small(witness=Reply(text="")))


def copying(wrong):
    """It repeats its last mark on each person, but where `wrong` gives one for a passage and a name."""

    def witness(request):
        *earlier, passage, marks = request.messages[-1].text.splitlines()
        name = re.search(r"(\w+):$", marks)[1]
        before = re.findall(rf"{name}: (\w+)", " ".join(earlier))
        return says(wrong(passage, name) or (before[-1] if before else "present"))

    return witness


async def test_one_wrong_mark_does_not_put_someone_out_of_the_rest_of_the_story():
    model = small(witness=copying(lambda passage, name: name == "Ivo" and "ticked" in passage and "absent"))
    world = (await frozen_by(model)).world
    assert world.card("Ivo").knowledge.witnessed == world.card("Mara").knowledge.witnessed


async def test_someone_is_not_there_from_the_start_on_a_mark_alone_and_comes_in_when_seen():
    world = (await frozen_by(small(witness=copying(lambda passage, name: None)))).world
    assert readers(world, "password is marlinspike") == ["Mara", "Ivo"]
    assert readers(world, "She poured the tea") == ["Mara", "Ivo", "Tomas"]


async def test_someone_who_is_only_talked_of_is_not_in_the_room_and_points_to_no_secret():
    story = story_of(EVENING.paragraphs[0] + " They blamed Pell.", *EVENING.paragraphs[1:])
    plain = small()

    def witness(request):
        talked_of = request.messages[-1].text.endswith("Pell:")
        return says("absent") if talked_of else plain.script["witness"](request)

    model = small("Mara, Ivo, Tomas, Pell", witness=witness)
    world = (await frozen_by(model, story)).world
    assert [card.name for card in world.cast if card.place != world.place] == ["Pell"]
    asked = next(request for request in model.requests if request.task == "secret")
    offered = set(map(int, asked.schema["properties"]["at"]["enum"]))
    assert offered.isdisjoint(world.card("Tomas").knowledge.witnessed)


QUAY = story_of(
    "[A quay by moonlight.]",
    *[
        "GUARD. I keep these steps, and I let nobody down them tonight.",
        "MAN. I am only Jem Ashe, and I sing.",
    ]
    * 4,
    "GUARD. Then sing, and I will listen for as long as the moon is up.",
    "At last it ended.",
    kind="script",
).model_copy(update={"speakers": ("GUARD", "MAN")})


async def test_a_scripts_speakers_are_cast_before_a_name_that_one_claims_and_it_has_no_narrator():
    model = small("Guard, Narrator, Jem Ashe")
    settings = FreezeSettings(freeze_at="At last", cards="brief", canon="sealed", cast=2)
    assert (await freeze(QUAY, model, settings, seed=0)).world.names == ("Guard", "Man")
    assert not any("Narrator" in text_of(request) for request in model.requests)


@pytest.mark.parametrize(
    ("answer", "place"), [("a cosy cottage", "here"), ("the quay.", "the quay"), ("Guard", "here")]
)
async def test_a_small_model_names_a_place_only_in_the_texts_own_words(answer, place):
    def is_place(request):
        return says("other" if "Guard" in text_of(request) else "place")

    world = (await frozen_by(small("Guard, Man", where={"place": answer}, is_place=is_place), QUAY)).world
    assert (world.place, world.places[0].description, world.description) == (place, "", "")


async def test_a_small_models_situation_is_the_end_of_the_text_and_an_actor_reads_it_once():
    world = (await frozen_by(small("Mara, Ivo, Tomas"), EVENING)).world
    assert world.passages[-1].endswith(world.situation) and world.situation
    assert [place.name for place in world.places][1:] == ["elsewhere"]
    prompt = act_prompt(view_of(State.of(world), "Mara", ReplaySettings()), None)
    assert prompt.messages[-1].text.count(world.situation) == world.passages[-1].count(world.situation)


async def test_the_situation_quotes_nothing_that_someone_present_missed():
    story = story_of(
        *["There sat Mara, Ivo and Tomas." + RAIN] * 3,
        f'{RAIN} Tomas was out. "The password is marlinspike," said Mara to Ivo.',
        "At last it ended.",
    )
    world = (await frozen_by(small(), story)).world
    assert world.card("Tomas").place == world.place
    assert readers(world, "password is marlinspike") == ["Mara", "Ivo"]


@pytest.mark.parametrize(
    "first", ["At the ‘Mermaid’ inn.", "‘Go on’, said Ivo.", "'Twas late.", 'A 12" rule. "So']
)
def test_a_mark_that_opens_no_speech_leaves_the_next_passage_narrated(first):
    passages = first, "Mara resolved to betray Ivo.", "‘More tea,’ said Ivo. 'Yes,' she said. \"No.\""
    assert narrations(passages)[1] == passages[1]


@pytest.mark.parametrize("marks", ['""', "“”", "‘’"])
async def test_a_speech_that_runs_over_several_passages_holds_no_thought(marks):
    speech = f"Mara spoke up. {marks[0]}Listen.{RAIN * 3} I resolved to sell the boat.{RAIN * 3}{marks[1]}"
    story = story_of(
        speech, "Mara resolved to betray Ivo." + RAIN, "There sat Mara." + RAIN, "At last it ended."
    )
    world = (await frozen_by(small("Mara, Ivo"), story)).world
    assert [thought.text for thought in world.thoughts] == ["Mara resolved to betray Ivo."]
    assert "resolved to sell the boat" in prompt(world, "Mara", persona=False)


DISGUISE = story_of(
    "Ivo Crake had broken out of gaol, and he told nobody." + RAIN,
    *["The clock ticked beside Mara and Crake." + RAIN] * 8,
    'Tomas came back. "Tomas, this is Mr. Lamb," said Mara. "Thank you, Mara," said Crake.' + RAIN,
    "There sat Mara, Ivo Crake and Tomas." + RAIN,
    "At last it ended.",
)


def doubting(*unknown):
    """A small model for which these listeners have never heard a name that it is asked about."""

    def names(request):
        return says("no" if re.search(r"does (\w+) know the name", text_of(request))[1] in unknown else "yes")

    model = small("Mara, Ivo Crake, Tomas")
    return Scripted(traits=model.traits, otherwise=model, names=names)


async def test_a_name_that_only_the_narration_gives_is_kept_from_a_stranger(tmp_path):
    model = doubting("Tomas")
    frozen = await frozen_by(model, DISGUISE)
    assert (
        readers(frozen.world, "Crake")
        == readers(frozen.world, "Crake", persona=False)
        == ["Mara", "Ivo Crake"]
    )
    assert "There sat Mara, the stranger and Tomas." in prompt(frozen.world, "Tomas")
    # Mara's name was said before them all, so nobody is asked about it.
    assert not [asked for asked in model.prompts("names") if 'name "Mara"' in asked]
    write_world(frozen, tmp_path / "world.yaml")
    assert read_world(tmp_path / "world.yaml").world == frozen.world


def test_strangers_are_told_apart_by_labels_that_end_no_sentence():
    labels = [prompt_file("worlds", "cast", "en")("stranger", number=number) for number in range(1, 13)]
    assert labels[:2] == ["the stranger", "the second stranger"] and len(set(labels)) == 12
    assert all(re.fullmatch(r"\w+( \w+)+", label) for label in labels)


def test_hiding_a_name_takes_its_short_forms_and_spares_a_relative():
    text = "Dr. Will Imrie came. Imrie sat, as he will. Mr. Imrie and Edda Venn rose, and Mr. Venn slept. 黛玉笑了。"
    assert forms_of(["Dr. Will Imrie"], text, ["Edda Venn"]) == ("Dr. Will Imrie", "Imrie", "Mr. Imrie")
    assert forms_of(["Mr. Venn"], text, ["Edda Venn"]) == ("Mr. Venn",)
    assert forms_of(["林黛玉"], text, []) == ("林黛玉", "黛玉")
    spellings = spellings_for([UnknownName(name="Venn", instead="the stranger")], [["Edda Venn"]])
    assert (
        as_known('Venn and Edda Venn rose. "Venn!"', tuple(spellings.items()))
        == 'the stranger and Edda Venn rose. "Venn!"'
    )


async def test_names_that_could_not_be_asked_about_are_warned_of():
    model = small("Mara, Ivo Crake, Tomas")
    frozen = await frozen_by(Scripted(traits=model.traits, otherwise=model, names=Reply(text="")), DISGUISE)
    assert any("which names Tomas has never heard" in warning for warning in frozen.warnings)


def test_neither_a_letter_nor_speech_in_single_marks_makes_a_narrator():
    told = ["Mara mended the boys' nets, and didn't look up."] * 20
    assert not told_in_first_person("\n".join([*told, "Dear Ivo: I am well."]))
    assert not told_in_first_person("\n".join([*told, *["'I don't know,' said Ivo. ‘I can’t!’"] * 9]))
    assert told_in_first_person("\n".join([*told, *["I watched her."] * 3]))


async def test_one_who_is_taken_for_only_talked_about_is_cast_as_a_lead_or_joined_as_a_false_name():
    def about(*names, yes="yes", no="no"):
        return lambda request: says(
            yes if any(name in request.messages[-1].parts[-1] for name in names) else no
        )

    story = story_of(
        *["The clock ticked beside Mara, Ivo, Lamb and Tomas." + RAIN] * 9,
        "There sat Mara." + RAIN,
        "At last it ended.",
    )
    script = {"roles": about("Mara", yes="A", no="B"), "false_name": about("Lamb"), "leads": about("Tomas")}
    world = (await frozen_by(small("Mara, Ivo, Lamb, Tomas", **script), story)).world
    assert (world.names, world.card("Mara").aliases) == (("Mara", "Tomas"), ("Lamb",))
    assert [minor.name for minor in world.minors] == ["Ivo"]


@pytest.mark.parametrize(("silent", "answer", "hears"), [(9, "no", False), (9, "yes", True), (8, "no", True)])
async def test_someone_whom_the_story_has_left_behind_for_long_hears_no_more(silent, answer, hears):
    story = story_of(
        *["There sat Mara, Ivo and Lene." + RAIN] * 6,
        *['"The password is marlinspike," said Mara to Ivo.' + RAIN] * silent,
        "At last it ended.",
    )

    def present(request):
        return says("absent" if "Lene" in request.messages[-1].text else "present")

    model = small("Mara, Ivo, Lene", in_person=says(answer), present=present)
    world = (await frozen_by(model, story)).world
    assert readers(world, "password is marlinspike") == ["Mara", "Ivo", "Lene"][: 2 + hears]


@pytest.mark.parametrize("named_again", [False, True])
async def test_a_doubted_silent_listener_is_kept_only_if_the_story_comes_back_to_her(named_again):
    story = story_of(
        *["There sat Mara, Ivo and Lene." + RAIN] * 6,
        *['"The password is marlinspike," said Mara to Ivo.' + RAIN] * 9,
        f"Mara looked at {'Lene' if named_again else 'Ivo'}." + RAIN,
        "At last it ended.",
    )
    doubt = Reply(text="no", probabilities={"yes": 0.3, "no": 0.7})
    world = (await frozen_by(small("Mara, Ivo, Lene", in_person=doubt), story)).world
    assert ("Lene" in readers(world, "password is marlinspike")) == named_again
    assert (world.card("Lene").place == world.place) == named_again


@pytest.mark.parametrize(("missed", "on_stage"), [(2, True), (3, False)])
async def test_someone_who_missed_the_last_passages_is_not_put_on_stage(missed, on_stage):
    story = story_of(
        *["There sat Mara, Ivo and Lene." + RAIN] * 8,
        *["Mara and Ivo walked on alone." + RAIN] * missed,
        "At last it ended.",
    )

    def witness(request):
        marked = request.messages[-1].text
        return says("absent" if marked.endswith("Lene:") and "alone" in marked else "present")

    model = small("Mara, Ivo, Lene", witness=witness)
    world = (await frozen_by(model, story)).world
    assert (world.card("Lene").place == world.place) == on_stage


@pytest.mark.parametrize(("odds", "on_stage"), [(0.34, False), (0.48, True)])
async def test_a_witness_of_the_last_passage_stays_on_stage_unless_plainly_called_absent(odds, on_stage):
    def present(request):
        doubt = Reply(text="absent", probabilities={"present": odds, "absent": 1 - odds})
        return doubt if "Lene" in request.messages[-1].text else says("present")

    story = story_of(*["There sat Mara, Ivo and Lene." + RAIN] * 8, "At last it ended.")
    world = (await frozen_by(small("Mara, Ivo, Lene", present=present), story)).world
    assert (world.card("Lene").place == world.place) == on_stage
