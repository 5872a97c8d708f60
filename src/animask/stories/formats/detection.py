"""Choosing the reader for a file, by what is in it before what it is called."""

import json
import re

from animask.core.errors import InputError
from animask.stories import limits
from animask.stories.blocks import Document
from animask.stories.decoding import text_and_warnings
from animask.stories.formats.plain import read_plain

_MARKDOWN = (".md", ".markdown")
_HTML = (".html", ".htm", ".xhtml")
_FOUNTAIN = (".fountain", ".spmd")
_PACKED = {".epub": "an EPUB", ".docx": "a Word document", ".pdf": "a PDF"}
SUFFIXES = frozenset({".txt", ".text", ".fdx", *_MARKDOWN, *_HTML, *_FOUNTAIN, *_PACKED})

_PICTURE = "it is a picture, not text. Run it through text recognition (OCR) first."
_CARD = "it is a Character Card, not a story. Give it to --card NAME=FILE, beside a story."
_CHAT = "it is a chat log, not a story. To play it as a script, save it as text, a `Name: words` a line."
_REFUSED = (
    (rb"\x89PNG.*?[tzi][ET]Xt(?:chara|ccv3)\0", _CARD),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP|BM....\0\0\0\0|....ftyp(heic|avif)",
        _PICTURE,
    ),
    (
        rb"\xd0\xcf\x11\xe0",
        "it is an old Word file (.doc) or has a password. Save it as .docx without a password.",
    ),
    (rb"\{\\rtf", "it is in Rich Text Format. Save it as .docx or as plain text."),
    (rb".{60}BOOKMOBI", "it is a Kindle book. Convert it to EPUB."),
    (rb"\x1f\x8b|Rar!\x1a|7z\xbc\xaf|\xfd7zXZ|BZh\d1AY", "it is a compressed archive. Unpack it first."),
)
_SLUG = re.compile(r"^(?:INT|EXT)[./]", re.MULTILINE)
_PAGE = re.compile(r"\s*(?:<\?xml[^<>]*>\s*|<!--.{0,500}?-->\s*){0,3}<(?:!doctype html|html)\b", re.I | re.S)


def read_document(data: bytes, suffix: str, encoding: str | None) -> Document:
    """Each reader is imported on first use, since some load large libraries."""
    for signature, reason in _REFUSED:
        if re.match(signature, data, re.DOTALL):
            raise InputError(reason)
    if data.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        from animask.stories.formats.pdf import read_pdf

        return read_pdf(data)
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _read_archive(data)
    if suffix in _PACKED:
        raise InputError(
            f"it is not {_PACKED[suffix]}, whatever its name says. Download or save it again, or rename it."
        )
    limits.check_size(len(data), limits.TEXT_BYTES, "its text")
    text, warnings = text_and_warnings(data, encoding)
    document = _read_text(text, suffix)
    document.warnings += warnings
    return document


def _read_archive(data: bytes) -> Document:
    from animask.stories.formats.archive import Archive
    from animask.stories.formats.docx import read_docx
    from animask.stories.formats.epub import read_epub

    archive = Archive(data)
    if "META-INF/container.xml" in archive:
        return read_epub(archive)
    if "[Content_Types].xml" in archive:
        return read_docx(archive)
    if "card.json" in archive:
        raise InputError(_CARD)
    raise InputError(
        "it is a ZIP archive, but no EPUB or DOCX. Unpack it, or save the story as .docx or text."
    )


def _refuse_json(text: str) -> None:
    """Say what a card or a chat log is, before it is played as a story and paid for."""
    try:
        first = json.JSONDecoder(strict=False).raw_decode(text.lstrip())[0]
    except (ValueError, RecursionError):
        return
    records = [one for one in (first[:5] if isinstance(first, list) else [first]) if isinstance(one, dict)]
    names = {name for record in records for name in record}
    if names & {"role", "messages", "conversations", "mes", "chat_metadata", "user_name", "from", "mapping"}:
        raise InputError(_CHAT)
    if names & {"spec", "first_mes", "personality", "char_persona", "mes_example"}:
        raise InputError(_CARD)
    if names:
        raise InputError("it is JSON data, not a story. Save the story as plain text.")


def _read_text(text: str, suffix: str) -> Document:
    _refuse_json(text)
    if suffix == ".fdx" or (text.lstrip().startswith("<") and "<FinalDraft" in text[:500]):
        from animask.stories.formats.final_draft import read_final_draft

        return read_final_draft(text)
    if suffix in _HTML or _PAGE.match(text[:3000]):
        from animask.stories.formats.html import read_html

        return read_html(text)
    if suffix in _FOUNTAIN or (text.lstrip().startswith("Title:") and _SLUG.search(text)):
        from animask.stories.formats.fountain import read_fountain

        return read_fountain(text)
    if suffix in _MARKDOWN or re.match(r"\s*#{1,3} \w", text[:500]):
        from animask.stories.formats.markdown import read_markdown

        return read_markdown(text)
    return read_plain(text)
