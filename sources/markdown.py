"""Markdown as a book: the text without its markup, and a mark for what the markup says.

Books are not the web pages that CommonMark was made for. Here an indent is verse or a new
paragraph, never code, and "1847. It was winter" keeps its number.
"""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from cleaners.book import Book, Kind
from cleaners.paragraphs import single_space, split_paragraphs
from sources.extract import NOTE_MARK, Cut, Extract, Label

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(\w[\w -]*:.{0,10000}?)\n(?:---|\.\.\.)[ \t]*$", re.S | re.M
)
_FIELD = re.compile(r"^(title|authors?):(.*(?:\n[ \t]*- .*)*)", re.M | re.I)
_QUOTED = re.compile(r"^ {0,3}>(?: {0,3}>){0,20} ?", re.M)
_FENCE = re.compile(r"^ {0,3}(?:```|~~~)[`~]*+[ \t]*+[\w+-]*+[ \t]*$", re.M)

# Whole lines that are a paragraph to themselves, with or without blank lines around them.
_OWN_LINES = re.compile(
    r"^ {0,3}(?:#{1,6}[ \t]+(?P<heading>.*)"
    r"|(?<![^\n]\n)(?P<underlined>\w.{0,200})\n(?:=+|-{3,})[ \t]*"
    r"|(?P<rule>(?:[-*_][ \t]{0,8}){3,200})"
    r"|(?P<footnote>\[\^[^\]\s]{1,50}\]:.*(?:\n(?:\n {4}|\n\t)?(?!\[\^|#)[^\S\n]*\S.*)*)"
    r"|(?P<reference>\[[^\]\n]{1,200}\]:[ \t]++(?=\S*[/#.]\w)\S++(?:[ \t]+[\"'(].*)?)"
    r"|(?P<table>\|.*(?:\n\|.*)+))$",
    re.M,
)
_LINE_LABELS = {
    "heading": Label(Kind.HEADING, "Markdown heading"),
    "underlined": Label(Kind.HEADING, "Markdown heading"),
    "rule": Label(Kind.SCENE_BREAK, "Markdown rule"),
    "footnote": Label(Kind.FOOTNOTE, "Markdown footnote"),
    "reference": Label(Kind.FURNITURE, "Markdown link definition"),
    "table": Label(Kind.TABLE, "Markdown table"),
}

_SIGN = re.compile(r"[*_\[<&\\`~]")
_TARGET = r"\((?:[^()\n]|\([^()\n]{0,100}\)){0,1000}\)"
_LINK = re.compile(rf"(?<![!\\])\[([^\[\]]{{1,1000}})\](?:{_TARGET}|\[(?!\^)[\w -]{{0,50}}\])")
_BULLET = re.compile(r"^( *)[*+] +(?=\w)", re.M)
_HARD_BREAK = re.compile(r"\\\n|<br ?/?>\n?")
_TAG = re.compile(
    r"</?(?:a|b|i|u|p|em|strong|span|div|center|small|su[bp]|cite|img|blockquote)\b[^<>]{0,500}>"
)
_CODE = re.compile(r"(?<![`\\])`([^`'\n]{1,200})`")
_DELIMITER = re.compile(r"\\.|\*+|_+|~~")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])|&#?\w{1,8};")
_CUT = re.compile(rf"(?P<picture>!\[[^\[\]]{{0,1000}}\]{_TARGET})|\[\^[^\[\]\s]{{1,50}}\](?!:)")
_ENDS_IN_BREAK = re.compile(r"(?:  |\\|<br ?/?>)\n")
_HEADING_END = re.compile(r" (?:#{1,6}|\{[#.][^{}]{1,100}\})\Z")


def read_markdown(text: str) -> Book:
    """The book in a Markdown file. Its front matter gives the title and authors."""
    extract = Extract()
    fields: dict[str, str] = {}
    if front := _FRONT_MATTER.match(text):
        extract.add(front[0].strip(), Label(Kind.TITLE_PAGE, "Markdown front matter"))
        fields = {key.lower().rstrip("s"): value for key, value in _FIELD.findall(front[1])}
        text = text[front.end() :]
    text = _FENCE.sub("", _QUOTED.sub("    ", single_space("".join(_outside_comments(text)))))
    labels: list[Label | None] = []
    lifted: list[str] = []

    def lift(found: re.Match[str]) -> str:
        name = found.lastgroup or ""
        labels.append(_LINE_LABELS[name])
        lifted.append(_HEADING_END.sub("", found[name].strip()))
        return "\n\0\n"

    # The lifted lines leave a sign in their place, so that the rest is split as one book.
    own_lines = zip(lifted, labels, strict=True)
    for paragraph in split_paragraphs(_OWN_LINES.sub(lift, text)):
        if paragraph.text == "\0":
            line, label = next(own_lines)
            is_heading = label is not None and label.kind is Kind.HEADING
            extract.add(_without_markup(line) if is_heading else line, label)
        else:
            _add_paragraph(extract, paragraph.text)
    title = " ".join(_yaml_strings(fields.get("title", "")))
    return extract.book(title, _yaml_strings(fields.get("author", "")))


def _outside_comments(text: str) -> Iterator[str]:
    position = 0
    while (start := text.find("<!--", position)) >= 0 and (end := text.find("-->", start)) >= 0:
        yield text[position:start]
        position = end + len("-->")
    yield text[position:]


def _yaml_strings(value: str) -> list[str]:
    value = value.strip()
    items = value[1:-1].split(",") if value.startswith("[") else value.split("\n")
    return [text for item in items if (text := item.strip().removeprefix("- ").strip("\"'"))]


def _add_paragraph(extract: Extract, text: str) -> None:
    breaks = text.count("\n")
    is_verse = breaks > 0 and len(_ENDS_IN_BREAK.findall(text)) == breaks
    cuts = []
    if _SIGN.search(text):
        text = _without_markup(text)
        cuts = [
            Cut(*m.span(), "caption" if m["picture"] else NOTE_MARK) for m in _CUT.finditer(text)
        ]
    extract.add(text, Label(Kind.VERSE, "Markdown line breaks") if is_verse else None, cuts)


def _without_markup(text: str) -> str:
    text = _LINK.sub(r"\1", _BULLET.sub(r"\1", _HARD_BREAK.sub("\n", text)))
    text = _without_emphasis(_CODE.sub(r"\1", _TAG.sub("", text)))
    return _ESCAPE.sub(lambda found: found[1] or html.unescape(found[0]), text)


def _without_emphasis(text: str) -> str:
    """Removes the signs that pair up, and leaves those in "Lady B***", "d**n" and "5 * 3"."""
    waiting: dict[str, list[tuple[int, int]]] = {"*": [], "_": [], "~": []}
    paired: set[int] = set()
    for run in _DELIMITER.finditer(text):
        start, end = run.span()
        if run[0][0] == "\\" or end - start > 3:
            continue
        before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
        opened = waiting[run[0][0]]
        in_word = before.isalnum() and after.isalnum()
        if in_word and (run[0] != "*" and not opened):
            continue
        if opened and not before.isspace() and (before.isalnum() or not after.isalnum()):
            while opened and start < end:
                first, last = opened.pop()
                size = min(last - first, end - start)
                paired.update(range(last - size, last), range(start, start + size))
                start += size
                if last - size > first:
                    opened.append((first, last - size))
        elif not after.isspace() and (after.isalnum() or not before.isalnum()):
            opened.append((start, end))
    edges = [-1, *sorted(paired), len(text)]
    return "".join(text[a + 1 : b] for a, b in pairwise(edges))
