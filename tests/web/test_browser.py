"""An author's first visit, in a real browser."""

from tests.browsers import LAPTOP, PHONE, browser, firefox, fits, page, texts  # noqa: F401
from tests.web.servers import SOUND

NAME = "<b>Maximiliana-Wolfeschlegelsteinhausenbergerdorff"


def upload(tab, text):
    file = {"name": "bot.py", "mimeType": "text/plain", "buffer": text.encode()}
    tab.set_input_files("#file", file)
    tab.click("#send button")


def test_from_a_link_to_a_replay(arena, serve, page):  # noqa: F811
    arena.enter("sample:random")
    server = serve("--upload-size", "2KB")
    page.set_default_timeout(90_000)
    page.set_viewport_size(PHONE)
    page.goto(arena.league.invite(NAME)[0].link, wait_until="commit")
    page.click("#without-password button")
    page.wait_for_url(f"{server.url}/me")
    assert texts(page, "h1") == [NAME]

    upload(page, "#" * 3000)
    assert "2 KB at most" in page.locator("#file").evaluate("input => input.validationMessage")
    upload(page, "raise ValueError('<u>no</u>')")
    page.wait_for_selector(".state.refused")
    assert "ValueError: <u>no</u>" in page.inner_text(".uploads pre")
    upload(page, SOUND)
    page.wait_for_selector(".state.playing")
    assert fits(page)

    page.click("nav >> text=Leaderboard")
    page.click("th >> text=Bot")
    page.click("th >> text=Bot")
    order, before = texts(page, "td.name bdi"), page.inner_text(".lede")
    page.wait_for_selector("tr.own")
    page.wait_for_function("old => document.querySelector('.lede').innerText != old", arg=before)
    assert texts(page, "td.name bdi")[0] == order[0] == "random"
    assert fits(page)

    page.click("tr.own a")
    page.click("#matches td a >> nth=0")
    page.click("#replays a")
    page.wait_for_selector("#controls button")
    for size in (PHONE, LAPTOP):
        page.set_viewport_size(size)
        for path in ("/matches/1/1", "/matches/1", "/matches", "/start", "/me/versions/1"):
            page.goto(server.url + path)
            assert fits(page), path


def test_signing_in_and_uploading_in_firefox(arena, serve, firefox):  # noqa: F811
    server = serve("--private")
    firefox.set_viewport_size(PHONE)
    firefox.goto(f"{server.url}/join")
    firefox.evaluate(f"location.href = '{arena.league.invite(NAME)[0].link}'")
    firefox.click("#without-password button")
    firefox.wait_for_selector("#file")
    firefox.evaluate(
        "(files => { files.items.add(new File(['1 / 0'], 'bot.py'));"
        " document.querySelector('#file').files = files.files; })(new DataTransfer())"
    )
    firefox.click("#send button")
    firefox.wait_for_selector(".state.refused")
    assert "ZeroDivisionError" in firefox.text_content(".uploads pre")
    assert firefox.text_content("h1") == NAME and fits(firefox)
