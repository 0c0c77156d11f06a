import pytest
from fake_mirror import ASH, COLUMNS
from hypothesis import given
from hypothesis import strategies as st

from cleaners.errors import CurationError
from sources.catalog import Catalog
from sources.selection import select_from_catalog, word_limit
from sources.settings import Shelf

BIRCH = "Birch, Bella, 1850-1930"


@pytest.fixture
def select(mirror):
    def select(**shelf):
        catalog = Catalog((mirror.folder / "cache/epub/feeds/pg_catalog.csv").read_bytes())
        found = select_from_catalog([Shelf(name="a", **shelf)], catalog, "en")
        return {int(b.book_id[3:]): b.verdict[:2] if b.verdict else "kept" for b in found}

    return select


@pytest.mark.parametrize(
    ("row", "outcome"),
    [
        ({}, "kept"),
        ({"by": f"{ASH}; {BIRCH} [Illustrator]"}, "kept"),
        ({"by": f"{ASH}; {BIRCH} [Editor]"}, "kept"),
        ({"by": f"{BIRCH}; {ASH}"}, ("review", "co-author")),
        ({"by": f"{ASH}; {BIRCH} [Translator]"}, ("review", "translator")),
        ({"by": f"{ASH}; {BIRCH} [Compiler]"}, ("review", "compiler")),
        ({"by": f"{ASH}; {BIRCH} [Adapter]"}, ("review", "adapter")),
        ({"by": f"{ASH}; {BIRCH} [Editor]", "title": "Life of Ann Ash"}, ("review", "biography")),
        ({"by": f"{ASH}; {BIRCH} [Editor]", "title": "Mrs. Ash"}, ("review", "biography")),
        ({"by": f"{BIRCH}; {ASH} [Editor]"}, None),
        ({"by": f"{BIRCH}; {ASH} [Translator]"}, None),
        ({"language": "fr"}, ("dropped", "language")),
        ({"type": "Sound"}, ("dropped", "not text")),
        ({"title": "Index of the Project Gutenberg Works of Ann Ash"}, ("dropped", "index")),
    ],
)
def test_a_book_is_kept_only_when_its_words_are_a_listed_authors(mirror, select, row, outcome):
    mirror.add(1, "The Mill")
    mirror.add(2, **{"title": "The Lane"} | row)
    assert select(authors=["Ann Ash"]).get(2) == outcome


def test_a_book_by_two_listed_authors_is_kept(mirror, select):
    mirror.add(1, "The Mill", by=f"{ASH}; {BIRCH}")
    assert select(authors=["Ann Ash", "Bella Birch"]) == {1: "kept"}


def test_include_settles_a_review_but_not_a_drop(mirror, select):
    mirror.add(1, "The Mill", by=f"{ASH}; {BIRCH}")
    mirror.add(2, "Le Moulin", language="fr")
    mirror.add(3, "The Lane")
    found = select(authors=["Ann Ash"], include=[1, 2], exclude={3: "dull"})
    assert found == {1: "kept", 2: ("dropped", "language"), 3: ("dropped", "excluded")}


def test_a_shelf_without_authors_searches_by_years_subject_and_title(mirror, select):
    mirror.add(1, "The Mill", subjects="Ghost stories")
    mirror.add(2, "The Mill Sermons", subjects="Ghost stories")
    mirror.add(3, "The Lane", subjects="Cookery")
    mirror.add(4, "The Tower", by=BIRCH, subjects="Ghost stories")
    assert select(born=[1790, 1820], subjects=["ghost"], exclude_titles=["sermons"]) == {1: "kept"}


WORDS = st.text("aAb'’ -éÉæ", max_size=6)


@given(st.lists(WORDS, min_size=1, max_size=20), st.lists(WORDS, min_size=1, max_size=2))
def test_sifting_the_catalog_loses_no_title_that_is_within_the_limit(titles, wanted):
    lines = (f"{n},Text,,{title},en,,,," for n, title in enumerate(titles))
    catalog = Catalog("\n".join([COLUMNS, *lines]).encode())
    within = {n for n, title in enumerate(titles) if not word_limit("title", title, wanted, ())}
    assert within <= {entry.number for entry in catalog.sifted((), wanted, None)}


def test_every_bad_name_is_reported_at_once(mirror, select):
    mirror.add(1, "The Mill")
    with pytest.raises(CurationError, match=r'(?s)"An Ashe" is not.*"Nobody" is not'):
        select(authors=["An Ashe", "Nobody"])


def test_including_an_unknown_number_is_an_error(mirror, select):
    mirror.add(1, "The Mill")
    with pytest.raises(CurationError, match="includes pg:77, which the catalog does not have"):
        select(include=[77])
