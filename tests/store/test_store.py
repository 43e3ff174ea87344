"""Storing matches and logs, and the ratings that follow from them."""

import math
import struct
from dataclasses import replace

import pytest

from arena import League
from arena.model.faults import FaultKind, FaultRecord
from arena.model.match import LegOutput
from arena.pools.pool import Failure
from arena.store.logs import BUDGET
from tests.leagues import new_tournament, replayable_match, run, spec_of

SMALL = {"boards": 2, "rules": {"hands": 1}}


def add(stored, match, **changes):
    """Store a made-up result for that match, with these of its fields replaced."""
    result = replace(replayable_match(spec_of(stored.plan, match)), **changes)
    return stored.add_match(match, stored.plan.table(match), result)


def test_a_match_is_stored_once(tmp_path):
    with new_tournament(tmp_path, 5, 2, **SMALL) as stored:
        assert [add(stored, 0), add(stored, 0)] == [True, False]
        assert stored.counts().done == stored.entrants.totals()[0].matches == 1


def test_a_match_is_stored_whole_or_not_at_all(tmp_path):
    with new_tournament(tmp_path, 5, 2, **SMALL) as stored:
        with pytest.raises(IndexError):
            add(stored, 0, move_times=())
        assert (stored.counts().done, stored.games(0)) == (0, [])


def test_ratings_do_not_depend_on_which_match_ended_first(tmp_path):
    with new_tournament(tmp_path / "a", 7, 6, **SMALL) as stored:
        results = [replayable_match(spec_of(stored.plan, match)) for match in range(6)]
        feed = iter(results)
        run(stored, lambda spec: next(feed))
    with new_tournament(tmp_path / "b", 7, 6, **SMALL) as stored:
        for match in (5, 1, 3, 4, 2):
            stored.add_match(match, stored.plan.table(match), results[match])
        assert sum(row.boards for row in League(tmp_path / "b").results().leaderboard()) == 50
        run(stored, lambda spec: results[0])
    assert (
        League(tmp_path / "a").results().leaderboard()
        == League(tmp_path / "b").results().leaderboard()
    )


def test_logs_keep_to_their_budget_with_the_newest_and_those_with_faults(tmp_path):
    with new_tournament(tmp_path, 2, 9, **SMALL) as stored:
        for match in range(9):
            position = stored.plan.table(match).index(0)
            fault = FaultRecord(position, 4, 0, FaultKind.CRASH, "", "", True, 1)
            logs = tuple(LegOutput(position, leg, bytes(260_000)) for leg in range(5))
            add(stored, match, logs=logs, faults=(fault,) if match == 0 else ())
        kept = stored.logs.read(0)
        assert BUDGET - 260_100 < sum(len(output) for *_, output in kept) <= BUDGET
        assert (kept[0][:2], kept[-1][:2]) == ((0, 4), (8, 4))
        assert kept[1][:2] == (1, 3)
        assert stored.logs.dropped("bot000") == 45 - len(kept)


def test_a_void_match_that_is_played_again_is_rated_in_its_place(tmp_path):
    with new_tournament(tmp_path / "a", 7, 4, **SMALL) as stored:
        results = [replayable_match(spec_of(stored.plan, match)) for match in range(4)]
        feed = iter(results)
        run(stored, lambda spec: next(feed))
    with new_tournament(tmp_path / "b", 7, 4, **SMALL) as stored:
        feed = iter([results[0], Failure("x"), *results[2:], Failure("x")])
        run(stored, lambda spec: next(feed))
        assert (stored.voids(), stored.skills.rated()) == ([(1, "x")], 4)
        run(stored, lambda spec: results[1])
        assert stored.voids() == []
    leaderboards = [League(tmp_path / name).results().leaderboard() for name in "ab"]
    assert leaderboards[0] == leaderboards[1]


def test_an_older_versions_logs_make_way_even_if_they_have_faults(tmp_path):
    with new_tournament(tmp_path, 2, 1, **SMALL) as stored, stored.database.transaction():
        for entrant in (0, 1):
            for match in range(3):
                stored.logs.add("ada", entrant, match, entrant, bytes(3_000_000), entrant == 0)
        assert [len(stored.logs.read(entrant)) for entrant in (0, 1)] == [0, 3]


def test_a_nan_that_an_earlier_release_stored_spoils_nobodys_figures(tmp_path):
    with new_tournament(tmp_path, 5, 3, **SMALL) as stored:
        run(stored, replayable_match)
        nans = struct.pack("<10d", *[math.nan] * 10)
        stored.database.update("matches", {"match": 1}, scores=nans)
    assert all(math.isfinite(row.payoff) for row in League(tmp_path).results().leaderboard())
