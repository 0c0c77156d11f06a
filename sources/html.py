"""HTML as a book: its text is the source, and its markup becomes marks and edits."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from lxml import etree

from cleaners.book import Book, Kind
from cleaners.errors import CurationError
from cleaners.paragraphs import split_paragraphs
from sources.extract import NOTE_MARK, PAGE_NUMBER, Cut, Extract, Label
from sources.html_roles import UNSEEN, Role, role_of

MAX_NESTING = 10_000  # old pages that never close <font> go two levels deeper with each paragraph

# Text longer than these is prose that follows a tag which was never closed.
LONGEST_HEADING = 400
LONGEST_LINK = 200
LONGEST_MARK = 30  # a page number, or a note's mark
LONGEST_CELL = 40  # a table whose rows hold more than this lays out a play or a poem, not data
MOSTLY_LINKS = 0.8

_SPACE = " \t\n\r\f"
_SPACES = re.compile(f"[{_SPACE}]+")
_NOTE_SIGN = re.compile(r"[\[({](?:\d{1,4}|[A-Za-z]|[*†‡]+)[\])}]|[*†‡]+")
_BEFORE_NOTE_NUMBER = re.compile(r"(?:[^\W\d]{3}|[^\w\s/⁄-])\Z")  # not "10 cm²" or "¹⁄₂"
_INITIAL = re.compile(r"[\"'“‘]?[A-ZÀ-Þ]")
_HIDDEN = re.compile(r"display\s*:\s*none")
_BRACKETS = {"[": "]", "{": "}", "(": ")"}


def read_html(text: str, name: str) -> Book:
    """The book in one HTML document."""
    extract = Extract()
    page = read_page(text, name, extract)
    return extract.book(page.title.strip(), page.authors)


def read_page(text: str, name: str, extract: Extract) -> "Page":
    """Adds a document's paragraphs to `extract`."""
    page = Page(name, extract)
    if text.strip():
        # Events, not a tree: lxml cuts a deep tree short and says nothing.
        parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
        etree.fromstring(text.encode(), parser)
    return page


class _Open(NamedTuple):
    """An element that has started, and how far the text had got by then."""

    tag: str
    role: Role
    outer: Label | None
    offset: int
    lines: int
    is_link: bool  # to another place in the book


@dataclass
class _Table:
    first_paragraph: int
    rows: list[list[int]] = field(default_factory=list)  # the length of each filled cell
    linked_rows: set[int] = field(default_factory=set)

    def kind(self) -> Kind | None:
        rows = [row for row in self.rows if row]
        if len(rows) < 2 or median(map(len, rows)) < 2:
            return None
        longest = median(map(max, rows))
        if len(self.linked_rows) > len(rows) / 2 and longest <= LONGEST_LINK:
            return Kind.CONTENTS
        return Kind.TABLE if longest <= LONGEST_CELL else None


class _Draft:
    """The paragraph in hand. Offsets count every character written since the page began."""

    def __init__(self, extract: Extract) -> None:
        self.offset = self.lines = 0
        self.gap = ""  # the space or line break owed before the next text
        self.after_break = False
        self.label: Label | None = None
        self.linked = 0
        self._extract = extract
        self._start = 0
        self._pieces: list[str] = []
        self._cuts: list[Cut] = []

    def write(self, text: str, label: Label | None) -> None:
        if self._pieces and _is_verse(self.label) != _is_verse(label):
            self.finish()
        if not self._pieces:
            self.label, self.gap = label, ""
        self.lines += self.gap == "\n" or not self._pieces
        self._pieces.append(self.gap + text)
        self.offset += len(self.gap) + len(text)
        self.gap, self.after_break = "", False

    def since(self, offset: int) -> tuple[str, str]:
        """The paragraph's last few characters: those before `offset`, and those after."""
        reach = 2 * LONGEST_MARK
        text = "".join(piece[-reach:] for piece in self._pieces[-reach:])
        split = max(0, len(text) - (self.offset - offset))
        return text[:split], text[split:]

    def cut(self, offset: int, rule: str) -> None:
        start, end = max(0, offset - self._start), self.offset - self._start
        while self._cuts and self._cuts[-1].start >= start:
            self._cuts.pop()
        if start < end:
            self._cuts.append(Cut(start, end, rule))

    def finish(self, *, preformatted: bool = False) -> None:
        if not self._pieces:
            return
        text, label = "".join(self._pieces), self.label
        if label and label.kind is Kind.HEADING and len(text) > LONGEST_HEADING:
            label = None
        if not label and self.linked > MOSTLY_LINKS * len(text):
            label = Label(Kind.CONTENTS, "only links, in the HTML")
        if preformatted:
            for _, start, end, part in split_paragraphs(text):
                self._extract.add(part, label, self._take_cuts(start, end, text))
        else:
            self._extract.add(text, label, self._take_cuts(0, len(text), text))
        self._pieces, self._cuts = [], []
        self._start, self.linked = self.offset, 0

    def _take_cuts(self, start: int, end: int, text: str) -> list[Cut]:
        """The cuts within a span, trimmed of spaces and with any brackets that hold only them."""
        taken = []
        first = bisect_right(self._cuts, start, key=lambda cut: cut.end)
        last = bisect_left(self._cuts, end, key=lambda cut: cut.start)
        for cut in self._cuts[first:last]:
            stop = min(cut.end, end)
            begin = stop - len(text[max(cut.start, start) : stop].lstrip())
            closer = _BRACKETS.get(text[begin - 1 : begin])
            if closer and text.startswith(closer, stop):
                begin, stop = begin - 1, stop + 1
            if begin < stop:
                taken.append(Cut(begin - start, stop - start, cut.rule))
        return taken


class Page:
    """Gathers paragraphs from the events of lxml's parser."""

    def __init__(self, name: str, extract: Extract) -> None:
        self.title = ""
        self.authors: list[str] = []
        self._name = name
        self._extract = extract
        self._draft = _Draft(extract)
        self._open: list[_Open] = []
        self._tables: list[_Table] = []
        self._label: Label | None = None
        self._unseen_from: int | None = None
        self._preformatted = 0
        self._initial = ""  # a drop cap that was a picture, until its word comes
        self._gap_before_initial = ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) >= MAX_NESTING:
            raise CurationError(f"{self._name}: tags are nested more than {MAX_NESTING:,} deep.")
        role = role_of(tag, _names(tag, attributes) if attributes else "")
        outer = self._label
        if self._unseen_from is None:
            if tag in UNSEEN or (attributes and _is_hidden(attributes)):
                self._unseen_from = len(self._open)
            elif role.block:
                self._start_block(tag, role)
            else:
                self._start_inline(tag, role, attributes)
        is_link = tag == "a" and ":" not in attributes.get("href", ":")
        self._open.append(_Open(tag, role, outer, self._draft.offset, self._draft.lines, is_link))

    def end(self, _tag: str) -> None:
        element = self._open.pop()
        if self._unseen_from is not None:
            if self._unseen_from == len(self._open):
                self._unseen_from = None
        elif element.role.block:
            self._end_block(element)
        elif size := self._draft.offset - element.offset:
            self._end_inline(element, size)

    def data(self, text: str) -> None:
        if self._unseen_from is not None:
            if self._open[self._unseen_from].tag == "title":
                self.title += _SPACES.sub(" ", text)
        elif self._preformatted:
            self._draft.write(text, self._label)
        elif text:
            if text[0] in _SPACE:
                self._draft.gap = self._draft.gap or " "
            if words := text.strip(_SPACE).replace("\n", " "):
                if "  " in words or "\t" in words:
                    words = _SPACES.sub(" ", words)
                self._draft.write(
                    self._with_initial(words) if self._initial else words, self._label
                )
                self._draft.gap = " " if text[-1] in _SPACE else ""

    def close(self) -> None:
        self._finish()

    def _finish(self) -> None:
        self._draft.finish(preformatted=self._preformatted > 0)

    def _start_block(self, tag: str, role: Role) -> None:
        # Verse in a footnote is footnote, but a heading among verse is a heading.
        if role.label and (not self._label or _is_verse(self._label)):
            self._label = role.label
        if _is_verse(self._label) and _is_verse(self._draft.label) and not role.stanza:
            self._draft.gap = "\n"
        else:
            self._finish()
        self._preformatted += tag == "pre"
        if tag == "table":
            self._tables.append(_Table(len(self._extract.paragraphs)))
        elif tag == "tr" and self._tables:
            self._tables[-1].rows.append([])

    def _end_block(self, element: _Open) -> None:
        # In a poem, a block with one line in it is a line, and a block with more is a stanza.
        is_line = self._draft.lines - element.lines <= 1 and not element.role.stanza
        if is_line and _is_verse(self._label) and not self._preformatted:
            self._draft.gap = "\n"
        else:
            self._finish()
        self._label = element.outer
        self._preformatted -= element.tag == "pre"
        if element.tag == "table" and (kind := (table := self._tables.pop()).kind()):
            for n in range(table.first_paragraph, len(self._extract.paragraphs)):
                self._extract.labels.setdefault(n, Label(kind, "<table> in the HTML"))

    def _start_inline(self, tag: str, role: Role, attributes: Mapping[str, str]) -> None:
        if tag == "br":
            if self._draft.after_break:  # the second in a row leaves a blank line
                self._finish()
            self._draft.gap, self._draft.after_break = "\n", True
        elif role.line and _is_verse(self._label):
            self._draft.gap = "\n"
        elif tag == "img" and _INITIAL.fullmatch(alt := attributes.get("alt", "").strip()):
            self._initial, self._gap_before_initial, self._draft.gap = alt, self._draft.gap, ""
        elif tag == "meta" and attributes.get("name", "").lower() in ("author", "dc.creator"):
            self.authors += filter(None, [attributes.get("content", "").strip()])

    def _end_inline(self, element: _Open, size: int) -> None:
        rule = element.role.cut
        if element.tag in ("td", "th"):
            self._draft.gap = "   "
            if self._tables and self._tables[-1].rows:
                self._tables[-1].rows[-1].append(size)
        elif rule:
            if size <= LONGEST_MARK or rule not in (PAGE_NUMBER, NOTE_MARK):
                self._draft.cut(element.offset, rule)
        elif (element.is_link or element.tag == "sup") and self._is_note_mark(element, size):
            self._draft.cut(element.offset, NOTE_MARK)
        elif element.is_link and size <= LONGEST_LINK:
            self._draft.linked += size
            if self._tables:
                self._tables[-1].linked_rows.add(len(self._tables[-1].rows))

    def _is_note_mark(self, element: _Open, size: int) -> bool:
        if size > LONGEST_MARK:
            return False
        before, text = self._draft.since(element.offset)
        if text.isdecimal():
            return _BEFORE_NOTE_NUMBER.search(before) is not None
        return bool(before and _NOTE_SIGN.fullmatch(text.strip()))

    def _with_initial(self, words: str) -> str:
        initial, self._initial = self._initial, ""
        is_word = initial[-1] in "AIO" and self._draft.gap == " "
        self._draft.gap = self._gap_before_initial
        # Some books repeat the letter beside its picture, for readers that show no pictures.
        if words.lstrip("\"'“‘").startswith(initial[-1]):
            return words
        return f"{initial} {words}" if is_word else initial + words


def _is_verse(label: Label | None) -> bool:
    return label is not None and label.kind is Kind.VERSE


def _names(tag: str, attributes: Mapping[str, str]) -> str:
    names = f"{attributes.get('epub:type', '')} {attributes.get('role', '')}"
    if tag == "body":  # its classes describe the page's style, not its text
        return names
    if attributes.get("id") in ("pg-header", "pg-footer"):
        names += " " + attributes["id"]
    return f"{attributes.get('class', '')} {names}"


def _is_hidden(attributes: Mapping[str, str]) -> bool:
    return "hidden" in attributes or bool(_HIDDEN.search(attributes.get("style", "")))
