"""Starts and resumes tournaments."""

import logging
from collections.abc import Callable, Container, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from arena.api.folder import LeagueFolder
from arena.api.reading.ranking import bots_by_label
from arena.api.reading.results import Results
from arena.api.resolve import BotRef, find_version
from arena.api.setup import Setup
from arena.errors import InputError
from arena.games import GameError
from arena.model.entrants import HOUSE, Entrant
from arena.model.rows import Progress, Standing
from arena.pools.pool import Pool
from arena.scheduling.length import Length
from arena.scheduling.plan import Plan
from arena.store.tournament import StoredTournament, add_tournament
from arena.text import count, tidy_text
from arena.tournament.all_kinds import kind_of, rated_tournaments
from arena.tournament.kind import RatedKind, Run

_log = logging.getLogger(__name__)
_REMEMBERED = ("workers", "cores", "rank_by")
"""The settings that are no part of a tournament's plan, but that `resume` should not forget."""
_LONGEST_TITLE = 200


@dataclass(frozen=True)
class RunRequest:
    """How long the user wants to play, where, and how to show progress."""

    length: Length
    cluster: str | None
    show: Callable[[Progress], None]
    share: Callable[[Pool], Pool] | None = None
    """Wraps the workers of a resumed tournament, so that they do other work too."""


def choose_entrants(folder: LeagueFolder, bots: Sequence[BotRef], top: int | None) -> list[Entrant]:
    """The entrants of a new tournament, in order of name and version.

    They are the bots named, or the `top` best of the latest tournament, or else all active bots.
    """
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
        versions = [active[row.bot] for row in _best_bots(folder, active, top)]
    entrants = {(version.name, version.version): version.entrant for version in versions}
    return [entrants[key] for key in sorted(entrants)]


def _best_bots(folder: LeagueFolder, active: Container[str], top: int) -> list[Standing]:
    """The rows of the latest tournament's `top` best active bots, and of any that tie with them.

    A bot of which several versions played counts once, by its best row, under its own name.
    """
    results = Results(folder, None)
    with folder.tournament(results.tournament) as stored:
        ratings = kind_of(stored).ratings(stored)
        if ratings.is_updating():
            ratings.conclude()
        bots = bots_by_label(stored)
    best_by_bot: dict[str, Standing] = {}
    for row in results.leaderboard():
        bot = bots.get(row.bot, row.bot)
        if bot in active:
            best_by_bot.setdefault(bot, replace(row, bot=bot))
    rows = list(best_by_bot.values())
    worst_rank = max((row.rank for row in rows[:top]), default=0)
    chosen = [row for row in rows if row.rank <= worst_rank]
    if len(chosen) > top:
        _log.info("%s play, since some share a rank.", count(len(chosen), "bot"))
    return chosen


def start(
    setup: Setup,
    kind: RatedKind,
    entrants: Sequence[Entrant],
    seed: str,
    title: str,
    request: RunRequest,
) -> int:
    """Run a new tournament, and return its number."""
    folder = setup.folder
    length = request.length
    title = tidy_text(title)
    if len(title) > _LONGEST_TITLE:
        raise InputError(f"--title has at most {_LONGEST_TITLE} characters.")
    # A tournament that follows the league starts empty, and takes its entrants as it runs.
    plan = setup.plan(kind.plan_type, () if kind.follows_league else entrants, seed, title)
    can_wait_for_bots = kind.follows_league and length.deadline
    if len(entrants) < 2 and not can_wait_for_bots:
        raise InputError(
            f"A tournament needs at least two active bots, and this one would have {len(entrants)}."
            " Add some with: arena submit BOT... (sample:random is always at hand)"
        )
    kind.check_length(length)
    goal = kind.first_goal(plan, length)
    folder.create()
    with folder.database() as database, folder.lock.hold() as claim:
        database.check()
        setup.keep(setup.house.digest)
        if earlier := rated_tournaments(database):
            latest = max(earlier)
            earlier[latest].warn_if_left_behind(StoredTournament(database, latest))
        with _pool(setup, plan, request.cluster) as pool:
            stored = add_tournament(database, plan, goal)
            claim(stored.number)
            kind.play(stored, begin_run(setup, stored, pool, length, request.show))
        return stored.number


def resume(setup: Setup, stored: StoredTournament, request: RunRequest) -> None:
    """Play on a stored tournament of any kind."""
    plan = stored.plan
    kind = kind_of(stored)
    kind.check_length(request.length)
    try:
        plan.game.check_version()
    except GameError as error:
        raise InputError(str(error)) from None
    lock = setup.folder.lock
    holding = lock.hold() if kind.is_rated else lock.hold_for_gauntlet()
    with holding as claim:
        stored.database.check()
        stored.reload()
        _mend_house_bot(setup, plan)
        with _pool(setup, plan, request.cluster) as workers:
            pool = request.share(workers) if request.share else workers
            claim(stored.number)
            length = kind.prepare_to_resume(stored, request.length)
            kind.play(stored, begin_run(setup, stored, pool, length, request.show))


def begin_run(
    setup: Setup,
    stored: StoredTournament,
    pool: Pool,
    length: Length,
    show: Callable[[Progress], None],
) -> Run:
    """Store the flags that later commands should go on using, and describe this run."""
    settings = setup.settings
    stored.remember(
        {key: getattr(settings, key) for key in _REMEMBERED if key in settings.from_flags}
    )
    return Run(pool=pool, length=length, show=show, rank_by=settings.rank_by, verify=setup.verify)


def _pool(setup: Setup, plan: Plan, cluster: str | None) -> AbstractContextManager[Pool]:
    """Open the workers for a tournament, with its house bot and its fixed entrants ready."""
    bots = [plan.entrant(HOUSE), *plan.fixed_entrants]
    return setup.pool(bots, plan.game, cluster, plan.in_process)


def _mend_house_bot(setup: Setup, plan: Plan) -> None:
    """Copy the house bot from its sample again, if the league's copy is damaged.

    Any other bot is mended by submitting it again, but nobody submits the house bot.
    """
    damaged = not setup.folder.copies.holds(plan.house)
    if damaged and setup.find(plan.game.load().house_bot).digest == plan.house:
        setup.keep(plan.house)
