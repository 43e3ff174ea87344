"""Starts and resumes tournaments, and sets up duels."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from arena.api.folder import LeagueFolder
from arena.api.resolve import BotRef, ResolvedBot
from arena.api.setup import Setup
from arena.api.submit import newest_versions
from arena.errors import InputError
from arena.games import GameError
from arena.model.rows import Duel
from arena.scheduling.length import Goal, Length
from arena.scheduling.plan import Entrant, Tournament
from arena.store.tournament import StoredTournament, add_tournament, tournament_numbers
from arena.text import count
from arena.tournament.duel import Pairing, Terms, fight
from arena.tournament.runner import Progress, Runner

_log = logging.getLogger(__name__)


def start(
    setup: Setup, length: Length, seed: str, cluster: str | None, show: Callable[[Progress], None]
) -> int:
    """Run a new tournament, and return its number."""
    folder, settings, game = setup.folder, setup.settings, setup.game
    active = [version for version in newest_versions(folder) if not version.retired]
    if len(active) < 2:
        raise InputError(
            f"A tournament needs at least two active bots, and this league has {len(active)}."
            " Add some with: arena submit BOT... (sample:random is always at hand)"
        )
    entrants = tuple(Entrant(version.name, version.version, version.digest) for version in active)
    tournament = Tournament(
        game, settings.boards, settings.limits, settings.sandbox, entrants, setup.house.digest, seed
    )
    with folder.run_lock() as claim, folder.database() as database:
        folder.copies.adopt(setup.house.copies, setup.house.digest)
        for last in tournament_numbers(database)[-1:]:
            _warn_if_unfinished(StoredTournament(database, last))
        with setup.pool(_bots(folder, tournament), game, cluster) as pool:
            stored = add_tournament(
                database, tournament, length.extend(Goal(), tournament.schedule)
            )
            claim(stored.number)
            _announce(stored)
            Runner(stored, length, show).run(pool)
        return stored.number


def resume(
    setup: Setup,
    stored: StoredTournament,
    length: Length,
    cluster: str | None,
    show: Callable[[Progress], None],
) -> None:
    tournament = stored.tournament
    try:
        tournament.game.check_version()
    except GameError as error:
        raise InputError(str(error)) from None
    with (
        setup.folder.run_lock() as claim,
        setup.pool(_bots(setup.folder, tournament), tournament.game, cluster) as pool,
    ):
        claim(stored.number)
        stored.set_goal(length.extend(stored.goal(), tournament.schedule))
        _announce(stored)
        if stored.goal().is_met(stored.counts().done) and not length.keeps_adding:
            _log.info("It is finished already. To extend it, give a length such as --rounds 1.")
        Runner(stored, length, show).run(pool)


def _bots(folder: LeagueFolder, tournament: Tournament) -> list[ResolvedBot]:
    named = {entrant.digest: entrant.name for entrant in tournament.entrants}
    return [
        ResolvedBot(name, digest, "", folder.copies)
        for digest, name in ({tournament.house: "house"} | named).items()
    ]


def _warn_if_unfinished(stored: StoredTournament) -> None:
    done, goal = stored.counts().done, stored.goal()
    if not goal.is_met(done):
        _log.warning(
            "Tournament %d is unfinished (%d of %d matches), and this run starts a new one."
            " To finish that one: arena resume --tournament %d",
            *(stored.number, done, goal.planned, stored.number),
        )


def _announce(stored: StoredTournament) -> None:
    it = stored.tournament
    _log.info(
        "Tournament %d: %s at tables of %d, %s, %s a round.",
        stored.number,
        it.game.name,
        it.game.players,
        count(len(it.entrants), "bot"),
        count(it.schedule.round_size, "match"),
    )


def duel(
    setup: Setup,
    rivals: tuple[BotRef, BotRef],
    field: Sequence[BotRef],
    terms: Terms,
    seed: str,
    cluster: str | None,
    show: Callable[[Duel], None],
) -> Duel:
    game, settings = setup.game, setup.settings
    a, b = (replace(setup.find(bot), name=str(bot)) for bot in rivals)
    others = [setup.find(bot) for bot in field] or [setup.house]
    if cluster is None:
        setup.host([a, b, *others], must_build=True)
    entrants = [bot.entrant for bot in others]
    pairing = Pairing(
        game, settings.boards, settings.limits, (a.entrant, b.entrant), entrants, seed
    )
    with setup.pool([a, b, *others], game, cluster) as pool:
        return fight(pairing, pool, terms, show)
