"""The edits taken for one book, and their application to a paragraph."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from operator import attrgetter, eq, itemgetter

from cleaners.book import Edit, Paragraph

_SPAN = attrgetter("start", "end")


class EditLog:
    """Edits by paragraph, in source order. Where two overlap, the one added first stays."""

    def __init__(self) -> None:
        self.by_paragraph: dict[int, list[Edit]] = {}

    def __iter__(self) -> Iterator[Edit]:
        return (edit for n in sorted(self.by_paragraph) for edit in self.by_paragraph[n])

    def add(self, edits: Iterable[Edit]) -> None:
        # Each ascending run is merged at once: inserting one by one would take quadratic time.
        for n, group in groupby(edits, itemgetter(0)):
            taken = self.by_paragraph.setdefault(n, [])
            run: list[Edit] = []
            for edit in group:
                if run and edit.start < run[-1].end:
                    _merge(taken, run)
                if not taken or taken[-1].end <= edit.start or _fits(taken, edit):
                    run.append(edit)
                # `_cafÃ©_` is one word to one pass and has two underscores for another.
                elif _fits(taken, narrowed := _narrowed(edit)):
                    run.append(narrowed)
            _merge(taken, run)

    def edited(self, paragraph: Paragraph) -> str:
        edits = self.by_paragraph.get(paragraph.n)
        return apply_edits(paragraph, edits) if edits else paragraph.text


def apply_edits(paragraph: Paragraph, edits: Sequence[Edit]) -> str:
    """The paragraph's text after its edits, which are in order and do not overlap."""
    _, offset, _, text = paragraph
    pieces: list[str] = []
    done = 0
    for _, start, end, _, after, _, _ in edits:
        pieces += text[done : start - offset], after
        done = end - offset
    return "".join(pieces) + text[done:]


def replace_span(paragraph: Paragraph, start: int, end: int, after: str, rule: str) -> Edit:
    """The edit that replaces `paragraph.text[start:end]`."""
    n, offset, _, text = paragraph
    return Edit(n, offset + start, offset + end, text[start:end], after, rule)


def _merge(taken: list[Edit], run: list[Edit]) -> None:
    follows = not (taken and run) or taken[-1].end <= run[0].start
    taken += run
    run.clear()
    if not follows:
        taken.sort(key=_SPAN)


def _fits(taken: list[Edit], edit: Edit) -> bool:
    at = bisect_left(taken, edit)
    clear_before = at == 0 or taken[at - 1].end <= edit.start
    clear_after = at == len(taken) or edit.end <= taken[at].start
    return clear_before and clear_after and edit.before != edit.after


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def _narrowed(edit: Edit) -> Edit:
    """The same change without the characters at each end that it leaves alone."""
    head = _shared_start(edit.before, edit.after)
    tail = _shared_start(edit.before[head:][::-1], edit.after[head:][::-1])
    before = edit.before[head : len(edit.before) - tail]
    if not before:  # a bare insertion could repeat one already made
        return edit
    after = edit.after[head : len(edit.after) - tail]
    return edit._replace(start=edit.start + head, end=edit.end - tail, before=before, after=after)
