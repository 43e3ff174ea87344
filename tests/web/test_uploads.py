"""The limits on uploads, and what becomes of one in its trial."""

import io
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from arena.api.entering.trial import Checkup
from arena.server import intake, uploads
from tests.web.servers import SOUND, archive, with_build


def send(client, content=SOUND, filename="bot.py"):
    query = {"filename": filename}
    return client.post("/api/uploads", query_string=query, data=content, headers=client.bearer)


def settle(site, client, content=SOUND, filename="bot.py"):
    number = send(client, content, filename).json["upload"]
    intake.take_in(site.contest, number)
    return client.get(f"/api/uploads/{number}").json


def refusal(answer):
    return answer.status_code, answer.json["error"]


@pytest.fixture
def in_trial(monkeypatch):
    """Every bot passes its trial at once, during which the functions in this list are called."""
    events = []

    def try_bots(setup, bots):
        while events:
            events.pop()()
        return [Checkup(bots[0].name, None, 1, 0, 1)]

    monkeypatch.setattr(intake, "try_bots", try_bots)
    return events


def test_a_refusal_gives_the_real_reason_and_the_last_good_version_stays(application):
    site = application()
    ada = site.visitor("Ada")
    assert settle(site, ada)["version"] == 1
    raising = SOUND.replace("turn.legal[-1]", "__import__('json').loads('<b>')")
    error = settle(site, ada, raising)["error"]
    assert 'File "/bot/bot.py", line 4' in error and "JSONDecodeError" in error
    assert f"{sys.base_prefix}/" not in error and error.endswith("Ada@1, stays.")
    assert "&lt;b&gt;" in ada.get("/me").text
    assert site.league.authors()[0].error == error
    error = settle(site, ada, with_build("echo no such header; exit 1"), "bot.zip")["error"]
    assert "Its build" in error and "no such header" in error
    assert [row.version for row in site.league.bots()] == [1]
    assert list(uploads.folder_of(site.contest).iterdir()) == []


def test_a_trial_is_of_the_tournaments_game_whatever_the_settings_now_say(application, caplog):
    application()
    site = application(game="blotto", move_time="4s")
    assert "differ and are not used: move_time, game, rules." in caplog.text
    assert settle(site, site.visitor("Ada"), SOUND.replace("turn.legal[-1]", "'C'"))["version"] == 1


def test_an_author_takes_no_other_name(application, in_trial):
    site = application()
    site.league.submit("sample:random", check=False)
    named = archive({"bot.py": SOUND, "bot.toml": 'name = "random"'})
    assert settle(site, site.visitor("Ada"), named, "../../random.zip")["bot"] == "Ada"
    sources = {row.bot: row.source for row in site.league.bots()}
    assert sources == {"Ada": "upload:random.zip", "random": "sample:random"}


@pytest.mark.parametrize("name", ["бот.py", "C:\\me\\a b.py", ".py".rjust(303, "x"), "a\0\n.py"])
def test_a_file_may_have_any_name(application, in_trial, name):
    site = application()
    assert settle(site, site.visitor("Ada"), SOUND, name)["state"] == "accepted"


def test_an_upload_is_settled_once(application, in_trial):
    site = application()
    ada = site.visitor("Ada")
    in_trial.append(lambda: intake.take_in(site.contest, 1))  # As a killed server's child may.
    assert settle(site, ada) | {"upload": 1} == {
        "upload": 1,
        "state": "accepted",
        "bot": "Ada",
        "version": 1,
        "new": True,
        "error": None,
        "member": "Ada",
    }
    assert settle(site, ada, SOUND + "#")["version"] == 2
    intake.take_in(site.contest, 1)
    assert site.league.bots()[0].version == 2


def test_going_back_enters_the_earlier_code_again(application, in_trial):
    site = application()
    ada = site.visitor("Ada")
    settle(site, ada)
    first = site.league.bots()[0].hash
    assert settle(site, ada)["new"] is False
    settle(site, ada, SOUND + "#")
    answers = [ada.post(f"/me/versions/{n}/go-back", data={"token": ada.token}) for n in (2, 3, 1)]
    assert [answer.status_code for answer in answers] == [400, 404, 303]
    intake.take_in(site.contest, 4)
    assert [(row.version, row.hash) for row in site.league.bots()] == [(3, first)]


def test_the_organiser_has_the_last_word_even_during_a_trial(application, in_trial):
    site = application()
    ada = site.visitor("Ada")
    settle(site, ada)
    in_trial.append(lambda: site.league.rename("Ada", "Countess"))
    assert settle(site, ada, SOUND + "#")["version"] == 2
    in_trial.append(lambda: site.league.retire("Countess"))
    assert "has retired your bot" in settle(site, ada, SOUND + "##")["error"]
    assert send(ada).status_code == 403
    assert ada.post("/me/versions/1/go-back", data={"token": ada.token}).status_code == 403
    assert [(row.bot, row.version, row.active) for row in site.league.bots()] == [
        ("Countess", 2, False)
    ]


def test_size_limits(application, in_trial):
    site = application(upload_size="2KB", unpacked_size="4KB", author_disk="5KB")
    ada, too_large = site.visitor("Ada"), "an upload may be 2 KB at most"
    for size in (2049, 100_000):
        status, error = refusal(send(ada, "#" * size))
        assert status == 413 and too_large in error
        form = {"token": ada.token, "file": (io.BytesIO(b"#" * size), "bot.py")}
        assert too_large in ada.post("/me/uploads", data=form).text
    assert refusal(send(ada, "")) == (400, "bot.py is empty.")
    assert "Choose a file" in refusal(send(ada, SOUND, ".."))[1]
    assert "may hold 4 KB" in settle(site, ada, archive({"bot.py": "#" * 5000}), "a.zip")["error"]
    assert settle(site, ada, SOUND.ljust(2048))["version"] == 1
    small_when_packed = archive({"bot.py": SOUND.ljust(4000)})
    assert "2 KB of your 5 KB" in settle(site, ada, small_when_packed, "a.zip")["error"]
    assert settle(site, ada, SOUND.ljust(2047))["version"] == 2
    status, error = refusal(send(ada, SOUND.ljust(2046)))
    assert status == 413 and "4 KB of your 5 KB" in error
    assert list(uploads.folder_of(site.contest).iterdir()) == []


def test_a_build_counts_toward_the_disk(application):
    site = application(author_disk="50KB")
    swelling = with_build("head -c 60000 /dev/zero > table")
    assert "of your 50 KB" in settle(site, site.visitor("Ada"), swelling, "bot.zip")["error"]


def test_one_waits_at_a_time_even_if_several_come_at_once(application):
    site = application()
    ada, clients = site.visitor("Ada"), [site.visitor() for _ in range(6)]
    for client in clients:
        client.bearer = ada.bearer
    with ThreadPoolExecutor(6) as threads:
        assert (
            sorted(answer.status_code for answer in threads.map(send, clients)) == [202] + [429] * 5
        )
    assert len(list(uploads.folder_of(site.contest).iterdir())) == 1
    assert send(site.visitor("Bo")).status_code == 202


def test_the_daily_limit_ends_after_a_day(application, monkeypatch):
    ada = application(uploads_per_day=2, uploads_waiting=9).visitor("Ada")
    assert [send(ada).status_code for _ in range(2)] == [202, 202]
    status, error = refusal(send(ada))
    assert status == 429 and "2 uploads a day" in error
    monkeypatch.setattr(uploads, "time", SimpleNamespace(time=lambda: time.time() + 86401))
    assert send(ada).status_code == 202


def test_after_closing_only_what_came_in_time_is_tried(application, in_trial):
    site = application(closes="2999-01-01 12:00 Asia/Tokyo")
    ada = site.visitor("Ada")
    assert "Tue 1 Jan 2999, 12:00 JST (UTC+09:00)" in ada.get("/").text
    assert send(ada).status_code == 202
    site = application(closes="2020-01-01T12:00Z")
    closed = "Uploads closed on Wed 1 Jan 2020, 12:00 UTC."
    assert refusal(send(site.visitor("Bo"))) == (403, closed)
    intake.take_in(site.contest, 1)
    assert [row.bot for row in site.league.bots()] == ["Ada"]
