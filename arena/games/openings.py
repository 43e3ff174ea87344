"""What makes one board differ from another: a game's own chance, or a random opening."""

from arena.games.base import Game
from arena.games.chance import Chance
from arena.games.stepper import Choice, Stepper

_TRIES = 20
_SAMPLE_GAMES = 8
_SAMPLE_ACTIONS = 2000


def draw_opening(game: Game, board: Chance, length: int) -> tuple[Choice, ...]:
    """The choices of `length` random moves. Seats that move at once count as one move.

    Forced moves do not count. A move that would leave nothing to decide is drawn again, and
    the opening stops short where no other is found.
    """
    if not length:
        return ()
    chance = board.fork("opening")
    opening: list[Choice] = []
    stepper = _after(game, board, opening)
    for _ in range(length if stepper.legal else 0):
        for _ in range(_TRIES):
            choices = stepper.random_choices(chance)
            stepper.follow(choices)
            if stepper.legal:
                opening += choices
                break
            stepper = _after(game, board, opening)
        else:
            break
    return tuple(opening)


def _after(game: Game, board: Chance, choices: list[Choice]) -> Stepper:
    stepper = Stepper(game, board)
    stepper.follow(choices)
    return stepper


def has_chance(game: Game) -> bool:
    """Whether the game draws from its Chance, as far as a few games of random moves show."""
    draws: list[int] = []
    picker, actions = Chance("moves"), 0
    for number in range(_SAMPLE_GAMES):
        stepper = Stepper(game, _WatchedChance(number, draws))
        while stepper.legal and not draws:
            stepper.step(stepper.random_choices(picker))
        actions += stepper.moves
        if draws or actions >= _SAMPLE_ACTIONS:
            break
    return bool(draws)


class _WatchedChance(Chance):
    """Notes in `draws` each draw with more than one outcome, from itself or from a fork."""

    def __init__(self, seed: bytes | int, draws: list[int]) -> None:
        super().__init__(seed)
        self._noted = draws

    def fork(self, *labels: str | int) -> Chance:
        return _WatchedChance(super().fork(*labels)._key, self._noted)

    def below(self, limit: int) -> int:
        if limit > 1:
            self._noted.append(limit)
        return super().below(limit)
