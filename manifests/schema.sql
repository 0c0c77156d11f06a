CREATE TABLE build (
    id VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    format_version INTEGER NOT NULL,
    recipe VARCHAR NOT NULL,
    settings JSON NOT NULL,
    split_method VARCHAR NOT NULL,
    corpus_sha256 VARCHAR NOT NULL,
    code_version VARCHAR NOT NULL,
    code_sha256 VARCHAR NOT NULL,
    library_versions JSON NOT NULL,
    prefect_run_id VARCHAR,
    built_at TIMESTAMP NOT NULL
);
COMMENT ON TABLE build IS 'This build: one row.';
COMMENT ON COLUMN build.id IS 'Hash of the settings, catalog rows, sources and code. The same id means the same corpus bytes.';
COMMENT ON COLUMN build.name IS 'The recipe''s name.';
COMMENT ON COLUMN build.format_version IS 'Version of the build folder and of this schema.';
COMMENT ON COLUMN build.recipe IS 'recipe.toml as it was written.';
COMMENT ON COLUMN build.settings IS 'The settings that shape the corpus, with defaults filled in.';
COMMENT ON COLUMN build.split_method IS 'How text was held out for validation.';
COMMENT ON COLUMN build.corpus_sha256 IS 'SHA-256 of corpus.txt.';
COMMENT ON COLUMN build.code_version IS 'The version of bookloom.';
COMMENT ON COLUMN build.code_sha256 IS 'Hash of the curation code, lexicon and library versions.';
COMMENT ON COLUMN build.library_versions IS 'Versions of the libraries that touch the text.';
COMMENT ON COLUMN build.prefect_run_id IS 'The flow run that made this build.';
COMMENT ON COLUMN build.built_at IS 'When it was made, in UTC.';

CREATE TABLE books (
    book_id VARCHAR NOT NULL,
    title VARCHAR NOT NULL,
    authors VARCHAR NOT NULL,
    shelf VARCHAR NOT NULL,
    status VARCHAR NOT NULL,
    cause VARCHAR,
    reason VARCHAR,
    split VARCHAR,
    words BIGINT NOT NULL,
    language VARCHAR,
    rights VARCHAR,
    origin VARCHAR NOT NULL,
    work VARCHAR NOT NULL,
    credits VARCHAR NOT NULL,
    subjects VARCHAR NOT NULL,
    fields JSON NOT NULL,
    damage_before DOUBLE,
    damage_after DOUBLE,
    url VARCHAR,
    file_name VARCHAR,
    fetched_at TIMESTAMP,
    raw_sha256 VARCHAR,
    sidecar_sha256 VARCHAR,
    clean_sha256 VARCHAR,
    corpus_start BIGINT,
    corpus_end BIGINT
);
COMMENT ON TABLE books IS 'Each book that the recipe selected, whether or not it reached the corpus.';
COMMENT ON COLUMN books.book_id IS 'pg:1342, file:typed/a.txt, or file:rows.jsonl#7 for one book of a file of many.';
COMMENT ON COLUMN books.title IS 'From the catalog or the file''s metadata; else the file''s name.';
COMMENT ON COLUMN books.authors IS 'Names in natural order, joined by "; ".';
COMMENT ON COLUMN books.shelf IS 'The shelf that it is on.';
COMMENT ON COLUMN books.status IS 'kept, dropped, review (held until included or excluded), missing or failed.';
COMMENT ON COLUMN books.cause IS 'The label that opens the reason, to group by.';
COMMENT ON COLUMN books.reason IS 'Why it is not in the corpus; NULL if it is.';
COMMENT ON COLUMN books.split IS 'train, val or test; NULL if it is not in the corpus.';
COMMENT ON COLUMN books.words IS 'Its words in the corpus, counted between spaces.';
COMMENT ON COLUMN books.language IS 'As judged from its text; as catalogued if it was not read.';
COMMENT ON COLUMN books.rights IS 'As Gutenberg, or the shelf, states them.';
COMMENT ON COLUMN books.origin IS 'proofread, scan or synthetic.';
COMMENT ON COLUMN books.work IS 'Shared by the volumes and editions of a work; splits are drawn from it.';
COMMENT ON COLUMN books.credits IS 'Everyone named for it, as catalogued, with years and roles.';
COMMENT ON COLUMN books.subjects IS 'The catalog''s subject headings.';
COMMENT ON COLUMN books.fields IS 'The other fields of its row or record, as in fields->>''topic''.';
COMMENT ON COLUMN books.damage_before IS 'Estimated share of its words that OCR misread.';
COMMENT ON COLUMN books.damage_after IS 'The same share after repair.';
COMMENT ON COLUMN books.url IS 'Where its file was taken from.';
COMMENT ON COLUMN books.file_name IS 'That file''s name; for the user''s own, its path from the recipe.';
COMMENT ON COLUMN books.fetched_at IS 'When the file was fetched, in UTC; for the user''s own, when it was last saved.';
COMMENT ON COLUMN books.raw_sha256 IS 'SHA-256 of the file, and its name under cache/raw/.';
COMMENT ON COLUMN books.sidecar_sha256 IS 'The same for a scan''s metadata file.';
COMMENT ON COLUMN books.clean_sha256 IS 'SHA-256 of its text in corpus.txt.';
COMMENT ON COLUMN books.corpus_start IS 'Byte offset in corpus.txt at which its text begins.';
COMMENT ON COLUMN books.corpus_end IS 'Byte offset just past its text.';

CREATE TABLE paragraphs (
    book_id VARCHAR NOT NULL,
    n INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    kept BOOLEAN NOT NULL,
    reason VARCHAR,
    text VARCHAR NOT NULL,
    words INTEGER NOT NULL,
    source_start INTEGER NOT NULL,
    source_end INTEGER NOT NULL,
    corpus_start BIGINT
);
COMMENT ON TABLE paragraphs IS 'Each paragraph of each book that was read, kept or not.';
COMMENT ON COLUMN paragraphs.book_id IS 'Its book.';
COMMENT ON COLUMN paragraphs.n IS 'Its place in the book, from 0.';
COMMENT ON COLUMN paragraphs.kind IS 'What it is: prose, verse, heading, licence, footnote and so on.';
COMMENT ON COLUMN paragraphs.kept IS 'Whether it is in corpus.txt.';
COMMENT ON COLUMN paragraphs.reason IS 'Why it was cut, or the recipe''s pattern that kept it. "book ..." if it is out only because its book is.';
COMMENT ON COLUMN paragraphs.text IS 'Edited and laid out as in the corpus.';
COMMENT ON COLUMN paragraphs.words IS 'Its words, counted between spaces.';
COMMENT ON COLUMN paragraphs.source_start IS 'Character offset at which it begins in the source text: the decoded file with \n line ends, or the text taken out of HTML or pages.';
COMMENT ON COLUMN paragraphs.source_end IS 'Character offset just past it.';
COMMENT ON COLUMN paragraphs.corpus_start IS 'Byte offset at which it begins in corpus.txt; NULL if it is not there.';

CREATE TABLE edits (
    book_id VARCHAR NOT NULL,
    n INTEGER NOT NULL,
    rule VARCHAR NOT NULL,
    before VARCHAR NOT NULL,
    after VARCHAR NOT NULL,
    confidence DOUBLE NOT NULL,
    source_start INTEGER NOT NULL,
    source_end INTEGER NOT NULL
);
COMMENT ON TABLE edits IS 'Each change inside a paragraph. Whitespace, quote and dash style and accents are settings, not rows.';
COMMENT ON COLUMN edits.book_id IS 'Its book.';
COMMENT ON COLUMN edits.n IS 'Its paragraph.';
COMMENT ON COLUMN edits.rule IS 'The rule that made it.';
COMMENT ON COLUMN edits.before IS 'The source text.';
COMMENT ON COLUMN edits.after IS 'What stands in its place; empty for a removal.';
COMMENT ON COLUMN edits.confidence IS 'From 0 to 1; below 1 only for OCR repair.';
COMMENT ON COLUMN edits.source_start IS 'Character offset of "before" in the source text.';
COMMENT ON COLUMN edits.source_end IS 'Character offset just past it.';

CREATE TABLE duplicates (
    book_id VARCHAR NOT NULL,
    other_id VARCHAR NOT NULL,
    share DOUBLE NOT NULL,
    other_share DOUBLE NOT NULL,
    outcome VARCHAR NOT NULL
);
COMMENT ON TABLE duplicates IS 'Each pair of books that share a passage of about 100 words or more.';
COMMENT ON COLUMN duplicates.book_id IS 'The book that yields, if either does.';
COMMENT ON COLUMN duplicates.other_id IS 'The book that ranks above it: proofread, then longer, then lower id.';
COMMENT ON COLUMN duplicates.share IS 'Share of the book''s 8-word runs that are in the other.';
COMMENT ON COLUMN duplicates.other_share IS 'Share of the other''s 8-word runs that are in the book.';
COMMENT ON COLUMN duplicates.outcome IS 'dropped (the book was), cut (the shared part was cut from it), both kept, or other dropped.';

CREATE VIEW funnel AS
SELECT status, cause, count(*) AS books, sum(words)::BIGINT AS words
FROM books GROUP BY status, cause ORDER BY status <> 'kept', books DESC, status, cause;
COMMENT ON VIEW funnel IS 'Books kept, and books left out by cause.';

CREATE VIEW review AS
SELECT book_id, title, authors, shelf, reason FROM books WHERE status = 'review';
COMMENT ON VIEW review IS 'Books held until the recipe includes or excludes them.';

CREATE VIEW shelves AS
SELECT shelf, count(*) AS books, sum(words)::BIGINT AS words,
    round(sum(words) / sum(sum(words)) OVER (), 4) AS share
FROM books WHERE status = 'kept' GROUP BY shelf ORDER BY words DESC, shelf;
COMMENT ON VIEW shelves IS 'Books and words in the corpus, by shelf.';

CREATE VIEW authors AS
SELECT author, count(*) AS books, sum(words)::BIGINT AS words,
    round(sum(words) / (SELECT sum(words) FROM books), 4) AS share
FROM (SELECT unnest(string_split(authors, '; ')) AS author, words FROM books WHERE status = 'kept')
GROUP BY author ORDER BY words DESC, author;
COMMENT ON VIEW authors IS 'Books and words in the corpus, by author. A joint book counts for each.';

CREATE VIEW cuts AS
SELECT book_id, title, n, kind, paragraphs.reason, paragraphs.words, text
FROM paragraphs JOIN books USING (book_id) WHERE NOT kept AND status = 'kept';
COMMENT ON VIEW cuts IS 'Each paragraph that was cut from a book in the corpus.';

CREATE VIEW cuts_by_kind AS
SELECT kind, count(*) AS paragraphs, sum(words)::BIGINT AS words, count(DISTINCT book_id) AS books
FROM cuts GROUP BY kind ORDER BY words DESC, kind;
COMMENT ON VIEW cuts_by_kind IS 'How much of each kind was cut from the books in the corpus.';

CREATE VIEW changes AS
SELECT rule, before, after, count(*) AS times, count(DISTINCT book_id) AS books,
    min(confidence) AS least_confidence
FROM edits JOIN paragraphs USING (book_id, n) WHERE kept
GROUP BY rule, before, after ORDER BY times DESC, rule, before, after;
COMMENT ON VIEW changes IS 'Each distinct edit in the corpus''s text, commonest first.';

CREATE VIEW shared_text AS
SELECT duplicates.book_id, book.title, other_id, other.title AS other_title, share, other_share,
    outcome
FROM duplicates JOIN books AS book USING (book_id) JOIN books AS other ON other.book_id = other_id
ORDER BY share DESC, duplicates.book_id, other_id;
COMMENT ON VIEW shared_text IS 'The duplicates, with both titles.';
