"""The chooser of a rolling tournament's tables."""

import pickle
from collections import Counter
from itertools import chain, combinations

import pytest

from arena.games import Chance
from arena.scheduling.chooser import Arrival, Chooser
from arena.scheduling.schedule import Schedule


def play(chooser, current, matches):
    return [chooser.next_table(current) for _ in range(matches)]


def plays(tables):
    return Counter(chain(*tables))


def until_none_is_provisional(chooser, current, newcomers):
    tables = []
    while min(plays(tables)[entrant] for entrant in newcomers) < 10:
        tables.append(chooser.next_table(current))
    return tables


def veterans(bots, seats):
    """A chooser whose entrants have all played so much that none is provisional."""
    chooser = Chooser(seats, Chance(1), range(bots))
    play(chooser, range(bots), 20 * bots)
    return chooser


@pytest.mark.parametrize(("bots", "seats"), [(3, 2), (6, 5), (12, 5)])
@pytest.mark.parametrize("are_new", [True, False])
def test_a_bot_that_is_held_back_gets_no_table_until_it_is_let_go(bots, seats, are_new):
    chooser = Chooser(seats, Chance(1), range(bots)) if are_new else veterans(bots, seats)
    tables = [chooser.next_table(range(bots), held_back={0}) for _ in range(30)]
    assert {len(set(table)) for table in tables} == {seats}
    assert set(plays(tables)) == set(range(1, bots))
    assert plays(play(chooser, range(bots), bots))[0]


@pytest.mark.parametrize(("bots", "seats"), [(2, 2), (3, 2), (12, 2), (6, 5), (7, 5), (30, 5)])
def test_a_new_field_is_ranked_in_about_as_few_matches_as_can_be(bots, seats):
    tables = until_none_is_provisional(
        Chooser(seats, Chance(1), range(bots)), range(bots), range(bots)
    )
    assert {len(set(table)) for table in tables} == {seats}
    assert len(tables) <= 1.05 * 10 * bots / seats + 1


def test_with_fewer_bots_than_seats_all_play():
    chooser = Chooser(5, Chance(1), [])
    assert {tuple(sorted(table)) for table in play(chooser, [9, 4, 7], 15)} == {(4, 7, 9)}
    assert chooser.next_table([4]) == (4,)
    with pytest.raises(ValueError, match="at least one"):
        chooser.next_table([])


@pytest.mark.parametrize(("bots", "seats", "opponents"), [(30, 5, 29), (30, 2, 10), (4, 2, 3)])
def test_a_newcomer_plays_at_once_against_varied_opponents(bots, seats, opponents):
    counts = plays(play(veterans(bots, seats), range(1, bots + 1), 10))
    assert (counts.pop(bots), counts[0], len(counts)) == (10, 0, opponents)
    assert max(counts.values()) - min(counts.values()) <= 1


@pytest.mark.parametrize(("bots", "seats"), [(12, 2), (7, 5), (30, 5)])
def test_a_tableful_of_newcomers_also_meets_the_veterans(bots, seats):
    new = range(bots, bots + seats)
    tables = until_none_is_provisional(veterans(bots, seats), range(seats, bots + seats), new)
    assert sum(set(table) == set(new) for table in tables) < len(tables) / 2


@pytest.mark.parametrize(("bots", "seats"), [(9, 2), (7, 5), (30, 5)])
def test_once_the_newcomer_is_ranked_it_is_a_round_robin_again(bots, seats):
    chooser, current = veterans(bots, seats), range(1, bots + 1)
    play(chooser, current, 10)
    tables = play(chooser, current, 2 * Schedule(bots, seats, Chance(1)).round_size)
    assert max(plays(tables).values()) - min(plays(tables).values()) <= 4
    pairs = {pair for table in tables for pair in combinations(sorted(table), 2)}
    assert pairs == set(combinations(current, 2))


@pytest.mark.parametrize("every", [1, 3, 10])
@pytest.mark.parametrize(("seats", "eager"), [(2, 1), (2, 3), (5, 1), (5, 6)])
def test_authors_who_keep_submitting_cannot_starve_the_rest(every, seats, eager):
    """The rest are new too, and must meet each other and not only the eager ones."""
    rest, tables = range(10), []
    chooser = Chooser(seats, Chance(1), [])
    for match in range(600):
        newest = 10 + match // every * eager
        tables.append(chooser.next_table([*rest, *range(newest, newest + eager)]))
    fair = 600 * seats / (10 + eager)
    assert min(plays(tables)[entrant] for entrant in rest) >= 0.45 * fair
    pairs = {pair for table in tables for pair in combinations(sorted(table), 2)}
    assert pairs >= set(combinations(rest, 2))


def test_the_seed_decides_the_tables():
    runs = [play(Chooser(5, Chance(seed), range(9)), range(9), 40) for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


def test_a_chooser_made_from_the_pairings_goes_on_favouring_the_newcomer():
    chooser = Chooser(5, Chance(1), range(30))
    tables = play(chooser, range(30), 100) + play(chooser, range(1, 31), 4)
    resumed = Chooser(5, Chance(1), range(1, 31), iter(tables))
    assert play(resumed, range(1, 31), 6) == play(chooser, range(1, 31), 6)
    assert plays(play(resumed, range(1, 31), 12))[30] <= 4


def test_a_void_match_is_made_up_for():
    chooser, current = veterans(30, 2), range(1, 31)
    for table in play(chooser, current, 10)[:5]:
        chooser.void(table)
    assert plays(play(chooser, current, 5))[30] == 5


def test_old_versions_take_no_memory():
    chooser, sizes = Chooser(5, Chance(1), []), []
    for version in range(1000):
        play(chooser, range(version, version + 10), 2)
        sizes.append(len(pickle.dumps(chooser)))
    assert sizes[-1] < 1.5 * sizes[100]


class EagerAuthor:
    """The first of 30 authors, who uploads again and again. Their later versions are 30, 31..."""

    def __init__(self, seats, seed=1):
        self.version = 0
        self.chooser = Chooser(
            seats,
            Chance(seed),
            range(30),
            arrival=lambda entrant: Arrival(bot=entrant if entrant < 30 else 0),
        )
        self.play(20 * 30 // seats)

    def upload(self):
        self.version = max(30, self.version + 1)

    def play(self, matches):
        """Returns at how many of those tables the author sat."""
        return plays(play(self.chooser, [*range(1, 30), self.version], matches))[self.version]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("seats", [2, 5])
@pytest.mark.parametrize("patience", [1, 3, 10])
def test_an_author_who_keeps_uploading_gets_at_most_40_of_100_tables(seed, seats, patience):
    """They upload again whenever their version has had `patience` matches."""
    author, tables = EagerAuthor(seats, seed), 0
    author.upload()
    for _ in range(100):
        if author.play(1):
            tables += 1
            if tables % patience == 0:
                author.upload()
    assert 10 < tables <= 40


@pytest.mark.parametrize("seats", [2, 5])
def test_an_upload_after_a_pause_goes_first_and_one_straight_after_still_plays_at_once(seats):
    author = EagerAuthor(seats)
    author.upload()
    assert author.play(10) == 10
    author.upload()
    assert author.play(1) == 1
    assert author.play(9) < 9
    author.play(30 * 30 // seats)
    author.upload()
    assert author.play(10) == 10


def test_an_upload_without_credit_takes_no_more_than_its_turn_at_other_newcomers_tables():
    bot_of = {}
    chooser = Chooser(5, Chance(1), range(30), arrival=lambda new: Arrival(bot_of.get(new, new)))
    current, tables = list(range(30)), 0
    play(chooser, current, 120)
    for match in range(300):
        if match % 10 == 0:  # Another author's bot is replaced by a new bot, which goes first.
            current[1] = 1000 + match
        if current[0] in chooser.next_table(current):
            tables += 1
            current[0] = 30 + match
            bot_of[current[0]] = 0
    assert tables <= 2.2 * 300 * 5 / 30


def test_a_version_that_continues_a_long_record_does_not_go_first():
    chooser = Chooser(2, Chance(1), range(30), arrival=lambda entrant: Arrival(entrant % 30, 10))
    assert chooser.matches_lacking(range(1, 31)) == 0
    assert plays(play(chooser, range(1, 31), 10))[30] <= 1
