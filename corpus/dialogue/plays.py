"""Conversations in plays, where a name stands before each speech."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from cleaners.book import Paragraph
from corpus.dialogue import sentences
from corpus.dialogue.people import PRONOUNS, ROLES, Sex, person_at, split_words
from corpus.dialogue.turns import Turn

# A speaker speaks at least this often, and a scene has at least this many speeches.
MIN_SPEECHES_EACH = 2
MIN_SPEECHES = 4
# Songs and stage directions can keep two speeches of a scene this many paragraphs apart.
MAX_PARAGRAPHS_BETWEEN = 5
# In talk, a speaker comes straight back after this share of the replies. Headings that recur, such
# as the courses of a menu, go round in a longer cycle.
MIN_RETURN_SHARE = 0.2
# And talk has an "I", a "you" or a question in this share of its speeches.
MIN_PERSONAL_SHARE = 0.4

_TITLE = r"(?:(?:M(?i:rs?)|D[Rr]|S[Tt]|Lord|Lady|Sir|Miss)\.? )?"
_LABEL = re.compile(
    rf"\s{{0,40}}+_?(?P<name>{_TITLE}(?:\d\w{{0,2}} )?[A-Z][\w'-]{{0,20}}+(?: (?:of |and )?[A-Z]"
    r"[\w'-]{0,20}+){0,3}+)(?P<stop>\._|_?[.:]|_)?"
    r"(?P<direction>,? ?_?[\[(][^\])]{0,300}+[\])]_?[.:]?_?)?(?P<gap>\s+|$|—|--)"
)
_NOT_SPEAKERS = re.compile(
    r"(?i:act|scene|chapter|book|part|note|enter|re-enter|exit|exeunt)\b|(?i:mrs?|dr|st|[ivxl]+)$"
)
_LINE_START = re.compile(r"(?<=[^.!?\s])\n\s{0,80}+([A-Z][a-z']*)")
_DIRECTION = re.compile(r"_?\[[^\[\]]{0,2000}+(?:\]_?\.?|$)|_?\([^()]{0,2000}+\)_?\.?")
_STAGED = re.compile(r"[\s_]{0,80}+(?:[\[(]|(?:Enter|Exit|Exeunt|Re-enter)(?![a-z]))")
_NEW_SCENE = re.compile(
    r"[\s_\[(]{0,80}+(?:(?:Re-e|E)nter|Exit|Exeunt|ACT|Act|SCENE|Scene|CURTAIN|Curtain)(?![a-z])"
)
_LEAVES = re.compile(r"Exit|Exeunt")
_ASIDE = re.compile(r"(?i)[\W_]{0,5}(?:aside|to h\w\wself|reads|reading|sings)(?![a-z])")
_SAID = re.compile(r"[a-z]|[^\W_][?!]")  # as against initials or a numeral
_PERSONAL = re.compile(r"\?|!|\b(?:I|[Yy]ou|[Tt]hou|thee|[Mm]y|me|[Ww]e)\b")


@dataclass(frozen=True)
class _Label:
    at: int  # in the list of paragraphs
    name: str
    end: int
    aside: bool


def find_scenes(paragraphs: Sequence[Paragraph]) -> Iterator[tuple[range, list[list[Turn]]]]:
    """The numbers of each run of paragraphs that is a play, with its conversations."""
    named = {p.n for p in paragraphs if (found := _LABEL.match(p.text)) and _is_label(found)}
    paragraphs = [part for p in paragraphs for part in (_parted(p) if p.n in named else (p,))]
    labels = [
        _Label(at, found["name"].upper(), found.end(), bool(_ASIDE.match(found["direction"] or "")))
        for at, paragraph in enumerate(paragraphs)
        if paragraph.n in named and (found := _LABEL.match(paragraph.text)) and _is_label(found)
    ]
    counts = Counter(label.name for label in labels)
    scenes: list[list[_Label]] = []
    for label in labels:
        if counts[label.name] < MIN_SPEECHES_EACH:
            # Someone with one speech still speaks, if the name is set as the others are.
            if not (scenes and _is_walk_on(paragraphs, scenes[-1][-1], label)):
                continue
        elif not scenes or label.at - scenes[-1][-1].at > MAX_PARAGRAPHS_BETWEEN:
            scenes.append([])
        scenes[-1].append(label)
    for scene in scenes:
        if len(scene) >= MIN_SPEECHES:
            stop = min(len(paragraphs), scene[-1].at + 1 + _stands_alone(paragraphs, scene[-1]))
            if _is_talk(paragraphs, scene, stop):
                numbers = range(paragraphs[scene[0].at].n, paragraphs[stop - 1].n + 1)
                yield numbers, list(_conversations(paragraphs, scene, stop))


def _parted(paragraph: Paragraph) -> Sequence[Paragraph]:
    """A script can have no blank lines: then a speech starts at each line that has a name."""
    n, offset, _, text = paragraph
    if not ((first := _LABEL.match(text)) and first["stop"]):
        return (paragraph,)
    starts = [0]
    for line in re.finditer("\n", text):
        found = _LABEL.match(text, line.end())
        if found and found["stop"] == first["stop"] and _is_label(found):
            is_bare = found.end() == len(text) or "\n" in found["gap"]
            same_case = found["name"].isupper() == first["name"].isupper()
            if same_case and (found["name"].isupper() or not is_bare):
                starts.append(line.end())
    pieces = ((start, text[start:end].rstrip()) for start, end in pairwise([*starts, len(text)]))
    return [Paragraph(n, offset + at, offset + at + len(piece), piece) for at, piece in pieces]


def _is_label(found: re.Match[str]) -> bool:
    name = found["name"]
    set_apart = name.isupper() and (found["direction"] or not found["gap"] or "\n" in found["gap"])
    stopped = found["stop"] or (found["direction"] or "").rstrip("_").endswith((".", ":"))
    return bool(stopped or set_apart) and not _NOT_SPEAKERS.match(name)


def _is_walk_on(paragraphs: Sequence[Paragraph], last: _Label, label: _Label) -> bool:
    alone = _stands_alone(paragraphs, last)
    return label.at - last.at <= 2 + alone and _stands_alone(paragraphs, label) == alone


def _stands_alone(paragraphs: Sequence[Paragraph], label: _Label) -> bool:
    return label.end == len(paragraphs[label.at].text)


def _is_talk(paragraphs: Sequence[Paragraph], scene: list[_Label], stop: int) -> bool:
    names = [label.name for label in scene]
    returns = sum(a == c != b for a, b, c in zip(names, names[1:], names[2:], strict=False))
    said = [paragraphs[min(s.at + _stands_alone(paragraphs, s), stop - 1)].text for s in scene]
    personal = sum(bool(_PERSONAL.search(text)) for text in said)
    # Letters are headed and signed by turns too, but are longer than one paragraph.
    lines = stop - scene[0].at - sum(_stands_alone(paragraphs, label) for label in scene)
    return (
        returns >= MIN_RETURN_SHARE * (len(scene) - 2)
        and personal >= MIN_PERSONAL_SHARE * len(scene)
        and lines <= 2 * len(scene)
    )


def _conversations(
    paragraphs: Sequence[Paragraph], scene: list[_Label], stop: int
) -> Iterator[list[Turn]]:
    turns: list[Turn] = []
    speaker = ""
    ordinary = {word for p in paragraphs[scene[0].at : stop] for word in split_words(p.text)}
    for label, (at, until) in zip(scene, pairwise([*(s.at for s in scene), stop]), strict=True):
        turn, ends = _speech(label, paragraphs[at:until], ordinary)
        if not turn or label.name == speaker:
            yield from [turns] if len(turns) > 1 else []
            turns = []
        turns += [turn] if turn else []
        speaker = label.name
        if ends or until == stop:
            yield from [turns] if len(turns) > 1 else []
            turns = []


def _speech(
    label: _Label, paragraphs: Sequence[Paragraph], ordinary: set[str]
) -> tuple[Turn | None, bool]:
    """The words after a name, and whether the talk breaks off there, as at an exit."""
    head, *others = paragraphs
    body = head._replace(start=head.start + label.end, text=head.text[label.end :])
    if not body.text and others:
        body, *others = others
    ends = any(not other.text or _NEW_SCENE.match(other.text) for other in others)
    # What else stands before the next name may be more of the speech, or a direction unbracketed.
    ends = ends or not all(_STAGED.match(other.text) for other in others)
    directions = _DIRECTION.findall(body.text)
    ends = ends or any(map(_LEAVES.search, directions))
    text = _DIRECTION.sub(_spoken_brackets, body.text).strip(" \n—-:")
    if label.aside or any(map(_ASIDE.match, directions)) or not _SAID.search(text):
        return None, True

    def uncapitalise(line: re.Match[str]) -> str:
        """Verse gives a capital to each line, and a turn is one line."""
        word = line[1].lower()
        return f" {word}" if word in ordinary and word not in ("i", "o") else line[0]

    text = _LINE_START.sub(uncapitalise, text)
    text = sentences.whole(" ".join(text.split()))
    return Turn(text, body.n, body.n, body.start, body.end, _sex(label.name)), ends


def _spoken_brackets(found: re.Match[str]) -> str:
    """Round brackets in the middle of a sentence are the speaker's own, unless in italics."""
    before = found.string[max(0, found.start() - 2) : found.start()].strip()
    is_spoken = found[0][0] == "(" and found[0][1] != "_" and before[-1:].isalpha()
    return found[0] if is_spoken and _PERSONAL.search(found[0]) else " "


def _sex(name: str) -> Sex | None:
    phrase = split_words(name.title())
    person = person_at(phrase)
    last = phrase[-1].lower()
    return (person.sex if person else None) or ROLES.get(last) or PRONOUNS.get(last)
