"""Plays two bots in turn with the same seats, cards and field, until the test can decide."""

import itertools
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from arena.games import Chance
from arena.model.limits import Limits
from arena.model.match import Board, GameSpec, MatchResult, MatchSpec
from arena.model.rows import Duel
from arena.pools.pool import Outcome, Pool, feed
from arena.ratings.sequential import PairedTest
from arena.scheduling.plan import Entrant

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Terms:
    """When a duel ends."""

    margin: float
    deadline: float
    min_boards: int


@dataclass(frozen=True)
class Pairing:
    game: GameSpec
    boards: int
    limits: Limits
    rivals: tuple[Entrant, Entrant]
    field: Sequence[Entrant]
    seed: str

    def opponents(self, pair: int) -> list[Entrant]:
        field = Chance(self.seed).fork("field", pair).shuffled(self.field)
        return list(itertools.islice(itertools.cycle(field), self.game.players - 1))

    def specs(self) -> Iterator[tuple[int, MatchSpec]]:
        """Matches 2k and 2k + 1 differ only in who has position 0."""
        seats = self.game.players
        for pair in itertools.count():
            chances = [Chance(self.seed).fork("board", pair, n) for n in range(self.boards)]
            boards = tuple(Board(c, tuple(c.fork("order").shuffled(range(seats)))) for c in chances)
            for side, rival in enumerate(self.rivals):
                bots = tuple(bot.digest for bot in (rival, *self.opponents(pair)))
                yield 2 * pair + side, MatchSpec(self.game, bots, boards, self.limits, seats)


def fight(pairing: Pairing, pool: Pool, terms: Terms, show: Callable[[Duel], None]) -> Duel:
    game = pairing.game
    test = PairedTest(terms.margin)

    def standing(verdict: str | None = None, forfeit: str | None = None) -> Duel:
        figures = (test.difference, test.low, test.high, test.boards)
        return Duel(verdict or test.verdict, *figures, game.unit, terms.margin, forfeit)

    warned: set[str] = set()
    for pair, results in _in_pairs(
        feed(pool, pairing.specs(), terms.deadline, lambda _: show(standing()))
    ):
        reasons = [
            f"{'AB'[side]} ({pairing.rivals[side].name}) forfeited ({fault.kind}). {fault.detail}"
            for side, result in enumerate(results)
            for fault in result.faults
            if fault.forfeit and fault.position == 0
        ]
        if reasons:
            verdict = "worse" if results[0].forfeited()[0] else "better"
            return standing(verdict if len(reasons) == 1 else "undecided", "\n".join(reasons))
        for rival, result in zip(pairing.rivals, results, strict=True):
            for fault in result.faults:
                name = (rival, *pairing.opponents(pair))[fault.position].name
                if name not in warned:
                    warned.add(name)
                    _log.warning("%s made a fault (%s). %s", name, fault.kind, fault.detail)
        a, b = ([board[0] for board in result.scores(game.units)] for result in results)
        test.add(a, b)
        if test.verdict != "undecided" and test.boards >= terms.min_boards:
            break
    return standing()


def _in_pairs(outcomes: Iterator[tuple[int, Outcome]]) -> Iterator[tuple[int, list[MatchResult]]]:
    """Whole pairs in order, so that the verdict does not depend on which worker was faster."""
    waiting: dict[int, Outcome] = {}
    pair = 0
    for key, outcome in outcomes:
        waiting[key] = outcome
        while 2 * pair in waiting and 2 * pair + 1 in waiting:
            both = (waiting.pop(2 * pair), waiting.pop(2 * pair + 1))
            results = [each for each in both if isinstance(each, MatchResult)]
            if len(results) == 2:
                yield pair, results
            pair += 1
