"""Fit OCR repair's model: typical rates of confusion, and the weights of the evidence for a fix.

    python -m scripts.fit_ocr GOLD.jsonl... --proofread BOOK.txt... --out MODEL.json

A gold row is {"doc", "ocr", "truth"}. The proofread books, which should be rich in dialect and
outside the lexicon, are given planted damage, to teach what must be left alone beside it.
With `--leave-out FOLDER`, it also writes FOLDER/DOC.json: the model fitted without that book.
"""

import argparse
import json
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cleaners.ocr.mending import read_book
from cleaners.ocr.misreadings import EVIDENCE, propose
from cleaners.ocr.model import Model
from cleaners.ocr.spellings import Floats
from scripts.ocr_planting import planted_books
from scripts.ocr_rates import (
    Pair,
    count_letters,
    differences,
    find_telltales,
    fit_rates,
    misread_words,
    tokenise,
    words_by_text,
)
from sources.plain_text import decode

PRIOR_WEIGHTS = {
    "rate": 1,
    "meant_uses": 1,
    "innocent_uses": -1,
    "capital": 1,
    "meant_fits": 1,
    "seen_fits": -1,
    "unrivalled": 1,
}
PULL = 3.0  # towards PRIOR_WEIGHTS, which are Bayes's rule
NEWTON_STEPS = 10


class Examples(NamedTuple):
    """What repair would propose for a book, a row each."""

    real_word: Floats
    evidence: Floats
    right: Floats


def examples(book: Sequence[Pair], model: Model) -> Examples:
    tokens, truths = (tokenise(texts) for texts in zip(*book, strict=True))
    proposals = propose(tokens, read_book(tokens, model))
    printed: dict[int, list[str]] = {}  # for a word that differs, the words it stands among
    starts = tokens.paragraph_bounds().tolist()
    for start, ocr, truth in zip(
        starts, words_by_text(tokens), words_by_text(truths), strict=False
    ):
        for old, new in differences(ocr, truth):
            printed |= dict.fromkeys(range(start + old.start, start + old.stop), truth[new])
    right = [
        set(reading.word.split()) <= set(printed.get(at, ()))
        for at, reading in zip(proposals.at.tolist(), proposals.readings, strict=True)
    ]
    return Examples(proposals.real_word * 1.0, proposals.evidence, np.array(right, float))


def fit_weights(books: Sequence[Examples]) -> dict[str, list[float]]:
    real_word, evidence, right = map(np.concatenate, zip(*books, strict=True))
    kinds = {"word": real_word == 1, "non-word": real_word == 0}
    return {kind: logistic_regression(evidence[rows], right[rows]) for kind, rows in kinds.items()}


def logistic_regression(evidence: Floats, right: Floats) -> list[float]:
    prior = np.array([PRIOR_WEIGHTS.get(name, 0) for name in EVIDENCE])
    # The many uses of one word are not so many facts.
    say = np.exp(-0.4 * evidence[:, EVIDENCE.index("uses")])
    weights = np.zeros(len(EVIDENCE))
    for _ in range(NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-evidence @ weights))
        slope = evidence.T @ ((right - chance) * say) - PULL * (weights - prior)
        bend = (evidence.T * (chance * (1 - chance) * say)) @ evidence + PULL * np.eye(len(prior))
        weights += np.linalg.solve(bend, slope)
    return list(map(float, weights))


def write(model: Model, path: Path) -> None:
    rates = defaultdict[str, dict[str, float]](dict)
    for (seen, meant), rate in sorted(model.rates.items(), key=lambda item: (-item[1], item[0])):
        rates[meant][seen] = float(f"{rate:.2g}")
    weights = {
        kind: {name: round(w, 3) for name, w in zip(EVIDENCE, row, strict=True)}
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
    if args.leave_out:
        args.leave_out.mkdir(parents=True, exist_ok=True)

    gold = defaultdict[str, list[Pair]](list)
    for path in args.gold:
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            gold[row["doc"]].append((row["ocr"], row["truth"]))
    proofread = [decode(path.read_bytes(), str(path)) for path in args.proofread]
    per_word = count_letters(proofread)
    errors = {doc: misread_words(book) for doc, book in gold.items()}

    def channel_without(*docs: str) -> Model:
        books = [words for doc, words in errors.items() if doc not in docs]
        return Model(fit_rates(books, per_word), per_word, {})

    def fit(*without: str) -> Model:
        model = channel_without(*without)
        # A book's examples are made with rates that it had no part in, as a new scan's will be.
        rows = [examples(gold[d], channel_without(d, *without)) for d in gold if d not in without]
        for seed, text in enumerate(proofread):
            rows += [examples(book, model) for book in planted_books(text, model, seed)]
        return Model(model.rates, per_word, fit_weights(rows), *find_telltales(model))

    write(fit(), args.out)
    for doc in gold if args.leave_out else ():
        write(fit(doc), args.leave_out / f"{doc}.json")


if __name__ == "__main__":
    main()
