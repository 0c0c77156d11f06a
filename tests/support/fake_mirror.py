"""A small Gutenberg mirror, as a folder and on a loopback server that can misbehave."""

import csv
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

COLUMNS = "Text#,Type,Issued,Title,Language,Authors,Subjects,LoCC,Bookshelves"
ASH = "Ash, Ann, 1801-1870"


def etext(title, body):
    return (
        f"The Project Gutenberg eBook of {title}\n\nIt is for the use of anyone anywhere.\n\n"
        f"*** START OF THE PROJECT GUTENBERG EBOOK {title.upper()} ***\n\n{body}\n\n"
        f"*** END OF THE PROJECT GUTENBERG EBOOK {title.upper()} ***\n"
    )


class Mirror:
    def __init__(self, folder):
        self.folder, self.rows = folder, {}
        self.url = None
        self.requests = []
        self.faults = {}  # the end of a path -> what answers it, a function a request

    def add(self, number, title, body=None, by=ASH, language="en", type="Text", subjects=""):
        self.rows[number] = [number, type, "2000-01-01", title, language, by, subjects, "", ""]
        with self.put("cache/epub/feeds/pg_catalog.csv", "").open("w", encoding="utf-8") as file:
            csv.writer(file).writerows([COLUMNS.split(","), *self.rows.values()])
        if body is not None:
            self.put(f"cache/epub/{number}/pg{number}.txt", etext(title, body))

    def put(self, path, text):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        return file

    def recipe(self, shelf='authors = ["Ann Ash"]', *, at=None, gutenberg="", top=""):
        mirrors = [str(place) for place in at or [self.folder]]
        return (
            f'{top}\n[gutenberg]\nmirror = {mirrors}\n{gutenberg}\n[[shelf]]\nname = "a"\n{shelf}\n'
        )


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server.mirror
        mirror.requests.append((self.path, self.headers["User-Agent"]))
        waiting = [faults for end, faults in mirror.faults.items() if self.path.endswith(end)]
        if waiting and waiting[0]:
            waiting[0].pop(0)(self)
        else:
            super().do_GET()

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path):
    mirror = Mirror(tmp_path / "mirror")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=mirror.folder))
    server.mirror, mirror.url = mirror, f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield mirror
    server.shutdown()
    server.server_close()
