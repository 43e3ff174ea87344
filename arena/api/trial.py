"""The short trial that a bot plays against house bots."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from arena.api.resolve import ResolvedBot
from arena.api.setup import Setup
from arena.games import Chance
from arena.model.faults import FaultKind
from arena.model.match import Board, MatchResult, MatchSpec
from arena.model.move_times import quantile
from arena.pools.pool import Failure, Outcome, feed
from arena.sandbox.output import last_lines
from arena.text import printable

_GAMES = 2  # The second shows whether a bot outlives its first `end`.
_DEEDS = {
    FaultKind.ILLEGAL: "made an illegal move",
    FaultKind.ERROR: "raised an error",
    FaultKind.PROTOCOL: "sent a reply that breaks the protocol",
    FaultKind.TIMEOUT: "ran out of time",
    FaultKind.CRASH: "crashed",
    FaultKind.MEMORY: "used too much memory",
    FaultKind.START: "did not start",
}


@dataclass(frozen=True)
class Checkup:
    """How a bot's trial went. Times are in seconds."""

    bot: str
    problem: str | None
    """Its first fault, explained. None if it passed."""
    moves: int
    slowest: float | None
    move_time: float

    @property
    def passed(self) -> bool:
        return self.problem is None


def describe_fault(bot: str, kind: str, where: str, detail: str) -> str:
    indented = printable(detail).replace("\n", "\n  ")
    return f"{bot} {_DEEDS[FaultKind(kind)]}{where}.\n  {indented}"


def try_bots(setup: Setup, bots: Sequence[ResolvedBot]) -> Iterator[tuple[int, Checkup]]:
    """Each bot's place in `bots` with its checkup, as the trials end."""
    game = replace(setup.game, rules=setup.game.load().trial_rules())
    seats = range(game.players)
    boards = tuple(
        Board(Chance(f"trial {n}"), tuple((seat - n) % len(seats) for seat in seats))
        for n in range(_GAMES)
    )
    others = (setup.house.digest,) * (game.players - 1)
    limits = setup.settings.limits
    specs = (MatchSpec(game, (bot.digest, *others), boards, limits, legs=1) for bot in bots)
    with setup.pool([*bots, setup.house], game) as pool:
        for place, outcome in feed(pool, enumerate(specs)):
            yield place, _checkup(bots[place].name, outcome, limits.move_time)


def _checkup(name: str, outcome: Outcome, move_time: float) -> Checkup:
    if isinstance(outcome, Failure):
        problem = f"The arena or the game failed in {name}'s trial: {outcome.reason}"
        return Checkup(name, problem, 0, None, move_time)
    times = outcome.move_times[0]
    return Checkup(
        name, _problem(name, outcome), sum(times.values()), quantile(times, 1), move_time
    )


def _problem(name: str, result: MatchResult) -> str | None:
    fault = next((fault for fault in result.faults if fault.position == 0), None)
    if fault is None:
        return None
    tail = last_lines(b"".join(log.output for log in result.logs if log.position == 0))
    told = fault.kind is FaultKind.ERROR or "The end of its output" in fault.detail
    where = f" ({fault.place})" if fault.place else ""
    return describe_fault(name, fault.kind, where, fault.detail + ("" if told else tail))
