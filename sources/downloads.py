"""What a mirror sent: a whole book, record or catalog, or an error page, or a part."""

import re

from cleaners.errors import CurationError
from sources.catalog import Catalog
from sources.mirrors import Reply, SpoiltDownloadError, is_url

PUBLIC_DOMAIN = "Public domain in the USA."
HEADER_BYTES = 30_000  # the longest notice, the old "small print", is about 14 KB
NOTICE_BYTES = 2_000  # a server's plain-text apology is shorter than any book with its licence

_START = re.compile(rb"\*\*\* ?START\s+OF\s+TH(?:E|IS)\s+(?:COPYRIGHTED\s+)?PROJECT", re.IGNORECASE)
_END = re.compile(rb"END\s+OF\s+(?:TH(?:E|IS)\s+)?(?:COPYRIGHTED\s+)?PROJECT", re.IGNORECASE)
_EBOOK = re.compile(rb"Project\s+Gutenberg(?:'s|\s+e-?(?:book|text))\b", re.IGNORECASE)
_WEB_PAGE = re.compile(rb"\W*<(?:!doctype|html|head|body|title|h1|\?xml)", re.IGNORECASE)
_APOLOGY = re.compile(
    rb"\b(?:error|unavailable|denied|forbidden|too many|rate limit|maintenance|try again"
    rb"|not found)",
    re.IGNORECASE,
)
_FREE_TO_ALL = re.compile(rb"for\s+the\s+use\s+of\s+anyone\s+anywhere|SMALL PRINT!")


class UnreadableError(CurationError):
    """The mirror's own copy is at fault, so asking again will not help."""


def _refuse_page(reply: Reply) -> bool:
    """A page that says "not found" under status 200 counts as a 404; any other is a fault."""
    if re.search(rb"\b404\b|not found", reply.data[:NOTICE_BYTES], re.IGNORECASE):
        return False
    if is_url(reply.url):
        raise SpoiltDownloadError(f"{reply.url} gave an error page in place of the file")
    raise UnreadableError(f"{reply.url} is an error page that was saved in place of the file")


def _cut_off(reply: Reply) -> CurationError:
    if reply.measured:
        return UnreadableError(f"the mirror's copy, {reply.url}, stops short of its end")
    return SpoiltDownloadError(f"the download of {reply.url} was cut off")


def check_book(reply: Reply) -> bool:
    data, header = reply.data, reply.data[:HEADER_BYTES]
    if not data.strip() and reply.measured:
        raise UnreadableError(f"{reply.url} is empty")
    if b"\0" in header and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise UnreadableError(f"{reply.url} is binary, not text")
    if _START.search(header):
        if not (_END.search(data[-2 * HEADER_BYTES :]) or _END.search(data)):
            raise _cut_off(reply)
    elif len(data) < NOTICE_BYTES and not reply.measured and not _APOLOGY.search(data):
        raise _cut_off(reply)
    elif reply.url.endswith(".txt"):
        if _WEB_PAGE.match(data) or (len(data) < NOTICE_BYTES and _APOLOGY.search(data)):
            return _refuse_page(reply)
    elif not _EBOOK.search(data):
        return _refuse_page(reply)
    return True


def check_rdf(reply: Reply) -> bool:
    if b"<rdf:RDF" not in reply.data:
        return _refuse_page(reply)
    if b"</rdf:RDF>" not in reply.data:
        raise _cut_off(reply)
    return True


def check_catalog(reply: Reply) -> bool:
    if _WEB_PAGE.match(reply.data):
        return _refuse_page(reply)
    if not reply.measured and not reply.data.endswith(b"\n"):
        raise _cut_off(reply)
    try:
        Catalog(reply.data)
    except CurationError as error:
        raise UnreadableError(f"{reply.url}: {error}") from None
    return True


def rights_in_header(data: bytes) -> str:
    """For a mirror with no RDF. The newest files have no header, and so stay unknown."""
    start = _START.search(data[:HEADER_BYTES])
    header = data[: start.start() if start else HEADER_BYTES]
    if re.search(rb"COPYRIGHTED\s+Project\s+Gutenberg", header, re.IGNORECASE):
        return "Copyrighted."
    return PUBLIC_DOMAIN if _FREE_TO_ALL.search(header) else "unknown"
