"""How long a tournament is planned to be."""

import pytest

from arena import InputError
from arena.games import Chance
from arena.scheduling.length import Goal, Length, read_length
from arena.scheduling.schedule import Schedule

SIX = Schedule(6, 5, Chance(1))
"""A round has six matches, and gives each bot five."""


@pytest.mark.parametrize(
    ("length", "before", "after"),
    [
        (Length(), Goal(), Goal(12)),
        (Length(), Goal(7), Goal(7)),
        (Length(), Goal(12, 0.1, 30), Goal(12, 0.1, 30)),
        (Length(matches=4), Goal(7), Goal(11)),
        (Length(rounds=1), Goal(), Goal(6)),
        (Length(rounds=1), Goal(7), Goal(18)),
        (Length(deadline=1), Goal(), Goal(6)),
        (Length(deadline=1), Goal(12, 0.1), Goal(12)),
        (Length(margin=0.1), Goal(), Goal(12, 0.1)),
        (Length(matches=5, margin=0.1), Goal(), Goal(5, 0.1, 5)),
        (Length(rounds=2, margin=0.1), Goal(12), Goal(12, 0.1, 24)),
    ],
)
def test_a_length_extends_a_goal(length, before, after):
    assert length.extend(before, SIX) == after


def test_stages_grow_by_a_fifth_in_whole_rounds_up_to_the_ceiling():
    goals = [Goal(60, 0.1, 100)]
    for _ in range(3):
        goals.append(goals[-1].next_stage(SIX))
    assert [goal.planned for goal in goals] == [60, 72, 90, 100]
    assert not goals[-1].is_met(100) and Goal(100).is_met(100)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"rounds": 1, "matches": 1}, "only one of --rounds and --matches"),
        ({"matches": 0}, "from 1 to"),
        ({"margin": 0.1}, "goes with --until-settled"),
        ({"until_settled": True, "margin": float("nan")}, "above 0"),
        ({"duration": "0"}, "longer than nothing"),
    ],
)
def test_a_senseless_length_is_refused(given, words):
    nothing = dict.fromkeys(("rounds", "matches", "duration", "until", "until_settled", "margin"))
    with pytest.raises(InputError, match=words):
        read_length(**nothing | given)
