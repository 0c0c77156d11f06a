import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cleaners.paragraphs import single_space, split_paragraphs

STORY = [
    "Chapter One",
    "The carrier came up the lane a little after four, when the light was already going, and left "
    "a parcel on the step without knocking. Nobody in the house had ordered anything for a year.",
    '"Who sent it?"',
    '"I cannot tell."',
    "Harriet turned it over twice and carried it to the window, where she could make out that the "
    "string had been tied by someone in a hurry. She did not like to cut it.",
    "The wind is on the water,\nThe rain is on the hill.\nMy love is at the ford\nAnd waits there.",
    "That was all the paper said, and she read it until the candle was brought in, and then she "
    "put it away with the others in the drawer that did not lock. It rained.",
]


def wrap(text, indent=""):
    if "\n" in text:
        return textwrap.indent(text, " " * 8)
    return textwrap.fill(text, 60, initial_indent=indent)


LAYOUTS = {
    "unwrapped": "\n\n".join(STORY),
    "wrapped": "\n\n".join(map(wrap, STORY)),
    "spaces on the blank lines": " \n \t\n".join(map(wrap, STORY)),
    "a line each": "\n".join(STORY),
    "a line each, indented": "\n".join(textwrap.indent(text, "\t") for text in STORY),
    "indents": "\n".join(wrap(text, "   ") for text in STORY),
    "indents inside a margin": textwrap.indent("\n".join(wrap(t, "  ") for t in STORY), "   "),
    "short last lines": "\n".join(map(wrap, STORY)),
    "double-spaced": "\n\n".join(map(wrap, STORY)).replace("\n", "\n\n"),
    "double-spaced indents": "\n".join(wrap(text, "\t") for text in STORY).replace("\n", "\n\n"),
}


def texts(source):
    return [paragraph.text for paragraph in split_paragraphs(single_space(source))]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_paragraphs(layout):
    found = texts(LAYOUTS[layout])
    assert [text.split() for text in found] == [text.split() for text in STORY]
    assert found[5].count("\n") == 3


@pytest.mark.parametrize(
    "block",
    [
        "I walked beside the river.\n  The moon was in the reeds.\nI heard the wheel turning;\n"
        "  It told me all my deeds.",
        "MARY. I will not go to the fair, nor to church neither,\n    unless he asks me himself,"
        "\n    and civilly.",
    ],
)
def test_indents_in_verse_and_in_speeches_start_no_paragraph(block):
    assert texts(block) == [block]


def test_a_line_that_leads_to_a_speech_is_not_verse():
    lines = [STORY[1], "But her aunt only said,", '"We shall see."', STORY[4]]
    assert texts("\n".join(lines)) == lines


def test_among_indents_only_a_heading_starts_a_paragraph_at_the_margin():
    ragged = f"{wrap(STORY[1], '   ')}\n{wrap(STORY[4])}"
    parts = [*(wrap(text, "   ") for text in STORY[1:5]), "Chapter Two", wrap(STORY[6]), ragged]
    assert texts("\n".join(parts)) == parts


def test_a_sentence_to_a_line_is_not_a_paragraph_to_a_line():
    sentence = "She had walked the whole way from the station in the rain without meeting a soul."
    block = f"{sentence}\n{sentence}"
    assert texts("\n\n".join([block] * 4)) == [block] * 4


def test_short_speeches_with_blank_lines_are_not_double_spacing():
    source = "\n\n".join(['"Yes,"', "he said,", '"No."', '"Why?"', "She left.", "So did he."])
    assert single_space(source) == source


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*STORY, "\n", "\n", "\n\n", "  ", "\t", "\xa0", "\f", "and so"])))
def test_paragraphs_cover_the_source_in_order(pieces):
    source, position = "".join(pieces), 0
    for n, paragraph in enumerate(split_paragraphs(source)):
        assert paragraph.n == n
        assert paragraph.text == source[paragraph.start : paragraph.end]
        assert paragraph.text.strip()
        assert paragraph.start >= position
        assert not source[position : paragraph.start].strip()
        position = paragraph.end
    assert not source[position:].strip()
