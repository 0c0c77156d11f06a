import codecs
import re

import pytest

from cleaners.errors import CurationError
from corpus.recipe import load_recipe, parse_recipe

SHELF = '[[shelf]]\nname = "women"\nauthors = ["Emily Brontë"]\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SHELF + "exlude = [1]", 'unknown key `exlude` in shelf "women". Did you mean `exclude`?'),
        (SHELF + "allow_missing = true", "It belongs under [gutenberg]"),
        (SHELF + 'origin = "typed"', '`origin` of shelf "women": it should be'),
        (SHELF + "[split]\nval = 3", "`split.val`: it should be less than 0.5, not 3"),
        (SHELF + '[pretrain]\nsize = "vast"', "`pretrain.size`"),
        (SHELF + "include = [1]\nexclude = [1]", "pg:1 is in both"),
        (SHELF + 'origin = "synthetic"', "allow_synthetic = true"),
        (SHELF + SHELF, 'two shelves are named "women"'),
        (SHELF.replace("[[shelf]]", "[shelf]"), "double brackets"),
        (SHELF.replace('"women"', "“women”"), "Write quotes straight"),
        ('language = "English"\n' + SHELF, "not a language code"),
        ('name =\u00a0"a"\n' + SHELF, r"""The line is 'name =\xa0"a"'"""),
        ('name = ""\n' + SHELF, "`name` is empty"),
        pytest.param("name = " + "[" * 10**6, "nested hundreds deep", id="a million brackets"),
        ('name = "empty"', "no [[shelf]]"),
    ],
)
def test_a_slip_is_named_in_a_line(text, message):
    with pytest.raises(CurationError, match=re.escape(message)) as error:
        parse_recipe(text)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + SHELF.encode(),
        SHELF.replace("\n", "\r\n").encode("cp1252"),
        SHELF.encode("utf-16"),
    ],
)
def test_a_recipe_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "recipe.toml").write_bytes(saved)
    assert load_recipe(tmp_path).corpus_settings() == parse_recipe(SHELF).corpus_settings()


@pytest.mark.parametrize(("options", "least"), [((), 4), (("--full",), 120)])
def test_init_writes_a_recipe_and_never_replaces_one(tmp_path, run_cli, options, least):
    assert run_cli(tmp_path, "init", "new", *options).exit_code == 0
    assert sum(len(shelf.authors) for shelf in load_recipe(tmp_path / "new").shelf) >= least
    again = run_cli(tmp_path, "init", "new")
    assert again.exit_code == 1
    assert "already exists" in again.output
