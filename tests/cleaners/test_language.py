import pytest

from cleaners.book import Kind
from cleaners.language import judge_language, mark_foreign
from cleaners.paragraphs import split_paragraphs

PROSE = {
    "en": "She had not been in the house an hour before she knew that it would never be her home.",
    "fr": "Elle n'était pas dans la maison depuis une heure qu'elle savait déjà tout de ses hôtes.",
    "de": "Sie war keine Stunde in dem Hause, als sie schon wußte, daß sie nicht bleiben kann.",
    "es": "No llevaba una hora en la casa cuando ya sabía que nunca sería suya, pero no dijo nada.",
    "it": "Non era nella casa da un'ora che già sapeva che non sarebbe mai stata la sua dimora.",
    "la": "Nondum horam in domo fuerat, cum iam sciebat eam numquam suam esse, sed nihil dixit.",
    "fi": "Hän ei ollut ehtinyt olla talossa tuntiakaan, kun hän jo tiesi, ettei siitä koskaan "
    "tulisi hänen kotiaan, mutta hän ei sanonut siitä kenellekään mitään.",
    "da": "Hun havde ikke været en time i huset, før hun vidste, at det aldrig ville blive hendes "
    "hjem, men hun sagde det ikke til nogen for at skåne dem.",
    "pl": "Nie była w tym domu nawet godziny, a już wiedziała, że to nigdy nie będzie jej dom, i "
    "poszła do ogrodu, ale nikomu o tym nie powiedziała.",
    "ru": "Она не пробыла в этом доме и часа, как уже знала, что он никогда не станет ей родным.",
}


def book(*texts):
    return split_paragraphs("\n\n".join(texts))


@pytest.mark.parametrize("wanted", ["en", "fr", "fi"])
@pytest.mark.parametrize("language", sorted(PROSE.keys() - {"la"}))
def test_a_book_is_judged_by_its_text(language, wanted):
    assert judge_language(book(*[PROSE[language]] * 8), wanted) == language


@pytest.mark.parametrize(
    ("language", "speech"),
    [
        ("de", "Mein Herr, der Tag ist hin! Die Nacht, das Haus, und Du? O Gott, nicht Sie!"),
        ("fi", '"Kuka siellä?" "Minä, äiti." "Tule sisään, lapseni." "En voi, sataa." "Tule!"'),
    ],
)
def test_a_book_of_short_speeches_is_not_taken_for_a_list(language, speech):
    assert judge_language(book(*[speech] * 40), "en") == language


def test_a_long_preface_in_another_language_does_not_decide():
    assert judge_language(book(*[PROSE["en"]] * 60, *[PROSE["fr"]] * 200), "en") == "fr"
    assert judge_language(book(*[PROSE["fr"]] * 60, *[PROSE["en"]] * 200), "en") == "en"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Oui, madame.",
        "Sbe bad uot beeu iu tbe bouse au hour before sbe knew tbat it Avould uever be her horne.",
        "1848 1849 1850 1851 1852 1853 1854 1855 1856 1857 1858 1859",
    ],
)
def test_damaged_or_slight_text_takes_the_language_of_the_recipe(text):
    assert judge_language(book(text), "en") == "en"


@pytest.mark.parametrize(
    "text",
    [
        *(text for language, text in PROSE.items() if language != "en"),
        '"Je ne sais pas ce que vous voulez dire," said the old woman; "il est déjà parti."',
        "Tempestas magnam classem dispersit, multosque nautas fluctibus obruit, ducem servavit.",
    ],
)
def test_a_foreign_paragraph_is_marked(text):
    marks = list(mark_foreign(book(PROSE["en"], text, PROSE["en"]), "en"))
    assert [(mark.n, mark.kind) for mark in marks] == [(1, Kind.FOREIGN)]


@pytest.mark.parametrize(
    "text",
    [
        '"Mais oui, monsieur, avec le plus grand plaisir."',
        "She had a certain je ne sais quoi, as they say, and it was not lost on the young men.",
        "Aw'll noan gang dahn t' loin to-neet, nobbut tha fotches t' owd leet fro' t' shippon.",
        "Den de ole man he up en 'low dat dey ain't no use er gwine ter de mill dis mawnin'.",
        "Turbot, brill, whiting, endive, salsify, chervil, sorrel, quinces, medlars, damsons, "
        "filberts, partridges, widgeon, teal, snipe, capons.",
        "Soup à la Reine. Whitings au Gratin. Roast Fowls aux Cressons. Eggs à la Neige.",
        "2 oz. suet, 1 lb. flour, 3 eggs, 1 pint milk, grated nutmeg, lemon-peel, pounded sugar.",
    ],
)
def test_speech_dialect_phrases_and_lists_stay(text):
    assert not list(mark_foreign(book(text), "en"))


@pytest.mark.parametrize("language", ["fr", "de", "fi"])
def test_english_is_foreign_to_a_recipe_in_another_language(language):
    paragraphs = book(*[PROSE[language]] * 5, PROSE["en"])
    assert [mark.n for mark in mark_foreign(paragraphs, language)] == [5]


def test_marks_carry_the_numbers_of_the_paragraphs_given():
    paragraphs = book(PROSE["en"], PROSE["en"], PROSE["fr"])[1:]
    assert [mark.n for mark in mark_foreign(paragraphs, "en")] == [2]
