"""Markup inside the text: emphasis, note marks, page and line numbers."""

import re
from collections.abc import Iterable, Iterator

from cleaners.book import Edit, Kind
from cleaners.edits import replace_span
from cleaners.structure.brackets import LABEL, remove_aside
from cleaners.structure.outline import Outline

_ASIDE = re.compile(
    r"[\[{](?:(?P<page_number>(?i:p(?:g|age|\.)|folio)\.?\s?[\divxlc]{1,6})"
    r"|(?P<running_head>\d{1,3}\s[A-Z][A-Z\s,.'’-]{2,60}(?=\}))"
    r"|(?P<note_mark>\d{1,3}[a-z]?|[*†‡#]{1,3}|(?P<letters>[A-Za-z]|[ivxl]{2,6}))"
    r"|(?P<editors_remark>_?sic\.?_?))[\]}]"
)
# What an editor or a transcriber supplied: a stop, a letter, an accent, a Greek word.
_SUPPLIED = re.compile(
    r"""\[(?:(?P<stop>[.,;:!?'"‘’“”&—-]{1,3}|oe|OE|ae|AE)|[=)'`^~:.](?P<accented>[A-Za-z]{1,2})"""
    r"|(?P<start>[A-Za-z][a-z]{0,8})(?=\][a-z])|(?<=[a-z]\[)(?P<end>[a-hj-uwyz][a-z]{1,8}))\]"
)
# Where the transcriber could not type the letters at all.
_UNTYPED = re.compile(r"[\[{](?:Greek|Hebrew|Arabic|Sanskrit)(?: (?:text|words?|letters))?[\]}]")
# A mail program's mark before "From", and a bar for a drop cap.
_STRAY_SIGN = re.compile(r"(?m)^ {0,8}(>(?=From )|\|(?=[\"“‘']?[A-Z][^|]*+\Z))")
_TRANSLITERATION = re.compile(r"([\[{](?:Greek|Hebrew|Arabic|Latin):\s*+)[^\[\]{}]{1,600}([\]}])")
_SUPERSCRIPT = re.compile(r"[\^_](?<=[\w.].)(?:\{([^{}]{1,12})\}|(?<=\^)(?=[a-z]))")
_TAG = re.compile(r"</?(?:i|b|u|em|sc|sup|sub|tb|strong|br ?/?)>")
_RESTORED = re.compile(r"<([a-z]{1,12})>")
_BLOCK_MARK = re.compile(r"/[*#](?: (?:NIND|RIGHT|CENTER))?(?!\S)|(?<!\S)[*#]/")
_UNDERSCORES = re.compile("__*+")
RULE_UNDERSCORES = 10  # a shorter row of them is a blank, as in "Mr. B____"
_ITALIC = re.compile(r"_(?<![\w/]_)(?=[^\s_])[^_]{1,3000}+_(?!_)")
_EMPHASIS = {
    sign: re.compile(
        rf"""({s}{{1,2}}+)(?<![^\s"“‘'(\[_—-]{s})(?=[\w"“‘'$£])[^{s}]{{1,400}}+(?<=\S)(\1)(?![\w{s}])"""
        if sign != "*"
        else r"""(?<![^\s"“‘'(\[_—-])(\*{1,2}+)(?=[\w"“‘'])[^*]{1,400}+(?<=\S)(\1)(?![\w*])"""
    )
    for sign in "*=/+~#"
    for s in [re.escape(sign)]
}
_STARS = re.compile(r"\*(?<!\S\*)(?:(?:\s{1,20}+\*){2,}+|(?<=\n\*)\*{3,}+(?=\n))(?![\w*])")
LACUNA_STARS = 4  # three inside a sentence may stand for a name
_LINE_NUMBER = re.compile(r"(?m)  (?<=[^\s\d]  ) *+_?(?:[1-9]\d{0,3}[05]|5)$")
_LAST_WORDS = re.compile(r"""(?:\n|(?<=[.!?"”'’]) ) {0,80}+(?:THE END|FINIS)\.?\s*+$""")
_WRAPPED = (Kind.CAPTION, Kind.FOOTNOTE, Kind.SIDE_NOTE, Kind.TRANSCRIBER_NOTE)


def remove_markup(outline: Outline) -> Iterator[Edit]:
    """Edits for every paragraph but the licence, so that a cut one is ready if it is wanted."""
    if outline.from_gutenberg:
        yield from _remove_transcribers_codes(outline)
    if outline.is_printed:
        yield from _remove_end_mark(outline)
    yield from _remove_asides(outline)
    yield from _remove_stars(outline)
    yield from _remove_italics(outline)
    for sign, pattern in _EMPHASIS.items():
        # Only Gutenberg uses the rarer signs for emphasis; elsewhere they are paths and sums.
        if outline.from_gutenberg or (sign == "*" and outline.book.origin != "scan"):
            for n, found in _find(outline, pattern, sign):
                for group in (1, 2):
                    yield replace_span(outline.paragraphs[n], *found.span(group), "", "emphasis")
    for n, found in _find(outline, _TRANSLITERATION, "[", "{"):
        for group in (1, 2):
            yield replace_span(outline.paragraphs[n], *found.span(group), "", "transliteration")
    for n in outline.of_kind(Kind.VERSE, Kind.DRAMA):
        for found in _LINE_NUMBER.finditer(outline.texts[n]):
            yield replace_span(outline.paragraphs[n], *found.span(), "", "line number")


def unwrap_labels(outline: Outline, kept: Iterable[int]) -> Iterator[Edit]:
    """Takes `[Footnote 3:` and its `]` off the notes and captions that the recipe keeps."""
    for n in kept:
        if outline.kinds[n] in _WRAPPED:
            paragraph, text = outline.paragraphs[n], outline.texts[n].rstrip()
            if label := LABEL.match(text, len(text) - len(text.lstrip())):
                yield replace_span(paragraph, *label.span(), "", "label")
            if text.endswith("]") and text.count("]") > text.count("[") - bool(label):
                yield replace_span(paragraph, len(text) - 1, len(text), "", "label")


def _find(
    outline: Outline, pattern: re.Pattern[str], *signs: str
) -> Iterator[tuple[int, re.Match[str]]]:
    for n in outline.containing(*signs):
        if outline.kinds[n] is not Kind.LICENCE:
            for found in pattern.finditer(outline.texts[n]):
                yield n, found


def _remove_transcribers_codes(outline: Outline) -> Iterator[Edit]:
    for n, found in _find(outline, _SUPERSCRIPT, "^", "{"):
        if found[0][0] == "^" or found.string[found.start() - 1].isupper():
            yield replace_span(
                outline.paragraphs[n], *found.span(), found[1] or "", "raised or lowered letters"
            )
    for n, found in (*_find(outline, _TAG, "<"), *_find(outline, _BLOCK_MARK, "/")):
        after = " " if found[0].startswith("<br") else ""
        yield replace_span(outline.paragraphs[n], *found.span(), after, "stray tag")
    for n, found in _find(outline, _RESTORED, "<"):
        yield replace_span(outline.paragraphs[n], *found.span(), found[1], "editor's brackets")
    for n, found in _find(outline, _UNTYPED, "[", "{"):
        yield remove_aside(outline, n, *found.span(), "untyped letters")
    for n, found in _find(outline, _STRAY_SIGN, ">", "|"):
        yield replace_span(outline.paragraphs[n], *found.span(1), "", "stray sign")


def _remove_end_mark(outline: Outline) -> Iterator[Edit]:
    last = next((n for n in reversed(outline.body) if outline.kinds[n] is None), None)
    if last is not None and (found := _LAST_WORDS.search(outline.texts[last])):
        yield replace_span(outline.paragraphs[last], *found.span(), "", "the end mark")


def _remove_asides(outline: Outline) -> Iterator[Edit]:
    for n, found in _find(outline, _SUPPLIED, "["):
        after = found[found.lastgroup or 0]
        yield replace_span(outline.paragraphs[n], *found.span(), after, "editor's brackets")
    has_notes = Kind.FOOTNOTE in outline.kinds
    for n, found in _find(outline, _ASIDE, "[", "{"):
        text, (start, end) = found.string, found.span()
        before, after = text[start - 1 : start], text[end : end + 1]
        if found["letters"]:
            # "[I]", "[T]he" and "word[s]" are text that an editor supplied.
            is_a_word = found["letters"] in ("I", "a") and not before.strip()
            if (
                after.isalpha()
                or is_a_word
                or (before.isalpha() and found["letters"] in "sdeny")
                or not has_notes
            ):
                continue
        yield remove_aside(outline, n, start, end, (found.lastgroup or "").replace("_", " "))


def _remove_stars(outline: Outline) -> Iterator[Edit]:
    """A row of stars at a paragraph's edge or between its lines goes. Inside a line it is a gap."""
    for n, found in _find(outline, _STARS, "*"):
        if outline.kinds[n] is not Kind.SCENE_BREAK:
            text, (start, end) = found.string, found.span()
            before, after = text[max(0, start - 80) : start], text[end : end + 80]
            is_own_line = before.rstrip(" ").endswith("\n") and after.lstrip(" ").startswith("\n")
            if is_own_line or not before.strip() or not after.strip():
                yield replace_span(outline.paragraphs[n], start, end, "", "a row of stars")
            elif found[0].count("*") >= LACUNA_STARS:
                yield replace_span(outline.paragraphs[n], start, end, "...", "a row of stars")


def _remove_italics(outline: Outline) -> Iterator[Edit]:
    """Gutenberg's underscores are all italics. Elsewhere they must pair, unlike a file_name's."""
    if not outline.from_gutenberg:
        for n, found in _find(outline, _ITALIC, "_"):
            for at in (found.start(), found.end() - 1):
                yield replace_span(outline.paragraphs[n], at, at + 1, "", "italics")
        return
    for n in outline.containing("_"):
        _, offset, _, text = outline.paragraphs[n]
        for found in _UNDERSCORES.finditer(text) if outline.kinds[n] is not Kind.LICENCE else ():
            start, end = found.span()
            after, rule = ("", "italics") if end - start == 1 else _read_underscores(found)
            yield Edit(n, offset + start, offset + end, found[0], after, rule)


def _read_underscores(row: re.Match[str]) -> tuple[str, str]:
    text, (start, end) = row.string, row.span()
    if end - start >= RULE_UNDERSCORES:
        return "", "a rule"
    touches_word = text[max(0, start - 2) : start].isalpha() or text[end : end + 1].isalpha()
    return ("", "italics") if end - start < 4 and touches_word else ("——", "a blank")
