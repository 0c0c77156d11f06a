"""The signs that one speech answers another, or does not."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from corpus.dialogue.people import ROLES, Person, compare, person_at, split_words, words
from corpus.dialogue.speeches import NARRATION_REACH, Speech
from corpus.dialogue.tags import first_actor, last_actor

LONG_SPEECH = 600
A_LINE = 100
_DISTANCES = ((0, "none"), (A_LINE, "a line"), (300, "a few lines"))

_NAME = r"((?:(?:Mrs?|Dr)\.\s|[A-Z][a-z]++\s)?[A-Z][a-z]++|[a-z']{3,11}+)(?=[,.!?;:]|$)"
_CALLS = re.compile(rf",\s(?:my\s)?(?:dear\s)?{_NAME}")
_CALLS_FIRST = re.compile(rf"(?:Oh?!?\s)?(?:My\s)?(?:[Dd]ear(?:est)?\s)?{_NAME}")
_ANSWERS = re.compile(
    r"(?:Yes|No|Nay|Ay|Aye|Oh|O|Ah|Certainly|Indeed|Of course|Not|Never|Nothing|Because|Thank|Very|"
    r"True|Why,|Perhaps|None|Quite|Nonsense|Exactly|All right|I don't|I do not)\b"
)
_SILENCE = words(
    "answer reply response speak silent silence nodded shook bowed assent assented pause paused "
    "stopped waited"
)
_REPORTED = words(
    "replied answered said told asked explained declared assured protested agreed thanked admitted "
    "observed expressed begged"
)


def is_plain_reply(a: Speech, b: Speech) -> bool:
    """Most pairs: hardly any narration, and nothing to suggest that one person goes on."""
    if b.tag and (b.tag.manner == "goes on" or b.tag.pauses or b.tag.hearer):
        return False
    if b.distance:
        return b.distance <= A_LINE and compare(a.speaker, b.speaker) == "different"
    if _both_long(a, b):
        return False
    return compare(a.from_above, b.from_below) in ("different", "unknown", "unlike")


def cues(earlier: Speech | None, a: Speech, b: Speech, cast: Collection[str]) -> Iterator[str]:
    """What can be seen about `a` and then `b`. `cast` has the names of the book's speakers."""
    yield "any pair"
    yield "narration: " + next((name for most, name in _DISTANCES if b.distance <= most), "more")
    if b.apart:
        yield "paragraph between" if b.speaker else "paragraph between, and no tag"
    yield from _speaker_cues(earlier, a, b)
    if b.tag:
        if b.tag.manner in ("replies", "goes on"):
            yield f"second {b.tag.manner}"
        if b.tag.pauses:
            yield "second pauses"
        if b.tag.hearer and compare(b.tag.hearer, a.from_above) not in ("same", "alike"):
            yield "second turns to another"
    if _both_long(a, b):
        yield "both long, and no tag"
    if a.pieces[-1][-1] in "?-—":
        yield "first asks, or is cut short"
    if _ANSWERS.match(b.pieces[0]):
        yield "second opens as an answer"
    if b.distance:
        told = split_words(b.narration[-NARRATION_REACH:])
        if not _SILENCE.isdisjoint(told):
            yield "silence"
        if b.apart and b.narration[-1:] == "." and not _REPORTED.isdisjoint(told):
            yield "reported speech"
    yield from _call_cues(a, b, cast)


def _both_long(a: Speech, b: Speech) -> bool:
    """As when each paragraph of a tale is given its own closing mark."""
    return not b.tag and b.end - b.start > LONG_SPEECH and a.end - a.start > LONG_SPEECH


def _speaker_cues(earlier: Speech | None, a: Speech, b: Speech) -> Iterator[str]:
    tagged = compare(a.speaker, b.speaker)
    if tagged != "unknown":
        yield f"tags: {tagged}"
    if tagged in ("different", "same"):
        if earlier and not a.apart and compare(earlier.from_above, b.speaker) == "different":
            yield "a third speaker"
        return
    first, second = a.from_above, b.from_below
    if (guessed := compare(first, second)) not in (tagged, "unknown"):
        yield f"alternation: {guessed}"
    # Whoever acts in a speech's own paragraph is usually its speaker.
    first = first or (first_actor(a.sequel) if a.sequel else None)
    if b.speaker and b.speaker.kind != "pronoun":
        return
    actor = last_actor(b.narration) if b.distance else None
    if actor and (not b.speaker or compare(actor, b.speaker) != "different"):
        where = "above" if b.opens_paragraph else "beside"
        who = {"same": "first", "alike": "first", "unknown": "someone"}.get(compare(first, actor))
        yield f"actor {where}: {who or 'another'}"


def _call_cues(a: Speech, b: Speech, cast: Collection[str]) -> Iterator[str]:
    """People call their hearers by name, and so show who they are not."""
    first, second = _calls(a, cast), _calls(b, cast)
    if not first.isdisjoint(second):
        yield "both call one person"
    for who, calls, other in (
        ("first", first, b.from_below or b.from_above),
        ("second", second, a.from_above or a.from_below),
    ):
        if not (calls and other):
            continue
        found = {compare(called, other) for called in calls}
        if "same" in found:
            yield f"{who} calls the other"
        elif found == {"different"}:
            yield f"{who} calls a third"


def _calls(speech: Speech, cast: Collection[str]) -> set[Person]:
    text = " ".join(speech.pieces)
    phrases = _CALLS.findall(text)
    if opening := _CALLS_FIRST.match(text):
        phrases.append(opening[1])
    return {who for who in map(_called, phrases) if who and (who.sex or who.names[-1] in cast)}


@lru_cache(maxsize=1 << 14)
def _called(phrase: str) -> Person | None:
    if phrase.lower() in ROLES:
        return Person("role", (phrase.lower(),), sex=ROLES[phrase.lower()])
    person = person_at(split_words(phrase))
    return person if person and person.kind == "name" else None
