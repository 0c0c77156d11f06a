"""Finding the paragraphs of plain text, however its maker marked them.

A blank line always ends a paragraph. Some books mark the rest only by an indent, a line each, or
a short last line. That is decided once for the book, from most of its text, so that one poem or
list in an ordinary book is never taken apart.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, count, groupby, pairwise
from operator import attrgetter

from cleaners.book import Paragraph

_GAP = re.compile(r"(\n\s*\n)")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_SENTENCE_BREAK = re.compile(r"[a-z]{3}[.!?][\"'”’]? +[\"'“‘]?[A-Z]")
_NUMBERED = re.compile(r"\w (?:\d+|[IVXLC]+)\.")
_STOPS = (*".!?:…—–", "--", " -")
_CLOSERS = "\"'”’»)_*[]{}0123456789"  # with the marks of notes
_OPENERS = ('"', "'", "“", "‘", "«")
_START = attrgetter("start")

PROBES = 24  # places in the book at which its layout is read
PROBE_CHARACTERS = 20_000  # of a longer text, this much from its middle tells enough
WIDEST_WRAP = 80  # lines longer than this were not wrapped by hand
LONGEST_VERSE = 72
FIT_MARGIN = 8  # wrapping by eye leaves lines this much short, when too few show how much
RUN_ON = 0.25  # of the lines of wrapped prose, far more start in lower case; of verse, far fewer
END_STOPPED = 2  # this many lines in a row can end with a stop inside one poem

_Starts = Callable[[list[str]], list[int]]


def split_paragraphs(source: str) -> list[Paragraph]:
    """The paragraphs of a text whose line ends are already `\\n`."""
    blocks = split_blocks(source)
    find_starts = _layout(blocks)
    if find_starts is None:
        return blocks
    paragraphs: list[Paragraph] = []
    for block in blocks:
        lines = block.text.split("\n")
        offsets = list(accumulate((len(line) + 1 for line in lines), initial=block.start))
        for first, last in pairwise(sorted({0, *find_starts(lines), len(lines)})):
            start, end = offsets[first], offsets[last] - 1
            paragraphs.append(Paragraph(len(paragraphs), start, end, source[start:end]))
    return paragraphs


def split_blocks(source: str) -> list[Paragraph]:
    """The text between blank lines."""
    # Blank lines at both ends make the parts alternate: nothing, gap, block, gap, ..., nothing.
    parts = _GAP.split(f"\n\n{source}\n\n")
    offsets = list(accumulate(map(len, parts), initial=-2))
    return list(map(Paragraph._make, zip(count(), offsets[2::2], offsets[3::2], parts[2:-1:2])))


def single_space(source: str) -> str:
    """A text that has a blank line after every wrapped line, without those. Others unchanged."""
    lines = _GAP.split(_middle(source).strip())[::2]
    if any("\n" in line for line in lines):
        return source
    run_on = sum(not _ends_sentence(a) and b.lstrip()[0].islower() for a, b in pairwise(lines))
    return _BLANK_LINE.sub("\n", source) if run_on >= max(2, len(lines) * RUN_ON) else source


def _layout(blocks: Sequence[Paragraph]) -> _Starts | None:
    """The way that paragraphs start inside the blocks that hold most of the text, if any does."""
    if not any("\n" in block.text for block in blocks):
        return None
    first, size = blocks[0].start, blocks[-1].end - blocks[0].start
    places = [first + size * (2 * i + 1) // (2 * PROBES) for i in range(PROBES)]
    probed = Counter([bisect_right(blocks, place, key=_START) - 1 for place in places])
    votes: Counter[_Starts] = Counter()
    against = 0
    for n, weight in probed.items():
        lines = _middle(blocks[n].text).split("\n")
        if len(lines) > 1 and (way := _block_layout(lines, alone=weight > PROBES / 2)):
            votes[way] += weight
        elif (against := against + weight) >= PROBES / 2:
            return None
    return votes.most_common(1)[0][0]


def _middle(text: str) -> str:
    """Whole lines from the middle of a long text, or all of a short one."""
    if len(text) <= PROBE_CHARACTERS:
        return text
    start = text.rfind("\n", 0, (len(text) - PROBE_CHARACTERS) // 2) + 1
    end = text.find("\n", (len(text) + PROBE_CHARACTERS) // 2)
    return text[start : end if end > 0 else None]


def _block_layout(lines: list[str], *, alone: bool) -> _Starts | None:
    if max(map(len, lines)) > WIDEST_WRAP:
        ended = sum(len(line) for line in lines if _ends_sentence(line))
        runs_on = sum(
            len(a) for a, b in pairwise(lines) if not _ends_sentence(a) and b[0].islower()
        )
        if ended > sum(map(len, lines)) / 2 and runs_on < ended * RUN_ON:
            # Some write a sentence to a line, with blank lines between their paragraphs.
            return _line_starts if alone or any(map(_SENTENCE_BREAK.search, lines)) else None
    margin = min(map(_indent, lines))
    flush = [line.lstrip() for line in lines[1:] if _indent(line) == margin]
    if not flush or sum(line[:1].islower() for line in flush) < len(flush) * RUN_ON:
        return None  # verse, which starts its lines with capitals
    above_indents = [a for a, b in pairwise(lines) if _indent(a) == margin < _indent(b)]
    if _openings(lines) and sum(map(_ends_sentence, above_indents)) > len(above_indents) / 2:
        return _indent_starts
    return _short_line_starts if len(_short_line_starts(lines)) > 1 else None


def _line_starts(lines: list[str]) -> list[int]:
    """Each line is a paragraph, except in verse and in extracts that are inset and wrapped."""
    carried = set(_carried_lines(lines, _usual_indent(lines)))
    return [i for i in range(len(lines)) if i not in carried]


def _indent_starts(lines: list[str]) -> list[int]:
    """An indented line starts a paragraph, except in verse and in inset extracts."""
    indents = [_indent(line) for line in lines]
    margin = min(indents)
    openings = _openings(lines)
    if not openings:
        return _line_starts(lines) if margin else _short_line_starts(lines)
    usual = openings.most_common(1)[0][0]
    # A line that runs on to the margin is prose, and so is what it runs on to.
    whole = [
        line if indent > usual or indent > margin < below else ""
        for line, (indent, below) in zip(lines, pairwise([*indents, usual]), strict=True)
    ]
    carried = set(_carried_lines(whole, usual))
    # A heading, and the paragraph under it, often have no indent. Other short lines are chance.
    headings = [i - 1 for i in _short_line_starts(lines) if _is_heading(lines, i - 1)]
    flush = {*headings, *(i + 1 for i in headings)}
    return [
        i
        for i, (above, indent) in enumerate(pairwise(indents), 1)
        if i not in carried and (indent > margin or above > usual or i in flush)
    ]


def _is_heading(lines: list[str], i: int) -> bool:
    """Whether a short line is a heading, and not the last words of a paragraph."""
    line, above = lines[i], lines[i - 1] if i else ""
    looks_it = _is_title(line) and (
        line.isupper() or not _ends_sentence(line) or _NUMBERED.search(line)
    )
    return bool(looks_it) and (_ends_sentence(above) or _is_title(above) or not above)


def _openings(lines: list[str]) -> Counter[int]:
    """The indents of the lines that run on, in mid-sentence, to the margin."""
    margin = min(map(_indent, lines))
    return Counter(
        _indent(a)
        for a, b in pairwise(lines)
        if _indent(a) > margin == _indent(b) and not _ends_sentence(a)
    )


def _short_line_starts(lines: list[str]) -> list[int]:
    """A paragraph ends with a sentence, or a heading, on a line that had room for another word."""
    margin = _usual_indent(lines)
    filled = [len(a.rstrip()) + len(b.lstrip().partition(" ")[0]) for a, b in pairwise(lines)]
    # How full a line must be to wrap is learnt from the lines that break off in mid-sentence.
    wrapped = sorted(
        size
        for size, (a, b) in zip(filled, pairwise(lines), strict=True)
        if not _ends_sentence(a) and b[margin : margin + 1].islower()
    )
    if not wrapped:
        return []
    width = wrapped[len(wrapped) // 20] - (FIT_MARGIN if len(wrapped) < 20 else 0)
    return [
        i
        for i, (size, (a, b)) in enumerate(zip(filled, pairwise(lines), strict=True), 1)
        if size < width
        and (_ends_sentence(a) or _is_title(a))
        and not _indent(a) > margin < _indent(b)
        and not b.lstrip()[:1].islower()
    ]


def _carried_lines(lines: list[str], margin: int) -> Iterator[int]:
    """Among lines that are mostly whole paragraphs, those that carry on from the line above.

    They are inset, or verse: short speeches end with a stop, and most lines of verse do not.
    """

    def shape(i: int) -> tuple[bool, bool]:
        inset = _indent(lines[i]) > margin
        return 0 < len(lines[i]) <= (WIDEST_WRAP if inset else LONGEST_VERSE), inset

    for (short, inset), group in groupby(range(len(lines)), shape):
        run = list(group)
        if short and inset:
            yield from run[1:]
        elif short:
            unended = [i for i in run[:-1] if _breaks_off(lines[i], lines[i + 1])]
            for i, following in pairwise([*unended, len(lines) + END_STOPPED + 1]):
                same_poem = following - i - 1 <= END_STOPPED
                yield from range(i + 1, (following if same_poem else i + 1) + 1)


def _breaks_off(line: str, below: str) -> bool:
    """Whether a short line stops as verse does, and not as a heading or "She said," does."""
    is_speech = below.lstrip().startswith(_OPENERS) and _ends_sentence(below)
    leads_to_speech = is_speech and line.rstrip().endswith(",")
    return not (_ends_sentence(line) or _is_title(line) or leads_to_speech)


def _usual_indent(lines: list[str]) -> int:
    sizes: Counter[int] = Counter()
    for line in lines:
        sizes[_indent(line)] += len(line)
    return sizes.most_common(1)[0][0]


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _ends_sentence(line: str) -> bool:
    return line.rstrip().rstrip(_CLOSERS).endswith(_STOPS)


def _is_title(line: str) -> bool:
    """Most of its words are capitalised, as in a heading or a signature, or it has none."""
    words = line.split()
    return sum(not word.islower() for word in words) > len(words) / 2
