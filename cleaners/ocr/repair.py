"""Mending what OCR misread in one book."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from cleaners.book import Edit, Paragraph
from cleaners.edits import apply_edits
from cleaners.ocr.gate import damaged_parts
from cleaners.ocr.lexicon import has_lexicon
from cleaners.ocr.mending import Repair, mend
from cleaners.ocr.model import Model, load_model
from cleaners.ocr.overrules import overrule
from cleaners.settings import RepairSettings


def repair(
    paragraphs: Sequence[Paragraph],
    settings: RepairSettings,
    language: str = "en",
    *,
    force: bool = False,
    model: Model | None = None,
) -> Repair:
    """The repairs for one book. Without `force`, only for parts that show signs of damage.

    The recipe's replacements are made in any book, in any language.
    """
    result = Repair()
    if has_lexicon(language):
        model = model or load_model()
        if damaged := paragraphs if force else damaged_parts(paragraphs, model):
            result = mend(damaged, model, settings.protect, force)
            share = _size(damaged) / max(_size(paragraphs), 1)
            result = replace(
                result,
                damage_before=share * result.damage_before,
                damage_after=share * result.damage_after,
            )
    return replace(result, edits=overrule(result.edits, paragraphs, settings))


def repair_texts(
    texts: Sequence[str],
    settings: RepairSettings,
    language: str = "en",
    *,
    force: bool = False,
    model: Model | None = None,
) -> list[str]:
    """The passages of one book, repaired. None is cut, however damaged."""
    paragraphs = [Paragraph(n, 0, len(text), text) for n, text in enumerate(texts)]
    edits: dict[int, list[Edit]] = defaultdict(list)
    for edit in repair(paragraphs, settings, language, force=force, model=model).edits:
        edits[edit.n].append(edit)
    return [apply_edits(p, edits[p.n]) if p.n in edits else p.text for p in paragraphs]


def _size(paragraphs: Sequence[Paragraph]) -> int:
    return sum(len(paragraph.text) for paragraph in paragraphs)
