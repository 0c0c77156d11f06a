import pytest

from cleaners.mojibake import mend_mojibake
from cleaners.paragraphs import split_paragraphs


def mend(source):
    for edit in reversed(list(mend_mojibake(split_paragraphs(source)))):
        assert source[edit.start : edit.end] == edit.before
        source = source[: edit.start] + edit.after + source[edit.end :]
    return source


RIGHT = "First.\n\n“Voilà,” said Zoë—it’s £5 à la carte, for a naïve cœur… ἀγάπη."


@pytest.mark.parametrize(
    "garbled",
    [
        RIGHT.encode().decode("latin-1"),
        RIGHT.encode().decode("windows-1252", "ignore"),
        RIGHT.encode().decode("windows-1252", "replace"),
        RIGHT.encode().decode("latin-1").encode().decode("latin-1"),
    ],
    ids=["latin-1", "bytes lost", "bytes replaced", "twice"],
)
def test_utf8_read_in_another_encoding_is_mended(garbled):
    assert mend(garbled) == RIGHT


def test_windows_quotes_read_as_latin1_are_mended():
    assert mend("\x93Don\x92t\x94") == "“Don’t”"


@pytest.mark.parametrize(
    "text", [RIGHT, "“NÃO,” disse a IRMÃ… Ângela", "“AU CAFÉ”—l’âme, «Å», “voilà”, Bogotá…”"]
)
def test_right_text_is_left_alone(text):
    assert mend(text) == text
