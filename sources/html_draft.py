"""The paragraph in hand while an HTML document is read."""

from bisect import bisect_left, bisect_right

from cleaners.book import Kind
from cleaners.paragraphs import split_paragraphs
from sources.extract import Cut, Extract, Label

# Text longer than these is prose that follows a tag which was never closed.
LONGEST_HEADING = 400
LONGEST_MARK = 30  # a page number, or a note's mark
MOSTLY_LINKS = 0.8

# A class such as "pagebreak" also styles the prose that starts a page.
_LONGEST = {Kind.HEADING: LONGEST_HEADING, Kind.FURNITURE: LONGEST_MARK}
_BRACKETS = {"[": "]", "{": "}", "(": ")"}


def is_verse(label: Label | None) -> bool:
    return label is not None and label.kind is Kind.VERSE


class Draft:
    """Offsets count every character written since the page began."""

    def __init__(self, extract: Extract) -> None:
        self.offset = self.lines = 0
        self.gap = ""  # the space or line break owed before the next text
        self.after_break = False
        self.label: Label | None = None
        self.linked = self.small_caps = 0  # how many of its characters are
        self._extract = extract
        self._start = 0
        self._pieces: list[str] = []
        self._cuts: list[Cut] = []

    def write(self, text: str, label: Label | None) -> None:
        if self._pieces and is_verse(self.label) != is_verse(label):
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

    def has_words(self) -> bool:
        """Whether the paragraph holds anything that is not cut."""
        return self.offset - self._start > sum(cut.end - cut.start for cut in self._cuts)

    def finish(self, *, preformatted: bool = False) -> None:
        if not self._pieces:
            return
        text, label = "".join(self._pieces), self.label
        if label and len(text) > _LONGEST.get(label.kind, len(text)):
            label = None
        if not label and self.linked > MOSTLY_LINKS * len(text):
            label = Label(Kind.CONTENTS, "only links, in the HTML")
        if self.small_caps >= len(text.rstrip(".,:")) and len(text.upper()) == len(text):
            text = text.upper()  # as in plain text, where capitals show a speaker or a heading
        if preformatted:
            for _, start, end, part in split_paragraphs(text):
                self._extract.add(part, label, self._take_cuts(start, end, text))
        else:
            self._extract.add(text, label, self._take_cuts(0, len(text), text))
        self._pieces, self._cuts = [], []
        self._start, self.linked, self.small_caps = self.offset, 0, 0

    def _take_cuts(self, start: int, end: int, text: str) -> list[Cut]:
        """The cuts within a span, trimmed of spaces and with any brackets that hold only them."""
        if not self._cuts:
            return []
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
