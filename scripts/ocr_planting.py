"""Planting misreadings in proofread text, to show repair what must be left alone beside them."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from cleaners.ocr.confusions import Confusion
from cleaners.ocr.lexicon import load_lexicon
from cleaners.ocr.model import Model
from scripts.ocr_rates import Pair, shape_rates


def planted_books(text: str, model: Model, seed: int) -> Iterator[list[Pair]]:
    """Parts of a proofread book, misread in each of the ways that a scan may be."""
    chance = random.Random(seed)
    usable = [c for c in model.commonest if c.meant and " " not in "".join(c)]
    classics = [c for c in usable if c in shape_rates()]
    body = text[len(text) // 20 : -len(text) // 10]
    paragraphs = [block for block in body.split("\n\n") if re.search("[a-z]", block)]

    def part(words: int) -> list[str]:
        size = max(len(paragraphs) * 6 * words // len(text), 1)
        start = chance.randrange(max(len(paragraphs) - size, 1))
        return paragraphs[start : start + size]

    def spread(heaviness: float) -> dict[Confusion, float]:
        return {c: heaviness * model.rates[c] * chance.lognormvariate(0, 1.8) for c in usable}

    for heaviness in (0, 0.1, 1):
        yield plant(part(30_000), spread(heaviness), chance)
    for words in (150, 150, 1000, 1000, 1000, 5000, 5000):
        rampant = {c: chance.uniform(0.03, 0.6) for c in chance.sample(classics[:25], 2)}
        yield plant(part(words), spread(0.3) | rampant, chance)
    for words in (1000, 1000, 15_000):  # a few words go wrong again and again, and others once
        often = chance.sample(load_lexicon().common[:60], 20)
        rates = {c: chance.uniform(0.02, 0.3) for c in chance.sample(classics[:25], 8)}
        yield plant(part(words), rates, chance, only=often)
    yield plant(part(20_000), dict.fromkeys(classics, 0.0006), chance)
    notorious = dict.fromkeys([c for c in classics if shape_rates()[c] >= 1e-3], 0.004)
    for _ in range(3):  # a good scan, with one or two of each of the best-known misreadings
        yield plant(part(20_000), spread(0.1) | notorious, chance, only=load_lexicon().common[:80])
    capitals = [c for c in classics if c.meant.isupper() and c.seen.isupper()]
    rampant = {c: chance.uniform(0.1, 1) for c in chance.sample(capitals, 4)}
    yield plant(part(20_000), spread(0.3) | rampant, chance)
    long_s = Confusion("f", "s")
    yield plant(part(3000), spread(0.3) | {long_s: chance.uniform(0.5, 0.9)}, chance)


def plant(
    paragraphs: Sequence[str],
    rates: Mapping[Confusion, float],
    chance: random.Random,
    only: Sequence[str] = (),
) -> list[Pair]:
    by_meant = defaultdict(list)
    for confusion, rate in rates.items():
        by_meant[confusion.meant].append((confusion, min(rate, 1.0)))
    totals = {meant: sum(rate for _, rate in options) for meant, options in by_meant.items()}

    @cache
    def chances(word: str) -> list[tuple[int, str]]:
        """The places where the word can be misread. No long s ends a word."""
        places = range(len(word) - word.endswith("s")) if not only or word in only else ()
        pieces = ((at, word[at : at + size]) for at in places for size in (2, 1))
        return [piece for piece in dict.fromkeys(pieces) if totals.get(piece[1])]

    def misread_word(found: re.Match[str]) -> str:
        word, done, result = found[0], 0, ""
        for at, meant in chances(word):
            if chance.random() < totals[meant] and at >= done:
                ((seen, _),) = chance.choices(*zip(*by_meant[meant], strict=True))
                if seen or (at == 0 and len(word) > 2):
                    result, done = result + word[done:at] + seen, at + len(meant)
        return result + word[done:]

    return [(re.sub(r"[A-Za-z]+", misread_word, paragraph), paragraph) for paragraph in paragraphs]
