"""What English words there are, how common each is, and which go together.

The counts in `data/` are made by `scripts/count_words.py`. They are loaded only for a damaged book.
"""

import math
from array import array
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from cleaners.ocr.confusions import old_spelling_key

DATA = Path(__file__).parent / "data"

RARE = "<rare>"  # in the pairs, stands for any word with fewer uses than RARE_BELOW
RARE_BELOW = 60
SPELLING_ORDER = 4
COMMON_WORDS = 24_000  # they are 99% of a book's words

DICTIONARY_USES = 0.3  # credited to a word that only the dictionary has
# A word that few books use is a name or one author's dialect: however often they use it, it is
# unlikely in the next book. Its count is capped at this many times its books, squared.
USES_PER_BOOK = 1.5

# Shares of a proofread book's words.
UNSEEN_SHARE = 0.003  # in no other book
NUMBER_SHARE = 0.002
ALL_CAPITALS_SHARE = 0.01
OPENING_SHARE = 0.07  # first in a sentence
ENDINGS, ENDING_SHARE = ("s", "d", "ll", "st"), 0.002  # any word may take one: bailiff's, vex'd

UNSEEN_LETTER_COST = 11.0  # nats, for a character that no word has
MAX_SPELLING_COST = 200.0  # keeps the chance of a line of noise above zero
PAIR_PRIOR = 0.7  # how many uses of a pair the guess from word classes is worth


def has_lexicon(language: str) -> bool:
    """Whether OCR repair knows this language. For any other it is off."""
    return language == "en"


def letter_runs(word: str) -> list[str]:
    """Each letter of the word, and its end, with the letters before it."""
    text = " " * (SPELLING_ORDER - 1) + word + " "
    return [text[start : start + SPELLING_ORDER] for start in range(len(word) + 1)]


class _RunCosts(dict[str, float]):
    """A back-off model of spelling: minus the log of the chance of a run's last letter."""

    def __init__(self, rows: Iterable[tuple[str, float, float]]) -> None:
        self._back_offs = {}
        for run, cost, back_off in rows:
            self[run], self._back_offs[run] = cost, back_off

    def __missing__(self, run: str) -> float:
        return self._back_offs.get(run[:-1], 0.0) + self[run[1:]] if run else UNSEEN_LETTER_COST


class Lexicon:
    """pyspellchecker's dictionary and the counts of proofread books. Words are in lower case."""

    def __init__(self) -> None:
        import polars as pl
        from spellchecker import SpellChecker

        table = pl.read_parquet(DATA / "words.parquet")
        words: list[str] = table["word"].to_list()
        self._counts: list[int] = table["count"].to_list()
        self._total = sum(self._counts)
        self._ids = dict(zip(words, range(len(words)), strict=True))
        self._rare = self._ids[RARE]
        self._classed = (table["count"] >= RARE_BELOW).sum()  # ids from here on are of rare words
        self._capital_shares = (table["capital_percent"] / 100).clip(0.004, 0.99).to_list()

        self.dictionary = SpellChecker().word_frequency.dictionary
        self.shares = dict.fromkeys(self.dictionary, DICTIONARY_USES / self._total)
        capped = pl.min_horizontal("count", USES_PER_BOOK * pl.col("books") ** 2) / self._total
        self.shares.update(zip(words, table.select(capped).to_series().to_list(), strict=True))
        self.forms = {*words, *map(str.capitalize, words)}  # as they stand in a sentence
        self.common = [word for word in words[:COMMON_WORDS] if word.replace("'", "").isalpha()]
        self.old_spellings = {old_spelling_key(word): word for word in reversed(self.common)}

        pairs = pl.read_parquet(DATA / "pairs.parquet")
        self._seconds = array("i", pairs["second_step"].cum_sum().to_list())
        self._pair_counts = array("i", pairs["count"].to_list())
        self._rows = pairs["first"].search_sorted(pl.Series(range(len(words) + 1))).to_list()
        self._run_costs = _RunCosts(pl.read_parquet(DATA / "spelling.parquet").iter_rows())

        self.affinity = lru_cache(maxsize=1 << 17)(self._affinity)
        self.case_share = lru_cache(maxsize=1 << 15)(self._case_share)
        self._class_odds = cache(self._odds_of_classes)

    def chance(self, word: str) -> float:
        """The share of a proofread book's words that would be this one, known or not."""
        if share := self.shares.get(word):
            return share
        if word.isdigit():
            return NUMBER_SHARE / 10.0 ** min(len(word), 9)
        stem, _, ending = word.rpartition("'")
        if stem in self.shares and ending in ENDINGS:
            return ENDING_SHARE * self.shares[stem]
        return UNSEEN_SHARE * math.exp(-min(self.spelling_cost(word), MAX_SPELLING_COST))

    def spelling_cost(self, word: str) -> float:
        """How unlike an English word these letters are: minus the log of their chance."""
        return sum(map(self._run_costs.__getitem__, letter_runs(word)))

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

    def _affinity(self, first: str, second: str) -> float:
        """The log of how much more often than by chance the one word follows the other."""
        ids, rare, classed = self._ids, self._rare, self._classed
        a, b = ids.get(first), ids.get(second)
        if a is None:
            a = ids["20"] if first.isdigit() else rare
        if b is None:
            b = ids["20"] if second.isdigit() else rare
        # The guess is how the commoner of the two goes with rare words at large.
        if a != rare and (a < b or b == rare):
            guess = self._class_odds(a, rare) if a < classed else 1.0
        else:
            guess = self._class_odds(rare, b) if b < classed and b != rare else 1.0
        if a == rare or b == rare:
            return math.log(guess)
        by_chance = self._counts[a] * self._counts[b] / self._total
        # Pairs that were seen once are not stored, so none stored means none or one.
        uses = self._uses(a, b) or min(by_chance * guess, 1.0) / 3
        return math.log((uses + PAIR_PRIOR * guess) / (by_chance + PAIR_PRIOR))

    def _odds_of_classes(self, a: int, b: int) -> float:
        return (self._uses(a, b) + 1) / (self._counts[a] * self._counts[b] / self._total + 1)

    def _uses(self, a: int, b: int) -> int:
        end = self._rows[a + 1]
        at = bisect_left(self._seconds, b, self._rows[a], end)
        return self._pair_counts[at] if at < end and self._seconds[at] == b else 0


@cache
def load_lexicon() -> Lexicon:
    return Lexicon()
