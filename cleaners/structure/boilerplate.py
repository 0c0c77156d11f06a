"""Project Gutenberg's header and footer, in every form they have had."""

import re
from collections.abc import Iterable, Iterator, Sequence

from cleaners.book import Kind, Mark, Paragraph

_START = re.compile(r"^\W{0,9}START OF TH(?:E|IS) PROJECT GUTENBERG", re.M)
_END = re.compile(r"^\W{0,9}END OF (?:TH(?:E|IS) )?PROJECT GUTENBERG", re.M | re.I)
_SMALL_PRINT_END = re.compile(r"\*END\W{1,3}THE SMALL PRINT")
_COPYRIGHTED = re.compile(r"COPYRIGHTED Project Gutenberg")


def mark_boilerplate(paragraphs: Sequence[Paragraph]) -> Iterator[Mark]:
    """Everything up to the START marker, and everything from the END marker."""
    end = next(
        (p.n for p in paragraphs if "erg" in p.text[:60].lower() and _END.search(p.text)),
        len(paragraphs),
    )
    start = next(
        (
            p.n
            for p in paragraphs[:end][:200]
            if _START.search(p.text) or _SMALL_PRINT_END.search(p.text)
        ),
        -1,
    )
    yield from (Mark(n, Kind.LICENCE, "Gutenberg's header") for n in range(start + 1))
    yield from (Mark(n, Kind.LICENCE, "Gutenberg's footer") for n in range(end, len(paragraphs)))
    for p in paragraphs[start + 1 : end]:
        text = p.text.strip()
        if p.n < start + 5 and re.match(r"Produced by|Transcribed from|E-?text prepared", text):
            yield Mark(p.n, Kind.CREDITS, "volunteers' credits")
        elif text.startswith(("[Illustration", "[Picture")):
            yield Mark(p.n, Kind.CAPTION, "an illustration")
        elif len(text) < 100 and re.match(r"(?:CHAPTER|Chapter) [IVXLC\d]+\b", text):
            yield Mark(p.n, Kind.HEADING, "a chapter heading")


def is_copyrighted(licence: Iterable[Paragraph]) -> bool:
    """Whether the header says that the book is under copyright."""
    return any(_COPYRIGHTED.search(paragraph.text) for paragraph in licence)
