"""Referees a leg's games: ask each seat that has a choice, check its answer, apply it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from arena.games import Chance, Game, State
from arena.games.plain import naming
from arena.games.stepper import Choice, Stepper
from arena.referee.refereed import RefereedPlayer
from arena.referee.seat import Seat


class Role(NamedTuple):
    """What one player stands for during a leg. A bot that fills a side has one for each seat."""

    position: int
    partner: int = 0
    """Which of the position's seats it takes in each game: 0 for the lowest, 1 for the next."""


def roles_of(positions: Sequence[int]) -> list[Role]:
    """Return the role in each seat, given the position in each seat."""
    return [
        Role(position, partner=positions[:seat].count(position))
        for seat, position in enumerate(positions)
    ]


class Fixture(NamedTuple):
    """A game that is to be played."""

    board: int
    """Its number in the leg."""
    chance: Chance
    positions: Sequence[int]
    """The position of the player in each seat."""
    opening: Sequence[Choice] = ()


def play_game(
    game: Game,
    chance: Chance,
    players: Sequence[RefereedPlayer],
    opening: Sequence[Choice] = (),
    board: int = 0,
) -> tuple[State, list[Choice]]:
    """Play one game, with `players` by seat. `board` is its number in the leg.

    Return the final state and every choice, starting with those of `opening`.
    """
    with naming(game):
        # Deal, and show each player to its seat.
        stepper = Stepper(game, chance)
        seats = [Seat(stepper, number, board) for number in range(len(players))]
        for player, seat in zip(players, seats, strict=True):
            player.start(seat)
        stepper.follow(opening)

        # Ask everyone who has a choice. Apply the answers only once all of them are in.
        while stepper.asked:
            choices = []
            for number in stepper.asked:
                choices.append(players[number].act(seats[number]))
            stepper.advance(choices)

        # Tell everyone the result.
        payoffs = stepper.payoffs()
        for player, seat in zip(players, seats, strict=True):
            player.end(seat, payoffs)
    return stepper.state, stepper.choices


def play_games(
    game: Game,
    fixtures: Sequence[Fixture],
    players: Mapping[Role, RefereedPlayer],
    side_by_side: int = 1,
    game_ended: Callable[[], None] = lambda: None,
) -> Iterator[tuple[State, list[Choice]]]:
    """Play the fixtures. Yield each one's final state and choices.

    With `side_by_side` above 1, the games are played in groups of that many, with batches.
    """
    if side_by_side == 1:
        for fixture in fixtures:
            by_seat = [players[role] for role in roles_of(fixture.positions)]
            yield play_game(game, fixture.chance, by_seat, fixture.opening, fixture.board)
            game_ended()
        return
    for first in range(0, len(fixtures), side_by_side):
        group = fixtures[first : first + side_by_side]
        with naming(game):
            steppers = _play_side_by_side(game, group, players, game_ended)
        for stepper in steppers:
            yield stepper.state, stepper.choices


def _play_side_by_side(
    game: Game,
    fixtures: Sequence[Fixture],
    players: Mapping[Role, RefereedPlayer],
    game_ended: Callable[[], None],
) -> list[Stepper]:
    """Play several games at once, and ask each player for all its due moves in one batch.

    Who is asked what depends only on the choices made, so a stored leg gives the same batches.
    Faults are reproduced in that way, so the order must not change for a stored tournament.
    """
    # The seats in which each player is to move.
    queues: dict[Role, list[Seat]] = {role: [] for role in sorted(players)}

    # Deal, and show each player to its seats.
    games = {fixture.board: _GameInPlay(game, fixture, queues) for fixture in fixtures}
    seats_by_role: dict[Role, list[Seat]] = {}
    for in_play in games.values():
        for role, seat in zip(in_play.roles, in_play.seats, strict=True):
            seats_by_role.setdefault(role, []).append(seat)
    for role in sorted(seats_by_role):
        players[role].start_batch(seats_by_role[role])
    for fixture in fixtures:
        in_play = games[fixture.board]
        in_play.stepper.follow(fixture.opening)
        if not in_play.queue_questions():
            game_ended()

    # Ask the player who has the most moves due, which makes for few messages.
    roles = list(queues)
    while any(lengths := list(map(len, queues.values()))):
        role = roles[lengths.index(max(lengths))]
        seats = queues[role].copy()
        queues[role].clear()
        for seat, choice in zip(seats, players[role].act_batch(seats), strict=True):
            goes_on = games[seat.board].take_answer(seat.number, choice)
            if not goes_on:
                game_ended()

    # Tell everyone the results.
    for role in sorted(seats_by_role):
        players[role].end_batch(seats_by_role[role])
    return [in_play.stepper for in_play in games.values()]


class _GameInPlay:
    """One game of a group, which goes on when all the seats that it asked have answered."""

    def __init__(self, game: Game, fixture: Fixture, queues: Mapping[Role, list[Seat]]) -> None:
        self.stepper = Stepper(game, fixture.chance)
        self.roles = roles_of(fixture.positions)
        self.seats = [Seat(self.stepper, number, fixture.board) for number in range(game.players)]
        self._queues_by_seat = [queues[role] for role in self.roles]
        self._answers: dict[int, Choice] = {}
        """By seat: the answers that wait for the others of a simultaneous move."""

    def queue_questions(self) -> bool:
        """Queue each seat that must answer. Return whether the game goes on."""
        asked = self.stepper.asked
        for number in asked:
            self._queues_by_seat[number].append(self.seats[number])
        return bool(asked)

    def take_answer(self, seat: int, choice: Choice) -> bool:
        """Take one seat's choice. Return whether the game goes on."""
        stepper = self.stepper
        if len(stepper.asked) == 1:
            stepper.advance((choice,))
        else:
            self._answers[seat] = choice
            if len(self._answers) < len(stepper.asked):
                return True
            stepper.advance([self._answers.pop(number) for number in stepper.asked])
        return self.queue_questions()
