import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cleaners.book import Kind
from cleaners.ocr.repair import repair, repair_texts
from cleaners.paragraphs import split_blocks
from cleaners.settings import RepairSettings

DEFAULTS = RepairSettings()
NOISE = "Tlx^e q7rn wv^ jjkx a tbf■ zxq^ lllv rrnq h^^d of xjv9 mwq ■vvx kqz the fj^l"


def test_a_scan_is_restored(scan, story):
    assert "\n\n".join(repair_texts(scan.split("\n\n"), DEFAULTS)) == story


@pytest.mark.parametrize(
    ("seen", "meant"),
    [
        ("I wiU come when I am caUed.", "I will come when I am called."),
        ("He kept it to himseU.", "He kept it to himself."),
        ("She gave bim the key.", "She gave him the key."),
        ("They sat by tfie fire.", "They sat by the fire."),
        ("And so Ave went home, for Ave had no more.", "And so we went home, for we had no more."),
        ("He w^ould not stay.", "He would not stay."),
        ("Come v/ith me.", "Come with me."),
        ("He came in ith a smile.", "He came in with a smile."),
        ("It was one ofthe best.", "It was one of the best."),
        ("Tbe door was shut.", "The door was shut."),
        ("It is my oAvn house.", "It is my own house."),
        ("It is her OAvn house.", "It is her own house."),
        ("The cat was^on the wall.", "The cat was on the wall."),
        ("That is what 1 have heard.", "That is what I have heard."),
        ("It was dis-\ncovered at last.", "It was discovered at last."),
        ("It was a beau tiful morn ing.", "It was a beautiful morning."),
        ("It was a con-\nsiderahle sum.", "It was a considerable sum."),
        ("She couldn’t teU what he’d caUed it.", "She couldn’t tell what he’d called it."),
        ("*' Go home,\" said he ■ at last.^^", '" Go home," said he at last."'),
        ('u No one knows," said he.', '"No one knows," said he.'),
    ],
)
def test_mends(mended, seen, meant):
    assert mended(seen) == meant


@pytest.mark.parametrize(
    "passage",
    [
        "She knelt and said an Ave Maria.",
        "They be grand aud folk, is them, an' t' aud man is t' best on 'em.",
        "That was our ould minister, and he 'ould not go.",
        "The colour of her neighbour's waggon was grey, and she shewed it.",
        "He sayd vnto hym that hee wolde haue it prouided.",
        "Lucy Snowe went to Villette with Mr. Hunsden and M'Dow.",
        "Il faut que je vous dise, mon cher, une chose.",
        "She prov'd her love, and knockt at the door.",
        "It was a well-\nknown and old-\nfashioned house.",
        "He paid £1 5s. 6d. for 1 lb. of it in 1851.",
        "Any thing may be done in a day or so.",
        "So it ended. * * * * And so it began.",
    ],
)
def test_leaves_alone(mended, passage):
    assert mended(passage) == passage


def test_long_s_read_as_f(story):
    old = re.sub(r"s(?=[a-z])", "f", story)
    (result,) = repair_texts([old], DEFAULTS)
    wrong = [a for a, b in zip(result.split(), story.split(), strict=True) if a != b]
    assert old.count("f") - story.count("f") > 15
    assert len(wrong) <= 2, wrong


def test_a_name_that_is_always_misread_is_mended_if_other_words_show_the_confusion(mended):
    passage = "Then Eichard went to Eome with Eobert, and saw the Ehine. " + "So said Eichard. " * 9
    assert mended(passage) == passage.replace("E", "R")


def test_a_name_is_not_changed_to_its_own_misreading(mended):
    passage = "So said Vevette to her. " * 30 + "So said Yevette to her. " * 4
    assert mended(passage).count("Vevette") >= 30


def test_each_fix_is_an_edit_with_its_rule_and_confidence(scan):
    result = repair(split_blocks(scan), DEFAULTS)
    edit = next(edit for edit in result.edits if edit.before == "shaU")
    assert (edit.after, edit.rule) == ("shall", "ocr: U for ll")
    assert 0.9 < edit.confidence <= 1
    assert result.damage_before > 0.05 > 0.01 > result.damage_after


def test_a_proofread_book_is_unchanged_even_by_force(story):
    assert not repair(split_blocks(story), DEFAULTS, force=True).edits


def test_force_repairs_a_text_with_too_few_signs():
    text = ["He spoke with considerahle warmth of all that he had seen."]
    assert repair_texts(text, DEFAULTS) == text
    assert "considerable" in repair_texts(text, DEFAULTS, force=True)[0]


def test_other_languages_are_left_alone(scan):
    spanish = [
        "Toda la tropa tbe se agrupó wiU en la proa para ver tlie la tierra, que no era poca."
    ] * 9
    assert repair_texts(spanish, DEFAULTS, force=True) == spanish
    assert not repair(split_blocks(scan), DEFAULTS, "fr", force=True).edits


def test_a_paragraph_past_repair_is_marked(scan):
    result = repair(split_blocks(f"{scan}\n\n{NOISE}"), DEFAULTS)
    assert [(mark.n, mark.kind) for mark in result.marks] == [(5, Kind.DAMAGED)]
    assert result.verdict is None


def test_a_book_that_stays_damaged_is_held(scan):
    noise = iter(NOISE.split() * 3)
    text = re.sub(r"((?:\S+ ){7})", lambda words: f"{words[0]}{next(noise)} ", scan)
    verdict = repair(split_blocks(text), DEFAULTS).verdict
    assert (verdict.status, verdict.cause) == ("review", "ocr damage")


def test_the_recipe_protects_words_and_phrases(mended):
    passage = "I wiU go to tbe Hall, and tbe rest."
    assert mended(passage, protect=["wiu", "tbe Hall"]) == "I wiU go to tbe Hall, and the rest."


def test_the_recipe_replaces_whole_words_in_any_book_and_outranks_repair(mended):
    replace = {"shew": "show", "wiU": "shall"}
    text = ["Shew it, and shew it as it was shewn."]
    assert repair_texts(text, RepairSettings(replace=replace), "fr") == [
        "Show it, and show it as it was shewn."
    ]
    assert mended("I wiU go.", replace=replace) == "I shall go."


PIECES = [*"the wiU tbe dis covered con - ^ ^^ * ' ’ \" ■ 1 İ ß ſ ﬁ é . ,".split(), " ", " ", "\n"]  # noqa: SIM905


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from([*PIECES, "\n\n", "-\n", "\0", "\ud800", "😀", "x" * 60]), max_size=40)
)
def test_edits_quote_the_source_and_never_overlap(scan, pieces):
    for source in ("".join(pieces), f"{scan} {''.join(pieces)}"):
        paragraphs = split_blocks(source)
        edits = repair(paragraphs, DEFAULTS, force=True).edits
        for edit in edits:
            assert source[edit.start : edit.end] == edit.before != edit.after
            assert paragraphs[edit.n].start <= edit.start < edit.end <= paragraphs[edit.n].end
        assert all(a.end <= b.start for a, b in pairwise(edits))
