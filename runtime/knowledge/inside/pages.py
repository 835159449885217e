"""PDF, page by page."""

from contextlib import closing

import pypdfium2
from reading import LOCKED, Found, Unreadable, counted

MOST_PAGES = 10_000
SCAN = "It has no text, so it is probably a scan. Run it through text recognition (OCR), and add it again."


def read_pdf(data: bytes) -> Found:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Unreadable(LOCKED) from error
        raise
    if len(document) > MOST_PAGES:
        raise Unreadable(f"It has over {MOST_PAGES:,} pages. Split it into smaller files.")
    texts = [_text_of(page) for page in document]
    blank = sum(not text.strip() for text in texts)
    if blank == len(texts):
        raise Unreadable(SCAN)
    summary = counted(len(texts), "page") + (f", {blank:,} without text" if blank else "")
    return [(f"page {number}", text) for number, text in enumerate(texts, start=1)], summary


def _text_of(page: pypdfium2.PdfPage) -> str:
    with closing(page):
        return str(page.get_textpage().get_text_bounded()).replace("\r\n", "\n")
