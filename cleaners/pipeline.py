"""The one place that cuts paragraphs and applies edits."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cleaners.book import Book, CleanBook, Edit, Kind, Mark, Paragraph, Verdict
from cleaners.edits import EditLog, apply_edits
from cleaners.language import judge_language, mark_foreign
from cleaners.mojibake import mend_mojibake
from cleaners.ocr.repair import Repair, repair
from cleaners.settings import CleanSettings, Rule
from cleaners.structure.boilerplate import is_copyrighted
from cleaners.structure.drama import unwrap_speech
from cleaners.structure.markup import unwrap_labels
from cleaners.structure.outline import Outline
from cleaners.structure.passes import outline_book
from cleaners.typography import lay_out_all

# A scholar's introduction and notes can be two fifths of a thin book. Past a half, a rule has
# probably misfired or the book is mostly someone else's work.
HEAVY_CUT_SHARE = 0.5
# In a text of a few lines the title alone can be half, and there is nothing to review.
HEAVY_CUT_MIN_CHARACTERS = 600

_LINED_KINDS = frozenset(
    {Kind.VERSE, Kind.DRAMA, Kind.TABLE, Kind.CONTENTS, Kind.ILLUSTRATION_LIST, Kind.INDEX}
)
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def clean_book(book: Book, settings: CleanSettings, language: str = "en") -> CleanBook:
    """Give each paragraph a kind, mend the text, and decide what is kept."""
    outline = outline_book(book)
    outline.add(unwrap_labels(outline, settings.kept_kinds))
    kinds = [kind or Kind.PROSE for kind in outline.kinds]
    draft = _Draft(book, settings, kinds, outline.rules, outline.edits)
    draft.edits.add(mend_mojibake(book.paragraphs))

    unrepaired = draft.texts() if settings.rule else []
    body = draft.body(_overrules(settings.rule, unrepaired))
    judged = judge_language(body, language)
    repaired = Repair()
    if judged == language:
        if Kind.FOREIGN not in settings.kept_kinds:
            draft.mark(mark_foreign(body, language))
            body = draft.body(_overrules(settings.rule, unrepaired))
        repaired = repair(body, settings.repair, language)
        draft.edits.add(repaired.edits)
        draft.mark(repaired.marks)

    texts = draft.texts()
    kept, reasons = draft.decide(texts, _overrules(settings.rule, unrepaired, texts))
    verdict = (
        _judge_rights(outline)
        or _judge_language(judged, language)
        or repaired.verdict
        or _judge_cuts(draft.kinds, kept, texts)
    )
    edits = list(draft.edits)
    damage = repaired.damage_before, repaired.damage_after
    return CleanBook(book, draft.kinds, kept, reasons, texts, edits, judged, verdict, *damage)


def verbatim_book(book: Book, language: str = "en") -> CleanBook:
    """The book with every paragraph kept exactly as it is."""
    texts = [paragraph.text for paragraph in book.paragraphs]
    count = len(texts)
    verdict = None if texts else Verdict("review", "empty", "the book has no text")
    kinds = [Kind.PROSE] * count
    return CleanBook(book, kinds, [True] * count, [None] * count, texts, (), language, verdict)


def render(
    paragraph: Paragraph,
    kind: Kind,
    edits: Sequence[Edit],
    settings: CleanSettings,
    *,
    scanned: bool = False,
) -> str:
    """Replay one paragraph's records: its source, kind and edits, in order, give its clean text."""
    return _lay_out([apply_edits(paragraph, edits)], [kind], settings, scanned)[0]


def _lay_out(
    texts: Sequence[str], kinds: Sequence[Kind], settings: CleanSettings, scanned: bool
) -> list[str]:
    keep_lines = [kind in _LINED_KINDS for kind in kinds]
    if Kind.DRAMA in kinds:
        pairs = zip(texts, kinds, strict=True)
        texts = [unwrap_speech(text) if kind is Kind.DRAMA else text for text, kind in pairs]
    return lay_out_all(
        texts, keep_lines, strip_accents=settings.accents == "strip", scanned=scanned
    )


@dataclass
class _Draft:
    """The records made so far about one book."""

    book: Book
    settings: CleanSettings
    kinds: list[Kind]
    rules: list[str | None]
    edits: EditLog

    def mark(self, marks: Iterable[Mark]) -> None:
        for n, kind, rule in marks:
            self.kinds[n], self.rules[n] = kind, rule

    def body(self, overrules: dict[int, Rule]) -> list[Paragraph]:
        """The paragraphs that would be kept as things stand."""
        wanted = self.settings.kept_kinds
        return [
            paragraph
            for paragraph, kind in zip(self.book.paragraphs, self.kinds, strict=True)
            if (overrules[paragraph.n].keep if paragraph.n in overrules else kind in wanted)
        ]

    def texts(self) -> list[str]:
        texts = [paragraph.text for paragraph in self.book.paragraphs]
        for n, edits in self.edits.by_paragraph.items():
            texts[n] = apply_edits(self.book.paragraphs[n], edits)
        return _lay_out(texts, self.kinds, self.settings, self.book.origin == "scan")

    def decide(
        self, texts: Sequence[str], overrules: dict[int, Rule]
    ) -> tuple[list[bool], list[str | None]]:
        """Whether each paragraph is kept, and the reason if it is cut or a pattern keeps it."""
        wanted = self.settings.kept_kinds
        kept = [kind in wanted for kind in self.kinds]
        reasons = [
            None if keep else rule or f"the recipe cuts {kind}"
            for keep, rule, kind in zip(kept, self.rules, self.kinds, strict=True)
        ]
        for n, rule in overrules.items():
            if rule.keep:
                kept[n], reasons[n] = True, f"the recipe keeps /{rule.keep}/"
            elif rule.cut and kept[n]:
                kept[n], reasons[n] = False, f"the recipe cuts /{rule.cut}/"
        for n, text in enumerate(texts):
            if not text and kept[n]:
                kept[n], reasons[n] = False, "nothing but markup"
        return kept, reasons


def _overrules(rules: Sequence[Rule], *versions: Sequence[str]) -> dict[int, Rule]:
    """The recipe's rule for each paragraph that one matches. A keep outranks a cut.

    A manifest shows cut paragraphs unrepaired and kept ones repaired, so a pattern copied from it
    is tried on both versions of the text.
    """
    found: dict[int, Rule] = {}
    for rule in sorted(rules, key=lambda rule: bool(rule.keep)):
        pattern = re.compile((rule.keep or rule.cut or "").translate(_STRAIGHT_QUOTES))
        for texts in versions:
            found.update((n, rule) for n, text in enumerate(texts) if pattern.search(text))
    return found


def _judge_rights(outline: Outline) -> Verdict | None:
    if is_copyrighted(outline):
        return Verdict("dropped", "copyright", "its header says that it is copyrighted")
    return None


def _judge_language(judged: str, wanted: str) -> Verdict | None:
    if judged != wanted:
        return Verdict("dropped", "language", f"the text is in {judged}, not {wanted}")
    return None


def _judge_cuts(
    kinds: Sequence[Kind], kept: Sequence[bool], texts: Sequence[str]
) -> Verdict | None:
    """Holds a book that would lose all of its text, or an unusual share of it."""
    cut: Counter[Kind] = Counter()
    total = 0
    for kind, keep, text in zip(kinds, kept, texts, strict=True):
        if kind is not Kind.LICENCE:
            total += len(text)
            if not keep:
                cut[kind] += len(text)
    if not any(kept):
        return Verdict("review", "empty", "nothing is left after cleaning")
    if cut.total() > max(HEAVY_CUT_SHARE * total, HEAVY_CUT_MIN_CHARACTERS):
        most = ", ".join(f"{kind} {size / total:.0%}" for kind, size in cut.most_common(3))
        return Verdict("review", "heavy cuts", f"{cut.total() / total:.0%} would be cut: {most}")
    return None
