"""What one signed-in author may read and do of their own tests."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from typing import IO

from arena.api.reading.boards import board_replay
from arena.api.reading.entrant import log_rows
from arena.api.reading.fault_file import FaultFile
from arena.errors import InputError
from arena.model.rows import Fault
from arena.reports import layouts
from arena.reports.html.content import BoardId, BoardReplay
from arena.scheduling.gauntlet import GauntletPlan
from arena.server import uploads
from arena.server.account import Account
from arena.server.contest import Contest
from arena.server.own_game import OwnGame
from arena.server.private_tests import folders, requests
from arena.server.replay_makers import Order
from arena.server.server_paths import hide_paths
from arena.server.tournament_reader import FAULTS_A_PAGE
from arena.store.private_tests import PrivateTest, PrivateTests, TestState
from arena.store.tournament import StoredTournament
from arena.store.uploads import Uploads

_TESTS_SHOWN = 30
_NOT_KEPT = f"That is not kept. Only your newest {requests.KEPT} tests keep their files."


@dataclass(frozen=True)
class TestsSummary:
    """An author's tests, and what they need in order to send another."""

    tests: Sequence[PrivateTest]
    """Newest first."""
    left: int
    """How many more the daily quota allows."""
    possible_rivals: Sequence[str]
    obstacle: str | None
    """Why they cannot send one just now."""


@dataclass(frozen=True)
class ComparedBoard:
    """One board, as the tested bot and the current version each played it."""

    board: int
    match: int
    payoff: float
    baseline_match: int
    baseline_payoff: float

    @property
    def difference(self) -> float:
        return self.payoff - self.baseline_payoff


@dataclass(frozen=True)
class TestDetails:
    """What a test's page shows of its matches."""

    boards: Sequence[ComparedBoard] = ()
    """Those on which the two bots differ most come first."""
    faults: Sequence[Fault] = ()
    """The tested bot's first faults, with their details."""


class OwnTests:
    """One author's tests. It raises the same InputError for another's as for none at all."""

    def __init__(self, account: Account) -> None:
        self._tab = account
        self._site = account.site
        self._contest = account.site.contest

    def summary(self) -> TestsSummary:
        author = self._tab.number
        with self._contest.folder.database() as database, database.transaction(write=False):
            obstacle = None
            try:
                requests.check_allowed(self._contest, database, author)
            except uploads.NotQueuedError as error:
                obstacle = str(error)
            return TestsSummary(
                tests=PrivateTests(database).newest(author, _TESTS_SHOWN),
                left=requests.tests_left(self._contest, database, author),
                possible_rivals=list(requests.possible_rivals(database, self._site.anonymous)),
                obstacle=obstacle,
            )

    def send(self, filename: str, stream: IO[bytes], against: Sequence[str]) -> int:
        """Queue a test against the rivals of those names, or the field. Returns its number."""
        with self._site.quick_read() as database:
            rivals = requests.find_rivals(database, against, self._site.anonymous)
        author = self._tab.number
        return requests.add_test(self._contest, author, filename, stream, rivals).number

    def get(self, number: int) -> PrivateTest:
        """The test, with its rivals under the names that the site shows."""
        with self._site.quick_read() as database:
            test = PrivateTests(database).get(number)
            if test is None or test.author != self._tab.number:
                raise InputError("You have no such test.")
            shown = requests.names_shown(database, self._site.anonymous)
        test = replace(test, against=sorted(shown.get(alias, alias) for alias in test.against))
        if test.result is None:
            return test
        field = tuple(sorted(shown.get(alias, alias) for alias in test.result.field))
        forfeit = test.result.forfeit and self._without_paths(test.result.forfeit)
        return replace(test, result=replace(test.result, field=field, forfeit=forfeit))

    def stop(self, number: int) -> None:
        """End the test with what it has shown so far. It still counts towards the quota."""
        test = self.get(number)
        with self._contest.folder.database() as database:
            PrivateTests(database).end(number, TestState.STOPPED)
        folders.remove_copy(self._contest, str(test.folder))

    def enter(self, number: int, seen: int) -> None:
        """Send the test's file as an upload, within all their limits. See `add_file` for `seen`."""
        test = self.get(number)
        with self._open_file(test) as stream:
            uploads.add_file(self._contest, self._tab.member, test.filename, stream, seen)

    def last_upload(self) -> int:
        """The number of the author's newest upload, or 0."""
        with self._site.quick_read() as database:
            newest = Uploads(database).newest(self._tab.number, 1)
        return newest[0].number if newest else 0

    def sent_file(self, test: PrivateTest) -> bytes:
        """What the author sent."""
        with self._open_file(test) as stream:
            return stream.read()

    def _open_file(self, test: PrivateTest) -> IO[bytes]:
        if not self.is_kept(test):
            raise InputError(_NOT_KEPT)
        return folders.sent_file(self._contest, str(test.folder)).open("rb")

    def is_kept(self, test: PrivateTest) -> bool:
        """Whether the server still has the test's file and matches."""
        return test.folder is not None and folders.sent_file(self._contest, test.folder).exists()

    def details(self, test: PrivateTest) -> TestDetails:
        if not self._has_matches(test):
            return TestDetails()
        with self._open(test) as stored:
            faults = stored.faults.read(stored.plan, folders.CANDIDATE)[:FAULTS_A_PAGE]
            return TestDetails(
                boards=sorted(_compared_boards(stored), key=lambda board: -abs(board.difference)),
                faults=[self._with_safe_detail(fault) for fault, _ in faults],
            )

    def replay(self, number: int, match: int, board: int) -> BoardReplay:
        """A board's replay. It raises as `ReplayMakers.get` does."""
        test = self.get(number)
        self._require_matches(test)
        names = tuple(self._names_shown().items())
        arguments = str(test.folder), names, BoardId(match, board), self._site.anonymous
        return self._site.replay_makers.get(Order(_make_replay, arguments))

    def log(self, number: int) -> str:
        """What the tested bot printed, leg by leg."""
        with self._open(self.get(number)) as stored:
            text = layouts.log_text(log_rows(stored, folders.CANDIDATE))
        return self._without_paths(text or "It has no output that is kept.") + "\n"

    def fault_file(self, number: int, match: int, fault_number: int) -> str:
        """The text of the file that reproduces one of the tested bot's faults."""
        with self._open(self.get(number)) as stored:
            for fault, record in stored.faults.read(stored.plan, folders.CANDIDATE, match - 1):
                if fault.id == f"{match}.{fault_number}":
                    return FaultFile.of(stored, self._with_safe_detail(fault), record).text()
        raise InputError("Your test has no such fault.")

    @contextmanager
    def game(self, number: int, match: int, leg: int, board: int) -> Iterator[OwnGame]:
        """Open one of the test's games. The tested bot and the baseline are both the author's."""
        test = self.get(number)
        with self._open(test) as stored:
            league = folders.league_of(self._contest, str(test.folder))
            own = (folders.CANDIDATE, folders.BASELINE)
            yield OwnGame(self._site, league, stored, own, (match, leg, board))

    def _has_matches(self, test: PrivateTest) -> bool:
        league = folders.league_of(self._contest, str(test.folder))
        return test.result is not None and test.folder is not None and league.exists()

    def _require_matches(self, test: PrivateTest) -> None:
        if not self._has_matches(test):
            raise InputError(_NOT_KEPT if test.result else "That test has played no match.")

    def _names_shown(self) -> Mapping[str, str]:
        with self._site.quick_read() as database:
            return requests.names_shown(database, self._site.anonymous)

    def _open(self, test: PrivateTest) -> AbstractContextManager[StoredTournament]:
        """Open the test's gauntlet for reading, with the rivals named as the site shows them."""
        self._require_matches(test)
        return _open_gauntlet(self._contest, str(test.folder), self._names_shown())

    def _with_safe_detail(self, fault: Fault) -> Fault:
        return replace(fault, detail=self._without_paths(fault.detail))

    def _without_paths(self, text: str) -> str:
        return hide_paths(text, self._contest.folder.path)


@contextmanager
def _open_gauntlet(
    contest: Contest, folder: str, names: Mapping[str, str]
) -> Iterator[StoredTournament]:
    league = folders.league_of(contest, folder)
    with league.database() as database, database.transaction(write=False):
        stored = StoredTournament(database, folders.GAUNTLET)
        stored.reload(names)
        yield stored


def _make_replay(
    contest: Contest, folder: str, names: Iterable[tuple[str, str]], board: BoardId, anonymous: bool
) -> BoardReplay:
    with _open_gauntlet(contest, folder, dict(names)) as stored:
        return board_replay(stored, board, anonymous)


def download_name(test: PrivateTest) -> str:
    """The test's file name, in characters that no browser changes and no shell needs quoted."""
    return re.sub(r"[^\w.-]|^[.-]", "_", test.filename, flags=re.ASCII)


def _compared_boards(stored: StoredTournament) -> Iterator[ComparedBoard]:
    """The boards that both bots have played. Their numbers count from 1."""
    head_to_head = stored.plan_as(GauntletPlan).terms.head_to_head
    lines = {line.match: line for line in stored.scorelines() if line.scores}
    for match, line in lines.items():
        # The baseline sits at the same table, or has the next match.
        baseline_match, baseline_position = (match, 1) if head_to_head else (match + 1, 0)
        if line.table[0] == folders.CANDIDATE and baseline_match in lines:
            for board, scores in enumerate(line.scores):
                yield ComparedBoard(
                    board=board + 1,
                    match=match + 1,
                    payoff=scores[0],
                    baseline_match=baseline_match + 1,
                    baseline_payoff=lines[baseline_match].scores[board][baseline_position],
                )
