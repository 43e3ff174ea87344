"""A season from sign-up to the final, in each browser, behind nginx and under a sub-path."""

import json
import zipfile
from contextlib import suppress

import pytest

from arena import League
from tests.browsers import LAPTOP, browser, firefox, fits, page  # noqa: F401
from tests.processes import wait_for
from tests.scripts import sdk_bot
from tests.web.people import CODE, PASSWORD
from tests.web.proxy import documented_snippet, nginx  # noqa: F401

PHONE = {"width": 390, "height": 844}
FLAGS = ("--join-code", CODE, "--team-size", 2, "--boards", 20, "--workers", 1)


class Person:
    """Uses the site in a tab of either browser. Each page that they read must fit both screens."""

    def __init__(self, tab, url, size):
        self.tab = tab
        self.url = url
        self.size = size

    def open(self, path):
        self.tab.evaluate(f"location.href = {json.dumps(self.url + path)}")

    def text(self, selector="main"):
        """The element's words, or nothing while there is no such element."""
        element = f"document.readyState === 'complete' && document.querySelector('{selector}')"
        with suppress(Exception):  # A page that is being left cannot answer.
            return " ".join((self.tab.evaluate(f"({element})?.textContent") or "").split())
        return ""

    def reads(self, words, selector="main"):
        wait_for(lambda: words in self.text(selector), seconds=120)
        for size in (PHONE, LAPTOP, self.size):
            self.tab.set_viewport_size(size)
            assert fits(self.tab), (words, size)

    def fills_in(self, form, **fields):
        for name, value in fields.items():
            self.tab.evaluate(f"document.querySelector('{form} #{name}').value = {value!r}")
        self.tab.click(f"{form} button")

    def sends(self, name, code):
        file = f"new File([{json.dumps(code)}], {json.dumps(name)})"
        self.tab.evaluate(
            f"(files => {{ files.items.add({file});"
            " document.querySelector('#file').files = files.files; })(new DataTransfer())"
        )
        self.tab.click("#send button:enabled")

    def signs_out(self):
        self.tab.click("#sign-out button")
        self.reads("Sign in", "h1")


def sign_up_as_a_team(person):
    """Ada signs up, invites Bo and leaves. Bo joins at the same computer."""
    person.open("/")
    person.reads("Play begins when there are two")
    person.tab.click("#sign-up-link")
    person.reads("Join code")
    person.fills_in("#sign-up", code=CODE, name="Ada", password=PASSWORD)
    person.reads("You have no bot yet")
    person.open("/me/account")
    person.reads("Your team")
    person.tab.click("#team button.primary")
    person.reads("/join#", "#team-link")
    link = person.text("#team-link")
    person.signs_out()

    person.open(link.removeprefix(person.url))
    person.reads("Join the team of Ada?")
    person.fills_in("#join", name="Bo", password=PASSWORD)
    person.reads("Signed in as Bo")


def upload_test_and_enter(person):
    person.sends("first.py", sdk_bot("return int(self.rng.random() < 0.2)"))
    person.reads("playing first.py is version 1 sent by Bo")
    person.open("/me/tests")
    person.reads("Your tests", "h1")
    person.sends("second.py", sdk_bot("return int(self.rng.random() < 0.9)"))
    person.reads("It earns more than version 1")
    person.tab.click("#replays td a")
    person.reads("Back to the test")
    person.tab.click("main > p:last-child a")
    person.reads("Test of second.py")
    person.tab.click("#enter")
    person.reads("playing second.py is version 2")


def watch_the_final(person, arena):
    person.open("/")
    person.reads("Ada@2", "#standings")
    arena("run", "--top", 2, "--title", "Final", "--until-settled")
    person.reads("Final. The winner is Ada", "#standings")  # The open page follows by itself.
    person.tab.click(".outcome a")
    person.reads("Final", ".within")
    person.tab.click("td.name a")
    person.reads("Matches", "#matches")
    person.tab.click("#matches td a")
    person.reads("Match", "h1")
    person.tab.click("#replays a")
    person.reads("board 1")
    person.open("/tournaments")
    person.reads("This is the ladder")


@pytest.mark.parametrize(
    ("tab", "size", "sub_path"), [("page", PHONE, "kept"), ("firefox", LAPTOP, "stripped")]
)
def test_from_signing_up_to_the_final(request, nginx, arena, serve, tab, size, sub_path):  # noqa: F811
    arena.for_two(moves=14)  # Enough that games seldom repeat.
    arena.enter("sample:random")
    server = serve("--url", nginx.url, *FLAGS)
    with nginx.running(documented_snippet(sub_path, server)):
        person = Person(request.getfixturevalue(tab), nginx.url, size)
        sign_up_as_a_team(person)
        upload_test_and_enter(person)
        watch_the_final(person, arena)

        person.open("/me")
        person.reads("Signed in as Bo")
        person.signs_out()
        person.fills_in("#by-password", name="Ada", password=PASSWORD)
        person.reads("Signed in as Ada")
        person.tab.goto("about:blank")

    backup = arena.league.backup(arena.temporary / "season.zip")
    with zipfile.ZipFile(backup) as zipped:
        zipped.extractall(arena.temporary / "restored")
    restored = League(arena.temporary / "restored")
    assert [(row.bot, row.version) for row in restored.results(2).leaderboard()] == [
        ("Ada", 2),
        ("random", 1),
    ]
