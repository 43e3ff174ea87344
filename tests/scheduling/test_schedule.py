"""The round robin is complete, fair at any point, and the same for ever."""

from collections import Counter
from hashlib import sha256
from itertools import combinations
from math import comb

import pytest

from arena.games import Chance
from arena.scheduling.schedule import Schedule

FEW_TABLES = [(n, k) for k in range(2, 11) for n in range(k, 13) if comb(n, k) <= 60]
MANY_TABLES = [(9, 3), (9, 5), (10, 5), (13, 10), (23, 4), (30, 5), (31, 8), (101, 5)]


def tables(schedule, rounds=1):
    return [schedule.table(match) for match in range(rounds * schedule.round_size)]


def pairs(played):
    return Counter(pair for table in played for pair in combinations(sorted(table), 2))


@pytest.mark.parametrize(("entrants", "seats"), [*FEW_TABLES, (12, 2), (31, 2)])
def test_a_round_is_every_table_once(entrants, seats):
    played = [tuple(sorted(table)) for table in tables(Schedule(entrants, seats, Chance(1)))]
    assert sorted(played) == list(combinations(range(entrants), seats))


@pytest.mark.parametrize(("entrants", "seats"), [*MANY_TABLES, (300, 5)])
def test_every_pair_meets_in_every_round(entrants, seats):
    schedule = Schedule(entrants, seats, Chance(1))
    played = tables(schedule, 2)
    assert all(len(set(table)) == seats for table in played)
    for one_round in played[: schedule.round_size], played[schedule.round_size :]:
        assert len(pairs(one_round)) == comb(entrants, 2)


@pytest.mark.parametrize(("entrants", "matches"), [(10, 7), (30, 57), (300, 5416)])
def test_a_covering_is_small(entrants, matches):
    assert Schedule(entrants, 5, Chance(1)).round_size == matches


@pytest.mark.parametrize(("entrants", "seats"), [*FEW_TABLES, *MANY_TABLES, (13, 2), (14, 2)])
def test_match_counts_stay_within_two(entrants, seats):
    counts = [0] * entrants
    for table in tables(Schedule(entrants, seats, Chance(2)), 12):
        for bot in table:
            counts[bot] += 1
        assert max(counts) - min(counts) <= 2


@pytest.mark.parametrize(("entrants", "seats"), [(2, 5), (6, 5), (9, 5), (30, 5), (7, 2)])
@pytest.mark.parametrize("matches_each", [1, 10, 19, 47])
def test_rounds_for_is_the_fewest_that_suffice(entrants, seats, matches_each):
    schedule = Schedule(entrants, seats, Chance(3))

    def fewest(rounds):
        counts = Counter(bot for table in tables(schedule, rounds) for bot in table)
        return min(counts[bot] for bot in range(entrants))

    rounds = schedule.rounds_for(matches_each)
    assert fewest(rounds - 1) < matches_each <= fewest(rounds)


def test_a_short_field_is_one_table_with_every_seat_ordered():
    schedule = Schedule(2, 5, Chance(1))
    assert schedule.round_size == 1
    assert sorted(schedule.table(7)) == [0, 1]
    assert [sorted(order) for order in schedule.seating(7, 3)] == [[0, 1, 2, 3, 4]] * 3


def test_over_time_every_table_is_as_likely():
    counts = Counter(frozenset(table) for table in tables(Schedule(10, 5, Chance(4)), 1800))
    assert len(counts) == 252
    assert sum((count - 50) ** 2 / 50 for count in counts.values()) < 330  # chi-square, 99.9%


def test_no_bot_is_likelier_to_play_first():
    firsts = Counter(Schedule(10, 5, Chance(seed)).table(0)[0] for seed in range(1000))
    assert all(65 < firsts[bot] < 135 for bot in range(10))


@pytest.mark.parametrize("seats", range(2, 11))
def test_each_sits_left_of_each_other_equally_often(seats):
    orders = Schedule(seats, seats, Chance(5)).seating(3, 2 * (seats - 1))
    lefts = Counter((order[i - 1], order[i]) for order in orders for i in range(seats))
    assert len(lefts) == seats * (seats - 1)
    assert set(lefts.values()) == {2}


def test_neighbours_even_out_with_one_board_a_match():
    schedule = Schedule(5, 5, Chance(6))
    orders = [schedule.seating(match, 1)[0] for match in range(2000)]
    lefts = Counter((order[i - 1], order[i]) for order in orders for i in range(5))
    assert all(430 < count < 570 for count in lefts.values())


def test_a_match_depends_on_the_seed_and_its_number_alone():
    played = tables(Schedule(12, 5, Chance(7)), 3)
    backwards = Schedule(12, 5, Chance(7))
    assert [backwards.table(match) for match in reversed(range(len(played)))] == played[::-1]
    assert tables(Schedule(12, 5, Chance(8)), 3) != played


def test_the_schedule_never_changes():
    """If this fails, stored tournaments would resume with other matches."""
    matches = []
    for entrants, seats in (3, 5), (8, 5), (13, 2), (10, 5), (30, 5), (31, 8):
        schedule = Schedule(entrants, seats, Chance("fixed"))
        matches += [(schedule.table(k), schedule.seating(k, 5)) for k in range(0, 2000, 37)]
    assert sha256(repr(matches).encode()).hexdigest()[:16] == "028e2a5088264fe4"
