"""The language of the book trade: imprints, copyright lines and advertisements."""

import re

from cleaners.structure.shapes import is_display

# Longer than this, a paragraph that speaks of an edition or a printer is someone's prose.
MAX_IMPRINT_CHARACTERS = 350

BYLINE = re.compile(
    r"(?i:(?:written )?by)(?:$|:? (?P<name>(?:(?!(?i:the|an?) )[A-Z(]|(?i:the (?:author|rev|hon|late|right)|a lady)).{0,80}$))"
)
_IMPRINT = re.compile(
    r"(?i)\b(?:all rights|rights? (?:of translation )?(?:is )?reserved|copyright(?:,| by| \W?\d| ©)"
    r"|entered,? (?:according|at stationers)|clerk's office|(?:first|originally) (?:published|printed|issued)"
    r"|set up and electrotyped|isbn)|©|^\W?(?:made and )?(?:re)?(?:printed|published|presswork)(?: and \w+)? (?:by|for|in|at|from)\b"
)
_DISPLAYED_IMPRINT = re.compile(
    r"(?i)\b(?:(?:re)?printed|printers?|publish(?:ed|ers?)|press|edition|impression|thousand"
    r"|copyright|author(?:ess)? of|(?:illustrat|edit|translat)\w+ (?:by|from)|illustrations"
    r"|in \w+ vol(?:ume)?s|ltd|limited|paternoster|(?:&|and) (?:co|company|sons?|brothers))\b"
    r"|^\W?M[. ]?[DC][DCLXVI. ]{3,}$|^\(?1[5-9]\d\d\)?\.?$"
)
PRINTER = re.compile(
    r"(?i)\b(?:printed (?:by|in|at|for)|printers?\b|press\b|presswork|electrotyped|(?:&|and) (?:co|sons?)\b)"
)
ADVERT_HEADING = re.compile(
    r"(?i)\W?(?:(?:\w+ ){0,3}by the same (?:author|writer)|(?:other |new |popular |recent |\w+ (?=stories))*"
    r"(?:books|works|novels|stories|volumes) by\b|also by\b|uniform with|(?:also,? )?(?:just|lately|recently) published"
    r"|(?:.{0,50} )?(?:publications|announcements|catalogue of|list of (?:new )?(?:books|works|novels))\b"
    r"|(?:some )?(?:opinions of the press|press (?:opinions|notices))|advertisements\W?$|new (?:books|novels|works)\W?$)"
)
_FORMAT = re.compile(
    r"(?i)\b(?:(?:8|12|16|18|24|32) ?[vm]o|4to|(?:crown|post|royal|demy) octavo|f(?:ools)?ca?p\b\.|post[- ]?(?:free|paid)|gilt (?:top|edges)"
    r"|cloth(?:,? (?:extra|gilt|boards|bound|binding)|[.,]+ (?:price )?[$\d])|(?:bound )?in cloth[.,]"
    r"|(?:all|your|any) booksellers|receipt of (?:the )?(?:retail )?price|wherever books are sold"
    r"|(?:complete|free|illustrated|descriptive) catalog)"
)
_PRICE = re.compile(
    r"(?i)\$ ?\d|\b\d{1,2} ?s\. ?(?:\d{1,2} ?d|net|each|$)|\d\W? ?(?:cents|cts)\b|\bprice,? \d|\b\d/[-6]"
)
_PERIODICAL = (
    r"(?:[A-Z][\w.']{0,14},? ){0,4}(?=[A-Z])"
    r"(?i:times|review|journal|gazette|athen\w{1,2}um|spectator|post|news|herald|tribune|telegraph"
    r"|standard|chronicle|magazine|globe|guardian|observer|academy|examiner|scotsman|world|press"
    r"|transcript|courier|advertiser|mercury|mail|express|record|bookman|graphic|punch|nation"
    r"|independent|sun|union|quarterly|monthly|weekly|critic|outlook)\b"
)
_REVIEW = re.compile(rf"""[.!?]["']? ?(?:--|—|- ) ?{_PERIODICAL}.{{0,30}}$""")
_REVIEWER_SAYS = re.compile(rf"{_PERIODICAL}(?: says)?[.:]+ ?[-—]* ?[\"']")
_PRICED = re.compile(r"\bPrice,? [$\d]")
_TRADE = re.compile(
    r"(?i)\b(?:author of|illustrat(?:ed|ions)|edition|vols?\.|series|publishers?|by the same)"
)


def is_imprint(line: str) -> bool:
    """Whether it tells who printed, published or owns the book."""
    if len(line) > MAX_IMPRINT_CHARACTERS:
        return False
    return bool(_IMPRINT.search(line) or (is_display(line) and _DISPLAYED_IMPRINT.search(line)))


def is_selling(line: str) -> bool:
    """Whether it gives a book's format or binding, or quotes a reviewer."""
    if _FORMAT.search(line) or _REVIEW.search(line[-120:]) or _REVIEWER_SAYS.match(line):
        return True
    is_short = len(line) < MAX_IMPRINT_CHARACTERS
    if (
        is_short
        and _PRICE.search(line)
        and (is_display(line) or _TRADE.search(line) or _PRICED.search(line))
    ):
        return True
    return is_advert_heading(line)


def is_advert_heading(line: str) -> bool:
    return (
        len(line) < 120
        and bool(ADVERT_HEADING.match(line))
        and (is_display(line) or len(line) < 30)
    )


def is_about_books(line: str) -> bool:
    """A weaker sign than `is_selling`, enough to say that an advertisement goes on."""
    return is_display(line) or bool(_TRADE.search(line) or _PRICE.search(line))
