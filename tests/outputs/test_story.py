"""Documents, overviews and retellings of small replays with known events."""

from io import BytesIO

import docx
import pytest
from markdown_it import MarkdownIt
from support.scripted import Scripted

from animask.models.model import Reply
from animask.outputs.story.overview import overview
from animask.outputs.story.script import script_of
from animask.outputs.story.steps import Step, steps_of
from animask.outputs.story.writing import rendered, script_document
from animask.play.documents import doubts
from animask.play.retelling import Passage, Retelling, retell
from animask.replay import events as ev
from animask.stories.formats.fountain import read_fountain
from animask.worlds.schema import Card, Ledger, Place, World

WORLD = World(
    title="The Toll",
    language="en",
    description="A river.",
    situation="Night.",
    place="the quay",
    places=(Place(name="the quay"),),
    cast=(Card(name="Mara", place="the quay"), Card(name="Orr", place="the quay")),
    ledger=Ledger(tension="Will Mara cross?"),
    passages=("I had one coin, and Orr knew it.",),
)
OPENED = ev.RoundOpened(round=1, place="the quay", present=("Mara", "Orr"))


def acted(number, who, place="the quay", round=1, **turn):
    return ev.Acted(number=number, round=round, who=who, place=place, turn=ev.Turn(**turn), witnesses=(who,))


ASKS = acted(1, "Mara", speech="Take me over before the tide turns.", to="Orr", thought="He is lying.")
SCENE = (
    OPENED,
    ASKS,
    acted(2, "Orr", action="unties the boat"),
    ev.Ruled(place="the quay", succeeded=True, outcome="The rope gives.", learnt="A secret.", witnesses=()),
    ev.Directed(round=1, place="the quay", text="Never played.", refused="unchecked", witnesses=()),
    ev.Moved(who="Mara", to="the boat", witnesses=()),
    acted(3, "Mara", "the boat", speech="Row.", action="sits"),
    ev.RoundClosed(round=1, material=True, summary="They set off."),
    ev.Ended(by="standstill"),
)


def test_a_screenplay_holds_what_was_played_and_no_bookkeeping():
    text = rendered(script_document(WORLD, SCENE, ["A test."]), "fountain").decode()
    assert text.split("\n\n")[1:] == [
        ".THE QUAY",
        "MARA\n(to Orr)\nTake me over before the tide turns.",
        "Orr: unties the boat",
        "The rope gives.",
        "Mara goes to the boat.",
        ".THE BOAT",
        "MARA\n(sits)\nRow.\n",
    ]
    assert b"He is lying." in rendered(script_document(WORLD, SCENE, [], thoughts=True), "fountain")


@pytest.mark.parametrize(
    "said",
    ["<b>*x*</b> [a](b) &amp; _y_", "1. INT. HOUSE", "/* gone */ [[note]]", "# (one) \\", "= 你好", "a\x1bb"],
)
def test_marks_stay_text_in_every_format(said):
    ruled = ev.Ruled(place="the quay", succeeded=True, outcome=said, witnesses=())
    document = script_document(WORLD, (OPENED, acted(1, "Mara", speech=said), ruled), ["A test."])
    shown = said.replace("\x1b", "␛")
    inline = [one for one in MarkdownIt().parse(rendered(document, "md").decode()) if one.children]
    texts = ["".join(child.content for child in one.children if child.type == "text") for one in inline]
    assert texts[-2:] == [f"Mara: {shown}", shown]
    paragraphs = docx.Document(BytesIO(rendered(document, "docx"))).paragraphs
    assert [(one.style.name, one.text) for one in paragraphs[-2:]] == [("Dialogue", shown), ("Action", shown)]
    blocks = read_fountain(rendered(document, "fountain").decode()).blocks
    read = [block.text.replace("\u2060", "").replace("\\\\", "\\") for block in blocks if not block.left_out]
    assert len(read) == 3 and all(shown in one for one in read[1:])


def test_a_chinese_script_has_no_english_directions():
    events = (
        acted(1, "阿秀", "渡口", speech="走吧。", to="老周", whisper=True),
        ev.Moved(who="阿秀", to="船上", witnesses=()),
    )
    text = rendered(
        script_document(WORLD.model_copy(update={"language": "zh"}), events, []), "fountain"
    ).decode()
    assert text.split("\n\n")[1:] == [".渡口", "@阿秀\n(对老周耳语)\n走吧。", "阿秀去了船上。\n"]


def test_an_overview_tells_where_runs_part_and_how_they_end():
    won = ev.RoundClosed(
        round=1,
        material=True,
        summary="She crosses.",
        settled=(ev.Settled(who="Mara", outcome="achieved", evidence=""),),
    )
    refuses = (
        OPENED,
        ASKS,
        acted(2, "Orr", speech="No."),
        ev.Changed(who="Orr", condition="dead", witnesses=()),
    )
    found = overview(
        WORLD,
        {"run 1": SCENE, "run 2": refuses, "run 3": (*SCENE[:6], acted(3, "Mara", speech="Stop."), won)},
    )
    assert [one.where for one in found.partings] == [
        "They part at turn 2.",
        "Run 1 and run 3 part at turn 3.",
    ]
    assert found.partings[0].ways[1] == "Run 2: Orr said, “No.”"
    assert found.courses[0].lines == ("Round 1: They set off.",)
    assert found.endings == (
        "Orr lives in run 1 and run 3, but dies in run 2.",
        "The aim of Mara stays open in run 1 and run 2, but is achieved in run 3.",
    )
    assert "do not differ" in overview(WORLD, {"a": SCENE, "b": SCENE}).partings[0].where


def test_a_long_run_is_told_in_a_few_lines_that_keep_its_turning_point():
    settled = {3: (ev.Settled(who="Orr", outcome="failed", evidence=""),)}
    rounds = [
        ev.RoundClosed(round=n, material=True, summary="So.", settled=settled.get(n, ()))
        for n in range(1, 13)
    ]
    [course] = overview(WORLD, {"run 1": rounds}).courses
    assert len(course.lines) == 5
    assert {"Round 1: So.", "Round 3: So.", "Round 12: So."} < set(course.lines)


GOOD = "“Take me over,” I said, “before the tide turns.”\n\nOrr untied the boat."
SOUND, ADDS = {"adds": "no", "keeps": "yes"}, {"adds": "yes", "keeps": "yes", "reason": "A guard comes."}


async def retold(model):
    steps = steps_of(SCENE[:3], "en")
    return await retell(WORLD, steps, model, seed=0, thoughts=False, on_progress=lambda *_: None)


@pytest.mark.parametrize(
    ("draft", "checks", "fault"),
    [
        ("I asked, and Orr untied the boat.", [SOUND], "Take me over before the tide turns."),
        (f"{GOOD} “You will never come back alive.”", [SOUND], "never come back alive"),
        (f"{GOOD} A guard came.", [ADDS, SOUND], "A guard comes."),
    ],
)
async def test_a_draft_that_departs_from_the_record_is_written_again(draft, checks, fault):
    model = Scripted(prose=[draft, GOOD], prose_check=checks)
    [passage] = (await retold(model)).passages
    assert (passage.paragraphs, passage.doubt) == (tuple(GOOD.split("\n\n")), "")
    first, second = model.prompts("prose")
    assert fault in second.partition("turned down")[2]
    assert WORLD.passages[0] in first and "He is lying" not in first


@pytest.mark.parametrize(
    ("script", "why"),
    [
        ({"prose": f"{GOOD} A guard came.", "prose_check": ADDS}, "added an event"),
        ({"prose": f"{GOOD} A guard came.", "prose_check": "Hm."}, "could not be checked"),
        ({"prose": Reply(text="", finish="refused")}, "refused"),
    ],
)
async def test_with_no_sound_draft_the_turns_are_given_as_played(script, why):
    told = await retold(Scripted(**script))
    assert told.passages[0].paragraphs == (
        "Mara said to Orr, “Take me over before the tide turns.”",
        "(Orr: unties the boat)",
    )
    [doubt] = doubts(told)
    assert doubt.startswith("Turns 1 to 2") and why in doubt


@pytest.mark.parametrize("between", ["", "of another fault"])
def test_doubts_do_not_span_a_passage_that_they_do_not_concern(between):
    spans = [(1, 1, "of this"), (2, 2, "of this"), (2, 3, between), (3, 4, "of this")]
    passages = tuple(Passage(place="", first=a, last=b, paragraphs=(), doubt=why) for a, b, why in spans)
    found = doubts(Retelling(of="", model="m", thoughts=False, passages=passages))
    assert found[0].startswith("Turns 1 to 2 and 3 to 4 are")
    assert len(found) == 1 + bool(between)


@pytest.mark.parametrize(
    ("language", "who", "action", "written"),
    [
        ("en", "The man", "The man steps back.", "The man steps back."),
        ("en", "The man", "The mantel shakes as he leans.", "The man: The mantel shakes as he leans."),
        ("zh", "玛拉", "玛拉退后一步。", "玛拉退后一步。"),
        ("zh", "玛拉", "退后一步。", "玛拉：退后一步。"),
    ],
)
def test_a_stage_direction_names_its_actor_once(language, who, action, written):
    (direction,) = script_of([Step(who=who, action=action)], language)
    assert direction.text == written
