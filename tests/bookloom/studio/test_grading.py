import json
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from playwright.sync_api import expect

from training.conversation.grades import Grade, GradeLog, preferences
from training.conversation.messages import Message
from training.conversation.prompts import Prompt
from training.probing import votes
from training.probing.results import Answer, Asked, Probe, save_probe
from training.runs import Run, list_runs
from training.tuning.settings import TuneSettings
from training.tuning.tune import tune

PROMPTS = ["Hello", "Is the <b>goose</b> well?", "Good night."]
QUICK = {"tokens": 3000, "evaluations": 2, "threads": 1, "device": "cpu", "compile": False}


@pytest.fixture(scope="module")
def chat(tmp_path_factory, prose):
    root = tmp_path_factory.mktemp("chat")
    clauses = re.split(r"[.,]\s+", prose(1, 3000))
    rows = (
        {"messages": [{"role": "user", "content": said}, {"role": "assistant", "content": reply}]}
        for said, reply in zip(clauses[::2], clauses[1::2], strict=False)
    )
    (root / "talk.jsonl").write_text("\n".join(map(json.dumps, rows)))
    source = [{"file": "talk.jsonl", "origin": "synthetic"}]
    shape = {"layers": 1, "width": 32, "context": 64}
    settings = TuneSettings(from_scratch=True, source=source, **shape, **QUICK)
    tune(root, settings, "chat", allow_synthetic=True, report=lambda event: None)
    return Run(root / "runs" / "chat")


@pytest.fixture
def log(workspace, chat):
    shutil.copytree(chat.folder, workspace.runs / "chat")
    (workspace.root / "prompts").mkdir()
    (workspace.root / "prompts" / "mine.txt").write_text("\n".join(["[greeting]", *PROMPTS]))
    return GradeLog(workspace.grades)


@pytest.fixture
def shown(log, chat):
    """Candidates as an earlier sitting left them, so that no model need be loaded."""
    checkpoint = f"chat:{chat.champion() or chat.kept_steps()[-1]}"
    log.append(
        *(
            Grade(messages=(Message("user", prompt),), checkpoint=checkpoint, candidate=f"No. {n}")
            for prompt in PROMPTS
            for n in range(4)
        )
    )


def ratings(log):
    return [grade.rating for grade in log.read()]


def test_grading_editing_and_tuning_again(tab, workspace, log, script, prefect_up):
    quick = "".join(f"{key} = {json.dumps(value)}\n" for key, value in QUICK.items())
    recipe = f"allow_synthetic = true\n{workspace.recipe.read_text()}[tune]\nmined = 0\n{quick}"
    workspace.recipe.write_text(recipe)
    tab.open("/grade")
    expect(tab(".item")).to_have_count(4)
    assert ratings(log) == ["shown"] * 4
    tab.press("y", "x")
    tab.answer("e", "Good evening to you.")
    tab.answer("w", script)
    expect(tab(".item .tag.checked, .item .tag.out")).to_have_text(
        ["kept", "rejected", "edited", "written"]
    )
    expect(tab(".item").last).to_contain_text(script)
    expect(tab(".rate b")).to_have_text("67%")
    edited = log.read()[2]
    assert (edited.text, edited.tags) == ("Good evening to you.", ("greeting",))
    assert edited.candidate
    assert "seed" in edited.settings
    assert len(preferences(log.read())) == 3

    tab.press("t")
    tab.wait_for_job()
    tuned = list_runs(workspace.runs)[0]
    portions = tuned.record().tuning.portions
    assert sum(portion.replies for portion in portions if portion.source == "graded") == 3
    tab.press("n")
    expect(tab(".item")).to_have_count(4)
    tab.press("y")
    expect(tab(".rate b")).to_have_text(["67%", "0%"])
    assert log.read()[-4].checkpoint.startswith(f"{tuned.name}:")


def test_a_live_conversation_goes_on_from_the_reply_as_she_edited_it(tab, log, shown):
    tab.open("/grade")
    tab("[name=temperature]").fill("0.3")
    tab.press("Escape")
    tab.answer("e", "Come in.")
    tab.press("k")
    tab.answer("c", "Thank you & good day?")
    expect(tab(".earlier")).to_have_text(["Hello", "Come in."])
    expect(tab(".item")).to_have_count(4)
    tab.press("r")
    expect(tab(".item")).to_have_count(8)
    last = log.read()[-1]
    assert [said.content for said in last.messages] == [
        "Hello",
        "Come in.",
        "Thank you & good day?",
    ]
    assert last.settings["temperature"] == 0.3

    tab.answer("s", "Who is there?")
    expect(tab(".item")).to_have_count(4)
    assert log.read()[-1].messages == (Message("user", "Who is there?"),)


def test_two_tabs_lose_nothing_and_each_undoes_only_its_own(new_tab, studio, log, shown):
    first, second = new_tab(studio).open("/grade"), new_tab(studio).open("/grade")
    second.press("Space")
    expect(second("h1")).to_have_text(PROMPTS[1])
    for key in "yxy":
        first.page.keyboard.press(key)
        second.page.keyboard.press("x")
    second.settle()
    first.settle().press("u")
    assert ratings(log)[:8] == ["kept", "rejected", "shown", "shown", *["rejected"] * 3, "shown"]
    assert len(log.path.read_text().splitlines()) == 12 + 6 + 1
    first.press("Space")
    expect(first("h1")).to_have_text(PROMPTS[2])


def test_killing_the_studio_loses_no_saved_grade(new_tab, start, workspace, log, shown, request):
    def studio(port):
        process = start("bookloom", "studio", "--port", port, cwd=workspace.root)
        request.addfinalizer(lambda: (process.kill(), process.communicate()))
        return process, re.search(r"http://[\d.:]+", process.stdout.readline())[0]

    process, url = studio(0)
    tab = new_tab(url).open("/grade")
    tab.press("y")
    expect(tab("#said")).to_have_text("Saved: kept.")

    saved, enough = [], threading.Event()

    def write_until_killed():
        with pytest.raises(requests.RequestException):
            for n in range(10_000):
                reply = {"at": 2, "text": f"Reply {n}."}
                requests.post(f"{url}/api/write", json=reply).raise_for_status()
                saved.append(reply["text"])
                if n == 5:
                    enough.set()
        enough.set()

    (writer := threading.Thread(target=write_until_killed)).start()
    enough.wait()
    process.kill()
    writer.join()
    assert len(saved) > 5
    assert set(saved) <= {grade.text for grade in log.read()}

    tab.answer("e", "An hour's thought.")
    expect(tab("#ask")).to_contain_text("Not saved")
    expect(tab("#ask textarea")).to_have_value("An hour's thought.")
    studio(url.rpartition(":")[2])
    tab.press("Enter")
    expect(tab("#said")).to_have_text("Saved: edited.")
    assert ratings(log)[:3] == ["kept", "edited", "shown"]
    assert log.read()[1].text == "An hour's thought."


def test_a_run_shows_its_curves_and_samples(tab, log, chat):
    tab.open("/runs").press("Enter")
    expect(tab("h1")).to_have_text("chat")
    points = tab(".chart polyline").first.get_attribute("points").split()
    assert len(points) == len(chat.evaluations()) > 1
    expect(tab(".samples .example").first).to_have_text(chat.samples()[-1].text)


def test_a_page_cannot_name_a_file_or_a_run_outside_the_workspace(studio, workspace, log):
    for path in ("grade?prompts=recipe.toml", "grade?model=../chat:1", "run?name=../chat"):
        assert requests.get(f"{studio}/{path}").status_code in (400, 404)


def test_the_vote_is_blind_until_it_is_over(tab, workspace):
    asked = tuple(
        Asked(
            prompt=Prompt((Message("user", prompt),)),
            answers={
                "elder:1": Answer(text="<i>Go away.</i>", stopped=True),
                "younger:2": Answer(text="Come in.", stopped=True),
            },
        )
        for prompt in PROMPTS
    )
    names = ("elder:1", "younger:2")
    probe = Probe(prompt_file="p", prompts_sha256="", settings={}, checkpoints=names, asked=asked)
    save_probe(workspace.grades, probe)

    def vote_for(text):
        assert not re.search("elder|younger", tab.page.content())
        tab.press(tab(".option").filter(has_text=text).locator("kbd").text_content())

    tab.open("/vote")
    vote_for("<i>Go away.</i>")
    tab.press("u")
    expect(tab("h1")).to_have_text(PROMPTS[0])
    vote_for("Come in.")
    vote_for("Come in.")
    tab.press("t")
    expect(tab("#wins .figure")).to_have_text(["0", "2", "1"])
    assert votes.tally(workspace.grades, probe) == ({"elder:1": 0, "younger:2": 2}, 1)


def test_tabs_take_turns_with_the_model(log, studio):
    """Requests that overlapped would each find no candidates, and each add one."""
    with ThreadPoolExecutor(6) as tabs:
        posted = tabs.map(lambda _: requests.post(f"{studio}/api/sample", json={}), range(6))
        assert [answer.status_code for answer in posted] == [200] * 6
    assert len(log.read()) == 4
