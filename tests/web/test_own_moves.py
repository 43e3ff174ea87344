"""What an author, and nobody else, is shown beside their own bot's moves."""

import json

import pytest

from tests.browsers import PHONE, browser, fits, page, texts  # noqa: F401
from tests.conftest import make_arena
from tests.pages import readable
from tests.processes import wait_for
from tests.scripts import sdk_bot
from tests.web.servers import SETTINGS, Server, Visitor


def chatty(name):
    return sdk_bot(
        f"global n; n += 1; print('<b>{name} thinks', n, sys.prefix)", "import sys\nn = 0"
    )


def made(author, address):
    """The answer to a request for a file, once the site has stopped asking for patience."""
    return wait_for(lambda: (answer := author.get(address)).status != 202 and answer, 120)


@pytest.fixture(scope="module")
def contest(tmp_path_factory, sandboxed):
    """A served contest in which ada and bob have played, and cy has no bot."""
    for arena in make_arena(tmp_path_factory.mktemp("league")):
        arena.write("arena.toml", SETTINGS)
        server = Server(arena.folder, "--test-time", "1s", environment=arena.environment)
        try:
            links = {name: arena.league.invite(name)[0].link for name in ("ada", "bob", "cy")}
            authors = {name: Visitor(server, link) for name, link in links.items()}
            for name in ("ada", "bob"):
                assert authors[name].outcome(authors[name].send(chatty(name)))["version"] == 1
            wait_for(arena.matches_done)
            yield arena, server, authors, links
        finally:
            server.stop()
        assert "Traceback" not in server.log()


def test_an_author_gets_the_notes_and_files_of_their_own_seat_only(contest):
    arena, server, authors, _ = contest
    [own] = authors["ada"].get("/me/matches/1/1/notes?leg=2").json()["seats"]
    assert own["seat"] == arena.league.results().game(leg=2).bots.index("ada")
    assert [(note["after"], note["text"]) for note in own["notes"]] == [
        (0, "<b>ada thinks 1 ..."),
        (2, "<b>ada thinks 2 ..."),
    ]
    for other in (authors["cy"], Visitor(server)):
        assert other.get("/me/matches/1/1/notes?leg=2").json() == {"seats": []}
    assert "thinks" not in readable(authors["ada"].get("/matches/1/1").text)

    address = own["file"] + "&after=2"
    assert authors["bob"].get(address).status == authors["cy"].get(address).status == 404
    assert Visitor(server).get(address).status == 401
    assert "not asked" in made(authors["ada"], own["file"] + "&after=1").words
    for query in ("leg=9", "tournament=7", "tournament=x"):
        assert authors["ada"].get(f"/me/matches/1/1/notes?{query}").status == 404
    file = made(authors["ada"], address).text
    assert "bob" not in file
    assert {message.get("seat") for message in json.loads(file)["messages"]} == {own["seat"], None}
    arena.write("mine.py", chatty("she"))
    done = arena("debug", arena.write("1-2-1-2.move", file), "mine.py")
    assert "she thinks 2" in done.stdout and "what was played" in done.stdout


def test_a_tests_replay_has_the_notes_of_the_tested_bot(contest):
    _, _, authors, _ = contest
    test = authors["ada"].send_test(chatty("the candidate")).json()["test"]
    address = f"/me/tests/{test}/matches/1/1/notes"
    wait_for(lambda: authors["ada"].get(address).status == 200, 120)
    seats = authors["ada"].get(address).json()["seats"]
    assert [own["notes"][0]["text"] for own in seats] == ["<b>the candidate thinks 1 ..."]
    file = seats[0]["file"] + "&after=0"
    assert made(authors["ada"], file).json()["decisions"]
    assert authors["bob"].get(address).status == authors["bob"].get(file).status == 404


def test_the_replay_shows_each_note_beside_its_move_and_only_to_its_author(contest, page):  # noqa: F811
    _, server, _, links = contest
    page.set_viewport_size(PHONE)

    def open_first_step():
        page.goto(f"{server.url}/matches/1/1")
        page.wait_for_selector("#controls button")
        page.keyboard.press("ArrowRight")

    with page.expect_response("**/notes?leg=1"):
        open_first_step()
    assert "thinks" not in page.inner_text("main") and not page.locator("#own-moves").count()

    page.goto(links["bob"], wait_until="commit")
    page.click("#without-password button")
    page.wait_for_url(f"{server.url}/me")
    open_first_step()
    page.wait_for_selector("#own-moves >> text=<b>bob thinks 1")
    page.keyboard.press("ArrowRight")
    page.wait_for_selector("#own-moves >> text=<b>bob thinks 2")
    assert len(texts(page, "#own-moves pre")) == 1 and fits(page)
    with page.expect_download() as download:
        page.click("#own-moves a")
    assert download.value.suggested_filename == "1-1-1-2.move"
    # Chromium reports a download as a request that failed.
    page.trouble[:] = [trouble for trouble in page.trouble if "/move?" not in str(trouble)]
    page.keyboard.press("f")
    assert not page.is_visible("#own-moves")
