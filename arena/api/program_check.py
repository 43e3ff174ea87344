"""Tries a game program: twice on one seed with its house bot, and then with bots that misbehave."""

import logging
from collections.abc import Sequence
from itertools import zip_longest

from arena.api.setup import Setup
from arena.errors import ArenaError
from arena.games import Chance
from arena.model.match import Board, MatchResult, MatchSpec
from arena.model.transcript import Transcript
from arena.referee.match import play_match
from arena.referee.programs.running_game import ProgramError
from arena.reports.faults import describe_fault

_log = logging.getLogger(__name__)
_NONSENSE = "no such move"
_AWKWARD_ANSWERS = ("", "-1", "9" * 30, "\N{SUPERSCRIPT TWO}")
"""These often break a referee that reads a number. For the last, Python's `isdigit` is true, and
yet `int` raises an error."""


def check_program(setup: Setup) -> None:
    """Raise ArenaError if the program or its house bot fails. Warn of what would harm a contest."""
    setup.build_game(setup.game)
    result = _play(setup, setup.house.digest, games=2)
    if result.faults:
        fault = result.faults[0]
        where = f" ({fault.place})" if fault.place else ""
        raise ArenaError(describe_fault("The house bot", fault.kind, where, fault.detail))
    first, second = (Transcript.unpack(played.transcript) for played in result.games)
    if not first.steps():
        raise ArenaError(f"The game {setup.game.name} ended without asking any bot to move.")
    if difference := _first_difference(first, second):
        _log.warning("Two games on one seed differ. %s", difference)
    _warn_if_quitting_pays(setup, first.scores)
    _try_misbehaving_bots(setup)


def _warn_if_quitting_pays(setup: Setup, house_scores: Sequence[float]) -> None:
    program = setup.game.program
    assert program is not None
    if program.payoff == "score" and program.lowest_score is None and min(house_scores) < 0:
        _log.warning(
            "Scores can be below 0, so a bot could gain by quitting before its score falls."
            " In game.toml, give the worst score that a bot can get as lowest_score."
        )


def _try_misbehaving_bots(setup: Setup) -> None:
    for failure in _play_script(setup, "raise SystemExit").program_failures:
        _log.warning("The game must go on to its scores after a timeout, and did not. %s", failure)
    try:
        if not _play_script(setup, _always_printing(_NONSENSE)).faults:
            _log.warning(
                "A bot that prints nonsense gets no fault, so it would pass its trial. If the game"
                " throws such a bot out, give the score that it then gets as ejected_score."
            )
        for answer in _AWKWARD_ANSWERS:
            _play_script(setup, _always_printing(answer))
    except ProgramError as error:
        _log.warning("A bot could void a match that it is losing, by printing nonsense. %s", error)


def _always_printing(answer: str) -> str:
    return f"while True: print({answer!r})"


def _play_script(setup: Setup, script: str) -> MatchResult:
    """Play one game, with that Python script as the bot in seat 0."""
    return _play(setup, setup.scratch.put([("bot.py", script.encode())]))


def _play(setup: Setup, bot: str, games: int = 1) -> MatchResult:
    """Play games on one seed. The bot with that digest has seat 0, and house bots the others."""
    game, house = setup.game, setup.house
    spec = MatchSpec(
        game=game,
        bots=(bot, *[house.digest] * (game.players - 1)),
        boards=(Board(Chance("check"), order=tuple(range(game.players))),) * games,
        limits=setup.settings.limits,
        legs=1,
        params=(house.params,) * game.players,
        forfeit="game",
    )
    return play_match(spec, setup.host([house]))


def _first_difference(first: Transcript, second: Transcript) -> str | None:
    """Where the games first part, and who made them part. None if they are the same."""
    ignores_its_seed = (
        "So the game has randomness that does not come from its seed. It can be played, but the"
        " legs of a board are not dealt alike, and a ranking needs more games."
    )
    for number, (one, other) in enumerate(zip_longest(first.exchanges, second.exchanges), 1):
        if one is None or other is None or one.request != other.request:
            return f"Request {number} was another, after the same answers. {ignores_its_seed}"
        if one.answer != other.answer:
            return (
                f"The house bot gave two answers to request {number}. That does no harm, but it"
                " hides whether the game keeps to its seed from there on."
            )
    if first.scores != second.scores:
        return f"The same answers got other scores. {ignores_its_seed}"
    return None
