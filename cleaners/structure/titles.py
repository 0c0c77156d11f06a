"""Headings with no number. Signatures, signs, shouts and dishes look like them, and stay."""

import re
from collections.abc import Iterator

from cleaners.book import Kind, Mark
from cleaners.structure.boilerplate import header_field
from cleaners.structure.cookery import MIN_RECIPES, names_a_dish
from cleaners.structure.headings import MAX_TITLE_CHARACTERS, is_title
from cleaners.structure.lists import listed_titles
from cleaners.structure.outline import CHAPTER_GAP, SECTION_GAP, Outline
from cleaners.structure.shapes import (
    CLOSING,
    as_line,
    is_capitals,
    is_display,
    is_letter_part,
    title_key,
)

# A centred title starts before this column, and a signature after it.
SIGNATURE_INDENT = 36
# Fewer words in title case under a heading are as likely an address or a speaker.
MIN_SUBTITLE_WORDS = 3

THE_END = re.compile(
    r"(?i)\W{0,3}(?:the end|finis|end|(?:the )?end of (?:the )?(?:\w+ )?"
    r"(?:vol(?:ume)?|book|part|act|chapter)\b.{0,25})\W{0,3}"
)
SECTION_NAME = re.compile(
    r"(?i)(?:the )?(?:prologue|epilogue|conclusion|introduction|introductory|preface|foreword"
    r"|afterword|postscript|appendix(?: \w{1,4})?|glossary|dedication|l'envoi|envoy|notes)[.:]?"
)
_END_OF = re.compile("(?:THE )?END OF ")
_SHORT = re.compile(r"""[\s_=]{0,80}+["“‘']?[A-Z][^\n]{0,70}\Z""")
_TITLE_WORD = re.compile(r"(?i)\b(?:the|an?|of|and|in|on|to|at|for|from|with)\b(?!\.)|'S\b")
_INITIAL = re.compile(r"\b[A-Z]\.|^-")
_TEXT = (None, Kind.VERSE, Kind.DRAMA)
_IN_CAPITALS, _LISTED, _DISH = "a title in capitals", "a title in the contents", "a dish"


def book_titles(outline: Outline) -> set[str]:
    """The book's own title, as the catalog and the header give it, with and without a subtitle."""
    titles = [outline.book.title, *header_field(outline, "Title")[:1]]
    short = [re.split(r"[:;\n]", title)[0] for title in titles]
    return {title_key(as_line(title)) for title in titles + short} - {""}


def mark_titles(outline: Outline) -> Iterator[Mark]:
    """Displayed lines that stand apart, or that the contents or the header name."""
    if len(outline.body) == 1:
        return
    titles = _Titles(outline)
    set_apart = (n for n in outline.set_apart if _SHORT.match(outline.texts[n]))
    for n in sorted({*outline.displayed, *set_apart}):
        if outline.kinds[n] is None and (rule := titles.rule_for(n)):
            titles.found[n] = rule
    is_cookery = sum(rule == _DISH for rule in titles.found.values()) >= MIN_RECIPES
    for n, rule in titles.found.items():
        is_minor = rule in (_IN_CAPITALS, _LISTED) and outline.gap(n) < CHAPTER_GAP
        if rule != _DISH and not (is_cookery and is_minor):
            yield Mark(n, Kind.HEADING, rule)


class _Titles:
    """The titles found so far in one book, from the top."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.listed, self.own = listed_titles(outline), book_titles(outline)
        self.found: dict[int, str] = {}

    def rule_for(self, n: int) -> str | None:
        """Why this line is a heading, if it is one."""
        outline = self.outline
        line = outline.line(n)
        if not 0 < len(line) <= MAX_TITLE_CHARACTERS:
            return None
        is_end = THE_END.fullmatch(line) or (_END_OF.match(line) and line.isupper())
        if is_end and line[0] not in "\"'" and is_display(line):
            return "the end mark"
        if SECTION_NAME.fullmatch(line) and line[0].isupper():
            return "a section's heading"
        after = next(outline.following(n), None)
        if after is None or not any(map(str.isalpha, line)):
            return None
        if line == "OR,":
            return "between a title and its subtitle"
        if line[-1] in ",;":  # "THE SIEGE;" above "OR, ..."
            is_set_apart = outline.gap(n) >= CHAPTER_GAP or outline.line(after)[:3].upper() == "OR,"
            return (
                "a title set apart" if is_set_apart and line.isupper() and line[-1] == ";" else None
            )
        return self._rule_from_neighbours(n, line, next(outline.preceding(n), None), after)

    def _rule_from_neighbours(
        self, n: int, line: str, before: int | None, after: int
    ) -> str | None:
        outline = self.outline
        gap = outline.gap(n)
        is_under_heading = before is not None and self._is_heading(before)
        opens = before is None or is_under_heading or outline.kinds[before] not in _TEXT
        is_quoted = line[0] in "\"'(" or line[-1] == '"'
        in_the_text = is_quoted or (not opens and _leads_on(outline, before))
        is_clear = opens or gap >= SECTION_GAP
        is_last = outline.kinds[after] is Kind.HEADING or outline.gap(after) >= CHAPTER_GAP
        closes = is_last and not is_clear
        key = title_key(line)
        if key in self.own and is_clear and not in_the_text:
            return "the book's title"
        if key in self.listed and (gap >= SECTION_GAP or not (in_the_text or closes)):
            return _DISH if gap < CHAPTER_GAP and names_a_dish(outline, n) else _LISTED
        if is_letter_part(line):
            return None
        if names_a_dish(outline, n):
            return _DISH
        if not is_display(line):
            is_bare = line[-1].isalpha() and not in_the_text
            return "a line set apart" if gap >= CHAPTER_GAP and is_bare else None
        if gap >= CHAPTER_GAP and (is_capitals(line) or is_title(line)):
            return "a title set apart"
        if in_the_text or closes or line[-1] in "!?:-—":
            return None
        if before is None and line[-1].isalnum():
            return "the title"
        if not is_capitals(line) or line[-2:-1].islower():
            is_bare = line[-1].isalpha() and len(line.split()) >= MIN_SUBTITLE_WORDS
            return "a subtitle" if is_under_heading and is_bare else None
        return None if not opens and _could_be_signed(outline, n) else _IN_CAPITALS

    def _is_heading(self, n: int) -> bool:
        return self.outline.kinds[n] is Kind.HEADING or self.found.get(n, _DISH) != _DISH


def _leads_on(outline: Outline, n: int | None) -> bool:
    """Whether the paragraph calls for what follows it: "The sign read:", "Yours ever"."""
    if n is None:
        return False
    text = outline.texts[n]
    line = outline.line(n) if len(text) < 400 else as_line(text[-400:])
    is_closing = len(line) < 80 and CLOSING.match(line)
    is_unfinished = len(line) > MAX_TITLE_CHARACTERS and line[-1].islower()
    return bool(is_closing) or is_unfinished or line.rstrip("\"'").endswith((":", ",", "-", "—"))


def _could_be_signed(outline: Outline, n: int) -> bool:
    line = outline.line(n)
    if len(line.split()) > 4 or _TITLE_WORD.search(line):
        return False
    if outline.indent(n) > SIGNATURE_INDENT or _INITIAL.search(line):
        return True
    return "." in line and outline.gap(n) < SECTION_GAP
