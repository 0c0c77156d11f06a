"""Deciding, with its neighbours in view, whether each use of a suspect word is a misreading."""

from collections.abc import Container, Sequence
from itertools import filterfalse
from math import log, log1p, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cleaners.ocr.channel import Channel, Reading, Suspect
from cleaners.ocr.confusions import has_proper_case, is_garbled, swaps_vowels
from cleaners.ocr.lexicon import NAME_SHARE, OPENING_SHARE
from cleaners.ocr.model import TYPICAL_DAMAGE, Model
from cleaners.ocr.spellings import Floats, Indexes, runs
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
    figure: float  # 1 for I, 0 for O
    foreign_ending: float  # a last vowel would change
    initial: float  # only a capital would change, which names differ by less than by other letters
    fewer_meant: float  # the book has the word less often than this spelling


class PlaceEvidence(NamedTuple):
    """For that reading in one place, with an item for each place."""

    meant_fits: Floats  # with the words on either side
    seen_fits: Floats
    capital: Floats  # how much better the reading suits its place for having a capital or not
    unrivalled: Floats  # this reading's share of all readings
    fits_elsewhere: Floats  # how much better it fits at the spelling's other uses, on average
    fits_in_all: Floats  # and in sum
    fits_often: Floats  # and on average, by how many they are
    decisive: Floats  # how far Bayes's rule, on all this, is beyond doubt
    figure_fits: Floats  # the reading's fit, for a figure that stands before a word as I would
    odd_neighbours: Floats  # dialect and foreign words
    elided: Floats  # an apostrophe is beside it
    touching: Floats  # it may be part of a longer word


EVIDENCE = WordEvidence._fields + PlaceEvidence._fields


class Proposals(NamedTuple):
    """The words at these indexes may be misreadings."""

    at: Indexes
    readings: list[Reading]
    real_word: NDArray[np.bool_]  # what was seen is in the lexicon
    evidence: Floats  # a row for each, and a column for each of EVIDENCE

    def confidence(self, model: Model) -> Floats:
        """The chance that each is right, by a logistic regression on its evidence."""
        weights = np.where(
            self.real_word[:, None], model.weights["word"], model.weights["non-word"]
        )
        chances: Floats = 1 / (1 + np.exp(-(self.evidence * weights).sum(axis=1).clip(-30)))
        return chances


def propose(tokens: Tokens, channel: Channel) -> Proposals:
    """The best reading of each use of each suspect."""
    lexicon, seen, suspects = (
        channel.lexicon,
        list(channel.suspects),
        list(channel.suspects.values()),
    )
    readings = [reading for suspect in suspects for reading in suspect.readings]
    counts = np.array([len(suspect.readings) for suspect in suspects], np.intp)
    numbers = np.zeros(len(tokens.vocabulary), np.intp)
    numbers[tokens.ids_of(seen)] = np.arange(len(seen))
    at = np.flatnonzero(tokens.among(seen))
    owner = numbers[tokens.ids[at]]

    # From here there is a row for each reading at each place.
    place, rank = runs(counts[owner])
    option = (np.cumsum(counts) - counts)[owner[place]] + rank
    likely = {w: s.readings[0].word for w, s in channel.suspects.items() if s.guilt > LIKELY_GUILT}
    around = tokens.neighbours(at, at)
    left, right = (lexicon.rows(map(likely.get, words, words)) for words in around)
    as_seen = lexicon.rows(seen)[owner]
    stays = lexicon.fit(left, as_seen, as_seen, right)
    firsts = [reading.word.partition(" ")[0] for reading in readings]
    lasts = lexicon.rows(reading.word.rpartition(" ")[2] for reading in readings)
    fits = lexicon.fit(left[place], lexicon.rows(firsts)[option], lasts[option], right[place])
    opens = tokens.of_gaps(_opens)[at]
    cases = _suits(firsts, option, opens[place], channel)
    priors = np.log([r.expected / s.innocent for s in suspects for r in s.readings])
    scores = priors[option] + fits + cases
    gains = (fits - stays[place]).clip(-MAX_FIT, MAX_FIT)
    totals = np.bincount(option, gains, len(readings))

    # And from here, a row for each place, with its best reading.
    best = np.lexsort((-scores, place))[rank == 0]
    rivals = np.bincount(place, np.exp(scores - scores[best][place]), len(at))
    chosen, gain = option[best], fits[best] - stays
    known = np.array([w.capitalize() in lexicon.forms and has_proper_case(w) for w in seen], bool)
    sweeping = np.array([r.expected > SWEEPING_RATE * r.printed for r in readings], bool)
    lost = np.array([r.word[1:].islower() and not r.confusions[0].seen for r in readings], bool)
    after_apostrophe = tokens.of_gaps(lambda gap: gap[-1] == "'")[at].astype(bool)
    keep = priors[chosen] + gain >= HOPELESS - np.log([s.surprise for s in suspects])[owner]
    keep &= ~known[owner] | (gain >= SWEEPING_FIT * sweeping[chosen])
    keep &= ~(after_apostrophe & lost[chosen])  # 'ould, 'hat: the writer dropped the letter

    uses = np.bincount(owner, minlength=len(seen))[owner]
    elsewhere, seen_case = totals[chosen] - gains[best], _suits(seen, owner, opens, channel)
    specks = tokens.of_gaps(is_speck).astype(float)
    is_figure = np.array(list(map(str.isdigit, seen)), bool)
    about_place = PlaceEvidence(
        fits[best],
        stays,
        cases[best] - seen_case,
        -np.log(rivals),
        elsewhere / (uses + 1),
        np.copysign(np.log1p(abs(elsewhere)), elsewhere),
        elsewhere / (uses + 1) * np.log(uses),
        (scores[best] - stays - seen_case - DECISIVE).clip(0, 2 * DECISIVE),
        fits[best] * (is_figure[owner] & tokens.of_gaps(str.isspace)[at + 1]),
        np.log1p(_odd_neighbours(tokens, at, likely, channel)),
        np.maximum(after_apostrophe, tokens.of_gaps(lambda gap: gap[0] == "'")[at + 1]) * 1.0,
        specks[at] + specks[at + 1],
    )
    used, which = np.unique(chosen[keep], return_inverse=True)
    owners = runs(counts)[0][used].tolist()
    about_word = [
        _word_evidence(seen[s], suspects[s], readings[r], channel)
        for s, r in zip(owners, used.tolist(), strict=True)
    ]
    words = np.array(about_word, float).reshape(-1, len(WordEvidence._fields))
    evidence = np.hstack([words[which], np.column_stack(about_place)[keep]])
    proposed = [readings[r] for r in chosen[keep].tolist()]
    return Proposals(at[keep], proposed, known[owner][keep], evidence)


def _word_evidence(seen: str, suspect: Suspect, reading: Reading, channel: Channel) -> WordEvidence:
    lexicon, word, garbled = channel.lexicon, reading.word, is_garbled(seen) or not seen.isascii()
    support, uses = channel.support(reading, suspect), log(suspect.uses)
    unlisted = not all(map(channel.model.rates.__contains__, reading.confusions))
    typical = prod(map(channel.model.rate, reading.confusions)) * reading.printed
    notorious = min(log1p(typical / suspect.innocent), MAX_NOTORIETY)
    return WordEvidence(
        1.0,
        log(reading.expected / reading.printed),
        log1p(support),
        unlisted / (1 + support / 3),
        any(map(swaps_vowels, reading.confusions)),
        log(reading.printed),
        word in channel.uses,
        len(word) > 1 and word.istitle() and lexicon.capital_share(word.lower()) > NAME_SHARE,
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
        seen.isdigit(),
        seen[-1] in "aio" and word[-1] != seen[-1],
        seen[0].isupper() and word[0].isupper() and seen[1:] == word[1:],
        log1p(suspect.uses / (1 + channel.uses.get(word, 0))),
    )


def _opens(gap: str) -> float:
    return _OPENS.get(punctuation(gap), _OPENS_LINE * ("\n" in gap))


def _suits(words: Sequence[str], which: Indexes, opens: Floats, channel: Channel) -> Floats:
    """The log of how much likelier than usual each word's case is, where a sentence may open."""
    inside = np.array([channel.lexicon.capital_share(word.lower()) for word in words])[which]
    here, usual = inside + (1 - inside) * opens, inside + (1 - inside) * OPENING_SHARE
    capital = np.array([word[0].isupper() for word in words], bool)[which]
    cased = np.array([word[0].isalpha() and not word[1:].isupper() for word in words], bool)[which]
    suits: Floats = np.log(np.where(capital, here / usual, (1 - here) / (1 - usual))) * cased
    return suits


def _odd_neighbours(
    tokens: Tokens, at: Indexes, likely: Container[str], channel: Channel
) -> Indexes:
    """How many of the words around each place are neither in the dictionary nor misread."""
    strange = filterfalse(
        channel.lexicon.dictionary.__contains__, filter(str.islower, channel.uses)
    )
    odd = tokens.among(word for word in strange if len(word) > 1 and word not in likely)
    sums = np.append(0, np.cumsum(odd))
    around: Indexes = sums.take(at + NEIGHBOURS + 1, mode="clip") - sums.take(
        at - NEIGHBOURS, mode="clip"
    )
    return around - odd[at]
