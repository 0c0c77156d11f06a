"""Speech tags: what "said she, turning to Jane" tells about the quotation beside it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import dropwhile
from typing import Literal, NamedTuple

from corpus.dialogue.people import PRONOUNS, Person, Sex, person_at, split_words, words

Manner = Literal["says", "asks", "replies", "goes on", "thinks", "writes"]

_VERBS: dict[Manner, str] = {
    "says": "said says say saying cried cries crying exclaimed exclaims exclaiming observed "
    "observing remarked remarking whispered whispering murmured murmuring muttered muttering "
    "shouted shouting called calling screamed shrieked roared growled grumbled sighed groaned "
    "sobbed stammered faltered gasped laughed declared began spoke speaking quoth told announced "
    "suggested urged pleaded explained ejaculated snapped sneered insisted entreated begged "
    "ventured commented drawled panted breathed hissed yelled moaned addressed accosted burst "
    "repeated repeating reiterated persisted",
    "asks": "asked asks asking inquired enquired inquiring demanded queried questioned",
    "replies": "replied replies replying reply answered answers answering answer returned rejoined "
    "retorted responded response rejoinder retort interrupted interposed assented agreed objected "
    "protested echoed admitted acquiesced remonstrated expostulated corrected",
    "goes on": "continued continues continuing added adds adding resumed pursued proceeded "
    "concluded",
    "thinks": "thought thinks think thinking reflected mused wondered pondered meditated "
    "soliloquised soliloquized",
    "writes": "wrote writes written writing read reads ran runs sang sung singing inscribed",
}
MANNERS: dict[str, Manner] = {
    verb: manner for manner, verbs in _VERBS.items() for verb in verbs.split()
}
# These are tags only beside a quotation: elsewhere people return home and run.
_EVERYDAY = words(
    "returned ran runs proceeded pursued agreed admitted think thinking laughed burst"
)
_PHRASAL: dict[str, Manner] = {
    **dict.fromkeys(["went on", "goes on", "going on", "ran on"], "goes on"),
    **dict.fromkeys(["put in", "broke in", "struck in", "chimed in"], "replies"),
    "broke out": "says",
}
_VERB_WORDS = frozenset(MANNERS) | {verb.split()[0] for verb in _PHRASAL}
_WRITINGS = words("letter note telegram postscript paper newspaper writer book notice inscription")
_PARTICLES = words("out on in up back forth then now here again also at last length thus so")

_SHORTENED = "".join(rf"(?<!\b{title}\.)" for title in ("Mr", "Mrs", "Dr", "St", "Mme", "[A-Z]"))
SENTENCE_END = re.compile(rf"[.!?](?=\s|$){_SHORTENED}")
_CLAUSE = re.compile(
    r"[\s,;—_)(-]{0,9}+([^,.;:!?—(]{1,60}+(?:\.(?:(?<=Mr\.)|(?<=Mrs\.)|(?<=[DS][rt]\.)|(?<=Mme\.)"
    r"|(?<=\s[A-Z]\.))[^,.;:!?—(]{1,40}+){0,4}+)(,[^.;:!?]{0,70})?"
)
_TO_ONESELF = re.compile(
    r"\b(?:(?:to|within|asked|told) (?:her|him|my|it)self|inwardly|mentally|in h\w\w (?:own )?"
    r"(?:heart|mind)|(?:seem(?:ed|ing)|as if|as though|as much as|meant|going|longed) to say"
    r"|[cw]ould have (?:said|cried|replied|answered)|(?:look|eyes?|glance) (?:that |which )?"
    r"(?:plainly )?said)\b"
)
_ONESELF = words(
    "herself himself myself itself inwardly mentally heart mind say have look eye eyes glance"
)
_TOWARDS = words("to addressing towards toward")
_PAUSES = words("again presently last length after pause silence finally")
_QUALIFIERS = _ONESELF | _TOWARDS | _PAUSES | PRONOUNS.keys()


# A lead-in begins within this many characters of its quotation.
LEAD_IN_REACH = 300


class Tag(NamedTuple):
    speaker: Person | None
    manner: Manner
    hearer: Person | None = None
    pauses: bool = False
    hint: Sex | None = None  # from "said Louisa, lifting her eyes"
    leads: bool = False  # it stands before its quotation


def tag_after(narration: str, runs_on: bool) -> Tag | None:
    """The tag that narration begins with. If the quotation's sentence `runs_on`, any verb does."""
    clause = _CLAUSE.match(narration)
    if not clause or not (tag := _clause_tag(clause[1], runs_on)):
        return None
    return _qualified(tag, clause[2].replace(",", " ").split()) if clause[2] else tag


@lru_cache(maxsize=1 << 13)
def _clause_tag(clause: str, runs_on: bool) -> Tag | None:
    phrase = split_words(clause)
    found = _verb(phrase[:7])
    if not found and runs_on:
        guessed = (n for n, word in enumerate(phrase[:4]) if word.islower() and word[-2:] == "ed")
        found = next(((n, "says") for n in guessed), None)
    if not found:
        return None
    at, manner = found
    if at and phrase[at - 1] in ("not", "no", "never", "to"):
        return None
    if phrase[0] in ("was", "came"):  # "was Jane's reply"
        speaker = person_at([word.removesuffix("'s") for word in phrase[1:at]])
        speaker = speaker if speaker and speaker.kind == "name" else None
    elif not at or all(map(_is_particle, phrase[:at])):
        speaker = person_at(list(dropwhile(_is_particle, phrase[at + 1 :])))
    elif not (speaker := person_at(phrase[:at])) and not runs_on:
        return None
    if speaker and speaker.kind == "role" and speaker.names[0] in _WRITINGS:
        manner = "writes"
    return _qualified(Tag(speaker, manner), phrase)


def tag_before(narration: str) -> Tag | None:
    """The tag in the sentence that leads up to a quotation, as in "Jane looked up and said,"."""
    phrase = split_words(_last_sentence(narration))
    verbs = [n for n, word in enumerate(phrase) if word in _VERB_WORDS]
    for at in reversed(verbs):
        found = _verb(phrase[at : at + 2])
        if found and not found[0] and (phrase[at] not in _EVERYDAY or at > len(phrase) - 3):
            tag = Tag(_subject(phrase[:at]), found[1], leads=True)
            return _qualified(tag, phrase[max(0, at - 3) :])
    return None


def first_actor(narration: str) -> Person | None:
    """The subject that narration begins with, if that is a person."""
    person = person_at(split_words(narration[:40]))
    return person if person and (person.kind != "role" or person.sex) else None


def last_actor(narration: str) -> Person | None:
    return first_actor(_last_sentence(narration))


def _last_sentence(narration: str) -> str:
    return SENTENCE_END.split(narration[-LEAD_IN_REACH:].rstrip(" \n.!?"))[-1]


def _subject(phrase: Sequence[str]) -> Person | None:
    """The name or pronoun just before a verb, or else the one that its sentence began with."""
    end = len(phrase)
    while end and _is_particle(phrase[end - 1]):
        end -= 1
    if end and phrase[end - 1].lower() in ("he", "she", "i"):
        return person_at(phrase[end - 1 :])
    start = end
    while start and phrase[start - 1][0].isupper():
        start -= 1
    if start < end and (not start or phrase[start - 1] not in ("to", "at", "of", "with", "on")):
        return person_at(phrase[start:end]) or person_at(phrase[start + 1 : end])
    first = person_at(phrase[:4])
    if first and (first.kind != "role" or first.sex or end < 5):
        return first
    return next((person_at([word]) for word in phrase if word in ("he", "she", "I")), None)


def _verb(phrase: Sequence[str]) -> tuple[int, Manner] | None:
    for n, word in enumerate(phrase):
        if word in _VERB_WORDS:
            manner = _PHRASAL.get(" ".join(phrase[n : n + 2])) or MANNERS.get(word)
            if manner:
                return n, manner
    return None


def _is_particle(word: str) -> bool:
    return word in _PARTICLES or (word.endswith("ly") and word.islower())


def _qualified(tag: Tag, phrase: list[str]) -> Tag:
    """With what more words add: "to herself", "turning to Jane", "after a pause"."""
    if _QUALIFIERS.isdisjoint(phrase):
        return tag
    speaker, manner, hearer, pauses, hint, leads = tag
    if not _ONESELF.isdisjoint(phrase) and _TO_ONESELF.search(" ".join(phrase)):
        manner = "thinks"
    for at, word in enumerate(phrase):
        if word in _TOWARDS and not hearer:
            person = person_at(phrase[at + 1 :])
            hearer = person if person and (person.kind == "name" or person.sex) else None
        elif word in PRONOUNS and 0 < at < 3 and word != "him":
            before = phrase[at - 1]
            if before in ("as", "with", "in", "up") or before.endswith("ing"):
                hint = PRONOUNS[word]
    return Tag(speaker, manner, hearer, pauses or not _PAUSES.isdisjoint(phrase), hint, leads)
