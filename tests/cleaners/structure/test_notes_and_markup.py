import pytest

BEFORE, AFTER = "The carrier came at noon.", "Then he went on to the mill."


def around(clean, text, **options):
    """What is left of a text that stands between two paragraphs."""
    kept = clean(f"{BEFORE}\n\n{text}\n\n{AFTER}", **options).text
    assert kept.startswith(BEFORE) and kept.endswith(AFTER)
    return kept[len(BEFORE) : -len(AFTER)].strip()


@pytest.mark.parametrize(
    "text",
    [
        "He paid the toll.[1]\n\n[Footnote 1: It was a penny.\n\nLater it was [so they say] two.]",
        "He paid the toll.[1]\n\n[1] It was a penny.",
        "He paid the toll.{4}\n\n   {4} It was a penny, as the song has it:\n\n   and later two.",
        "He paid the toll.*\n\n* It was a penny.",
        "He paid the toll.²\n\n² It was a penny.",
        "He paid the toll.(1)\n\n(1) It was a penny.",
        "He paid[Footnote: A penny.] the toll.",
        "[Sidenote: The toll.] He paid the toll.",
        "[Illustration: THE GATE.\n\n_Drawn from life._]\n\nHe paid the toll.",
        "[Picture: The gate]\n\nHe paid [Pg 12] the toll.",
        "[Illustration: H]e paid the _toll_.",
        "He =paid= the <i>toll</i>. * * * * *",
        "He p[ai]d the{27 AT THE GATE} toll[.]",
    ],
)
def test_only_the_sentence_is_left(clean, text):
    assert around(clean, text) == "He paid the toll."


@pytest.mark.parametrize(
    "text",
    [
        "He paid [as he always did] the toll.",
        "The field was 40 m² in all.",
        "They came to the town of * * * by night.",
        "* a bullet that no star calls for",
    ],
)
def test_the_authors_own_signs_stay(clean, text):
    assert around(clean, text) == text


def test_a_bracket_never_closed_takes_one_paragraph(clean):
    assert around(clean, "[Illustration: THE GATE\n\nHe paid the toll.") == "He paid the toll."


def test_notes_under_their_heading_go_whole(clean):
    notes = "FOOTNOTES\n\n[1]\n\n[Sidenote: Tolls.]\n\nIt was a penny.\n\nLater it was two."
    assert clean(f"He paid the toll.[1]\n\n\n\n\n{notes}").text == "He paid the toll."


def test_a_scans_misread_quote_is_no_note(clean):
    text = "'* Who is there?\" she cried,* and he said:\n\n*' It is only the carrier, madam.\""
    assert "only the carrier" in clean(text, gutenberg=False, origin="scan").text


def test_the_users_own_underscores_and_sums_stay(clean):
    text = "Open my_file_name and check that a=b=c, as I _told_ you."
    assert clean(text, gutenberg=False).text == text.replace("_told_", "told")


@pytest.mark.parametrize(
    ("printed", "mended"),
    [
        ("THE MORNING came slowly.", "The morning came slowly."),
        ("T HE MORNING came slowly.", "The morning came slowly."),
        ("T he morning came slowly.", "The morning came slowly."),
        ("WHEN JANE woke it was light.", "When Jane woke it was light."),
        ("A WAY was found at last.", "A way was found at last."),
    ],
)
def test_openings_are_mended(clean, printed, mended):
    usage = "All the morning she asked Jane which way to go."
    assert clean(f"CHAPTER I.\n\n{printed}\n\n{usage}").text == f"{mended}\n\n{usage}"
