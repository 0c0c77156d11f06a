"""Conversations in prose: runs of speeches, each of which is likely to answer the last."""

from collections.abc import Iterator, Sequence

from cleaners.book import Paragraph
from corpus.dialogue import sentences
from corpus.dialogue.cues import Voice, cues, voices
from corpus.dialogue.people import Sex, compare
from corpus.dialogue.speeches import Speech, find_speeches
from corpus.dialogue.turns import Turn
from corpus.dialogue.weights import WEIGHTS

# A pair is kept if the odds that it is a reply are at least e to this power.
MIN_LOG_ODDS = 1.4
# Past this much narration the talk has moved on, whoever speaks next.
MAX_DISTANCE = 1000
# One speaker's speeches are one turn across this much.
MAX_PAUSE = 300


def prose_conversations(paragraphs: Sequence[Paragraph]) -> Iterator[list[Turn]]:
    run: list[Voice] = []
    for first, second, seen in pairs(paragraphs):
        if sum([WEIGHTS.get(cue, 0.0) for cue in seen]) < MIN_LOG_ODDS:
            continue
        if run and run[-1] is not first:
            yield list(map(_turn, run))
            run = []
        run += [second] if run else [first, second]
    if run:
        yield list(map(_turn, run))


def pairs(paragraphs: Sequence[Paragraph]) -> Iterator[tuple[Voice, Voice, Iterator[str]]]:
    """Each two spoken turns in a row that are near enough to be an exchange, with their cues."""
    heard = voices(_whole_turns(find_speeches(paragraphs)))
    for earlier, first, second in zip([None, *heard], heard, heard[1:], strict=False):
        if first.speech.spoken and second.speech.spoken and second.speech.distance <= MAX_DISTANCE:
            yield first, second, cues(earlier, first, second)


def _whole_turns(speeches: Sequence[Speech]) -> list[Speech]:
    turns: list[Speech] = []
    for speech in speeches:
        if not turns or not _carries_on(turns[-1], speech):
            turns.append(speech)
            continue
        turn = turns[-1]
        gap = "\n\n" if turn.unclosed else ""
        if not turn.unclosed:
            turn.pieces[-1] = sentences.finish(turn.pieces[-1])
        turn.pieces += [gap + sentences.begin(speech.pieces[0]), *speech.pieces[1:]]
        turn.last_n, turn.end, turn.unclosed = speech.last_n, speech.end, speech.unclosed
        turn.speaker = turn.speaker or speech.speaker
    return turns


def _carries_on(turn: Speech, speech: Speech) -> bool:
    likeness = compare(turn.speaker, speech.speaker)
    manner = speech.tag.manner if speech.tag else None
    if likeness == "different" or manner == "replies":
        return False
    if turn.unclosed and not speech.distance:
        return True
    if speech.distance > MAX_PAUSE or not (turn.spoken and speech.spoken):
        return False
    inline = speech.n == turn.last_n and speech.distance > 0
    return likeness == "same" or (likeness == "alike" and (inline or manner == "goes on"))


def _turn(voice: Voice) -> Turn:
    speech = voice.speech
    return Turn(speech.text, speech.n, speech.last_n, speech.start, speech.end, _sex(voice))


def _sex(voice: Voice) -> Sex | None:
    """From the turn's own tag, or from the same speaker's last and next if they do not disagree."""
    if voice.speech.speaker:
        return voice.speech.speaker.sex
    sexes = {who.sex for who in (voice.from_above, voice.from_below) if who and who.sex}
    return sexes.pop() if len(sexes) == 1 else None
