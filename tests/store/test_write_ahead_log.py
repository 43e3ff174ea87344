"""No commit can come during a checkpoint, which is what SQLite's WAL-reset bug needs."""

import sqlite3
from contextlib import closing, nullcontext, suppress

import pytest

from arena.store import server
from arena.store.database import Database
from arena.units import MB


@pytest.mark.parametrize("in_transaction", [True, False])
def test_checkpoints_hold_the_write_lock_and_keep_the_log_short(tmp_path, in_transaction):
    file = tmp_path / "league.db"
    Database.create(file)
    could_write = []

    def try_to_write_during_a_checkpoint(statement):
        if "wal_checkpoint" in statement:
            could_write.append(False)
            other = sqlite3.connect(file, timeout=0)
            with closing(other), suppress(sqlite3.OperationalError):
                other.execute("BEGIN IMMEDIATE")
                could_write[-1] = True

    with closing(Database(file)) as database:
        assert database.query("PRAGMA wal_autocheckpoint") == [(0,)]
        database._sqlite.set_trace_callback(try_to_write_during_a_checkpoint)
        for number in range(16):
            with database.transaction() if in_transaction else nullcontext():
                server.remember(database, str(number), "x" * MB)
            assert file.with_name("league.db-wal").stat().st_size < 6 * MB
        database.check()
    assert 2 <= len(could_write) <= 8 and not any(could_write)
