"""Conversations in prose: runs of speeches, each of which is likely to answer the last."""

from collections.abc import Iterator, Sequence

from cleaners.book import Paragraph
from corpus.dialogue import sentences
from corpus.dialogue.cues import cues, is_plain_reply
from corpus.dialogue.letters import mark_letters
from corpus.dialogue.people import compare
from corpus.dialogue.speakers import follow_speakers, sex_of
from corpus.dialogue.speeches import Speech, find_speeches
from corpus.dialogue.turns import Turn
from corpus.dialogue.weights import WEIGHTS

# A doubtful pair is kept if the odds that it is a reply are at least e to this power.
MIN_LOG_ODDS = 1.7
# Past this much narration the talk has moved on, whoever speaks next.
MAX_DISTANCE = 800
# Across this much, one speaker's speeches are one turn, and a reply can do without a tag.
MAX_PAUSE = 300
# Quotations that are all this long, and never tagged, are extracts or letters.
LEAST_EXTRACT = 300


def prose_conversations(paragraphs: Sequence[Paragraph]) -> list[list[Turn]]:
    runs: list[list[Speech]] = []
    for first, second, seen in pairs(paragraphs):
        if seen and sum([WEIGHTS.get(cue, 0.0) for cue in seen]) < MIN_LOG_ODDS:
            continue
        if not runs or runs[-1][-1] is not first:
            runs.append([first])
        runs[-1].append(second)
    return [
        list(map(_turn, run))
        for run in runs
        if any(speech.tag or speech.end - speech.start < LEAST_EXTRACT for speech in run)
    ]


def pairs(paragraphs: Sequence[Paragraph]) -> Iterator[tuple[Speech, Speech, list[str]]]:
    """Each two turns that may be an exchange, with the cues to weigh if there is any doubt."""
    speeches = find_speeches(paragraphs)
    mark_letters(speeches)
    turns = _whole_turns(speeches)
    follow_speakers(turns)
    cast = {name for who in {turn.speaker for turn in turns} if who for name in who.names}
    for earlier, a, b in zip([None, *turns], turns, turns[1:], strict=False):
        if not (a.spoken and b.spoken) or b.distance > (MAX_DISTANCE if b.speaker else MAX_PAUSE):
            continue
        if a.last_n == b.n:
            if _answers_inline(a, b):
                yield a, b, []
        else:
            yield a, b, [] if is_plain_reply(a, b) else list(cues(earlier, a, b, cast))


def _answers_inline(a: Speech, b: Speech) -> bool:
    """Older books run a whole conversation into one paragraph. It takes a clear sign to part it."""
    likeness = compare(a.from_above, b.from_below)
    if b.distance > MAX_PAUSE or likeness == "same":
        return False
    if b.tag and (b.tag.manner == "replies" or compare(a.speaker, b.speaker) == "different"):
        return True
    back_to_back = b.start - a.end < 8
    return back_to_back and likeness != "alike" and bool(a.tag or b.tag or a.pieces[-1][-1] == "?")


def _whole_turns(speeches: Sequence[Speech]) -> list[Speech]:
    turns = list(speeches[:1])
    for speech in speeches[1:]:
        turn = turns[-1]
        if not (turn.unclosed or speech.speaker) or not _carries_on(turn, speech):
            turns.append(speech)
            continue
        if not turn.unclosed:
            turn.pieces[-1] = sentences.finish(turn.pieces[-1])
        turn.pieces += [sentences.begin(speech.pieces[0]), *speech.pieces[1:]]
        turn.last_n, turn.end, turn.sequel = speech.last_n, speech.end, speech.sequel
        turn.unclosed, turn.spoken = speech.unclosed, turn.spoken and speech.spoken
        turn.tag, turn.speaker = turn.tag or speech.tag, turn.speaker or speech.speaker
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


def _turn(speech: Speech) -> Turn:
    asks = speech.tag is not None and speech.tag.manner == "asks"
    text = sentences.whole(" ".join(speech.pieces), asks)
    return Turn(text, speech.n, speech.last_n, speech.start, speech.end, sex_of(speech))
