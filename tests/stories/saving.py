"""Writers for the formats that the reader takes. None of them shares code with it."""

import io
import textwrap
import zipfile
from html import escape
from urllib.parse import quote

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def zipped(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def page(body):
    head = '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head>'
    return f"{head}<body>{body}</body></html>"


def tagged(paragraphs):
    return "\n".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)


def epub_entries(title, bodies, *, package=""):
    """The manifest and the archive both list the chapters backwards. Only the spine is in order."""
    names = [f"text/part {len(bodies) - n}.xhtml" for n in range(len(bodies))]
    items = [
        f'<item id="c{n}" href="{quote(name)}" media-type="application/xhtml+xml"/>'
        for n, name in enumerate(names)
    ]
    spine = "".join(f'<itemref idref="c{n}"/>' for n in range(len(bodies)))
    return {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book/a.opf"/></rootfiles></container>',
        "book/a.opf": '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<metadata><dc:title>{title}</dc:title></metadata><manifest>{''.join(items[::-1])}</manifest>"
        f"<spine>{spine}</spine>{package}</package>",
        **{f"book/{name}": page(body) for name, body in reversed(list(zip(names, bodies, strict=True)))},
    }


def run(text):
    return f'<w:r><w:t xml:space="preserve">{escape(text)}</w:t></w:r>'


def word_paragraph(content, style=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{content}</w:p>'


def docx_entries(body, **annexes):
    """Its style ids are those of a German Word."""
    styles = {"Titel": "Title", "berschrift1": "heading 1", "Verzeichnis1": "toc 1"}
    annexes["styles"] = "".join(
        f'<w:style w:styleId="{id_}"><w:name w:val="{name}"/></w:style>' for id_, name in styles.items()
    )
    links = "".join(f'<Relationship Type="{RELATIONS}/{kind}" Target="{kind}.xml"/>' for kind in annexes)
    return {
        "[Content_Types].xml": "<Types/>",
        "word/document.xml": f"<w:document {WORD}><w:body>{body}</w:body></w:document>",
        "word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>",
        **{f"word/{kind}.xml": f"<w:{kind} {WORD}>{xml}</w:{kind}>" for kind, xml in annexes.items()},
    }


def pdf(pages):
    """Each page is a list of (x, y, size, text) in Courier, or None for a picture."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"",
        b"<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>",
    ]
    kids = []
    for lines in pages:
        stream = b"q 400 0 0 600 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID \x80 EI Q" if lines is None else b""
        for x, y, size, text in lines or ():
            stream += f"BT /F {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET\n".encode()
        objects.append(b"<</Length %d>>\nstream\n%s\nendstream" % (len(stream), stream))
        objects.append(
            b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents %d 0 R>>"
            % len(objects)
        )
        kids.append(b"%d 0 R" % len(objects))
    objects[1] = b"<</Type/Pages/Count %d/Kids[%s]>>" % (len(kids), b" ".join(kids))
    data, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    count = len(objects) + 1
    trailer = b"trailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % (count, len(data))
    return data + b"xref\n0 %d\n" % count + table + trailer


def printed(title, items, *, columns=60, rows=14, indent=True):
    """A book with a running head and page numbers. Each item is (is it a heading, text)."""
    lines = [(16, title), None]
    for heading, text in items:
        if heading:
            lines += [None, (13, text), None]
        else:
            lines += [(10, line) for line in textwrap.wrap(text, columns, initial_indent="   " * indent)]
            lines += [None] * (not indent)
    pages = []
    for start in range(0, len(lines), rows):
        placed = [(300, 40, 9, str(len(pages) + 1))] + [(200, 750, 9, title.upper())] * bool(pages)
        for row, line in enumerate(lines[start : start + rows]):
            if line:
                size, text = line
                placed.append((72 + 6 * (len(text) - len(text.lstrip())), 700 - 13 * row, size, text.strip()))
        pages.append(placed)
    return pdf(pages)


def fdx(paragraphs):
    declaration = '<?xml version="1.0" encoding="UTF-8"?>'
    return f'{declaration}\n<FinalDraft DocumentType="Script"><Content>{paragraphs}</Content></FinalDraft>'


def typed(kind, *runs):
    return f'<Paragraph Type="{kind}">{"".join(f"<Text>{escape(text)}</Text>" for text in runs)}</Paragraph>'
