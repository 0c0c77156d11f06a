"""bookloom: from a list of authors to a traceable corpus and a small language model."""
