"""Typical rates of confusion, from OCR beside its transcription, and the telltales they imply."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, pairwise

from rapidfuzz.distance import Levenshtein
from spellchecker import SpellChecker

from cleaners.book import Paragraph
from cleaners.ocr.confusions import (
    LIGATURES,
    LONGEST_SEEN,
    RUN_TOGETHER,
    Confusion,
    has_proper_case,
    is_garbled,
    is_spelling,
    old_spelling_key,
    swaps_vowels,
)
from cleaners.ocr.gate import rough_words
from cleaners.ocr.lexicon import load_lexicon
from cleaners.ocr.model import TYPICAL_DAMAGE, Model
from cleaners.ocr.search import misread
from cleaners.ocr.tokens import Tokens

Pair = tuple[str, str]  # OCR text and what was printed

# Look-alikes that follow from the shapes of roman type, whether or not the gold books show them.
# Each is "seen seen ...>meant".
SHAPES = {
    2e-2: ("Av>w",),
    3e-3: ("U>ll", "li>h"),
    1e-3: (*("f ſ>s", "H>ll", "U>lf", "b>h", "1>I", "v/ w^>w", "c>e", "u>n", "rn>m", "m>rn"),),
    2e-4: (
        *("fi ii n>h", "U h H>li", "U>il", "AV W^ VV>W", "vv \\v ^v>w", "e>c", "n ii>u", "h>b"),
        *("in ni>m", "i 1 I t !>l", "l>i", "0>O", "l>I", "v>y", "cl>d", "B E K>R", "Y>V", "i'>r"),
    ),
    2e-5: (
        *(
            "0>o",
            "5 8>S",
            "6>b",
            "9 q>g",
            "l f>t",
            "t>f",
            "G>C",
            "C>G",
            "O>Q",
            "T>Y",
            "F>E",
            "E>F",
            "U>D",
            "II>H",
            "X>N",
            "li>k",
        ),
        *(
            "n U h>ir",
            "U>if",
            "ni>in",
            "AA AAr AAT Ay>w",
            "Ar AT>v",
            "Ad>vi",
            "AAd>wi",
            "ri>n",
            "r>t",
            "d>cl",
            "o>e",
        ),
    ),
}
LOST_LETTERS = {"w": 1e-3, "W": 1e-4, "T": 5e-5, "f": 1e-5, "t": 5e-6}
RUN_TOGETHER_RATE = 1e-4

TELLTALE_WORDS, TELLTALE_CONFUSIONS = 3000, 200
TELLTALES, TELLTALE_ODDS = 10_000, 20  # odds of a misreading against a new word, in a typical scan
SURE_TELLTALES, SURE_ODDS = 600, 3000
BROKEN_ENDINGS = re.compile(r"(?<=..)(?=([^aeiouy][aeiouy][a-z]{1,5}$))")
BROKEN_RATE = 0.02


def tokenise(texts: Sequence[str]) -> Tokens:
    return Tokens([Paragraph(n, 0, len(text), text) for n, text in enumerate(texts)])


def words_by_text(tokens: Tokens) -> list[list[str]]:
    words = tokens.words()
    return [words[start:end] for start, end in pairwise(tokens.paragraph_bounds().tolist())]


def differences(a: Sequence[str], b: Sequence[str]) -> Iterator[tuple[slice, slice]]:
    for equal, group in groupby(Levenshtein.opcodes(a, b), lambda op: op.tag == "equal"):
        if not equal:
            ops = list(group)
            yield (
                slice(ops[0].src_start, ops[-1].src_end),
                slice(ops[0].dest_start, ops[-1].dest_end),
            )


def misread_words(book: Sequence[Pair]) -> Counter[Pair]:
    """Non-words beside the word that was printed. Real words may be another edition's."""
    shares, found = load_lexicon().shares, Counter[Pair]()
    sides = (words_by_text(tokenise(texts)) for texts in zip(*book, strict=True))
    for ocr, truth in zip(*sides, strict=True):
        for old, new in differences(ocr, truth):
            if len(ocr[old]) == len(truth[new]):
                found.update(zip(ocr[old], truth[new], strict=True))
            elif (len(ocr[old]), len(truth[new])) == (2, 1):
                found[" ".join(ocr[old]), truth[new][0]] += 1
    return Counter(
        {
            (seen, meant): n
            for (seen, meant), n in found.items()
            if meant.lower() in shares
            and (
                shares.get(seen.lower(), 0) < shares[meant.lower()] / 1000
                or not has_proper_case(seen)
                or seen.isdigit()
            )
        }
    )


def confusion_in(seen: str, meant: str) -> Confusion | None:
    spans = list(differences(seen, meant))
    if len(spans) != 1:
        return None
    old, new = spans[0]
    if not meant[new] and old.start and seen[old] != " ":  # a speck belongs to its letter: w^, y7
        old, new = slice(old.start - 1, old.stop), slice(new.start - 1, new.stop)
        if seen[old].isalpha() and seen[old].islower() and seen[old][1:] in "aeiouyslnt":
            return None
    confusion = Confusion(seen[old], meant[new])
    if not confusion.seen.strip() and (not confusion.meant or not confusion.seen):
        return None
    if (
        len(confusion.seen) > LONGEST_SEEN
        or (len(confusion.meant) > 1 and confusion.meant.lower() not in LIGATURES)
        or is_spelling(confusion)
    ):
        return None
    if (
        seen.isalpha()
        and seen.islower()
        and len(confusion.meant) == 2
        and confusion.seen in confusion.meant
    ):
        return None
    return confusion if confusion.meant.isascii() else None


def count_letters(texts: Sequence[str]) -> dict[str, float]:
    """Uses of each letter and pair of letters, per word."""
    words = tokenise(texts).uses
    letters = Counter[str]()
    for word, n in words.items():
        for run in [*word, *map(str.__add__, word, word[1:])]:
            letters[run] += n
    size = words.total()
    return {"": 1.0, " ": 1.0} | {
        run: float(f"{n / size:.2g}")
        for run, n in sorted(letters.items())
        if n / size > 0.002 and run.isalpha()
    }


@cache
def shape_rates() -> dict[Confusion, float]:
    rates = {Confusion("", letter): rate for letter, rate in LOST_LETTERS.items()}
    for rate, groups in SHAPES.items():
        for looks, meant in (group.split(">") for group in groups):
            rates |= {Confusion(seen, meant): rate for seen in looks.split()}
    return rates


def fit_rates(
    books: Sequence[Counter[Pair]], per_word: Mapping[str, float]
) -> dict[Confusion, float]:
    """Each book's damage is shared out among its confusions, and the books' shares are averaged."""
    blank, shares = Model({}, per_word, {}), defaultdict[Confusion, list[float]](list)
    totals = []
    for book in books:
        shown = Counter[Confusion]()
        for pair, n in book.items():
            if confusion := confusion_in(*pair):
                shown[confusion] += n
        totals.append(shown.total() + 300)
        for confusion, n in shown.items():
            shares[confusion].append((n - 0.6) / totals[-1])
    rates = {}
    for confusion, found in shares.items():
        # The mean of square roots, so that one book's peculiarity does not become typical.
        share = (sum(map(math.sqrt, found)) / len(books)) ** 2
        rate = TYPICAL_DAMAGE * share / blank.chances(confusion)
        rates[confusion] = rate + 2 * blank.rate(confusion)
    for confusion, rate in shape_rates().items():
        rates[confusion] = max(rates.get(confusion, 0), rate)
    return rates | {RUN_TOGETHER: RUN_TOGETHER_RATE}


def find_telltales(model: Model) -> tuple[frozenset[bytes], frozenset[bytes]]:
    """The likeliest misreadings that are unlike any word: all of them, and the sure ones."""
    lexicon, expected = load_lexicon(), defaultdict[str, float](float)
    for word in lexicon.common[:TELLTALE_WORDS]:
        for form in (word, word.capitalize()) if "'" not in word else ():
            share = lexicon.shares[word] * lexicon.case_share(form)
            for confusion in model.commonest[:TELLTALE_CONFUSIONS]:
                if " " not in "".join(confusion) and not swaps_vowels(confusion):
                    for seen in misread(form, confusion):
                        expected[seen] += share * model.rates[confusion]
    misreadings = set(expected)
    foreign = SpellChecker(["fr", "de", "it", "es"]).word_frequency.dictionary
    for word in lexicon.common:  # the ends of words that were broken between lines
        for ending in BROKEN_ENDINGS.findall(word):
            expected[ending] += lexicon.shares[word] * BROKEN_RATE
    chances = lexicon.chances(map(str.lower, expected))
    odds = {
        seen: share / chances[seen.lower()] / (1 if has_proper_case(seen) else 1e-3)
        for seen, share in expected.items()
        if len(seen) > 2 and rough_words(seen) == [seen.encode()] and not seen.isupper()
        if not (
            (seen.lower() in lexicon.dictionary or seen.lower() in foreign)
            and has_proper_case(seen)
        )
        if old_spelling_key(seen.lower()) not in lexicon.old_spellings or is_garbled(seen)
    }
    ranked = sorted((s for s in odds if odds[s] > TELLTALE_ODDS), key=lambda s: (-expected[s], s))
    sure = [seen for seen in ranked if odds[seen] > SURE_ODDS and seen in misreadings][
        :SURE_TELLTALES
    ]
    return frozenset(map(str.encode, ranked[:TELLTALES] + sure)), frozenset(map(str.encode, sure))
