"""Mending text that was decoded with the wrong encoding before it reached us."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from cleaners.book import Edit, Paragraph

# What the later bytes of a UTF-8 character look like in Latin-1 or Windows-1252.
_TRAIL = "\x80-\xbf" + bytes(range(0x80, 0xA0)).decode("windows-1252", "ignore")
_SIGN = re.compile(f"[Â-ÅÎ-Ñáâï][{_TRAIL}]|[\x80-\x9f]|(?<![A-Z])Ã |‚Ä|√[©®†¥ß´º]")
_SIGN_START = re.compile("[Â-ÅÎ-Ñáâï\x80-\x9f√]")
# A closing quote's last byte has no character in Windows-1252, so it is often lost or replaced.
_CLIPPED_QUOTE = re.compile(f"â€(?![{_TRAIL}])\ufffd?")
_WORD = re.compile(r"(?<![^ \n\t])[!-~—]*+[^ \n\t]+")  # that has more than ASCII and dashes


def mend_mojibake(paragraphs: Sequence[Paragraph]) -> Iterator[Edit]:
    """An edit for each word such as `cafÃ©` or `donâ€™t`."""
    suspects = [p for p in paragraphs if not p.text.isascii() and _has_sign(p.text)]
    for n, start, _, text in suspects:
        for word in _WORD.finditer(text):
            if (mended := _mend(word[0])) != word[0]:
                yield Edit(n, start + word.start(), start + word.end(), word[0], mended, "mojibake")


def _has_sign(text: str) -> bool:
    """Quotes, dashes and most accents are soon ruled out: each sign has a rarer letter in it."""
    data = text.encode(errors="ignore")
    upper_latin = 0xC3 in data or 0xC2 in data  # the first bytes of all such characters
    return upper_latin and bool(_SIGN_START.search(text) and _SIGN.search(text))


@lru_cache(maxsize=50_000)
def _mend(word: str) -> str:
    from ftfy import fix_encoding  # slow to import, and few books need it

    # The space lets ftfy see "voilÃ " as "voilà", whose last byte was taken for a space.
    return fix_encoding(_CLIPPED_QUOTE.sub("â€\x9d", word) + " ").rstrip(" ")
