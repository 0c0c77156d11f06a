import json
import os
import shutil
import threading
from contextlib import ExitStack, contextmanager

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from bookloom.studio.server import create_app
from corpus.workspace import Workspace
from flows.environment import listen, server_url

PATIENCE_MS = 240_000  # for a busy machine; nothing waits this long unless it is failing
SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
RECIPE = """\
name = "tales"  # my own note

[[shelf]]
name = "mine"
files = ["books/*"]
authors = ["Ann Author"]  # only hers

# Scans come next.
[[shelf]]
name = "scanned"
files = ["scans/*.txt"]
origin = "scan"
"""


@pytest.fixture(scope="session")
def script():
    return SCRIPT


@pytest.fixture(scope="session")
def tales(tmp_path_factory, build_workspace, prose):
    """A book held for review, one made of HTML and script, a sound one, its twin, and a scan."""

    def book(title, text, authors=("Ann Author",)):
        return json.dumps({"title": title, "authors": authors, "text": text})

    sound = f"CHAPTER I.\n\n{prose(1, 400)}\n\n[Illustration: A goose]\n\n{prose(2, 400)}"
    files = {
        "books/joint.jsonl": book("Two Hands", prose(3, 500), ["Ann Author", "Bea Other"]),
        'books/it\'s "odd" & <b>.jsonl': book(
            f'"{SCRIPT}', f"{prose(4, 300)}\n\nShe wrote {SCRIPT} and </p></div> upon the"
        ),
        "books/sound.jsonl": book("The Goose", sound),
        "books/twin.jsonl": book("The Goose Again", sound),
        "scans/worn.txt": prose(5, 1500).replace(" the ", " tbe ", 60),
    }
    return build_workspace(tmp_path_factory.mktemp("tales"), RECIPE, files)


@pytest.fixture
def workspace(tales, tmp_path):
    """Its builds are links to those of `tales`, so that what is worked out from them is shared."""
    root = tmp_path / "my études"
    shutil.copytree(tales.root, root, symlinks=True, ignore=shutil.ignore_patterns("builds"))
    (root / "builds").mkdir()
    (root / "builds" / tales.build().name).symlink_to(tales.build())
    return Workspace(root)


@contextmanager
def _serving(app):
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none", lifespan="off"))
    with listen(0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield server_url(listener.getsockname()[1])
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda app: stack.enter_context(_serving(app))


@pytest.fixture
def studio(workspace, serve):
    return serve(create_app(workspace))


@pytest.fixture
def prefect_up(workspace, served):
    """Commands that the studio starts find the session's Prefect server, not a new one."""
    workspace.prefect_home.symlink_to(served.workspace.prefect_home)


# Playwright keeps an event loop running, which must not outlast these tests.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.getenv("CI") else pytest.skip)("There is no chromium on PATH.")
    expect.set_options(timeout=PATIENCE_MS // 8)
    with sync_playwright() as playwright:
        program = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        context = program.new_context(viewport={"width": 1280, "height": 800})
        context.set_default_timeout(PATIENCE_MS)
        context.new_page()  # slow to make, so the tests take turns with it
        yield context
        program.close()


class Tab:
    def __init__(self, page, url):
        self.page, self.url = page, url

    def __call__(self, selector):
        return self.page.locator(selector)

    def open(self, path):
        self.page.goto(self.url + path)
        return self.settle()

    def press(self, *keys):
        """As a person does who looks at the screen between keys."""
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def answer(self, key, text):
        self.press(key)
        self("#ask textarea").fill(text)
        self.press("Enter")

    def settle(self):
        self.page.wait_for_selector("body[aria-busy=false]")
        return self

    def wait_for_job(self):
        expect(self("#job h2")).not_to_contain_text("running", timeout=PATIENCE_MS)
        assert "finished" in self("#job h2").text_content(), self("#job").text_content()


@pytest.fixture
def new_tab(browser):
    """Every test also proves that no script failed, and that nothing was asked of another host."""
    faults, requests, tabs = [], [], []
    listeners = {
        "weberror": lambda fault: faults.append(fault.error),
        "request": lambda request: requests.append(request.url),
    }
    for event, listener in listeners.items():
        browser.on(event, listener)

    def new_tab(url):
        tabs.append(Tab(browser.new_page() if tabs else browser.pages[0], url))
        return tabs[-1]

    yield new_tab
    for event, listener in listeners.items():
        browser.remove_listener(event, listener)
    for page in browser.pages[1:]:
        page.close()
    assert not faults
    assert all(url.startswith("http://127.0.0.1:") for url in requests)


@pytest.fixture
def tab(new_tab, studio):
    return new_tab(studio)
