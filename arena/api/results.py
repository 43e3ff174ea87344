"""Reads one tournament's results. Each call sees all that is stored by then, during a run too."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from arena.api import replays
from arena.api.finding import BotRef, find_name, tidy_name
from arena.api.home import Home
from arena.api.rows import Fault, GameRecord, Log, Meeting, Standing, Stats, Status
from arena.errors import InputError
from arena.games import Game
from arena.ratings.skill import rate_match
from arena.referee.move_times import quantile
from arena.store.faults import StoredFault
from arena.store.record import Record
from arena.text import count, printable
from arena.units import show_time

_QUANTILES = {"median": 0.5, "p90": 0.9, "p99": 0.99, "max": 1.0}


class Results:
    """Get one from `League.results`."""

    def __init__(self, home: Home, tournament: int | None) -> None:
        self._home = home
        with home.record(tournament) as record:
            self.tournament = record.number

    def _open(self) -> AbstractContextManager[Record]:
        return self._home.record(self.tournament)

    def status(self) -> Status:
        with self._open() as record, record.database.transaction(write=False):
            it, counts, goal = record.tournament, record.counts(), record.goal()
            state = "finished" if goal.is_met(counts.done) else "unfinished"
            return Status(
                tournament=record.number,
                state="running" if self._home.is_running(record.number) else state,
                game=it.game.name,
                players=it.game.players,
                unit=it.game.unit,
                bots=len(it.entrants),
                started=show_time(record.started_at),
                matches_done=counts.done,
                matches_planned=goal.planned,
                matches_void=counts.void,
                matches_short_handed=counts.short_handed,
            )

    def voids(self) -> dict[int, str]:
        """Why each void match is void, by match."""
        with self._open() as record:
            return {match + 1: printable(reason) for match, reason in record.voids()}

    def leaderboard(self) -> list[Standing]:
        """Best first."""
        from arena.ratings.standings import standings  # NumPy is slow to import.

        with self._open() as record, record.database.transaction(write=False):
            (rated, skills), sheet, totals = record.checkpoint(), record.sheet(), record.totals()
            unrated, it = record.scorelines(rated), record.tournament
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
            for row in standings(sheet, skills)
        ]

    def versus(self) -> list[Meeting]:
        """One for each ordered pair of bots that have met."""
        from arena.ratings.versus import versus

        with self._open() as record:
            names = [entrant.name for entrant in record.tournament.entrants]
            return [
                Meeting(**_renamed(m, bot=names[m.bot], opponent=names[m.opponent]))
                for m in versus(record.sheet())
            ]

    def stats(self, bot: BotRef) -> Stats:
        with self._open() as record, record.database.transaction(write=False):
            number = self._entrant(record, bot)
            faults = record.faults.read(record.tournament.entrants[number].name)
            kinds = (fault.incident.kind.value for fault in faults)
            return stats_row(record, replays.load_game(record), number, kinds)

    def faults(self, bot: BotRef | None = None) -> list[Fault]:
        with self._open() as record:
            name = None if bot is None else self._name(record, bot)
            return [fault_row(fault) for fault in record.faults.read(name)]

    def logs(self, bot: BotRef) -> list[Log]:
        """What the bot printed, leg by leg."""
        with self._open() as record:
            name = self._name(record, bot)
            if dropped := record.logs.dropped(name):
                logging.getLogger(__name__).warning(
                    "%s's log is full: the output of %s is left out.", name, count(dropped, "leg")
                )
            return [
                Log(match + 1, leg + 1, printable(output.decode(errors="replace")))
                for match, leg, output in record.logs.read(name)
            ]

    def export(self) -> Iterator[GameRecord]:
        """Every game, in order of match, leg and board."""
        with self._open() as record:
            yield from replays.export(record)

    def game(self, match: int = 1, leg: int = 1, board: int = 1) -> GameRecord:
        with self._open() as record:
            return replays.Replay.find(record, match, leg, board).row()

    def replay(self, match: int = 1, leg: int = 1, board: int = 1) -> str:
        """One game as text."""
        with self._open() as record:
            return replays.Replay.find(record, match, leg, board).text()

    def report(self, out: str | Path) -> Path:
        """Write a static site into the folder `out`, and return its index.html."""
        from arena.api.reporting import write_report

        with self._open() as record:
            return write_report(self, record, Path(out))

    def _name(self, record: Record, bot: BotRef) -> str:
        if str(bot).startswith("house:"):
            return str(bot)
        return record.tournament.entrants[self._entrant(record, bot)].name

    def _entrant(self, record: Record, bot: BotRef) -> int:
        entrants = record.tournament.entrants
        names = [entrant.name for entrant in entrants]
        number = names.index(find_name(self._home, bot, names))
        name, version = entrants[number].name, entrants[number].version
        asked, _, wanted = tidy_name(str(bot)).rpartition("@")
        if asked == name and wanted != str(version):
            raise InputError(
                f"Tournament {record.number} has {name}@{version}, not {bot}."
                " See `arena tournaments`, and choose another with --tournament."
            )
        return number


def stats_row(record: Record, game: Game | None, number: int, faults: Iterable[str]) -> Stats:
    """`faults` are the kinds of that entrant's faults."""
    entrant, totals = record.tournament.entrants[number], record.totals()[number]
    times, tally = record.habits(number)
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
