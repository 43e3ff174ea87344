"""Reads one tournament for the site's pages. A match is stored, and so shown, once it ends."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from arena.api.names import public_names
from arena.api.reading import published, ranking
from arena.api.reading.boards import board_replay
from arena.api.reading.results import snapshot
from arena.api.reading.status import status_of
from arena.errors import InputError
from arena.games import Game, GameError
from arena.model.rows import Fault, Leaderboard, Standing, Stats, Status
from arena.reports.html.content import BoardId, BoardReplay
from arena.server.contest import Contest
from arena.server.figure_cache import ChangeMarks, FigureCache
from arena.server.lead import Lead, lead_of
from arena.server.match_lists import FinishedMatch, MatchPage, find_match, page_of_matches
from arena.server.replay_makers import MOST_QUEUED, Order, ReplayMakers
from arena.server.rivals import Rivals, rivals_of
from arena.server.version_lists import VERSIONS_A_PAGE, VersionPage, page_of_versions
from arena.store import server
from arena.store.roster import Roster
from arena.store.tournament import StoredTournament
from arena.tournament.all_kinds import kind_of

FAULTS_A_PAGE = 50


@dataclass(frozen=True, eq=False)
class StateOfPlay:
    """A tournament at one moment: its status and its leaderboard."""

    status: Status
    leaderboard: Leaderboard
    last_match_at: float | None
    has_fixed_field: bool
    """False for a ladder, which has no end and so no winner."""
    serial: int = field(default_factory=itertools.count().__next__)
    """Differs for each of these, so that the cache of pages can tell cheaply when one is new."""

    @cached_property
    def lead(self) -> Lead | None:
        return lead_of(self.status, self.leaderboard.rows) if self.has_fixed_field else None

    @cached_property
    def ranked_bots(self) -> frozenset[str]:
        return frozenset(row.bot for row in self.leaderboard.rows)


@dataclass(frozen=True)
class BotDetails:
    """What is public of one version of a bot."""

    standing: Standing
    """Its rank means something only if this is the version on the leaderboard."""
    rivals: Rivals
    stats: Stats
    match_page: MatchPage
    faults: Sequence[Fault]
    """Newest first."""
    ratings: published.RatingLine
    """The line of the bot's newest versions, not of this one alone. Only a ladder has one."""
    version_page: VersionPage


class TournamentReader:
    """Reads one tournament that has a leaderboard. Any thread may use it."""

    def __init__(
        self,
        contest: Contest,
        number: int,
        anonymous: bool,
        marks: Callable[[], ChangeMarks],
        makers: ReplayMakers,
    ) -> None:
        """`marks` tells whether the league has changed in a way that this tournament would show."""
        self.number = number
        self._contest = contest
        self._anonymous = anonymous
        self._marks = marks
        self._makers = makers
        # Those who wait for a replay ask again and again, which must cost next to nothing.
        self._boards_in = lru_cache(MOST_QUEUED)(self._count_boards)
        self._state_of_play = FigureCache(self._read_state_of_play)

    def state_of_play(self) -> StateOfPlay:
        """The status and the leaderboard, which may be a little out of date."""
        return self._state_of_play.get(self._marks())

    @cached_property
    def game(self) -> Game | None:
        """None for the game of an old tournament that is no longer installed."""
        with self._open() as stored, suppress(GameError):
            return stored.plan.game.load()
        return None

    def bot(self, row: Standing, version: int, before: int, up_to: int) -> BotDetails:
        """What the page of the bot in that row shows of one version.

        Its matches are those whose numbers are below `before`, and its list of versions begins
        with `up_to`. Raises InputError if there is no such version.
        """
        with self._open() as stored:
            follows_league = kind_of(stored).follows_league
            if follows_league:
                by_version = stored.entrants.versions_of(self._real_name(stored, row.bot))
            else:  # Each row is one version, even where two versions of one bot play.
                labels = list(map(stored.plan.name, range(len(stored.plan.entrants))))
                by_version = {row.version: labels.index(row.bot)} if row.bot in labels else {}
            if version not in by_version:
                raise InputError("There is no such version.")
            entrant = by_version[version]
            figures = published.bot_figures(stored, self.game, [entrant], self._anonymous)[entrant]
            if version == row.version:
                standing = row
            elif its_rows := page_of_versions(stored, by_version, [version], version).rows:
                standing = its_rows[version]
            else:
                raise InputError("That bot has just been disqualified.")
            ratings: published.RatingLine = []
            version_page = VersionPage([version], {version: row}, earlier=None, in_all=1)
            if follows_league:
                newest = list(by_version.values())[-VERSIONS_A_PAGE:]
                ratings = published.rating_line_across_versions(stored, newest, now=row)
                version_page = page_of_versions(stored, by_version, list(by_version), up_to)
            return BotDetails(
                standing=standing,
                rivals=rivals_of(stored, entrant),
                stats=figures.stats,
                match_page=page_of_matches(stored, before, entrant),
                faults=list(reversed(figures.faults[-FAULTS_A_PAGE:])),
                ratings=ratings,
                version_page=version_page,
            )

    def why_unranked(self, public_name: str) -> str:
        """A sentence on why no bot of that name is on the leaderboard."""
        with self._open() as stored:
            versions = Roster(stored.database).versions(self._real_name(stored, public_name))
        if versions and not versions[-1].active:
            done = "disqualified" if versions[-1].disqualified else "retired"
            return f"The organiser has {done} {public_name}, so it is not on the leaderboard."
        return "No bot of that name is on the leaderboard."

    def _real_name(self, stored: StoredTournament, public_name: str) -> str:
        if not self._anonymous:
            return public_name
        real_names = {alias: bot for bot, alias in public_names(stored.database).items()}
        return real_names.get(public_name, "")

    def matches(self, before: int) -> MatchPage:
        """A page of the matches whose numbers are below `before`."""
        with self._open() as stored:
            return page_of_matches(stored, before)

    def match(self, number: int) -> tuple[FinishedMatch, list[Fault]]:
        """A match and its first faults. Raises InputError if it has not been played to its end."""
        with self._open() as stored:
            match = find_match(stored, number)
            faults = published.match_faults(stored, number - 1, self._anonymous)
        return match, faults[:FAULTS_A_PAGE]

    def replay(self, match: int, board: int) -> BoardReplay:
        """A board's replay. It raises as `ReplayMakers.get` does, and InputError for no board."""
        if not 1 <= board <= self._boards_in(match):
            raise InputError(f"Board {board} of match {match} has not been played.")
        arguments = self.number, BoardId(match, board), self._anonymous
        return self._makers.get(Order(_make_replay, arguments, edition=self.names_mark()))

    def _count_boards(self, match: int) -> int:
        with self._open() as stored:
            return find_match(stored, match).boards

    def names_mark(self) -> int:
        """A number that changes when a bot is renamed or disqualified, as a replay would show."""
        return self._marks().organiser

    def _open(self) -> AbstractContextManager[StoredTournament]:
        return snapshot(self._contest.folder, self.number, self._anonymous)

    def _read_state_of_play(self) -> StateOfPlay:
        with self._open() as stored:
            last_match_at = server.last_match_time(stored)
            status = status_of(self._contest.folder, stored)
            status = published.redacted_status(status, stored, self._anonymous)
            rank_by = self._contest.settings.rank_by_or(stored.plan.usual_rank_by)
            if self.number != self._contest.tournament:
                rank_by = stored.flags().get("rank_by", rank_by)
            leaderboard = ranking.leaderboard(
                stored, rank_by, all_versions=False, with_authors=not self._anonymous
            )
        return StateOfPlay(
            status=status,
            leaderboard=self._in_public_order(leaderboard),
            last_match_at=last_match_at,
            has_fixed_field=not kind_of(stored).follows_league,
        )

    def _in_public_order(self, leaderboard: Leaderboard) -> Leaderboard:
        """The leaderboard without the authors' ids.

        Bots that tie are put in order of name, since their order of entry could betray an alias.
        """
        rows = sorted(leaderboard.rows, key=lambda row: (row.rank, -row.rating, row.bot))
        return replace(leaderboard, rows=tuple(replace(row, id=None) for row in rows))


def _make_replay(contest: Contest, number: int, board: BoardId, anonymous: bool) -> BoardReplay:
    with snapshot(contest.folder, number, anonymous) as stored:
        return board_replay(stored, board, anonymous)
