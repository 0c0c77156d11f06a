"""Mending what OCR misread in one book."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cleaners.book import Edit, Mark, Paragraph, Verdict
from cleaners.ocr.lexicon import has_lexicon
from cleaners.settings import RepairSettings

_WORD = re.compile(r"[^\W\d_]+")
_MISREADINGS = {"wiU": "will", "caUed": "called", "tbe": "the", "tlie": "the", "tfie": "the"}


@dataclass(frozen=True)
class Repair:
    """What to change in a book, what to give up on, and the share of its words misread."""

    edits: Sequence[Edit] = ()
    marks: Sequence[Mark] = ()
    damage_before: float = 0.0
    damage_after: float = 0.0
    verdict: Verdict | None = None


def repair(
    paragraphs: Sequence[Paragraph],
    settings: RepairSettings,
    language: str = "en",
    *,
    force: bool = False,
) -> Repair:
    """The repairs for one book."""
    fixes = (_MISREADINGS if has_lexicon(language) else {}) | settings.replace
    fixes = {old: new for old, new in fixes.items() if old not in settings.protect}
    return Repair(
        [
            Edit(p.n, p.start + m.start(), p.start + m.end(), m[0], fixes[m[0]], "ocr")
            for p in paragraphs
            if any(old in p.text for old in fixes)
            for m in _WORD.finditer(p.text)
            if m[0] in fixes
        ]
    )


def repair_texts(
    texts: Sequence[str], settings: RepairSettings, language: str = "en", *, force: bool = False
) -> list[str]:
    """The passages of one book, repaired."""
    paragraphs = [Paragraph(n, 0, len(text), text) for n, text in enumerate(texts)]
    result = list(texts)
    for edit in reversed(repair(paragraphs, settings, language, force=force).edits):
        result[edit.n] = result[edit.n][: edit.start] + edit.after + result[edit.n][edit.end :]
    return result
