"""Putting a scan's paragraphs together again across the ends of its pages.

What interrupted a paragraph is moved to just after it, so that each running head, signature and
footnote is a paragraph of its own, which can be read and overruled like any other cut.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cleaners.book import Kind
from sources.extract import NOTE_MARK, Cut, Extract, Label
from sources.scan_furniture import (
    DIVISION,
    LONGEST_HEAD,
    NOTE_SIGN,
    ends_sentence,
    is_capitals,
    runs_on,
)

_CAPTION = Label(Kind.CAPTION, "it stands in the middle of a sentence")
LONGEST_PLATE = 6  # pieces; a sentence that waits longer for its end has lost it
FULL_LINE = 0.93  # of the line above: most lines inside a paragraph are longer, and few last lines
SHORTEST_LINE = 25  # characters, in a column of prose

# Old books repeat the opening quote at the start of each line of a quotation.
_RUNNING_QUOTE = re.compile(r"\n(?<=[\w,;]\n)[\"“] ?(?=\w)")
_OPENING_QUOTE = re.compile(r"\n[\"“]")
LEAST_RUNNING_QUOTES = 3
_MISREAD_QUOTE = re.compile(r"(?!to|at|of|in|by|as|on)\S{1,2} [A-Z]")


class Piece(NamedTuple):
    """A paragraph, or the part of one that is on one page."""

    text: str
    label: Label | None = None
    opens_page: bool = False
    aside: bool = False  # a plate or its caption, which a sentence may run on past
    alone: bool = False  # too damaged to be joined to anything
    noted: bool = False  # its page has footnotes


def join_pieces(pieces: Iterable[Piece]) -> Extract:
    extract = Extract()
    parts: list[Piece] = []
    held: list[Piece] = []
    asides = 0
    for piece in pieces:
        if not piece.label and not piece.aside and not piece.alone:
            if parts and asides <= LONGEST_PLATE and _continues(parts[-1].text, piece, asides):
                held = [_inside_a_sentence(other) for other in held] if asides else held
                parts.append(piece)
            else:
                _write(extract, parts, held)
                parts, held = [piece], []
            asides = 0
        else:
            held.append(piece)
            asides += LONGEST_PLATE + 1 if piece.alone else not piece.label
    _write(extract, parts, held)
    return extract


def _inside_a_sentence(piece: Piece) -> Piece:
    return piece if piece.label else piece._replace(label=_CAPTION)


def is_displayed(text: str) -> bool:
    """Whether it is set apart, as a heading or a caption is."""
    return (
        len(text) <= 3 * LONGEST_HEAD
        and text[0] not in '"“'
        and (is_capitals(text) or bool(DIVISION.fullmatch(text)))
    )


def _continues(before: str, piece: Piece, asides: int) -> bool:
    after = piece.text
    if asides:
        return runs_on(before, after)
    if after[0].islower() and not (ends_sentence(before) and _MISREAD_QUOTE.match(after)):
        if before[-1].isalpha() or before[-1] == "-":
            return True
        return not _is_verse(before) and (piece.opens_page or before[-1] not in ".:")
    if _is_verse(before) != _is_verse(after):
        return False
    above, _, last = before[-400:].rpartition("\n")
    if not ends_sentence(before):
        if piece.opens_page:
            return len(before) > LONGEST_HEAD or before[0].islower()
        return len(last) >= SHORTEST_LINE and last[-1].islower() and _is_full(above, last, 0.7)
    # A sentence that ends with the page ends the paragraph too, unless it fills its line.
    return piece.opens_page and after[0].isupper() and last[-1] == "." and _is_full(above, last)


def _is_full(above: str, last: str, share: float = FULL_LINE) -> bool:
    width = len(above.rpartition("\n")[2])
    return width >= SHORTEST_LINE and len(last) >= share * width


def _is_verse(text: str) -> bool:
    lines = text[:400].split("\n")
    return len(lines) > 1 and not any(line[:1].islower() or line[-1:] == "-" for line in lines)


def _write(extract: Extract, parts: Sequence[Piece], held: Iterable[Piece]) -> None:
    text = "\n".join(part.text for part in parts)
    extract.add(text, None, sorted(_cuts(text, any(part.noted for part in parts))))
    for piece in held:
        extract.add(piece.text, piece.label)


def _cuts(text: str, noted: bool) -> Iterator[Cut]:
    if noted:
        yield from (Cut(*sign.span(), NOTE_MARK) for sign in NOTE_SIGN.finditer(text))
    quoted = len(_OPENING_QUOTE.findall(text))
    if quoted >= LEAST_RUNNING_QUOTES and quoted > text.count("\n") / 3:
        for quote in _RUNNING_QUOTE.finditer(text):
            yield Cut(quote.start() + 1, quote.end(), "quote repeated on each line")
