"""Mending the parts of a book that show signs of damage, and judging what is left."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

import numpy as np

from cleaners.book import Edit, Mark, Paragraph, Verdict
from cleaners.collector import collector_paused
from cleaners.edits import EditLog
from cleaners.ocr.breaks import LINE_END, Breaks
from cleaners.ocr.channel import Channel, Reading
from cleaners.ocr.confusions import Confusion, has_proper_case
from cleaners.ocr.damage import beyond_repair, noise_in
from cleaners.ocr.lexicon import load_lexicon
from cleaners.ocr.misreadings import propose
from cleaners.ocr.model import Model
from cleaners.ocr.specks import mend_specks
from cleaners.ocr.tokens import Fix, Tokens

LEAST_CONFIDENCE = 0.7  # fixes at this edge are right about as often; most are far above it
# In proofread books repair finds a word in 20,000 to change. If it finds fewer than this share,
# the telltales were a false alarm: nothing is changed, or under force only what is certain.
LEAST_DAMAGE, CERTAIN = 1 / 2500, 0.98
RARELY_CAPITAL = 0.05
SPECKLED = 1 / 1000  # with fewer misreadings than this, an asterisk or a bar may well be meant
# The commonest English words are half of English prose, and under a tenth of other languages'.
COMMONEST_WORDS, LEAST_ENGLISH = 100, 0.17
MOST_DAMAGE = 0.04  # after repair: a misread word in every other line would show in a model's voice


@dataclass(frozen=True)
class Repair:
    """What to change in a book, what to give up on, and the estimated share of its words misread.

    `edits` are in source order and do not overlap.
    """

    edits: Sequence[Edit] = ()
    marks: Sequence[Mark] = ()
    damage_before: float = 0.0
    damage_after: float = 0.0

    @property
    def verdict(self) -> Verdict | None:
        if self.damage_after <= MOST_DAMAGE:
            return None
        detail = f"{self.damage_after:.1%} of words are misread after repair"
        return Verdict("review", "ocr damage", detail)


def read_book(tokens: Tokens, model: Model) -> Channel:
    """Rejoin the book's broken words, and fit its channel."""
    breaks = Breaks(tokens)
    breaks.close_line_ends()
    breaks.join_pieces()
    channel = Channel(tokens.uses, model)
    breaks.join_misread_pieces(channel)
    return channel


@collector_paused()
def mend(
    paragraphs: Sequence[Paragraph], model: Model, protect: Sequence[str], force: bool
) -> Repair:
    tokens = Tokens(paragraphs)
    if not _is_english(tokens):
        return Repair()
    channel = read_book(tokens, model)
    proposals = propose(tokens, channel)
    chances = proposals.confidence(model)
    sure = chances >= LEAST_CONFIDENCE
    misread = noise_in(tokens, channel.unknown)
    misread[proposals.at] = np.where(sure, 1 - chances, np.maximum(chances, misread[proposals.at]))
    if protected := {word.lower() for word in protect}:
        exempt = tokens.among(word for word in tokens.vocabulary if word.lower() in protected)
        misread[exempt], sure = 0.0, sure & ~exempt[proposals.at]
    at = proposals.at[sure]
    rows = (
        tokens.words(at),
        tokens.gaps(at),
        compress(proposals.readings, sure),
        chances[sure].round(3).tolist(),
    )
    tokens.fix(dict(zip(at.tolist(), map(_fix, *rows), strict=True)))
    left = float(misread.sum())
    if len(tokens.fixes) + left / 10 < LEAST_DAMAGE * tokens.size:
        certain = (edit for edit in tokens.edits() if edit.confidence >= CERTAIN)
        return Repair(list(certain) if force else ())

    # A hyphen at the end of a line is the printer's, not a misreading.
    mended = sum(fix.confidence for fix in tokens.fixes.values() if fix.rule != LINE_END)
    before = min((mended + left) / tokens.size, 1.0)
    cuts = list(beyond_repair(tokens, misread))
    kept_words = tokens.size - sum(cut.words for cut in cuts)
    left = max(left - sum(cut.misread for cut in cuts), 0.0)
    after = min(left / kept_words, before) if kept_words else before
    edits = EditLog()
    edits.add(tokens.edits())
    if mended >= SPECKLED * tokens.size:
        edits.add(mend_specks(tokens))
    return Repair(list(edits), [cut.mark for cut in cuts], before, after)


def _fix(seen: str, gap: str, reading: Reading, confidence: float) -> Fix:
    word = reading.word
    # These letters differ from their capitals only in size, and OAvn is seldom Own.
    doubtful = word[0] in "COSVWZ" and gap == " " and word.istitle() and not has_proper_case(seen)
    if doubtful and load_lexicon().capital_share(word.lower()) < RARELY_CAPITAL:
        word = word.lower()
    return Fix(word, _rule(reading.confusions), confidence)


@lru_cache(maxsize=1 << 12)
def _rule(confusions: tuple[Confusion, ...]) -> str:
    return ", ".join(dict.fromkeys(map(str, confusions)))


def _is_english(tokens: Tokens) -> bool:
    forms = (f for w in load_lexicon().common[:COMMONEST_WORDS] for f in (w, w.title(), w.upper()))
    common = sum(tokens.uses[form] for form in dict.fromkeys(forms) if len(form) > 1 or form == "I")
    # A few words may have no common one by chance.
    return tokens.size > 0 and common + 2 >= LEAST_ENGLISH * tokens.size
