"""Finding the words that a misreading could have come from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import filterfalse

import numpy as np

from cleaners.ocr.confusions import (
    LIGATURES,
    LONGEST_SEEN,
    Confusion,
    has_proper_case,
    is_garbled,
    likeness,
)
from cleaners.ocr.lexicon import load_lexicon
from cleaners.ocr.model import Model
from cleaners.ocr.spellings import Hashes, Index, Indexes, Spellings

# A word that may have been printed, and the confusions that would have misread it.
Candidate = tuple[str, tuple[Confusion, ...]]

# A confusion that is not in the table is guessed at in a garbled word, in one so long that it has
# few neighbours, or where several words suggest the same.
SHORTEST_GUESS, LONG_WORD, LEAST_WITNESSES = 3, 6, 4
LEAST_LIKENESS = 0.015
RUN_TOGETHER_SHARE = 0.0005  # one of two words that are run together is at least this common
_BLOT_FOR_SPACE = re.compile(r"([A-Za-z][a-z]+)[\^•■]([a-z]{2,})")


class Blanks:
    """Words with each letter, and each ligature, left blank in turn: w_ll finds will and well."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words, spellings = words, Spellings(words)
        owners, starts, ends = _spans(spellings, 1, 2)
        letters = spellings.middles(owners, starts, ends)
        wanted = (ends - starts == 1) | np.isin(letters, Spellings(list(LIGATURES)).hashes)
        self.owners, self.letters = owners[wanted], letters[wanted]
        self.sizes = (ends - starts)[wanted]
        self.index = Index(spellings.blanked(self.owners, starts[wanted], ends[wanted]))


@cache
def common_blanks() -> Blanks:
    return Blanks(load_lexicon().common)


@cache
def known_words() -> Index:
    """The lexicon's counted words, in its order."""
    return Index(Spellings(load_lexicon().words).hashes)


def near(words: Sequence[str], blanks: Blanks, model: Model) -> dict[str, list[Candidate]]:
    """For each of these, the words that are one confusion away."""
    spellings = Spellings([word.lower()[: len(word)] for word in words])
    spans = _spans(spellings, 0, LONGEST_SEEN)
    found, rows = blanks.index.find(spellings.blanked(*spans))
    owners, starts, ends = (column[found] for column in spans)

    pairs = _paired(spellings.middles(owners, starts, ends), blanks.letters[rows])
    sizes = spellings.sizes[owners]
    _, kinds, witnesses = np.unique(pairs, return_inverse=True, return_counts=True)
    widths, witnessed = ends - starts, witnesses[kinds] >= LEAST_WITNESSES
    is_name = np.array(list(map(str.istitle, words)), bool)[owners]
    guess = (sizes >= LONG_WORD + 2 * is_name) & (widths + blanks.sizes[rows] <= 3) & (widths > 0)
    guess |= witnessed & (widths < LONGEST_SEEN) & (sizes > SHORTEST_GUESS + widths)
    guess |= np.array([is_garbled(word) for word in words], bool)[owners] & (
        sizes >= SHORTEST_GUESS
    )
    wanted = guess.copy()
    wanted[_listed(model).find(pairs)[0]] = True

    # Equal hashes are in no set order, and the readings must be.
    order = np.flatnonzero(wanted)[np.lexsort((rows[wanted], found[wanted]))]
    columns = owners, starts, ends, blanks.owners[rows], blanks.sizes[rows], guess
    result: dict[str, list[Candidate]] = {}
    for i, start, end, row, size, guessed in zip(
        *(c[order].tolist() for c in columns), strict=True
    ):
        seen = words[i]
        for how in _cases(seen[start:end], blanks.words[row][start : start + size], guessed, model):
            if has_proper_case(word := seen[:start] + how.meant + seen[end:]):
                result.setdefault(seen, []).append((word, (how,)))
    return result


def _spans(spellings: Spellings, least: int, most: int) -> tuple[Indexes, Indexes, Indexes]:
    """Each run of so many letters, as its word, start and end. Only a first letter can be lost."""
    owners, at = spellings.owners, spellings.at
    left = spellings.sizes[owners] - at
    firsts = [np.flatnonzero(left >= size if size else at == 0) for size in range(least, most + 1)]
    sizes = np.repeat(np.arange(least, most + 1), [len(first) for first in firsts])
    first = np.concatenate(firsts)
    return owners[first], at[first], at[first] + sizes


def _paired(seen: Hashes, meant: Hashes) -> Hashes:
    return seen * np.uint64(0x110001) + meant


@lru_cache(maxsize=8)
def _listed(model: Model) -> Index:
    seen, meant = ([side.lower() for side in sides] for sides in zip(*model.rates, strict=True))
    return Index(_paired(Spellings(seen).hashes, Spellings(meant).hashes))


@lru_cache(maxsize=1 << 16)
def _cases(seen: str, meant: str, guess: bool, model: Model) -> list[Confusion]:
    guess = guess and not (len(seen) == LONGEST_SEEN and seen.isalpha())
    found = []
    for form in (meant, meant.capitalize()) if meant.islower() else (meant,):
        if (seen, form) in model.rates or (
            guess
            and (form == meant or not seen.islower())
            and likeness(seen, form) >= LEAST_LIKENESS
        ):
            found.append(Confusion(seen, form))
    return found


def without_strays(seen: str, model: Model) -> Iterator[Candidate]:
    """The words that a garbled one becomes when it loses a character."""
    shares = load_lexicon().shares
    for at, stray in enumerate(seen):
        if not stray.islower() and (word := seen[:at] + seen[at + 1 :]).lower() in shares:
            confusion = Confusion(stray, "")
            if model.rate(confusion) and has_proper_case(word) and not word.isdigit():
                yield word, (confusion,)


def splits(words: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Each of these that may be two words with the space between them lost, and the two."""
    shares, spellings = load_lexicon().shares, Spellings([w.lower()[: len(w)] for w in words])
    owners, at = spellings.owners, spellings.at
    for part in spellings.tails, spellings.heads:
        known, _ = known_words().find(part(owners, at))
        owners, at = owners[known], at[known]
    for i, cut in zip(owners.tolist(), at.tolist(), strict=True):
        first, second = words[i][:cut], words[i][cut:]
        if (cut > 1 or first in "aIA") and (len(second) > 1 or second == "I"):
            share = max(shares.get(first.lower(), 0), shares.get(second.lower(), 0))
            if share > RUN_TOGETHER_SHARE and has_proper_case(first) and has_proper_case(second):
                yield words[i], first, second
    for found in filter(None, map(_BLOT_FOR_SPACE.fullmatch, filterfalse(str.isalpha, words))):
        if min(shares.get(found[1].lower(), 0), shares.get(found[2], 0)) > RUN_TOGETHER_SHARE / 100:
            yield found[0], found[1], found[2]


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
