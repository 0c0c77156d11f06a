import pytest

from cleaners.errors import CurationError
from sources.names import Names, Person

BOOKS = {
    "Brontë, Charlotte, 1816-1855": 9,
    "Braddon, M. E. (Mary Elizabeth), 1835-1915": 60,
    "Butler, Samuel, 1612-1680": 2,
    "Butler, Samuel, 1835-1902": 20,
    "Le Fanu, Joseph Sheridan, 1814-1873": 40,
    "Oliphant, Mrs. (Margaret), 1828-1897": 140,
    "Shelley, Mary Wollstonecraft, 1797-1851": 20,
    "Shelley, Percy Bysshe, 1792-1822": 20,
    "Wood, Henry, 1834-1909": 2,
    "Wood, Henry, Mrs., 1814-1887": 40,
}


@pytest.mark.parametrize(
    ("typed", "heading"),
    [
        ("Charlotte Bronte", "Brontë, Charlotte, 1816-1855"),
        (" charlotte\u00a0 BRONTE\u0308", "Brontë, Charlotte, 1816-1855"),
        ("Brontë, Charlotte, 1816-1855", "Brontë, Charlotte, 1816-1855"),
        ("Mary Elizabeth Braddon", "Braddon, M. E. (Mary Elizabeth), 1835-1915"),
        ("M.E. Braddon", "Braddon, M. E. (Mary Elizabeth), 1835-1915"),
        ("Samuel Butler (1835)", "Butler, Samuel, 1835-1902"),
        ("Sheridan Le Fanu", "Le Fanu, Joseph Sheridan, 1814-1873"),
        ("Mrs Oliphant", "Oliphant, Mrs. (Margaret), 1828-1897"),
        ("Margaret Oliphant", "Oliphant, Mrs. (Margaret), 1828-1897"),
        ("Mary Shelley", "Shelley, Mary Wollstonecraft, 1797-1851"),
        ("Mrs. Henry Wood", "Wood, Henry, Mrs., 1814-1887"),
    ],
)
def test_a_name_as_typed_finds_its_heading(typed, heading):
    assert Names(BOOKS).resolve(typed).heading == heading


def test_an_unknown_name_is_answered_with_the_nearest():
    with pytest.raises(CurationError, match=r'nearest names:\n  "Brontë, Charlotte'):
        Names(BOOKS).resolve("Charlote Bronty")


@pytest.mark.parametrize("typed", ["Samuel Butler", "Henry Wood", "Shelley"])
def test_namesakes_are_listed_with_how_to_choose(typed):
    with pytest.raises(CurationError, match="add a year of birth") as error:
        Names(BOOKS).resolve(typed)
    assert str(error.value).count("(books: ") == 2


def test_an_author_field_of_any_length_is_read():
    person = Person(f"Ash, Ann, {'1' * 10**6} (x), 1801-1870")
    assert (person.surname, person.years) == (["ash"], (1801, 1870))
