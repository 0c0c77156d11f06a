import html
import re
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
import requests
from fastapi import FastAPI
from fastapi.responses import HTMLResponse
from playwright.sync_api import expect

from bookloom.studio.server import create_app
from corpus.recipe import load_recipe
from corpus.workspace import Workspace
from manifests.reader import query


@pytest.fixture(scope="module")
def ids(tales):
    rows = query(tales.build(), "SELECT title, book_id FROM books").rows
    return {"odd" if "script" in title else title: book_id for title, book_id in rows}


def at(path, book_id):
    return f"{path}?{urlencode({'id': book_id})}"


def test_an_evening_of_checking_by_keyboard_ends_in_a_new_build(tab, workspace, ids, prefect_up):
    tab.open("/").press("Enter")
    expect(tab("h1")).to_have_text("Two Hands")
    expect(tab(".doubts")).to_contain_text("Bea Other")
    tab.press("i")
    expect(tab("h1")).to_contain_text("<script>")
    expect(tab("#said")).to_contain_text("Included “Two Hands”")
    tab.answer("X", 'not a "novel"')
    tab.press("Space", "Space")

    expect(tab("h1")).to_have_text("Pending")
    expect(tab("#progress")).to_contain_text("4 of 4 checked")
    expect(tab(".item .tag")).to_have_text(["include", "exclude"])
    text = workspace.recipe.read_text()
    assert all(note in text for note in ("# my own note", "# only hers", "# Scans come next."))

    tab.press("b")
    tab.wait_for_job()
    expect(tab("#decisions")).to_contain_text("up to date")
    reasons = dict(query(workspace.build(), "SELECT book_id, reason FROM books").rows)
    assert (reasons[ids["Two Hands"]], reasons[ids["odd"]]) == (None, 'excluded: not a "novel"')
    expect(tab("#progress")).to_contain_text("3 of 3 checked")


def test_undo_goes_back_to_the_book_and_restores_the_recipe(tab, workspace, ids):
    before = workspace.recipe.read_bytes()
    tab.open(at("/book", ids["The Goose"])).press("x")
    assert ids["The Goose"] in load_recipe(workspace.root).shelf[0].exclude
    tab.press("u")
    expect(tab("h1")).to_have_text("The Goose")
    expect(tab("#book")).to_contain_text("0 of 4 checked")
    assert workspace.recipe.read_bytes() == before
    tab.press("u")
    expect(tab("#said")).to_contain_text("nothing to undo")


def test_keys_typed_faster_than_the_server_answers_land_on_their_own_rows(tab, workspace, ids):
    tab.open("/books").page.keyboard.type("ixc")
    tab.settle()
    shelf = load_recipe(workspace.root).shelf[0]
    assert (shelf.include, list(shelf.exclude)) == ((ids["Two Hands"],), [ids["odd"]])
    expect(tab(".item .tag")).to_have_text(["to be included", "to be excluded", "✓ checked"])

    tab.open("/books?show=out").press("i")
    assert load_recipe(workspace.root).duplicates.keep == (ids["The Goose Again"],)
    tab.press("4", "x")
    assert not load_recipe(workspace.root).shelf[0].include
    expect(tab("#pending-count")).to_have_text("2")


def test_the_reader_jumps_from_cut_to_cut_and_overrules_by_one_key(tab, workspace, ids):
    def struck():
        line = "text => getComputedStyle(text).textDecorationLine"
        return tab(".chosen .text").first.evaluate(line) == "line-through"

    tab.open(at("/read", ids["The Goose"])).press("n")
    expect(tab(".chosen .text")).to_have_text("CHAPTER I.")
    tab.press("n")
    expect(tab(".chosen .why")).to_contain_text("caption")
    assert struck()
    tab.press("o")
    assert not struck()
    tab.press("j", "v", "j", "j", "o")
    assert struck()
    keep, cut = load_recipe(workspace.root).clean.rule
    assert "goose" in keep.keep
    assert (cut.book, bool(cut.through)) == (ids["The Goose"], True)

    tab.page.reload()
    expect(tab(".turned")).to_have_count(4)
    tab.press("r")
    expect(tab("#longest .turned")).to_contain_text("goose")


def test_a_repair_is_marked_with_its_reason_and_can_be_overruled(tab, workspace, ids):
    tab.open(at("/read", ids["worn"])).press("f")
    expect(tab(".fix.chosen del")).to_have_text("tbe")
    expect(tab("#said")).to_contain_text("ocr:")
    tab.press("o")
    assert load_recipe(workspace.root).clean.repair.protect == ("tbe",)
    expect(tab(".fix.turned")).to_have_count(60)
    tab.press("o")
    assert load_recipe(workspace.root).clean.repair.protect == ()


def test_search_counts_traces_and_leads_to_the_paragraph(tab, prose):
    def search(text):
        tab.press("/")
        tab("nav input").fill(text)
        with tab.page.expect_navigation():
            tab.page.keyboard.press("Enter")
        tab.settle()

    tab.open("/books")
    search("she WROTE")
    expect(tab("#total")).to_contain_text("1 time in 1 book")
    tab.press("j", "Enter")
    expect(tab(".chosen")).to_contain_text("She wrote")
    quoted = " ".join(prose(2, 400).split()[:20])
    search(f"Zebras quarrel rarely {quoted}")
    expect(tab(".traced mark")).to_have_text(quoted.rstrip(",."))
    expect(tab("#lines")).to_contain_text("The Goose")
    search("goose again")
    expect(tab(".item")).to_contain_text("dropped")


def test_html_and_script_in_a_book_stay_text_on_every_page(tab, workspace, ids, script):
    tab.open(at("/book", ids["odd"])).press("k", "k", "o", "?")
    expect(tab("#help")).to_contain_text("exclude, with a reason")
    book = [at(path, ids["odd"]) for path in ("/book", "/read")]
    search = f"/search?{urlencode({'q': script})}"
    for path in ("/", "/books", "/audit", "/pending", *book, search, at("/book", script)):
        tab.open(path)
        assert "<script>" in tab("main").text_content(), path
        assert not tab("body script, img").count(), path
        assert not tab.page.evaluate("window.ran"), path
    assert f"She wrote {script}" in tab.open(book[1])("article").text_content()
    tab.page.goto(f"{tab.url}/report.html")
    assert "<script>" in tab("main").text_content()
    assert not tab("script, img").count()


def test_an_audits_mend_goes_into_the_recipe_by_one_key(tab, workspace):
    before = load_recipe(workspace.root)
    tab.open("/audit").press("m")
    expect(tab(".chosen .tag")).to_have_text("in the recipe")
    assert load_recipe(workspace.root).corpus_settings() != before.corpus_settings()


def test_a_broken_recipe_is_named_and_left_alone(tab, workspace):
    workspace.recipe.write_text("[[shelf]\n")
    tab.open("/books").press("x")
    expect(tab(".alarm")).to_contain_text("not valid TOML")
    expect(tab("#said.failed")).to_contain_text("not valid TOML")
    assert workspace.recipe.read_text() == "[[shelf]\n"


def test_another_site_can_neither_read_nor_change_anything(tab, studio, serve, workspace, ids):
    other = FastAPI()
    other.get("/")(lambda: HTMLResponse(f'<a href="{studio}/search?q=goose">go</a>'))
    before = workspace.recipe.read_bytes()
    tab.page.goto(serve(other))
    tried = tab.page.evaluate(
        """async ([studio, book]) => {
            const post = { method: "POST", body: JSON.stringify({ book }) };
            const json = { headers: { "Content-Type": "application/json" } };
            const tries = [
                fetch(`${studio}/books`),
                fetch(`${studio}/api/exclude`, { ...post, ...json }),
                fetch(`${studio}/api/exclude`, { ...post, mode: "no-cors" }),
            ].map((one) => one.then((got) => got.text(), () => ""));
            const frame = document.body.appendChild(document.createElement("iframe"));
            await new Promise((loaded) => Object.assign(frame, { onload: loaded, src: studio }));
            return Promise.all(tries);
        }""",
        [studio, ids["The Goose"]],
    )
    assert tried == ["", "", ""]
    assert "tales" not in tab.page.frames[1].content()
    assert workspace.recipe.read_bytes() == before
    tab("a").click()
    expect(tab("h1")).to_have_text("tales")


@pytest.mark.parametrize(
    "headers",
    [{"Host": "rebound.example"}, {"Origin": "http://other.example"}, {"Origin": "null"}],
    ids=str,
)
def test_a_request_in_another_sites_name_is_refused(studio, ids, headers):
    assert requests.get(f"{studio}/books", headers=headers).status_code == 403
    posted = requests.post(f"{studio}/api/exclude", json={"book": ids["worn"]}, headers=headers)
    assert posted.status_code == 403


def test_a_bad_request_is_answered_with_its_cause(studio, workspace, ids):
    before = workspace.recipe.read_bytes()
    text = {"book": ids["The Goose"], "build": workspace.build().name}
    for path, body, cause in [
        ("exclude", {"book": "pg:1"}, "no book pg:1"),
        ("exclude", {}, "book: Field required"),
        ("overrule", text | {"build": "older"}, "newer build"),
        ("overrule", text | {"last": 999}, "no paragraphs 0 to 999"),
        ("mend", {"lines": "name = 'x'"}, "does not offer"),
        ("undo", {"token": "stale"}, "before the studio last started"),
    ]:
        answer = requests.post(f"{studio}/api/{path}", json=body)
        assert answer.status_code in (400, 404)
        assert cause in answer.json()["message"]
    assert workspace.recipe.read_bytes() == before


def test_every_page_of_an_empty_workspace_says_what_to_do(tmp_path, serve):
    (tmp_path / "recipe.toml").write_text("")
    url = serve(create_app(Workspace(tmp_path)))
    commands = {"": "build", "books": "build", "runs": "pretrain", "grade": "tune", "vote": "probe"}
    for path, command in commands.items():
        assert f"bookloom {command}" in requests.get(f"{url}/{path}").text


def test_checking_leads_through_each_waiting_book_to_pending(studio, workspace):
    listed = requests.get(f"{studio}/books").text
    page, seen = html.unescape(re.search(r'/book\?id=[^"]+', listed)[0]), []
    while page != "/pending":
        seen += parse_qs(urlsplit(page).query)["id"]
        assert requests.get(studio + page).status_code == 200
        done = requests.post(f"{studio}/api/check", json={"book": seen[-1], "seen": True})
        page = done.json()["go"]
        assert len(seen) == len(set(seen))
    waiting = "SELECT book_id FROM books WHERE status IN ('kept', 'review')"
    assert set(seen) == {book_id for (book_id,) in query(workspace.build(), waiting).rows}
    for path in ("/", "/audit", "/pending", "/search?q=goose"):
        assert requests.get(studio + path).status_code == 200
