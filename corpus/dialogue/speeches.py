"""From paragraphs of prose to speeches: which quotations are spoken, and which go together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cleaners.book import Paragraph
from corpus.dialogue import sentences
from corpus.dialogue.people import Person, compare
from corpus.dialogue.quotes import Span, find_quotes, speech_marks
from corpus.dialogue.tags import SENTENCE_END, Tag, tag_after, tag_before

# Hand-wrapped prose fills its lines past this, and most verse does not.
LONGEST_VERSE = 58
# Further than this from the last piece of speech, an untagged quotation may be anyone's.
MAX_INTERRUPTION = 300
# A heading, or a cut that may have held speech, counts as this much narration.
FAR = 100_000

_RUN_ON_LINE = re.compile(r"\n\s{0,40}+[a-z]")
_LEADS_IN = (",", ":", "—", "-", ";")
_ENDS = (*_LEADS_IN, ".", "!", "?", "…")
_SALUTATION = re.compile(
    r"(?i:(?:my )?(?:own )?(?:dear(?:est)?|honou?red)\s[\w. ]{2,30}|sir|madam|gentlemen|my lord)"
    r"(?:[,:.!]?$|[,:](?:—|--))|(?:MY )?DEAR(?:EST)? [A-Z]{2}|P\. ?S\."
)
_DOCUMENT = re.compile(
    r"\b(?:letter|note|telegram|postscript|paper|epistle|billet|advertisement|inscription|"
    r"paragraph|entry|page|card)s?\b[^.!?]{0,90}\b(?:follow(?:s|ing)|r[au]n|read|thus|these words|"
    r"contents|contained|effect)\b|\bfollowing\s(?:letter|note|lines|epistle)"
    r"|\b(?:wrote|written|read)\b[^.!?]{0,40}[:—-]$"
)


@dataclass(slots=True)
class Speech:
    """What one person says without a break. `start` and `end` are offsets into the source."""

    n: int
    last_n: int
    start: int
    end: int
    pieces: list[str]
    tag: Tag | None
    distance: int  # characters of narration since the last speech, its tag left out
    narration: str  # the end of that narration
    apart: int  # whole paragraphs of it
    spoken: bool = True  # not thought, written or sung
    unclosed: bool = False
    opens_paragraph: bool = True
    speaker: Person | None = None

    @property
    def text(self) -> str:
        asks = self.tag is not None and self.tag.manner == "asks"
        return sentences.finish(sentences.begin(" ".join(self.pieces)), asks)


def find_speeches(paragraphs: Sequence[Paragraph]) -> list[Speech]:
    """The speeches in order, thoughts and letters among them. An empty paragraph is a break."""
    marks = speech_marks([paragraph.text for paragraph in paragraphs])
    speeches: list[Speech] = []
    distance, narration, apart = FAR, "", 0
    for paragraph in paragraphs:
        text = paragraph.text
        spans = find_quotes(text, marks)
        found = (
            list(_speeches_in(paragraph, spans, narration if apart else ""))
            if spans and not _is_verse(text)
            else None
        )
        if not found:
            distance += FAR if _is_heading(text) else len(text)
            narration, apart = text, apart + 1
            continue
        first = found[0]
        first.distance += distance
        first.apart = apart
        if first.opens_paragraph:
            first.narration = narration
        if _is_written(first):
            first.spoken = False
        speeches += found
        narration = _after_tag(text[found[-1].end - paragraph.start + 1 :], found[-1].tag)
        distance, apart = len(narration), 0
    return speeches


def _speeches_in(paragraph: Paragraph, spans: list[Span], above: str) -> Iterator[Speech]:
    text, offset = paragraph.text, paragraph.start
    speech: Speech | None = None
    said_to = quoted_to = 0  # where the last piece of speech, and the last quotation, ended
    for (start, end), (limit, _) in zip(spans, [*spans[1:], (len(text) + 1, 0)], strict=True):
        piece = text[start:end].strip()
        before, after = text[quoted_to : start - 1].strip(), text[end + 1 : limit - 1]
        follows_speech, quoted_to = speech and said_to == quoted_to, end + 1
        last = piece.rstrip("_'\")")[-1:]
        if not last:
            continue
        runs_on = last == "," or after[:1] == "," or after.lstrip()[:1].islower()
        tag = tag_after(after, runs_on) if len(after) > 4 and (last != "." or runs_on) else None
        interrupted = (
            follows_speech and before and not SENTENCE_END.search(before, 0, len(before) - 1)
        )
        lead_in = None
        if before and not interrupted and before[-1] not in ".!?":
            lead_in = tag_before(before)
        elif start < 2 and above.endswith(_LEADS_IN):
            lead_in = tag_before(above)
        if not _is_speech(piece, last, before, after, tag, lead_in, bool(interrupted)):
            continue
        tag = tag or lead_in
        between = text[said_to : start - 1]
        if speech and _goes_on(speech, between, tag, bool(interrupted)):
            speech.pieces[-1:] = sentences.join(speech.pieces[-1], between, piece)
            speech.end = offset + end
            speech.tag = speech.tag or tag
        else:
            if speech:
                yield _settled(speech)
            between = _after_tag(between, speech.tag) if speech else between.strip()
            n, opens = paragraph.n, not (speech or between)
            speech = Speech(
                n, n, offset + start, offset + end, [piece], tag, len(between), between, 0
            )
            speech.opens_paragraph = opens
        speech.unclosed = end == len(text)
        said_to = end + 1
    if speech:
        yield _settled(speech)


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
    # With no tag, speech does not run on into the narrator's sentence.
    return not after.strip() or (ended and (last != "," or not before))


def _goes_on(speech: Speech, between: str, tag: Tag | None, interrupted: bool) -> bool:
    """Whether the next quotation of a paragraph belongs with the speech before it."""
    if not between.strip(" \n—-"):  # two quotations back to back are two voices
        return False
    if not tag:
        return len(between) < MAX_INTERRUPTION
    if not speech.tag:
        return tag.manner != "replies" and len(between) < MAX_INTERRUPTION
    differs = compare(speech.tag.speaker, tag.speaker) in ("different", "unlike")
    silent = (tag.manner == "thinks") != (speech.tag.manner == "thinks")
    return interrupted and not differs and not silent and tag.manner != "replies"


def _settled(speech: Speech) -> Speech:
    if speech.tag:
        speech.speaker = speech.tag.speaker
        speech.spoken = speech.tag.manner not in ("thinks", "writes")
    return speech


def _after_tag(narration: str, tag: Tag | None) -> str:
    """Narration without the sentence that finishes a speech's own."""
    if tag and narration and (end := SENTENCE_END.search(narration)):
        return narration[end.end() :].strip()
    return "" if tag else narration.strip()


def _is_written(speech: Speech) -> bool:
    """A letter opens with a salutation on its own, or the narrator has just produced it."""
    if speech.tag and speech.tag.manner != "says":
        return False
    if not speech.tag and _SALUTATION.match(speech.pieces[0]):
        return speech.unclosed or speech.distance > 0
    return (
        not speech.tag and speech.distance > 0 and bool(_DOCUMENT.search(speech.narration[-200:]))
    )


def _is_verse(text: str) -> bool:
    first_break = text.find("\n", 0, LONGEST_VERSE)
    return first_break > 0 and not _RUN_ON_LINE.search(text)


def _is_heading(text: str) -> bool:
    return len(text) < 100 and (text.isupper() or not text.rstrip("\"'_)] ").endswith(_ENDS))
