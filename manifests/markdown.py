"""The Markdown of cards and of Prefect's pages, in which a title or a reply stays text."""

import re
from collections.abc import Iterable, Sequence

# Markup, HTML, and what would make a link of an address; and what would open a list or a rule.
_INLINE = re.compile(r"[\\`*_\[\]<>|&~$@#]|:(?=//)|(?<=www)\.", re.IGNORECASE)
_OPENING = re.compile(r"^(?=[-+])|^\d+(?=[.)](?: |$))")


class Markdown(str):
    """Our own markup, which `plain` lets through."""


def plain(value: object) -> str:
    """On one line, and as it reads, whatever Markdown or HTML it holds."""
    if isinstance(value, Markdown):
        return value
    if type(value) is int:
        return f"{value:,}"
    line = " ".join(str("" if value is None else value).split())
    return _OPENING.sub(r"\g<0>\\", _INLINE.sub(r"\\\g<0>", line))


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, [Markdown("---")] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(plain, line))} |" for line in lines)
