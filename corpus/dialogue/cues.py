"""The signs that one speech answers another, or does not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from corpus.dialogue.people import ROLES, Person, compare, person_at, split_words
from corpus.dialogue.speeches import Speech
from corpus.dialogue.tags import actor

# A name takes a sex from this many hints, if this share of them agree.
MIN_HINTS = 2
MIN_HINT_SHARE = 0.75
# Speakers are taken to alternate across this much narration, within their own paragraphs.
MAX_ALTERNATING_DISTANCE = 200
_DISTANCES = ((0, "none"), (80, "a line"), (250, "a few lines"), (600, "a paragraph"))

_NAME = r"((?:(?:Mrs?|Dr)\.\s|[A-Z][a-z]+\s)?[A-Z][a-z]+|[a-z']{3,11})(?=[,.!?;:]|$)"
_CALLS = re.compile(rf",\s(?:my\s)?(?:dear\s)?{_NAME}")
_CALLS_FIRST = re.compile(rf"(?:Oh?!?\s)?(?:My\s)?(?:[Dd]ear(?:est)?\s)?{_NAME}")
_ANSWERS = re.compile(
    r"(?:Yes|No|Nay|Ay|Aye|Oh|O|Ah|Certainly|Indeed|Of course|Not|Never|Nothing|Because|Thank|Very|"
    r"True|Why,|Perhaps|None|Quite|Nonsense|Exactly|All right|I don't|I do not)\b"
)
_SILENCE = re.compile(
    r"\b(?:no (?:answer|reply|response)|not (?:answer|reply|speak)|said nothing|silent|silence|"
    r"nodded|shook h|bowed|assent|paused?|stopped|waited)"
)
_REPORTED = re.compile(
    r"\b(?:replied|answered|said|told|asked|explained|declared|assured|protested|agreed|thanked|"
    r"admitted|observed|expressed|begged)\b"
)


class Voice(NamedTuple):
    """A speech with what its neighbours suggest about it."""

    speech: Speech
    from_above: Person | None  # its speaker, if speakers alternated since the last tag
    from_below: Person | None  # or up to the next one
    calls: tuple[Person, ...]  # those it addresses by name


def voices(speeches: Sequence[Speech]) -> list[Voice]:
    _learn_sexes(speeches)
    cast = {name for speech in speeches if speech.speaker for name in speech.speaker.names}
    close = [s.apart == 0 and s.distance <= MAX_ALTERNATING_DISTANCE for s in speeches]
    above = [speech.speaker for speech in speeches]
    below = above.copy()
    steps = [n for n in range(2, len(speeches)) if close[n] and close[n - 1]]
    for n in steps:
        above[n] = _fuller(above[n], above[n - 2])
    for n in reversed(steps):
        below[n - 2] = _fuller(below[n - 2], below[n])
    return list(map(Voice, speeches, above, below, [_calls(s, cast) for s in speeches]))


def cues(earlier: Voice | None, first: Voice, second: Voice) -> Iterator[str]:
    """What can be seen about two speeches in a row. `earlier` is the one before them."""
    a, b = first.speech, second.speech
    yield "any pair"
    size = next((name for most, name in _DISTANCES if b.distance <= most), "more")
    yield f"narration: {size}"
    likeness = compare(a.speaker, b.speaker)
    if likeness != "unknown":
        yield f"tags: {likeness}"
    guessed = compare(first.from_above, second.from_below)
    if likeness in ("unknown", "alike") and guessed != likeness:
        yield f"alternation: {guessed}"
    if earlier and b.speaker and a.apart == 0:
        yield f"speaker before: {compare(earlier.from_above, b.speaker)}"
    if b.n == a.last_n:
        yield "one paragraph"
    if b.distance:
        yield from _narration_cues(first, second)
    if b.tag:
        yield f"second {b.tag.manner}"
        if b.tag.pauses:
            yield "second pauses"
        if b.tag.turns or b.tag.hearer:
            to_first = compare(b.tag.hearer, first.from_above) in ("same", "alike")
            yield "second turns to first" if to_first else "second turns"
    if a.tag and a.tag.hearer and compare(a.tag.hearer, second.from_below) == "different":
        yield "first spoke to another"
    if a.pieces[-1][-1] == "?":
        yield "question"
    elif a.pieces[-1][-1] in "-—":
        yield "cut short"
    if _ANSWERS.match(b.pieces[0]):
        yield "opens as an answer"
    if first.calls or second.calls:
        yield from _call_cues(first, second)


def _narration_cues(first: Voice, second: Voice) -> Iterator[str]:
    b = second.speech
    if b.apart:
        yield "paragraph between" if b.speaker else "paragraph between, no tag"
    if b.apart > 1:
        yield "paragraphs between"
    narration = b.narration[-300:]
    if _SILENCE.search(narration):
        yield "silence"
    if b.apart and _REPORTED.search(narration) and narration[-1] == ".":
        yield "reported speech"
    if not b.speaker or b.speaker.kind == "pronoun":
        likeness = compare(first.from_above, actor(narration))
        where = "above" if b.opens_paragraph else "beside"
        if likeness != "unknown":
            yield f"actor {where}: {'first' if likeness in ('same', 'alike') else 'another'}"


def _call_cues(first: Voice, second: Voice) -> Iterator[str]:
    if first.calls and not set(first.calls).isdisjoint(second.calls):
        yield "both call one person"
    for who, calls, other in (
        ("first", first.calls, second.from_below or second.from_above),
        ("second", second.calls, first.from_above or first.from_below),
    ):
        found = {compare(called, other) for called in calls}
        if "same" in found:
            yield f"{who} calls the other"
        elif found == {"different"}:
            yield f"{who} calls a third"


def _fuller(own: Person | None, alternate: Person | None) -> Person | None:
    """A speech's own tag stands, unless it is only a pronoun that fits the speaker due next."""
    if own is None or (own.kind == "pronoun" and compare(own, alternate) == "alike"):
        return alternate
    return own


def _calls(speech: Speech, cast: set[str]) -> tuple[Person, ...]:
    text = " ".join(speech.pieces)
    phrases = _CALLS.findall(text)
    if opening := _CALLS_FIRST.match(text):
        phrases.append(opening[1])
    people = filter(None, map(_called, phrases))
    return tuple([person for person in people if person.sex or person.names[-1] in cast])


@lru_cache(maxsize=1 << 14)
def _called(phrase: str) -> Person | None:
    if phrase.lower() in ROLES:
        return Person("role", (phrase.lower(),), sex=ROLES[phrase.lower()])
    person = person_at(split_words(phrase))
    return person if person and person.kind == "name" else None


def _learn_sexes(speeches: Sequence[Speech]) -> None:
    """Gives a bare name the sex that the book shows elsewhere: "said Louisa, lifting her eyes"."""
    hints: defaultdict[Person, Counter[str]] = defaultdict(Counter)
    for n, speech in enumerate(speeches):
        who = speech.speaker
        if not who or not speech.tag:
            continue
        if who.kind == "name" and not who.sex and speech.tag.hint:
            hints[who][speech.tag.hint] += 1
        elif who.kind == "pronoun" and n > 1 and not speech.distance + speeches[n - 1].distance:
            named = speeches[n - 2].speaker
            if named and named.kind == "name" and not named.sex and who.sex:
                hints[named][who.sex] += 1
    known: dict[Person | None, Person] = {}
    for who, votes in hints.items():
        sex, count = votes.most_common(1)[0]
        if count >= max(MIN_HINTS, MIN_HINT_SHARE * votes.total()):
            known[who] = who._replace(sex="female" if sex == "female" else "male")
    for speech in speeches:
        speech.speaker = known.get(speech.speaker, speech.speaker)
