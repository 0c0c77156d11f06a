"""The pieces of a speech, put back together as whole sentences."""

import re

_STOPS = (".", "!", "?")
_PAUSE_AT_END = re.compile(r"[,;:](?:--|—)?(['\"_)]{0,3})$")
_STOP_AT_END = re.compile(r"[.!?…—-]['\"_)\]]{0,3}$")
_FIRST_LETTER = re.compile(r"""[\s'"_(.—-]{0,6}+[^\W\d_]""")
_QUESTION = re.compile(
    r"(?i)(?:(?:and|but|pray|well|then),? )?(?:wh(?:at|o|y|ere|en|ich)|how|is|are|was|were|do|does"
    r"|did|have|has|can|could|will|would|shall|should|may)\b"
)
# Older books set the tag inside the marks: "Indeed (said he) I do."
_TAG_IN_BRACKETS = re.compile(
    r"\((?:s?he\s|I\s)?(?:said|says|cried|replied|answered|continued|added|returned|exclaimed)\b"
    r"[^()]{0,80}\),?\s?"
)
# The comma belongs to the tag in "It is," said he, "true" and "I think," said he, "that".
_HANGS = re.compile(
    r"\b(?:(?:is|was|are|were|am|have|has|had|shall|will|must|can|should|would|the|a|of|to|my|your)"
    r", (?!(?:and|but|for|if|or|my|sir|madam|ma'am|indeed|though|you|as|because)\b)[a-z]"
    r"|(?:think|believe|hope|suppose|know|mean|means|say|see|fear|wish|sure|afraid), that\b)"
)
_TAIL = 8  # characters enough to hold a stop and the marks that close after it


def whole(text: str, asks: bool = False) -> str:
    if "(" in text:
        text = _TAG_IN_BRACKETS.sub("", text).strip() or text
    return finish(begin(text), asks)


def begin(piece: str) -> str:
    """With a capital."""
    first = None if piece[:1].isupper() else _FIRST_LETTER.match(piece)
    return first[0].upper() + piece[first.end() :] if first else piece


def finish(piece: str, asks: bool = False) -> str:
    """With a stop for the comma that led to "said he". A speech cut short keeps its dash."""
    if piece.endswith(_STOPS):
        return piece
    is_question = asks and _QUESTION.match(piece) and not any(stop in piece for stop in ".!?")
    stop = "?" if is_question else "."
    tail = max(0, len(piece) - _TAIL)
    if pause := _PAUSE_AT_END.search(piece, tail):
        body = piece[: pause.start()].rstrip(",;: ")
        return body + ("" if body.endswith(_STOPS) else stop) + pause[1]
    return piece if _STOP_AT_END.search(piece, tail) else piece + stop


def join(piece: str, narration: str, following: str) -> tuple[str, str]:
    """Two pieces as they would read without the narration, whose last stop is the speaker's."""
    stop = narration.rstrip(" \n—-")[-1:]
    if piece.endswith(_STOPS) or (stop in _STOPS and not following[0].islower()):
        return finish(piece), begin(following)
    if piece[-1] == "," and stop in (";", ":"):
        return piece[:-1] + stop, following
    if piece[-1].isalnum() and narration.startswith(","):  # the comma was set outside the mark
        return piece + ",", following
    if piece[-1] == "," and _HANGS.match(f"{piece[piece.rfind(' ') + 1 :]} {following[:9]}"):
        return piece[:-1], following
    return piece, following
