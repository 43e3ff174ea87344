"""The short trial that a bot plays against house bots."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from arena.api.resolve import ResolvedBot
from arena.api.setup import Setup
from arena.games import Chance
from arena.model.faults import FaultKind
from arena.model.match import Board, MatchResult, MatchSpec
from arena.model.move_times import quantile
from arena.pools.pool import Failure, Outcome, feed
from arena.reports.faults import describe_fault
from arena.sandbox.output import last_lines

_GAMES = 2  # The second shows whether a bot outlives its first `end`.
_GAMES_IF_NOT_ASKED = 24


@dataclass(frozen=True)
class Checkup:
    """How a bot's trial went. Times are in seconds."""

    bot: str
    problem: str | None
    """Its first fault, explained. None if it passed."""
    moves: int
    slowest: float | None
    move_time: float
    start_time: float = 0.0
    """The real time that it took to start, and to get ready for the games."""
    elapsed: float = 0.0
    """The real time that it took in all, whatever it was charged."""

    @property
    def passed(self) -> bool:
        return self.problem is None


def try_bots(setup: Setup, bots: Sequence[ResolvedBot]) -> list[Checkup]:
    game = replace(setup.game, rules=setup.game.load().trial_rules())
    settings, house = setup.settings, setup.house
    seats = range(game.players)

    def spec(bot: ResolvedBot, games: int) -> MatchSpec:
        boards = tuple(
            Board(Chance(f"trial {n}"), tuple((seat - n) % len(seats) for seat in seats))
            for n in range(games)
        )
        table = [bot, *[house] * (game.players - 1)]
        digests, params = tuple(it.digest for it in table), tuple(it.params for it in table)
        return MatchSpec(game, digests, boards, settings.limits, 1, settings.opening, params)

    checkups: dict[int, Checkup] = {}
    untried = dict(enumerate(bots))
    with setup.pool([*bots, house], game) as pool:
        # Some games ask a seat for no move, so a bot that has made none gets a longer trial.
        for games in (_GAMES, max(_GAMES_IF_NOT_ASKED, game.players)):
            for place, outcome in feed(pool, [(n, spec(it, games)) for n, it in untried.items()]):
                checkups[place] = _checkup(bots[place].name, outcome, settings.limits.move_time)
            untried = {n: bots[n] for n, it in checkups.items() if it.passed and not it.moves}
    for place, bot in untried.items():
        problem = (
            f"{bot.name} could not be tried: in {games} games it was never asked to move. The game"
            " asks only when a seat has a choice, so check its rules, and any --opening."
        )
        checkups[place] = replace(checkups[place], problem=problem)
    return [checkups[place] for place in range(len(bots))]


def _checkup(name: str, outcome: Outcome, move_time: float) -> Checkup:
    if isinstance(outcome, Failure):
        problem = f"The arena or the game failed in {name}'s trial: {outcome.reason}"
        return Checkup(name, problem, 0, None, move_time)
    times, spent = outcome.move_times[0], outcome.time_spent[0]
    return Checkup(
        *(name, _problem(name, outcome), sum(times.values()), quantile(times, 1), move_time),
        start_time=spent.starting,
        elapsed=spent.starting + spent.moving,
    )


def _problem(name: str, result: MatchResult) -> str | None:
    fault = next((fault for fault in result.faults if fault.position == 0), None)
    if fault is None:
        return None
    tail = last_lines(b"".join(log.output for log in result.logs if log.position == 0))
    told = fault.kind is FaultKind.ERROR or "The end of its output" in fault.detail
    where = f" ({fault.place})" if fault.place else ""
    return describe_fault(name, fault.kind, where, fault.detail + ("" if told else tail))
