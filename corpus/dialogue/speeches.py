"""From paragraphs of prose to speeches: which quotations are spoken, and which go together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from cleaners.book import Paragraph
from corpus.dialogue import sentences
from corpus.dialogue.people import Person, compare
from corpus.dialogue.quotes import Span, find_quotes, speech_marks
from corpus.dialogue.tags import LEAD_IN_REACH, SENTENCE_END, Tag, tag_after, tag_before

# Hand-wrapped prose fills its lines past this, and most verse does not.
LONGEST_VERSE = 58
LONGEST_HEADING = 100
# Further than this from the last piece of speech, an untagged quotation may be anyone's.
MAX_INTERRUPTION = 300
# What a tag's sentence has beyond this many characters is narration.
TAG_LENGTH = 80
# Narration bears on the speech after it within this many characters.
NARRATION_REACH = 250
# A heading, or a cut that may have held speech, counts as this much narration.
FAR = 100_000

_RUN_ON_LINE = re.compile(r"\n\s{0,40}+[a-z]")
_WORD = re.compile(r"[^\W_]")
_LEADS_IN = (",", ":", "—", "-", ";")
_ENDS = (*_LEADS_IN, ".", "!", "?", "…")


@dataclass(slots=True)
class Speech:
    """What one person says without a break. `start` and `end` are offsets into the source."""

    n: int
    last_n: int
    start: int
    end: int
    pieces: list[str]
    tag: Tag | None = None
    speaker: Person | None = None
    narration: str = ""  # the last of it since the speech before
    distance: int = 0  # characters of it, tags left out
    apart: int = 0  # whole paragraphs of it
    opens_paragraph: bool = True
    sequel: str = ""  # the narration that ends its paragraph
    spoken: bool = True  # not thought, written or tangled with narration
    unclosed: bool = False
    # Its speaker, if speakers have alternated since the last tag, or do up to the next.
    from_above: Person | None = None
    from_below: Person | None = None


def find_speeches(paragraphs: Sequence[Paragraph]) -> list[Speech]:
    """The speeches in order, thoughts and letters among them. An empty paragraph is a break."""
    styles = speech_marks([paragraph.text for paragraph in paragraphs])
    speeches: list[Speech] = []
    distance, narration, apart = FAR, "", 0
    for (n, offset, _, text), marks in zip(paragraphs, styles, strict=True):
        above = narration if apart else ""
        if _is_verse(text):
            found = []
        elif _is_bare(text, marks) and not above.endswith(_LEADS_IN):
            found = [Speech(n, n, offset + 1, offset + len(text) - 1, [text[1:-1]])]
        else:
            spans = find_quotes(text, marks)
            found = _speeches_in(text, n, offset, spans, above) if spans else []
        if not found:
            distance += FAR if len(text) < LONGEST_HEADING and _is_heading(text) else len(text)
            narration, apart = text, apart + 1
            continue
        first, last = found[0], found[-1]
        if distance:
            first.distance += distance
            first.apart = apart
            first.narration = first.narration or narration
        speeches += found
        narration = text[last.end - offset + 1 :]
        last.sequel = narration = _after_tag(narration, last.tag) if narration else ""
        distance, apart = len(narration), 0
    return speeches


def _speeches_in(text: str, n: int, offset: int, spans: list[Span], above: str) -> list[Speech]:
    speeches: list[Speech] = []
    speech = None
    said_to = quoted_to = 0  # where the last piece of speech, and the last quotation, ended
    for following, (start, end, sound) in enumerate(spans, 1):
        piece = text[start:end].strip()
        before = text[quoted_to : start - 1].strip()
        after = text[end + 1 : spans[following][0] - 1 if following < len(spans) else None]
        interrupted = False
        if speech and before and said_to == quoted_to:
            interrupted = not SENTENCE_END.search(before, 0, len(before) - 1)
        quoted_to = end + 1
        if not (last := piece.rstrip("_'\")")[-1:]):
            continue
        tag = None
        if len(after) > 4:
            runs_on = last == "," or after[0] == "," or after.lstrip()[:1].islower()
            tag = tag_after(after, runs_on) if runs_on or last != "." else None
        lead_in = None
        if before and not interrupted and before[-1] not in ".!?":
            lead_in = tag_before(text[max(said_to, start - LEAD_IN_REACH) : start - 1])
        elif start < 2 and not tag and above.endswith(_LEADS_IN):
            lead_in = tag_before(above)
        if not _is_speech(piece, last, before, after, tag, lead_in, interrupted):
            continue
        tag = tag or lead_in
        between = text[said_to : start - 1]
        if speech and _goes_on(speech, between, tag, interrupted):
            speech.pieces[-1:] = sentences.join(speech.pieces[-1], between, piece)
            speech.end = offset + end
        else:
            between = _after_tag(between, speech.tag) if speech else between.strip()
            speech = Speech(n, n, offset + start, offset + end, [piece])
            speech.narration, speech.distance = between, len(between)
            speech.opens_paragraph = not (speeches or between)
            speech.spoken = piece[0].isalpha() or bool(_WORD.search(piece))
            speeches.append(speech)
        if tag and not speech.tag:
            speech.tag, speech.speaker = tag, tag.speaker
        if not sound or (tag and tag.manner in ("thinks", "writes")):
            speech.spoken = False
        speech.unclosed = end == len(text)
        said_to = quoted_to
    return speeches


def _is_speech(
    piece: str,
    last: str,
    before: str,
    after: str,
    tag: Tag | None,
    lead_in: Tag | None,
    interrupted: bool,
) -> bool:
    """As against a title, a name, or a phrase that the narrator borrows."""
    embedded = before[-1:].isalpha()
    ended = last in _ENDS
    if interrupted:
        return not embedded or (ended and len(before) < 40)
    if embedded:
        return bool(lead_in) and ended and last != "," and not piece[0].islower()
    if tag:
        return ended or not piece[0].islower()
    if lead_in:
        return ended or not after
    if before[-1:] in (",", ";") and piece[0].islower():
        return False
    if not after.strip():
        return True
    # With no tag, speech seldom runs on into the narrator's sentence, unless it is broken off.
    return (ended and (last != "," or not before)) or (not before and after[:2] in (" —", "--"))


def _goes_on(speech: Speech, between: str, tag: Tag | None, interrupted: bool) -> bool:
    """Whether the next quotation of a paragraph belongs with the speech before it."""
    if not between.strip(" \n—-"):  # two whole sentences quoted back to back are two voices
        return speech.pieces[-1][-1] in ",;:"
    if not tag:
        return len(between) < MAX_INTERRUPTION
    if not speech.tag:
        return tag.manner != "replies" and len(between) < MAX_INTERRUPTION
    differs = compare(speech.speaker, tag.speaker) in ("different", "unlike")
    silent = (tag.manner == "thinks") != (speech.tag.manner == "thinks")
    return interrupted and not differs and not silent and tag.manner != "replies"


def _after_tag(narration: str, tag: Tag | None) -> str:
    if not tag or tag.leads:
        return narration.strip()
    end = SENTENCE_END.search(narration, 0, TAG_LENGTH)
    return narration[end.end() if end else TAG_LENGTH :].strip()


def _is_bare(text: str, marks: str) -> bool:
    """The commonest paragraph of all: one quotation of whole sentences, and nothing else."""
    mark = text[:1]
    return (
        text[1:2].isupper()
        and mark in marks
        and text.find(mark, 1) == len(text) - 1
        and text[-2] in ".?!"
    )


def _is_verse(text: str) -> bool:
    return text.find("\n", 0, LONGEST_VERSE) > 0 and not _RUN_ON_LINE.search(text)


def _is_heading(text: str) -> bool:
    return text.isupper() or not text.rstrip("\"'_)] ").endswith(_ENDS)
