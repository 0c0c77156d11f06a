"""The order in which a book's structure is worked out."""

from cleaners.book import Book
from cleaners.structure.back_matter import mark_back_matter
from cleaners.structure.boilerplate import mark_boilerplate
from cleaners.structure.brackets import mark_brackets
from cleaners.structure.drama import mark_drama
from cleaners.structure.front_matter import mark_front_matter
from cleaners.structure.headings import mark_numbered_headings, mark_page_numbers, mark_scene_breaks
from cleaners.structure.lists import mark_lists
from cleaners.structure.markup import remove_markup
from cleaners.structure.notes import mark_notes
from cleaners.structure.openings import mend_openings
from cleaners.structure.outline import Outline
from cleaners.structure.titles import mark_titles
from cleaners.structure.unheaded_lists import mark_unheaded_lists
from cleaners.structure.verse import mark_verse_and_tables
from cleaners.structure.volunteers import mark_volunteers_matter

# The surest signs are read first, and each pass builds on the ones before it.
_PASSES = (
    mark_brackets,
    mark_page_numbers,
    mark_volunteers_matter,
    mark_lists,
    mark_unheaded_lists,
    mark_drama,
    mark_numbered_headings,
    mark_titles,
    mark_verse_and_tables,
    mark_notes,
    mark_front_matter,
    mark_back_matter,
    remove_markup,
    mend_openings,
)


def outline_book(book: Book) -> Outline:
    """The kinds of a book's paragraphs, and the edits that take the markup out of them."""
    outline = Outline(book)
    outline.add(mark_boilerplate(outline))
    outline.add(mark_scene_breaks(outline))  # even where HTML sets the stars as verse
    outline.add([*book.marks, *book.edits])
    for find in _PASSES:
        outline.add(find(outline))
    return outline
