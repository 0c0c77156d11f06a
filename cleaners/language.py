"""The language of a book, and the paragraphs in it that are in another.

Word lists settle nearly everything. langdetect, which is some hundreds of times slower and errs on
speech and lists, sees only an excerpt of running text in which the lists find nothing they know.
"""

import re
import tomllib
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path

from langdetect import DetectorFactory, LangDetectException
from langdetect.detector_factory import PROFILES_DIRECTORY

from cleaners.book import Kind, Mark, Paragraph

SAMPLES, SAMPLE_CHARACTERS = 48, 120  # spread through the book, so that no preface decides
SIGNATURE_WORDS = 60
DETECTOR_CHARACTERS = 600
COMMONEST_WORDS, COMMONEST_FROM = 200, 1000  # the second is a number of paragraphs

# Anything shorter takes its book's language: "Oui, madame" is part of an English conversation.
FEWEST_WORDS, FEWEST_CHARACTERS = 10, 40
FEWEST_WORDS_TO_DETECT = 15
FEWEST_WORDS_IN_A_BOOK = 150
LONGEST_FRAME = 25  # words around a foreign speech; more are worth keeping, short of OUTWEIGHS
CLAUSE_WORDS = 3  # with fewer to a clause, text is a list
FEWEST_CLUES = 3  # different function words that the other language has and the book's has not

# Shares of a text's words.
FLUENT = 0.3  # function words are half of a clean text, and a third of a damaged one
STRAY = 0.15  # as many of one language's function words can turn up in another by chance
FAMILIAR = 0.4  # of its longer words, as many as French can share with English
AT_A_GLANCE = 0.2  # function words that only the book's language has, enough to look no further
FOREIGN_SHARE = 0.55  # with less, a paragraph is in the book's language and quotes another
OUTWEIGHS = 0.7
NEARLY_ALL = 0.8
LATIN_INFLECTED = 0.25
DETECTOR_SURE = 0.99

_WORD = re.compile(r"[^\W\d_]+")
_CLAUSE_END = re.compile(r"(?:[.,;:!?()\[\]\"“”«»—_]|--)[\W_]*")
_OTHER_SCRIPT = re.compile(r"[\u0370-\u1cff\u1f00-\u1fff\u3040-\ud7af]")
_LATIN_ENDINGS = ("um", "us", "ae", "æ", "am", "em", "is", "it", "at", "unt", "tur", "que")
_Words = frozenset[str]


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


_LISTS = tomllib.loads(_read("function_words.toml"))
FUNCTION_WORDS = {code: frozenset(words.split()) for code, words in _LISTS.items()}
_VOCABULARY = {"en": frozenset(re.sub("#.*", "", _read("english_words.txt")).split())}


def judge_language(paragraphs: Sequence[Paragraph], language: str) -> str:
    """The language that most of the text is in, or `language` when the text cannot tell."""
    sample = _sample(paragraphs)
    words = _WORD.findall(sample.lower())
    if len(sample) < FEWEST_CHARACTERS or _share(words, _telling_words(language)) > FLUENT:
        return language
    own = FUNCTION_WORDS.get(language, frozenset())
    if not own and language in _detectable():
        return _detect(sample, language) or language
    # A few lines can be a list of names or dishes. A whole book is not judged by its look.
    is_slight = len(words) < FEWEST_WORDS_IN_A_BOOK
    if other := _likeliest(words, own):
        theirs = _share(words, FUNCTION_WORDS[other])
        if theirs > max(FLUENT, _share(words, own)) and not (is_slight and _is_list(sample)):
            return other
    if not own or _share(words, own) > FLUENT or _familiar_share(words, language) > FAMILIAR:
        return language
    if _script(words):
        return _detect(sample, language) or "und"
    if is_slight:
        return _unlisted_language(sample, words, language) or language
    return "la" if _is_inflected_as_latin(words) else _detect(sample, language) or language


def mark_foreign(paragraphs: Sequence[Paragraph], language: str) -> Iterator[Mark]:
    """Paragraphs of ten words or more that are mostly in another language."""
    own = FUNCTION_WORDS.get(language) or _commonest_words(paragraphs)
    telling, clues = _telling_words(language) or own, _clues(own)
    signature = _signature(language).search
    for n, _, _, text in paragraphs:
        size = len(text)
        if size < FEWEST_CHARACTERS:
            continue
        # A frame around a foreign speech, or inside one, does not reach into both of these fifths.
        fifth = size // 5
        if signature(text, fifth - 4, 2 * fifth) and signature(text, 3 * fifth, 4 * fifth + 4):
            continue
        seen = text.split()
        if clues.isdisjoint(seen) and not telling.isdisjoint(seen):
            continue
        if sum(map(telling.__contains__, seen)) > AT_A_GLANCE * len(seen):
            continue
        if other := _foreign_language(text, language, own):
            yield Mark(n, Kind.FOREIGN, f"in another language ({other})")


def _foreign_language(text: str, language: str, own: _Words) -> str | None:
    words = _WORD.findall(text.lower())
    if other := _likeliest(words, own):
        theirs = FUNCTION_WORDS[other]
        if _share(words, theirs) > STRAY:
            mostly = _is_mostly(text, language, own, theirs)
            return other if mostly and not _is_list(text) else None
    # The shortest words, such as "a", "i" and "to", belong to many languages.
    if _share([word for word in words if len(word) > 2], own) > STRAY:
        return None
    if language in FUNCTION_WORDS and (script := _script(words)):
        return f"{script} script"
    return _unlisted_language(text, words, language)


def _likeliest(words: list[str], own: _Words) -> str | None:
    """The listed language that best explains the words that are not `own`, given enough clues."""
    clues = _clues(own).intersection(words)
    if len(words) < FEWEST_WORDS or len(clues) < FEWEST_CLUES:
        return None
    rest = [word for word in words if word in clues]
    best = max(FUNCTION_WORDS, key=lambda code: _share(rest, FUNCTION_WORDS[code]))
    return best if len(clues & FUNCTION_WORDS[best]) >= FEWEST_CLUES else None


def _is_mostly(text: str, language: str, own: _Words, theirs: _Words) -> bool:
    """Each clause counts, with all its words, for the language that it has more clues to."""
    foreign = native = 0
    for clause in _CLAUSE_END.split(text.lower()):
        words = _WORD.findall(clause)
        lead = _share(words, theirs) - _share(words, own)
        if lead > 0:
            foreign += len(words)
        elif lead < 0 or _familiar_share(words, language) > 1 / 2:
            native += len(words)
    needed = FOREIGN_SHARE if native <= LONGEST_FRAME else OUTWEIGHS
    return foreign > needed * (foreign + native)


def _unlisted_language(text: str, words: list[str], language: str) -> str | None:
    """The language of running text that has next to no function words that we know."""
    if (
        sum(len(word) > 2 for word in words) < FEWEST_WORDS
        or _familiar_share(words, language) > FAMILIAR
        or _is_list(text)
    ):
        return None
    if language != "la" and _is_inflected_as_latin(words):
        return "la"
    clauses = len(_CLAUSE_END.findall(text))
    if len(words) < FEWEST_WORDS_TO_DETECT or len(words) < CLAUSE_WORDS * clauses:
        return None
    return _detect(text, language) if language in _detectable() else None


def _is_inflected_as_latin(words: list[str]) -> bool:
    """Latin has few function words, and langdetect does not know it."""
    inflected = [word for word in words if len(word) > 4 and word.endswith(_LATIN_ENDINGS)]
    return len(inflected) > LATIN_INFLECTED * len(words)


def _script(words: list[str]) -> str | None:
    """The name of the script that nearly all the letters are in, unless that is Latin."""
    letters = "".join(words)
    other = [] if letters.isascii() else _OTHER_SCRIPT.findall(letters)
    if len(other) < max(FEWEST_CHARACTERS, NEARLY_ALL * len(letters)):
        return None
    return unicodedata.name(other[len(other) // 2], "another").split()[0].capitalize()


def _is_list(text: str) -> bool:
    """Names, titles and bills of fare are mostly capitalised, and tables are mostly figures."""
    tokens = text.split()
    return sum(token.lstrip("\"'“‘«_([")[:1].islower() for token in tokens) < len(tokens) / 2


def _familiar_share(words: list[str], language: str) -> float:
    longer = [word for word in words if len(word) > 2]
    return _share(longer, _VOCABULARY.get(language, frozenset()))


def _share(words: list[str], among: _Words) -> float:
    return sum(map(among.__contains__, words)) / max(1, len(words))


@cache
def _telling_words(language: str) -> _Words:
    """A language's function words that no other listed language has."""
    others = (words for code, words in FUNCTION_WORDS.items() if code != language)
    return FUNCTION_WORDS.get(language, frozenset()).difference(*others)


@cache
def _signature(language: str) -> re.Pattern[str]:
    """Finds the commonest telling words. For a language that has no list it finds nothing."""
    words = [word for word in _LISTS.get(language, "").split() if word in _telling_words(language)]
    return re.compile(rf" (?:{'|'.join(words[:SIGNATURE_WORDS]) or '(?!)'})[ ,\n]")


@lru_cache(maxsize=16)
def _clues(own: _Words) -> _Words:
    return frozenset().union(*FUNCTION_WORDS.values()) - own


def _commonest_words(paragraphs: Sequence[Paragraph]) -> _Words:
    """Stands in for the function words of a language that has no list."""
    spread = paragraphs[:: len(paragraphs) // COMMONEST_FROM + 1]
    counts = Counter(word for p in spread for word in _WORD.findall(p.text.lower()))
    return frozenset(word for word, uses in counts.most_common(COMMONEST_WORDS) if uses > 2)


def _sample(paragraphs: Sequence[Paragraph]) -> str:
    starts = list(accumulate((len(paragraph.text) for paragraph in paragraphs), initial=0))
    if starts[-1] <= SAMPLES * SAMPLE_CHARACTERS:
        return " ".join(paragraph.text for paragraph in paragraphs)
    excerpts = []
    for i in range(SAMPLES):
        place = starts[-1] * i // SAMPLES
        n = bisect_right(starts, place) - 1
        text = paragraphs[n].text
        start = max(0, min(place - starts[n], len(text) - SAMPLE_CHARACTERS))
        excerpts.append(text[start : start + SAMPLE_CHARACTERS])
    return " ".join(excerpts)


@cache
def _detectable() -> _Words:
    return frozenset(path.name[:2] for path in Path(PROFILES_DIRECTORY).iterdir())


@cache
def _detectors() -> DetectorFactory:
    factory = DetectorFactory()
    # In the order of their names: the folder's own order differs between machines.
    profiles = sorted(path for path in Path(PROFILES_DIRECTORY).iterdir() if path.is_file())
    factory.load_json_profile([path.read_text(encoding="utf-8") for path in profiles])
    factory.set_seed(0)
    return factory


def _detect(text: str, language: str) -> str | None:
    """Another language that langdetect is sure of, from the middle of the text."""
    start = max(0, (len(text) - DETECTOR_CHARACTERS) // 2)
    detector = _detectors().create()
    detector.append(unicodedata.normalize("NFC", text[start : start + DETECTOR_CHARACTERS]))
    try:
        guesses = detector.get_probabilities()
    except LangDetectException:  # no letters that it knows
        return None
    sure = (guess.lang[:2] for guess in guesses if guess.prob > DETECTOR_SURE)
    return next((str(code) for code in sure if code != language), None)
