"""Uploads are tried under the ladder's limits, and the server's own failure costs none."""

import errno
import os
from types import SimpleNamespace

import pytest

from arena import ArenaError
from arena.api.entering.trial import BrokenTrial, try_bots
from arena.server import intake, trials, uploads
from arena.server.intake import Setbacks
from tests.processes import wait_for
from tests.web.servers import SOUND, archive, with_build

FULL = SimpleNamespace(
    f_frsize=4096, f_blocks=10**6, f_bfree=0, f_bavail=0, f_files=10**6, f_ffree=10**6
)


def queue(site, content=SOUND, filename="bot.py"):
    """Upload a file as Ada. Returns a function that gives the upload's state."""
    ada = site.visitor("Ada")
    sent = ada.post(f"/api/uploads?filename={filename}", data=content, headers=ada.bearer)
    return lambda: ada.get(f"/api/uploads/{sent.json['upload']}", headers=ada.bearer).json


def test_an_upload_waits_for_as_long_as_the_disk_is_full(application, monkeypatch):
    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    site = application()
    state = queue(site)
    for name, failure in (("os.statvfs", lambda _: FULL), ("shutil.copyfile", no_room)):
        with monkeypatch.context() as patch, pytest.raises((ArenaError, OSError)):
            patch.setattr(name, failure)
            intake.take_in(site.contest, 1, Setbacks(failures=100))
    assert state()["state"] == "trying"
    intake.take_in(site.contest, 1, Setbacks(failures=100))
    assert state()["state"] == "accepted"


def test_a_build_that_fails_as_the_disk_fills_is_not_blamed(application, monkeypatch):
    site = application()
    state = queue(site, with_build("exit 1"), "bot.zip")
    readings = [FULL, *[os.statvfs(site.league.folder)] * 2]
    with monkeypatch.context() as patch, pytest.raises(ArenaError, match="is full"):
        patch.setattr(os, "statvfs", lambda _: readings.pop())
        intake.take_in(site.contest, 1)
    assert state()["state"] == "trying"


@pytest.mark.parametrize("house_bot_too", [True, False])
def test_a_trial_that_keeps_breaking_is_blamed_on_the_upload_only_if_the_house_bots_works(
    application, monkeypatch, house_bot_too
):
    def breaking(setup, bots):
        if house_bot_too or bots != [setup.house]:
            return [BrokenTrial("it", "The game failed.", moves=0, slowest=None, move_time=1)]
        return try_bots(setup, bots)

    site = application()
    state = queue(site)
    monkeypatch.setattr(intake, "try_bots", breaking)
    with pytest.raises(ArenaError if house_bot_too else SystemExit):
        intake.take_in(site.contest, 1, Setbacks(failures=100 if house_bot_too else 0))
    assert state()["state"] == "trying"
    if not house_bot_too:
        intake.take_in(site.contest, 1, Setbacks(failures=2))
        assert "broke down 3 times" in state()["error"]


def test_a_trial_whose_process_fails_is_started_again_without_end(application, monkeypatch):
    site = application()
    state = queue(site)
    monkeypatch.setattr(trials, "_PAUSE_IF_FAILING", 0)
    watching = trials.Trials(site.contest)
    with site.contest.folder.database() as database:
        with monkeypatch.context() as patch:
            failed = SimpleNamespace(started=0, exit_code=lambda: 1)
            patch.setattr(trials, "Child", lambda *_: failed)
            for _ in range(50):
                watching.tend(database)
        wait_for(lambda: watching.tend(database) or not watching.children())
    assert state()["state"] == "accepted"


def test_an_upload_whose_file_is_lost_does_not_keep_its_author_from_sending_it(application):
    site = application()
    state = queue(site)
    next(uploads.folder_of(site.contest).iterdir()).unlink()
    intake.take_in(site.contest, 1)
    assert "Send it again" in state()["error"]


def test_trials_have_the_ladders_limits_and_not_the_games_defaults(application, tmp_path):
    league = tmp_path / "league"
    (league / "game.py").write_text(
        "from arena.games import dilemma\n"
        "class Hurried(dilemma.Dilemma):\n"
        "    name, move_time, bank = 'hurried', 0.002, 0.003\n"
    )
    (league / "arena.toml").write_text('game = "game.py"\n[rules]\nrounds = 2')
    application(move_time="7s", bank="9s")
    site = application()
    tells = SOUND.replace("return", "raise Exception(turn.move_ms, turn.bank_ms) #")
    state = queue(site, tells)
    intake.take_in(site.contest, 1)
    assert "(7000, 9000)" in state()["error"]


@pytest.mark.parametrize(
    ("filename", "content"),
    [
        ("bot.py", "import no_such_module"),
        ("bot.zip", archive({"notes.txt": "Nothing to run."})),
        ("bot.zip", archive({"bot.x": "", "bot.toml": 'run = "no-such-program bot.x"'})),
    ],
    ids=["module", "no script", "program"],
)
def test_a_refusal_advises_only_what_an_author_can_do_on_the_site(application, filename, content):
    site = application()
    state = queue(site, content, filename)
    intake.take_in(site.contest, 1)
    advice = state()["error"].lower()
    assert "install" not in advice and "folder" not in advice
    assert "zip" in advice or "bot.toml" in advice
