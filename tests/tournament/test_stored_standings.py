"""A rolling tournament's standings follow from its results and from who is ranked, and are kept."""

from dataclasses import replace

import pytest

from arena.api.folder import LeagueFolder
from arena.ratings import records, rolling
from arena.tournament.rolling import refreshing
from tests.processes import wait_for
from tests.tournament.noisy_league import submit


@pytest.fixture
def small_window(monkeypatch):
    monkeypatch.setattr(records, "_LEAST_WINDOW", 40)
    monkeypatch.setattr(records, "_MATCHES_A_BOT", 0)


def row_of(results, bot, version):
    rows = results.leaderboard(all_versions=True)
    return next(row for row in rows if (row.bot, row.version) == (bot, version))


@pytest.mark.parametrize("field_is_updated", [False, True])
def test_undoing_a_disqualification_gives_exactly_the_same_table(noisy, field_is_updated):
    results = noisy.run(rolling=True, matches=60, seed=1)
    submit(noisy, "a", 3)
    noisy.resume(matches=40)
    before = results.leaderboard(all_versions=True)

    noisy.disqualify("c")
    if field_is_updated:
        noisy.resume()  # It is finished, so nothing is played.
    assert [row.rank for row in results.leaderboard()] == [1, 2, 3, 4, 5]
    assert results.leaderboard()[0].rating != before[0].rating
    noisy.disqualify("c", undo=True)

    assert results.leaderboard(all_versions=True) == before


def test_reading_works_nothing_out(noisy, arena, monkeypatch):
    noisy.run(rolling=True, seed=1)
    monkeypatch.delattr(rolling, "work_out_standings")
    assert len(arena.json("leaderboard", "--all-versions")) == 6


def test_until_they_are_worked_out_again_the_last_standings_are_shown_as_updating(
    noisy, arena, monkeypatch, capsys
):
    results = noisy.run(rolling=True, seed=1)
    before = {row.bot: row.rating for row in results.leaderboard()}
    assert not results.status().updating

    with monkeypatch.context() as never_refreshed:
        never_refreshed.setattr(refreshing, "refresh", lambda stored: None)
        noisy.disqualify("f")
    del before["f"]
    assert {row.bot: row.rating for row in results.leaderboard()} == before
    assert arena.json("status")["updating"]
    assert "not in the ratings yet" in arena("leaderboard").stderr

    noisy.resume()
    assert not results.status().updating
    assert {row.bot: row.rating for row in results.leaderboard()} != before


def test_a_final_takes_its_bots_from_standings_that_are_up_to_date(noisy, monkeypatch):
    noisy.run(rolling=True, seed=1)
    submit(noisy, "a", 50)
    with monkeypatch.context() as never_refreshed:
        never_refreshed.setattr(refreshing, "refresh", lambda stored: None)
        noisy.resume(matches=60)
    assert "a" in [row.bot for row in noisy.run(top=2).leaderboard()]


def test_they_are_kept_fresh_while_a_run_lasts(noisy):
    def progress(so_far):
        if so_far.matches_done >= 30:
            results = noisy.results()
            wait_for(lambda: not results.status().updating)
            assert all(row.payoff is not None for row in results.leaderboard())
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        noisy.run(rolling=True, duration="1h", seed=1, progress=progress)


def test_only_the_window_is_read(noisy, small_window):
    results = noisy.run(rolling=True, matches=100, seed=1)
    before = results.leaderboard()
    with LeagueFolder(noisy.folder).tournament(1) as stored:
        stored.database.query("UPDATE matches SET scores = x'00' WHERE match < 60")
        stored.standings.note_change()
        refreshing.refresh(stored)
    assert results.leaderboard() == before
    assert sum(row.matches for row in before) == 200


def test_a_version_that_has_left_the_window_keeps_its_rating_but_no_payoff(noisy, small_window):
    results = noisy.run(rolling=True, matches=36, seed=1)
    submit(noisy, "a", 3)
    noisy.resume(matches=2)
    last_measured = row_of(results, "a", 1)
    assert last_measured.payoff is not None
    noisy.resume(matches=60)
    old = row_of(results, "a", 1)
    assert (old.payoff, old.no_interval, old.matches) == (None, "too old", last_measured.matches)
    assert old.rating == pytest.approx(last_measured.rating, abs=3)


def test_going_back_continues_that_version_s_own_record(noisy):
    results = noisy.run(rolling=True, matches=90, seed=1)
    submit(noisy, "f", -9)
    noisy.resume()
    first, played = row_of(results, "f", 1), results.status().matches_done
    lead = first.rating - row_of(results, "e", 1).rating

    submit(noisy, "f", 5)
    noisy.resume()

    again = row_of(results, "f", 3)
    assert results.status().matches_done == played
    assert (again.matches, again.provisional) == (first.matches, False)
    assert again.rating - row_of(results, "e", 1).rating == pytest.approx(lead, abs=0.5)
    assert replace(row_of(results, "f", 1), version=3, current=True) == again
