"""Starts and resumes tournaments."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from arena.api.entrants import check_choice, choose_entrants
from arena.api.folder import LeagueFolder
from arena.api.ladder import follow_the_ladder, wait_for_uploads
from arena.api.resolve import BotRef
from arena.api.setup import Setup
from arena.errors import InputError
from arena.games import GameError
from arena.model.entrants import HOUSE, Entrant
from arena.model.rows import Progress
from arena.pools.pool import Pool
from arena.scheduling.length import Length
from arena.scheduling.plan import Plan
from arena.store.database import Database
from arena.store.lock import Claim
from arena.store.tournament import StoredTournament, add_tournament
from arena.text import tidy_text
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
    is_duration: bool = False
    """Whether the length's deadline came from a duration, and not from a time of day."""

    def length_after(self, waiting: float) -> Length:
        """The length, once the run has waited that many seconds. Those are no part of `--for`."""
        if self.is_duration and self.length.deadline is not None:
            return replace(self.length, deadline=self.length.deadline + waiting)
        return self.length


def start(
    setup: Setup,
    kind: RatedKind,
    bots: Sequence[BotRef],
    top: int | None,
    seed: str,
    title: str,
    request: RunRequest,
) -> int:
    """Run a new tournament, and return its number. For `bots` and `top`, see `choose_entrants`."""
    folder = setup.folder
    check_choice(bots, top)
    title = tidy_text(title)
    if len(title) > _LONGEST_TITLE:
        raise InputError(f"--title has at most {_LONGEST_TITLE} characters.")
    if not kind.follows_league:  # A new rolling tournament is the way to change those settings.
        follow_the_ladder(setup)
    plan = setup.plan(kind.plan_type, (), seed, title)
    kind.check_length(request.length)
    if not folder.exists():  # A mistake must not leave an empty league behind.
        _check_field(kind, choose_entrants(folder, bots, top), request.length)
        folder.create()
    began = time.time()
    # The lock comes first. It stops a server's ladder, whose ranks then stay as they are.
    with folder.database() as database, folder.lock.hold() as claim:
        entrants = choose_entrants(folder, bots, top)
        length = request.length_after(waiting=time.time() - began)
        _check_field(kind, entrants, length)
        # A tournament that follows the league starts empty, and takes its entrants as it runs.
        if not kind.follows_league:
            plan = replace(plan, entrants=tuple(entrants))
        goal = kind.first_goal(plan, length)
        database.check()
        setup.keep_game()
        _tell_of_the_earlier_tournament(folder, database, kind, is_final=top is not None)
        with _pool(setup, plan, request.cluster) as pool:
            stored = add_tournament(database, plan, goal)
            claim(stored.number)
            kind.play(stored, begin_run(setup, stored, pool, length, request.show))
        return stored.number


def _check_field(kind: RatedKind, entrants: Sequence[Entrant], length: Length) -> None:
    can_wait_for_bots = kind.follows_league and length.deadline
    if len(entrants) < 2 and not can_wait_for_bots:
        raise InputError(
            f"A tournament needs at least two active bots, and this one would have {len(entrants)}."
            " Add some with: arena submit BOT... (sample:house is always at hand)"
        )


def _tell_of_the_earlier_tournament(
    folder: LeagueFolder, database: Database, new_kind: RatedKind, is_final: bool
) -> None:
    """Say what becomes of the latest tournament, and of a server's ladder, as a new one starts."""
    is_served = folder.lock.is_served()
    if is_served:
        _log.info("The site's ladder waits, and carries on when this run ends.")
        if new_kind.follows_league:
            _log.warning("The site takes this tournament as its ladder only when it is restarted.")
    if earlier := rated_tournaments(database):
        latest = max(earlier)
        is_not_left_behind = earlier[latest].follows_league and (is_served or is_final)
        if not is_not_left_behind:
            earlier[latest].warn_if_left_behind(StoredTournament(database, latest))


def resume(setup: Setup, stored: StoredTournament, request: RunRequest) -> None:
    """Play on a stored tournament of any kind. If it is rated, a server's ladder waits."""
    kind = kind_of(stored)
    kind.check_length(request.length)
    if kind.follows_league:  # The others keep the field that they began with.
        request = replace(request, length=request.length_after(wait_for_uploads(setup.folder)))
    lock = setup.folder.lock
    play_on(setup, stored, request, lock.hold() if kind.is_rated else lock.hold_for_gauntlet())


def play_on(
    setup: Setup,
    stored: StoredTournament,
    request: RunRequest,
    holding: AbstractContextManager[Claim],
) -> None:
    """Play on a stored tournament, while holding that lock."""
    plan = stored.plan
    kind = kind_of(stored)
    try:
        plan.game.check_version()
    except GameError as error:
        raise InputError(str(error)) from None
    _check_for_lost_models(setup, stored)
    with holding as claim:
        stored.database.check()
        stored.reload()
        setup.mend_game(plan.game)
        _mend_house_bot(setup, plan)
        with _pool(setup, plan, request.cluster) as workers:
            pool = request.share(workers) if request.share else workers
            claim(stored.number)
            length = kind.prepare_to_resume(stored, request.length)
            kind.play(stored, begin_run(setup, stored, pool, length, request.show))


def _check_for_lost_models(setup: Setup, stored: StoredTournament) -> None:
    """Raise InputError if the tournament's bots call models, and one that they had is now gone.

    A ladder that still has a gateway gets a warning instead.
    """
    gateway = setup.settings.gateway
    lost = [model for model in stored.calls.models() if not gateway or model not in gateway.models]
    if not lost or not any(totals.calls for totals in stored.entrants.totals()):
        return
    if not gateway:
        raise InputError(
            f"The bots of tournament {stored.number} call language models, and would fail without"
            " them. Put [gateway] back in arena.toml, or start a new tournament."
        )
    problem = (
        f"[gateway] no longer lists {', '.join(lost)}, so any bot of tournament {stored.number}"
        " that calls that model will fail."
    )
    if not kind_of(stored).follows_league:
        raise InputError(f"{problem} Put it back under models, or start a new tournament.")
    _log.warning("%s", problem)  # A season must be able to go on, and its bots can be changed.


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
    rank_by = settings.rank_by_or(stored.plan.usual_rank_by)
    if settings.gateway:
        stored.calls.set_models(settings.gateway.models)
    return Run(
        pool=pool,
        length=length,
        show=show,
        rank_by=rank_by,
        verify=setup.verify,
        ledger=setup.ledger,
    )


def _pool(setup: Setup, plan: Plan, cluster: str | None) -> AbstractContextManager[Pool]:
    """Open the workers for a tournament, with its house bot and its fixed entrants ready."""
    bots = [plan.entrant(HOUSE), *plan.fixed_entrants]
    return setup.pool(bots, plan.game, cluster, plan.in_process)


def _mend_house_bot(setup: Setup, plan: Plan) -> None:
    """Copy the house bot from its sample again, if the league's copy is damaged.

    Any other bot is mended by submitting it again, but nobody submits the house bot.
    """
    damaged = not setup.folder.copies.holds(plan.house)
    if damaged and setup.house_of(plan.game).digest == plan.house:
        setup.keep(plan.house)
