"""Whether a preface is the author's own or someone else's."""

import re
from collections.abc import Sequence

from cleaners.structure.boilerplate import header_field
from cleaners.structure.imprints import BYLINE
from cleaners.structure.outline import Outline
from cleaners.structure.shapes import as_line, is_display, is_letter_part, words_of

# Authors seldom name themselves in a preface. Editors name them again and again.
MIN_MENTIONS = 3
MAX_CHARACTERS_A_MENTION = 3_000
TITLE_PAGE_PARAGRAPHS = 25

_STYLES = frozenset({"mr", "mrs", "miss", "dr", "sir", "lady", "lord", "rev", "esq", "jr", "the"})
_OWN = re.compile(r"(?i)\bauthor(?:ess)?'s\b|\bby the author")
_OTHERS = re.compile(
    r"(?i)\b(?:editor|translator|publisher)(?:'s|s'|ial)|\b(?:by|of|from) the (?:editor|translator|publisher)"
    r"|biographical|bibliographical|\b(?:memoir|life|sketch) of the author|about the author|note on the text"
)
_CONTRIBUTOR = re.compile(
    r"(?i)\b(?:edited|introduction|preface|foreword|memoir)\b.{0,40}?\bby\b|^editor: "
)
_SIGNATURE = re.compile(r"[-— ]{0,4}((?:[A-Z][\w'-]*[. ]{0,2}){2,5})(?:,.{0,60})?")


class Authorship:
    """The names that the author goes by: the catalog's, the header's and the title page's."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        lines = [outline.line(n)[:300] for n in outline.body[:TITLE_PAGE_PARAGRAPHS]]
        known = [*outline.book.authors, *header_field(outline, "Author")]
        self.names = [name for name in map(_name, [*known, *_byline(lines)]) if name]
        self.surnames = {name[-1] for name in self.names if len(name[-1]) > 2}
        self.has_contributor = bool(header_field(outline, "Editor")) or any(
            _CONTRIBUTOR.search(line) for line in lines if len(line) < 200
        )

    def why_someone_elses(self, heading: str, section: range) -> str | None:
        """The reason to think that another hand wrote this section, if there is one."""
        if _OWN.search(heading) and not _OTHERS.search(heading):
            return None
        signed = self._signature(section)
        if signed is not None and self._is_author(signed):
            return None
        if _OTHERS.search(heading):
            return "its heading gives it to someone else"
        mentions = self.mentions(section)
        # A signature alone proves nothing: novelists sign as their narrators.
        if signed and (mentions or self.has_contributor):
            return "signed by someone else"
        size = self.outline.size(section.start, section.stop)
        needed = 1 if self.has_contributor else MIN_MENTIONS
        if mentions >= max(needed, size / MAX_CHARACTERS_A_MENTION / (1 + self.has_contributor)):
            return "it speaks of the author by name"
        return None

    def mentions(self, section: range) -> int:
        """How often its sentences name the author. Capitals tell Mrs. Wood from a wood."""
        lines = (self.outline.line(n) for n in section if self.outline.is_open(n))
        text = " ".join(line for line in lines if not is_display(line))
        names = words_of(" ".join(re.findall(r"\b[A-Z]\w+", text)))
        return sum(name in self.surnames for name in names)

    def _signature(self, section: range) -> list[str] | None:
        outline = self.outline
        closing = [n for n in section if outline.is_open(n) and outline.line(n)][-3:]
        rows = [
            row
            for n in closing
            if len(outline.line(n)) < 150
            for row in outline.texts[n].split("\n")
        ]
        signed = None
        for row in map(as_line, rows):
            if (found := _SIGNATURE.fullmatch(row[:100])) and not is_letter_part(row):
                name = words_of(found[1])
                if self._is_author(name):
                    return name
                if signed is None and len(name) > 1 and not any(map(str.isdigit, row)):
                    signed = name
        return signed

    def _is_author(self, signed: list[str]) -> bool:
        if signed[-1] in ("author", "authoress"):
            return True
        signed = [word for word in signed if word not in _STYLES] or signed
        if len(signed[-1]) > 1:  # a name in full must not be a relative's
            return any(
                signed[-1] == name[-1]
                and (
                    len(signed) == 1
                    or len(name) == 1
                    or signed[0][0] in [word[0] for word in name[:-1]]
                )
                or (signed[0][0], signed[-1][0]) == (name[0][0], name[-1][0])
                for name in self.names
            )
        return any(
            signed[-1] == name[-1][0] and (len(name) == 1 or signed[0][0] == name[0][0])
            for name in self.names
        )


def _name(written: str) -> list[str]:
    """Given names, then the surname, from "Jane Austen" or "Austen, Jane, 1775-1817"."""
    surname, comma, rest = re.sub(r"\(.{0,60}?\)", "", written).partition(",")
    ordered = f"{rest} {surname}" if comma and " " not in surname.strip() else surname
    return [word for word in words_of(ordered) if word.isalpha() and word not in _STYLES]


def _byline(lines: Sequence[str]) -> list[str]:
    """The first name on the title page after "by"; later ones are artists' and editors'."""
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if (byline := BYLINE.match(line)) and not re.search(
            r"(?i)edited|illustrat|introduc", before[-30:]
        ):
            name = re.split(r"(?i)\bauthor\b|\bwith\b", byline["name"] or after)[0]
            return [name] if is_display(name) else []
    return []
