import sqlite3
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from arena import ArenaError, League
from arena.model.faults import FaultKind, FaultRecord
from arena.model.match import LegOutput
from arena.store import database
from arena.store.logs import BUDGET
from arena.store.schema import MIGRATIONS
from tests.leagues import new_tournament, replayable_match, run, synthetic_league

SMALL = {"boards": 2, "rules": {"hands": 1}}


def add(stored, match, **changes):
    result = replace(replayable_match(stored.tournament.spec(match)), **changes)
    return stored.add_match(match, stored.tournament.table(match), result)


def test_a_match_is_stored_once(tmp_path):
    with new_tournament(tmp_path, 5, 2, **SMALL) as stored:
        assert [add(stored, 0), add(stored, 0)] == [True, False]
        assert stored.counts().done == stored.totals()[0].matches == 1


def test_a_match_is_stored_whole_or_not_at_all(tmp_path):
    with new_tournament(tmp_path, 5, 2, **SMALL) as stored:
        with pytest.raises(IndexError):
            add(stored, 0, move_times=())
        assert (stored.counts().done, stored.games(0)) == (0, [])


def test_ratings_do_not_depend_on_which_match_ended_first(tmp_path):
    with new_tournament(tmp_path / "a", 7, 6, **SMALL) as stored:
        results = [replayable_match(stored.tournament.spec(match)) for match in range(6)]
        feed = iter(results)
        run(stored, lambda spec: next(feed))
    with new_tournament(tmp_path / "b", 7, 6, **SMALL) as stored:
        for match in (5, 1, 3, 4, 2):
            stored.add_match(match, stored.tournament.table(match), results[match])
        assert sum(row.boards for row in League(tmp_path / "b").results().leaderboard()) == 50
        run(stored, lambda spec: results[0])
    assert (
        League(tmp_path / "a").results().leaderboard()
        == League(tmp_path / "b").results().leaderboard()
    )


def test_logs_keep_to_their_budget_and_legs_with_faults_come_first(tmp_path):
    with new_tournament(tmp_path, 2, 9, **SMALL) as stored:
        for match in range(9):
            position = stored.tournament.table(match).index(0)
            fault = FaultRecord(position, 4, 0, FaultKind.CRASH, "", "", True, 1)
            logs = tuple(LegOutput(position, leg, bytes(260_000)) for leg in range(5))
            add(stored, match, logs=logs, faults=(fault,) * (match == 8))
        kept = stored.logs.read("bot000")
        assert BUDGET - 260_100 < sum(len(output) for *_, output in kept) <= BUDGET
        assert (kept[0][:2], kept[-1][:2]) == ((0, 0), (8, 4))
        assert stored.logs.dropped("bot000") == 45 - len(kept)


def test_a_league_is_migrated_whole(tmp_path, monkeypatch):
    before = synthetic_league(tmp_path, 5, 2, **SMALL).results().leaderboard()
    monkeypatch.setattr(database, "MIGRATIONS", (*MIGRATIONS, "CREATE TABLE later (x);\n"))
    assert League(tmp_path).results().leaderboard() == before
    with closing(sqlite3.connect(tmp_path / ".arena/league.db")) as sqlite:
        assert sqlite.execute("SELECT count(*) FROM later").fetchone() == (0,)
    monkeypatch.undo()
    with pytest.raises(ArenaError, match="newer arena"):
        League(tmp_path).results()


@pytest.mark.parametrize("migrations", [MIGRATIONS[:-1], (*MIGRATIONS, "DROP TABLE absent;\n")])
def test_a_database_that_cannot_be_migrated_is_closed(tmp_path, monkeypatch, migrations):
    path = tmp_path / "league.db"
    database.Database(path).close()
    monkeypatch.setattr(database, "MIGRATIONS", migrations)
    with pytest.raises(ArenaError) as refusal:  # Held, so that no collector closes it.
        database.Database(path)
    assert str(path) in str(refusal.value)
    assert str(path) not in [file.path for file in psutil.Process().open_files()]


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / ".arena").mkdir()
    (tmp_path / ".arena/league.db").write_text("not a database " * 100)
    with pytest.raises(ArenaError, match=r"league\.db cannot be used.*damaged"):
        League(tmp_path).results()
