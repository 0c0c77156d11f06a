"""What printers, libraries and scanners put on a page beside the text, as OCR reads it."""

import re
from collections.abc import Collection, Iterable, Sequence
from difflib import SequenceMatcher, get_close_matches
from typing import NamedTuple

from cleaners.book import Kind
from sources.extract import PAGE_NUMBER as PAGE_NUMBER_RULE
from sources.extract import Label

RUNNING_HEAD = Label(Kind.FURNITURE, "running head")
PAGE_NUMBER = Label(Kind.FURNITURE, PAGE_NUMBER_RULE)
SIGNATURE = Label(Kind.FURNITURE, "printer's signature")
CATCHWORD = Label(Kind.FURNITURE, "catchword")
STAMP = Label(Kind.FURNITURE, "library stamp")
NOTICE = Label(Kind.FURNITURE, "scanner's notice")
FOOTNOTE = Label(Kind.FOOTNOTE, "a note at the foot of the page")
SPECKS = Label(Kind.DAMAGED, "specks, with no word in them")

LONGEST_HEAD = 90  # characters
LONGEST_STAMP = 300
NEARBY = 6  # pages, within which a running head or a run of page numbers is looked for
HEAD_LIKENESS = 0.7  # WALTER FOISBES to WALTER FORBES is 0.88, and two chapters' titles under 0.6
CATCHWORD_SHARE = 0.2  # of pages; a word is doubled across a page by chance once in hundreds

# "VOL. II.", with the letter or number of the gathering on either side.
_GATHERING = r"(?:\d ?)?[A-Za-z]{1,2}(?: ?\d)?|\d{1,2}(?: ?[—-] ?\d|\*)?"
VOLUME = r"(?:V ?[O0]L[.,]{0,2}|[YA]'?OL[.,]|[vV]ol[.,]) ?[IVXLTHUNilnhumvx1-9]{1,4}\b[.,]?"
_SIGNATURE = re.compile(rf"(?:[A-Z] )?{VOLUME}(?:[ —-]{{1,3}}(?:{_GATHERING}|\S)\W{{0,2}}){{0,2}}")
_BARE_SIGNATURE = re.compile(_GATHERING)
# A heading that has a number of its own.
DIVISION = re.compile(
    r"(?:C ?[HE]I? ?A ?P ?T ?E ?[A-Z]|Chapter|CHAP\.|BOOK|PART|LETTER|Letter|CANTO|SECTION|ACT"
    r"|SCENE|SERMON|LECTURE|PSALM|SONNET)[.,]? (?:[IVXLCYl]{1,7}\b|\d|(?:THE )?[A-Z]{3,}\.)"
)
NOTE_SIGN = re.compile(r"(?<=[\w.,;:!?\"”)]) ?[*†‡](?=\s[^*]|[.,;]|$)")

_NOTICE = re.compile(
    r"(?i)(?:univ \w+ - )?(?:d[il1]g[il1]t[il1][zs]ed|hosted) by(?: the)?"
    r"(?:$| (?:internet|micro|\S{0,3} ?o ?o ?[gq]|\S+$))"
    r"|in 20\d\d with funding from|(?:https?:|www\.)\S* ?(?:\S+ ){0,6}?\S*(?:archive|google|hathi)"
    r"|(?:generated (?:on|at|for) .{0,80})?public domain,? (?:in the|google)|original from$"
    r"|(?:about )?google(?: book search)?$"
)
_LIBRARY = re.compile(r"LIBRARY|LIBRARIES|BRITISH MUSEUM|MUSEUM BRITANNICUM")
_OWNER = re.compile(r"UNIVERSITY|COLLEGE|PUBLIC|CONGRESS|BRIT|BODL|STATE|INSTITUT|FOUNDATION")
_LOAN = re.compile(
    r"(?i)(?:this|the) (?:book|volume|item) (?:is due|(?:should|must) be returned|may be kept)"
    r"|date due\W*$|return to (?:the )?(?:desk|circulation)|please do not remove\s+(?:cards|slips)"
    r"|the person charging this"
)
_NUMBER = re.compile(r"\W{0,2}(\d{1,4})\W{0,2}")
_ROMAN = re.compile(r"(?i)\W?(?=[ivxl])l?x{0,4}(?:ix|iv|v?i{0,3})\W?")
_MISREAD_NUMBER = re.compile(r"\W*+(?:[\dSOGIBZl]\W*+){1,3}|(?=.*[\d£■<>^]).{1,4}")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_WORD = re.compile(r"[^\W\d_]{2}")
_ORNAMENT = re.compile(r"[\s*.\-—_]+")
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bSt)[.!?:—][\s\"'”’)\]*^]*$")


class Head(NamedTuple):
    """A line that may be a running head, a page number or both."""

    key: str  # its letters, in capitals
    number: int | None
    numbered: bool  # it has a number, if only a misread one


def read_head(words: Sequence[str]) -> Head:
    for at in (0, -1) if words else ():
        if (number := page_number(words[at])) is not None:
            return Head(head_key(words[1:] if at == 0 else words[:-1]), number, True)
    return Head(head_key(words), None, bool(words) and any(map(is_number, (words[0], words[-1]))))


def head_key(words: Iterable[str]) -> str:
    return _NOT_LETTERS.sub("", "".join(words)).upper()


def page_number(word: str) -> int | None:
    return int(found[1]) if (found := _NUMBER.fullmatch(word)) else None


def is_number(word: str) -> bool:
    """Whether it may be a page number: 96, xii, or a misreading such as 9S."""
    return len(word) < 9 and bool(_MISREAD_NUMBER.fullmatch(word) or _ROMAN.fullmatch(word))


def in_step(numbers: Sequence[tuple[int, int]], least: int, most: int) -> dict[int, int]:
    """For each (place, number), by place, how many neighbours count on with it as pages do.

    A page is from `least` to `most` places long.
    """
    partners = dict.fromkeys((place for place, _ in numbers), 0)
    for i, (place, number) in enumerate(numbers):
        for later, other in numbers[i + 1 : i + 1 + NEARBY]:
            pages = other - number
            if 0 < pages <= NEARBY and least * pages <= later - place <= most * pages:
                partners[place] += 1
                partners[later] += 1
    return partners


def likeness(key: str, heads: Collection[str]) -> float:
    """How close the key is to the closest of these heads; 0 if it is no misreading of any."""
    if key in heads:
        return 1.0
    close = get_close_matches(key, heads, 1, HEAD_LIKENESS) if len(key) <= LONGEST_HEAD else []
    return SequenceMatcher(None, close[0], key).ratio() if close else 0.0


def is_capitals(text: str) -> bool:
    """Small capitals come out with some letters in lower case."""
    return sum(map(str.isupper, text)) > 2 * sum(map(str.islower, text))


def is_signature(line: str) -> bool:
    return _SIGNATURE.fullmatch(line) is not None


def is_bare_signature(line: str) -> bool:
    """B, 2 c or 3—2, which only its place at the foot of a page shows to be one."""
    return _BARE_SIGNATURE.fullmatch(line) is not None


def is_loan_slip(text: str) -> bool:
    return _LOAN.match(text) is not None


def label_stray(text: str) -> Label | None:
    """What a block of text is, if that shows wherever it stands."""
    if len(text) > LONGEST_STAMP:
        return None
    line = text.replace("\n", " ")
    if _NOTICE.match(line):
        return NOTICE
    if is_loan_slip(line) or (_LIBRARY.search(line) and _OWNER.search(line) and is_capitals(line)):
        return STAMP
    if _WORD.search(line) or _ORNAMENT.fullmatch(line) or line.strip("\"'“”‘’.!? ").isalnum():
        return None
    return None if is_bare_signature(line) else SPECKS


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-16:]) is not None


def runs_on(before: str, after: str) -> bool:
    """Whether a sentence surely goes from the one text into the other."""
    return after[:1].islower() and not ends_sentence(before)


def is_catchword(word: str, next_page: str) -> bool:
    stem = word.strip("-\"'“‘ ")
    opening = next_page[:60].lstrip("\"'“‘ ")
    return (
        bool(stem)
        and opening.startswith(stem)
        and (word.endswith("-") or not opening[len(stem) : len(stem) + 1].isalpha())
    )
