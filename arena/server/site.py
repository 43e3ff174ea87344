"""What the server's public pages may show. Only finished matches are stored, so only they are."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import Generic, NamedTuple, TypeVar

from arena.api.authoring.starters import python_starter
from arena.api.reading import boards
from arena.api.reading.entrant import stats_row
from arena.api.reading.redaction import Redactor
from arena.api.reading.results import Results, snapshot
from arena.errors import InputError
from arena.games import Game
from arena.model.match import Scoreline
from arena.model.rows import Fault, Leaderboard, Stats, Status
from arena.reports.html.content import BoardId, BoardReplay, Overview
from arena.server.contest import Contest
from arena.store import server
from arena.store.database import Database
from arena.store.tournament import StoredTournament

T = TypeVar("T")
MATCHES_A_PAGE = 20
FAULTS_A_PAGE = 50
_RATING_POINTS = 200
_LEAST_AGE, _REST = 0.5, 10
"""Figures are kept for half a second at least, and for ten times as long as they took to make."""


class Seat(NamedTuple):
    bot: str
    version: int
    score: float
    """Its mean payoff per unit."""
    forfeited: bool


@dataclass(frozen=True)
class Match:
    number: int
    seats: Sequence[Seat]
    """Best first."""
    boards: Sequence[Sequence[float]]
    """For each board, the scores in the order of `seats`."""


@dataclass(frozen=True, eq=False)
class Standings:
    """The leaderboard at one moment."""

    status: Status
    leaderboard: Leaderboard
    last_match_at: float | None

    @cached_property
    def names(self) -> set[str]:
        return {row.bot for row in self.leaderboard.rows}


@dataclass(frozen=True)
class BotRecord:
    """What is public of one version of a bot."""

    stats: Stats
    matches: Sequence[Match]
    faults: Sequence[Fault]
    ratings: Sequence[tuple[int, float]]
    """The version and the rating after each match of all the bot's versions, thinned."""


class _Made(NamedTuple, Generic[T]):
    value: T
    change: int
    organisers_change: int
    rests_until: float


class _Kept(Generic[T]):
    """A costly figure, made again when the league changes, but not so often as to slow play."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._lock = threading.Lock()
        self._last: _Made[T] | None = None

    def get(self, change: int, organisers_change: int) -> T:
        """After an organiser's change every reader waits. Otherwise only the first does."""
        last = self._last
        if last and last.organisers_change == organisers_change:
            resting = time.monotonic() < last.rests_until
            if last.change == change or resting or self._lock.locked():
                return last.value
        with self._lock:
            made = self._last  # Perhaps by the reader that this one waited for.
            if made and made is not last and made.organisers_change == organisers_change:
                return made.value
            began = time.thread_time()
            value = self._make()
            rest = max(_LEAST_AGE, _REST * (time.thread_time() - began))
            self._last = _Made(value, change, organisers_change, time.monotonic() + rest)
            return value


class Site:
    """Reads the contest for the pages. Any thread may use it."""

    def __init__(self, contest: Contest, database: Database, anonymous: bool) -> None:
        """`database` stays open, for the small reads that every request makes."""
        from arena.ratings import standings  # noqa: F401 (slow to import: not at a reader's cost)

        self.contest = contest
        self.anonymous = anonymous
        self._database, self._lock = database, threading.Lock()
        self._marks = (-1, 0)
        self._results = Results(contest.folder, contest.tournament, anonymous)
        self._standings = _Kept(self._read_standings)
        self._versions = _Kept(lambda: self._ranking(all_versions=True))
        plan, redactor = StoredTournament(database, contest.tournament).plan, self._redactor()
        self.game: Game = plan.game.load()
        self.game_is_a_file = plan.game.source is not None
        self.overview = Overview(
            self._status(),
            {key: redactor.setting(str(value)) for key, value in plan.game.rules.items()},
            *(plan.boards, plan.opening, plan.limits),
        )

    @contextmanager
    def quick_read(self) -> Iterator[Database]:
        with self._lock:
            yield self._database

    def marks(self) -> tuple[int, int]:
        """The first changes with anything in the league, the second by the organiser's hand."""
        with self.quick_read() as database:
            if (change := server.change_mark(database)) != self._marks[0]:
                self._marks = change, server.organisers_mark(database, self.contest.tournament)
            return self._marks

    def standings(self) -> Standings:
        return self._standings.get(*self.marks())

    def all_versions(self) -> Leaderboard:
        return self._versions.get(*self.marks())

    def _open(self) -> AbstractContextManager[StoredTournament]:
        return snapshot(self.contest.folder, self._results.tournament, self.anonymous)

    def _read_standings(self) -> Standings:
        with self._open() as stored:
            last_match_at = server.last_match_time(stored)
        return Standings(self._status(), self._ranking(all_versions=False), last_match_at)

    def _redactor(self) -> Redactor:
        with self.quick_read() as database:
            return Redactor(database, self.anonymous)

    def _status(self) -> Status:
        status, redactor = self._results.status(), self._redactor()
        return replace(
            status, game=redactor.setting(status.game), title=redactor.text(status.title)
        )

    def _ranking(self, all_versions: bool) -> Leaderboard:
        """Without the authors' ids. Ties go by name: the order of entry could betray an alias."""
        ranking = self._results.ranking(self.contest.settings.rank_by, all_versions)
        rows = sorted(ranking.rows, key=lambda row: (row.rank, -row.rating, row.bot))
        return replace(ranking, rows=tuple(replace(row, id=None) for row in rows))

    def bot(self, name: str, version: int, before: int) -> BotRecord:
        """With its matches before that one. Raises InputError if there is no such version."""
        with self._open() as stored:
            plan = stored.plan
            own = {it.version: n for n, it in enumerate(plan.entrants) if it.name == name}
            if (entrant := own.get(version)) is None:
                raise InputError("There is no such version.")
            faults = [fault for fault, _ in stored.faults.read(plan, entrant)[-FAULTS_A_PAGE:]]
            return BotRecord(
                stats_row(stored, self.game, entrant),
                _page_of_matches(stored, before, entrant),
                [boards.public_fault(fault, self.anonymous) for fault in reversed(faults)],
                _ratings(stored, list(own.values())),
            )

    def matches(self, before: int) -> list[Match]:
        with self._open() as stored:
            return _page_of_matches(stored, before, None)

    def match(self, number: int) -> tuple[Match, list[Fault]]:
        with self._open() as stored:
            lines = stored.scorelines(number - 1, 1)
            if not lines or lines[0].match != number - 1 or not lines[0].scores:
                raise InputError(f"Match {number} has not been played to its end.")
            faults = stored.faults.read(stored.plan, match=number - 1)[:FAULTS_A_PAGE]
            public = [boards.public_fault(fault, self.anonymous) for fault, _ in faults]
            return _match(stored, lines[0]), public

    def replay(self, match: int, board: int) -> BoardReplay:
        with self._open() as stored:
            return boards.board_replay(stored, BoardId(match, board), self.anonymous)

    def starter(self) -> str:
        return python_starter(self.game)

    def arena_toml(self) -> str:
        """The settings with which an author's own trials and duels are the contest's."""
        it, limits = self.overview, self.overview.limits
        settings: dict[str, object] = {"game": it.status.game, "players": it.status.players}
        settings |= {"boards": it.boards, "opening": it.opening}
        for key in ("move_time", "bank", "start_time"):
            settings[key] = f"{getattr(limits, key):f}".rstrip("0").rstrip(".") + "s"
        megabytes, rest = divmod(limits.memory, 2**20)
        settings["memory"] = f"{limits.memory}B" if rest else f"{megabytes}MB"
        settings["rank_by"] = self.contest.settings.rank_by
        rules = {
            key if key.isascii() and key.isidentifier() else _toml(key): (
                value if isinstance(value, int | float) else it.rules[key]
            )
            for key, value in self.game.rules.items()
        }
        lines = [f"{key} = {_toml(value)}\n" for key, value in (*settings.items(), *rules.items())]
        lines.insert(len(settings), "\n[rules]\n" if rules else "")
        return "".join(lines)


def _toml(value: object) -> str:
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)


def _ratings(stored: StoredTournament, entrants: list[int]) -> list[tuple[int, float]]:
    """A version's rating may be revised after it is replaced, which is no part of the line."""
    points: list[tuple[int, float]] = []
    for _, entrant, skill in server.rating_history(stored, entrants):
        version = stored.plan.entrants[entrant].version
        if not points or version >= points[-1][0]:
            points.append((version, skill.rating))
    return points[:: -(len(points) // _RATING_POINTS + 1)][::-1]


def _page_of_matches(stored: StoredTournament, before: int, entrant: int | None) -> list[Match]:
    """With one more than a page holds, if there are more."""
    lines = islice(server.matches_before(stored, before - 1, entrant), MATCHES_A_PAGE + 1)
    return [_match(stored, line) for line in lines]


def _match(stored: StoredTournament, line: Scoreline) -> Match:
    plan = stored.plan
    seats = [
        Seat(name, plan.entrant(entrant).version, fmean(scores), forfeited)
        for name, entrant, scores, forfeited in zip(
            plan.names(line.table),
            line.table,
            zip(*line.scores, strict=True),
            line.forfeited,
            strict=True,
        )
    ]
    order = sorted(range(len(seats)), key=lambda n: (seats[n].forfeited, -seats[n].score))
    scores = [[board[n] for n in order] for board in line.scores]
    return Match(line.match + 1, [seats[n] for n in order], scores)
