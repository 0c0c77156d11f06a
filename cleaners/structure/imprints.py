"""The language of the book trade: imprints, copyright lines and advertisements."""

import re

from cleaners.structure.shapes import as_line, is_display

# Longer than this, a paragraph that speaks of an edition or a printer is someone's prose.
MAX_IMPRINT_CHARACTERS = 350
# A blurb has a different word such as "tale", "hero" or "reader" at least this often.
MAX_CHARACTERS_A_PUFF = 250

BYLINE = re.compile(
    r"(?i:(?:written )?by)(?:$|:? (?P<name>(?:(?!(?i:the|an?) )[A-Z(]"
    r"|(?i:the (?:author|rev|hon|late|right)|a lady)).{0,80}$))"
)
# Patterns with no capital and no (?i) are tried on a line in lower case, which is quicker.
_IMPRINT = re.compile(
    r"\b(?:all rights|rights? (?:of translation )?(?:is )?reserved|copyright(?:,| by| \W?\d| ©)"
    r"|entered,? (?:according|at stationers)|clerk's office|set up and electrotyped|isbn"
    r"|(?:first|originally) (?:published|printed|issued))|©"
    r"|^\W?(?:made and )?(?:re)?(?:printed|published|presswork)(?: and \w+)?"
    r" (?:by|for|in|at|from)\b"
)
_DISPLAYED_IMPRINT = re.compile(
    r"\b(?:(?:re)?printed|printers?|publish(?:ed|ers?)|press|edition|impression|thousand"
    r"|copyright|author(?:ess)? of|(?:illustrat|edit|translat)\w+ (?:by|from)|illustrations"
    r"|in \w+ vol(?:ume)?s|ltd|limited|paternoster)\b"
    r"|(?:&|\band) (?:co|company|sons?|brothers)\b"
    r"|^\W?m[. ]?[dc][dclxvi. ]{3,}$|^\(?1[5-9]\d\d\)?\.?$"
)
_PRINTER = re.compile(
    r"\b(?:printed (?:by|in|at|for)|printers?\b|press\b|presswork|electrotyped)"
    r"|(?:&|\band) (?:co|sons?)\b"
)
_FORMAT = re.compile(
    r"\b(?:(?:8|12|16|18|24|32) ?[vm]o|4to|(?:crown|post|royal|demy) octavo|f(?:ools)?ca?p\b\."
    r"|post[- ]?(?:free|paid)|postage (?:pre)?paid|sent prepaid|gilt (?:top|edges)"
    r"|cloth(?:,? (?:extra|gilt|boards|bound|binding)|[.,]{1,3} (?:price )?[$\d])"
    r"|(?:bound )?in cloth[.,]|(?:all|your|any) booksellers|receipt of (?:the )?(?:retail )?price"
    r"|wherever books are sold|for sale (?:by|at) all|books? (?:may|can) be (?:had|obtained)"
    r"|(?:complete|free|illustrated|descriptive) catalog)"
)
_ADVERT_HEADING = re.compile(
    r"(?i)\W?(?:(?:\w+ ){0,3}by the same (?:author|writer)|also by\b|uniform with"
    r"|(?:other |new |popular |recent |\w+ (?=stories))*(?:books|works|novels|stories|volumes) by\b"
    r"|(?:also,? )?(?:just|lately|recently) published|advertisements\W?$"
    r"|(?:.{0,50} )?(?:publications|announcements|catalogue of"
    r"|list of (?:new )?(?:books|works|novels))\b|new (?:books|novels|works)\W?$"
    r"|(?:some )?(?:opinions of the press|press (?:opinions|notices))"
    r"|the next (?:book|story|volume) (?:in|of) (?:this|the) series.{0,20}:$)"
)
_PRICE = re.compile(
    r"(?i)\$ ?\d|\b\d{1,2} ?s\. ?(?:\d{1,2} ?d|net|each|$)|\d\W? ?(?:cents|cts)\b"
    r"|\bprice,? \d|\b\d/[-6]|^\W?price \w+ (?:shillings?|pence|cents)"
)
_PRICE_SIGN = re.compile(r"[0-9P]")
_PERIODICAL = (
    r"(?:[A-Z][\w.']{0,14},? ){0,4}(?=[A-Z])"
    r"(?i:times|review|journal|gazette|athen\w{1,2}um|spectator|post|news|herald|tribune|telegraph"
    r"|standard|chronicle|magazine|globe|guardian|observer|academy|examiner|scotsman|world"
    r"|press|transcript|courier|advertiser|mercury|mail|express|record|bookman|graphic|punch|star"
    r"|nation|independent|sun|union|quarterly|monthly|weekly|critic|outlook)\b"
)
_REVIEW = re.compile(rf"""[.!?]["']? ?(?:--|—|- ) ?{_PERIODICAL}.{{0,30}}$""")
_REVIEWER_SAYS = re.compile(rf"{_PERIODICAL}(?: says)?[.:]+ ?[-—]* ?[\"']")
_PRAISE = re.compile(r"""["'] ?(?:--|—)[A-Z].{1,40}$""")
_WORD = re.compile("[a-z]+")
_PUFFS = """
    story stories tale tales book books volume volumes novel romance narrative author authoress
    writer written reader readers reading hero heroine plot characters pages library popular
    interest interesting adventure adventures stirring charming delightful boys girls
"""
_PUFF_WORDS = frozenset(_PUFFS.split())
# Stories are told in the past tense, and sold in the present.
_PAST = frozenset({"was", "were", "had", "said", "did", "i", "my"})
_PRESENT = frozenset({"is", "are", "has", "have", "will"})
_PRICED = re.compile(r"\bPrice,? [$\d]|^\W?Price ")
_TRADE = re.compile(
    r"\b(?:author of|illustrat(?:ed|ions)|edition|vols?\.|(?:per|a|each) volume"
    r"|series|publishers?|by the same)"
)


def is_imprint(line: str) -> bool:
    """Whether it tells who printed, published or owns the book."""
    if len(line) > MAX_IMPRINT_CHARACTERS:
        return False
    lower = line.lower()
    return bool(_IMPRINT.search(lower) or (is_display(line) and _DISPLAYED_IMPRINT.search(lower)))


def names_a_printer(line: str) -> bool:
    return bool(_PRINTER.search(line.lower()))


def has_imprint_row(text: str) -> bool:
    """Whether a block of short lines, such as a whole title page, has an imprint for one."""
    rows = [as_line(row) for row in text.split("\n")]
    is_block = len(rows) > 1 and not any(row[:1].islower() for row in rows)
    return is_block and any(len(row) < 60 and is_imprint(row) for row in rows)


def is_selling(line: str) -> bool:
    """Whether it gives a book's format or binding, or quotes a reviewer."""
    if _FORMAT.search(line.lower()) or _REVIEW.search(line[-120:]) or _REVIEWER_SAYS.match(line):
        return True
    is_short = len(line) < MAX_IMPRINT_CHARACTERS
    if is_short and _has_price(line):
        return is_display(line) or bool(_TRADE.search(line.lower()) or _PRICED.search(line))
    return is_advert_heading(line)


def _has_price(line: str) -> bool:
    return bool(_PRICE_SIGN.search(line) and _PRICE.search(line))


def is_advert_heading(line: str) -> bool:
    return (
        len(line) < 120
        and bool(_ADVERT_HEADING.match(line))
        and (is_display(line) or len(line) < 30 or (len(line) < 60 and line[-1] != "."))
    )


def is_about_books(line: str) -> bool:
    """A weaker sign than `is_selling`, enough to say that an advertisement goes on."""
    lower = line.lower()
    if _TRADE.search(lower) or _PRAISE.search(line[-60:]) or _has_price(line):
        return True
    words = _WORD.findall(lower)
    puffs = len(_PUFF_WORDS.intersection(words))
    is_narrative = sum(map(_PAST.__contains__, words)) > sum(map(_PRESENT.__contains__, words))
    return puffs > len(line) / MAX_CHARACTERS_A_PUFF and puffs > 1 and not is_narrative
