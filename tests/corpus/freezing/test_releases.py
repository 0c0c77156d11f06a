import base64
import json
import shutil

import duckdb
import polars as pl
import pytest

from manifests.reader import query
from manifests.seal import write_seal


def test_a_release_is_named_for_its_content_and_holds_each_split(built, release, tmp_path):
    folder = release(built)
    seal = json.loads((folder / "seal.json").read_bytes())
    assert folder == built.releases / f"my-tales-{seal['id'][:12]}" == release(built)
    assert (
        json.loads((release(built, "--out", tmp_path / "again") / "seal.json").read_bytes()) == seal
    )
    card = (folder / "README.md").read_text()
    for split, name in {"train": "train", "val": "validation"}.items():
        rows = pl.read_parquet(folder / f"data/{name}-00000.parquet", glob=False)
        assert "".join(rows["text"] + "\n\n") == (built.latest / f"splits/{split}.txt").read_text()
        assert f"  - split: {name}\n    path: data/{name}-*.parquet" in card
    sql = "SELECT sum(words) FILTER (origin = 'synthetic') / sum(words) FROM books"
    assert f"**{query(folder, sql).rows[0][0]:.1%}** are synthetic" in card
    assert "Public domain in the USA." in card
    assert r"The \<b\>Mill\</b\> \| A Tale" in card


def test_a_release_hands_on_nothing_that_was_left_out_or_private(built, release):
    folder = release(built)
    sql = "SELECT count(*) FROM paragraphs WHERE text LIKE 'Not to be handed%'"
    assert query(built.build(), sql).rows != [(0,)] == query(folder, sql).rows
    told = str(query(folder, "FROM books, build").rows) + (folder / "recipe.lock").read_text()
    told += (folder / "recipe.toml").read_text()
    assert "ann@example.org" not in told
    assert "file://" not in told
    assert b"Not to be handed" not in (folder / "manifest.duckdb").read_bytes()
    raw = b"".join(path.read_bytes() for path in release(built, "--raw").glob("raw/*/*"))
    assert b"THE ORCHARD" in raw
    assert b"HELD BACK" not in raw


def test_one_changed_byte_in_any_file_fails_and_names_it(
    built, release, run_cli, refusal, tmp_path
):
    run_cli(tmp_path, "keygen", "key")
    folder = release(built, "--raw", "--sign", tmp_path / "key")
    assert "5 of 5 books replay" in run_cli(tmp_path, "verify", folder).output
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        whole = path.read_bytes()
        at = len(whole) // 2
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 if whole else 0]) + whole[at + 1 :])
        assert path.name in refusal(tmp_path, "verify", folder)
        path.unlink()
        assert path.name in refusal(tmp_path, "verify", folder, "--key", "key.pub")
        path.write_bytes(whole)
    (folder / "data/train-00001.parquet").write_bytes(b"")
    assert "data/train-00001.parquet has been added" in refusal(tmp_path, "verify", folder)


def test_records_that_do_not_replay_fail_even_under_a_new_seal(built, release, refusal, tmp_path):
    sound = release(built, "--raw")
    for sql, fault in {
        "DELETE FROM edits": "is not its source with its edits",
        "UPDATE edits SET before = 'x'": 'the source does not have "x"',
        "DELETE FROM paragraphs WHERE kind = 'heading'": "is not accounted for",
        "UPDATE paragraphs SET kept = true": "kept paragraphs are not its text",
    }.items():
        folder = shutil.copytree(sound, tmp_path / "forged", dirs_exist_ok=True)
        with duckdb.connect(folder / "manifest.duckdb") as manifest:
            manifest.execute(sql)
        write_seal(folder, "corpus", {})
        output = refusal(tmp_path, "verify", folder)
        assert "pg:1: " in output
        assert fault in output


def test_sources_are_replayed_where_they_are_at_hand(built, release, run_cli, tmp_path):
    folder = release(built)
    assert "5 of 5 books" in run_cli(built.root, "verify", folder.name).output
    assert "0 of 5 books" in run_cli(tmp_path, "verify", folder).output
    assert "the same settings" in run_cli(built.root, "diff", folder).output


@pytest.mark.parametrize("name", ["corpus.txt", "splits/train.txt"])
def test_a_damaged_build_neither_verifies_nor_is_released(built, run_cli, refusal, name):
    assert "5 of 5 books" in run_cli(built.root, "verify").output
    (built.latest / name).write_bytes((built.latest / name).read_bytes().replace(b"mill", b"mall"))
    assert name in refusal(built.root, "verify")
    assert name in refusal(built.root, "release")


def test_a_release_never_takes_the_place_of_anything(built, release, refusal):
    assert "exists" in refusal(built.root, "release", "--out", "typed")
    assert "another release" in refusal(built.root, "release", "--raw", "--out", release(built))
    assert len(list(built.releases.iterdir())) == 1


def test_a_signature_counts_only_if_it_is_by_the_trusted_key(built, release, run_cli, refusal):
    run_cli(built.root, "keygen", "hers", "--passphrase", input="word\nword\n")
    run_cli(built.root, "keygen", "other")
    assert (built.root / "hers").stat().st_mode & 0o777 == 0o600
    assert "never replaced" in refusal(built.root, "keygen", "hers")
    assert "passphrase is wrong" in refusal(built.root, "release", "--sign", "hers", input="no\n")
    folder = release(built, "--sign", "other")
    assert "NOT known to be trusted" in run_cli(built.root, "verify", folder).output
    assert "seal.sig is by key" in refusal(built.root, "verify", folder, "--key", "hers.pub")
    run_cli(built.root, "release", "--sign", "hers", input="word\n")
    assert "key that you trust" in run_cli(built.root, "verify", folder, "--key", "hers.pub").output
    assert "ends in .pub" in refusal(built.root, "verify", folder, "--key", "other")


def test_a_sealed_model_loads_until_a_score_is_changed(
    built, release, run_cli, refusal, monkeypatch
):
    from training.pretrain import pretrain
    from training.settings import TrainSettings

    shape = {"layers": 1, "width": 32, "heads": 2, "context": 32, "batch": 4, "tokens": 512}
    settings = TrainSettings(**shape, evaluations=2, device="cpu", compile=False, threads=1)
    pretrain(built.latest, built.runs / "base", settings, cache=built.cache, report=[].append)
    scores = {"format": 1, "scores": [{"step": 2, "echo": 0.5}, {"step": 4, "echo": 0.25}]}
    (built.runs / "base/scores.json").write_text(json.dumps(scores))
    (built.runs / "base/prompts.txt").write_text("her own questions")
    folder = release(built, "base")
    about = json.loads((folder / "seal.json").read_bytes())["about"]
    assert [(about["build_id"], about["corpus_sha256"])] == query(
        built.build(), "SELECT id, corpus_sha256 FROM build"
    ).rows
    assert json.loads((folder / "scores.json").read_bytes())["scores"] == scores["scores"][1:]
    assert not (folder / "prompts.txt").exists()
    sample = "--tokens", 5, "--seed", 1
    sealed = run_cli(built.root, "sample", folder, *sample)
    assert (sealed.exit_code, sealed.output) == (
        0,
        run_cli(built.root, "sample", "base", *sample).output,
    )
    assert run_cli(built.root, "audit", "--run", folder).exit_code == 0
    assert "cannot be changed" in refusal(built.root, "champion", f"{folder}:4")

    run_cli(built.root, "keygen", "key")
    with monkeypatch.context() as patched:
        patched.setenv("BOOKLOOM_TRUSTED_KEY", "key.pub")
        assert "seal.sig is missing" in refusal(built.root, "sample", folder)
    (folder / "scores.json").write_text(
        (folder / "scores.json").read_text().replace("0.25", "0.15")
    )
    assert "scores.json has been changed" in refusal(built.root, "verify", folder)
    assert "scores.json has been changed" in refusal(built.root, "sample", folder)


def test_a_mirrors_password_is_used_and_never_handed_on(
    mirror, build_workspace, release, prose, tmp_path
):
    mirror.add(1, "The Mill", prose(1, 300))
    mirror.add(2, "Torn")
    mirror.put("cache/epub/2/pg2.txt", "")
    logins = []
    mirror.faults["pg1.rdf"] = [
        lambda request: (logins.append(request.headers["Authorization"]), request.answer(404))
    ]
    recipe = mirror.recipe(
        at=[mirror.url.replace("//", "//ann:sesame@")], gutenberg="allow_missing = true"
    )
    folder = release(build_workspace(tmp_path / "private", recipe))
    assert logins == [f"Basic {base64.b64encode(b'ann:sesame').decode()}"]
    assert f"{mirror.url}/cache/epub/2/pg2.txt is empty" in (folder / "build.json").read_text()
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"sesame" in path.read_bytes()] == []
