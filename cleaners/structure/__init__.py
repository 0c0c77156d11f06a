"""What each paragraph of a book is, and the markup inside it."""
