"""Rejoining words that the end of a line, or a speck, broke in two."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from cleaners.ocr.channel import OWN_WORD_USES, Channel
from cleaners.ocr.confusions import Confusion, is_spelling
from cleaners.ocr.lexicon import load_lexicon
from cleaners.ocr.search import common_blanks, known_words, near
from cleaners.ocr.spellings import LONGEST_WORD, Index, Indexes, Spellings
from cleaners.ocr.tokens import Fix, Tokens, is_speck

# The kinds of break, as the edits name them.
LINE_END, HYPHEN, SPACE, SPECK = "line-end hyphen", "stray hyphen", "split word", "misread hyphen"
_GAPS = {
    LINE_END: re.compile(r"[-¬‐\u00ad][ \t\\|■]*\r?\n[ \t]*(?:[\"“\\|^■] )?|[¬\u00ad] ?"),
    HYPHEN: re.compile(r"- ?"),
    SPACE: re.compile(r" {1,2}|[ \t]*\r?\n[ \t]*"),
    SPECK: re.compile(r"[.,*'\"«»](?:[ \t]*\r?\n)?[ \t]*| [.'-]"),
}

LEAST_ODDS = 8.0  # for one word against two
LEAST_CONFIDENCE = 0.93  # when a letter must change as well
WORD_SHARE = 2e-7  # a piece that is rarer than this is not taken for a word of its own
COMMON_SHARE = 1e-4  # and one that is commoner than this is not taken for half of a misread one
SMALL_WORDS, LONGEST_WITH_SMALL_WORD = 60, 7  # `the n` may be one word, but not `the rnoming`
HABITUAL_RATE = 0.001  # of breaks per word, above which they are the scan's and not the author's
COMPOUND_SHARE = 0.01  # of neighbouring words that a writer hyphenates
SPECK_SHARE = 0.1  # of neighbouring words that have a stop or a comma between them
BOOK_WORDS = 100_000  # one use in the book itself counts as this share of the lexicon


@lru_cache(maxsize=4096)
def _kind(gap: str) -> str | None:
    return next((kind for kind, form in _GAPS.items() if form.fullmatch(gap)), None)


def _closes_up(first: str, second: str, uses: Mapping[str, int], habitual: bool) -> bool:
    """Whether the hyphen between these, at the end of a line, is there only for the line's sake."""
    shares, a, b = load_lexicon().shares, first.lower(), second.lower()
    if (second[0].isupper() and not first.isupper() and a + b not in shares) or (a + b).isdigit():
        return False
    closed = shares.get(a + b, 0.0) + uses.get(first + second, 0) / BOOK_WORDS
    hyphenated = shares.get(f"{a}-{b}", 0.0) + uses.get(f"{first}-{second}", 0) / BOOK_WORDS
    if closed or hyphenated or not habitual:
        return closed > hyphenated * (1 if habitual else LEAST_ODDS)
    return min(len(a), len(b)) < 3 or min(shares.get(a, 0), shares.get(b, 0)) < WORD_SHARE


class _Option(NamedTuple):
    """The word at this index and the next may be one."""

    at: int
    kind: str
    whole: str
    chance: float  # that the one word was printed, and broken so
    apart: float  # that the two were, were they unrelated
    habit: float = 0.0  # or that the author writes them so
    rule: str = ""


class Breaks:
    """Joins a book's broken words in its `tokens`."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.lexicon = tokens, load_lexicon()
        self._rates = dict.fromkeys(_GAPS, 0.0)

    def close_line_ends(self) -> None:
        """Close each hyphen at the end of a line, unless the word is a compound."""
        tokens = self.tokens
        if not len(at := self._before(lambda gap: _kind(gap) == LINE_END)):
            return
        compounds = self._before("-".__eq__)
        uses = dict.copy(tokens.uses)
        uses.update(Counter(f"{a}-{b}" for _, a, b, _ in self._pairs(compounds)))
        tokens.join(
            {
                i: Fix(first + second, LINE_END, 1.0)
                for i, first, second, _ in self._pairs(at)
                if _closes_up(first, second, uses, len(at) > HABITUAL_RATE * tokens.size)
            }
        )

    def join_pieces(self) -> None:
        """Join each pair of pieces that is likelier one word than two: "dis covered"."""
        uses, size = self.tokens.uses, self.tokens.size
        places = defaultdict[tuple[str, str, str], list[int]](list)
        for i, first, second, gap in self._pairs(self._pairs_that_spell_words()):
            if (kind := _kind(gap)) and kind != LINE_END and not first[-1].isdigit():
                places[first, second, kind].append(i)
        self._estimate_rates(places)
        chances = self.lexicon.chances(piece.lower() for pair in places for piece in pair[:2])
        options = []
        for (first, second, kind), found in places.items():
            whole, rate = first + second, self._rates[kind]
            if whole not in self.lexicon.forms and not (uses[whole] > 1 and whole.istitle()):
                continue
            chance = (self._share(whole) + uses.get(whole, 0) / size) / 2
            chance *= rate if len(first) > 1 and len(second) > 1 else rate / 10
            apart, habit = chances[first.lower()] * chances[second.lower()], 0.0
            # An author who writes "any thing" does so again and again.
            if (
                rate < HABITUAL_RATE
                or min(self._share(first), self._share(second)) > COMMON_SHARE / 2
            ):
                habit = max(len(found) - 1 - 4 * chance * size, 0) / size
            if chance > max(apart / 100, habit / 10):
                options += [_Option(i, kind, whole, chance, apart, habit) for i in found]
        options.sort()
        self.tokens.join(
            {
                option.at: Fix(option.whole, option.kind, round(odds / (1 + odds), 3))
                for option, odds in zip(options, self._odds(options), strict=True)
                if odds > LEAST_ODDS
            }
        )

    def join_misread_pieces(self, channel: Channel) -> None:
        """Join pieces that make a word once a confusion is undone: "thei e", "con siderahle"."""
        options = self._misread_options(channel)
        fixes = {}
        for at, group in groupby(zip(self._odds(options), options, strict=True), lambda r: r[1].at):
            rivals = list(group)
            odds, best = max(rivals)
            if (confidence := odds / (1 + sum(row[0] for row in rivals))) > LEAST_CONFIDENCE:
                fixes[at] = Fix(best.whole, f"{best.kind}, {best.rule}", round(confidence, 3))
        self.tokens.join(fixes)

    def _misread_options(self, channel: Channel) -> list[_Option]:
        tokens, share = self.tokens, self._share
        pieces = [
            w
            for w in channel.unknown
            if channel.uses[w] <= OWN_WORD_USES and w not in channel.respelt
        ]
        is_piece = tokens.among([*pieces, *"bcdefghijklmnopqrstuvwxyz1"])
        sizes = tokens.ends[1:] - tokens.starts[:-1]
        is_small = tokens.among(self.lexicon.common[:SMALL_WORDS])
        is_apart = (is_small[1:] | is_small[:-1]) & (sizes > LONGEST_WITH_SMALL_WORD)
        at = np.flatnonzero((is_piece[1:] | is_piece[:-1]) & (sizes <= LONGEST_WORD) & ~is_apart)
        tries = []
        for i, first, second, gap in self._pairs(at):
            kind = SPECK if gap != "-" and is_speck(gap) else _kind(gap)
            if not kind or kind == LINE_END or not second[0].islower() or first[0] in "£$":
                continue
            if len(first) > 1 and len(second) > 1 and share(first + second):
                continue
            if gap == " " or is_speck(gap):  # the gap may be part of a broken letter
                tries.append((i, kind, first, gap, second))
            if (
                self._rates[kind] > HABITUAL_RATE
                and max(share(first), share(second)) < COMMON_SHARE
            ):
                tries.append((i, kind, first, "", second))
        spellings = list({first + gap + second: None for _, _, first, gap, second in tries})
        found, options = near(spellings, common_blanks(), channel.model), []
        for i, kind, first, gap, second in tries:
            for word, (how,) in found.get(first + gap + second, ()):
                without_gap = Confusion(how.seen.replace(gap, ""), how.meant)
                is_new = word not in (first, second) and how.seen != " "
                if gap in how.seen and is_new and not (gap and is_spelling(without_gap)):
                    chance = channel.rate(how) * channel.printed(word) / channel.size
                    chance *= 1.0 if gap else self._rates[kind]
                    apart = _share_apart(first, channel) * _share_apart(second, channel)
                    options.append(_Option(i, kind, word, chance, apart, rule=str(how)))
        return options

    def _before(self, test: Callable[[str], bool]) -> Indexes:
        """The words that a gap of this sort parts from the next."""
        return np.flatnonzero(self.tokens.of_gaps(test)[1:-1])

    def _pairs(self, at: Indexes) -> Iterator[tuple[int, str, str, str]]:
        """Each index, with its word, the next word and the gap between."""
        tokens = self.tokens
        return zip(
            at.tolist(), tokens.words(at), tokens.words(at + 1), tokens.gaps(at + 1), strict=True
        )

    def _pairs_that_spell_words(self) -> Indexes:
        tokens = self.tokens
        forms = self.lexicon.forms
        names = [
            w[:LONGEST_WORD].lower() for w, n in tokens.uses.items() if n > 1 and w not in forms
        ]
        spellings = Spellings([word[:LONGEST_WORD].lower() for word in tokens.vocabulary])
        joined = spellings.joined(tokens.ids[:-1], tokens.ids[1:])
        indexes = known_words(), Index(Spellings(names).hashes)
        return np.union1d(*(index.find(joined)[0] for index in indexes))

    def _estimate_rates(self, pairs: Iterable[tuple[str, str, str]]) -> None:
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

    def _odds(self, options: Sequence[_Option]) -> list[float]:
        """For each option against the two words, with the words on either side in view."""
        if not options:
            return []
        tokens, lexicon = self.tokens, self.lexicon
        at, kinds, wholes, chance, apart, habit, _ = map(np.array, zip(*options, strict=True))
        firsts, seconds = tokens.words(at), tokens.words(at + 1)
        a, b, whole = map(lexicon.rows, (firsts, seconds, wholes.tolist()))
        left, right = map(lexicon.rows, tokens.neighbours(at, at + 1))
        apart *= np.where(kinds == SPECK, SPECK_SHARE, np.exp(lexicon.affinity(a, b)))
        for n in np.flatnonzero(kinds == HYPHEN):
            apart[n] = COMPOUND_SHARE * apart[n] + self._share(f"{firsts[n]}-{seconds[n]}")
        fit = lexicon.fit(left, whole, whole, right) - lexicon.fit(left, a, b, right)
        odds: list[float] = (chance * np.exp(fit) / (apart + habit + 1e-16)).tolist()
        return odds

    def _share(self, word: str) -> float:
        return self.lexicon.shares.get(word.lower(), 0.0)

    def _has_fragment(self, first: str, second: str) -> bool:
        return self._share(first) < WORD_SHARE or self._share(second) < WORD_SHARE


def _share_apart(word: str, channel: Channel) -> float:
    """The share of the book that this would be as a word of its own, read rightly or not."""
    suspect = channel.suspects.get(word)
    uses = suspect.innocent + suspect.expected if suspect else channel.innocent_uses(word)
    return uses / channel.size
