import pytest

from tests.tournament import noisy_league


@pytest.fixture
def noisy(arena):
    """A league of six stand-in bots, from `a`, the weakest, to `f`. Nothing is played yet."""
    noisy_league.set_up(arena)
    for strength, name in enumerate("abcdef"):
        noisy_league.submit(arena.league, name, strength)
    with noisy_league.stand_in_workers():
        yield arena.league
