"""A gauntlet's matches grow only as far as the time left allows. The clock is simulated."""

from types import SimpleNamespace

import pytest

from arena.model.pause import Pause
from arena.scheduling.gauntlet import GauntletPlan, Terms
from arena.scheduling.length import Goal
from arena.store.tournament import add_tournament
from arena.tournament.gauntlet import scheduler
from tests.leagues import new_tournament, replayable_match


@pytest.fixture
def stored(tmp_path):
    """A duel that never ends by itself, with one board in its first match."""
    terms = Terms(1, 0.05, baseline=True, head_to_head=True, min_boards=10**6, growth=10)
    with new_tournament(tmp_path, 2, 0, boards=1, rules={"hands": 1}) as other:
        yield add_tournament(other.database, GauntletPlan(**vars(other.plan), terms=terms), Goal())


def play(stored, monkeypatch, seconds):
    """Play for that long, at 8 seconds a board. Returns the boards of each match that ended."""
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(scheduler, "time", SimpleNamespace(time=lambda: clock.now))
    matches = scheduler.GauntletScheduler(stored, deadline=seconds)
    lengths = []
    while True:
        if (pairing := matches.next()) is Pause.WAIT:
            continue
        spec = stored.plan.spec(*pairing)
        clock.now += 8 * len(spec.boards)
        if clock.now > seconds:
            return lengths
        result = replayable_match(spec)
        stored.add_match(*pairing, result)
        matches.ended(pairing, result)
        lengths.append(len(spec.boards))


def test_no_time_is_lost_to_a_match_that_cannot_finish(stored, monkeypatch):
    assert play(stored, monkeypatch, seconds=41) == [1, 2, 1, 1]


def test_a_resumed_gauntlet_fits_its_first_match_to_its_own_time(stored, monkeypatch):
    play(stored, monkeypatch, seconds=41)
    assert play(stored, monkeypatch, seconds=9) == [1]
    assert play(stored, monkeypatch, seconds=200)[:2] == [6, 7]
    played = [len(line.scores) for line in stored.scorelines()]
    assert played == [len(stored.plan.seatings(match)) for match in range(len(played))]
