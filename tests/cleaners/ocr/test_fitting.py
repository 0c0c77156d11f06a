import json
import sys

import polars as pl

from cleaners.ocr.confusions import Confusion
from cleaners.ocr.lexicon import DATA
from cleaners.ocr.misreadings import EVIDENCE
from scripts import count_words
from scripts.ocr_rates import count_letters, fit_rates, misread_words


def test_the_shipped_data_is_small_and_fits_the_code():
    assert sum(path.stat().st_size for path in DATA.iterdir()) < 5_000_000
    for weights in json.loads((DATA / "model.json").read_bytes())["weights"].values():
        assert tuple(weights) == EVIDENCE


def test_a_second_edition_is_not_counted(tmp_path, story, monkeypatch):
    books = [tmp_path / "a.txt", tmp_path / "b.txt"]
    for path in books:
        path.write_text(story)
    monkeypatch.setattr(sys, "argv", ["count_words", *map(str, books), "--out", str(tmp_path)])
    count_words.main()
    counts = dict(pl.read_parquet(tmp_path / "words.parquet")["word", "count"].iter_rows())
    assert counts["we"] == 4
    assert (tmp_path / "counted.txt").read_text() == "b\n"


def test_rates_are_learnt_from_misreadings_and_never_from_spelling(story):
    book = [
        ("the moruiug was vvarm, said hym", "the morning was warm, said him"),
        ("gar6en", "garden"),
    ]
    rates = fit_rates([misread_words(book * 3)], count_letters([story]))
    assert Confusion("6", "d") in rates
    assert Confusion("y", "i") not in rates
