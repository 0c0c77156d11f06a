import pytest

STORY = "The river rose in the night, and by morning it had taken the bridge."
START = "*** START OF THE PROJECT GUTENBERG EBOOK THE WEIR ***"
END = "*** END OF THE PROJECT GUTENBERG EBOOK THE WEIR ***"
NOTICE = "The Project Gutenberg Etext of The Weir\n\nPlease keep this notice with the file."
SMALL_PRINT = (
    "***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***\n\n"
    "You agree to hold Project Gutenberg harmless.\n\n"
    "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*"
)
FORMS = {
    "current": f"{NOTICE}\n\n{START}\n\n{STORY}\n\n{END}\n\nSTART: FULL LICENSE\n\nThe terms.",
    "markers only": f"{START}\n\n{STORY}\n\n{END}",
    "older markers": f"***START OF THIS PROJECT GUTENBERG EBOOK WEIR***\n\n{STORY}\n\n{END}",
    "wrapped marker": f"{START.replace(' THE WEIR', chr(10) + 'THE WEIR')}\n\n{STORY}\n\n{END}",
    "no blank lines at the markers": f"{START}\n{STORY}\n{END}",
    "old last line": f"{START}\n\n{STORY}\n\nEnd of Project Gutenberg's The Weir\n\n{END}",
    "small print on top": f"{NOTICE}\n\n{SMALL_PRINT}\n\n{STORY}",
    "small print at the end": f"{START}\n\n{STORY}\n\n{END}\n\n{SMALL_PRINT}",
    "no end marker": f"{START}\n\n{STORY}\n\nEnd of the Project Gutenberg Etext\n\nGive freely.",
    "credits": f"{START}\n\nProduced by Ida Marsh and friends\n\n{STORY}\n\n{END}",
}


@pytest.mark.parametrize("form", FORMS)
def test_only_the_book_is_left(clean, form):
    assert clean(FORMS[form], gutenberg=False).text == STORY


def test_two_books_in_one_file_both_survive(clean):
    both = f"{FORMS['current']}\n\n{FORMS['current']}"
    assert clean(both, gutenberg=False).text == f"{STORY}\n\n{STORY}"


def test_a_copyrighted_book_is_dropped(clean):
    text = f"** This is a COPYRIGHTED Project Gutenberg eBook **\n\n{FORMS['markers only']}"
    assert clean(text, gutenberg=False).verdict[:2] == ("dropped", "copyright")


def test_a_transcribers_list_of_corrections_runs_to_the_end(check):
    check(
        ("prose", 1500),
        ("transcriber_note", "\n\n\nTranscriber's Notes:\n\nPage 4, a comma added after mill."),
        ("transcriber_note", "The spelling of the original has been retained."),
    )


def test_a_volunteers_review_between_rules_goes(check):
    rule = "_" * 60
    check(
        ("transcriber_note", f"{rule}\nA good yarn, which makes a fine audiobook.\n\nEnjoy it."),
        ("transcriber_note", f"{rule}\nTHE WEIR, BY ANN HURST."),
        ("heading", "CHAPTER ONE."),
        ("prose", 300),
    )


def test_the_users_own_text_may_speak_of_gutenberg_and_the_web(clean):
    text = "I found the e-book on Project Gutenberg, at www.example.org, and read it twice."
    assert clean(text, gutenberg=False).text == text
