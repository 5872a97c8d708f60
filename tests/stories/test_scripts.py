"""In a script each speech is one paragraph that starts with its speaker's cue."""

import textwrap

import pytest
from stories import saving, tales

LAYOUTS = {
    "capitals": "{upper}. {line}\n\n",
    "colons": "{name}: {line}\n\n",
    "stops": "{name}.  {line}\n\n",
    "no blank lines": "{upper}: {line}\n",
    "asides": "{upper} [quietly]. {line}\n\n",
    "tabs": "{upper}\t{line}\n",
    "cue above": "{upper}.\n{wrapped}\n\n",
    "cue apart": "{upper}\n\n{line}\n\n",
    "hanging": "{hanging}\n",
    "screenplay": "                    {upper}\n          (quietly)\n{inset}\n\n",
}
CASTS = [
    "",
    "CHARACTERS\n\nODILE, a toll-keeper\nBASTIAN, a carter\nMRS. ROE\n\n",
    "Cast of Characters\n\nODILE: A toll-keeper, fifty.\n\nBASTIAN: A carter.\n\nMRS. ROE: His wife.\n\n",
]


def play(layout):
    return "".join(
        layout.format(
            name=name,
            upper=name.upper(),
            line=line,
            wrapped=textwrap.fill(line, 40),
            hanging=textwrap.fill(f"{name.upper()}. {line}", 40, subsequent_indent="    "),
            inset=textwrap.indent(textwrap.fill(line, 35), " " * 10),
        )
        for name, line in tales.SPEECHES
    )


def assert_is_the_play(story):
    assert story.kind == "script"
    assert [name.title() for name in story.speakers] == ["Odile", "Bastian", "Mrs. Roe"]
    for paragraph, (name, line) in zip(story.paragraphs, tales.SPEECHES, strict=True):
        assert paragraph.upper().startswith(name.upper())
        assert paragraph.endswith(line)


@pytest.mark.parametrize("cast", CASTS, ids=["no cast", "list", "like speeches"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_typed_play(read, layout, cast):
    story = read(f"The Toll\n\n{cast}{play(LAYOUTS[layout])}")
    assert_is_the_play(story)
    assert [item.what for item in story.left_out] == ["cast list"] * bool(cast)


def test_a_play_in_markdown_html_word_and_pdf(read):
    assert_is_the_play(read("# The Toll\n\n" + play("**{name}:** {line}\n\n"), "a.md"))
    assert_is_the_play(read("<h1>The Toll</h1>" + play("<p><b>{upper}</b><br>{line}</p>"), "a.html"))
    rows = [
        [f"<w:tc>{saving.word_paragraph(saving.run(cell))}</w:tc>" for cell in row] for row in tales.SPEECHES
    ]
    table = "".join(f"<w:tr>{''.join(row)}</w:tr>" for row in rows)
    assert_is_the_play(read(saving.zipped(saving.docx_entries(f"<w:tbl>{table}</w:tbl>")), "a.docx"))
    lines = ["The Toll", "", "", *play(LAYOUTS["screenplay"]).split("\n")]
    placed = [
        (72 + 7 * (len(x) - len(x.lstrip())), 750 - 12 * n, 12, x.strip()) for n, x in enumerate(lines) if x
    ]
    assert_is_the_play(read(saving.pdf([placed]), "a.pdf"))


def test_a_speech_that_goes_on_after_a_direction_is_one_paragraph(read):
    story = read(f"The Toll\n\n[Night.]\n\n{play(LAYOUTS['capitals'])}[He sits.]\n\nSo lift it.\n\nCurtain.")
    assert story.paragraphs[-2:] == ("BASTIAN. Now you know. [He sits.] So lift it.", "Curtain.")


@pytest.mark.parametrize("layout", ["{}：{}", "{}——{}", "{}（低声）：{}", "{}\u3000{}", "【{}】{}"])
def test_a_chinese_script(read, layout):
    speeches = [
        ("老周", "是谁？"),
        ("阿青", "孩子病了，求你开船。"),
        ("老周", "夜里不开船。"),
        ("阿青", "你听他咳嗽。"),
    ]
    lines = [layout.format(*speech) for speech in speeches]
    story = read(
        "\n".join(
            ["渡口", "人物表", "老周：船夫，六十岁。", "阿青：村妇。", "第一幕", "（夜。河边。）", *lines]
        )
    )
    assert (story.kind, story.language, story.speakers) == ("script", "zh", ("老周", "阿青"))
    assert story.paragraphs == ("（夜。河边。）", *(" ".join(line.split()) for line in lines))


def test_classical_chinese_drama_is_cut_at_its_cues(read):
    speeches = (
        "〔船家云〕是谁？",
        "〔正旦云〕孩儿病了。〔唱〕风又紧。",
        "〔船家做叹科，云〕上船罢。",
        "〔正旦云〕多谢。",
        "〔船家云〕坐稳。",
    )
    story = read("渡口\n\n" + "".join(speeches))
    assert (story.paragraphs, story.speakers) == (speeches, ("船家", "正旦"))


def test_prose_is_not_a_script(read):
    chinese = read("渡口\n\n" + "\n\n".join(["老周说：“是谁？”", "阿青问：“开船吗？”"] * 5))
    terse = read("Words\n\n" + "\n\n".join(["No. She would not.", "Yes. He knew.", "Mr. Roe sat down."] * 5))
    quoting = read(f"The Toll\n\n{tales.BODY}\n\n{play(LAYOUTS['colons'])}{tales.BODY}")
    assert [(story.kind, story.speakers) for story in (chinese, terse, quoting)] == [("prose", ())] * 3


FOUNTAIN = """Title:
    _**The Toll**_
Author: Ann Other

# Act one
= Mara dies at the end.

FADE IN:

EXT. TOLL-HOUSE - NIGHT #1#

Wind. A *very* old cart. [[Too slow?]]

MARA
Who's there?

GUARD #2
(hoarse)
Open up.
[[He is lying.]]
Now.

MARA ^
No.

/* MARA
A line that was cut. */

MARA (V.O.) (CONT'D)
I should have.

JÓN
Too late.

@McRAE
Far too late.

!BANG
The bar falls.

FADE OUT:
"""


def test_fountain(read):
    story = read(FOUNTAIN, "a.fountain")
    assert (story.title, story.kind, story.speakers) == (
        "The Toll",
        "script",
        ("MARA", "GUARD #2", "JÓN", "McRAE"),
    )
    assert story.paragraphs == (
        "FADE IN:",
        "EXT. TOLL-HOUSE - NIGHT",
        "Wind. A very old cart.",
        "MARA: Who's there?",
        "GUARD #2: (hoarse) Open up. Now.",
        "MARA: No.",
        "MARA (V.O.): I should have.",
        "JÓN: Too late.",
        "McRAE: Far too late.",
        "BANG The bar falls.",
        "FADE OUT:",
    )
    assert {item.what for item in story.left_out} == {
        "title page",
        "synopsis",
        "outline",
        "notes",
        "deleted text",
    }


def test_fountain_that_is_named_txt(read):
    assert read(FOUNTAIN, "a.txt").paragraphs == read(FOUNTAIN, "a.fountain").paragraphs


def test_fountain_action_that_opens_with_a_bracket(read):
    assert read("(Later.)\nRain falls.", "a.fountain").paragraphs == ("(Later.) Rain falls.",)


def test_chinese_fountain(read):
    story = read(".河边 夜\n\n老周\n是谁？\n\n@阿青\n是我。\n\n老周\n不开船。\n", "a.fountain")
    assert story.paragraphs == ("河边 夜", "老周：是谁？", "阿青：是我。", "老周：不开船。")


def test_final_draft_keeps_styled_runs_and_dual_dialogue(read):
    typed = saving.typed
    dual = (
        typed("Character", "MARA")
        + typed("Dialogue", "Go!")
        + typed("Character", "IVO")
        + typed("Dialogue", "Stay!")
    )
    script = saving.fdx(
        '<Paragraph Type="Scene Heading"><SceneProperties><Summary>'
        + typed("General", "Mara dies.")
        + "</Summary></SceneProperties><Text>EXT. QUAY</Text></Paragraph>"
        + typed("Character", "MARA (O.S.)")
        + typed("Parenthetical", "(softly)")
        + typed("Dialogue", "I ", "never", " said so.")
        + f"<Paragraph><DualDialogue>{dual}</DualDialogue></Paragraph>"
    )
    story = read(script, "a.fdx")
    assert story.paragraphs == (
        "EXT. QUAY",
        "MARA (O.S.): (softly) I never said so.",
        "MARA: Go!",
        "IVO: Stay!",
    )
    assert story.speakers == ("MARA", "IVO")
    assert [(item.what, item.begins) for item in story.left_out] == [("synopsis", "Mara dies.")]
