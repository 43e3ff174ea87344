"""Real browsers, as fixtures. A test module imports those that it uses."""

import shutil

import pytest

PHONE, LAPTOP = {"width": 375, "height": 667}, {"width": 1366, "height": 650}
_LOCAL = ("file:", "data:", "http://127.0.0.1:", "http://localhost:")


def _playwright():
    module = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    return module.sync_playwright()


def _program(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    return pytest.skip(f"{names[0]} is not on the PATH")


@pytest.fixture(scope="module")
def browser():
    path = _program("chromium", "chromium-browser")
    with _playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """Fails the test on a console message, a failed request, or a request to another host.

    A test that expects one, such as an HTTP error, checks `page.trouble` and clears it.
    """
    page, trouble = browser.new_page(viewport=LAPTOP), []
    page.trouble = trouble
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.on("requestfailed", lambda request: trouble.append(request.url))
    page.on("request", lambda it: it.url.startswith(_LOCAL) or trouble.append(it.url))
    yield page
    page.close()
    assert trouble == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def fits(page):
    """Whether the page needs no scrolling sideways."""
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def in_view(page, selector):
    """Whether all that the selector finds, which must be something, shows without scrolling."""
    size, boxes = page.viewport_size, [it.bounding_box() for it in page.locator(selector).all()]
    return bool(boxes) and all(
        0 <= box["x"] <= size["width"] - box["width"]
        and 0 <= box["y"] <= size["height"] - box["height"]
        for box in boxes
    )
