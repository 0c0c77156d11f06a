"""What HTML's tags and class names, and EPUB's `epub:type`, say about the text inside them."""

import re
from functools import lru_cache
from typing import NamedTuple

from cleaners.book import Kind
from sources.extract import INLINE_RULES, NOTE_MARK, Label

_BLOCK = re.compile(
    r"address|article|aside|blockquote|body|(fig)?caption|center|d[dlt]|details|div|figure|footer"
    r"|h[1-6r]|header|li|main|nav|[ou]l|p|pre|section|summary|table|tr"
)
UNSEEN = frozenset({"script", "style", "template", "svg", "title", "select", "button", "rt"})

_TAG_KINDS = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), Kind.HEADING),
    "caption": Kind.CAPTION,
    "figcaption": Kind.CAPTION,
    "nav": Kind.CONTENTS,
}
# Each is matched against a whole name, in lower case and without its hyphens or its prefix.
_NAME_KINDS = {
    Kind.LICENCE: r"pg(boilerplate|header|footer)|(un)?copyright(page)?|imprint|colophon",
    Kind.TRANSCRIBER_NOTE: r"(tn|tnotes?|tnbox|transnotes?|transcribers?(notes?)?|covernote)",
    Kind.TITLE_PAGE: r"(half)?titlepage|halftitle",
    Kind.DEDICATION: r"dedication",
    Kind.CONTENTS: r"toc\d?|tableofcontents|landmarks|pagelist",
    Kind.ILLUSTRATION_LIST: r"loi",
    Kind.HEADING: r"(chap(ter)?|section)(title|head|heading|num|number)|subtitle",
    Kind.CAPTION: r"caption\d?|fig(center|centre|left|right)",
    Kind.FOOTNOTE: r"(foot|end|rear)notes?(text)?\d?|ed(itors?)?note",
    Kind.SIDE_NOTE: r"side(note|bar)\d?|marginnote|marginalia",
    Kind.ADVERT: r"ads?|advert(isement)?s?",
    Kind.ERRATA: r"errata",
    Kind.FURNITURE: r"page(num(ber)?|no|break)|pgnum|folio|linenum(ber)?|lnum",
    Kind.DRAMA: r"speaker|stagedir(ection)?",
    Kind.VERSE: r"(poem|poetry(container)?|verse|stanza|linegroup|lg|song)\d?",
}
_NAME = re.compile("|".join(f"(?P<{kind}>{names})" for kind, names in _NAME_KINDS.items()))
_NOTE_MARK = re.compile(r"fn(anchor|ref)|(foot|end)?note(ref(erence)?|anchor)")
_STANZAS = ("stanza", "group", "lg", "linegroup")
_VERSE_LINE = re.compile(r"i\d+|line")
_SMALL_CAPS = re.compile(r"sc|(all)?sm(all)?caps?")
_PREFIX = re.compile(r"^(?:doc-|mso|\w+:)|[-_]")  # of ARIA, Word and EPUB


class Role(NamedTuple):
    """What an element does to the text inside it."""

    block: bool
    label: Label | None = None  # of the paragraphs inside a block
    cut: str | None = None  # the rule that cuts an inline element
    stanza: bool = False
    line: bool = False  # inline, but styled as a line of verse
    small_caps: bool = False


@lru_cache(maxsize=4096)
def role_of(tag: str, names: str) -> Role:
    """`names` holds the element's classes, `epub:type` and `role`, with spaces between."""
    plain = {_PREFIX.sub("", name.lower()): name for name in names.split()}
    labels = [
        Label(Kind(found.lastgroup or ""), f'marked "{name}" in the HTML')
        for short, name in plain.items()
        if (found := _NAME.fullmatch(short))
    ]
    if tag in _TAG_KINDS:
        labels.append(Label(_TAG_KINDS[tag], f"<{tag}> in the HTML"))
    label = min(labels, key=lambda label: label.kind is Kind.VERSE, default=None)
    if _BLOCK.fullmatch(tag):
        return Role(True, label, stanza=not plain.keys().isdisjoint(_STANZAS))
    if any(map(_NOTE_MARK.fullmatch, plain)):
        return Role(False, cut=NOTE_MARK)
    cut = INLINE_RULES.get(label.kind) if label else None
    line, small_caps = (
        any(map(_VERSE_LINE.fullmatch, plain)),
        any(map(_SMALL_CAPS.fullmatch, plain)),
    )
    return Role(False, cut=cut, line=line, small_caps=small_caps)
