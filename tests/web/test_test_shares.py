"""How the workers' time is shared between the ladder and private tests. The clock is simulated."""

from collections import Counter
from types import SimpleNamespace

import pytest

from arena.pools.pool import Cause, Failure
from arena.server.private_tests.shared_pool import SharedPool

LADDER = "ladder"
HOUR = 3600


class Workers:
    """A pool in which a match is its owner and its length. It adds up each owner's seconds."""

    def __init__(self, size):
        self.size = size
        self.now = 0.0
        self.playing = {}
        self.seconds = Counter()
        self.most_tests_at_once = 0

    def has_room(self):
        return len(self.playing) < self.size

    def submit(self, key, spec):
        assert self.has_room()
        owner, length = spec
        self.playing[key] = owner, self.now + length
        at_once = sum(owner != LADDER for owner, _ in self.playing.values())
        self.most_tests_at_once = max(self.most_tests_at_once, at_once)

    def wait(self, seconds):
        step = min([seconds, *(end - self.now for _, end in self.playing.values())])
        self.now += step
        for owner, _ in self.playing.values():
            self.seconds[owner] += step
        ended = [key for key, (_, end) in self.playing.items() if end <= self.now + 1e-9]
        return [(key, self.playing.pop(key)) for key in ended]


class EndlessTests:
    """Stands for LiveTests. `lengths` has the seconds of a match, by author."""

    def __init__(self, lengths):
        self.lengths = lengths
        self.arrivals = []

    def follow_the_league(self):
        arrivals, self.arrivals = self.arrivals, []
        return arrivals

    def by_author(self):
        return {author: SimpleNamespace(author=author, seconds=0) for author in self.lengths}

    def next_match(self, test):
        return None, (test.author, self.lengths[test.author])

    def store(self, test, pairing, outcome):
        pass


class Contest:
    def __init__(self, size, lengths, ladder_match=7):
        self.workers = Workers(size)
        self.tests = EndlessTests(lengths)
        self.pool = SharedPool(self.workers, self.tests, clock=lambda: self.workers.now)
        self.ladder_match = ladder_match
        self.matches = 0

    def play(self, seconds):
        """Play for that long, and return the seconds that each owner had in that time."""
        before, end = self.workers.seconds.copy(), self.workers.now + seconds
        while self.workers.now < end:
            while self.pool.has_room() and self.ladder_match:
                self.matches += 1
                self.pool.submit(self.matches, (LADDER, self.ladder_match))
            assert all(owner == LADDER for _, (owner, _) in self.pool.wait(1))
        return self.workers.seconds - before


@pytest.mark.parametrize("size", [1, 2, 3, 8])
@pytest.mark.parametrize("length", [1, 7, 200])
def test_tests_take_at_most_half_the_time_however_slow_they_are(size, length):
    contest = Contest(size, dict.fromkeys(range(10), length))
    seconds = contest.play(HOUR)
    testing = seconds.total() - seconds[LADDER]
    assert size * HOUR / 8 < testing <= size * HOUR / 2 + length
    assert contest.workers.most_tests_at_once <= max(1, size // 2)


@pytest.mark.parametrize("size", [1, 2, 8])
def test_a_slow_bot_gets_no_more_time_than_a_quick_one(size):
    seconds = Contest(size, {"slow": 100, "quick": 2, "usual": 7}).play(2 * HOUR)
    at_once = max(1, size // 2)
    assert seconds["slow"] <= seconds["quick"] + 100 * at_once
    assert seconds["usual"] == pytest.approx(seconds["quick"], rel=0.05)


def test_leaving_and_coming_back_wipes_out_no_debt():
    contest = Contest(2, {"quick": 2})
    for _ in range(100):
        contest.tests.lengths["slow"] = 100
        contest.play(10)
        del contest.tests.lengths["slow"]
        contest.play(10)
    assert contest.workers.seconds["slow"] <= contest.workers.seconds["quick"] + 100


def test_nobody_saves_up_time_by_not_testing():
    contest = Contest(2, {})
    contest.play(HOUR)
    contest.tests.lengths["early"] = 5
    assert contest.play(HOUR)["early"] <= HOUR + 5
    contest.tests.lengths["late"] = 5
    seconds = contest.play(100)
    assert seconds["late"] == pytest.approx(seconds["early"], abs=10)


def test_a_slow_build_is_charged_to_its_author():
    contest = Contest(2, {"builder": 5, "other": 5})
    contest.tests.arrivals = [("builder", 60)]
    seconds = contest.play(200)
    assert seconds["other"] - seconds["builder"] == pytest.approx(60, abs=5)


@pytest.mark.parametrize("size", [1, 4])
def test_tests_go_on_while_the_ladder_has_nothing_to_play(size):
    seconds = Contest(size, {"alone": 5}, ladder_match=None).play(HOUR)
    assert HOUR / 3 < seconds["alone"] <= size * HOUR / 2 + 5


@pytest.mark.parametrize(
    ("outcome", "charged"),
    [("a result", 50), (Failure("", Cause.OUTAGE), 0), (Failure("", last_mover=0), 50)],
)
def test_a_void_match_takes_none_of_a_tests_time(outcome, charged):
    contest = Contest(1, {"ada": 50}, ladder_match=None)
    test = SimpleNamespace(author="ada", seconds=0)
    contest.tests.by_author = lambda: {"ada": test}
    wait = contest.workers.wait
    contest.workers.wait = lambda seconds: [(key, outcome) for key, _ in wait(seconds)]
    contest.pool.has_room()
    for _ in range(50):
        contest.pool.wait(1)
    assert test.seconds == charged
