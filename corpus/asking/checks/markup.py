"""Signs and notices of the file, the transcriber or the scanner, left among the author's words."""

import re
from collections.abc import Iterator

from corpus.asking.checks.mends import cutting, pattern_of, replacing
from corpus.asking.checks.survey import WITHIN, Survey
from corpus.asking.findings import Finding
from corpus.asking.folding import cut_up
from corpus.asking.phrases import USUAL

_SIGNS = {
    "_": ("underscores", 1.5),
    "*": ("asterisks", 1),
    "[": ("square brackets", 0.5),  # authors and playwrights use them too
    "{": ("braces", 1.5),
    "<": ("angle brackets", 1.5),
    "|": ("table rules", 1.5),
    "^": ("carets", 1.5),
    "\\": ("backslashes", 1.5),
    "~": ("tildes", 1.5),
    "=": ("equals signs", 1),
    "#": ("hashes", 1.5),
    "+": ("plus signs", 1),
    "¬": ("line-end hyphens", 2),
    "■": ("specks", 2),
    "\ufffd": ("characters lost in decoding", 2.5),
    "€": ("wrongly decoded quotes", 2.5),
    "©": ("copyright signs, or wrongly decoded accents", 2.5),
}
SIGNS = re.compile(f"[{re.escape(''.join(_SIGNS))}]")
NOTICES = (
    *("Project Gutenberg", "Distributed Proofreaders", "Proofreading Team", "Internet Archive"),
    *("Digitized by", "Transcriber's note", "Transcriber's notes", "All rights reserved"),
    *("[Illustration", "[Footnote", "[Sidenote", "[Picture", "[Pg", "[Page", "[Greek"),
    *("etext", "e-text", "ebook", "http", "https", "www.", "&amp;", "&nbsp;", "&mdash;", "&quot;"),
)
NOTICE_GRAVITY = 3


def markup(survey: Survey) -> Iterator[Finding]:
    present = {
        sign
        for segment in survey.index.segments()
        for sign in SIGNS.findall("".join(segment.gap_forms.all()))
    }
    for sign in sorted(present):
        hits, example = survey.find(sign, WITHIN)
        if example:
            name, gravity = _SIGNS[sign]
            headline = f"{name.capitalize()} ({sign}) are left: {survey.amount(hits.total)}"
            # The recipe can replace only what stands apart from words.
            touching = (example.before[-1:] + example.after[:1]).strip()
            mend = cutting(re.escape(sign), example.book_id) if touching else replacing({sign: ""})
            yield survey.finding("markup", sign, headline, hits, example, mend, gravity=gravity)
    for notice in NOTICES:
        hits, example = survey.find(notice, USUAL)
        if example:
            headline = f'"{notice}" is left: {survey.amount(hits.total)}'
            words, gaps = cut_up(notice)
            mend = cutting("(?i)" + (re.escape(gaps[0]) or r"\b") + pattern_of(words) + r"\b")
            yield survey.finding(
                "markup", notice, headline, hits, example, mend, gravity=NOTICE_GRAVITY
            )
