"""Reads one tournament's results. Each call sees all that is stored by then, during a run too."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from arena.api import replays
from arena.api.folder import LeagueFolder
from arena.api.resolve import BotRef, find_name, tidy_name
from arena.errors import InputError
from arena.games import Game
from arena.model.move_times import quantile
from arena.model.rows import Fault, GameRecord, Log, Meeting, Standing, Stats, Status
from arena.ratings.skill import rate_match
from arena.store.faults import StoredFault
from arena.store.tournament import StoredTournament
from arena.text import count, printable
from arena.units import show_time

_QUANTILES = {"median": 0.5, "p90": 0.9, "p99": 0.99, "max": 1.0}


class Results:
    """Get one from `League.results`."""

    def __init__(self, folder: LeagueFolder, tournament: int | None) -> None:
        self._folder = folder
        with folder.tournament(tournament) as stored:
            self.tournament = stored.number

    def _open(self) -> AbstractContextManager[StoredTournament]:
        return self._folder.tournament(self.tournament)

    def status(self) -> Status:
        with self._open() as stored, stored.database.transaction(write=False):
            it, counts, goal = stored.tournament, stored.counts(), stored.goal()
            state = "finished" if goal.is_met(counts.done) else "unfinished"
            return Status(
                tournament=stored.number,
                state="running" if self._folder.is_running(stored.number) else state,
                game=it.game.name,
                players=it.game.players,
                unit=it.game.unit,
                bots=len(it.entrants),
                started=show_time(stored.started_at),
                matches_done=counts.done,
                matches_planned=goal.planned,
                matches_void=counts.void,
                matches_short_handed=counts.short_handed,
            )

    def voids(self) -> dict[int, str]:
        """Why each void match is void, by match."""
        with self._open() as stored:
            return {match + 1: printable(reason) for match, reason in stored.voids()}

    def leaderboard(self) -> list[Standing]:
        """Best first."""
        from arena.ratings.standings import standings  # NumPy is slow to import.

        with self._open() as stored, stored.database.transaction(write=False):
            (rated, skills), arrays, totals = stored.checkpoint(), stored.arrays(), stored.totals()
            unrated, it = stored.scorelines(rated), stored.tournament
        for line in unrated:
            for bot, skill in rate_match(skills, line.table, line.forfeited, line.scores).items():
                skills[bot] = skill
        return [
            Standing(
                **_renamed(row, bot=it.entrants[row.bot].name),
                version=it.entrants[row.bot].version,
                rating=skills[row.bot].rating,
                mu=skills[row.bot].mu,
                sigma=skills[row.bot].sigma,
                boards=totals[row.bot].matches * it.boards,
                faults=totals[row.bot].faults,
                forfeits=totals[row.bot].forfeits,
            )
            for row in standings(arrays, skills)
        ]

    def versus(self) -> list[Meeting]:
        """One for each ordered pair of bots that have met."""
        from arena.ratings.versus import versus

        with self._open() as stored:
            names = [entrant.name for entrant in stored.tournament.entrants]
            return [
                Meeting(**_renamed(m, bot=names[m.bot], opponent=names[m.opponent]))
                for m in versus(stored.arrays())
            ]

    def stats(self, bot: BotRef) -> Stats:
        with self._open() as stored, stored.database.transaction(write=False):
            number = self._entrant(stored, bot)
            faults = stored.faults.read(stored.tournament.entrants[number].name)
            kinds = (fault.incident.kind.value for fault in faults)
            return stats_row(stored, replays.load_game(stored), number, kinds)

    def faults(self, bot: BotRef | None = None) -> list[Fault]:
        with self._open() as stored:
            name = None if bot is None else self._name(stored, bot)
            return [fault_row(fault) for fault in stored.faults.read(name)]

    def logs(self, bot: BotRef) -> list[Log]:
        """What the bot printed, leg by leg."""
        with self._open() as stored:
            name = self._name(stored, bot)
            if dropped := stored.logs.dropped(name):
                logging.getLogger(__name__).warning(
                    "%s's log is full: the output of %s is left out.", name, count(dropped, "leg")
                )
            return [
                Log(match + 1, leg + 1, printable(output.decode(errors="replace")))
                for match, leg, output in stored.logs.read(name)
            ]

    def export(self) -> Iterator[GameRecord]:
        """Every game, in order of match, leg and board."""
        with self._open() as stored:
            yield from replays.export(stored)

    def game(self, match: int = 1, leg: int = 1, board: int = 1) -> GameRecord:
        with self._open() as stored:
            return replays.Replay.find(stored, match, leg, board).row()

    def replay(self, match: int = 1, leg: int = 1, board: int = 1) -> str:
        """One game as text."""
        with self._open() as stored:
            return replays.Replay.find(stored, match, leg, board).text()

    def report(self, out: str | Path) -> Path:
        """Write a static site into the folder `out`, and return its index.html."""
        from arena.api.report import write_report

        with self._open() as stored:
            return write_report(self, stored, Path(out))

    def _name(self, stored: StoredTournament, bot: BotRef) -> str:
        if str(bot).startswith("house:"):
            return str(bot)
        return stored.tournament.entrants[self._entrant(stored, bot)].name

    def _entrant(self, stored: StoredTournament, bot: BotRef) -> int:
        entrants = stored.tournament.entrants
        names = [entrant.name for entrant in entrants]
        number = names.index(find_name(self._folder, bot, names))
        name, version = entrants[number].name, entrants[number].version
        asked, _, wanted = tidy_name(str(bot)).rpartition("@")
        if asked == name and wanted != str(version):
            raise InputError(
                f"Tournament {stored.number} has {name}@{version}, not {bot}."
                " See `arena tournaments`, and choose another with --tournament."
            )
        return number


def stats_row(
    stored: StoredTournament, game: Game | None, number: int, faults: Iterable[str]
) -> Stats:
    """`faults` are the kinds of that entrant's faults."""
    entrant, totals = stored.tournament.entrants[number], stored.totals()[number]
    times, tally = stored.habits(number)
    return Stats(
        bot=entrant.name,
        version=entrant.version,
        matches=totals.matches,
        moves=times.total(),
        move_ms={key: _ms(quantile(times, share)) for key, share in _QUANTILES.items()},
        faults=dict(Counter(faults)),
        forfeits=totals.forfeits,
        figures=dict(game.figures(tally)) if game and tally else {},
    )


def fault_row(fault: StoredFault) -> Fault:
    it, timing = fault.incident, fault.incident.timing
    return Fault(
        id=f"{fault.match + 1}.{fault.number + 1}",
        bot=fault.bot,
        kind=it.kind.value,
        match=fault.match + 1,
        leg=it.leg + 1,
        board=it.board + 1,
        place=it.place,
        forfeit=it.forfeit,
        detail=it.detail,
        wall_ms=_ms(timing.wall if timing else None),
        cpu_ms=_ms(timing.cpu if timing else None),
        wait_ms=_ms(timing.wait if timing else None),
    )


def _renamed(row: Any, **names: str) -> dict[str, Any]:
    """The fields of `row`, with names in place of entrants' numbers."""
    return asdict(row) | names


def _ms(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds * 1000, 3)
