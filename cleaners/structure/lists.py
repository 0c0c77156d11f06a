"""Contents, lists of illustrations, indexes and errata."""

import re
from collections.abc import Iterator

from cleaners.book import Kind, Mark
from cleaners.structure.outline import CHAPTER_GAP, SECTION_GAP, Outline, mark_all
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
MAX_CAPTION_CHARACTERS = 120
# An index goes on past this many paragraphs with no page number: letters and cross-references.
MAX_UNNUMBERED_ENTRIES = 8
# Or than this, if it is numbered in step with the entry above.
MAX_SUMMARY_CHARACTERS = 1_000

_OF_VOLUME = r"(?: (?:of|to|in) (?:the )?(?:\w+ )?vol(?:ume)?\b.{0,12})?"
_HEADINGS = {
    Kind.CONTENTS: r"(?:(?:a |the )?(?:\w+ )?table of |general |the |detailed )?contents"
    rf"{_OF_VOLUME}|list of (?:chapters|stories|poems)|chapters"
    r"|(?:a )?summary of (?:the )?contents",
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


def listed_titles(outline: Outline) -> set[str]:
    """The titles that the contents promise."""
    entries = [outline.texts[n] for n in outline.of_kind(Kind.CONTENTS)]
    rows = {*entries, *"\n".join(entries).split("\n")}
    return {title_key(as_line(row[:400])) for row in rows} - {""}


def _list_heading(outline: Outline, n: int) -> Kind | None:
    """The heading may be the first line of a paragraph that holds the entries too."""
    first, _, rest = outline.texts[n].partition("\n")
    heading = _HEADING.fullmatch(outline.line(n)[:100])
    if not heading and rest:
        heading = _HEADING.fullmatch(as_line(first[:200]))
        heading = heading if heading and _is_block_of_entries(rest, set()) else None
    return Kind(heading.lastgroup) if heading and heading.lastgroup else None


def _titles(outline: Outline) -> set[str]:
    """What an entry could point to: every displayed line and caption."""
    titles = {title_key(outline.line(n)) for n in outline.displayed}
    captions = outline.of_kind(Kind.CAPTION)
    return titles.union(title_key(outline.line(n).partition(":")[2]) for n in captions) - {""}


def _end_of_references(outline: Outline, heading: int, reference: re.Pattern[str]) -> int:
    kind = _list_heading(outline, heading)
    end, misses = heading + 1, 0
    for n in outline.following(heading):
        line = outline.line(n)
        if outline.kinds[n] is Kind.SCENE_BREAK:
            continue
        if not outline.is_open(n) or (DIVISION.match(line) and len(line) < 20):
            break
        if len(line) < 40 and _list_heading(outline, n) not in (None, kind):
            break
        if reference.search(line[-100:]) or sum(map(str.isdigit, line)) * 25 > len(line):
            end, misses = n + 1, 0
        elif (misses := misses + 1) > MAX_UNNUMBERED_ENTRIES or len(line) > MAX_ENTRY_CHARACTERS:
            break
    return end


def _end_of_entries(outline: Outline, heading: int, titles: set[str]) -> int:
    """Entries look like the headings they name, so the headings after the list are given back."""
    entries: list[int] = []
    named: set[str] = set()  # by the first entries, which the first headings will repeat
    openings: list[int] = []  # the places in `entries` where the book itself may have begun
    sure = 0  # a short sentence is an entry only if a likelier one, or a heading, comes after it
    for n in outline.following(heading):
        line = outline.line(n)
        if outline.kinds[n] is Kind.SCENE_BREAK:
            continue
        another = _list_heading(outline, n)
        if another in (Kind.INDEX, Kind.ERRATA):  # which the contents may list
            if outline.gap(n) >= CHAPTER_GAP:
                return (entries or [heading])[-1] + 1
        elif another and entries:
            return entries[-1] + 1
        in_step = bool(entries) and _is_in_step(outline, entries[-1], n)
        is_remark = not entries and len(line) < MAX_ENTRY_CHARACTERS and "contents" in line.lower()
        if not outline.is_open(n):
            break
        if (
            is_remark
            or in_step
            or _is_entry(outline, n, titles)
            or (not openings and outline.kinds[n] is None and _is_lined(outline.texts[n]))
        ):
            sure = len(entries) + 1
        elif (
            openings
            or len(line) > MAX_CAPTION_CHARACTERS
            or len(entries) - sure > MAX_UNNUMBERED_ENTRIES
        ):
            break
        restarts = len(entries) > 3 and is_first(DIVISION.match(line) or NUMBERED.match(line))
        if is_sure_entry(outline, n) or (in_step and title_key(line) not in named):
            openings.clear()
        elif entries and (restarts or title_key(line) in named or outline.gap(n) >= CHAPTER_GAP):
            openings.append(len(entries))
        if len(entries) < MAX_HEADINGS_AFTER:
            rows = outline.texts[n].split("\n", MAX_HEADINGS_AFTER)
            named.update(filter(None, (title_key(as_line(row)) for row in rows)))
        entries.append(n)

    if late := [at for at in openings if at >= len(entries) - MAX_HEADINGS_AFTER]:
        del entries[late[0] :]
    else:
        del entries[sure:]
        for _ in range(MAX_HEADINGS_AFTER // 4):
            if entries and not _is_listed(outline, entries[-1]):
                entries.pop()
    return entries[-1] + 1 if entries else heading + 1


def _is_in_step(outline: Outline, above: int, n: int) -> bool:
    """Whether both are numbered alike. Headings in the book itself have text between them."""
    if outline.gap(n) >= CHAPTER_GAP or len(outline.line(n)) > MAX_SUMMARY_CHARACTERS:
        return False
    lines = outline.line(above), outline.line(n)
    first, second = (DIVISION.match(line) or NUMBERED.match(line) for line in lines)
    if not first or not second or is_first(second) or second[0] == "I ":
        return False
    is_alike = first["number"].isdigit() == second["number"].isdigit()
    return is_alike and first.groupdict().get("name") == second.groupdict().get("name")


def _is_lined(text: str) -> bool:
    """Short lines that seldom end in a comma, as verse's do."""
    rows = [row.strip() for row in text.split("\n", 200)[:200]]
    runs_on = sum(row[:1].islower() or row.endswith((",", ";", ":", "!", "-", "—")) for row in rows)
    return len(rows) > 1 and runs_on * 4 < len(rows)


def _is_entry(outline: Outline, n: int, titles: set[str]) -> bool:
    text, line = outline.texts[n], outline.line(n)
    if is_display(line) or ends_in_page_number(text) or is_synopsis(line):
        return True
    if _is_block_of_entries(text, titles):
        return True
    if len(line) > MAX_ENTRY_CHARACTERS:
        return False
    above = outline.line(n - 1).rstrip(".")
    after_number = (DIVISION.fullmatch(above) and DIVISION.match(outline.line(n + 1))) or (
        NUMBERED.fullmatch(above)
        and outline.gap(n - 1) < SECTION_GAP
        and outline.gap(n + 1) >= CHAPTER_GAP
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


def is_sure_entry(outline: Outline, n: int) -> bool:
    """Whether it has a page number, or is several numbered titles: no heading is either."""
    rows = outline.texts[n].split("\n", 20)[:20]
    paged = sum(map(ends_in_page_number, rows))
    if outline.kinds[n] is Kind.VERSE and paged * 3 < len(rows):  # line numbers, one in five
        paged = 0
    numbered = sum(_is_numbered(as_line(row[:200])) for row in rows)
    is_short = len(rows) < 20 and len(outline.texts[n]) < 3 * MAX_ENTRY_CHARACTERS
    return (
        paged * 3 > len(rows)
        or numbered > max(2, len(rows) / 2)
        or bool(is_short and paged and ends_in_page_number(rows[-1]))
    )


def _is_listed(outline: Outline, n: int) -> bool:
    line = outline.line(n)
    numbered = DIVISION.match(line) or NUMBERED.match(line)
    if is_sure_entry(outline, n) or ("\n" in outline.texts[n] and not is_first(numbered)):
        return True
    return outline.texts[n].count("\n") > 2 or (bool(numbered) and not is_first(numbered))
