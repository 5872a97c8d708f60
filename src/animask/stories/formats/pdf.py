"""The lines of a PDF's text layer, and where each stands.

They come in the order in which they were written to the page.
"""

import ctypes
import re
import threading
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from animask.core.errors import InputError
from animask.stories import limits
from animask.stories.blocks import Document
from animask.stories.formats.typeset import PrintedLine, paragraphs_of

# PDFium writes one of these two characters for a hyphen and the line end after it.
_LINE = re.compile("[^\r\n\x02\ufffe]+[\x02\ufffe]?")
_LOCK = threading.Lock()  # PDFium is not thread-safe.
_FEWEST_CHARACTERS = 40


def read_pdf(data: bytes) -> Document:
    try:
        with _LOCK, pdfium.PdfDocument(data) as pdf:
            limits.check_count(len(pdf), limits.PDF_PAGES, "pages")
            pages, pictures = _pages(pdf)
            hint = _title(pdf)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower() or "security" in str(error).lower():
            raise InputError("it is locked with a password or DRM. Use a copy without one.") from None
        raise InputError("the PDF is damaged or cut short. Save or download it again.") from None
    if len(pictures) * 2 > len(pages) or not any(pages):
        raise InputError("it is a scan with no text layer. Run it through text recognition (OCR) first.")
    warnings = []
    if pictures:
        numbers = ", ".join(map(str, pictures[:10])) + ", ..." * (len(pictures) > 10)
        warnings.append(f"These pages are pictures, and any text in them was not read: {numbers}.")
    return Document(paragraphs_of(pages), title_hint=hint, warnings=warnings)


def _title(pdf: Any) -> str:
    try:
        title: str = pdf.get_metadata_value("Title")
    except UnicodeError:
        return ""
    return "" if re.search(r"(?i)untitled|anonymous|microsoft word|\.\w{3,4}$", title) else title


def _pages(pdf: Any) -> tuple[list[list[PrintedLine]], list[int]]:
    """The lines of each page, and the numbers of the pages that are only a picture."""
    pages, pictures, total = [], [], 0
    for number in range(len(pdf)):
        page = pdf[number]
        layer = page.get_textpage()
        total += layer.count_chars()
        limits.check_size(total, limits.TEXT_BYTES, "its text")
        pages.append(_lines(layer, number))
        bare = sum(len(line.text) for line in pages[-1]) < _FEWEST_CHARACTERS
        if bare and any(True for _ in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])):
            pictures.append(number + 1)
        page.close()
    return pages, pictures


def _lines(layer: Any, page: int) -> list[PrintedLine]:
    text: str = layer.get_text_range()
    lines, done, wide = [], 0, 0
    for found in _LINE.finditer(text):
        body = found[0].strip()
        if not body:
            continue
        start = found.start() + found[0].index(body[0])
        places = []
        for place in (start, start + len(body.rstrip("\x02\ufffe") or body) - 1):
            # PDFium counts in UTF-16, where a rare character takes two places.
            wide += sum(character > "\uffff" for character in text[done:place])
            done = place
            places.append(max(0, raw.FPDFText_GetCharIndexFromTextIndex(layer, place + wide)))
        first, last = (layer.get_charbox(place, loose=True) for place in places)
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(layer, places[1], x, y)
        # The smaller of the two is safe from a drop capital.
        size = max(1.0, min(first[3] - first[1], last[3] - last[1]))
        lines.append(
            PrintedLine(re.sub("[\x02\ufffe\xad]$", "-", body), page, first[0], last[2], y.value, size)
        )
    return lines
