"""Referees a leg's games: ask each seat that has a choice, check its answer, apply it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from arena.games import Chance, Game, State
from arena.games.plain import naming
from arena.games.stepper import Choice, Stepper, deal
from arena.referee.seat import Seat
from arena.referee.sitting import Sitting

__all__ = ["Fixture", "deal", "play_game", "play_games"]


class Fixture(NamedTuple):
    """A game that is to be played."""

    board: int
    """Its number in the leg."""
    chance: Chance
    positions: Sequence[int]
    """Who sits in each seat."""
    opening: Sequence[Choice] = ()


def play_games(
    game: Game,
    fixtures: Sequence[Fixture],
    seats: Sequence[Seat],
    side_by_side: int = 1,
    game_ended: Callable[[], None] = lambda: None,
) -> Iterator[tuple[State, list[Choice]]]:
    """Each game's final state and choices, in order. `seats` is by position.

    With `side_by_side` above 1, the games are played in groups of that many, with batches.
    """
    if side_by_side == 1:
        for it in fixtures:
            seated = [seats[position] for position in it.positions]
            yield play_game(game, it.chance, seated, it.opening, it.board)
            game_ended()
        return
    for first in range(0, len(fixtures), side_by_side):
        with naming(game):
            group = _play_group(game, fixtures[first : first + side_by_side], seats, game_ended)
        yield from ((stepper.state, stepper.choices) for stepper in group)


def play_game(
    game: Game,
    board: Chance,
    seats: Sequence[Seat],
    opening: Sequence[Choice] = (),
    number: int = 0,
) -> tuple[State, list[Choice]]:
    """Return the final state and every choice, starting with those of `opening`."""
    with naming(game):
        stepper = Stepper(game, board)
        sittings = [Sitting(stepper, seat, number) for seat in range(len(seats))]
        for seat, sitting in zip(seats, sittings, strict=True):
            seat.start(sitting)
        stepper.follow(opening)
        while stepper.asked:
            choices = []
            for asked in stepper.asked:
                choices.append(seats[asked].act(sittings[asked]))
            stepper.advance(choices)
        payoffs = stepper.payoffs()
        for seat, sitting in zip(seats, sittings, strict=True):
            seat.end(sitting, payoffs)
    return stepper.state, stepper.choices


class _InPlay:
    """One game of a group, which goes on when all the seats that it asked have answered."""

    def __init__(self, game: Game, fixture: Fixture, queues: list[list[Sitting]]) -> None:
        self.stepper = stepper = Stepper(game, fixture.chance)
        self.sittings = [Sitting(stepper, seat, fixture.board) for seat in range(game.players)]
        self._queues = [queues[position] for position in fixture.positions]
        self._answers: dict[int, Choice] = {}

    def ask(self) -> bool:
        """Queue a question for each seat that must answer. Return whether the game goes on."""
        asked = self.stepper.asked
        for seat in asked:
            self._queues[seat].append(self.sittings[seat])
        return bool(asked)

    def answer(self, seat: int, choice: Choice) -> bool:
        """Take one seat's choice. Return whether the game goes on."""
        stepper = self.stepper
        if len(stepper.asked) == 1:
            stepper.advance((choice,))
        else:
            self._answers[seat] = choice
            if len(self._answers) < len(stepper.asked):
                return True
            stepper.advance([self._answers.pop(each) for each in stepper.asked])
        return self.ask()


def _play_group(
    game: Game, fixtures: Sequence[Fixture], seats: Sequence[Seat], game_ended: Callable[[], None]
) -> list[Stepper]:
    """Who is asked what depends only on the choices made, so a stored leg gives the same batches.

    Faults are reproduced in that way, so the order must not change for a stored tournament.
    """
    queues: list[list[Sitting]] = [[] for _ in seats]
    games = {it.board: _InPlay(game, it, queues) for it in fixtures}
    sittings = [
        [games[it.board].sittings[it.positions.index(position)] for it in fixtures]
        for position in range(len(seats))
    ]
    for seat, own in zip(seats, sittings, strict=True):
        seat.start_batch(own)
    for it in fixtures:
        games[it.board].stepper.follow(it.opening)
        if not games[it.board].ask():
            game_ended()
    while any(lengths := list(map(len, queues))):
        position = lengths.index(max(lengths))  # The longest first, which makes for few messages.
        batch = queues[position].copy()
        queues[position].clear()
        for sitting, choice in zip(batch, seats[position].act_batch(batch), strict=True):
            if not games[sitting.board].answer(sitting.number, choice):
                game_ended()
    for seat, own in zip(seats, sittings, strict=True):
        seat.end_batch(own)
    return [each.stepper for each in games.values()]
