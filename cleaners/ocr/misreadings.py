"""Deciding, with its neighbours in view, whether each use of a suspect word is a misreading."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import filterfalse
from math import copysign, exp, log, log1p, prod
from operator import mul
from typing import NamedTuple

from cleaners.ocr.channel import Channel, Reading, Suspect
from cleaners.ocr.confusions import has_proper_case, is_garbled, swaps_vowels
from cleaners.ocr.model import TYPICAL_DAMAGE
from cleaners.ocr.tokens import PAUSE, STOP, Tokens, is_speck, punctuation

NEIGHBOURS = 6  # on each side, in looking for dialect or another language
LIKELY_GUILT = 0.8  # such a suspect counts as its best reading when it is another's neighbour
HOPELESS = -1.5  # log-odds by Bayes's rule, below which the evidence is not worth gathering
MAX_NOTORIETY = 8.0
DECISIVE = 3.0  # log-odds
# A real word stays unless its neighbours suit the other better; where a confusion strikes nearly
# every chance, as the long s does, unless they suit it clearly worse.
SWEEPING_RATE, SWEEPING_FIT = 0.1, -2.0
MAX_FIT = 4.0  # the most that one use's neighbours may say about the word's other uses

# The chance that a word takes a capital because of what comes before it. Lines of verse do.
_OPENS = {STOP: 0.8, PAUSE: 0.1}
_OPENS_LINE = 0.01


class WordEvidence(NamedTuple):
    """For reading a spelling as another word, wherever it stands. Counts and chances are logs."""

    constant: float
    rate: float  # of the confusions, in this book
    support: float  # how many other words show them
    unlisted: float  # a confusion is not in the table, and few other words show it
    vowels: float  # a confusion only swaps vowels, as dialect does
    meant_uses: float
    meant_in_book: float
    meant_is_name: float
    length: float
    innocent_uses: float
    uses: float
    excess: float  # how far its uses outrun those that anything explains
    in_dictionary: float
    garbled: float
    garbled_uses: float  # repetition is no defence for a word that nobody could have meant
    book_damage: float
    notorious: float  # how much likelier than a real word this misreading is, in any scan
    notorious_uses: float


class PlaceEvidence(NamedTuple):
    """For that reading, in one place."""

    meant_fits: float  # with the words on either side
    seen_fits: float
    capital: float  # how much better the reading suits its place for having a capital or not
    unrivalled: float  # this reading's share of all readings
    fits_elsewhere: (
        float  # how much better the reading fits at the spelling's other uses, on average
    )
    fits_in_all: float  # and in sum
    decisive: float  # how far Bayes's rule, on all this, is beyond doubt
    fits_often: float  # and on average, by how many they are
    odd_neighbours: float  # dialect and foreign words
    elided: float  # an apostrophe is beside it
    touching: float  # it may be part of a longer word


class Proposal(NamedTuple):
    """The word at this index may be a misreading of another."""

    at: int
    reading: Reading
    kind: str  # of what was seen: "word" or "non-word"
    evidence: tuple[float, ...]  # WordEvidence, then PlaceEvidence


def confidence(proposal: Proposal, channel: Channel) -> float:
    """The chance that a proposal is right, by a logistic regression on its evidence."""
    log_odds: float = sum(map(mul, channel.model.weights[proposal.kind], proposal.evidence))
    return 1 / (1 + exp(-max(log_odds, -30)))


def propose(tokens: Tokens, channel: Channel) -> Iterator[Proposal]:
    """The best reading of each use of each suspect."""
    surroundings = _Surroundings(tokens, channel)
    for seen, places in surroundings.places.items():
        yield from surroundings.propose(seen, channel.suspects[seen], places)


def _word_evidence(seen: str, suspect: Suspect, reading: Reading, channel: Channel) -> WordEvidence:
    lexicon, word, garbled = channel.lexicon, reading.word, is_garbled(seen) or not seen.isascii()
    support, uses = channel.support(reading, suspect), log(suspect.uses)
    unlisted = not all(map(channel.model.rates.__contains__, reading.confusions))
    typical = prod(map(channel.model.rate, reading.confusions)) * lexicon.chance(word.lower())
    notorious = min(log1p(typical * channel.size / suspect.innocent), MAX_NOTORIETY)
    return WordEvidence(
        1.0,
        log(reading.expected / reading.printed),
        log1p(support),
        unlisted / (1 + support / 3),
        any(map(swaps_vowels, reading.confusions)),
        log(reading.printed),
        word in channel.uses,
        len(word) > 1 and word.istitle() and lexicon.capital_share(word.lower()) > 0.4,
        log(len(word)),
        max(log(suspect.innocent), -18),
        uses,
        log1p((suspect.uses - 1) / (1 + reading.expected + suspect.innocent)),
        seen.lower() in lexicon.dictionary,
        garbled,
        garbled * uses,
        log(min(channel.damage / TYPICAL_DAMAGE, 3)),
        notorious,
        notorious * uses,
    )


class _Surroundings:
    def __init__(self, tokens: Tokens, channel: Channel) -> None:
        self.tokens, self.channel, self.lexicon = tokens, channel, channel.lexicon
        self.places: dict[str, list[int]] = defaultdict(list)
        for i in tokens.places(channel.suspects):
            self.places[tokens.words[i]].append(i)
        self._likely = {
            word: suspect.readings[0].word
            for word, suspect in channel.suspects.items()
            if suspect.guilt > LIKELY_GUILT
        }
        self._odd = {
            word
            for word in filterfalse(self.lexicon.dictionary.__contains__, channel.uses)
            if word.islower() and len(word) > 1 and word not in self._likely
        }

    def propose(self, seen: str, suspect: Suspect, places: list[int]) -> Iterator[Proposal]:
        gaps, readings = self.tokens.gaps, suspect.readings
        rows = self._fits(seen, readings, places)
        priors = [log(reading.expected / suspect.innocent) for reading in readings]
        known = seen.capitalize() in self.lexicon.forms and has_proper_case(seen)
        hopeless = HOPELESS - log(suspect.surprise)
        per_reading: dict[int, tuple[WordEvidence, float]] = {}
        for i, (stays, fits) in zip(places, rows, strict=True):
            if max(fits) + priors[0] - stays < hopeless:
                continue
            gap, next_gap = gaps[i], gaps[i + 1]
            cases = [self._suits(reading.word, gap) for reading in readings]
            scores = [a + b + c for a, b, c in zip(priors, fits, cases, strict=True)]
            best = max(scores)
            k = scores.index(best)
            if k not in per_reading:
                total = sum(_capped(others[k] - base) for base, others in rows)
                per_reading[k] = _word_evidence(seen, suspect, readings[k], self.channel), total
            about_word, total = per_reading[k]
            if known and fits[k] - stays < SWEEPING_FIT * (about_word.rate > log(SWEEPING_RATE)):
                continue
            if gap[-1] == "'" and not readings[k].confusions[0].seen and seen.islower():
                continue  # 'ould, 'hat: the writer dropped the letter
            seen_case = self._suits(seen, gap)
            elsewhere = total - _capped(fits[k] - stays)
            about_place = PlaceEvidence(
                fits[k],
                stays,
                cases[k] - seen_case,
                -log(sum([exp(score - best) for score in scores])),
                elsewhere / (len(rows) + 1),
                copysign(log1p(abs(elsewhere)), elsewhere),
                min(max(best - stays - seen_case - DECISIVE, 0), DECISIVE * 2),
                elsewhere / (len(rows) + 1) * about_word.uses,
                log1p(self._odd_neighbours(i) - (seen in self._odd)),
                gap[-1] == "'" or next_gap[0] == "'",
                is_speck(gap) + is_speck(next_gap),
            )
            yield Proposal(
                i, readings[k], "word" if known else "non-word", about_word + about_place
            )

    def _fits(
        self, seen: str, readings: list[Reading], places: list[int]
    ) -> list[tuple[float, list[float]]]:
        """At each place, how well the word as it stands suits its neighbours, and each reading."""
        tokens, likely, affinity = self.tokens, self._likely, self.lexicon.affinity
        lower, rows = seen.lower(), []
        ends = [(w[0], w[-1]) for w in (reading.word.lower().split() for reading in readings)]
        for i in places:
            left, right = tokens.before(i), tokens.after(i)
            left, right = likely.get(left, left).lower(), likely.get(right, right).lower()
            fits = [affinity(left, first) + affinity(last, right) for first, last in ends]
            rows.append((affinity(left, lower) + affinity(lower, right), fits))
        return rows

    def _suits(self, word: str, gap: str) -> float:
        """The log of how much likelier than usual the word's case is after this gap."""
        if not word[0].isalpha() or word[1:].isupper():
            return 0.0
        first = word.partition(" ")[0]
        share = self.lexicon.capital_share(first.lower())
        share += (1 - share) * _OPENS.get(punctuation(gap), _OPENS_LINE * ("\n" in gap))
        return log((share if word[0].isupper() else 1 - share) / self.lexicon.case_share(first))

    def _odd_neighbours(self, i: int) -> int:
        neighbours = self.tokens.words[max(i - NEIGHBOURS, 0) : i + NEIGHBOURS + 1]
        return sum(map(self._odd.__contains__, neighbours))


def _capped(fit: float) -> float:
    return MAX_FIT if fit > MAX_FIT else -MAX_FIT if fit < -MAX_FIT else fit
