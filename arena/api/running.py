"""Starts and resumes tournaments, and sets up duels."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from arena.api.bench import Bench
from arena.api.entering import newest_versions
from arena.api.finding import BotRef, Found
from arena.api.home import Home
from arena.errors import InputError
from arena.games import GameError
from arena.store.record import Record, add_tournament, tournament_numbers
from arena.text import count
from arena.tournament.duel import Duel, Pairing, Terms, fight
from arena.tournament.length import Goal, Length
from arena.tournament.plan import Entrant, Tournament
from arena.tournament.runner import Progress, Runner

_log = logging.getLogger(__name__)


def start(
    bench: Bench, length: Length, seed: str, cluster: str | None, show: Callable[[Progress], None]
) -> int:
    """Run a new tournament, and return its number."""
    home, settings, game = bench.home, bench.settings, bench.game
    active = [version for version in newest_versions(home) if not version.retired]
    if len(active) < 2:
        raise InputError(
            f"A tournament needs at least two active bots, and this league has {len(active)}."
            " Add some with: arena submit BOT... (sample:random is always at hand)"
        )
    entrants = tuple(Entrant(version.name, version.version, version.digest) for version in active)
    tournament = Tournament(
        game, settings.boards, settings.limits, settings.sandbox, entrants, bench.house.digest, seed
    )
    with home.running() as claim, home.database() as database:
        home.shelf.adopt(bench.house.shelf, bench.house.digest)
        for last in tournament_numbers(database)[-1:]:
            _warn_if_unfinished(Record(database, last))
        with bench.pool(_bots(home, tournament), game, cluster) as pool:
            record = add_tournament(
                database, tournament, length.extend(Goal(), tournament.schedule)
            )
            claim(record.number)
            _announce(record)
            Runner(record, length, show).run(pool)
        return record.number


def resume(
    bench: Bench,
    record: Record,
    length: Length,
    cluster: str | None,
    show: Callable[[Progress], None],
) -> None:
    tournament = record.tournament
    try:
        tournament.game.check_version()
    except GameError as error:
        raise InputError(str(error)) from None
    with (
        bench.home.running() as claim,
        bench.pool(_bots(bench.home, tournament), tournament.game, cluster) as pool,
    ):
        claim(record.number)
        record.set_goal(length.extend(record.goal(), tournament.schedule))
        _announce(record)
        if record.goal().is_met(record.counts().done) and not length.keeps_adding:
            _log.info("It is finished already. To extend it, give a length such as --rounds 1.")
        Runner(record, length, show).run(pool)


def _bots(home: Home, tournament: Tournament) -> list[Found]:
    named = {entrant.digest: entrant.name for entrant in tournament.entrants}
    return [
        Found(name, digest, "", home.shelf)
        for digest, name in ({tournament.house: "house"} | named).items()
    ]


def _warn_if_unfinished(record: Record) -> None:
    done, goal = record.counts().done, record.goal()
    if not goal.is_met(done):
        _log.warning(
            "Tournament %d is unfinished (%d of %d matches), and this run starts a new one."
            " To finish that one: arena resume --tournament %d",
            *(record.number, done, goal.planned, record.number),
        )


def _announce(record: Record) -> None:
    it = record.tournament
    _log.info(
        "Tournament %d: %s at tables of %d, %s, %s a round.",
        record.number,
        it.game.name,
        it.game.players,
        count(len(it.entrants), "bot"),
        count(it.schedule.round_size, "match"),
    )


def duel(
    bench: Bench,
    rivals: tuple[BotRef, BotRef],
    field: Sequence[BotRef],
    terms: Terms,
    seed: str,
    cluster: str | None,
    show: Callable[[Duel], None],
) -> Duel:
    game, settings = bench.game, bench.settings
    a, b = (replace(bench.find(bot), name=str(bot)) for bot in rivals)
    others = [bench.find(bot) for bot in field] or [bench.house]
    if cluster is None:
        bench.site([a, b, *others], must_build=True)
    entrants = [bot.entrant for bot in others]
    pairing = Pairing(
        game, settings.boards, settings.limits, (a.entrant, b.entrant), entrants, seed
    )
    with bench.pool([a, b, *others], game, cluster) as pool:
        return fight(pairing, pool, terms, show)
