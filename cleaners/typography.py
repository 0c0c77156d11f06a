"""One style of spaces, quotes, dashes and ellipses for the whole corpus.

Quotes are straight. Curling them means guessing whether `'tis` opens a quotation, while
straightening cannot go wrong, and straight quotes are what people type to a model.

A book's paragraphs are joined and each rule runs once over the whole. Every pattern starts with a
literal character and only then looks behind it, which lets the search skip the text in between.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import compress

_JOINT = "\x01"  # between paragraphs while they are one string
_PLAIN = bytes(range(32, 127)).replace(b"`", b"") + b"\n" + _JOINT.encode()

_FORMS = {
    **dict.fromkeys("‘’‚‛‹›ʼ′`´", "'"),
    **dict.fromkeys("“”„‟«»″", '"'),
    **dict.fromkeys("‐‑−", "-"),
    **dict.fromkeys("\r\v\u2028\u2029", "\n"),
    **dict.fromkeys("⸺⸻", "——"),
    "―": "—",
    "‒": "–",
    "…": "...",
    "\u2581": " ",  # SentencePiece's own sign for a space
    **{letter: unicodedata.normalize("NFKC", letter) for letter in "ﬀﬁﬂﬃﬄﬅﬆſ"},
}
# Letters that Unicode does not take apart into a plain letter and an accent.
_UNACCENTED = {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ß": "ss"} | dict(
    zip("øØłŁđĐ", "oOlLdD", strict=True)
)
_JOINERS = "\u200c\u200d"  # invisible, but part of the spelling of Persian, Hindi and emoji
_THIN_SPACES = "\xa0\u2009\u200a\u202f"

# Rules that need a character before it is levelled, under the characters that call for them.
_BEFORE_LEVELLING = {
    "\xad": re.compile(r"\xad\s*"),
    "\x1b": re.compile(r"\x1b\[[\d;]{0,20}m"),  # a terminal's colour codes
    "«»": re.compile(r"(?<=«)\s+|(?<=\S)\s{1,3}(?=»(?!\w))"),
    _THIN_SPACES: re.compile(f"[{_THIN_SPACES}](?<=[“”‘’\"'].)(?=[“”‘’\"'])"),
    _JOINERS: re.compile(f"[{_JOINERS}](?<![\u0600-\u0dff\u2600-\U0001faff].)"),
}
_TYPEWRITER_QUOTES = re.compile(r"``([^`\x01]{0,5000}?)''")

_RANGE = re.compile(r"–(?<=\d–)(?=\d)")
_TWO_HYPHENS = re.compile(r"-(?:[-—]|\n-(?<=\w-\n-)(?=\w))")  # even with a line end between
_DASH_RUN = re.compile(r"—[—-]+")
# "pre- and post-war" keeps its space; "to- morrow" was broken at the end of a line.
_BROKEN_COMPOUND = re.compile(r"-(?<=\w-)[ \n]+(?=\w)(?!(?:and|or|nor|to|et|ou|und|oder)\s)")
_SPACES = re.compile("   *")  # twice as quick as "  +", which stops at every space
_HYPHEN_AS_DASH = re.compile(r"-(?<=[^\d\n\x01] -)(?= )")
# A dash that stands for a name is spaced like one: "Mr. — said", "Lady B— was", "the —th".
_TITLES = "".join(rf"(?<!\b{title} —)" for title in (r"Mr\.", r"Mrs\.", r"Dr\.", "Miss", "Lady"))
_DASH_AFTER_SPACE = re.compile(rf"—(?<= —)(?![—,;]|th\b|shire\b|\.(?!\.)){_TITLES}")
_SPACE_AFTER_DASH = re.compile(r"—[^\S\n](?<![ —]— )(?<!\b[A-HJ-NP-Z]— )")
_DOTS = re.compile(r"\. ?\.(?: ?\.)+")
_SPACE_INSIDE_STOPS = re.compile(r" (?:(?=[;:!?,)](?!\w)|\.(?![\w.]))|(?<=\( ))")
_QUOTE = re.compile(r""" ?["'] ?|\x01""")


def lay_out_all(
    texts: Sequence[str],
    keep_lines: Sequence[bool],
    *,
    strip_accents: bool = False,
    scanned: bool = False,
) -> list[str]:
    """Edited paragraphs as they stand in the corpus: each on one line, unless it keeps its lines.

    `scanned` closes up the spaces that old printers set inside quotes and before stops.
    """
    unwrap = [not keep for keep in keep_lines]
    lined = iter(_lay_out_alike(list(compress(texts, keep_lines)), True, strip_accents, scanned))
    prose = iter(_lay_out_alike(list(compress(texts, unwrap)), False, strip_accents, scanned))
    return [next(lined if keep else prose) for keep in keep_lines]


def _lay_out_alike(
    texts: list[str], keep_lines: bool, strip_accents: bool, scanned: bool
) -> list[str]:
    if not texts:
        return []
    text = _JOINT.join(["", *[paragraph.replace(_JOINT, "").strip() for paragraph in texts], ""])
    text = _unify_dashes(_level_characters(text, strip_accents))
    if not keep_lines:
        text = _BROKEN_COMPOUND.sub("-", text).replace("\n", " ")
    text = _SPACES.sub(" ", text)
    if keep_lines:
        text = "\n".join(filter(None, [line.strip(" ") for line in text.split("\n")]))
    text = _close_ellipses(_close_dashes(text))
    if scanned:
        text = _close_quotes(_SPACE_INSIDE_STOPS.sub("", text))
    return [paragraph.strip() for paragraph in text.split(_JOINT)[1:-1]]


def _level_characters(text: str, strip_accents: bool) -> str:
    """Gives each character its one form. A book has few that are not plain ASCII."""
    unusual = _unusual(text)
    for signs, pattern in _BEFORE_LEVELLING.items():
        if not unusual.isdisjoint(signs):
            text = pattern.sub("", text)
    if "`" in unusual:
        text = _TYPEWRITER_QUOTES.sub(r'"\1"', text)
    for character in unusual:
        if (form := _form(character, strip_accents)) != character:
            text = text.replace(character, form)
    return _composed(text, unusual)


def _composed(text: str, unusual: set[str]) -> str:
    """Each accent joined to its letter, as most books have it already."""
    if marks := "".join(mark for mark in unusual if unicodedata.category(mark)[0] == "M"):
        # Unicode's own limit for a letter. Ordering a longer pile of marks takes quadratic time.
        text = re.sub(f"([{marks}]{{30}})[{marks}]+", r"\1", text)
    composes = any(sign >= "\u0300" for sign in unusual - _FORMS.keys() - {"—"})
    return unicodedata.normalize("NFC", text) if composes else text


def _unusual(text: str) -> set[str]:
    rest = text.encode(errors="surrogatepass").translate(None, _PLAIN)
    return set(rest.decode(errors="surrogatepass"))


@cache
def _form(character: str, strip_accents: bool) -> str:
    if character in _FORMS:
        return _FORMS[character]
    if character.isspace():
        return " "
    if unicodedata.category(character) in ("Cc", "Cf", "Cs") and character not in _JOINERS:
        return ""
    if strip_accents:
        base = unicodedata.normalize("NFD", character)[0]
        if "\u0300" <= base <= "\u036f":
            return ""
        if base.isalpha() and (base.isascii() or base in _UNACCENTED):
            return _UNACCENTED.get(base, base)
    return character


def _unify_dashes(text: str) -> str:
    """Two or three hyphens are a dash, and anything longer is the long dash."""
    if "–" in text:
        text = _RANGE.sub("-", text).replace("–", "—")
    text = _TWO_HYPHENS.sub("—", text)
    return _DASH_RUN.sub(lambda run: "—" if run[0] == "—-" else "——", text)


def _close_dashes(text: str) -> str:
    text = _HYPHEN_AS_DASH.sub("—", text)
    *spaced, rest = _DASH_AFTER_SPACE.split(text)
    if spaced:
        text = _DASH_RUN.sub("——", "—".join([*(part[:-1] for part in spaced), rest]))
    return _SPACE_AFTER_DASH.sub("—", text)


def _close_ellipses(text: str) -> str:
    """Three dots, or four with a full stop, set close to the word before."""

    def close(dots: re.Match[str]) -> str:
        before, after = text[dots.start() - 1], text[dots.end()]
        leads_in = before in "\x01\n\"'(["
        return "." * min(4, dots[0].count(".")) + (" " if after.isalnum() and not leads_in else "")

    closed, found = _DOTS.subn(close, text)
    return closed.replace(" ...", "...") if found else text


def _close_quotes(text: str) -> str:
    """Attaches each quote that has a space on both sides to the words it encloses."""
    inside: set[str] = set()

    def attach(found: re.Match[str]) -> str:
        quote = found[0].strip(" ")
        if quote == _JOINT:
            inside.clear()
            return quote
        start = found.start() + found[0].index(quote)
        before, after = text[start - 1 : start], text[start + 1 : start + 2]
        if before in "\n\x01" or after in "\n\x01":
            opens = before in "\n\x01"
        elif before.isalpha() and quote == "'":  # as likely an apostrophe
            return found[0]
        else:
            floats = before in " —" and after in " —"
            opens = quote not in inside if floats else before in " (" or after.isalnum()
        (inside.add if opens else inside.discard)(quote)
        return found[0].rstrip(" ") if opens else found[0].lstrip(" ")

    return _QUOTE.sub(attach, text)
