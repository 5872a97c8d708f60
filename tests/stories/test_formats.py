"""What is special to each format."""

import io

import docx
from stories import saving, tales
from stories.saving import run, word_paragraph

STORY = saving.tagged(tales.PARAGRAPHS)


def kinds(story):
    return {item.what for item in story.left_out}


def test_a_web_page_without_its_furniture(read):
    marked = STORY.replace(
        "Odile said", 'Odile<sup><a href="#n">1</a></sup> <span class="pagenum">[7]</span>said'
    )
    story = read(
        "<html><body><nav>Home</nav><div>Subscribe to us, and never miss a story.</div>"
        f"<main><h1>{tales.TITLE}</h1><script>alert(1)</script>{marked}<p hidden>She dies.</p>"
        '<div class="footnote">1. Her real name.</div></main><footer>We use cookies.</footer></body></html>',
        "a.txt",
    )
    assert (story.title, story.paragraphs) == (tales.TITLE, tales.PARAGRAPHS)
    assert kinds(story) == {"page furniture", "hidden text", "notes"}


def test_paragraphs_parted_by_single_line_breaks(read):
    body = "<br>".join(f"\u3000\u3000{paragraph}" for paragraph in tales.CHINESE_PARAGRAPHS)
    page = f'<meta charset="gb2312"><h1>渡口</h1><div>{body}</div>'
    assert read(page.encode("gb18030"), "a.htm").paragraphs == tales.CHINESE_PARAGRAPHS


def test_markdown_marks_go_and_words_stay(read):
    story = read(
        "# Salt\n\n<!-- She dies.\n\nOr not. -->\n\nShe took [the road](http://example.org) *home*.[^1]\n\n"
        "> A letter ~~never~~ came, marked <Urgent> &amp; 2 * 3.\n\n![A latch](a.png)\n\n---\n\n"
        "    She *slept*.\n\n[^1]: The short one.\n",
        "a.md",
    )
    assert story.paragraphs == (
        "She took the road home.",
        "A letter came, marked <Urgent> & 2 * 3.",
        "She slept.",
    )
    assert kinds(story) == {"comments", "notes", "deleted text"}


def test_an_epub_says_what_is_not_the_story(read):
    bodies = [
        "<p>In this tale she breaks the latch.</p>",
        '<section epub:type="foreword"><p>You will love the latch.</p></section>',
        STORY + '<aside epub:type="footnote"><p>A dyke is a bank.</p></aside>',
        "<p>Copyright © Ann Other</p><p>Set in Caslon by the printers.</p><p>All rights reserved.</p>",
    ]
    guide = '<guide><reference type="preface" href="text/part%204.xhtml"/></guide>'
    story = read(saving.zipped(saving.epub_entries(tales.TITLE, bodies, package=guide)), "a.epub")
    assert story.paragraphs == tales.PARAGRAPHS
    assert kinds(story) == {"introduction", "notes", "licence"}


def test_an_epub_whose_headings_are_only_in_its_contents(read):
    entries = saving.epub_entries(tales.TITLE, [saving.tagged(chapter) for chapter in tales.CHAPTERS])
    item = '<item id="toc" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
    entries["book/a.opf"] = entries["book/a.opf"].replace("</manifest>", item + "</manifest>")
    point = '<navPoint><navLabel><text>Chapter {}</text></navLabel><content src="text/part%20{}.xhtml"/></navPoint>'
    entries["book/toc.ncx"] = f"<ncx>{''.join(point.format(n, 4 - n) for n in (1, 2, 3))}</ncx>"
    story = read(saving.zipped(entries), "a.epub")
    assert [(part.title, list(part.paragraphs)) for part in story.parts] == [
        (f"Chapter {n}", chapter) for n, chapter in enumerate(tales.CHAPTERS, 1)
    ]


def test_obfuscated_fonts_are_not_drm(read):
    entries = saving.epub_entries(tales.TITLE, [STORY])
    entries["META-INF/encryption.xml"] = '<encryption><CipherReference URI="book/font.otf"/></encryption>'
    assert read(saving.zipped(entries), "a.epub").paragraphs == tales.PARAGRAPHS


def test_word_reads_as_if_changes_were_accepted(read):
    body = (
        word_paragraph(run("Salt"), "Titel")
        + word_paragraph(run("The latch 9"), "Verzeichnis1")
        + word_paragraph(
            run("She ")
            + "<w:del><w:r><w:delText>shut</w:delText></w:r></w:del>"
            + f"<w:ins>{run('lifted')}</w:ins><w:hyperlink>{run(' the bar.')}</w:hyperlink>"
            + "<w:r><w:rPr><w:vanish/></w:rPr><w:t>Fix this.</w:t></w:r><w:r><w:instrText>PAGE</w:instrText></w:r>"
        )
        + f"<w:p><w:pPr><w:rPr><w:del/></w:rPr></w:pPr>{run('He came ')}</w:p>"
        + word_paragraph(f"{run('through.')}<w:moveFrom>{run(' It rained.')}</w:moveFrom>")
        + "<w:sdt><w:sdtContent>"
        + word_paragraph(f"<w:moveTo>{run('Odile said nothing.')}</w:moveTo>")
        + "</w:sdtContent></w:sdt>"
    )
    entries = saving.docx_entries(
        body, comments=word_paragraph(run("She should die.")), footnotes=word_paragraph(run("Of oak."))
    )
    story = read(saving.zipped(entries), "a.docx")
    assert story.paragraphs == ("She lifted the bar.", "He came through.", "Odile said nothing.")
    assert kinds(story) == {"contents", "deleted text", "hidden text", "comments", "notes"}
    assert "tracked changes" in story.warnings[0]


def test_a_document_from_another_writer(read):
    document, buffer = docx.Document(), io.BytesIO()
    document.add_heading(tales.TITLE, 0)
    document.sections[0].header.paragraphs[0].text = "Other / SALT / 1"
    for name, chapter in zip(("Dusk", "Night", "Dawn"), tales.CHAPTERS, strict=True):
        document.add_heading(name, 1)
        for paragraph in chapter:
            document.add_paragraph(paragraph)
    document.save(buffer)
    story = read(buffer.getvalue(), "a.docx")
    assert story.paragraphs == tales.PARAGRAPHS
    assert [part.title for part in story.parts] == ["Dusk", "Night", "Dawn"]


def test_pdf_hyphens_heads_and_footnotes(read):
    pages = [
        [
            "   The toll-house stood by the har-",
            "bour, and the woman of the toll-",
            "house was known to be quite unre-",
        ],
        [
            "lenting with all of the carters.",
            "   Nobody had ever seen her lift the",
            "bar at night, not for the bishop",
        ],
        ["himself, nor for the doctor.", "   Then came the night of the wind,", "and the boy."],
    ]
    placed = [
        [(72, 750, 9, f"{n + 11}  THE SALT ROAD")]
        + [(72 + 18 * (line[0] == " "), 700 - 13 * row, 10, line.strip()) for row, line in enumerate(lines)]
        for n, lines in enumerate(pages)
    ]
    placed[1].append((72, 80, 7, "1 He tried twice."))
    story = read(saving.pdf([*placed, None]), "a.pdf")
    assert story.paragraphs == (
        "The toll-house stood by the harbour, and the woman of the toll-house was known to be quite unrelenting "
        "with all of the carters.",
        "Nobody had ever seen her lift the bar at night, not for the bishop himself, nor for the doctor.",
        "Then came the night of the wind, and the boy.",
    )
    assert kinds(story) == {"running heads and page numbers", "notes"}
    assert story.warnings == ("These pages are pictures, and any text in them was not read: 4.",)


def test_a_third_language_is_pointed_out(read):
    text = "Le Sel\n\n" + "Elle gardait la barrière depuis onze ans, sans jamais ouvrir la nuit.\n\n" * 12
    assert "neither English nor Chinese" in read(text).warnings[0]
