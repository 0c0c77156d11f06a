import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cleaners.book import Kind
from cleaners.errors import CurationError
from cleaners.settings import Rule
from corpus.overrules.draft import Draft, edit_recipe
from corpus.overrules.paragraphs import turn, turned
from corpus.recipe import load_recipe, parse_recipe
from corpus.report.proof import Line, Proof

RECIPE = '[[shelf]]\nname = "mine"\nfiles = ["*.txt"]\n'
BOOK = "file:a.txt"
BUILT = parse_recipe(RECIPE).clean


def lines_of(*texts):
    """A text in capitals is a heading, which is cut."""
    return [
        Line(
            n, Kind.HEADING if text.isupper() else Kind.PROSE, not text.isupper(), "", text, 1, 0, 0
        )
        for n, text in enumerate(texts)
    ]


def overrule(draft, lines, first, last):
    said = turn(draft, BOOK, "A", lines, range(first, last + 1))
    return said, turned(BOOK, lines, BUILT, draft.recipe.clean)


def test_a_stretch_takes_one_rule_and_spares_a_twin_outside_it():
    lines = lines_of("Yes.", "Buy soap (3d.) of Mr. Pott, at the sign of the Goose.", "Yes.", "Do.")
    draft = Draft(RECIPE)
    assert overrule(draft, lines, 1, 3) == ("Cutting 3 paragraphs.", {1, 2, 3})
    start = r"^Buy soap \(3d\.\) of Mr\. Pott,"
    assert draft.recipe.clean.rule == (Rule(book=BOOK, cut=start, through=r"^Do\.$"),)


def test_a_pattern_grows_until_it_tells_paragraphs_apart():
    lines = lines_of(
        *(f"It was a dark and stormy night in {m} that year." for m in ("May", "June"))
    )
    draft = Draft(RECIPE)
    assert overrule(draft, lines, 1, 1)[1] == {1}
    assert draft.recipe.clean.rule[0].cut == "^It was a dark and stormy night in June"


def test_a_running_head_takes_its_twins_along_and_says_so():
    lines = lines_of("The Goose", "One.", "The Goose", "Two.", "The Goose")
    said, changed = overrule(Draft(RECIPE), lines, 2, 2)
    assert (said, changed) == ("Cutting 1 paragraph, and 2 more with the same text.", {0, 2, 4})


def test_a_twin_at_the_end_of_a_stretch_is_left_and_that_is_said():
    said, changed = overrule(
        Draft(RECIPE), lines_of("Yes.", "One.", "Yes.", "Two.", "Three."), 2, 4
    )
    assert changed == {3, 4}
    assert "1 left" in said


def test_overruling_again_takes_the_rule_out_and_within_a_stretch_splits_it():
    lines = lines_of("A", "B", "C", "D", "E")
    draft = Draft(RECIPE)
    overrule(draft, lines, 0, 4)
    assert overrule(draft, lines, 2, 2)[1] == {0, 1, 3, 4}
    overrule(draft, lines, 0, 1)
    overrule(draft, lines, 3, 4)
    assert draft.recipe.text == RECIPE


def test_her_own_wider_rule_is_never_rewritten():
    text = f'{RECIPE}[[clean.rule]]\nbook = "{BOOK}"\nkeep = "^CHAPTER"\n'
    with pytest.raises(CurationError, match=r"keeps this by /\^CHAPTER/"):
        overrule(Draft(text), lines_of("CHAPTER I", "One.", "CHAPTER II"), 0, 0)


@settings(max_examples=60)
@given(
    st.lists(st.text("aB .*(\\'\"\né", min_size=1, max_size=20), min_size=1, max_size=8),
    st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=4),
)
def test_in_a_book_without_twins_exactly_the_chosen_paragraphs_turn(texts, choices):
    lines = lines_of(*(f"{text}{n}" for n, text in enumerate(texts)))
    draft, kept = Draft(RECIPE), [line.kept for line in lines]
    for ends in choices:
        first, last = sorted(end % len(lines) for end in ends)
        kept[first : last + 1] = [not all(kept[first : last + 1])] * (last + 1 - first)
        _, changed = overrule(draft, lines, first, last)
        assert changed == {line.n for line in lines if line.kept != kept[line.n]}


def test_the_next_build_does_what_was_shown_as_pending(tmp_path, build_workspace, prose):
    text = f"CHAPTER I.\n\n{prose(1, 400)}\n\n[Illustration: A goose]\n\n{prose(2, 400)}"
    workspace = build_workspace(tmp_path, RECIPE, {"a.txt": text})
    lines = Proof(workspace.build(), BOOK).lines
    caption = next(line.n for line in lines if line.kind == Kind.CAPTION)
    for chosen in (range(caption, caption + 1), range(2, 5)):
        edit_recipe(workspace, lambda draft, chosen=chosen: turn(draft, BOOK, "A", lines, chosen))
    now = load_recipe(tmp_path).clean
    shown = turned(BOOK, lines, BUILT, now)

    rebuilt = Proof(build_workspace(tmp_path).build(), BOOK).lines
    assert {new.n for old, new in zip(lines, rebuilt, strict=True) if old.kept != new.kept} == shown
    assert shown == {caption, 2, 3, 4}
    assert turned(BOOK, rebuilt, now, now) == set()
    assert turned(BOOK, rebuilt, now, BUILT) == shown


def test_a_stretch_that_an_earlier_build_kept_and_mended_can_be_split(
    tmp_path, build_workspace, prose
):
    notes = [f"[Footnote {n}: The goose of that year had {n} eggs in all.]" for n in (1, 2, 3)]
    text = "\n\n".join([prose(1, 400), *notes, prose(2, 400)])
    workspace = build_workspace(tmp_path, RECIPE, {"a.txt": text})

    def overrule_and_build(first, count):
        lines = Proof(workspace.build(), BOOK).lines
        at = next(line.n for line in lines if "goose" in line.text) + first
        edit_recipe(workspace, lambda draft: turn(draft, BOOK, "A", lines, range(at, at + count)))
        corpus = (build_workspace(tmp_path).latest / "corpus.txt").read_text()
        return [n for n in (1, 2, 3) if f"{n} eggs" in corpus]

    assert overrule_and_build(0, 3) == [1, 2, 3]
    assert overrule_and_build(1, 1) == [1, 3]
