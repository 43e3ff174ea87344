"""A final, and a backup, beside a real server."""

import logging
import zipfile
from types import SimpleNamespace

import pytest

from arena import ArenaError, InputError, League
from arena.api import backup, ladder
from arena.api.entrants import choose_entrants
from arena.server import intake
from tests.processes import wait_for
from tests.web.conftest import applications
from tests.web.servers import SOUND, Visitor, with_build


def ladder_matches(arena):
    return arena.league.results(1).status().matches_done


def send(client, content, filename="bot.py"):
    sent = client.post(f"/api/uploads?filename={filename}", data=content, headers=client.bearer)
    assert sent.status_code == 202
    return sent.json["upload"]


def test_the_ladder_waits_for_a_final_through_a_restart_and_carries_on_after_a_kill(arena, serve):
    arena.write("arena.toml", 'workers = 1\nmove_time = "5s"\nstart_time = "60s"')
    arena.enter("sample:random")
    server = serve("--game", "dilemma", "--rule", "rounds=2", "--boards", 1)
    ada = Visitor(server, arena.league.invite("Ada")[0].link)
    ada.outcome(ada.send(SOUND))
    wait_for(lambda: ada.standings().get("Ada", {}).get("matches"))

    slow = ada.send(with_build("sleep 1"), "bot.zip")
    wait_for(lambda: ada.state(slow)["state"] == "trying")
    trial = server.children("take_in")[-1]
    trial.suspend()  # So that the upload still waits when the final starts.
    final = arena.start("run", "--top", 2, "--title", "Final", "--for", "1h")
    wait_for(lambda: not server.children("play"))
    trial.resume()
    wait_for(lambda: len(arena.league.tournaments()) == 2)
    assert ada.state(slow)["version"] == 2
    results = arena.league.results(2)
    assert {row.bot: row.version for row in results.leaderboard()} == {"Ada": 2, "random": 1}
    assert results.status().game == "dilemma"
    assert "already running" in arena("run", status=1).stderr

    paused_at = ladder_matches(arena)
    server.stop()
    server.start()
    played = results.status().matches_done
    wait_for(lambda: results.status().matches_done > played + 1)
    assert ladder_matches(arena) == paused_at and not server.children("play")
    assert "Play has stopped" not in ada.get("/").words

    final.kill()
    assert "Ada qualified with version 1, and plays version 2" in final.communicate()[1]
    wait_for(lambda: ladder_matches(arena) > paused_at)
    arena("resume", "--matches", 1)
    arena("gauntlet", "--for", "1s")
    assert server.log().count("The ladder waits") == 3  # Not for the gauntlet.
    paused_at = ladder_matches(arena)
    wait_for(lambda: ladder_matches(arena) > paused_at)


def test_a_final_tries_the_waiting_uploads_itself_when_no_server_runs(arena, sandboxed):
    sites = applications(arena.folder)
    site = next(sites)(unpacked_size="1MB")
    arena.enter("sample:random")
    ada, bo = site.visitor("Ada"), site.visitor("Bo")
    intake.take_in(site.contest, send(ada, SOUND))
    send(ada, SOUND + "# version 2")
    send(bo, SOUND + "#" * 2**21)
    sites.close()
    assert [author.waiting for author in arena.league.authors() if author.author] == [1, 1]

    arena("run", "Ada@1", "random@1", "--matches", 1)
    assert [author.waiting for author in arena.league.authors() if author.author] == [1, 1]
    assert "The upload for Bo was refused" in arena("run", "--matches", 1).stderr
    rows = arena.league.results().leaderboard()
    assert {row.bot: row.version for row in rows} == {"Ada": 2, "random": 1}


def test_a_rehearsal_does_not_change_who_qualifies_from_the_ladder(tmp_path, sandboxed, caplog):
    sites = applications(tmp_path)
    site = next(sites)()
    league, folder = site.league, site.contest.folder
    for name in "abc":
        league.submit("sample:random", name=name, check=False)

    def qualifiers():
        caplog.clear()
        with caplog.at_level(logging.INFO, logger="arena"):
            return [entrant.name for entrant in choose_entrants(folder, bots=(), top=3)]

    league.resume(matches=3)
    league.run("a", "b", matches=1)
    assert qualifiers() == ["a", "b", "c"] and "tournament 1, the ladder" in caplog.text
    sites.close()  # With no server, one final follows from another.
    assert qualifiers() == ["a", "b"] and "tournament 2 qualify" in caplog.text
    league.resume(tournament=1, matches=1)
    assert qualifiers() == ["a", "b", "c"]


def test_only_a_rated_tournament_makes_the_ladder_wait(application):
    lock = application().contest.folder.lock
    with lock.hold_for_ladder(), lock.hold_for_gauntlet():
        assert not lock.is_wanted()
    with lock.hold():
        assert lock.is_wanted()


def test_a_final_says_why_an_upload_holds_it_up(application, monkeypatch, caplog):
    site = application()
    upload = send(site.visitor("Ada"), SOUND)
    with monkeypatch.context() as patch, pytest.raises(ArenaError):
        patch.setattr(intake, "full_disk", lambda *_: "temporary files")
        intake.take_in(site.contest, upload)
    monkeypatch.setattr(ladder, "_EXPLAIN_AFTER", 0)
    clock = SimpleNamespace(
        time=lambda: 0, monotonic=lambda: 0, sleep=lambda _: intake.refuse(site.contest, upload, "")
    )
    monkeypatch.setattr(ladder, "time", clock)
    ladder.wait_for_uploads(site.contest.folder)
    for words in ("1 upload: Ada", "temporary files is full", "name each bot with its version"):
        assert words in caplog.text


def test_a_backup_of_a_league_in_play_unpacks_to_one_that_plays_on(arena, serve, tmp_path):
    arena.enter("sample:random")
    server = serve()
    ada, bo = [Visitor(server, invitation.link) for invitation in arena.league.invite("Ada", "Bo")]
    ada.outcome(ada.send(with_build("echo made > product"), "bot.zip"))
    wait_for(lambda: ladder_matches(arena))
    bo.send(with_build("sleep 1"), "bot.zip")
    file = arena.league.backup(tmp_path / "copy.zip")
    server.stop()
    assert file.stat().st_mode & 0o077 == 0
    with zipfile.ZipFile(file) as archive:
        archive.extractall(tmp_path / "restored")
    restored = League(tmp_path / "restored")
    assert next(restored.results().export()).bots
    rows = restored.run(rounds=1).leaderboard()
    assert {row.bot: row.faults for row in rows} == {"Ada": 0, "Bo": 0, "random": 0}


def test_a_backup_starts_again_if_an_upload_is_settled_under_it(application, tmp_path, monkeypatch):
    site = application()
    upload, copy = send(site.visitor("Ada"), SOUND), backup._copy
    monkeypatch.setattr(
        backup, "_copy", lambda *paths: intake.take_in(site.contest, upload) or copy(*paths)
    )
    with zipfile.ZipFile(site.league.backup(tmp_path / "copy.zip")) as archive:
        archive.extractall(tmp_path / "restored")
    restored = League(tmp_path / "restored")
    assert [(author.version, author.waiting) for author in restored.authors()] == [(1, 0)]
    assert restored.check("Ada").passed


def test_a_backup_replaces_only_an_earlier_one(arena):
    with pytest.raises(InputError, match="no league"):
        arena.league.backup(arena.folder / "copy.zip")
    arena.for_two()
    arena.enter("sample:random")
    for _ in range(2):
        assert "copy.zip" in arena.read("backup", arena.folder / "copy.zip")
    with zipfile.ZipFile(arena.folder / "copy.zip") as archive:
        assert {"arena.toml", "game.py", ".arena/league.db"} <= set(archive.namelist())
    for name in ("game.py", ".", "nowhere/copy.zip", ".arena/copy.zip"):
        with pytest.raises(InputError):
            arena.league.backup(arena.folder / name)
    assert not list(arena.folder.glob(".draft-*"))
