import pytest

SPEECHES = ["Are you ready?", "I am not.", "When will you be?", "When I please."]
NAMES = ["Mr. Vane", "Lady Orme"] * 2


@pytest.mark.parametrize(
    ("form", "gap"),
    [
        ("{NAME}. {speech}", "\n\n"),
        ("{NAME}: {speech}", "\n\n"),
        ("{NAME}.\n{speech}", "\n\n"),
        ("{NAME}\n\n{speech}", "\n\n"),
        ("{NAME} [_rising_]. {speech}", "\n\n"),
        ("_{name}._ {speech}", "\n\n"),
        ("{name} (coldly). {speech}", "\n\n"),
        ("{name}: {speech}", "\n"),
        ("  {NAME}. {speech}", "\n"),
    ],
)
def test_speakers_are_known_however_they_are_set(turns, form, gap):
    lines = zip(NAMES, SPEECHES, strict=True)
    [found] = turns(gap.join(form.format(name=n, NAME=n.upper(), speech=s) for n, s in lines))
    assert [turn.text for turn in found] == SPEECHES
    assert [turn.sex for turn in found] == ["male", "female"] * 2


def test_directions_and_asides_are_left_out_and_an_exit_ends_the_talk(talk):
    assert talk(
        "ANN. Will you sit? [_She points._] There.",
        "[_He sits._]",
        "TOM. (_Bowing._) I thank you.",
        "ANN. [_Aside._] I wish he would go.",
        "TOM. I must go.",
        "ANN. Must you? [_Exit_ Tom.",
        "MAID. Did you ring?",
        "ANN. I did.",
    ) == [
        ["Will you sit? There.", "I thank you."],
        ["I must go.", "Must you?"],
        ["Did you ring?", "I did."],
    ]


def test_verse_loses_the_capitals_of_its_lines_but_not_of_names(talk):
    [found] = talk(
        "ANN.\nI saw the ship come in\nAnd on the deck stood\nEdmund.",
        "TOM.\nAnd you and he?",
        "ANN.\nWe spoke.",
        "TOM.\nI see.",
    )
    assert found[0] == "I saw the ship come in and on the deck stood Edmund."


def test_headings_that_recur_are_not_speakers(talk):
    assert not talk(*["SOUP.\nOx-tail.", "FISH.\nFried soles.", "JOINT.\nLeg of pork."] * 3)
    assert not talk(*["Ingredients. Two eggs.", "Method. Beat well."] * 3)
