"""Rejoining words that the end of a line, or a speck, broke in two."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import compress, count
from math import exp
from operator import add

from cleaners.ocr.channel import LONGEST_WORD, OWN_WORD_USES, Channel
from cleaners.ocr.lexicon import load_lexicon
from cleaners.ocr.search import common_blanks, near
from cleaners.ocr.tokens import Fix, Tokens, is_speck

# The kinds of break, as the edits name them.
LINE_END, HYPHEN, SPACE, SPECK = "line-end hyphen", "stray hyphen", "split word", "misread hyphen"
_GAPS = {
    LINE_END: re.compile(r"[-¬‐\u00ad][ \t]*\r?\n[ \t]*|[¬\u00ad] ?"),
    HYPHEN: re.compile(r"- ?"),
    SPACE: re.compile(r" {1,2}|[ \t]*\r?\n[ \t]*"),
    SPECK: re.compile(r"[.,*'\"«»](?:[ \t]*\r?\n)?[ \t]*| [.'-]"),
}

LEAST_ODDS = 8.0  # for one word against two
LEAST_CONFIDENCE = 0.93  # when a letter must change as well
WORD_SHARE = 2e-7  # a piece that is rarer than this is not taken for a word of its own
COMMON_SHARE = 1e-4  # and one that is commoner than this is not taken for half of a misread one
HABITUAL_RATE = 0.001  # of breaks per word, above which they are the scan's and not the author's
COMPOUND_SHARE = 0.01  # of neighbouring words that a writer hyphenates
SPECK_SHARE = 0.1  # of neighbouring words that have a stop or a comma between them
BOOK_WORDS = 100_000  # one use in the book itself counts as this share of the lexicon


@lru_cache(maxsize=4096)
def _kind(gap: str) -> str | None:
    return next((kind for kind, form in _GAPS.items() if form.fullmatch(gap)), None)


def closes_up(first: str, second: str, uses: Mapping[str, int]) -> bool:
    """Whether the hyphen between these, at the end of a line, is there only for the line's sake."""
    shares, a, b = load_lexicon().shares, first.lower(), second.lower()
    if (second[0].isupper() and not first.isupper() and a + b not in shares) or (a + b).isdigit():
        return False
    closed = shares.get(a + b, 0.0) + uses.get(first + second, 0) / BOOK_WORDS
    hyphenated = shares.get(f"{a}-{b}", 0.0) + uses.get(f"{first}-{second}", 0) / BOOK_WORDS
    if closed or hyphenated:
        return closed >= hyphenated
    return min(len(a), len(b)) < 3 or min(shares.get(a, 0), shares.get(b, 0)) < WORD_SHARE


class Breaks:
    """Joins a book's broken words in its `tokens`, and keeps the `fixes` that say so."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.lexicon = tokens, load_lexicon()
        self.fixes: dict[int, Fix] = {}
        self._rates = dict.fromkeys(_GAPS, 0.0)

    def close_line_ends(self) -> None:
        """Close each hyphen at the end of a line, unless the word is a compound."""
        tokens, words, gaps = self.tokens, self.tokens.words, self.tokens.gaps
        hyphens = {gap for gap in set(gaps) if _kind(gap) == LINE_END}
        if not hyphens:
            return
        places = list(compress(count(), map((hyphens | {"-"}).__contains__, gaps)))
        uses = dict(tokens.uses)
        uses.update(Counter(f"{words[i - 1]}-{words[i]}" for i in places if gaps[i] == "-"))
        for i in places:
            at = tokens.preceding(i)
            if (
                gaps[i] != "-"
                and len(words[at]) < LONGEST_WORD
                and closes_up(words[at], words[i], uses)
            ):
                self._join(at, Fix(words[at] + words[i], LINE_END, 1.0))

    def join_pieces(self) -> None:
        """Join each pair of pieces that is likelier one word than two: "dis covered"."""
        words, uses, size = self.tokens.words, self.tokens.uses, self.tokens.size
        found = self._pairs_that_spell_words()
        pairs = Counter((words[i], words[i + 1], kind) for i, kind in found)
        self._estimate_rates(pairs)
        for i, kind in found:
            first, second, rate = words[i], words[i + 1], self._rates[kind]
            if not (first and second and rate):
                continue
            whole = first + second
            chance = (self._share(whole) + uses.get(whole, 0) / size) / 2
            chance *= rate if len(first) > 1 and len(second) > 1 else rate / 10
            apart = self.lexicon.chance(first.lower()) * self.lexicon.chance(second.lower())
            habit = 0.0  # an author who writes "any thing" does so again and again
            if rate < HABITUAL_RATE or not self._has_fragment(first, second):
                habit = max(pairs[first, second, kind] - 1 - 4 * chance * size, 0) / size
            if chance > max(apart / 100, habit / 10):
                odds = self._odds(i, kind, whole, chance, apart, habit)
                if odds > LEAST_ODDS:
                    self._join(i, Fix(whole, kind, odds / (1 + odds)))

    def join_misread_pieces(self, channel: Channel) -> None:
        """Join pieces that make a word once a confusion is undone: "thei e", "con siderahle"."""
        words, gaps, uses = self.tokens.words, self.tokens.gaps, self.tokens.uses
        pieces = {w for w in channel.unknown if uses[w] <= OWN_WORD_USES} - channel.respelt.keys()
        pieces.update("bcdefghijklmnopqrstuvwxyz1")
        for i in sorted({i - back for i in self.tokens.places(pieces) for back in (0, 1)}):
            first, second, gap = words[i], words[i + 1], gaps[i + 1]
            if not first or not second[:1].islower() or len(first + second) > LONGEST_WORD:
                continue
            kind = SPECK if gap != "-" and is_speck(gap) else _kind(gap)
            if kind and kind != LINE_END and (options := self._joined(i, kind, channel)):
                apart = _uses_apart(first, channel) * _uses_apart(second, channel) / channel.size**2
                odds = [self._odds(i, kind, word, chance, apart) for word, chance, _ in options]
                word, _, rule = options[odds.index(max(odds))]
                if (confidence := max(odds) / (1 + sum(odds))) > LEAST_CONFIDENCE:
                    self._join(i, Fix(word, f"{kind}, {rule}", confidence))

    def _joined(self, i: int, kind: str, channel: Channel) -> list[tuple[str, float, str]]:
        """The words that this piece and the next may be, with the chance of each and its rule."""
        first, second = self.tokens.words[i : i + 2]
        gap, blanks, found = self.tokens.gaps[i + 1], common_blanks(), []
        if len(first) > 1 and len(second) > 1 and self._share(first + second):
            return []
        if gap == " " or is_speck(gap):  # the gap is part of a broken letter
            for word, (how,) in near(first + gap + second, blanks, channel.model, len(first)):
                if gap in how.seen and how.seen != " ":
                    found.append((word, how, 1.0))
        rate = self._rates[kind]
        if rate > HABITUAL_RATE and max(self._share(first), self._share(second)) < COMMON_SHARE:
            found += [(w, how, rate) for w, (how,) in near(first + second, blanks, channel.model)]
        return [
            (word, rate * channel.rate(how) * channel.printed(word) / channel.size, str(how))
            for word, how, rate in found
            if word != first and word != second
        ]

    def _pairs_that_spell_words(self) -> list[tuple[int, str]]:
        words, gaps, forms = self.tokens.words, self.tokens.gaps, self.lexicon.forms
        names = {w for w, n in self.tokens.uses.items() if n > 1 and w not in forms and w.istitle()}
        # Copying the lexicon costs as much as reading a chapter, so a short text does without.
        wholes = forms | names if len(words) > len(forms) / 10 else forms
        return [
            (i, kind)
            for i in compress(count(), map(wholes.__contains__, map(add, words, words[1:])))
            if words[i] and words[i + 1] and not words[i].isdigit()
            if (kind := _kind(gaps[i + 1])) and kind != LINE_END
        ]

    def _estimate_rates(self, pairs: Mapping[tuple[str, str, str], int]) -> None:
        """From the pairs that can only be one word, how often the book has each kind of break."""
        shown = Counter(
            kind
            for first, second, kind in pairs
            if len(first) > 1 and self._has_fragment(first, second)
            if self._share(first + second) > WORD_SHARE and not self._share(f"{first}-{second}")
        )
        # About one word in four is long enough to break, and it can break in two places.
        for kind, n in ((kind, shown[kind]) for kind in _GAPS):
            self._rates[kind] = (2 * n * n / (n + 3) + 0.01) / self.tokens.size
        if self._rates[HYPHEN] < HABITUAL_RATE:
            self._rates[HYPHEN] = 0.0

    def _odds(
        self, i: int, kind: str, whole: str, chance: float, apart: float, habit: float = 0.0
    ) -> float:
        """For this piece and the next being `whole`, with the words on either side in view."""
        tokens, affinity = self.tokens, self.lexicon.affinity
        left, right = tokens.before(i).lower(), tokens.after(i + 1).lower()
        a, b, whole = tokens.words[i].lower(), tokens.words[i + 1].lower(), whole.lower()
        apart *= SPECK_SHARE if kind == SPECK else exp(affinity(a, b))
        if kind == HYPHEN:
            apart = COMPOUND_SHARE * apart + self._share(f"{a}-{b}")
        fit = (
            affinity(left, whole) + affinity(whole, right) - affinity(left, a) - affinity(b, right)
        )
        return chance * exp(fit) / (apart + habit + 1e-16)

    def _share(self, word: str) -> float:
        return self.lexicon.shares.get(word.lower(), 0.0)

    def _has_fragment(self, first: str, second: str) -> bool:
        return self._share(first) < WORD_SHARE or self._share(second) < WORD_SHARE

    def _join(self, i: int, fix: Fix) -> None:
        self.tokens.join(i, fix.word)
        self.fixes[i] = fix


def _uses_apart(word: str, channel: Channel) -> float:
    """How often the book would have this as a word of its own, read rightly or not."""
    suspect = channel.suspects.get(word)
    return suspect.innocent + suspect.expected if suspect else channel.innocent_uses(word)
