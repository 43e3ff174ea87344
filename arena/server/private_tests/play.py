"""Plays the tests that are prepared, in the runner's process. No test's failure stops the rest."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from arena.api.gauntlet import as_duel
from arena.api.reading.ranking import gauntlet_result
from arena.bots.copies import BotCopies
from arena.errors import ArenaError
from arena.model.match import MatchResult, MatchSpec
from arena.model.pause import Pause
from arena.model.rows import Duel
from arena.pools.pool import Failure, ResultOrFailure
from arena.scheduling.scheduler import Pairing
from arena.server.contest import Contest
from arena.server.private_tests import folders
from arena.server.private_tests.retries import Retries
from arena.store.authors import Authors
from arena.store.database import Database
from arena.store.private_tests import PrivateTest, PrivateTests, TestState
from arena.store.roster import Roster
from arena.tournament.gauntlet.scheduler import GauntletScheduler

_log = logging.getLogger(__name__)
_LOOK_EVERY = 0.5
"""The seconds between two looks for tests that are new, stopped or spoilt."""
_MOST_VOID = 10


class LiveTest:
    """One test's gauntlet, while it is being played."""

    def __init__(self, contest: Contest, test: PrivateTest) -> None:
        self.number = test.number
        self.author = test.author
        self.folder = str(test.folder)
        self.seconds = test.seconds
        """The workers' time that it has taken. The pool adds to it."""
        self.matches_in_play = 0
        self._most_seconds = contest.settings.test_time
        self._next_pairing: Pairing | None = None
        """The next match, if the scheduler has given it and it has not been handed out."""
        self.league = folders.league_of(contest, self.folder)
        with ExitStack() as stack:
            self._stored = stack.enter_context(self.league.tournament(folders.GAUNTLET))
            self._scheduler = GauntletScheduler(self._stored, warn_of_faults=False)
            self.close = stack.pop_all().close
        plan = self._scheduler.verdicts.plan
        self.digest = plan.entrants[folders.CANDIDATE].digest
        self.rivals = {plan.entrants[rival].name for rival in plan.rivals}
        """Their aliases."""

    def next_match(self) -> tuple[Pairing, MatchSpec] | None:
        """The next match to play, if there is one now. Once time is up, no round begins."""
        if self._next_pairing is None:
            pairing = self._scheduler.next()
            if pairing is Pause.WAIT:  # It waits once for a result, but ours are stored already.
                pairing = self._scheduler.next()
            if isinstance(pairing, Pause):
                return None
            self._next_pairing = pairing
        if self._is_out_of_time():
            return None
        pairing, self._next_pairing = self._next_pairing, None
        self.matches_in_play += 1
        return pairing, self._stored.plan.spec(*pairing)

    def _is_out_of_time(self) -> bool:
        """Whether the next match would begin a round for which no time is left."""
        if self._next_pairing is None:
            return False
        match, table = self._next_pairing
        begins_a_later_round = match > 0 and table[0] == folders.CANDIDATE
        return begins_a_later_round and self.seconds >= self._most_seconds

    def store(self, pairing: Pairing, outcome: ResultOrFailure) -> None:
        """Store a match that has ended. Raises ArenaError if too many have been void."""
        if isinstance(outcome, Failure):
            self._stored.add_void(*pairing, outcome.reason)
            if self._stored.counts().void >= _MOST_VOID:
                raise ArenaError(f"{_MOST_VOID} matches were void. The last: {outcome.reason}")
            self._scheduler.ended(pairing, None)
        else:
            self._stored.add_match(*pairing, self._without_others_words(pairing, outcome))
            self._scheduler.ended(pairing, outcome)

    def _without_others_words(self, pairing: Pairing, result: MatchResult) -> MatchResult:
        """The result with only the tested bot's output, and no rival's prompts or fault details."""
        table = pairing.table
        # Only rivals are entered as versions of the league. The two bots compared and the house
        # bot have version 0, and nothing to hide from this author.
        is_rival = [self._stored.plan.entrants[entrant].version > 0 for entrant in table]
        return replace(
            result,
            logs=tuple(log for log in result.logs if table[log.position] == folders.CANDIDATE),
            calls=tuple(
                process.without_texts() if is_rival[process.position] else process
                for process in result.calls
            ),
            faults=tuple(
                replace(fault, detail="") if is_rival[fault.position] else fault
                for fault in result.faults
            ),
        )

    def is_over(self) -> bool:
        is_decided = not self._scheduler.verdicts.playing()
        return is_decided or (self._is_out_of_time() and not self.matches_in_play)

    def result(self) -> Duel:
        result = gauntlet_result(self._scheduler.verdicts)
        return as_duel(result, a=result.candidates[0].bot, b=str(result.baseline))


class LiveTests:
    """The tests that are being played: at most one for each author."""

    def __init__(self, contest: Contest, database: Database, copies: BotCopies) -> None:
        """`copies` is where the workers look for a bot that is not one of the league's."""
        self._contest = contest
        self._database = database
        self._tests = PrivateTests(database)
        self._copies = copies
        self._live: dict[int, LiveTest] = {}
        """By the test's number."""
        self._leaving: list[LiveTest] = []
        """Tests that are over, but whose bots a match in play may still need."""
        self._retries = Retries(contest)
        self._next_look = 0.0

    def by_author(self) -> dict[int, LiveTest]:
        return {test.author: test for test in self._live.values()}

    def follow_the_league(self) -> list[tuple[int, float]]:
        """Let go of the tests that are not to be played on, and take up the new ones.

        Returns the author and the seconds of each build that has not been charged yet.
        """
        if time.monotonic() < self._next_look:
            return []
        self._next_look = time.monotonic() + _LOOK_EVERY
        states = self._tests.next_of_each_author()
        playing = [number for number, state in states.items() if state is TestState.PLAYING]
        for number in self._live.keys() - playing:
            self._end(number, TestState.STOPPED)
        new = [number for number in playing if number not in self._live]
        for number in filter(self._retries.is_due, new):
            with self._failing(number):
                self._take_up(number)
        if self._live:
            self._apply_organisers_decisions()
        self._remove_unused_copies()
        return self._tests.take_builds()

    def _take_up(self, number: int) -> None:
        stored = self._tests.get(number)
        assert stored is not None
        league = folders.league_of(self._contest, str(stored.folder))
        if not league.copies.root.is_dir():  # As after restoring a backup.
            self._tests.queue_again(number)
            return
        test = self._live[number] = LiveTest(self._contest, stored)
        self._copies.adopt(league.copies, test.digest)
        self._note_progress(test)

    def _apply_organisers_decisions(self) -> None:
        """End the tests of inactive bots, and restart those that have a disqualified rival."""
        roster = Roster(self._database)
        with self._database.transaction(write=False):
            aliases = roster.aliases()
            inactive = {version.name: version for version in roster.newest() if not version.active}
            bots = {author: Authors(self._database).get(author).bot for author in self.by_author()}
        disqualified = {aliases[name] for name, bot in inactive.items() if bot.disqualified}
        for test in list(self._live.values()):
            if bot := inactive.get(bots[test.author]):
                done = "disqualified" if bot.disqualified else "retired"
                self._end(test.number, TestState.FAILED, f"The organiser has {done} your bot.")
            elif test.rivals & disqualified:
                self._let_go(test.number)
                self._tests.queue_again(test.number)

    def next_match(self, test: LiveTest) -> tuple[Pairing, MatchSpec] | None:
        with self._failing(test.number):
            if match := test.next_match():
                return match
            if test.is_over():
                self._note_progress(test)
        return None

    def store(self, test: LiveTest, pairing: Pairing, outcome: ResultOrFailure) -> None:
        """Store a match that has ended, unless its test has ended first."""
        test.matches_in_play -= 1
        if self._live.get(test.number) is test:
            with self._failing(test.number):
                test.store(pairing, outcome)
                self._note_progress(test)

    def _note_progress(self, test: LiveTest) -> None:
        self._tests.note_progress(test.number, test.result(), test.seconds)
        if test.is_over():
            self._end(test.number, TestState.FINISHED)

    @contextmanager
    def _failing(self, number: int) -> Iterator[None]:
        """Put the test off if the block raises an error. Only the organiser is told what it was."""
        try:
            yield
        except (ArenaError, OSError) as error:
            _log.warning("The server has failed at test %d: %s", number, error)
            self._let_go(number)
            self._retries.note_failure(self._tests, number)

    def _end(self, number: int, state: TestState, error: str | None = None) -> None:
        self._tests.end(number, state, error)
        if test := self._let_go(number):
            folders.remove_copy(self._contest, test.folder)

    def _let_go(self, number: int) -> LiveTest | None:
        """Stop playing the test, and return it if it was being played."""
        if test := self._live.pop(number, None):
            test.close()
            self._leaving.append(test)
        return test

    def _remove_unused_copies(self) -> None:
        gone = {test.digest for test in self._leaving}
        self._leaving = [test for test in self._leaving if test.matches_in_play]
        for digest in gone - {test.digest for test in (*self._live.values(), *self._leaving)}:
            self._copies.remove(digest)

    def close(self) -> None:
        for number in list(self._live):
            self._let_go(number)
