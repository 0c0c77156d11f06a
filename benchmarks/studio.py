"""CPU seconds that the report and the studio's pages take on a workspace's latest build.

python benchmarks/studio.py WORKSPACE

It decides on a copy of the recipe, and leaves the workspace as it was.
"""

import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from fastapi.testclient import TestClient

from bookloom.studio.server import create_app
from corpus.report.page import write_report
from corpus.workspace import Workspace
from manifests.reader import query

BOOKS = 20
EARLIER_DECISIONS = 300  # an evening's worth, already in the recipe


def timed(name: str, *steps: Callable[[], object]) -> None:
    seconds = []
    for step in steps:
        began = time.process_time()
        step()
        seconds.append(time.process_time() - began)
    print(f"{name:<32} median {statistics.median(seconds):.2f}  most {max(seconds):.2f}")


def main(source: Workspace, root: Path) -> None:
    build = root / "builds" / source.build().name
    build.mkdir(parents=True)
    for path in source.build().iterdir():
        if path.name != "report.html":
            (build / path.name).symlink_to(path)
    (root / "latest").symlink_to(build)
    with shutil.copy(source.recipe, root / "recipe.toml").open("a") as recipe:
        for n in range(EARLIER_DECISIONS):
            recipe.write(f'\n[[clean.rule]]\nbook = {900_000 + n}\ncut = "^Paragraph {n}"\n')
    kept = query(build, "SELECT book_id FROM books WHERE status = 'kept' ORDER BY words DESC").rows
    books = [book for (book,) in kept[:: max(len(kept) // BOOKS, 1)]]
    client = TestClient(create_app(Workspace(root)), "http://127.0.0.1")

    def get(path: str, **parameters: str) -> None:
        client.get(path, params=parameters).raise_for_status()

    def post(path: str, **body: object) -> None:
        client.post(path, json=body).raise_for_status()

    timed("report.html", partial(write_report, build))
    timed("the first page of a build", partial(get, "/"))
    timed("the list of books", *[partial(get, "/books")] * 3)
    timed("a book at a glance", *(partial(get, "/book", id=book) for book in books))
    timed("a book in the reader", *(partial(get, "/read", id=book) for book in books))
    timed("checking a book", *(partial(post, "/api/check", book=b, seen=True) for b in books))
    timed("excluding a book", *(partial(post, "/api/exclude", book=b, seen=True) for b in books))
    timed(
        "overruling a cut",
        *(partial(post, "/api/overrule", book=book, build=build.name) for book in books),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Workspace.at(sys.argv[1]), Path(folder))
