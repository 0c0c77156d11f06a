"""Scanned text that keeps its printed lines but does not say where its pages end.

The pages are found by their running heads: short lines whose numbers count on with the text, and
lines that resemble those.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from cleaners.paragraphs import single_space, split_paragraphs
from sources import scan_furniture as furniture
from sources.extract import Label
from sources.scan_furniture import NEARBY, Head, ends_sentence, is_capitals, runs_on
from sources.scan_joining import Piece, is_displayed

# Characters on a page. Verses and entries of lists are numbered more closely than this.
SHORTEST_PAGE, LONGEST_PAGE = 100, 9000
LONGEST_NOTES = 6  # paragraphs at the foot of one page
LONGEST_NOTICE = 5000  # characters; Google's, at the front of a book, has some 3,000
LAST_LEAVES = 2000  # characters after a loan slip, which are the dates stamped on it

_PAGE_ENDS = (furniture.RUNNING_HEAD, furniture.PAGE_NUMBER)
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S \n]")
_GOOGLE_OPENS = re.compile(r"This is a digital copy of a book|This is a reproduction of a library")
_GOOGLE_CLOSES = re.compile(r"books ?\. ?[gq]oo[gq]le")
_LONE_SIGNATURE = re.compile(r"(?:\d ?|[A-Za-z] ?)?[A-Za-z] ?\d|[B-HJ-Zb-z]|\d\d?(?: ?— ?\d|\*)")
_GLUED_HEAD = re.compile(r"\d{1,3} [A-Z][A-Z' .-]{4,}$|\b[A-Z][A-Z' .-]{4,} \d{1,3}$")
_NOTE = re.compile(r"[*†‡§](?: ?\w| \")")
_MISREAD_NOTE = re.compile(r"(?![\"“‘AIO])\S [A-Z\"]")
_ROW_OF_STARS = re.compile(r"\*\s+\*")
_CLOSING_QUOTE = re.compile(r"[,.?!] ?['’](?!\w)")


def read_lines(text: str) -> list[Piece]:
    """The pieces of the text, with all that is not the book's own labelled."""
    text = single_space(_SPACES.sub(" ", text.replace("\f", "\n\n")))
    lines = [part for line in text.split("\n") for part in _unglued(line.strip())]
    labels = _Lines(lines).label()
    pieces = list(_pieces(lines, labels))
    _label_notices(pieces)
    _label_feet(pieces)
    return pieces


def _unglued(line: str) -> tuple[str, ...]:
    """Where a page's lines were run together, the next page's head may end the last of them."""
    tail = len(line) - furniture.LONGEST_HEAD
    found = _GLUED_HEAD.search(line, tail) if tail > 0 else None
    return (line[: found.start()].rstrip(), found[0]) if found else (line,)


class _Lines:
    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = ["", *lines, ""]
        self.places = list(accumulate(map(len, self.lines), initial=0))
        self.filled = [i for i, line in enumerate(self.lines) if line]
        self.heads = {
            i: furniture.read_head(line.split())
            for i in self.filled
            if len(line := self.lines[i]) <= furniture.LONGEST_HEAD and self._stands_out(i)
        }

    def label(self) -> dict[int, Label]:
        """The lines that are running heads, page numbers and signatures."""
        labels = {
            i: furniture.SIGNATURE for i in self.heads if furniture.is_signature(self.lines[i])
        }
        candidates = {
            i: head
            for i, head in self.heads.items()
            if i not in labels and not _LONE_SIGNATURE.fullmatch(self.lines[i])
        }
        sure = sorted({*self._numbered(candidates), *self._repeated(candidates)})
        keyed = [i for i in sure if candidates[i].key]
        found = set(sure)
        for i, head in candidates.items():
            at = bisect_left(keyed, i)
            nearby = [candidates[j].key for j in keyed[max(at - NEARBY, 0) : at + NEARBY]]
            if i in found or self._resembles(i, head, nearby):
                labels[i] = furniture.RUNNING_HEAD if head.key else furniture.PAGE_NUMBER
        for i in [i for i in labels if labels[i] != furniture.SIGNATURE]:
            foot = self.filled[max(bisect_left(self.filled, i) - 1, 0)]
            if foot < i and self.lines[foot - 1] and _LONE_SIGNATURE.fullmatch(self.lines[foot]):
                labels[foot] = furniture.SIGNATURE
        return {i - 1: label for i, label in labels.items()}

    def _stands_out(self, i: int) -> bool:
        line = self.lines[i]
        if self._is_alone(i) or line.isdigit() or furniture.is_signature(line):
            return True
        return (line[:2].isupper() or line[-3:-1].isupper()) and is_capitals(line)

    def _is_alone(self, i: int) -> bool:
        return not self.lines[i - 1] and not self.lines[i + 1]

    def _neighbours(self, i: int) -> tuple[str, str]:
        at = bisect_left(self.filled, i)
        after = self.filled[at + 1] if at + 1 < len(self.filled) else 0
        return self.lines[self.filled[at - 1] if at else 0], self.lines[after]

    def _interrupts(self, i: int) -> bool:
        return runs_on(*self._neighbours(i))

    def _numbered(self, heads: dict[int, Head]) -> Iterator[int]:
        """Those whose numbers are in step with their neighbours'."""
        uses = Counter(head.key for head in heads.values())
        for keyed in (True, False):  # apart, since signatures are bare numbers too
            numbered = {
                self.places[i]: (i, head.number)
                for i, head in heads.items()
                if head.number is not None and (keyed or not head.key)
                if not furniture.DIVISION.match(line := self.lines[i])
                if not head.key or is_capitals(line) or uses[head.key] > 1 or self._interrupts(i)
            }
            numbers = [(place, number) for place, (_, number) in numbered.items()]
            for place, partners in furniture.in_step(numbers, SHORTEST_PAGE, LONGEST_PAGE).items():
                i = numbered[place][0]
                if partners + self._interrupts(i) + is_capitals(self.lines[i]) >= 2:
                    yield i

    def _repeated(self, heads: dict[int, Head]) -> Iterator[int]:
        """Those that break into sentences again and again, as no speaker's name or heading does."""
        breaking = [
            i
            for i, head in heads.items()
            if len(head.key) > 3 and self.lines[i][0].isupper() and self._interrupts(i)
            if is_capitals(self.lines[i]) or self.lines[i].istitle()
        ]
        uses = Counter(heads[i].key for i in breaking)
        for i in breaking:
            if uses[heads[i].key] > 1 or (heads[i].numbered and is_capitals(self.lines[i])):
                yield i

    def _resembles(self, i: int, head: Head, nearby: list[str]) -> bool:
        line = self.lines[i]
        if not head.key:
            return head.numbered and self._is_alone(i) and self._interrupts(i)
        if not (head.numbered or self._is_alone(i)) or furniture.DIVISION.match(line):
            return False
        if not head.numbered and furniture.DIVISION.match(self._neighbours(i)[0]):
            return False  # the chapter's title, which the heads after it repeat
        if is_capitals(line) or (head.numbered and line[0] not in "\"“'‘"):
            return furniture.likeness(head.key, set(nearby)) > 0
        return head.key in nearby and line[0].isalpha() and line[-1] not in "!?\"”'’"


def _pieces(lines: Sequence[str], labels: dict[int, Label]) -> Iterator[Piece]:
    spaced = [f"\n{line}\n" if i in labels else line for i, line in enumerate(lines)]
    starts = list(accumulate((len(line) + 1 for line in spaced), initial=1))
    by_start = {starts[i]: label for i, label in labels.items()}
    for paragraph in split_paragraphs("\n".join(spaced)):
        text = paragraph.text
        label = by_start.get(paragraph.start) or furniture.label_stray(text)
        yield Piece(text, label, aside=not label and (is_displayed(text) or _is_scrap(text)))


def _is_scrap(text: str) -> bool:
    return furniture.is_bare_signature(text) or furniture.is_number(text)


def _label_notices(pieces: list[Piece]) -> None:
    """Notices and loan slips run over several paragraphs."""

    def label(start: int, stop: int, label: Label) -> None:
        pieces[start:stop] = [Piece(piece.text, label) for piece in pieces[start:stop]]

    places = list(accumulate((len(piece.text) for piece in pieces), initial=0))
    front = range(bisect_left(places, LONGEST_NOTICE, hi=len(pieces)))
    opens = [i for i in front if _GOOGLE_OPENS.search(pieces[i].text[:100])]
    closes = [i for i in front if _GOOGLE_CLOSES.search(pieces[i].text[-100:])]
    if opens and closes:
        label(opens[0], closes[-1] + 1, furniture.NOTICE)
    for i, piece in enumerate(pieces):
        # The funder's name may stand apart, between this line and the book's address.
        if (
            piece.label == furniture.NOTICE
            and piece.text.startswith("in 20")
            and any(other.label == furniture.NOTICE for other in pieces[i + 2 : i + 3])
        ):
            label(i, i + 2, furniture.NOTICE)
    back = range(bisect_left(places, max(places[-1] - LAST_LEAVES, places[-1] * 0.9)), len(pieces))
    if slips := [i for i in back if furniture.is_loan_slip(pieces[i].text)]:
        label(slips[0], len(pieces), furniture.STAMP)


def _label_feet(pieces: list[Piece]) -> None:
    """Finds what stands at the foot of each page, and which piece opens the next."""
    pages = [
        list(run)
        for is_head, run in groupby(range(len(pieces)), lambda i: pieces[i].label in _PAGE_ENDS)
        if not is_head
    ]
    pages = [page for page in ([i for i in p if not pieces[i].label] for p in pages) if page]
    for page in pages:
        if len(page) > 1 and page is not pages[0] and furniture.is_number(pieces[page[0]].text):
            at = page.pop(0)
            pieces[at] = Piece(pieces[at].text, furniture.PAGE_NUMBER)
        if len(page) > 1 and _is_scrap(pieces[page[-1]].text):
            at = page.pop()
            pieces[at] = Piece(pieces[at].text, furniture.SIGNATURE)
        pieces[page[0]] = pieces[page[0]]._replace(opens_page=True)
    openings = [pieces[page[0]].text for page in pages[1:]] + [""]
    _label_catchwords(pieces, pages, openings)
    note_runs_on = False
    for page, opening in zip(pages, openings, strict=False):
        notes = _footnotes([pieces[i].text for i in page], opening, note_runs_on)
        for i in page if notes else ():
            is_note = i >= page[-notes]
            pieces[i] = pieces[i]._replace(
                noted=True, label=furniture.FOOTNOTE if is_note else None
            )
        note_runs_on = notes > 0 and not ends_sentence(pieces[page[-1]].text)


def _label_catchwords(pieces: list[Piece], pages: list[list[int]], openings: list[str]) -> None:
    """Older books end each page with the first word of the next, on a line of its own."""
    caught = [
        page
        for page, opening in zip(pages, openings, strict=False)
        if len(page) > 1 and " " not in (word := pieces[page[-1]].text)
        if furniture.is_catchword(word, opening)
    ]
    for page in caught if len(caught) >= furniture.CATCHWORD_SHARE * len(pages) else ():
        at = page.pop()
        pieces[at] = Piece(pieces[at].text, furniture.CATCHWORD)


def _footnotes(texts: Sequence[str], next_page: str, note_runs_on: bool) -> int:
    """How many of a page's last paragraphs are notes. An opening quote is often read as *."""
    is_open = runs_on(texts[-1], next_page)
    for at in range(max(len(texts) - LONGEST_NOTES, 1), len(texts)):
        text = texts[at]
        if note_runs_on and text[0].islower():
            if at == len(texts) - 1 or _NOTE.match(texts[at + 1]):
                return len(texts) - at
        elif not any(map(_ROW_OF_STARS.search, texts[at - 1 :])):
            # With a sentence running on past it, any scrap will do for the note's sign.
            is_last = not is_open and not any(other[0].islower() for other in texts[at + 1 :])
            if is_last and _MISREAD_NOTE.match(text) and runs_on(texts[at - 1], next_page):
                return len(texts) - at
            if _NOTE.match(text) and not _CLOSING_QUOTE.search(text):
                is_called = furniture.NOTE_SIGN.search("\n".join(texts[:at])[-LONGEST_PAGE:])
                if runs_on(texts[at - 1], next_page) or (is_called and not is_open):
                    return len(texts) - at
    return 0
