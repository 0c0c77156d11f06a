"""Letters, which are set in quotation marks as speech is."""

import re
from collections.abc import Sequence

from corpus.dialogue.speeches import NARRATION_REACH, Speech

# "Yours faithfully" and a name take no more characters than this.
LONGEST_FORMULA = 70
# A paragraph next to a letter's opening or closing is the letter's if it is longer than this.
# If not, it may be the reader's remark.
SHORTEST_BODY = 200

_OPENING = re.compile(
    r"_?(?:(?i:(?:my )?(?:own )?(?:dear(?:est)?|honou?red)\s[\w. ]{2,30}|sir|madam|gentlemen|"
    r"my lord)(?:[,:]_?$|[,:](?:—|--))|(?:MY )?DEAR(?:EST)? [A-Z]{2}|P\. ?S\.)"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sept|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DATELINE = re.compile(
    rf"_?(?:[A-Z][\w' .-]{{2,30}},\s(?:near\s)?){{1,4}}(?:{_MONTH}\s\d|\d\w{{0,3}}\s{_MONTH})"
)
_CLOSING = re.compile(
    r"[Yy]our(?:'?s)?(?:,?\s(?:ever|very|most|truly|sincere(?:ly)?|affectionate(?:ly)?|"
    r"faithful(?:ly)?|obedient|humble|loving|devoted|respectfully)\b[\w\s]{0,30},(?:$|\s[A-Z][A-Z.])"
    r"|,\s[A-Z][A-Z.]|(?<=s),?\s(?:\w+\s)?(?:\w+ly|ever),\s[A-Z][\w. ]{2,30}$)|&c\.$|s,\setc\.$"
)
_SIGNATURE = re.compile(r"[A-Z][A-Z.]{1,20}(?:\s[A-Z][A-Z.]{1,20}){1,3}$")
_PRODUCED = re.compile(
    r"\s(?:(?:letter|note|telegram|postscript|paper|epistle|billet|advertisement|inscription|"
    r"paragraph|entry|page|card)s?\b[^.!?]{0,90}\b(?:follow(?:s|ing)|r[au]n|read|thus|these words|"
    r"contents|contained|effect)\b|following\s(?:letter|note|lines|epistle)"
    r"|(?:wrote|written|read)\b[^.!?]{0,40}[:—-]$"
    r"|(?:resumed|continued|began|went on)\s[\w\s]{0,25}(?:reading|letter)[\w\s]{0,20}[.:—-]+$)"
)


def mark_letters(speeches: Sequence[Speech]) -> None:
    """Marks as not spoken each opening or closing of a letter, and the paragraphs that go with it.

    Some printers close the marks at every paragraph, so that a letter looks like an exchange.
    """
    within = False
    for at, speech in enumerate(speeches):
        if speech.tag:
            within = False
        elif _closes(speech):
            speech.spoken = within = False
            while at and not speeches[at].distance and _is_body(speeches[at - 1]):
                at -= 1
                speeches[at].spoken = False
        elif _opens(speech):
            speech.spoken, within = False, True
        elif within := within and not speech.distance and _follows(speeches[at - 1], speech):
            speech.spoken = False


def _opens(speech: Speech) -> bool:
    text, narration = speech.pieces[0], speech.narration
    if _OPENING.match(text) or _DATELINE.match(text):
        return True
    reach = max(0, len(narration) - NARRATION_REACH)
    return bool(speech.distance and _PRODUCED.search(narration, reach))


def _closes(speech: Speech) -> bool:
    text = speech.pieces[-1]
    if text[-1:] in ("?", "!"):
        return False
    return bool(
        _SIGNATURE.match(text) or _CLOSING.search(text, max(0, len(text) - LONGEST_FORMULA))
    )


def _is_body(speech: Speech) -> bool:
    return speech.spoken and not speech.tag and speech.end - speech.start > SHORTEST_BODY


def _follows(part: Speech, speech: Speech) -> bool:
    """Whether a letter goes on from `part`: a salutation is never the whole of one."""
    return part.unclosed or part.pieces[-1].endswith((",", ":")) or _is_body(speech)
