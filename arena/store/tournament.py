"""One tournament in the database. Its stored matches are its only state."""

import json
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple
from typing import TYPE_CHECKING, Any, NamedTuple

from arena.model.limits import Limits
from arena.model.match import GameSpec, MatchResult, Played, add_tally
from arena.ratings.skill import HOUSE, PRIOR, Skill
from arena.scheduling.length import Goal
from arena.scheduling.plan import Entrant, Tournament
from arena.store import packing
from arena.store.database import Database
from arena.store.faults import Faults, StoredFault
from arena.store.logs import Logs
from arena.store.packing import Scoreline

if TYPE_CHECKING:
    from arena.ratings.arrays import ScoreArrays


class Counts(NamedTuple):
    done: int
    void: int
    short_handed: int


class Totals(NamedTuple):
    """One entrant's sums over its matches."""

    matches: int
    faults: int
    forfeits: int


def tournament_numbers(database: Database) -> list[int]:
    return [number for (number,) in database.query("SELECT id FROM tournaments ORDER BY id")]


def add_tournament(database: Database, it: Tournament, goal: Goal) -> "StoredTournament":
    game, limits = json.dumps(asdict(it.game)), json.dumps(asdict(it.limits))
    with database.transaction():
        number = max(tournament_numbers(database), default=0) + 1
        database.insert(
            "tournaments",
            *(number, time.time(), game, it.boards, limits, it.sandbox, it.house, it.seed),
            *(*astuple(goal), 0),
        )
        for place, entrant in enumerate(it.entrants):
            row = (number, place, *astuple(entrant), PRIOR.mu, PRIOR.sigma, 0, 0, 0, "{}", "{}")
            database.insert("entrants", *row)
    return StoredTournament(database, number)


class StoredTournament:
    def __init__(self, database: Database, number: int) -> None:
        self.database = database
        self.number = number
        self.faults = Faults(database, number)
        self.logs = Logs(database, number)
        [(self.started_at, game, boards, limits, sandbox, house, seed)] = self._query(
            "SELECT started_at, game, boards, limits, sandbox, house, seed FROM tournaments"
            " WHERE id = ?"
        )
        self.tournament = Tournament(
            GameSpec(**json.loads(game)),
            boards,
            Limits(**json.loads(limits)),
            sandbox,
            tuple(Entrant(*row) for row in self._entrants("name, version, digest")),
            house,
            seed,
        )

    def _query(self, sql: str, *values: object) -> list[Any]:
        """The first parameter is this tournament."""
        return self.database.query(sql, [self.number, *values])

    def _entrants(self, columns: str) -> list[Any]:
        return self._query(f"SELECT {columns} FROM entrants WHERE tournament = ? ORDER BY number")

    def goal(self) -> Goal:
        return Goal(
            *self._query("SELECT planned, margin, ceiling FROM tournaments WHERE id = ?")[0]
        )

    def set_goal(self, goal: Goal) -> None:
        self.database.query(
            "UPDATE tournaments SET planned = ?, margin = ?, ceiling = ? WHERE id = ?",
            [*astuple(goal), self.number],
        )

    def add_void(self, match: int, table: tuple[int, ...], reason: str) -> bool:
        with self.database.transaction():
            return self._add_scoreline(Scoreline(match, table, (False,) * len(table), ()), reason)

    def add_match(self, match: int, table: tuple[int, ...], result: MatchResult) -> bool:
        """Store it whole, unless it is stored already. Return whether it was new."""
        names, forfeited = self.tournament.names(table), result.forfeited()
        scores = result.scores(self.tournament.game.units)
        with self.database.transaction():
            if not self._add_scoreline(Scoreline(match, table, forfeited, scores), None):
                return False
            self.database.insert("games", self.number, match, packing.pack_games(result.games))
            for number, fault in enumerate(result.faults):
                self.faults.add(StoredFault(match, number, names[fault.position], fault))
            faulty = {(fault.position, fault.leg) for fault in result.faults}
            for log in result.logs:
                has_fault = (log.position, log.leg) in faulty
                self.logs.add(names[log.position], match, log.leg, log.output, has_fault)
            for position, entrant in enumerate(table):
                if entrant != HOUSE:
                    self._add_totals(entrant, position, result, forfeited[position])
        return True

    def _add_scoreline(self, line: Scoreline, void: str | None) -> bool:
        if self._query("SELECT 1 FROM matches WHERE tournament = ? AND match = ?", line.match):
            return False
        self.database.insert(
            "matches",
            *(self.number, line.match, time.time(), void, line.forfeited.count(False)),
            *packing.pack_scoreline(line),
        )
        return True

    def _add_totals(self, entrant: int, position: int, result: MatchResult, forfeit: bool) -> None:
        move_times, tally = self.habits(entrant)
        move_times.update(result.move_times[position])
        add_tally(tally, result.tallies[position])
        faults = sum(fault.position == position for fault in result.faults)
        self.database.query(
            "UPDATE entrants SET matches = matches + 1, faults = faults + ?,"
            " forfeits = forfeits + ?, move_times = ?, tally = ?"
            " WHERE tournament = ? AND number = ?",
            [faults, forfeit, json.dumps(move_times), json.dumps(tally), self.number, entrant],
        )

    def add_ratings(self, steps: Sequence[tuple[int, Mapping[int, Skill]]]) -> None:
        """Move the checkpoint on, by consecutive matches and the skills after each."""
        with self.database.transaction():
            for match, skills in steps:
                for entrant, skill in skills.items():
                    self.database.insert("ratings", self.number, match, entrant, *astuple(skill))
                    self.database.query(
                        "UPDATE entrants SET mu = ?, sigma = ? WHERE tournament = ? AND number = ?",
                        [*astuple(skill), self.number, entrant],
                    )
                self.database.query(
                    "UPDATE tournaments SET rated = ? WHERE id = ?", [match + 1, self.number]
                )

    def checkpoint(self) -> tuple[int, list[Skill]]:
        """How many matches have been rated, and the skills after them."""
        [(rated,)] = self._query("SELECT rated FROM tournaments WHERE id = ?")
        return rated, [Skill(*row) for row in self._entrants("mu, sigma")]

    def rating_history(self) -> list[tuple[int, int, Skill]]:
        """Match, entrant, and its skill after that match."""
        rows = self._query(
            "SELECT match, entrant, mu, sigma FROM ratings WHERE tournament = ? ORDER BY match"
        )
        return [(match, entrant, Skill(mu, sigma)) for match, entrant, mu, sigma in rows]

    def scorelines(self, first: int = 0, most: int = -1) -> list[Scoreline]:
        rows = self._query(
            "SELECT match, entrants, forfeited, scores FROM matches"
            " WHERE tournament = ? AND match >= ? ORDER BY match LIMIT ?",
            *(first, most),
        )
        return [packing.unpack_scoreline(*row) for row in rows]

    def arrays(self) -> "ScoreArrays":
        rows = self._query(
            "SELECT entrants, forfeited, scores FROM matches"
            " WHERE tournament = ? AND void IS NULL ORDER BY match"
        )
        it = self.tournament
        return packing.unpack_arrays(rows, len(it.entrants), it.boards, it.game.players)

    def games(self, match: int) -> list[Played]:
        rows = self._query("SELECT packed FROM games WHERE tournament = ? AND match = ?", match)
        return packing.unpack_games(rows[0][0]) if rows else []

    def counts(self) -> Counts:
        [row] = self._query(
            "SELECT count(*), count(void), count(nullif(working < 2, 0)) FROM matches"
            " WHERE tournament = ?"
        )
        return Counts(*row)

    def voids(self) -> list[tuple[int, str]]:
        return self._query(
            "SELECT match, void FROM matches WHERE tournament = ? AND void IS NOT NULL"
            " ORDER BY match"
        )

    def totals(self) -> list[Totals]:
        return [Totals(*row) for row in self._entrants("matches, faults, forfeits")]

    def habits(self, entrant: int) -> tuple[Counter[int], dict[str, float]]:
        """Its moves by bucket of time, and the sum of the game's tallies."""
        [(move_times, tally)] = self._query(
            "SELECT move_times, tally FROM entrants WHERE tournament = ? AND number = ?", entrant
        )
        buckets = Counter({int(bucket): moves for bucket, moves in json.loads(move_times).items()})
        return buckets, json.loads(tally)
