"""Who speaks where the text does not say, and of which sex."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from corpus.dialogue.people import Person, Sex, compare
from corpus.dialogue.speeches import Speech

# A name takes a sex from this many hints, if this share of them agree.
MIN_HINTS = 2
MIN_HINT_SHARE = 0.75
# Speakers are taken to alternate across this much narration, within their own paragraphs.
MAX_ALTERNATING_DISTANCE = 200


def follow_speakers(speeches: Sequence[Speech]) -> None:
    """Fills in `from_above` and `from_below`, and the sex of names that have no title."""
    known = _sexes_of_names(speeches)
    for speech in speeches:
        if speech.speaker:
            speech.speaker = known.get(speech.speaker, speech.speaker)
            speech.from_above = speech.from_below = speech.speaker
    close = [not s.apart and s.distance <= MAX_ALTERNATING_DISTANCE for s in speeches]
    steps = [
        (speeches[n - 2], speeches[n]) for n in range(2, len(close)) if close[n] and close[n - 1]
    ]
    for earlier, later in steps:
        if _yields(later.speaker, earlier.from_above):
            later.from_above = earlier.from_above
    for earlier, later in reversed(steps):
        if _yields(earlier.speaker, later.from_below):
            earlier.from_below = later.from_below


def sex_of(speech: Speech) -> Sex | None:
    """From its own tag, or from the same speaker's last and next if they do not disagree."""
    if speech.speaker:
        return speech.speaker.sex
    above, below = (who.sex if who else None for who in (speech.from_above, speech.from_below))
    return None if above and below and above != below else above or below


def _yields(own: Person | None, due: Person | None) -> bool:
    """A speech's own tag stands, unless it is only a pronoun that fits the speaker due."""
    return own is None or (own.kind == "pronoun" and compare(own, due) == "alike")


def _sexes_of_names(speeches: Sequence[Speech]) -> dict[Person, Person]:
    """From "said Louisa, lifting her eyes", and from "she said" two turns after Louisa."""
    hints: defaultdict[Person, Counter[Sex]] = defaultdict(Counter)
    for n, speech in enumerate(speeches):
        if not (who := speech.speaker) or not speech.tag:
            continue
        sex = speech.tag.hint
        if who.kind == "pronoun" and n > 1 and not speech.distance + speeches[n - 1].distance:
            who, sex = speeches[n - 2].speaker or who, who.sex
        if sex and who.kind == "name" and not who.sex:
            hints[who][sex] += 1
    return {
        who: who._replace(sex=sex)
        for who, votes in hints.items()
        for sex, count in votes.items()
        if count >= max(MIN_HINTS, MIN_HINT_SHARE * votes.total())
    }
