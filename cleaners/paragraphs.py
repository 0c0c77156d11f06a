"""Finding the paragraphs of plain text, however its maker marked them.

A blank line always ends a paragraph. Some books mark the rest only by an indent, a line each, or
a short last line. That is decided once for the book, from most of its text, so that one poem or
list in an ordinary book is never taken apart.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby, pairwise

from cleaners.book import Paragraph

_BLOCK = re.compile(r"^[^\S\n]*\S.*(?:\n[^\S\n]*\S.*)*", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_SENTENCE_BREAK = re.compile(r"[a-z]{3}[.!?][\"'”’]? +[\"'“‘]?[A-Z]")
_STOPS = (*".!?:…—", "--")
_CLOSERS = "\"'”’»)]_*"

PROBES = 24  # places in the book at which its layout is read
PROBE_CHARACTERS = 20_000  # of a block that long, the start tells enough
WIDEST_WRAP = 80  # lines longer than this were not wrapped by hand
LONGEST_VERSE = 72
FIT_MARGIN = 8  # wrapping by eye or in proportional type leaves lines this much short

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
    return [Paragraph(n, m.start(), m.end(), m[0]) for n, m in enumerate(_BLOCK.finditer(source))]


def single_space(source: str) -> str:
    """A text that has a blank line after every wrapped line, without those. Others unchanged."""
    middle = max(0, (len(source) - PROBE_CHARACTERS) // 2)
    blocks = [
        found[0].strip() for found in _BLOCK.finditer(source, middle, middle + PROBE_CHARACTERS)
    ]
    if any("\n" in block for block in blocks):
        return source
    run_on = sum(not _ends_sentence(a) and b[0].islower() for a, b in pairwise(blocks))
    return _BLANK_LINE.sub("\n", source) if run_on >= max(2, len(blocks) / 4) else source


def _layout(blocks: Sequence[Paragraph]) -> _Starts | None:
    """The way that paragraphs start inside the blocks that hold most of the text, if any does."""
    if not blocks:
        return None
    first, size = blocks[0].start, blocks[-1].end - blocks[0].start
    if len(blocks) == 1:
        probed = Counter({0: PROBES})
    else:
        starts = [block.start for block in blocks]
        places = (first + size * (2 * i + 1) // (2 * PROBES) for i in range(PROBES))
        probed = Counter(bisect_right(starts, place) - 1 for place in places)
    votes: Counter[_Starts] = Counter()
    for n, weight in probed.items():
        lines = blocks[n].text[:PROBE_CHARACTERS].split("\n")
        if len(lines) > 1 and (way := _block_layout(lines, alone=len(blocks) < 3)):
            votes[way] += weight
    return votes.most_common(1)[0][0] if votes.total() > PROBES / 2 else None


def _block_layout(lines: list[str], *, alone: bool) -> _Starts | None:
    inner = lines[:-1]
    ended = sum(len(line) for line in inner if _ends_sentence(line))
    if max(map(len, lines)) > WIDEST_WRAP and ended > 0.7 * sum(map(len, inner)):
        # Some write a sentence to a line, with blank lines between their paragraphs.
        return _line_starts if alone or any(map(_SENTENCE_BREAK.search, lines)) else None
    margin = min(map(_indent, lines))
    flush = [line.lstrip() for line in lines[1:] if _indent(line) == margin]
    if not flush or sum(line[:1].islower() for line in flush) < len(flush) / 4:
        return None  # verse, which starts its lines with capitals
    before_indents = [a for a, b in pairwise(lines) if _indent(a) == margin < _indent(b)]
    if before_indents and sum(map(_ends_sentence, before_indents)) > len(before_indents) / 2:
        return _indent_starts
    return _short_line_starts if len(_short_line_starts(lines)) > 1 else None


def _line_starts(lines: list[str]) -> list[int]:
    """Each line is a paragraph, except in verse."""
    carried = set(_verse_continuations(lines))
    return [i for i in range(len(lines)) if i not in carried]


def _indent_starts(lines: list[str]) -> list[int]:
    """An indented line starts a paragraph, except inside verse or an indented extract."""
    indents = [_indent(line) for line in lines]
    margin = min(indents)
    openings = Counter(a for a, b in pairwise(indents) if a > margin == b)
    if not openings:
        return _line_starts(lines) if margin else []
    usual = openings.most_common(1)[0][0]
    # A line that runs on to the margin is prose, and so is what it runs on to.
    alone = [a > margin < b for a, b in pairwise([*indents, usual])]
    carried = set(_verse_continuations([x if a else "" for x, a in zip(lines, alone, strict=True)]))
    return [
        i
        for i, (above, indent) in enumerate(pairwise(indents), 1)
        if i not in carried and (indent == usual or (indent > usual) != (above > usual))
    ]


def _short_line_starts(lines: list[str]) -> list[int]:
    """A paragraph ends with a sentence, or a heading, on a line that had room for another word."""
    width = sorted(len(line.rstrip()) for line in lines)[len(lines) * 9 // 10]
    return [
        i
        for i, (above, line) in enumerate(pairwise(lines), 1)
        if len(above.rstrip()) + len(line.lstrip().partition(" ")[0]) + FIT_MARGIN < width
        and (_ends_sentence(above) or above.isupper())
    ]


def _verse_continuations(lines: list[str]) -> Iterator[int]:
    """The lines of verse, all but each poem's first, among lines that are whole paragraphs.

    Short speeches end with a stop, and most lines of verse do not.
    """

    def shape(i: int) -> tuple[bool, bool]:
        line = lines[i].strip()
        return 0 < len(line) <= LONGEST_VERSE and not line.isupper(), _indent(lines[i]) > margin

    margin = (
        Counter(_indent(line) for line in lines if line).most_common(1)[0][0] if any(lines) else 0
    )
    for (short, inset), group in groupby(range(len(lines)), shape):
        run = list(group)
        if not short:
            continue
        if inset:
            yield from run[1:]
            continue
        unended = [i for i in run[:-1] if not _ends_sentence(lines[i])]
        for i, following in pairwise([*unended, len(lines) + 3]):
            # One or two end-stopped lines between others do not end the poem.
            yield from range(i + 1, following + 1 if following - i <= 3 else i + 2)


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _ends_sentence(line: str) -> bool:
    return line.rstrip().rstrip(_CLOSERS).endswith(_STOPS)
