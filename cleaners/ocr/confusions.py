"""What OCR confuses, and what writers do on purpose that looks like it."""

import re
import string
import unicodedata
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

LONGEST_SEEN = 3  # characters that OCR makes of one letter
# Pairs of thin letters that run into each other and are read as one.
_LIGATURES = "ll li il lf fi fl ff rn ri in un ti st ss sh sl ct cl rr ul ur rm bl ir if vi wi"
LIGATURES = frozenset(_LIGATURES.split())

# Letters that writers exchange, in old spelling (hym, haue, vnto) and in dialect (wery, dat,
# nuffin). However common one is in a book, it is never taken for a misreading.
_EXCHANGES = "i y ie ey,u v,i j,v w,b v,s z sh,c k ck,c s,d t th,f v ff th,a i,e i,e y,u w,l ll,g j"
_SPELLINGS = frozenset(
    pair for group in _EXCHANGES.split(",") for pair in permutations(group.split(), 2)
)
_VOWELS = frozenset("aeiouyAEIOUY")
_DOUBLED = re.compile(r"(.)(?=\1)")

_NARROW = frozenset("fijlrtI1!:;.,-\"'^/\\|)] *•■")
_TALL = frozenset("bdfhijklt!/\\|)]" + string.ascii_uppercase + string.digits)
_DEEP = frozenset("gjpqyJ;)]")

# Lower case, Title case, CAPITALS, or a name such as McIvor, d'Istria or FitzGerald.
_PROPER_CASE = re.compile(r"(?:(?:Ma?c|Fitz|De|L[ae]|[A-Za-z]')(?=[A-Z]))?.[^A-Z]*|[^a-z]+(?:'s)?")


class Confusion(NamedTuple):
    """OCR wrote `seen` for `meant`. An empty `seen` is a lost first letter."""

    seen: str
    meant: str

    def __str__(self) -> str:
        if self.meant == " ":
            return "words run together"
        if not self.seen:
            return f"lost first letter {self.meant}"
        seen = f"'{self.seen}'" if " " in self.seen else self.seen
        return f"{seen} for {self.meant}" if self.meant else f"stray {seen}"


RUN_TOGETHER = Confusion("", " ")


def has_proper_case(word: str) -> bool:
    """False for wiU and tHe."""
    return word[1:].islower() or _PROPER_CASE.fullmatch(word) is not None


def is_garbled(word: str) -> bool:
    """Whether no writer could have meant it: it has a symbol, a digit or a stray capital."""
    return not (word.replace("'", "").isalpha() and has_proper_case(word)) or "ſ" in word


def is_spelling(confusion: Confusion) -> bool:
    """Whether this is how someone spelt, and not how a machine misread."""
    seen, meant = confusion.seen.lower(), confusion.meant.lower()
    if (seen, meant) in _SPELLINGS or seen == meant:
        return True
    if not meant:  # a letter too many: hee, olde, sitt
        return confusion.seen.islower() and seen.isalpha()
    # Verse and dialect put an apostrophe for a letter (o'er, lov'd); editions differ in accents.
    return (
        seen in ("'", "'d", "'s", "'t") or (meant == "'" and seen.isalpha()) or not meant.isascii()
    )


def swaps_vowels(confusion: Confusion) -> bool:
    """Whether a dialect could have done the same: fathur, gethered."""
    return all(confusion) and _VOWELS.issuperset(confusion.seen + confusion.meant)


def likeness(seen: str, meant: str) -> float:
    """How alike the two look, from 0 to 1, for a confusion that no scan has shown yet."""
    if not seen or not meant:
        return 0.1 if seen and not seen.isalpha() and seen not in "' " else 0.0
    (width, tall, deep), (other_width, other_tall, other_deep) = _shape(seen), _shape(meant)
    slack, misfits = abs(width - other_width), (tall != other_tall) + (deep != other_deep)
    if slack > 1 or is_spelling(confusion := Confusion(seen, meant)) or swaps_vowels(confusion):
        return 0.0
    if len(seen) == 1 and unicodedata.normalize("NFD", seen)[0] == meant:
        return 1.0  # a speck read as an accent
    if seen[0].lower() == meant[0].lower() or seen[-1].lower() == meant[-1].lower():
        # A smaller confusion says the same, unless this one is a letter and a speck: y7, w^.
        return 0.3 if seen[0] == meant and not seen[1:].isalpha() else 0.0
    if seen.isalpha():  # letters have shapes of their own to answer for; symbols are any blot
        return 0.3 * 0.4 ** (slack + 2 * misfits + len(seen) - 1)
    return 0.4 ** (slack + misfits + len(seen) - 1)


@lru_cache(maxsize=1 << 14)
def _shape(letters: str) -> tuple[int, bool, bool]:
    """Their width in upright strokes, roughly, and whether they reach above and below the rest."""
    width = sum(1 if c in _NARROW else 3 if c in "mwMW" else 2 for c in letters)
    return width, not _TALL.isdisjoint(letters), not _DEEP.isdisjoint(letters)


def old_spelling_key(word: str) -> str:
    """The same for a word and its old spellings: loue, knowe, wyll, citie, goin."""
    key = _DOUBLED.sub("", word.replace("y", "i").replace("j", "i").replace("v", "u"))
    return key.removesuffix("e").removesuffix("g") if len(key) > 2 else key
