"""The short trial that a bot plays against house bots."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena.api.resolve import ResolvedBot
from arena.api.setup import Setup
from arena.bots.installed import unmet_requirements
from arena.bots.manifest import read_manifest
from arena.bots.unpack.trees import show_path
from arena.errors import OutageError
from arena.games import Chance
from arena.model.faults import FaultKind, gist
from arena.model.match import Board, GameSpec, MatchResult, MatchSpec
from arena.model.move_times import quantile
from arena.players.network_advice import network_advice
from arena.pools.pool import Cause, Failure, ResultOrFailure, feed
from arena.reports.faults import describe_fault
from arena.sandbox.output import last_lines
from arena.text import count, printable

_GAMES = 2  # The second shows whether a bot outlives its first `end`.
_GAMES_IF_NOT_ASKED = 24
_MOST_REQUIREMENTS_NAMED = 20


@dataclass(frozen=True)
class Checkup:
    """How a bot's trial went. Times are in seconds."""

    bot: str
    problem: str | None
    """Its first fault, explained. None if it passed."""
    moves: int
    slowest: float | None
    """In a game program, whose limits vary: the move that came nearest to its limit."""
    move_time: float
    """The limit for that move."""
    start_time: float = 0.0
    """The real time that it took to start, and to get ready for the games."""
    elapsed: float = 0.0
    """The real time that it took in all, whatever it was charged."""
    start_charged: float = 0.0
    """The start time that it was charged, which is what the limit applies to."""
    warnings: tuple[str, ...] = ()
    """What did not fail the trial, but may go wrong later or elsewhere."""
    is_line_bot: bool = False
    """If so, it has no bank, and is started for each game."""
    calls: int | None = None
    """How many calls it made to language models. None if there is no gateway."""
    tokens: int = 0

    @property
    def passed(self) -> bool:
        return self.problem is None


class BrokenTrial(Checkup):
    """The checkup of a trial that says nothing of the bot, since the arena or the game failed."""


def try_bots(setup: Setup, bots: Sequence[ResolvedBot]) -> list[Checkup]:
    """Give each bot a trial, and return the checkups in the same order.

    Raises GatewayError if models cannot be called, since that says nothing of any bot.
    """
    game = replace(setup.game, rules=setup.game.load().trial_rules())
    move_time = setup.settings.limits.move_time
    checkups: dict[int, Checkup] = {}
    untried = dict(enumerate(bots))
    with setup.pool([*bots, setup.house], game) as pool:
        # Some games ask a seat for no move, so a bot that has made none gets a longer trial.
        for games in (_GAMES, max(_GAMES_IF_NOT_ASKED, game.players)):
            jobs = [(index, _match(setup, game, bot, games)) for index, bot in untried.items()]
            for index, outcome in feed(pool, jobs):
                if isinstance(outcome, Failure) and outcome.cause is Cause.OUTAGE:
                    raise OutageError(outcome.reason)
                checkup = _checkup(bots[index].name, outcome, move_time)
                if isinstance(outcome, MatchResult):
                    checkup = _with_its_calls(checkup, outcome, setup)
                checkups[index] = _with_what_its_files_show(
                    checkup, setup.source(bots[index].digest)
                )
            untried = {
                index: bots[index]
                for index, checkup in checkups.items()
                if checkup.passed and not checkup.moves
            }
    for index, bot in untried.items():
        problem = (
            f"{bot.name} could not be tried: in {games} games it was never asked to move. The game"
            " asks only when a seat has a choice, so check its rules"
            + ("." if game.program else ", and any --opening.")
        )
        checkups[index] = BrokenTrial(**vars(replace(checkups[index], problem=problem)))
    return [checkups[index] for index in range(len(bots))]


def _match(setup: Setup, game: GameSpec, bot: ResolvedBot, games: int) -> MatchSpec:
    """A match of one leg, with the bot at position 0. It moves a seat or a side on each game."""
    size = setup.table_size
    sides = game.whole_sides(setup.settings.partners)
    boards = []
    for number in range(games):
        order = tuple((index - number) % size for index in range(size))
        boards.append(Board(Chance(f"trial {number}"), order, sides=sides))
    table = [bot] + [setup.house] * (size - 1)
    return MatchSpec(
        game=game,
        bots=tuple(player.digest for player in table),
        boards=tuple(boards),
        limits=setup.settings.limits,
        legs=1,
        opening=setup.settings.opening,
        params=tuple(player.params for player in table),
        forfeit=setup.forfeit,
    )


def _checkup(name: str, outcome: ResultOrFailure, move_time: float) -> Checkup:
    if isinstance(outcome, Failure):
        failure = f"The arena or the game failed in {name}'s trial: {outcome.reason}"
        return BrokenTrial(bot=name, problem=failure, moves=0, slowest=None, move_time=move_time)
    times = outcome.move_times[0]
    spent = outcome.time_spent[0]
    processes = max(1, spent.legs)  # A partner has its own, and a line bot one for each game.
    slowest = quantile(times, 1)
    if outcome.closest_calls and slowest is not None:
        slowest, move_time = outcome.closest_calls[0]
    problem = _problem(name, outcome)
    warnings = (*outcome.warnings[0], *_invalid_moves(outcome))
    if problem:  # A warning may explain it, and a refusal shows only the problem.
        problem = "\n  ".join([problem, *warnings])
        warnings = ()
    return Checkup(
        bot=name,
        problem=problem,
        warnings=warnings,
        moves=sum(times.values()),
        slowest=slowest,
        move_time=move_time,
        start_time=spent.starting / processes,
        elapsed=spent.starting + spent.moving,
        start_charged=spent.start_charged / processes,
        is_line_bot=bool(outcome.closest_calls),
    )


def _with_its_calls(checkup: Checkup, result: MatchResult, setup: Setup) -> Checkup:
    """The checkup, with its calls to models, and a warning if it got by without a network."""
    has_gateway = setup.settings.gateway is not None
    if has_gateway:
        totals = result.calls_of(0)
        tokens = totals.input_tokens + totals.output_tokens
        checkup = replace(checkup, calls=totals.calls, tokens=tokens)
    advice = network_advice(_output(result).decode(errors="replace"), has_gateway)
    if advice and checkup.passed and setup.sandbox.active:
        return replace(checkup, warnings=(*checkup.warnings, advice))
    return checkup


def _output(result: MatchResult) -> bytes:
    return b"".join(log.output for log in result.logs if log.position == 0)


def _with_what_its_files_show(checkup: Checkup, folder: Path) -> Checkup:
    """The checkup, with the file that was taken for the bot, and any requirement that is unmet."""
    if isinstance(checkup, BrokenTrial):
        return checkup
    notes = []
    if unmet := unmet_requirements(folder):
        listed = ", ".join(unmet[:_MOST_REQUIREMENTS_NAMED])
        more = " and more" if len(unmet) > _MOST_REQUIREMENTS_NAMED else ""
        notes.append(
            f"Its requirements.txt asks for what the machine that runs it does not have:"
            f" {listed}{more}. Nothing is installed for a bot."
        )
    if checkup.problem is None:
        return replace(checkup, warnings=(*checkup.warnings, *notes))
    if main_file := read_manifest(folder).main_file:
        notes.append(f"The file that was taken for the bot is {show_path(main_file)}.")
    return replace(checkup, problem="\n  ".join([checkup.problem, *notes]))


def _invalid_moves(result: MatchResult) -> list[str]:
    """A warning if the bot made invalid moves. They are part of their game, and fail no trial."""
    faults = [fault for fault in result.faults if fault.kind is FaultKind.INVALID]
    if own := [fault for fault in faults if fault.position == 0]:
        first = printable(gist(own[0].kind, own[0].detail))
        return [f"It made {count(len(own), 'invalid move')}. The first: {first}"]
    return []


def _problem(name: str, result: MatchResult) -> str | None:
    """The bot's first fault but for invalid moves, explained, or None if it had none."""
    faults = (fault for fault in result.faults if fault.kind is not FaultKind.INVALID)
    fault = next((fault for fault in faults if fault.position == 0), None)
    if fault is None:
        return None
    detail = fault.detail
    # Add the end of its output, unless the detail has that already, or has a traceback.
    if not fault.quotes_output and fault.kind is not FaultKind.ERROR:
        detail += last_lines(_output(result))
    where = f" ({fault.place})" if fault.place else ""
    return describe_fault(name, fault.kind, where, detail)
