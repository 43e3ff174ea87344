"""Starts and resumes tournaments."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from arena.api.folder import LeagueFolder
from arena.api.reading.results import Results
from arena.api.resolve import BotRef, find_version
from arena.api.setup import Setup
from arena.errors import InputError
from arena.games import GameError
from arena.model.entrants import HOUSE, Entrant
from arena.model.rows import Progress
from arena.pools.pool import Pool
from arena.scheduling.gauntlet import Gauntlet
from arena.scheduling.length import Goal, Length, read_deadline
from arena.scheduling.plan import Kind, Tournament
from arena.scheduling.scheduler import Scheduler
from arena.settings.settings import Settings
from arena.store.tournament import StoredTournament, add_tournament, tournament_kinds
from arena.text import count, tidy_text
from arena.tournament import rating
from arena.tournament.gauntlet import GauntletScheduler
from arena.tournament.rolling import Rolling
from arena.tournament.round_robin import RoundRobin
from arena.tournament.runner import Runner

_log = logging.getLogger(__name__)
GAUNTLET_TIME = "10m"
_REMEMBERED = ("workers", "cores", "rank_by")
"""The settings that are no part of a tournament's plan, but that `resume` should not forget."""
_LONGEST_TITLE = 200


@dataclass(frozen=True)
class Run:
    """How one command is to play."""

    length: Length
    cluster: str | None
    show: Callable[[Progress], None]


def choose_entrants(folder: LeagueFolder, bots: Sequence[BotRef], top: int | None) -> list[Entrant]:
    """Those named, or the best of the latest tournament, or else all the active bots."""
    versions = [version for version in folder.bots() if version.active]
    if bots and top is not None:
        raise InputError("Name the bots, or give --top, but not both.")
    if bots:
        versions = [find_version(folder, bot) for bot in bots]
        for version in versions:
            if version.disqualified:
                raise InputError(f"{version.name} is disqualified. See: arena disqualify --undo")
    elif top is not None:
        if top < 2:
            raise InputError(f"--top must be at least 2, not {top}.")
        active = {version.name: version for version in versions}
        rows = [row for row in Results(folder, None).leaderboard() if row.bot in active]
        chosen = [row for row in rows if row.rank <= rows[:top][-1].rank]
        if len(chosen) > top:
            _log.info("%s play, since some share a rank.", count(len(chosen), "bot"))
        versions = [active[row.bot] for row in chosen]
    entrants = {(it.name, it.version): it.entrant for it in versions}
    return [entrants[key] for key in sorted(entrants)]


def start(
    setup: Setup, entrants: Sequence[Entrant], seed: str, title: str, rolling: bool, run: Run
) -> int:
    """Run a new tournament, and return its number."""
    folder, title = setup.folder, tidy_text(title)
    if len(title) > _LONGEST_TITLE:
        raise InputError(f"--title has at most {_LONGEST_TITLE} characters.")
    plan = setup.plan(entrants, seed, title)
    if len(entrants) < 2 and not (rolling and run.length.deadline):
        raise InputError(
            f"A tournament needs at least two active bots, and this one would have {len(entrants)}."
            " Add some with: arena submit BOT... (sample:random is always at hand)"
        )
    if rolling:
        _check_length(Kind.ROLLING, run.length)
        plan, goal = replace(plan, entrants=(), kind=Kind.ROLLING), Goal()
    else:
        goal = run.length.extend(Goal(), plan.schedule)
    folder.create()
    with folder.database() as database, folder.lock.hold() as claim:
        database.check()
        setup.keep(setup.house.digest)
        _warn_if_unfinished(folder, tournament_kinds(database))
        with _pool(setup, plan, run) as pool:
            stored = add_tournament(database, plan, goal)
            claim(stored.number)
            play(setup, stored, pool, run)
        return stored.number


def resume(setup: Setup, stored: StoredTournament, run: Run) -> None:
    plan, length = stored.tournament, run.length
    _check_length(plan.kind, length)
    try:
        plan.game.check_version()
    except GameError as error:
        raise InputError(str(error)) from None
    with setup.folder.lock.hold(plan.kind is Kind.GAUNTLET) as claim:
        stored.database.check()
        stored.reload()
        _mend_house_bot(setup, plan)
        with _pool(setup, plan, run) as pool:
            claim(stored.number)
            if plan.kind is Kind.ROUND_ROBIN:
                stored.set_goal(length.extend(stored.goal(), plan.schedule))
                _note_changes(setup.folder, stored)
                counts = stored.counts()
                if stored.goal().is_met(counts.done - counts.void) and not length.keeps_adding:
                    _log.info("It is finished already. To extend it, give a length: --rounds 1")
            elif plan.kind is Kind.GAUNTLET and length.deadline is None:
                run = replace(run, length=Length(deadline=read_deadline(GAUNTLET_TIME)))
            play(setup, stored, pool, run)


def play(setup: Setup, stored: StoredTournament, pool: Pool, run: Run) -> None:
    """Play as long as `run` says, with the run lock held."""
    plan, settings = stored.tournament, setup.settings
    remember_flags(stored, settings)
    if plan.kind is Kind.GAUNTLET:
        play_gauntlet(stored, GauntletScheduler(stored), pool, run)
        return
    scheduler: Scheduler = (
        Rolling(stored, run.length, setup.verify)
        if plan.kind is Kind.ROLLING
        else RoundRobin(stored, run.length, settings.rank_by)
    )
    _announce(stored)
    try:
        Runner(stored, scheduler, run.length, run.show).run(pool)
    except KeyboardInterrupt:
        pool.close()
        if stored.counts().done * plan.boards <= rating.QUICK_BOARDS:
            rating.conclude(stored)
        raise
    pool.close()
    rating.conclude(stored)


def play_gauntlet(
    stored: StoredTournament, scheduler: GauntletScheduler, pool: Pool, run: Run
) -> None:
    terms = scheduler.verdicts.terms
    stored.set_goal(Goal(margin=terms.margin))  # Unfinished, for as long as it takes.
    Runner(stored, scheduler, run.length, run.show).run(pool)
    if not (scheduler.verdicts.playing() and (terms.baseline or terms.best)):
        stored.set_goal(Goal(stored.counts().done))


def remember_flags(stored: StoredTournament, settings: Settings) -> None:
    stored.remember(
        {key: getattr(settings, key) for key in _REMEMBERED if key in settings.from_flags}
    )


def _check_length(kind: Kind, length: Length) -> None:
    if kind is Kind.ROLLING and (length.rounds or length.margin):
        raise InputError(
            "A rolling tournament has no rounds, and is never settled for good."
            " Give --matches, --for, --until or no length."
        )
    if kind is Kind.GAUNTLET and (length.rounds or length.matches or length.margin):
        raise InputError("A gauntlet plays until it is decided. Give --for, --until or no length.")


def _pool(setup: Setup, plan: Tournament, run: Run) -> AbstractContextManager[Pool]:
    entrants = () if plan.kind is Kind.ROLLING else plan.entrants
    in_process = isinstance(plan, Gauntlet) and plan.terms.in_process
    return setup.pool([plan.entrant(HOUSE), *entrants], plan.game, run.cluster, in_process)


def _mend_house_bot(setup: Setup, plan: Tournament) -> None:
    """Nobody submits the house bot, so a damaged copy is taken from the sample again."""
    damaged = not setup.folder.copies.holds(plan.house)
    if damaged and setup.find(plan.game.load().house_bot).digest == plan.house:
        setup.keep(plan.house)


def _warn_if_unfinished(folder: LeagueFolder, kinds: dict[int, Kind]) -> None:
    for number in [number for number, kind in kinds.items() if kind is not Kind.GAUNTLET][-1:]:
        it = Results(folder, number).status()
        if it.kind == Kind.ROLLING:
            _log.warning(
                "This run starts a new tournament, from nothing. To carry on the rolling one"
                " instead: arena resume --tournament %d",
                number,
            )
        elif it.state != "finished":
            _log.warning(
                "Tournament %d is unfinished (%d of %d matches), and this run starts a new one."
                " To finish that one: arena resume --tournament %d",
                *(number, it.matches_done, it.matches_planned, number),
            )


def _note_changes(folder: LeagueFolder, stored: StoredTournament) -> None:
    """Say how the league now differs from the field that the tournament keeps."""
    names, changes = {entrant.name for entrant in stored.tournament.entrants}, []
    for it in folder.bots():
        if it.name in names and not it.active:
            changes.append(f"{it.name} is {'disqualified' if it.disqualified else 'retired'}")
        elif it.active and it.submitted_at > stored.started_at:
            changes.append(f"{it.name}@{it.version} is new")
    if changes:
        more = f", and {len(changes) - 5} more" * (len(changes) > 5)
        _log.warning(
            "The league's field has changed since tournament %d began: %s%s. It goes on with the"
            " bots that it had. For today's, use `arena run`, or `arena run --rolling`.",
            *(stored.number, ", ".join(changes[:5]), more),
        )


def _announce(stored: StoredTournament) -> None:
    it = stored.tournament
    if it.kind is Kind.ROLLING:
        field = "rolling"
    else:
        field = (
            f"{count(len(it.entrants), 'bot')}, {count(it.schedule.round_size, 'match')} a round"
        )
    _log.info(
        "Tournament %d: %s at tables of %d, %s.",
        stored.number,
        it.game.name,
        it.game.players,
        field,
    )
