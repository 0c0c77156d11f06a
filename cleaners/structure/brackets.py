"""Labelled brackets: `[Illustration: ...]`, `[Footnote 3: ...]` and their like."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cleaners.book import Edit, Kind, Mark
from cleaners.edits import replace_span
from cleaners.structure.outline import Outline, mark_all

# A bracket still open after this many paragraphs was never closed, and must not swallow the text.
MAX_PARAGRAPHS = {Kind.FOOTNOTE: 40, Kind.TRANSCRIBER_NOTE: 60, Kind.CAPTION: 20, Kind.SIDE_NOTE: 3}

LABEL = re.compile(
    r"\[[ _]{0,2}(?:"
    r"(?P<caption>(?i:illustrations?|picture|image|frontispiece|decoration|music|plate|map"
    r"|photo(?:graph)?|cover)(?: [\w.]{1,6})?_?(?:[:.]|(?=\]))|Illustration\b)"
    r"|(?P<side_note>(?i:side[- ]?note|marginal note|margin|headnote)(?: \w{1,3})?_?[:.])"
    r"|(?P<transcriber_note>(?i:(?:transcriber|proof-?reader|preparer|redactor)['’]?s?['’]?\s+note"
    r"s?|e-?text\s+(?:editor['’]s\s+)?note)[:.]?|\*\*|Blank [Pp]age)"
    r"|(?P<footnote>(?i:foot-?notes?|endnote|FN)\b(?:[ #][\w*†]{1,5}(?=[:.]))?[:.]?"
    r"|(?i:(?:(?:editor|author|translator|publisher)['’]s\s+)?note)(?: \w{1,3})?_?(?::|\.-|\.—)"
    r"|[*†](?= ?[^\]*†]))"
    r")"
)
_BRACKET = re.compile(r"[\[\]]")
_INITIAL = re.compile(r"""\s*(["“‘']?[A-Z])\]""")
_SPOKEN = re.compile(r"[^\W_]")
_PICTURE_FILE = re.compile(
    r"\s*+[\[{(<](?:[^{}\[\]]{0,300}\.(?:jpe?g|png|gif)|(?i:ill|illus|img)\.? ?\d{1,4})[\]})>]\s*+$"
)
_EDITORIAL = re.compile(
    r"(?i)^\W{1,3}(?:first |originally )?(?:published|printed) in|\b(?:editions?|copyright)\b"
    r"|\w['’]s\s+notes?\W{1,3}$|\b(?:editor|publisher|translator|compiler)['’]s\s+note"
    r"|(?:--|—)\W{0,2}(?:ed|tr|trans)\.\W{0,3}$"
)
_RULES = {
    Kind.CAPTION: "an illustration",
    Kind.SIDE_NOTE: "a side note",
    Kind.FOOTNOTE: "a footnote",
    Kind.TRANSCRIBER_NOTE: "a transcriber's note",
}


class _Open(NamedTuple):
    n: int
    label: re.Match[str]
    kind: Kind


def mark_brackets(outline: Outline) -> Iterator[Mark | Edit]:
    """One can fill a paragraph, run over several, or sit inside a sentence."""
    opened: _Open | None = None
    depth = 0
    spans: dict[int, list[tuple[int, int, Kind]]] = {}
    for n in outline.containing("[", "]"):
        text = outline.texts[n]
        if opened and (n - opened.n > MAX_PARAGRAPHS[opened.kind] or _reopens(opened, text)):
            _add_unclosed(outline, opened, spans)
            opened = None
        for bracket in _BRACKET.finditer(text):
            if opened:
                depth += 1 if bracket[0] == "[" else -1
                if depth == 0:
                    for m in range(opened.n, n + 1):
                        start = opened.label.start() if m == opened.n else 0
                        end = bracket.end() if m == n else len(outline.texts[m])
                        spans.setdefault(m, []).append((start, end, opened.kind))
                    opened = None
            elif label := LABEL.match(text, bracket.start()):
                opened, depth = _Open(n, label, Kind(label.lastgroup or "")), 1
    if opened:
        _add_unclosed(outline, opened, spans)
    for n, found in spans.items():
        if outline.kinds[n] is not Kind.LICENCE:
            yield from _remove(outline, n, found)
    yield from _mark_editors_asides(outline)
    yield from mark_all(outline.opening_with(_PICTURE_FILE), Kind.CAPTION, _RULES[Kind.CAPTION])


def _mark_editors_asides(outline: Outline) -> Iterator[Mark]:
    """A whole paragraph in brackets that speaks of editions. Other brackets may be the author's."""
    for n in outline.containing("[") if outline.from_gutenberg else ():
        text = outline.texts[n].strip()
        if text[0] == "[" and text.find("]") == len(text) - 1 and _EDITORIAL.search(text):
            yield Mark(n, Kind.FOOTNOTE, "an editor's note in brackets")


def _reopens(opened: _Open, text: str) -> bool:
    label = LABEL.match(text.lstrip())
    return label is not None and label.lastgroup == opened.label.lastgroup


def _add_unclosed(
    outline: Outline, opened: _Open, spans: dict[int, list[tuple[int, int, Kind]]]
) -> None:
    """With no end to go by, only a paragraph that the label opens is taken."""
    text = outline.texts[opened.n]
    if not text[: opened.label.start()].strip():
        spans.setdefault(opened.n, []).append((0, len(text), opened.kind))


def _remove(outline: Outline, n: int, spans: list[tuple[int, int, Kind]]) -> Iterator[Mark | Edit]:
    paragraph, text = outline.paragraphs[n], outline.texts[n]
    edges = [0, *(edge for start, end, _ in spans for edge in (start, end)), len(text)]
    if not any(map(_SPOKEN.search, [text] * len(edges), edges[::2], edges[1::2])):
        yield Mark(n, spans[0][2], _RULES[spans[0][2]])
        return
    for start, end, kind in spans:
        label = LABEL.match(text, start)
        initial = label and kind is Kind.CAPTION and _INITIAL.match(text, label.end())
        if initial and text[end : end + 1].isalpha():
            yield replace_span(paragraph, start, end, initial[1], "drop cap")
        else:
            yield remove_aside(outline, n, start, end, kind.replace("_", " "))


def remove_aside(outline: Outline, n: int, start: int, end: int, rule: str) -> Edit:
    """Takes a span out of a sentence, leaving no space before a stop and joining no two words."""
    text = outline.texts[n]
    after = text[end : end + 1]
    if after and after in ".,;:!?)-—":
        while start and text[start - 1].isspace():
            start -= 1
    parts_words = after.isalnum() and start > 0 and text[start - 1] not in " \n\"“‘'(_-—"
    return replace_span(outline.paragraphs[n], start, end, " " * parts_words, rule)
