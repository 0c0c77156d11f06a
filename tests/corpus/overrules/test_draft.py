import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cleaners.errors import CurationError
from cleaners.settings import Rule
from corpus.overrules.draft import Draft, edit_recipe, undo
from corpus.overrules.pending import is_mended, other_changes, pending, take_back
from corpus.recipe import load_recipe, parse_recipe
from corpus.starters import start_workspace
from corpus.workspace import Workspace

HEADED = """\
name = "mine"  # note 1

# note 2
[[shelf]]  # note 3
name = "a"
authors = ["Ann Author"]
include = [1]  # note 4
exclude = { 2 = "dull" }  # note 5

# note 6
[clean]
keep = ["heading"]  # note 7

# note 8
[[shelf]]
name = "b"
authors = '''Bea
[Author] # not a comment'''
exclude = [
  # note 9
  3,
]

# note 10
"""
DOTTED = """\
clean.repair.protect = ["ye"]  # note 1
duplicates.keep = 4
[[shelf]]
name = "a"
exclude.2 = "dull"
authors = "Ann Author"  # note 2
exclude.5 = "duller"
[[shelf]]
name = "b"
include = "pg:1"
authors = "Bea Author"
exclude = 3"""
INLINE = """\
# note 1
shelf = [
  { name = "a", authors = ["Ann Author"], include = [1], exclude = { 2 = "dull" } },  # note 2
  { name = "b", authors = ["Bea Author"] },
]
clean = { rule = [{ cut = "^Finis" }], repair = { protect = ["ye"] } }  # note 3
"""
SUBTABLES = """\
[[shelf]]
name = "a"
authors = ["Ann Author"]

  [shelf.exclude]
  # note 1
  2 = "dull"

# note 2
[[clean.rule]]
# note 3
cut = "^Finis"

# note 4
[[shelf]]
name = "b"
authors = ["Bea Author"]
[clean.repair.replace]
tbe = "the"  # note 5
"""
LAYOUTS = [HEADED, DOTTED, INLINE, SUBTABLES]

texts = st.text("ab #\"'\\[]=\n\té<\x7f", max_size=12)
books = st.integers(1, 5).map("pg:{}".format)
shelves = st.sampled_from("ab")
rules = st.builds(Rule, book=books, keep=texts.map(lambda text: f"^{re.escape(text)}"))
steps = st.one_of(
    st.tuples(st.just("include"), books, shelves, texts),
    st.tuples(st.just("exclude"), books, shelves, texts, texts),
    st.tuples(st.just("keep_whole"), books, texts),
    st.tuples(st.just("add_rule"), rules, texts),
    st.tuples(st.just("protect"), st.sampled_from(["wiU", "o'er"])),
    st.tuples(st.just("replace"), st.sampled_from(["bim", "a b"]), texts),
)


def notes(text):
    return re.findall(r"# note \d+", text)


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "recipe.toml").write_text(HEADED)
    return Workspace(tmp_path)


@pytest.mark.parametrize("text", LAYOUTS, ids=["headed", "dotted", "inline", "subtables"])
@settings(max_examples=12)
@given(steps=st.lists(steps, max_size=6))
def test_any_decisions_keep_the_comments_in_order_and_can_be_taken_back(text, steps):
    built, draft = parse_recipe(text), Draft(text)
    for verb, subject, *rest in steps:
        getattr(draft, verb)(subject, *rest)
        recipe = draft.recipe
        if verb in ("include", "exclude"):
            assert subject in getattr(recipe.shelves[rest[0]], verb)
            other = "include" if verb == "exclude" else "exclude"
            assert not any(subject in getattr(shelf, other) for shelf in recipe.shelf)
        elif verb == "add_rule":
            assert subject in recipe.clean.rule
    assert notes(draft.recipe.text) == notes(text)
    assert not other_changes(built, draft.recipe)

    for _ in range(2 * len(steps)):
        for decision in pending(built, draft.recipe)[:1]:
            take_back(draft, decision)
    assert not pending(built, draft.recipe)
    assert notes(draft.recipe.text) == notes(text)


def test_a_decision_goes_with_its_shelf_and_not_under_the_comments_that_follow(tmp_path):
    workspace = start_workspace(tmp_path / "new", full=False)
    before = workspace.recipe.read_text()
    edit_recipe(workspace, lambda draft: draft.include("pg:7", "women", "Seven\nTales"))
    edit_recipe(workspace, lambda draft: draft.exclude("pg:8", "women", "a Life", "Eight"))
    added = 'include = [\n    7, # Seven Tales\n]\n\n[shelf.exclude]\n8 = "a Life"  # Eight\n'
    after = workspace.recipe.read_text()
    assert f'"Emily Brontë"]\n{added}' in after
    assert after.replace(added, "") == before


def test_a_rule_added_and_removed_leaves_the_file_as_it_was():
    draft, rule = Draft(HEADED), Rule(book="pg:9", cut=r"^Mr\. Pott")
    draft.add_rule(rule, "Nine")
    assert draft.recipe.text.endswith("[[clean.rule]]\nbook = 9  # Nine\ncut = '^Mr\\. Pott'\n")
    draft.remove_rule(rule)
    assert draft.recipe.text == HEADED


@pytest.mark.parametrize("text", LAYOUTS, ids=["headed", "dotted", "inline", "subtables"])
def test_lines_from_an_audit_are_merged_into_the_tables_that_are_there(text):
    lines = (
        '[[shelf]]\nname = "a"\nexclude = { "pg:9" = "numbers" }\nexclude_titles = ["Index"]\n'
        '[[clean.rule]]\ncut = "^Page"\n[clean.repair.replace]\nwiU = "will"'
    )
    draft = Draft(text)
    assert not is_mended(draft.recipe, lines)
    draft.merge(lines)
    shelf, clean = draft.recipe.shelves["a"], draft.recipe.clean
    assert (shelf.exclude["pg:2"], shelf.exclude["pg:9"]) == ("dull", "numbers")
    assert shelf.exclude_titles == ("Index",)
    assert (clean.rule[-1].cut, clean.repair.replace["wiU"]) == ("^Page", "will")
    assert is_mended(draft.recipe, lines)


def test_an_edit_that_would_spoil_the_recipe_writes_nothing(workspace):
    text = '[[shelf]]\nname = "a"\ninclude = [1]\n'
    workspace.recipe.write_text(text)
    with pytest.raises(CurationError, match=r"Nothing was changed.*selects nothing"):
        edit_recipe(workspace, lambda draft: draft.exclude("pg:1", "a", "dull"))
    with pytest.raises(CurationError, match='no longer has a shelf "gone"'):
        edit_recipe(workspace, lambda draft: draft.include("pg:2", "gone"))
    assert workspace.recipe.read_text() == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_a_recipe_saved_on_windows_keeps_its_line_ends_and_undo_restores_its_bytes(
    workspace, encoding
):
    saved = f"# Brontë\n{HEADED}".replace("\n", "\r\n").encode(encoding)
    workspace.recipe.write_bytes(saved)
    change = edit_recipe(workspace, lambda draft: draft.include("pg:7", "a"))
    edited = workspace.recipe.read_bytes()
    assert edited.startswith("# Brontë\r\n".encode())
    assert edited.count(b"\n") == edited.count(b"\r\n")
    assert "pg:7" in load_recipe(workspace.root).shelf[0].include
    undo(workspace, change)
    assert workspace.recipe.read_bytes() == saved


def test_undo_never_loses_what_was_typed_into_the_file_since(workspace):
    change = edit_recipe(workspace, lambda draft: draft.include("pg:7", "a"))
    typed = workspace.recipe.read_text() + "# an afterthought\n"
    workspace.recipe.write_text(typed)
    with pytest.raises(CurationError, match="edited since"):
        undo(workspace, change)
    assert workspace.recipe.read_text() == typed


def test_a_linked_recipe_stays_a_link_and_keeps_its_permissions(workspace):
    target = workspace.recipe.rename(workspace.root / "shared.toml")
    target.chmod(0o600)
    workspace.recipe.symlink_to(target)
    edit_recipe(workspace, lambda draft: draft.protect("ye"))
    assert workspace.recipe.is_symlink()
    assert '"ye"' in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o600


def test_decisions_made_at_once_are_all_saved(workspace):
    def exclude(number):
        edit_recipe(workspace, lambda draft: draft.exclude(f"pg:{number}", "a", "dull"))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(exclude, range(10, 18)))
    assert len(load_recipe(workspace.root).shelf[0].exclude) == 1 + 8
