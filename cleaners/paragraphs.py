"""Finding the paragraphs of plain text."""

import re

from cleaners.book import Paragraph

_BLOCK = re.compile(r"^[^\S\n]*\S.*(?:\n[^\S\n]*\S.*)*", re.MULTILINE)


def split_paragraphs(source: str) -> list[Paragraph]:
    """The paragraphs of a text whose line ends are already `\\n`."""
    return [Paragraph(n, *m.span(), m[0]) for n, m in enumerate(_BLOCK.finditer(source))]
