"""Overruling the cleaners on a book's paragraphs, by rules that are anchored to their text."""

import re
from collections.abc import Iterator, Sequence

from cleaners.errors import CurationError
from cleaners.overrules import overrules, reason_for
from cleaners.settings import CleanSettings, Rule
from corpus.asking.plurals import counted
from corpus.cleaning import holds
from corpus.overrules.draft import Draft
from corpus.report.proof import Line

FEWEST_WORDS = 6  # enough to know the paragraph by, and to be its own in another edition too


def turned(
    book_id: str, lines: Sequence[Line], built: CleanSettings, now: CleanSettings
) -> set[int]:
    """The paragraphs that the next build will keep where this one cut them, or the reverse."""
    if (_rules(book_id, built), built.kept_kinds) == (_rules(book_id, now), now.kept_kinds):
        return set()
    pairs = zip(_kept(book_id, lines, built), _kept(book_id, lines, now), lines, strict=True)
    return {line.n for was, will, line in pairs if was != will and will != line.kept}


def turn(draft: Draft, book_id: str, title: str, lines: Sequence[Line], chosen: range) -> str:
    """Cuts the chosen paragraphs if all of them stand to be kept, else keeps them. Says which."""
    if not chosen or chosen[-1] >= len(lines):
        raise CurationError(f"The book has no paragraphs {chosen.start} to {chosen.stop - 1}.")
    before = _kept(book_id, lines, draft.recipe.clean)
    if not any(lines[n].text for n in chosen):
        raise CurationError("There is nothing here but markup.")
    keep = not all(before[n] for n in chosen if lines[n].text)
    wanted = [keep and bool(line.text) if line.n in chosen else before[line.n] for line in lines]
    released: set[int] = set()
    for rule in _rules(book_id, draft.recipe.clean):
        covered = set(_ruled([rule], lines))
        if bool(rule.keep) == keep or covered.isdisjoint(chosen):
            continue
        if rule.book == book_id and (rule.through or covered.issubset(chosen)):
            draft.remove_rule(rule)
            released |= covered
        elif rule.keep and rule.book:
            raise CurationError(
                f"The recipe keeps this by /{rule.keep}/, and a keep outranks a cut. "
                "Narrow that rule in recipe.toml."
            )
    standing = _kept(book_id, lines, draft.recipe.clean)
    for n in released:
        # Prose or verse that a rule kept may be cut without it, as a repeat or as part of a note.
        if lines[n].kind in draft.recipe.clean.kept_kinds and "recipe keeps" in lines[n].reason:
            standing[n] = not wanted[n]
    for stretch in _stretches(sorted(released.union(chosen)), wanted, standing):
        for rule in _anchor(book_id, lines, stretch, wanted, twins_too=len(chosen) == 1):
            draft.add_rule(rule, title)
    after = _kept(book_id, lines, draft.recipe.clean)
    return _outcome(keep, chosen, before, wanted, after)


def turn_repair(draft: Draft, word: str) -> str:
    """Protects a word from OCR repair in every book, or stops protecting it. Says which."""
    word = " ".join(word.split())
    if word.casefold() in map(str.casefold, draft.recipe.clean.repair.protect):
        draft.unprotect(word)
        return f"“{word}” may be repaired again."
    draft.protect(word)
    return f"“{word}” will be left as it is, in every book."


def _rules(book_id: str, settings: CleanSettings) -> list[Rule]:
    return [rule for rule in settings.rule if not rule.book or holds(rule.book, book_id)]


def _ruled(rules: Sequence[Rule], lines: Sequence[Line]) -> dict[int, Rule]:
    """Repair may have changed the words by which a rule kept a paragraph, but its reason tells."""
    named = {reason_for(rule): rule for rule in rules}
    by_reason = {line.n: named[line.reason] for line in lines if line.reason in named}
    return by_reason | overrules(rules, [line.text for line in lines])


def _kept(book_id: str, lines: Sequence[Line], settings: CleanSettings) -> list[bool]:
    ruled = _ruled(_rules(book_id, settings), lines)
    kinds = settings.kept_kinds
    return [
        bool(line.text)
        and (
            bool(ruled[line.n].keep)
            if line.n in ruled
            else line.kind in kinds and not line.reason.startswith("duplicate:")
        )
        for line in lines
    ]


def _stretches(ns: Sequence[int], wanted: list[bool], standing: list[bool]) -> Iterator[range]:
    """Unbroken runs of one wanted fate, from the first paragraph that lacks it to the last."""
    runs: list[list[int]] = []
    for n in ns:
        if not runs or runs[-1][-1] != n - 1 or wanted[n - 1] != wanted[n]:
            runs.append([])
        runs[-1].append(n)
    for run in runs:
        if wrong := [n for n in run if standing[n] != wanted[n]]:
            yield range(wrong[0], wrong[-1] + 1)


def _anchor(
    book_id: str, lines: Sequence[Line], stretch: range, wanted: list[bool], *, twins_too: bool
) -> Iterator[Rule]:
    """One rule for the stretch if its ends can be told from their like, and more if they cannot.

    No pattern tells a paragraph from its identical twin. One that is chosen alone, as a running
    head is, takes its twins along; at the end of a stretch it is left, rather than harm them.
    """
    keep, texts = wanted[stretch[0]], [_flat(line.text) for line in lines]

    def rule(start: str, through: str | None = None) -> Rule:
        patterns = {"keep" if keep else "cut": start, "through": through}
        return Rule.model_validate({"book": book_id} | patterns)

    loose = [n for n in stretch if texts[n]]
    first = next((n for n in loose if texts.count(texts[n]) == 1), stretch.stop)
    ends = (n for n in reversed(loose) if n > first and texts.index(texts[n], first) == n)
    if last := next(ends, None):
        yield rule(
            _pattern(lines[first], lines, keep), _pattern(lines[last], lines[first:last], keep)
        )
        loose = [n for n in loose if not first <= n <= last]
    for text, line in {texts[n]: lines[n] for n in loose}.items():
        harmless = all(wanted[n] == keep for n, twin in enumerate(texts) if twin == text)
        if harmless or (twins_too and len(stretch) == 1):
            yield rule(_pattern(line, lines, keep))


def _pattern(line: Line, rivals: Sequence[Line], keep: bool) -> str:
    """The paragraph's first words: as few as tell it from the others.

    One that is kept was mended because it is kept. A rule to go on keeping it must find it
    unmended, and so leaves open the place of each fix.
    """
    pieces = line.marked() if keep and line.kept else [line.text]
    whole = "".join(
        _escape(_flat(piece))
        if isinstance(piece, str)
        else f".{{0,{max(len(piece.before), len(piece.after)) + 1}}}"
        for piece in pieces
    )
    others = {_flat(rival.text) for rival in rivals} - {_flat(line.text)}
    for word in list(re.finditer(r"\S+(?=\s)", whole))[FEWEST_WORDS - 1 :]:
        opening = f"^{whole[: word.end()]}"
        if not (others := set(filter(re.compile(opening).match, others))):
            return opening
    return f"^{whole}$"


def _flat(text: str) -> str:
    """A rule takes a line break of verse for a space."""
    return text.replace("\n", " ")


def _escape(text: str) -> str:
    """`re.escape` would put a backslash before every space."""
    return re.sub(r"[.^$*+?{}\[\]\\|()]", r"\\\g<0>", text)


def _outcome(
    keep: bool, chosen: range, before: list[bool], wanted: list[bool], after: list[bool]
) -> str:
    done = sum(before[n] != after[n] for n in chosen)
    astray = [n for n, kept in enumerate(after) if kept != wanted[n]]
    left = sum(n in chosen for n in astray)
    if not done:
        raise CurationError(
            "The same text stands elsewhere in the book, and a rule would change that too. "
            "Choose one paragraph to change all that are like it."
        )
    said = f"{'Keeping' if keep else 'Cutting'} {counted(done, 'paragraph')}"
    if twins := len(astray) - left:
        said += f", and {twins:,} more with the same text"
    return said + (f"; {left:,} left, whose text stands elsewhere too." if left else ".")
