"""Contents, lists of illustrations, indexes and errata."""

import re
from collections.abc import Iterator
from itertools import islice

from cleaners.book import Kind, Mark
from cleaners.structure.outline import CHAPTER_GAP, Outline, mark_all
from cleaners.structure.shapes import (
    DIVISION,
    NUMBERED,
    as_line,
    ends_in_page_number,
    is_display,
    is_first,
    is_synopsis,
    title_key,
)

# Between a list and the text after it stand at most this many headings and half-titles.
MAX_HEADINGS_AFTER = 8
# An entry with no page number is no longer than this.
MAX_ENTRY_CHARACTERS = 300
# An index goes on past this many paragraphs with no page number: letters and cross-references.
MAX_UNNUMBERED_ENTRIES = 6
# This many chapter headings with no text between are contents, though nothing says so.
MIN_UNHEADED_ENTRIES = 4

_OF_VOLUME = r"(?: (?:of|to|in) (?:the )?(?:\w+ )?vol(?:ume)?\b.{0,12})?"
_HEADINGS = {
    Kind.CONTENTS: rf"(?:(?:a |the )?(?:\w+ )?table of |general |the |detailed )?contents{_OF_VOLUME}"
    r"|list of (?:chapters|stories|poems)|chapters",
    Kind.ILLUSTRATION_LIST: r"(?:(?:a )?list of (?:the )?)?(?:full.page |colou?red |the )?"
    rf"(?:illustrations|plates|engravings|woodcuts|maps)(?: and \w+| in (?:the )?\w+)?{_OF_VOLUME}",
    Kind.INDEX: r"(?:general |analytical |alphabetical )?index(?: (?:of|to) [\w. ]{1,30})?",
    Kind.ERRATA: r"errat(?:a|um)(?: (?:in|to|and) [\w. ]{1,20})?|corrigend(?:a|um)",
}
_HEADING = re.compile(
    r"(?i)(?:"
    + "|".join(f"(?P<{kind}>{words})" for kind, words in _HEADINGS.items())
    + r")[.:]?(?:\W{1,3}(?:chap(?:ter)?|page)\W?){0,2}"
)
_OPENING = re.compile(
    r"(?i)[\s_=]{0,80}+(?:contents|table of c|list of|illustrations|index|errat|c o n t)"
)
_RULES = {
    Kind.CONTENTS: "the table of contents",
    Kind.ILLUSTRATION_LIST: "the list of illustrations",
    Kind.INDEX: "the index",
    Kind.ERRATA: "the errata",
}
_REFERENCE = re.compile(r"\d\W{0,3}$|\b[Ss]ee\b.{1,60}$")
_ERRATUM = re.compile(r"(?i)\b(?:page|p\.|line) ?\d|\bfor\b.{1,80}\bread\b|\bdele\b|^\W{0,9}\d")
_CHAPTER_LINE = re.compile(r"(?i)[\s_]{0,80}+chap")


def mark_lists(outline: Outline) -> Iterator[Mark]:
    """Each list, from its heading to its last entry."""
    titles: set[str] = set()
    done = 0
    for n in sorted({*outline.displayed, *outline.opening_with(_OPENING)}):
        if n < done or not outline.is_open(n) or not (kind := _list_heading(outline, n)):
            continue
        titles = titles or _titles(outline)
        done = n + 1
        if kind is Kind.INDEX:
            done = _end_of_references(outline, n, _REFERENCE)
        elif kind is Kind.ERRATA:
            done = _end_of_references(outline, n, _ERRATUM)
        if done == n + 1 and kind is not Kind.ERRATA:
            done = _end_of_entries(outline, n, titles)
        if done > n + 1 or "\n" in outline.texts[n]:
            yield from mark_all(range(n, done), kind, _RULES[kind])
    yield from _mark_unheaded_contents(outline)


def listed_titles(outline: Outline) -> set[str]:
    """The titles that the contents promise."""
    entries = (n for n in outline.body if outline.kinds[n] is Kind.CONTENTS)
    lines = (line for n in entries for line in (outline.texts[n], *outline.texts[n].split("\n")))
    return {title_key(as_line(line)) for line in lines} - {""}


def _list_heading(outline: Outline, n: int) -> Kind | None:
    """The heading may be the first line of a paragraph that holds the entries too."""
    first, _, rest = outline.texts[n].partition("\n")
    heading = _HEADING.fullmatch(outline.line(n)[:100])
    if not heading and rest and _is_block_of_entries(rest, set()):
        heading = _HEADING.fullmatch(as_line(first[:200]))
    return Kind(heading.lastgroup) if heading and heading.lastgroup else None


def _titles(outline: Outline) -> set[str]:
    """What an entry could point to: every displayed line and caption."""
    titles = {title_key(outline.line(n)) for n in outline.displayed}
    captions = (n for n in outline.body if outline.kinds[n] is Kind.CAPTION)
    return titles.union(title_key(outline.line(n).partition(":")[2]) for n in captions) - {""}


def _end_of_references(outline: Outline, heading: int, reference: re.Pattern[str]) -> int:
    end, misses = heading + 1, 0
    for n in outline.following(heading):
        text, line = outline.texts[n], outline.line(n)
        if not outline.is_open(n) or (
            outline.gap(n) >= CHAPTER_GAP and len(line) > 3 and DIVISION.match(line)
        ):
            break
        digits = sum(map(str.isdigit, text))
        if (reference.search(line[-100:]) or digits * 25 > len(line)) and not DIVISION.fullmatch(
            line
        ):
            end, misses = n + 1, 0
        elif (misses := misses + 1) > MAX_UNNUMBERED_ENTRIES or len(line) > MAX_ENTRY_CHARACTERS:
            break
    return end


def _end_of_entries(outline: Outline, heading: int, titles: set[str]) -> int:
    """Entries look like the headings they name, so the headings after the list are given back."""
    entries: list[int] = []
    for n in outline.following(heading):
        if outline.kinds[n] is Kind.SCENE_BREAK:
            continue
        another_list = entries and _list_heading(outline, n) not in (None, Kind.INDEX, Kind.ERRATA)
        if not outline.is_open(n) or another_list or not _is_entry(outline, n, titles):
            break
        entries.append(n)

    opening = entries[:MAX_HEADINGS_AFTER]
    seen = {
        title_key(as_line(line)): n
        for n in opening[::-1]
        for line in outline.texts[n].split("\n")[:8]
    }
    for at in range(max(1, len(entries) - MAX_HEADINGS_AFTER), len(entries)):
        n = entries[at]
        line = outline.line(n)
        key = title_key(line)
        restarts = is_first(DIVISION.match(line) or NUMBERED.match(line)) and at > 3
        repeats = key and seen.get(key, n) < n
        begins = restarts or repeats or outline.gap(n) >= CHAPTER_GAP
        if begins and not any(_is_sure_entry(outline, m) for m in entries[at:]):
            del entries[at:]
            break
    else:
        while entries and not _is_listed(outline, entries[-1], another_list if entries else False):
            entries.pop()
    return entries[-1] + 1 if entries else heading + 1


def _is_entry(outline: Outline, n: int, titles: set[str]) -> bool:
    text, line = outline.texts[n], outline.line(n)
    if is_display(line) or ends_in_page_number(text) or is_synopsis(line):
        return True
    if _is_block_of_entries(text, titles):
        return True
    if len(line) > MAX_ENTRY_CHARACTERS:
        return False
    after_number = DIVISION.fullmatch(outline.line(n - 1).rstrip(".")) and DIVISION.match(
        outline.line(n + 1)
    )
    unpunctuated = len(line) < 60 and line[-1:].isalpha() and "\n" not in text
    return bool(_is_numbered(line) or title_key(line) in titles or after_number or unpunctuated)


def _is_numbered(line: str) -> bool:
    numbered = NUMBERED.match(line)
    return bool(DIVISION.match(line) or (numbered and numbered[0] != "I "))


def _is_block_of_entries(text: str, titles: set[str]) -> bool:
    raw = text.split("\n", 200)[:200]
    found = sum(
        ends_in_page_number(row)
        or _is_numbered(line)
        or is_display(line)
        or title_key(line) in titles
        for row, line in zip(raw, map(as_line, raw), strict=True)
    )
    return len(raw) > 1 and found > len(raw) / 2


def _is_sure_entry(outline: Outline, n: int) -> bool:
    text = outline.texts[n]
    rows = text.split("\n", 20)[:20]
    numbered = sum(_is_numbered(as_line(row)) for row in rows)
    return (
        ends_in_page_number(text)
        or numbered > 2
        or len(rows) > 5
        and not is_synopsis(outline.line(n))
    )


def _is_listed(outline: Outline, n: int, before_list: object) -> bool:
    line = outline.line(n)
    if before_list or _is_sure_entry(outline, n) or "\n" in outline.texts[n].strip():
        return True
    numbered = DIVISION.match(line) or NUMBERED.match(line)
    return bool(numbered) and not is_first(numbered)


def _mark_unheaded_contents(outline: Outline) -> Iterator[Mark]:
    rule = "a run of chapter headings"
    for n in outline.opening_with(_CHAPTER_LINE):
        rows = islice(outline.texts[n].split("\n", 100), 100)
        if sum(bool(DIVISION.match(as_line(row))) for row in rows) >= MIN_UNHEADED_ENTRIES:
            yield Mark(n, Kind.CONTENTS, rule)
