"""A mirror of any size, made from a real one, whose books are not duplicates of each other.

    python benchmarks/recombine.py MIRROR OUT --megabytes 400 [--seed 1]

Each new book keeps a real novel's header, front matter, headings, paragraphs and licence. Each of
its lines of prose is spliced from the thirds of three lines, drawn from all the novels.
"""

import argparse
import csv
import random
import re
from pathlib import Path

from sources.plain_text import decode

BOOKS_AN_AUTHOR = 10
NOVEL_BYTES = 150_000
PROSE_LINE = re.compile(r"[^\s*\[#][^\[\]_]*[a-z]{2}(?: [^ \[\]_]+){5,}")
COLUMNS = "Text#,Type,Issued,Title,Language,Authors,Subjects,LoCC,Bookshelves"

Thirds = tuple[str, str, str]


def letters(number: int) -> str:
    return "".join("abcdefghij"[int(digit)] for digit in f"{number:04}").capitalize()


def author(number: int) -> str:
    return f"Writer {letters(number)}"


def read_novels(mirror: Path) -> list[list[str | Thirds]]:
    """The lines of each long English book of prose; its lines of prose come in thirds."""
    novels = []
    for path in sorted(mirror.rglob("*.txt")):
        text = decode(path.read_bytes(), path.name)
        start, end = (re.search(rf"\*\*\* ?{mark} OF.*", text) for mark in ("START", "END"))
        if len(text) < NOVEL_BYTES or not (start and end) or "for the use of anyone" not in text:
            continue
        body = [thirds(line) for line in text[start.end() : end.start()].split("\n")]
        prose = sum(isinstance(line, tuple) for line in body)
        if prose > 0.6 * len(body) and text.count(" the ") > len(text) / 250:
            novels.append([text[: start.end()], *body, text[end.start() :]])
    return novels


def thirds(line: str) -> str | Thirds:
    if not PROSE_LINE.fullmatch(line):
        return line
    words = line.split()
    one, two = len(words) // 3, 2 * len(words) // 3
    return " ".join(words[:one]), " ".join(words[one:two]), " ".join(words[two:])


def make_mirror(real: Path, out: Path, megabytes: float, seed: int) -> list[Path]:
    """Gives the books' files, each ten of which are by one author."""
    pick, novels = random.Random(seed), read_novels(real)
    pool = [line for novel in novels for line in novel if isinstance(line, tuple)]
    files, rows, size = [], [COLUMNS.split(",")], 0
    while size < megabytes * 1e6:
        lines, novel, number = [], pick.choice(novels), len(files) + 1
        for before, line, after in zip(["", *novel], novel, [*novel[1:], ""], strict=False):
            if isinstance(line, tuple):
                # A paragraph keeps its own first and last words, and so its shape.
                first, middle, last = pick.choices(pool, k=3)
                line = (
                    f"{(first if before else line)[0]} {middle[1]} {(last if after else line)[2]}"
                )
            lines.append(line)
        files.append(out / f"cache/epub/{number}/pg{number}.txt")
        files[-1].parent.mkdir(parents=True)
        size += files[-1].write_bytes("\r\n".join(lines).encode())
        by = f"{letters((number - 1) // BOOKS_AN_AUTHOR)}, Writer, 1800-1880"
        rows.append([str(number), "Text", "", f"Book {letters(number)}", "en", by, "", "", ""])
    (feeds := out / "cache/epub/feeds").mkdir()
    with (feeds / "pg_catalog.csv").open("w", encoding="utf-8", newline="") as catalog:
        csv.writer(catalog).writerows(rows)
    return files


def recipe(mirror: Path, authors: int) -> str:
    names = [author(number) for number in range(authors)]
    return f'[gutenberg]\nmirror = "{mirror}"\n[[shelf]]\nname = "all"\nauthors = {names}\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirror", type=Path)
    parser.add_argument("out", type=Path, help="a workspace, which gets mirror/ and recipe.toml")
    parser.add_argument("--megabytes", type=float, default=400)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    files = make_mirror(options.mirror, options.out / "mirror", options.megabytes, options.seed)
    authors = -(-len(files) // BOOKS_AN_AUTHOR)
    (options.out / "recipe.toml").write_text(recipe(Path("mirror"), authors))
    print(f"{len(files):,} books by {authors:,} authors")


if __name__ == "__main__":
    main()
