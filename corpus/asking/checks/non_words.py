"""Words that are not words, and that a model would learn."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from cleaners.language import FUNCTION_WORDS
from cleaners.ocr.confusions import Confusion, has_proper_case, is_spelling, swaps_vowels
from cleaners.ocr.model import load_model
from corpus.asking.checks.markup import SIGNS
from corpus.asking.checks.mends import cutting, excluding, replacing
from corpus.asking.checks.survey import MOST_OF_A_KIND, WITHIN, Survey
from corpus.asking.checks.vocabulary import vocabulary
from corpus.asking.findings import Finding
from corpus.asking.folding import cut_up
from corpus.asking.phrases import Hits

FEWEST_USES = 5
LONGEST_WORD = 30
# About this many whole words get a token of their own in a vocabulary of 16,000.
TOKEN_RANK = 10_000
CONFUSIONS = 150  # the commonest; beyond them, every short word is some misreading of another
MEANT_SHARE = 2e-5  # a rarer word is not misread often enough to matter
MEANT_ODDS = 300  # how many times commoner than its misreading a word is, in proofread books
NAME_SHARE = 1e-3  # only a word this common is likelier than a name: Tbe, but not Hareton
EXCESS = 30  # times its rate in proofread books, at which even a real word is suspect: "bim"
MOST_WEIGHED = 120

_MEASURE = re.compile(r"\d+(?:st|nd|rd|th|vo|to|mo|lbs?|oz|[sdlpm])?", re.IGNORECASE)


def non_words(survey: Survey) -> Iterator[Finding]:
    ranked = survey.counts.most_common()
    needed = max(2 * FEWEST_USES, ranked[TOKEN_RANK][1] if len(ranked) > TOKEN_RANK else 0)

    def is_token(form: str) -> bool:
        if survey.pieces is None:
            return survey.counts[form] >= needed
        return f" {form}" in survey.pieces

    learnt = "likely to become a token" if survey.pieces is None else "a token of the run"
    misread: list[tuple[str, str | None]] = []
    unlisted: list[str] = []
    for form, uses in ranked:
        if uses < FEWEST_USES:
            break
        if len(form) > LONGEST_WORD or (form.islower() and _is_as_usual(form, uses, survey)):
            continue
        if (meant := _meant(form, survey)) or _is_garbled(form):
            misread.append((form, meant))
        elif form.islower() and survey.listed and form not in survey.listed and is_token(form):
            unlisted.append(form)
    for form, meant in misread[:MOST_OF_A_KIND]:
        hits, example = survey.find(form)
        if not example:
            continue
        what = f'looks like a misreading of "{meant}"' if meant else "is not a word"
        headline = f'"{form}" {what}: {survey.amount(hits.total)}' + f", {learnt}" * is_token(form)
        mend = replacing({form: meant}) if meant else cutting(rf"\b{form}\b")
        dialect = has_proper_case(form) and form.isalpha() and survey.is_proofread(example)
        gravity = 2 + is_token(form) + bool(meant) / 2 - 2 * dialect
        yield survey.finding("non-word", form, headline, hits, example, mend, gravity=gravity)
    yield from _by_book(survey, [f for f in unlisted if f.isalpha()][:MOST_WEIGHED], learnt)


def odd_pieces(survey: Survey) -> Iterator[Finding]:
    """Tokens that a run's tokenizer spent on markup, or on parts of garbled words."""
    for piece in sorted(survey.pieces or ()):
        text, words = piece.strip(), cut_up(piece)[0]
        if len(text) > 1 and (SIGNS.search(text) or any(map(_is_garbled_part, words))):
            hits, example = survey.find(text, WITHIN)
            if example:
                headline = f'The run has a token for "{text}": {survey.amount(hits.total)}'
                mend = cutting(re.escape(text), example.book_id)
                yield survey.finding("token", text, headline, hits, example, mend, gravity=2)


def _is_as_usual(form: str, uses: int, survey: Survey) -> bool:
    """A listed word at something like its usual rate, as nearly all are."""
    usual = vocabulary(survey.language).shares.get(form, 0) * survey.index.word_count
    return uses < EXCESS * usual and form in survey.listed


def _is_garbled(form: str) -> bool:
    """A stray capital or a digit among small letters."""
    if form.isalpha():
        return form[0].islower() and not has_proper_case(form)
    return (
        form.isalnum() and not form.isupper() and not (form.isdigit() or _MEASURE.fullmatch(form))
    )


def _is_garbled_part(piece: str) -> bool:
    return piece[0].islower() and piece[-1].isupper() and piece[:-1] != "c"  # but for McIvor


def _meant(form: str, survey: Survey) -> str | None:
    """The common word of which this is a likely misreading."""
    shares, lower = vocabulary(survey.language).shares, form.lower()
    proper = has_proper_case(form)
    if not shares or len(form) < 2 or form.isupper() or _MEASURE.fullmatch(form):
        return None
    usual = shares.get(lower, 0) if proper else 0
    if proper:
        rate = survey.counts[form] / survey.index.word_count
        if len(form) < 3 or rate < EXCESS * usual or lower in _short_words():
            return None
    least = max(NAME_SHARE if form.istitle() else MEANT_SHARE, MEANT_ODDS * usual)
    guesses = [
        (shares[word.lower()] * rate, word)
        for at, letter in enumerate(form)
        for seen, meant, rate in _confusions().get(letter, ())
        if form.startswith(seen, at)
        and shares.get((word := form[:at] + meant + form[at + len(seen) :]).lower(), 0) > least
        and has_proper_case(word)
        and word.lower() != lower
        and not (word.islower() and word in vocabulary(survey.language).names)
    ]
    return max(guesses)[1] if guesses else None


@cache
def _short_words() -> frozenset[str]:
    return frozenset().union(*FUNCTION_WORDS.values())


@cache
def _confusions() -> dict[str, list[tuple[str, str, float]]]:
    """Those within a word that no writer makes on purpose, by the first letter seen."""

    def telling(confusion: Confusion) -> bool:
        within = confusion.seen.isalnum() and confusion.meant.isalpha()
        return within and not (is_spelling(confusion) or swaps_vowels(confusion))

    model, by_letter = load_model(), defaultdict(list)
    for confusion in filter(telling, model.commonest[:CONFUSIONS]):
        by_letter[confusion.seen[0]].append((*confusion, model.rate(confusion)))
    return by_letter


def _by_book(survey: Survey, forms: list[str], learnt: str) -> Iterator[Finding]:
    """Dialect, jargon and old spelling: right in their book, but the model will speak them."""
    groups: defaultdict[int, list[tuple[str, Hits]]] = defaultdict(list)
    for form in forms:
        hits, example = survey.find(form)
        if example and not example.before.endswith("'"):  # the rest of a word: ma'amselle
            groups[int(hits.by_book.argmax())].append((form, hits))
    for number, group in groups.items():
        together = Hits(survey.index)
        together.by_book = sum((hits.by_book for _, hits in group), together.by_book)
        example = survey.find(group[0][0])[1]
        book, listed = survey.index.book(number), ", ".join(form for form, _ in group[:6])
        headline = f"Not in the dictionary, and each {learnt}: {listed}"
        headline += f", and {len(group) - 6} more" * (len(group) > 6)
        mend = excluding([book], f"its spelling: {listed}")
        yield survey.finding(
            "spelling", listed, headline, together, example, mend, gravity=-0.5, cleaning=False
        )
