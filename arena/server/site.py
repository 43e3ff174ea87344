"""Reads the contest for the site's public pages: its ladder, and its other tournaments."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path

from arena.api.authoring.program_starters import starter_in, starters_of
from arena.api.authoring.starters import python_starter
from arena.api.entering.zipping import zipped
from arena.api.reading import published
from arena.api.reading.results import snapshot
from arena.api.reading.status import status_of
from arena.bots.unpack.files import walk
from arena.bots.unpack.trees import FolderTree
from arena.errors import InputError
from arena.games import Game
from arena.server import author_settings
from arena.server.contest import Contest
from arena.server.figure_cache import ChangeMarks
from arena.server.replay_makers import ReplayMakers
from arena.server.tournament_reader import TournamentReader
from arena.store import server
from arena.store.database import Database
from arena.store.roster import Roster
from arena.text import decode_text
from arena.tournament.all_kinds import rated_tournaments

_READERS_KEPT = 32
"""Of tournaments other than the ladder. Each holds a leaderboard."""


class Site:
    """Reads the contest for the pages. Any thread may use it."""

    def __init__(self, contest: Contest, database: Database, anonymous: bool) -> None:
        """Keep `database`, which must stay open, for the small reads that every request makes."""
        self.contest = contest
        self.anonymous = anonymous
        self._database = database
        self._database_lock = threading.Lock()
        self._change_mark: int | None = None
        self._listed: list[int] = []
        self._marks: dict[int, ChangeMarks] = {}
        """By tournament. This and the list are read again whenever the change mark has moved."""
        self.replay_makers = ReplayMakers(contest)
        self.ladder = self._new_reader(contest.tournament)
        self._other_reader = lru_cache(_READERS_KEPT)(self._new_reader)
        with snapshot(contest.folder, contest.tournament, anonymous) as stored:
            self.game: Game = stored.plan.game.load()
            self.game_spec = stored.plan.game
            self.overview = published.overview(status_of(contest.folder, stored), stored, anonymous)
        self.listed()

    def close(self) -> None:
        self.replay_makers.close()

    @contextmanager
    def quick_read(self) -> Iterator[Database]:
        """Lend the connection that all requests share. Others wait until it is given back."""
        with self._database_lock:
            yield self._database

    def listed(self) -> list[int]:
        """The numbers of the tournaments that the site shows, newest first. No gauntlet is one."""
        with self.quick_read() as database:
            self._notice_changes(database)
            return self._listed

    @property
    def has_other_tournaments(self) -> bool:
        """Whether more than the ladder is listed. It reads nothing, so an error page may ask."""
        return len(self._listed) > 1

    def tournament(self, number: int) -> TournamentReader:
        """The reader of that tournament. Raises InputError unless it is listed."""
        if number == self.ladder.number:
            return self.ladder
        if number not in self.listed():
            raise InputError("There is no such tournament.")
        return self._other_reader(number)

    def latest_after_ladder(self) -> TournamentReader | None:
        """The newest tournament, such as a final, unless that is the ladder.

        It reads nothing, to keep the front page quick. Any `state_of_play` brings it up to date.
        """
        newest = self._listed[0]
        return None if newest == self.ladder.number else self._other_reader(newest)

    def present_name(self, former: str) -> str | None:
        """What the bot that had that name is called now. An alias never changes."""
        if self.anonymous:
            return None
        with self.quick_read() as database:
            return Roster(database).present_name(former)

    def starter(self) -> str | None:
        """The source of a Python bot that plays the contest's game. A game program may lack one."""
        if self.game_spec.program is None:
            return python_starter(self.game)
        files = [starter for starter in self._program_starters() if starter.is_file()]
        starter = starter_in("python", files)
        return decode_text(starter.read_bytes()) if starter else None

    def starter_names(self) -> list[str]:
        """The file names of a game program's own starters. One that is a folder goes as a zip."""
        return [_download_name(starter) for starter in self._program_starters()]

    def starter_file(self, name: str) -> bytes | None:
        """The content of the starter with one of those names, or None if there is none."""
        for starter in self._program_starters():
            if _download_name(starter) == name:
                if starter.is_file():
                    return starter.read_bytes()
                return zipped((file.name, file.read()) for file in walk(FolderTree(starter), ""))
        return None

    def _program_starters(self) -> list[Path]:
        program = self.game_spec.program
        copy = program and self.contest.folder.copies.source(program.digest)
        return starters_of(program, copy) if program and copy and copy.is_dir() else []

    def arena_toml(self) -> str:
        """The contest's settings, for an author's own trials and duels."""
        mixed = self.overview.status.partners == "mixed"
        rank_by = self.contest.settings.rank_by_or("payoff" if mixed else "rating")
        return author_settings.arena_toml(self.overview, self.game_spec, rank_by)

    def _new_reader(self, number: int) -> TournamentReader:
        return TournamentReader(
            self.contest,
            number,
            self.anonymous,
            marks=partial(self._marks_of, number),
            makers=self.replay_makers,
        )

    def _notice_changes(self, database: Database) -> None:
        """Forget what was read before the league last changed."""
        change_mark = server.change_mark(database)
        if change_mark != self._change_mark:
            self._listed = sorted(rated_tournaments(database), reverse=True)
            self._marks.clear()
            self._change_mark = change_mark

    def _marks_of(self, number: int) -> ChangeMarks:
        """The marks by which that tournament's reader can tell that its figures are out of date."""
        with self.quick_read() as database:
            self._notice_changes(database)
            if number not in self._marks:
                # Most writes, such as a session's or another tournament's, change neither.
                anything = server.progress_mark(database, number)
                self._marks[number] = ChangeMarks(
                    anything, server.organisers_mark(database, number)
                )
            marks = self._marks[number]
        if number == self.ladder.number:
            return marks
        # A run that is killed writes nothing to say so.
        is_running = self.contest.folder.lock.is_running(number)
        return marks._replace(anything=hash((marks.anything, is_running)))


def _download_name(starter: Path) -> str:
    name = re.sub(r"[^A-Za-z0-9._-]", "_", starter.name)
    return f"{name}.zip" if starter.is_dir() else name
