"""One book's noisy channel: how often it suffers each confusion, and what its words may have been.

The rates are estimated from the book's own unknown words by expectation-maximisation. A word that
someone could have meant is no evidence for itself: several different words must show a confusion.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import filterfalse
from math import exp, prod
from operator import attrgetter

from cleaners.ocr.confusions import (
    RUN_TOGETHER,
    Confusion,
    has_proper_case,
    is_garbled,
    old_spelling_key,
    swaps_vowels,
)
from cleaners.ocr.lexicon import NAME_SHARE, load_lexicon
from cleaners.ocr.model import TYPICAL_DAMAGE, Model
from cleaners.ocr.search import (
    LEAST_WITNESSES,
    Blanks,
    Candidate,
    common_blanks,
    near,
    splits,
    twins,
    undone,
    without_strays,
)
from cleaners.ocr.spellings import LONGEST_WORD

LEXICON_WORDS = 40_000  # in judging how common a word is, the lexicon weighs as much as this many
OWN_WORD_USES = 3  # a name used this often is a word of the book, whatever the lexicon says
ODD_CASE = 1e-4  # the chance that a writer meant wiU
# Old spelling and dialect bring many more strange words than those that can be recognised as such.
STRANGE_WORDS_PER_RESPELLING = 300

ROUNDS = 2
TELLING = 20  # a spelling says something about rates if it is this many times too common
NOTORIOUS = 300  # with such odds, as tbe has, a spelling is evidence even for itself
PRIOR_STRENGTH = 0.5  # how many misread words the typical rate is worth
PAST_EXPLAINING = 1e-7  # a reading that would explain fewer uses than this explains nothing
STRONG_RATE = 0.001  # a confusion this frequent is also tried twice, and for rare words
RAMPANT_RATE = 0.01  # and one this frequent, beside any other
HIDING_RATE = 0.3
STRONG_CONFUSIONS, DOUBLED_CONFUSIONS = 20, 10
TYPICAL_CONFUSIONS = 50  # tried on real words, even if this book has not shown them
# Only the commonest words are taken to be misread as other real words; more, if it is rampant.
TWIN_WORDS = {False: 500, True: 4000}
EXPLAINED = 0.02  # expected uses, above which a word needs no second confusion to explain it
LEAST_ODDS = 0.01  # no context raises a reading that is less likely than this against another
MAX_SURPRISE = 20
BEST_READINGS = 3

_NO_EVIDENCE: Mapping[Confusion, float] = {}


@dataclass(slots=True)
class Reading:
    """A word that may have been printed, and the confusions that would have misread it."""

    word: str
    confusions: tuple[Confusion, ...]
    printed: float  # how often the book is likely to have it
    expected: float = 0.0  # how often it would be misread so


@dataclass(slots=True)
class Suspect:
    """A spelling in the book that may be a misreading."""

    uses: int
    innocent: float  # how many uses of it an undamaged book of this length would have
    readings: list[Reading]
    notoriety: float = 0.0  # the odds that it is a misreading in any scan, knowing nothing of this
    expected: float = 0.0  # by all its readings
    evidence: Mapping[Confusion, float] | None = None  # its own part in the book's

    @property
    def guilt(self) -> float:
        """The chance that it is a misreading, before looking at its neighbours."""
        return self.expected / (self.expected + self.innocent)

    @property
    def surprise(self) -> float:
        """How many times too common it is. One word can be misread far oftener than its kind."""
        return max(1.0, min(self.uses / (self.innocent + 3), MAX_SURPRISE))


class Channel:
    """Fitted to the words of one book. `suspects` have their best readings, best first."""

    def __init__(self, uses: Counter[str], model: Model) -> None:
        self.uses, self.size = uses, sum(uses.values())
        self.model, self.lexicon = model, load_lexicon()
        self.damage = TYPICAL_DAMAGE / 2
        self.suspects: dict[str, Suspect] = {}
        self._evidence: dict[Confusion, float] = {}
        self._priors: dict[Confusion, tuple[float, float]] = {}
        self._twins: set[tuple[str, str]] = set()
        self._printed: dict[str, float] = {}

        shares = self.lexicon.shares
        self.unknown = [
            word
            for word in filterfalse(self.lexicon.forms.__contains__, uses)
            if not (word.lower() in shares and has_proper_case(word)) and not word.isdigit()
        ]
        self._chances = self.lexicon.chances(map(str.lower, self.unknown))
        self.respelt = self._find_respellings()
        self._respelling = sum(uses[w] for w in self.respelt if w.islower()) / self.size
        words = [word for word in self.unknown if len(word) <= LONGEST_WORD]
        self._suspect_non_words(words)
        self._estimate()
        self._suspect_real_words()
        for _ in range(ROUNDS):
            self._estimate()
        self._look_further([w for w in words if w not in self.respelt])
        self._suspect_real_words()
        self._credit_hidden_words()
        self._narrow()

    def rate(self, confusion: Confusion, own: float = 0.0) -> float:
        """The chance of a confusion in this book, leaving out one word's `own` evidence."""
        if (prior := self._priors.get(confusion)) is None:
            chances = self.size * self.model.chances(confusion) + 1
            prior = self._priors[confusion] = self.model.rate(confusion) / TYPICAL_DAMAGE, chances
        typical, chances = prior[0] * self.damage, prior[1]
        # Books differ a thousandfold in a confusion, so what one shows soon outweighs what is
        # typical; but the first word to show it may be chance, and is not counted in full.
        shown = self._evidence.get(confusion, 0.0) - own
        rate = shown * shown / (shown + 1) / chances
        rate += typical * PRIOR_STRENGTH / (PRIOR_STRENGTH + typical * chances)
        return rate if rate < 1 else 1.0

    def support(self, reading: Reading, suspect: Suspect) -> float:
        """How many of the book's other words show the weakest of a reading's confusions."""
        own = suspect.evidence or _NO_EVIDENCE
        return max(min(self._evidence.get(c, 0) - own.get(c, 0) for c in reading.confusions), 0)

    def chance(self, word: str) -> float:
        """The share of a proofread book's words that would be this one, in any case."""
        lower = word.lower()
        known = self.lexicon.shares.get(lower) or self._chances.get(lower)
        return known or self.lexicon.chances([lower])[lower]

    def printed(self, word: str) -> float:
        """How often a word was printed: by the lexicon and by the book itself."""
        if (uses := self._printed.get(word)) is None:
            uses = LEXICON_WORDS * self.chance(word) * self.lexicon.case_share(word)
            uses = (uses + self.uses.get(word, 0)) / (1 + LEXICON_WORDS / self.size)
            self._printed[word] = uses
        return uses

    def innocent_uses(self, word: str) -> float:
        """How many uses of this spelling the book would have had if it were not damaged."""
        lexicon, lower = self.lexicon, word.lower()
        chance = self.chance(word) + 3 * self._respelling * self.respelt.get(word, 0.0)
        if not has_proper_case(word):
            return self.size * chance * ODD_CASE
        if lower not in lexicon.dictionary:
            chance *= 1 + STRANGE_WORDS_PER_RESPELLING * self._respelling
        return self.size * chance * lexicon.case_share(word)

    def _find_respellings(self) -> dict[str, float]:
        """Unknown words that are old spellings of common ones, with the shares of those."""
        modern, shares = self.lexicon.old_spellings, self.lexicon.shares
        keys = ((word, old_spelling_key(word.lower())) for word in self.unknown if word.isalpha())
        return {w: shares[modern[key]] for w, key in keys if key in modern and has_proper_case(w)}

    def _suspect(self, word: str, candidates: Iterable[Candidate]) -> None:
        if readings := [Reading(new, how, self.printed(new)) for new, how in candidates]:
            if (suspect := self.suspects.get(word)) is None:
                suspect = Suspect(self.uses[word], self.innocent_uses(word), [])
                self.suspects[word] = suspect
            suspect.readings += readings
            if suspect.uses > 1:
                typical = self.model.rates.get
                odds = max(r.printed * prod(typical(c, 0) for c in r.confusions) for r in readings)
                suspect.notoriety = max(suspect.notoriety, odds / suspect.innocent)

    def _suspect_non_words(self, words: Sequence[str]) -> None:
        found, capitalised = (
            near(words, common_blanks(), self.model),
            list(filterfalse(str.islower, words)),
        )
        names = [
            word.lower()
            for word in capitalised
            if self.uses[word] >= OWN_WORD_USES and word.istitle() and word.isalpha()
        ]
        as_names = near(capitalised, Blanks(names), self.model)
        for word in words:
            candidates = found.get(word, []) + as_names.get(word, [])
            if is_garbled(word):
                candidates += without_strays(word, self.model)
            if candidates:
                self._suspect(word, candidates)

    def _weigh(self, suspect: Suspect) -> None:
        own, rate, total = suspect.evidence or _NO_EVIDENCE, self.rate, 0.0
        for reading in suspect.readings:
            expected = reading.printed
            for confusion in reading.confusions:
                expected *= rate(confusion, own.get(confusion, 0.0))
            reading.expected = expected
            total += expected
        suspect.expected = total

    def _estimate(self) -> None:
        """One round: share each suspect's uses among its readings, and count up the confusions."""
        total: dict[Confusion, float] = {}
        for suspect in self.suspects.values():
            if suspect.uses < TELLING * suspect.innocent:
                continue
            self._weigh(suspect)
            # A name or a dialect word comes again and again; a misreading, as its rate allows.
            notorious = suspect.notoriety > NOTORIOUS
            uses = suspect.uses if notorious else min(suspect.uses, 1 + 4 * suspect.expected)
            uses /= suspect.expected + suspect.innocent + PAST_EXPLAINING
            evidence: dict[Confusion, float] = {}
            suspect.evidence = None if notorious else evidence
            for reading in suspect.readings:
                if (share := uses * reading.expected) > LEAST_ODDS:
                    confusion = reading.confusions[0]
                    evidence[confusion] = evidence.get(confusion, 0.0) + share
                    total[confusion] = total.get(confusion, 0.0) + share
            if len(suspect.readings) > BEST_READINGS:
                floor = suspect.expected * LEAST_ODDS**2
                suspect.readings = [r for r in suspect.readings if r.expected > floor]
        self._evidence = total
        self.damage = (sum(total.values()) + 0.2) / (self.size + 100)

    def _look_further(self, words: Iterable[str]) -> None:
        """Add rare words, readings with several confusions, and words that are run together."""
        shown = sorted(self._evidence, key=self._evidence.__getitem__, reverse=True)
        strong = [c for c in shown if c.seen and self.rate(c) > STRONG_RATE][:STRONG_CONFUSIONS]
        rampant = {c for c in strong if self.rate(c) > RAMPANT_RATE}
        lexicon, uses, suspects = self.lexicon, self.uses, self.suspects
        words = [w for w in words if w not in suspects or suspects[w].expected <= EXPLAINED]
        found: dict[str, dict[str, tuple[Confusion, ...]]] = defaultdict(dict)
        halves = []
        for word in words:
            for half, how in undone(word, strong):
                if (
                    half.lower() in lexicon.shares
                    or half in uses
                    or (how[0] in rampant and is_garbled(word))
                ):
                    if not is_garbled(half):
                        found[word].setdefault(half, how)
                elif how[0] in rampant:
                    halves.append((word, half, how))
                else:
                    for whole, more in undone(half, strong[:DOUBLED_CONFUSIONS]):
                        if whole in lexicon.forms:
                            found[word].setdefault(whole, how + more)
        rest = list({half: None for _, half, _ in halves if len(half) <= LONGEST_WORD})
        wholes = near(rest, common_blanks(), self.model)
        for word, half, how in halves:
            for whole, more in wholes.get(half, ()):
                found[word].setdefault(whole, how + more)
        for word, candidates in found.items():
            for reading in suspects[word].readings if word in suspects else ():
                candidates.pop(reading.word, None)
            self._suspect(word, candidates.items())
        self._suspect_pairs(words)

    def _suspect_pairs(self, words: Sequence[str]) -> None:
        lexicon, found = self.lexicon, list(splits(words))
        rows = (lexicon.rows(row[side] for row in found) for side in (1, 2))
        for (word, first, second), affinity in zip(
            found, lexicon.affinity(*rows).tolist(), strict=True
        ):
            pair, share = f"{first} {second}", self.chance(second)
            self._printed[pair] = self.printed(first) * share * exp(affinity)
            self._suspect(word, [(pair, (RUN_TOGETHER,))])

    def _suspect_real_words(self) -> None:
        shown = [confusion for confusion, n in self._evidence.items() if n > 1.5]
        for confusion in dict.fromkeys(shown + self.model.commonest[:TYPICAL_CONFUSIONS]):
            rate = self.rate(confusion)
            for ratio, seen, meant in twins(confusion, TWIN_WORDS[rate > RAMPANT_RATE]):
                if ratio * rate * MAX_SURPRISE < LEAST_ODDS:
                    break
                if seen in self.uses and (seen, meant) not in self._twins:
                    self._twins.add((seen, meant))
                    self._suspect(seen, [(meant, (confusion,))])

    def _credit_hidden_words(self) -> None:
        """A confusion that strikes most chances can leave no Richard in a book full of Eichards."""
        shares, found = self.lexicon.shares, defaultdict[Confusion, list[tuple[Reading, int]]](list)
        sweeping = {c for c, n in self._evidence.items() if n > 1 and self.rate(c) > HIDING_RATE}
        for word, suspect in self.suspects.items() if sweeping else ():
            for reading in suspect.readings if word.lower() not in shares else ():
                if reading.confusions[0] in sweeping and reading.word.lower() in shares:
                    found[reading.confusions[0]].append((reading, suspect.uses))
        for witnesses in found.values():
            for reading, uses in witnesses if len(witnesses) >= LEAST_WITNESSES else ():
                reading.printed = max(reading.printed, uses)

    def _narrow(self) -> None:
        """Keep each suspect's likeliest readings, and drop those that have none to speak of."""
        for suspect in self.suspects.values():
            self._weigh(suspect)
        narrowed = {}
        for word, suspect in self.suspects.items():
            floor = LEAST_ODDS * max(suspect.innocent / suspect.surprise, suspect.expected)
            best: dict[str, Reading] = {}
            for reading in sorted(suspect.readings, key=attrgetter("expected"), reverse=True):
                if (
                    reading.expected > floor
                    and self._is_word(reading.word, word)
                    and not self._is_other_name(reading, word)
                ):
                    best.setdefault(reading.word, reading)
            if best:
                suspect.readings = list(best.values())[:BEST_READINGS]
                narrowed[word] = suspect
        self.suspects = narrowed

    def _is_other_name(self, reading: Reading, seen: str) -> bool:
        """Olmeta and Olmeto may be two places, and Sampieri the family of Sampiero."""
        is_name = seen.istitle() and self.lexicon.capital_share(reading.word.lower()) > NAME_SHARE
        return is_name and any(map(swaps_vowels, reading.confusions))

    def _is_word(self, word: str, seen: str) -> bool:
        """Whether `seen` may become `word`: a word of the book's must be sound and commoner."""
        if word.lower() in self.lexicon.shares or " " in word:
            return word != seen
        suspect = self.suspects.get(word)
        if suspect and suspect.guilt > 0.5 and all(r.word != seen for r in suspect.readings):
            return False
        return is_garbled(seen) or self.uses[word] > self.uses[seen]
