import pytest

STANZA = (
    "The mill is still, the water low,\nThe heron keeps the weir;\n"
    "And all the folk I used to know\nHave gone away from here."
)
LONG_COUPLET = (
    "The ferry lay all winter through upon the further shore,\n"
    "And no one came to call for it or ask it any more."
)
RECIPE = "Take one pound of flour and a spoonful of salt, and bake it slowly."


@pytest.mark.parametrize(
    "heading",
    ["CHAPTER XII.", "Chapter the First", "IV.\n\nTHE FERRY", "*Chapter II.*", "\n\n\nOld Debts"],
)
def test_headings_go(check, heading):
    check(("prose", 200), ("heading", heading), ("prose", 200))


def test_a_synopsis_goes_with_its_heading(check):
    heading = "CHAPTER II.\n\nThe Flood--A Night Alarm--We Take to the Boat"
    check(("prose", 200), ("heading", heading), ("prose", 200))


@pytest.mark.parametrize(
    "text",
    [
        "The board at the gate read:\n\nNO ROAD THIS WAY",
        '"HELP!"',
        "Chapter and verse were what he wanted, and she gave him both.",
        "Mill Cottage, May 3rd.\n\nMY DEAR JANE,\n\nCome at once.\n\nYours ever,\n\nANN HURST.",
    ],
)
def test_signs_shouts_and_letters_stay(check, text):
    check(("prose", 200), ("prose", text), ("prose", 200))


def test_an_initial_is_not_a_roman_number(check):
    check(*[("prose", 150), ("prose", "C. HURST.")] * 4)


@pytest.mark.parametrize("verse", [STANZA, LONG_COUPLET])
def test_verse_keeps_its_lines(check, verse):
    assert verse in check(("prose", 200), ("verse", verse), ("prose", 200)).text


def test_a_wrapped_sentence_is_not_a_couplet(check):
    text = '"We shall be there on Friday at the latest, or so\nI hope," said she.'
    check(("prose", text), gutenberg=False)


def test_a_book_of_poems_keeps_every_line(clean):
    poems = [f"POEM OF THE {name}\n\n{STANZA}\n\n{STANZA}" for name in ("MILL", "WEIR", "FORD")]
    cleaned = clean("THE WEIR\n\nBY ANN HURST\n\n\n\n\n" + "\n\n\n\n\n".join(poems))
    assert cleaned.text == "\n\n".join([STANZA] * 6)


@pytest.mark.parametrize("label", ["{upper}. ", "_{name}._ ", "{name}: ", "{upper}\n\n"])
def test_a_play_keeps_its_speakers(check, label):
    names = ["Jane", "Reed"] * 7
    speeches = [label.format(name=n, upper=n.upper()) + "I will not cross today." for n in names]
    play = "\n\n".join(["Enter Jane and Reed.", *speeches, "[Exeunt.]"])
    assert check(("heading", "ACT I."), ("drama", play)).text.upper().count("REED") == 8


def test_a_speech_is_unwrapped_only_if_it_is_prose(clean):
    wrapped = "REED. I have rowed this river for thirty years, and never once has\nJane paid me."
    verse = "JANE. The mill is still, the water low,\nThe heron keeps the weir."
    text = clean("\n\n".join(["Enter Reed.", wrapped, verse, wrapped, verse])).text
    assert verse in text
    assert wrapped.replace("\n", " ") in text


def test_a_cookery_book_keeps_every_dish(check):
    dishes = [
        f"{grain} LOAF NUMBER {'I' * n}.\n\n{RECIPE}" for grain in "ABCDEF" for n in (1, 2, 3)
    ]
    other = "TO CLEAN A COPPER PAN.\n\nRub it well with sand and then rinse it."
    check(("heading", "CHAPTER I."), ("prose", 100), ("prose", "\n\n".join([*dishes, other])))


def test_a_table_goes_and_ingredients_stay(check):
    check(
        ("prose", 100),
        ("table", "Wheat     41    38\nBarley    12    19\nOats      30    27"),
        ("prose", 100),
        ("verse", "Flour     2 pounds\nMilk      1 pint\nYeast     1 ounce"),
        ("prose", 100),
    )
