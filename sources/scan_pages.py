"""Scanned text that comes a page at a time, with its line ends and paragraphs lost."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from cleaners.book import Kind
from sources import scan_furniture as furniture
from sources.extract import Label
from sources.scan_furniture import NEARBY, head_key, is_capitals, is_number, page_number
from sources.scan_joining import Piece, is_displayed

HEAD_WORDS = 14
LEAST_HEAD_USES = 3  # of one in small letters, which may also be the first words of a sentence
SHORTEST_TITLE = 5  # letters
SHORT_PAGE = 0.3  # of the usual length: a plate, a title or the end of a chapter
# Most of a page's words are met again in the book. With this much fewer than the usual share, it
# is noise or another language, and joining it to its neighbours would hide that.
STRANGE_PAGE = 0.6
LEAST_PRICES, PRICE_EVERY = 4, 500  # on a page of a publisher's list; characters
MOST_NOTE_SIGNS = 4  # on a page; more are a row of stars, or misread quotes
MOST_TITLE_USES = 4  # words in capitals that come oftener than this are a speaker's name
GATHERINGS = (4, 6, 8, 12, 16, 24)  # pages from one signature to the next

_LISTS = {"CONTENTS": Kind.CONTENTS, "INDEX": Kind.INDEX, "ERRATA": Kind.ERRATA}
_LIST_TITLE = re.compile(r"(?:\S{1,4} )?(?:TABLE OF )?(CONTENTS|INDEX|ERRATA)\b")
_PRICE = re.compile(r"[8S]vo\b|12mo\b|\d(?:s\.| ?vols\.)|6d\.|[Pp]rice \d")
_PLATE = re.compile(r"\bPLATE [IVXL\d]|^F(?:ig|IG)\. \d")
_MINOR_WORDS = frozenset("a an and at by for from in of on or the to with".split())  # noqa: SIM905
_CHAPTER_IN_HEAD = re.compile(
    r"\[(?:CH|Ch|ch)\w{0,5}\.? \w{1,7}\.?\]?|(?:CH|Ch|ch)\w{0,5}\.? \w{1,7}\.?\]"
)
_SIGNATURE = re.compile(
    rf" (?:(?:[B-HJ-Z] )?{furniture.VOLUME}(?:[ —-]{{1,3}}(?:\d ?)?(?:[A-Za-z]{{1,2}}|\d\d?))?"
    r"|(?:\d ?)?[A-Za-z] ?[2-6]|\d\d?(?: ?— ?\d|\*)|(?:\d )?[B-HJ-Zb-z]|(?<=[a-z]- )[IA])$"
)
_NOTE = re.compile(r" [*†] (?=[A-Z\"])")
_LAST_WORD = re.compile(r" (\S{1,30})$")

_CAPITALS = r"[A-Z][A-Z'’É-]*+(?![a-z])"
# Words in capitals that end with a stop, or a chapter's number, between two sentences.
_TITLE = re.compile(
    r"(?=[A-Z])(?:^|(?<=[.!?][\"”] )|(?<=[.!?] )(?<!\b[A-Z]\. )(?<!\b[MDS][rt]\. )(?<!Mrs\. ))"
    rf"(?:(?=[A-Z]{{2}}|A [A-Z]{{2}}){_CAPITALS}(?:[ ,.;:—]{{1,4}}{_CAPITALS}){{0,24}}[.?!]"
    r"|(?:CHAPTER|Chapter) (?:[IVXL]{1,7}|\d{1,3})\b\.?)(?= [^a-z]|$)"
)
_MAY_HAVE_TITLE = re.compile(r"[A-Z](?:[A-Z]|hapter)")  # several times quicker to rule out
_NUMBER_OF_DIVISION = re.compile(rf"(?:{furniture.DIVISION.pattern})\w*\.? ")
# A new speaker: one quotation closes and another opens, or speech meets narrative.
_TURN = re.compile(
    r"[.!?—](?: ?[\"”] (?=[\"“] ?\w)|[’'] (?=[‘'] ?[A-Z])|(?<=\.)[\"”] (?=[A-Z])"
    r"|(?P<narrative>(?<=[a-z]{3}\.) (?=[\"“] ?[A-Z])))"
)
LONGEST_TAG = 120  # characters from a closing quote: "Go," said he. "Go now."


@dataclass
class _Page:
    number: int  # in the scan
    text: str
    above: list[Piece] = field(default_factory=list)
    below: list[Piece] = field(default_factory=list)

    def take_top(self, words: int, label: Label) -> None:
        parts = self.text.split(" ", words)
        self.above.append(Piece(" ".join(parts[:words]), label))
        self.text = "".join(parts[words:])

    def take_foot(self, start: int, label: Label) -> None:
        self.below.insert(0, Piece(self.text[start:].lstrip(), label))
        self.text = self.text[:start].rstrip()


def read_pages(texts: Sequence[tuple[int, str]]) -> Iterator[Piece]:
    """The pieces of these numbered pages, with all that is not the book's own labelled."""
    pages = [_Page(number, " ".join(text.split())) for number, text in texts if text.strip()]
    if not pages:
        return
    labels = [_label_page(page.text) for page in pages]
    prose = [page for page, label in zip(pages, labels, strict=True) if not label]
    for take in _take_heads, _take_signatures, _take_catchwords, _take_footnotes:
        take(prose)
    usual_size = median(len(page.text) for page in pages)
    familiar = _familiar_shares([page.text for page in pages])
    least_familiar = STRANGE_PAGE * median(familiar)
    titles = Counter(title[0] for page in prose for title in _titles(page.text))
    for page, label, share in zip(pages, labels, familiar, strict=True):
        yield from page.above
        is_short = len(page.text) < SHORT_PAGE * usual_size
        if label or not page.text:
            yield Piece(page.text, label or furniture.SPECKS)
        elif is_short and _PLATE.search(page.text):
            yield Piece(page.text, Label(Kind.CAPTION, "a plate's page"))
        elif is_short and not page.above and not page.text[0].islower():
            yield Piece(page.text, aside=True)
        else:
            noted = any(piece.label == furniture.FOOTNOTE for piece in page.below)
            is_strange = share < least_familiar
            for n, text in enumerate(_paragraphs(page.text, titles)):
                aside = is_displayed(text) or (is_strange and is_short)
                yield Piece(text, None, n == 0, aside, is_strange and not is_short, noted)
        yield from page.below


def _label_page(text: str) -> Label | None:
    if title := _LIST_TITLE.match(text):
        return Label(_LISTS[title[1]], f"the page is headed {title[1]}")
    names_books = "8vo" in text or "Svo" in text or "vols" in text
    if names_books and len(_PRICE.findall(text)) >= max(LEAST_PRICES, len(text) / PRICE_EVERY):
        return Label(Kind.ADVERT, "a page of books with their sizes and prices")
    return furniture.label_stray(text)


def _familiar_shares(texts: Sequence[str]) -> list[float]:
    """Of each page's different words, the share that other pages have too."""
    vocabularies = [set(text.split()) for text in texts]
    pages = Counter(word for vocabulary in vocabularies for word in vocabulary)
    common = {word for word, n in pages.items() if n > 2}
    return [len(words & common) / max(len(words), 1) for words in vocabularies]


class _Top:
    """The first words of a page, and the ways in which they may be a running head."""

    def __init__(self, text: str) -> None:
        self.words = words = text.split(" ", HEAD_WORDS + 2)[: HEAD_WORDS + 2]
        self.start = self.stop = int(is_number(words[0]))
        opening = " ".join(words[self.start :])
        self.capitals = is_capitals(opening[: max(opening.find(" ", 3), 0) or None])
        while self.stop < min(len(words), HEAD_WORDS) and self._belongs(self.stop):
            self.stop += 1
        self.number = page_number(words[0])
        if self.number is None and self.start < self.stop < len(words):
            self.number = page_number(words[self.stop])

    def _belongs(self, at: int) -> bool:
        word, rest = self.words[at], " ".join(self.words[at : at + 3])
        if page_number(word) is not None or furniture.DIVISION.match(rest):
            return False
        if not self.capitals:
            return word[0].isupper() or (at > self.start and word in _MINOR_WORDS)
        opens_speech = at > self.start and word[0] in '"“'
        return not opens_speech and sum(map(str.isupper, word)) >= sum(map(str.islower, word))

    def key(self, stop: int) -> str:
        return head_key(self.words[self.start : stop])

    def ends(self) -> list[int]:
        """Where a head may end, the longest first: at a stop, a number, or the last capitals."""
        ends = [at + 1 for at in range(self.start, self.stop) if self.words[at][-1] in ".?!]"]
        stop = self.stop
        if self.capitals and not self._has_number(stop):
            while stop > self.start and len(head_key(self.words[stop - 1 : stop])) < 2:
                stop -= 1  # I, A
        if self.capitals or self._has_number(stop):
            ends.append(stop)
        return sorted({end for end in ends if len(self.key(end)) > 3}, reverse=True)

    def with_number(self, stop: int) -> int:
        """The end of the head, taking in a page number that follows it."""
        if self.start or stop >= len(self.words) or self.words[stop] in ("I", "O", '"I', "I,"):
            return stop
        return stop + is_number(self.words[stop])

    def _has_number(self, at: int) -> bool:
        return not self.start and at < len(self.words) and page_number(self.words[at]) is not None


def _take_heads(pages: Sequence[_Page]) -> None:
    for page in pages:
        if _CHAPTER_IN_HEAD.match(page.text):
            page.take_top(2, furniture.RUNNING_HEAD)
    pages = [page for page in pages if page.text]
    tops = [_Top(page.text) for page in pages]
    numbers = [(p.number, t.number) for p, t in zip(pages, tops, strict=True) if t.number]
    partners = furniture.in_step(numbers, 1, 1)
    keys = [{top.key(end) for end in top.ends()} for top in tops]
    for i, (page, top) in enumerate(zip(pages, tops, strict=True)):
        uses = Counter(key for near in keys[max(i - NEARBY, 0) : i + NEARBY + 1] for key in near)
        numbered = partners.get(page.number, 0) >= (1 if top.capitals else 2)
        if stop := _end_of_head(top, uses, numbered):
            page.take_top(top.with_number(stop), furniture.RUNNING_HEAD)
            if _CHAPTER_IN_HEAD.match(page.text):
                page.take_top(2, furniture.RUNNING_HEAD)
        elif numbered and top.start:
            page.take_top(1, furniture.PAGE_NUMBER)


def _end_of_head(top: _Top, uses: Counter[str], numbered: bool) -> int:
    """How many of the words are the head and a number before it. `uses` are of nearby pages."""
    ends = top.ends()
    if numbered and not top.start:
        return top.stop
    if not top.capitals:
        usual_ends = (end for end in ends if uses[top.key(end)] >= LEAST_HEAD_USES)
        return next((end for end in usual_ends if len(top.key(end)) > SHORTEST_TITLE), 0)
    if repeated := [end for end in ends if uses[top.key(end)] > 1]:
        return repeated[0]
    usual = [key for key, n in uses.most_common(NEARBY) if n > 1]
    alike = {e: furniture.likeness(top.key(e), usual) for e in range(top.start + 1, top.stop + 1)}
    if any(alike.values()):
        return max(alike, key=alike.__getitem__)
    # Capitals that a small letter follows stand in the middle of a sentence.
    if ends and (numbered or "".join(top.words[ends[0] :])[:1].islower()):
        return ends[0] if ends[0] == top.stop else ends[-1]
    return 0


def _take_signatures(pages: Sequence[_Page]) -> None:
    """A bare number at the foot is taken only if it counts on with the pages or the gatherings."""
    numbers = {}
    for page in pages:
        if signature := _SIGNATURE.search(page.text, max(len(page.text) - 30, 0)):
            page.take_foot(signature.start(), furniture.SIGNATURE)
        elif (last := _last_word(page)) and last[1].isdecimal() and len(last[1]) < 5:
            numbers[page.number] = int(last[1])
    partners = furniture.in_step(sorted(numbers.items()), 1, 1)
    for page in pages:
        if (number := numbers.get(page.number)) and (last := _last_word(page)):
            if partners[page.number] > 1:
                page.take_foot(last.start(), furniture.PAGE_NUMBER)
            elif any(
                numbers.get(page.number + way * (size + plates)) == number + way
                for size in GATHERINGS
                for plates in (0, 2, 4)
                for way in (-1, 1)
            ):
                page.take_foot(last.start(), furniture.SIGNATURE)


def _take_catchwords(pages: Sequence[_Page]) -> None:
    caught = [
        (page, last.start())
        for page, following in pairwise(pages)
        if (last := _last_word(page)) and furniture.is_catchword(last[1], following.text)
    ]
    for page, start in caught if len(caught) >= furniture.CATCHWORD_SHARE * len(pages) else ():
        page.take_foot(start, furniture.CATCHWORD)


def _take_footnotes(pages: Sequence[_Page]) -> None:
    for page in pages:
        if not 2 <= page.text.count("*") + page.text.count("†") <= MOST_NOTE_SIGNS:
            continue
        sign = furniture.NOTE_SIGN.search(page.text)
        note = sign and _NOTE.search(page.text, sign.end())
        if note and " ' " not in page.text[note.end() :]:
            page.take_foot(note.start(), furniture.FOOTNOTE)


def _last_word(page: _Page) -> re.Match[str] | None:
    return _LAST_WORD.search(page.text, max(len(page.text) - 32, 0))


def _titles(text: str) -> list[re.Match[str]]:
    return list(_TITLE.finditer(text)) if _MAY_HAVE_TITLE.search(text) else []


def _paragraphs(text: str, titles: Counter[str]) -> Iterator[str]:
    """Headings are set apart, and the text between them is broken where the speaker changes."""
    done = 0
    for title in _titles(text):
        if len(head_key([title[0]])) > SHORTEST_TITLE and titles[title[0]] <= MOST_TITLE_USES:
            yield from _speeches(text[done : title.start()])
            number = _NUMBER_OF_DIVISION.search(title[0])
            cuts = (number.start(), number.end()) if number else (0, 0)
            parts = title[0][: cuts[0]], title[0][cuts[0] : cuts[1]], title[0][cuts[1] :]
            yield from filter(None, map(str.strip, parts))
            done = title.end()
    yield from _speeches(text[done:])


def _speeches(text: str) -> Iterator[str]:
    done = 0
    for turn in _TURN.finditer(text):
        recent = text[max(turn.start() - LONGEST_TAG, done) : turn.start()]
        if not turn["narrative"] or not ('"' in recent or "”" in recent):
            yield text[done : turn.end()].strip()
            done = turn.end()
    if rest := text[done:].strip():
        yield rest
