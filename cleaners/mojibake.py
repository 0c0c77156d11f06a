"""Mending text that was decoded with the wrong encoding before it reached us."""

import re
from collections.abc import Iterator, Sequence

from ftfy import fix_encoding

from cleaners.book import Edit, Paragraph

_SIGN = re.compile("[ÂÃÅâ][^\x00-\x7f]|[\x80-\x9f]")
_WORD = re.compile(r"[^ \n]+")


def mend_mojibake(paragraphs: Sequence[Paragraph]) -> Iterator[Edit]:
    """An edit for each word such as `cafÃ©`."""
    for n, start, _, text in paragraphs:
        if not text.isascii() and _SIGN.search(text):
            for word in _WORD.finditer(text):
                if (mended := fix_encoding(word[0])) != word[0]:
                    span = start + word.start(), start + word.end()
                    yield Edit(n, *span, word[0], mended, "mojibake")
