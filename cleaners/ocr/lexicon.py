"""What English words there are, how common each is, and which go together.

The counts in `data/` are made by `scripts/count_words.py`. They are loaded only for a damaged book.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from cleaners.ocr.confusions import old_spelling_key
from cleaners.ocr.letters import Letters
from cleaners.ocr.spellings import Floats, Indexes

DATA = Path(__file__).parent / "data"

RARE = "<rare>"  # in the pairs, stands for any word with fewer uses than RARE_BELOW
RARE_BELOW = 60
COMMON_WORDS = 24_000  # they are 99% of a book's words

NAME_SHARE = 0.4  # a word that has a capital this often in mid-sentence is a name
DICTIONARY_USES = 0.3  # credited to a word that only the dictionary has
# A word that few books use is a name or one author's dialect: however often they use it, it is
# unlikely in the next book. Its count is capped at this many times its books, squared.
USES_PER_BOOK = 1.5
LEAST_BOOKS = 4

# Shares of a proofread book's words.
UNSEEN_SHARE = 0.003  # in no other book
NUMBER_SHARE = 0.002
ALL_CAPITALS_SHARE = 0.01
OPENING_SHARE = 0.07  # first in a sentence
ENDINGS, ENDING_SHARE = ("s", "d", "ll", "st"), 0.002  # any word may take one: bailiff's, vex'd

_OLD_VERB = re.compile(r"(.{3,}?)(?:est|eth|(?<=[hkpsx])t)")  # delightest, knockt

MAX_SPELLING_COST = 200.0  # keeps the chance of a line of noise above zero
PAIR_PRIOR = 0.7  # how many uses of a pair the guess from word classes is worth


def has_lexicon(language: str) -> bool:
    """Whether OCR repair knows this language. For any other it is off."""
    return language == "en"


class Lexicon:
    """pyspellchecker's dictionary and the counts of proofread books. Words are in lower case."""

    def __init__(self) -> None:
        import polars as pl
        from spellchecker import SpellChecker

        table = pl.read_parquet(DATA / "words.parquet", glob=False)
        words: list[str] = table["word"].to_list()
        self.words = words
        self._counts = table["count"].to_numpy().astype(float)
        self._total = float(self._counts.sum())
        self._ids = dict(zip(words, range(len(words)), strict=True))
        self._rare = self._ids[RARE]
        # What goes with a word that so few books have is one author's habit.
        self._paired = ((table["books"] >= LEAST_BOOKS) | (table["word"] == RARE)).to_numpy()
        self._capital_shares = (table["capital_percent"] / 100).clip(0.004, 0.99).to_list()

        self.dictionary = SpellChecker().word_frequency.dictionary
        self.shares = dict.fromkeys(self.dictionary, DICTIONARY_USES / self._total)
        capped = pl.min_horizontal("count", USES_PER_BOOK * pl.col("books") ** 2) / self._total
        self.shares.update(zip(words, table.select(capped).to_series().to_list(), strict=True))
        self.forms = {*words, *map(str.capitalize, words)}  # as they stand in a sentence
        self.common = [word for word in words[:COMMON_WORDS] if word.replace("'", "").isalpha()]
        self.old_spellings = {old_spelling_key(word): word for word in reversed(self.common)}

        pairs = pl.read_parquet(DATA / "pairs.parquet", glob=False)
        firsts = pairs["first"].to_numpy().astype(np.intp)
        self._pairs = firsts * len(words) + pairs["second_step"].to_numpy().cumsum()
        self._pair_counts = pairs["count"].to_numpy()
        # How each common word goes with rare words at large: before them, and after.
        common = np.flatnonzero(self._counts >= RARE_BELOW)
        rare = np.full_like(common, self._rare)
        self._before_rare, self._after_rare = np.ones((2, len(words)))
        for odds, a, b in (self._before_rare, common, rare), (self._after_rare, rare, common):
            odds[common] = (self._uses(a, b) + 1) / (self._by_chance(a, b) + 1)
            odds[self._rare] = 1.0
        self.letters = Letters(pl.read_parquet(DATA / "spelling.parquet", glob=False).iter_rows())

        self.case_share = lru_cache(maxsize=1 << 15)(self._case_share)

    def chances(self, words: Iterable[str]) -> dict[str, float]:
        """The share of a proofread book's words that would be each of these, known or not."""
        shares = self.shares
        found = {word: shares.get(word, 0.0) for word in words}
        unknown = [word for word, share in found.items() if not share]
        spelt = UNSEEN_SHARE * np.exp(-self.letters.costs(unknown).clip(max=MAX_SPELLING_COST))
        for word, chance in zip(unknown, spelt.tolist(), strict=True):
            stem, _, ending = word.rpartition("'")
            if word.isdigit():
                chance = NUMBER_SHARE / 10.0 ** min(len(word), 9)
            elif stem in shares and ending in ENDINGS:
                chance = ENDING_SHARE * shares[stem]
            elif (verb := _OLD_VERB.fullmatch(word)) and (past := shares.get(f"{verb[1]}ed")):
                chance = max(chance, ENDING_SHARE * past)
            found[word] = chance
        return found

    def capital_share(self, word: str) -> float:
        """How often the word has a capital in the middle of a sentence."""
        if (i := self._ids.get(word)) is None:
            return 0.1 if word in self.shares else 0.5
        return float(self._capital_shares[i])

    def _case_share(self, form: str) -> float:
        """Of all the uses of a word, the share that have this form's capitals, or lack of them."""
        if not form[0].isalpha():
            return 1.0
        if form[1:].isupper():
            return ALL_CAPITALS_SHARE
        share = self.capital_share(form.lower())
        share += (1 - share) * OPENING_SHARE
        return share if form[0].isupper() else 1 - share

    def rows(self, words: Iterable[str]) -> Indexes:
        """What `affinity` knows these words by, whatever their case. All numbers are alike."""
        get, rare, number = self._ids.get, self._rare, self._ids["20"]
        rows = [get(word, number if word.isdigit() else rare) for word in map(str.lower, words)]
        return np.where(self._paired[rows], np.array(rows, np.intp), rare)

    def affinity(self, a: Indexes, b: Indexes) -> Floats:
        """The log of how much more often than by chance each `b` follows its `a`."""
        a_rare, b_rare = a == self._rare, b == self._rare
        # The guess is how the commoner of the two goes with rare words at large.
        guess = np.where(~a_rare & ((a < b) | b_rare), self._before_rare[a], self._after_rare[b])
        by_chance, uses = self._by_chance(a, b), self._uses(a, b)
        # Pairs that were seen once are not stored, so none stored means none or one.
        uses = np.where(uses, uses, np.minimum(by_chance * guess, 1.0) / 3)
        odds = (uses + PAIR_PRIOR * guess) / (by_chance + PAIR_PRIOR)
        return np.log(np.where(a_rare | b_rare, guess, odds))

    def fit(self, left: Indexes, first: Indexes, last: Indexes, right: Indexes) -> Floats:
        """How well each run of words, from `first` to `last`, suits the words on either side."""
        return self.affinity(left, first) + self.affinity(last, right)

    def _by_chance(self, a: Indexes, b: Indexes) -> Floats:
        return np.asarray(self._counts[a] * self._counts[b] / self._total, np.float64)

    def _uses(self, a: Indexes, b: Indexes) -> Indexes:
        wanted = a * len(self._counts) + b
        at = np.searchsorted(self._pairs, wanted).clip(max=len(self._pairs) - 1)
        return np.where(self._pairs[at] == wanted, self._pair_counts[at], 0)


@cache
def load_lexicon() -> Lexicon:
    return Lexicon()
