"""What a paragraph looks like, whatever its place in the book.

These tests read a paragraph's *line*: its text unwrapped and without markup, so that they answer
alike for a wrapped file and an unwrapped one.
"""

import re
from functools import lru_cache
from itertools import filterfalse

from cleaners.accents import without_accents

# Words that stay in lower case in a title.
_MINOR = (
    "a|an|and|as|at|by|de|del|des|du|etc|for|from|in|into|la|le|nor|of|on|or|the|to|upon|van|von"
    "|with"
)
# A word that no title would leave in lower case. Most paragraphs show one in a few characters.
_SMALL = "[a-zß-öø-ÿά-ώἀ-ῷа-я]"
LOWER_CASE_WORD = re.compile(rf"""[\s"“‘(_—](?={_SMALL}{{2}})(?!(?:{_MINOR})(?!{_SMALL}))""")

ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,4})(?:IX|IV|V?I{0,4})(?<=[IVXLC])"
_COUNT = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven"
    "|eigh|nine)teen(?:th)?|(?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ieth)|first|second"
    "|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|last"
)
NUMBER = rf"(?:(?i:{ROMAN})|\d{{1,3}}|(?i:(?:the )?(?:{_COUNT})(?:[- ](?:{_COUNT}))?))(?![\w'])"
DIVISIONS = (
    r"chapter|chap|book|part|volume|vol|act|scene|stave|canto|section|letter|let(?=\.)|lecture"
    "|lesson|stanza"
)
# Speech, or a capitalised word and then a small one. No label, heading or note opens so.
SENTENCE_OPENING = re.compile(
    rf"""\s*+(?:["“‘'][A-Z]['’]?[a-z]|"""
    rf"""(?!(?:{DIVISIONS.title()})\b)["“‘']?(?:[A-Z][a-z]++|[AI]),? [a-z]"""
    r"|Mrs?\.? [A-Z][a-z]++,? [a-z])"
)
# "CHAPTER XII", "Book the First"
DIVISION = re.compile(rf"(?=[A-Z])(?P<name>(?i:{DIVISIONS}))\b[.,:]? ?(?P<number>{NUMBER})")
# "XII. The Storm", "12 The Storm", "XII"
NUMBERED = re.compile(rf"(?P<number>{ROMAN}|\d{{1,3}})(?:$|[.:)] ?-*|\.? ?[-—]+| )")
_ONE = re.compile(r"(?i)(?:the )?(?:i|0?1|one|first)")

_MONTH = "jan|feb|march|mar|apr|may|june?|july?|aug|sept?|oct|nov|dec"
_MONTH_NAME = rf"\b(?:{_MONTH})(?:uary|ruary|il|ust|t?ember|ober)?\b"
_DATE = re.compile(
    rf"(?i){_MONTH_NAME}[.,]* (?:the )?[\d—-]|\d(?:st|nd|rd|th|d)?\.? (?:of )?{_MONTH_NAME}"
    rf"|, {_MONTH_NAME}\.?$"
    r"|\b(?:mon|tues|wednes|thurs|fri|satur|sun)day(?:[.,]|$| (?:morning|evening|night)[.,])"
)
_SALUTATION = re.compile(r"(?i)\W{0,3}(?:(?:my )?dear(?:est)? |(?:sir|madam|gentlemen)\W*$)")
CLOSING = re.compile(
    r"(?i)\W{0,3}(?:(?:ever |always |and |i am,? |i remain,? |believe me,? |very )*+"
    r"(?:yours?|thy|thine)\b|(?:\w+ )?(?:sincerely|faithfully|affectionately|respectfully)\b)"
)
_MARKUP = re.compile(
    r"[\[{](?:\w{1,4}|\*|[Pp]g\.? \w{1,5})[\]}]|_|(?<!\S)[=/+~]|^\s*+\*(?=[A-Z])|[=/+~*](?!\S)"
)
_MARKUP_SIGN = re.compile(r"[\[{=/+~*]")
_SPACED_OUT = re.compile(r"(?<!\S)(?:[A-Z] ){2,20}[A-Z](?!\w)")
_LONGEST_SPACED_OUT = 200
_DASH = re.compile(r"--+|—| - ")
_WORD = re.compile(r"[^\W_]+")
_PAGE_NUMBER = re.compile(
    r"(?:(?:  |\. ?\. ?|\t|(?i:p(?:age|\.)) )\W?(?:\d{1,3}|[ivxl]{1,6})\W{0,2}|, \d{1,3}"
    r"|(?i:frontispiece)\W{0,3})$"
)
_PAGE_NUMBER_END = re.compile(r"[\divxl]\W{0,2}$|(?:ce|CE)\W{0,3}$")


def as_line(text: str) -> str:
    """The text on one line, with straight quotes and no emphasis or note marks."""
    text = _MARKUP.sub("", text) if _MARKUP_SIGN.search(text) else text.replace("_", "")
    line = " ".join(text.split())
    if not line.isascii():
        line = line.replace("’", "'").replace("‘", "'").replace("“", '"').replace("”", '"')
    if len(line) > _LONGEST_SPACED_OUT or line.count(" ") * 3 < len(line):
        return line
    return _SPACED_OUT.sub(lambda word: word[0].replace(" ", ""), line)


def words_of(text: str) -> list[str]:
    """The words in lower case and without accents, for comparing titles and names."""
    return _WORD.findall(without_accents(text).lower())


def title_key(line: str) -> str:
    """What a heading and its entry in the contents have in common."""
    return _title_key(line[:200])


@lru_cache(maxsize=4096)
def _title_key(line: str) -> str:
    if numbered := DIVISION.match(line) or NUMBERED.match(line):
        line = line[numbered.end() :]
    return " ".join(filterfalse(str.isdigit, words_of(line)))


def is_display(line: str) -> bool:
    """Whether it is set in capitals or title case, as headings and title pages are."""
    opens_small = line[:1].islower() and LOWER_CASE_WORD.match(" " + line[:12])
    return not (opens_small or LOWER_CASE_WORD.search(line))


def is_capitals(line: str) -> bool:
    """Allows for the odd "McLEOD" or "&c."."""
    return line.isupper() or (
        sum(map(str.islower, line)) * 6 < sum(map(str.isupper, line)) and is_display(line)
    )


def is_first(numbered: re.Match[str] | None) -> bool:
    return bool(numbered and _ONE.fullmatch(numbered["number"]))


def is_synopsis(line: str) -> bool:
    """Whether it is a chapter's topics strung on dashes: "The Voyage--A Storm--Land"."""
    topics = _DASH.split(line)
    if len(topics) < 3 or len(line) > 70 * len(topics):
        return False
    capitalised = sum(topic.lstrip(" \"'")[:1].isupper() for topic in topics)
    return capitalised >= 0.75 * len(topics) and (line[0] not in "\"'" or is_display(line))


def is_letter_part(line: str) -> bool:
    """Whether it is a letter's or a diary's date, greeting or farewell."""
    return len(line) < 100 and bool(
        _DATE.search(line) or _SALUTATION.match(line) or CLOSING.match(line)
    )


def ends_in_page_number(text: str) -> bool:
    """Takes raw text, since the run of spaces before the number is the sign."""
    ending = text[-200:].rstrip()[-24:].replace("_", "")
    return bool(_PAGE_NUMBER_END.search(ending[-5:]) and _PAGE_NUMBER.search(ending))
