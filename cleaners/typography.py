"""One style of spaces, quotes, dashes and ellipses for the whole corpus."""

import re
import unicodedata
from collections.abc import Sequence

_FORMS = str.maketrans(
    {"‘": "'", "’": "'", "“": '"', "”": '"', "…": "...", "\u2581": " "}
    | dict.fromkeys(map(chr, [*range(9), *range(14, 28), 127]), "")
)


def lay_out(
    text: str, *, keep_lines: bool = False, strip_accents: bool = False, scanned: bool = False
) -> str:
    """One edited paragraph as it stands in the corpus."""
    text = re.sub("-{3,}", "——", text.translate(_FORMS)).replace("--", "—")
    if strip_accents:
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    lines = text.split("\n") if keep_lines else [text]
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def lay_out_all(
    texts: Sequence[str],
    keep_lines: Sequence[bool],
    *,
    strip_accents: bool = False,
    scanned: bool = False,
) -> list[str]:
    """`lay_out` for each of a book's paragraphs."""
    return [
        lay_out(text, keep_lines=keep, strip_accents=strip_accents, scanned=scanned)
        for text, keep in zip(texts, keep_lines, strict=True)
    ]
