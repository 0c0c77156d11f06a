import gzip
import socket
import time
from contextlib import suppress

import pytest
from fake_mirror import Handler, etext

from sources import mirrors
from sources.candidate import Candidate
from sources.gutenberg import Gutenberg
from sources.mirrors import MirrorError
from sources.settings import GutenbergSettings
from sources.store import Store

BOOK = etext("The Mill", "The wheel went round. " * 200).encode()
TEXT = "cache/epub/123/pg123.txt"
ERROR_PAGE = b"<!DOCTYPE html><html><body>Service unavailable. Try again later.</body></html>"


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "cache")


@pytest.fixture
def fetch(mirror, store, tmp_path, monkeypatch):
    monkeypatch.setattr(mirrors, "RETRY", mirrors.RETRY.new(backoff_factor=0))

    def fetch(*places, refresh=False, included=False):
        settings = GutenbergSettings(mirror=list(places) or mirror.url, contact="me@example.org")
        gutenberg = Gutenberg(settings, tmp_path, store, refresh)
        return gutenberg.fetch(Candidate("pg:123", "a", "The Mill"), included)

    return fetch


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def rdf(rights):
    return f"<rdf:RDF><dcterms:rights>{rights}</dcterms:rights></rdf:RDF>"


@pytest.mark.parametrize(
    "path", [TEXT, "1/2/123/123-0.txt", "1/2/123/123-8.txt", "1/2/123/123.txt"]
)
def test_each_file_name_is_tried(mirror, fetch, store, path):
    mirror.put(path, BOOK.decode())
    book = fetch()
    assert (book.status, book.url) == ("kept", f"{mirror.url}/{path}")
    assert store.get(book.raw_sha256) == BOOK


def test_html_is_taken_only_when_there_is_no_text(mirror, fetch):
    mirror.put("1/2/123/123-h/123-h.htm", f"<html><pre>{BOOK.decode()}</pre></html>")
    assert fetch().file_name == "123-h.htm"


def test_requests_say_who_is_asking_and_are_not_repeated(mirror, fetch):
    mirror.put(TEXT, BOOK.decode())
    first, asked = fetch(), list(mirror.requests)
    assert all(agent.startswith("bookloom/") and "me@example.org" in agent for _, agent in asked)
    assert fetch() == first
    assert mirror.requests == asked


def test_a_missing_book_is_remembered_until_a_refresh(mirror, fetch):
    assert fetch().status == "missing"
    mirror.put(TEXT, BOOK.decode())
    assert fetch().status == "missing"
    assert fetch(refresh=True).status == "kept"


def test_a_copyrighted_book_is_never_downloaded_even_if_included(mirror, fetch):
    mirror.put("cache/epub/123/pg123.rdf", rdf("Copyrighted. Read the notice."))
    mirror.put(TEXT, BOOK.decode())
    assert fetch(included=True).verdict[:2] == ("dropped", "copyright")
    assert [path for path, _ in mirror.requests] == ["/cache/epub/123/pg123.rdf"]


def test_unknown_rights_hold_a_book_until_it_is_included(mirror, fetch):
    mirror.put(TEXT, BOOK[BOOK.index(b"*** START") :].decode())
    assert fetch().verdict[:2] == ("review", "unknown rights")
    assert fetch(included=True).status == "kept"


def test_a_throttling_mirror_is_waited_for(mirror, fetch):
    mirror.put(TEXT, BOOK.decode())
    asked = []

    def throttle(reply):
        asked.append(time.monotonic())
        reply.answer(429, Retry_After=1)

    mirror.faults[TEXT] = [throttle]
    assert fetch().status == "kept"
    assert time.monotonic() - asked[0] >= 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda reply: reply.answer(200, BOOK[:3000], Content_Length=len(BOOK)), "cut off"),
        (lambda reply: reply.answer(200, BOOK[:3000]), "cut off"),
        (lambda reply: reply.answer(200, ERROR_PAGE), "error page"),
        (lambda reply: reply.answer(500), "answered 500"),
        (lambda reply: reply.answer(403), "answered 403"),
        (lambda reply: time.sleep(1), "cannot be reached .timed out"),
    ],
    ids=["short of its length", "without its end", "error page", "500", "403", "stalled"],
)
def test_a_bad_answer_fails_and_leaves_nothing_in_the_cache(
    mirror, fetch, store, monkeypatch, fault, message
):
    mirror.put(TEXT, BOOK.decode())
    mirror.faults[TEXT] = [fault] * 9
    with monkeypatch.context() as patch, pytest.raises(MirrorError, match=message):
        if "timed out" in message:
            patch.setattr(mirrors, "TIMEOUT", (10, 0.2))
        fetch()
    assert not store.folder.exists()
    mirror.faults.clear()
    assert store.get(fetch().raw_sha256) == BOOK


@pytest.mark.parametrize(
    ("piece", "pause", "message"),
    [(b"a", 0.05, "it sends too slowly"), (b"a" * 2**16, 0, "has over 1 MB")],
    ids=["drips", "floods"],
)
def test_a_download_with_no_end_is_given_up(mirror, fetch, monkeypatch, piece, pause, message):
    def without_end(reply):
        reply.answer(200)
        with suppress(ConnectionError):
            while reply.wfile.write(piece):
                time.sleep(pause)

    monkeypatch.setattr(mirrors, "TIMEOUT", (10, 1))
    monkeypatch.setattr(mirrors, "MOST_BYTES", 2**20)
    mirror.faults[TEXT] = [without_end]
    with pytest.raises(MirrorError, match=message):
        fetch()


def test_one_connection_carries_every_request_even_when_compressed(
    mirror, fetch, store, monkeypatch
):
    ports = []

    def answering(status, body, **headers):
        def answer(reply):
            ports.append(reply.client_address[1])
            reply.answer(status, body, Content_Length=len(body), **headers)

        return [answer]

    monkeypatch.setattr(Handler, "protocol_version", "HTTP/1.1")
    mirror.faults[".rdf"] = answering(404, b"No such file")
    mirror.faults[TEXT] = answering(200, gzip.compress(BOOK), Content_Encoding="gzip")
    assert store.get(fetch().raw_sha256) == BOOK
    assert ports[0] == ports[1]


def test_the_next_mirror_is_tried(mirror, fetch, closed_port):
    mirror.put(TEXT, BOOK.decode())
    assert fetch(closed_port, mirror.url).status == "kept"


def test_a_book_is_not_called_missing_while_a_mirror_is_down(mirror, fetch, closed_port):
    with pytest.raises(MirrorError, match=r"cannot be reached \(Connection refused\)"):
        fetch(closed_port, mirror.url)


def test_a_mirrors_own_broken_copy_is_failed_with_its_cause(mirror, fetch):
    mirror.put(TEXT, BOOK[:3000].decode())
    book = fetch()
    assert book.status == "failed"
    assert "stops short of its end" in book.reason


def test_a_book_that_changes_on_the_mirror_stays_as_it_was_fetched(mirror, fetch):
    mirror.put(TEXT, BOOK.decode())
    first = fetch()
    mirror.put(TEXT, BOOK.decode().replace("wheel", "sail"))
    assert fetch(refresh=True) == first


def test_the_main_site_is_refused_as_a_mirror():
    with pytest.raises(ValueError, match="main site blocks robots"):
        GutenbergSettings(mirror="https://www.gutenberg.org/dirs")


def test_a_redirect_to_the_main_site_is_not_followed(mirror, fetch, monkeypatch):
    monkeypatch.setattr(mirrors, "is_main_site", lambda url: "/main-site/" in url)
    mirror.faults[TEXT] = [lambda reply: reply.answer(302, Location="/main-site/123.txt")]
    with pytest.raises(MirrorError, match="redirects to Gutenberg's main site"):
        fetch()
    assert not any("main-site" in path for path, _ in mirror.requests)
