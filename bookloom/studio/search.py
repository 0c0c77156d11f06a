"""One box for three questions: which book is this, where is this phrase, and is this quoted?"""

from dataclasses import replace

from fastapi import APIRouter, Response

from bookloom.studio.desk import AtDesk
from corpus.asking import phrases, tracing
from corpus.asking.word_index import open_index
from sources.names import fold

router = APIRouter()

LINES = 60
BOOKS = 12


@router.get("/search")
def search(desk: AtDesk, q: str = "") -> Response:
    review, q = desk.review(), q.strip()
    if not q:
        return desk.page("search.html", review, q=q, named=[], count=None, trace=None)
    words = set(fold(q))
    named = [
        book
        for book in review.books.values()
        if book.book_id in (q, f"pg:{q}") or (words and words <= book.name_words)
    ]
    index = open_index(desk.workspace, review.build)
    count = trace = None
    if len(q.split()) >= tracing.QUOTED:
        trace = tracing.trace(index, q)
        sources = phrases.numbered(index, [stretch.source for stretch in trace.stretches])
        pairs = zip(trace.stretches, sources, strict=True)
        trace = replace(trace, stretches=[replace(one, source=line) for one, line in pairs])
    else:
        count = phrases.search(index, q, lines=LINES, books=BOOKS)
        count = replace(count, lines=list(phrases.numbered(index, count.lines)))
    return desk.page("search.html", review, q=q, named=named, count=count, trace=trace)
