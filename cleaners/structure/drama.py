"""Plays: speeches, their speakers, stage directions and the cast."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from cleaners.book import Kind, Mark
from cleaners.structure.outline import CHAPTER_GAP, Outline, mark_all
from cleaners.structure.shapes import DIVISION, DIVISIONS, LOWER_CASE_WORD, is_display

# A speaker speaks at least this often, and a scene has at least this many speeches.
MIN_SPEECHES_EACH = 2
MIN_SPEECHES = 4
# Songs, stanzas and stage directions can keep two speeches this many paragraphs apart.
MAX_PARAGRAPHS_BETWEEN = 8
# But speeches are at least this share of a scene's paragraphs, unlike the signatures of letters.
MIN_SPEECH_SHARE = 0.3
# With no stage direction, speakers and their speeches must alternate almost unbroken.
MIN_UNSTAGED_SPEECH_SHARE = 0.47
# Many short speeches are as sure a sign as a stage direction. Names that are neither in capitals
# nor in italics need to be this many, since "Yes." and "Note:" look like them.
MANY_SPEECHES = 12
SHORT_SPEECH_CHARACTERS = 500
MAX_CAST_PARAGRAPHS = 40
# A line this long that is followed by lower case was wrapped, not ended.
WRAPPED_LINE = 50
LONGEST_VERSE = 62

_SPEAKER = re.compile(
    rf"\s{{0,60}}+(?!(?i:{DIVISIONS})\b|[IVXL]+\.)(?:"
    r"_([A-Z][\w. '’]{1,24}?)(?:\._|_\.|:_|_:)(?![-—])"
    r"|((?:(?:MRS?|DR|ST)\. )?[A-Z][A-Z '’-]{1,28}?)(?:[.:](?![-—])|$|(?= ?[\[(])|(?=\n))"
    r"|((?:(?:Mrs?|Dr|St)\. )?+[A-Z][a-z]{1,14}(?: [A-Z][a-z]{1,14}){0,2})(?:[.:]\s| [\[(])"
    r")"
)
_DIRECTION = re.compile(r"\s*+(?:[\[(_]|Enter |Exit|Exeunt|Re-enter|SCENE|Scene)")
_STAGING = re.compile(r"(?i)\b(?:exit|exeunt|aside)\b|^\W{0,60}+(?:enter|scene|act)\b|\[_")
_CAST = re.compile(
    r"(?i)(?:the )?(?:dramatis person\w+|persons (?:of|in) the \w+|persons represented"
    r"|(?:cast of |list of )?characters(?: (?:of|in) the play)?|cast)\W?"
)


def mark_drama(outline: Outline) -> Iterator[Mark]:
    """Runs of paragraphs that open with the same few names, and what stands between them."""
    labels = {
        n: _speaker(outline.texts[n]) for n in outline.opening_with(_SPEAKER) if _speaks(outline, n)
    }
    counts = Counter(labels.values())
    speeches = [n for n, name in labels.items() if counts[name] >= MIN_SPEECHES_EACH]
    scenes: list[list[int]] = []
    for n in speeches:
        if scenes and n - scenes[-1][-1] <= MAX_PARAGRAPHS_BETWEEN:
            scenes[-1].append(n)
        else:
            scenes.append([n])
    scenes = [scene for scene in scenes if _is_scene(outline, scene, labels)]
    for scene in scenes:
        yield from mark_all(_with_directions(outline, scene), Kind.DRAMA, "part of a play")
    if scenes:
        for n in outline.displayed:
            if outline.is_open(n) and _CAST.fullmatch(outline.line(n)):
                yield from mark_all([n, *_cast(outline, n)], Kind.DRAMA, "the cast")


def _is_scene(outline: Outline, scene: list[int], labels: dict[int, str]) -> bool:
    start, stop = scene[0], scene[-1] + 1
    if len(scene) < MIN_SPEECHES or not 1 < len({labels[n] for n in scene}) <= len(scene) / 2:
        return False
    share = len(scene) / (stop - start)
    if share < MIN_SPEECH_SHARE:
        return False
    is_staged = any(map(_STAGING.search, outline.texts[max(0, start - 3) : stop + 1]))
    plain = sum(not labels[n].isupper() and "_" not in outline.texts[n][:80] for n in scene)
    if plain > len(scene) / 2:
        return is_staged and len(scene) >= MANY_SPEECHES
    is_brisk = MANY_SPEECHES <= len(scene) > outline.size(start, stop) / SHORT_SPEECH_CHARACTERS
    return is_staged or is_brisk or share >= MIN_UNSTAGED_SPEECH_SHARE


def _speaks(outline: Outline, n: int) -> bool:
    """A name on its own is a speaker's only above a speech: a title page has names too."""
    return any(map(LOWER_CASE_WORD.search, outline.texts[n : n + 2]))


def _speaker(text: str) -> str:
    label = _SPEAKER.match(text)
    return label[label.lastindex or 0].strip() if label else ""


def _with_directions(outline: Outline, scene: list[int]) -> Iterator[int]:
    start, stop = scene[0], scene[-1] + 1
    if is_display(outline.line(stop - 1)):  # the speaker's name stands alone, above the speech
        stop = min(stop + 1, outline.body.stop)
    earliest = max(outline.body.start, start - MAX_PARAGRAPHS_BETWEEN)
    latest = min(outline.body.stop, stop + MAX_PARAGRAPHS_BETWEEN)
    while start > earliest and _DIRECTION.match(outline.texts[start - 1]):
        start -= 1
    while stop < latest and _goes_on(outline, stop):
        stop += 1
    for n in range(start, stop):
        line = outline.line(n) if len(outline.texts[n]) < 200 else "text"
        division = DIVISION.match(line)
        is_scene = division and division["name"].lower() == "scene"  # its setting may follow
        is_heading = division and (len(line) < division.end() + 3 or not is_scene)
        is_title = outline.gap(n) >= CHAPTER_GAP and is_display(line)
        if not (is_heading or is_title or line.startswith("END OF")):
            yield n


def _goes_on(outline: Outline, n: int) -> bool:
    """A direction, or a speech by someone who has only the one."""
    text = outline.texts[n]
    is_speech = _speaker(text).isupper() and LOWER_CASE_WORD.search(text) and outline.gap(n) == 1
    return bool(is_speech or _DIRECTION.match(text))


def _cast(outline: Outline, heading: int) -> Iterator[int]:
    for n in range(heading + 1, min(heading + MAX_CAST_PARAGRAPHS, outline.body.stop)):
        if DIVISION.match(outline.line(n)) or outline.gap(n) >= CHAPTER_GAP:
            return
        yield n


def unwrap_speech(text: str) -> str:
    """Joins the lines of a speech in prose, and leaves verse and the speaker's own line alone."""
    rows = text.split("\n")
    if len(rows) == 1:
        return text
    wrapped = [
        after.lstrip()[:1].islower() for row, after in pairwise(rows) if len(row) >= WRAPPED_LINE
    ]
    is_full = sum(len(" ".join(row.split())) > LONGEST_VERSE for row in rows[:-1]) * 2 > len(
        wrapped
    )
    if not (is_full or any(wrapped)):
        return text
    is_prose = is_full or sum(wrapped) * 2 >= len(wrapped)
    ends = [
        " " if len(row) >= WRAPPED_LINE and (is_prose or after.lstrip()[:1].islower()) else "\n"
        for row, after in pairwise(rows)
    ]
    return "".join(row + end for row, end in zip(rows, [*ends, ""], strict=True))
