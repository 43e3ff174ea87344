"""Tries a game program, by having its house bot play itself twice on one seed."""

import logging
from itertools import zip_longest

from arena.api.setup import Setup
from arena.errors import ArenaError
from arena.games import Chance
from arena.model.match import Board, MatchSpec
from arena.model.transcript import Transcript
from arena.pools.pool import Failure, feed
from arena.reports.faults import describe_fault


def check_program(setup: Setup) -> None:
    """Raise ArenaError if the program or its house bot fails. Warn if the two games differ."""
    game, house = setup.game, setup.house
    board = Board(Chance("check"), order=tuple(range(game.players)))
    spec = MatchSpec(
        game=game,
        bots=(house.digest,) * game.players,
        boards=(board, board),
        limits=setup.settings.limits,
        legs=1,
        params=(house.params,) * game.players,
        forfeit="game",
    )
    with setup.pool([house], game) as pool:
        [(_, outcome)] = feed(pool, [(0, spec)])
    if isinstance(outcome, Failure):
        raise ArenaError(outcome.reason)
    if outcome.faults:
        fault = outcome.faults[0]
        where = f" ({fault.place})" if fault.place else ""
        raise ArenaError(describe_fault("The house bot", fault.kind, where, fault.detail))
    first, second = (Transcript.unpack(played.transcript) for played in outcome.games)
    if difference := _first_difference(first, second):
        logging.getLogger(__name__).warning("Two games on one seed differ. %s", difference)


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
