"""A TOML file as its sections, so that an edit to one leaves the text of the others alone.

Given a whole file, tomlkit gathers scattered `[[shelf]]` tables together, and takes the comments
above a heading to belong to the table before it. So it is given one section's keys at a time.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import tomlkit

Place = tuple[str | int, ...]  # ("shelf", 1, "exclude")


@dataclass
class Section:
    place: Place
    heading: str
    keys: str
    closing: str  # blank lines and comments, which are usually about what follows


class Sections:
    def __init__(self, text: str) -> None:
        self._sections = list(_split(text.rstrip("\n") + "\n"))

    @property
    def text(self) -> str:
        return "".join(part.heading + part.keys + part.closing for part in self._sections)

    @contextmanager
    def table(self, *place: str | int) -> Iterator[Any]:
        """The table at a place, to edit, whether it has a heading, is inline or is new."""
        section = self._holder(place) or self._add(place, "[{}]")
        table: Any = tomlkit.parse(section.keys)
        document = table
        for key in place[len(section.place) :]:
            if isinstance(key, str) and key not in table:
                table[key] = tomlkit.inline_table()
            table = table[key]
        yield table
        section.keys = document.as_string().rstrip("\n") + "\n"
        if not section.keys.strip():
            self.remove(*section.place)

    def has_heading(self, *place: str | int) -> bool:
        return any(section.place == place for section in self._sections)

    def is_inline(self, *place: str | int) -> bool:
        return self._holder(place) is not None and not self.has_heading(*place)

    def append(self, *place: str | int) -> None:
        """Starts the next table of an array of tables. The place ends in its index."""
        self._add(place, "[[{}]]")

    def remove(self, *place: str | int) -> None:
        """Comments on lines of their own stay."""
        at = [section.place for section in self._sections].index(place)
        section, before = self._sections.pop(at), self._sections[at - 1]
        comments = re.findall(r"^[ \t]*#.*\n", section.keys, re.MULTILINE)
        before.closing = re.sub(r"(?m)^\n\Z", "", before.closing) + "".join(comments)
        before.closing += section.closing

    def _holder(self, place: Place) -> Section | None:
        above = [part for part in self._sections if part.place == place[: len(part.place)]]
        section = max(above, key=lambda part: len(part.place))
        rest = place[len(section.place) :]
        return section if not rest or rest[0] in tomllib.loads(section.keys) else None

    def _add(self, place: Place, form: str) -> Section:
        """After the sections that are nearest in kin, or else at the very end."""
        heading = form.format(".".join(key for key in place if isinstance(key, str)))
        section = Section(place, f"{heading}\n", "", "")
        kin = [at for at, part in enumerate(self._sections) if part.place[:2] == place[:2]]
        before = self._sections[kin[-1] if kin else -1]
        if kin:
            section.closing, before.closing = before.closing, ""
        before.closing += "\n"
        self._sections.insert(kin[-1] + 1 if kin else len(self._sections), section)
        return section


def _split(text: str) -> Iterator[Section]:
    arrays: Counter[Place] = Counter()
    place: Place = ()
    heading, start = "", 0
    # A line inside an array or a long string can begin with a bracket too.
    for line in re.finditer(r"^[ \t]*\[.*\n|\Z", text, re.MULTILINE):
        if _is_whole(body := text[start : line.start()]):
            lines = re.findall(r".*\n", body)
            closing = ""
            while lines and lines[-1].strip()[:1] in ("", "#") and _is_whole("".join(lines[:-1])):
                closing = lines.pop() + closing
            yield Section(place, heading, "".join(lines), closing)
            heading, start = line[0], line.end()
            place = _place(heading, arrays)


def _place(heading: str, arrays: Counter[Place]) -> Place:
    """`arrays` counts the tables so far of each array of tables."""
    place: Place = ()
    inner: Any = tomllib.loads(heading)
    while isinstance(inner, dict) and inner:
        ((key, inner),) = inner.items()
        place += (key,)
        arrays[place] += isinstance(inner, list)
        if arrays[place]:
            place += (arrays[place] - 1,)
    return place


def _is_whole(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True
