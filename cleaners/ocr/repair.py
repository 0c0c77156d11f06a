"""Mending what OCR misread in one book."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from cleaners.book import Edit, Mark, Paragraph, Verdict
from cleaners.ocr.breaks import LINE_END, Breaks
from cleaners.ocr.channel import Channel
from cleaners.ocr.damage import beyond_repair, noise_in
from cleaners.ocr.gate import damaged_parts
from cleaners.ocr.lexicon import has_lexicon, load_lexicon
from cleaners.ocr.misreadings import confidence, propose
from cleaners.ocr.model import Model, load_model
from cleaners.ocr.overrules import overrule
from cleaners.ocr.tokens import Fix, Tokens
from cleaners.settings import RepairSettings

LEAST_CONFIDENCE = 0.7  # fixes at this edge are right about as often; most are far above it
# Forced on proofread books, repair finds a word in 50,000 to change. If it finds fewer than this
# share, the telltales were a false alarm and nothing is changed.
LEAST_DAMAGE = 1 / 2500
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
    verdict: Verdict | None = None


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
            share = _size(damaged) / max(_size(paragraphs), 1)
            with _collector_paused():
                result = _mend(Tokens(damaged), settings, model, share, force)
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
    pieces: dict[int, list[str]] = defaultdict(list)
    done: dict[int, int] = defaultdict(int)
    for edit in repair(paragraphs, settings, language, force=force, model=model).edits:
        pieces[edit.n] += texts[edit.n][done[edit.n] : edit.start], edit.after
        done[edit.n] = edit.end
    return ["".join(pieces[n]) + t[done[n] :] if n in done else t for n, t in enumerate(texts)]


def read_book(tokens: Tokens, model: Model) -> tuple[dict[int, Fix], Channel]:
    """Rejoin the book's broken words, and fit its channel."""
    breaks = Breaks(tokens)
    breaks.close_line_ends()
    breaks.join_pieces()
    channel = Channel(tokens.uses, model)
    breaks.join_misread_pieces(channel)
    return breaks.fixes, channel


def _mend(
    tokens: Tokens, settings: RepairSettings, model: Model, share: float, force: bool
) -> Repair:
    """`share` is how much of the book the tokens are."""
    if not _is_english(tokens):
        return Repair()
    fixes, channel = read_book(tokens, model)
    protected = {word.lower() for word in settings.protect}
    misread = noise_in(tokens, channel.unknown)
    for proposal in propose(tokens, channel):
        at, reading = proposal.at, proposal.reading
        if tokens.words[at].lower() in protected:
            misread.pop(at, None)
        elif (chance := confidence(proposal, channel)) >= LEAST_CONFIDENCE:
            rules = dict.fromkeys([fixes[at].rule] if at in fixes else [])
            rules.update(dict.fromkeys(map(str, reading.confusions)))
            fixes[at] = Fix(reading.word, ", ".join(rules), chance)
            misread[at] = 1 - chance
        else:
            misread.setdefault(at, chance)
    if not force and len(fixes) + sum(misread.values()) / 10 < LEAST_DAMAGE * tokens.size:
        return Repair()

    # A hyphen at the end of a line is the printer's, not a misreading.
    mended = sum(fix.confidence for fix in fixes.values() if fix.rule != LINE_END)
    before = min(share * (mended + sum(misread.values())) / tokens.size, 1.0)
    cuts = list(beyond_repair(tokens, misread))
    kept_words = tokens.size - sum(cut.words for cut in cuts)
    left = sum(misread.values()) - sum(cut.misread for cut in cuts)
    after = min(share * left / kept_words, before) if kept_words > 0 else before
    verdict = None
    if after > MOST_DAMAGE:
        verdict = Verdict("review", "ocr damage", f"{after:.1%} of words are misread after repair")
    return Repair(list(tokens.edits(fixes)), [cut.mark for cut in cuts], before, after, verdict)


def _is_english(tokens: Tokens) -> bool:
    forms = (f for w in load_lexicon().common[:COMMONEST_WORDS] for f in (w, w.title(), w.upper()))
    common = sum(tokens.uses[form] for form in dict.fromkeys(forms) if len(form) > 1 or form == "I")
    # A few words may have no common one by chance.
    return tokens.size > 0 and common + 2 >= LEAST_ENGLISH * tokens.size


def _size(paragraphs: Sequence[Paragraph]) -> int:
    return sum(len(paragraph.text) for paragraph in paragraphs)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Repair makes no cycles, and the collector would spend a quarter of its time looking."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()
