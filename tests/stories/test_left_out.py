"""Whatever is not the story is left out and listed, and nothing of the story goes with it."""

import pytest
from stories import tales

CHAPTERS = "\n\n".join(
    f"Chapter {n}\n\n" + "\n\n".join(chapter) for n, chapter in enumerate(tales.CHAPTERS, 1)
)
GAP = "\n\n"
SPOILER = "A toll-keeper lets a sick boy through, and breaks her own latch to hide it."


@pytest.mark.parametrize(
    ("front", "what"),
    [
        ("by Ann Other", "title page"),
        ("A Short Story\n\nby\n\nANN OTHER", "title page"),
        ("Copyright © 2019 Ann Other. All rights reserved.", "licence"),
        (f"Synopsis: {SPOILER}", "synopsis"),
        (f"SYNOPSIS\n\n{SPOILER}\n\nIt ends well.", "synopsis"),
        (f"Summary\n{SPOILER}", "synopsis"),
        (f"Translator’s Preface\n\n{SPOILER}\n\nI have kept the names.", "introduction"),
        ("Contents\n\nChapter 1\nChapter 2\nChapter 3", "contents"),
        ("CONTENTS\n\nChapter 1\n\nChapter 2\n\nChapter 3", "contents"),
        (
            "Table of Contents\n\nI. The Knock ..... 1\nII. The Key ..... 5\nIII. The Latch ..... 9",
            "contents",
        ),
        ("Chapter 1\n\nChapter 2\n\nChapter 3", "contents"),
        ("Characters\n\nOdile, who gives in at the end\n\nBastian, a carter", "cast list"),
        (f"Synopsis: {SPOILER}\n\nIt ends well.", "synopsis"),
        (f"INTRODUCTION\n\nI\n\nThe author was born poor.\n\nII\n\n{SPOILER}", "introduction"),
        pytest.param("Preface" + f"\n\n{SPOILER}" * 60, "introduction", id="longer than the story"),
        ("Characters\n\nOdile is the one who gives in.\n\nBastian is a carter.", "cast list"),
        ("For my mother", "front matter"),
    ],
)
def test_front_matter(read, front, what):
    story = read(f"{tales.TITLE}\n\n{front}\n\n{CHAPTERS}")
    assert story.paragraphs == tales.PARAGRAPHS
    assert [part.title for part in story.parts] == ["Chapter 1", "Chapter 2", "Chapter 3"]
    assert [item.what for item in story.left_out] == [what]


@pytest.mark.parametrize("body", [tales.BODY, CHAPTERS], ids=["unbroken", "chapters"])
@pytest.mark.parametrize(
    ("back", "what"),
    [
        ("THE END\n\nThank you for reading. Please leave a review.", "end matter"),
        ("This work is licensed under a Creative Commons Attribution 4.0 License.", "licence"),
        ("© 2019 Ann Other\n\nhttps://example.org/ann", "licence"),
        ("Copyright 2019 Ann Other\n\nYou may copy this story and give it away, but not sell it.", "licence"),
        ("MIT License\n\nCopyright (c) 2020 Ann\n\nPermission is hereby granted to all.", "licence"),
        (
            "LICENSE\n\nSection 1. Terms\n\nYou may copy it.\n\nSection 2. Warranty\n\nThere is none.",
            "licence",
        ),
        pytest.param(
            "Licence" + "\n\nYou may copy this work on these terms." * 90, "licence", id="long licence"
        ),
        ("* * *\n\nAuthor’s note: I wrote this for my mother.\n\nThanks for reading.", "notes"),
        ("About the Author\n\nAnn Other lives by the sea. She has two dogs.", "about the author"),
        ("Afterword\n\nI wrote this in one night.\n\nI do not advise it.", "afterword"),
        ("[Transcriber's Note: two misprints were corrected.]", "notes"),
        ("End of Project Gutenberg's The Salt Road\n\nYou may copy it.", "licence"),
    ],
)
def test_back_matter(read, body, back, what):
    story = read(f"{tales.TITLE}\n\n{body}\n\n{back}")
    assert story.paragraphs == tales.PARAGRAPHS
    assert [item.what for item in story.left_out] == [what]


def test_a_gutenberg_download(read):
    story = read(
        "The Project Gutenberg eBook of a tale\n\nTitle: The Salt Road\n\n"
        "*** START OF THE PROJECT GUTENBERG EBOOK THE SALT\nROAD ***\n\nProduced by A. Volunteer\n\n"
        f"THE SALT ROAD\n\n[Illustration: The latch\n\nis broken]\n\n{tales.BODY}\n"
        "*** END OF THE PROJECT GUTENBERG EBOOK THE SALT ROAD ***\n\nChapter 9 of the law applies."
    )
    assert (story.title, story.paragraphs) == (tales.TITLE, tales.PARAGRAPHS)
    assert [item.what for item in story.left_out] == [
        "Project Gutenberg header",
        "title page",
        "captions",
        "licence",
    ]
    assert story.left_out[-1].begins.startswith("*** END OF")


def test_chinese_matter(read):
    body = "\n".join(
        f"第{n}章\n" + "\n".join(chapter) for n, chapter in zip("一二三", tales.CHINESE, strict=True)
    )
    story = read(
        f"渡口\n作者：某某\n内容简介：\n老人最后还是开了船。\n目 录\n第一章\n第二章\n第三章\n"
        f"{body}\n（全文完）\n本书由某站整理"
    )
    assert story.paragraphs == tales.CHINESE_PARAGRAPHS
    assert {"synopsis", "contents", "end matter"} <= {item.what for item in story.left_out}


def test_a_synopsis_ends_at_a_scene_break(read):
    story = read(f"{tales.TITLE}\n\nSynopsis\n\n{SPOILER}\n\nIt ends well.\n\n* * *\n\n{tales.BODY}")
    assert (story.paragraphs, story.warnings) == (tales.PARAGRAPHS, ())


def test_a_synopsis_with_no_end_does_not_swallow_the_story(read):
    story = read(f"{tales.TITLE}\n\nSynopsis\n\n{SPOILER}\n\n{tales.BODY}")
    assert story.paragraphs == tales.PARAGRAPHS
    assert 'Nothing marks the end of "Synopsis"' in story.warnings[0]


TRAPS = [
    "Chapter 3 was the one that she liked least.",
    "Part one of the plan was easy.",
    "“All rights reserved,” said the lawyer, and laughed.",
    "By morning the wind had dropped.",
    "By Monday.",
    "Produced by the wind, the noise went on all night.",
    "Notes were passed from hand to hand.",
    "Title: that was all he had ever wanted from her.",
    "She read the page again, down to the words all rights reserved, and put the book in the fire.",
    "The end.",
    "NO ENTRY AFTER DARK",
    "1914",
    "I.",
]


@pytest.mark.parametrize("trap", TRAPS)
@pytest.mark.parametrize("place", [0, 6, 11, 12])
def test_story_text_that_looks_like_matter_stays(read, trap, place):
    paragraphs = (*tales.PARAGRAPHS[:place], trap, *tales.PARAGRAPHS[place:])
    assert read("\n\n".join([tales.TITLE, *paragraphs])).paragraphs == paragraphs


def test_a_numbered_list_is_no_set_of_chapters(read):
    paragraphs = (*tales.PARAGRAPHS[:4], "1. Salt", "2. Rope", "3. Lamp Oil", *tales.PARAGRAPHS[4:])
    assert read("\n\n".join([tales.TITLE, *paragraphs])).paragraphs == paragraphs


def test_a_prologue_and_an_epilogue_are_story(read):
    story = read(
        f"{tales.TITLE}\n\nPrologue\n\nIt was dry.\n\n{CHAPTERS}\n\nTHE END\n\nEpilogue\n\nIt rained."
    )
    assert story.paragraphs[0] == "It was dry."
    assert story.paragraphs[-1] == "It rained."


def test_prose_above_the_first_chapter_stays_with_a_warning(read):
    story = read(f"{tales.TITLE}\n\nI had this story from the doctor himself.\n\n{CHAPTERS}")
    assert story.paragraphs == ("I had this story from the doctor himself.", *tales.PARAGRAPHS)
    assert "was kept as the opening" in story.warnings[0]


@pytest.mark.parametrize(
    "title", ["The Argument", "An Unfinished Story", "By Courier", "The Players", "1984"]
)
def test_a_title_that_looks_like_matter(read, title):
    story = read(f"{title}\n\n{tales.BODY}")
    assert (story.title, story.paragraphs) == (title, tales.PARAGRAPHS)


def test_a_file_with_no_title_keeps_its_first_paragraph(read):
    story = read(tales.BODY, "salt road.txt")
    assert (story.title, story.paragraphs) == ("salt road", tales.PARAGRAPHS)


def test_terminal_controls_are_removed_and_markup_stays_text(read):
    line = "She wrote <script>, {{ 7*7 }}, =SUM(A1) and [/red] in the book."
    assert read(f"{tales.TITLE}\n\n{tales.BODY}\n\n\x1b[32m{line}\x1b[0m\x07").paragraphs[-1] == line


@pytest.mark.parametrize("name", ["The End", "Notes", "The Argument"])
def test_a_last_chapter_whose_name_looks_like_matter_is_kept(read, name):
    story = read(f"{tales.TITLE}\n\n{CHAPTERS.replace('Chapter 3', f'Chapter 3{GAP}{name}')}")
    assert story.paragraphs[-2:] == tales.PARAGRAPHS[-2:]


def test_a_manuscript_opens_with_an_address(read):
    address = "Ann Other\n12 Dyke Road\nann@example.org\n\nabout 400 words"
    story = read(f"{address}\n\n{tales.TITLE}\n\nby Ann Other\n\n{tales.BODY}\n\nEND")
    assert (story.title, story.paragraphs) == (tales.TITLE, tales.PARAGRAPHS)
