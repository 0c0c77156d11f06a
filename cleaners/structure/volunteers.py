"""What the makers of the electronic text added: their credits and their notes."""

import re
from collections.abc import Iterator
from itertools import islice

from cleaners.book import Edit, Kind, Mark
from cleaners.edits import replace_span
from cleaners.structure.outline import CHAPTER_GAP, Outline, mark_all
from cleaners.structure.shapes import DIVISION, as_line, is_display

# Credits, and notes with no heading, stand within this many paragraphs of either end.
EDGE_PARAGRAPHS = 12
# A note this near the end, as a share of the book, runs to the end: a list of corrections.
CLOSING_NOTE_SHARE = 0.06
# A note elsewhere is followed for at most this many paragraphs.
MAX_NOTE_PARAGRAPHS = 20
# Longer than this, a paragraph that says "transcriber" once is the author on some copyist.
MAX_PASSING_MENTION = 300
# A note's heading may come after the top of a box drawn round it.
NOTE_HEADING_REACH = 300

_CREDIT = re.compile(
    r"(?i)\W{0,3}(?:(?:this |the )?(?:e-?text|e-?book|file|text|html version) (?:was |has been )?)?"
    r"(?:produced|prepared|transcribed|scanned|digiti[sz]ed|proof(?:ed|read)|typed|created"
    r"|provided|contributed|updated|credits:)(?: and \w+)?(?: by| from| for| at|:| )"
)
_PLAIN_CREDIT = re.compile(r"(?:Produced|Transcribed|Scanned|Digiti[sz]ed) by [A-Z]")
_ELECTRONIC = re.compile(
    r"(?i)project\s+gutenberg|gutenberg\.(?:org|net)|\be-?texts?\b|\be-?books?\b|pgdp|pglaf"
    r"|distributed\s+proofread|https?://|www\.|internet\s+archive|\bhtml\b|\bascii\b|\w@\w+\.\w"
)
_TRANSCRIBER = re.compile(r"(?i)\btranscriber")
_NOTE_HEADING = re.compile(
    r"(?i)[\W_]{0,200}+(?:(?:original |additional |further )?(?:e-?text )?"
    r"(?:transcriber|preparer|redactor|scanner|proof-?reader|e-?text editor)'?s?'? "
    r"(?:\w+ )?(?:notes?|comments?|amendments|changes|corrections|bookmarks)\b"
    r"|notes? (?:from|by|of) the transcriber|transcription notes?|detailed notes$"
    r"|(?:typographical|printer's) errors (?:corrected|noted)|(?:list of )?corrections\W?$)"
)
_NOTE_WORD = re.compile(
    r"(?i)\b(?:spellings?|punctuation|hyphen\w*|italics?|underscores?|typograph\w+|typos?"
    r"|misprints?|printer'?s?'? errors?|small cap\w*|bold|original|corrected|corrections?|changed"
    r"|retained|preserved|standardi[sz]ed|inconsisten\w+|footnotes?|transcri\w+|ligatures?"
    r"|errors?|brackets|edition|public domain|superscripts?|text)\b|\b(?:page|pg|p)\.? \d|[-=]>"
)
_TRADE_WORD = re.compile(
    r"(?i)hyphen|underscore|typograph|typos|misprint|printer'?s?'? error|punctuation|spelling"
    r"|italic|footnotes"
)
_DONE_TO_TEXT = re.compile(
    r"(?i)\b(?:ha(?:s|ve) been|w(?:as|ere)|is|are) (?:\w+ )?(?:corrected|retained|preserved|changed"
    r"|standardi[sz]ed|normali[sz]ed|regulari[sz]ed|moved|inserted|marked|indicated|denoted"
    r"|enclosed|repaired|left as)"
)
# Plain searches for these spare most paragraphs the patterns above.
_HINTS = ("gutenberg", " etext", "\netext", "e-text", "://", "www.", "@", "transcriber")
_EDGE_HINTS = (
    *_HINTS,
    *("etext", "ebook", "e-book", "pgdp", "pglaf", "proofread", "internet", "html", "ascii"),
    *("hyphen", "underscore", "typo", "print", "punctuation", "spelling", "italic", "footnote"),
)
_TRANSCRIPTION = re.compile(r"(?i)\b(?:this|the) transcription\b")
_CORRECTION = re.compile(r"\W{0,20}(?:on )?(?:page|pg|p)\.? \d+[:,.]\s")
_BY_AGAIN = re.compile(r"(?i:, by )|^BY ")


def mark_volunteers_matter(outline: Outline) -> Iterator[Mark | Edit]:
    """Credits, transcribers' notes, and whatever else speaks of the electronic text."""
    body = outline.body
    edges = sorted({*body[:EDGE_PARAGRAPHS], *body[-EDGE_PARAGRAPHS:]})
    yield from _mark_credits(outline)
    named = set(outline.containing("ranscri"))
    done = -1
    for n in sorted({*named, *edges, *outline.displayed}):
        if n <= done or n not in body or not outline.is_open(n):
            continue
        opening = as_line(outline.texts[n][:NOTE_HEADING_REACH])
        if _NOTE_HEADING.match(opening) and (
            outline.from_gutenberg or _TRANSCRIBER.search(opening)
        ):
            done = _end_of_note(outline, n)
            yield from mark_all(range(n, done + 1), Kind.TRANSCRIBER_NOTE, "a transcriber's note")
    if not outline.from_gutenberg:
        return  # in the user's own text, a web address or an e-book is just a subject
    signs = outline.containing("utenberg", "UTENBERG", "text", "/", "@")
    for n in sorted({*signs, *named, *edges}):
        if n in body and outline.is_open(n) and _is_about_the_file(outline, n, n in edges):
            yield Mark(n, Kind.TRANSCRIBER_NOTE, "about the electronic text")
    yield from _mark_blurb(outline)


def _mark_credits(outline: Outline) -> Iterator[Mark]:
    for n in outline.body[:4]:
        line = outline.line(n)
        credit = _CREDIT if outline.from_gutenberg else _PLAIN_CREDIT
        opens = outline.from_gutenberg and n == outline.body.start
        if credit.match(line) and (opens or is_display(line) or _ELECTRONIC.search(line)):
            yield Mark(n, Kind.CREDITS, "the volunteers' credits")


def _is_about_the_file(outline: Outline, n: int, at_edge: bool) -> bool:
    text = outline.texts[n].lower()
    if at_edge and _CORRECTION.match(text) and " read " not in text:  # as the errata put it
        return True
    if not any(map(text.__contains__, _EDGE_HINTS if at_edge else _HINTS)):
        return False
    line = outline.line(n)
    if _ELECTRONIC.search(line):
        return True
    if _TRANSCRIBER.search(line):
        return len(line) < MAX_PASSING_MENTION or bool(_DONE_TO_TEXT.search(line))
    return at_edge and bool(_TRADE_WORD.search(line) and _DONE_TO_TEXT.search(line))


def _end_of_note(outline: Outline, heading: int) -> int:
    """The last paragraph of the note that starts here."""
    stop = outline.body.stop
    rest = range(heading + 1, stop)
    if outline.share(heading, stop) < CLOSING_NOTE_SHARE:
        sample = rest[: MAX_NOTE_PARAGRAPHS * 5]
        if not any(_is_story(outline, n) for n in sample[1:]):
            return stop - 1
    line = outline.line(heading)
    is_bare = len(line) < 40 or line.endswith(":")
    last = min(heading + is_bare, stop - 1)
    unbroken = True
    for n in islice(range(last + 1, stop), MAX_NOTE_PARAGRAPHS * (5 if last > stop / 2 else 1)):
        if outline.gap(n) >= CHAPTER_GAP or DIVISION.match(outline.line(n)):
            break
        if _is_note(outline, n) or (unbroken and outline.line(last).endswith(":")):
            if unbroken or _is_surely_note(outline.line(n)):
                last, unbroken = n, True
        else:
            unbroken = False
    return last


def _is_surely_note(line: str) -> bool:
    is_technical = len(_NOTE_WORD.findall(line)) > 1 and _TRADE_WORD.search(line)
    return bool(is_technical or _TRANSCRIPTION.search(line))


def _is_story(outline: Outline, n: int) -> bool:
    line = outline.line(n)
    return len(line) > 400 and sum(map(str.isdigit, line)) < 8 and not _is_note(outline, n)


def _is_note(outline: Outline, n: int) -> bool:
    """Whether it is thick with the words of the proofreader's trade."""
    line = outline.line(n)
    return len(_NOTE_WORD.findall(line)) > len(line) // 200


def _mark_blurb(outline: Outline) -> Iterator[Mark | Edit]:
    """Some volunteers put their own review above the book, between two long rules."""
    top = outline.body[:EDGE_PARAGRAPHS]
    fences = [n for n in top if "_" * 30 in outline.texts[n]]
    if len(fences) < 2:
        return
    first, last = fences[0], fences[-1]
    rule = "a volunteer's review, between rules"
    text = outline.texts[last]
    after = text.rindex("_" * 30) + 30
    below = (text[after:], outline.line(last + 1), outline.line(last + 2))
    if any(_BY_AGAIN.search(line[:200]) for line in below):  # the title is given again
        yield from mark_all(range(first, last), Kind.TRANSCRIBER_NOTE, rule)
        if is_display(text[after:]):
            yield Mark(last, Kind.TRANSCRIBER_NOTE, rule)
        else:
            yield replace_span(outline.paragraphs[last], 0, after, "", rule)
