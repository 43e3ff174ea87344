"""How many tables play at once, and which are played on when time is up."""

import logging
import math
import re
import time
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import pytest

from arena.gateway.ledger import LeagueLedger
from arena.gateway.news import CallBegan, CallEnded
from arena.model.match import MatchResult
from arena.pools.load import TableLoads
from arena.pools.local import LocalPool
from arena.pools.pool import feed
from arena.scheduling.length import Length
from arena.tournament.spending import Holdup, Spending
from tests.gateway.tables import caller, gateway_to, use_gateway
from tests.matches import kinds, set_up, take_turns


def call_ended(tokens, seconds, position=0):
    return CallEnded(tokens, seconds, own_seconds=seconds, position=position)


def test_a_table_that_waits_leaves_room_and_one_that_computes_does_not():
    now = 0.0
    loads = TableLoads(clock=lambda: now)
    assert loads.have_room([1], tables_with_cores=2)
    assert not loads.have_room([1, 2], tables_with_cores=2)
    loads.hear(1, CallBegan())
    now = 1.0
    assert loads.have_room([1, 2], tables_with_cores=2)
    loads.hear(1, call_ended(tokens=5, seconds=1))
    now = 10.0
    assert not loads.have_room([1, 2], tables_with_cores=2)


def test_one_core_plays_several_tables_that_wait(tmp_path, provider, monkeypatch):
    monkeypatch.setattr("arena.pools.local.usable_cores", lambda: 1)
    provider.delay = 60
    spec, host = set_up(tmp_path, caller(), take_turns(1))
    host = replace(host, gateway=gateway_to(provider, tmp_path))

    def answer_once_both_wait(games):
        if provider.open == 2:
            provider.answer_now()

    with closing(LocalPool(lambda: host, workers=None)) as pool:
        results = dict(feed(pool, [(0, spec), (1, spec)], report_progress=answer_once_both_wait))
    assert [kinds(result) for result in results.values()] == [[], []]
    assert provider.most_open == 2


def spending_after_one_game(folder, tokens_in_all):
    """A run whose matches have four games, and whose first game has used 100 tokens."""
    ledger = LeagueLedger(folder, tokens_in_all, calls_at_once=1)
    spending = Spending(ledger, games_per_match=4)
    assert spending.allows_another(matches_in_play=100)
    ledger.settle(ledger.reserve(100), used=100)
    spending.hear(0, call_ended(tokens=100, seconds=2))
    spending.hear(0, 1)
    return spending


def finish_another_match(spending):
    spending.hear(1, call_ended(tokens=400, seconds=8))
    spending.hear(1, MatchResult(games=(), faults=(), logs=(), move_times=(), tallies=()))


def test_no_match_is_added_that_the_tokens_left_would_not_finish(tmp_path):
    spending = spending_after_one_game(tmp_path, tokens_in_all=1000)
    assert spending.allows_another(matches_in_play=1)
    assert not spending.allows_another(matches_in_play=2)


def test_a_run_says_once_what_it_expects_and_warns_if_that_is_too_much(tmp_path, caplog):
    caplog.set_level(logging.INFO, "arena")
    spending = spending_after_one_game(tmp_path, tokens_in_all=1000)
    finish_another_match(spending)
    for _ in range(2):
        spending.announce(matches_planned=30, length=Length(matches=30))
    expected, warning = caplog.messages
    assert "about 400 tokens, so this run should use about 12,000 for the 30 matches" in expected
    assert "900 left" in expected
    assert "may stop early" in warning


def test_a_run_with_no_planned_end_expects_its_calls_at_once_to_be_busy(tmp_path, caplog):
    caplog.set_level(logging.INFO, "arena")
    spending = spending_after_one_game(tmp_path, tokens_in_all=10**9)
    finish_another_match(spending)
    spending.announce(matches_planned=2, length=Length(deadline=time.time() + 3600))
    [expected] = caplog.messages
    assert "up to about 180,000 if it plays until its time is up" in expected


def test_a_match_is_drawn_out_only_beside_finished_ones_that_waited_far_less(tmp_path):
    spending = spending_after_one_game(tmp_path, tokens_in_all=10**9)
    spending.hear(0, call_ended(tokens=1, seconds=20))
    assert not spending.drawn_out()
    finish_another_match(spending)
    spending.hear(0, CallEnded(tokens=1, seconds=900, own_seconds=1))  # It met an outage.
    assert not spending.drawn_out()
    spending.hear(0, call_ended(tokens=1, seconds=30, position=1))
    assert spending.drawn_out() == {0: Holdup(position=1, seconds=30)}


def test_one_long_finished_match_hides_no_other_that_is_drawn_out(tmp_path):
    spending = spending_after_one_game(tmp_path, tokens_in_all=10**9)
    finish_another_match(spending)
    finish_another_match(spending)
    spending.hear(1, call_ended(tokens=1, seconds=1000))
    finish_another_match(spending)
    spending.hear(0, call_ended(tokens=1, seconds=100))
    assert list(spending.drawn_out()) == [0]


def enter_a_staller(arena, provider, **gateway):
    """It calls for as long as the model says "stall", and then loses. Its rivals make no calls."""
    use_gateway(arena, provider, moves=1, **gateway)
    arena.write("staller.py", caller('while ask("Go on?") == "stall": pass\nreturn 0'))
    arena.write("ada.py", caller("return 1"))
    arena.write("bob.py", caller("return 1  # Not a copy of ada."))
    arena.enter("staller.py", "ada.py", "bob.py")
    provider.delay = 0.05


def test_a_bot_that_stalls_until_time_is_up_has_its_losses_counted(
    arena, provider, monkeypatch, caplog
):
    enter_a_staller(arena, provider)
    provider.answer = lambda request: "play" if "Time is up" in caplog.text else "stall"

    def end_time_once_a_match_is_in(progress):
        if progress.matches_done and progress.tokens:
            clock = SimpleNamespace(time=lambda: math.inf, monotonic=time.monotonic)
            monkeypatch.setattr("arena.pools.pool.time", clock)

    results = arena.league.run(duration="1h", workers=3, progress=end_time_once_a_match_is_in)
    last = results.leaderboard()[-1]
    assert (last.bot, last.matches > 0) == ("staller", True)
    assert "has waited for models far longer than most" in caplog.text


def test_a_bot_that_stalls_is_named_and_does_not_stop_a_ladder(
    arena, provider, monkeypatch, caplog
):
    monkeypatch.setattr("arena.tournament.runner._HOLDUP_WORTH_A_WARNING", 0)
    enter_a_staller(arena, provider, calls_at_once=2)
    provider.answer = lambda request: "stall"

    def stop_after_eight_matches(progress):
        if progress.matches_done >= 8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        arena.league.run(rolling=True, duration="1h", workers=6, progress=stop_after_eight_matches)
    assert not any(seat.bot == "staller" for seat in arena.league.results().seats())
    assert re.search(r"staller has kept match \d waiting", caplog.text)
