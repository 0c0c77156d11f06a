"""The answers about a corpus, laid out for a person."""

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from typer import style

from bookloom.output import printable
from corpus.asking.plurals import counted

if TYPE_CHECKING:
    from corpus.asking.comparing import Difference, ParagraphChange
    from corpus.asking.findings import Finding
    from corpus.asking.phrases import Count, InBook, Line
    from corpus.asking.reasons import Account
    from corpus.asking.tracing import Trace

IN_FULL = 3  # when more books answer to a name, each gets a line
MOST_CUTS = 12
MOST_LISTED = 40
STANDING = {"kept": "In", "review": "Held for review", "not selected": "Not selected"}


def accounts(books: Sequence["Account"], in_full: bool) -> Iterator[str]:
    if len(books) > IN_FULL and not in_full:
        kept = [book for book in books if book.status == "kept"]
        words = sum(book.words for book in kept)
        yield f"{len(books):,} books, of which {len(kept):,} are in, with {words:,} words."
        width = max(len(_plain(book.book_id)) for book in books)
        for book in books:
            state = f"in {book.split}, {book.words:,} words" if book.split else book.reason
            state = f"held, {state}" if book.status == "review" else state
            name = f"{_plain(book.book_id):<{width}}  {_plain(book.title, 44):<44}"
            yield f"  {name}  {_plain(state, 90)}"
        yield "Give one id, or --full, for what was cut and changed."
        return
    for n, book in enumerate(books):
        yield from [""] * bool(n)
        yield from _account(book)


def _account(book: "Account") -> Iterator[str]:
    by = f", by {book.authors}" if book.authors else ""
    yield _bold(f"{book.book_id}  {book.title}{by}")
    yield f"{STANDING.get(book.status, 'Out')}: {_plain(book.reason)}."
    damage = (
        f"{book.damage_before or 0:.2%} of words misread, {book.damage_after or 0:.2%} after repair"
    )
    facts = {
        "corpus": book.split and f"{book.words:,} words, in {book.split}",
        "credits": book.credits,
        "source": book.url and f"{book.url} ({book.origin}), as of {book.fetched_at}",
        "sha-256": book.raw_sha256,
        "rights": book.rights,
        "damage": book.damage_before and damage,
    }
    yield from (f"  {name:<8} {_plain(str(fact))}" for name, fact in facts.items() if fact)
    if book.status == "review":
        yield _plain(f'To settle it, add it to `include` or `exclude` of shelf "{book.shelf}".')
    if book.cuts:
        yield f"Cut: {counted(sum(cut.words for cut in book.cuts), 'word')}"
    for cut in book.cuts[:MOST_CUTS]:
        what = f"{cut.kind}, {counted(cut.paragraphs, 'paragraph')}: {cut.reason}"
        yield f"  {cut.words:>7,}  {_plain(what)}"
        yield from [style(f"           {_plain(cut.example, 80)}", dim=True)] * bool(cut.example)
    yield from _more(len(book.cuts) - MOST_CUTS)
    if book.changes:
        yield f"Changed: {counted(book.edits, 'edit')}"
    for change in book.changes:
        outcome = f'to "{_plain(change.after, 40)}"' if change.after else "removed"
        what = f'"{_plain(change.before, 40)}" {outcome}: {change.rule}'
        yield f"  {change.times:>7,}  {_plain(what)}"
    if book.overlaps:
        yield "Shares text:"
    for other in book.overlaps[:MOST_CUTS]:
        where = _plain(f"{other.book_id} ({other.title})")
        yield f"  {other.share:>7.0%}  of it is in {where}: {other.outcome}"


def count(found: "Count", most: int) -> Iterator[str]:
    phrase = _bold(f'"{found.phrase}"')
    if not found.count:
        hint = " `bookloom trace` looks past punctuation." * (" " in found.phrase.strip())
        yield f"{phrase} is not in the corpus.{hint}"
        return
    yield (
        f"{phrase}: {counted(found.count, 'time')} in {counted(found.book_count, 'book')} "
        f"({found.per_million:,} in a million words)"
    )
    for book in found.books[:most]:
        by = f", by {book.authors}" if book.authors else ""
        yield f"  {book.count:>9,}  {_named(book)}{_plain(by, 50)}"
    yield from _more(found.book_count - most)
    if len(found.authors) > 1:
        authors = (f"{_plain(each.author)} {each.count:,}" for each in found.authors[:most])
        yield f"  By author: {', '.join(authors)}" + ", …" * (len(found.authors) > most)
    yield from (f"  {_plain(line.book_id)}  {_in_context(line)}" for line in found.lines)


def trace(found: "Trace", quoted: int) -> Iterator[str]:
    yield (
        f"{counted(found.words, 'word')}: {found.copied:.0%} copied, in stretches of {quoted} "
        f"words or more, and {found.new:.0%} new."
    )
    if not found.stretches:
        yield "No run of its words is in the corpus."
    for stretch in found.stretches:
        quotation = _bold(f'"{stretch.text}"')
        yield f"\n{counted(stretch.words, 'word')}: {quotation}"
        books = ", ".join(map(_named, stretch.books[:3])) + ", …" * (stretch.book_count > 3)
        yield f"  {counted(stretch.count, 'time')} in {books}"
        yield f"  {_in_context(stretch.source)}"
    if found.unseen:
        yield f"\nNowhere in the corpus: {_plain(', '.join(found.unseen), 400)}"


def findings(found: Sequence["Finding"], most: int) -> Iterator[str]:
    if not found:
        yield "Nothing is suspect."
    for rank, finding in enumerate(found[:most], 1):
        yield f"{rank:>2}. {finding.kind}: {_bold(finding.headline)}"
        books = ", ".join(f"{_named(book)} {book.count:,}" for book in finding.books[:3])
        yield f"    In {books}" + f", and {finding.book_count - 3:,} more" * (
            finding.book_count > 3
        )
        if finding.example:
            yield f"    {_in_context(finding.example)}"
        for line in filter(None, finding.mend.split("\n")):
            yield style(f"        {printable(line)}", fg="cyan")
        yield ""
    if any("[[shelf]]" in finding.mend for finding in found[:most]):
        yield "Put the keys of a [[shelf]] above into the recipe's shelf of that name."
    if len(found) > most:
        yield f"{len(found) - most:,} lesser findings are not shown; --top gives more."


def difference(found: "Difference") -> Iterator[str]:
    if not (found.settings or found.books):
        yield f"{found.a} and {found.b} have the same settings, books and text."
        return
    yield _bold(f"From {found.a} to {found.b}: {found.words:+,} words")
    yield from ["\nSettings:"] * bool(found.settings)
    for setting in found.settings:
        values = (json.dumps(each, ensure_ascii=False) for each in (setting.before, setting.after))
        yield f"  {_plain(setting.key)}: {' to '.join(_plain(value, 300) for value in values)}"
    yield from [f"\nBooks: {len(found.books):,}"] * bool(found.books)
    for book in found.books[:MOST_LISTED]:
        name = _plain(f"{book.book_id} {book.title}", 60)
        yield f"  {book.change:<8}{book.words:>+10,}  {name}: {_plain(book.detail, 100)}"
    yield from _more(len(found.books) - MOST_LISTED)
    yield from [f"\nParagraphs: {found.paragraph_count:,}"] * bool(found.paragraph_count)
    for paragraph in found.paragraphs:
        yield from _paragraph(paragraph)
    yield from _more(found.paragraph_count - len(found.paragraphs))


def _paragraph(change: "ParagraphChange") -> Iterator[str]:
    cut = f" ({'cut' if change.after is None else 'was cut'}: {change.reason})" * bool(
        change.reason
    )
    yield "  " + _plain(f"{change.book_id}, paragraph {change.n}{cut}")
    pairs = zip(change.before or "", change.after or "", strict=False)
    same = next((n for n, (a, b) in enumerate(pairs) if a != b), None)
    if same is None:
        same = min(len(change.before or ""), len(change.after or ""))
    start = max(0, same - 30)
    for sign, text, colour in (("-", change.before, "red"), ("+", change.after, "green")):
        if text is not None:
            shown = _plain(text[start:].replace("\n", " / "), 110)
            yield style(f"    {sign} {'…' * bool(start)}{shown}", fg=colour)


def _in_context(line: "Line") -> str:
    before, after = (printable(part.replace("\n", " / ")) for part in (line.before, line.after))
    return before + _bold(line.match) + after


def _named(book: "InBook") -> str:
    return f"{_plain(book.book_id)} {_plain(book.title, 40)}"


def _more(count: int) -> list[str]:
    return [f"  and {count:,} more"] * (count > 0)


def _bold(text: str) -> str:
    return style(_plain(text), bold=True)


def _plain(text: str, most: int | None = None) -> str:
    """On one line, and unable to drive the terminal."""
    line = printable(" ".join(text.split()))
    return f"{line[: most - 1]}…" if most and len(line) > most else line
