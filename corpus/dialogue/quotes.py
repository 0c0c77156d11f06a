"""Where the quotations of a paragraph begin and end, with every mark straight.

Each pattern starts with its mark and only then looks behind it, so a search skips the text between.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import repeat

# Start and end leave out the marks. A quotation that is never closed ends with its paragraph.
# One that is not sound has another opened inside it in the same marks: a closing mark was lost, or
# the paragraph is part of a tale, and narration cannot be told from speech.
Span = tuple[int, int, bool]  # start, end, sound

# A book's speech is in a kind of mark if that ends this share of the tagged speeches. Speech within
# speech, which takes the other kind, stays below it.
MIN_STYLE_SHARE = 0.25

_TAGGED = {
    mark: re.compile(rf"{mark}(?<=[,?!]{mark})\s(?:said|says|s?he\s|I\s|[a-z]+ed\s|[A-Z]\w+\ssaid)")
    for mark in "\"'"
}
_ELIDED = (
    r"(?:[Tt](?:is|was|were|will|would|ain't|isn't|wasn't|wouldn't|won't)?|em|un|ud|ull|im|er|e|ee"
    r"|ere|ad|as|ave|appen|ome|ouse|ead|ow|oo|at|a|s|d|ll|m|n|re|ve|cause|bout|fore|cept|most|way"
    r"|pon|twixt|tween|neath|gainst|\d\d)\b"
)
_OPENS = {
    '"': re.compile(r'"(?<![\w!?]")(?=\s?\S)'),
    "'": re.compile(rf"'(?<![^\s(\[—:_-]')(?:(?<!.')|(?!{_ELIDED}))(?=\S)", re.DOTALL),
}
_CLOSES = {
    '"': re.compile(r'"(?!(?<=\s")\w)'),
    # After a letter the same mark may be an apostrophe, as in "the boys' room" and "goin'".
    "'": re.compile(r"""'(?<=[.,!?;:—…"_)\s-]')(?![\w'])|'(?<='')(?!\w)"""),
}
_CLOSES_A_WORD = re.compile(r"'(?<=\w')(?<!in')(?<!\b[oait]')(?<!\b(?:an|th|wi|ha|fu)')(?!\w)")
_CLOSES_BEFORE_TAG = re.compile(r"'(?<=\w')(?:(?=,?\s(?:s?he\s|I\s)?(?:said|[a-z]+[ik]ed)\b)|\.?$)")
_REOPENS = re.compile(r"'(?<=\s')(?!T(?:is|w[aeio])\w*\b)[A-Z]")
# The stories of a collection can differ, so marks are judged for this many paragraphs at a time.
STRETCH = 400


def speech_marks(texts: Sequence[str]) -> Iterator[str]:
    """For each paragraph, the marks that speech takes in its part of the book: one or both."""
    marks = "".join(_TAGGED)
    for start in range(0, len(texts), STRETCH):
        part = texts[start : start + STRETCH]
        stretch = "\n".join(part[::3] if len(part) == STRETCH else part)  # a third tells enough
        counts = {mark: len(pattern.findall(stretch)) for mark, pattern in _TAGGED.items()}
        if total := sum(counts.values()):
            marks = "".join(mark for mark in counts if counts[mark] >= MIN_STYLE_SHARE * total)
        yield from repeat(marks, len(part))


def find_quotes(text: str, marks: str) -> list[Span]:
    """The outermost quotations. Of two kinds of mark, the first to open is the outer."""
    if len(marks) > 1:
        opened = [(found.start(), mark) for mark in marks if (found := _OPENS[mark].search(text))]
        marks = min(opened)[1] if opened else '"'
    spans: list[Span] = []
    if marks not in text:
        return spans
    opens, closes = _OPENS[marks].search, _CLOSES[marks].search
    end = sure = -1
    while end + 2 < len(text) and (opening := opens(text, end + 1)):
        start = opening.end()
        if sure < start:
            closing = closes(text, start + 1)
            sure = closing.start() if closing else len(text)
        end, sound = sure, text.find(marks, start + 1, sure) < 0
        if not sound and marks == "'":
            end = _single_end(text, start, sure)
            sound = not _REOPENS.search(text, start + 1, end)
        spans.append((start, end, sound))
    return spans


def _single_end(text: str, start: int, sure: int) -> int:
    """A mark after a letter closes only a phrase inside a sentence, or what nothing else closes."""
    if start > 2 and text[start - 3].isalpha():
        closing = _CLOSES_A_WORD.search(text, start, sure + 1)
    elif sure == len(text) or _REOPENS.search(text, start, sure):
        closing = _CLOSES_BEFORE_TAG.search(text, start, sure + 1)
    else:
        return sure
    return closing.start() if closing else sure
