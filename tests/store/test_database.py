"""Migrations, damage, and the advice that goes with each error."""

import os
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from arena import ArenaError, League
from arena.api.folder import LeagueFolder
from arena.store import migration
from arena.store.database import Database
from arena.store.schema import MIGRATIONS
from tests.leagues import synthetic_league

SMALL = {"boards": 2, "rules": {"hands": 1}}


@pytest.fixture
def league(tmp_path):
    return synthetic_league(tmp_path, 5, 2, **SMALL)


@pytest.fixture
def released(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("format_1_samples.zip")) as archive:
        archive.extractall(tmp_path)
    return League(tmp_path)


def file_of(league):
    return league.folder / ".arena/league.db"


def format_of(path):
    with closing(sqlite3.connect(path)) as sqlite:
        return migration.format_of(sqlite)


def test_a_league_is_migrated_whole(league, monkeypatch):
    before = league.results().leaderboard()
    later = (
        "CREATE TABLE later (x);\nALTER TABLE matches ADD more;\nALTER TABLE bots ADD more;\n",
    )
    monkeypatch.setattr(migration, "MIGRATIONS", (*MIGRATIONS, later))
    assert league.results().leaderboard() == before
    with closing(sqlite3.connect(file_of(league))) as sqlite:
        assert sqlite.execute("SELECT count(*) FROM later").fetchone() == (0,)
    assert league.submit("sample:random", check=False)[0].version == league.bots()[0].version == 1
    monkeypatch.undo()
    with pytest.raises(ArenaError, match="newer arena"):
        league.results()


def test_a_backup_is_made_first(released):
    status = released.results().status()
    assert (status.games, format_of(file_of(released))) == (16, len(MIGRATIONS))
    assert format_of(released.folder / ".arena/league.db.format-1.backup") == 1


def test_nothing_is_migrated_under_a_run_but_all_can_be_read(released):
    with LeagueFolder(released.folder).lock.hold():
        rows = released.results().leaderboard()
        with pytest.raises(ArenaError, match=r"older format.*is running"):
            released.retire("slips")
        assert format_of(file_of(released)) == 1
    assert released.results().leaderboard() == rows and len(rows) == 3


def test_a_read_only_league_in_an_older_format_is_read(arena, sandboxed):
    with zipfile.ZipFile(Path(__file__).with_name("format_1.zip")) as archive:
        archive.extractall(arena.folder)
    folder = str(arena.folder)
    read_only = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", folder, folder, "--chdir", folder]
    assert "slips" in arena.start("leaderboard", prefix=read_only).communicate()[0]
    assert "can only be read" in arena.start("retire", "slips", prefix=read_only).communicate()[1]


@pytest.mark.parametrize("migrations", [MIGRATIONS[:-1], (*MIGRATIONS, ("DROP TABLE absent;\n",))])
def test_a_database_that_cannot_be_migrated_is_closed(tmp_path, monkeypatch, migrations):
    path = tmp_path / "league.db"
    Database.create(path)
    monkeypatch.setattr(migration, "MIGRATIONS", migrations)
    with pytest.raises(ArenaError) as refusal:  # Held, so that no collector closes it.
        Database(path)
    assert str(path) in str(refusal.value)
    assert str(path) not in [file.path for file in psutil.Process().open_files()]
    assert format_of(path) == len(MIGRATIONS)


@pytest.mark.parametrize(
    "harm",
    [
        lambda data: b"not a database " * 100,
        lambda data: data[:-1000],
        lambda data: data[:-4096],
        lambda data: data[:-1000] + bytes(1000),
        lambda data: b"",
    ],
)
def test_a_damaged_database_is_named(released, harm):
    damaged = harm(file_of(released).read_bytes())
    file_of(released).write_bytes(damaged)
    with pytest.raises(ArenaError, match=r"league\.db cannot be used.*damaged"):
        released.bots()
    assert file_of(released).read_bytes() == damaged


def test_a_lost_database_is_not_a_new_league(released):
    file_of(released).unlink()
    with pytest.raises(ArenaError, match="damaged"):
        released.submit("sample:random", check=False)


def test_only_damage_is_called_damage(league):
    with LeagueFolder(league.folder).database() as database:
        database.insert("aliases", bot="a", alias="b")
        with pytest.raises(ArenaError, match=r"UNIQUE.*a bug") as refusal:
            database.insert("aliases", bot="a", alias="b")
    assert "damaged" not in str(refusal.value)


def test_results_work_across_threads(league):
    results = league.results()
    games = results.export()
    first = next(games)
    with ThreadPoolExecutor() as threads:
        assert [first, *threads.submit(list, games).result()] == list(results.export())


def test_files_left_read_only_beside_the_database_are_mended(league, monkeypatch):
    # Root may write to anything, so this looks at the permissions as any other user's system would.
    monkeypatch.setattr(os, "access", lambda p, _: p.exists() and bool(p.stat().st_mode & 0o200))
    index = league.folder / ".arena/league.db-shm"
    index.touch(0o444)
    with LeagueFolder(league.folder).database():
        assert index.stat().st_mode & 0o200
    index.touch(0o444)
    monkeypatch.setattr(Path, "chmod", lambda *_: None)
    with pytest.raises(ArenaError, match=r"league\.db-shm is read-only"):
        league.bots()
