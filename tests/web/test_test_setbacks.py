"""Private tests that are stopped, interrupted, or failed by the server itself."""

import re
from types import SimpleNamespace

import pytest

from arena.bots.copies import BotCopies
from arena.server import supervisor
from arena.server.private_tests import play, preparers, retries
from arena.server.private_tests.preparation import prepare_test
from arena.store.private_tests import PrivateTests
from tests.web.servers import SOUND


class Build:
    """Stands for the process that prepares a test. It runs until it is dismissed."""

    started = 0
    code = None

    def exit_code(self):
        return self.code

    def dismiss(self):
        self.code = 0

    def wait(self):
        pass


@pytest.fixture
def queued(application, monkeypatch, tmp_path):
    """A site on which Ada has used her quota for one test, and the server's means to play it."""
    site = application(tests_per_day=1)
    ada = site.visitor("Ada")
    site.league.submit("sample:random", name="Ada", check=False)
    monkeypatch.setattr(retries, "_PAUSE", 0)
    monkeypatch.setattr(play, "_LOOK_EVERY", 0)

    def send():
        return ada.post("/api/tests?filename=-my bot.py", data=SOUND, headers=ada.bearer)

    send()
    with site.contest.folder.database() as database:
        live = play.LiveTests(site.contest, database, BotCopies(tmp_path / "copies"))
        yield SimpleNamespace(
            contest=site.contest,
            database=database,
            live=live,
            ada=ada,
            send=send,
            state=lambda: PrivateTests(database).get(1).state,
        )
        live.close()


def test_a_build_that_is_stopped_ends_and_is_charged_once(queued, monkeypatch):
    monkeypatch.setattr(preparers, "Child", lambda *_: Build())
    building = preparers.Preparers(queued.contest)
    building.tend(queued.database)
    queued.ada.post("/me/tests/1/stop", data={"token": queued.ada.token})
    for _ in range(2):
        building.tend(queued.database)
    assert not building.children()
    [(author, seconds)] = queued.live.follow_the_league()
    assert author == 1 and seconds > 0 and queued.live.follow_the_league() == []


def test_builds_end_and_wait_during_a_final(queued, monkeypatch):
    builds = []
    monkeypatch.setattr(preparers, "Child", lambda *_: builds.append(Build()) or builds[-1])
    watching = supervisor.Supervisor(queued.contest)
    watching._preparers.tend(queued.database)
    ticks = [True, False, False]
    watching._ending = SimpleNamespace(is_set=lambda: not ticks, wait=lambda _: ticks.pop())
    with queued.contest.folder.lock.hold():
        watching._watch()
    assert [build.code for build in builds] == [0] and queued.state() == "queued"


@pytest.mark.parametrize("stage", ["queued", "playing"])
def test_the_servers_failure_costs_no_test(queued, monkeypatch, stage):
    def failing(*_):
        raise OSError("It failed.")

    building = preparers.Preparers(queued.contest)
    monkeypatch.setattr(
        preparers, "Child", lambda *_: SimpleNamespace(started=0, exit_code=lambda: 1)
    )
    monkeypatch.setattr(play, "LiveTest", failing)
    if stage == "playing":
        prepare_test(queued.contest, 1)

    def state_after_failures(disk_that_is_full):
        monkeypatch.setattr(retries, "full_disk", lambda _: disk_that_is_full)
        for _ in range(10):
            building.tend(queued.database)
            queued.live.follow_the_league()
        return queued.state()

    assert state_after_failures(disk_that_is_full="the league") == stage
    assert state_after_failures(disk_that_is_full=None) == "abandoned"
    assert "Enter it" in queued.ada.get("/me/tests/1").text
    assert queued.send().json["test"] == 2


def test_a_test_plays_on_after_one_failure(queued, monkeypatch):
    def failing(*_):
        raise OSError("It failed.")

    prepare_test(queued.contest, 1)
    queued.live.follow_the_league()
    first = queued.live.by_author()[1]
    monkeypatch.setattr(first, "next_match", failing)
    assert queued.live.next_match(first) is None
    queued.live.follow_the_league()
    assert queued.live.next_match(queued.live.by_author()[1])


def test_a_tests_file_comes_back_under_a_name_that_needs_no_quotes(queued):
    address = re.search(r'href="([^"]+)">Its code', queued.ada.get("/me/tests/1").text)[1]
    file = queued.ada.get(address)
    assert file.text == SOUND
    assert file.headers["Content-Disposition"] == "attachment; filename=_my_bot.py"
