"""Pure functions over one book: paragraphs in, marks and edits out."""
