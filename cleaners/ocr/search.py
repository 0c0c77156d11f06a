"""Finding the words that a misreading could have come from."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from cleaners.ocr.confusions import (
    LIGATURES,
    LONGEST_SEEN,
    RUN_TOGETHER,
    Confusion,
    has_proper_case,
    likeness,
)
from cleaners.ocr.lexicon import load_lexicon
from cleaners.ocr.model import Model

# A word that may have been printed, and the confusions that would have misread it.
Candidate = tuple[str, tuple[Confusion, ...]]
Blanks = dict[str, str]

SHORTEST_GUESS = 3  # in a shorter word, changing any letter at will makes dozens of others
LEAST_LIKENESS = 0.015
RUN_TOGETHER_SHARE = 0.0005  # one of two words that are run together is at least this common


def blanks_in(words: Iterable[str]) -> Blanks:
    """What can fill a blank in these words: "w_ll" gives "i e a"."""
    blanks: Blanks = {}
    for word in words:
        for at, letter in enumerate(word):
            key = f"{word[:at]}_{word[at + 1 :]}"
            blanks[key] = f"{blanks[key]} {letter}" if key in blanks else letter
            if (pair := word[at : at + 2]) in LIGATURES:
                key = f"{word[:at]}_{word[at + 2 :]}"
                blanks[key] = f"{blanks[key]} {pair}" if key in blanks else pair
    return blanks


@cache
def common_blanks() -> Blanks:
    return blanks_in(load_lexicon().common)


def near(seen: str, blanks: Blanks, model: Model, at: int | None = None) -> list[Candidate]:
    """The words that are one confusion away: anywhere, or in the letters that cover `at`."""
    lower, get, found = seen.lower(), blanks.get, []
    guess = len(seen) >= SHORTEST_GUESS
    for start, end in _spans(len(seen), at):
        if fillers := get(f"{lower[:start]}_{lower[end:]}"):
            for confusion in _confusions(seen[start:end], fillers, guess, model):
                word = seen[:start] + confusion[1] + seen[end:]
                if has_proper_case(word):
                    found.append((word, (confusion,)))
    return found  # type: ignore[return-value]


@lru_cache(maxsize=1024)
def _spans(size: int, at: int | None) -> list[tuple[int, int]]:
    spans = [(s, e) for s in range(size) for e in range(s + 1, min(s + LONGEST_SEEN, size) + 1)]
    return [(0, 0), *spans] if at is None else [(s, e) for s, e in spans if s <= at < e]


@lru_cache(maxsize=1 << 16)
def _confusions(seen: str, fillers: str, guess: bool, model: Model) -> tuple[Confusion, ...]:
    guess = guess and not (len(seen) == LONGEST_SEEN and seen.isalpha())
    return tuple(c for meant in fillers.split() for c in _cases(seen, meant, guess, model))


@lru_cache(maxsize=1 << 16)
def _cases(seen: str, meant: str, guess: bool, model: Model) -> list[Confusion]:
    found = []
    for form in dict.fromkeys((meant, meant.capitalize())):
        if (seen, form) in model.rates:
            found.append(Confusion(seen, form))
        elif guess and (form == meant or not seen.islower()):
            confusion = Confusion(seen, form)
            found += [confusion] * (likeness(confusion) >= LEAST_LIKENESS)
    return found


def without_strays(seen: str, model: Model) -> Iterator[Candidate]:
    """The words that a garbled one becomes when it loses a character."""
    shares = load_lexicon().shares
    for at, stray in enumerate(seen):
        if not stray.islower() and (word := seen[:at] + seen[at + 1 :]).lower() in shares:
            confusion = Confusion(stray, "")
            if model.rate(confusion) and has_proper_case(word) and not word.isdigit():
                yield word, (confusion,)


def splits(seen: str) -> Iterator[Candidate]:
    """Two words with the space between them lost."""
    shares, lower = load_lexicon().shares, seen.lower()
    for at in range(1 if seen[0] in "aIA" else 2, len(seen) - (seen[-1] != "I")):
        if (first := shares.get(lower[:at])) and (second := shares.get(lower[at:])):
            pair = seen[:at], seen[at:]
            if max(first, second) > RUN_TOGETHER_SHARE and all(map(has_proper_case, pair)):
                yield " ".join(pair), (RUN_TOGETHER,)


def undone(seen: str, confusions: Iterable[Confusion]) -> Iterator[Candidate]:
    """The letters, word or not, with one of these confusions undone in one place or in many."""
    for confusion in [c for c in confusions if c[0] in seen]:
        old, new = confusion
        parts = seen.split(old)
        places = len(parts) - 1
        if places > 1:
            yield new.join(parts), (confusion,) * places
        for at in range(1, places + 1):
            yield old.join(parts[:at]) + new + old.join(parts[at:]), (confusion,)
            if places > 2:  # "fatisfaction" has a real f among its long esses
                yield new.join(parts[:at]) + old + new.join(parts[at:]), (confusion,) * (places - 1)


@lru_cache(maxsize=1 << 12)
def twins(confusion: Confusion, commonest: int) -> list[tuple[float, str, str]]:
    """Real words that this confusion makes of the commonest, with how much commoner those are.

    The rows are (ratio, seen, meant), from the highest ratio down.
    """
    lexicon, found = load_lexicon(), []
    for word in _words_with(confusion.meant, commonest):
        for seen in misread(word, confusion):
            if (share := lexicon.shares.get(seen.lower())) and has_proper_case(seen):
                meant = lexicon.shares[word.lower()] * lexicon.case_share(word)
                found.append((meant / (share * lexicon.case_share(seen)), seen, word))
    return sorted(found, reverse=True)


@lru_cache(maxsize=1024)
def _words_with(letters: str, commonest: int) -> list[str]:
    lower = letters.lower()
    # A long word is seldom one confusion away from another.
    words = [word for word in load_lexicon().common[:commonest] if lower in word and len(word) < 8]
    return [form for form in words + [word.capitalize() for word in words] if letters in form]


def misread(word: str, confusion: Confusion) -> Iterator[str]:
    """What this confusion makes of a word, in each place where it can strike."""
    seen, meant = confusion
    at = word.find(meant) if meant else -1
    while at == 0 or (at > 0 and seen):
        if result := word[:at] + seen + word[at + len(meant) :]:
            yield result
        at = word.find(meant, at + 1)
