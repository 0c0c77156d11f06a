"""Fit OCR repair's model: typical rates of confusion, and the weights of the evidence for a fix.

    python scripts/fit_ocr.py GOLD.jsonl... --proofread BOOK.txt... --out MODEL.json

A gold row is {"doc", "ocr", "truth"}. The proofread books, which should be rich in dialect and
outside the lexicon, are given planted damage, to teach what must be left alone beside it.
With `--leave-out FOLDER`, it also writes FOLDER/DOC.json: the model fitted without that book.
"""

import argparse
import json
import math
import random
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import polars as pl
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
from cleaners.ocr.misreadings import PlaceEvidence, WordEvidence, propose
from cleaners.ocr.model import TYPICAL_DAMAGE, Model
from cleaners.ocr.repair import read_book
from cleaners.ocr.search import misread
from cleaners.ocr.tokens import Tokens

Pair = tuple[str, str]  # OCR text and what was printed
Example = tuple[
    str, tuple[float, ...], bool
]  # the kind of word, the evidence for a fix, and if it is right

# Look-alikes that follow from the shapes of roman type, whether or not the gold books show them.
# Each is "seen seen ...>meant".
SHAPES = {
    3e-3: ("U>ll", "Av>w", "li>h"),
    1e-3: (*("f ſ>s", "H>ll", "U>lf", "b>h", "1>I", "v/ w^>w", "c>e", "u>n", "rn>m", "m>rn"),),
    2e-4: (
        *("fi ii n>h", "U h H>li", "U>il", "AV W^ VV>W", "vv \\v ^v>w", "e>c", "n ii>u", "h>b"),
        *("in ni>m", "i 1 I t !>l", "l>i", "0>O", "l>I", "v>y", "cl>d", "B E K>R", "i'>r"),
    ),
    2e-5: (
        *("0>o", "5 8>S", "6>b", "9 q>g", "l f>t", "t>f", "G>C", "C>G", "O>Q", "T>Y", "li>k"),
        *("ri>n", "r>t", "d>cl", "o>e"),
    ),
}
LOST_LETTERS = {"w": 1e-3, "W": 1e-4, "T": 5e-5, "f": 1e-5, "t": 5e-6}
RUN_TOGETHER_RATE = 1e-4

TELLTALE_WORDS, TELLTALE_CONFUSIONS = 3000, 200
TELLTALES, TELLTALE_ODDS = 10_000, 20  # odds of a misreading against a new word, in a typical scan
SURE_TELLTALES, SURE_ODDS = 600, 3000
BROKEN_ENDINGS = re.compile(r"(?<=..)(?=([^aeiouy][aeiouy][a-z]{1,5}$))")
BROKEN_RATE = 0.02

PRIOR_WEIGHTS = {
    "rate": 1,
    "meant_uses": 1,
    "innocent_uses": -1,
    "capital": 1,
    "meant_fits": 1,
    "seen_fits": -1,
    "unrivalled": 1,
}
NAMES = WordEvidence._fields + PlaceEvidence._fields
PULL = 3.0  # towards PRIOR_WEIGHTS, which are Bayes's rule


def tokenise(texts: Sequence[str]) -> Tokens:
    return Tokens([Paragraph(n, 0, len(text), text) for n, text in enumerate(texts)])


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
    for pair in book:
        ocr, truth = (tokenise([text]).words for text in pair)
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
    words = Counter(tokenise(texts).words)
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
    odds = {
        seen: share / lexicon.chance(seen.lower()) / (1 if has_proper_case(seen) else 1e-3)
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


def planted_books(text: str, model: Model, seed: int) -> Iterator[list[Pair]]:
    """Parts of a proofread book, misread in each of the ways that a scan may be."""
    chance = random.Random(seed)
    usable = [c for c in model.commonest if c.meant and " " not in "".join(c)]
    classics = [c for c in usable if c in shape_rates()]
    paragraphs = text[len(text) // 20 : -len(text) // 10].split("\n\n")

    def part(words: int) -> list[str]:
        size = max(len(paragraphs) * 6 * words // len(text), 1)
        start = chance.randrange(max(len(paragraphs) - size, 1))
        return paragraphs[start : start + size]

    def spread(heaviness: float) -> dict[Confusion, float]:
        return {c: heaviness * model.rates[c] * chance.lognormvariate(0, 1.8) for c in usable}

    for heaviness in (0, 0.1, 1):
        yield plant(part(60_000), spread(heaviness), chance)
    for words in (150, 150, 1000, 1000, 1000, 5000, 5000):
        rampant = {c: chance.uniform(0.03, 0.6) for c in chance.sample(classics[:25], 2)}
        yield plant(part(words), spread(0.3) | rampant, chance)
    for words in (1000, 1000, 30_000):  # a few words go wrong again and again, and others once
        often = chance.sample(load_lexicon().common[:60], 20)
        rates = {c: chance.uniform(0.02, 0.3) for c in chance.sample(classics[:25], 8)}
        yield plant(part(words), rates, chance, only=often)
    yield plant(part(40_000), dict.fromkeys(classics, 0.0006), chance)


def plant(
    paragraphs: Sequence[str],
    rates: Mapping[Confusion, float],
    chance: random.Random,
    only: Sequence[str] = (),
) -> list[Pair]:
    by_meant = defaultdict(list)
    for confusion, rate in rates.items():
        by_meant[confusion.meant].append((confusion, min(rate, 0.6)))
    totals = {meant: sum(rate for _, rate in options) for meant, options in by_meant.items()}

    def misread_word(found: re.Match[str]) -> str:
        word = found[0]
        for at in range(len(word)) if not only or word in only else ():
            for meant in dict.fromkeys((word[at : at + 2], word[at])):
                if chance.random() < totals.get(meant, 0):
                    ((seen, _),) = chance.choices(*zip(*by_meant[meant], strict=True))
                    if seen or (at == 0 and len(word) > 2):
                        return word[:at] + seen + word[at + len(meant) :]
        return word

    return [(re.sub(r"[A-Za-z]+", misread_word, paragraph), paragraph) for paragraph in paragraphs]


def examples(book: Sequence[Pair], model: Model) -> list[Example]:
    """What repair would propose for this book, and whether each proposal is right."""
    tokens = tokenise([ocr for ocr, _ in book])
    _, channel = read_book(tokens, model)
    places = defaultdict(list)
    whole = [i for i in range(tokens.size) if tokens.words[i]]
    for i, (n, _) in zip(whole, tokens.locate(whole), strict=True):
        places[n].append(i)
    printed: dict[int, list[str]] = {}  # for a word that differs, the words it stands among
    for n, indexes in places.items():
        truth = tokenise([book[n][1]]).words[:-1]
        for old, new in differences([tokens.words[i] for i in indexes], truth):
            printed |= dict.fromkeys(indexes[old], truth[new])
    return [
        (kind, evidence, set(reading.word.split()) <= set(printed.get(at, ())))
        for at, reading, kind, evidence in propose(tokens, channel)
    ]


def fit_weights(rows: Sequence[Example]) -> dict[str, list[float]]:
    return {
        kind: logistic_regression([(e, right) for k, e, right in rows if k == kind])
        for kind in ("word", "non-word")
    }


def logistic_regression(rows: Sequence[tuple[tuple[float, ...], bool]]) -> list[float]:
    """Newton's method, from zero."""
    names = NAMES
    table = pl.DataFrame(
        [[*map(float, e), float(right)] for e, right in rows], [*names, "right"], orient="row"
    )
    prior = [PRIOR_WEIGHTS.get(name, 0) for name in names]
    say = (table["uses"] * -0.4).exp()  # the many uses of one word are not so many facts
    weights = [0.0] * len(names)
    for _ in range(10):
        log_odds = pl.sum_horizontal(
            pl.col(name) * w for name, w in zip(names, weights, strict=True)
        )
        p = table.select(1 / (1 + (-log_odds).exp())).to_series()
        spread, error = p * (1 - p) * say, (table["right"] - p) * say
        system = [
            [(table[a] * spread).dot(table[b]) + PULL * (a == b) for b in names]
            + [table[a].dot(error) - PULL * (w - w0)]
            for a, w, w0 in zip(names, weights, prior, strict=True)
        ]
        for i in range(len(names)):  # Gauss-Jordan; the matrix is positive definite
            pivot = [x / system[i][i] for x in system[i]]
            system = [
                pivot if j == i else [x - row[i] * y for x, y in zip(row, pivot, strict=True)]
                for j, row in enumerate(system)
            ]
        weights = [w + row[-1] for w, row in zip(weights, system, strict=True)]
    return weights


def write(model: Model, path: Path) -> None:
    rates = defaultdict[str, dict[str, float]](dict)
    for (seen, meant), rate in sorted(model.rates.items(), key=lambda item: (-item[1], item[0])):
        rates[meant][seen] = float(f"{rate:.2g}")
    weights = {
        kind: {name: round(w, 3) for name, w in zip(NAMES, row, strict=True)}
        for kind, row in model.weights.items()
    }
    sections = {
        "weights": weights,
        "rates": dict(sorted(rates.items())),
        "per_word": model.per_word,
        "telltales": {
            grade: textwrap.wrap(b" ".join(sorted(words)).decode(), 95, break_on_hyphens=False)
            for grade, words in (
                ("sure", model.sure_telltales),
                ("others", model.telltales - model.sure_telltales),
            )
        },
    }
    path.write_text(json.dumps(sections, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, nargs="+")
    parser.add_argument("--proofread", type=Path, nargs="+", required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--leave-out", type=Path)
    args = parser.parse_args()

    gold = defaultdict[str, list[Pair]](list)
    for path in args.gold:
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            gold[row["doc"]].append((row["ocr"], row["truth"]))
    proofread = [path.read_text(encoding="utf-8") for path in args.proofread]
    per_word = count_letters(proofread)
    errors = {doc: misread_words(book) for doc, book in gold.items()}

    def channel_without(*docs: str) -> Model:
        books = [words for doc, words in errors.items() if doc not in docs]
        return Model(fit_rates(books, per_word), per_word, {})

    def fit(*without: str) -> Model:
        model = channel_without(*without)
        # A book's examples are made with rates that it had no part in, as a new scan's will be.
        rows = [
            row
            for doc in gold
            if doc not in without
            for row in examples(gold[doc], channel_without(doc, *without))
        ]
        for seed, text in enumerate(proofread):
            for book in planted_books(text, model, seed):
                rows += examples(book, model)
        return Model(model.rates, per_word, fit_weights(rows), *find_telltales(model))

    write(fit(), args.out)
    for doc in gold if args.leave_out else ():
        write(fit(doc), args.leave_out / f"{doc}.json")


if __name__ == "__main__":
    main()
