"""HTML as a book: its text is the source, and its markup becomes marks and edits."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from lxml import etree

from cleaners.book import Book, Kind
from cleaners.errors import CurationError
from sources.extract import NOTE_MARK, PAGE_NUMBER, Extract, Label
from sources.html_draft import LONGEST_HEADING, LONGEST_MARK, Draft, is_verse
from sources.html_roles import UNSEEN, Role, role_of

MAX_NESTING = 10_000  # old pages that never close <font> go two levels deeper with each paragraph

LONGEST_LINK = 200  # anything longer is prose after a link that was never closed
LONGEST_CELL = 40  # a table whose rows hold more than this lays out a play or a poem, not data

_SPACE = " \t\n\r\f"
_SPACES = re.compile(f"[{_SPACE}]+")
_NOTE_SIGN = re.compile(r"[\[({](?:\d{1,4}|[A-Za-z]|[*†‡]+)[\])}]|[*†‡]+")
_BEFORE_NOTE_NUMBER = re.compile(r"(?:[^\W\d]{3}|[^\w\s/⁄-])\Z")  # not "10 cm²" or "¹⁄₂"
_INITIAL = re.compile(r"[\"'“‘]?[A-ZÀ-Þ]")
_HIDDEN = re.compile(r"display\s*:\s*none")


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


class Page:
    """Gathers paragraphs from the events of lxml's parser."""

    def __init__(self, name: str, extract: Extract) -> None:
        self.title = ""
        self.authors: list[str] = []
        self._name = name
        self._extract = extract
        self._draft = Draft(extract)
        self._open: list[_Open] = []
        self._tables: list[_Table] = []
        self._label: Label | None = None
        self._unseen_from: int | None = None
        self._preformatted = 0
        self._initial = ""  # a drop cap that was a picture, until its word comes
        self._gap_before_initial = ""
        self._pictured_heading = ""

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
            if self._open[self._unseen_from].tag == "title" and len(self.title) < LONGEST_HEADING:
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
        if role.label and (not self._label or is_verse(self._label)):
            self._label = role.label
        if is_verse(self._label) and is_verse(self._draft.label) and not role.stanza:
            self._draft.gap = "\n"
        else:
            self._finish()
        self._preformatted += tag == "pre"
        if tag == "table":
            self._tables.append(_Table(len(self._extract.paragraphs)))
        elif tag == "tr" and self._tables:
            self._tables[-1].rows.append([])

    def _end_block(self, element: _Open) -> None:
        if self._pictured_heading and not self._draft.has_words():
            self._finish()
            self._draft.write(self._pictured_heading, self._label)
        self._pictured_heading = ""
        # In a poem, a block with one line in it is a line, and a block with more is a stanza.
        is_line = self._draft.lines - element.lines <= 1 and not element.role.stanza
        if is_line and is_verse(self._label) and not self._preformatted:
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
        elif role.line and is_verse(self._label):
            self._draft.gap = "\n"
        elif tag == "img" and _INITIAL.fullmatch(alt := attributes.get("alt", "").strip()):
            self._initial, self._gap_before_initial, self._draft.gap = alt, self._draft.gap, ""
        elif tag == "img" and self._label and self._label.kind is Kind.HEADING:
            self._pictured_heading = " ".join(attributes.get("alt", "").split())
        elif tag == "meta" and attributes.get("name", "").lower() in ("author", "dc.creator"):
            self.authors += filter(None, [attributes.get("content", "").strip()])

    def _end_inline(self, element: _Open, size: int) -> None:
        rule = element.role.cut
        if element.tag in ("td", "th"):
            self._draft.gap = "   "
            if self._tables and self._tables[-1].rows:
                self._tables[-1].rows[-1].append(size)
        elif element.role.small_caps:
            self._draft.small_caps += size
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


def _names(tag: str, attributes: Mapping[str, str]) -> str:
    names = f"{attributes.get('epub:type', '')} {attributes.get('role', '')}"
    if tag == "body":  # its classes describe the page's style, not its text
        return names
    if attributes.get("id") in ("pg-header", "pg-footer"):
        names += " " + attributes["id"]
    return f"{attributes.get('class', '')} {names}"


def _is_hidden(attributes: Mapping[str, str]) -> bool:
    return "hidden" in attributes or bool(_HIDDEN.search(attributes.get("style", "")))
