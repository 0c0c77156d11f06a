"""Drop caps and small capitals at the opening of a chapter: "T HE MORNING came"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cleaners.book import Edit, Kind
from cleaners.edits import replace_span
from cleaners.structure.outline import Outline

# How a word is usually written is looked up this many characters around, and further if need be.
USAGE_REACHES = (2_000, 12_000, 60_000)
SURE_LEAD = 3
# In a user's own file one opening in capitals may be an acronym; this many are a house style.
MIN_OPENINGS = 2
# An epigraph and its source can stand between a heading and the opening.
OPENING_REACH = 3

_CAPITALS = r"[A-ZÀ-Þ][A-ZÀ-Þ'’]{0,30}+"
_OPENING = re.compile(
    rf"""[\s"“‘'_(|]{{0,60}}+(?P<run>(?=[A-Z]['’ ]?[A-ZÀ-Þ](?![a-z])|[A-Z] [A-Z]{{2}})"""
    rf"{_CAPITALS}(?:(?:[,.]?\s|-){_CAPITALS}(?![a-zß-ÿ])){{0,7}})(?!\w)"
    r"""(?=[^\w.:]{1,6}\w{0,20}?[a-z]|\. [A-Z][a-z])"""
)
_DROP_CAP = re.compile(r"""[\s"“‘'_]{0,60}+(?P<run>[B-HJ-NP-Z]\s[a-z]{1,15})\b""")
_WORD = re.compile(_CAPITALS)
_ROMAN = re.compile(r"[IVX]+")
_TEXT = (None, Kind.PROSE, Kind.VERSE, Kind.PREFACE)
_STYLES = ("MR", "MRS", "DR", "ST", "MISS", "SIR", "LADY", "LORD", "CAPTAIN")


def mend_openings(outline: Outline) -> Iterator[Edit]:
    """Each word gets the case that the book gives it elsewhere."""
    openings = [
        n
        for n in outline.opening_with(_OPENING)
        if outline.kinds[n] in _TEXT and _opens_a_section(outline, n)
    ]
    for n in openings if outline.is_printed or len(openings) >= MIN_OPENINGS else ():
        if found := _OPENING.match(outline.texts[n]):
            paragraph = outline.paragraphs[n]
            after = _recased(found["run"], _Usage(outline.book.source, paragraph.start))
            if after != found["run"] and not after.isupper():
                yield replace_span(paragraph, *found.span("run"), after, "small capitals")
    for n in outline.opening_with(_DROP_CAP):
        if _opens_a_section(outline, n) and (found := _DROP_CAP.match(outline.texts[n])):
            paragraph, word = outline.paragraphs[n], "".join(found["run"].split())
            if _Usage(outline.book.source, paragraph.start).has(word.lower()):
                yield replace_span(paragraph, *found.span("run"), word, "drop cap")


class _Usage(NamedTuple):
    """How the book writes its words around one place."""

    source: str
    at: int

    def uses(self, word: str, reach: int) -> int:
        start, stop = max(0, self.at - reach), self.at + reach
        return sum(self.source.count(f" {word}{end}", start, stop) for end in " ,.")

    def has(self, word: str) -> bool:
        return any(self.uses(word, reach) for reach in USAGE_REACHES)

    def is_common(self, word: str) -> bool:
        """Whether it is written in lower case as often as with a capital."""
        for reach in USAGE_REACHES:
            small, capitalised = (self.uses(w, reach) for w in (word.lower(), word.capitalize()))
            if abs(small - capitalised) >= SURE_LEAD + min(small, capitalised):
                break
        return small >= max(1, capitalised)


def _opens_a_section(outline: Outline, n: int) -> bool:
    before = outline.preceding(n)
    for _ in range(OPENING_REACH + 1):
        m = next(before, None)
        if m is None or outline.kinds[m] not in _TEXT:
            return True
        is_prose = outline.kinds[m] is not Kind.VERSE and len(outline.texts[m]) > 100
        if is_prose or _OPENING.match(outline.texts[m]):
            return False
    return False


def _recased(run: str, usage: _Usage) -> str:
    first, *others = _WORD.findall(run)
    if len(first) == 1 and others and run[1].isspace():
        # "A" and "I" are words themselves: "A FTER" is a drop cap, and "A WAY" is not.
        rest = others[0]
        stands_alone = first in "AIO" and (
            (len(rest) > 1 and (usage.has(rest.lower()) or usage.has(rest.title())))
            or not usage.has((first + rest).lower())
        )
        run = run if stands_alone else first + run[2:]

    def recase(found: re.Match[str]) -> str:
        word = found[0]
        stem = re.split("['’]", word)[0]
        if _ROMAN.fullmatch(word):
            return word
        if (
            found.start() == 0
            or (word in _STYLES and found.end() < len(run))
            or stem in ("I", "O")
            or run[: found.start()].rstrip(". \n").endswith(_STYLES)
        ):
            return word.capitalize()
        return word.lower() if stem == "A" or usage.is_common(stem) else word.capitalize()

    return _WORD.sub(recase, run)
