"""The one place that cuts paragraphs and applies edits."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from operator import gt, not_

from cleaners.book import Book, CleanBook, Kind, Mark, Verdict
from cleaners.collector import collector_paused
from cleaners.edits import apply_edits
from cleaners.language import judge_language, mark_foreign
from cleaners.mojibake import mend_mojibake
from cleaners.ocr.mending import Repair
from cleaners.ocr.repair import repair
from cleaners.overrules import overrules, reason_for
from cleaners.settings import KEPT_BY_DEFAULT, CleanSettings, Rule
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


@collector_paused()
def clean_book(book: Book, settings: CleanSettings, language: str = "en") -> CleanBook:
    """Give each paragraph a kind, mend the text, and decide what is kept."""
    outline = outline_book(book)
    draft = _Draft(outline, settings)
    draft.edits.add(mend_mojibake(book.paragraphs))
    draft.reinstate(draft.kept({}))

    versions = [draft.texts()] if settings.rule else []
    ruled = overrules(settings.rule, *versions)
    body = list(compress(book.paragraphs, draft.kept(ruled)))
    judged = judge_language(body, language)
    repaired = Repair()
    if judged == language:
        if Kind.FOREIGN not in settings.kept_kinds and draft.mark(mark_foreign(body, language)):
            body = list(compress(book.paragraphs, draft.kept(ruled)))
        repaired = repair(body, settings.repair, language)
        draft.edits.add(repaired.edits)
        draft.mark(repaired.marks)
    if settings.rule and repaired.edits:
        ruled = overrules(settings.rule, *versions, draft.texts())

    kept = draft.kept(ruled)
    if ruled:
        draft.reinstate(kept)
    texts = draft.texts()
    reasons = draft.reasons(kept, ruled)
    for n in compress(range(len(texts)), map(not_, texts)):
        if kept[n]:
            kept[n], reasons[n] = False, "nothing but markup"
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


def render_all(
    texts: Sequence[str], kinds: Sequence[Kind], settings: CleanSettings, scanned: bool
) -> list[str]:
    """The clean text of paragraphs, from their kinds and their sources with the edits applied."""
    keep_lines = list(map(_LINED_KINDS.__contains__, kinds))
    if Kind.DRAMA in kinds:
        pairs = zip(texts, kinds, strict=True)
        texts = [unwrap_speech(text) if kind is Kind.DRAMA else text for text, kind in pairs]
    return lay_out_all(
        texts, keep_lines, strip_accents=settings.accents == "strip", scanned=scanned
    )


class _Draft:
    """The records made so far about one book."""

    def __init__(self, outline: Outline, settings: CleanSettings) -> None:
        self.outline, self.settings = outline, settings
        self.kinds = [kind or Kind.PROSE for kind in outline.kinds]
        self.edits = outline.edits

    def mark(self, marks: Iterable[Mark]) -> bool:
        """Takes the marks, and tells whether there were any."""
        marks = list(marks)
        for n, kind, rule in marks:
            self.outline.forms.setdefault(n, self.kinds[n])
            self.kinds[n], self.outline.rules[n] = kind, rule
        return bool(marks)

    def kept(self, ruled: dict[int, Rule]) -> list[bool]:
        kept = list(map(self.settings.kept_kinds.__contains__, self.kinds))
        for n, rule in ruled.items():
            kept[n] = bool(rule.keep)
        return kept

    def reinstate(self, kept: Sequence[bool]) -> None:
        """What the recipe saves from a cut loses its label and, if verse, gets its lines back."""
        usual = map(KEPT_BY_DEFAULT.__contains__, self.kinds)
        saved = list(compress(range(len(kept)), map(gt, kept, usual)))
        self.edits.add(unwrap_labels(self.outline, saved))
        for n in saved:
            if (form := self.outline.forms.get(n)) in (Kind.VERSE, Kind.DRAMA):
                self.kinds[n] = form

    def texts(self) -> list[str]:
        book, texts = self.outline.book, self.outline.texts.copy()
        for n, edits in self.edits.by_paragraph.items():
            texts[n] = apply_edits(book.paragraphs[n], edits)
        return render_all(texts, self.kinds, self.settings, book.origin == "scan")

    def reasons(self, kept: Sequence[bool], ruled: dict[int, Rule]) -> list[str | None]:
        """Why each paragraph is cut, or else which of the recipe's patterns keeps it."""
        reasons: list[str | None] = [None] * len(kept)
        for n in compress(range(len(kept)), map(not_, kept)):
            kind = self.kinds[n]
            is_usual = kind not in KEPT_BY_DEFAULT
            reasons[n] = self.outline.rules[n] if is_usual else f"the recipe cuts {kind}"
        wanted = self.settings.kept_kinds
        for n, rule in ruled.items():
            if rule.keep or self.kinds[n] in wanted:
                reasons[n] = reason_for(rule)
        return reasons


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
    for n in compress(range(len(kept)), map(not_, kept)):
        cut[kinds[n]] += len(texts[n])
    total = sum(map(len, texts)) - cut.pop(Kind.LICENCE, 0)
    if not any(kept):
        return Verdict("review", "empty", "nothing is left after cleaning")
    if cut.total() > max(HEAVY_CUT_SHARE * total, HEAVY_CUT_MIN_CHARACTERS):
        most = ", ".join(f"{kind} {size / total:.0%}" for kind, size in cut.most_common(3))
        return Verdict("review", "heavy cuts", f"{cut.total() / total:.0%} would be cut: {most}")
    return None
