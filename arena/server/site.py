"""Reads the contest for the site's public pages. A match is stored, and so shown, once it ends."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from arena.api.authoring.starters import python_starter
from arena.api.names import public_names
from arena.api.reading import published, ranking
from arena.api.reading.boards import board_replay
from arena.api.reading.results import snapshot
from arena.api.reading.status import status_of
from arena.errors import InputError
from arena.games import Game
from arena.model.rows import Fault, Leaderboard, Standing, Stats, Status
from arena.reports.html.content import BoardId, BoardReplay
from arena.server import author_settings
from arena.server.contest import Contest
from arena.server.figure_cache import ChangeMarks, FigureCache
from arena.server.match_lists import FinishedMatch, MatchPage, find_match, page_of_matches
from arena.server.rivals import Rivals, rivals_of
from arena.server.version_lists import VERSIONS_A_PAGE, VersionPage, page_of_versions
from arena.store import server
from arena.store.database import Database
from arena.store.roster import Roster
from arena.store.tournament import StoredTournament

FAULTS_A_PAGE = 50


@dataclass(frozen=True, eq=False)
class StateOfPlay:
    """The contest at one moment: its status and its leaderboard.

    Two of these are never equal, so that the cache of pages can tell cheaply when there is a
    new one.
    """

    status: Status
    leaderboard: Leaderboard
    last_match_at: float | None

    @cached_property
    def ranked_bots(self) -> set[str]:
        return {row.bot for row in self.leaderboard.rows}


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
    """The line of the bot's newest versions, not of this one alone."""
    version_page: VersionPage


class Site:
    """Reads the contest for the pages. Any thread may use it."""

    def __init__(self, contest: Contest, database: Database, anonymous: bool) -> None:
        """Keep `database`, which must stay open, for the small reads that every request makes."""
        self.contest = contest
        self.anonymous = anonymous
        self._database = database
        self._database_lock = threading.Lock()
        self._marks: ChangeMarks | None = None
        self._state_of_play = FigureCache(self._read_state_of_play)
        with self._open() as stored:
            self.game: Game = stored.plan.game.load()
            self.game_is_a_file = stored.plan.game.source is not None
            self.overview = published.overview(status_of(contest.folder, stored), stored, anonymous)

    @contextmanager
    def quick_read(self) -> Iterator[Database]:
        """Lend the connection that all requests share. Others wait until it is given back."""
        with self._database_lock:
            yield self._database

    def state_of_play(self) -> StateOfPlay:
        """The status and the leaderboard, which may be a little out of date."""
        return self._state_of_play.get(self._change_marks())

    def bot(self, row: Standing, version: int, before: int, up_to: int) -> BotDetails:
        """What the page of the bot in that row shows of one version.

        Its matches are those whose numbers are below `before`, and its list of versions begins
        with `up_to`. Raises InputError if there is no such version.
        """
        with self._open() as stored:
            by_version = stored.entrants.versions_of(self._real_name(stored, row.bot))
            if version not in by_version:
                raise InputError("There is no such version.")
            entrant = by_version[version]
            figures = published.bot_figures(stored, self.game, [entrant], self.anonymous)[entrant]
            newest = list(by_version.values())[-VERSIONS_A_PAGE:]
            if version == row.version:
                standing = row
            elif its_rows := page_of_versions(stored, by_version, [version], version).rows:
                standing = its_rows[version]
            else:
                raise InputError("That bot has just been disqualified.")
            return BotDetails(
                standing=standing,
                rivals=rivals_of(stored, entrant),
                stats=figures.stats,
                match_page=page_of_matches(stored, before, entrant),
                faults=list(reversed(figures.faults[-FAULTS_A_PAGE:])),
                ratings=published.rating_line_across_versions(stored, newest, now=row),
                version_page=page_of_versions(stored, by_version, list(by_version), up_to),
            )

    def present_name(self, former: str) -> str | None:
        """What the bot that had that name is called now. An alias never changes."""
        if self.anonymous:
            return None
        with self.quick_read() as database:
            return Roster(database).present_name(former)

    def why_unranked(self, public_name: str) -> str:
        """A sentence on why no bot of that name is on the leaderboard."""
        with self._open() as stored:
            versions = Roster(stored.database).versions(self._real_name(stored, public_name))
        if versions and not versions[-1].active:
            done = "disqualified" if versions[-1].disqualified else "retired"
            return f"The organiser has {done} {public_name}, so it is not on the leaderboard."
        return "No bot of that name is on the leaderboard."

    def _real_name(self, stored: StoredTournament, public_name: str) -> str:
        if not self.anonymous:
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
            faults = published.match_faults(stored, number - 1, self.anonymous)
        return match, faults[:FAULTS_A_PAGE]

    def replay(self, match: int, board: int) -> BoardReplay:
        with self._open() as stored:
            return board_replay(stored, BoardId(match, board), self.anonymous)

    def starter(self) -> str:
        """The source of a Python bot that plays the contest's game."""
        return python_starter(self.game)

    def arena_toml(self) -> str:
        """The contest's settings, for an author's own trials and duels."""
        return author_settings.arena_toml(self.overview, self.game, self.contest.settings.rank_by)

    def _open(self) -> AbstractContextManager[StoredTournament]:
        return snapshot(self.contest.folder, self.contest.tournament, self.anonymous)

    def _change_marks(self) -> ChangeMarks:
        with self.quick_read() as database:
            anything = server.change_mark(database)
            # The organiser's mark costs more to read, and cannot change unless the other does.
            if self._marks is None or anything != self._marks.anything:
                organiser = server.organisers_mark(database, self.contest.tournament)
                self._marks = ChangeMarks(anything, organiser)
            return self._marks

    def _read_state_of_play(self) -> StateOfPlay:
        with self._open() as stored:
            last_match_at = server.last_match_time(stored)
            status = status_of(self.contest.folder, stored)
            status = published.redacted_status(status, stored, self.anonymous)
            rank_by = self.contest.settings.rank_by
            leaderboard = ranking.leaderboard(
                stored, rank_by, all_versions=False, with_authors=not self.anonymous
            )
        return StateOfPlay(status, self._in_public_order(leaderboard), last_match_at)

    def _in_public_order(self, leaderboard: Leaderboard) -> Leaderboard:
        """The leaderboard without the authors' ids.

        Bots that tie are put in order of name, since their order of entry could betray an alias.
        """
        rows = sorted(leaderboard.rows, key=lambda row: (row.rank, -row.rating, row.bot))
        return replace(leaderboard, rows=tuple(replace(row, id=None) for row in rows))
