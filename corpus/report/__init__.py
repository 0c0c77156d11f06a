"""A build as an editor looks at it: its figures, its suspect books, and each book's proofs."""
