import pytest

BOOK = (("heading", "CHAPTER I."), ("prose", 1200))
LISTED = "The Ferry\nOld Debts\nA Wet Harvest\nThe Sale\nMill Cottage\nLate Frost"
PRICED = (
    "NEW NOVELS\n\nTHE FERRY. Crown 8vo, cloth, 6s.\n\n"
    '"A tale that will keep the reader from his bed."--Evening Herald.\n\n'
    "OLD DEBTS. Crown 8vo, cloth, 3s. 6d.\n\nLANE & CO., LONDON"
)


@pytest.mark.parametrize(
    "adverts", [PRICED, f"Other books by Ann Hurst\n\n{LISTED}", f"RIVER STORIES\n\n{LISTED}"]
)
@pytest.mark.parametrize("end", [[], ["THE END."]])
def test_advertisements_go(clean, prose, adverts, end):
    story = prose(1, 1200)
    parts = ["CHAPTER I.", story, *end, f"\n\n\n{adverts}"]
    assert clean("\n\n".join(parts)).text == story


def test_blurbs_with_no_price_go_with_the_list_after_them(check):
    blurb = "THE FERRY; or, Over at Last\n\nThis stirring tale has a hero whom boys will like."
    check(*BOOK, ("advert", f"\n\n\nRIVER SERIES\n\n{blurb}\n\n{blurb}\n\n\n\n\n{PRICED}"))


def test_the_authors_farewell_to_the_reader_is_no_blurb(check):
    farewell = "And now, reader, my story is told, and this book is at an end."
    check(*BOOK, ("scene_break", "* * * * *"), ("prose", farewell), ("advert", f"\n\n\n{PRICED}"))


def test_an_appendix_after_the_end_is_the_authors(check):
    check(*BOOK, ("heading", "THE END.\n\n\n\n\nAPPENDIX"), ("prose", 100))


def test_a_price_in_the_story_is_no_advertisement(check):
    talk = '"It is bound in cloth, and the price 6s.," said the pedlar.\n\nShe bought it.'
    check(*BOOK, ("scene_break", "* * * * *"), ("prose", talk))


def test_the_printers_imprint_goes(check):
    check(
        *BOOK, ("title_page", "LONDON:\nPrinted by Lane and Co.\nEdition limited to Fifty Copies")
    )


def test_an_editors_closing_note_goes(check):
    note = "\n\n\nCONCLUDING REMARKS\n\n[By the Editor of The Lantern.]\n\nHere the tale broke off."
    check(*BOOK, ("introduction", note))


def test_an_index_and_errata_go(check):
    check(
        *BOOK,
        ("index", "\n\n\nINDEX.\n\nEels, how taken, 14.\n\nFerry, see Bridge.\n\nWeirs, 3, 71."),
        ("errata", "\n\n\nERRATA.\n\nPage 9, for wier read weir."),
    )


def test_a_letter_may_end_the_book(check):
    check(*BOOK, ("prose", "Yours ever,\n\nJACOB REED.\n\nMill Cottage, June 4th, 1850."))
