"""A gauntlet's plan: how its matches grow, and which boards and seats they have."""

from dataclasses import replace

import pytest

from arena.games import Chance
from arena.model.entrants import Entrant
from arena.scheduling.gauntlet import GauntletPlan, Terms
from arena.settings.settings import Settings
from tests.leagues import make_plan, spec_of


def gauntlet(growth, rivals=("rival",)):
    settings = Settings()
    entrants = tuple(Entrant(name, 0, name) for name in ("candidate", "baseline", *rivals))
    return make_plan(
        GauntletPlan, settings, entrants, terms=Terms(1, 0.05, baseline=True, growth=growth)
    )


def test_matches_grow_slowly_up_to_their_limit():
    boards = [len(spec_of(gauntlet(7), 2 * number).boards) for number in range(11)]
    assert boards == [5, 25, 25, 30, 30, 30, 35, 35, 35, 35, 35]


@pytest.mark.parametrize("growth", [1, 2, 5, 10])
@pytest.mark.parametrize("entrant", [0, 1])
def test_a_seed_gives_the_same_boards_however_the_matches_grow(growth, entrant):
    specs = [spec_of(gauntlet(growth), 2 * number + entrant) for number in range(35)]
    draws = [board.chance.random() for spec in specs for board in spec.boards]
    as_released = [Chance("seed").fork("board", *divmod(n, 5)).random() for n in range(len(draws))]
    assert draws == as_released


def test_copies_of_one_rival_sit_in_order_and_the_candidate_keeps_its_seat():
    alone, mixed = gauntlet(5).seatings(2), gauntlet(5, ("one", "another")).seatings(2)
    assert [order.index(0) for order in alone] == [order.index(0) for order in mixed]
    assert set(alone) == {(*range(first, 5), *range(first)) for first in range(5)}
    assert len(set(mixed)) > 5


def test_shortened_rounds_skip_no_board_and_repeat_none():
    plan = gauntlet(10)
    plan = replace(plan, terms=plan.terms.with_scale(1, 2).with_scale(3, 1).with_scale(4, 99))
    specs = [spec_of(plan, 2 * number) for number in range(6)]
    assert [len(spec.boards) for spec in specs] == [5, 10, 25, 5, 30, 30]
    draws = [board.chance.random() for spec in specs for board in spec.boards]
    assert draws == [Chance("seed").fork("board", *divmod(n, 5)).random() for n in range(105)]
