"""Unpacks and builds a queued test's bot, and stores the plan of its gauntlet."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from arena.api.gauntlet import find_twins
from arena.api.resolve import ResolvedBot, copy_bot
from arena.api.setup import Setup, open_setup
from arena.errors import BotError, DamagedCopyError
from arena.model.entrants import Entrant
from arena.scheduling.gauntlet import GauntletPlan, Terms
from arena.scheduling.length import DEFAULT_MARGIN, Goal
from arena.scheduling.plan import Plan, choose_seed
from arena.server import uploads
from arena.server.contest import Contest
from arena.server.intake import check_for_room
from arena.server.private_tests import folders
from arena.server.server_paths import hide_paths
from arena.store.authors import Authors
from arena.store.database import Database
from arena.store.private_tests import PrivateTest, PrivateTests, TestState
from arena.store.roster import Roster, Version
from arena.store.tournament import StoredTournament, add_tournament
from arena.text import printable


def prepare_test(contest: Contest, number: int) -> None:
    """Make the test of that number ready to be played, or record why it cannot be.

    It may be killed at any point and called again. There is no trial: a bot that is broken
    forfeits its first match, and its author gets that match's faults and log.
    """
    began = time.monotonic()
    with contest.folder.database() as database:
        tests = PrivateTests(database)
        test = tests.get(number)
        if test is None or test.state is not TestState.QUEUED:
            return
        try:
            baseline = _store_gauntlet(contest, database, test)
        except (BotError, DamagedCopyError, uploads.NotQueuedError) as error:
            check_for_room(contest)  # A build that meets a full disk fails like any other.
            reason = hide_paths(printable(str(error)), contest.folder.path)
            is_servers_fault = isinstance(error, DamagedCopyError)
            tests.end(number, TestState.ABANDONED if is_servers_fault else TestState.FAILED, reason)
            return
        tests.begin(number, baseline.version, seconds=time.monotonic() - began)
        if (now := tests.get(number)) and now.has_ended:
            folders.remove_copy(contest, str(test.folder))  # Its author has stopped it meanwhile.


def _store_gauntlet(contest: Contest, database: Database, test: PrivateTest) -> Version:
    """Make the test's league, with its bot and its plan. Returns the version to compare with."""
    league = folders.league_of(contest, str(test.folder))
    shutil.rmtree(league.data, ignore_errors=True)
    with open_setup(contest.folder, contest.settings) as setup:
        bot = _unpack_and_build(contest, setup, test)
        with database.transaction(write=False):
            name = Authors(database).get(test.author).bot
            uploads.check_in_league(database, name)
            baseline = Roster(database).versions(name)[-1]
            rivals = _rivals(database, name, test.against)
            ladder = StoredTournament(database, contest.tournament).plan
        plan = _plan(setup, ladder, bot, baseline, rivals)
        league.create()
        league.copies.adopt(setup.scratch, bot.digest)
    with league.database() as own_database:
        stored = add_tournament(own_database, plan, Goal.until_decided(plan.terms.margin))
        if gateway := contest.settings.gateway:
            stored.calls.set_models(gateway.models)
    return baseline


def _unpack_and_build(contest: Contest, setup: Setup, test: PrivateTest) -> ResolvedBot:
    sent = folders.sent_file(contest, str(test.folder))
    if not sent.exists():
        raise DamagedCopyError("The server no longer has its file. Send it again.")
    with setup.scratch.draft() as draft:
        file = draft / test.filename
        shutil.copyfile(sent, file)
        bot = copy_bot(file, "", "", setup.scratch, contest.settings.unpacked_size)
    if problem := setup.host([]).problem(bot.digest):
        raise BotError(problem)
    return bot


def _rivals(database: Database, own_bot: str, against: Sequence[str]) -> list[Entrant]:
    """The current versions of the bots named, or else of all other bots.

    Each goes by its alias, which no renaming changes, and which is safe to show on any site.
    """
    roster = Roster(database)
    aliases = roster.aliases()
    rivals = [
        replace(version.entrant, name=aliases[version.name])
        for version in roster.active()
        if (aliases[version.name] in against if against else version.name != own_bot)
    ]
    if against and not rivals:
        raise BotError("No rival that you named is playing any more.")
    return sorted(rivals, key=lambda rival: rival.name)


def _plan(
    setup: Setup, ladder: Plan, bot: ResolvedBot, baseline: Version, rivals: Sequence[Entrant]
) -> GauntletPlan:
    """A duel under the ladder's game and limits, with a seed of its own."""
    compared = [
        Entrant("your test", 0, bot.digest, bot.params),
        Entrant(f"your version {baseline.version}", 0, baseline.digest, baseline.params),
    ]
    head_to_head = not rivals and ladder.table_size == 2
    if not rivals and not head_to_head:
        rivals = [Entrant("house", 0, ladder.house)]
    terms = Terms(
        candidates=1,
        margin=DEFAULT_MARGIN,
        baseline=True,
        head_to_head=head_to_head,
        # Matches never grow. A bot could be quick until they had, and then hold a worker for hours.
        growth=1,
        twins=find_twins(setup, compared),
    )
    as_the_ladder = {field.name: getattr(ladder, field.name) for field in fields(Plan)}
    plan: dict[str, Any] = as_the_ladder | {
        "entrants": (*compared, *rivals),
        "seed": choose_seed(None),
    }
    return GauntletPlan(**plan, terms=terms)
