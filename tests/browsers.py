"""Real browsers, as fixtures. A test module imports those that it uses."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress

import pytest

from tests.processes import wait_for

PHONE, LAPTOP = {"width": 375, "height": 667}, {"width": 1366, "height": 650}
_KEYS = {"ArrowLeft": "\ue012", "ArrowRight": "\ue014", "End": "\ue010", "Enter": "\ue007"}
_LOCAL = ("file:", "data:", "http://127.0.0.1:", "https://127.0.0.1:", "http://localhost:")


def _program(*names):
    """The path of the first of these that is installed. Skips the test if none is."""
    for name in names:
        if path := shutil.which(name):
            return path
    return pytest.skip(f"{names[0]} is not on the PATH")


@pytest.fixture(scope="module")
def browser():
    path = _program("chromium", "chromium-browser")
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A tab of Chromium.

    It fails the test on a console message, a failed request, or a request to another host.
    A test that expects one, such as an HTTP error, checks `page.trouble` and clears it.
    """
    page = browser.new_page(viewport=LAPTOP, ignore_https_errors=True)  # For our own nginx.
    page.trouble = trouble = []

    def check_is_local(request):
        if not request.url.startswith(_LOCAL):
            trouble.append(request.url)

    def note_failure(request):
        """Leaving a page cancels whatever its scripts are still fetching, which is no failure."""
        if (request.resource_type, request.failure) != ("fetch", "net::ERR_ABORTED"):
            trouble.append(request.url)

    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("requestfailed", note_failure)
    page.on("request", check_is_local)
    yield page
    page.close()
    assert trouble == [], trouble


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def fits(page):
    """Whether the page needs no scrolling sideways."""
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def in_view(page, selector):
    """Whether all that the selector finds, which must be something, shows without scrolling."""
    size = page.viewport_size
    boxes = [element.bounding_box() for element in page.locator(selector).all()]
    return bool(boxes) and all(
        0 <= box["x"] <= size["width"] - box["width"]
        and 0 <= box["y"] <= size["height"] - box["height"]
        for box in boxes
    )


class Firefox:
    """One tab, driven by WebDriver BiDi, since Playwright cannot open a page in Debian's build."""

    def __init__(self, socket):
        self.trouble = []
        self._socket = socket
        self._sent = 0
        self._call("session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._tab = self._call("browsingContext.create", type="tab")["context"]

    def _call(self, method, **params):
        self._sent += 1
        self._socket.send(json.dumps({"id": self._sent, "method": method, "params": params}))
        while (answer := json.loads(self._socket.recv(timeout=120)))["type"] == "event":
            self.trouble.append(answer["params"]["text"])
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def set_viewport_size(self, size):
        self._call("browsingContext.setViewport", context=self._tab, viewport=size)

    def evaluate(self, expression):
        expression = f"JSON.stringify(({expression}) ?? null)"
        tab = {"context": self._tab}
        outcome = self._call(
            "script.evaluate", expression=expression, target=tab, awaitPromise=False
        )
        assert outcome["type"] == "success", outcome
        return json.loads(outcome["result"]["value"])

    def text_content(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)})?.textContent")

    def wait_for_selector(self, selector):
        """Wait for the element, and for the page's styles and pictures, which move things."""
        is_present = f"document.querySelector({json.dumps(selector)}) !== null"

        def is_ready():
            with suppress(AssertionError):  # A page that is being left cannot answer.
                return self.evaluate(f"document.readyState === 'complete' && {is_present}")

        wait_for(is_ready)

    def _act(self, device, *actions):
        source = {"type": device, "id": device, "actions": actions}
        self._call("input.performActions", context=self._tab, actions=[source])

    def press(self, key):
        value = _KEYS.get(key, key)
        self._act("key", {"type": "keyDown", "value": value}, {"type": "keyUp", "value": value})

    def click(self, selector):
        self.wait_for_selector(selector)
        element = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{element}.scrollIntoView({{block: 'center'}})")
        box = self.evaluate(f"{element}.getClientRects()[0]")
        middle = {"x": int(box["x"] + box["width"] / 2), "y": int(box["y"] + box["height"] / 2)}
        clicks = ({"type": type_, "button": 0} for type_ in ("pointerDown", "pointerUp"))
        self._act("pointer", {"type": "pointerMove", **middle}, *clicks)


@pytest.fixture
def firefox(tmp_path_factory):
    """A tab of Firefox, which is slow to start. A console message or an error fails the test."""
    path = _program("firefox-esr", "firefox")
    client = pytest.importorskip("websockets.sync.client", reason="websockets is not installed")
    profile = tmp_path_factory.mktemp("firefox")
    # With no proxy and no names to look up, it cannot call its makers' servers.
    (profile / "user.js").write_text(
        'user_pref("network.proxy.type", 0);\nuser_pref("network.dns.disabled", true);\n'
    )
    with subprocess.Popen(
        [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"],
        env={**os.environ, "HOME": str(profile)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
    ) as process:
        try:
            address = next(filter(None, (re.search(r"ws://\S+", line) for line in process.stderr)))
            with client.connect(f"{address[0]}/session", proxy=None, max_size=None) as socket:
                tab = Firefox(socket)
                yield tab
                assert tab.trouble == []
        finally:
            os.killpg(process.pid, signal.SIGKILL)
