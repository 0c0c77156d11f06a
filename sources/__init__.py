"""From a list of authors or files to raw bytes, and from raw bytes to paragraphs."""
