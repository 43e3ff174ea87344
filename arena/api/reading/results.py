"""Reads one tournament's results. Each call sees all that is stored by then, during a run too."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from arena.api.folder import LeagueFolder
from arena.api.names import SAMPLE, public_names
from arena.api.reading import ranking, replays
from arena.api.reading.decisions import export_decisions
from arena.api.reading.entrant import find_entrant, find_entrants, log_rows, stats_row
from arena.api.reading.replay_text import replay_text
from arena.api.reading.status import status_of
from arena.api.resolve import BotRef
from arena.errors import InputError
from arena.model.rows import (
    Decision,
    Fault,
    GameRecord,
    GauntletResult,
    Leaderboard,
    Log,
    Meeting,
    RankBy,
    SeatRecord,
    Standing,
    Stats,
    Status,
)
from arena.scheduling.plan import Plan
from arena.settings.settings import DECLARED, read_settings
from arena.store.tournament import StoredTournament
from arena.text import count, printable
from arena.tournament.all_kinds import kind_of
from arena.tournament.gauntlet.verdicts import Verdicts


class Results:
    """One tournament, for reading. Get one from `League.results`; any thread may use it."""

    def __init__(
        self, folder: LeagueFolder, tournament: int | None, anonymous: bool = False
    ) -> None:
        """Open the tournament. If `anonymous`, each bot goes by its alias, and has no author."""
        self._folder = folder
        self._anonymous = anonymous
        with folder.tournament(tournament) as stored:
            self.tournament = stored.number

    def _open(self) -> AbstractContextManager[StoredTournament]:
        return snapshot(self._folder, self.tournament, self._anonymous)

    def status(self) -> Status:
        """What is played in the tournament, and how far it has come."""
        with self._open() as stored:
            return status_of(self._folder, stored)

    def voids(self) -> dict[int, str]:
        """Why each void match is void, by match."""
        with self._open() as stored:
            return {match + 1: printable(reason) for match, reason in stored.voids()}

    def leaderboard(self, rank_by: str | None = None, all_versions: bool = False) -> list[Standing]:
        """The bots, best first. `all_versions` adds those that a rolling tournament replaced."""
        return list(self.ranking(rank_by, all_versions).rows)

    def ranking(self, rank_by: str | None = None, all_versions: bool = False) -> Leaderboard:
        """The leaderboard, with how it is ordered, and whether the other order disagrees."""
        with self._open() as stored:
            key = self._choose_rank_by(stored, rank_by)
            return ranking.leaderboard(stored, key, all_versions, with_authors=not self._anonymous)

    def _choose_rank_by(self, stored: StoredTournament, given: str | None) -> RankBy:
        """What to rank by: `given`, else the flag of the tournament's run, else arena.toml."""
        if given := given or stored.flags().get("rank_by"):
            try:
                key: RankBy = DECLARED["rank_by"].read(given)
            except InputError as error:
                raise InputError(f"--rank-by: {error}") from None
            return key
        usual = stored.plan.usual_rank_by
        try:
            return read_settings(self._folder.path, {}).rank_by_or(usual)
        except InputError as error:  # A slip in the file must not hide the results.
            logging.getLogger(__name__).warning("Ranking by %s. %s", usual, error)
            return usual

    def gauntlet(self) -> GauntletResult:
        """A gauntlet's verdicts so far."""
        with self._open() as stored:
            return ranking.gauntlet_result(Verdicts.to_show(stored))

    def versus(self) -> list[Meeting]:
        """Each bot's record against each opponent that it has met."""
        with self._open() as stored:
            return kind_of(stored).meetings(stored)

    def stats(self, bot: BotRef) -> Stats:
        """One bot's move times, its count of faults, and the game's own figures for it."""
        with self._open() as stored:
            number = find_entrant(self._folder, stored, bot)
            if number < 0:
                raise InputError("A house bot has no figures, only faults and logs.")
            return stats_row(stored, replays.load_game(stored), number)

    def faults(self, bot: BotRef | None = None) -> list[Fault]:
        """The stored faults of one bot, or of all, in order of play."""
        with self._open() as stored:
            number = None if bot is None else find_entrant(self._folder, stored, bot)
            return [fault for fault, _ in stored.faults.read(stored.plan, number)]

    def logs(self, bot: BotRef) -> list[Log]:
        """What the bot printed, leg by leg."""
        with self._open() as stored:
            number = find_entrant(self._folder, stored, bot)
            if dropped := stored.logs.dropped(stored.log_name(number)):
                logging.getLogger(__name__).warning(
                    "%s's log is full: its oldest output, of %s, is gone.",
                    stored.plan.name(number),
                    count(dropped, "leg"),
                )
            return log_rows(stored, number)

    def export(self) -> Iterator[GameRecord]:
        """Every game, in order of match, leg and board."""
        with self._open() as stored:
            yield from replays.export(stored)

    def decisions(self, bot: BotRef | None = None) -> Iterator[Decision]:
        """Every decision of one bot, or of all, in the same order and then in order of play.

        A name without a version means all of that bot's versions.
        """
        with self._open() as stored:
            entrants = None if bot is None else find_entrants(self._folder, stored, bot)
            yield from export_decisions(stored, entrants)

    def seats(self) -> Iterator[SeatRecord]:
        """Every seat of every game, in the same order. No game is played again for it."""
        with self._open() as stored:
            plan, game = stored.plan, stored.plan.game
            for line in stored.each_scoreline():
                names = plan.names(line.table)
                for played in stored.games(line.match):
                    calls = stored.calls.totals_in(line.match, played)
                    for seat, position in enumerate(played.positions):
                        payoff = played.payoffs[seat]
                        yield SeatRecord(
                            match=line.match + 1,
                            leg=played.leg + 1,
                            board=played.board + 1,
                            seat=seat,
                            bot=names[position],
                            version=plan.entrant(line.table[position]).version,
                            payoff=payoff,
                            unit=game.unit,
                            units=game.units,
                            payoff_per_unit=payoff / game.units,
                            forfeited=line.forfeited[position] or seat in played.forfeited,
                            **calls[seat].as_row(),
                        )

    def game(self, match: int = 1, leg: int = 1, board: int = 1) -> GameRecord:
        """One game's record. The numbers count from 1."""
        with self._open() as stored:
            return replays.find_replay(stored, match, leg, board).row()

    def replay(
        self,
        match: int = 1,
        leg: int = 1,
        board: int = 1,
        *,
        positions: bool = False,
        notes: bool = False,
    ) -> str:
        """One game as text. With `positions`, it is shown as it stood after each step.

        `notes` adds what the bots printed at each move, and their prompts and replies.
        """
        with self._open() as stored:
            return replay_text(replays.find_replay(stored, match, leg, board), positions, notes)

    def report(
        self, out: str | Path, *, anonymous: bool = False, rank_by: str | None = None
    ) -> Path:
        """Write a static site into the folder `out`, and return its index.html."""
        from arena.api.reading.report import write_report

        anonymous = anonymous or self._anonymous
        with snapshot(self._folder, self.tournament, anonymous) as stored:
            status = status_of(self._folder, stored)
            key = self._choose_rank_by(stored, rank_by)
            return write_report(status, stored, Path(out), key, anonymous)


@contextmanager
def snapshot(folder: LeagueFolder, number: int, anonymous: bool) -> Iterator[StoredTournament]:
    """Open a tournament for reading, with one unchanging view of the league.

    If `anonymous`, its entrants are named by their aliases.
    """
    with folder.database() as database, database.transaction(write=False):
        stored = StoredTournament(database, number)
        if anonymous:
            stored.reload(_aliases(stored.plan, public_names(database)))
        yield stored


def _aliases(plan: Plan, league_aliases: Mapping[str, str]) -> dict[str, str]:
    """An alias for each name among the plan's entrants."""
    aliases = dict(league_aliases)
    # A gauntlet may have bots from outside the league, which have no alias.
    names = (entrant.name for entrant in plan.fixed_entrants)
    guests = dict.fromkeys(name for name in names if name not in aliases)
    for number, name in enumerate(guests, 1):
        aliases[name] = name if name.startswith(SAMPLE) else f"Guest {number}"
    return aliases
