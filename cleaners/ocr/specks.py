"""Specks that OCR read as symbols between words, and quotes that it read as something else."""

import re
from collections.abc import Iterator

import numpy as np

from cleaners.book import Edit, Paragraph
from cleaners.ocr.tokens import Tokens

CONFIDENCE = 0.9  # these follow rules, and are not weighed one by one
_QUOTE, _SPECK = "ocr: misread quote", "ocr: speck"

# Tried on what stands between two words, where \0 parts two paragraphs.
_IN_A_GAP = re.compile(
    r"""(?P<quote>(?<![*^'"])(?:[*•]['"]|['"][*^•]|\^['"^]|''|(?<=[\s\0])\*\*(?= ?\Z))(?![*^'"]))"""
    r"|(?<=[\s\0])[\^\\|•■~]{1,2} | [\^\\|•■~]{1,2}(?=[\n\0])|(?<=[.,;:!?])[\^\\•■]"
    r"""|^\*(?=[.,;]?\s\Z)|^ (?=-\Z)|(?<=\0)[.,] (?=["“]|\Z)"""
)
_ROW_OF_STARS = re.compile(r"\*\s+\*")
_BEFORE_SPEECH = re.compile(r"(?:[a-z(<*][*<'(]|<[a-z]|[iclf][cfeCil]|u|[1-6][146]) (?=[A-Z])")


def mend_specks(tokens: Tokens) -> Iterator[Edit]:
    mends = {
        gap: [(found.span(), bool(found["quote"])) for found in _IN_A_GAP.finditer(gap)]
        for gap in tokens.gap_forms
        if not _ROW_OF_STARS.search(gap)
    }
    at = np.flatnonzero(tokens.of_gaps(lambda gap: bool(mends.get(gap))))
    for start, gap in zip(np.append(0, tokens.ends)[at].tolist(), tokens.gaps(at), strict=True):
        for (first, last), is_quote in mends[gap]:
            after, rule = ('"', _QUOTE) if is_quote else ("", _SPECK)
            yield tokens.edit(start + first, start + last, after, rule, CONFIDENCE)
    yield from filter(None, map(_opening_quote, tokens.paragraphs))


def _opening_quote(paragraph: Paragraph) -> Edit | None:
    """A letter or two before a speech that is closed but was never opened: `u No," said he.`"""
    n, start, _, text = paragraph
    found = _BEFORE_SPEECH.match(text)
    if not found or text.count('"') % 2 == 0:
        return None
    if text.partition('"')[0].rstrip()[-1] not in ",.!?;":
        return None
    return Edit(n, start, start + found.end(), found[0], '"', _QUOTE, CONFIDENCE)
