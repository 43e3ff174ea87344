"""Chance is fixed for ever by its seed, is uniform, and its forks are independent."""

from collections import Counter
from hashlib import shake_256

import pytest
from scipy.stats import chisquare

from arena.games import Chance
from arena.games.chance import shuffled_deck


def draws(chance, count=8, limit=1000):
    return [chance.below(limit) for _ in range(count)]


def assert_uniform(samples, outcomes):
    counts = Counter(samples)
    assert len(counts) == outcomes
    assert chisquare(list(counts.values())).pvalue > 0.001


def test_the_stream_never_changes():
    # Stored games hold only a seed and moves: with any other values, none of them would replay.
    assert draws(Chance("pinned")) == [382, 680, 975, 300, 301, 333, 794, 730]
    assert draws(Chance("pinned").fork("hand", 3)) == [848, 893, 115, 396, 64, 211, 758, 650]
    assert Chance("pinned").shuffled(range(10)) == [0, 4, 7, 5, 2, 1, 9, 8, 3, 6]
    assert Chance("pinned").shuffled(range(52))[:8] == [45, 9, 2, 36, 11, 8, 47, 22]
    assert Chance("pinned").random() == 0.7967379394003578
    assert Chance("pinned").choice("abcdefg") == "b"


def test_a_draw_is_a_hash_of_the_key_and_a_counter():
    expected = [shake_256(b"draw:%d:key" % count).digest(1)[0] % 128 for count in range(8)]
    assert draws(Chance(b"key"), limit=128) == expected


def test_a_seed_is_its_text():
    assert draws(Chance(7)) == draws(Chance("7")) == draws(Chance(b"7")) != draws(Chance(8))


@pytest.mark.parametrize("limit", [2, 3, 129, 257])
def test_draws_are_uniform(limit):
    assert_uniform(draws(Chance(limit), 40 * limit, limit), limit)


def test_every_order_is_equally_likely():
    chance = Chance(0)
    assert_uniform((tuple(chance.shuffled("abcde")) for _ in range(6000)), 120)


@pytest.mark.parametrize("index", [0, 25, 50])
def test_a_whole_deck_is_shuffled(index):
    chance = Chance(index)
    assert_uniform((chance.shuffled(range(52))[index] for _ in range(1500)), 52)


def test_the_smallest_draws():
    chance = Chance(0)
    assert (chance.below(1), chance.shuffled([]), chance.shuffled("a")) == (0, [], ["a"])
    with pytest.raises(ValueError, match="nothing to draw"):
        chance.choice([])


def test_a_fork_and_its_parent_leave_each_other_alone():
    used = Chance(1)
    first = draws(used)
    assert draws(used.fork("a")) == draws(Chance(1).fork("a"))
    assert first + draws(used) == draws(Chance(1), 16)


def test_each_label_gives_its_own_stream():
    root = Chance(1)
    forks = [root.fork(), root.fork("a"), root.fork("a", 1), root.fork("a1"), root.fork(1, "a")]
    streams = [root, *forks, root.fork("a").fork(1), Chance(2).fork("a")]
    assert len({tuple(draws(stream)) for stream in streams}) == len(streams)


def test_one_fork_tells_nothing_of_another():
    boards = [Chance(seed) for seed in range(3000)]
    assert_uniform(
        ((board.fork("deal").below(6), board.fork("bot", 0).below(6)) for board in boards), 36
    )


def test_a_remembered_deck_is_the_one_that_its_chance_would_deal():
    deck = tuple("abcdefghijklm")
    for seed, hand in [(1, 0), (1, 1), (2, 0)] * 2:
        dealt = shuffled_deck(Chance(seed), deck, "hand", hand)
        assert list(dealt) == Chance(seed).fork("hand", hand).shuffled(deck)


def test_a_chance_of_ones_own_still_stacks_the_deck():
    class Stacked(Chance):
        def fork(self, *labels):
            return self

        def shuffled(self, items):
            return sorted(items)

    assert shuffled_deck(Stacked(1), tuple("cab"), "hand", 0) == tuple("abc")
