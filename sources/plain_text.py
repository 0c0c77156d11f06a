"""Bytes to text, and plain text to a book."""

import codecs
import re

from cleaners.book import Book
from cleaners.errors import CurationError
from cleaners.paragraphs import single_space, split_blocks, split_paragraphs

# Latin-1 takes the five bytes that Windows-1252 lacks, so that no encoding is ever guessed.
_CODE_PAGES = ["windows-1252", "latin-1"]
# A web page may name another code page. Latin-1 is left out: pages that say so mean Windows-1252.
_DECLARED = re.compile(
    rb"<meta [^<>]*charset=[\"']?(macintosh|windows-125\d|iso-8859-(?:[2-9]|1\d)|koi8-[ru])", re.I
)
_CONTROLS = bytes([*range(9), *range(14, 26), *range(28, 32)])
_OTHER_FORMATS = {"%PDF-": "a PDF file", "{\\rtf": "an RTF file", "PK\x03\x04": "a zip archive"}
BINARY_CONTROLS = 0.02  # a tenth of random bytes are control codes, and almost none of a text's


def decode(data: bytes, name: str) -> str:
    """A text file's characters, with `\\n` for its line ends."""
    from bs4 import UnicodeDammit  # slow to import, and `--help` decodes nothing

    if not data.removeprefix(codecs.BOM_UTF8):  # which it would warn that it cannot decode
        return ""
    declared = [label.decode() for label in _DECLARED.findall(data[:2000])]
    text = (
        UnicodeDammit(data, user_encodings=["utf-8", *declared, *_CODE_PAGES]).unicode_markup or ""
    )
    text = text.rstrip("\0\x1a")  # padding, and the end-of-file mark of DOS
    for signature, what in _OTHER_FORMATS.items():
        if text.startswith(signature):
            raise CurationError(f"{name}: this is {what}, not text. Save it as plain text or EPUB.")
    head = text[:10_000].encode(errors="ignore")
    if len(head.translate(None, _CONTROLS)) < len(head) * (1 - BINARY_CONTROLS):
        raise CurationError(
            f"{name}: the file is binary, or UTF-16 that is cut short or has no byte order mark. "
            "If it is a book, save it as UTF-8 text."
        )
    text = unify_line_ends(text)
    if (hole := text.find("\0")) >= 0:
        line = text.count("\n", 0, hole) + 1
        raise CurationError(f"{name}: line {line} has a NUL byte. The file is damaged or binary.")
    return text


def unify_line_ends(text: str) -> str:
    """Windows and old Mac line ends, and those converted twice, as `\\n`."""
    if "\r" not in text:
        return text
    unix = text.replace("\r", "")
    # Usually every line has both characters, and dropping one is quicker than matching the pair.
    if len(text) - len(unix) == text.count("\r\n"):
        return unix
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def read_plain_text(text: str, *, verbatim: bool = False) -> Book:
    """A book from text whose line ends are `\\n`. Verbatim text is split at blank lines only."""
    if verbatim:
        return Book(text, split_blocks(text))
    source = single_space(text.replace("\u2028", "\n").replace("\u2029", "\n\n"))
    return Book(source, split_paragraphs(source))
