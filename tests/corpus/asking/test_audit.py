import json
import tomllib
from unittest.mock import patch

import pytest
import tomlkit

from corpus.asking import audit as auditing
from corpus.asking.audit import audit, quick_audit
from manifests.reader import query

FRENCH = [
    "Le lendemain matin, la vieille dame descendit dans le jardin avec sa nièce, et lui demanda "
    "pourquoi elle ne voulait pas répondre aux lettres de son frère, parti pour la ville.",
    "Je ne sais pas ce que vous voulez dire, répondit la jeune fille, mais il me semble que nous "
    "avons déjà parlé de tout cela, et que vous ne me croyez jamais quand je vous dis la vérité.",
    "Elles restèrent longtemps sous les arbres sans rien dire, puis la pluie se mit à tomber sur "
    "les toits du village, et il fallut rentrer dans la maison où le feu était presque éteint.",
]
NOTICE = "This volume was lent by a subscription library and must be returned within fourteen days."
RECIPE = """
[[shelf]]
name = "typed"
files = "typed/*.txt"

[[shelf]]
name = "raw"
files = "raw/*.txt"
clean = false
"""


@pytest.fixture(scope="module")
def planted(tmp_path_factory, build_workspace, prose):
    paragraphs = prose(9, 12_000).split("\n\n")
    pages = [
        f"{n} THE LAMP AT THE FERRY\n\n" * (n % 4 == 0)
        + text
        + " She wiU go, and he wiU stay." * (n < 150)
        for n, text in enumerate(paragraphs)
    ]
    files = {
        f"typed/{n}.txt": f"{prose(n, 1500)}\n\n{NOTICE}\n\n{prose(n + 20, 300)}" for n in range(3)
    }
    files["typed/0.txt"] += (
        "\n\nThe editor heard of this on the television, and saw bim. " + "She saw bim go. " * 30
    )
    files |= {
        "raw/pages.txt": "\n\n".join(pages),
        "raw/french.txt": "\n\n".join([prose(7, 3000), *FRENCH * 4, prose(8, 3000)]),
        "raw/marked.txt": f"[Illustration: a mill]\n\n{prose(6, 300)} It was _so_ late.",
        "raw/sums.txt": prose(5, 1200) + "\n\n" + " ".join(f"{n} bushels," for n in range(100)),
    }
    return build_workspace(tmp_path_factory.mktemp("planted"), RECIPE, files)


def by_subject(workspace, **options):
    return {(f.kind, f.subject): f for f in audit(workspace, workspace.build(), **options)}


def test_planted_faults_are_in_the_top_ten(planted, answer):
    top = {(f["kind"], f["subject"]): f for f in answer(planted, "audit")[:10]}
    assert top["non-word", "wiU"]["count"] == 300
    assert top["foreign", "French"]["books"][0]["book_id"] == "file:raw/french.txt"
    head = top["running head", "THE LAMP AT THE FERRY"]
    sql = "SELECT text FROM paragraphs WHERE book_id = ? AND n = ?"
    where = [head["example"]["book_id"], head["example"]["n"]]
    assert query(planted.build(), sql, where).rows == [("0 THE LAMP AT THE FERRY",)]


def test_each_other_kind_of_fault_is_found(planted):
    assert {
        ("markup", "[Illustration"),
        ("markup", "_"),
        ("non-word", "bim"),
        ("outlier", "file:raw/sums.txt"),
        ("anachronism", "television"),
    } <= by_subject(planted, period=1890).keys()
    assert ("anachronism", "television") not in by_subject(planted)


def test_the_mends_remove_what_they_were_given_for(planted, tmp_path, build_workspace):
    found = by_subject(planted, period=1890)
    assert all(tomllib.loads(finding.mend) for finding in found.values())
    kinds = {"non-word", "foreign", "running head", "markup", "outlier", "anachronism"}
    chosen = {key: finding for key, finding in found.items() if finding.kind in kinds}
    recipe = tomllib.loads(RECIPE) | {"clean": {"rule": [], "repair": {"replace": {}}}}
    for mend in (tomllib.loads(finding.mend) for finding in chosen.values()):
        for shelf in mend.get("shelf", []):
            next(each for each in recipe["shelf"] if each["name"] == shelf["name"]).update(shelf)
        recipe["clean"]["rule"] += mend.get("clean", {}).get("rule", [])
        recipe["clean"]["repair"]["replace"] |= (
            mend.get("clean", {}).get("repair", {}).get("replace", {})
        )
    files = {
        str(p.relative_to(planted.root)): p.read_bytes() for p in planted.root.glob("[rt]*/*.txt")
    }
    mended = build_workspace(tmp_path, tomlkit.dumps(recipe), files)
    assert not chosen.keys() & by_subject(mended, period=1890).keys()
    text = (mended.latest / "corpus.txt").read_text()
    assert (text.count(" will "), text.count("It was so late.")) == (300, 1)


def test_a_passage_in_several_books_and_an_undue_author_are_found(indexed, prose):
    sizes = 900, 20, 900, 20
    workspace, _ = indexed(*(f"{prose(n, size)}\n\n{NOTICE}" for n, size in enumerate(sizes)))
    found = by_subject(workspace)
    assert found["repeat", NOTICE[:-1]].book_count == 4
    assert list(tomllib.loads(found["author", "Ann"].mend)["shelf"][0]["exclude"])


def test_a_word_is_late_for_an_author_who_died_before_it(tmp_path, mirror, build_workspace, prose):
    late = "She sent a telegram in 1902, and then she went down to the mill with her sister."
    mirror.add(1, "Early", f"{prose(1, 200)}\n\n{late}", by="Ash, Ann, 1775-1817")
    mirror.add(2, "Late", f"{prose(2, 200)}\n\n{late}", by="Birch, Bella, 1850-1930")
    workspace = build_workspace(tmp_path / "w", mirror.recipe("include = [1, 2]"))
    found = {key[1]: f for key, f in by_subject(workspace).items() if f.kind == "anachronism"}
    assert {term: [book.title for book in f.books] for term, f in found.items()} == {
        "telegram": ["Early"],
        "in 1902": ["Early"],
    }


def test_a_tokenizers_own_pieces_decide_what_is_a_token(planted):
    found = by_subject(planted, pieces=frozenset({" wiU", "[Illustration", " the"}))
    assert "a token of the run" in found["non-word", "wiU"].headline
    assert "token" not in found["non-word", "bim"].headline
    assert ("token", "[Illustration") in found


def test_sound_text_has_no_findings(indexed):
    workspace, _ = indexed("A quiet day.", "It rained, and nobody came.")
    assert not [finding for finding in by_subject(workspace) if finding[0] != "author"]


def test_a_sample_finds_what_is_frequent_and_places_it_in_the_corpus(planted):
    with patch.multiple(auditing, SAMPLE_BYTES=60_000, BLOCK_BYTES=4000):
        findings, share = quick_audit(planted.build())
    assert 0.25 < share < 0.5
    assert 200 < next(f.count for f in findings if f.subject == "wiU") < 400
    corpus = (planted.latest / "corpus.txt").read_bytes()
    for line in (finding.example for finding in findings):
        assert corpus[line.offset :].startswith(line.match.split("\n")[0].encode())
    assert quick_audit(planted.build()) == (audit(planted, planted.build()), 1)


def test_the_table_shows_books_example_and_mend(planted, run_cli):
    output = run_cli(planted.root, "audit", "--top", "3").output
    assert 'looks like a misreading of "will"' in output
    assert f'{json.dumps("wiU")} = "will"' in output
    assert "file:raw/pages.txt" in output


@pytest.mark.parametrize(
    "texts",
    [
        ["?!", "* * *"],
        ["字" * 40_000, "字。" * 9],
        ["no " * 30_000],
        ["12 34\n" * 9000, "A B\n" * 50],
        ["Once upon a time there was. The end of it all."] * 40 + ["\0"],
    ],
)
def test_odd_text_is_audited_whole_and_by_sample(indexed, texts):
    """Each build audits itself for its report, so an audit that failed would stop the build."""
    workspace, _ = indexed(*texts)
    with patch.multiple(auditing, SAMPLE_BYTES=900, BLOCK_BYTES=300):
        findings = quick_audit(workspace.build())[0] + audit(workspace, workspace.build())
    assert all(tomllib.loads(finding.mend) and finding.count > 0 for finding in findings)
    assert all(len(finding.headline) < 300 for finding in findings)
