"""Draws random openings, and tells whether a game's boards would differ without them."""

from arena.games.base import Game, OpenActions
from arena.games.chance import Chance
from arena.games.stepper import Choice, Stepper

_DRAWS_FOR_A_MOVE = 20
# `has_chance` gives up after this many games, or after the game that reaches this many actions.
_SAMPLE_GAMES = 8
_SAMPLE_ACTIONS = 2000


def draw_opening(game: Game, board: Chance, length: int) -> tuple[Choice, ...]:
    """Return the choices of `length` random moves. Seats that move at once count as one move.

    Forced moves do not count. A move that is invalid, or that would leave nothing to decide, is
    drawn again, and the opening stops short where no other is found.
    """
    if not length:
        return ()
    chance = board.fork("opening")
    opening: list[Choice] = []
    stepper = _stepper_after(game, board, opening)
    if not stepper.legal:
        return ()
    for _ in range(length):
        for _ in range(_DRAWS_FOR_A_MOVE):
            choices = stepper.random_choices(chance)
            if _is_invalid(stepper, choices):
                continue
            stepper.follow(choices)
            if stepper.legal:
                opening += choices
                break
            # That move ended the game. Take it back, by playing the opening again without it.
            stepper = _stepper_after(game, board, opening)
        else:
            break
    return tuple(opening)


def _is_invalid(stepper: Stepper, choices: list[Choice]) -> bool:
    """Whether the game would penalise a seat for one of these choices."""
    for seat, action in stepper.actions(choices).items():
        legal = stepper.legal[seat]
        if isinstance(legal, OpenActions) and legal.why_invalid and legal.why_invalid(action):
            return True
    return False


def _stepper_after(game: Game, board: Chance, choices: list[Choice]) -> Stepper:
    stepper = Stepper(game, board)
    stepper.follow(choices)
    return stepper


def has_chance(game: Game) -> bool:
    """Whether the game draws from its Chance, as far as a few games of random moves show."""
    draws: list[int] = []
    picker = Chance("moves")
    actions = 0
    for number in range(_SAMPLE_GAMES):
        stepper = Stepper(game, _WatchedChance(number, draws))
        while stepper.legal and not draws:
            stepper.step(stepper.random_choices(picker))
        actions += stepper.moves
        if draws or actions >= _SAMPLE_ACTIONS:
            break
    return bool(draws)


class _WatchedChance(Chance):
    """A Chance that adds to `draws` each draw with several outcomes, its forks' included."""

    def __init__(self, seed: bytes | int, draws: list[int]) -> None:
        super().__init__(seed)
        self._noted = draws

    def fork(self, *labels: str | int) -> Chance:
        return _WatchedChance(super().fork(*labels)._key, self._noted)

    def below(self, limit: int) -> int:
        if limit > 1:
            self._noted.append(limit)
        return super().below(limit)
