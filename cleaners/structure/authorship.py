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
# Someone who tells her own life says "I" or "my" at least once in this much.
MAX_CHARACTERS_AN_I = 1_000
TITLE_PAGE_PARAGRAPHS = 25

Name = list[str]  # given names or initials, then the surname, as `words_of` gives them

_STYLES = frozenset({"mr", "mrs", "miss", "dr", "sir", "lady", "lord", "rev", "esq", "jr", "the"})
_OWN = re.compile(r"(?i)\bauthor(?:ess)?'s\b|\bby the author")
_OTHERS = re.compile(
    r"(?i)\b(?:editor|translator|publisher)(?:'s|s'|ial)|biographical|bibliographical"
    r"|\b(?:by|of|from) the (?:editor|translator|publisher)|\b(?:memoir|life|sketch) of the author"
    r"|about (?:the author|this edition|\")|note on the text"
)
_HEADING_NAMES = re.compile(
    r"(?i)\bby (?!way )(\w.{2,60})|^(\w+ [\w. ]{2,40})'s (?:pref|intro|foreword)"
)
_CONTRIBUTOR = re.compile(
    r"(?i)^edited\b|\b(?:edited|introduction|preface|foreword|memoir)\b.{0,40}?\bby\b"
    r"|^with (?:an? )?(?:\w+ )?(?:introduction|memoir)"
)
_SIGNATURE = re.compile(r"[-— ]{0,4}((?:[A-Z][\w'-]*+[. ]{0,2}){2,5})(?:,.{0,60})?")
_PUBLISHER_SPEAKS = re.compile(r"(?i)[^.]{0,120}\bthe\spublishers?\b")
_FIRST_PERSON = re.compile(r"\b(?:I|my|me)\b")
_LIFE_OF = re.compile(r"(?i)\b(?:life|memoir|sketch|notice) of (.+)")
_CAPITALISED = re.compile(r"[A-Z]\w+")


class Authorship:
    """The names that the author goes by: the catalog's, the header's and the title page's."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        top = (n for n in outline.body[:TITLE_PAGE_PARAGRAPHS] if len(outline.texts[n]) < 600)
        lines = [outline.line(n) for n in top]
        known = [*outline.book.authors, *header_field(outline, "Author"), *_byline(lines)]
        self.names = [name for name in map(_name, known) if name]
        self.surnames = {name[-1] for name in self.names if len(name[-1]) > 2}
        self.has_contributor = bool(header_field(outline, "Editor")) or any(
            _CONTRIBUTOR.search(line) for line in lines if len(line) < 200
        )

    def why_someone_elses(self, heading: str, section: range) -> str | None:
        """The reason to think that another hand wrote this preface, if there is one."""
        if _OWN.search(heading) and not _OTHERS.search(heading):
            return None
        named = _HEADING_NAMES.search(heading)
        signed = words_of(named[1] or named[2]) if named else self._signature(section)
        if signed and self._is_author(signed):
            return None
        if _OTHERS.search(heading):
            return "its heading gives it to someone else"
        if self._is_publishers(section):
            return "written in the publisher's voice"
        mentions = self._mentions(section)
        # A name alone proves nothing, since novelists sign as their narrators.
        if signed and (named or mentions or self.has_contributor or self._is_no_narrator(signed)):
            return "signed by someone else"
        return self.why_about_the_author(section, 1 if self.has_contributor else MIN_MENTIONS)

    def why_about_the_author(self, section: range, needed: int = MIN_MENTIONS) -> str | None:
        """The same for a section that no heading calls a preface, such as a life of the author."""
        signed = self._signature(section)
        if signed and self._is_author(signed):
            return None
        mentions = self._mentions(section)
        size = self.outline.size(section.start, section.stop)
        is_thick = mentions * MAX_CHARACTERS_A_MENTION * MIN_MENTIONS >= size * needed
        return "it speaks of the author by name" if mentions >= needed and is_thick else None

    def why_an_essay(self, section: range) -> str | None:
        """The same where the section might well be the book itself, which takes two signs."""
        is_anothers = self._signature(section) and self.why_about_the_author(section)
        return "signed by someone else" if is_anothers else None

    def why_a_life(self, heading: str, section: range) -> str | None:
        """The same for a section headed as the author's life, unless she tells it herself."""
        life = _LIFE_OF.search(heading[:200])
        if not life or self.surnames.isdisjoint(words_of(life[1])):
            return None
        text = " ".join(self.outline.texts[section.start : section.stop])
        is_own = len(_FIRST_PERSON.findall(text)) * MAX_CHARACTERS_AN_I > len(text)
        return None if is_own else "a life of the author"

    def _is_publishers(self, section: range) -> bool:
        text = " ".join(self.outline.texts[section.start + 1 : section.stop])
        return bool(_PUBLISHER_SPEAKS.match(text)) and not _FIRST_PERSON.search(text)

    def _mentions(self, section: range) -> int:
        """How often its sentences name the author. Capitals tell Mrs. Wood from a wood."""
        texts = (self.outline.texts[n] for n in section if self.outline.is_open(n))
        sentences = " ".join(text for text in texts if not is_display(text)).replace("_", " ")
        words = words_of(" ".join(_CAPITALISED.findall(sentences)))
        return sum(map(self.surnames.__contains__, words))

    def _signature(self, section: range) -> Name | None:
        outline = self.outline
        closing = [n for n in section[1:] if outline.is_open(n)][-3:]
        short = (outline.texts[n] for n in closing if len(outline.line(n)) < 150)
        signed = None
        for row in map(as_line, "\n".join(short).split("\n")):
            if (found := _SIGNATURE.fullmatch(row)) and not is_letter_part(row):
                name = words_of(found[1])
                if self._is_author(name):
                    return name
                if (
                    signed is None
                    and len(name) > 1
                    and name[0] != "the"
                    and not re.search(r"\d", row)
                ):
                    signed = name
        return signed

    def _is_author(self, signed: Name) -> bool:
        if signed[-1] in ("author", "authoress"):
            return True
        signed = [word for word in signed if word not in _STYLES] or signed
        return any(_could_be(signed, name) for name in self.names)

    def _is_no_narrator(self, signed: Name) -> bool:
        """A relative's name, or a stranger's initials."""
        if signed[-1] in self.surnames:
            return True
        own = {word[0] for name in self.names for word in (name[0], name[-1])}
        return (
            bool(own)
            and all(len(word) == 1 for word in signed)
            and not own & {signed[0], signed[-1]}
        )


def _could_be(signed: Name, name: Name) -> bool:
    """Initials will do, as they do for many a pen name; a relative's first name will not."""
    if signed[-1][0] != name[-1][0]:
        return False
    if len(signed) == 1 or len(name) == 1:
        return len(signed[-1]) == 1 or signed[-1] == name[-1]
    return signed[0][0] == name[0][0] or (
        signed[-1] == name[-1] and signed[0][0] in [word[0] for word in name[:-1]]
    )


def _name(written: str) -> Name:
    """From "Jane Austen" or "Austen, Jane, 1775-1817"."""
    surname, comma, rest = re.sub(r"\([^()]*\)", "", written).partition(",")
    ordered = f"{rest} {surname}" if comma and " " not in surname.strip() else surname
    return [word for word in words_of(ordered) if word.isalpha() and word not in _STYLES]


def _byline(lines: Sequence[str]) -> list[str]:
    """The first name on the title page after "by"; later ones are artists' and editors'."""
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        byline = BYLINE.match(line)
        if byline and not re.search(r"(?i)edited|illustrat|introduc", before[-30:]):
            name = re.split(r"(?i)\bauthor\b|\bwith\b", byline["name"] or after)[0]
            return [name] if is_display(name) else []
    return []
