"""Taking accents off, for comparing words. The corpus's own are `typography`'s to strip."""

import re
import unicodedata

# Lower-case letters that Unicode does not take apart.
PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d"})
_ACCENTS = re.compile("[\u0300-\u036f]")


def without_accents(text: str) -> str:
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
